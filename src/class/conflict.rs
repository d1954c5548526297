//! Values for one subject that disagree, from two markers or from a marker and the sheet.

use super::decisions::{Current, Decisions, Subject, Value};
use super::hand;
use crate::text;

pub struct Conflict {
    pub subject: Subject,
    pub is_of_class: bool,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    /// Who gave it and when, or `None` for the sheet.
    pub by: Option<String>,
    pub value: Option<Value>,
}

impl Choice {
    /// The id by which the marking page refers to this choice. Unlike a position in the list, it
    /// stays the same when other choices are added.
    pub fn handle(&self) -> String {
        format!("{:x}", text::hash(format!("{:?}{:?}", self.by.is_some(), self.value).bytes()))
    }

    pub fn describe(&self) -> String {
        let value = self.value.as_ref().map_or("nothing".into(), Value::to_string);
        format!("{value} ({})", self.by.as_deref().unwrap_or(hand::FILE))
    }
}

impl Conflict {
    /// `None` if all of the current edits, and the sheet, agree.
    pub fn among(
        subject: &Subject,
        current: &[Current],
        sheet: Option<&Value>,
    ) -> Option<Conflict> {
        let mut choices: Vec<Choice> = Vec::new();
        for Current { decision, edit, .. } in current {
            if choices.iter().all(|choice| choice.value != edit.value) {
                choices.push(Choice { by: Some(decision.signature()), value: edit.value.clone() });
            }
        }
        choices.extend(sheet.map(|value| Choice { by: None, value: Some(value.clone()) }));
        let is_of_class = current.first()?.edit.student.is_none();
        (choices.len() > 1).then(|| Conflict { subject: subject.clone(), is_of_class, choices })
    }

    /// A conflict among the decisions for the whole class. The sheet has no cell for those.
    pub fn of_class(subject: &Subject, decisions: &Decisions) -> Option<Conflict> {
        Conflict::among(subject, &decisions.current(None, subject), None)
    }

    pub fn describe(&self) -> String {
        let choices = text::list(self.choices.iter().map(Choice::describe), "and");
        format!("There is a conflict over {}: {choices}.", self.subject)
    }
}
