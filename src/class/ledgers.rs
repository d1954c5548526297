//! The names that a student's decisions are filed under in the log.
//!
//! A roster can change who is in the class while the work stays the same: Moodle's group 7 becomes
//! Ann and Al, and Ann is participant 8, which is also another group's number. So decisions on work
//! are filed under the id that the download gives it, which every member then shares. Those for one
//! member, or for someone whom only the roster has, are filed under a name that no download has.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::decisions::{Current, Decision, Decisions, Subject};
use super::directory::Directory;
use super::{Class, Student};

/// As in "31 in 7", or "31 in the roster".
const WITHIN: &str = " in ";

#[derive(Default)]
pub struct Ledgers {
    /// For what is this student's alone. It is `work` too, unless they are in a group.
    pub own: String,
    pub work: String,
    /// Names that nobody has any more, and that a sheet would take for this student's.
    former: Vec<String>,
}

impl Ledgers {
    fn of(student: &Student) -> Ledgers {
        let own = match &student.sender {
            Some(sender) => format!("{}{WITHIN}{sender}", student.id),
            None if student.id_from_roster => format!("{}{WITHIN}the roster", student.id),
            None => student.id.clone(),
        };
        Ledgers {
            work: student.sender.clone().unwrap_or_else(|| own.clone()),
            own,
            former: Vec::new(),
        }
    }

    /// Each student's, by their id, and the names in the log that are nobody's.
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
            let id = name.rsplit_once(WITHIN).map_or(&**name, |(id, _)| id);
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

    /// On any one subject, the first of these that has a decision hides the rest.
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
