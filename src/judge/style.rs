//! A linter's findings, and the verdict on them. One rule that is broken often is one error.

use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::result::{Evidence, Verdict};
use crate::text::{self, count};

const MAX_RULES_SHOWN: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub file: String,
    pub line: usize,
    /// From 1, or 0 for the whole line.
    pub column: usize,
    pub rule: String,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Linted {
    pub findings: Vec<Finding>,
    /// Files that compile, but that the linter could not get through.
    pub unread: Vec<String>,
}

impl Linted {
    pub fn unread(files: &[(String, String)]) -> Linted {
        Linted {
            findings: Vec::new(),
            unread: files.iter().map(|(path, _)| path.clone()).collect(),
        }
    }
}

/// The lines of the form `FILE:LINE:COLUMN: MESSAGE` that are about one of `files`.
pub fn read(printed: &str, files: &[(String, String)]) -> Vec<Finding> {
    let pattern = |pattern| Regex::new(pattern).expect("a valid pattern");
    let place = pattern(r"^:(\d+):(?:(\d+):)?\s*(?:(?:warning|error|style):\s*)?(.+)$");
    let rule_last = pattern(r"^(.*\S)\s+[\[(]([\w:./=,+-]*[a-z][\w:./=,+-]*)[\])](?: \[\d\])?$");
    let rule_first = pattern(r"^([A-Z]+\d+):? (?:\[\*\] )?(.*)$");
    let quoted = pattern(r#"`[^`]*`|'[^']*'|"[^"]*"|\d+"#);
    let finding = |printed: &str| {
        let printed = printed.trim().trim_start_matches("./");
        let (file, found) = files
            .iter()
            .find_map(|(file, _)| Some((file, place.captures(printed.strip_prefix(file)?)?)))?;
        let words = Some(&found[3]).filter(|words| !words.starts_with("note:"))?;
        let (rule, message) = match (rule_first.captures(words), rule_last.captures(words)) {
            (Some(first), _) => (first[1].to_string(), first[2].to_string()),
            (_, Some(last)) => (last[2].to_string(), last[1].to_string()),
            // Messages that differ only in names and numbers come from one rule.
            _ => {
                let general = quoted.replace_all(words, "_");
                (general.split(": ").next().unwrap_or_default().to_string(), words.to_string())
            }
        };
        let number = |group| found.get(group).and_then(|n| n.as_str().parse().ok()).unwrap_or(0);
        Some(Finding { file: file.clone(), line: number(1), column: number(2), rule, message })
    };
    printed.lines().filter_map(finding).collect()
}

pub fn by_rule<'a>(
    findings: impl Iterator<Item = &'a Finding>,
) -> BTreeMap<&'a str, Vec<&'a Finding>> {
    let mut rules: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    findings.for_each(|finding| rules.entry(&finding.rule).or_default().push(finding));
    rules.values_mut().for_each(|all| all.sort_by_key(|each| (&each.file, each.line, each.column)));
    rules
}

/// The verdict on the findings that are in `files`.
pub fn judge(linter: &str, findings: &[Finding], files: &[(String, String)]) -> Verdict {
    let text_of = |path: &str| files.iter().find(|file| file.0 == path).map(|file| &file.1);
    let rules = by_rule(findings.iter().filter(|finding| text_of(&finding.file).is_some()));
    let Some((commonest, _)) = rules.iter().rev().max_by_key(|(_, all)| all.len()) else {
        return Verdict::passed();
    };
    let shown = |(rule, all): (&&str, &Vec<&Finding>)| {
        let Finding { file, line, column, message, .. } = all[0];
        let text = text_of(file).and_then(|text| text.lines().nth(line.saturating_sub(1)));
        let text = text::clip(text.unwrap_or_default(), 400);
        // Linters differ in how wide they take a tab to be.
        let column = if text.contains('\t') || *column > text.len() { 0 } else { *column };
        let places = count(all.len() as u64, "place");
        let note = format!("{} ({rule}, {places})", text::clip(message, 240));
        Evidence::Source { file: file.clone(), line: (*line).max(1), column, text, note }
    };
    let places = count(rules.values().map(|all| all.len() as u64).sum(), "place");
    let message = format!(
        "{linter} finds {} broken, in {places}; each rule's first place is shown.",
        count(rules.len() as u64, "rule")
    );
    Verdict::failed(format!("Style: {commonest}"), message)
        .with(rules.iter().take(MAX_RULES_SHOWN).map(shown))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_is_found_in_each_linters_line() {
        let files = [("my dir/a.x".to_string(), String::new())];
        for (printed, column, rule) in [
            ("my dir/a.x:3:8: F401 [*] `os` imported but unused", 8, "F401"),
            (
                "my dir/a.x:3:0: C0114: Missing module docstring (missing-module-docstring)",
                0,
                "C0114",
            ),
            (
                "./my dir/a.x:3:9: warning: unused variable 'n' [-Wunused-variable]",
                9,
                "-Wunused-variable",
            ),
            (
                "my dir/a.x:3:  Missing space before {  [whitespace/braces] [5]",
                0,
                "whitespace/braces",
            ),
            ("my dir/a.x:3:5: warning: unneeded `return` statement", 5, "unneeded _ statement"),
        ] {
            let found = read(printed, &files);
            assert_eq!((found[0].line, found[0].column, &*found[0].rule), (3, column, rule));
        }
        assert_eq!(read("my dir/a.x:3:1: note: here\nother.x:1:1: E1 bad\n2 errors", &files), []);
    }
}
