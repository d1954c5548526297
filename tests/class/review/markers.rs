//! Two markers split a class, each on a copy of its folder, and merge their work.

use super::*;

#[test]
fn each_marks_a_part_and_merging_in_either_direction_gives_the_whole() {
    let course = graded(&["a", "b", "c", "d", "e"].map(|name| (name, RIGHT)));
    crate::common::copy(&course.path("out"), &course.path("theirs"));
    for (folder, part, points) in [("out", "1/2", "1"), ("theirs", "2/2", "2")] {
        let page = course.review(folder, &["--part", part]);
        let (mut screen, remark) =
            page.new_remark(&page.get(""), &format!("From {folder}"), points);
        screen = page.act_named(&screen, "done");
        while !screen.0.contains("Nobody waits") {
            screen = page.act_named(
                &page.act(&screen, json!({"action": "apply", "remark": remark})),
                "done",
            );
        }
    }
    assert_holds(
        &printed(&course.run(&["merge", "theirs", "out", "--out", "both"]).success()),
        &["Added 10"],
    );
    course.run(&["merge", "out/decisions.jsonl", "--out", "theirs"]).success();
    assert_holds(
        &printed(&course.run(&["merge", "theirs", "--out", "out"]).success()),
        &["Added 4"],
    );
    assert_holds(
        &printed(&course.run(&["merge", "theirs", "--out", "out"]).success()),
        &["Added 0"],
    );
    let scores = course.scores();
    assert_eq!([scores.matches("=14").count(), scores.matches("=13").count()], [3, 2], "{scores}");
    assert!(
        !scores.contains('!')
            && ["theirs", "both"].iter().all(|it| course.marks(it) == course.marks("out"))
    );
    // Both gave their remark the key 1, and each keeps their own.
    let screen = course.review("out", &[]).student("a");
    let (ours, theirs) = screen.0.split_once("From out").unwrap();
    assert!(ours.contains("data-key=\"1\"") && theirs.contains("data-key=\"2\""));
}

#[test]
fn a_merge_takes_in_their_sheet_and_two_different_marks_are_a_conflict() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT), ("cy", RIGHT)]);
    crate::common::copy(&course.path("out"), &course.path("theirs"));
    for (folder, points) in [("out", "3"), ("theirs", "4")] {
        let page = course.review(folder, &["--marker", folder]);
        page.mark(&page.student("ada"), points);
        page.mark(&page.student("bo"), "5");
    }
    course.write("theirs/hand-marks.csv", "student,double/design,comment\ncy,2,From the sheet\n");
    let sheet = course.read("out/hand-marks.csv");
    let summary = printed(&course.run(&["merge", "theirs", "--out", "out"]).success());
    assert_holds(&summary, &["ada: There is a conflict", "3 (out, ", "4 (theirs, "]);
    assert_eq!(
        (course.scores(), course.read("out/hand-marks.csv")),
        ("ada=14! bo=15 cy=12".into(), sheet)
    );
    assert_holds(&course.read("out/students/cy.html"), &["From the sheet"]);

    course.write(
        "other/lab.toml",
        "name = 'other'\ngenerate.input = ['1']\ncompare.patterns = ['2']",
    );
    course
        .run(&["grade", "other", "class", "--out", "third", "--unconfined", "--runs", "1"])
        .success();
    assert_holds(
        &printed(&course.run(&["merge", "third", "--out", "out"]).code(2)),
        &["of the lab other"],
    );
}

#[test]
fn a_merge_follows_their_sheet_and_brings_back_nothing_that_ours_has_dropped() {
    let course = Course::of(&[("ada", RIGHT), ("bo", RIGHT)]);
    course.write("out/hand-marks.csv", "student,override\nada,0\n");
    course.grade("class", &[]).success();
    crate::common::copy(&course.path("out"), &course.path("theirs"));
    course.write("out/hand-marks.csv", "student,override\n");
    for (theirs, scores) in
        [("1", "ada=10 bo=1"), ("2", "ada=10 bo=2"), ("", "ada=10 bo=10"), ("1", "ada=10 bo=1")]
    {
        course.write("theirs/hand-marks.csv", format!("student,override\nada,0\nbo,{theirs}\n"));
        course.run(&["merge", "theirs", "--out", "out"]).success();
        assert_eq!(course.scores(), scores);
    }
    course
        .write("other.jsonl", course.read("out/decisions.jsonl").replace("\"double\"", "\"lab2\""));
    assert_holds(
        &printed(&course.run(&["merge", "other.jsonl", "--out", "out"]).code(2)),
        &["of the lab lab2"],
    );
}

#[test]
fn undo_takes_away_nothing_of_another_markers() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT)]);
    let (ana, ben) = (course.review("out", &[]), course.review("out", &[]));
    let (_, remark) = ana.new_remark(&ana.student("ada"), "Untidy", "2");
    ben.act_named(
        &ben.act(&ben.student("bo"), json!({"action": "apply", "remark": remark})),
        "done",
    );
    let screens = [ana.student("ada"), ben.student("ada")];
    ana.mark(&screens[0], "4");
    ben.mark(&screens[1], "4");
    ana.act_named(&ana.act_named(&ana.get(""), "undo"), "undo");
    assert_eq!(course.scores_after(&ana), "ada=14 bo=13");
}

#[test]
fn a_remark_that_both_markers_made_counts_once_and_a_late_arrival_moves_nobody() {
    let course = graded(&["a", "b", "c", "d"].map(|name| (name, RIGHT)));
    crate::common::copy(&course.path("out"), &course.path("theirs"));
    for folder in ["out", "theirs"] {
        let page = course.review(folder, &[]);
        page.act_named(&page.new_remark(&page.student("a"), "Untidy", "2").0, "done");
    }
    course.run(&["merge", "theirs", "--out", "out"]).success();
    assert_eq!(course.scores(), "a=13 b=10! c=10! d=10!");
    let part = || {
        let list = course.review("out", &["--part", "1/2"]).get("?view=list").0;
        ["a", "b", "c", "d"].map(|name| list.contains(&format!("<bdi>{name}</bdi>")))
    };
    let before = part();
    (0..9).for_each(|late| course.hand_in(&format!("late{late}"), RIGHT));
    course.grade("class", &[]).success();
    assert_eq!(part(), before);
}
