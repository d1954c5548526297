//! The rules of charging: which check pays for what the runs showed. Nothing here runs a program.
//!
//! [`Charger::charge`] gives each fault of one run to a check, a [`Tally`] gathers the runs, and
//! [`Charger::decide`] makes a [`Decision`] on each check from it.

#[cfg(feature = "cli")]
mod behaviour;
mod run;
mod tally;
#[cfg(test)]
mod tests;
mod verdicts;

pub use run::{Comparison, MAX_STEERED_CALLS, Observed, Outcome};
pub use tally::{Failure, Tally};
pub use verdicts::{Decision, Decisions, settle};

use crate::lab::{Check, Exercise, Judge};
use crate::language::Language;

/// An exercise's checks, for a program in one language.
#[derive(Clone, Copy)]
pub struct Charger<'a> {
    pub exercise: &'a Exercise,
    pub language: Language,
}

impl<'a> Charger<'a> {
    /// The checks that runs decide.
    pub fn checks(self) -> impl Iterator<Item = &'a Check> {
        let checks = self.exercise.checks.iter();
        checks.filter(move |check| check.is_of_runs() && check.applies_to(self.language))
    }

    fn judges_endings(self, id: &str) -> bool {
        self.exercise.check(id).is_some_and(|check| check.is_judged_by(Judge::Ending))
    }
}
