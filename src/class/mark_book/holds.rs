//! What holds a mark back: flags, conflicts, and hand marks that are for older work or no longer fit.

use super::{MarkBook, Marked, before_penalty};
use crate::class::Student;
use crate::class::decided::Decided;
use crate::class::decisions::Subject;
use crate::class::examine::Examined;
use crate::class::hand::{self, HandMarks};
use crate::class::standing::{self, Flag, Standing};
use crate::result::{Findings, Marks, Points, Status};
use crate::text;

const OLDER_WORK: &str = "The work has changed since it was marked by hand.";
const ABOVE_FULL: &str = "The override is above";

pub fn is_about_hand_marks(reason: &str) -> bool {
    [OLDER_WORK, ABOVE_FULL, "has a hand mark"].iter().any(|words| reason.contains(words))
}

/// A hand mark that does not fit the lab.
pub struct InvalidMark {
    pub text: String,
    /// `None` if it is in the sheet, and so cannot be cleared on the marking page.
    pub subject: Option<Subject>,
}

impl MarkBook {
    /// Returns the student's flags, and separately the reasons for attention that name a pending
    /// check. Those are not flags: marking the check settles them.
    pub(super) fn flags(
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

    pub(super) fn standing(&self, marked: &Marked, asked: Vec<String>) -> Standing {
        let Marked { marks, decided, work, .. } = marked;
        let mut attention =
            Vec::from_iter(marked.invalid_marks.iter().map(|slip| slip.text.clone()));
        if marked.row_is_older {
            attention.push(format!(
                "{OLDER_WORK} Look again, then put {work} in its `work` cell in {}, or keep the \
                 marks in `labcheck review`.",
                hand::FILE
            ));
        } else if !decided.for_older_work.is_empty() {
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
            pending: if overridden { Vec::new() } else { standing::pending_lines(marks) },
            pending_score: if overridden { Points::ZERO } else { marks.pending_score },
            ..Standing::default()
        }
    }
}

/// The lab, or the student's language, can change after a mark has been given.
pub(super) fn invalid_marks(marks: &Marks, row: &HandMarks, decided: &Decided) -> Vec<InvalidMark> {
    let slip = |text: String, subject: Subject| InvalidMark {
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
