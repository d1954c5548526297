//! A student's files as lines, each with the faults and the notes that belong under it.

use std::collections::BTreeMap;

use crate::class::{Marked, Note};
use crate::result::{Evidence, Marks};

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
            if let Evidence::Source { file, line, note, .. } = evidence
                && let Some(Line { faults, .. }) = line_at(&mut all, file, *line)
            {
                // A note such as "it happened here" says little away from its check's message.
                let text = match (&check.verdict.cause, note.as_str()) {
                    (_, "") => check.title.clone(),
                    (Some(cause), note) if !cause.eq_ignore_ascii_case(note) => {
                        format!("{cause}: {note}")
                    }
                    (_, note) => note.into(),
                };
                if faults.iter().all(|fault| fault.text != text) {
                    faults.push(Fault { check: &check.id, text });
                }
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
