//! Tests a failing function again, with the reference's version of each failing function that it
//! calls. If it then passes, the fault is in those callees alone.

use std::collections::BTreeSet;

use super::{BuiltWithDriver, Exam, build, judge_calls, oracle_of};
use crate::calls::names::Binding;
use crate::calls::{Callable, Contract, Interface, Role, reading};
use crate::error::Result;
use crate::grading::{Settings, lab_source};
use crate::lab::Exercise;
use crate::result::ExerciseFindings;
use crate::runner::Machine;
use crate::submission::Source;

/// Decides the checks of `[calls]`.
pub fn judge_driven(
    driven: &mut BuiltWithDriver,
    (exercise, contract): (&Exercise, &Contract),
    settings: &Settings,
    machine: &Machine,
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let oracle = oracle_of(exercise, contract, settings, machine)?;
    let (source, own, binding) =
        (driven.source.clone(), driven.own.clone(), driven.binding.clone());
    let mend = |caller: usize, callees: &[usize]| {
        let Some(source) = mended(&source, (&own, &binding), callees, exercise, contract) else {
            return Ok(false);
        };
        let Ok(mut mended) = build(&source, exercise, contract, machine)? else { return Ok(false) };
        let mut candidate = mended.candidate();
        let mut exam = Exam::new(exercise, contract, &*oracle, &mut candidate);
        exam.avoid_all_but(caller);
        Ok(!exam.finds_a_fault()?)
    };
    judge_calls((exercise, contract), &*oracle, &mut driven.candidate(), &mend, findings)
}

/// The student's source with the reference's text for these functions, and for any helper of the
/// reference's that they need. `None` in a starter, which has no reference.
fn mended(
    source: &Source,
    (own, binding): (&Interface, &Binding),
    functions: &[usize],
    exercise: &Exercise,
    contract: &Contract,
) -> Option<Source> {
    let reference = lab_source(exercise, "reference", exercise.spec.reference.as_ref()?).ok()?;
    let text_of = |it: &Callable| {
        let (_, text) = reference.files.iter().find(|(path, _)| *path == it.definition.file)?;
        Some(format!("{}\n", text.get(it.definition.bytes.clone())?))
    };
    let (mut source, mut taken) =
        (source.clone(), BTreeSet::from_iter(own.callables.iter().map(|it| &it.name)));
    for (path, text) in &mut source.files {
        let mut edits = Vec::new();
        for &index in functions {
            let (asked, theirs) =
                (&contract.interface.callables[index], binding.callables[index].as_ref()?);
            if theirs.definition.file != *path {
                continue;
            }
            let reached = contract.whole.reach(asked);
            let is_helper = |it: &&Callable| {
                it.role == Role::Function && it.name != asked.name && reached.contains(&*it.name)
            };
            let helpers = contract
                .whole
                .callables
                .iter()
                .filter(is_helper)
                .filter(|it| taken.insert(&it.name));
            let new: String = helpers.chain([asked]).map(text_of).collect::<Option<_>>()?;
            let new =
                reading::replace_words(&new, |word| (word == asked.name).then_some(&theirs.name));
            edits.push((theirs.definition.bytes.clone(), new));
        }
        *text = reading::edited(text, edits);
    }
    Some(source)
}
