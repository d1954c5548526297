//! From the tally of all runs to a verdict on each check.

use super::plan::Plan;
use super::tally::{CheckTally, Failure, Tally};
use super::{explain, shrink};
use crate::error::Result;
use crate::judge::fairness::Variety;
use crate::judge::{Fault, Trial};
use crate::lab::{BUILD, Check, Exercise, Judge};
use crate::result::{ExerciseFindings, Kind, Status, Verdict};
use crate::text::{self, count};

pub(super) fn decide(
    plan: &mut Plan,
    files: &[(String, String)],
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let (tally, nothing) = (std::mem::take(&mut plan.tally), CheckTally::default());
    let has_failed = |id: &String| tally.checks.get(id).is_some_and(|of| !of.failures.is_empty());
    let failed_kinds: Vec<Kind> =
        plan.bench.checks().filter(|check| has_failed(&check.id)).map(|check| check.kind).collect();
    for check in plan.bench.checks() {
        let of_check = tally.checks.get(&check.id).unwrap_or(&nothing);
        let is_new =
            |failure: &&Failure| !is_charged(plan.bench.exercise, &tally, &check.id, failure);
        let failure = of_check
            .failures
            .iter()
            .filter(is_new)
            .min_by_key(|failure| failure.trial.case.is_some());
        let verdict = match (chance_fault(check, of_check), failure) {
            (Some(verdict), _) => match check.biased_by.iter().find(|id| has_failed(id)) {
                Some(id) => Verdict::new(
                    Status::Skipped,
                    format!("It cannot be told while the check `{id}` fails."),
                ),
                None => verdict,
            },
            (None, Some(failure)) => {
                let failure = shrink::shrink(plan, &check.id, failure.clone())?;
                let mut verdict = explain::verdict(&failure, files);
                verdict.message +=
                    &rarity(plan, &failure.trial, of_check.failed_fair_runs, tally.fair_runs);
                verdict
            }
            (None, None) => {
                let hinders = |kind: &Kind| {
                    *kind == Kind::Logic || (*kind, check.kind) == (Kind::Wording, Kind::Wording)
                };
                without_fault(
                    check,
                    of_check,
                    &tally,
                    plan.cut_short || failed_kinds.iter().any(hinders),
                )
            }
        };
        findings.verdicts.insert(check.id.clone(), verdict);
    }
    if tally.unreadable_runs > 0 {
        let runs = count(tally.fair_runs, "run");
        findings.attention.push(format!(
            "The output could not be followed in {} of {runs}.",
            text::thousands(tally.unreadable_runs)
        ));
    }
    let printed = |of: &CheckTally| of.failures.iter().any(|failure| !failure.transcript.cut_off());
    if plan.bench.referee.is_none() && !tally.followed && tally.checks.values().any(printed) {
        findings.attention.push("No run printed anything that could be read as a result.".into());
    }
    (findings.runs, findings.situations) = (tally.runs, tally.situations);
    Ok(())
}

/// Whether this fault, which `check` would pay for, is one that another check pays for already.
fn is_charged(exercise: &Exercise, tally: &Tally, check: &str, failure: &Failure) -> bool {
    let Fault { check: id, payer, .. } = &failure.fault;
    // Any two crashes share a check, so there the cause must agree too.
    let any_cause = !exercise.check(id).is_some_and(|check| check.is_judged_by(Judge::Ending));
    let others = [id].into_iter().chain(payer).filter(|other| *other != check);
    let mut ordinary = others.filter_map(|id| tally.checks.get(id)).flat_map(|of| &of.failures);
    ordinary.any(|ordinary| any_cause || ordinary.is_like(&failure.fault))
}

fn rarity(plan: &Plan, trial: &Trial, failed: u64, fair: u64) -> String {
    let runs = count(fair, "fair run");
    let mut words = match failed {
        _ if !plan.steers() || trial.case.is_some() || failed >= fair => String::new(),
        0 => format!(
            " This is rare: none of {runs} showed it, so labcheck steered the random choices to get there."
        ),
        _ => format!(" The check failed in {} of {runs}.", text::thousands(failed)),
    };
    if !plan.repeats {
        words += " This run cannot be replayed exactly.";
    }
    words
}

fn chance_fault(check: &Check, tally: &CheckTally) -> Option<Verdict> {
    let unit = check.unit.as_deref().unwrap_or("chance");
    let alarms = tally.events.iter().filter_map(|(name, event)| {
        Some((event.alarm(check.events.len())?, &check.events[name], event))
    });
    let (cause, message) = match alarms.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, words, event)) => {
            (format!("Not random: {words} {}", event.direction()), event.describe(words, unit))
        }
        None if check.distinct.is_some_and(|wanted| tally.variety.too_few(wanted)) => {
            let all = count(tally.variety.samples(), unit);
            let message = match tally.variety.distinct() as u64 {
                1 => format!("all {all} were the same"),
                few => format!(
                    "there were only {} among {all}",
                    count(few, &format!("different {unit}"))
                ),
            };
            (format!("The {unit} hardly varies"), message)
        }
        None => return None,
    };
    Some(Verdict {
        trial: tally.example.as_ref().map(Trial::token),
        ..Verdict::failed(cause, explain::sentence(&message))
    })
}

/// `hindered` says that a fault elsewhere may be why runs did not get to this check.
fn without_fault(check: &Check, of_check: &CheckTally, tally: &Tally, hindered: bool) -> Verdict {
    let passed = |message: &str| Verdict::new(Status::Passed, message);
    let skipped = Verdict::new(Status::Skipped, "No run got far enough to show it.");
    let variety = &of_check.variety;
    let needs_more =
        |wanted| variety.distinct() < wanted && variety.samples() < Variety::samples_needed(wanted);
    match check.kind {
        // A program that does nothing ends normally, and prints nothing that it should not.
        Kind::Logic | Kind::Edge if !tally.followed && hindered => skipped,
        _ if !of_check.failures.is_empty() => {
            passed("It fails here only through a fault that another check has charged.")
        }
        Kind::Edge if check.situation.is_some() && !of_check.passed => {
            passed("No run reached this situation, which costs nothing.")
        }
        Kind::Chance if of_check.example.is_none() && !of_check.passed && hindered => skipped,
        Kind::Chance if check.distinct.is_some_and(needs_more) => {
            passed("There were too few runs to tell, which costs nothing.")
        }
        Kind::Chance => Verdict::passed(),
        _ if of_check.passed => Verdict::passed(),
        _ if hindered || tally.runs == 0 => skipped,
        _ => passed("No run reached it, which costs nothing."),
    }
}

/// Skips each check that needs one that did not pass, and each that has no verdict.
pub fn settle(exercise: &Exercise, findings: &mut ExerciseFindings) {
    for check in exercise
        .checks
        .iter()
        .filter(|check| check.applies_to(findings.language) && check.kind != Kind::Manual)
    {
        if let Some(reason) = &check.withheld {
            findings.verdicts.insert(check.id.clone(), Verdict::new(Status::Pending, reason));
            continue;
        }
        let status = |id: &str| findings.verdicts.get(id).map(|verdict| verdict.status);
        let unmet = |id: &&String| matches!(status(id), Some(Status::Failed | Status::Skipped));
        let reason = match check.needs.iter().find(unmet) {
            _ if check.id != BUILD && status(BUILD) == Some(Status::Failed) => {
                "There is no program to run.".to_string()
            }
            Some(id) => format!("It needs the check `{id}` to pass first."),
            None => continue,
        };
        findings.verdicts.insert(check.id.clone(), Verdict::new(Status::Skipped, reason));
    }
}
