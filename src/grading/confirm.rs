//! Before a failure costs points, runs it again as the student would run the program.

use super::bench::Bench;
use super::charge::{Decision, Decisions, Failure};
use super::plan::Plan;
use crate::error::Result;
use crate::judge::{Fault, Trial};
use crate::result::{Status, Way};

/// How many runs are compared in the two ways, for a loss that no one run shows.
const SAMPLE_RUNS: usize = 4;

/// Whether the plain way confirms each check that was lost in the fast way. The program is left
/// switched to the plain way.
pub fn plain_way_agrees(plan: &mut Plan, decisions: &Decisions) -> Result<bool> {
    let is_lost = |status| {
        decisions.iter().any(|(_, it)| matches!(it, Decision::Verdict(it) if it.status == status))
    };
    // If some run failed, that explains the undecided checks, so they need no sample.
    let is_undecided = is_lost(Status::Skipped) || is_lost(Status::Pending);
    let needs_sample =
        is_lost(Status::Failed) || (is_undecided && failures(decisions).next().is_none());
    let trials = if needs_sample { plan.first_trials(SAMPLE_RUNS)? } else { Vec::new() };
    let fast = outputs(&mut plan.bench, &trials)?;
    plan.bench.program.switch(Way::Plain);
    Ok(outputs(&mut plan.bench, &trials)? == fast
        && unrepeated(plan, decisions, Failure::is_like)?.is_empty())
}

/// The checks that failed the plain way, and do not when the same trial is run again.
pub fn unsteady<'a>(plan: &mut Plan, decisions: &Decisions<'a>) -> Result<Vec<&'a str>> {
    // With randomness that cannot be pinned, a trial never gives the same run twice, so the failure
    // that the referee saw stands.
    if !plan.repeats && plan.bench.referee.is_some() {
        return Ok(Vec::new());
    }
    unrepeated(plan, decisions, |_, _| true)
}

/// Whether the first failure goes away without the data files that were handed in. If that could be
/// tried, the program is left switched to run without them.
pub fn data_is_at_fault(plan: &mut Plan, decisions: &Decisions) -> Result<bool> {
    match failures(decisions).next() {
        Some((_, failure)) if plan.bench.program.switch(Way::PlainWithoutData) => {
            Ok(plan.bench.run(&failure.trial)?.faults.is_empty())
        }
        _ => Ok(false),
    }
}

fn failures<'a, 'b>(decisions: &'b Decisions<'a>) -> impl Iterator<Item = (&'a str, &'b Failure)> {
    decisions.iter().filter_map(|(check, decision)| match decision {
        Decision::Failure(failure) => Some((check.id.as_str(), &**failure)),
        Decision::Verdict(_) => None,
    })
}

/// What each run printed. A run that timed out gives `None` and ends the list, since how much it
/// printed depends on the machine.
fn outputs(bench: &mut Bench, trials: &[Trial]) -> Result<Vec<Option<Vec<u8>>>> {
    let mut outputs = Vec::new();
    for trial in trials {
        let run = bench.run(trial)?.transcript;
        let is_slow = run.timed_out();
        outputs.push((!is_slow).then_some(run.output));
        if is_slow {
            break;
        }
    }
    Ok(outputs)
}

/// Runs the failures again, and gives the checks whose failure did not recur. Once one failure has
/// recurred, later ones with the same cause are not run.
fn unrepeated<'a>(
    plan: &mut Plan,
    decisions: &Decisions<'a>,
    is_same: impl Fn(&Failure, &Fault) -> bool,
) -> Result<Vec<&'a str>> {
    let (mut confirmed, mut unrepeated) = (Vec::new(), Vec::new());
    for (id, failure) in failures(decisions) {
        if confirmed.contains(&&failure.fault.cause) {
            continue;
        }
        let faults = plan.bench.run(&failure.trial)?.faults;
        if faults.iter().any(|(payer, fault)| payer == id && is_same(failure, fault)) {
            confirmed.push(&failure.fault.cause);
        } else {
            unrepeated.push(id);
        }
    }
    Ok(unrepeated)
}
