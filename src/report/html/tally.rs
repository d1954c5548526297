//! Counts how a class did on each check, and groups its failures by cause.

use std::collections::{BTreeMap, HashMap};

use crate::result::{CheckMark, Kind, Marks, Status};

/// A check that this share of those judged fail, in a class of at least this size, is suspect.
const MIN_SUSPECT_PERCENT: usize = 90;
const MIN_STUDENTS_FOR_SUSPECT: usize = 5;

#[derive(Default)]
pub struct Tally {
    /// In the lab's order.
    pub(super) checks: Vec<CheckTally>,
    places: HashMap<String, usize>,
}

#[derive(Default)]
pub(super) struct CheckTally {
    pub id: String,
    pub title: String,
    pub passed: usize,
    pub failed: usize,
    /// Skipped or pending.
    pub unjudged: usize,
    pub causes: BTreeMap<String, Cause>,
}

pub(super) struct Cause {
    /// Places among the report's rows.
    pub students: Vec<usize>,
    pub example: CheckMark,
    pub example_student: usize,
}

impl Tally {
    pub fn add(&mut self, student: usize, marks: &Marks) {
        for check in marks.checks.iter().filter(|check| check.kind != Kind::Manual) {
            let place = *self.places.entry(check.id.clone()).or_insert(self.checks.len());
            if place == self.checks.len() {
                let (id, title) = (check.id.clone(), check.title.clone());
                self.checks.push(CheckTally { id, title, ..CheckTally::default() });
            }
            self.checks[place].add(student, check);
        }
    }
}

impl CheckTally {
    fn add(&mut self, student: usize, check: &CheckMark) {
        match check.verdict.status {
            Status::Passed => self.passed += 1,
            Status::Skipped | Status::Pending => self.unjudged += 1,
            Status::Failed => {
                self.failed += 1;
                let cause = check.verdict.cause.clone().unwrap_or_else(|| check.title.clone());
                let cause = self.causes.entry(cause).or_insert_with(|| Cause {
                    students: Vec::new(),
                    example: check.clone(),
                    example_student: student,
                });
                cause.students.push(student);
                if size(check) < size(&cause.example) {
                    (cause.example, cause.example_student) = (check.clone(), student);
                }
            }
        }
    }

    pub fn judged(&self) -> usize {
        self.passed + self.failed
    }

    /// Of the students on whom the check could be judged.
    pub fn percent_passed(&self) -> usize {
        (self.passed * 100).checked_div(self.judged()).unwrap_or(0)
    }

    pub fn is_suspect(&self) -> bool {
        self.judged() >= MIN_STUDENTS_FOR_SUSPECT
            && self.failed * 100 >= self.judged() * MIN_SUSPECT_PERCENT
    }
}

/// The shortest input makes the best example, and then the least evidence, if there is any.
fn size(check: &CheckMark) -> (usize, bool, usize) {
    let verdict = &check.verdict;
    let evidence = serde_json::to_vec(&verdict.evidence).map_or(0, |json| json.len());
    (verdict.input.as_ref().map_or(0, String::len), verdict.evidence.is_empty(), evidence)
}
