//! Makes each result's record for the history, and uses the history to tell which version of the
//! work a row of the sheet was filled in for.

use super::{MarkBook, Marked, before_penalty};
use crate::class::decided::Decided;
use crate::class::decisions::{Subject, Value};
use crate::class::examine::Examined;
use crate::class::hand::HandMarks;
use crate::class::history::{Change, Record};
use crate::class::{Store, Student};
use crate::error::Result;
use crate::result::{Marks, Points};
use crate::text;

impl MarkBook {
    pub(super) fn record(
        &self,
        student: &Student,
        examined: &Examined,
        marks: &Marks,
        decided: &Decided,
    ) -> Record {
        let rule = self.graded.class.penalty.zip(student.late.as_ref());
        let penalty =
            rule.map(|(rule, late)| rule.cost(late, marks.max_score)).or(student.known_penalty);
        let penalty = penalty.filter(|_| decided.total.is_none()).unwrap_or_default();
        let hand = self.row(student);
        let offsets = decided.offsets.values().filter(|it| !it.is_zero()).map(|it| it.to_string());
        let on_page = decided.total.filter(|_| decided.total != hand.total);
        Record {
            score: before_penalty(marks, decided) - penalty,
            max_score: marks.max_score,
            penalty,
            basis: examined.basis.clone(),
            checks: marks
                .checks
                .iter()
                .map(|c| (c.id.clone(), (c.verdict.status, c.max_score)))
                .collect(),
            marked_on: self.marked_on(student, examined),
            work: Some(examined.work_code()),
            by_hand: decided.checks.clone(),
            decided: on_page.iter().map(Points::to_string).chain(offsets).collect(),
            hand,
        }
    }

    /// The code of the work that the student's row of the sheet was filled in for.
    pub(in crate::class) fn marked_on(&self, student: &Student, examined: &Examined) -> String {
        let (row, old) = (self.row(student), self.history.students.get(&student.id));
        let is_unchanged = |old: &Record| {
            let HandMarks { checks, total, reviewed, .. } = &old.hand;
            !old.hand.is_blank()
                && (checks, total, reviewed) == (&row.checks, &row.total, &row.reviewed)
        };
        match old {
            _ if row.is_blank() || row.work == examined.work_code() => examined.work_code(),
            // An earlier labcheck left typed answers out of the work code. A row with that older
            // code is still for the current work if the files are the same.
            Some(old)
                if old.work.is_none()
                    && old.marked_on == examined.basis.work_code()
                    && (row.work == old.marked_on || is_unchanged(old)) =>
            {
                examined.work_code()
            }
            // With no code of its own, a row is for the work that there was when it was last empty.
            Some(old) if row.work.is_empty() || is_unchanged(old) => old.marked_on.clone(),
            _ if row.work.is_empty() => examined.work_code(),
            _ => row.work,
        }
    }

    /// Whether the student's row of the sheet has this cell, or has ever had it.
    pub(in crate::class) fn has_had(&self, student: &Student, cell: &(Subject, Value)) -> bool {
        let past = self.history.past_cells.get(&student.id);
        self.row(student).cells().contains(cell)
            || past.is_some_and(|past| past.contains(&hash_of(cell)))
    }

    /// Adds the result to the history, and returns what changed. Students move between shards as
    /// the class grows, so in a shard a student who is new is not reported as a change.
    pub fn record_in_history(
        &mut self,
        student: &Student,
        marked: &Marked,
        is_shard: bool,
    ) -> Option<Change> {
        for cell in self.row(student).cells() {
            self.history.past_cells.entry(student.id.clone()).or_default().insert(hash_of(&cell));
        }
        self.history.update(&student.id, marked.record.clone(), !self.is_new && !is_shard)
    }

    /// Call this after the reports are written, so that a run that is cut short lists the same
    /// changes when it is run again.
    pub fn write_history(mut self, store: &Store) -> Result<()> {
        let students = self.graded.class.students.iter();
        self.history.names.extend(students.map(|it| (it.id.clone(), it.name.clone())));
        self.history.write(store)
    }
}

fn hash_of(cell: &(Subject, Value)) -> u64 {
    text::hash(serde_json::to_vec(cell).unwrap_or_default())
}
