//! A course's own test file, as it is written in `lab.toml`.

use std::collections::BTreeMap;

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
    /// More source files that the tests need, such as a base class or a `conftest.py`.
    #[serde(default)]
    pub helpers: Vec<String>,
}

impl Suite {
    pub fn language(&self) -> Option<Language> {
        Language::of_path(&self.file)
    }

    /// The lab's files that it names, with the test file first.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        [&self.file].into_iter().filter(|file| !file.is_empty()).chain(&self.helpers)
    }

    /// Those in `only`, or else all that the file's text shows.
    pub fn test_names(&self, files: &BTreeMap<String, Vec<u8>>) -> Vec<String> {
        let read = self.language().and_then(|it| it.profile().abilities().suites);
        let found = read.zip(files.get(&self.file)).map(|(read, bytes)| read(&text::decode(bytes)));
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
