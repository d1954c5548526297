//! The two assignments, whole.

use std::io::Write;

use serde_json::Value;

use super::{STACK, STACK_TEST, WAR, check_with, solution};
use crate::common::{check, check_each, folder, ids, labcheck_with_tools, result_of};

/// An Eclipse export, with its settings, its stale classes and last week's homework.
fn export(name: &str) -> tempfile::TempDir {
    let folder = folder(&[]);
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path().join(name)).unwrap());
    let card = include_str!("../../fixtures/labs/war/java/Card.java");
    for (path, text) in [
        (".project", "<projectDescription/>"),
        (".classpath", "<classpath/>"),
        ("bin/edu/ics211/h07/Stack.class", "stale"),
        ("src/edu/ics211/h06/StackTest.java", "package edu.ics211.h06; class StackTest { broken"),
        ("src/edu/ics211/h07/Card.java", card),
        ("src/edu/ics211/h07/GameOfWar.java", WAR),
        ("src/edu/ics211/h07/GameOfWarTest.java", "package edu.ics211.h07; class GameOfWarTest {}"),
        ("src/edu/ics211/h07/Stack.java", STACK),
        ("src/edu/ics211/h07/StackTest.java", STACK_TEST),
    ] {
        zip.start_file(format!("ics211/{path}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.replace('\n', "\r\n").as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    folder
}

fn totals(result: &Value) -> [f64; 3] {
    ["score", "pending_score", "max_score"].map(|key| result[key].as_f64().unwrap())
}

#[test]
#[ignore = "needs junit and checkstyle"]
fn an_eclipse_export_gets_a_mark_out_of_10() {
    let (work, mut command) = (export("H07.zip"), labcheck_with_tools());
    command.args(["check", "ics211-h07", "--runs", "20"]).arg(work.path().join("H07.zip"));
    let result = result_of(&mut command);
    assert_eq!(totals(&result), [6.0, 4.0, 10.0]);
    assert_eq!(ids(&result, "pending"), ["design", "documentation", "efficiency"]);
    assert_eq!((ids(&result, "failed"), result["notes"].get(0)), (vec![], None));
    assert_eq!(result["rubric"][3]["message"], "Waits for a person. The linter suggests 100%.");
    let tools: Vec<_> = result["environment"]["tools"].as_object().unwrap().keys().collect();
    assert_eq!(tools, ["checkstyle", "java", "junit"]);
}

#[test]
fn without_the_tools_their_line_waits_and_a_misnamed_archive_is_only_noted() {
    let result = check("ics211-h07", export("hw7.zip").path().join("hw7.zip"), &["--runs", "20"]);
    assert_eq!(totals(&result), [4.0, 6.0, 10.0]);
    assert!(result["rubric"][0]["message"].as_str().unwrap().starts_with("Waits for stack/tests-"));
    assert_eq!(result["notes"][0], "The archive is named hw7.zip, not H07.zip.");
}

/// None of these has a `StackTest`, which is one failure of standards.
#[test]
fn standards_and_correctness_go_down_in_steps() {
    let stack = |name: &str| solution(&format!("stack/{name}/Stack.java"));
    let war = |name: &str| solution(&format!("war/{name}/GameOfWar.java"));
    let elsewhere = |text: &str| text.replace("edu.ics211.h07", "h07");
    let rows = [
        (STACK.into(), war("edge/java-throws-in-a-short-war"), [1.5, 4.0]),
        (
            stack("source/java-wraps-a-list"),
            super::changed(WAR, "    one = new Stack<>();\n", ""),
            [1.0, 3.0],
        ),
        (elsewhere(STACK), elsewhere(&super::changed(WAR, "lead > 0", "lead < 0")), [1.0, 2.0]),
        (elsewhere(&stack("source/java-wraps-a-list")), elsewhere(WAR), [0.5, 4.0]),
        (STACK.into(), "class GameOfWar {".into(), [1.0, 1.0]),
        ("class Stack {".into(), WAR.into(), [0.0, 0.0]),
    ];
    let files = rows.iter().map(|(stack, war, _)| [("Stack.java", stack), ("GameOfWar.java", war)]);
    let results = check_each("ics211-h07", files, &["--runs", "10"]);
    for (index, (_, _, expected)) in rows.into_iter().enumerate() {
        let result = &results[index];
        let lines = [0, 2].map(|line| result["rubric"][line]["score"].as_f64().unwrap());
        assert_eq!(lines, expected, "{}", result["rubric"]);
        assert_eq!(totals(result), [expected[0] + expected[1], 4.0, 10.0]);
    }
}

#[test]
fn nothing_handed_in_waits_for_no_one() {
    assert_eq!(totals(&check_with(&[], "ics211-h07", &[("essay.pdf", "%PDF")])), [0.0, 0.0, 10.0]);
}

#[test]
fn the_three_lab_5_files_get_a_mark_out_of_100() {
    let stars = solution("falling-stars/correct/java/Lab05_Q1.java");
    let papaz = solution("papaz-kacti/correct/java/Lab05_Q2.java");
    let revision = stars.replace("Lab05_Q1", "Lab05_Q1_Revision");
    let files = [
        ("Lab05_Q1.java", &*stars),
        ("Lab05_Q2.java", &papaz),
        ("Lab05_Q1_Revision.java", &revision),
        ("notes.txt", ""),
        ("Lab04_Q1.java", "class Lab04_Q1 {}"),
    ];
    let too_many = "Besides the programs, only the revision file was asked for. \
                    Found: Lab04_Q1.java, Lab05_Q1_Revision.java and notes.txt.";
    let rows = [
        (3, &[][..]),
        (2, &["Missing: the revision file."]),
        (4, &["Not asked for: notes.txt."]),
        (5, &[too_many]),
    ];
    let submissions = rows.map(|(count, _)| files[..count].to_vec());
    let results = check_each("cs101-lab5", submissions, &["--runs", "20"]);
    for (index, (_, notes)) in rows.into_iter().enumerate() {
        let result = &results[index];
        assert_eq!((totals(result), &result["notes"]), ([90.0, 10.0, 100.0], &notes.into()));
    }
}

#[test]
fn compressed_lab_5_files_are_noted() {
    let result = check("cs101-lab5", export("lab5.zip").path(), &["--runs", "1"]);
    assert!(result["notes"][0].as_str().unwrap().ends_with("compressed in lab5.zip."));
}
