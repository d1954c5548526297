//! What the last run gave each student, kept so that a regrade can say what changed and why.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::examine::Basis;
use super::hand::HandMarks;
use super::store::{self, Store};
use crate::error::Result;
use crate::result::{FORMAT, Points, Status};
use crate::text;

const FILE: &str = "history.json";

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    format: u32,
    /// By id. Students who have left the download stay, in case they come back.
    pub students: BTreeMap<String, Record>,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub score: Points,
    pub max_score: Points,
    /// What lateness would cost, before the mark's own size limits it.
    pub penalty: Points,
    pub basis: Basis,
    pub checks: BTreeMap<String, (Status, Points)>,
    pub hand: HandMarks,
    /// The code of the work that the hand marks were given for.
    pub marked_on: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub from: Points,
    pub why: String,
}

impl History {
    pub fn read(store: &Store) -> History {
        let kept = store::read_json::<History>(&store.path(FILE));
        kept.filter(|kept| kept.format == FORMAT)
            .unwrap_or(History { format: FORMAT, ..History::default() })
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        store.write_json(FILE, self)
    }
}

impl Record {
    pub fn change_from(&self, old: &Record) -> Option<Change> {
        if (self.score, self.max_score) == (old.score, old.max_score) {
            return None;
        }
        let (now, then) = (&self.basis, &old.basis);
        let full = |record: &Record| Vec::from_iter(record.checks.values().map(|check| check.1));
        let is_same_build = now.labcheck == then.labcheck;
        let causes = [
            (now.work != then.work, "the work"),
            // Each build of labcheck has its own keys for a lab and a toolchain.
            (now.lab != then.lab && is_same_build, "the lab's checks"),
            (
                (now.lab == then.lab || !is_same_build) && full(self) != full(old),
                "the lab's points",
            ),
            (now.seed != then.seed, "the seed"),
            (now.runs != then.runs, "the number of runs"),
            (now.tools != then.tools && now.work == then.work && is_same_build, "the toolchain"),
            (!is_same_build, "labcheck's version"),
            (self.hand.checks != old.hand.checks, "the hand marks"),
            (self.hand.total != old.hand.total, "the override"),
            (self.penalty != old.penalty, "the late penalty"),
        ];
        let causes = text::list(causes.iter().filter(|cause| cause.0).map(|cause| cause.1), "and");
        let mut why = format!("{} changed", if causes.is_empty() { "the rubric" } else { &causes });
        for (status, word) in [(Status::Passed, "now passed"), (Status::Failed, "now failed")] {
            let turned = self.checks.iter().filter(|(id, check)| {
                let was = old.checks.get(*id).map(|check| check.0);
                check.0 == status && was != Some(status) && !self.hand.checks.contains_key(*id)
            });
            match &Vec::from_iter(turned.map(|(id, _)| id))[..] {
                [] => {}
                ids if ids.len() > 3 => why += &format!("; {word}: {} checks", ids.len()),
                ids => why += &format!("; {word}: {}", text::list(ids, "and")),
            }
        }
        Some(Change { from: old.score, why })
    }
}
