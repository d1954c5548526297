//! Checks and rubric lines, as they are written in `lab.toml`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Demand, Style, Suite};
use crate::judge::compare::Compare;
use crate::judge::source::Rules;
use crate::language::Language;
use crate::result::{Kind, Points};

/// The id of the check that every exercise starts with.
pub const BUILD: &str = "build";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    pub id: String,
    /// The rule, in the handout's words.
    pub title: String,
    pub kind: Kind,
    #[cfg_attr(feature = "cli", schemars(with = "f64"))]
    pub points: Points,
    /// Shown when the check fails.
    pub hint: Option<String>,
    /// Students learn whether it passed, and nothing else.
    pub hidden: bool,
    /// The check is skipped unless these checks pass.
    pub needs: Vec<String>,
    /// The check exists only for these languages. The default is all of them.
    pub languages: Vec<Language>,
    /// What decides the check, besides the referee and `[wording]`, which name it by its id.
    pub judged_by: Vec<Judge>,
    /// Replaces the lab's `[compare]` for this check.
    pub compare: Option<Compare>,
    /// For an `edge` check: faults that come after the referee names this situation.
    pub situation: Option<String>,
    /// For a `chance` check: the referee's events, each with words such as "a six was rolled".
    pub events: BTreeMap<String, String>,
    /// What one chance of an event is called, such as "roll". The default is "chance".
    pub unit: Option<String>,
    /// Count events only from runs whose output is new. Right only where fair runs never repeat.
    pub skip_repeats: bool,
    /// For a `chance` check: if one of these checks fails, the events that are left may be a biased
    /// sample, so uneven counts skip this check and do not fail it.
    pub biased_by: Vec<String>,
    /// For a `chance` check: the referee's samples must have at least this many different values.
    pub distinct: Option<usize>,
    /// For a `source` check.
    pub source: Option<Rules>,
    /// For a `style` check.
    pub style: Option<Style>,
    /// For a `tests` check: what it asks of the student's own tests.
    pub tests: Option<Demand>,
    /// For a `logic` or `edge` check: the instructor's JUnit tests that decide it.
    pub suite: Option<Suite>,
    /// Set by `labcheck starter`: why this copy of the lab cannot judge the check.
    pub withheld: Option<String>,
    /// The one case that decides it, if the check was made from a case.
    #[serde(skip)]
    pub case: Option<String>,
}

impl Default for Check {
    fn default() -> Check {
        Check {
            id: String::new(),
            title: String::new(),
            kind: Kind::Logic,
            points: Points::whole(1),
            hint: None,
            hidden: false,
            needs: Vec::new(),
            languages: Vec::new(),
            judged_by: Vec::new(),
            compare: None,
            situation: None,
            events: BTreeMap::new(),
            unit: None,
            skip_repeats: false,
            biased_by: Vec::new(),
            distinct: None,
            source: None,
            style: None,
            tests: None,
            suite: None,
            withheld: None,
            case: None,
        }
    }
}

impl Check {
    pub fn applies_to(&self, language: Language) -> bool {
        self.languages.is_empty() || self.languages.contains(&language)
    }

    pub fn is_judged_by(&self, judge: Judge) -> bool {
        self.judged_by.contains(&judge)
    }

    /// Whether running the program decides it.
    pub fn is_of_runs(&self) -> bool {
        matches!(self.kind, Kind::Logic | Kind::Edge | Kind::Wording | Kind::Chance)
            && self.suite.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Judge {
    /// Every case that is not hidden, against its snapshot.
    Cases,
    /// The inputs of `[generate]`, against the reference.
    Generated,
    /// Every run must end normally. Crashes and limits then cost this check and no other.
    Ending,
}

/// With a rubric, the lab's score is the sum of its lines, and a check's points are its weight
/// within its line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RubricLine {
    pub id: String,
    pub title: String,
    #[cfg_attr(feature = "cli", schemars(with = "f64"))]
    pub points: Points,
    /// The line holds every check of these kinds.
    #[serde(default)]
    pub kinds: Vec<Kind>,
    /// The line holds these checks: `id`, or `exercise/id`.
    #[serde(default)]
    pub checks: Vec<String>,
    /// The first step that is reached gives the mark, and otherwise it is 0. Without steps the
    /// line's points are shared out by weight.
    #[serde(default)]
    pub steps: Vec<RubricStep>,
}

impl RubricLine {
    pub fn holds(&self, full_id: &str, kind: Kind) -> bool {
        self.kinds.contains(&kind) || self.checks.iter().any(|name| names(name, full_id))
    }
}

/// Whether `name`, with or without its exercise, is this check.
pub fn names(name: &str, full_id: &str) -> bool {
    full_id == name || full_id.split_once('/').is_some_and(|(_, id)| id == name)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RubricStep {
    /// The share of the line's points, from 0 to 100.
    pub percent: u32,
    /// Look only at the line's checks of this kind.
    pub of: Option<Kind>,
    /// At most this many checks with points failed. A program that does not build counts as one.
    pub most_failed: Option<usize>,
    /// The checks earned at least this share of their points, from 0 to 100.
    pub least_earned: Option<u32>,
}
