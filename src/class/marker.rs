//! Works out each student's mark from kept findings, hand marks and lateness. It runs nothing.

use std::collections::{BTreeMap, HashSet};

use super::examine::{Examined, Files, Kept};
use super::hand::{self, Form, HandMarks, HandSheet, Line};
use super::history::{Change, History, Record};
use super::{Class, Outcomes, Store, Student};
use crate::error::{Error, Result};
use crate::grading;
use crate::lab::{Check, Lab};
use crate::language::Language;
use crate::result::{CheckMark, Findings, Kind, Marks, Plot, Points, Status};
use crate::text;

/// Where one student stands. It is small, so a whole class's can be held at once.
#[derive(Default)]
pub struct Standing {
    /// Why labcheck could not mark this student. Nothing else here is then a mark.
    pub error: Option<String>,
    /// The final mark.
    pub score: Points,
    pub max_score: Points,
    pub before_penalty: Points,
    pub overridden: bool,
    pub pending_score: Points,
    /// The checks whose points still wait, each as its title and what it waits for.
    pub pending: Vec<String>,
    /// What a person has yet to look at.
    pub attention: Vec<String>,
    /// Why the work earns nothing for logic, in words that fit all who share the cause. It is
    /// gone once a person has seen it.
    pub zero: Option<String>,
    /// The zero keeps the mark out of the upload.
    pub zero_is_held: bool,
    pub comment: String,
    pub change: Option<Change>,
}

impl Standing {
    pub fn penalty(&self) -> Points {
        self.before_penalty - self.score
    }

    /// The mark as if it were out of `full`. A lab's full mark can differ between languages.
    pub fn out_of(&self, full: Points) -> Points {
        full.share(self.score.hundredths(), self.max_score.hundredths())
    }

    /// Why this mark must not go to the gradebook yet.
    pub fn held(&self) -> Option<&'static str> {
        if self.error.is_some() {
            Some("not marked")
        } else if !self.attention.is_empty() {
            Some("needs a look")
        } else if self.zero_is_held {
            Some("a zero to look at")
        } else if self.pending_score > Points::ZERO {
            Some("waits for marks")
        } else {
            None
        }
    }

    pub fn status(&self) -> &'static str {
        self.held().unwrap_or("ready")
    }
}

/// One student's whole result. A class's are made, used and dropped one at a time.
pub struct Marked {
    /// As the lab gives them, before any override or penalty.
    pub marks: Marks,
    /// The same, without hidden checks' details, and with replays for the student's own folder.
    pub for_student: Marks,
    pub sources: BTreeMap<String, String>,
    pub plots: Vec<Plot>,
}

pub struct Marker<'a> {
    lab: &'a Lab,
    class: &'a Class,
    store: &'a Store,
    outcomes: &'a Outcomes,
    hand: HandSheet,
    history: History,
}

impl<'a> Marker<'a> {
    pub const HAND_MARKS: &'static str = hand::FILE;

    /// Fails if the sheet of hand marks has a fault.
    pub fn new(
        lab: &'a Lab,
        class: &'a Class,
        store: &'a Store,
        outcomes: &'a Outcomes,
    ) -> Result<Marker<'a>> {
        let history = History::read(store);
        let mut marker =
            Marker { lab, class, store, outcomes, hand: HandSheet::default(), history };
        marker.hand = marker.with_form(|form| form.read(store))?;
        Ok(marker)
    }

    fn with_form<T>(&self, use_it: impl FnOnce(&Form) -> T) -> T {
        let lines = self.lab.checks().map(|(id, check)| Line {
            id,
            most: check.points,
            manual: check.kind == Kind::Manual,
        });
        use_it(&Form {
            students: &self.class.students,
            lines: &lines.collect::<Vec<_>>(),
            most: full_mark(self.lab),
            has_left: &|id| self.history.students.contains_key(id),
        })
    }

    pub fn notices(&self) -> &[String] {
        &self.hand.notices
    }

    /// `None` for a student of another shard.
    pub fn mark(&mut self, student: &Student) -> Result<Option<(Standing, Option<Marked>)>> {
        let examined = match self.outcomes.get(&student.id) {
            None => return Ok(None),
            Some(Ok(examined)) => examined,
            Some(Err(error)) => {
                let (error, max_score) = (Some(error.clone()), full_mark(self.lab));
                return Ok(Some((Standing { error, max_score, ..Standing::default() }, None)));
            }
        };
        let Kept { findings, sources, .. } = Kept::read(&self.store.path(""), &examined.basis)
            .ok_or_else(|| Error::Internal(format!("{} has gone", examined.basis.file())))?;
        let hand = self.hand.rows.get(&student.id).cloned().unwrap_or_default();
        let marked = self.marks(&findings, examined, &hand, sources);
        let standing = self.stand(student, examined, &marked.marks, hand);
        Ok(Some((standing, Some(marked))))
    }

    fn marks(
        &self,
        findings: &Findings,
        examined: &Examined,
        hand: &HandMarks,
        sources: BTreeMap<String, String>,
    ) -> Marked {
        let path = match &examined.files {
            Files::InPlace(path) => path.clone(),
            Files::Unpacked(folder) => self.store.path(folder).to_string_lossy().into_owned(),
            Files::None => ".".to_string(),
        };
        let mark = |path| grading::mark(self.lab, findings, path, &hand.checks);
        let plots = findings.exercises.iter().flat_map(|it| it.plots.clone()).collect();
        Marked { marks: mark(&path), for_student: mark(".").for_student(), sources, plots }
    }

    fn stand(
        &mut self,
        student: &Student,
        examined: &Examined,
        marks: &Marks,
        hand: HandMarks,
    ) -> Standing {
        let old = self.history.students.get(&student.id);
        let work = examined.basis.work_code();
        // A row is written before it is filled in, and the work can change in between. Marks are
        // taken to be for the work that was current when the row was last seen empty.
        let marked_on = match old {
            _ if hand.is_blank() || hand.work == work => &work,
            Some(old) => &old.marked_on,
            None if hand.work.is_empty() => &work,
            None => &hand.work,
        };
        let mut attention = Vec::new();
        if *marked_on != work {
            attention.push(format!(
                "The work has changed since it was marked by hand. Look again, then put {work} in \
                 its `work` cell in {}.",
                hand::FILE
            ));
        }
        if hand.total.is_some_and(|total| total > marks.max_score) {
            let most = marks.max_score;
            attention
                .push(format!("The override is above {most}, the full mark in this language."));
        }
        let unused = hand.checks.keys().filter(|id| marks.checks.iter().all(|c| c.id != **id));
        attention.extend(unused.map(|id| {
            format!("`{id}` has a hand mark, but does not apply in this language. Clear its cell.")
        }));
        let is_seen = hand.reviewed || hand.total.is_some();
        let zero = cause_of_zero(marks, &hand).filter(|_| !is_seen && !examined.is_absent);
        if !is_seen {
            attention.extend(student.attention.iter().chain(&marks.attention).cloned());
        }
        let rule = self.class.penalty.zip(student.late.as_ref()).filter(|_| hand.total.is_none());
        let penalty = rule.map_or(Points::ZERO, |(rule, late)| rule.cost(late, marks.max_score));
        let before_penalty = hand.total.unwrap_or(marks.score);
        let mut standing = Standing {
            score: before_penalty - penalty,
            max_score: marks.max_score,
            before_penalty,
            overridden: hand.total.is_some(),
            attention,
            zero_is_held: zero.is_some() && self.class.hold_zeros,
            zero,
            comment: hand.comment.clone(),
            ..Standing::default()
        };
        if !standing.overridden {
            let waits = marks.checks.iter().filter(|check| {
                check.verdict.status == Status::Pending && check.max_score > Points::ZERO
            });
            standing.pending = what_waits(&waits.collect::<Vec<_>>());
            standing.pending_score = marks.pending_score;
        }
        let checks = marks.checks.iter().map(|c| (c.id.clone(), (c.verdict.status, c.max_score)));
        let record = Record {
            score: standing.score,
            max_score: standing.max_score,
            penalty,
            basis: examined.basis.clone(),
            checks: checks.collect(),
            marked_on: marked_on.clone(),
            hand,
        };
        standing.change = old.and_then(|old| record.change_from(old));
        self.history.students.insert(student.id.clone(), record);
        standing
    }

    /// Gives every student a row in the sheet of hand marks.
    pub fn complete_hand_marks(&self) -> Result<()> {
        let work = |student: &Student| match self.outcomes.get(&student.id) {
            Some(Ok(examined)) => examined.basis.work_code(),
            _ => String::new(),
        };
        self.with_form(|form| form.complete(self.store, work))
    }

    /// Comes last, so that a run that is cut short lists the same changes when it is run again.
    pub fn finish(self) -> Result<()> {
        let unpacked = self.outcomes.values().flatten().filter_map(|one| match &one.files {
            Files::Unpacked(folder) => Some(folder.clone()),
            _ => None,
        });
        self.store.prune(Store::WORK, &unpacked.collect::<HashSet<_>>())?;
        self.history.write(self.store)
    }
}

/// `None` unless logic has points, and all are lost without a person's having marked any.
fn cause_of_zero(marks: &Marks, hand: &HandMarks) -> Option<String> {
    let logic =
        || marks.checks.iter().filter(|it| it.kind == Kind::Logic && it.max_score > Points::ZERO);
    let is_lost = |check: &CheckMark| {
        check.score == Points::ZERO
            && check.verdict.status != Status::Pending
            && !hand.checks.contains_key(&check.id)
    };
    (logic().next().is_some() && logic().all(is_lost)).then_some(())?;
    let failed = || marks.checks.iter().filter(|check| check.verdict.status == Status::Failed);
    let first =
        failed().find(|it| matches!(it.kind, Kind::Build | Kind::Logic)).or(failed().next());
    let cause = first.map(|check| check.verdict.cause.as_ref().unwrap_or(&check.title));
    Some(cause.map_or("The output could not be followed", String::as_str).into())
}

/// A check that waits for a tool says how to install it. Those that wait alike share a line.
fn what_waits(checks: &[&CheckMark]) -> Vec<String> {
    let is_alike = |one: &&CheckMark, other: &&CheckMark| {
        ![one.kind, other.kind].contains(&Kind::Manual)
            && one.verdict.message == other.verdict.message
    };
    let line = |alike: &[&CheckMark]| {
        let (first, more) = (alike[0], alike.len() as u64 - 1);
        let more = (more > 0).then(|| format!(", and {}", text::count(more, "more check")));
        let title = first.title.trim_end_matches('.');
        match first.kind {
            Kind::Manual => first.title.clone(),
            _ => format!("{title}{}. {}", more.unwrap_or_default(), first.verdict.message),
        }
    };
    checks.chunk_by(is_alike).map(line).collect()
}

/// The most that any submission can be marked out of.
fn full_mark(lab: &Lab) -> Points {
    if !lab.spec.rubric.is_empty() {
        return lab.spec.rubric.iter().map(|line| line.points).sum();
    }
    let most = |checks: &Vec<Check>| {
        let total =
            |language| checks.iter().filter(|c| c.applies_to(language)).map(|c| c.points).sum();
        Language::ALL
            .into_iter()
            .chain(lab.exercises.iter().flat_map(|it| it.spec.other_languages()))
            .map(total)
            .max()
            .unwrap_or(Points::ZERO)
    };
    lab.exercises.iter().map(|exercise| &exercise.checks).chain([&lab.own_checks]).map(most).sum()
}
