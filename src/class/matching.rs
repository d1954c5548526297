//! Joins a roster to a download. A match is made only when it is the only one on both sides.

use std::collections::{BTreeSet, HashSet};

use super::directory::{Index, id_key, name_keys, words};
use super::roster::Person;
use super::{Class, Layout, Roster, Student};
use crate::error::Result;
use crate::text;

impl Class {
    pub fn apply_roster(&mut self, roster: Roster) -> Result<()> {
        let people = roster.people()?;
        let by_lms_id = roster.source == Some(self.layout) && self.layout != Layout::Brightspace;
        self.split_groups(&people);
        let candidates = candidates(self.layout, by_lms_id, &self.students, &people);
        let mut claims = vec![0; people.len()];
        for person in candidates.iter().flatten() {
            claims[*person] += 1;
        }
        let mut strangers = Vec::new();
        for (student, candidates) in self.students.iter_mut().zip(candidates) {
            match candidates[..] {
                [] => strangers.push(student.label()),
                [only] if claims[only] == 1 => student.enrol(&people[only]),
                _ => {
                    let number = |person: &usize| roster.sheet.rows[people[*person].row].number;
                    student.attention.push(format!(
                        "The roster cannot tell who this is: row {} of {} could be theirs or \
                         another student's. Put {} in a `Download ID` column of the right row.",
                        text::list(candidates.iter().map(number), "or"),
                        roster.sheet.name,
                        student.id
                    ));
                }
            }
        }
        if !strangers.is_empty() {
            self.notices.push(format!(
                "Not on the roster: {}. If one is there under another name, put their id in a \
                 `Download ID` column of that row.",
                text::list(strangers, "and")
            ));
        }
        self.add_absent(&roster, people.iter().zip(&claims));
        self.roster = Some(roster);
        Ok(())
    }

    /// Gives a row to everyone on the roster whom no work was matched to.
    fn add_absent<'a>(
        &mut self,
        roster: &Roster,
        people: impl Iterator<Item = (&'a Person, &'a usize)>,
    ) {
        let enrolled: HashSet<usize> = self.students.iter().flat_map(|s| s.row).collect();
        let mut taken: HashSet<String> = self.students.iter().map(|s| s.id.clone()).collect();
        for (person, claims) in people.filter(|(person, _)| !enrolled.contains(&person.row)) {
            let number = roster.sheet.rows[person.row].number;
            let mut student = Student::new(person.id(), person.id());
            if !taken.insert(student.id.clone()) {
                student.id = format!("{} (row {number})", student.id);
            }
            student.id_from_roster = true;
            student.enrol(person);
            if *claims > 0 {
                student.attention.push(
                    "Work under this name could not be matched to the roster, and may be theirs."
                        .into(),
                );
            }
            self.students.push(student);
        }
    }
}

impl Person {
    pub(super) fn id(&self) -> &str {
        let ids = [&self.lms_id].into_iter().chain(&self.ids);
        ids.into_iter().find(|id| !id.is_empty()).unwrap_or(&self.name)
    }
}

impl Student {
    fn enrol(&mut self, person: &Person) {
        self.row = Some(person.row);
        self.aliases.extend(person.ids.iter().cloned());
        if !person.name.is_empty() {
            self.name = person.name.clone();
        }
    }
}

/// For each student, the indices of the people who could be them. The first of these that gives
/// anyone is used: a group member's own row, the `Download ID` column, another id, the name.
fn candidates(
    layout: Layout,
    by_lms_id: bool,
    students: &[Student],
    people: &[Person],
) -> Vec<Vec<usize>> {
    let (mut download_ids, mut ids, mut names) = <(Index, Index, Index)>::default();
    for (place, person) in people.iter().enumerate() {
        if !person.download_id.is_empty() {
            download_ids.add([id_key(&person.download_id)], place);
        } else if by_lms_id {
            ids.add([id_key(&person.lms_id)], place);
        } else {
            ids.add(person.ids.iter().chain([&person.name]).map(|id| id_key(id)), place);
            names.add(name_keys(&person.name), place);
        }
    }
    let by_id = |student: &Student| -> Vec<usize> {
        let keys: Vec<&str> = match layout {
            // Brightspace's and Moodle's ids are internal, and could equal someone else's student
            // number. Some Brightspace sites put a login before the name, so that word is tried.
            Layout::Brightspace => student.name.split_whitespace().take(1).collect(),
            Layout::Moodle if !by_lms_id => Vec::new(),
            _ => student.aliases.iter().chain([&student.id]).map(String::as_str).collect(),
        };
        // A Moodle group's number can equal a participant's, and a first name can equal a login.
        let needs_name = matches!(layout, Layout::Moodle | Layout::Brightspace);
        let found: BTreeSet<usize> = keys.iter().flat_map(|key| ids.get(&id_key(key))).collect();
        let fits = |place: &usize| !needs_name || holds_name(layout, student, &people[*place]);
        found.into_iter().filter(fits).collect()
    };
    let mut found: Vec<Vec<usize>> = students
        .iter()
        .map(|student| match download_ids.get(&id_key(&student.id)) {
            _ if student.group.is_some() => {
                Vec::from_iter(people.binary_search_by_key(&student.row, |it| Some(it.row)))
            }
            rows if rows.is_empty() => by_id(student),
            rows => rows,
        })
        .collect();
    let claimed: HashSet<usize> = found.iter().flatten().copied().collect();
    for (student, found) in students.iter().zip(&mut found).filter(|(_, found)| found.is_empty()) {
        *found = names.get(&words(&student.name).concat());
        found.retain(|place| !claimed.contains(place));
    }
    found
}

/// Whether the download's label for the student holds the person's name, where both are known.
fn holds_name(layout: Layout, student: &Student, person: &Person) -> bool {
    let label = words(&student.name);
    let label = &label[usize::from(layout == Layout::Brightspace).min(label.len())..];
    match words(&person.name) {
        name if name.is_empty() => layout == Layout::Moodle || label.len() > 1,
        name if layout == Layout::Moodle => {
            label == ["participant"] || name.iter().any(|word| label.contains(word))
        }
        name => name.iter().all(|word| label.contains(word)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::class::sheet::Sheet;

    fn with_roster(layout: Layout, students: &[(&str, &str)], roster: &str) -> Class {
        let students = students.iter().map(|(id, name)| Student::new(id, name)).collect();
        let mut class = Class { layout, students, ..Class::default() };
        let sheet = Sheet::parse("r.csv", roster.as_bytes(), &Roster::headings()).unwrap();
        class.apply_roster(Roster::of(sheet).unwrap()).unwrap();
        class
    }

    /// Each student as `id=row`, with `!` if a person must look.
    fn joined(layout: Layout, students: &[(&str, &str)], roster: &str) -> String {
        let class = with_roster(layout, students, roster);
        let shown = class.students.iter().map(|student| {
            let flag = if student.attention.is_empty() { "" } else { "!" };
            format!("{}={}{flag}", student.id, student.row.map_or("?".into(), |r| r.to_string()))
        });
        shown.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_name_matches_in_either_order_and_the_absent_are_added() {
        let roster = "Username,Last Name,First Name\n#jn,Núñez,José\n#bo,Ek,Bo\n";
        assert_eq!(joined(Layout::Brightspace, &[("7", "Jose Nunez")], roster), "7=0 bo=1");
    }

    #[test]
    fn one_name_on_two_rows_is_reported_until_the_roster_says_which() {
        let sam = [("7", "Sam Lee")];
        let roster = "Username,Name\nsl1,Sam Lee\nsl2,Sam Lee\n";
        assert_eq!(joined(Layout::Brightspace, &sam, roster), "7=?! sl1=0! sl2=1!");
        let told = "Username,Name,Download ID\nsl1,Sam Lee,\nsl2,Sam Lee,7\n";
        assert_eq!(joined(Layout::Brightspace, &sam, told), "7=1 sl1=0");
        assert_eq!(joined(Layout::Brightspace, &[("7", "sl2 Sam Lee")], roster), "7=1 sl1=0");
    }

    #[test]
    fn an_internal_number_or_a_first_name_never_matches_someone_elses_id() {
        let roster = "OrgDefinedId,Username,Name\n7,sam,Samira Ek\n8,sl,Sam Lee\n";
        assert_eq!(joined(Layout::Brightspace, &[("7", "Sam Lee")], roster), "7=1 sam=0");
    }

    #[test]
    fn a_gradebook_is_matched_by_id_alone() {
        let roster =
            "Student,ID,Section\n  Points Possible,,\n\"Lee, Sam\",2,A\n\"Student, Test\",9,A";
        assert_eq!(joined(Layout::Canvas, &[("1", "leesam")], roster), "1=? 2=1");
    }

    #[test]
    fn a_groups_work_goes_to_its_members_and_not_to_whoever_has_its_number() {
        let roster = "Identifier,Full name,Group,Grade,Last modified (grade)\n\
            Participant 88,Ann Ek,Red,,-\nParticipant 2,Bo Li,Blue,,-\nParticipant 3,Cy Oz,Blue,,-";
        assert_eq!(joined(Layout::Moodle, &[("88", "Blue")], roster), "2=1 3=2 88=0");
        assert_eq!(joined(Layout::Moodle, &[("88", "Green")], roster), "88=? 88 (row 2)=0 2=1 3=2");
    }

    #[test]
    fn one_members_files_in_canvas_are_the_groups_unless_the_others_handed_in_too() {
        let roster = "name,canvas_user_id,user_id,group_name\nAnn Ek,1,s1,Red\nBo Li,2,s2,Red\n\
            Cy Oz,3,s3,Blue\nDi Wu,4,s4,Blue";
        let sharers = |students: &[(&str, &str)]| {
            let class = with_roster(Layout::Canvas, students, roster);
            let shares = class.students.iter().filter(|student| student.group.is_some());
            shares.map(|student| student.id.clone()).collect::<String>()
        };
        assert_eq!(sharers(&[("1", "ekann"), ("4", "blue")]), "1234");
        assert_eq!(sharers(&[("1", "ekann"), ("2", "libo"), ("4", "wudi")]), "");
    }
}
