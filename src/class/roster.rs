//! A list of the class: a gradebook as an LMS exports it, or a sheet of names and ids.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Layout;
use super::directory::plain_id;
use super::sheet::{self, Row, Sheet};
use crate::error::{Error, Result};

const NAME: &[&str] = &["Name", "Full name", "Student name", "Student"];
const FIRST_NAME: &[&str] = &["First name", "Given name"];
const LAST_NAME: &[&str] = &["Last name", "Surname", "Family name"];
const GROUP: &[&str] = &["Group", "Group name", "Team"];
/// A column that the instructor can add, to say which id in the download a row belongs to.
const DOWNLOAD_ID: &[&str] = &["Download ID"];
/// The first of these that a row has is the id of a student who handed in nothing.
const IDS: &[&str] = &[
    "ID",
    "Canvas user ID",
    "Identifier",
    "Username",
    "Login",
    "SIS Login ID",
    "Display ID",
    "GitHub username",
    "Student ID",
    "SID",
    "Student number",
    "ID number",
    "User ID",
    "OrgDefinedId",
    "SIS User ID",
    "Email",
    "Email address",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Roster {
    pub sheet: Sheet,
    /// The LMS that exported it.
    pub source: Option<Layout>,
}

/// One row, as far as matching needs it.
pub(super) struct Person {
    pub row: usize,
    pub name: String,
    pub group: String,
    pub download_id: String,
    /// The id that the exporting LMS also puts in its downloads.
    pub lms_id: String,
    pub ids: Vec<String>,
}

impl Roster {
    /// The headings of the column with Canvas's or Sakai's own id. Canvas's export of groups uses
    /// `Canvas user ID`.
    pub const LMS_ID: &[&str] = &["ID", "Canvas user ID"];

    pub fn read(path: &Path) -> Result<Roster> {
        Roster::of(Sheet::read(path, &Roster::headings())?)
    }

    pub(super) fn headings() -> Vec<&'static str> {
        [&NAME[..1], IDS, &NAME[1..], FIRST_NAME, LAST_NAME].concat()
    }

    pub(super) fn of(mut sheet: Sheet) -> Result<Roster> {
        restore_ids(&mut sheet)?;
        let has = |headings: &[&str]| headings.iter().all(|one| sheet.column(&[one]).is_some());
        let source = if has(&["Identifier", "Grade", "Last modified (grade)"]) {
            Some(Layout::Moodle)
        } else if has(&["Student", "ID", "Section"])
            || has(&["LastName", "FirstName", "ID", "SIS Login ID", "Section"])
            || sheet.header.cells.starts_with(&["LastName", "FirstName", "ID"].map(String::from))
            || has(&["Canvas user ID"])
        {
            Some(Layout::Canvas)
        } else if has(&["Display ID", "ID"]) {
            Some(Layout::Sakai)
        } else if has(&["End-of-Line Indicator"]) || has(&["OrgDefinedId"]) {
            Some(Layout::Brightspace)
        } else {
            None
        };
        if sheet.rows.is_empty() {
            return Err(Error::Usage(format!("{} lists no student", sheet.name)));
        }
        Ok(Roster { sheet, source })
    }

    /// A student's cell under the first of `headings` that the roster has.
    pub fn cell(&self, row: usize, headings: &[&str]) -> &str {
        self.sheet.rows[row].cell(self.sheet.column(headings))
    }

    pub fn has_groups(&self) -> bool {
        (0..self.sheet.rows.len()).any(|row| !self.cell(row, GROUP).is_empty())
    }

    /// Canvas's row of each assignment's full mark.
    pub fn points_possible(&self) -> Option<&Row> {
        let student = self.sheet.column(&["Student", "LastName"]);
        self.sheet.rows.iter().find(|row| sheet::key(row.cell(student)) == "pointspossible")
    }

    pub(super) fn people(&self) -> Result<Vec<Person>> {
        let sheet = &self.sheet;
        let [name, first, last, group, download_id] =
            [NAME, FIRST_NAME, LAST_NAME, GROUP, DOWNLOAD_ID].map(|names| sheet.column(names));
        let participant = sheet.column(&["Identifier"]);
        let id_columns: Vec<usize> = IDS.iter().filter_map(|id| sheet.column(&[id])).collect();
        // Beside a column of names, one headed `student` holds ids.
        let student = sheet
            .column(&["Student"])
            .filter(|_| last.is_some() || name != sheet.column(&["Student"]));
        let person = |place: usize, row: &Row| -> Result<Person, String> {
            let id = |column: usize| -> Result<String, String> {
                let cell = sheet.text(row, Some(column))?.trim_start_matches('#');
                let number =
                    cell.strip_prefix("Participant").filter(|_| Some(column) == participant);
                Ok(number.unwrap_or(cell).trim().to_string())
            };
            let mut ids: Vec<String> = student
                .iter()
                .chain(&id_columns)
                .map(|column| id(*column))
                .collect::<Result<_, _>>()?;
            ids.retain(|id| !id.is_empty());
            let name = match last {
                Some(_) => format!("{} {}", sheet.text(row, first)?, sheet.text(row, last)?),
                None => sheet.text(row, name)?.to_string(),
            };
            let lms_id = match self.source {
                Some(Layout::Moodle) => participant,
                Some(Layout::Canvas | Layout::Sakai) => sheet.column(Roster::LMS_ID),
                _ => None,
            };
            Ok(Person {
                row: place,
                name: name.trim().to_string(),
                group: row.cell(group).to_string(),
                download_id: row.cell(download_id).to_string(),
                lms_id: lms_id.map(id).transpose()?.unwrap_or_default(),
                ids,
            })
        };
        let (mut people, mut faults) = (Vec::new(), Vec::new());
        for (place, row) in sheet.rows.iter().enumerate() {
            match person(place, row) {
                Ok(person) if is_a_student(&person) => people.push(person),
                Ok(_) => {}
                Err(fault) => faults.push(fault),
            }
        }
        sheet::report(faults)?;
        // A student in two sections may be listed twice.
        let mut seen = HashSet::new();
        people.retain(|one| one.ids.is_empty() || seen.insert((one.name.clone(), one.ids.clone())));
        Ok(people)
    }
}

/// Uploads copy ids from the roster, so they must be as the LMS wrote them.
fn restore_ids(sheet: &mut Sheet) -> Result<()> {
    let mut faults = Vec::new();
    for column in Vec::from_iter(IDS.iter().filter_map(|id| sheet.column(&[id]))) {
        for place in 0..sheet.rows.len() {
            match plain_id(sheet.rows[place].cell(column)) {
                Ok(id) if id.is_empty() => {}
                Ok(id) => sheet.rows[place].cells[column] = id,
                Err(why) => faults.push(sheet.fault(&sheet.rows[place], column, why)),
            }
        }
    }
    sheet::report(faults)
}

/// Canvas adds rows of its own, and the student of its "Student View".
fn is_a_student(person: &Person) -> bool {
    let name = sheet::key(&person.name);
    let nobody = name.is_empty() && person.ids.is_empty();
    !nobody && !["pointspossible", "studenttest", "teststudent"].contains(&name.as_str())
}
