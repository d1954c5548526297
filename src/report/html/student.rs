//! One student's page. It is given their own row and the student's copy of their marks, and so
//! cannot hold anyone else's data or a hidden check's details.

use std::collections::BTreeMap;

use askama::Template;

use super::evidence::{card, pieces, spans};
use crate::class::Marked;
use crate::error::Result;
use crate::report::class::Row;
use crate::result::{CheckMark, Evidence, Kind, Marks, Plot, Points, Status};

#[derive(Template)]
#[template(path = "student.html")]
struct Page<'a> {
    row: &'a Row<'a>,
    marks: &'a Marks,
    failed: Vec<&'a CheckMark>,
    sources: Vec<Source<'a>>,
    plots: &'a [Plot],
}

struct Source<'a> {
    path: &'a str,
    lines: Vec<Line<'a>>,
    findings: usize,
}

struct Line<'a> {
    text: &'a str,
    notes: Vec<&'a str>,
}

pub fn student_page(row: &Row, marked: &Marked) -> Result<String> {
    let marks = &marked.for_student;
    let failed = marks.checks.iter().filter(|check| check.verdict.status == Status::Failed);
    let sources = marked.sources.iter().map(|(path, text)| source(path, text, marks)).collect();
    super::render(&Page { row, marks, failed: failed.collect(), sources, plots: &marked.plots })
}

fn source<'a>(path: &'a str, text: &'a str, marks: &'a Marks) -> Source<'a> {
    let mut notes = BTreeMap::<usize, Vec<&str>>::new();
    for check in &marks.checks {
        for evidence in &check.verdict.evidence {
            if let Evidence::Source { file, line, note, .. } = evidence
                && file == path
            {
                let note = if note.is_empty() { &check.title } else { note };
                let on_line = notes.entry(*line).or_default();
                on_line.extend(Some(note.as_str()).filter(|note| !on_line.contains(note)));
            }
        }
    }
    let findings = notes.values().map(Vec::len).sum();
    let line = |(number, text)| Line { text, notes: notes.remove(&number).unwrap_or_default() };
    Source { path, lines: (1..).zip(text.lines()).map(line).collect(), findings }
}
