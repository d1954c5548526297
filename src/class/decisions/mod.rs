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

/// The keys that remarks are given, in turn.
const KEYS: &str = "1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ";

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
    /// A name of [`super::Ledgers`], which is usually an id, or `None` for the whole class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    /// The code of the student's work that the marker saw.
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
pub fn random_word() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::Internal(error.to_string()))?;
    Ok(text::hex(&bytes).replace(' ', ""))
}

/// An edit that nothing has replaced.
#[derive(Clone, Copy)]
pub struct Current<'a> {
    /// The decision's place in this folder's log.
    pub place: usize,
    pub decision: &'a Decision,
    pub edit: &'a Edit,
}

#[derive(Default)]
struct Slot {
    /// Each the place of a decision and of its edit, the latest last.
    current: Vec<(usize, usize)>,
    replaced: HashSet<String>,
    /// The place of the first decision on the subject.
    first: usize,
}

/// What has been decided for one student, or for the class.
#[derive(Default)]
struct Ledger {
    slots: BTreeMap<Subject, Slot>,
    places: Vec<usize>,
}

pub struct Decisions {
    log: Log,
    all: Vec<Decision>,
    places: HashMap<String, usize>,
    class: Ledger,
    students: BTreeMap<String, Ledger>,
}

impl Decisions {
    pub const FILE: &str = "decisions.jsonl";

    /// A file that does not exist holds none.
    pub fn read(path: &Path) -> Result<Decisions> {
        let (all, places, class, students) = Default::default();
        let mut decisions = Decisions { log: Log::at(path), all, places, class, students };
        for decision in decisions.log.read_on()?.unwrap_or_default() {
            decisions.take_in(decision);
        }
        Ok(decisions)
    }

    /// Takes in what has been written since. False if the file has been replaced by another, which
    /// must then be read from its start.
    pub fn catch_up(&mut self) -> Result<bool> {
        let Some(new) = self.log.read_on()? else { return Ok(false) };
        new.into_iter().for_each(|decision| self.take_in(decision));
        Ok(true)
    }

    /// Puts them on the disk, unless they are there already, and gives how many were not.
    /// [`Decisions::catch_up`] then takes them in.
    pub fn save(&self, mut new: Vec<Decision>) -> Result<usize> {
        new.retain(|decision| !self.places.contains_key(&decision.id));
        self.log.append(&new).map(|()| new.len())
    }

    fn take_in(&mut self, decision: Decision) {
        let place = self.all.len();
        if *self.places.entry(decision.id.clone()).or_insert(place) != place {
            return;
        }
        self.all.push(decision);
        let (all, decision) = (&self.all, &self.all[place]);
        for (at, edit) in decision.edits.iter().enumerate() {
            let ledger = match &edit.student {
                Some(id) => self.students.entry(id.clone()).or_default(),
                None => &mut self.class,
            };
            ledger.places.extend((ledger.places.last() != Some(&place)).then_some(place));
            let first = Slot { first: place, ..Slot::default() };
            let Slot { current, replaced, .. } =
                ledger.slots.entry(edit.subject.clone()).or_insert(first);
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
        self.places.get(id).map(|place| &self.all[*place])
    }

    /// The names under which anything has been decided for a student.
    pub fn students(&self) -> impl Iterator<Item = &String> {
        self.students.keys()
    }

    fn ledger(&self, student: Option<&str>) -> Option<&Ledger> {
        student.map_or(Some(&self.class), |id| self.students.get(id))
    }

    /// The oldest first.
    pub fn history(&self, student: Option<&str>) -> impl Iterator<Item = &Decision> + use<'_> {
        self.ledger(student).into_iter().flat_map(|it| &it.places).map(|place| &self.all[*place])
    }

    /// Every subject that has ever been decided for the student, or for the class.
    pub fn subjects(&self, student: Option<&str>) -> impl Iterator<Item = &Subject> + use<'_> {
        self.ledger(student).into_iter().flat_map(|ledger| ledger.slots.keys())
    }

    /// The latest last.
    pub fn current(&self, student: Option<&str>, subject: &Subject) -> Vec<Current<'_>> {
        let slot = self.ledger(student).and_then(|ledger| ledger.slots.get(subject));
        let current = |&(place, at): &(usize, usize)| {
            let decision = &self.all[place];
            Current { place, decision, edit: &decision.edits[at] }
        };
        slot.into_iter().flat_map(|slot| &slot.current).map(current).collect()
    }

    /// In a conflict, the latest.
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

    /// Each with its id, the oldest first. Where two markers gave one key to two remarks, the one
    /// that this folder had first keeps it.
    pub fn remarks(&self) -> Vec<(&str, Remark)> {
        let mut slots = Vec::from_iter(&self.class.slots);
        slots.sort_by_key(|(_, slot)| slot.first);
        let remarks = slots.into_iter().filter_map(|(subject, _)| match subject {
            Subject::Remark { id } => Some((id.as_str(), self.remark(id)?.clone())),
            _ => None,
        });
        let (mut remarks, mut taken) = (Vec::from_iter(remarks), HashSet::new());
        for (_, remark) in &mut remarks {
            remark.key = remark.key.filter(|key| KEYS.contains(*key) && taken.insert(*key));
        }
        for (_, remark) in &mut remarks {
            remark.key = remark.key.or_else(|| KEYS.chars().find(|key| taken.insert(*key)));
        }
        remarks
    }

    pub fn free_key(&self) -> Option<char> {
        let remarks = self.remarks();
        KEYS.chars().find(|key| remarks.iter().all(|(_, remark)| remark.key != Some(*key)))
    }
}

#[cfg(test)]
mod tests;
