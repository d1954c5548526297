//! Undo is one more decision, which puts back what the last one replaced. The log keeps both.

use super::screens::{View, describe};
use super::session::Session;
use crate::class::decisions::{Decision, Decisions, Edit};
use crate::error::{Error, Result};

/// Gives the screen on which the undone decision shows, and a sentence on it.
pub fn undo(session: &mut Session, view: View) -> Result<(View, String)> {
    let decisions = &session.book.decisions;
    let Some(last) = session.undoable.last().and_then(|id| decisions.by_id(id)) else {
        return Ok((view, "There is nothing to undo.".into()));
    };
    let place = last.edits.iter().find_map(|edit| session.with_id(edit.student.as_ref()?));
    let what = describe(last, None, decisions);
    let Some(edits) = reverse(last, decisions) else {
        session.undoable.pop();
        return Err(Error::Usage(format!(
            "Someone has changed this since, so it was not undone: {what}"
        )));
    };
    session.save(edits)?;
    session.undoable.pop();
    Ok((place.map_or(view, View::Student), format!("Undone: {what}")))
}

/// `None` if a value that the decision gave is no longer current.
fn reverse(decision: &Decision, decisions: &Decisions) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for (at, edit) in decision.edits.iter().enumerate() {
        let is_alike =
            |other: &&Edit| (&other.student, &other.subject) == (&edit.student, &edit.subject);
        if decision.edits[..at].iter().any(|other| is_alike(&other)) {
            continue;
        }
        // After an undo of a later decision, it is that undo which holds this one's value.
        let current = decisions.current(edit.student.as_deref(), &edit.subject);
        let holders = current.iter().filter(|it| it.edit.value == edit.value);
        let replaces: Vec<String> = holders.map(|it| it.decision.id.clone()).collect();
        replaces.first()?;
        let replaced = edit.replaces.iter().filter_map(|id| decisions.by_id(id));
        let mut before: Vec<Edit> =
            replaced.flat_map(|it| &it.edits).filter(is_alike).cloned().collect();
        // With another marker's value current too, taking this one away leaves theirs.
        before.extend(before.is_empty().then(|| {
            match current.iter().find(|it| it.edit.value != edit.value) {
                Some(theirs) => theirs.edit.clone(),
                None => Edit { value: None, over_sheet: None, ..edit.clone() },
            }
        }));
        edits.extend(before.into_iter().map(|old| Edit { replaces: replaces.clone(), ..old }));
    }
    Some(edits)
}
