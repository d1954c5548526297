//! Moodle's grading worksheet, filled in, and its zip of feedback files.

use super::{COMMENT_START, PAGE_NAME, Upload, folder_name};
use crate::class::{Layout, Roster, sheet};
use crate::error::Result;
use crate::report::class::Row;

pub fn write(upload: &mut Upload) -> Result<()> {
    let worksheet = upload.export_of(Layout::Moodle);
    let from_moodle = upload.class.layout == Layout::Moodle;
    let folder = |row: &Row| {
        row.student.folder.clone().filter(|_| from_moodle).or_else(|| {
            let participant =
                worksheet?.cell(row.student.row?, &["Identifier"]).rsplit(' ').next()?;
            let name = folder_name(&row.student.name.replace('_', " "));
            Some(format!("{name}_{}_assignsubmission_file", folder_name(participant)))
        })
    };
    let chosen = upload
        .choose(|row| folder(row).filter(|_| worksheet.is_none() || row.student.row.is_some()));
    match worksheet {
        Some(worksheet) => fill(upload, worksheet, chosen.iter().map(|(row, _)| *row))?,
        // A download's numbers may be groups', so a worksheet made from them could mark strangers.
        None => upload.made.notices.push(
            "To upload marks to Moodle, download the assignment's grading worksheet, in English, \
             and give it with --roster."
                .into(),
        ),
    }
    upload.save_zip("moodle-feedback.zip", |upload, add| {
        chosen
            .iter()
            .try_for_each(|(row, folder)| add(&format!("{folder}/{PAGE_NAME}"), &upload.page(row)?))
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
