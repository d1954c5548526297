//! Similar submissions on the marking page.

use super::super::similar::{class_with_a_copy, fixture};
use super::*;

#[test]
fn a_pair_is_shown_side_by_side_and_without_names_if_they_are_hidden() {
    let course = class_with_a_copy();
    course.hand_in("yusuf", &format!("# By Xenia\n{}", fixture("disguised")));
    course.grade("class", &[]).success();
    let page = course.review("out", &[]);
    let overview = page.get("?view=similar");
    assert_holds(&overview.0, &["1 pair stands out", "xenia"]);
    let address = overview.attribute("class=\"closest\"", "href").replace("&#38;", "&");
    let pair = page.get(&address);
    assert_holds(&pair.0, &["<mark>while j&#62;0", "By Xenia", "data-key=\"n\""]);
    assert!(!page.student("yusuf").0.contains("<bdi>xenia"));

    page.act_named(&pair, "names");
    for screen in [page.get(&address), page.get("?view=similar")] {
        let text = screen.0.to_lowercase();
        assert!(text.contains("student ") && !text.contains("xenia") && !text.contains("yusuf"));
    }
}

#[test]
fn a_decision_leaves_the_similar_pairs_in_the_class_report() {
    let course = class_with_a_copy();
    course.grade("class", &[]).success();
    let page = course.review("out", &[]);
    page.act(&page.student("ada"), json!({"action": "override", "points": "1"}));
    assert_holds(&course.scores_after(&page), &["ada=1 "]);
    assert_holds(&course.read("out/index.html"), &["1 pair stands out"]);
}
