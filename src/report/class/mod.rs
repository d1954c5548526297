//! Writes everything that marking a class produces, one student at a time, so that memory does
//! not grow with the size of their reports.

mod results;
mod summary;

use std::collections::{BTreeMap, HashSet};
use std::io::Write;

use super::html::{self, Tally};
use super::upload::{self, Uploads};
use crate::class::{Class, Marked, Marker, Outcomes, Shard, Standing, Store, Student};
use crate::error::{Doing, Result};
use crate::lab::Lab;
use crate::result::{FORMAT, Kind, Marks, Points, Status};

pub struct Row<'a> {
    pub student: &'a Student,
    pub standing: Standing,
    /// The titles of the checks that failed.
    pub failed: Vec<String>,
}

impl Row<'_> {
    /// The student's page, within the output folder.
    pub fn page(&self) -> String {
        format!("{}/{}.html", Store::PAGES, self.student.file)
    }
}

/// A marked class, or one shard of it.
pub struct ClassReport<'a> {
    pub lab: &'a Lab,
    pub class: &'a Class,
    pub shard: Option<Shard>,
    pub rows: Vec<Row<'a>>,
    pub notices: Vec<String>,
    pub uploads: Uploads,
}

impl<'a> ClassReport<'a> {
    /// A shard writes neither hand marks nor uploads: both are for the whole class.
    pub fn write(
        lab: &'a Lab,
        class: &'a Class,
        shard: Option<Shard>,
        outcomes: &'a Outcomes,
        store: &'a Store,
    ) -> Result<ClassReport<'a>> {
        let mut marker = Marker::new(lab, class, store, outcomes)?;
        let notices = class.notices.iter().chain(marker.notices()).cloned().collect();
        let (rows, uploads) = (Vec::new(), Uploads::default());
        let mut report = ClassReport { lab, class, shard, rows, notices, uploads };
        let mut tally = Tally::default();
        store.stream(results::JSON, |json| {
            let writing = store.writing(results::JSON);
            write!(json, "{{\"format\":{FORMAT},\"students\":[").doing(&writing)?;
            let mut separator = "\n";
            for student in &class.students {
                let Some((standing, marked)) = marker.mark(student)? else { continue };
                let row = Row { student, standing, failed: failed_titles(marked.as_ref()) };
                if let Some(marked) = marked {
                    store.write(&row.page(), html::student_page(&row, &marked)?.as_bytes())?;
                    report.note_missing_tools(&marked.marks);
                    tally.add(report.rows.len(), &marked.marks);
                    write!(json, "{separator}").doing(&writing)?;
                    results::write_student(json, &row, marked.marks).doing(&writing)?;
                    separator = ",\n";
                }
                report.rows.push(row);
            }
            results::write_end(json, &report).doing(&writing)
        })?;
        let marked = report.rows.iter().filter(|row| row.standing.error.is_none());
        store.prune(Store::PAGES, &marked.map(Row::page).collect::<HashSet<_>>())?;
        store.write(results::CSV, &results::grades(&report.rows))?;
        if shard.is_none() {
            marker.complete_hand_marks()?;
            report.uploads = upload::write(&report, store)?;
        }
        store.write("index.html", html::class_page(&report, &tally)?.as_bytes())?;
        marker.finish()?;
        Ok(report)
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

fn failed_titles(marked: Option<&Marked>) -> Vec<String> {
    let checks = marked.into_iter().flat_map(|marked| &marked.for_student.checks);
    let failed = checks.filter(|check| check.verdict.status == Status::Failed);
    failed.map(|check| check.title.clone()).collect()
}
