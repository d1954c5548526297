//! A student's files as lines, each with the faults and the notes that belong under it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::class::{Marked, Note};
use crate::result::{CheckMark, Evidence, Kind, Marks};
use crate::text;

pub struct Listing<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub text: &'a str,
    /// What labcheck found on it.
    pub faults: Vec<Fault<'a>>,
    /// What a marker put on it.
    pub notes: Vec<&'a Note>,
}

pub struct Fault<'a> {
    /// The id of the check that it fails.
    pub check: &'a str,
    pub text: String,
}

impl Listing<'_> {
    pub fn faults(&self) -> usize {
        self.lines.iter().map(|line| line.faults.len()).sum()
    }

    pub fn notes(&self) -> usize {
        self.lines.iter().map(|line| line.notes.len()).sum()
    }
}

/// The programs' files come first. `marks` says whose faults are shown: the student's copy hides some.
pub fn listings<'a>(marked: &'a Marked, marks: &'a Marks) -> Vec<Listing<'a>> {
    let line = |text| Line { text, faults: Vec::new(), notes: Vec::new() };
    let sources = marked.readable.sources.iter();
    let mut all: BTreeMap<&str, Listing> = sources
        .map(|(path, text)| {
            (&**path, Listing { path, text, lines: text.lines().map(line).collect() })
        })
        .collect();
    for check in &marks.checks {
        for evidence in &check.verdict.evidence {
            let found = match evidence {
                Evidence::Source { file, line, note, .. } => Some((&**file, *line, &**note)),
                Evidence::Text { text, .. } if check.kind == Kind::Build => {
                    first_error(text, marked)
                }
                _ => None,
            };
            let Some((file, line, note)) = found else { continue };
            let text = fault_text(check, note);
            if let Some(Line { faults, .. }) = line_at(&mut all, file, line)
                && faults.iter().all(|fault| fault.text != text)
            {
                faults.push(Fault { check: &check.id, text });
            }
        }
    }
    for note in &marked.decided.notes {
        if let Some(line) = note.place.as_ref().and_then(|it| line_at(&mut all, &it.file, it.line))
        {
            line.notes.push(note);
        }
    }
    let of_programs = marks.exercises.iter().flat_map(|exercise| &exercise.files);
    let mut listings = Vec::from_iter(of_programs.filter_map(|path| all.remove(&**path)));
    listings.extend(all.into_values());
    listings
}

fn line_at<'a, 'b>(
    all: &'b mut BTreeMap<&str, Listing<'a>>,
    file: &str,
    line: usize,
) -> Option<&'b mut Line<'a>> {
    all.get_mut(file)?.lines.get_mut(line.checked_sub(1)?)
}

/// A note such as "it happened here" says little away from its check, so the cause comes first.
fn fault_text(check: &CheckMark, note: &str) -> String {
    text::sentence(&match check.verdict.cause.as_ref().unwrap_or(&check.title) {
        cause if cause.contains(note) => cause.clone(),
        cause => format!("{cause}: {note}"),
    })
}

/// The file and the line of the first error in what a compiler printed, and the words after them.
/// Later errors often follow from that one.
fn first_error<'a>(printed: &'a str, marked: &'a Marked) -> Option<(&'a str, usize, &'a str)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*(?:--> |File ")?(.+?)(?:", line |:)(\d+)(?::\d+)?(?:: (?:fatal )?error: (.*)|$)"#)
            .expect("a valid pattern")
    });
    printed.lines().filter_map(|line| PLACE.captures(line)).find_map(|found| {
        let name = found[1].replace('\\', "/");
        let mut paths = marked.readable.sources.keys();
        let path = paths.clone().find(|path| **path == name);
        let path =
            path.or_else(|| paths.find(|path| text::file_name(path) == text::file_name(&name)))?;
        Some((&**path, found[2].parse().ok()?, found.get(3).map_or("", |it| it.as_str())))
    })
}
