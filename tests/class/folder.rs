//! A class that is a folder with one entry per student.

use serde_json::json;

use super::course::*;

#[test]
fn every_entry_is_a_student_and_bad_work_stops_nobody() {
    let course = Course::of(&[("ada", RIGHT), ("李 明", SQUARES)]);
    course.write("class/bo.py", NO_MINUS);
    course.write("class/cy.zip", zipped(RIGHT));
    course.write("class/di.zip", cut_off_zip());
    course.write("class/ed.pdf", PDF);
    std::fs::create_dir(course.path("class/flo")).unwrap();
    for stray in ["class/.notes", "class/README.md", "class/list.csv", "class/.DS_Store"] {
        course.write(stray, "");
    }
    course.grade("class", &["--jobs", "3"]).success();
    assert_eq!(course.scores(), "ada=10 bo=6 cy=10 di=0! ed=0! flo=0! 李 明=4");
    let results = course.results("out");
    assert_eq!(results["format"], 1);
    assert_eq!(results["strays"], json!([".notes", "README.md", "list.csv"]));
    let cut_off = &results["students"][3]["checks"];
    assert_eq!([&cut_off[0]["status"], &cut_off[1]["status"]], ["failed", "skipped"]);
    assert_holds(cut_off[0]["message"].as_str().unwrap(), &["cut off"]);
}

#[test]
fn a_student_gets_the_checks_that_check_gives() {
    let course = Course::of(&[("ada", NO_MINUS)]);
    course.grade("class", &[]).success();
    course.run(&["check", "double", "class/ada", "--json", "one.json"]).code(1);
    let alone: serde_json::Value = serde_json::from_str(&course.read("one.json")).unwrap();
    assert_eq!(course.results("out")["students"][0]["checks"], alone["checks"]);
}

#[test]
fn an_output_folder_inside_the_class_is_no_student() {
    let course = Course::of(&[("ada", RIGHT)]);
    for out in ["class/marks", "class/marks", "out"] {
        course.run(&["grade", "double", "class", "--out", out, "--unconfined"]).success();
        assert_eq!(course.marks(out).len(), 1);
    }
}

#[test]
fn a_zipped_class_is_marked_like_its_folder() {
    let course = Course::new();
    let files =
        [("c/ada/double.py", RIGHT.as_bytes()), ("c/bo.zip", &zipped(NO_MINUS)), ("../x", b"")];
    course.write("class.zip", zip(&files));
    course.grade("class.zip", &[]).success();
    assert_eq!(course.scores(), "ada=10 bo=6");
    assert_eq!(course.results("out")["strays"], json!(["../x"]));
}

#[test]
fn two_entries_with_one_name_stay_two() {
    let course = Course::of(&[("ada", RIGHT)]);
    course.write("class/ada.py", SQUARES);
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "ada=10! ada.py=4!");
}

#[test]
fn a_class_that_cannot_be_read_is_an_error() {
    let course = Course::new();
    course.write("cut.zip", cut_off_zip());
    course.write("empty/.keep", "");
    assert_holds(&printed(&course.grade("cut.zip", &[]).code(2)), &["Download it again"]);
    assert_holds(&printed(&course.grade("empty", &[]).code(2)), &["holds no student's work"]);
    assert_holds(&printed(&course.grade("nowhere", &[]).code(2)), &["nowhere"]);
}

#[test]
fn a_broken_lab_is_an_error_and_marks_nobody() {
    let course = Course::of(&[("ada", RIGHT)]);
    std::fs::remove_file(course.path("double/snapshots/small.snap")).unwrap();
    let error = printed(&course.grade("class", &[]).code(2));
    assert_holds(&error, &["small.snap is missing", "labcheck bless double"]);
    assert!(!course.path("out").exists());
}

#[cfg(unix)]
#[test]
fn a_missing_compiler_is_no_mark_and_is_not_remembered() {
    let script = "#!/bin/sh\nread n\necho $((2 * n))\n";
    let c = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }";
    let course = Course::new();
    course.write("class/ada_101_1_double", script);
    course.write("class/bo_102_2_double.c", c);
    let arguments = ["grade", "double", "class", "--out", "out", "--unconfined"];
    let mut without = course.command(&arguments);
    let failed =
        assert_cmd::assert::OutputAssertExt::assert(without.env("PATH", course.path("none")));
    assert_holds(&printed(&failed.code(2)), &["could not mark bo (102)", "Install it"]);
    assert_eq!(course.scores(), "101=10 102=!");
    assert_eq!(course.results("out")["unmarked"][0]["student"], "102");
    assert!(!course.read("out/upload/canvas.csv").contains("102"));
    course.run(&arguments).success();
    assert_eq!(course.scores(), "101=10 102=10");
}

#[test]
fn a_missing_tool_holds_back_its_points_and_says_how_to_install_it() {
    let course = Course::new();
    let stack = include_str!("../../fixtures/solutions/stack/correct/java/Stack.java");
    let tests = include_str!("../../fixtures/solutions/stack/correct/java/StackTest.java");
    course.write("class/ada/Stack.java", stack);
    course.write("class/ada/StackTest.java", tests);
    let arguments = ["grade", "stack", "class", "--out", "out", "--unconfined", "--runs", "5"];
    let mut grade = course.command(&arguments);
    grade.envs(["LABCHECK_JUNIT", "LABCHECK_CHECKSTYLE"].map(|name| (name, course.path("none"))));
    let summary = printed(&assert_cmd::assert::OutputAssertExt::assert(&mut grade).success());
    assert_holds(&summary, &["Waits for marks", "apt install junit4", "- Checkstyle (in"]);
    assert_eq!(course.grades()["ada"]["status"], "waits for marks");
}
