//! What the handouts mark besides output: style, the student's own tests, and the rubric.

mod docs;
mod java_tests;
mod junit_suites;
mod python_suites;
mod rubric;
mod rust_tests;
mod style;
mod suite_libraries;
mod suites;

use std::path::Path;

use serde_json::Value;

use crate::common;

const STACK: &str = include_str!("../../fixtures/solutions/stack/correct/java/Stack.java");
const STACK_TEST: &str = include_str!("../../fixtures/solutions/stack/correct/java/StackTest.java");
const WAR: &str = include_str!("../../fixtures/solutions/war/correct/java/GameOfWar.java");

/// Marks these files with only the `tools` that are named, of `junit` and `checkstyle`.
fn check_with(tools: &[&str], lab: impl AsRef<Path>, files: &[(&str, &str)]) -> Value {
    let mut command =
        if tools.is_empty() { common::labcheck() } else { common::labcheck_with_tools() };
    for tool in ["junit", "checkstyle"].into_iter().filter(|tool| !tools.contains(tool)) {
        command.env(format!("LABCHECK_{}", tool.to_uppercase()), "");
    }
    let files = common::folder(files);
    common::result_of(command.args(["check", "--runs", "20"]).arg(lab.as_ref()).arg(files.path()))
}

/// The text, with a change that must apply.
fn changed(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

/// All that a check says, evidence included.
fn said(result: &Value, id: &str) -> String {
    common::named(result, id).to_string()
}

/// A solution's file, by its path under `fixtures/solutions`.
fn solution(path: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/solutions");
    std::fs::read_to_string(root.join(path)).unwrap()
}
