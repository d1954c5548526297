//! A course's own test file, as it is written in `lab.toml`.

use std::collections::BTreeMap;

use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::CheckSpec;
use crate::language::Language;
use crate::text;

/// Stands between a check's id and a test's name, in the id of a check that `each` makes.
pub const OF_TEST: char = ':';

/// A course's JUnit, pytest or unittest file, which is run on the student's work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// The test file. It is empty in a starter, if the check is hidden.
    pub file: String,
    /// The tests that decide this check, by their bare names or as `Class.name`. The default is all
    /// of them.
    #[serde(default)]
    pub only: Vec<String>,
    /// Makes a check of each test, named `ID:TEST`, each with this check's points.
    #[serde(default)]
    pub each: bool,
    /// What else the tests need: source files such as a base class or a `conftest.py`, jars, wheels
    /// of pure Python, or folders of these.
    #[serde(default)]
    pub helpers: Vec<String>,
    /// Also runs the tests that the file turns off with `@Disabled`, `@Ignore` or `@skip`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub run_disabled: bool,
}

impl Suite {
    pub fn language(&self) -> Option<Language> {
        Language::of_path(&self.file)
    }

    /// The lab's files that it names, with the test file first.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        [&self.file].into_iter().filter(|file| !file.is_empty()).chain(&self.helpers)
    }

    /// Whether a helper of this name is of a kind that it can use. One with no extension is a folder.
    pub fn can_use(&self, helper: &str) -> bool {
        Language::of_path(helper) == self.language()
            || !text::file_name(helper).contains('.')
            || [".jar", ".whl"].iter().any(|end| helper.ends_with(end))
    }

    /// The helpers' files, without the folders above each helper: the helper `lib/util` gives the
    /// file `lib/util/a.py` the name `util/a.py`.
    pub fn helper_files<'a>(
        &self,
        files: &'a BTreeMap<String, Vec<u8>>,
    ) -> Vec<(String, &'a [u8])> {
        let mut found: Vec<(String, &[u8])> = Vec::new();
        for helper in self.helpers.iter().map(|helper| helper.trim_end_matches('/')) {
            for (path, bytes) in files.iter().filter(|(path, _)| **path != self.file) {
                let rest =
                    path.strip_prefix(helper).filter(|it| it.is_empty() || it.starts_with('/'));
                let name = rest.map(|rest| format!("{}{rest}", text::file_name(helper)));
                let name = name.filter(|name| found.iter().all(|(other, _)| other != name));
                found.extend(name.map(|name| (name, &bytes[..])));
            }
        }
        found
    }

    /// The text of one of its source files, as it is run: with `run_disabled`, the annotations that
    /// turn tests off are blanked. Every line keeps its number.
    pub fn as_run(&self, bytes: &[u8]) -> String {
        let written = text::decode(bytes);
        if !self.run_disabled {
            return written.into();
        }
        let arguments = r#"\((?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^()"'])*\)"#;
        let mark = format!(r"(?m)(^|[ \t])@(?:\w+\.)*(?:Disabled|Ignore|skip)\b(?:{arguments})?");
        let blank = |found: &Captures| found[0].replace(|c: char| !c.is_whitespace(), " ");
        Regex::new(&mark).expect("a valid pattern").replace_all(&written, blank).into()
    }

    /// Whether one run of the test file serves both suites.
    pub fn shares_run_with(&self, other: &Suite) -> bool {
        (&self.file, self.run_disabled) == (&other.file, other.run_disabled)
    }

    /// One suite for each run of a test file that `suites` need, with all of its tests and helpers.
    pub fn merged<'a>(suites: impl Iterator<Item = &'a Suite>) -> Vec<Suite> {
        let mut wholes: BTreeMap<_, Suite> = BTreeMap::new();
        for suite in suites.filter(|suite| !suite.file.is_empty()) {
            let all = || Suite { only: Vec::new(), each: false, ..suite.clone() };
            let whole = wholes.entry((&suite.file, suite.run_disabled)).or_insert_with(all);
            whole.helpers.extend(suite.helpers.iter().cloned());
            whole.helpers.sort();
            whole.helpers.dedup();
        }
        wholes.into_values().collect()
    }

    /// The tests in `only`, or else all that are found in the file's text.
    pub fn test_names(&self, files: &BTreeMap<String, Vec<u8>>) -> Vec<String> {
        let read = self.language().and_then(|it| it.profile().abilities().suites);
        let found = read.zip(files.get(&self.file)).map(|(read, bytes)| read(&self.as_run(bytes)));
        let all = if self.only.is_empty() { found.unwrap_or_default() } else { self.only.clone() };
        let mut names = Vec::new();
        for name in all {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

/// The checks, with one for each test in place of any that asks for `each`.
pub fn with_each_test(checks: &[CheckSpec], files: &BTreeMap<String, Vec<u8>>) -> Vec<CheckSpec> {
    let parts = |check: &CheckSpec| match check.suite.as_ref().filter(|suite| suite.each) {
        None => vec![check.clone()],
        Some(suite) => {
            let part = |name: String| CheckSpec {
                id: format!("{}{OF_TEST}{name}", check.id),
                title: match check.title.as_str() {
                    "" => format!("The test `{name}` passes"),
                    title => format!("{title}: {name}"),
                },
                suite: Some(Suite { only: vec![name], each: false, ..suite.clone() }),
                ..check.clone()
            };
            suite.test_names(files).into_iter().map(part).collect()
        }
    };
    let ids = |id: &String| match checks.iter().find(|check| check.id == *id) {
        Some(check) => parts(check).into_iter().map(|part| part.id).collect(),
        None => vec![id.clone()],
    };
    let all = checks.iter().flat_map(parts);
    all.map(|it| CheckSpec { needs: it.needs.iter().flat_map(ids).collect(), ..it }).collect()
}
