//! Turns what a marker did on the page into edits for the log.

mod class;
mod seen;
mod student;
mod undo;

use serde::Deserialize;

use super::screens::{Address, View};
use super::session::Session;
use crate::class::decisions::{Current, Edit, Remark, Subject, Value};
use crate::class::{Marked, sheet};
use crate::error::{Error, Result};
use crate::result::Points;
use crate::text;
pub use seen::Seen;

const MAX_CHARACTERS: usize = 20_000;

#[derive(Deserialize)]
pub struct ActionRequest {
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

fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Usage(why.into()))
}

fn gone() -> Error {
    Error::Usage("What this was about has changed since the page showed it.".into())
}

/// Gives the screen to show next, and a sentence on what was done if the screen does not show it.
pub fn act(
    session: &mut Session,
    address: &Address,
    asked: ActionRequest,
) -> Result<(View, String)> {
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

/// Gathers the edits of one action.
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

fn checked_text(typed: &str) -> Result<String> {
    match typed.chars().count() {
        ..=MAX_CHARACTERS => Ok(typed.trim().to_string()),
        _ => refuse(format!("That is over {} characters.", text::thousands(MAX_CHARACTERS as u64))),
    }
}

impl<'a> Editor<'a> {
    fn apply(&mut self, action: Action) -> Result<()> {
        let marked = || self.student.map(|(_, marked)| marked).ok_or_else(gone);
        match action {
            Action::Done if self.student.is_none() => Ok(()),
            Action::Done => self.done(marked()?),
            Action::Mark { check, points: typed } => {
                let marked = marked()?.marks.checks.iter().find(|it| it.id == check);
                let most = marked.ok_or_else(gone)?.max_score;
                self.set(Subject::Mark { check }, points(&typed, most)?)
            }
            Action::Override { points: typed } => {
                self.set(Subject::Override, points(&typed, marked()?.marks.max_score)?)
            }
            Action::Comment { text } => {
                self.set(Subject::Comment, Some(Value::Text(checked_text(&text)?)))
            }
            Action::LineComment { text } => self.comment_on_line(checked_text(&text)?),
            Action::Apply { remark } => {
                self.session.book.decisions.remark(&remark).ok_or_else(gone)?;
                self.toggle(remark)
            }
            Action::Remove { subject } => self.remove(&subject),
            Action::KeepOlder => self.keep_older(marked()?),
            Action::ClearOlder => marked()?
                .decided
                .for_older_work
                .iter()
                .try_for_each(|it| self.set(it.clone(), None)),
            Action::Choose { subject, choice } => self.choose(&subject, &choice),
            Action::SaveRemark { remark, text, points, check } => {
                let (text, points) = (checked_text(&text)?, points.parse().map_err(Error::Usage)?);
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
            Action::Settle { subject } => self.settle(&subject),
            Action::Undo | Action::Names => Ok(()),
        }
    }

    /// `current` are the subject's values now. The edit replaces only those that its marker had seen.
    fn push(&mut self, edit: Edit, current: &[Current]) {
        let seen = current.iter().filter(|it| it.place < self.seen.decisions);
        self.edits.push(Edit { replaces: seen.map(|it| it.decision.id.clone()).collect(), ..edit });
    }

    fn set_for_class(&mut self, subject: Subject, value: Option<Value>) {
        let current = self.session.book.decisions.current(None, &subject);
        self.push(Edit::of_class(subject, value), &current);
    }
}
