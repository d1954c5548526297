//! A check as it is written in `lab.toml`, where the keys of every kind stand side by side.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Demand, Style, Suite};
use crate::judge::compare::Compare;
use crate::judge::source::Rules;
use crate::language::Language;
use crate::result::{Kind, Points};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(rename = "Check"))]
#[serde(default, deny_unknown_fields)]
pub struct CheckSpec {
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
    /// For a `memory` check: whether a leak fails it. The default is true.
    pub leaks: Option<bool>,
    /// For a `memory` check: what a global still holds when `main` returns is a leak too, and so is
    /// an open file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub free_all: bool,
    /// For a `source` check.
    pub source: Option<Rules>,
    /// For a `style` check.
    pub style: Option<Style>,
    /// For a `tests` check: what it asks of the student's own tests.
    pub tests: Option<Demand>,
    /// For a `logic` or `edge` check: the course's own tests that decide it.
    pub suite: Option<Suite>,
    /// Set by `labcheck starter`: why this copy of the lab cannot judge the check.
    pub withheld: Option<String>,
}

impl Default for CheckSpec {
    fn default() -> CheckSpec {
        CheckSpec {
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
            leaks: None,
            free_all: false,
            source: None,
            style: None,
            tests: None,
            suite: None,
            withheld: None,
        }
    }
}

impl CheckSpec {
    pub fn applies_to(&self, language: Language) -> bool {
        let languages = self.own_languages();
        languages.is_empty() || languages.contains(&language)
    }

    /// The languages that the check names, or else those that its kind or its suite implies. An
    /// empty list means all languages.
    pub fn own_languages(&self) -> Vec<Language> {
        match self.languages.is_empty() {
            true if self.kind == Kind::Memory => {
                Language::all_that(|it| it.abilities().has_raw_memory).collect()
            }
            true => self.suite.iter().filter_map(Suite::language).collect(),
            false => self.languages.clone(),
        }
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
