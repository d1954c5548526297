//! Edits for the student on the screen.

use super::seen::open_subjects;
use super::{Editor, gone, refuse};
use crate::class::decisions::{Current, Edit, Place, Subject, Value};
use crate::class::{Choice, Conflict, Marked, Note, standing};
use crate::error::Result;
use crate::report::html::listing::listings;
use crate::result::{CheckMark, Kind};

impl<'a> Editor<'a> {
    /// An edit for the student on the screen, and what it would replace. In a group it is for every
    /// member, unless it is an override or this member has, or had, a cell of their own in the sheet.
    fn edit(&self, subject: Subject, value: Option<Value>) -> Result<(Edit, Vec<Current<'a>>)> {
        let (book, (place, marked)) = (&self.session.book, self.student.ok_or_else(gone)?);
        let student = &self.session.students()[place];
        let ledgers = book.ledgers(student);
        let is_personal = matches!(subject, Subject::Override | Subject::SheetRow)
            || book.row(student).cell(&subject).is_some()
            || !book.decisions.current(Some(&ledgers.own), &subject).is_empty();
        let name = if is_personal { &ledgers.own } else { &ledgers.work };
        let current = ledgers.current(&book.decisions, &subject);
        Ok((
            Edit {
                student: Some(name.clone()),
                work: marked.work.clone(),
                ..Edit::of_class(subject, value)
            },
            current,
        ))
    }

    pub(super) fn set(&mut self, subject: Subject, value: Option<Value>) -> Result<()> {
        let (place, _) = self.student.ok_or_else(gone)?;
        let cell = self.session.book.row(&self.session.students()[place]).cell(&subject);
        let value = value.filter(|it| cell.is_some() || *it != Value::Text(String::new()));
        let (edit, current) = self.edit(subject, value)?;
        if edit.value.is_none()
            && cell.is_some()
            && current.iter().all(|it| it.edit.value.is_none())
        {
            return refuse(
                "That mark is in hand-marks.csv. Type another here, or clear its cell there.",
            );
        }
        let over_sheet = cell.filter(|_| self.seen.row == self.now.row && edit.value.is_some());
        self.push(Edit { over_sheet, ..edit }, &current);
        Ok(())
    }

    fn selected_line(&self) -> Result<Option<Place>> {
        let Some(((file, line), (_, marked))) =
            self.at.as_ref().and_then(|it| it.split_once(':')).zip(self.student)
        else {
            return Ok(None);
        };
        let place = || {
            let (listings, line) = (listings(marked, &marked.marks), line.parse::<usize>().ok()?);
            let listing = listings.get(file.parse::<usize>().ok()?)?;
            Some(Place::new(listing.path, line, listing.lines.get(line.checked_sub(1)?)?.text))
        };
        place().map(Some).ok_or_else(gone)
    }

    pub(super) fn done(&mut self, marked: &Marked) -> Result<()> {
        let is_question = |it: &&CheckMark| it.kind != Kind::Manual && standing::waits(it);
        if !marked.decided.conflicts.is_empty() {
            return refuse("First choose between the values that are in conflict.");
        } else if marked.row_is_older || !marked.decided.for_older_work.is_empty() {
            return refuse("First keep or clear the marks that were given for older work.");
        } else if let Some(invalid) = marked.invalid_marks.first() {
            return refuse(&invalid.text);
        } else if let Some(check) =
            marked.marks.checks.iter().find(is_question).filter(|_| marked.decided.total.is_none())
        {
            return refuse(format!("First say whether `{}` is right (y) or wrong (x).", check.id));
        }
        let open = open_subjects(marked);
        if self.seen.open != self.now.open && !open.is_empty() {
            return refuse("What waits here has changed since the page showed it. Look again.");
        }
        open.into_iter().try_for_each(|subject| {
            let value =
                if matches!(subject, Subject::Mark { .. }) { Value::Full } else { Value::Yes };
            self.set(subject, Some(value))
        })
    }

    /// With a line selected it is about that line alone. Otherwise it is about the remark wherever it stands.
    pub(super) fn toggle(&mut self, remark: String) -> Result<()> {
        let (place, (_, marked)) = (self.selected_line()?, self.student.ok_or_else(gone)?);
        let is_this = |subject: &Subject| matches!(subject, Subject::Applied { remark: id, .. } if *id == remark);
        let mut was_there = false;
        for note in marked.decided.notes.iter().filter(|note| is_this(&note.subject)) {
            let is_there = place.is_none() || note.place == place;
            was_there |= is_there;
            // One that had no line moves to this line.
            if is_there || note.place.is_none() {
                self.set(note.subject.clone(), None)?;
            }
        }
        if was_there {
            Ok(())
        } else {
            self.set(Subject::Applied { remark, place }, Some(Value::Yes))
        }
    }

    pub(super) fn keep_older(&mut self, marked: &Marked) -> Result<()> {
        if marked.row_is_older {
            self.set(Subject::SheetRow, Some(Value::Yes))?;
        }
        for subject in &marked.decided.for_older_work {
            let (edit, current) = self.edit(subject.clone(), None)?;
            // Each value of a conflict is kept, and so the conflict is.
            for Edit { value, over_sheet, .. } in current.iter().map(|it| it.edit.clone()) {
                self.push(Edit { value, over_sheet, ..edit.clone() }, &current);
            }
        }
        Ok(())
    }

    pub(super) fn choose(&mut self, handle: &str, choice: &str) -> Result<()> {
        let of_class = self.session.class_subject(handle);
        let of_class = of_class.and_then(|it| Conflict::of_class(it, &self.session.book.decisions));
        let own = self.student.iter().flat_map(|(_, marked)| &marked.decided.conflicts);
        let conflict =
            own.chain(&of_class).find(|it| it.subject.handle() == handle).ok_or_else(gone)?;
        let Choice { by, value } =
            conflict.choices.iter().find(|it| it.handle() == choice).ok_or_else(gone)?;
        if conflict.is_of_class {
            self.set_for_class(conflict.subject.clone(), value.clone());
            return Ok(());
        }
        // Choosing the sheet's value clears the page's, so that the sheet's cell counts again.
        self.set(conflict.subject.clone(), value.clone().filter(|_| by.is_some()))
    }

    /// A line has one comment at most. Empty text removes it.
    pub(super) fn comment_on_line(&mut self, text: String) -> Result<()> {
        let (place, (_, marked)) = self.selected_line()?.zip(self.student).ok_or_else(gone)?;
        let is_here = |it: &&Note| {
            matches!(it.subject, Subject::LineComment { .. }) && it.place.as_ref() == Some(&place)
        };
        let old = marked.decided.notes.iter().find(is_here).map(|it| it.subject.clone());
        self.set(old.unwrap_or(Subject::LineComment { place }), Some(Value::Text(text)))
    }

    pub(super) fn remove(&mut self, handle: &str) -> Result<()> {
        let (_, Marked { decided, invalid_marks, .. }) = self.student.ok_or_else(gone)?;
        let notes = decided.notes.iter().map(|note| &note.subject);
        let mut all = notes.chain(invalid_marks.iter().flat_map(|invalid| &invalid.subject));
        self.set(all.find(|it| it.handle() == handle).ok_or_else(gone)?.clone(), None)
    }
}
