//! The files that make up one program.

use std::collections::BTreeMap;

use crate::language::Language;

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub language: Language,
    /// Each file's path in the submission and its text, with the main file first.
    pub files: Vec<(String, String)>,
    /// The program's own folder in the submission, with its `/`.
    pub(super) root: String,
    /// What else the build may need, by its path from `root`. In Java it is the student's copies
    /// of the lab's support files, by their names.
    pub beside: BTreeMap<String, Vec<u8>>,
    /// The files that are compiled only as part of another.
    pub(super) included: Vec<String>,
}

impl Source {
    pub fn main(&self) -> &str {
        &self.files[0].0
    }

    fn under_root<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub fn main_to_build(&self) -> &str {
        self.under_root(self.main())
    }

    /// Every file for the build's folder. A later one replaces an earlier one of its name.
    pub fn to_build(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let files = self.files.iter().map(|(path, text)| (self.under_root(path), text.as_bytes()));
        files.chain(self.beside.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice())))
    }

    /// The files to name to the compiler.
    pub fn units(&self) -> impl Iterator<Item = &str> {
        let units = self.files.iter().filter(|(path, _)| !self.included.contains(path));
        units.map(|(path, _)| self.under_root(path))
    }
}
