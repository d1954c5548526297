//! The files that carry marks and feedback back into an LMS.
//!
//! Only a mark that is ready goes in. Everyone else is left out, since an empty cell would clear a
//! grade and a partial mark would pass for a final one.

mod feedback;
mod gradebook;
mod moodle;
mod sakai;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::class::{ClassReport, Row};
use crate::class::{Class, Layout, MarkBook, Roster, Store};
use crate::error::{Doing, Result};
use crate::result::Points;
use crate::text;

/// Sakai treats a path that holds `comments`, `feedbackText` or `timestamp` as one of its own.
const PAGE_NAME: &str = "labcheck-report.html";
const COMMENT_START: &str = "Marked by labcheck: ";

#[derive(Default)]
pub struct Uploads {
    /// Each within the output folder, with how many students it is for.
    pub files: Vec<(String, usize)>,
    /// How many students' marks they hold.
    pub count: usize,
    /// The labels of the students who are not in the upload, by the reason.
    pub left_out: BTreeMap<&'static str, Vec<String>>,
    pub notices: Vec<String>,
}

/// One LMS's upload, while it is being made.
struct Upload<'a> {
    class: &'a Class,
    rows: &'a [Row<'a>],
    store: &'a Store,
    book: &'a MarkBook,
    /// The gradebook's name for the assignment.
    item: &'a str,
    /// The gradebook's full mark, where it is known.
    out_of: Option<Points>,
    /// The class's highest full mark. A lab's can differ from one language to another.
    max_score: Points,
    made: Uploads,
}

/// The upload is for the LMS that the download came from or, failing that, the roster.
pub fn write(report: &ClassReport, book: &MarkBook, store: &Store) -> Result<Uploads> {
    let class = report.class;
    let item = class.column.item.as_deref().or(class.title.as_deref()).unwrap_or(report.title);
    let (out_of, max_score, made) = (class.column.out_of, report.max_score(), Uploads::default());
    let mut upload =
        Upload { class, rows: &report.rows, store, book, item, out_of, max_score, made };
    let layouts = [Some(class.layout), class.roster.as_ref().and_then(|roster| roster.source)];
    let written = layouts.into_iter().flatten().find_map(|layout| match layout {
        Layout::Canvas => Some(gradebook::canvas(&mut upload)),
        Layout::Brightspace => Some(gradebook::brightspace(&mut upload)),
        Layout::Moodle => Some(moodle::write(&mut upload)),
        Layout::Sakai => Some(sakai::write(&mut upload)),
        _ => None,
    });
    written.transpose()?;
    let (out_of, mut made) = (upload.full_mark(), upload.made);
    let from: BTreeSet<Points> = report.rows.iter().map(|row| row.standing.max_score).collect();
    let from = text::list(from.into_iter().filter(|from| *from != out_of), "or");
    if !from.is_empty() && !made.files.is_empty() {
        made.notices.push(format!("The upload's marks are scaled from {from} to {out_of}."));
    }
    store.prune(Store::UPLOADS, &made.files.iter().map(|(name, _)| name.clone()).collect())?;
    Ok(made)
}

impl<'a> Upload<'a> {
    /// The roster, if that LMS exported it.
    fn export_of(&self, lms: Layout) -> Option<&'a Roster> {
        self.class.roster.as_ref().filter(|roster| roster.source == Some(lms))
    }

    /// The students whose marks are ready and whom `identify` knows. The rest go into `left_out`.
    fn choose<T>(&mut self, identify: impl Fn(&Row) -> Option<T>) -> Vec<(&'a Row<'a>, T)> {
        let mut chosen = Vec::new();
        for row in self.rows {
            match row.standing.held().map_or(identify(row).ok_or("no id in the gradebook"), Err) {
                Ok(id) => chosen.push((row, id)),
                Err(why) => self.made.left_out.entry(why).or_default().push(row.student.label()),
            }
        }
        self.made.count = chosen.len();
        chosen
    }

    fn full_mark(&self) -> Points {
        self.out_of.filter(|out_of| *out_of > Points::ZERO).unwrap_or(self.max_score)
    }

    fn score(&self, row: &Row) -> Points {
        row.standing.out_of(self.full_mark())
    }

    /// A few lines of feedback, as HTML in ASCII: servers differ in what they decode.
    fn comment(&self, row: &Row) -> String {
        let Row { student, standing, failed, notes, .. } = row;
        let mut lines =
            vec![format!("{COMMENT_START}{} / {}.", standing.score, standing.max_score)];
        if standing.penalty() > Points::ZERO {
            let (by, before) = (student.lateness(), standing.before_penalty);
            lines.push(format!("Late by {by}; {before} before the penalty."));
        }
        lines.extend(Some(standing.comment.clone()).filter(|comment| !comment.is_empty()));
        lines.extend(notes.iter().cloned());
        if !failed.is_empty() {
            lines.push(format!("{} failed:", text::count(failed.len() as u64, "check")));
            lines.extend(failed.iter().map(|title| format!("- {title}")));
        }
        let escape = |c: char| match c {
            '<' | '>' | '&' | '\x7f'.. => format!("&#{};", c as u32),
            _ => c.to_string(),
        };
        text::printable(&lines.join("\n")).chars().map(escape).collect()
    }

    /// With nobody in it, an upload is not written.
    fn save(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.register_file(name, self.made.count)
            .map_or(Ok(()), |name| self.store.write(&name, bytes))
    }

    fn save_zip(
        &mut self,
        (name, students): (&str, usize),
        fill: impl FnOnce(&Self, &mut dyn FnMut(&str, &[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let Some(name) = self.register_file(name, students) else { return Ok(()) };
        let writing = self.store.writing(&name);
        self.store.stream(&name, |file| {
            let mut zip = ZipWriter::new(file);
            fill(self, &mut |path, bytes| {
                zip.start_file(path, SimpleFileOptions::default()).doing(&writing)?;
                zip.write_all(bytes).doing(&writing)
            })?;
            zip.finish().map(drop).doing(&writing)
        })
    }

    /// Lists the file among those made, and returns its path. `None` if it would be for nobody.
    fn register_file(&mut self, name: &str, students: usize) -> Option<String> {
        let name = Some(format!("{}/{name}", Store::UPLOADS)).filter(|_| students > 0)?;
        self.made.files.push((name.clone(), students));
        Some(name)
    }
}

/// Text as one folder's name within a zip.
fn folder_name(text: &str) -> String {
    text.trim_start_matches('.').replace(['/', '\\'], "_")
}
