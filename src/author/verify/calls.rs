//! The steps of `verify` for the checks of `[calls]`.

use super::Verifier;
use crate::author::calls::skeleton;
use crate::calls::{Contract, table_of};
use crate::error::Result;
use crate::grading::calls::{self, Exam};
use crate::grading::{DEFAULT_RUNS, Settings};
use crate::result::{ExerciseFindings, Status};
use crate::submission::Source;

/// A mutant that survives is tried on this many times as many calls, under another seed.
const SURVIVOR_RUNS_FACTOR: u32 = 5;

impl Verifier<'_> {
    fn contract(&self) -> Option<&Contract> {
        self.exercise().contract.as_deref()
    }

    /// Adds nothing if the source does not build.
    pub(super) fn judge_calls(
        &self,
        source: &Source,
        settings: &Settings,
        found: &mut ExerciseFindings,
    ) -> Result<()> {
        let Some(contract) = self.contract() else { return Ok(()) };
        match calls::build(source, self.exercise(), contract, self.machine)? {
            Ok(mut driven) => calls::judge_driven(
                &mut driven,
                (self.exercise(), contract),
                settings,
                self.machine,
                found,
            ),
            Err(_) => Ok(()),
        }
    }

    /// The reference as a starter has it: its signatures, with no bodies.
    pub(super) fn skeleton_source(&self) -> Result<Option<Source>> {
        let Some((mut source, contract)) = self.reference_source()?.zip(self.contract()) else {
            return Ok(None);
        };
        source.files = skeleton(self.exercise(), contract)?;
        Ok(Some(source))
    }

    /// Whether the source answers any call wrongly. `None` if it does not build.
    pub(super) fn fails_a_call(&self, source: &Source) -> Result<Option<bool>> {
        let (exercise, Some(contract)) = (self.exercise(), self.contract()) else {
            return Ok(Some(false));
        };
        let Ok(mut driven) = calls::build(source, exercise, contract, self.machine)? else {
            return Ok(None);
        };
        let oracle = calls::oracle_of(exercise, contract, &self.settings, self.machine)?;
        Exam::new(exercise, contract, &*oracle, &mut driven.candidate()).finds_a_fault().map(Some)
    }

    /// Whether a line of the reference is in a callable that is called, directly or by another.
    pub(super) fn is_called(&self, (path, text): &(String, String), line: usize) -> bool {
        let Some(contract) = self.contract().filter(|_| !self.exercise().needs_program()) else {
            return true;
        };
        // The offset of the line's last byte before its line break.
        let end =
            text.split_inclusive('\n').take(line).map(str::len).sum::<usize>().saturating_sub(2);
        let mut around = contract
            .whole
            .callables
            .iter()
            .filter(|it| it.definition.file == *path && it.definition.bytes.contains(&end));
        around.next().is_none_or(|own| {
            let mut asked = contract.interface.callables.iter();
            asked.any(|it| it.id == own.id || contract.whole.reach(it).contains(&*own.name))
        })
    }

    /// Calls that tell a surviving mutant from the reference, if more of them do.
    pub(super) fn search_calls(&self, mutant: &Source, more: &Settings) -> Result<Option<String>> {
        let mut found = ExerciseFindings::new(&self.exercise().name, mutant.language);
        self.judge_calls(mutant, more, &mut found)?;
        let mut failed = found.verdicts.into_iter().filter(|(_, it)| it.status == Status::Failed);
        Ok(failed.find_map(|(id, verdict)| {
            let lines = textwrap::indent(&verdict.input?, "  | ");
            Some(format!(
                "More `runs` would catch it, as would an example like this under {}:\n{lines}",
                table_of(&id)
            ))
        }))
    }

    pub(super) fn with_more_runs(&self) -> Settings {
        let runs = self.settings.runs.or(self.exercise().spec.runs).unwrap_or(DEFAULT_RUNS);
        Settings::new(!self.settings.seed, Some(runs.saturating_mul(SURVIVOR_RUNS_FACTOR)))
    }
}
