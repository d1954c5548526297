//! `labcheck starter`, and `check` inside one.

use std::fs;

use predicates::str::contains;
use serde_json::json;

use super::desk::*;
use crate::common::{self, ids, named};

const FEW_RUNS: [&str; 2] = ["--runs", "12"];

/// Each built-in lab with the exercises whose correct solutions solve it.
pub const LABS: [(&str, &[&str]); 8] = [
    ("falling-stars", &["falling-stars"]),
    ("papaz-kacti", &["papaz-kacti"]),
    ("cs101-lab5", &["falling-stars", "papaz-kacti"]),
    ("stack", &["stack"]),
    ("war", &["war"]),
    ("ics211-h07", &["war", "stack"]),
    ("papaz-kacti-seeded", &["papaz-kacti-seeded"]),
    ("war-seeded", &["war-seeded"]),
];

#[test]
fn a_java_skeleton_of_a_program_builds_and_fails_and_a_solution_passes() {
    try_java_skeletons(&LABS[..3]);
}

#[test]
fn a_java_skeleton_of_a_class_builds_and_fails_and_a_solution_passes() {
    try_java_skeletons(&LABS[3..6]);
}

fn try_java_skeletons(labs: &[(&str, &[&str])]) {
    for (lab, solutions) in labs {
        let desk = Desk::new(lab, "java");
        // As an editor builds it, with nothing of labcheck's.
        let options = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-d", "target"];
        succeeds(tool("javac", &desk.path("")).args(options).args(files(&desk.path("src"))));
        let skeleton = desk.check(&FEW_RUNS);
        assert!(ids(&skeleton, "passed").contains(&"build"), "{skeleton:#}");
        assert!(!ids(&skeleton, "failed").is_empty(), "{skeleton:#}");
        solutions.iter().for_each(|name| desk.solve(&format!("{name}/correct/java")));
        let solved = desk.check(&FEW_RUNS);
        assert_eq!([ids(&solved, "failed"), ids(&solved, "skipped")], [[""; 0]; 2], "{solved:#}");
        assert_eq!(solved["attention"], json!([]));
        assert!(!solved["notes"].to_string().contains("More files"), "{solved:#}");
    }
}

#[test]
fn a_skeleton_builds_and_fails_in_the_other_languages() {
    for language in ["python", "c", "cpp", "rust", "executable"] {
        let result = Desk::new("falling-stars", language).check(&FEW_RUNS);
        assert_eq!(result["exercises"][0]["language"], language);
        assert_eq!(ids(&result, "failed"), ["ends"]);
    }
}

#[test]
fn a_starter_holds_no_answer_and_has_the_whole_labs_points() {
    let lab = double();
    let desk = Desk::new(lab.path(), "python");
    for file in files(&desk.path("")) {
        assert_keeps_secrets(&fs::read_to_string(file).unwrap());
    }
    desk.write("main.py", WRONG_WHEN_LARGE);
    let (students, instructors) = (desk.check(&[]), common::check(lab.path(), desk.path(""), &[]));
    assert_eq!(ids(&students, "pending"), ["large"]);
    assert_eq!(ids(&instructors, "failed"), ["large"]);
    assert_eq!(students["max_score"], instructors["max_score"]);

    desk.write("main.py", "print(abs(int(input())) * 2)\n");
    assert_eq!(ids(&desk.check(&[]), "failed"), ["generated"]);
    assert_eq!(ids(&desk.check(&["--seed", "77"]), "failed"), ["generated"]);
}

#[test]
fn the_stack_starter_has_no_working_stack() {
    let desk = Desk::new("stack", "java");
    for file in files(&desk.path(".labcheck")) {
        let text = fs::read_to_string(&file).unwrap();
        assert!(
            !["class Stack<", "struct Stack<", "fault ="].iter().any(|sign| text.contains(sign)),
            "{file:?}"
        );
    }
}

#[test]
fn an_edited_copy_changes_no_mark_and_is_reported() {
    let lab = double();
    let desk = Desk::new(lab.path(), "python");
    desk.write("main.py", "print(9)\n");
    for file in files(&desk.path("")) {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n")).unwrap();
    }
    let before = common::check(lab.path(), desk.path(""), &[]);
    assert_eq!(before["attention"], json!([]));

    let snapshot = ".labcheck/snapshots/small.snap";
    desk.write(snapshot, &desk.read(snapshot).replace("---\r\n8", "---\r\n9"));
    assert_eq!(named(&desk.check(&[]), "small")["status"], "passed");
    let after = common::check(lab.path(), desk.path(""), &[]);
    assert_eq!(after["checks"], before["checks"]);

    let class = tempfile::tempdir().unwrap();
    succeeds(tool("cp", class.path()).arg("-r").arg(desk.path("")).arg("ada"));
    let out = tempfile::tempdir().unwrap();
    let mut grade = common::labcheck();
    grade
        .arg("grade")
        .args([lab.path(), class.path()])
        .arg("--unconfined")
        .arg("--out")
        .arg(out.path());
    grade.assert().success();
    let report = fs::read_to_string(out.path().join("index.html")).unwrap();
    assert!(report.contains(&format!("edited or removed: {snapshot}.")), "{report}");
}

#[test]
fn formatting_is_no_edit_but_a_changed_driver_is() {
    let desk = Desk::new("war", "rust");
    let driver = desk.read("src/war_requests.rs");
    succeeds(tool("rustfmt", &desk.path("")).args([
        "--edition",
        "2024",
        "src/war_driver.rs",
        ".labcheck/checks.rs",
    ]));
    assert_ne!(desk.read("src/war_requests.rs"), driver);
    let attention =
        || common::check("war", desk.path(""), &["--runs", "1"])["attention"].to_string();
    assert_eq!(attention(), "[]");
    desk.write("src/war_requests.rs", &driver.replace("game.play_a_round()", "true"));
    assert!(attention().contains("src/war_requests.rs"));
}

#[test]
fn check_finds_its_starter_from_a_folder_inside_and_its_replay_works() {
    let desk = Desk::new("falling-stars", "java");
    let inside = desk.path("src");
    let result =
        common::result_of(desk.labcheck().current_dir(&inside).arg("check").args(FEW_RUNS));
    let replay = named(&result, "ends")["replay"].as_str().unwrap();
    let shown = printed(&tool("sh", &inside).args(["-c", replay]).output().unwrap());
    assert!(shown.contains("^^^ falling-stars/ends"), "{shown}");
    common::labcheck().arg("check").assert().code(2).stderr(contains("not in a starter"));
}

#[test]
fn a_mistaken_command_says_what_to_change_and_writes_nothing() {
    let folder = common::folder(&[("notes.txt", "mine")]);
    let new = folder.path().join("new");
    for (lab, dir, source, said) in [
        ("stack", &*new, &[][..], "--labcheck-source URL"),
        (
            "stack",
            &new,
            &["--labcheck-source", "src"],
            "neither a folder with labcheck's Cargo.toml",
        ),
        ("war-seeded", &new, &["--labcheck-source", ROOT], "cannot be done in Java"),
        ("stack", folder.path(), &["--labcheck-source", ROOT], "is not empty"),
    ] {
        let mut starter = common::labcheck();
        starter
            .env_remove("LABCHECK_SOURCE")
            .args(["starter", lab])
            .arg(dir)
            .args(["--language", "java"]);
        starter.args(source).assert().code(2).stderr(contains(said));
        assert_eq!(files(folder.path()).len(), 1);
    }
}

#[test]
fn a_git_source_is_pinned_to_a_commit() {
    let repository = common::folder(&[("file", "")]);
    let (commit, url) =
        (commit_all(repository.path()), format!("file://{}", repository.path().display()));
    let desk = Desk::with_source("stack", "rust", &url);
    for file in ["Cargo.toml", "README.md", ".gitlab-ci.yml", ".github/workflows/labcheck.yml"] {
        assert!(desk.read(file).contains(&url) && desk.read(file).contains(&commit), "{file}");
    }
    let mut starter = desk.labcheck();
    starter.args([
        "starter",
        "stack",
        "new",
        "--language",
        "rust",
        "--labcheck-source",
        &format!("{url}#v9"),
    ]);
    starter.assert().code(2).stderr(contains("has no tag or branch `v9`"));
}
