//! A student's own JUnit tests.

use serde_json::Value;

use super::{STACK, STACK_TEST, changed, check_with, said, solution};
use crate::common::{ids, named};

const HEAD: &str = "package edu.ics211.h07;\nimport static org.junit.Assert.*;\n\
    import org.junit.jupiter.api.Test;\npublic class StackTest { Stack<Integer> s = new Stack<>();\n";
const GOOD: &str = "@Test void pops() { s.push(1); assertEquals(1, (int) s.pop()); }\n";

fn with_tests(stack: &str, methods: &str) -> Value {
    let tests = format!("{HEAD}{methods}}}");
    check_with(&["junit"], "stack", &[("Stack.java", stack), ("StackTest.java", &tests)])
}

fn with_size(stack: &str) -> String {
    let more = "  public int size() { return empty() ? 0 : 1; }\n\
        public String toString() { return \"[\" + peek() + \"]\"; }\n  /** An item,";
    changed(stack, "  /** An item,", more)
}

#[test]
fn without_junit_the_checks_wait_and_say_how_to_get_it() {
    let result = check_with(&[], "stack", &[("Stack.java", STACK), ("StackTest.java", STACK_TEST)]);
    assert_eq!(ids(&result, "pending").len(), 6);
    assert_eq!((&result["score"], &result["pending_score"]), (&12.into(), &3.into()));
    assert!(said(&result, "tests-exist").contains("JUnit was not found. Install it with: "));
    assert!(said(&result, "style").contains("Checkstyle was not found. Install it with: "));
}

#[test]
fn missing_tests_are_one_failure_with_or_without_junit() {
    let result = check_with(&[], "stack", &[("Stack.java", STACK)]);
    assert_eq!(ids(&result, "failed"), ["tests-exist"]);
    assert_eq!(ids(&result, "skipped").len(), 4);
}

#[test]
#[ignore = "needs junit"]
fn junit_4_and_5_run_side_by_side_and_each_fault_is_named() {
    let old = "@org.junit.Test(expected = java.util.EmptyStackException.class) \
               public void old() { s.peek(); }";
    let result = with_tests(STACK, &format!("{GOOD}{old}"));
    assert_eq!((ids(&result, "failed"), &result["score"]), (vec!["tests-catch-all"], &15.into()));
    let caught = &named(&result, "tests-catch-all")["evidence"][1]["text"];
    assert_eq!(caught, "peek returns null on an empty stack\npop returns null");
    assert!(result["environment"]["tools"]["junit"].as_str().unwrap().contains('.'));
}

#[test]
#[ignore = "needs junit"]
fn tests_that_assert_nothing_fail_even_if_a_faulty_stack_crashes_them() {
    let stack = with_size(STACK);
    let result = with_tests(
        &stack,
        "@Test void a() { s.push(1); s.peek(); int top = s.pop(); } // assertTrue(x)\n\
         @Test void b() { s.size(); }",
    );
    assert_eq!(ids(&result, "failed"), ["tests-catch-one", "tests-catch-all"]);
    assert!(said(&result, "tests-catch-all").contains("Caught"));
}

#[test]
#[ignore = "needs junit"]
fn tests_of_more_than_the_interface_cost_nothing() {
    let outside = "@Test void sized() { assertEquals(0, s.size()); }\n\
        @Test void shown() { s.push(1); assertTrue(s.toString().equals(\"[1]\")); }\n";
    let result = with_tests(&with_size(STACK), outside);
    assert_eq!((ids(&result, "failed"), &result["score"]), (vec![], &15.into()));
    assert!(said(&result, "tests-pass-correct").contains("shown and sized"));
    assert!(result["attention"][0].as_str().unwrap().contains("could not be measured"));

    let result = with_tests(&with_size(STACK), &format!("{outside}{GOOD}"));
    assert_eq!((&result["score"], result["attention"].get(0)), (&15.into(), None));
}

#[test]
#[ignore = "needs junit"]
fn a_wrong_stack_costs_its_good_tests_nothing() {
    let stack = solution("stack/logic/java-push-returns-null/Stack.java");
    let files = [("Stack.java", &*stack), ("StackTest.java", STACK_TEST)];
    let result = check_with(&["junit"], "stack", &files);
    assert_eq!(
        (ids(&result, "failed"), &result["score"]),
        (vec!["push", "tests-pass-own"], &14.into())
    );
}

#[test]
#[ignore = "needs junit"]
fn wrong_tests_are_one_failure_with_the_same_words_each_time() {
    let wrong = "@Test void aHangs() { while (true) { s.empty(); } }\n\
        @Test void exits() { System.exit(0); }\n\
        @Test void same() { assertSame(new Object(), Math.random()); }\n";
    let [first, second] = [0, 1].map(|_| with_tests(STACK, &format!("{wrong}{GOOD}")));
    assert_eq!(first["checks"], second["checks"]);
    assert_eq!(first["score"], 14);
    let words = said(&first, "tests-pass-correct");
    for part in ["3 tests", "aHangs does not finish", "exits ends the whole", r#""line":7"#] {
        assert!(words.contains(part), "{words}");
    }
}

#[test]
#[ignore = "needs junit"]
fn a_test_may_hang_exit_or_flood_on_a_faulty_stack() {
    let result = with_tests(
        STACK,
        "@Test void floods() { s.push(1); while (s.peek() == null) { System.out.println(\"wait\"); } }\n\
         @Test void exits() { if (s.push(1) == null) { System.exit(1); } }\n\
         @Test void fills() { var all = new java.util.ArrayList<long[]>(); s.push(1);\n\
           while (s.empty()) { all.add(new long[1 << 20]); } }\n\
         @Test void pops() { s.push(1); assertEquals(1, (int) s.pop()); assertTrue(s.empty()); }",
    );
    assert_eq!(result["score"], 15);
    let caught = named(&result, "tests-catch-all")["evidence"][1]["text"].as_str().unwrap();
    for fault in
        ["peek returns null", "push returns null", "empty is always true", "pop returns null"]
    {
        assert!(caught.lines().any(|line| line == fault), "{caught}");
    }
}

#[test]
#[ignore = "needs junit"]
fn a_wrong_package_or_name_costs_one_check() {
    let stack = changed(STACK, "package edu.ics211.h07;", "package h07;");
    let result =
        check_with(&["junit"], "stack", &[("Stack.java", &stack), ("StackTest.java", STACK_TEST)]);
    assert_eq!((ids(&result, "failed"), &result["score"]), (vec!["declaration"], &14.into()));

    let tests = changed(STACK_TEST, "StackTest", "TestStack");
    let result =
        check_with(&["junit"], "stack", &[("Stack.java", STACK), ("TestStack.java", &tests)]);
    assert_eq!((ids(&result, "failed"), &result["score"]), (vec!["tests-exist"], &14.into()));
}

#[test]
#[ignore = "needs junit"]
fn tests_that_do_not_compile_or_are_not_tests_do_not_exist() {
    for (methods, words) in
        [("@Test void a() { s.shove(); }", "StackTest.java:5"), ("void a() {}", "no test")]
    {
        let result = with_tests(STACK, methods);
        assert_eq!(ids(&result, "failed"), ["tests-exist"]);
        assert!(said(&result, "tests-exist").contains(words));
    }
}

#[test]
#[ignore = "needs junit"]
fn tests_are_confined() {
    let outside = crate::common::folder(&[]);
    let file = outside.path().join("made");
    let test = format!(
        "@Test void a() throws Exception {{ new java.io.File({file:?}).createNewFile(); }}"
    );
    let result = with_tests(STACK, &test);
    let is_confined = result["environment"]["confinement"] != "none";
    assert_eq!(file.exists(), !is_confined);
    assert_eq!(said(&result, "tests-pass-own").contains("IOException"), is_confined);
}
