//! Proposes a `[generate]` table from a lab's cases, and keeps only what the reference runs well on.

mod layout;
mod lines;
mod value;

use std::fmt::Write;

use self::lines::{CaseLines, Proposal};
use crate::error::Result;
use crate::grading::{generated_input, play};
use crate::judge::Trial;
use crate::judge::exchange::Program;
use crate::judge::transcript::Ending;
use crate::lab::generate::{Count, Generate, Generator, Value};
use crate::lab::{Case, Exercise};

/// As many inputs as a lab that learns from its reference will try.
const INPUTS_TRIED: usize = 300;
const MAX_CASES: usize = 200;
const MAX_LINES_PER_CASE: usize = 5000;
/// The search gives up after this many runs that reach a limit, since each may take seconds.
const MAX_RUNS_AT_LIMIT: usize = 3;

/// The table as text for `lab.toml`, if the cases follow a pattern that the reference accepts.
pub fn propose(
    exercise: &Exercise,
    reference: &mut dyn Program,
    source: &str,
) -> Result<Option<String>> {
    // A generated run has no arguments or files of its own.
    let is_plain = |case: &&Case| {
        let spec = &case.spec;
        spec.args.is_empty()
            && spec.files.is_empty()
            && spec.output_files.is_empty()
            && spec.exit == 0
            && spec.seed == 0
    };
    let cases = exercise
        .cases
        .iter()
        .filter(is_plain)
        .filter(|it| !it.spec.hidden && it.input.len() <= MAX_LINES_PER_CASE);
    let mut typed = Vec::new();
    let mut reads_to_end = false;
    for case in cases.take(MAX_CASES) {
        let run = play(reference, exercise, &case.trial())?;
        reads_to_end |= run.input_ended_at.is_some();
        typed.extend(CaseLines::of(&case.input, &run));
    }
    let mut tryout = Tryout { exercise, reference, reads_to_end, runs_at_limit: 0 };
    for proposal in layout::proposals(&typed, &source.to_lowercase()) {
        if let Some(generate) = tryout.first_that_runs_well(&proposal)? {
            return Ok(Some(as_text(&generate, &proposal)));
        }
    }
    Ok(None)
}

struct Tryout<'a> {
    exercise: &'a Exercise,
    reference: &'a mut dyn Program,
    /// The reference reads until its input ends.
    reads_to_end: bool,
    runs_at_limit: usize,
}

impl Tryout<'_> {
    /// Whether the reference reads all of each input, wants no more, and ends without a complaint.
    fn runs_well(&mut self, generate: &Generate) -> Result<bool> {
        let Ok(generator) = Generator::new(generate) else { return Ok(false) };
        let mut tried = std::collections::HashSet::new();
        for index in 0..INPUTS_TRIED {
            let (seed, input) =
                generated_input(&generator, self.exercise.spec.seed.unwrap_or(0), index)?;
            let trial = Trial { script: input.lines(), ..Trial::seeded(seed) };
            if self.runs_at_limit == MAX_RUNS_AT_LIMIT {
                return Ok(false);
            } else if !tried.insert(trial.script.clone()) {
                continue;
            }
            let run = play(self.reference, self.exercise, &trial)?;
            self.runs_at_limit += usize::from(matches!(run.ending, Ending::Limit(_)));
            let is_read = run.typed.len() >= trial.script.len()
                && (self.reads_to_end || run.input_ended_at.is_none());
            let printed = crate::text::decode(&run.output).to_lowercase();
            let is_undefined = printed
                .split(|c: char| !c.is_alphabetic())
                .any(|it| ["nan", "inf", "infinity"].contains(&it));
            if run.ending != Ending::Normal
                || !is_read
                || is_undefined
                || !run.errors.trim().is_empty()
            {
                return Ok(false);
            }
        }
        Ok(tried.iter().any(|it| self.exercise.cases.iter().all(|case| case.input != *it)))
    }

    /// Tries the proposal as it is, then with one value made safer, then with all of them safer.
    fn first_that_runs_well(&mut self, proposal: &Proposal) -> Result<Option<Generate>> {
        let with = |changes: &[(&String, &Value)]| {
            let mut generate = proposal.generate.clone();
            generate
                .values
                .extend(changes.iter().map(|(name, value)| (name.to_string(), (*value).clone())));
            generate
        };
        let each: Vec<(&String, &Value)> =
            proposal.safer.iter().map(|(name, value)| (name, value)).collect();
        let tries = [with(&[])]
            .into_iter()
            .chain(each.iter().take(16).map(|it| with(&[*it])))
            .chain([with(&each)]);
        for generate in tries {
            if self.runs_well(&generate)? {
                return Ok(Some(generate));
            }
        }
        Ok(None)
    }
}

/// A TOML string on one line. TOML's own writer would spread a line break over two lines.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn list(texts: &[String]) -> String {
    format!("[{}]", texts.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", "))
}

fn as_text(generate: &Generate, proposal: &Proposal) -> String {
    let mut text = format!("[generate]\ninput = {}\n", list(&generate.input));
    for name in &proposal.names {
        let Value { min, max, decimals, choices, patterns, text: template, count, separator } =
            &generate.values[name];
        let keys = [
            min.map(|it| format!("min = {it}")),
            max.map(|it| format!("max = {it}")),
            (*decimals > 0).then(|| format!("decimals = {decimals}")),
            (!choices.is_empty()).then(|| format!("choices = {}", list(choices))),
            (!patterns.is_empty()).then(|| format!("patterns = {}", list(patterns))),
            template.as_ref().map(|it| format!("text = {}", quoted(it))),
            count.as_ref().map(|count| match count {
                Count::Fixed(count) => format!("count = {count}"),
                Count::Named(name) => format!("count = {}", quoted(name)),
            }),
            separator.as_ref().map(|it| format!("separator = {}", quoted(it))),
        ];
        let keys: Vec<String> = keys.into_iter().flatten().collect();
        writeln!(text, "values.{name} = {{ {} }}", keys.join(", "))
            .expect("a string takes any text");
    }
    text + "boundaries = true\n"
}
