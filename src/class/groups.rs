//! A group hands in once. Each member that the roster names gets a row with that work.

use std::collections::HashSet;

use super::directory::{Index, id_key, words};
use super::roster::Person;
use super::{Class, Layout, Student};
use crate::text;

fn key(group: &str) -> String {
    words(group).concat()
}

impl Class {
    pub(super) fn split_groups(&mut self, people: &[Person]) {
        let mut groups = Index::default();
        for (place, person) in people.iter().enumerate() {
            groups.add([key(&person.group)], place);
        }
        let of_sender = self.groups_of_senders(people);
        let (mut members, mut alone, mut senders) = (Vec::new(), Vec::new(), Vec::new());
        for (student, of_sender) in std::mem::take(&mut self.students).into_iter().zip(of_sender) {
            let mut group = groups.get(&key(&student.name));
            if group.is_empty() {
                group = groups.get(&of_sender);
                senders.extend((group.len() > 1).then(|| people[group[0]].group.clone()));
            }
            members.extend(group.iter().map(|&place| student.for_member(&people[place])));
            alone.extend(group.is_empty().then_some(student));
        }
        let mut ids = HashSet::new();
        for mut student in alone.into_iter().chain(members) {
            if !ids.insert(student.id.clone()) {
                student.attention.push("This student has other work in the download too.".into());
                student.id = format!("{} (group)", student.id);
            }
            self.students.push(student);
        }
        if !senders.is_empty() {
            self.notices.push(format!(
                "One member's files were marked for all of {}. If the work was not done in groups, \
                 take the roster's column of groups out.",
                text::list(senders, "and")
            ));
        }
    }

    /// Canvas files a group's work under the id of the member who sent it. For each student in the
    /// download, this returns the key of their group in the roster. If two members of any group
    /// both have work, the assignment was not done in groups, and every key is empty.
    fn groups_of_senders(&self, people: &[Person]) -> Vec<String> {
        let mut ids = Index::default();
        for (place, person) in people.iter().enumerate().filter(|_| self.layout == Layout::Canvas) {
            ids.add([id_key(person.id())], place);
        }
        let group = |student: &Student| match ids.get(&id_key(&student.id))[..] {
            [only] => key(&people[only].group),
            _ => String::new(),
        };
        let mut keys: Vec<String> = self.students.iter().map(group).collect();
        let mut seen = HashSet::new();
        if !keys.iter().all(|key| key.is_empty() || seen.insert(key)) {
            keys.fill(String::new());
        }
        keys
    }
}

impl Student {
    fn for_member(&self, person: &Person) -> Student {
        Student {
            id: person.id().to_string(),
            name: person.name.clone(),
            group: Some(person.group.clone()),
            sender: Some(self.id.clone()),
            row: Some(person.row),
            id_from_roster: true,
            ..self.clone()
        }
    }
}
