//! The gradebook CSVs of Canvas and Brightspace, with one assignment's column and no other.

use super::Upload;
use crate::class::{Layout, Roster, sheet};
use crate::error::Result;
use crate::text;

pub fn canvas(upload: &mut Upload) -> Result<()> {
    let export = upload.export_of(Layout::Canvas);
    // An assignment's heading is `<title> (<id>)`.
    let column = find_column(upload, export, |heading| {
        let (title, id) = heading.strip_suffix(')')?.rsplit_once(" (")?;
        id.parse::<u64>().ok().map(|_| title)
    });
    let heading = export.zip(column).map_or(upload.item, |(e, at)| e.sheet.header.cell(at));
    let possible = export.and_then(Roster::points_possible).map(|row| row.cell(column));
    upload.out_of = upload.out_of.or(possible.and_then(sheet::points));
    let from_canvas = upload.class.layout == Layout::Canvas;
    let chosen = upload.choose(|row| match export.zip(row.student.row) {
        Some((export, at)) => Some(export.cell(at, Roster::LMS_ID).to_string()),
        None => {
            let id = &row.student.id;
            (from_canvas && !row.student.id_from_roster && id.parse::<u64>().is_ok())
                .then(|| id.clone())
        }
    });
    let full = upload.full_mark().to_string();
    let mut rows = vec![
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", heading].map(String::from),
        ["    Points Possible", "", "", "", "", &full].map(String::from),
    ];
    for (row, id) in chosen {
        let score = upload.score(row).to_string();
        rows.push([&row.student.name, &id, "", "", "", &score].map(String::from));
    }
    if export.is_none() && upload.class.column.item.is_none() && upload.made.count > 0 {
        upload.made.notices.push(format!(
            "The upload's column is headed \"{heading}\". If Canvas calls the assignment \
             something else, give its title with --item."
        ));
    }
    upload.save("canvas.csv", &sheet::to_csv(rows, b','))?;
    upload.save_canvas_feedback()
}

pub fn brightspace(upload: &mut Upload) -> Result<()> {
    brightspace_grades(upload)?;
    let from_brightspace = upload.class.layout == Layout::Brightspace;
    upload
        .save_pages("brightspace-feedback.zip", |it| it.folder.clone().filter(|_| from_brightspace))
}

fn brightspace_grades(upload: &mut Upload) -> Result<()> {
    let roster = upload.class.roster.as_ref();
    let keys: Vec<(&str, usize)> = ["OrgDefinedId", "Username"]
        .into_iter()
        .filter_map(|key| Some((key, roster?.sheet.column(&[key])?)))
        .collect();
    let Some(roster) = roster.filter(|_| !keys.is_empty()) else {
        upload.made.notices.push(
            "Brightspace's upload needs ids that its download lacks. Export the grades with \
             usernames and names, and give that file with --roster."
                .into(),
        );
        return Ok(());
    };
    // A numeric item's heading is `<item> Points Grade <Numeric MaxPoints:20>`.
    fn title(heading: &str) -> Option<&str> {
        heading.split_once(" Points Grade").map(|(title, _)| title)
    }
    let heading = roster.sheet.header.cell(find_column(upload, Some(roster), title));
    let most = heading.split_once("MaxPoints:").and_then(|(_, rest)| rest.split([' ', '>']).next());
    upload.out_of = upload.out_of.or(most.and_then(sheet::points));
    let item = format!("{} Points Grade", title(heading).unwrap_or(upload.item));
    let chosen = upload.choose(|row| {
        let row = &roster.sheet.rows[row.student.row?];
        let id = |(_, column): &(&str, usize)| match row.cell(*column).trim_start_matches('#') {
            "" => String::new(),
            id => format!("#{id}"),
        };
        Some(Vec::from_iter(keys.iter().map(id))).filter(|ids| !ids.concat().is_empty())
    });
    let header = keys.iter().map(|(key, _)| *key).chain([&item, "End-of-Line Indicator"]);
    let mut rows: Vec<Vec<String>> = vec![header.map(String::from).collect()];
    for (row, mut cells) in chosen {
        cells.extend([upload.score(row).to_string(), "#".into()]);
        rows.push(cells);
    }
    upload.save("brightspace.csv", &sheet::to_csv(rows, b','))
}

/// The export's column for the assignment. `title` gives the title in an assignment's heading.
fn find_column(
    upload: &mut Upload,
    export: Option<&Roster>,
    title: fn(&str) -> Option<&str>,
) -> Option<usize> {
    let sheet = &export?.sheet;
    let headings = sheet.header.cells.iter().enumerate();
    let items: Vec<_> = headings.filter_map(|(at, full)| Some((at, full, title(full)?))).collect();
    let wanted = |name: &str| name.to_lowercase() == upload.item.to_lowercase();
    let found: Vec<_> =
        items.iter().filter(|(_, full, title)| wanted(full) || wanted(title)).collect();
    if let [(column, ..)] = found[..] {
        return Some(*column);
    }
    let names = text::list(items.iter().map(|(_, full, _)| format!("\"{full}\"")), "or");
    upload.made.notices.push(format!(
        "{} has no single column for \"{}\", so the LMS will offer to make one. To fill another, \
         name it with --item{}{names}.",
        sheet.name,
        upload.item,
        if names.is_empty() { "" } else { ": " },
    ));
    None
}
