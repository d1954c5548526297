//! Edits for the whole class: remarks, rulings and flags.

use super::{Editor, checked_text, gone, refuse};
use crate::class::decisions::{Remark, Ruling, Subject, Value, random_token};
use crate::error::Result;
use crate::text;

impl Editor<'_> {
    pub(super) fn settle(&mut self, handle: &str) -> Result<()> {
        let is_flag = |it: &&Subject| matches!(it, Subject::Flag { .. });
        let subject = self.session.class_subject(handle).filter(is_flag).ok_or_else(gone)?;
        let current = self.session.book.decisions.current(None, subject);
        let seen = current.iter().rfind(|it| it.place < self.seen.decisions);
        let was_open = seen.is_none_or(|it| it.edit.value.is_none());
        self.set_for_class(subject.clone(), was_open.then_some(Value::Yes));
        Ok(())
    }

    pub(super) fn save_remark(&mut self, id: String, mut remark: Remark) -> Result<()> {
        let (decisions, scheme) = (&self.session.book.decisions, &self.session.book.graded.scheme);
        let most = match &remark.check {
            Some(id) if !scheme.takes_remarks(id) => return Err(gone()),
            Some(id) if scheme.rubric.is_empty() => scheme.check(id).ok_or_else(gone)?.points,
            _ => scheme.full_mark,
        };
        if remark.text.is_empty() {
            return refuse("A remark needs words, since students read it.");
        } else if f64::from(remark.points).abs() > most.to_number() {
            return refuse(format!(
                "{} is more than the {most} points that there are.",
                remark.points
            ));
        }
        let all = decisions.remarks();
        let is_twin =
            |it: &&(&str, Remark)| it.0 != id && Remark { key: None, ..it.1.clone() } == remark;
        if let Some((_, twin)) = all.iter().find(is_twin).filter(|_| id.is_empty()) {
            let key = twin.key.map(|key| format!(" Its key is {key}.")).unwrap_or_default();
            return refuse(format!("There is just such a remark already.{key}"));
        }
        let old = all.iter().find(|(known, _)| *known == id);
        remark.key = old.map_or_else(|| decisions.free_key(), |(_, old)| old.key);
        let (is_new, id) = if id.is_empty() { (true, random_token()?) } else { (false, id) };
        self.set_for_class(Subject::Remark { id: id.clone() }, Some(Value::Remark(remark)));
        if is_new && self.student.is_some() { self.toggle(id) } else { Ok(()) }
    }

    pub(super) fn rule(
        &mut self,
        handle: &str,
        percent: Option<String>,
        explanation: Option<String>,
    ) -> Result<()> {
        let is_ruled_on =
            |it: &&Subject| matches!(it, Subject::Failure { .. } | Subject::Wording { .. });
        let subject = self.session.class_subject(handle).filter(is_ruled_on).ok_or_else(gone)?;
        let mut ruling = self.session.book.decisions.ruling(subject).cloned().unwrap_or_default();
        if let Some(typed) = percent {
            let number = typed.trim().trim_matches('%').trim();
            ruling.percent = number.parse().ok().filter(|percent| *percent <= 100);
            if ruling.percent.is_none() && !number.is_empty() {
                return refuse(format!(
                    "`{}` is not a whole percentage from 0 to 100.",
                    text::clip(&typed, 40)
                ));
            }
        }
        if let Some(typed) = explanation {
            ruling.explanation = checked_text(&typed)?;
        }
        self.set_for_class(
            subject.clone(),
            (ruling != Ruling::default()).then_some(Value::Ruling(ruling)),
        );
        Ok(())
    }
}
