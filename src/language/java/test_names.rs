//! The tests in a JUnit file, read from its text when the lab is opened.

use regex_lite::Regex;

/// The annotations that make a method a test.
pub const TEST_ANNOTATIONS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];

pub fn test_names(source: &str) -> Vec<String> {
    let pattern = |text: &str| Regex::new(text).expect("a valid pattern");
    let comment_or_string =
        pattern(r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#);
    let mut code = comment_or_string.replace_all(source, " ").into_owned();
    // Each pair of round brackets, with its contents, becomes `§`. Then nothing between a method's
    // annotations and its name has a `;` or a brace.
    let arguments = pattern(r"\([^()]*\)");
    while arguments.is_match(&code) {
        code = arguments.replace_all(&code, "§").into_owned();
    }
    let method = pattern(r"([^;{}]*?)([\w$]+)\s*§\s*(?:throws[^;{}]*)?\{");
    let is_junit_3 = pattern(r"extends\s+(\w+\.)*TestCase\b").is_match(&code);
    let annotation = pattern(r"@(?:\w+\.)*(\w+)");
    let tests = method.captures_iter(&code).filter(|found| {
        let annotations: Vec<_> =
            annotation.captures_iter(&found[1]).map(|it| it[1].to_string()).collect();
        let has = |names: &[&str]| {
            annotations.iter().any(|annotation| names.contains(&annotation.as_str()))
        };
        let is_by_name = is_junit_3 && found[2].starts_with("test") && found[1].contains("public");
        (has(&TEST_ANNOTATIONS) || is_by_name) && !has(&["Disabled", "Ignore"])
    });
    tests.map(|found| found[2].into()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn tests_are_told_from_helpers_comments_and_disabled_ones() {
        let source = r#"class T {
            @BeforeEach void setUp() { if (a) { b("@Test void quoted() {"); } }
            @Test(timeout = 10) public void timed() throws IOException { }
            // @Test void old() {}
            @ParameterizedTest @CsvSource({"1, 2"}) void cases(int a, int b) { }
            @Disabled("later") @Test void off() {}
            @Nested class Inner { @org.junit.jupiter.api.Test void inner() {} }
        }"#;
        assert_eq!(super::test_names(source), ["timed", "cases", "inner"]);
    }
}
