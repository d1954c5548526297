//! Decisions stay with the work, and with the person, when a roster changes who is in the class.

use super::*;

const WORKSHEET: &str = "Identifier,Full name,Group,Grade,Last modified (grade)\n\
    Participant 8,Ann,Red,,-\nParticipant 31,Al,Red,,-\nParticipant 32,Bo,Blue,,-\nParticipant 7,Cy,Green,,-\n";

fn moodle_groups() -> Course {
    let course = Course::new();
    course.write("double/lab.toml", format!("{LAB}{MANUAL_LINE}"));
    course.write("class/Red_7_assignsubmission_file/double.py", RIGHT);
    course.write("class/Blue_8_assignsubmission_file/double.py", NO_MINUS);
    course.write("worksheet.csv", WORKSHEET);
    course
}

#[test]
fn what_was_decided_for_a_group_goes_to_its_members_and_not_to_whoever_has_its_number() {
    let course = moodle_groups();
    course.grade("class", &[]).success();
    let page = course.review("out", &[]);
    page.act_named(&page.new_remark(&page.student("red"), "Untidy", "2").0, "done");
    page.act(&page.student("blue"), json!({"action": "override", "points": "1"}));
    let summary =
        printed(&course.run(&["grade", "--out", "out", "--roster", "worksheet.csv"]).success());
    assert_eq!(course.scores(), "31=13 32=1 7=0! 8=13");
    assert!(!summary.contains("not in this download"), "{summary}");
    page.act(&page.student("bo"), json!({"action": "override", "points": ""}));
    assert_eq!(course.scores_after(&page), "31=13 32=6! 7=0! 8=13");
    page.act_named(&page.student("bo"), "undo");
    assert_eq!(course.scores_after(&page), "31=13 32=1 7=0! 8=13");
}

#[test]
fn a_group_is_marked_once_but_an_override_and_a_cell_of_the_sheet_are_one_members() {
    let course = moodle_groups();
    course.grade("class", &["--roster", "worksheet.csv"]).success();
    let page = course.review("out", &[]);
    page.mark(&page.student("ann"), "4");
    course.write("out/hand-marks.csv", "student,double/design\nAnn,1\n");
    page.choose(&page.student("ann"), "1 (hand-marks.csv)");
    assert_eq!(course.scores_after(&page), "31=14 32=6! 7=0! 8=11");
    page.act(&page.student("al"), json!({"action": "override", "points": "9"}));
    assert_eq!(course.scores_after(&page), "31=9 32=6! 7=0! 8=11");
}

#[test]
fn decisions_follow_a_student_whose_id_changes_and_are_held() {
    let course = Course::new();
    course.write("class/Ann Ek.py", RIGHT);
    course.write("roster.csv", "id,name\naek,Ann Ek\nbli,Bo Li\n");
    course.grade("class", &["--roster", "roster.csv"]).success();
    let page = course.review("out", &[]);
    for name in ["ann", "bo"] {
        page.act(&page.student(name), json!({"action": "override", "points": "1"}));
    }
    std::fs::rename(course.path("class/Ann Ek.py"), course.path("class/aek.py")).unwrap();
    course.write("class/Bo Li.py", RIGHT);
    course.run(&["grade", "--out", "out"]).success();
    assert_eq!(course.scores(), "Bo Li=1! aek=1!");
    page.act_named(&page.student("ann"), "keep-older");
    page.act_named(&page.student("bo"), "clear-older");
    assert_eq!(course.scores_after(&page), "Bo Li=10 aek=1");
}
