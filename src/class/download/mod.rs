//! Recognises a download by its layout, and finds each student's latest attempt in it.
//!
//! Each layout has a reader that claims the entries it understands. Nothing is unpacked here: a
//! student's files are read only when their turn comes.

mod blackboard;
mod brightspace;
mod canvas;
mod folder;
mod gradescope;
mod moodle;
mod sakai;
mod tree;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Class, Student, store};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::submission::Submission;
use crate::text;
use tree::{Entry, Tree};

/// Unpacking a download, and zipping it again, each wrap it in a folder.
const MAX_WRAPPERS: usize = 3;
/// The limit on an answer that was typed into the LMS, its HTML markup included.
const MAX_TYPED_CHARACTERS: usize = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Moodle,
    Canvas,
    Sakai,
    Brightspace,
    Blackboard,
    Gradescope,
    Repositories,
    /// One folder, file or archive per student.
    #[default]
    Folder,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Layout::Repositories => f.pad("cloned repositories"),
            Layout::Folder => f.pad("one entry per student"),
            lms => f.pad(&format!("{lms:?}")),
        }
    }
}

/// Where one student's work lies in the download.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// The files and folders, by the names that the student gave them.
    pub parts: BTreeMap<String, Entry>,
    typed: Option<Typed>,
    /// A path that `labcheck check` takes as it is.
    pub in_place: Option<PathBuf>,
}

/// An answer or a link that was typed into the LMS.
#[derive(Clone, Debug)]
enum Typed {
    Html(Entry),
    Text(String),
}

impl Work {
    pub fn is_absent(&self) -> bool {
        self.parts.is_empty() && self.in_place.is_none() && self.typed.is_none()
    }
}

pub struct Download {
    tree: Tree,
}

/// What a layout's reader looks at.
struct Listing<'a> {
    tree: &'a Tree,
    folder: Entry,
    entries: Vec<Entry>,
    /// The file names that the assignment asks for.
    expected: &'a [String],
}

/// What a layout's reader made of a listing.
#[derive(Default)]
struct Found {
    /// By student id, then by whatever tells one attempt from another.
    attempts: BTreeMap<String, BTreeMap<String, Student>>,
    /// The entries that the reader could give to no student.
    strays: Vec<String>,
    title: Option<String>,
    /// The cell separator of the download's own sheet of grades.
    separator: Option<u8>,
}

impl Found {
    fn attempt(&mut self, id: &str, attempt: &str, name: &str) -> &mut Student {
        let attempts = self.attempts.entry(id.to_string()).or_default();
        attempts.entry(attempt.to_string()).or_insert_with(|| Student::new(id, name))
    }
}

type Reader = fn(&Listing) -> Result<Found>;

/// Canvas's names are the least distinctive, so it comes last.
const READERS: [(Layout, Reader); 6] = [
    (Layout::Gradescope, gradescope::read),
    (Layout::Moodle, moodle::read),
    (Layout::Blackboard, blackboard::read),
    (Layout::Brightspace, brightspace::read),
    (Layout::Sakai, sakai::read),
    (Layout::Canvas, canvas::read),
];

impl Download {
    /// `ours` are the command's other paths, such as its output folder, which are nobody's work.
    pub fn open(path: &Path, expected: &[String], ours: &[&Path]) -> Result<(Download, Class)> {
        let mut strays = Vec::new();
        let tree = Tree::open(path, &mut strays)?;
        let ours: Vec<PathBuf> = ours.iter().flat_map(|path| path.canonicalize()).collect();
        let mut list = |folder: Entry| -> Result<Listing> {
            let mut entries = tree.children(&folder)?;
            let inside = tree.on_disk(&folder).and_then(|path| path.canonicalize().ok());
            entries.retain(|entry| {
                let path = inside.as_ref().map(|inside| inside.join(&entry.name));
                let is_ours = path.is_some_and(|path| ours.contains(&path));
                let is_output = tree.has_child(entry, store::LOCK);
                strays.extend((is_output && !is_ours).then(|| entry.name.clone()));
                !is_ours && !is_output
            });
            Ok(Listing { tree: &tree, folder, entries, expected })
        };
        let mut listings = vec![list(tree.root())?];
        let (layout, found, depth) = loop {
            let depth = listings.len() - 1;
            if let Some((layout, found)) = recognise(&listings[depth])? {
                break (layout, found, depth);
            }
            let mut work =
                listings[depth].entries.iter().filter(|entry| folder::may_be_work(entry));
            match (work.next(), work.next()) {
                (Some(only), None) if only.is_folder && depth < MAX_WRAPPERS => {
                    listings.push(list(only.clone())?);
                }
                // A lone folder on disk is a class of one. In a zip, it is the folder that was zipped.
                _ => {
                    let depth = depth.min(usize::from(matches!(tree, Tree::Zip(_))));
                    let (layout, found) = folder::read(&listings[depth])?;
                    break (layout, found, depth);
                }
            }
        };
        let outside = listings[..depth].iter().flat_map(|listing| &listing.entries);
        let outside = outside.filter(|entry| !folder::may_be_work(entry));
        strays.extend(outside.map(|entry| entry.name.clone()).chain(found.strays));
        let students: Vec<Student> = found
            .attempts
            .into_values()
            .filter_map(|attempts| latest(attempts.into_values().collect(), expected))
            .collect();
        if students.is_empty() {
            return Err(Error::Usage(format!(
                "{} holds no student's work. Give an LMS download, or a folder with one entry \
                 per student.",
                path.display()
            )));
        }
        let (title, separator) = (found.title, found.separator);
        let class = Class { layout, title, separator, students, strays, ..Class::default() };
        Ok((Download { tree }, class))
    }

    pub fn submission(&self, student: &Student) -> Result<Submission> {
        let work = &student.work;
        if let Some(path) = &work.in_place {
            return Submission::read(path);
        }
        if work.parts.is_empty() {
            return Ok(Submission::refused(if work.typed.is_some() {
                "A typed answer or a link was handed in, and no file. Hand in the source files."
            } else {
                "Nothing was handed in."
            }));
        }
        let mut submission = Submission::default();
        for (name, entry) in &work.parts {
            self.tree.add(entry, name, &mut submission)?;
        }
        submission.tidy();
        Ok(submission)
    }

    /// What the student typed into the LMS, as plain text.
    pub fn typed_answer(&self, student: &Student) -> Result<Option<String>> {
        let answer = match &student.work.typed {
            None => return Ok(None),
            Some(Typed::Text(answer)) => answer.clone(),
            Some(Typed::Html(entry)) => {
                let page = text::clip(&text::decode(&self.tree.read(entry)?), MAX_TYPED_CHARACTERS);
                let plain = html2text::config::plain().raw_mode(true).allow_width_overflow();
                plain.string_from_read(page.as_bytes(), 200).unwrap_or(page)
            }
        };
        Ok(Some(text::clip(answer.trim(), MAX_TYPED_CHARACTERS)).filter(|it| !it.is_empty()))
    }
}

/// The LMS whose reader claims at least half of the entries that could be work.
fn recognise(listing: &Listing) -> Result<Option<(Layout, Found)>> {
    let candidates = listing.entries.iter().filter(|entry| folder::may_be_work(entry)).count();
    let clutter = listing.entries.len() - candidates;
    for (layout, read) in READERS {
        let found = read(listing)?;
        let unclaimed = found.strays.len().saturating_sub(clutter);
        if !found.attempts.is_empty() && unclaimed * 2 <= candidates {
            return Ok(Some((layout, found)));
        }
    }
    Ok(None)
}

/// The latest attempt, flagged if it may not be the one that the student meant to be marked.
fn latest(mut attempts: Vec<Student>, expected: &[String]) -> Option<Student> {
    attempts.sort_by_key(|attempt| attempt.handed_in);
    let mut latest = attempts.pop()?;
    if attempts.iter().any(|attempt| attempt.handed_in.is_none()) {
        let why = "There are several attempts, and their times cannot be read, so the one that \
                   was marked may not be the latest.";
        latest.attention.push(why.into());
    }
    // Some students hand in one file per attempt, and expect the LMS to keep them all.
    let archived = latest.work.parts.keys().any(|name| crate::submission::is_archive(name));
    let has =
        |it: &Student, name: &str| it.work.parts.keys().any(|own| text::fits_wildcards(name, own));
    let left_behind: Vec<&String> = expected
        .iter()
        .filter(|name| !archived && !has(&latest, name))
        .filter(|name| attempts.iter().any(|attempt| has(attempt, name)))
        .collect();
    if !left_behind.is_empty() {
        latest.attention.push(format!(
            "The latest attempt was marked, but only an earlier one has {}.",
            text::list(left_behind, "and")
        ));
    }
    Some(latest)
}

impl Listing<'_> {
    /// Gives the student what a folder holds.
    fn take_folder(&self, folder: &Entry, student: &mut Student) -> Result<()> {
        for child in self.tree.children(folder)? {
            student.take(&child.name, &child);
        }
        Ok(())
    }

    /// `name` without the number that the LMS adds to a repeated upload: `Main-1.java` gives
    /// `Main.java`. A student may have chosen `lab-1.c`, so the number is removed only if the lab
    /// expects the plain name, or from a file that is named after its class, as in Java.
    /// `Submission::tidy` restores the names of helper files.
    fn without_copy_number(&self, name: &str, separator: char) -> Option<String> {
        let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
        let (plain, number) = stem.rsplit_once(separator)?;
        let plain = format!("{plain}{extension}");
        let fits = |asked: &str, name: &str| {
            text::fits_wildcards(&asked.to_lowercase(), &name.to_lowercase())
        };
        let expected = self.expected.iter().any(|asked| fits(asked, &plain) && !fits(asked, name));
        let is_named_after_class = Language::all_that(|it| it.naming().has_packages)
            .flat_map(|it| it.profile().extensions())
            .any(|own| extension.strip_prefix('.') == Some(own));
        ((expected || is_named_after_class) && number.parse::<u8>().is_ok()).then_some(plain)
    }
}

impl Student {
    /// Adds a file or folder to the work. Of two with one name, the later call wins.
    fn take(&mut self, name: &str, entry: &Entry) {
        // The name may come from inside an LMS's file, and must not lead out of a folder.
        let name = match text::file_name(&name.replace('\\', "/")) {
            "" | "." | ".." => entry.name.clone(),
            name => name.to_string(),
        };
        if let Some(earlier) = self.work.parts.insert(name.clone(), entry.clone()) {
            self.attention.push(format!(
                "Two files are called {name}: {} was marked, and {} was not.",
                entry.name, earlier.name
            ));
        }
    }
}

/// The longest start that all the names share and that ends in `separator`.
fn shared_prefix<'a>(names: impl IntoIterator<Item = &'a str>, separator: char) -> &'a str {
    let mut names = names.into_iter();
    let shorten =
        |name: &'a str| &name[..name.rfind(separator).map_or(0, |at| at + separator.len_utf8())];
    let mut prefix = shorten(names.next().unwrap_or_default());
    for name in names {
        while !name.starts_with(prefix) {
            prefix = shorten(&prefix[..prefix.len() - separator.len_utf8()]);
        }
    }
    prefix
}
