//! From the tally of all runs to a verdict on each check.

use super::Charger;
use super::tally::{CheckTally, Failure, Tally};
use crate::judge::fairness::Variety;
use crate::judge::{Fault, Trial};
use crate::lab::{BUILD, ChanceRules, Check, Exercise};
use crate::result::{A_PERSON_WILL_MARK, ExerciseFindings, Kind, Status, Verdict};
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
            let biases = |id: &&String| tally.checks.get(*id).is_some_and(|of| of.may_bias);
            return Decision::Verdict(match rules.biased_by.iter().find(biases) {
                Some(id) => Verdict::new(
                    Status::Skipped,
                    format!("It cannot be told while the check `{id}` fails."),
                ),
                None => verdict,
            });
        }
        let is_new = |failure: &&Failure| !is_charged(self, tally, &check.id, failure);
        let failures = of_check.failures.iter().filter(is_new);
        if let Some(failure) = failures.min_by_key(|it| (it.is_hidden, it.trial.case.is_some())) {
            return Decision::Failure(failure.clone().into());
        }
        let hinders = |other: &Check| {
            other.kind == Kind::Logic || (other.kind, check.kind) == (Kind::Wording, Kind::Wording)
        };
        let obstacle = match self.checks().find(|it| hinders(it) && tally.fails(&it.id)) {
            Some(other) => {
                Some(format!("It cannot be judged while the check `{}` fails.", other.id))
            }
            None if tally.cut_short => {
                Some("Too many runs reached a limit for it to be judged.".into())
            }
            None => (tally.undecided && !tally.followed)
                .then(|| "The output could not be followed.".into()),
        };
        Decision::Verdict(without_fault(check, of_check, tally, obstacle))
    }

    /// Whether some check is undecided only because no run has reached it yet.
    pub fn waits_for_a_run(self, tally: &Tally) -> bool {
        let waits = |check: &Check| {
            check.withheld.is_none() && self.decide_one(check, tally).status() == Status::Pending
        };
        !tally.undecided && self.checks().any(waits)
    }

    /// Why a person should look at the runs.
    pub fn attention(self, tally: &Tally, decisions: &Decisions) -> Vec<String> {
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
        let failures = tally.checks.values().flat_map(|of| &of.failures);
        if failures.into_iter().any(|it| it.transcript.lacks_a_module()) {
            reasons.push(
                "It imports a module that was not handed in, and is not installed here.".into(),
            );
        }
        let waits = |(check, it): &&(&Check, Decision)| {
            it.status() == Status::Pending && check.withheld.is_none()
        };
        let waiting = decisions.iter().filter(waits).map(|(check, _)| format!("`{}`", check.id));
        let waiting = text::list(waiting, "or");
        if !waiting.is_empty() && !tally.undecided {
            reasons.push(format!("No run showed whether the program keeps the rule of {waiting}."));
        }
        reasons
    }
}

/// Whether this fault, which `check` would pay for, is one that another check pays for already.
fn is_charged(charger: Charger, tally: &Tally, check: &str, failure: &Failure) -> bool {
    let Fault { check: id, payer, .. } = &failure.fault;
    // All crashes go to the one check on endings, so two are the same only if their causes are.
    let any_cause = !charger.judges_endings(id);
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

/// `obstacle` is a fault elsewhere that may be why no run got to this check.
fn without_fault(
    check: &Check,
    of_check: &CheckTally,
    tally: &Tally,
    obstacle: Option<String>,
) -> Verdict {
    let passed = |message: &str| Verdict::new(Status::Passed, message);
    let waits = |why: &str| Verdict::new(Status::Pending, format!("{why} {A_PERSON_WILL_MARK}"));
    let unshown = || match &obstacle {
        Some(obstacle) => Verdict::new(Status::Skipped, obstacle),
        None => waits("No run showed whether its rule is kept."),
    };
    let variety = &of_check.variety;
    let needs_more =
        |wanted| variety.distinct() < wanted && variety.samples() < Variety::samples_needed(wanted);
    match check.kind {
        // A program that does nothing ends normally, and prints nothing that it should not.
        Kind::Logic | Kind::Edge if !tally.followed && obstacle.is_some() => unshown(),
        Kind::Logic if tally.undecided => waits("The output of some runs could not be followed."),
        _ if !of_check.failures.is_empty() => {
            passed("It fails here only through a fault that another check has charged.")
        }
        Kind::Edge if check.situation().is_some() && !of_check.passed => {
            passed("No run reached this situation, which costs nothing.")
        }
        _ if !of_check.passed && of_check.example.is_none() => unshown(),
        Kind::Chance if check.chance().and_then(|rules| rules.distinct).is_some_and(needs_more) => {
            passed("There were too few runs to tell, which costs nothing.")
        }
        _ => Verdict::passed(),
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
        let (status, reason) = match (status(BUILD), check.needs.iter().find(unmet)) {
            _ if check.id == BUILD => continue,
            (Some(Status::Failed), _) => (
                Status::Skipped,
                format!("There is no program to run, since the check `{BUILD}` fails."),
            ),
            (Some(Status::Pending), _) => {
                (Status::Pending, format!("It waits for the check `{BUILD}`."))
            }
            (_, Some(id)) => (Status::Skipped, format!("It needs the check `{id}` to pass first.")),
            _ => continue,
        };
        findings.verdicts.insert(check.id.clone(), Verdict::new(status, reason));
    }
}
