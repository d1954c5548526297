//! Refuses a lab with a check that the reference never exercises, since any program would pass it.

use crate::error::{Error, Result};
use crate::judge::compare::Comparer;
use crate::lab::{Case, Check, Exercise, Judge};
use crate::text;

/// Like `require_exercised`, where the reference cannot be run: only the snapshots and recorded
/// runs are looked at.
pub fn require_exercised_by_snapshots(exercise: &Exercise) -> Result<()> {
    refuse(
        exercise,
        unexercised(exercise)?.into_iter().filter(|it| is_settled_by_snapshots(exercise, it)),
    )
}

/// Runs the reference too, on the lab's own trials, until each check has been exercised.
#[cfg(feature = "cli")]
pub fn require_exercised(
    exercise: &Exercise,
    seed: u64,
    answers: &super::ReferenceCache,
    machine: &crate::runner::Machine,
) -> Result<()> {
    use super::plan::{Goal, Plan};
    use super::reference::{expected_from, referee};
    use super::{Bench, Oracle};
    exercise.require_snapshots()?;
    let mut checks = unexercised(exercise)?;
    if exercise.spec.reference.is_none()
        || checks.iter().all(|it| is_settled_by_snapshots(exercise, it))
    {
        return require_exercised_by_snapshots(exercise);
    }
    let language = exercise.languages()[0];
    checks.retain(|check| check.applies_to(language));
    let tally = answers.with_reference(exercise, machine, |reference| {
        // The reference's own run is what is expected of it.
        let oracle: Oracle =
            Box::new(|trial, run| expected_from(exercise, trial, run.clone()).map(Some));
        let bench = Bench::new(exercise, language, reference, referee(exercise, machine)?, oracle)?;
        let mut plan = Plan::new(bench, seed)?;
        plan.goal = Goal::Exercise(checks.iter().map(|check| check.id.clone()).collect());
        plan.run_all(None).map(|()| plan.tally)
    });
    match tally {
        // Marking needs the reference only for generated inputs, and will say so itself.
        Err(Error::MissingTool { .. }) => require_exercised_by_snapshots(exercise),
        tally => {
            let tally = tally?;
            refuse(exercise, checks.into_iter().filter(|check| !tally.has_exercised(&check.id)))
        }
    }
}

/// The checks of runs that no snapshot or recorded run exercises.
fn unexercised(exercise: &Exercise) -> Result<Vec<&Check>> {
    let mut checks = Vec::new();
    for check in exercise.checks.iter().filter(|it| it.is_of_runs() && it.withheld.is_none()) {
        // A rare situation that could not be brought about costs nothing.
        let is_exempt = check.situation().is_some() || check.is_judged_by(Judge::Ending);
        // A result of free wording was learned from the reference's output, so it is exercised.
        let is_exempt = is_exempt || check.result().is_some();
        if !is_exempt && !has_recorded_result(exercise, check)? {
            checks.push(check);
        }
    }
    Ok(checks)
}

fn has_recorded_result(exercise: &Exercise, check: &Check) -> Result<bool> {
    let own = check.case().and_then(|name| exercise.case(name));
    // Printing no result can be one case's right answer, where other cases have one.
    let is_alike = |case: &&Case| match own {
        Some(own) => {
            let is_silent = own.snapshots.get(&None).is_some_and(|it| it.body.is_empty());
            is_silent || exercise.compare(check, Some(case)) == exercise.compare(check, Some(own))
        }
        None => exercise.checks_of(case).any(|other| other.id == check.id),
    };
    for case in exercise.cases.iter().filter(is_alike) {
        let rules = exercise.compare(check, Some(case));
        let comparer = Comparer::new(rules).map_err(Error::Lab)?;
        if case.spec.exit != 0
            || !(rules.patterns.is_empty() && case.spec.output_files.is_empty())
            || case.snapshots.get(&None).is_some_and(|it| comparer.finds_result(&it.printout()))
        {
            return Ok(true);
        }
    }
    let comparer = Comparer::new(exercise.compare(check, None)).map_err(Error::Lab)?;
    let mut recorded = exercise.recorded.iter().flatten();
    Ok(match check.case() {
        // This case uses the lab's own `[compare]`. Whether those rules ever find a result is left
        // to the check of the generated runs, or of a hidden case.
        Some(_) => {
            let has_others = exercise.spec.generate.is_some()
                || exercise.checks.iter().any(|it| it.withheld.is_some());
            has_others && own.is_some_and(|case| case.spec.compare.is_none())
        }
        None => {
            check.is_judged_by(Judge::Generated)
                && (!exercise.needs_reference(check)
                    || recorded.any(|run| run.exit != 0 || comparer.finds_result(&run.output)))
        }
    })
}

/// Whether the snapshots and recorded runs alone show if the check is exercised, so that running
/// the reference would add nothing.
fn is_settled_by_snapshots(exercise: &Exercise, check: &Check) -> bool {
    let is_compared = check.is_judged_by(Judge::Cases) || check.is_judged_by(Judge::Generated);
    let has_more_runs = check.is_judged_by(Judge::Generated) && exercise.recorded.is_none();
    check.case().is_some()
        || (is_compared
            && !has_more_runs
            && exercise.spec.referee.is_none()
            && exercise.spec.wording.is_none())
}

fn refuse<'a>(exercise: &Exercise, checks: impl Iterator<Item = &'a Check>) -> Result<()> {
    let line = |check: &Check| {
        let rules = exercise.compare(check, check.case().and_then(|name| exercise.case(name)));
        let is_compared =
            check.runs().is_some_and(|it| it.case.is_some() || !it.judged_by.is_empty());
        let why = match rules.result_values.as_ref().or(rules.result_lines.as_ref()) {
            _ if !is_compared => "no run passes it, fails it or reports its chances".into(),
            Some(pattern) => format!(
                "`{pattern}` finds nothing in the expected output. It must match whole words and numbers"
            ),
            None => "the expected output is empty".into(),
        };
        format!("  `{}`: {why}.\n", check.id)
    };
    let lines: Vec<String> = checks.map(line).collect();
    if lines.is_empty() {
        return Ok(());
    }
    Err(Error::Lab(format!(
        "the reference of {} never exercises {}, so a wrong program would pass too:\n{}Mend or \
         remove each, or add a case that shows it.",
        exercise.name,
        text::count(lines.len() as u64, "check"),
        lines[..lines.len().min(10)].concat()
    )))
}
