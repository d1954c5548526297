//! `results.json` and `grades.csv`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::{ClassReport, Row};
use crate::class::{Late, Marked, Moment, Note, sheet};
use crate::result::{Marks, Points};

pub const JSON: &str = "results.json";
pub const CSV: &str = "grades.csv";

#[derive(Serialize)]
struct StudentResult<'a> {
    student: &'a str,
    name: &'a str,
    #[serde(flatten)]
    marks: Marks,
    score_before_penalty: Points,
    penalty: Points,
    overridden: bool,
    ready: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    zero: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    handed_in: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    late: Option<&'a Late>,
    #[serde(skip_serializing_if = "str::is_empty")]
    comment: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remarks: Vec<Note>,
}

pub fn write_student(json: &mut impl Write, row: &Row, marked: Marked) -> io::Result<()> {
    let Marked { marks, decided, .. } = marked;
    let Row { student, standing, .. } = row;
    let (score, pending_score) = (standing.score, standing.pending_score);
    let result = StudentResult {
        student: &student.id,
        name: &student.name,
        marks: Marks { score, pending_score, attention: standing.attention.clone(), ..marks },
        score_before_penalty: standing.before_penalty,
        penalty: standing.penalty(),
        overridden: standing.overridden,
        ready: standing.held().is_none(),
        zero: standing.zero.as_deref(),
        handed_in: student.handed_in,
        late: student.late.as_ref(),
        comment: &standing.comment,
        remarks: decided.notes,
    };
    Ok(serde_json::to_writer(json, &result)?)
}

/// Closes the list of students, and adds those who have no result.
pub fn write_end(json: &mut impl Write, report: &ClassReport) -> io::Result<()> {
    let unmarked = report.unmarked().map(
        |(student, error)| json!({"student": student.id, "name": student.name, "error": error}),
    );
    let (unmarked, strays) = (json!(Vec::from_iter(unmarked)), json!(report.class.strays));
    writeln!(json, "\n],\"unmarked\":{unmarked},\"strays\":{strays}}}")
}

pub fn grades(rows: &[Row]) -> Vec<u8> {
    let header = "student name score max_score pending_score score_before_penalty penalty \
                  handed_in late status reason";
    let cells = |Row { student, standing, .. }: &Row| {
        let mark =
            |mark: Points| if standing.error.is_some() { "".into() } else { mark.to_string() };
        let zero =
            standing.zero.iter().filter(|_| standing.zero_is_held && standing.attention.is_empty());
        let reasons = standing.error.iter().chain(&standing.attention).chain(zero);
        vec![
            student.id.clone(),
            student.name.clone(),
            mark(standing.score),
            standing.max_score.to_string(),
            mark(standing.pending_score),
            mark(standing.before_penalty),
            mark(standing.penalty()),
            student.handed_in.map(|moment| moment.to_string()).unwrap_or_default(),
            student.lateness(),
            standing.status().to_string(),
            reasons.flat_map(|reason| reason.split_whitespace()).collect::<Vec<_>>().join(" "),
        ]
    };
    let header = header.split(' ').map(String::from).collect();
    sheet::to_csv([header].into_iter().chain(rows.iter().map(cells)), b',')
}
