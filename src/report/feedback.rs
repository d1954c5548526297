//! A student's page as plain text, for an LMS that cannot hand back a page.

use super::terminal;
use crate::class::{MarkBook, Marked, Note, Standing, Student};
use crate::result::Points;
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
    let passed =
        marks.checks.iter().filter(|it| it.verdict.status != crate::result::Status::Failed);
    parts.extend(
        passed.filter_map(|it| Some(fill(&format!("{}: {}", it.id, it.explanation.as_ref()?)))),
    );
    // With the byte order mark, any editor takes it for UTF-8.
    format!("\u{feff}{}\n\n{}", text::printable(&parts.join("\n\n")), terminal::plain(&marks))
}
