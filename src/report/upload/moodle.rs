//! Moodle's grading worksheet, filled in, and its zip of feedback files.

use super::{COMMENT_START, Upload};
use crate::class::{Layout, Roster, Student, sheet};
use crate::error::Result;
use crate::report::class::Row;

pub fn write(upload: &mut Upload) -> Result<()> {
    let worksheet = upload.export_of(Layout::Moodle);
    let from_moodle = upload.class.layout == Layout::Moodle;
    let is_known = |student: &Student| worksheet.map_or(from_moodle, |_| student.row.is_some());
    let chosen = upload.choose(|row| is_known(row.student).then_some(()));
    match worksheet {
        Some(worksheet) => fill(upload, worksheet, chosen.iter().map(|(row, ())| *row))?,
        // A download's numbers may be groups', so a worksheet made from them could mark strangers.
        None => upload.made.notices.push(
            "To upload marks to Moodle, download the assignment's grading worksheet, in English, \
             and give it with --roster."
                .into(),
        ),
    }
    // Where work is handed in by groups, Moodle reads a folder's number as a group's id, and a
    // participant's number would give one group another's report.
    let of_individuals = worksheet.filter(|it| !it.has_groups());
    let of_participant = |student: &Student| {
        let worksheet = of_individuals?;
        let number = worksheet.cell(student.row?, &["Identifier"]).rsplit(' ').next()?;
        Some(format!("{}_{number}_assignsubmission_file", student.name.replace('_', " ")))
    };
    upload.save_pages("moodle-feedback.zip", |student| {
        let own = student.folder.clone().filter(|_| from_moodle);
        own.or_else(|| of_participant(student)).filter(|_| is_known(student))
    })
}

fn fill<'a>(
    upload: &mut Upload,
    worksheet: &Roster,
    chosen: impl Iterator<Item = &'a Row<'a>>,
) -> Result<()> {
    let sheet = &worksheet.sheet;
    upload.out_of = upload.out_of.or(sheet::points(worksheet.cell(0, &["Maximum grade"])));
    let [grade, comments] = ["Grade", "Feedback comments"].map(|name| sheet.column(&[name]));
    let mut rows = vec![sheet.header.cells.clone()];
    for (row, place) in chosen.filter_map(|row| Some((row, row.student.row?))) {
        let old = &sheet.rows[place];
        let cell = |column: usize| match Some(column) {
            at if at == grade => upload.score(row).to_string(),
            at if at == comments => {
                // What a person wrote in Moodle stays. What an earlier upload wrote is replaced.
                let theirs = old.cell(column).split(COMMENT_START).next().unwrap_or_default();
                format!("{theirs} {}", upload.comment(row).replace('\n', "<br>")).trim().to_string()
            }
            _ => old.cell(column).to_string(),
        };
        rows.push((0..sheet.header.cells.len()).map(cell).collect());
    }
    let bytes = [sheet::BYTE_ORDER_MARK, &sheet::to_csv(rows, b',')].concat();
    upload.save("moodle-worksheet.csv", &bytes)
}
