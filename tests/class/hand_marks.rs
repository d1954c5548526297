//! The sheet that an instructor fills in between two runs.

use super::course::*;

const SHEET: &str = "out/hand-marks.csv";

/// A Canvas download for a lab with one manual line, marked once.
fn marked_once() -> Course {
    let course = Course::new();
    course.write("double/lab.toml", format!("{LAB}{MANUAL_LINE}"));
    course.write("class/ada_101_1_double.py", RIGHT);
    course.write("class/bo_102_2_double.py", NO_MINUS);
    course.write("class/cy_103_3_double.pdf", PDF);
    course.grade("class", &[]).success();
    course
}

/// Types into a student's mark, override, reviewed and comment cells.
fn fill_in(course: &Course, name: &str, cells: &str) {
    let sheet = course.read(SHEET);
    assert_holds(&sheet, &[&format!("{name},,,,,")]);
    course.write(SHEET, sheet.replace(&format!("{name},,,,,"), &format!("{name},{cells},")));
}

#[test]
fn marks_wait_for_the_sheet_and_taking_it_in_runs_nothing() {
    let course = marked_once();
    assert_eq!(course.scores(), "101=10! 102=6! 103=0!");
    assert!(!course.path("out/upload/canvas.csv").exists());
    let header = "student,name,double/design (out of 5),override (out of 15),reviewed,comment,work";
    assert_holds(&course.read(SHEET), &[header]);

    fill_in(&course, "ada", "4.5,,,Neat work");
    fill_in(&course, "cy", "0,,,");
    let filled = course.read(SHEET);
    let summary = printed(&course.grade("class", &[]).success());
    assert_holds(&summary, &["0 run", "ada (101): 10 -> 14.5, as the hand marks changed"]);
    assert_eq!(course.scores(), "101=14.5 102=6! 103=0!");
    assert_eq!(course.read(SHEET), filled);
    assert_holds(&course.read("out/students/101.html"), &["Neat work", "14.5 / 15"]);
    assert_eq!(course.read("out/upload/canvas.csv").lines().count(), 3);
}

#[test]
fn an_override_is_final_and_a_review_lets_a_flagged_mark_stand() {
    let course = marked_once();
    fill_in(&course, "bo", ",12,,");
    fill_in(&course, "cy", "0,,yes,");
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "101=10! 102=12 103=0");
    assert_holds(&course.read("out/upload/canvas.csv"), &["bo,102,,,,12", "cy,103,,,,0"]);
    let page = course.read("out/students/102.html");
    assert!(!page.contains("will mark") && !page.contains("not final"), "{page}");
}

#[test]
fn a_sheet_from_another_spreadsheet_is_read_and_a_late_student_gains_a_row() {
    let course = marked_once();
    fill_in(&course, "ada", "4.5,,,");
    let saved = course.read(SHEET).replace(',', ";").replace("4.5", "4,5").replace('\u{feff}', "");
    let saved =
        format!("\u{feff}Lab 1, by hand\r\n\r\n{}", saved.replace("\r\n102", "\r\n;;;\r\n102"));
    course.write(SHEET, &saved);
    course.write("class/di_104_4_double.py", SQUARES);
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "101=14.5 102=6! 103=0! 104=4!");
    assert!(course.read(SHEET).strip_prefix(&saved).unwrap().starts_with("104;di;;;;;w"));
}

#[test]
fn a_mistake_in_the_sheet_names_its_cell_and_changes_nothing() {
    let course = marked_once();
    fill_in(&course, "bo", "5.5,,,");
    course.write(SHEET, course.read(SHEET) + "999,zed,1,,,,\n");
    let (sheet, grades) = (course.read(SHEET), course.read("out/grades.csv"));
    let error = printed(&course.grade("class", &[]).code(2));
    assert_holds(&error, &["cell C3: `5.5` is not a mark from 0 to 5", "cell A5: nobody"]);
    assert_eq!((course.read(SHEET), course.read("out/grades.csv")), (sheet, grades));
}

#[test]
fn a_mark_on_work_that_has_changed_is_held_until_it_is_confirmed() {
    let course = marked_once();
    fill_in(&course, "ada", "5,,,");
    course.write("class/ada_101_1_double.py", SQUARES);
    course.write("class/bo_102_2_double.py", RIGHT);
    course.grade("class", &[]).success();
    // Bo's row is older than his new work, but his mark is not.
    fill_in(&course, "bo", "3,,,");
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "101=9! 102=13 103=0!");

    let reason = course.grades()["101"]["reason"].clone();
    let code = reason.split(" put ").nth(1).unwrap().split(' ').next().unwrap();
    let sheet = course.read(SHEET);
    let old = sheet.lines().nth(1).unwrap().rsplit(',').next().unwrap();
    course.write(SHEET, sheet.replace(old, code));
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "101=9 102=13 103=0!");
}

#[test]
fn a_hand_mark_replaces_labchecks_own_and_the_rubrics_steps_see_it() {
    let course = Course::of(&[("ada", RIGHT), ("bo", NO_MINUS), ("cy", NO_MINUS)]);
    let rubric = r#"
        [[rubric]]
        id = "works"
        title = "It works"
        points = 8
        kinds = ["logic"]
        steps = [{ percent = 100, most_failed = 0 }, { percent = 50 }]

        [[rubric]]
        id = "design"
        title = "Design"
        points = 2
        checks = ["design"]
    "#;
    course.write("double/lab.toml", format!("{LAB}{MANUAL_LINE}{rubric}"));
    course.write(SHEET, "student,double/negative,double/design\nada,3,5\nbo,4,2.5\ncy,1,\n");
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "ada=6 bo=9 cy=4!");
    let cy = &course.results("out")["students"][2];
    assert_eq!([&cy["rubric"][0]["score"], &cy["rubric"][1]["pending_score"]], [4, 2]);
    let page = course.read("out/students/cy.html");
    assert_holds(&page, &["It works", "4 / 8", "2 waiting", "Marked by a person", "<ins>-</ins>6"]);
}

#[test]
fn marks_saved_from_a_copy_of_the_sheet_that_is_older_than_the_work_are_held() {
    let course = marked_once();
    let left_open = course.read(SHEET);
    course.write("class/ada_101_1_double.py", SQUARES);
    course.grade("class", &[]).success();
    course.write(SHEET, left_open);
    fill_in(&course, "ada", "5,,,");
    fill_in(&course, "bo", "5,,,");
    for _ in 0..2 {
        course.grade("class", &[]).success();
        assert_eq!(course.scores(), "101=9! 102=11 103=0!");
    }
}

#[test]
fn marks_for_a_typed_answer_are_held_when_it_is_typed_again() {
    let course = Course::new();
    course.write("class/ada_101_text.html", "<p>first</p>");
    course.grade("class", &[]).success();
    course.write(SHEET, course.read(SHEET).replace("ada,,", "ada,7,"));
    for (typed, scores) in [("<p>first</p>", "101=7"), ("<p>second</p>", "101=7!")] {
        course.write("class/ada_101_text.html", typed);
        course.grade("class", &[]).success();
        assert_eq!(course.scores(), scores);
    }
}

#[test]
fn marks_are_held_when_a_typed_answer_joins_the_files() {
    let course = marked_once();
    fill_in(&course, "ada", "5,,,");
    course.grade("class", &[]).success();
    course.write("class/ada_101_text.html", "<p>Please read this too</p>");
    assert_holds(
        &printed(&course.grade("class", &[]).success()),
        &["15 -> 15, as the work changed"],
    );
    assert_eq!(course.scores(), "101=15! 102=6! 103=0!");
}

#[test]
fn a_student_with_marks_who_leaves_is_a_notice_and_has_them_on_coming_back() {
    let course = marked_once();
    fill_in(&course, "bo", "3,,,");
    std::fs::rename(course.path("class/bo_102_2_double.py"), course.path("away")).unwrap();
    assert_holds(&printed(&course.grade("class", &[]).success()), &["102 is not in this download"]);
    std::fs::rename(course.path("away"), course.path("class/bo_102_2_double.py")).unwrap();
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "101=10! 102=9 103=0!");
}
