//! A check that labcheck failed or could not judge, with the ruling of all who share the cause.

use crate::class::Marked;
use crate::class::decisions::{Ruling, Subject};
use crate::result::{CheckMark, Kind, Points};
use crate::review::session::Session;
use crate::text;

pub struct Group {
    /// Its verdict is labcheck's own, and its points are those after any ruling or hand mark.
    pub check: CheckMark,
    /// `None` for a question that is one student's alone.
    pub handle: Option<String>,
    pub cause: String,
    pub members: usize,
    pub ruling: Ruling,
    /// For a wording: what labcheck could not read.
    pub questions: Vec<String>,
}

impl Group {
    /// `marked` is of the student at `place`, who has `check` in the group of `subject`.
    pub fn new(
        session: &Session,
        (place, marked): (usize, &Marked),
        check: &CheckMark,
        subject: Option<&Subject>,
    ) -> Group {
        let (exercise, id) = check.id.split_once('/').unwrap_or_default();
        let (found, veil) =
            (marked.findings.exercises.iter().find(|it| it.name == exercise), session.veil(place));
        let verdict = found.and_then(|it| it.verdicts.get(id)).unwrap_or(&check.verdict).clone();
        let wording = found.and_then(|it| it.wordings.get(id)).filter(|_| subject.is_some());
        let for_marker = |it: &String| {
            veil.text(
                &it.replace("Your program", "The program").replace("your program", "the program"),
            )
        };
        Group {
            cause: veil.text(
                text::sentence(verdict.cause.as_ref().unwrap_or(&check.title))
                    .trim_end_matches('.'),
            ),
            check: veil.over(&CheckMark { verdict, explanation: None, ..check.clone() }),
            handle: subject.map(Subject::handle),
            members: subject.map_or(1, |it| session.count(it)),
            ruling: subject
                .and_then(|it| session.book.decisions.ruling(it))
                .cloned()
                .unwrap_or_default(),
            questions: wording.iter().flat_map(|it| &it.questions).map(for_marker).collect(),
        }
    }

    /// Forgiving a build would not judge the checks that it kept from running.
    pub fn can_earn(&self) -> bool {
        self.check.kind != Kind::Build
    }

    pub fn has_points(&self) -> bool {
        self.check.max_score > Points::ZERO
    }
}

/// The id of the check that a failure or a wording is of.
pub fn check_of(subject: &Subject) -> Option<&String> {
    match subject {
        Subject::Failure { check, .. } | Subject::Wording { check, .. } => Some(check),
        _ => None,
    }
}
