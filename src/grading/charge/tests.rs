//! Tables from what runs showed to each check's verdict.

use super::*;
use crate::judge::Fault;
use crate::judge::compare::Mismatch;
use crate::judge::referee::Observations;
use crate::judge::transcript::{Crash, Ending, Limit};
use crate::judge::trial::{Strategy, Stretch};
use crate::lab::{Judge, Lab};
use crate::result::{ExerciseFindings, Status, Verdict};

const COMPARED: &str = "
    reference = 'lab.toml'
    generate = { input = ['1'] }
    check = [{ id = 'sum', judged_by = ['generated'] }, { id = 'ends', judged_by = ['ending'] }]";

const REFEREED: &str = "
    referee = { program = 'lab.toml' }
    check = [
        { id = 'deal' },
        { id = 'turns' },
        { id = 'ends', judged_by = ['ending'] },
        { id = 'tie', kind = 'edge', situation = 'tie' },
        { id = 'fair', kind = 'chance', events = { six = 'a six came' }, biased_by = ['deal', 'ends'] },
    ]";

fn exercise(spec: &str) -> Exercise {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lab.toml"), spec).unwrap();
    Lab::open(folder.path().to_str().unwrap()).unwrap().exercises.remove(0)
}

/// One run, from words: how it ended, how its output compared, and what a referee said.
fn observed<'a>(charger: Charger<'a>, words: &str) -> Observed<'a> {
    let (mut run, mut said) = (Observed::default(), Observations::default());
    let mismatch = |is_only_incomplete| Mismatch {
        cause: "Wrong",
        message: String::new(),
        line: None,
        evidence: None,
        is_only_incomplete,
    };
    for word in words.split(' ') {
        let (word, name) = word.split_once(':').unwrap_or((word, ""));
        match word {
            "crash" | "flood" => {
                let limit = (word == "flood").then_some(Ending::Limit(Limit::Output));
                run.transcript.ending = limit.unwrap_or(Ending::Crash(Crash::default()));
                run.bad_ending = Some(Fault::new("", format!("{word}{name}"), ""));
            }
            "right" | "short" | "wrong" | "silent" => {
                let checks = charger.checks().filter(|it| it.is_judged_by(Judge::Generated));
                run.comparisons.extend(checks.map(|check| Comparison {
                    check,
                    mismatch: (word != "right").then(|| mismatch(word != "wrong")),
                    shows_result: word != "silent",
                }));
            }
            "steered" => {
                let (length, strategy) = (name.parse().unwrap(), Strategy::Rise);
                run.trial.steering.push(Stretch { start: 0, length, strategy });
            }
            "pass" => name.split(',').for_each(|id| said.pass(id)),
            "fault" => said.fault(Fault::new(name, "Wrong", "")),
            "unreadable" => said.unreadable = true,
            "between-rolls" => said.ended_between_choices = true,
            "situation" => said.situations.push(name.into()),
            "sixes" => {
                let roll = |at| ("six".into(), name == "always" || at % 6 == 0, 1.0 / 6.0);
                said.chances.extend((0..60).map(roll));
            }
            _ => panic!("no run is `{word}`"),
        }
    }
    Observed { said: charger.exercise.spec.referee.is_some().then_some(said), ..run }
}

/// Runs are separated by `|`.
fn verdicts(exercise: &Exercise, runs: &str) -> ExerciseFindings {
    let charger = Charger { exercise, language: Language::C };
    let (mut tally, mut findings) = (Tally::default(), ExerciseFindings::new("", Language::C));
    for run in runs.split(" | ") {
        tally.record(charger, &charger.charge(observed(charger, run), None), 0);
    }
    let decisions = charger.decide(&tally);
    findings.attention = charger.attention(&tally, &decisions);
    for (check, decision) in decisions {
        let verdict = match decision {
            Decision::Verdict(verdict) => verdict,
            Decision::Failure(failure) => Verdict::failed(failure.fault.cause, ""),
        };
        findings.verdicts.insert(check.id.clone(), verdict);
    }
    findings
}

/// Each row is the runs, and every check that does not pass, with `ask` if a person must look.
fn assert_table(spec: &str, table: &[(&str, &str)]) {
    let exercise = exercise(spec);
    for (runs, expected) in table {
        let found = verdicts(&exercise, runs);
        let lost = found.verdicts.iter().filter(|(_, verdict)| verdict.status != Status::Passed);
        let lost: Vec<_> = lost.map(|(id, verdict)| format!("{}:{id}", verdict.status)).collect();
        let asks = (!found.attention.is_empty()).then(|| "ask".to_string());
        assert_eq!(
            lost.into_iter().chain(asks).collect::<Vec<_>>().join(" "),
            *expected,
            "after the runs `{runs}`"
        );
    }
}

#[test]
fn output_and_endings_are_charged_apart() {
    assert_table(
        COMPARED,
        &[
            ("right | right", ""),
            ("right | wrong", "failed:sum"),
            ("right | short", "failed:sum"),
            ("right crash", "failed:ends"),
            ("right flood", "failed:ends"),
            ("right | short crash", "failed:ends"),
            ("short crash", "failed:ends skipped:sum"),
            ("right | wrong crash", "failed:ends failed:sum"),
            ("silent", "skipped:ends failed:sum ask"),
            ("right | wrong flood", "failed:ends failed:sum"),
            ("short flood", "failed:ends skipped:sum"),
        ],
    );
}

#[test]
fn without_a_check_for_endings_a_crash_costs_the_comparison() {
    let spec = "reference = 'lab.toml'\ngenerate = { input = ['1'] }";
    assert_table(spec, &[("right", ""), ("right | right crash", "failed:generated")]);
}

#[test]
fn a_rare_situation_costs_its_edge_check_unless_logic_has_paid() {
    assert_table(
        REFEREED,
        &[
            ("pass:deal,turns sixes", ""),
            ("pass:deal,turns sixes | situation:tie fault:turns", "failed:tie"),
            ("pass:deal,turns sixes | fault:turns situation:tie", "failed:turns"),
            ("pass:deal fault:turns sixes | situation:tie fault:turns", "failed:turns"),
            ("pass:deal,turns sixes | situation:tie crash", "failed:tie"),
            ("pass:deal,turns sixes crash | situation:tie crash", "failed:ends"),
            ("pass:deal,turns sixes crash | situation:tie crash:other", "failed:ends failed:tie"),
        ],
    );
}

#[test]
fn what_steering_may_have_caused_costs_nothing() {
    assert_table(
        REFEREED,
        &[
            ("pass:deal,turns sixes | steered:64 fault:turns", "failed:turns"),
            ("pass:deal,turns sixes | steered:65 fault:turns", ""),
            ("pass:deal,turns sixes | steered:1 flood", ""),
            ("pass:deal,turns sixes | steered:1 sixes:always", ""),
            ("pass:deal,turns sixes | steered:65 situation:tie flood", "failed:tie"),
        ],
    );
}

#[test]
fn a_fault_skips_the_checks_that_it_kept_from_being_shown() {
    assert_table(
        REFEREED,
        &[
            ("pass:deal,turns sixes:always", "failed:fair"),
            ("pass:turns fault:deal sixes:always", "failed:deal skipped:fair"),
            ("pass:deal crash", "failed:ends skipped:fair skipped:turns"),
            ("fault:deal", "failed:deal skipped:ends skipped:fair skipped:tie skipped:turns"),
        ],
    );
}

#[test]
fn a_crash_excuses_uneven_chances_only_if_it_could_have_hidden_some() {
    assert_table(
        REFEREED,
        &[
            ("pass:deal,turns sixes:always crash", "failed:ends skipped:fair"),
            ("pass:deal,turns sixes:always crash between-rolls", "failed:ends failed:fair"),
        ],
    );
}

#[test]
fn a_pass_needs_a_run_that_showed_it() {
    let nothing = "skipped:deal skipped:ends skipped:fair skipped:tie skipped:turns ask";
    assert_table(
        REFEREED,
        &[
            ("unreadable", nothing),
            ("pass:deal,turns sixes unreadable", nothing),
            ("pass:deal sixes", "pending:turns ask"),
            ("pass:deal,turns", "pending:fair ask"),
            ("pass:deal,turns sixes | unreadable", "pending:deal pending:ends pending:turns ask"),
            ("pass:deal,turns sixes | fault:deal unreadable", "failed:deal ask"),
        ],
    );
}

#[test]
fn a_skipped_check_names_the_one_that_blocked_it() {
    let exercise = exercise(REFEREED);
    let mut found = verdicts(&exercise, "pass:deal crash");
    assert!(found.verdicts["turns"].message.contains("`ends`"));
    for (build, others) in [(Status::Failed, Status::Skipped), (Status::Pending, Status::Pending)] {
        found.verdicts.insert("build".into(), Verdict::new(build, ""));
        settle(&exercise, &mut found);
        assert_eq!(found.verdicts["deal"].status, others);
        assert!(found.verdicts["deal"].message.contains("`build`"));
    }
}
