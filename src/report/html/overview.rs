//! `index.html`, the instructor's view of the class.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;

use super::evidence::{card, pieces, spans};
use super::tally::{Cause, CheckTally, Tally};
use crate::error::Result;
use crate::report::class::{ClassReport, Row};
use crate::result::{Evidence, Points};
use crate::text;

/// The table, filtered by a cause, has the rest.
const MOST_NAMES: usize = 12;
/// A longer list scrolls, so that the rest of the report stays near.
const MOST_REASONS: usize = 8;
const MOST_EXAMPLES: usize = 200;

#[derive(Template)]
#[template(path = "class.html")]
struct Page<'a> {
    report: &'a ClassReport<'a>,
    /// The lowest pass rate first.
    failing: Vec<&'a CheckTally>,
    never_failed: Vec<&'a CheckTally>,
    /// Students by what they need a person for.
    errors: BTreeMap<&'a str, Vec<&'a Row<'a>>>,
    attention: BTreeMap<&'a str, Vec<&'a Row<'a>>>,
    pending: BTreeMap<&'a str, Vec<&'a Row<'a>>>,
    changed: Vec<&'a Row<'a>>,
    bars: Vec<Bar>,
    /// The commonest first.
    causes: Vec<(&'a CheckTally, &'a str, &'a Cause)>,
    causes_left_out: usize,
    /// For each row, the numbers of its causes.
    row_causes: Vec<String>,
    ready: usize,
    /// Which of the table's columns have anything to say.
    any_late: bool,
    any_penalty: bool,
    any_id: bool,
    /// The full mark differs between students' languages.
    uneven: bool,
}

/// A tenth of the range of marks.
struct Bar {
    from_percent: usize,
    students: usize,
    height_percent: usize,
}

pub fn class_page(report: &ClassReport, tally: &Tally) -> Result<String> {
    let rows = &report.rows;
    let mut causes: Vec<_> = tally
        .checks
        .iter()
        .flat_map(|check| check.causes.iter().map(move |(why, cause)| (check, &**why, cause)))
        .collect();
    causes.sort_by_key(|(_, _, cause)| Reverse(cause.students.len()));
    let causes_left_out = causes.len().saturating_sub(MOST_EXAMPLES);
    causes.truncate(MOST_EXAMPLES);
    let mut row_causes = vec![String::new(); rows.len()];
    for (number, (_, _, cause)) in causes.iter().enumerate() {
        for student in &cause.students {
            row_causes[*student] += &format!("{number} ");
        }
    }
    let (mut failing, never_failed): (Vec<_>, _) =
        tally.checks.iter().partition(|check| check.failed > 0);
    failing.sort_by_key(|check| check.percent_passed());
    let full = report.max_score();
    super::render(&Page {
        report,
        failing,
        never_failed,
        errors: group(rows, |row| row.standing.error.as_slice()),
        attention: group(rows, |row| &row.standing.attention),
        pending: group(rows, |row| &row.standing.pending),
        changed: rows.iter().filter(|row| row.standing.change.is_some()).collect(),
        bars: histogram(rows),
        causes,
        causes_left_out,
        row_causes,
        ready: rows.iter().filter(|row| row.standing.held().is_none()).count(),
        any_late: rows.iter().any(|row| !row.student.lateness().is_empty()),
        any_penalty: rows.iter().any(|row| row.standing.penalty() > Points::ZERO),
        any_id: rows.iter().any(|row| row.student.id != row.student.name),
        uneven: rows.iter().any(|row| row.standing.max_score != full),
    })
}

fn group<'a>(
    rows: &'a [Row<'a>],
    reasons: impl Fn(&'a Row<'a>) -> &'a [String],
) -> BTreeMap<&'a str, Vec<&'a Row<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        for reason in reasons(row) {
            groups.entry(reason.as_str()).or_default().push(row);
        }
    }
    groups
}

fn histogram(rows: &[Row]) -> Vec<Bar> {
    let mut counts = [0; 10];
    for standing in rows.iter().map(|row| &row.standing).filter(|one| one.error.is_none()) {
        let tenth = (standing.score.hundredths() * 10).checked_div(standing.max_score.hundredths());
        counts[tenth.unwrap_or(0).min(9) as usize] += 1;
    }
    let tallest = counts.into_iter().max().unwrap_or(0).max(1);
    let bar = |(tenth, students): (usize, usize)| Bar {
        from_percent: tenth * 10,
        students,
        height_percent: (students * 100).div_ceil(tallest),
    };
    counts.into_iter().enumerate().map(bar).collect()
}

impl Page<'_> {
    fn students(&self, number: impl Borrow<usize>) -> String {
        text::count(*number.borrow() as u64, "student")
    }

    /// By this the table sorts marks that are out of different totals.
    fn percent(&self, row: &Row) -> Points {
        row.standing.out_of(Points::whole(100))
    }

    fn needs_nobody(&self) -> bool {
        let report = self.report;
        self.ready == report.rows.len()
            && !self.failing.iter().any(|check| check.is_suspect())
            && report.uploads.left_out.is_empty()
            && [&report.class.strays, &report.notices, &report.uploads.notices]
                .iter()
                .all(|list| list.is_empty())
    }
}
