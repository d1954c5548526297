//! The handout's sample runs, in `samples/`, must be runs that the lab accepts.

use super::{Step, Verifier, explain, failed};
use crate::author::bless::describe;
use crate::error::{Error, Result};
use crate::grading;
use crate::judge::Trial;
use crate::judge::compare::Comparer;
use crate::judge::exchange::{Exchange, Launch, Program};
use crate::judge::transcript::{Transcript, plain};
use crate::text;

impl Verifier<'_> {
    pub(super) fn samples(&self) -> Result<Step> {
        let (exercise, folder) = (self.exercise(), self.exercise().folder.join("samples"));
        let names = folder.list("").unwrap_or_default();
        if names.is_empty() {
            return Ok(Step::skipped("there are none in samples/"));
        }
        let (mut reference, mut faults) =
            (grading::build_reference(exercise, self.machine)?, vec![]);
        for name in &names {
            let path = folder.join(name);
            let bytes = folder.read(name).map_err(|why| Error::Lab(format!("{path}: {why}")))?;
            let fault = self.disagreement(&text::decode(&bytes), &mut *reference)?;
            faults.extend(fault.map(|why| format!("{path} {why}")));
        }
        Ok(Step::of(format!("{} of {} agree", names.len() - faults.len(), names.len()), faults))
    }

    fn disagreement(&self, sample: &str, reference: &mut dyn Program) -> Result<Option<String>> {
        let exercise = self.exercise();
        let screen = Transcript::of_text(&self.replay(sample, reference)?.screen());
        let comparer = Comparer::new(&exercise.spec.compare).map_err(Error::Lab)?;
        let Some(mismatch) = comparer.compare_file(sample, &screen) else { return Ok(None) };
        if exercise.spec.referee.is_none() {
            let place = mismatch.line.map_or(String::new(), |line| format!(" at line {line}"));
            return Ok(Some(format!(
                "is not what the reference prints{place}: {}",
                describe(mismatch)
            )));
        }
        // The reference plays some other game, so the sample's own is followed through the rules.
        let marks = grading::judge_saved(&self.lab, exercise, sample, Vec::new(), self.machine)?;
        Ok(failed(&marks).next().map(|check| format!("fails {}:\n{}", check.id, explain(check))))
    }

    /// Whenever the reference waits, types what the sample shows at that place on the screen.
    fn replay(&self, sample: &str, reference: &mut dyn Program) -> Result<Transcript> {
        let trial = Trial::seeded(self.settings.seed);
        let limit = self.exercise().spec.limits.output_bytes();
        let mut exchange = Exchange::new(reference.start(&Launch::of(&trial))?, limit);
        let is_spaced = !self.exercise().spec.compare.ignore_spaces;
        let counts = |line: &&str| is_spaced || !line.trim().is_empty();
        let mut lines = sample.lines().filter(counts);
        loop {
            let printed = exchange.read()?;
            let (above, prompt) = printed.split_at(printed.rfind('\n').map_or(0, |at| at + 1));
            let line = lines.nth(above.lines().filter(counts).count());
            let Some(line) = line.filter(|_| !exchange.ended()) else { break };
            let (line, prompt) = (plain(line), plain(prompt));
            let typed: String = line.chars().skip(prompt.chars().count()).collect();
            exchange.send(if prompt.is_empty() { &typed } else { typed.trim_start() })?;
        }
        exchange.finish()?;
        Ok(exchange.into_transcript())
    }
}
