//! A student's own `#[test]`s.

use serde_json::Value;

use super::{changed, check_with, said, solution};
use crate::common::{ids, named};

const GOOD: &str =
    "#[test] fn pops() { let mut s = Stack::new(); s.push(1); assert_eq!(s.pop(), Some(1)); }\n";

/// A correct stack with no tests.
fn stack() -> String {
    solution("war/correct/rust/stack.rs")
}

fn with_tests(items: &str) -> Value {
    let text =
        format!("{}#[cfg(test)]\nmod tests {{\nuse crate::stack::Stack;\n{items}}}", stack());
    check_with(&[], "stack", &[("stack.rs", &text)])
}

#[test]
fn the_plainest_solution_has_full_marks() {
    let result =
        check_with(&[], "stack", &[("stack.rs", &solution("stack/correct/rust/stack.rs"))]);
    assert_eq!((ids(&result, "failed"), &result["score"]), (vec![], &result["max_score"]));
}

#[test]
fn no_tests_or_tests_that_do_not_compile_are_one_failure() {
    let commented = with_tests("// #[test] fn a() {}\n");
    assert_eq!(ids(&commented, "failed"), ["tests-exist"]);
    let broken = with_tests("#[test] fn a() { Stack::<i32>::new().shove(); }");
    assert_eq!(ids(&broken, "failed"), ["tests-exist"]);
    let line = stack().lines().count() + 4;
    assert!(said(&broken, "tests-exist").contains(&format!("stack.rs:{line}: error")));
}

#[test]
fn tests_that_assert_nothing_fail() {
    let result =
        with_tests("#[test] fn a() { let mut s = Stack::new(); s.push(1); s.pop().unwrap(); }");
    assert_eq!(ids(&result, "failed"), ["tests-catch-one", "tests-catch-all"]);
    let result = with_tests(
        "#[test] fn a() { let mut s = Stack::new(); s.push(1);\nlet top = s.pop().unwrap();\nassert_eq!(top, 1); }",
    );
    assert_eq!(ids(&result, "failed"), ["tests-catch-all"]);
}

#[test]
fn a_test_of_private_fields_is_left_out_and_the_others_are_measured() {
    let result = with_tests(&format!(
        "fn bare(s: &Stack<i32>) -> bool {{ s.top.is_none() }}\n\
         #[test] fn inside() {{ assert!(bare(&Stack::new())); }}\n\
         #[test] #[ignore] fn later() {{ panic!() }}\n{GOOD}"
    ));
    assert_eq!(result["score"], result["max_score"]);
    assert!(said(&result, "tests-pass-correct").contains("describes: inside."));
    assert_eq!(named(&result, "tests-catch-all")["evidence"][1]["text"], "pop returns None");
}

#[test]
fn wrong_tests_are_one_failure_and_are_shown_by_their_lines() {
    let result = with_tests(&format!(
        "#[test] fn wrong() {{ assert!(!Stack::<i32>::new().empty()); }}\n\
         #[test] fn exits() {{ std::process::exit(0) }}\n#[test] fn hangs() {{ loop {{}} }}\n{GOOD}"
    ));
    assert_eq!(result["score"], 12);
    let (words, line) = (said(&result, "tests-pass-correct"), stack().lines().count() + 4);
    for part in ["exits ends the whole", "hangs does not finish", &format!(r#""line":{line}"#)] {
        assert!(words.contains(part), "{words}");
    }
}

#[test]
fn tests_may_stand_anywhere_in_a_cargo_project() {
    let (stack, manifest) = (stack(), "[package]\nname = 'cards'\nedition = '2024'");
    let apart = format!("use cards::stack::Stack;\n{GOOD}");
    let in_library =
        format!("pub mod stack;\n#[cfg(test)] mod tests {{ use super::stack::*; {GOOD} }}");
    let linked = changed(&stack, "/// A last-in", "#[cfg(test)]\nmod tests;\n/// A last-in");
    for files in [
        [("src/stack.rs", &stack), ("tests/all.rs", &apart)],
        [("src/stack.rs", &stack), ("src/lib.rs", &in_library)],
        [("src/stack.rs", &linked), ("src/stack/tests.rs", &format!("use super::*;\n{GOOD}"))],
    ] {
        let files = files.map(|(path, text)| (path, text.as_str()));
        let result = check_with(&[], "stack", &[files[0], files[1], ("Cargo.toml", manifest)]);
        assert!(said(&result, "tests-catch-all").contains("catch 1 of 9"), "{}", result["checks"]);
        assert_eq!(result["score"], result["max_score"]);
    }
}
