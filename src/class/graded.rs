//! `class.json`: what `grade` knew when it wrote the reports. With the findings and what people
//! have decided, it is enough to write them again.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::examine::{Examined, Files, work_digest};
use super::similar::Similar;
use super::{Class, Manifest, Outcomes, Store, Student, old_folder};
use crate::error::{Doing, Error, Result};
use crate::lab::{Lab, Scheme};
use crate::result::FORMAT;
use crate::submission::Submission;

#[derive(Clone, Serialize, Deserialize)]
pub struct Graded {
    format: u32,
    pub scheme: Scheme,
    pub class: Class,
    pub outcomes: Outcomes,
    /// `None` unless the submissions were compared with each other.
    #[serde(default)]
    pub similar: Option<Similar>,
    /// The folder that the command ran in, from which its relative paths start.
    folder: String,
    /// It was pieced together from the results of a folder with no `class.json`. Those lack the
    /// roster and the options, so the reports cannot be written from it.
    #[serde(skip)]
    pub is_pieced_together: bool,
}

impl Graded {
    pub const FILE: &str = "class.json";

    pub fn new(scheme: Scheme, class: Class, outcomes: Outcomes) -> Graded {
        let folder = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        Graded {
            format: FORMAT,
            scheme,
            class,
            outcomes,
            similar: None,
            folder,
            is_pieced_together: false,
        }
    }

    /// `lab` is used only for a folder with no `class.json`.
    pub fn read(root: &Path, lab: Option<&Lab>) -> Result<Graded> {
        let path = root.join(Graded::FILE);
        if Manifest::is_in(root) {
            return Err(Error::Usage(format!(
                "{} holds one shard. Join the shards with `labcheck merge`, and use that folder.",
                root.display()
            )));
        } else if !path.exists() {
            return old_folder::read(root, lab);
        }
        let bytes = fs::read(&path).doing(format_args!("read {}", path.display()))?;
        let graded = serde_json::from_slice(&bytes).ok().filter(|it: &Graded| it.format == FORMAT);
        graded.ok_or_else(|| {
            Error::Usage(format!(
                "{} is damaged, or from a newer labcheck. Run `labcheck grade` into that folder \
                 again: no hand mark is lost.",
                path.display()
            ))
        })
    }

    pub fn write(&self, store: &Store) -> Result<()> {
        store.write_json(Graded::FILE, self)
    }

    pub fn examined(&self, student: &Student) -> Option<&Examined> {
        self.outcomes.get(&student.id)?.as_ref().ok()
    }

    /// One file of the student's, byte for byte. `None` unless the work is still as it was marked.
    pub fn file_of(&self, root: &Path, student: &Student, path: &str) -> Option<Vec<u8>> {
        let examined = self.examined(student)?;
        let mut submission = match &examined.files {
            Files::Unpacked(folder) => Submission::read(&root.join(folder)).ok()?,
            Files::InPlace(place) => Submission::read(&Path::new(&self.folder).join(place))
                .ok()
                .filter(|it| work_digest(it) == examined.basis.work)?,
            Files::None => return None,
        };
        submission.files.remove(path).map(|file| file.bytes)
    }
}
