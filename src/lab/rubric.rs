//! Rubric lines, as they are written in `lab.toml`.

use serde::{Deserialize, Serialize};

use crate::result::{Kind, Points};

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
        self.kinds.contains(&kind) || self.checks.iter().any(|name| refers_to(name, full_id))
    }
}

/// Whether `name` refers to the check `full_id`. For `stack/tests:push`, which a suite's `each`
/// made, the names are `stack/tests:push`, `tests:push`, `stack/tests` and `tests`.
pub fn refers_to(name: &str, full_id: &str) -> bool {
    let is = |full: &str| full == name || full.split_once('/').is_some_and(|(_, id)| id == name);
    is(full_id) || full_id.rsplit_once(super::suite::OF_TEST).is_some_and(|(whole, _)| is(whole))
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
