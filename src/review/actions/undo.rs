//! Undo is one more decision, which puts back what the last one replaced. The log keeps both.

use crate::class::decisions::{Decision, Edit, Subject};
use crate::error::{Error, Result};
use crate::review::screens::{View, describe};
use crate::review::session::Session;

/// Gives the screen on which the undone decision shows, and a sentence on it.
pub fn undo(session: &mut Session, tab: &str, view: View) -> Result<(View, String)> {
    let (decisions, last) =
        (&session.book.decisions, session.undoable.get(tab).and_then(|ids| ids.last()));
    let Some(last) = last.and_then(|id| decisions.by_id(id)) else {
        return Ok((view, "There is nothing to undo.".into()));
    };
    let view = match (view, session.students_of(last)) {
        (View::Student(shown), places) if places.contains(&shown) => View::Student(shown),
        (view, places) => places.first().map_or(view, |place| View::Student(*place)),
    };
    let what = describe(last, decisions);
    let Some(edits) = reverse(last, session).filter(|edits| !edits.is_empty()) else {
        session.undoable.get_mut(tab).and_then(Vec::pop);
        return Err(Error::Usage(format!(
            "Another marker has changed or used this since, so it was not undone: {what}"
        )));
    };
    session.save(edits)?;
    session.undoable.get_mut(tab).and_then(Vec::pop);
    let whose = if let View::Student(place) = view {
        format!(" on {}", session.name(place))
    } else {
        String::new()
    };
    Ok((view, format!("Undone{whose}: {what}")))
}

/// `None` if a value that the decision gave is no longer current.
fn reverse(decision: &Decision, session: &Session) -> Option<Vec<Edit>> {
    let (decisions, mut edits) = (&session.book.decisions, Vec::new());
    for (at, edit) in decision.edits.iter().enumerate() {
        let is_alike = |other: &Edit| other.subject == edit.subject;
        let is_for_others = |place| !session.students_of(decision).contains(&place);
        let is_new_remark =
            matches!(edit.subject, Subject::Remark { .. }) && edit.replaces.is_empty();
        // A new remark that someone has since given to others stays.
        if decision.edits[..at].iter().any(is_alike)
            || (is_new_remark && session.members(&edit.subject).any(is_for_others))
        {
            continue;
        }
        // Matched by value and not by id: undoing a later decision restores this value under a new id.
        let current = decisions.current(edit.student.as_deref(), &edit.subject).into_iter();
        let (ours, theirs): (Vec<_>, Vec<_>) = current
            .partition(|it| session.made.contains(&it.decision.id) && it.edit.value == edit.value);
        let replaces: Vec<String> = ours.iter().map(|it| it.decision.id.clone()).collect();
        replaces.first()?;
        let replaced =
            edit.replaces.iter().filter_map(|id| decisions.by_id(id)).flat_map(|it| &it.edits);
        let mut before: Vec<&Edit> = replaced.filter(|it| is_alike(it)).collect();
        // With another marker's value current too, taking this one away leaves theirs.
        let nothing = Edit { value: None, over_sheet: None, ..edit.clone() };
        before.extend(before.is_empty().then(|| theirs.last().map_or(&nothing, |it| it.edit)));
        let restored = |old: &Edit| Edit {
            student: edit.student.clone(),
            replaces: replaces.clone(),
            ..old.clone()
        };
        edits.extend(before.into_iter().map(restored));
    }
    Some(edits)
}
