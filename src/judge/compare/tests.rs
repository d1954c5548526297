use super::*;
use crate::judge::transcript::Typed;

/// `|` in `printed` is where a line was typed.
fn agrees(rules: &str, expected: &str, printed: &str) -> bool {
    let mut run =
        Transcript { typing_placed: true, ..Transcript::of_text(&printed.replace('|', "")) };
    for (index, (at, _)) in printed.match_indices('|').enumerate() {
        run.typed.push(Typed { at: at - index, text: "7".into() });
    }
    Comparer::new(&toml::from_str(rules).unwrap()).unwrap().compare(expected, &run).is_none()
}

#[test]
fn only_the_listed_differences_are_always_forgiven() {
    assert!(agrees("", "it's...\nb\n", "it’s…  \r\nb\n\n\n"));
    for printed in ["A\nb", " a\nb", "a\n\nb", "a b", "a", "a\nb\nc", "\na\nb"] {
        assert!(!agrees("", "a\nb", printed), "{printed:?}");
    }
}

#[test]
fn a_line_break_after_a_prompt_is_free() {
    assert!(agrees("", "Number: Sum 5", "Number:\n|Sum 5"));
    assert!(agrees("", "Number:\nSum 5", "Number: |Sum 5"));
    assert!(agrees("", "A: B: Sum 5", "A:\n|B:\n|Sum 5"));
    assert!(!agrees("", "Number: Sum 5", "Number:\n|Sum 6"));
    assert!(!agrees("", "Sum: 5", "|Sum:\n5"));
}

#[test]
fn numbers_agree_within_the_tolerance_and_words_must_still_match() {
    assert!(agrees("tolerance = 0.01", "area 0.30 m", "area .31 m"));
    assert!(agrees("relative_tolerance = 0.01", "1000", "1.005e3"));
    for printed in ["area 0.32 m", "Area 0.30 m", "area NaN m", "area -0.30 m", "area 0.30 m 1"] {
        assert!(!agrees("tolerance = 0.01", "area 0.30 m", printed), "{printed}");
    }
}

#[test]
fn spaces_case_and_order_can_be_ignored() {
    assert!(agrees("ignore_spaces = true\nignore_case = true", "a b\nc", "  A   b\n\nC"));
    assert!(agrees("ignore_order = true\ntolerance = 0.1", "10\n9\n2", "2\n9.95\n9"));
    assert!(!agrees("ignore_order = true", "a\na\nb", "a\nb\nb"));
}

#[test]
fn a_pattern_matches_whole_values() {
    assert!(agrees("patterns = ['5']", "", "15, then 5."));
    for printed in ["15", "50", "-5", "5.5", "0.5", "x5"] {
        assert!(!agrees("patterns = ['5']", "", printed), "{printed}");
    }
    assert!(agrees("patterns = ['5']\npartial = true", "", "15"));
    assert!(!agrees("patterns = ['1', '2']", "", "2 1"));
}

#[test]
fn a_result_is_marked_apart_from_its_wording() {
    let values = "result_values = '-?[0-9]+'\nlast = 1";
    assert!(agrees(values, "Sum: -12", "Give 2 numbers: |That makes -12!"));
    assert!(!agrees(values, "Sum: 12", "Sum: 112"));
    let rows = r"result_lines = '[ *]*\*'";
    assert!(agrees(rows, "Digits: Stars\n **\n *", "****\nGo: | **\n *"));
    assert!(agrees(rows, "Digits: Stars\n **\n *", "|Go:  **\n *"));
    assert!(!agrees(rows, "Stars\n**\n*", "|Go: ***\n*"));
    assert!(!agrees(rows, "Stars\n **\n *", "Go: |**\n*"));
}
