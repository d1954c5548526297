//! A class split over several machines, and put back together.
//!
//! A shard leaves its findings and a manifest. Merging gathers them, and marks are then worked
//! out exactly as in one run.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::examine::{Files, StoredFindings};
use super::{Class, Outcomes, Store, Student, store};
use crate::error::{Error, Result};
use crate::result::FORMAT;
use crate::submission::Submission;
use crate::text;

const FILE: &str = "shard.json";

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        numbers
            .map(|(index, count)| Shard { index, count })
            .filter(|shard| {
                (1..=shard.count).contains(&shard.index) && shard.count <= Shard::MAX_COUNT
            })
            .ok_or_else(|| {
                format!("a shard is I/N, from 1/N to N/N, with N up to {}", Shard::MAX_COUNT)
            })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 1, count: 1 };
    pub const MAX_COUNT: usize = 1000;

    /// Students are dealt out in turn, so shards differ in size by one at most.
    pub fn of(self, class: &Class) -> Vec<&Student> {
        class.students.iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

/// Written last, so a folder that has one holds a finished shard.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub labcheck: String,
    pub shard: Shard,
    /// The LAB argument, and its absolute path if it is a folder.
    pub lab: String,
    pub lab_folder: Option<String>,
    pub lab_name: String,
    pub verdict_key: String,
    pub seed: u64,
    pub runs: Option<u32>,
    /// The whole class, not only this shard's part.
    pub class: Class,
    pub outcomes: Outcomes,
}

impl Manifest {
    pub fn write(&self, store: &Store) -> Result<()> {
        store.write_json(FILE, self)
    }

    /// Called before a run, so that nobody merges an old shard in place of an unfinished one.
    pub fn withdraw(store: &Store) -> Result<()> {
        store.remove(FILE)
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    fn read(folder: &Path) -> Result<Manifest> {
        let manifest = store::read_json::<Manifest>(&folder.join(FILE));
        manifest.filter(|manifest| manifest.format == FORMAT).ok_or_else(|| {
            Error::Usage(format!(
                "{} holds no finished shard: its {FILE} is missing or damaged. Run `labcheck \
                 grade --shard` into it again.",
                folder.display()
            ))
        })
    }

    /// Without the build, which differs between machines of different kinds.
    fn version(&self) -> &str {
        self.labcheck.split('+').next().unwrap_or_default()
    }

    /// What makes two shards parts of different runs.
    fn difference(&self, other: &Manifest) -> Option<&'static str> {
        let class = |Manifest { class, .. }: &Manifest| {
            serde_json::to_vec(&(&class.students, class.penalty, &class.column, class.hold_zeros))
                .ok()
        };
        let differences = [
            ((&self.lab_name, &self.verdict_key) != (&other.lab_name, &other.verdict_key), "labs"),
            (self.version() != other.version(), "versions of labcheck"),
            (self.seed != other.seed, "seeds"),
            (self.runs != other.runs, "numbers of runs"),
            (self.shard.count != other.shard.count, "splits of the class"),
            (class(self) != class(other), "downloads, rosters, deadlines or options"),
        ];
        differences.into_iter().find(|(differs, _)| *differs).map(|(_, what)| what)
    }

    /// One manifest for the whole class, with the shards' findings and files copied into `store`.
    pub fn gather(folders: &[PathBuf], store: &Store) -> Result<Manifest> {
        let mut whole = Manifest::read(&folders[0])?;
        let mut seen: Vec<Option<&Path>> = vec![None; whole.shard.count.min(Shard::MAX_COUNT)];
        let mut parts = Vec::new();
        for folder in folders {
            let part = Manifest::read(folder)?;
            let both = |other: &Path| format!("{} and {}", other.display(), folder.display());
            if let Some(what) = whole.difference(&part) {
                return Err(Error::Usage(format!("{} are of different {what}", both(&folders[0]))));
            }
            let place = seen.get_mut(part.shard.index.wrapping_sub(1));
            if let Some(other) = place.and_then(|place| place.replace(folder)) {
                return Err(Error::Usage(format!("{} are both shard {}", both(other), part.shard)));
            }
            parts.push((folder, part.outcomes));
        }
        let missing = (1..).zip(&seen).filter(|(_, folder)| folder.is_none());
        let missing = text::list(missing.map(|(index, _)| Shard { index, ..whole.shard }), "and");
        if !missing.is_empty() {
            return Err(Error::Usage(format!(
                "missing shard {missing}; give every shard's folder"
            )));
        }
        for (folder, outcomes) in parts {
            copy(folder, &outcomes, store)?;
            whole.outcomes.extend(outcomes);
        }
        Ok(whole)
    }
}

/// Copies the findings and the unpacked work that these outcomes name.
pub(super) fn copy(folder: &Path, outcomes: &Outcomes, store: &Store) -> Result<()> {
    for examined in outcomes.values().flatten() {
        let file = examined.basis.file();
        let kept = StoredFindings::read(folder, &examined.basis).ok_or_else(|| {
            Error::Usage(format!("{} is missing or damaged", folder.join(&file).display()))
        })?;
        store.write_json(&file, &kept)?;
        if let Files::Unpacked(work) = &examined.files
            && crate::submission::enclosed(work).is_some()
            && folder.join(work).is_dir()
            && !store.path(work).exists()
        {
            store.unpack(work, &Submission::read(&folder.join(work))?)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_student_is_in_exactly_one_shard() {
        let students = (0..7).map(|id| Student::new(&id.to_string(), "")).collect();
        let class = Class { students, ..Class::default() };
        for count in 1..10 {
            let shards = (1..=count).flat_map(|index| Shard { index, count }.of(&class));
            let mut ids: Vec<_> = shards.map(|student| student.id.as_str()).collect();
            ids.sort();
            assert_eq!(ids.concat(), "0123456");
        }
    }

    #[test]
    fn shards_count_from_one() {
        assert_eq!("2/2".parse(), Ok(Shard { index: 2, count: 2 }));
        assert!(["0/2", "3/2", "1", "1/0"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
