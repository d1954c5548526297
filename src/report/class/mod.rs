//! Writes everything that marking a class produces, one student at a time, so that memory does
//! not grow with the size of their reports.

mod results;
pub mod similar;
mod summary;

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::sync::Arc;

use super::html::{self, Tally};
use super::upload::{self, Uploads};
use crate::class::similar::Similar;
use crate::class::{Change, Class, Graded, MarkBook, Marked, Shard, Standing, Store, Student};
use crate::error::{Doing, Result};
use crate::result::{FORMAT, Kind, Marks, Points, Status};

pub struct Row<'a> {
    pub student: &'a Student,
    pub standing: Standing,
    /// The titles of the checks that failed.
    pub failed: Vec<String>,
    /// The remarks and the comments on lines, each as a line of text.
    pub notes: Vec<String>,
    /// What every regrade has changed, the oldest first.
    pub changes: Vec<Change>,
}

impl<'a> Row<'a> {
    pub fn new(student: &'a Student, standing: Standing, marked: Option<&Marked>) -> Row<'a> {
        let checks = marked.into_iter().flat_map(|marked| &marked.marks.checks);
        let failed = checks.filter(|check| check.verdict.status == Status::Failed);
        let notes = marked.into_iter().flat_map(|marked| &marked.decided.notes);
        let (failed, notes) = (failed.map(|it| it.title.clone()), notes.map(super::feedback::note));
        Row {
            student,
            standing,
            failed: failed.collect(),
            notes: notes.collect(),
            changes: Vec::new(),
        }
    }

    pub fn page(&self) -> String {
        self.student.page()
    }
}

/// Who writes the reports.
#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    /// `grade` or `merge`, with the whole class.
    Command,
    /// It writes neither hand marks nor uploads: both are for the whole class.
    Shard(Shard),
    /// It leaves alone the sheet of hand marks, and what a `grade` beside it may be unpacking.
    Review,
}

/// A marked class, or one shard of it.
pub struct ClassReport<'a> {
    pub title: &'a str,
    pub class: &'a Class,
    pub shard: Option<Shard>,
    pub similar: Option<&'a Similar>,
    pub rows: Vec<Row<'a>>,
    pub notices: Vec<String>,
    pub uploads: Uploads,
}

impl<'a> ClassReport<'a> {
    pub fn write(
        graded: &'a Arc<Graded>,
        writer: Writer,
        store: &Store,
    ) -> Result<ClassReport<'a>> {
        store.lock_reports()?;
        let (class, mut book) = (&graded.class, MarkBook::open(graded.clone(), store.root())?);
        let mut report = ClassReport {
            title: &graded.scheme.title,
            class,
            shard: if let Writer::Shard(shard) = writer { Some(shard) } else { None },
            similar: graded.similar.as_ref(),
            rows: Vec::new(),
            notices: class.notices.iter().cloned().chain(book.notices()).collect(),
            uploads: Uploads::default(),
        };
        let tally = report.write_students(&mut book, store)?;
        let marked = report.rows.iter().filter(|row| row.standing.error.is_none());
        store.prune(Store::PAGES, &marked.map(Row::page).collect::<HashSet<_>>())?;
        store.write(results::CSV, &results::grades(&report.rows))?;

        if report.shard.is_none() {
            report.uploads = upload::write(&report, &book, store)?;
        }
        store.write("index.html", html::class_page(&report, &tally)?.as_bytes())?;
        match writer {
            // In this order, so that the sheet never has a row for someone whom `review` lacks.
            Writer::Command => {
                graded.write(store)?;
                book.complete_hand_marks(store)?;
                book.prune_work(store)?;
            }
            Writer::Shard(_) => store.remove(Graded::FILE).and_then(|()| book.prune_work(store))?,
            Writer::Review => {}
        }
        book.write_history(store)?;
        Ok(report)
    }

    /// Writes `results.json` and the students' pages, and fills in the rows.
    fn write_students(&mut self, book: &mut MarkBook, store: &Store) -> Result<Tally> {
        store.stream(results::JSON, |json| {
            let (writing, mut tally) = (store.writing(results::JSON), Tally::default());
            write!(json, "{{\"format\":{FORMAT},\"students\":[").doing(&writing)?;
            let mut separator = "\n";
            for student in &self.class.students {
                let Some((standing, marked)) = book.mark(student)? else { continue };
                let mut row = Row::new(student, standing, marked.as_ref());
                if let Some(marked) = marked {
                    row.standing.change =
                        book.record_in_history(student, &marked, self.shard.is_some());
                    row.changes = book.changes(student).into();
                    let page = html::student_page(student, &row.standing, &marked, book)?;
                    store.write(&row.page(), page.as_bytes())?;
                    self.note_missing_tools(&marked.marks);
                    let overruled = marked.decided.overruled.iter();
                    self.notices.extend(overruled.map(|it| format!("{}: {it}", student.label())));
                    tally.add(self.rows.len(), &marked.marks);
                    write!(json, "{separator}").doing(&writing)?;
                    results::write_student(json, &row, marked).doing(&writing)?;
                    separator = ",\n";
                }
                self.rows.push(row);
            }
            results::write_end(json, self).doing(&writing).map(|()| tally)
        })
    }

    /// A check worth no points holds back no mark, so nothing else would say that it did not run.
    fn note_missing_tools(&mut self, marks: &Marks) {
        let free = marks.checks.iter().filter(|check| check.max_score == Points::ZERO);
        // A build that waits is listed for its own student.
        let free = free.filter(|check| !matches!(check.kind, Kind::Manual | Kind::Build));
        for verdict in free.map(|check| &check.verdict) {
            if verdict.status == Status::Pending && !self.notices.contains(&verdict.message) {
                self.notices.push(verdict.message.clone());
            }
        }
    }

    /// Work that earns nothing for logic and that nobody has seen, by cause, the commonest first.
    pub fn zeros(&self) -> Vec<(&str, Vec<&Row<'a>>)> {
        let mut zeros = BTreeMap::<&str, Vec<&Row>>::new();
        for row in &self.rows {
            row.standing.zero.iter().for_each(|cause| zeros.entry(cause).or_default().push(row));
        }
        let mut zeros = Vec::from_iter(zeros);
        zeros.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
        zeros
    }

    pub fn unmarked(&self) -> impl Iterator<Item = (&Student, &str)> {
        self.rows.iter().filter_map(|row| Some((row.student, row.standing.error.as_deref()?)))
    }
}
