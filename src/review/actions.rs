//! Turns what a marker did on the page into edits for the log.

use serde::Deserialize;

use super::screens::{Address, View};
use super::session::Session;
use super::undo;
use crate::class::decisions::{Current, Edit, Place, Remark, Ruling, Subject, Value, random_word};
use crate::class::{Choice, Conflict, Marked, Note, sheet, standing};
use crate::error::{Error, Result};
use crate::report::html::listing::listings;
use crate::result::{CheckMark, Kind, Points};
use crate::text;

const MOST_CHARACTERS: usize = 20_000;

#[derive(Deserialize)]
pub struct Asked {
    seen: String,
    /// Tells the browser's tabs apart, so that each undoes only its own decisions.
    #[serde(default)]
    tab: String,
    /// The line that is selected, as the place of its file among those shown, `:` and its number.
    at: Option<String>,
    #[serde(flatten)]
    action: Action,
}

/// Every field is text, as the page holds it. A `subject` is a handle.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
enum Action {
    /// Gives the manual checks that wait their points, lets the flagged mark stand, and goes on.
    Done,
    Mark {
        check: String,
        points: String,
    },
    Override {
        points: String,
    },
    Comment {
        text: String,
    },
    LineComment {
        text: String,
    },
    /// Gives the student the remark, or takes it back.
    Apply {
        remark: String,
    },
    /// Takes a remark, a comment or a mark that no longer fits off the student's work.
    Remove {
        subject: String,
    },
    KeepOlder,
    ClearOlder,
    Choose {
        subject: String,
        choice: String,
    },
    /// With no id it makes a remark, and applies it.
    SaveRemark {
        remark: String,
        text: String,
        points: String,
        check: String,
    },
    DeleteRemark {
        remark: String,
    },
    /// What is left out stays as it is.
    Rule {
        subject: String,
        percent: Option<String>,
        explanation: Option<String>,
    },
    /// Settles a flag for the class, or opens it again.
    Settle {
        subject: String,
    },
    Undo,
    Names,
}

/// What a screen showed. An action replaces only what its marker has seen.
#[derive(Default, PartialEq)]
pub struct Seen {
    /// How long the log was.
    decisions: usize,
    work: String,
    /// Hashes of the student's row of the sheet, and of all that waited.
    row: u64,
    open: u64,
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

    fn from_text(text: &str) -> Option<Seen> {
        let [decisions, work, row, open] = Vec::from_iter(text.split('.'))[..] else { return None };
        let (decisions, row, open) =
            (decisions.parse().ok()?, row.parse().ok()?, open.parse().ok()?);
        Some(Seen { decisions, work: work.into(), row, open })
    }
}

/// The checks that wait, and the flags that nobody has settled.
fn open_subjects(marked: &Marked) -> Vec<Subject> {
    let checks = marked
        .marks
        .checks
        .iter()
        .filter(|it| standing::waits(it) && marked.decided.total.is_none());
    let flags =
        marked.flags.iter().filter(|flag| !flag.is_settled).map(|flag| flag.subject.clone());
    checks.map(|check| Subject::Mark { check: check.id.clone() }).chain(flags).collect()
}

fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Usage(why.into()))
}

fn gone() -> Error {
    Error::Usage("What this was about has changed since the page showed it.".into())
}

/// Gives the screen to show next, and a sentence on what was done if the screen does not show it.
pub fn act(session: &mut Session, address: &Address, asked: Asked) -> Result<(View, String)> {
    let view = View::at(address, session);
    let place = match (&address.student, &view) {
        (None, _) => None,
        (Some(_), View::Student(place)) => Some(*place),
        (Some(_), _) => return refuse("This student is no longer in the class."),
    };
    match asked.action {
        Action::Undo => return undo::undo(session, &asked.tab, view),
        Action::Names => {
            session.settings.is_anonymous ^= true;
            session.put_in_order();
            return Ok((view, String::new()));
        }
        _ => {}
    }
    let marked = place.map(|place| session.mark(place)).transpose()?.and_then(|(_, marked)| marked);
    let (student, seen) =
        (place.zip(marked.as_ref()), Seen::from_text(&asked.seen).ok_or_else(gone)?);
    let now = Seen::now(session, student);
    if seen.work != now.work {
        return refuse(
            "The student's work has changed, and this is the new work. Anything that you typed is still in its field.",
        );
    }
    let is_done = matches!(asked.action, Action::Done);
    let mut editor = Editor { session, student, seen, now, at: asked.at, edits: Vec::new() };
    editor.apply(asked.action)?;
    let edits = editor.edits;
    let is_changed = !edits.is_empty();
    if is_changed {
        let id = session.save(edits)?;
        session.undoable.entry(asked.tab).or_default().push(id);
    }
    let Some(place) = place.filter(|_| is_done) else { return Ok((view, String::new())) };
    let standing = &session.summaries[place].standing;
    let said = format!("{} has {} / {}.", session.name(place), standing.score, standing.max_score);
    // With nobody waiting and nothing to save, the marker is reading through the class.
    let following = || {
        session.order.iter().skip_while(|&&it| it != place).nth(1).copied().filter(|_| !is_changed)
    };
    let next =
        session.next_waiting(Some(place)).or(standing.waits().then_some(place)).or_else(following);
    Ok((
        next.map_or(View::List(None), View::Student),
        if is_changed { said } else { String::new() },
    ))
}

struct Editor<'a> {
    session: &'a Session,
    /// The one on the screen.
    student: Option<(usize, &'a Marked)>,
    seen: Seen,
    now: Seen,
    at: Option<String>,
    edits: Vec<Edit>,
}

/// `None` if nothing was typed.
fn points(typed: &str, most: Points) -> Result<Option<Value>> {
    match sheet::points(typed.trim()).filter(|points| *points <= most) {
        None if !typed.trim().is_empty() => refuse(format!(
            "`{}` is not a mark from 0 to {most}, with at most two decimals.",
            text::clip(typed, 40)
        )),
        points => Ok(points.map(Value::Points)),
    }
}

fn words(typed: &str) -> Result<String> {
    match typed.chars().count() {
        ..=MOST_CHARACTERS => Ok(typed.trim().to_string()),
        _ => {
            refuse(format!("That is over {} characters.", text::thousands(MOST_CHARACTERS as u64)))
        }
    }
}

impl<'a> Editor<'a> {
    fn apply(&mut self, action: Action) -> Result<()> {
        let marked = || self.student.map(|(_, marked)| marked).ok_or_else(gone);
        match action {
            Action::Done if self.student.is_none() => Ok(()),
            Action::Done => self.done(marked()?),
            Action::Mark { check, points: typed } => {
                let most = marked()?
                    .marks
                    .checks
                    .iter()
                    .find(|it| it.id == check)
                    .ok_or_else(gone)?
                    .max_score;
                self.set(Subject::Mark { check }, points(&typed, most)?)
            }
            Action::Override { points: typed } => {
                self.set(Subject::Override, points(&typed, marked()?.marks.max_score)?)
            }
            Action::Comment { text } => {
                self.set(Subject::Comment, Some(Value::Text(words(&text)?)))
            }
            Action::LineComment { text } => {
                let place = self.selected_line()?.ok_or_else(gone)?;
                let is_here = |it: &&Note| {
                    matches!(it.subject, Subject::LineComment { .. })
                        && it.place.as_ref() == Some(&place)
                };
                let old = marked()?.decided.notes.iter().find(is_here).map(|it| it.subject.clone());
                let text = Some(words(&text)?).filter(|it| !it.is_empty());
                self.set(old.unwrap_or(Subject::LineComment { place }), text.map(Value::Text))
            }
            Action::Apply { remark } => {
                self.session.book.decisions.remark(&remark).ok_or_else(gone)?;
                self.toggle(remark)
            }
            Action::Remove { subject } => {
                let Marked { decided, slips, .. } = marked()?;
                let mut all = decided
                    .notes
                    .iter()
                    .map(|it| &it.subject)
                    .chain(slips.iter().flat_map(|it| &it.subject));
                self.set(all.find(|it| it.handle() == subject).ok_or_else(gone)?.clone(), None)
            }
            Action::KeepOlder => self.keep_older(marked()?),
            Action::ClearOlder => {
                marked()?.decided.older.iter().try_for_each(|it| self.set(it.clone(), None))
            }
            Action::Choose { subject, choice } => self.choose(&subject, &choice),
            Action::SaveRemark { remark, text, points, check } => {
                let (text, points) = (words(&text)?, points.parse().map_err(Error::Usage)?);
                let check = Some(check).filter(|it| !it.is_empty());
                self.save_remark(remark, Remark { text, points, check, key: None })
            }
            Action::DeleteRemark { remark } => {
                self.set_for_class(Subject::Remark { id: remark }, None);
                Ok(())
            }
            Action::Rule { subject, percent, explanation } => {
                self.rule(&subject, percent, explanation)
            }
            Action::Settle { subject } => {
                let subject = self
                    .session
                    .class_subject(&subject)
                    .filter(|it| matches!(it, Subject::Flag { .. }));
                let subject = subject.ok_or_else(gone)?;
                let current = self.session.book.decisions.current(None, subject);
                let seen = current.iter().rfind(|it| it.place < self.seen.decisions);
                let was_open = seen.is_none_or(|it| it.edit.value.is_none());
                self.set_for_class(subject.clone(), was_open.then_some(Value::Yes));
                Ok(())
            }
            Action::Undo | Action::Names => Ok(()),
        }
    }

    /// `current` is what the page had for the subject when the request came.
    fn push(&mut self, edit: Edit, current: &[Current]) {
        let seen = current.iter().filter(|it| it.place < self.seen.decisions);
        self.edits.push(Edit { replaces: seen.map(|it| it.decision.id.clone()).collect(), ..edit });
    }

    fn set_for_class(&mut self, subject: Subject, value: Option<Value>) {
        let current = self.session.book.decisions.current(None, &subject);
        self.push(Edit::of_class(subject, value), &current);
    }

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

    fn set(&mut self, subject: Subject, value: Option<Value>) -> Result<()> {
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

    fn done(&mut self, marked: &Marked) -> Result<()> {
        let is_question = |it: &&CheckMark| it.kind != Kind::Manual && standing::waits(it);
        if !marked.decided.conflicts.is_empty() {
            return refuse("First choose between the values that are in conflict.");
        } else if marked.row_is_older || !marked.decided.older.is_empty() {
            return refuse("First keep or clear the marks that were given for older work.");
        } else if let Some(slip) = marked.slips.first() {
            return refuse(&slip.text);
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
    fn toggle(&mut self, remark: String) -> Result<()> {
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

    fn keep_older(&mut self, marked: &Marked) -> Result<()> {
        if marked.row_is_older {
            self.set(Subject::SheetRow, Some(Value::Yes))?;
        }
        for subject in &marked.decided.older {
            let (edit, current) = self.edit(subject.clone(), None)?;
            // Each value of a conflict is kept, and so the conflict is.
            for Edit { value, over_sheet, .. } in current.iter().map(|it| it.edit.clone()) {
                self.push(Edit { value, over_sheet, ..edit.clone() }, &current);
            }
        }
        Ok(())
    }

    fn choose(&mut self, handle: &str, choice: &str) -> Result<()> {
        let of_class = self.session.class_subject(handle);
        let of_class = of_class.and_then(|it| {
            Conflict::among(it, &self.session.book.decisions.current(None, it), None)
        });
        let own = self.student.iter().flat_map(|(_, marked)| &marked.decided.conflicts);
        let conflict =
            own.chain(&of_class).find(|it| it.subject.handle() == handle).ok_or_else(gone)?;
        let Choice { by, value } =
            conflict.choices.iter().find(|it| it.handle() == choice).ok_or_else(gone)?;
        if conflict.is_of_class {
            self.set_for_class(conflict.subject.clone(), value.clone());
            return Ok(());
        }
        // With no value of the page's, the sheet's counts.
        self.set(conflict.subject.clone(), value.clone().filter(|_| by.is_some()))
    }

    fn save_remark(&mut self, id: String, mut remark: Remark) -> Result<()> {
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
        let (is_new, id) = if id.is_empty() { (true, random_word()?) } else { (false, id) };
        self.set_for_class(Subject::Remark { id: id.clone() }, Some(Value::Remark(remark)));
        if is_new && self.student.is_some() { self.toggle(id) } else { Ok(()) }
    }

    fn rule(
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
            ruling.explanation = words(&typed)?;
        }
        self.set_for_class(
            subject.clone(),
            (ruling != Ruling::default()).then_some(Value::Ruling(ruling)),
        );
        Ok(())
    }
}
