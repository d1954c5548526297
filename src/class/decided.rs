//! What people have decided for one student, from three places: their row of `hand-marks.csv`, the
//! marking page, and the decisions for the whole class. It reads no file.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Ledgers;
use super::conflict::Conflict;
use super::decisions::{Current, Decisions, Offset, Place, Ruling, Subject, Value};
use super::hand::{self, HandMarks};
use crate::lab::{Scheme, SchemeCheck};
use crate::result::{Findings, Kind, Points, Status, Verdict};
use crate::text;

/// A remark that the student has, or a comment on one of their lines.
#[derive(Clone, Serialize)]
pub struct Note {
    #[serde(skip)]
    pub subject: Subject,
    pub text: String,
    /// If one remark is on several lines, only its first note has the points.
    pub points: Offset,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// Its `line` is 0 if newer work no longer has that line.
    #[serde(flatten)]
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct Decided {
    /// The points that a person gave this student for a check.
    pub given: BTreeMap<String, Points>,
    /// By check: the points from `given` or else from a ruling, before remarks are added.
    pub checks: BTreeMap<String, Points>,
    /// The remarks' points for each check, and under "" for the total.
    pub(super) offsets: BTreeMap<String, Offset>,
    pub total: Option<Points>,
    pub comment: String,
    pub notes: Vec<Note>,
    /// By check.
    pub explanations: BTreeMap<String, String>,
    /// The checks that a forgiven failure kept from being judged, and that nobody has marked.
    pub unjudged: Vec<String>,
    pub is_reviewed: bool,
    /// A marker has confirmed that the student's row of the sheet holds for the current work.
    pub keeps_sheet_row: bool,
    /// The flags that have been settled for this student alone.
    pub settled: BTreeSet<Subject>,
    /// The subjects that were decided for an earlier version of the student's work.
    pub for_older_work: Vec<Subject>,
    pub conflicts: Vec<Conflict>,
    /// Sentences on the cells of the sheet that a marker saw, and chose not to use.
    pub overruled: Vec<String>,
    /// The class-wide subjects (remarks, failures, wordings, flags) that apply to this student.
    pub class_subjects: BTreeSet<Subject>,
}

/// All that goes into a [`Decided`].
pub struct Inputs<'a> {
    pub ledgers: &'a Ledgers,
    pub scheme: &'a Scheme,
    /// The work code: a short digest of what the student handed in.
    pub work: &'a str,
    pub findings: &'a Findings,
    pub sources: &'a BTreeMap<String, String>,
    pub row: &'a HandMarks,
    pub decisions: &'a Decisions,
}

impl HandMarks {
    /// Each cell that is filled in, as the marking page would have it.
    pub fn cells(&self) -> Vec<(Subject, Value)> {
        let marks = self.checks.keys().map(|check| Subject::Mark { check: check.clone() });
        let subjects = marks.chain([Subject::Override, Subject::Comment]);
        let cells =
            subjects.filter_map(|subject| self.cell(&subject).map(|value| (subject, value)));
        cells.chain(self.reviewed.then_some((Subject::Reviewed, Value::Yes))).collect()
    }

    pub fn cell(&self, subject: &Subject) -> Option<Value> {
        match subject {
            Subject::Mark { check } => self.checks.get(check).copied().map(Value::Points),
            Subject::Override => self.total.map(Value::Points),
            Subject::Comment => {
                (!self.comment.is_empty()).then(|| Value::Text(self.comment.clone()))
            }
            _ => None,
        }
    }
}

impl Place {
    pub fn new(file: &str, line: usize, text: &str) -> Place {
        Place { file: file.into(), line, code: Place::code_of(text) }
    }

    fn code_of(line: &str) -> String {
        text::clip(line.trim(), 200)
    }

    /// This place in newer work: the nearest line that holds the same code, or line 0 if none does.
    /// The file may have been renamed, as Canvas does to a second upload, so the search is in the
    /// file with the most similar name.
    fn relocated_in(&self, sources: &BTreeMap<String, String>) -> Place {
        let likeness = |path: &String| strsim::jaro_winkler(path, &self.file);
        let file = sources.iter().max_by(|a, b| likeness(a.0).total_cmp(&likeness(b.0)));
        let Some((file, text)) = file else { return Place { line: 0, ..self.clone() } };
        let same = (1..).zip(text.lines()).filter(|(_, text)| Place::code_of(text) == self.code);
        match same.map(|(number, _)| number).min_by_key(|it: &usize| it.abs_diff(self.line)) {
            Some(line) => Place { file: file.clone(), line, code: self.code.clone() },
            None => Place { line: 0, ..self.clone() },
        }
    }
}

impl Decided {
    pub fn of(inputs: &Inputs) -> Decided {
        let Inputs { row, decisions, .. } = inputs;
        let mut decided = Decided {
            given: row.checks.clone(),
            total: row.total,
            comment: row.comment.clone(),
            is_reviewed: row.reviewed,
            ..Decided::default()
        };
        for subject in inputs.ledgers.subjects(decisions) {
            decided.add_own(subject, inputs);
        }
        decided.add_rulings(inputs);
        decided.add_up_remarks(inputs.scheme);
        let of_class = |subject| Conflict::of_class(subject, decisions);
        decided.conflicts.extend(decided.class_subjects.iter().filter_map(of_class));
        decided
    }

    fn add_own(&mut self, subject: &Subject, inputs: &Inputs) {
        let mut current = inputs.ledgers.current(inputs.decisions, subject);
        let is_of_this_work = |it: &Current| it.edit.work == inputs.work;
        // These only record that a marker looked at one version of the work. For newer work they
        // are dropped, whereas marks and comments are kept and listed in `older`.
        if matches!(subject, Subject::Flag { .. } | Subject::Reviewed | Subject::SheetRow) {
            current.retain(is_of_this_work);
        }
        let Some(latest) = current.last() else { return };
        let value = latest.edit.value.clone().map(|value| match (subject, value) {
            (Subject::Mark { check }, Value::Full) => {
                Value::Points(inputs.scheme.check(check).map_or(Points::ZERO, |it| it.points))
            }
            (_, value) => value,
        });
        let mut cell =
            inputs.row.cell(subject).filter(|it| value.as_ref().is_some_and(|own| own != it));
        if let Some(cell) = cell.take_if(|it| latest.edit.over_sheet.as_ref() == Some(it)) {
            let by = latest.decision.signature();
            self.overruled.push(format!(
                "{} has {cell} as {subject}. A marker chose otherwise ({by}).",
                hand::FILE
            ));
        }
        self.conflicts.extend(Conflict::among(subject, &current, cell.as_ref()));
        let Some(value) = value else { return };
        let place = |place: &Place| place.relocated_in(inputs.sources);
        match (subject, value) {
            (Subject::Mark { check }, Value::Points(points)) => {
                self.given.insert(check.clone(), points);
            }
            (Subject::Override, Value::Points(points)) => self.total = Some(points),
            (Subject::Comment, Value::Text(text)) => self.comment = text,
            (Subject::LineComment { place: at }, Value::Text(text)) => {
                let (subject, points) = (subject.clone(), Offset::default());
                self.notes.push(Note {
                    subject,
                    text,
                    points,
                    check: None,
                    place: Some(place(at)),
                });
            }
            (Subject::Applied { remark: id, place: at }, _) => {
                self.class_subjects.insert(Subject::Remark { id: id.clone() });
                let Some(remark) = inputs.decisions.remark(id) else { return };
                self.notes.push(Note {
                    subject: subject.clone(),
                    text: remark.text.clone(),
                    points: remark.points,
                    check: remark.check.clone(),
                    place: at.as_ref().map(place),
                });
            }
            (Subject::Flag { .. }, _) => self.settled.extend([subject.clone()]),
            (Subject::Reviewed, _) => self.is_reviewed = true,
            (Subject::SheetRow, _) => self.keeps_sheet_row = true,
            _ => return,
        }
        self.for_older_work.extend((!current.iter().any(is_of_this_work)).then(|| subject.clone()));
    }

    /// A student's own mark for a check comes before the class's ruling on it.
    fn add_rulings(&mut self, Inputs { scheme, findings, decisions, .. }: &Inputs) {
        for ((name, checks), found) in scheme.exercises.iter().zip(&findings.exercises) {
            let judged =
                checks.iter().filter(|it| it.kind != Kind::Manual && it.applies_to(found.language));
            let judged = judged.filter_map(|check| Some((check, found.verdicts.get(&check.id)?)));
            let mut forgiven = Vec::new();
            for (check, verdict) in judged.clone().filter(|(_, it)| it.status != Status::Passed) {
                let id = format!("{name}/{}", check.id);
                let subject = match (verdict.status, found.wordings.get(&check.id)) {
                    (Status::Failed, _) => {
                        let cause = verdict.cause.clone().unwrap_or_else(|| check.title.clone());
                        Subject::Failure { check: id.clone(), cause }
                    }
                    (Status::Pending, Some(wording)) if check.points > Points::ZERO => {
                        Subject::Wording { check: id.clone(), key: wording.key.clone() }
                    }
                    _ => continue,
                };
                let percent = self.add_ruling(subject, (id, check, verdict), decisions);
                forgiven.extend((percent == Some(100)).then(|| format!("`{}`", check.id)));
            }
            // A skipped check's message names the failure that kept it from being judged.
            let is_blocked = |verdict: &Verdict| {
                verdict.status == Status::Skipped
                    && forgiven.iter().any(|id| verdict.message.contains(id))
            };
            for (check, verdict) in
                judged.filter(|(it, verdict)| it.points > Points::ZERO && is_blocked(verdict))
            {
                let id = format!("{name}/{}", check.id);
                let subject =
                    Subject::Failure { check: id.clone(), cause: verdict.message.clone() };
                let is_ruled =
                    self.add_ruling(subject, (id.clone(), check, verdict), decisions).is_some();
                self.unjudged.extend((!is_ruled && !self.given.contains_key(&id)).then_some(id));
            }
        }
        self.checks.extend(self.given.clone());
    }

    /// Applies the class's ruling on this subject. Returns the percentage of the check's points
    /// that it gives, or `None` if there is no ruling or it changes no points.
    fn add_ruling(
        &mut self,
        subject: Subject,
        (id, check, verdict): (String, &SchemeCheck, &Verdict),
        decisions: &Decisions,
    ) -> Option<u32> {
        let ruling = decisions.ruling(&subject);
        self.class_subjects.insert(subject);
        let Ruling { percent, explanation } = ruling?;
        self.explanations
            .extend((!explanation.is_empty()).then(|| (id.clone(), explanation.clone())));
        // A ruling never takes away what a failed check has earned already. A check worth no points
        // takes only 100%, since any share of 0 is full marks and would count as a pass.
        let percent = percent.filter(|&it| {
            (verdict.status != Status::Failed || it > verdict.percent.unwrap_or(0))
                && (it == 100 || check.points > Points::ZERO)
        })?;
        self.checks.insert(id, check.points.share(percent.into(), 100));
        Some(percent)
    }

    /// A remark counts once, however many lines it is on. Two remarks with the same text, points
    /// and check also count once, since two markers may each have made one.
    fn add_up_remarks(&mut self, scheme: &Scheme) {
        self.notes.sort_by(|a, b| a.place.cmp(&b.place));
        let mut counted = Vec::new();
        self.notes.retain_mut(|note| {
            // The lab may have lost the check since.
            note.check.take_if(|id| !scheme.takes_remarks(id));
            let remark = (note.text.clone(), note.points, note.check.clone());
            if counted.contains(&remark) {
                note.points = Offset::default();
                return note.place.is_some();
            }
            *self.offsets.entry(note.check.clone().unwrap_or_default()).or_default() += note.points;
            counted.push(remark);
            true
        });
    }

    /// What the remarks on this check come to.
    pub fn offset_of(&self, check: &str) -> Offset {
        self.offsets.get(check).copied().unwrap_or_default()
    }

    /// What the remarks that belong to no check come to.
    pub fn offset_of_total(&self) -> Offset {
        self.offset_of("")
    }
}
