//! One student's page. It shows the student's copy of their marks, and so cannot hold anyone
//! else's data or a hidden check's details.

use askama::Template;

use super::evidence::{card, pieces, spans};
use super::listing::{Listing, listings};
use crate::class::{MarkBook, Marked, Note, Standing, Student};
use crate::error::Result;
use crate::report::feedback;
use crate::result::{CheckMark, Evidence, Kind, Marks, Plot, Points, Status};

#[derive(Template)]
#[template(path = "student.html")]
struct Page<'a> {
    student: &'a Student,
    standing: &'a Standing,
    marks: &'a Marks,
    adjustments: Vec<String>,
    notes: &'a [Note],
    failed: Vec<&'a CheckMark>,
    listings: Vec<Listing<'a>>,
    unshown: &'a [String],
    unlisted: usize,
    plots: Vec<&'a Plot>,
}

pub fn student_page(
    student: &Student,
    standing: &Standing,
    marked: &Marked,
    book: &MarkBook,
) -> Result<String> {
    let marks = &book.for_student(marked);
    super::render(&Page {
        student,
        standing,
        marks,
        adjustments: feedback::adjustments(student, standing, marked),
        notes: &marked.decided.notes,
        failed: marks
            .checks
            .iter()
            .filter(|check| check.verdict.status == Status::Failed)
            .collect(),
        listings: listings(marked, marks),
        unshown: &marked.readable.unshown,
        unlisted: marked.readable.unlisted,
        plots: marked.findings.exercises.iter().flat_map(|exercise| &exercise.plots).collect(),
    })
}
