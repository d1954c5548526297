//! One student: their files on one side, and all that is marked on the other.

use askama::Template;

use super::group::{Group, check_of};
use super::{Frame, ShownRemark, describe, remarks};
use crate::class::decisions::{Offset, Subject};
use crate::class::{Marked, Note, Standing, moment, standing};
use crate::error::Result;
use crate::report::html::evidence::{card, pieces, spans};
use crate::report::html::listing::{Line, Listing, listings};
use crate::report::html::render;
use crate::result::{CheckMark, Evidence, Kind, Marks, Plot, Points, Status};
use crate::review::actions::Seen;
use crate::review::highlight::{self, Token};
use crate::review::veil::Veil;

#[derive(Template)]
#[template(path = "review/student.html")]
struct Screen<'a> {
    frame: Frame<'a>,
    place: usize,
    standing: &'a Standing,
    marked: &'a Marked,
    veil: &'a Veil,
    files: Vec<File<'a>>,
    /// The checks that labcheck could not judge, and that still wait.
    questions: Vec<Group>,
    /// The checks that failed, and the wordings that have been ruled on.
    failures: Vec<Group>,
    manual: Vec<Manual<'a>>,
    /// The remarks that count toward no check.
    on_total: Vec<ShownRemark<'a>>,
    /// By exercise.
    samples: Vec<(&'a str, Vec<Evidence>)>,
    plots: Vec<&'a Plot>,
    /// Who or what changed the marks and when, with what they did, the latest first.
    history: Vec<(String, String)>,
    /// As they will be once the marker is done.
    marks_if_done: Marks,
    score_if_done: Points,
}

/// A student whom labcheck failed to mark.
#[derive(Template)]
#[template(path = "review/unmarked.html")]
struct Unmarked<'a> {
    frame: Frame<'a>,
    place: usize,
    error: &'a str,
}

struct File<'a> {
    listing: Listing<'a>,
    tokens: Vec<Vec<Token<'a>>>,
}

impl<'a> File<'a> {
    fn lines(&self) -> impl Iterator<Item = (&Line<'a>, &[Token<'a>])> {
        let tokens = self.tokens.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
        self.listing.lines.iter().zip(tokens)
    }
}

struct Manual<'a> {
    check: &'a CheckMark,
    offset: Offset,
    remarks: Vec<ShownRemark<'a>>,
}

pub fn draw(mut frame: Frame, place: usize) -> Result<String> {
    let session = frame.session;
    let (standing, marked) = session.mark(place)?;
    let Some(marked) = &marked else {
        return render(&Unmarked {
            frame,
            place,
            error: standing.error.as_deref().unwrap_or_default(),
        });
    };
    frame.seen = Seen::now(session, Some((place, marked))).to_text();
    let (mut questions, mut failures, mut manual) = (Vec::new(), Vec::new(), Vec::new());
    let mut on_total = remarks(session, Some(place));
    for check in &marked.marks.checks {
        let subject =
            marked.decided.class_subjects.iter().find(|it| check_of(it) == Some(&check.id));
        let group = || Group::new(session, (place, marked), check, subject);
        if check.kind == Kind::Manual {
            let remarks =
                on_total.extract_if(.., |it| it.remark.check.as_ref() == Some(&check.id)).collect();
            manual.push(Manual { check, offset: marked.decided.offset_of(&check.id), remarks });
        } else if standing::waits(check) && !standing.overridden {
            questions.push(group());
        } else if subject.is_some() {
            failures.push(group());
        }
    }
    let (veil, exercises) = (&session.veil(place), &marked.findings.exercises);
    let samples = exercises.iter().filter(|it| !it.samples.is_empty());
    let samples =
        samples.map(|it| (&*it.name, it.samples.iter().map(|run| veil.over(run)).collect()));
    let files = listings(marked, &marked.marks).into_iter();
    let (marks_if_done, score_if_done) = session.book.with_full_manual_points(marked);
    render(&Screen {
        place,
        standing: &standing,
        marked,
        veil,
        files: files
            .map(|listing| File { tokens: highlight::lines(listing.path, listing.text), listing })
            .collect(),
        questions,
        failures,
        manual,
        on_total,
        samples: samples.collect(),
        plots: exercises.iter().flat_map(|exercise| &exercise.plots).collect(),
        history: history(&frame, place),
        marks_if_done,
        score_if_done,
        frame,
    })
}

fn history(Frame { session, .. }: &Frame, place: usize) -> Vec<(String, String)> {
    let (student, decisions) = (&session.students()[place], &session.book.decisions);
    let decided = session.book.ledgers(student).history(decisions).into_iter();
    let decided = decided.map(|it| (it.at, it.signature(), describe(it, decisions)));
    let regraded = session.book.changes(student).iter().map(|it| {
        (
            it.at,
            format!("labcheck, {}", moment::brief(it.at)),
            format!("{}, as {}", it.marks("→"), it.why),
        )
    });
    let mut all = Vec::from_iter(decided.chain(regraded));
    all.sort_by_key(|(at, ..)| std::cmp::Reverse(*at));
    all.into_iter().map(|(_, who, what)| (who, what)).collect()
}

impl Screen<'_> {
    fn shown(&self, token: &Token) -> String {
        if token.is_prose() { self.veil.text(token.text) } else { self.veil.code(token.text) }
    }

    /// What a person gave for the check, as its field holds it.
    fn given(&self, check: &CheckMark) -> String {
        self.marked.decided.given.get(&check.id).map(Points::to_string).unwrap_or_default()
    }

    /// What a manual check has, or will have when the marker is done.
    fn points_of(&self, manual: &Manual) -> Points {
        let check = self.marks_if_done.checks.iter().find(|it| it.id == manual.check.id);
        check.unwrap_or(manual.check).score
    }

    fn is_comment(&self, note: &Note) -> bool {
        matches!(note.subject, Subject::LineComment { .. })
    }

    /// The notes on lines that the work no longer has.
    fn stray_notes(&self) -> impl Iterator<Item = &Note> {
        self.marked
            .decided
            .notes
            .iter()
            .filter(|note| note.place.as_ref().is_some_and(|it| it.line == 0))
    }

    /// The first line that the check's evidence points to, as the page names lines.
    fn line_of(&self, check: &CheckMark) -> Option<String> {
        check.verdict.evidence.iter().find_map(|evidence| match evidence {
            Evidence::Source { file, line, .. } => {
                let at =
                    self.files.iter().position(|it| self.veil.text(it.listing.path) == *file)?;
                Some(format!("{at}:{line}"))
            }
            _ => None,
        })
    }

    fn count(&self, status: Status) -> u64 {
        self.marked.marks.checks.iter().filter(|it| it.verdict.status == status).count() as u64
    }

    /// Whether something must be settled before the marker can be done.
    fn is_blocked(&self) -> bool {
        let Marked { decided, invalid_marks, row_is_older, .. } = self.marked;
        *row_is_older
            || !(self.questions.is_empty()
                && invalid_marks.is_empty()
                && decided.conflicts.is_empty()
                && decided.for_older_work.is_empty())
    }

    fn partners(&self) -> Vec<usize> {
        self.frame.session.partners(self.place)
    }
}
