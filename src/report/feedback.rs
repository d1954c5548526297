//! A student's page as plain text, for an LMS that cannot hand back a page.

use super::terminal;
use crate::class::{MarkBook, Marked, Note, Standing, Student};
use crate::result::{Points, Status};
use crate::text;

/// As in "Main.java, line 4: Name this number (−1)".
pub fn note(note: &Note) -> String {
    let place = note.place.as_ref().filter(|place| place.line > 0);
    let place = place.map(|place| format!("{}, line {}: ", place.file, place.line));
    let points = (!note.points.is_zero()).then(|| format!(" ({})", note.points));
    format!("{}{}{}", place.unwrap_or_default(), note.text, points.unwrap_or_default())
}

/// Sentences on what stands between the checks' points and the final mark.
pub fn adjustments(student: &Student, standing: &Standing, marked: &Marked) -> Vec<String> {
    let (checks, offset) = (marked.marks.score, marked.decided.offset_of_total());
    let mut said = Vec::new();
    if standing.overridden {
        said.push(format!(
            "The checks below give {checks}. Your instructor set the mark to {}.",
            standing.score
        ));
    } else if !offset.is_zero() {
        let after = standing.before_penalty;
        said.push(format!("The checks below give {checks}. Remarks on the whole work ({offset}) make that {after}."));
    }
    if let Some(late) = &student.late {
        said.push(format!("Handed in {} after the deadline, {}.", late.by(), late.due));
    }
    if standing.penalty() > Points::ZERO {
        let (before, penalty) = (standing.before_penalty, standing.penalty());
        said.push(format!("The mark was {before} before a penalty of {penalty}."));
    }
    said
}

pub fn plain(student: &Student, standing: &Standing, marked: &Marked, book: &MarkBook) -> String {
    let fill = |words: &str| textwrap::fill(words, 80);
    let mut parts = vec![format!(
        "Feedback from your marker. Your mark is {} / {}.",
        standing.score, standing.max_score
    )];
    parts.extend(adjustments(student, standing, marked).iter().map(|it| fill(it)));
    parts.extend((!standing.comment.is_empty()).then(|| fill(&standing.comment)));
    for one in &marked.decided.notes {
        let code = one.place.as_ref().map(|place| format!("\n    | {}", place.code));
        parts.push(fill(&note(one)) + &code.unwrap_or_default());
    }
    let marks = book.for_student(marked);
    // The report below calls any mark of a person's a pass or a failure, and gives no points.
    let by_hand = marks.checks.iter().filter(|it| marked.decided.checks.contains_key(&it.id));
    let by_hand = Vec::from_iter(by_hand.map(|check| {
        let explanation =
            check.explanation.as_ref().filter(|_| check.verdict.status != Status::Failed);
        let explanation = explanation.map(|it| format!(" {it}")).unwrap_or_default();
        let line = format!(
            "{} of {}: {}.{explanation}",
            check.score,
            check.max_score,
            check.title.trim_end_matches('.')
        );
        textwrap::fill(
            &line,
            textwrap::Options::new(80).initial_indent("  ").subsequent_indent("    "),
        )
    }));
    let weights = if marks.rubric.is_empty() { "" } else { ", as weights within the rubric below" };
    parts.extend(
        (!by_hand.is_empty())
            .then(|| format!("Marked by a person{weights}:\n{}", by_hand.join("\n"))),
    );
    // With the byte order mark, any editor takes it for UTF-8.
    format!("\u{feff}{}\n\n{}", text::printable(&parts.join("\n\n")), terminal::plain(&marks))
}
