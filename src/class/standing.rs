//! Where one student stands, and what keeps their mark from being final.

use super::decided::Decided;
use super::decisions::Subject;
use super::history::Change;
use crate::result::{CheckMark, Kind, Marks, Points, Status};
use crate::text;

/// The summary of one student's result. It is small, so a whole class's can be held at once.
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
    /// Why the work earns nothing for logic, worded alike for all students with that cause. `None`
    /// once a person has settled the flag.
    pub zero: Option<String>,
    /// The zero keeps the mark out of the upload.
    pub zero_is_held: bool,
    pub comment: String,
    /// How this run of `grade` changed the mark.
    pub change: Option<Change>,
}

/// A reason to look at the work, which a person settles by letting the mark stand.
pub struct Flag {
    pub subject: Subject,
    pub text: String,
    /// The flag is raised because the work earns nothing for logic.
    pub is_zero: bool,
    pub is_settled: bool,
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

    /// Whether a marker has something to do here.
    pub fn waits(&self) -> bool {
        self.error.is_none() && (self.held().is_some() || self.zero.is_some())
    }
}

/// Whether the check has points that wait for a person or a tool.
pub fn waits(check: &CheckMark) -> bool {
    check.verdict.status == Status::Pending && check.max_score > Points::ZERO
}

/// Why the work earns nothing for logic. `None` unless the lab has logic checks with points, all of
/// them scored zero, and none is pending or was marked by a person.
pub(super) fn cause_of_zero(marks: &Marks, decided: &Decided) -> Option<String> {
    let logic =
        || marks.checks.iter().filter(|it| it.kind == Kind::Logic && it.max_score > Points::ZERO);
    let is_lost = |check: &CheckMark| {
        check.score == Points::ZERO
            && check.verdict.status != Status::Pending
            && !decided.checks.contains_key(&check.id)
    };
    (logic().next().is_some() && logic().all(is_lost)).then_some(())?;
    let failed = || marks.checks.iter().filter(|check| check.verdict.status == Status::Failed);
    let first =
        failed().find(|it| matches!(it.kind, Kind::Build | Kind::Logic)).or(failed().next());
    let cause = first.map(|check| check.verdict.cause.as_ref().unwrap_or(&check.title));
    Some(cause.map_or("The output could not be followed", String::as_str).into())
}

/// A line for each check whose points are pending. A check that waits for a tool says how to
/// install it, and neighbouring checks with the same message share a line.
pub(super) fn pending_lines(marks: &Marks) -> Vec<String> {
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
    Vec::from_iter(marks.checks.iter().filter(|it| waits(it)))
        .chunk_by(is_alike)
        .map(line)
        .collect()
}
