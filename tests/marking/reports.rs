//! What a student reads.

use predicates::str::contains;

use super::{solution, stdout};
use crate::common::{folder, ids, labcheck, named, snapshot};

/// The failures of a report. What follows them depends on the machine's tools and confinement.
fn failures(lab: &str, submission: &str, kind: &str) -> String {
    let report = stdout(
        labcheck()
            .args(["check", lab, "--runs", "60"])
            .arg(solution(&format!("{lab}/{submission}"))),
    );
    assert!(
        report.lines().all(|line| line.chars().count() <= 80 || line.contains("labcheck run")),
        "{report}"
    );
    let parts = report
        .split("\n\n")
        .filter(|part| part.starts_with("FAILED") && part.contains(&format!("({kind},")));
    parts.collect::<Vec<_>>().join("\n\n").replace('\\', "/")
}

#[test]
fn each_kind_of_failure_reads_as_it_should() {
    for (name, lab, submission) in [
        ("report_grid", "falling-stars", "logic/java-trims-rows"),
        ("report_wording", "falling-stars", "wording/java-own-prompt"),
        ("report_source", "falling-stars", "source/java-while"),
        ("report_turns", "papaz-kacti", "logic/java-starter-chosen-after-pairs"),
        ("report_crash", "papaz-kacti", "edge/c-deals-one-hand-first"),
        ("report_chance", "papaz-kacti", "chance/java-never-last"),
        ("report_stack", "stack", "logic/java-never-grows"),
        ("report_war", "war", "logic/java-won-cards-on-top"),
    ] {
        snapshot(name, &failures(lab, submission, submission.split('/').next().unwrap()));
    }
}

#[test]
fn a_programs_output_stays_text_in_a_terminal_and_a_ci_log() {
    let program = "input()\nprint('\\x1b[2J\\n::error::x\\n##[error]y\\n*')\nraise Exception('a' * 70 + ' ::stop-commands::z')";
    let report = stdout(
        labcheck()
            .args(["check", "falling-stars", "--runs", "2"])
            .arg(folder(&[("a.py", program)]).path()),
    );
    assert!(report.contains("␛[2J") && !report.contains('\x1b') && !report.contains("##["));
    assert!(
        report.contains("stop-commands")
            && report.lines().all(|line| !line.trim_start().starts_with("::"))
    );
}

#[test]
fn trouble_of_labchecks_is_status_2_and_no_mark() {
    let stars = solution("falling-stars/correct/java");
    labcheck()
        .args(["check", "faling-stars"])
        .arg(&stars)
        .assert()
        .code(2)
        .stdout("")
        .stderr(contains("did you mean `falling-stars`?"));
    labcheck().args(["check", "falling-stars", "nowhere"]).assert().code(2).stdout("");
    labcheck()
        .args(["run", "stack", "--trial", "t1.zz"])
        .assert()
        .code(2)
        .stderr(contains("copy it again"));
    let without_java = || {
        let mut command = labcheck();
        command.env("PATH", "").env_remove("JAVA_HOME");
        command
    };
    without_java()
        .args(["check", "falling-stars"])
        .arg(&stars)
        .assert()
        .code(2)
        .stdout("")
        .stderr(contains("Install it with"));
    without_java()
        .arg("doctor")
        .assert()
        .success()
        .stdout(contains("Java        missing; install it with"));
}

/// The result of a correct Python solution with some of its text replaced.
fn changed(lab: &str, changes: &[(&str, &str)]) -> serde_json::Value {
    let path = std::fs::read_dir(solution(&format!("{lab}/correct/python"))).unwrap().next();
    let source = std::fs::read_to_string(path.unwrap().unwrap().path()).unwrap();
    let source = changes.iter().fold(source, |source, (from, to)| {
        assert!(source.contains(from), "{from}");
        source.replace(from, to)
    });
    crate::common::check(lab, folder(&[("a.py", &source)]).path(), &["--runs", "60"])
}

#[test]
fn a_message_names_what_is_really_wrong() {
    let cause = |result, id| named(result, id)["cause"].as_str().unwrap().to_string();
    let result = changed("papaz-kacti", &[("Wins!", "has no cards left, and so is the winner")]);
    assert_eq!(ids(&result, "failed"), ["winner-text"]);
    assert_eq!(cause(&result, "winner-text"), "A line is worded differently");

    let result = changed("falling-stars", &[("Falling stars:", "STARS"), ("print(number)", "")]);
    assert_eq!(cause(&result, "heading"), "A line is worded differently");
    assert_eq!(cause(&result, "digits"), "A line is missing");

    let result = changed("papaz-kacti", &[("Wins!", "")]);
    assert!(!result.to_string().contains("do-while"), "{result:#}");
    let result = changed("papaz-kacti", &[("import random", "import random\ninput()")]);
    assert!(!result["notes"].to_string().contains("steered"), "{result:#}");
}
