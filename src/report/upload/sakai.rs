//! Sakai's "Upload All" zip: `grades.csv`, and a comment and a report in each student's folder.

use super::{PAGE_NAME, Upload, folder_name};
use crate::class::{Layout, sheet};
use crate::error::Result;

pub fn write(upload: &mut Upload) -> Result<()> {
    let export = upload.export_of(Layout::Sakai);
    let from_sakai = upload.class.layout == Layout::Sakai;
    let mut chosen = upload.choose(|row| match export.zip(row.student.row) {
        // Sakai grades a group as one, by the id in its folder's name.
        _ if from_sakai && row.student.group.is_some() => {
            let folder = row.student.folder.as_ref()?.strip_suffix(')')?;
            Some(folder.rsplit_once('(')?.1.to_string())
        }
        Some((export, at)) => Some(export.cell(at, &["ID"]).to_string()),
        None => from_sakai.then(|| row.student.id.clone()),
    });
    if from_sakai {
        chosen = upload.one_for_each_group(chosen);
    }
    let cells = |cells: &[&str]| Vec::from_iter(cells.iter().map(|cell| cell.to_string()));
    // Sakai skips three records unread, and then goes by position.
    let mut rows = vec![
        cells(&[upload.item, "SCORE_GRADE_TYPE"]),
        cells(&[""]),
        cells(&["Display ID", "ID", "Last Name", "First Name", "grade"]),
    ];
    for (row, id) in &chosen {
        let (name, score) = (
            row.student.group.as_ref().unwrap_or(&row.student.name),
            upload.score(row).to_string(),
        );
        let (last, first) = name.split_once(", ").unwrap_or((name, ""));
        // A group's folder is `<name> (<id>)`, and its grade is a column earlier.
        let is_group =
            row.student.folder.as_ref().is_some_and(|folder| {
                !folder.contains(',') && folder.ends_with(&format!(" ({id})"))
            });
        rows.push(match is_group {
            true => cells(&[name, id, "", &score]),
            false => cells(&[id, id, last, first, &score]),
        });
    }
    let title = folder_name(upload.class.title.as_deref().unwrap_or(upload.item));
    // Sakai ignores the top folder's name, but looks for these words in the whole of each path.
    let is_special =
        ["comments", "feedbackText", "timestamp"].iter().any(|word| title.contains(word));
    let title = if is_special { "assignment".into() } else { title };
    // The separator is a setting of the Sakai site. With any other separator, Sakai skips every
    // row.
    let separator = upload.class.separator.or(export.map(|it| it.sheet.separator)).unwrap_or(b',');
    upload.save_zip(("sakai.zip", upload.students_in(&chosen)), |upload, add| {
        add(&format!("{title}/grades.csv"), &sheet::to_csv(rows, separator))?;
        for (row, _) in chosen.iter().filter(|_| from_sakai) {
            let Some(folder) = &row.student.folder else { continue };
            add(&format!("{title}/{folder}/comments.txt"), upload.comment(row).as_bytes())?;
            add(
                &format!("{title}/{folder}/Feedback Attachment(s)/{PAGE_NAME}"),
                &upload.page(row)?,
            )?;
        }
        Ok(())
    })
}
