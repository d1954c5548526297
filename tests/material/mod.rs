//! What real courses hand out and hand in: C with its memory faults and its Windows habits, the
//! course's own files, notebooks, and other languages.
#![cfg(target_os = "linux")]

mod course_files;
mod languages;
mod memory;
mod notebooks;
mod windows;

use serde_json::Value;

use crate::common::{Desk, check_each, ids};

/// A lab whose one case doubles 21.
fn doubling(spec: &str) -> Desk {
    Desk::with(&[("lab/lab.toml", spec), ("lab/cases/a.in", "21\n"), ("lab/cases/a.ans", "42\n")])
}

/// Marks each program, under this name, as one class.
fn mark_each(desk: &Desk, name: &str, programs: impl IntoIterator<Item = String>) -> Vec<Value> {
    check_each(desk.path("lab"), programs.into_iter().map(|program| [(name, program)]), &[])
}

#[track_caller]
fn assert_full_marks(result: &Value) {
    assert!(
        result["score"] == result["max_score"] && ids(result, "pending").is_empty(),
        "{result:#}"
    );
}

#[track_caller]
fn assert_says(said: &Value, parts: &[&str]) {
    for part in parts {
        assert!(said.to_string().contains(part), "`{part}` is not in {said:#}");
    }
}
