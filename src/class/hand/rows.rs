//! Keeps a row ready for each student. The sheet is the instructor's, so nothing that a person
//! wrote is touched, and its encoding, separator and layout stay.

use super::{FILE, Form, HEADINGS, HandMarks, open, parse};
use crate::class::directory::Directory;
use crate::class::sheet::{self, Sheet};
use crate::class::{Store, Student};
use crate::error::Result;
use crate::text;

impl Form<'_> {
    /// Makes the sheet, or appends a row for each student who has none. `work` gives a student's
    /// current work code, which also replaces the old code in a row that is still blank. So if
    /// marks later arrive beside an old code, they were typed into an older copy of the sheet.
    pub fn complete(&self, store: &Store, work: impl Fn(&Student) -> String) -> Result<()> {
        let (saved, sheet) = open(store.root())?.map_or_else(|| self.empty_sheet(), Ok)?;
        let present = self.check(&sheet)?.rows;
        // Excel's "Unicode Text" is UTF-16. Any other bytes are kept as they are.
        let utf16: Option<fn(u16) -> [u8; 2]> = match saved[..] {
            [0xff, 0xfe, ..] => Some(u16::to_le_bytes),
            [0xfe, 0xff, ..] => Some(u16::to_be_bytes),
            _ => None,
        };
        let mut bytes =
            if utf16.is_some() { text::decode(&saved).as_bytes().into() } else { saved };
        let directory = Directory::of(self.students);
        let [who, code] = ["student", "work"].map(|heading| sheet.column(&[heading]));
        for line in bytes.split_mut(|byte| b"\r\n".contains(byte)) {
            let Some(row) = sheet::rows(&text::decode(line), sheet.separator).next() else {
                continue;
            };
            // `find` would search the class for a name to suggest, which is slow and is not shown.
            if directory.lacks(row.cell(who)) {
                continue;
            }
            let Ok(student) = directory.find(row.cell(who)).map(|at| &self.students[at]) else {
                continue;
            };
            if present.get(&student.id).is_some_and(HandMarks::is_blank) {
                replace_code(line, row.cell(code), &work(student));
            }
        }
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
        if !rows.is_empty() && !bytes.ends_with(b"\n") && !bytes.ends_with(b"\r") {
            bytes.extend(b"\r\n");
        }
        bytes.extend(rows);
        if let Some(to_bytes) = utf16 {
            bytes = format!("\u{feff}{}", text::decode(&bytes))
                .encode_utf16()
                .flat_map(to_bytes)
                .collect();
        }
        store.write(FILE, &bytes)
    }

    fn empty_sheet(&self) -> Result<(Vec<u8>, Sheet)> {
        let manual = self.checks.iter().filter(|check| check.manual);
        let mut header = Vec::from(HEADINGS.map(String::from));
        header[2] = format!("override (out of {})", self.max_points);
        header.splice(
            2..2,
            manual.map(|check| format!("{} (out of {})", check.id, check.max_points)),
        );
        let bytes = [sheet::BYTE_ORDER_MARK, &sheet::to_csv([header], b',')].concat();
        let sheet = parse(&bytes)?;
        Ok((bytes, sheet))
    }
}

/// All codes have one length, so no other byte of the line moves.
fn replace_code(line: &mut [u8], old: &str, new: &str) {
    if old.len() == new.len()
        && !old.is_empty()
        && let Some(at) = line.windows(old.len()).rposition(|it| it == old.as_bytes())
    {
        line[at..at + new.len()].copy_from_slice(new.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::with_form;
    use super::*;

    #[test]
    fn a_late_student_gains_a_row_and_only_an_empty_row_takes_the_new_code() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let before = "\u{feff}Marks\r\nwork;student;lab/design\r\nw1;cy;\r\nw1;ada;4,5";
        let after = format!("{}\r\nw2;bö;\r\n", before.replace("w1;cy", "w2;cy"));
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let utf8 = |text: &str| text.as_bytes().to_vec();
        for encode in [&utf8 as &dyn Fn(&str) -> Vec<u8>, &utf16] {
            store.write(FILE, &encode(before)).unwrap();
            with_form(&["ada", "bö", "cy"], |form| form.complete(&store, |_| "w2".into())).unwrap();
            assert_eq!(std::fs::read(store.path(FILE)).unwrap(), encode(&after));
        }
    }
}
