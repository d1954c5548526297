//! Marking one student, and what they then read.

use super::*;

#[test]
fn remarks_and_comments_reach_the_students_page_on_their_lines() {
    let course = graded(&[("ada", &format!("# doubles\n{RIGHT}")), ("bo", NO_MINUS)]);
    let page = course.review("out", &[]);
    let (ada, remark) = page.new_remark(&page.get(""), "Name this number", "1,5");
    let apply = |screen: &Screen, at: &str| {
        page.act(screen, json!({"action": "apply", "remark": remark, "at": at}))
    };
    let ada = apply(&apply(&ada, "0:1"), "0:2");
    let ada = page.act(&ada, json!({"action": "line-comment", "text": "Say <what>", "at": "0:1"}));
    let bonus = json!({"action": "save-remark", "remark": "", "text": "Early", "points": "+1", "check": ""});
    let ada = page.act(&page.act(&ada, bonus), json!({"action": "comment", "text": "Good"}));
    assert_eq!(course.scores_after(&page), "ada=11! bo=6!");
    let bo = page.act_named(&ada, "done");
    assert_holds(&bo.0, &["1 of 2 done", "ada has 14.5 / 15", "<bdi>bo</bdi></h1>"]);
    assert_holds(&page.act_named(&page.mark(&bo, "2"), "done").0, &["Nobody waits"]);
    assert_eq!(course.scores_after(&page), "ada=14.5 bo=8");

    let theirs = course.read("out/students/ada.html");
    let (_, files) = theirs.split_once("Your files").unwrap();
    let (first, second) = files.split_once("data-n=\"2\"").unwrap();
    assert_holds(first, &["Say &#60;what&#62;", "−1.5</span>", "Name this number"]);
    assert!(second.contains("Name this number") && !second.contains("−1.5"), "{second}");
    assert_holds(&theirs, &["3.5 / 5", "Remarks on the whole work (+1) make that 14.5", "Good"]);
    let remarks = &course.results("out")["students"][0]["remarks"];
    let on_line = json!({"text": "Name this number", "points": -1.5, "check": DESIGN, "file": "double.py", "line": 1, "code": "# doubles"});
    assert!(remarks.as_array().unwrap().contains(&on_line), "{remarks}");
}

#[test]
fn a_mark_out_of_range_is_refused_and_undo_goes_back_step_by_step() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT)]);
    let page = course.review("out", &[]);
    let refused =
        page.ask(&page.get(""), json!({"action": "mark", "check": DESIGN, "points": "5.5"}));
    assert_holds(&refused.0, &["409", "`5.5` is not a mark from 0 to 5"]);
    let ada = page.mark(&page.mark(&page.get(""), "3"), "4");
    let bo = page.act(&page.act_named(&ada, "done"), json!({"action": "override", "points": "7"}));
    let mut screen = bo;
    for scores in ["ada=14 bo=7", "ada=14 bo=10!", "ada=13 bo=10!", "ada=10! bo=10!"] {
        assert_eq!(course.scores_after(&page), scores);
        screen = page.act_named(&screen, "undo");
    }
    assert_holds(
        &screen.0,
        &["nothing to undo", "<bdi>ada</bdi></h1>", "History <span class=\"faint\">· 4"],
    );
}

#[test]
fn without_names_no_screen_says_who_a_student_is() {
    let course = Course::new();
    let signed = "# Leilani Kahale, 51234\nprint('By Leilani', 2 * int(input()))\n";
    course.write("class/kahaleleilani_51234_1_double.py", signed);
    course.write("class/kahaleleilani_51234_2_Kahale.txt", "LEILANI");
    course.grade("class", &[]).success();
    let page = course.review("out", &["--anonymous"]);
    let student =
        page.act(&page.get(""), json!({"action": "line-comment", "text": "Hm", "at": "0:1"}));
    for screen in [&student, &page.get("?view=list"), &page.get("?view=class")] {
        let shown = screen.0.to_lowercase();
        assert!(["leilani", "kahale", "51234"].iter().all(|it| !shown.contains(it)), "{shown}");
        assert_holds(&screen.0, &["Student 1"]);
    }
    assert_holds(&page.act_named(&student, "names").0, &["kahaleleilani", "Leilani Kahale"]);
}

#[test]
fn with_a_rubric_a_remark_costs_what_it_says_up_to_what_its_check_is_worth() {
    let course = Course::new();
    let rubric = "[[check]]\nid = 'names'\nkind = 'manual'\npoints = 10\n\
        [[rubric]]\nid = 'works'\ntitle = 'Works'\npoints = 4\nkinds = ['logic']\n\
        [[rubric]]\nid = 'style'\ntitle = 'Style'\npoints = 6\nkinds = ['manual']";
    course.write("double/lab.toml", format!("{LAB}{MANUAL_LINE}{rubric}"));
    course.write("class/ada_101_1_double.py", RIGHT);
    course.grade("class", &[]).success();
    let page = course.review("out", &[]);
    let (ada, _) = page.new_remark(&page.get(""), "Untidy", "1");
    assert_holds(&ada.0, &["Done, with 9 / 10", ">5 / 6<"]);
    page.act_named(&ada, "done");
    assert_eq!(course.scores_after(&page), "101=9");
    let text = course.unzip("out/upload/canvas-feedback.zip").into_values().collect::<String>();
    assert_holds(&text, &["Untidy (−1)", "2.5 of 5: The design is clear.", "5 of 6"]);
    page.new_remark(&page.student("ada"), "Unreadable", "3");
    assert_eq!(course.scores_after(&page), "101=8");
}
