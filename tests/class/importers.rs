//! What each LMS makes of an upload, in a few lines written from its source or its manual.
//! An importer panics where the LMS would refuse the file, and passes over what the LMS would.

use std::collections::BTreeMap;

/// What each user has been given, by their id in the LMS.
pub type Given = BTreeMap<String, String>;
/// A zip's files, by their paths.
pub type Files = BTreeMap<String, String>;

fn records(text: &str, separator: u8) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    reader.into_records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

fn column(header: &[String], heading: &str) -> usize {
    header
        .iter()
        .position(|cell| cell == heading)
        .unwrap_or_else(|| panic!("no {heading} in {header:?}"))
}

/// From instructure/canvas-lms, `lib/gradebook_importer.rb`: `header?` and `update_column_count`.
/// `assignment` is the heading that names the assignment.
pub fn canvas_gradebook(text: &str, assignment: &str) -> Given {
    let rows = records(text, b',');
    let header = &rows[0];
    assert!(header.len() > 3 && header[0].contains("Student") && header[1].contains("ID"));
    let sis_columns = match (&*header[2], &*header[3]) {
        ("SIS User ID", "SIS Login ID") => 2,
        ("SIS Login ID", _) => 1,
        _ => 0,
    };
    assert!(header[2 + sis_columns].contains("Section"), "invalid header row");
    let students = rows[1..].iter().filter(|row| !row[0].contains("Points Possible"));
    students.map(|row| (row[1].clone(), row[column(header, assignment)].clone())).collect()
}

/// From instructure/canvas-lms, `app/models/abstract_assignment.rb`:
/// `infer_comment_context_from_filename`. `attachments` has the user, the id and the name of each
/// file that was handed in. Canvas shows the upload under that name, so each user's text here is
/// `<name>: <content>`.
pub fn canvas_reupload(zip: &Files, attachments: &[[&str; 3]], groups: &[&str]) -> Given {
    let infer = |(path, content): (&String, &String)| {
        let name = path.rsplit('/').next()?;
        let name =
            groups.iter().find_map(|group| name.strip_prefix(&format!("{group}_"))).unwrap_or(name);
        let parts: Vec<&str> = name.split('_').filter(|part| *part != "LATE").collect();
        let ids: Vec<&str> = match parts[0] {
            "anon" => parts[1..].into(),
            _ => parts.iter().copied().filter(|part| part.parse::<u64>().is_ok()).collect(),
        };
        (!parts.last()?.starts_with("link")).then_some(())?;
        let [user, _, shown] = attachments.iter().find(|it| ids.starts_with(&it[..2]))?;
        Some((user.to_string(), format!("{shown}: {content}")))
    };
    zip.iter().filter_map(infer).collect()
}

/// From moodle/moodle, `mod/assign/feedback/offline/importgradeslib.php`: `init` and `next`.
/// Each participant's text is the grade and then the comment.
pub fn moodle_worksheet(text: &str) -> Given {
    let rows = records(text, b',');
    assert!(
        rows.iter().all(|row| row.len() == rows[0].len()),
        "a row has the wrong number of cells"
    );
    let [id, grade, _, comment] =
        ["Identifier", "Grade", "Last modified (grade)", "Feedback comments"]
            .map(|it| column(&rows[0], it));
    let given = |row: &Vec<String>| {
        (row[id]["Participant ".len()..].into(), format!("{} {}", row[grade], row[comment]))
    };
    rows[1..].iter().map(given).collect()
}

/// From moodle/moodle, `mod/assign/feedback/file/importziplib.php`: `is_valid_filename_for_import`
/// and `get_participant_mapping`. `numbers` has each user under their number, which is their group's
/// where work is handed in by groups.
pub fn moodle_feedback(zip: &Files, numbers: &[(&str, &str)]) -> Given {
    let mut given = Given::new();
    for (path, content) in zip {
        let number =
            path.split('/').find_map(|part| match Vec::from_iter(part.splitn(5, '_'))[..] {
                [_, number, "assignsubmission", "file", ..] => Some(number),
                _ => None,
            });
        let users = numbers.iter().filter(|(own, _)| Some(*own) == number);
        given.extend(users.map(|(_, user)| (user.to_string(), content.clone())));
    }
    given
}

/// From sakaiproject/sakai, `AssignmentAction.java` of the assignment tool: `uploadAll_parseZipFile`.
/// `separator` is the site's. Gives the grades, the comments and the attachments.
pub fn sakai(zip: &Files, separator: u8, is_of_groups: bool) -> [Given; 3] {
    let [mut grades, mut comments, mut attachments] = Default::default();
    for (path, content) in zip.iter().filter(|(path, _)| !path.contains("/.")) {
        if path.ends_with("grades.csv") {
            let grade = |row: &Vec<String>| {
                Some((row.get(1)?.clone(), row.get(if is_of_groups { 3 } else { 4 })?.clone()))
            };
            grades = records(content, separator)[3..].iter().filter_map(grade).collect();
            continue;
        }
        let [_, folder, _, ..] = Vec::from_iter(path.split('/'))[..] else {
            panic!("wrong zip format: {path}")
        };
        let user = folder
            .strip_suffix(')')
            .and_then(|it| it.rsplit_once('('))
            .map_or(folder, |(_, id)| id);
        for (sign, given) in
            [("comments", &mut comments), ("/Feedback Attachment(s)/", &mut attachments)]
        {
            if path.contains(sign) {
                Given::insert(given, user.into(), content.clone());
            }
        }
    }
    [grades, comments, attachments]
}

/// From D2L's Brightspace Community, article 3538, "Importing grades". Users go by their usernames here.
pub fn brightspace_grades(text: &str, item: &str) -> Given {
    let rows = records(text, b',');
    assert_eq!(rows[0].last().unwrap(), "End-of-Line Indicator");
    assert!(rows[1..].iter().all(|row| row.last().unwrap() == "#"));
    let [user, grade] =
        ["Username", &format!("{item} Points Grade")].map(|it| column(&rows[0], it));
    rows[1..]
        .iter()
        .map(|row| (row[user].trim_start_matches('#').into(), row[grade].clone()))
        .collect()
}

/// This one rests on no source or specification of D2L's. Instructors' public tools put feedback in
/// the download's own folders for "Add Feedback Files", so it takes a folder only if it is one of those.
pub fn brightspace_feedback(zip: &Files, downloaded: &[&str]) -> Given {
    let infer = |(path, content): (&String, &String)| {
        let folder = path.split_once('/').map(|it| it.0).filter(|it| downloaded.contains(it))?;
        Some((folder.split('-').next()?.to_string(), content.clone()))
    };
    zip.iter().filter_map(infer).collect()
}
