//! Works out each student's mark from kept findings, what people decided, and lateness. It runs nothing.

mod holds;
mod record;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::decided::{Decided, Inputs};
use super::decisions::Decisions;
use super::examine::{Examined, Files, StoredFindings};
use super::hand::{self, Form, HandMarks, HandSheet, MarkableCheck};
use super::history::{Change, History, Record};
use super::readable::Readable;
use super::standing::{self, Flag, Standing};
use super::{Graded, Ledgers, Store, Student, remarks};
use crate::error::{Error, Result};
use crate::grading;
use crate::lab::{STARTER_FOLDER, built_in_names};
use crate::result::{Findings, Kind, Marks, Points, Status, Verdict};
pub(super) use holds::is_about_hand_marks;
use holds::{InvalidMark, invalid_marks};

/// The file name under which an answer that was typed into the LMS is shown.
const TYPED_ANSWER: &str = "(typed answer)";

/// One student's whole result. It is large, so only one student's is held at a time.
pub struct Marked {
    /// The checks' marks, before any override, late penalty or remark on the total.
    pub marks: Marks,
    pub findings: Findings,
    pub readable: Readable,
    pub decided: Decided,
    pub flags: Vec<Flag>,
    pub invalid_marks: Vec<InvalidMark>,
    /// The work code (a short digest) of what the student handed in.
    pub work: String,
    /// The student's row of the sheet is for other work than this.
    pub row_is_older: bool,
    record: Record,
}

pub struct MarkBook {
    pub graded: Arc<Graded>,
    pub decisions: Decisions,
    root: PathBuf,
    sheet: HandSheet,
    history: History,
    /// By student id.
    ledgers: HashMap<String, Ledgers>,
    /// The ids of students who have decisions in the log, and are no longer in the class.
    departed: Vec<String>,
    /// No class has been marked into this folder before.
    is_new: bool,
}

impl MarkBook {
    pub const HAND_MARKS: &str = hand::FILE;

    /// Fails if the sheet of hand marks, or the log of decisions, has a fault.
    pub fn open(graded: Arc<Graded>, root: &Path) -> Result<MarkBook> {
        let (history, decisions) =
            (History::read(root), Decisions::read(&root.join(Decisions::FILE))?);
        let (sheet, is_new) = (HandSheet::default(), history.students.is_empty());
        let (ledgers, departed) = Ledgers::of_class(&graded.class, &decisions);
        let mut book = MarkBook {
            graded,
            decisions,
            root: root.into(),
            sheet,
            history,
            ledgers,
            departed,
            is_new,
        };
        book.sheet = book.with_form(|form| form.read(root))?;
        Ok(book)
    }

    fn with_form<T>(&self, use_it: impl FnOnce(&Form) -> T) -> T {
        let Graded { scheme, class, .. } = &*self.graded;
        let checks = scheme.checks().map(|(id, check)| MarkableCheck {
            id,
            max_points: check.points,
            manual: check.kind == Kind::Manual,
        });
        use_it(&Form {
            students: &class.students,
            checks: &checks.collect::<Vec<_>>(),
            max_points: scheme.full_mark,
            has_left: &|cell| self.history.has_known(cell),
        })
    }

    pub fn notices(&self) -> Vec<String> {
        let departed = self.departed.iter().map(|id| hand::departure_notice(id, Decisions::FILE));
        self.sheet.notices.iter().cloned().chain(departed).collect()
    }

    pub fn ledgers(&self, student: &Student) -> &Ledgers {
        &self.ledgers[&student.id]
    }

    /// The student's row of the sheet.
    pub fn row(&self, student: &Student) -> HandMarks {
        self.sheet.rows.get(&student.id).cloned().unwrap_or_default()
    }

    /// What regrades have changed for the student, the oldest first.
    pub fn changes(&self, student: &Student) -> &[Change] {
        self.history.changes.get(&student.id).map_or(&[], Vec::as_slice)
    }

    /// `None` for a student of another shard.
    pub fn mark(&self, student: &Student) -> Result<Option<(Standing, Option<Marked>)>> {
        let scheme = &self.graded.scheme;
        let examined = match self.graded.outcomes.get(&student.id) {
            None => return Ok(None),
            Some(Ok(examined)) => examined,
            Some(Err(error)) => {
                let (error, max_score) = (Some(error.clone()), scheme.full_mark);
                return Ok(Some((Standing { error, max_score, ..Standing::default() }, None)));
            }
        };
        let StoredFindings { findings, mut readable, .. } =
            StoredFindings::read(&self.root, &examined.basis).ok_or_else(|| {
                let file = self.root.join(examined.basis.file());
                Error::Usage(format!(
                    "{} is missing or damaged. Run `labcheck grade` again.",
                    file.display()
                ))
            })?;
        readable.sources.extend(examined.typed.clone().map(|answer| (TYPED_ANSWER.into(), answer)));
        let (row, work) = (self.row(student), examined.work_code());
        let decided = Decided::of(&Inputs {
            ledgers: self.ledgers(student),
            scheme,
            work: &work,
            findings: &findings,
            sources: &readable.sources,
            row: &row,
            decisions: &self.decisions,
        });
        let path = match &examined.files {
            Files::InPlace(path) => path.clone(),
            Files::Unpacked(folder) => self.root.join(folder).to_string_lossy().into_owned(),
            Files::None => ".".to_string(),
        };
        let marks = self.marks(&findings, &decided, [&scheme.argument, &path]);
        let (flags, asked) = self.flags(student, examined, (&marks, &findings), &decided);
        let record = self.record(student, examined, &marks, &decided);
        let mut marked = Marked {
            row_is_older: record.marked_on != work && !decided.keeps_sheet_row,
            invalid_marks: invalid_marks(&marks, &row, &decided),
            work,
            marks,
            findings,
            readable,
            decided,
            flags,
            record,
        };
        marked.decided.class_subjects.extend(marked.flags.iter().map(|flag| flag.subject.clone()));
        Ok(Some((self.standing(&marked, asked), Some(marked))))
    }

    fn marks(&self, findings: &Findings, decided: &Decided, replay_arguments: [&str; 2]) -> Marks {
        let mut marks = grading::mark_with_hand(
            &self.graded.scheme,
            findings,
            replay_arguments,
            &decided.checks,
        );
        remarks::apply(&mut marks, decided, |id| decided.checks.contains_key(id));
        for check in &mut marks.checks {
            check.explanation = decided.explanations.get(&check.id).cloned();
        }
        marks
    }

    /// What the marks and the final mark would be if every manual check that is still pending got
    /// its full points.
    pub fn with_full_manual_points(
        &self,
        Marked { marks, findings, decided, record, .. }: &Marked,
    ) -> (Marks, Points) {
        let waiting =
            marks.checks.iter().filter(|it| it.kind == Kind::Manual && standing::waits(it));
        let mut checks = decided.checks.clone();
        checks.extend(waiting.map(|check| (check.id.clone(), check.max_score)));
        let mut marks = grading::mark_with_hand(&self.graded.scheme, findings, [""; 2], &checks);
        remarks::apply(&mut marks, decided, |id| checks.contains_key(id));
        let score = before_penalty(&marks, decided) - record.penalty;
        (marks, score)
    }

    /// Without hidden checks' details, and with replay commands for the student's own folder.
    pub fn for_student(&self, Marked { findings, decided, .. }: &Marked) -> Marks {
        let argument = &self.graded.scheme.argument;
        let lab = if built_in_names().contains(argument) { argument } else { STARTER_FOLDER };
        let mut marks = self.marks(findings, decided, [lab, "."]).for_student();
        marks.attention.clear();
        if decided.total.is_some() {
            const COVERED: &str = "It is covered by the mark that your instructor set.";
            for check in marks.checks.iter_mut().filter(|it| it.verdict.status == Status::Pending) {
                check.verdict = Verdict::new(Status::Skipped, COVERED);
            }
            for line in marks.rubric.iter_mut().filter(|it| it.pending_score > Points::ZERO) {
                (line.pending_score, line.message) = (Points::ZERO, COVERED.into());
            }
            marks.pending_score = Points::ZERO;
        }
        marks
    }

    /// Gives every student a row in the sheet of hand marks.
    pub fn complete_hand_marks(&self, store: &Store) -> Result<()> {
        let work = |student: &Student| {
            self.graded.examined(student).map(Examined::work_code).unwrap_or_default()
        };
        self.with_form(|form| form.complete(store, work))
    }

    /// Removes the unpacked work that no student has any more.
    pub fn prune_work(&self, store: &Store) -> Result<()> {
        let unpacked = self.graded.outcomes.values().flatten().filter_map(|one| match &one.files {
            Files::Unpacked(folder) => Some(folder.clone()),
            _ => None,
        });
        store.prune(Store::WORK, &unpacked.collect())
    }
}

fn before_penalty(marks: &Marks, decided: &Decided) -> Points {
    decided.total.unwrap_or(decided.offset_of_total().added_to(marks.score, marks.max_score))
}
