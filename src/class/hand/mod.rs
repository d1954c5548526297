//! Reads the sheet of marks that a person gives.

mod rows;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Student;
use super::directory::Directory;
use super::sheet::{self, Row, Sheet};
use crate::error::{Error, Result};
use crate::result::Points;
use crate::text;

pub const FILE: &str = "hand-marks.csv";
const HEADINGS: [&str; 6] = ["student", "name", "override", "reviewed", "comment", "work"];

/// A check that the sheet can give a mark for.
pub struct MarkableCheck {
    pub id: String,
    pub max_points: Points,
    /// Only manual checks get a column in a new sheet.
    pub manual: bool,
}

/// What a person has written in one student's row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HandMarks {
    pub checks: BTreeMap<String, Points>,
    /// The final mark, in place of the sum and any penalty.
    pub total: Option<Points>,
    /// A person has looked at what labcheck flagged, and lets the mark stand.
    pub reviewed: bool,
    #[serde(skip)]
    pub comment: String,
    /// The work code (a short digest) of the work that the row was written for.
    #[serde(skip)]
    pub work: String,
}

impl HandMarks {
    pub fn is_blank(&self) -> bool {
        self.checks.is_empty() && self.total.is_none() && !self.reviewed && self.comment.is_empty()
    }
}

#[derive(Default)]
pub struct HandSheet {
    /// By student id.
    pub rows: BTreeMap<String, HandMarks>,
    pub notices: Vec<String>,
}

/// What the sheet is checked against.
pub struct Form<'a> {
    pub students: &'a [Student],
    pub checks: &'a [MarkableCheck],
    /// The lab's full mark.
    pub max_points: Points,
    /// Whether a `student` cell names someone whom an earlier run knew. If they are no longer in
    /// the class, their row gets a notice and is not an error.
    pub has_left: &'a dyn Fn(&str) -> bool,
}

/// The notice for a student who has marks in `file`, and is no longer in the class.
pub fn departure_notice(student: &str, file: &str) -> String {
    format!(
        "{student} is not in this download. Their marks stay in {file}, and count again if they come back."
    )
}

/// A heading without the "(out of 5)" that tells the marker its range.
fn without_range(heading: &str) -> &str {
    heading.split(['(', '（']).next().unwrap_or(heading).trim()
}

fn open(root: &Path) -> Result<Option<(Vec<u8>, Sheet)>> {
    if !root.join(FILE).exists() {
        return Ok(None);
    }
    let bytes = sheet::read_bytes(&root.join(FILE))?;
    let sheet = parse(&bytes)?;
    Ok(Some((bytes, sheet)))
}

fn parse(bytes: &[u8]) -> Result<Sheet> {
    let mut sheet = Sheet::parse(FILE, bytes, &HEADINGS)?;
    for heading in &mut sheet.header.cells {
        *heading = without_range(heading).to_string();
    }
    match sheet.column(&["student"]) {
        Some(_) => Ok(sheet),
        None => Err(Error::Usage(format!("{FILE} has lost its `student` column"))),
    }
}

impl Form<'_> {
    pub fn read(&self, root: &Path) -> Result<HandSheet> {
        match open(root)? {
            Some((_, sheet)) => self.check(&sheet),
            None => Ok(HandSheet::default()),
        }
    }

    fn check(&self, sheet: &Sheet) -> Result<HandSheet> {
        let (mut faults, mut notices) = (Vec::new(), Vec::new());
        let columns = self.columns(sheet, &mut faults, &mut notices);
        let who = sheet.column(&["student"]).unwrap_or_default();
        let directory = Directory::of(self.students);
        let mut rows = BTreeMap::<String, HandMarks>::new();
        for row in &sheet.rows {
            let marks = self.row(sheet, row, &columns, &mut faults);
            let found = sheet
                .text(row, Some(who))
                .and_then(|cell| directory.find(cell).map_err(|why| sheet.fault(row, who, why)));
            match found.map(|place| &self.students[place].id) {
                Ok(id) if rows.get(id).is_none_or(HandMarks::is_blank) => {
                    rows.insert(id.clone(), marks);
                }
                Ok(_) if marks.is_blank() => {}
                Ok(id) => faults.push(sheet.fault(row, who, format!("{id} has marks above too"))),
                Err(_) if directory.lacks(row.cell(who)) && (self.has_left)(row.cell(who)) => {
                    notices
                        .extend((!marks.is_blank()).then(|| departure_notice(row.cell(who), FILE)));
                }
                Err(fault) => faults.push(fault),
            }
        }
        sheet::report(faults)?;
        Ok(HandSheet { rows, notices })
    }

    /// The columns that hold a check's marks.
    fn columns(
        &self,
        sheet: &Sheet,
        faults: &mut Vec<String>,
        notices: &mut Vec<String>,
    ) -> Vec<(usize, &MarkableCheck)> {
        let mut columns = Vec::new();
        for (column, heading) in sheet.header.cells.iter().enumerate() {
            let is = |name: &str| sheet::key(name) == sheet::key(heading);
            if sheet.rows.iter().all(|row| row.cell(column).is_empty()) {
                continue;
            }
            let check = self.checks.iter().find(|check| check.id == *heading);
            let check = check.or_else(|| self.checks.iter().find(|check| is(&check.id)));
            let known = self.checks.iter().map(|check| check.id.as_str()).chain(HEADINGS);
            let nearest = text::did_you_mean(heading, known);
            let fault = |why: String| sheet.fault(&sheet.header, column, why);
            if check.is_none() && !HEADINGS.into_iter().any(is) {
                let unknown = fault(format!("`{heading}` is no check of this lab{nearest}"));
                if heading.contains('/') || !nearest.is_empty() {
                    faults.push(unknown);
                } else {
                    notices.push(format!("{unknown}, so its column was not used."));
                }
            } else if sheet.column(&[heading]) != Some(column) {
                faults.push(fault(format!("`{heading}` heads an earlier column too")));
            } else {
                columns.extend(check.map(|check| (column, check)));
            }
        }
        for check in self.checks.iter().filter(|it| it.manual && sheet.column(&[&it.id]).is_none())
        {
            notices.push(format!("{FILE} has no column for `{}`. Add one to mark it.", check.id));
        }
        columns
    }

    fn row(
        &self,
        sheet: &Sheet,
        row: &Row,
        columns: &[(usize, &MarkableCheck)],
        faults: &mut Vec<String>,
    ) -> HandMarks {
        let [_, _, total, reviewed, comment, work] = HEADINGS.map(|name| sheet.column(&[name]));
        let mut mark = |column: usize, most: Points| {
            let cell = Some(row.cell(column)).filter(|cell| !cell.is_empty())?;
            let mark = sheet::points(cell).filter(|mark| *mark <= most);
            let why = format!("`{cell}` is not a mark from 0 to {most}, with at most two decimals");
            faults.extend(mark.is_none().then(|| sheet.fault(row, column, why)));
            mark
        };
        let checks = columns
            .iter()
            .filter_map(|(column, check)| {
                Some((check.id.clone(), mark(*column, check.max_points)?))
            })
            .collect();
        let total = total.and_then(|column| mark(column, self.max_points));
        let reviewed = reviewed.is_some_and(|column| match &*row.cell(column).to_lowercase() {
            "" | "no" | "n" | "false" | "0" => false,
            "yes" | "y" | "true" | "1" | "x" | "ok" => true,
            other => {
                faults.push(sheet.fault(row, column, format!("`{other}` is not yes or no")));
                false
            }
        });
        let comment = sheet.text(row, comment).map_err(|fault| faults.push(fault));
        let (comment, work) = (comment.unwrap_or_default().into(), row.cell(work).to_lowercase());
        HandMarks { checks, total, reviewed, comment, work }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn with_form<T>(ids: &[&str], use_it: impl FnOnce(&Form) -> T) -> T {
        let students: Vec<_> = ids.iter().map(|id| Student::new(id, id)).collect();
        let check = |id: &str, manual| MarkableCheck {
            id: id.into(),
            max_points: Points::whole(5),
            manual,
        };
        let checks = [check("lab/design", true), check("sum/total", false)];
        let has_left = &|id: &str| id == "gone";
        use_it(&Form {
            students: &students,
            checks: &checks,
            max_points: Points::whole(10),
            has_left,
        })
    }

    fn read(text: &str) -> Result<HandSheet> {
        with_form(&["ada", "bo"], |form| form.check(&parse(text.as_bytes())?))
    }

    #[test]
    fn any_check_can_be_marked_and_a_zero_is_a_mark() {
        let text =
            "Week 5\n\nStudent;LAB/Design (out of 5);sum/total;Reviewed\nada;4,5;0;Yes\ngone;;;";
        let ada = &read(text).unwrap().rows["ada"];
        assert_eq!(Vec::from_iter(ada.checks.values().map(Points::to_string)), ["4.5", "0"]);
        assert!(ada.reviewed);
    }

    #[test]
    fn every_fault_is_reported_with_its_cell() {
        let text =
            "student,lab/design,override,lab/desing\nada,6,,\nbo,-1,11,\nzed,,,\ngone,1,,2\n";
        let faults = read(text).err().unwrap().to_string();
        let cells = faults.lines().map(|fault| &fault["hand-marks.csv, cell ".len()..][..2]);
        assert_eq!(Vec::from_iter(cells), ["D1", "B2", "B3", "C3", "A4"], "{faults}");
    }
}
