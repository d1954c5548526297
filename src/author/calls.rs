//! What an author is shown of `[calls]`, and what a starter gets of it.

use std::collections::{BTreeMap, BTreeSet};

use crate::calls::show::Listing;
use crate::calls::shrink::without;
use crate::calls::{Contract, Outcome, Recording, Role, Step, Type, Value, table_of};
use crate::error::Result;
use crate::grading::calls::oracle_of;
use crate::grading::{Settings, lab_source};
use crate::lab::Exercise;
use crate::runner::Machine;
use crate::text;

/// Keeps a starter far below the limits on a submission's size.
const MAX_RECORDED_STEPS: usize = 60_000;

/// How one check is tried.
#[derive(Default)]
struct Tried {
    calls: u64,
    /// At most two different ones, which is enough to show that they vary.
    answers: BTreeSet<String>,
    /// The best call to show so far, with its distance from a typical one.
    sample: Option<(u64, String)>,
}

/// A line for each check, with a sample of its calls, and then any warnings.
pub fn survey(
    exercise: &Exercise,
    contract: &Contract,
    seed: u64,
    machine: &Machine,
) -> Result<(String, Vec<String>)> {
    let oracle = oracle_of(exercise, contract, &Settings::new(seed, None), machine)?;
    let mut all: BTreeMap<&str, Tried> = BTreeMap::new();
    for index in 0..oracle.count() {
        let trial = oracle.trial(index)?;
        for (at, (step, answer)) in trial.steps.iter().zip(&trial.answers).enumerate() {
            let callable = &contract.interface.callables[step.callable];
            let tried = all.entry(&callable.id).or_default();
            tried.calls += 1;
            let is_silent = callable.role == Role::Constructor
                || (callable.returns == Type::Nothing && callable.involves_objects());
            tried.answers.extend((tried.answers.len() < 2).then(|| {
                match is_silent || callable.parameters.is_empty() {
                    true => tried.calls.to_string(),
                    false => answer.outcome.to_reply() + &answer.printed,
                }
            }));
            let is_first = tried.answers.first() == Some(&answer.outcome.to_reply());
            let is_dull = is_first || matches!(answer.outcome, Outcome::Threw(_));
            let distance =
                step.args.iter().map(distance_from_typical).sum::<u64>() + 20 * u64::from(is_dull);
            if tried.sample.as_ref().is_none_or(|(best, _)| distance < *best) {
                tried.sample =
                    Some((distance, sample(contract, &trial.steps[..=at], &answer.outcome)));
            }
        }
    }
    let checks: Vec<_> =
        exercise.checks.iter().filter_map(|it| Some((it, all.get(&*it.id)?))).collect();
    let width = checks.iter().map(|(check, _)| check.id.chars().count()).max().unwrap_or(0);
    let total = text::count(checks.iter().map(|(_, tried)| tried.calls).sum(), "call");
    let mut report = format!("Each student gets {total}, compared with the reference's answers:\n");
    let mut warnings = Vec::new();
    for (check, Tried { calls, answers, sample }) in checks {
        let sample = sample.as_ref().map_or("", |(_, it)| it);
        report += &format!(
            "  {:width$} {:>6}  {}\n",
            check.id,
            text::thousands(*calls),
            text::clip(sample, 100)
        );
        warnings.extend((answers.len() < 2).then(|| {
            let (id, table) = (&check.id, table_of(&check.id));
            format!("`{id}` gave the same answer to every call. Put more `examples` under {table}.")
        }));
    }
    for (callable, all) in contract.interface.callables.iter().zip(&oracle.learned().assumptions) {
        report.extend((!all.is_empty()).then(|| {
            let (id, all) =
                (&callable.id, text::list(all.iter().map(|it| it.describe(callable)), "and"));
            format!("`{id}` is only called where {all}, since the reference can crash otherwise.\n")
        }));
    }
    Ok((report, warnings))
}

/// How far an argument is from one that makes a good sample: three items, or a small number.
fn distance_from_typical(value: &Value) -> u64 {
    let usual = match value {
        Value::Items(..) | Value::Map(_) => 36,
        Value::Text(_) => 20,
        _ => 3,
    };
    value.size().abs_diff(usual)
}

/// The last of the steps, with what it gave.
fn sample(contract: &Contract, steps: &[Step], outcome: &Outcome) -> String {
    let (mut listing, (last, before)) =
        (Listing::new(contract, None), steps.split_last().expect("it has a step"));
    listing.add_all(&before.iter().filter(|it| it.slot.is_some()).cloned().collect::<Vec<_>>());
    let (callable, shown) = (&contract.interface.callables[last.callable], listing.call(last));
    match outcome {
        Outcome::Returned(values) if callable.gives_answer() => {
            format!("{} is {}", shown.call, listing.described(&values[0]))
        }
        Outcome::Returned(values) if values.len() > 1 => {
            format!(
                "{} leaves {} as {}",
                shown.call,
                shown.results[0].0,
                listing.described(&values[1])
            )
        }
        Outcome::Threw(thrown) => {
            format!("{} {} {}", shown.call, contract.calling().throw().1, thrown.types[0])
        }
        _ => shown.call,
    }
}

/// The reference's files, cut down to the signatures that students must write. A file with no such
/// signature is left out.
pub fn skeleton(exercise: &Exercise, contract: &Contract) -> Result<Vec<(String, String)>> {
    let Some(name) = &exercise.spec.reference else { return Ok(Vec::new()) };
    let mut files = Vec::new();
    let source = lab_source(exercise, "reference", name)?;
    for file in source.files.into_iter().filter(|it| !exercise.spec.program.supplies(&it.0)) {
        let skeleton = contract.calling().skeleton(&file, contract)?;
        files.extend(
            (!skeleton.trim().is_empty()).then(|| (file.0, skeleton.trim_start().to_string())),
        );
    }
    Ok(files)
}

/// The trials with the reference's answers, without the calls of hidden checks.
pub fn record(
    exercise: &Exercise,
    contract: &Contract,
    settings: &Settings,
    machine: &Machine,
) -> Result<Recording> {
    let oracle = oracle_of(exercise, contract, settings, machine)?;
    let is_hidden = |index: usize| {
        let callable = &contract.interface.callables[index];
        callable.role != Role::Constructor
            && exercise.check(&callable.id).is_some_and(|it| it.hidden)
    };
    // Objects are described by calling their getters, which would give away a hidden getter's
    // answers. So a hidden callable does not count as a getter.
    let mut learned = oracle.learned().clone();
    let hidden: Vec<usize> = (0..learned.is_pure.len()).filter(|&it| is_hidden(it)).collect();
    hidden.iter().for_each(|&it| (learned.is_pure[it], learned.phrasing[it]) = Default::default());
    let (mut trials, mut steps) = (Vec::new(), 0);
    for index in 0..oracle.count() {
        let mut trial = (*oracle.trial(index)?).clone();
        if trial.steps.iter().any(|it| is_hidden(it.callable)) {
            trial = oracle
                .answer(&without(&trial.steps, |_, it| is_hidden(it.callable)))?
                .unwrap_or_default();
        }
        for answer in &mut trial.answers {
            if let Outcome::Returned(values) = &mut answer.outcome {
                values.iter_mut().for_each(|it| {
                    it.drop_fields(&|name| name.parse().is_ok_and(|it| hidden.contains(&it)))
                });
            }
        }
        steps += trial.steps.len();
        trials.extend((steps <= MAX_RECORDED_STEPS && !trial.steps.is_empty()).then_some(trial));
    }
    Ok(Recording {
        language: contract.language,
        interface: contract.interface.clone(),
        learned,
        trials,
    })
}
