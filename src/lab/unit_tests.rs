//! The students' own tests, as they are written in `lab.toml`.

use serde::{Deserialize, Serialize};

use super::Exercise;

/// What the students' own tests are run on. All of it is an answer, and is not for students.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct OwnTests {
    /// In Java, the JUnit class that students write. The default is the driver's `class` and `Test`.
    pub class: Option<String>,
    /// A file with a correct version of the driver's `class`. It is empty in a starter.
    pub correct: String,
    /// Wrong versions, on which good tests fail.
    #[serde(default)]
    pub faulty: Vec<Faulty>,
}

/// A wrong version: a `file` of its own, or the correct one with one change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Faulty {
    /// What is wrong with it, as students are told: "peek removes the item".
    pub fault: String,
    pub file: Option<String>,
    /// Text that the correct file holds exactly once.
    pub replace: Option<String>,
    /// What stands in its place. The default is nothing.
    pub with: Option<String>,
}

/// What a `tests` check asks of the student's own tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Demand {
    /// There is at least one test, and it compiles.
    Exist,
    /// They pass on the student's own class.
    PassOwn,
    /// They pass on the correct version.
    PassCorrect,
    /// An assertion of theirs fails on at least one faulty version.
    CatchOne,
    /// They fail on every faulty version.
    CatchAll,
}

impl Demand {
    /// Whether the tests are run on the lab's versions, and not only on the student's own.
    pub fn needs_versions(self) -> bool {
        !matches!(self, Demand::Exist | Demand::PassOwn)
    }
}

impl OwnTests {
    /// The lab's files that it names.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        [&self.correct]
            .into_iter()
            .filter(|name| !name.is_empty())
            .chain(self.faulty.iter().flat_map(|faulty| &faulty.file))
    }

    /// A faulty version's text. The error is the author's mistake.
    pub fn text_of(&self, faulty: &Faulty, exercise: &Exercise) -> Result<String, String> {
        let text = |name| exercise.text(name).replace("\r\n", "\n");
        match (&faulty.file, &faulty.replace, &faulty.with) {
            (Some(file), None, None) => Ok(text(file)),
            (None, Some(old), new) => match text(&self.correct).matches(old.as_str()).count() {
                1 => Ok(text(&self.correct).replace(old, new.as_deref().unwrap_or_default())),
                times => Err(format!("{} holds `{old}` {times} times, not once", self.correct)),
            },
            _ => Err("a faulty version needs either `file`, or `replace` and `with`".into()),
        }
    }
}
