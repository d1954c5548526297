//! The manual's commands, run as they are written.

use std::fs;
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use super::course::*;
use crate::common;

/// A page's blocks in this language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page);
    let page = fs::read_to_string(page).unwrap();
    let blocks = page.split("```").filter_map(|block| block.strip_prefix(language));
    blocks.map(String::from).collect()
}

/// A folder with the demo class in it as `submissions.zip`.
fn with_demo_class() -> Course {
    let demo = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/demo-class"));
    let files: Vec<(String, Vec<u8>)> = demo
        .unwrap()
        .map(Result::unwrap)
        .map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
        .collect();
    let course = Course::new();
    let files = Vec::from_iter(files.iter().map(|(name, bytes)| (&**name, &bytes[..])));
    course.write("submissions.zip", zip(&files));
    course
}

/// Runs a block in a shell, with few runs to a program, and gives what it printed.
fn run(course: &Course, block: &str) -> String {
    let shortened = r#"labcheck() {
        if [ "$1" = grade ]; then "$BINARY" "$@" --runs 40 --unconfined; else "$BINARY" "$@"; fi
    }"#;
    let mut shell = Command::new("sh");
    shell.current_dir(course.path("")).args(["-ec", &format!("{shortened}\n{block}")]);
    shell.env("PATH", common::path());
    shell.env("BINARY", env!("CARGO_BIN_EXE_labcheck")).env("LABCHECK_CACHE", common::cache());
    String::from_utf8(shell.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn the_demo_class_is_marked() {
    let course = with_demo_class();
    common::snapshot("grade-demo-class", &run(&course, &blocks("instructor.md", "sh")[0]));
    let whole = course.marks("marks");
    let scores = Vec::from_iter(whole.iter().map(|[_, score, _]| score.as_f64().unwrap()));
    assert_eq!(scores, [65.0, 59.0, 0.0, 82.0, 90.0, 87.0, 81.0, 88.0]);
    let report = course.read("marks/index.html");
    assert_holds(&report, &["<b>3 students</b>", "The wrong player draws first"]);
}

#[test]
fn the_shards_example_gives_the_marks_of_one_run() {
    let (course, work) =
        (Course::new(), [("a/a.py", RIGHT), ("b/a.py", SQUARES), ("c/a.py", NO_MINUS)]);
    course.write("submissions.zip", zip(&work.map(|(name, text)| (name, text.as_bytes()))));
    course.grade("submissions.zip", &[]).success();
    assert_eq!(course.scores(), "a=10 b=4 c=6");
    let whole = course.marks("out");
    fs::remove_dir_all(course.path("out")).unwrap();
    let block = blocks("shards.md", "sh")[0].replace("cs101-lab5", "double");
    run(&course, &block.replace("--out marks", "--out out"));
    assert_eq!(course.marks("out"), whole);
}

#[test]
fn the_lateness_example_takes_its_penalty() {
    let course = Course::new();
    let attempt = |id, time| format!("{id}-5 - Student {id} - {time} - double.py");
    let names =
        [(1, "Sep 16, 2026 900 AM"), (2, "Oct 16, 2026 900 AM"), (3, "Sep 16, 2026 900 AM")];
    let names = names.map(|(id, time)| attempt(id, time));
    course.write("download.zip", zip(&names.each_ref().map(|name| (&**name, RIGHT.as_bytes()))));
    course.write("extensions.csv", "student,days\n3,2\n");
    run(&course, &blocks("lms.md", "sh")[0].replace("ics211-h07", "double"));
    let scores = course.marks("marks").into_iter().map(|[_, score, _]| score);
    assert_eq!(Vec::from_iter(scores), [8, 5, 10]);
}

#[test]
#[ignore = "needs actionlint"]
fn the_ci_matrix_is_a_valid_workflow() {
    let course = Course::new();
    course.write("matrix.yml", &blocks("shards.md", "yaml")[0]);
    Command::new("actionlint").arg(course.path("matrix.yml")).assert().success();
}
