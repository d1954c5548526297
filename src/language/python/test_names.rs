//! The tests in a pytest or unittest file, read from its text when the lab is opened.

use regex_lite::Regex;

pub fn test_names(source: &str) -> Vec<String> {
    let pattern = |text: &str| Regex::new(text).expect("a valid pattern");
    let comment_or_string =
        pattern(r#"(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#);
    let definition = pattern(r"^(\s*)(?:async\s+)?(def|class)\s+(\w+)");
    let turns_off = pattern(r"^\s*@(\w+\.)*(skip|fixture)\b");
    // The indentation of the function that the line is in.
    let (mut names, mut inside, mut is_off) = (Vec::new(), None, false);
    for line in comment_or_string.replace_all(source, "''").lines() {
        is_off |= turns_off.is_match(line);
        let Some(found) = definition.captures(line) else { continue };
        if inside.is_none_or(|outer| found[1].len() <= outer) {
            inside = (&found[2] == "def").then_some(found[1].len());
            if inside.is_some() && found[3].starts_with("test") && !is_off {
                names.push(found[3].to_string());
            }
        }
        is_off = false;
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn tests_are_told_from_fixtures_inner_functions_and_skipped_ones() {
        let source = "@pytest.fixture\ndef test_data(): pass\n\
                      def test_a():\n    def test_inner(): pass\n\
                      '''\ndef test_old(): pass\n'''\n\
                      class TestB:\n    @unittest.skip('later')\n    def test_off(self): pass\n    \
                      def test_b(self): pass\n";
        assert_eq!(super::test_names(source), ["test_a", "test_b"]);
    }
}
