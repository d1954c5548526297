//! From the tally of all runs to a verdict on each check.

use super::Charger;
use super::tally::{CheckTally, Failure, Tally};
use crate::judge::fairness::Variety;
use crate::judge::{Fault, Trial};
use crate::lab::{BUILD, ChanceRules, Check, Exercise, Judge};
use crate::result::{ExerciseFindings, Kind, Status, Verdict};
use crate::text::{self, count};

pub enum Decision {
    /// No one run decided it.
    Verdict(Verdict),
    /// The check fails, and this is the run to show.
    Failure(Box<Failure>),
}

impl Decision {
    pub fn status(&self) -> Status {
        match self {
            Decision::Verdict(verdict) => verdict.status,
            Decision::Failure(_) => Status::Failed,
        }
    }
}

pub type Decisions<'a> = Vec<(&'a Check, Decision)>;

impl<'a> Charger<'a> {
    pub fn decide(self, tally: &Tally) -> Decisions<'a> {
        self.checks().map(|check| (check, self.decide_one(check, tally))).collect()
    }

    fn decide_one(self, check: &Check, tally: &Tally) -> Decision {
        let nothing = CheckTally::default();
        let of_check = tally.checks.get(&check.id).unwrap_or(&nothing);
        if let Some(rules) = check.chance()
            && let Some(verdict) = chance_fault(rules, of_check)
        {
            return Decision::Verdict(match rules.biased_by.iter().find(|id| tally.fails(id)) {
                Some(id) => Verdict::new(
                    Status::Skipped,
                    format!("It cannot be told while the check `{id}` fails."),
                ),
                None => verdict,
            });
        }
        let is_new = |failure: &&Failure| !is_charged(self.exercise, tally, &check.id, failure);
        let failures = of_check.failures.iter().filter(is_new);
        if let Some(failure) = failures.min_by_key(|failure| failure.trial.case.is_some()) {
            return Decision::Failure(failure.clone().into());
        }
        let hinders = |other: &Check| {
            other.kind == Kind::Logic || (other.kind, check.kind) == (Kind::Wording, Kind::Wording)
        };
        let hindered =
            tally.cut_short || self.checks().any(|it| hinders(it) && tally.fails(&it.id));
        Decision::Verdict(without_fault(check, of_check, tally, hindered))
    }

    /// Why a person should look at the runs.
    pub fn attention(self, tally: &Tally) -> Vec<String> {
        let mut reasons = Vec::new();
        if tally.unreadable_runs > 0 {
            let (unreadable, runs) = (tally.unreadable_runs, count(tally.fair_runs, "run"));
            let unreadable = text::thousands(unreadable);
            reasons.push(format!("The output could not be followed in {unreadable} of {runs}."));
        }
        let printed = |of: &CheckTally| of.failures.iter().any(|it| !it.transcript.cut_off());
        let is_refereed = self.exercise.spec.referee.is_some();
        if !is_refereed && !tally.followed && tally.checks.values().any(printed) {
            reasons.push("No run printed anything that could be read as a result.".into());
        }
        reasons
    }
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

fn chance_fault(rules: &ChanceRules, tally: &CheckTally) -> Option<Verdict> {
    let unit = &rules.unit;
    let alarms = tally.events.iter().filter_map(|(name, event)| {
        Some((event.alarm(rules.events.len())?, &rules.events[name], event))
    });
    let (cause, message) = match alarms.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, words, event)) => {
            (format!("Not random: {words} {}", event.direction()), event.describe(words, unit))
        }
        None if rules.distinct.is_some_and(|wanted| tally.variety.too_few(wanted)) => {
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
        ..Verdict::failed(cause, text::sentence(&message))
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
        Kind::Edge if check.situation().is_some() && !of_check.passed => {
            passed("No run reached this situation, which costs nothing.")
        }
        Kind::Chance if of_check.example.is_none() && !of_check.passed && hindered => skipped,
        Kind::Chance if check.chance().and_then(|rules| rules.distinct).is_some_and(needs_more) => {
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
