//! The marking page in Chromium, by keyboard and by touch.

use super::super::browser::Browser;
use super::super::pages::{MARKUP, marked_class};
use super::*;

fn open(course: &Course, page: &Review) -> Browser {
    let mut browser = Browser::start(&course.path("profile"));
    browser.open(&format!("http://{}{}", page.host, page.path));
    browser
}

#[test]
#[ignore = "needs chromium"]
fn a_class_is_marked_with_the_keyboard_alone() {
    let crashes = "n = int(input())\nassert n > 0\nprint(2 * n)\n";
    let course =
        graded(&[("ada", RIGHT), ("bo", RIGHT), ("cy", RIGHT), ("di", crashes), ("ed", RIGHT)]);
    let page = course.review("out", &[]);
    let mut browser = open(&course, &page);
    browser.keys("Enter");
    assert_eq!([browser.text("#name"), browser.text("#progress")], ["bo", "1 of 5 done"]);
    browser.keys(r#"r "No comments" Tab "1" Enter Enter"#);
    // Faster than the page answers. The second Enter was not meant for a student who is not yet shown.
    browser.value("for (const key of ['1', 'Enter', 'Enter']) document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))");
    browser.settle();
    assert_eq!(browser.text("#name"), "di");
    browser.keys(r#"f c "Negative numbers are legal" Enter 1"#);
    assert_holds(&browser.text(".selected + .fault"), &["AssertionError"]);
    assert_holds(
        &browser.text("#code"),
        &["n > 0 A crash", "Negative numbers are legal", "−1 No comments"],
    );
    assert_eq!(browser.value("getComputedStyle(document.querySelector('.keyword')).color !== getComputedStyle(code).color"), true);
    browser.keys(r#"Escape c "See me" Enter m "4" Enter Enter Enter"#);
    assert_eq!(course.scores_after(&page), "ada=15 bo=14 cy=14 di=9 ed=15");
    browser.keys("u");
    assert_holds(&browser.text("#said"), &["Undone"]);
    browser.keys(r#"o "11" Enter s / "CY" Enter a"#);
    assert_holds(&browser.text("#name"), &["Student "]);
    assert_eq!(browser.text("#score"), "14");
    browser.keys("g");
    while browser.value("document.activeElement.id.startsWith('forgive')") != true {
        let is_closed =
            browser.value("document.activeElement.matches('#failures :not([open]) > summary')");
        browser.keys(if is_closed == true { "Enter" } else { "Tab" });
    }
    browser.keys(r#"Enter Tab Tab "It was unfair" Enter"#);
    assert_eq!(course.scores_after(&page), "ada=15 bo=14 cy=14 di=13 ed=11");
    assert_holds(
        &course.read("out/students/di.html"),
        &["See me", "It was unfair", "double.py, line 2"],
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_class_is_marked_by_touch_on_a_tablet() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT)]);
    let page = course.review("out", &[]);
    let mut browser = open(&course, &page);
    let fits = "[...document.querySelectorAll('nav *, #done, #code, .panel')].every((it) => {
        const box = it.getBoundingClientRect();
        return box.right <= innerWidth && box.bottom <= innerHeight && (!it.matches('button') || box.height >= 36);
    })";
    for (width, height) in [(1080, 810), (768, 1024)] {
        browser.resize(width, height, true);
        assert_eq!(browser.value(fits), true, "{width}");
    }
    ["#code .line", "#on-line"].iter().for_each(|it| browser.tap(it));
    browser.keys(r#""Neat""#);
    ["#editor button", "#new-remark"].iter().for_each(|it| browser.tap(it));
    browser.keys(r#""Magic number" Tab "2""#);
    ["#remark .main", "#done", ".remark button", "#comment"].iter().for_each(|it| browser.tap(it));
    // The tap that leaves the field must both save it and count.
    browser.keys(r#""Nearly""#);
    browser.tap("#done");
    assert_eq!(course.scores_after(&page), "ada=13 bo=13");
    assert_holds(&course.read("out/students/ada.html"), &["Neat", "double.py, line 1"]);
    assert_holds(&course.read("out/students/bo.html"), &["Nearly"]);
}

#[test]
#[ignore = "needs chromium"]
fn the_page_follows_another_tab_and_never_calls_saved_what_is_not() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT)]);
    let page = course.review("out", &[]);
    let mut browser = open(&course, &page);
    page.mark(&page.student("ada"), "2");
    browser.until("document.getElementById('score').innerText === '12'");
    browser.keys(r#"m "9" Enter"#);
    assert_holds(&browser.text("#trouble"), &["Not saved", "from 0 to 5"]);
    browser.keys("Enter");
    assert_eq!([browser.text("#name"), browser.text("#saving")], ["ada", "Not saved"]);
    browser.keys("Escape Enter");
    assert_eq!(browser.text("#name"), "bo");
    drop(page);
    browser.keys(r#"c "Typed at length" Enter"#);
    assert_holds(&browser.text("#trouble"), &["labcheck does not answer"]);
    assert_eq!(browser.text("#saving"), "Not saved");
    assert_eq!(browser.value("document.getElementById('comment').value"), "Typed at length");
}

#[test]
#[ignore = "needs chromium"]
fn students_text_and_markers_text_stay_text_on_every_screen() {
    let course = marked_class();
    let page = course.review("out", &[]);
    let di = page.act(
        &page.student("preimg"),
        json!({"action": "comment", "text": format!("</textarea>{MARKUP}")}),
    );
    page.act(&di, json!({"action": "save-remark", "remark": "", "text": MARKUP, "points": "", "check": "", "at": "0:1"}));
    let mut browser = open(&course, &page);
    for address in [&di.address(), "?view=class", "?view=list"] {
        browser.open(&format!("http://{}{}{address}", page.host, page.path));
        let seen = browser.value("[document.images.length, document.scripts.length, document.body.innerText.includes('onerror')]");
        assert_eq!(seen, json!([0, 1, true]), "{address}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn what_is_being_typed_outlives_back_escape_and_a_regrade() {
    let course = graded(&[("ada", RIGHT), ("bo", RIGHT)]);
    let page = course.review("out", &[]);
    let mut browser = open(&course, &page);
    browser.keys(r#"n c "Before Back""#);
    browser.value("history.back()");
    browser.until("document.getElementById('name').innerText === 'ada'");
    browser.keys(r#"c "Before Esc" Escape j c "Before the regrade""#);
    course.hand_in("ada", SQUARES);
    course.grade("class", &[]).success();
    browser.keys("Enter");
    assert_holds(&browser.text("#trouble"), &["work has changed"]);
    assert_holds(&browser.text("#code"), &["** 2"]);
    browser.keys("c Enter y");
    page.wait_for_reports();
    assert_holds(&course.read("out/students/ada.html"), &["Before Esc", "Before the regrade"]);
    assert_holds(&course.read("out/students/bo.html"), &["Before Back"]);
}

#[test]
#[ignore = "needs chromium"]
fn a_similar_pair_is_reached_and_its_lines_lead_to_each_other() {
    let course = super::super::similar::class_with_a_copy();
    course.grade("class", &[]).success();
    let page = course.review("out", &[]);
    let mut browser = open(&course, &page);
    browser.resize(1200, 800, true);
    browser.keys("i");
    browser.tap(".closest a");
    browser.tap("#s0-0-5 button");
    assert_holds(&browser.text(".shared-line.selected"), &["while j>0"]);
    browser.keys("n");
    assert!(!browser.text("h1").contains("flagged"));
    browser.keys("p");
    assert_holds(&browser.text("h1"), &["flagged"]);
}
