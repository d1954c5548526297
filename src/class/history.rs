//! What each student was last given, kept so that a regrade can say what changed and why.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::directory::{id_key, name_keys, words};
use super::examine::Basis;
use super::hand::HandMarks;
use super::store::{self, Store};
use crate::error::Result;
use crate::result::{FORMAT, Points, Status};
use crate::text;

pub const FILE: &str = "history.json";
const MAX_CHANGES_PER_STUDENT: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    format: u32,
    /// By id. Students who have left the download stay, in case they come back.
    pub students: BTreeMap<String, Record>,
    /// The name of everyone who has been in the class, marked or not, by id.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    /// Each student's changes of mark, by id, oldest first.
    #[serde(default)]
    pub changes: BTreeMap<String, Vec<Change>>,
    /// By id, a hash of every value that the student's row of the sheet has held. A merge uses them
    /// so as not to bring back a value that has since been changed or cleared.
    #[serde(default)]
    pub past_cells: BTreeMap<String, BTreeSet<u64>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub score: Points,
    pub max_score: Points,
    /// The late penalty in full, even where the mark was too small to lose all of it.
    pub penalty: Points,
    pub basis: Basis,
    pub checks: BTreeMap<String, (Status, Points)>,
    /// The student's row of the sheet.
    pub hand: HandMarks,
    /// The code of the work that the row was filled in for.
    pub marked_on: String,
    /// The code of the work. A record without one is from before typed answers counted toward it.
    #[serde(default)]
    pub work: Option<String>,
    /// The checks that a person marked, in the sheet or on the marking page.
    #[serde(default)]
    pub by_hand: BTreeMap<String, Points>,
    /// The points of the marking page's override and remarks, as text to compare.
    #[serde(default)]
    pub decided: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub at: Timestamp,
    /// `from` and `to` are each a mark and its full mark. `from` is `None` for a new student.
    pub from: Option<(Points, Points)>,
    pub to: (Points, Points),
    pub why: String,
}

impl Change {
    /// As in `6 → 7`, or `28 of 30 → 26 of 26` where the full mark has changed too.
    pub fn marks(&self, arrow: &str) -> String {
        let (to, full) = self.to;
        match self.from {
            None => format!("no mark {arrow} {to}"),
            Some((from, was)) if was == full => format!("{from} {arrow} {to}"),
            Some((from, was)) => format!("{from} of {was} {arrow} {to} of {full}"),
        }
    }
}

impl History {
    pub fn read(root: &Path) -> History {
        let kept = store::read_json::<History>(&root.join(FILE));
        kept.filter(|kept| kept.format == FORMAT)
            .unwrap_or(History { format: FORMAT, ..History::default() })
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        store.write_json(FILE, self)
    }

    /// Whether a cell of a sheet names someone who has been in the class.
    pub fn has_known(&self, cell: &str) -> bool {
        let (id, name) = (id_key(cell), words(cell).concat());
        self.students.keys().chain(self.names.keys()).any(|known| id_key(known) == id)
            || self.names.values().any(|known| name_keys(known).contains(&name))
    }

    /// Stores a student's new record, and returns the change if there is one to report.
    pub fn update(
        &mut self,
        id: &str,
        record: Record,
        reports_new_students: bool,
    ) -> Option<Change> {
        let old = self.students.get(id);
        let why = match old {
            Some(old) => record.why_changed(old),
            None => reports_new_students.then(|| "the work is new".into()),
        };
        let (from, to) = (old.map(|it| (it.score, it.max_score)), (record.score, record.max_score));
        self.students.insert(id.into(), record);
        let change = Change { at: Timestamp::now(), from, to, why: why? };
        let changes = self.changes.entry(id.into()).or_default();
        changes.drain(..changes.len().saturating_sub(MAX_CHANGES_PER_STUDENT - 1));
        changes.push(change.clone());
        Some(change)
    }
}

impl Record {
    fn has_same_work_as(&self, old: &Record) -> bool {
        self.basis.work == old.basis.work && (old.work.is_none() || self.work == old.work)
    }

    /// `None` if nothing changed, or only what was decided on the marking page, which has its own log.
    fn why_changed(&self, old: &Record) -> Option<String> {
        let turned = |status: Status| {
            let has_turned = |(id, check): &(&String, &(Status, Points))| {
                let is_by_hand = self.by_hand.contains_key(*id) || old.by_hand.contains_key(*id);
                let was = old.checks.get(*id).map(|check| check.0);
                // A check that is new and passes is not reported. Work in another language can have
                // such checks.
                check.0 == status && was.unwrap_or(Status::Passed) != status && !is_by_hand
            };
            text::list(self.checks.iter().filter(has_turned).map(|(id, _)| id), "and")
        };
        let (passed, failed) = (turned(Status::Passed), turned(Status::Failed));
        let is_same_mark = (self.score, self.max_score) == (old.score, old.max_score);
        if is_same_mark && self.has_same_work_as(old) && passed.is_empty() && failed.is_empty() {
            return None;
        }
        let is_decided = (&self.by_hand, &self.decided) != (&old.by_hand, &old.decided);
        let mut why = match text::list(self.causes(old), "and") {
            causes if causes.is_empty() && is_decided => return None,
            causes if causes.is_empty() => "the rubric changed".into(),
            causes => format!("{causes} changed"),
        };
        for (ids, word) in [(passed, "passed"), (failed, "failed")] {
            why.extend((!ids.is_empty()).then(|| format!("; now {word}: {ids}")));
        }
        Some(why)
    }

    fn causes(&self, old: &Record) -> impl Iterator<Item = &'static str> {
        let (now, then) = (&self.basis, &old.basis);
        let (is_same_build, is_same_work) =
            (now.labcheck == then.labcheck, self.has_same_work_as(old));
        // Work in another language has other checks, though the lab is the same.
        let has_other_points = self.checks.iter().any(|(id, check)| match old.checks.get(id) {
            Some(was) => was.1 != check.1,
            None => is_same_work,
        }) || (is_same_work && self.checks.len() != old.checks.len());
        let causes = [
            (!is_same_work, "the work"),
            // Each build of labcheck has its own keys for a lab and a toolchain.
            (now.lab != then.lab && is_same_build, "the lab's checks"),
            ((now.lab == then.lab || !is_same_build) && has_other_points, "the lab's points"),
            (now.seed != then.seed, "the seed"),
            (now.runs != then.runs, "the number of runs"),
            (now.tools != then.tools && is_same_work && is_same_build, "the toolchain"),
            (!is_same_build, "labcheck's version"),
            (self.hand.checks != old.hand.checks, "the hand marks"),
            (self.hand.total != old.hand.total, "the override"),
            (
                self.penalty != old.penalty
                    && self.decided == old.decided
                    && self.max_score == old.max_score,
                "the late penalty",
            ),
        ];
        causes.into_iter().filter(|cause| cause.0).map(|cause| cause.1)
    }
}
