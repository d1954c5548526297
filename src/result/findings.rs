//! What a submission did, before any points are given.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Evidence;
use crate::language::Language;
use crate::text;

/// What a check asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Is there a program, and does it compile?
    Build,
    /// Does it compute the right thing and end normally?
    Logic,
    /// Does it survive a legal but rare situation?
    Edge,
    /// Is the text around the result as in the handout?
    Wording,
    /// Is what should be random really random?
    Chance,
    /// Does a program in C or C++ use its memory rightly?
    Memory,
    /// Does it keep the rules on file names and constructs?
    Source,
    /// Does it pass the style checker?
    Style,
    /// Do the student's own tests pass, and do they catch faults?
    Tests,
    /// A mark that a person gives.
    Manual,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// Could not be judged because another check failed. Earns no points.
    #[default]
    Skipped,
    /// Waits for a person or a missing tool.
    Pending,
}

/// How a program is run. `docs/marking.md` says what each is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    /// On a warm JVM, in a forked Python or linked statically, with only the data that it names.
    #[default]
    Fast,
    /// As its student would: a new process in a copy of all their files.
    Plain,
    /// The plain way, without the data that was handed in, which may be left over from earlier runs.
    PlainWithoutData,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How one check came out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    #[serde(default)]
    pub message: String,
    /// The fault in words that fit every student who has it, for grouping a class's failures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The share of its points, from 0 to 100, that a failed check still earns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub percent: Option<u32>,
    /// The smallest failing input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// The token that `labcheck run --trial` takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
}

impl Verdict {
    pub fn new(status: Status, message: impl Into<String>) -> Verdict {
        Verdict { status, message: message.into(), ..Verdict::default() }
    }

    pub fn passed() -> Verdict {
        Verdict::new(Status::Passed, "")
    }

    pub fn failed(cause: impl Into<String>, message: impl Into<String>) -> Verdict {
        Verdict { cause: Some(cause.into()), ..Verdict::new(Status::Failed, message) }
    }

    /// The input, unless the evidence shows it already, as code to paste.
    pub fn input_to_show(&self) -> Option<&String> {
        let is_shown = |input: &&String| {
            self.evidence
                .iter()
                .any(|it| matches!(it, Evidence::Text { text, .. } if text == *input))
        };
        self.input.as_ref().filter(|input| !is_shown(input))
    }

    pub fn with(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Verdict {
        self.evidence.extend(evidence);
        self
    }
}

/// Everything that running and reading one submission showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub seed: u64,
    /// In the lab's order.
    pub exercises: Vec<ExerciseFindings>,
    /// Remarks on the submission as a whole, for the marker, at no points.
    pub notes: Vec<String>,
    pub environment: Environment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExerciseFindings {
    pub name: String,
    pub language: Language,
    /// The submission's files that make up the program.
    pub files: Vec<String>,
    /// Runs of the student's program that were judged.
    pub runs: u64,
    /// The way in which those runs were made.
    #[serde(default)]
    pub way: Way,
    /// By check id, without the exercise's name. Manual checks have none.
    pub verdicts: BTreeMap<String, Verdict>,
    /// How many runs reached each situation that the referee names.
    pub situations: BTreeMap<String, u64>,
    pub notes: Vec<String>,
    /// Reasons for a person to look at this work.
    pub attention: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plots: Vec<Plot>,
    /// The first runs that are not hidden, right or wrong, for a marker to read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Evidence>,
    /// By the id of each check that waits because labcheck could not read the program's words.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub wordings: BTreeMap<String, Wording>,
    #[cfg(feature = "cli")]
    #[serde(default)]
    pub behaviour: super::Behaviour,
}

/// Words that labcheck could not read. Only markers see them, since they may be a hidden case's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    /// The same for all programs that raise the very same questions. Decisions are stored under it.
    pub key: String,
    /// Some of those questions.
    pub questions: Vec<String>,
}

impl Wording {
    const MAX_SHOWN: usize = 8;

    pub fn new(questions: &BTreeSet<String>) -> Wording {
        let key = text::hash(questions.iter().flat_map(|it| it.to_lowercase().into_bytes()));
        // One of each kind, so that a rare wording is not lost among one that differs only in numbers.
        let mut kinds = BTreeSet::new();
        let shown = questions.iter().filter(|it| kinds.insert(it.replace(char::is_numeric, "")));
        let questions = shown.take(Wording::MAX_SHOWN).map(|it| text::sentence(it)).collect();
        Wording { key: format!("{key:016x}"), questions }
    }
}

/// A picture that a program drew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    /// What was typed in that run.
    pub input: String,
    /// In Base64.
    pub png: String,
}

impl ExerciseFindings {
    pub fn new(name: &str, language: Language) -> ExerciseFindings {
        ExerciseFindings {
            name: name.into(),
            language,
            files: Vec::new(),
            runs: 0,
            way: Way::Plain,
            verdicts: BTreeMap::new(),
            situations: BTreeMap::new(),
            notes: Vec::new(),
            attention: Vec::new(),
            plots: Vec::new(),
            samples: Vec::new(),
            wordings: BTreeMap::new(),
            #[cfg(feature = "cli")]
            behaviour: Default::default(),
        }
    }
}

/// What may differ between machines, kept apart from the verdicts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub labcheck: String,
    /// The version of each toolchain and tool that was used.
    pub tools: BTreeMap<String, String>,
    /// `namespaces`, `landlock`, `user` or `none`.
    pub confinement: String,
    /// The mechanisms that were really in force.
    pub enforced: Vec<String>,
    pub milliseconds: u64,
}
