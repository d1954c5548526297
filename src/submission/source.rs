//! The files that make up one program, and those that were handed in with it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::lab::Exercise;
use crate::language::Language;
use crate::text;

/// Paths and contents.
pub type Bytes = Vec<(String, Arc<[u8]>)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub language: Language,
    /// Each file's path in the submission and its text, with the main file first.
    pub files: Vec<(String, String)>,
    /// Sources that it seems not to use, the nearest first. A build may find that it does.
    pub others: Vec<(String, String)>,
    /// In Java, the student's copies of the lab's support files, by their names.
    pub copies: Vec<(String, String)>,
    /// Where there is no program to start: other files that could equally be the main one.
    pub rivals: Vec<String>,
    /// The folder that is built, with its `/`.
    pub root: String,
    /// The submission's files for a build or a run: within limits, and without compilers' output.
    pub(super) handed_in: BTreeMap<String, Arc<[u8]>>,
}

/// Source, a header, or the manifest of a project.
pub(super) fn is_code(path: &str) -> bool {
    Language::is_source(path) || is_manifest(path)
}

pub(super) fn is_manifest(path: &str) -> bool {
    Language::ALL.iter().any(|it| it.profile().manifest() == Some(text::file_name(path)))
}

impl Source {
    pub fn main(&self) -> &str {
        &self.files[0].0
    }

    /// Adds the course's support files beside the main file, in place of the student's copies.
    pub fn with_support(&self, exercise: &Exercise) -> Cow<'_, Source> {
        let (mut source, profile) = (Cow::Borrowed(self), self.language.profile());
        let is_same_language = |path: &&String| match exercise.spec.language_of(path) {
            Some(language) if language == self.language => true,
            other => profile.uses_headers() && other.is_none_or(|it| it.profile().uses_headers()),
        };
        for path in exercise.spec.program.support.iter().filter(is_same_language) {
            let (source, name) = (source.to_mut(), text::file_name(path));
            let is_kept = |path: &String| text::file_name(path) != name || path == self.main();
            source.files.retain(|(path, _)| is_kept(path));
            source.others.retain(|(path, _)| is_kept(path));
            source.handed_in.retain(|path, _| is_kept(path));
            let beside = format!("{}{name}", text::folder_of(self.main()));
            if beside != self.main() {
                source.files.push((beside, profile.fit_beside(&exercise.text(path), &self.files)));
            }
        }
        source
    }

    /// Keeps as its files those that a build has really used. The rest join the others.
    pub fn keep_only(&mut self, used: Vec<(String, String)>) {
        let seemed = std::mem::replace(&mut self.files, used);
        self.others.splice(..0, seemed);
        self.others.retain(|(path, _)| self.files.iter().all(|(used, _)| used != path));
    }

    pub fn under_root<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub fn main_to_build(&self) -> &str {
        self.under_root(self.main())
    }

    /// A file of the folder that is built.
    pub fn beside(&self, name: &str) -> Option<&[u8]> {
        self.handed_in.get(&format!("{}{name}", self.root)).map(|bytes| &**bytes)
    }

    /// Every file by its path in the submission, with the program's own first.
    pub fn all(&self) -> Bytes {
        let texts: Vec<_> = self.files.iter().chain(&self.others).collect();
        let sources = texts.iter().map(|(path, text)| {
            let original = self.handed_in.get(path);
            let bytes = match original {
                Some(original) => self.language.profile().bytes_to_build(text, original),
                None => text.as_bytes().into(),
            };
            (path.clone(), bytes)
        });
        let taken: BTreeSet<&String> = texts.iter().map(|(path, _)| path).collect();
        let rest = self.handed_in.iter().filter(|(path, _)| !taken.contains(path));
        sources.chain(rest.map(|(path, bytes)| (path.clone(), bytes.clone()))).collect()
    }

    /// The files for the build's folder, by their paths in it.
    pub fn to_build(&self) -> Bytes {
        let inside =
            |(path, bytes): (String, _)| Some((path.strip_prefix(&self.root)?.into(), bytes));
        let mut files: Bytes = self.all().into_iter().filter_map(inside).collect();
        // These would choose the crates and the compiler.
        files.retain(|(path, _)| path != "Cargo.lock" && !path.starts_with("rust-toolchain"));
        files
    }

    pub fn is_data(&self, path: &str) -> bool {
        // Only the lab knows the files of another language.
        !is_code(path) && self.files.iter().chain(&self.others).all(|(own, _)| own != path)
    }

    /// The data by each path that the program could know it by. A student starts a program in its
    /// own folder or, from an IDE, in one above it. So for `p/src/Main.java`, `p/in.txt` is both
    /// `in.txt` and `p/in.txt`. Of two files that would share a path, the nearer has it.
    pub fn data(&self) -> Bytes {
        let mut data = BTreeMap::new();
        for folder in text::folders_above(self.main()) {
            for (path, bytes) in self.handed_in.iter().filter(|(path, _)| self.is_data(path)) {
                if let Some(inside) = path.strip_prefix(folder) {
                    data.entry(inside.to_string()).or_insert_with(|| bytes.clone());
                }
            }
        }
        data.into_iter().collect()
    }

    /// Whether the program's text could be naming this file.
    pub fn names(&self, path: &str) -> bool {
        let name = text::file_name(path);
        self.files.iter().any(|(_, text)| text.contains(name))
    }
}
