//! `labcheck run` for a lab of `[calls]`.

use crate::calls::{Contract, Planner, example, steps_of};
use crate::error::{Error, Result};
use crate::grading::Settings;
use crate::grading::calls::{self, BuiltWithDriver};
use crate::judge::{Dice, Trial};
use crate::lab::Exercise;
use crate::result::Way;
use crate::runner::Machine;

/// Without a trial or an input, this many calls of each callable are shown.
const SHOWN_CALLS: usize = 3;

/// The calls with what came back, and whether any was wrong. Each input is a call, as in `examples`.
pub fn replay_and_render(
    (exercise, contract): (&Exercise, &Contract),
    driven: Option<BuiltWithDriver>,
    (trial, input): (Option<&Trial>, &[String]),
    settings: &Settings,
    machine: &Machine,
) -> Result<(String, bool)> {
    if driven.is_none() && contract.recording.is_some() {
        return Err(Error::Usage(
            "a starter has no reference, so name your own file or folder".into(),
        ));
    }
    let oracle = calls::oracle_of(exercise, contract, settings, machine)?;
    let mut trials = Vec::new();
    if let Some(trial) = trial {
        let outdated =
            || Error::Usage("this trial is of another lab, or of other signatures".into());
        trials.push(steps_of(trial, &contract.interface).ok_or_else(outdated)?);
    }
    for call in input {
        let call = example::read(call, &contract.interface, |_| true)
            .map_err(|why| Error::Usage(format!("`{call}` cannot be run: {why}")))?;
        let learned = crate::calls::Learned::nothing(&contract.interface);
        trials.push(Planner::new(contract, &learned, Dice::new(settings.seed)).example(&call));
    }
    let mut unseen: Vec<&String> = contract.interface.callables.iter().map(|it| &it.id).collect();
    unseen.retain(|id| trials.is_empty() && exercise.check(id).is_some_and(|it| !it.hidden));
    for index in 0..oracle.count() {
        if unseen.is_empty() {
            break;
        }
        let (mut steps, id) =
            (oracle.trial(index)?.steps.clone(), |it: usize| &contract.interface.callables[it].id);
        if steps.iter().all(|it| it.slot.is_none()) {
            steps =
                steps.iter().step_by(steps.len().div_ceil(SHOWN_CALLS).max(1)).cloned().collect();
        }
        steps = crate::calls::shrink::without(&steps, |_, it| {
            exercise.check(id(it.callable)).is_some_and(|it| it.hidden)
        });
        if steps.iter().any(|it| unseen.contains(&id(it.callable))) {
            unseen.retain(|own| steps.iter().all(|it| id(it.callable) != *own));
            trials.push(steps);
        }
    }
    let mut driven =
        driven.map_or_else(|| calls::build_reference(exercise, contract, machine), Ok)?;
    // The plain way is how the student would run it, and how any failure was confirmed.
    driven.program.switch(Way::Plain);
    let replays = trials
        .iter()
        .map(|steps| calls::replay((exercise, contract), &*oracle, &mut driven.candidate(), steps));
    let (screens, faults): (Vec<String>, Vec<bool>) = replays.collect::<Result<_>>()?;
    Ok((screens.join("\n"), faults.contains(&true)))
}
