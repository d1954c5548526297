//! Gives points for findings. It runs nothing, so a change of points costs no time.

use std::collections::BTreeMap;

use super::rubric;
use crate::lab::{Lab, Scheme, SchemeCheck};
use crate::result::{
    A_PERSON_WILL_MARK, CheckMark, ExerciseSummary, FORMAT, Findings, Kind, Marks, Points, Status,
    Verdict,
};
use crate::text;

/// `submission` is the submission's path, as replay commands should show it.
pub fn mark(lab: &Lab, findings: &Findings, submission: &str) -> Marks {
    mark_with_hand(&lab.scheme(), findings, [&lab.argument, submission], &BTreeMap::new())
}

/// `replayed` is the LAB and the SUBMISSION of replay commands, and `hand` the hand marks by check id.
pub fn mark_with_hand(
    lab: &Scheme,
    findings: &Findings,
    replayed: [&str; 2],
    hand: &BTreeMap<String, Points>,
) -> Marks {
    let has_work = findings.exercises.iter().any(|exercise| !exercise.files.is_empty());
    let check_mark = |group: &str, check: &SchemeCheck, found: Option<&Verdict>| {
        let id = format!("{group}/{}", check.id);
        let by_hand = hand.get(&id).map(|&points| points.min(check.points));
        let verdict = match (found, by_hand) {
            (_, Some(points)) => marked_by_hand(check, found, points),
            (Some(verdict), None) => verdict.clone(),
            _ if has_work => Verdict::new(Status::Pending, A_PERSON_WILL_MARK),
            _ => Verdict::new(
                Status::Skipped,
                "There is no program to mark, since the check `build` fails.",
            ),
        };
        let replay = verdict.trial.as_ref().map(|token| {
            let exercise = if lab.exercises.len() > 1 {
                format!(" --exercise {}", text::shell_word(group))
            } else {
                String::new()
            };
            // A path that starts with `-` would be taken for an option.
            let word = |path: &str| {
                text::shell_word(&if path.starts_with('-') {
                    format!("./{path}")
                } else {
                    path.into()
                })
            };
            format!(
                "labcheck run {} {}{exercise} --trial {token}",
                word(replayed[0]),
                word(replayed[1])
            )
        });
        let earned = match verdict.status {
            Status::Passed => check.points,
            _ => check.points.share(verdict.percent.unwrap_or(0).into(), 100),
        };
        CheckMark {
            score: by_hand.unwrap_or(earned),
            max_score: check.points,
            hint: check.hint.clone().filter(|_| verdict.status == Status::Failed),
            title: check.title.clone(),
            kind: check.kind,
            hidden: check.hidden,
            id,
            verdict,
            replay,
            explanation: None,
        }
    };
    let (mut checks, mut notes, mut attention) = (Vec::new(), findings.notes.clone(), Vec::new());
    for ((name, own), found) in lab.exercises.iter().zip(&findings.exercises) {
        let applying = own.iter().filter(|check| check.applies_to(found.language));
        checks.extend(applying.map(|check| {
            check_mark(
                name,
                check,
                found.verdicts.get(&check.id).filter(|_| check.kind != Kind::Manual),
            )
        }));
        // What is wrong with the whole submission is said once, not for each exercise.
        let of_all = |text| findings.exercises.iter().all(|each| each.attention.contains(text));
        let named = |text| {
            if lab.exercises.len() > 1 && !of_all(text) {
                format!("{name}: {text}")
            } else {
                String::clone(text)
            }
        };
        notes.extend(found.notes.iter().map(named));
        for text in found.attention.iter().map(named) {
            if !attention.contains(&text) {
                attention.push(text);
            }
        }
    }
    checks.extend(lab.own_checks.iter().map(|check| check_mark(&lab.name, check, None)));

    let rubric: Vec<_> = lab.rubric.iter().map(|line| rubric::mark(line, &checks)).collect();
    let pending = |check: &CheckMark| {
        if check.verdict.status == Status::Pending { check.max_score } else { Points::ZERO }
    };
    let parts: Vec<[Points; 3]> = match rubric.is_empty() {
        true => checks.iter().map(|check| [check.score, check.max_score, pending(check)]).collect(),
        false => {
            rubric.iter().map(|line| [line.score, line.max_score, line.pending_score]).collect()
        }
    };
    let [score, max_score, pending_score] =
        [0, 1, 2].map(|column| parts.iter().map(|part| part[column]).sum());
    let summaries = findings.exercises.iter().map(|found| ExerciseSummary {
        name: found.name.clone(),
        language: found.language,
        files: found.files.clone(),
        runs: found.runs,
        way: found.way,
        situations: found.situations.clone(),
    });
    Marks {
        format: FORMAT,
        lab: lab.name.clone(),
        title: lab.title.clone(),
        seed: findings.seed,
        runs: findings.exercises.iter().map(|exercise| exercise.runs).sum(),
        exercises: summaries.collect(),
        environment: findings.environment.clone(),
        score,
        max_score,
        pending_score,
        checks,
        rubric,
        notes,
        attention,
    }
}

/// A person's mark replaces labcheck's. Short of full points, a check that labcheck could have
/// judged counts as failed, so that a rubric's steps see it.
fn marked_by_hand(check: &SchemeCheck, found: Option<&Verdict>, points: Points) -> Verdict {
    const SAID: &str = "Marked by a person.";
    const MARKED_DOWN: &str = "Marked down by a person";
    match found {
        _ if check.kind == Kind::Manual || points == check.points => {
            Verdict::new(Status::Passed, SAID)
        }
        Some(found) if found.status == Status::Failed => {
            Verdict { message: format!("{SAID} {}", found.message), percent: None, ..found.clone() }
        }
        // Keep the question that labcheck put to the marker: it is the student's only clue.
        Some(found) if found.status == Status::Pending => {
            let asked = found.message.replace(&format!(" {A_PERSON_WILL_MARK}"), "");
            let cause = Some(MARKED_DOWN.into());
            Verdict {
                status: Status::Failed,
                message: format!("{SAID} {asked}"),
                cause,
                ..found.clone()
            }
        }
        _ => Verdict::failed(MARKED_DOWN, SAID),
    }
}
