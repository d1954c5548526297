//! The names that a student's decisions are filed under in the log.
//!
//! Adding a roster can change the students' ids while the work stays the same. For example, a
//! Moodle download has work from group 7. The roster splits that into Ann (participant 8) and Al
//! (participant 31), and 8 is also the number of another group. Filed by student id, that group's
//! decisions would pass to Ann.
//!
//! So decisions on the work are filed under the id that the download gives it ("7"), which all
//! members share. Decisions for one member ("8 in 7"), or for someone whom only the roster has ("8
//! in the roster"), are filed under a name that no download has.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::decisions::{Current, Decision, Decisions, Subject};
use super::directory::Directory;
use super::{Class, Student};

/// As in "31 in 7", or "31 in the roster".
const ID_SEPARATOR: &str = " in ";

#[derive(Default)]
pub struct Ledgers {
    /// The name for decisions on this student alone. It equals `work` unless they are in a group.
    pub own: String,
    /// The name for decisions on the work, which a group's members share.
    pub work: String,
    /// Names in the log that no student has now, but that match this student by id, alias or name.
    former: Vec<String>,
}

impl Ledgers {
    fn of(student: &Student) -> Ledgers {
        let own = match &student.sender {
            Some(sender) => format!("{}{ID_SEPARATOR}{sender}", student.id),
            None if student.id_from_roster => format!("{}{ID_SEPARATOR}the roster", student.id),
            None => student.id.clone(),
        };
        Ledgers {
            work: student.sender.clone().unwrap_or_else(|| own.clone()),
            own,
            former: Vec::new(),
        }
    }

    /// Each student's ledgers by student id, and the ids in the log that match no student.
    pub fn of_class(
        class: &Class,
        decisions: &Decisions,
    ) -> (HashMap<String, Ledgers>, Vec<String>) {
        let mut all: Vec<Ledgers> = class.students.iter().map(Ledgers::of).collect();
        let in_use: HashSet<String> =
            all.iter().flat_map(Ledgers::names).map(String::from).collect();
        let (mut directory, mut unclaimed) = (None, Vec::new());
        for name in decisions.students().filter(|name| !in_use.contains(*name)) {
            let directory = directory.get_or_insert_with(|| Directory::of(&class.students));
            let id = name.rsplit_once(ID_SEPARATOR).map_or(&**name, |(id, _)| id);
            match [name, id]
                .into_iter()
                .find(|it| !directory.lacks(it))
                .map(|it| directory.find(it))
            {
                Some(Ok(place)) => all[place].former.push(name.clone()),
                _ => unclaimed.push(id.to_string()),
            }
        }
        (class.students.iter().map(|it| it.id.clone()).zip(all).collect(), unclaimed)
    }

    /// In order of precedence: for each subject, only the first name that has a decision counts.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let work = Some(&self.work).filter(|work| **work != self.own);
        [&self.own].into_iter().chain(work).chain(&self.former).map(String::as_str)
    }

    pub fn current<'a>(&self, decisions: &'a Decisions, subject: &Subject) -> Vec<Current<'a>> {
        let mut each = self.names().map(|name| decisions.current(Some(name), subject));
        each.find(|current| !current.is_empty()).unwrap_or_default()
    }

    pub fn subjects<'a>(&self, decisions: &'a Decisions) -> BTreeSet<&'a Subject> {
        self.names().flat_map(|name| decisions.subjects(Some(name))).collect()
    }

    pub fn history<'a>(&self, decisions: &'a Decisions) -> Vec<&'a Decision> {
        let mut seen = HashSet::new();
        self.names()
            .flat_map(|name| decisions.history(Some(name)))
            .filter(|it| seen.insert(&it.id))
            .collect()
    }
}
