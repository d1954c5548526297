//! The trials of `[calls]` that the memory pass searches, and the shrinking of those with a fault.

use super::probe::{Probe, Probed};
use super::{Example, Found, Pass, Search};
use crate::calls::show::Listing;
use crate::calls::shrink::{simpler, without};
use crate::calls::{Contract, Step, steps_of, trial_of};
use crate::error::Result;
use crate::grading::calls::{self, BuiltWithDriver, Oracle};
use crate::judge::Trial;
use crate::judge::exchange::Program;
use crate::judge::memory::{Diagnosis, MemoryFault};
use crate::judge::transcript::Transcript;

/// How many trials are searched at most, where the lab has a `memory` check and where it has none.
const MAX_TRIALS_WITH_CHECK: usize = 100;
const MAX_TRIALS_WITHOUT_CHECK: usize = 12;
/// How many smaller trials are tried for one fault.
const MAX_SHRINK_TRIALS: usize = 80;

struct Searcher<'a> {
    pass: &'a Pass<'a>,
    contract: &'a Contract,
    oracle: &'a dyn Oracle,
    driven: &'a BuiltWithDriver,
    program: &'a mut dyn Program,
    probe: &'a Probe<'a>,
}

pub fn search(
    pass: &Pass,
    (driven, program): (&BuiltWithDriver, &mut dyn Program),
    probe: &Probe,
    shown: &[Trial],
    search: &mut Search,
) -> Result<()> {
    let Some(contract) = pass.exercise.contract.as_deref() else { return Ok(()) };
    let oracle = &*calls::oracle_of(pass.exercise, contract, pass.settings, pass.machine)?;
    let mut searcher = Searcher { pass, contract, oracle, driven, program, probe };
    for trial in shown {
        let Some(steps) = steps_of(trial, &contract.interface) else { continue };
        let probed = searcher.run(&steps, None)?;
        search.note_failure(trial, searcher.example(&steps), probed);
    }
    let max_trials =
        if pass.has_memory_check() { MAX_TRIALS_WITH_CHECK } else { MAX_TRIALS_WITHOUT_CHECK };
    let stride = oracle.count().div_ceil(max_trials).max(1);
    for index in (0..oracle.count()).step_by(stride) {
        if search.is_done() {
            break;
        }
        let steps = oracle.trial(index)?.steps.clone();
        let probed = searcher.run(&steps, None)?;
        for diagnosis in search.note(&probed) {
            search.found.push(searcher.shrunk(steps.clone(), diagnosis)?);
        }
    }
    Ok(())
}

impl Searcher<'_> {
    fn run(&mut self, steps: &[Step], only: Option<MemoryFault>) -> Result<Probed> {
        let getters = self.oracle.learned().getters(&self.contract.interface);
        let mut play = || {
            let run = calls::run(self.program, self.pass.exercise, 0, &getters, steps)?;
            Ok(Transcript {
                errors: run.errors,
                ..Transcript::of_text(&format!("{:?}", run.answers))
            })
        };
        self.probe.run(&mut play, only)
    }

    /// Removes blocks of steps, halving the blocks' size each round, and then simplifies the
    /// arguments.
    fn shrunk(&mut self, mut steps: Vec<Step>, mut diagnosis: Diagnosis) -> Result<Found> {
        let (contract, mut tries) = (self.contract, 0..MAX_SHRINK_TRIALS);
        let mut attempt =
            |this: &mut Self, fewer: &[Step], diagnosis: &mut Diagnosis| -> Result<bool> {
                // Steps that are outside the task prove nothing.
                if tries.next().is_none()
                    || this.oracle.answer(fewer)?.is_none_or(|it| it.steps != fewer)
                {
                    return Ok(false);
                }
                let same = this
                    .run(fewer, Some(diagnosis.fault))?
                    .faults
                    .into_iter()
                    .find(|it| it.is_like(diagnosis));
                Ok(same.map(|same| *diagnosis = same).is_some())
            };
        let sizes = std::iter::successors(Some(steps.len().div_ceil(2).max(1)), |size| {
            (*size > 1).then(|| size.div_ceil(2))
        });
        for size in sizes {
            let mut end = steps.len();
            while end > 0 {
                let start = end.saturating_sub(size);
                let fewer = without(&steps, |at, _| (start..end).contains(&at));
                if !fewer.is_empty() && attempt(self, &fewer, &mut diagnosis)? {
                    steps = fewer;
                }
                end = start.min(steps.len());
            }
        }
        'simpler: loop {
            for simpler in simpler(&steps.clone(), contract) {
                if attempt(self, &simpler, &mut diagnosis)? {
                    steps = simpler;
                    continue 'simpler;
                }
            }
            return Ok(Found { diagnosis, example: self.example(&steps) });
        }
    }

    fn example(&self, steps: &[Step]) -> Option<Example> {
        let interface = &self.contract.interface;
        let check = |step: &Step| self.pass.exercise.check(&interface.callables[step.callable].id);
        let mut listing = Listing::new(self.contract, Some(&self.driven.binding));
        listing.add_all(steps);
        let example = Example {
            token: trial_of(steps, interface).token(),
            input: listing.lines.join("\n"),
            case: None,
        };
        (!steps.iter().filter_map(check).any(|check| check.hidden)).then_some(example)
    }
}
