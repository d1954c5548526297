//! Works out each student's mark from kept findings, what people decided, and lateness. It runs nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::decided::{Decided, Inputs};
use super::decisions::{Decisions, Subject, Value};
use super::examine::{Examined, Files, Kept};
use super::hand::{self, Form, HandMarks, HandSheet, Line};
use super::history::{Change, History, Record};
use super::readable::Readable;
use super::standing::{self, Flag, Standing};
use super::{Graded, Ledgers, Store, Student, remarks};
use crate::error::{Error, Result};
use crate::grading;
use crate::lab::{STARTER_FOLDER, built_in_names};
use crate::result::{Findings, Kind, Marks, Points, Status, Verdict};
use crate::text;

/// Stands among a student's files for what they typed into the LMS.
const TYPED_ANSWER: &str = "(typed answer)";

const OLDER_WORK: &str = "The work has changed since it was marked by hand.";
const ABOVE_FULL: &str = "The override is above";

pub(super) fn is_about_hand_marks(reason: &str) -> bool {
    [OLDER_WORK, ABOVE_FULL, "has a hand mark"].iter().any(|words| reason.contains(words))
}

/// One student's whole result. A class's are made, used and dropped one at a time.
pub struct Marked {
    /// As the lab gives them, before any override or penalty, and the remarks on the total.
    pub marks: Marks,
    pub findings: Findings,
    pub readable: Readable,
    pub decided: Decided,
    pub flags: Vec<Flag>,
    pub slips: Vec<Slip>,
    pub work: String,
    /// The student's row of the sheet is for other work than this.
    pub row_is_older: bool,
    record: Record,
}

/// A hand mark that does not fit the lab.
pub struct Slip {
    pub text: String,
    /// `None` if it is in the sheet, and so cannot be cleared on the marking page.
    pub subject: Option<Subject>,
}

pub struct MarkBook {
    pub graded: Arc<Graded>,
    pub decisions: Decisions,
    root: PathBuf,
    sheet: HandSheet,
    history: History,
    /// By student id.
    ledgers: HashMap<String, Ledgers>,
    /// Those who have decisions, and are not in the class.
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
        let lines = scheme.checks().map(|(id, check)| Line {
            id,
            most: check.points,
            manual: check.kind == Kind::Manual,
        });
        use_it(&Form {
            students: &class.students,
            lines: &lines.collect::<Vec<_>>(),
            most: scheme.full_mark,
            has_left: &|cell| self.history.has_known(cell),
        })
    }

    pub fn notices(&self) -> Vec<String> {
        let departed = self.departed.iter().map(|id| hand::has_left(id, Decisions::FILE));
        self.sheet.notices.iter().cloned().chain(departed).collect()
    }

    pub fn ledgers(&self, student: &Student) -> &Ledgers {
        &self.ledgers[&student.id]
    }

    /// Whether the student's row of the sheet has this cell, or has ever had it.
    pub(super) fn has_had(&self, student: &Student, cell: &(Subject, Value)) -> bool {
        let past = self.history.past_cells.get(&student.id);
        self.row(student).cells().contains(cell)
            || past.is_some_and(|past| past.contains(&hash_of(cell)))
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
        let Kept { findings, mut readable, .. } = Kept::read(&self.root, &examined.basis)
            .ok_or_else(|| {
                let file = self.root.join(examined.basis.file());
                Error::Usage(format!(
                    "{} is missing or damaged. Run `labcheck grade` again.",
                    file.display()
                ))
            })?;
        readable.sources.extend(examined.typed.clone().map(|answer| (TYPED_ANSWER.into(), answer)));
        let row = self.row(student);
        let decided = Decided::of(&Inputs {
            ledgers: self.ledgers(student),
            scheme,
            work: &examined.work_code(),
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
            row_is_older: record.marked_on != examined.work_code() && !decided.keeps_sheet_row,
            slips: slips(&marks, &row, &decided),
            work: examined.work_code(),
            marks,
            findings,
            readable,
            decided,
            flags,
            record,
        };
        marked.decided.shared.extend(marked.flags.iter().map(|flag| flag.subject.clone()));
        Ok(Some((self.stand(&marked, asked), Some(marked))))
    }

    fn marks(&self, findings: &Findings, decided: &Decided, replayed: [&str; 2]) -> Marks {
        let mut marks =
            grading::mark_with_hand(&self.graded.scheme, findings, replayed, &decided.checks);
        remarks::apply(&mut marks, decided, |id| decided.checks.contains_key(id));
        for check in &mut marks.checks {
            check.explanation = decided.explanations.get(&check.id).cloned();
        }
        marks
    }

    /// The marks and the final mark, were each manual check that waits given its full points.
    pub fn if_done(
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

    /// Also gives the reasons to look that only ask about a check. Marking the check settles those.
    fn flags(
        &self,
        student: &Student,
        examined: &Examined,
        (marks, findings): (&Marks, &Findings),
        decided: &Decided,
    ) -> (Vec<Flag>, Vec<String>) {
        let is_seen = decided.is_reviewed || decided.total.is_some();
        let flag = |subject: Subject, text: &String, is_zero| {
            let is_settled = is_seen
                || decided.settled.contains(&subject)
                || self.decisions.value(None, &subject).is_some();
            Flag { subject, text: text.clone(), is_zero, is_settled }
        };
        let mut questions = Vec::new();
        for found in &findings.exercises {
            for (id, _) in found.verdicts.iter().filter(|(_, it)| it.status == Status::Pending) {
                let full_id = format!("{}/{id}", found.name);
                let check =
                    marks.checks.iter().find(|it| it.id == full_id && it.max_score > Points::ZERO);
                questions.extend(check.map(|check| (format!("`{id}`"), standing::waits(check))));
            }
        }
        let (mut flags, mut asked) = (Vec::new(), Vec::new());
        for text in student.attention.iter().chain(&marks.attention) {
            let named = Vec::from_iter(questions.iter().filter(|(id, _)| text.contains(id)));
            if named.is_empty() {
                flags.push(flag(Subject::flag(text), text, false));
            } else if !is_seen && named.iter().any(|(_, waits)| *waits) {
                asked.push(text.clone());
            }
        }
        if !decided.unjudged.is_empty() {
            let ids = text::list(decided.unjudged.iter().map(|id| format!("`{id}`")), "and");
            let text = format!(
                "A failure is forgiven, but it kept {ids} from being judged. Give points there too, or let the mark stand."
            );
            flags.push(flag(Subject::flag(&text), &text, false));
        }
        let zero = standing::cause_of_zero(marks, decided).filter(|_| !examined.is_absent);
        flags
            .extend(zero.map(|cause| flag(Subject::flag(&format!("Zero: {cause}")), &cause, true)));
        (flags, asked)
    }

    fn record(
        &self,
        student: &Student,
        examined: &Examined,
        marks: &Marks,
        decided: &Decided,
    ) -> Record {
        let rule = self.graded.class.penalty.zip(student.late.as_ref());
        let penalty =
            rule.map(|(rule, late)| rule.cost(late, marks.max_score)).or(student.known_penalty);
        let penalty = penalty.filter(|_| decided.total.is_none()).unwrap_or_default();
        let hand = self.row(student);
        let offsets = decided.offsets.values().filter(|it| !it.is_zero()).map(|it| it.to_string());
        let on_page = decided.total.filter(|_| decided.total != hand.total);
        Record {
            score: before_penalty(marks, decided) - penalty,
            max_score: marks.max_score,
            penalty,
            basis: examined.basis.clone(),
            checks: marks
                .checks
                .iter()
                .map(|c| (c.id.clone(), (c.verdict.status, c.max_score)))
                .collect(),
            marked_on: self.marked_on(student, examined),
            work: Some(examined.work_code()),
            by_hand: decided.checks.clone(),
            decided: on_page.iter().map(Points::to_string).chain(offsets).collect(),
            hand,
        }
    }

    /// The code of the work that the student's row of the sheet was filled in for.
    pub(super) fn marked_on(&self, student: &Student, examined: &Examined) -> String {
        let (row, old) = (self.row(student), self.history.students.get(&student.id));
        let is_unchanged = |old: &Record| {
            let HandMarks { checks, total, reviewed, .. } = &old.hand;
            !old.hand.is_blank()
                && (checks, total, reviewed) == (&row.checks, &row.total, &row.reviewed)
        };
        match old {
            _ if row.is_blank() || row.work == examined.work_code() => examined.work_code(),
            // The row has the code of the files alone, which is all that there was when it was written.
            Some(old)
                if old.work.is_none()
                    && old.marked_on == examined.basis.work_code()
                    && (row.work == old.marked_on || is_unchanged(old)) =>
            {
                examined.work_code()
            }
            // With no code of its own, a row is for the work that there was when it was last empty.
            Some(old) if row.work.is_empty() || is_unchanged(old) => old.marked_on.clone(),
            _ if row.work.is_empty() => examined.work_code(),
            _ => row.work,
        }
    }

    fn stand(&self, marked: &Marked, asked: Vec<String>) -> Standing {
        let Marked { marks, decided, work, .. } = marked;
        let mut attention = Vec::from_iter(marked.slips.iter().map(|slip| slip.text.clone()));
        if marked.row_is_older {
            attention.push(format!(
                "{OLDER_WORK} Look again, then put {work} in its `work` cell in {}, or keep the \
                 marks in `labcheck review`.",
                hand::FILE
            ));
        } else if !decided.older.is_empty() {
            attention.push(format!("{OLDER_WORK} Look again in `labcheck review`."));
        }
        let choose = |conflict: String| format!("{conflict} Choose one in `labcheck review`.");
        attention.extend(decided.conflicts.iter().map(|it| choose(it.describe())));
        let open = || marked.flags.iter().filter(|flag| !flag.is_settled);
        attention.extend(open().filter(|it| !it.is_zero).map(|it| it.text.clone()).chain(asked));
        let zero = open().find(|flag| flag.is_zero).map(|flag| flag.text.clone());
        let overridden = decided.total.is_some();
        Standing {
            score: marked.record.score,
            max_score: marks.max_score,
            before_penalty: before_penalty(marks, decided),
            overridden,
            attention,
            zero_is_held: zero.is_some() && self.graded.class.hold_zeros,
            zero,
            comment: decided.comment.clone(),
            pending: if overridden { Vec::new() } else { standing::what_waits(marks) },
            pending_score: if overridden { Points::ZERO } else { marks.pending_score },
            ..Standing::default()
        }
    }

    /// Adds the result to the history, and gives what it changed. A shard's students come and go as
    /// the class grows, so it tells of no arrivals.
    pub fn remember(
        &mut self,
        student: &Student,
        marked: &Marked,
        is_shard: bool,
    ) -> Option<Change> {
        for cell in self.row(student).cells() {
            self.history.past_cells.entry(student.id.clone()).or_default().insert(hash_of(&cell));
        }
        self.history.update(&student.id, marked.record.clone(), !self.is_new && !is_shard)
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

    /// Comes last, so that a run that is cut short lists the same changes when it is run again.
    pub fn write_history(mut self, store: &Store) -> Result<()> {
        let students = self.graded.class.students.iter();
        self.history.names.extend(students.map(|it| (it.id.clone(), it.name.clone())));
        self.history.write(store)
    }
}

fn before_penalty(marks: &Marks, decided: &Decided) -> Points {
    decided.total.unwrap_or(decided.offset_of_total().added_to(marks.score, marks.max_score))
}

fn hash_of(cell: &(Subject, Value)) -> u64 {
    text::hash(serde_json::to_vec(cell).unwrap_or_default())
}

/// The lab, or the student's language, can change after a mark has been given.
fn slips(marks: &Marks, row: &HandMarks, decided: &Decided) -> Vec<Slip> {
    let slip = |text: String, subject: Subject| Slip {
        text,
        subject: row.cell(&subject).is_none().then_some(subject),
    };
    let most = marks.max_score;
    let above = decided.total.filter(|total| *total > most);
    let above = above.map(|_| {
        slip(format!("{ABOVE_FULL} {most}, the full mark in this language."), Subject::Override)
    });
    let of_check = |(id, given): (&String, &Points)| {
        let text = match marks
            .checks
            .iter()
            .find(|check| check.id == *id)
            .map(|check| check.max_score)
        {
            None => format!(
                "`{id}` has a hand mark, but is no check of the lab in this language. Clear that mark."
            ),
            Some(most) if *given > most => {
                format!("`{id}` has a hand mark of {given}, but is now out of {most}.")
            }
            Some(_) => return None,
        };
        Some(slip(text, Subject::Mark { check: id.clone() }))
    };
    above.into_iter().chain(decided.given.iter().filter_map(of_check)).collect()
}
