//! `index.html`, the instructor's view of the class.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;

use super::evidence::{card, pieces, spans};
use super::similar::{FileLinks, Overview};
use super::tally::{Cause, CheckTally, Tally};
use crate::class::{Change, moment};
use crate::error::Result;
use crate::report::class::{ClassReport, Row};
use crate::result::{Evidence, Points};
use crate::text;

/// More students than this are shown as a count, which links to the table filtered for them.
const MAX_NAMES: usize = 12;
/// A longer list scrolls, so that the rest of the report stays near.
const MAX_REASONS_WITHOUT_SCROLLING: usize = 8;
const MAX_EXAMPLES: usize = 200;
/// How many changes of marks are listed, or one for each student if that is more.
const MAX_CHANGES: usize = 1000;

#[derive(Template)]
#[template(path = "class.html")]
struct Page<'a> {
    report: &'a ClassReport<'a>,
    /// The lowest pass rate first.
    failing: Vec<&'a CheckTally>,
    never_failed: Vec<&'a CheckTally>,
    errors: Vec<Need<'a>>,
    attention: Vec<Need<'a>>,
    pending: Vec<Need<'a>>,
    /// The latest first.
    changes: Vec<(&'a Row<'a>, &'a Change)>,
    bars: Vec<Bar>,
    /// The commonest first.
    causes: Vec<(&'a CheckTally, &'a str, &'a Cause)>,
    causes_left_out: usize,
    /// For each row, the filters of the table that it passes: those of its causes and its needs.
    row_causes: Vec<String>,
    similar: Option<Overview<'a>>,
    ready: usize,
    /// Which of the table's columns have anything to say.
    any_late: bool,
    any_penalty: bool,
    any_id: bool,
    /// The full mark differs between students' languages.
    uneven: bool,
}

/// The students who need a person for one reason.
struct Need<'a> {
    why: &'a str,
    rows: Vec<&'a Row<'a>>,
    /// What the table is filtered by to list them.
    filter: String,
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
    let causes_left_out = causes.len().saturating_sub(MAX_EXAMPLES);
    causes.truncate(MAX_EXAMPLES);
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
    let errors = needs(rows, &mut row_causes, "error", |row| row.standing.error.as_slice());
    let attention = needs(rows, &mut row_causes, "look", |row| &row.standing.attention);
    let pending = needs(rows, &mut row_causes, "wait", |row| &row.standing.pending);
    let changes = rows.iter().flat_map(|row| row.changes.iter().map(move |change| (row, change)));
    let mut changes = Vec::from_iter(changes);
    changes.sort_by_key(|(_, change)| Reverse(change.at));
    changes.truncate(MAX_CHANGES.max(rows.len()));
    let links = &FileLinks { class: report.class, up: "" };
    super::render(&Page {
        report,
        failing,
        never_failed,
        errors,
        attention,
        pending,
        changes,
        bars: histogram(rows),
        causes,
        causes_left_out,
        row_causes,
        similar: report.similar.map(|similar| Overview { similar, links }),
        ready: rows.iter().filter(|row| row.standing.held().is_none()).count(),
        any_late: rows.iter().any(|row| !row.student.lateness().is_empty()),
        any_penalty: rows.iter().any(|row| row.standing.penalty() > Points::ZERO),
        any_id: rows.iter().any(|row| row.student.id != row.student.name),
        uneven: rows.iter().any(|row| row.standing.max_score != full),
    })
}

/// Groups the students by `reasons`, and adds each group's filter to those of its rows.
fn needs<'a>(
    rows: &'a [Row<'a>],
    filters: &mut [String],
    name: &str,
    reasons: impl Fn(&'a Row<'a>) -> &'a [String],
) -> Vec<Need<'a>> {
    let mut groups = BTreeMap::<&str, Vec<usize>>::new();
    for (place, row) in rows.iter().enumerate() {
        reasons(row).iter().for_each(|reason| groups.entry(reason).or_default().push(place));
    }
    let need = |(number, (why, places)): (usize, (&'a str, Vec<usize>))| {
        let filter = format!("{name}{number}");
        places.iter().for_each(|place| filters[*place] += &format!("{filter} "));
        Need { why, rows: places.iter().map(|place| &rows[*place]).collect(), filter }
    };
    groups.into_iter().enumerate().map(need).collect()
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

    /// The needs that are shown as a count, which links to the table.
    fn listed_needs(&self) -> impl Iterator<Item = &Need<'_>> {
        let long = self.errors.iter().chain(&self.attention).filter(|it| it.rows.len() > MAX_NAMES);
        long.chain(&self.pending)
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
