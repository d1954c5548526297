//! What a screen showed, which comes back with each action. An action replaces only what its marker
//! has seen, and is refused if the work is no longer what they saw.

use crate::class::decisions::Subject;
use crate::class::{Marked, standing};
use crate::review::session::Session;
use crate::text;

#[derive(Default, PartialEq)]
pub struct Seen {
    /// How long the log was.
    pub(super) decisions: usize,
    pub(super) work: String,
    /// Hashes of the student's row of the sheet, and of all that waited.
    pub(super) row: u64,
    pub(super) open: u64,
}

impl Seen {
    pub fn now(session: &Session, student: Option<(usize, &Marked)>) -> Seen {
        let decisions = session.book.decisions.all().len();
        let Some((place, marked)) = student else { return Seen { decisions, ..Seen::default() } };
        let hash = |it: &dyn std::fmt::Debug| text::hash(format!("{it:?}").bytes());
        let row = hash(&session.book.row(&session.students()[place]));
        Seen { decisions, work: marked.work.clone(), row, open: hash(&open_subjects(marked)) }
    }

    pub fn to_text(&self) -> String {
        format!("{}.{}.{}.{}", self.decisions, self.work, self.row, self.open)
    }

    pub(super) fn from_text(text: &str) -> Option<Seen> {
        let [decisions, work, row, open] = Vec::from_iter(text.split('.'))[..] else { return None };
        let (decisions, row, open) =
            (decisions.parse().ok()?, row.parse().ok()?, open.parse().ok()?);
        Some(Seen { decisions, work: work.into(), row, open })
    }
}

/// The checks that wait, and the flags that nobody has settled.
pub(super) fn open_subjects(marked: &Marked) -> Vec<Subject> {
    let checks = marked
        .marks
        .checks
        .iter()
        .filter(|it| standing::waits(it) && marked.decided.total.is_none());
    let flags =
        marked.flags.iter().filter(|flag| !flag.is_settled).map(|flag| flag.subject.clone());
    checks.map(|check| Subject::Mark { check: check.id.clone() }).chain(flags).collect()
}
