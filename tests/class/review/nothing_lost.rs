//! What the page has called saved outlives a kill, a regrade, another tab and the sheet.

use std::process::Stdio;

use super::*;

const SHEET: &str = "out/hand-marks.csv";

#[test]
fn a_decision_and_its_markers_name_survive_an_immediate_kill() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT)]);
    for (name, points) in [("ada", "3"), ("bo", "4")] {
        let page = course.review("out", &["--marker", "Ana"]);
        page.mark(&page.student(name), points);
    }
    let page = course.review("out", &[]);
    assert_eq!(course.scores_after(&page), "ada=13 bo=14");
    assert_holds(
        &page.student("ada").0,
        &["Ana, ", "set the mark for <code>double/design</code> to 3"],
    );
    let first: serde_json::Value =
        serde_json::from_str(course.read("out/decisions.jsonl").lines().next().unwrap()).unwrap();
    assert_eq!([&first["format"], &first["by"]], [&json!(1), &json!("Ana")]);
    assert!(first["at"].as_str().unwrap().ends_with('Z'));
}

#[cfg(unix)]
#[test]
fn ctrl_c_first_brings_the_reports_up_to_date() {
    use rustix::process::{Pid, Signal, kill_process};
    let course = graded(&[("ada", RIGHT)]);
    let mut page = course.review("out", &[]);
    page.mark(&page.get(""), "3");
    kill_process(Pid::from_child(&page.process), Signal::INT).unwrap();
    assert!(page.process.wait().unwrap().success());
    assert_eq!(course.scores(), "ada=13");
}

#[test]
fn a_decision_that_cannot_be_written_is_not_called_saved() {
    let course = graded(&[("ada", RIGHT)]);
    let page = course.review("out", &[]);
    let ada = page.get("");
    std::fs::create_dir(course.path("out/decisions.jsonl")).unwrap();
    assert_holds(&page.ask(&ada, json!({"action": "done"})).0, &["500", "decisions.jsonl"]);
}

#[test]
fn two_tabs_that_change_one_mark_keep_both_until_one_is_chosen() {
    let course = graded(&[("ada", RIGHT)]);
    let (page, other) = (course.review("out", &[]), course.review("out", &["--marker", "Ben"]));
    let (first, second) = (page.get(""), page.get(""));
    page.mark(&first, "3");
    let second = page.act(&second, json!({"action": "comment", "text": "Fine"}));
    assert_eq!(course.scores_after(&page), "ada=13");
    other.mark(&other.student("ada"), "2");
    let conflict = page.mark(&second, "4");
    assert_eq!(course.scores_after(&page), "ada=14!");
    assert_holds(&page.ask(&conflict, json!({"action": "done"})).0, &["First choose"]);
    page.choose(&conflict, "2 (Ben");
    assert_eq!(course.scores_after(&other), "ada=12");
}

#[test]
fn marking_goes_on_beside_grade_and_both_end_up_in_the_reports() {
    let course = graded(&[("ada", RIGHT)]);
    let page = course.review("out", &[]);
    (0..4).for_each(|n| {
        course.hand_in(&format!("s{n}"), &format!("sum(range(2_000_000))\n{RIGHT}# {n}\n"))
    });
    let mut grade =
        course.command(&["grade", "--out", "out"]).stdout(Stdio::null()).spawn().unwrap();
    let (mut ada, mut hundredths) = (page.student("ada"), 0);
    while hundredths == 0 || grade.try_wait().unwrap().is_none() {
        hundredths = hundredths % 99 + 1;
        ada = page.mark(&ada, &format!("1.{hundredths:02}"));
        std::thread::sleep(std::time::Duration::from_millis(hundredths * 70 % 400));
    }
    assert!(grade.wait().unwrap().success());
    let last = (1100 + hundredths) as f64 / 100.0;
    assert_eq!(course.scores_after(&page), format!("ada={last} s0=10! s1=10! s2=10! s3=10!"));
    assert_holds(&page.get("?view=list").0, &["4 students wait"]);
}

#[test]
fn the_sheet_counts_and_a_conflict_with_it_is_shown_and_never_written_over() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT), ("cy", RIGHT)]);
    let page = course.review("out", &[]);
    let before_the_sheet = page.student("bo");
    page.mark(&page.student("ada"), "3");
    let sheet = "student,double/design\nada,1\nbo,1\ncy,1\n";
    course.write(SHEET, sheet);
    page.mark(&before_the_sheet, "3");
    // Here the marker sees the sheet's mark, and means to change it.
    assert_holds(&page.mark(&page.student("cy"), "3").0, &["hand-marks.csv has 1 as the mark"]);
    assert_eq!(course.scores_after(&page), "ada=13! bo=13! cy=13");
    assert_holds(&course.grades()["ada"]["reason"], &["conflict", "and 1 (hand-marks.csv)"]);
    page.choose(&page.student("ada"), "1 (hand-marks.csv)");
    page.choose(&page.student("bo"), "3 (");
    assert_eq!(course.scores_after(&page), "ada=11 bo=13 cy=13");
    course.grade("class", &[]).success();
    assert_eq!((course.scores(), course.read(SHEET)), ("ada=11 bo=13 cy=13".into(), sheet.into()));

    course.write(SHEET, sheet.replace("cy,1", "cy,2.5"));
    assert_eq!(course.scores_after(&page), "ada=11 bo=13 cy=13!");
    course.write(SHEET, sheet.replace("cy,1", "cy,six"));
    assert_holds(&page.mark(&page.student("bo"), "4").0, &["cell B4", "id=\"score\">14<"]);
}

#[test]
fn marks_for_older_work_are_held_back_and_a_comment_follows_its_line() {
    let course = graded(&[("ada", &format!("# a\n{NO_MINUS}")), ("bo", RIGHT), ("cy", RIGHT)]);
    let page = course.review("out", &[]);
    let ada = page.act(
        &page.student("ada"),
        json!({"action": "line-comment", "text": "Why abs?", "at": "0:2"}),
    );
    let ada = page.act(&ada, json!({"action": "line-comment", "text": "Say more", "at": "0:1"}));
    let ada = page.mark(&ada, "3");
    page.mark(&page.student("bo"), "3");
    course.write(SHEET, course.read(SHEET).replace("cy,cy,", "cy,cy,4"));
    std::fs::remove_file(course.path("class/ada/double.py")).unwrap();
    course.write("class/ada/double2.py", format!("# b\n\n\n{NO_MINUS}"));
    ["bo", "cy"].iter().for_each(|name| course.hand_in(name, SQUARES));
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "ada=9! bo=7! cy=8!");
    assert_holds(
        &page.ask(&ada, json!({"action": "comment", "text": "Hm"})).0,
        &["409", "work has changed"],
    );
    assert_holds(
        &page.ask(&page.student("ada"), json!({"action": "done"})).0,
        &["First keep or clear"],
    );
    for (name, action) in [("ada", "keep-older"), ("bo", "clear-older"), ("cy", "keep-older")] {
        page.act_named(&page.student(name), action);
    }
    assert_eq!(course.scores_after(&page), "ada=9 bo=4! cy=8");
    assert_holds(
        &course.read("out/students/ada.html"),
        &["double2.py, line 4", "On a line of an earlier"],
    );

    std::fs::remove_dir_all(course.path("class/ada")).unwrap();
    assert_holds(&printed(&course.grade("class", &[]).success()), &["ada is not in this download"]);
}

#[test]
fn a_mark_that_the_lab_no_longer_fits_is_held() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT)]);
    let page = course.review("out", &[]);
    page.mark(&page.student("ada"), "4");
    let bo = page.act(
        &page.student("bo"),
        json!({"action": "mark", "check": "double/small", "points": "0"}),
    );
    page.act_named(&bo, "done");
    course.write("double/lab.toml", LAB.replace("small", "tiny") + &MANUAL_LINE.replace('5', "3"));
    for (from, to) in
        [("cases/small.in", "cases/tiny.in"), ("snapshots/small.snap", "snapshots/tiny.snap")]
    {
        std::fs::rename(course.path("double").join(from), course.path("double").join(to)).unwrap();
    }
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "ada=13! bo=13!");
    let bo = page.student("bo");
    page.act(
        &bo,
        json!({"action": "remove", "subject": bo.attribute("is no check", "data-subject")}),
    );
    page.mark(&page.student("ada"), "2");
    assert_eq!(course.scores_after(&page), "ada=12 bo=13");
}
