//! What is decided once holds for all who share it, now and later, and runs no program.

use std::fs;

use super::*;

/// Rules on the first group whose screen holds these words.
fn rule(page: &Review, words: &str, ruling: serde_json::Value) -> Screen {
    let (class, mut action) = (page.get("?view=class"), ruling);
    (action["action"], action["subject"]) =
        ("rule".into(), class.attribute(words, "data-subject").into());
    page.act(&class, action)
}

#[test]
fn a_remarks_new_text_and_points_go_to_all_who_have_it() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT), ("cy", RIGHT)]);
    let page = course.review("out", &[]);
    let (ada, remark) = page.new_remark(&page.get(""), "No comments", "1");
    let bo = page.act(&page.act_named(&ada, "done"), json!({"action": "apply", "remark": remark}));
    let list = page.act_named(&page.act_named(&bo, "done"), "done");
    assert_eq!(course.scores_after(&page), "ada=14 bo=14 cy=15");
    let changed = json!({"action": "save-remark", "remark": remark, "text": "Explain it", "points": "-3", "check": DESIGN});
    let list = page.act(&list, changed);
    assert_eq!(course.scores_after(&page), "ada=12 bo=12 cy=15");
    assert_holds(&course.read("out/students/bo.html"), &["Explain it"]);
    let list = page.act(&list, json!({"action": "delete-remark", "remark": remark}));
    assert_eq!(course.scores_after(&page), "ada=15 bo=15 cy=15");
    page.act_named(&list, "undo");
    assert_eq!(course.scores_after(&page), "ada=12 bo=12 cy=15");
}

#[test]
fn a_failure_is_forgiven_or_given_part_marks_for_its_cause_alone() {
    let crashes = "n = int(input())\nassert n > 0\nprint(2 * n)\n";
    let course =
        Course::of(&[("ada", NO_MINUS), ("bo", &format!("{NO_MINUS}# bo\n")), ("cy", crashes)]);
    course.grade("class", &[]).success();
    // With neither the lab nor the work at hand, nothing can be run again.
    ["double", "class"]
        .iter()
        .for_each(|it| fs::rename(course.path(it), course.path(&format!("{it}-away"))).unwrap());
    let page = course.review("out", &[]);
    rule(&page, "<b>2 students</b>", json!({"percent": "100"}));
    assert_eq!(course.scores_after(&page), "ada=10 bo=10 cy=6");
    rule(&page, "<b>2 students</b>", json!({"explanation": "The handout hid this"}));
    rule(&page, "<b>2 students</b>", json!({"percent": "50%"}));
    page.act(
        &page.student("bo"),
        json!({"action": "mark", "check": "double/negative", "points": "1"}),
    );
    assert_eq!(course.scores_after(&page), "ada=8 bo=7 cy=6");

    ["double", "class"]
        .iter()
        .for_each(|it| fs::rename(course.path(&format!("{it}-away")), course.path(it)).unwrap());
    course.hand_in("di", &format!("{NO_MINUS}# late\n"));
    assert_holds(&printed(&course.run(&["grade", "--out", "out"]).success()), &["1 run"]);
    assert_eq!(course.scores(), "ada=8 bo=7 cy=6 di=8");
    assert_holds(&course.read("out/students/di.html"), &["2 / 4", "The handout hid this"]);
    assert!(!course.read("out/students/cy.html").contains("The handout"));
}

#[test]
fn a_check_that_a_forgiven_failure_kept_from_being_judged_is_asked_about() {
    let course = Course::of(&[("ada", NO_MINUS)]);
    course.write("double/lab.toml", LAB.replace("hidden = true", "needs = ['negative']"));
    course.grade("class", &[]).success();
    let page = course.review("out", &[]);
    rule(&page, "id=\"failures\"", json!({"percent": "100"}));
    assert_eq!(course.scores_after(&page), "ada=8!");
    assert_holds(&course.grades()["ada"]["reason"], &["kept `double/secret` from being judged"]);
    rule(&page, "class=\"faint\">double/secret", json!({"percent": "100"}));
    assert_eq!(course.scores_after(&page), "ada=10");
}

#[test]
fn a_wording_in_what_a_function_returns_is_settled_for_all_too() {
    let says = |yes: &str, no: &str| {
        format!(
            "class Door:\n    def __init__(self, is_open: bool):\n        self.it = is_open\n    def __str__(self) -> str:\n        return '{yes}' if self.it else '{no}'\n"
        )
    };
    let turkish = says("Kapı açık", "Kapı kapalı");
    let course = Course::of(&[
        ("ada", &turkish),
        ("bo", &format!("{turkish}# bo\n")),
        ("cy", &says("Kapı kapalı", "Kapı açık")),
    ]);
    fs::remove_dir_all(course.path("double")).unwrap();
    course.write("double/double.py", says("The door is open", "The door is closed"));
    course.write("double/lab.toml", "reference = 'double.py'\n[calls]\n");
    course.run(&["bless", "double", "--unconfined"]).success();
    course.grade("class", &[]).success();
    let (page, held) = (course.review("out", &[]), |scores: String| scores.matches('!').count());
    assert_eq!(held(course.scores()), 3);
    rule(&page, "id=\"wordings\"", json!({"percent": "100"}));
    assert!(
        course.scores_after(&page).ends_with('!') && held(course.scores()) == 1,
        "{}",
        course.scores()
    );
}

#[test]
fn a_wording_is_settled_for_all_who_used_those_very_words() {
    let says =
        |pass: &str, fail: &str| format!("print('{pass}' if int(input()) >= 50 else '{fail}')\n");
    let (turkish, swapped) = (says("Geçti", "Kaldı"), says("Kaldı", "Geçti"));
    let course =
        Course::of(&[("ada", &turkish), ("bo", &format!("{turkish}# bo\n")), ("cy", &swapped)]);
    fs::remove_dir_all(course.path("double")).unwrap();
    course.write("double/grade.py", says("Pass", "Fail"));
    let generate = "generate = { input = ['{n}'], values.n = { min = 0, max = 100 } }";
    course.write(
        "double/lab.toml",
        format!("reference = 'grade.py'\nruns = 20\ncompare.wording = 'free'\n{generate}"),
    );
    course.run(&["bless", "double", "--unconfined"]).success();
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "ada=0! bo=0! cy=0!");
    let page = course.review("out", &[]);
    assert_holds(
        &page.ask(&page.get(""), json!({"action": "done"})).0,
        &["409", "right (y) or wrong (x)"],
    );
    assert_holds(&page.get("").0, &["Geçti", "Kaldı", ">2 students</a> so far"]);
    rule(&page, "id=\"wordings\"", json!({"percent": "100"}));
    assert_eq!(course.scores_after(&page), "ada=1 bo=1 cy=0!");
    let cy = page.student("cy");
    page.act(&cy, json!({"action": "rule", "subject": cy.attribute("id=\"wrong-", "data-subject"), "percent": "0"}));

    course.hand_in("di", &format!("{turkish}# late\n"));
    course.hand_in("ed", &says("Geçti", "Olmadı"));
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "ada=1 bo=1 cy=0 di=1 ed=0!");
    assert_holds(
        &course.read("out/students/cy.html"),
        &["Marked by a person.", "where the reference says"],
    );
}

#[test]
fn a_flag_is_settled_for_all_who_have_it_and_no_other_is() {
    let course = Course::of(&[("ada", "print(1)\n")]);
    course.write("roster.csv", "id\nada\nbo\ncy\n");
    let grade = || course.grade("class", &["--roster", "roster.csv", "--hold-zeros"]).success();
    grade();
    let page = course.review("out", &[]);
    let class = page.get("?view=class");
    let settle = json!({"action": "settle", "subject": class.attribute("Nothing was handed in", "data-subject")});
    page.act(&class, settle);
    assert_eq!(course.scores_after(&page), "ada=0! bo=0 cy=0");
    page.act_named(&page.student("ada"), "done");
    course.write("roster.csv", "id\nada\nbo\ncy\ndi\n");
    course.hand_in("cy", "print(2)\n");
    grade();
    assert_eq!(course.scores(), "ada=0 bo=0 cy=0! di=0");
}
