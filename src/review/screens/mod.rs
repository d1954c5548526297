//! The screens: one student, the class's decisions, the list of students, and similar submissions.

mod class;
mod group;
mod list;
mod similar;
mod student;

use serde::{Deserialize, Serialize};

use super::actions::Seen;
use super::publisher::Publisher;
use super::session::Session;
use crate::class::Shard;
use crate::class::decisions::{Decision, Decisions, Edit, Remark, Subject, Value};
use crate::error::Result;
use crate::text;

/// The query of a screen's address.
#[derive(Deserialize)]
pub struct Address {
    pub student: Option<String>,
    view: Option<String>,
    group: Option<String>,
    pair: Option<String>,
}

pub enum View {
    Student(usize),
    Class,
    /// Everyone, or those who have this remark, failure, wording or flag.
    List(Option<Subject>),
    /// All similar submissions, or the pair with this handle.
    Similar(Option<String>),
}

impl View {
    /// The first screen is that of the first student who waits.
    pub fn at(address: &Address, session: &Session) -> View {
        let student = |place: Option<usize>| place.map_or(View::List(None), View::Student);
        match (&address.student, address.view.as_deref()) {
            (Some(handle), _) => student(session.with_handle(handle)),
            (None, None) => student(session.next_waiting(None)),
            (None, Some("class")) => View::Class,
            (None, Some("similar")) => View::Similar(
                address.pair.clone().filter(|it| it.chars().all(|c| c.is_ascii_hexdigit())),
            ),
            (None, Some(_)) => {
                View::List(address.group.as_ref().and_then(|it| session.class_subject(it).cloned()))
            }
        }
    }

    fn address(&self, session: &Session) -> String {
        match self {
            View::Student(place) => format!("?student={}", session.summaries[*place].handle),
            View::Class => "?view=class".into(),
            View::Similar(None) => "?view=similar".into(),
            View::Similar(Some(handle)) => format!("?view=similar&pair={handle}"),
            View::List(None) => "?view=list".into(),
            View::List(Some(subject)) => format!("?view=list&group={}", subject.handle()),
        }
    }
}

/// What an open page asks for now and then, to learn whether it is out of date.
#[derive(Serialize)]
pub struct Version {
    folder: String,
    /// How the reports stand, in words for the page.
    reports: String,
}

impl Version {
    pub fn of(session: &Session, publisher: &Publisher) -> Version {
        let reports = match publisher.has_caught_up() {
            _ if session.book.graded.is_pieced_together => String::new(),
            false => "updating the reports…".into(),
            true => match &publisher.published().error {
                Some(_) if session.fault.is_some() => "the reports are NOT up to date".into(),
                Some(error) => format!("the reports are NOT up to date: {error}"),
                None => "reports up to date".into(),
            },
        };
        Version { folder: session.version(), reports }
    }
}

/// What stands around every screen.
struct Frame<'a> {
    session: &'a Session,
    address: String,
    seen: String,
    version: Version,
    said: &'a str,
    /// This marker's students who have a final mark, and who wait.
    ready: usize,
    waiting: usize,
    previous: Option<String>,
    next: Option<String>,
    next_waiting: Option<String>,
    /// How many wordings nobody has ruled on.
    open_wordings: usize,
    /// The id and the title of each check that a remark can count toward.
    manual_checks: Vec<(String, &'a str)>,
}

impl Frame<'_> {
    fn title(&self) -> &str {
        &self.session.book.graded.scheme.title
    }

    fn part(&self) -> Option<Shard> {
        Some(self.session.settings.part).filter(|part| *part != Shard::WHOLE)
    }

    fn name(&self, place: &usize) -> String {
        self.session.name(*place)
    }

    fn link(&self, place: &usize) -> String {
        View::Student(*place).address(self.session)
    }

    fn students(&self, number: impl std::borrow::Borrow<usize>) -> String {
        text::count(*number.borrow() as u64, "student")
    }
}

pub fn draw(session: &Session, publisher: &Publisher, view: &View, said: &str) -> Result<String> {
    let place = if let View::Student(place) = view { Some(*place) } else { None };
    let link = |place: Option<usize>| Some(View::Student(place?).address(session));
    let is_open = |subject: &&Subject| {
        matches!(subject, Subject::Wording { .. })
            && session.count(subject) > 0
            && session.book.decisions.ruling(subject).is_none_or(|it| it.percent.is_none())
    };
    let scheme = &session.book.graded.scheme;
    let manual = scheme.checks().filter(|(id, _)| scheme.takes_remarks(id));
    let standings = session.order.iter().map(|&place| &session.summaries[place].standing);
    let frame = Frame {
        session,
        address: view.address(session),
        seen: Seen::now(session, None).to_text(),
        version: Version::of(session, publisher),
        said,
        ready: standings.filter(|it| it.error.is_none() && !it.waits()).count(),
        waiting: session.waiting(),
        previous: link(session.after(place).next_back()),
        next: link(session.after(place).next()),
        next_waiting: link(session.next_waiting(place)),
        open_wordings: session.groups.keys().filter(is_open).count(),
        manual_checks: manual.map(|(id, check)| (id, check.title.as_str())).collect(),
    };
    match view {
        View::Student(place) => student::draw(frame, *place),
        View::Class => class::draw(frame),
        View::Similar(handle) => similar::draw(frame, handle.as_deref()),
        View::List(group) => list::draw(frame, group.as_ref(), publisher),
    }
}

/// A remark as both screens list it.
struct ShownRemark<'a> {
    id: &'a str,
    remark: Remark,
    /// The handle of its subject, and how many students have it.
    handle: String,
    members: usize,
    /// The student on the screen has it.
    is_applied: bool,
}

impl ShownRemark<'_> {
    /// As it is typed.
    fn points(&self) -> String {
        self.remark.points.to_string().replace('−', "-")
    }
}

fn remarks(session: &Session, place: Option<usize>) -> Vec<ShownRemark<'_>> {
    let shown = |(id, remark): (_, Remark)| {
        let subject = Subject::Remark { id: String::from(id) };
        let is_applied =
            session.groups.get(&subject).zip(place).is_some_and(|(all, it)| all.contains(&it));
        ShownRemark {
            id,
            remark,
            handle: subject.handle(),
            members: session.count(&subject),
            is_applied,
        }
    };
    session.book.decisions.remarks().into_iter().map(shown).collect()
}

/// What a decision did.
pub fn describe(decision: &Decision, decisions: &Decisions) -> String {
    let one = |Edit { subject, value, .. }: &Edit| match (subject, value) {
        (Subject::Applied { remark, place }, _) => {
            let words = decisions.remark(remark).map(|it| Value::Remark(it.clone()).to_string());
            let line = place.as_ref().map(|it| format!(" on line {}", it.line)).unwrap_or_default();
            let verb = if value.is_some() { "gave" } else { "took back" };
            format!("{verb} {}{line}", words.unwrap_or("a remark".into()))
        }
        (Subject::Remark { .. }, Some(_)) if decision.edits.len() > 1 => "wrote".into(),
        (Subject::Remark { .. }, Some(value)) => format!("wrote the remark {value}"),
        (Subject::Flag { .. } | Subject::Reviewed, Some(_)) => "let a flagged mark stand".into(),
        (Subject::Flag { .. } | Subject::Reviewed, None) => "opened a flag again".into(),
        (Subject::SheetRow, Some(_)) => "kept the row of hand-marks.csv for the new work".into(),
        (Subject::Mark { .. }, Some(Value::Full)) => "gave the marks that were shown".into(),
        (_, Some(value)) => format!("set {subject} to {value}"),
        (_, None) => format!("cleared {subject}"),
    };
    let mut said: Vec<String> = decision.edits.iter().map(one).collect();
    said.dedup();
    text::list(said, "and")
}
