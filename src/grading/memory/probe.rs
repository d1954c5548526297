//! Finds the memory faults of one trial, by experiments on the sanitized program.
//!
//! The trial is run with unset memory zero, and again with it full of rubbish. If the two runs
//! differ, an unset value was used. Filling only the variables up to some number, and halving,
//! then tells which: with `a`, `b` and `sum` numbered 1 to 3, a run that is filled up to 2 is like
//! the first, and one that is filled up to 3 is not, so it is `sum`.

use crate::error::Result;
use crate::judge::memory::{Diagnosis, Explainer, MemoryFault, Report, Variable};
use crate::judge::transcript::{Ending, Limit, Transcript};
use crate::runner::native::{Controls, Setting};

/// For a program that floods its output: enough steps to get into its loop, and no more.
const FLOODING_STEP_BUDGET: u64 = 20_000;

/// Runs the trial once.
pub type Play<'a> = &'a mut dyn FnMut() -> Result<Transcript>;

pub struct Probe<'a> {
    pub controls: &'a Controls,
    pub variables: &'a [Variable],
    pub files: &'a [(String, String)],
    /// The branches and comparisons that one run may take.
    pub budget: u64,
}

/// What one trial showed.
pub struct Probed {
    pub faults: Vec<Diagnosis>,
    /// The run came to its own end, so every kind of fault was looked for.
    pub is_whole: bool,
    pub transcript: Transcript,
}

struct Watched {
    transcript: Transcript,
    report: Report,
    setting: Setting,
}

impl Watched {
    /// Whether the two runs behaved alike. `self` must be the run with zeros. A file with a zero
    /// byte is not compared: a program that writes whole structs writes their unset bytes too,
    /// which is harmless.
    fn is_like(&self, other: &Watched) -> bool {
        let (own, theirs) = (&self.transcript, &other.transcript);
        let mut texts = own.files.iter().filter(|(_, bytes)| !bytes.contains(&0));
        let ending = |run: &Watched| run.report.access.as_ref().map(|it| it.kind.clone());
        self.report.summary == other.report.summary
            && ending(self) == ending(other)
            && own.output == theirs.output
            && texts.all(|(name, bytes)| theirs.files.get(name) == Some(bytes))
    }
}

impl Probe<'_> {
    fn watch(&self, play: Play, setting: Setting) -> Result<Watched> {
        self.controls.set(setting);
        let transcript = play()?;
        Ok(Watched { report: Report::read(&transcript.errors), transcript, setting })
    }

    /// With `only`, the runs that could find only another kind of fault are left out.
    pub fn run(&self, play: Play, only: Option<MemoryFault>) -> Result<Probed> {
        let mut zeroed = self.watch(play, Setting { fill_up_to: 0, budget: self.budget })?;
        if zeroed.transcript.ending == Ending::Limit(Limit::Output) {
            zeroed = self.watch(play, Setting { fill_up_to: 0, budget: FLOODING_STEP_BUDGET })?;
        }
        let places = |addresses: &[u64]| self.controls.places(addresses);
        let explainer = Explainer { files: self.files, places: &places };
        let mut faults = Vec::new();
        if only.is_none_or(|fault| fault == MemoryFault::Unset) {
            faults.extend(self.unset(play, &zeroed, &explainer)?);
        }
        faults.extend(explainer.faults(&zeroed.report));
        let is_whole = zeroed.report.summary.is_some_and(|summary| summary.is_whole);
        Ok(Probed { faults, is_whole, transcript: zeroed.transcript })
    }

    /// The unset variable or block that the trial uses, found by the halving described above.
    fn unset(
        &self,
        play: Play,
        zeroed: &Watched,
        explainer: &Explainer,
    ) -> Result<Option<Diagnosis>> {
        // Threads make two runs differ by themselves.
        let Some(summary) = zeroed.report.summary.as_ref().filter(|it| !it.had_threads) else {
            return Ok(None);
        };
        // Variables are numbered from 1, and a place that allocates is numbered by its address.
        let mut suspects = zeroed.report.allocators.clone();
        suspects.extend(1..=self.variables.len() as u64);
        suspects.sort_unstable();
        let budget = zeroed.setting.budget.min(summary.steps);
        let mut up_to = |fill_up_to| self.watch(play, Setting { fill_up_to, budget });
        let Some(&last) = suspects.last() else { return Ok(None) };
        let mut filled = up_to(last)?;
        if zeroed.is_like(&filled) || !zeroed.is_like(&up_to(0)?) {
            return Ok(None);
        }
        let (mut low, mut high) = (0, suspects.len() - 1);
        while low < high {
            let middle = (low + high) / 2;
            match up_to(suspects[middle])? {
                run if zeroed.is_like(&run) => low = middle + 1,
                run => (high, filled) = (middle, run),
            }
        }
        let used = explainer.first_use(&zeroed.report, &filled.report);
        Ok(match self.variables.get(suspects[high] as usize - 1) {
            Some(variable) => Some(explainer.unset_variable(variable, used)),
            None => explainer.unset_block(suspects[high], used),
        })
    }
}
