//! A class: who is in it, what each student handed in and when, and what each has earned.
//!
//! Marking has two steps. [`examine`] runs programs and keeps their findings in a [`Store`].
//! [`MarkBook`] then works out marks from what was kept, so shards, regrades, hand marks and the
//! marking page all end in the same code.

mod conflict;
mod decided;
pub mod decisions;
mod directory;
mod download;
mod examine;
mod graded;
mod groups;
mod hand;
mod history;
mod join;
mod lateness;
mod ledgers;
mod mark_book;
mod matching;
pub mod moment;
mod old_folder;
mod readable;
mod remarks;
mod roster;
mod shard;
pub mod sheet;
pub mod similar;
pub mod standing;
mod store;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

pub use conflict::{Choice, Conflict};
pub use decided::Note;
pub use directory::{name_keys, words};
pub use download::{Download, Layout};
pub use examine::{Examiner, Outcomes, this_build};
pub use graded::Graded;
pub use history::Change;
pub use join::join;
pub use lateness::{Deadline, Late, Penalty, Share};
pub use ledgers::Ledgers;
pub use mark_book::{MarkBook, Marked};
pub use moment::Moment;
pub use roster::Roster;
pub use shard::{Manifest, Shard};
pub use standing::Standing;
pub use store::{Store, read_json};

use crate::result::Points;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Class {
    pub layout: Layout,
    /// The assignment's title, where the download gives it.
    pub title: Option<String>,
    /// That of the download's own sheet of grades, which its upload must have too.
    #[serde(default)]
    pub separator: Option<u8>,
    /// In the order of every report.
    pub students: Vec<Student>,
    /// Entries of the download that belong to nobody.
    pub strays: Vec<String>,
    /// What the instructor should know, though it holds back no mark.
    pub notices: Vec<String>,
    pub roster: Option<Roster>,
    pub penalty: Option<Penalty>,
    pub column: GradebookColumn,
    /// Work that earns nothing for logic stays out of the upload until a person has seen it.
    #[serde(default)]
    pub hold_zeros: bool,
}

/// Where the marks go in the gradebook, as far as the instructor has said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GradebookColumn {
    pub item: Option<String>,
    pub out_of: Option<Points>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Student {
    /// Unique in the class: the LMS's id, or the entry's name without its extension.
    pub id: String,
    pub name: String,
    /// The id as a file name that is safe and unique on every file system.
    pub file: String,
    /// Logins, addresses and numbers by which a sheet may also name this student.
    pub aliases: Vec<String>,
    /// The student's folder in the LMS's own layout, which feedback goes back in.
    pub folder: Option<String>,
    /// In Canvas, the file that feedback is attached to.
    #[serde(default)]
    pub attachment: Option<Attachment>,
    /// The group that handed the work in. Each member has a row, with the same work.
    #[serde(default)]
    pub group: Option<String>,
    /// For a member of a group, the id that the download gives the group's work.
    #[serde(default)]
    pub sender: Option<String>,
    /// In Gradescope, the key of a submission that this student handed in together with others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint_submission: Option<String>,
    /// The student's place among the roster's rows.
    pub row: Option<usize>,
    /// The id is the roster's and not the download's, so the LMS may not know it.
    pub id_from_roster: bool,
    pub handed_in: Option<Moment>,
    /// The LMS calls the work late, and gives no time.
    pub flagged_late: bool,
    pub late: Option<Late>,
    /// Reasons for a person to look. They may name other students, so no student sees them.
    pub attention: Vec<String>,
    /// What lateness costs, where the rule is not known but an earlier run's result is.
    #[serde(skip)]
    known_penalty: Option<Points>,
    #[serde(skip)]
    work: download::Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// `<name>_<user id>_<file id>_`, as in the download.
    pub prefix: String,
    pub name: String,
}

impl Student {
    pub fn new(id: &str, name: &str) -> Student {
        Student { id: id.to_string(), name: name.to_string(), ..Student::default() }
    }

    /// How late the work was, or nothing if it was on time.
    pub fn lateness(&self) -> String {
        match &self.late {
            Some(late) => late.by(),
            None if self.flagged_late => "yes".into(),
            None => String::new(),
        }
    }

    /// What a search is matched against: the name and the id as sheets match them, and in ASCII.
    pub fn search_key(&self) -> String {
        let mut key = words(&format!("{} {}", self.name, self.id));
        let in_ascii = words(&deunicode::deunicode(&self.name));
        key.extend(Vec::from_iter(in_ascii.into_iter().filter(|word| !key.contains(word))));
        key.join(" ")
    }

    /// The student's page, within the output folder.
    pub fn page(&self) -> String {
        format!("{}/{}.html", Store::PAGES, self.file)
    }

    /// The name, with the id if that says more.
    pub fn label(&self) -> String {
        if self.name == self.id { self.id.clone() } else { format!("{} ({})", self.name, self.id) }
    }
}

impl Class {
    /// Puts the students in order and names their files, once nobody is left to add.
    pub fn settle(&mut self) {
        self.students.sort_by_cached_key(|s| (directory::words(&s.name), s.id.clone()));
        let mut taken = HashSet::new();
        for student in &mut self.students {
            student.file = file_name(&student.id, &mut taken);
        }
    }
}

fn file_name(id: &str, taken: &mut HashSet<String>) -> String {
    let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let name: String = id.trim_start_matches('-').chars().map(safe).take(40).collect();
    let lower = name.to_lowercase();
    let device = ["con", "prn", "aux", "nul", "com", "lpt"]
        .contains(&lower.trim_end_matches(|c: char| c.is_ascii_digit()));
    if name == id && !device && taken.insert(lower) {
        return name;
    }
    // No plain name holds a dot, so these cannot collide with one.
    format!("{name}.{}", &blake3::hash(id.as_bytes()).to_hex()[..10])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_stay_in_their_folder_and_apart_on_any_file_system() {
        let mut taken = HashSet::new();
        let ids = ["alice", "Alice", "../x", "__/x", "nul", "-rf", "Иван", &"é".repeat(300)];
        let names = ids.map(|id| file_name(id, &mut taken));
        assert_eq!((names[0].as_str(), names[6].as_str()), ("alice", "Иван"));
        assert_eq!(names.iter().map(|name| name.to_lowercase()).collect::<HashSet<_>>().len(), 8);
        for name in names {
            assert!(!name.contains('/') && !name.starts_with(['.', '-']), "{name}");
            assert!(name != "nul" && name.len() < 200, "{name}");
        }
    }
}
