//! The results that grading platforms read: Gradescope, Classroom 50 and the Classroom reporter.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::terminal;
use crate::result::{Marks, Points, Status};
use crate::text;

/// What a platform calls a test. The scores of a result's rows add up to its score.
struct Row {
    name: String,
    passed: bool,
    score: Points,
    /// Without the points that wait for a person or a tool, which a platform would show as lost.
    max_score: Points,
    text: String,
}

/// The rubric's lines and then the checks. With a rubric, only its lines have points.
fn rows(marks: &Marks) -> Vec<Row> {
    let name = |name: String, waiting: Points| match waiting {
        Points::ZERO => text::printable(&name),
        _ => format!("{} ({waiting} more to be marked later)", text::printable(&name)),
    };
    let lines = marks.rubric.iter().map(|line| Row {
        name: name(line.title.clone(), line.pending_score),
        passed: line.score + line.pending_score == line.max_score,
        score: line.score,
        max_score: line.max_score - line.pending_score,
        text: text::printable(&line.message),
    });
    let checks = marks.checks.iter().map(|check| {
        let status = check.verdict.status;
        let counted = |points| if marks.rubric.is_empty() { points } else { Points::ZERO };
        let waiting =
            if status == Status::Pending { counted(check.max_score) } else { Points::ZERO };
        Row {
            name: name(format!("{}: {}", check.id, check.title), waiting),
            passed: matches!(status, Status::Passed | Status::Pending),
            score: counted(check.score),
            max_score: counted(check.max_score) - waiting,
            text: match status {
                Status::Failed => terminal::explain(check),
                _ => text::printable(&check.verdict.message),
            },
        }
    });
    lines.chain(checks).collect()
}

pub fn gradescope(marks: &Marks) -> Value {
    let tests = rows(marks).into_iter().map(|row| {
        json!({
            "name": row.name,
            "status": if row.passed { "passed" } else { "failed" },
            "score": row.score,
            "max_score": row.max_score,
            "output": row.text,
            "visibility": "visible",
        })
    });
    let remarks = marks.notes.iter().chain(&marks.attention).map(|note| format!("\nNote: {note}"));
    let heading = format!("{}: {} of {} points", marks.title, marks.score, marks.max_score);
    json!({
        "score": marks.score,
        "execution_time": marks.environment.milliseconds.div_ceil(1000),
        "output": text::printable(&(heading + &remarks.collect::<String>())),
        // The default for `output` is HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        // `run_autograder` prints the instructor's copy of the result.
        "stdout_visibility": "hidden",
        "tests": tests.collect::<Vec<_>>(),
    })
}

/// The error is the name of a variable that is not set.
pub fn classroom50(
    marks: &Marks,
    variable: impl Fn(&str) -> Option<String>,
    now: jiff::Timestamp,
) -> Result<Value, &'static str> {
    // Scores must be integers. The unit depends on the lab alone, so that a class has one scale.
    let is_whole = marks.rubric.is_empty()
        && marks.checks.iter().all(|check| check.max_score.hundredths().is_multiple_of(100));
    let units = |points: Points| points.hundredths() / if is_whole { 100 } else { 1 };
    let needed = |name: &'static str| variable(name).ok_or(name);
    let tests = rows(marks).into_iter().map(|row| {
        json!({
            "test-name": row.name,
            "passed": row.passed,
            "score": units(row.score),
            "max-score": units(row.max_score),
            "message": row.text,
        })
    });
    Ok(json!({
        "schema": "classroom50/result/v1",
        "classroom": needed("CLASSROOM")?,
        "assignment": needed("ASSIGNMENT")?,
        "submission": needed("SUBMISSION_TAG")?,
        "commit": needed("COMMIT_URL")?,
        "release": needed("RELEASE_URL")?,
        "review": needed("REVIEW_URL").or(needed("COMMIT_URL"))?,
        "datetime": now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        "score": units(marks.score),
        "max-score": units(marks.max_score - marks.pending_score),
        "tests": tests.collect::<Vec<_>>(),
    }))
}

/// The value of a step's `result` output.
pub fn classroom_reporter(marks: &Marks) -> String {
    let status = |passed| if passed { "pass" } else { "fail" };
    let rows = rows(marks);
    // The reporter gets this in one variable, which Linux limits to 128 KB, and prints it to the log.
    let room = 20_000 / rows.iter().filter(|row| !row.text.is_empty()).count().max(1);
    let tests = rows.iter().map(|row| {
        json!({
            "name": text::defuse_ci_commands(&row.name),
            "status": status(row.passed),
            "score": row.score,
            "message": text::defuse_ci_commands(&text::clip(&row.text, room)),
            "test_code": "",
            "filename": "",
            "line_no": 0,
            "duration": 0,
        })
    });
    let result = json!({
        "version": 1,
        "status": status(!marks.any_failed()),
        "max_score": marks.max_score - marks.pending_score,
        "tests": tests.collect::<Vec<_>>(),
    });
    STANDARD.encode(result.to_string())
}
