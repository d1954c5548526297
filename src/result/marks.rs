//! One submission's marks: the JSON that `labcheck check --json` writes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Environment, Kind, Points, Status, Verdict, Way};
use crate::language::Language;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    pub format: u32,
    pub lab: String,
    pub title: String,
    pub seed: u64,
    pub runs: u64,
    /// The sum of the rubric's lines if there is a rubric, and otherwise of the checks.
    pub score: Points,
    pub max_score: Points,
    /// Points that wait for a person or a missing tool: neither earned nor lost.
    pub pending_score: Points,
    pub checks: Vec<CheckMark>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<RubricMark>,
    pub exercises: Vec<ExerciseSummary>,
    /// Remarks at no points.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Reasons for a person to look at this work.
    #[serde(default)]
    pub attention: Vec<String>,
    pub environment: Environment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckMark {
    /// `exercise/check`.
    pub id: String,
    /// The rule, in the handout's words.
    pub title: String,
    pub kind: Kind,
    pub score: Points,
    pub max_score: Points,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// A complete shell command that shows the failing run again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// What a marker wrote for all who have this fault. Students see it even if the check is hidden.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    /// Students learn its status and nothing else.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RubricMark {
    pub id: String,
    pub title: String,
    pub score: Points,
    pub max_score: Points,
    pub pending_score: Points,
    /// Why the line has this score.
    pub message: String,
    /// The ids of the checks that decide it.
    pub checks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExerciseSummary {
    pub name: String,
    pub language: Language,
    pub files: Vec<String>,
    pub runs: u64,
    #[serde(default)]
    pub way: Way,
    /// How many runs reached each situation that the referee names.
    pub situations: BTreeMap<String, u64>,
}

impl Marks {
    pub fn any_failed(&self) -> bool {
        self.checks.iter().any(|check| check.verdict.status == Status::Failed)
    }

    pub fn lost_score(&self) -> Points {
        self.max_score - self.score - self.pending_score
    }

    /// The copy that a student may see. Every report for students starts from this one filter.
    pub fn for_student(&self) -> Marks {
        let mut marks = self.clone();
        for check in marks.checks.iter_mut().filter(|check| check.hidden) {
            check.verdict = Verdict::new(check.verdict.status, "This check is hidden.");
            check.replay = None;
        }
        marks
    }
}
