//! Reads a table however a spreadsheet saved it, and writes cells that stay text.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Doing, Error, Result};
use crate::result::Points;
use crate::text;

const MAX_SHEET_BYTES: u64 = 32 << 20;
const MAX_ROWS_ABOVE_HEADER: usize = 30;

/// Without it, Excel reads UTF-8 as the machine's legacy encoding.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub separator: u8,
    pub header: Row,
    /// The rows below the header that hold anything.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// Empty if the sheet has no such column or the row stops short of it.
    pub fn cell(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }
}

/// A sheet's bytes, within the limit on its size.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_SHEET_BYTES + 1).read_to_end(&mut bytes))
        .doing(format_args!("read {}", path.display()))?;
    if bytes.len() as u64 > MAX_SHEET_BYTES {
        let most = MAX_SHEET_BYTES >> 20;
        return Err(Error::Usage(format!("{} is over {most} MB", path.display())));
    }
    Ok(bytes)
}

impl Sheet {
    pub fn read(path: &Path, headings: &[&str]) -> Result<Sheet> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Sheet::parse(&name, &read_bytes(path)?, headings)
    }

    /// Finds the separator and the header row together: the pair that gives the most of `headings`.
    pub fn parse(name: &str, bytes: &[u8], headings: &[&str]) -> Result<Sheet> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(Error::Usage(format!("{name} is a workbook; save it as CSV UTF-8")));
        }
        let text = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let keys: Vec<String> = headings.iter().map(|heading| key(heading)).collect();
        let known = |row: &Row| row.cells.iter().filter(|cell| keys.contains(&key(cell))).count();
        let (separator, header) = [b',', b';', b'\t', b'|']
            .into_iter()
            .flat_map(|separator| {
                rows(&text, separator).take(MAX_ROWS_ABOVE_HEADER).map(move |row| (separator, row))
            })
            .filter(|(_, row)| known(row) > 0)
            .min_by_key(|(_, row)| std::cmp::Reverse(known(row)))
            .ok_or_else(|| {
                let some = headings.iter().take(4).map(|heading| format!("`{heading}`"));
                let some = text::list(some, "or");
                Error::Usage(format!("{name} has no header row with a column such as {some}"))
            })?;
        let rows = rows(&text, separator)
            .filter(|row| row.number > header.number && row.cells != header.cells)
            .collect();
        let sheet = Sheet { name: name.to_string(), separator, header, rows };
        sheet.refuse_rows_wider_than_header()?;
        Ok(sheet)
    }

    /// A separator typed inside a cell moves every later cell under the wrong heading.
    fn refuse_rows_wider_than_header(&self) -> Result<()> {
        let width = self.header.cells.len();
        report(self.rows.iter().filter_map(|row| {
            let column = (width..row.cells.len()).find(|column| !row.cell(*column).is_empty())?;
            let why = format!(
                "this cell has no heading; put quotes around a cell that holds {:?}",
                self.separator as char
            );
            Some(self.fault(row, column, why))
        }))
    }

    /// The column of the first of `headings` that the sheet has.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        headings.iter().find_map(|heading| {
            let heading = key(heading);
            self.header.cells.iter().position(|cell| key(cell) == heading)
        })
    }

    /// A cell's text, or a fault if some of its characters could not be decoded.
    pub fn text<'a>(&self, row: &'a Row, column: Option<usize>) -> Result<&'a str, String> {
        let cell = row.cell(column);
        match column {
            Some(column) if cell.contains(char::REPLACEMENT_CHARACTER) => {
                Err(self.fault(row, column, format!("`{cell}` is not UTF-8; save as CSV UTF-8")))
            }
            _ => Ok(cell),
        }
    }

    /// A message that names the cell, as in "marks.csv, cell C4: ...".
    pub fn fault(&self, row: &Row, column: usize, why: impl Display) -> String {
        format!("{}, cell {}{}: {why}", self.name, column_letters(column), row.number)
    }
}

/// Fails with a sheet's faults, up to 20 at once, if it has any.
pub fn report(faults: impl IntoIterator<Item = String>) -> Result<()> {
    let faults: Vec<String> = faults.into_iter().take(20).collect();
    if faults.is_empty() { Ok(()) } else { Err(Error::Usage(text::printable(&faults.join("\n")))) }
}

pub(super) fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator);
    let mut number = 0;
    // A flexible reader of valid text in memory has no way to fail.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    records.filter_map(move |record| {
        // The reader passes over blank lines, which a spreadsheet counts as rows.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        number += 1 + text.as_bytes()[start..].iter().take_while(|byte| **byte == b'\n').count();
        let cells: Vec<String> =
            record.iter().map(|cell| unescape_formula(cell).to_string()).collect();
        // A rule of dashes is as empty as a row of separators.
        let has_settings = cells.iter().any(|cell| cell.chars().any(char::is_alphanumeric));
        has_settings.then_some(Row { number, cells })
    })
}

/// A heading without its case, spaces and punctuation.
pub fn key(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn column_letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 {
        last.to_string()
    } else {
        format!("{}{last}", column_letters(column / 26 - 1))
    }
}

/// A number from 0 up, with a decimal point or a decimal comma.
pub fn points(cell: &str) -> Option<Points> {
    Points::from_number(cell.nfkc().collect::<String>().replace(',', ".").parse().ok()?)
}

fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.len() > 1
}

/// The cell, behind an apostrophe if a spreadsheet would otherwise run it as a formula.
fn escape_formula(cell: &str) -> Cow<'_, str> {
    if is_formula(cell) { format!("'{cell}").into() } else { cell.into() }
}

fn unescape_formula(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// Rows as CSV with CRLF line ends, none of whose cells is a formula.
pub fn to_csv<R: AsRef<[String]>>(rows: impl IntoIterator<Item = R>, separator: u8) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new();
    writer.flexible(true).delimiter(separator).terminator(csv::Terminator::CRLF);
    let mut writer = writer.from_writer(Vec::new());
    for row in rows {
        let cells = row.as_ref().iter().map(|cell| escape_formula(cell).into_owned());
        writer.write_record(cells).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Sheet> {
        Sheet::parse("s.csv", text.as_bytes(), &["student", "mark"])
    }

    #[test]
    fn a_sheet_reads_the_same_however_it_was_saved() {
        for text in [
            "student,mark\nada,4.5\n",
            "\u{feff}Student;Mark\r\n\r\n;\r\n ada ;4,5\r\n",
            "sep=;\nStudent marks, week 5\n\nSTUDENT;MARK;;\nada;4,50;;",
            "Student\n\nstudent\tmark\rada\t4.5\r",
            "student,mark\n-,-\nada,４．５\n---\n",
            "mark,student\n\"4,5\",ada\nmark,student\n",
        ] {
            let sheet = parse(text).unwrap();
            let [row] = &sheet.rows[..] else { panic!("{text:?} gave {:?}", sheet.rows) };
            assert_eq!(row.cell(sheet.column(&["student"])), "ada", "{text:?}");
            assert_eq!(points(row.cell(sheet.column(&["mark"]))), Points::from_number(4.5));
        }
    }

    #[test]
    fn cells_are_named_as_a_spreadsheet_shows_them() {
        let sheet = parse("Title\r\n\r\nstudent,mark\r\na,\"two\r\nlines\"\r\n\r\nb,1").unwrap();
        assert_eq!(sheet.fault(&sheet.rows[1], 27, "why"), "s.csv, cell AB6: why");
    }

    #[test]
    fn a_bare_decimal_comma_is_not_read_as_two_cells() {
        let error = parse("student,mark\nada,4,5\n").unwrap_err().to_string();
        assert!(error.starts_with("s.csv, cell C2: this cell has no heading"), "{error}");
    }

    #[test]
    fn a_formula_is_written_as_text_and_read_back_whole() {
        let rows = [["student", "mark"], ["=1+1", "-"]].map(|row| row.map(String::from));
        let text = String::from_utf8(to_csv(rows, b',')).unwrap();
        assert_eq!(text, "student,mark\r\n'=1+1,-\r\n");
        assert_eq!(parse(&text).unwrap().rows[0].cells, ["=1+1", "-"]);
    }
}
