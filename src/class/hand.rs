//! The sheet of marks that a person gives. It is the instructor's: labcheck only adds rows to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::directory::Directory;
use super::sheet::{self, Row, Sheet};
use super::{Store, Student};
use crate::error::{Error, Result};
use crate::result::Points;
use crate::text;

pub const FILE: &str = "hand-marks.csv";
const HEADINGS: [&str; 6] = ["student", "name", "override", "reviewed", "comment", "work"];

/// A check that the sheet can give a mark for.
pub struct Line {
    pub id: String,
    pub most: Points,
    /// Only these get a column in a new sheet.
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
    /// The code of the work that the row was written for.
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
    pub lines: &'a [Line],
    /// The lab's full mark.
    pub most: Points,
    /// Whether an earlier run knew this id. An empty row of such a student is no mistake.
    pub has_left: &'a dyn Fn(&str) -> bool,
}

/// A heading without the "(out of 5)" that tells the marker its range.
fn bare(heading: &str) -> &str {
    heading.split(['(', '（']).next().unwrap_or(heading).trim()
}

fn open(store: &Store) -> Result<Option<(Vec<u8>, Sheet)>> {
    if !store.path(FILE).exists() {
        return Ok(None);
    }
    let bytes = sheet::read_bytes(&store.path(FILE))?;
    let sheet = parse(&bytes)?;
    Ok(Some((bytes, sheet)))
}

fn parse(bytes: &[u8]) -> Result<Sheet> {
    let mut sheet = Sheet::parse(FILE, bytes, &HEADINGS)?;
    for heading in &mut sheet.header.cells {
        *heading = bare(heading).to_string();
    }
    match sheet.column(&["student"]) {
        Some(_) => Ok(sheet),
        None => Err(Error::Usage(format!("{FILE} has lost its `student` column"))),
    }
}

impl Form<'_> {
    pub fn read(&self, store: &Store) -> Result<HandSheet> {
        match open(store)? {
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
                Err(_) if marks.is_blank() && (self.has_left)(row.cell(who)) => {}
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
    ) -> Vec<(usize, &Line)> {
        let mut columns = Vec::new();
        for (column, heading) in sheet.header.cells.iter().enumerate() {
            let is = |name: &str| sheet::key(name) == sheet::key(heading);
            if sheet.rows.iter().all(|row| row.cell(column).is_empty()) {
                continue;
            }
            let line = self.lines.iter().find(|line| line.id == *heading);
            let line = line.or_else(|| self.lines.iter().find(|line| is(&line.id)));
            let known = self.lines.iter().map(|line| line.id.as_str()).chain(HEADINGS);
            let nearest = text::did_you_mean(heading, known);
            let fault = |why: String| sheet.fault(&sheet.header, column, why);
            if line.is_none() && !HEADINGS.into_iter().any(is) {
                let unknown = fault(format!("`{heading}` is no check of this lab{nearest}"));
                if heading.contains('/') || !nearest.is_empty() {
                    faults.push(unknown);
                } else {
                    notices.push(format!("{unknown}, so its column was not used."));
                }
            } else if sheet.column(&[heading]) != Some(column) {
                faults.push(fault(format!("`{heading}` heads an earlier column too")));
            } else {
                columns.extend(line.map(|line| (column, line)));
            }
        }
        for line in self.lines.iter().filter(|l| l.manual && sheet.column(&[&l.id]).is_none()) {
            notices.push(format!("{FILE} has no column for `{}`. Add one to mark it.", line.id));
        }
        columns
    }

    fn row(
        &self,
        sheet: &Sheet,
        row: &Row,
        columns: &[(usize, &Line)],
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
            .filter_map(|(column, line)| Some((line.id.clone(), mark(*column, line.most)?)))
            .collect();
        let total = total.and_then(|column| mark(column, self.most));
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

    /// Makes the sheet, or adds below its last byte a row for each student who has none.
    /// `work` gives a student's work code.
    pub fn complete(&self, store: &Store, work: impl Fn(&Student) -> String) -> Result<()> {
        let (mut bytes, sheet) = match open(store)? {
            Some(opened) => opened,
            None => {
                let manual = self.lines.iter().filter(|line| line.manual);
                let mut header = Vec::from(HEADINGS.map(String::from));
                header[2] = format!("override (out of {})", self.most);
                header
                    .splice(2..2, manual.map(|line| format!("{} (out of {})", line.id, line.most)));
                let bytes = [sheet::BYTE_ORDER_MARK, &sheet::to_csv([header], b',')].concat();
                let sheet = parse(&bytes)?;
                (bytes, sheet)
            }
        };
        let present = self.check(&sheet)?.rows;
        let absent = self.students.iter().filter(|student| !present.contains_key(&student.id));
        let rows = absent.map(|student| {
            let cell = |heading: &String| match sheet::key(heading).as_str() {
                "student" => student.id.clone(),
                "name" => student.name.clone(),
                "work" => work(student),
                _ => String::new(),
            };
            sheet.header.cells.iter().map(cell).collect::<Vec<_>>()
        });
        let rows = sheet::to_csv(rows, sheet.separator);
        if rows.is_empty() {
            return Ok(());
        }
        let gap = if text::decode(&bytes).ends_with(['\n', '\r']) { "" } else { "\r\n" };
        let rows = format!("{gap}{}", text::decode(&rows));
        // Excel's "Unicode Text" is UTF-16, and a file cannot change encoding halfway.
        match bytes[..] {
            [0xff, 0xfe, ..] => bytes.extend(rows.encode_utf16().flat_map(u16::to_le_bytes)),
            [0xfe, 0xff, ..] => bytes.extend(rows.encode_utf16().flat_map(u16::to_be_bytes)),
            _ => bytes.extend(rows.bytes()),
        }
        store.write(FILE, &bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_form<T>(ids: &[&str], use_it: impl FnOnce(&Form) -> T) -> T {
        let students: Vec<_> = ids.iter().map(|id| Student::new(id, id)).collect();
        let line = |id: &str, manual| Line { id: id.into(), most: Points::whole(5), manual };
        let lines = [line("lab/design", true), line("sum/total", false)];
        let has_left = &|id: &str| id == "gone";
        use_it(&Form { students: &students, lines: &lines, most: Points::whole(10), has_left })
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
        assert_eq!(Vec::from_iter(cells), ["D1", "B2", "B3", "C3", "A4", "A5"], "{faults}");
    }

    #[test]
    fn a_late_student_gains_a_row_in_the_sheets_own_form() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let before = "\u{feff}Marks\r\nwork;student;lab/design\r\nw1;ada;4,5";
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let utf8 = |text: &str| text.as_bytes().to_vec();
        for encode in [&utf8 as &dyn Fn(&str) -> Vec<u8>, &utf16] {
            store.write(FILE, &encode(before)).unwrap();
            with_form(&["ada", "bö"], |form| form.complete(&store, |_| "w2".into())).unwrap();
            let after = std::fs::read(store.path(FILE)).unwrap();
            assert_eq!(after, encode(&format!("{before}\r\nw2;bö;\r\n")));
        }
    }
}
