//! The zips that carry each student's report into an LMS.
//!
//! An LMS shows a group's file to all of its members. So a group gets one, under its own name, and
//! only when every member's mark is ready and theirs would all say the same.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{PAGE_NAME, Upload, folder_name};
use crate::class::{Layout, Marked, Standing, Student};
use crate::error::{Doing, Error, Result};
use crate::report::class::Row;
use crate::report::{feedback, html};
use crate::text;

impl<'a> Upload<'a> {
    /// Keeps the first member of each group whose members all have the same result.
    pub(super) fn one_for_each_group<T>(
        &mut self,
        mut chosen: Vec<(&'a Row<'a>, T)>,
    ) -> Vec<(&'a Row<'a>, T)> {
        let result = |row: &'a Row<'a>| {
            let Standing { score, before_penalty, comment, .. } = &row.standing;
            (row.standing.held(), score, before_penalty, comment, &row.failed, &row.notes)
        };
        let mut groups = BTreeMap::<&str, Vec<&Row>>::new();
        for row in self.rows {
            row.student.group.iter().for_each(|group| groups.entry(group).or_default().push(row));
        }
        let is_ready = |rows: &[&Row]| rows.iter().all(|row| row.standing.held().is_none());
        let differs = |rows: &[&'a Row<'a>]| rows.iter().any(|row| result(row) != result(rows[0]));
        let apart = groups.iter().filter(|(_, rows)| is_ready(rows) && differs(rows));
        let apart = text::list(apart.map(|(group, _)| group), "and");
        self.made.notices.extend((!apart.is_empty()).then(|| {
            format!(
                "The members of {apart} have different marks or comments, and would all see one \
                 file, so the zip has nothing for them. Give each their own page, from students/."
            )
        }));
        chosen.retain(|(row, _)| {
            row.student
                .group
                .as_ref()
                .is_none_or(|it| groups.remove(&**it).is_some_and(|rows| !differs(&rows)))
        });
        chosen
    }

    /// How many students these rows stand for.
    pub(super) fn students_in<T>(&self, chosen: &[(&Row, T)]) -> usize {
        let mut sizes = BTreeMap::<&str, usize>::new();
        self.rows
            .iter()
            .flat_map(|row| &row.student.group)
            .for_each(|it| *sizes.entry(it).or_default() += 1);
        chosen.iter().map(|(row, _)| row.student.group.as_ref().map_or(1, |it| sizes[&**it])).sum()
    }

    fn marked(&self, row: &Row) -> Result<Marked> {
        let marked = self.book.mark(row.student)?.and_then(|(_, marked)| marked);
        marked.ok_or_else(|| Error::Internal(format!("{} has no marks", row.student.label())))
    }

    pub(super) fn page(&self, row: &Row) -> Result<Vec<u8>> {
        let Some(group) = &row.student.group else {
            return fs::read(self.store.path(&row.page()))
                .doing(format_args!("read {}", row.page()));
        };
        let mut all: Student = row.student.clone();
        (all.id, all.name) = (group.clone(), group.clone());
        html::student_page(&all, &row.standing, &self.marked(row)?, self.book)
            .map(String::into_bytes)
    }

    fn ready<T>(&mut self, identify: impl Fn(&'a Student) -> Option<T>) -> Vec<(&'a Row<'a>, T)> {
        let ready = self.rows.iter().filter(|row| row.standing.held().is_none());
        self.one_for_each_group(
            ready.filter_map(|row| Some((row, identify(row.student)?))).collect(),
        )
    }

    /// A zip with each page in the folder that `folder` gives.
    pub(super) fn save_pages(
        &mut self,
        name: &str,
        folder: impl Fn(&'a Student) -> Option<String>,
    ) -> Result<()> {
        let chosen = self.ready(folder);
        self.save_zip((name, self.students_in(&chosen)), |upload, add| {
            chosen.iter().try_for_each(|(row, folder)| {
                add(&format!("{}/{PAGE_NAME}", folder_name(folder)), &upload.page(row)?)
            })
        })
    }

    /// Canvas finds the student by the user id and file id that start a file's name, and shows the
    /// feedback under the name of the student's own file with that id. HTML under the name
    /// `Main.java` would open as raw markup, so the report is plain text, or a zip of the page if
    /// the student handed in a zip.
    pub(super) fn save_canvas_feedback(&mut self) -> Result<()> {
        let chosen = self.ready(|student| student.attachment.as_ref());
        let has_words = |row: &&Row| !row.notes.is_empty() || !row.standing.comment.is_empty();
        let unsent =
            self.rows.iter().filter(|row| row.student.attachment.is_none()).filter(has_words);
        let unsent = text::list(unsent.map(|row| row.student.label()), "and");
        self.made.notices.extend((self.class.layout == Layout::Canvas && !unsent.is_empty()).then(|| {
            format!("Canvas has no file to attach feedback to for {unsent}. Give them their page, from students/.")
        }));
        self.save_zip(("canvas-feedback.zip", self.students_in(&chosen)), |upload, add| {
            for (row, attachment) in &chosen {
                let start = folder_name(&attachment.prefix) + text::file_stem(PAGE_NAME);
                if attachment.name.to_lowercase().ends_with(".zip") {
                    add(&format!("{start}.zip"), &zipped(&upload.page(row)?).doing("zip a page")?)?;
                } else {
                    let report = feedback::plain(
                        row.student,
                        &row.standing,
                        &upload.marked(row)?,
                        upload.book,
                    );
                    add(&format!("{start}.txt"), report.as_bytes())?;
                }
            }
            Ok(())
        })
    }
}

fn zipped(page: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(PAGE_NAME, SimpleFileOptions::default())?;
    zip.write_all(page)?;
    Ok(zip.finish()?.into_inner())
}
