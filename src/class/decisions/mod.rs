//! What people decide on the marking page, as a log that only grows.
//!
//! Each edit names the decisions that it replaces: those that its marker had seen. What nobody has
//! replaced is current. So if Ana and Ben both change a mark of 3, to 4 and to 5, both are current,
//! and that is a conflict until a third decision replaces the two. This holds for two tabs, two
//! processes and two copies of a folder alike, and in whatever order their logs are joined.

mod log;
mod subject;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::result::FORMAT;
use crate::text;
use log::Log;
pub use subject::{Offset, Place, Remark, Ruling, Subject, Value};

/// The keyboard shortcuts that new remarks are given, in this order.
const REMARK_KEYS: &str = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// One line of the log: all that one action changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    format: u32,
    pub id: String,
    pub lab: String,
    pub by: String,
    pub at: Timestamp,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    /// The name that the edit is filed under, which is usually the student's id: see
    /// [`super::Ledgers`]. `None` for the whole class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    /// The work code (a short digest) of the student's work that the marker saw.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub work: String,
    pub subject: Subject,
    /// `None` takes the subject's value away.
    pub value: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// What `hand-marks.csv` had for the subject, if the marker saw that and chose otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub over_sheet: Option<Value>,
}

impl Edit {
    pub fn of_class(subject: Subject, value: Option<Value>) -> Edit {
        let (work, replaces) = Default::default();
        Edit { student: None, work, subject, value, replaces, over_sheet: None }
    }
}

impl Decision {
    /// Of two decisions with one id, the second is passed over.
    pub fn new(id: String, lab: &str, by: &str, edits: Vec<Edit>) -> Decision {
        Decision { format: FORMAT, id, lab: lab.into(), by: by.into(), at: Timestamp::now(), edits }
    }

    /// As in "ana, 14 Sep 21:58", in this machine's time zone.
    pub fn signature(&self) -> String {
        format!("{}, {}", self.by, super::moment::brief(self.at))
    }
}

/// 128 bits that nobody can guess, in hexadecimal.
pub fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::Internal(error.to_string()))?;
    Ok(text::hex(&bytes).replace(' ', ""))
}

/// An edit that nothing has replaced.
#[derive(Clone, Copy)]
pub struct Current<'a> {
    /// The decision's index in this folder's log.
    pub place: usize,
    pub decision: &'a Decision,
    pub edit: &'a Edit,
}

#[derive(Default)]
struct SubjectState {
    /// The edits that nothing has replaced, oldest first. Each is the decision's index in the log
    /// and the edit's index in that decision.
    current: Vec<(usize, usize)>,
    /// The ids of the decisions that an edit of this subject has replaced.
    replaced: HashSet<String>,
    /// The index in the log of the first decision on the subject.
    first: usize,
}

/// What has been decided for one student, or for the class.
#[derive(Default)]
struct Ledger {
    subjects: BTreeMap<Subject, SubjectState>,
    /// The index in the log of each decision that has an edit here.
    indices: Vec<usize>,
}

pub struct Decisions {
    log: Log,
    all: Vec<Decision>,
    index_by_id: HashMap<String, usize>,
    class: Ledger,
    students: BTreeMap<String, Ledger>,
}

impl Decisions {
    pub const FILE: &str = "decisions.jsonl";

    /// A file that does not exist holds none.
    pub fn read(path: &Path) -> Result<Decisions> {
        let (all, index_by_id, class, students) = Default::default();
        let mut decisions = Decisions { log: Log::at(path), all, index_by_id, class, students };
        for decision in decisions.log.read_new()?.unwrap_or_default() {
            decisions.add_to_index(decision);
        }
        Ok(decisions)
    }

    /// Reads the decisions that have been written since the last read. False if the file has been
    /// replaced by another, which must then be read from its start.
    pub fn catch_up(&mut self) -> Result<bool> {
        let Some(new) = self.log.read_new()? else { return Ok(false) };
        new.into_iter().for_each(|decision| self.add_to_index(decision));
        Ok(true)
    }

    /// Appends the decisions that the log does not have yet, and returns how many those were. They
    /// show in `self` only after [`Decisions::catch_up`].
    pub fn save(&self, mut new: Vec<Decision>) -> Result<usize> {
        new.retain(|decision| !self.index_by_id.contains_key(&decision.id));
        self.log.append(&new).map(|()| new.len())
    }

    fn add_to_index(&mut self, decision: Decision) {
        let place = self.all.len();
        if *self.index_by_id.entry(decision.id.clone()).or_insert(place) != place {
            return;
        }
        self.all.push(decision);
        let (all, decision) = (&self.all, &self.all[place]);
        for (at, edit) in decision.edits.iter().enumerate() {
            let ledger = match &edit.student {
                Some(id) => self.students.entry(id.clone()).or_default(),
                None => &mut self.class,
            };
            ledger.indices.extend((ledger.indices.last() != Some(&place)).then_some(place));
            let first = SubjectState { first: place, ..SubjectState::default() };
            let SubjectState { current, replaced, .. } =
                ledger.subjects.entry(edit.subject.clone()).or_insert(first);
            replaced.extend(edit.replaces.iter().cloned());
            current.push((place, at));
            current.retain(|(place, _)| !replaced.contains(&all[*place].id));
            current.sort_by_key(|&(place, at)| (all[place].at, &all[place].id, at));
        }
    }

    pub fn all(&self) -> &[Decision] {
        &self.all
    }

    pub fn by_id(&self, id: &str) -> Option<&Decision> {
        self.index_by_id.get(id).map(|place| &self.all[*place])
    }

    /// The names under which anything has been decided for a student.
    pub fn students(&self) -> impl Iterator<Item = &String> {
        self.students.keys()
    }

    fn ledger(&self, student: Option<&str>) -> Option<&Ledger> {
        student.map_or(Some(&self.class), |id| self.students.get(id))
    }

    /// Every decision for the student, or for the class, oldest first.
    pub fn history(&self, student: Option<&str>) -> impl Iterator<Item = &Decision> + use<'_> {
        self.ledger(student).into_iter().flat_map(|it| &it.indices).map(|place| &self.all[*place])
    }

    /// Every subject that has ever been decided for the student, or for the class.
    pub fn subjects(&self, student: Option<&str>) -> impl Iterator<Item = &Subject> + use<'_> {
        self.ledger(student).into_iter().flat_map(|ledger| ledger.subjects.keys())
    }

    /// The subject's edits that nothing has replaced, oldest first.
    pub fn current(&self, student: Option<&str>, subject: &Subject) -> Vec<Current<'_>> {
        let state = self.ledger(student).and_then(|ledger| ledger.subjects.get(subject));
        let current = |&(place, at): &(usize, usize)| {
            let decision = &self.all[place];
            Current { place, decision, edit: &decision.edits[at] }
        };
        state.into_iter().flat_map(|state| &state.current).map(current).collect()
    }

    /// The subject's current value. In a conflict, that of the latest edit.
    pub fn value(&self, student: Option<&str>, subject: &Subject) -> Option<&Value> {
        self.current(student, subject).last()?.edit.value.as_ref()
    }

    pub fn remark(&self, id: &str) -> Option<&Remark> {
        match self.value(None, &Subject::Remark { id: id.into() })? {
            Value::Remark(remark) => Some(remark),
            _ => None,
        }
    }

    pub fn ruling(&self, subject: &Subject) -> Option<&Ruling> {
        match self.value(None, subject)? {
            Value::Ruling(ruling) => Some(ruling),
            _ => None,
        }
    }

    /// Every remark with its id, oldest first. If two remarks have the same shortcut key, the one
    /// that came first in this folder's log keeps it, and the other gets a free one.
    pub fn remarks(&self) -> Vec<(&str, Remark)> {
        let mut subjects = Vec::from_iter(&self.class.subjects);
        subjects.sort_by_key(|(_, state)| state.first);
        let remarks = subjects.into_iter().filter_map(|(subject, _)| match subject {
            Subject::Remark { id } => Some((id.as_str(), self.remark(id)?.clone())),
            _ => None,
        });
        let (mut remarks, mut taken) = (Vec::from_iter(remarks), HashSet::new());
        for (_, remark) in &mut remarks {
            remark.key = remark.key.filter(|key| REMARK_KEYS.contains(*key) && taken.insert(*key));
        }
        for (_, remark) in &mut remarks {
            remark.key = remark.key.or_else(|| REMARK_KEYS.chars().find(|key| taken.insert(*key)));
        }
        remarks
    }

    pub fn free_key(&self) -> Option<char> {
        let remarks = self.remarks();
        REMARK_KEYS.chars().find(|key| remarks.iter().all(|(_, remark)| remark.key != Some(*key)))
    }
}

#[cfg(test)]
mod tests;
