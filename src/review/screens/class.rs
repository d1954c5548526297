//! What is decided once for the whole class: wordings, flags, failures and remarks.

use std::cmp::Reverse;

use askama::Template;

use super::group::{Group, check_of};
use super::{Frame, ShownRemark, describe, remarks};
use crate::class::Conflict;
use crate::class::decisions::Subject;
use crate::error::Result;
use crate::report::html::evidence::{card, pieces, spans};
use crate::report::html::render;
use crate::result::Evidence;

/// Of each kind, the commonest. The rest are on their students' screens.
const MAX_GROUPS: usize = 100;
const MAX_DECISIONS: usize = 200;

#[derive(Template)]
#[template(path = "review/class.html")]
struct Screen<'a> {
    frame: Frame<'a>,
    conflicts: Vec<Conflict>,
    /// Each with the student whose example it shows.
    wordings: Vec<(usize, Group)>,
    failures: Vec<(usize, Group)>,
    flags: Vec<FlagGroup>,
    groups_left_out: usize,
    remarks: Vec<ShownRemark<'a>>,
    /// Who decided and when, for which student, and what, the latest first.
    history: Vec<(String, Option<usize>, String)>,
}

struct FlagGroup {
    handle: String,
    text: String,
    is_zero: bool,
    members: usize,
    /// For the whole class.
    is_settled: bool,
}

pub fn draw(frame: Frame) -> Result<String> {
    let (session, decisions) = (frame.session, &frame.session.book.decisions);
    let mut groups = Vec::from_iter(
        session.groups.iter().filter_map(|(it, all)| Some((it, *all.first()?, all.len()))),
    );
    groups.sort_by_key(|(.., members)| Reverse(*members));
    let (mut wordings, mut failures, mut flags, mut groups_left_out) =
        (Vec::new(), Vec::new(), Vec::new(), 0);
    for (subject, place, members) in groups {
        let shown = match subject {
            Subject::Wording { .. } => wordings.len(),
            Subject::Failure { .. } => failures.len(),
            Subject::Flag { .. } => flags.len(),
            _ => continue,
        };
        if shown == MAX_GROUPS {
            groups_left_out += 1;
            continue;
        }
        let Some(marked) = session.mark(place)?.1 else { continue };
        if let Some(check) = marked.marks.checks.iter().find(|it| Some(&it.id) == check_of(subject))
        {
            let list = if matches!(subject, Subject::Wording { .. }) {
                &mut wordings
            } else {
                &mut failures
            };
            list.push((place, Group::new(session, (place, &marked), check, Some(subject))));
        }
        flags.extend(marked.flags.iter().find(|flag| flag.subject == *subject).map(|flag| {
            FlagGroup {
                handle: subject.handle(),
                text: session.veil(place).text(&flag.text),
                is_zero: flag.is_zero,
                members,
                is_settled: decisions.value(None, subject).is_some(),
            }
        }));
    }
    let conflict = |subject| Conflict::of_class(subject, decisions);
    let history = decisions.all().iter().rev().take(MAX_DECISIONS).map(|decision| {
        let place = session.students_of(decision).first().copied();
        (decision.signature(), place, describe(decision, decisions))
    });
    render(&Screen {
        conflicts: decisions.subjects(None).filter_map(conflict).collect(),
        wordings,
        failures,
        flags,
        groups_left_out,
        remarks: remarks(session, None),
        history: history.collect(),
        frame,
    })
}
