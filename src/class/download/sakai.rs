//! Sakai: `<title>/<Last, First>(<login>)/Submission attachment(s)/`, or the same run together
//! with `_`, beside a `grades.csv`.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex_lite::Regex;

use super::{Entry, Found, Listing, Typed};
use crate::class::sheet::Sheet;
use crate::class::{Moment, Student};
use crate::error::Result;
use crate::text;

const ATTACHMENTS: &str = "Submission attachment(s)";
const FEEDBACK: &str = "Feedback Attachment(s)";
const TIMESTAMP: &str = "timestamp.txt";
const TYPED: &str = "submissionText.html";

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<folder>(?<name>.*?)\((?<login>[^()]+)\))(?:_(?<rest>.+))?$")
        .expect("a valid pattern")
});

/// With anonymous marking, `<submission id> <label>` is all there is, and the whole of it is the id.
static ANONYMOUS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<login>(?<name>(?<folder>[^ (),]{31,} [^_]+)))(?:_(?<rest>.+))?$")
        .expect("a valid pattern")
});

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    let mut grades = None;
    // Anyone could name folders `Last, First(login)`, so the download counts as Sakai's only if
    // some student has one of Sakai's own files.
    let mut is_sakai = false;
    for entry in &listing.entries {
        let anonymous = ANONYMOUS.captures(&entry.name);
        let is_anonymous = anonymous.is_some();
        let parts = anonymous.or_else(|| NAME.captures(&entry.name));
        let rest = parts.as_ref().and_then(|parts| parts.name("rest")).map(|rest| rest.as_str());
        let own_files = [TIMESTAMP, ATTACHMENTS, FEEDBACK, "comments.txt"];
        let has_sakai_file = own_files.iter().any(|name| {
            listing.tree.has_child(entry, name) || rest.is_some_and(|rest| rest.starts_with(name))
        });
        let (login, name, folder) = match &parts {
            Some(parts) if entry.is_folder != rest.is_some() => {
                (&parts["login"], parts["name"].trim_matches([',', ' ']), &parts["folder"])
            }

            _ if entry.name == "grades.csv" => {
                grades = Some(entry);
                continue;
            }
            _ if entry.name == "grades.xls" => continue,
            _ => {
                found.strays.push(entry.name.clone());
                continue;
            }
        };
        is_sakai |= has_sakai_file;
        let student = found.attempt(login, "", if name.is_empty() { login } else { name });
        student.folder = Some(folder.to_string());
        // An existing sheet of hand marks may name an anonymous student by the submission id alone.
        if is_anonymous && student.aliases.is_empty() {
            student.aliases.extend(login.split(' ').next().map(String::from));
        }
        match rest {
            None => read_folder(listing, entry, student)?,
            Some(rest) => match rest.strip_prefix(ATTACHMENTS).and_then(|r| r.strip_prefix('_')) {
                Some(file) => attach(listing, file, entry, student),
                None if rest.ends_with(TYPED) => {
                    student.work.typed = Some(Typed::Html(entry.clone()))
                }
                None => {}
            },
        }
    }
    if !is_sakai {
        return Ok(Found::default());
    }
    if let Some(grades) = grades {
        read_grades(&listing.tree.read(grades)?, &mut found);
    }
    found.title = Some(listing.folder.name.clone()).filter(|title| !title.is_empty());
    Ok(found)
}

fn read_folder(listing: &Listing, folder: &Entry, student: &mut Student) -> Result<()> {
    let children = listing.tree.children(folder)?;
    let english = children.iter().any(|child| child.name == ATTACHMENTS);
    let mut filled = 0;
    for child in &children {
        if child.name == TIMESTAMP && !child.is_folder {
            student.handed_in = timestamp(text::decode(&listing.tree.read(child)?).trim());
        } else if child.name.ends_with(TYPED) {
            student.work.typed = Some(Typed::Html(child.clone()));
        } else if child.name == ATTACHMENTS || (!english && child.name != FEEDBACK) {
            // Both folders' names are translated, but feedback's is empty until work is returned.
            let files = listing.tree.children(child)?;
            filled += usize::from(!files.is_empty());
            for file in &files {
                attach(listing, &file.name, file, student);
            }
        }
    }
    if filled > 1 {
        let why = "Two folders hold attachments, and one may be feedback. Both were marked.";
        student.attention.push(why.into());
    }
    Ok(())
}

fn attach(listing: &Listing, name: &str, entry: &Entry, student: &mut Student) {
    match listing.without_copy_number(name, '+') {
        Some(plain) => student.take(&plain, entry),
        // `Main+1.java` is the later upload, but sorts before `Main.java`.
        None => {
            let later = student.work.parts.remove(name);
            student.take(name, entry);
            if let Some(later) = later {
                student.take(name, &later);
            }
        }
    }
}

fn timestamp(text: &str) -> Option<Moment> {
    Moment::parse(text).or_else(|| {
        let old = DateTime::strptime("%Y%m%d%H%M%S", text.get(..14)?).ok()?;
        Moment::Local(old).in_zone(&jiff::tz::TimeZone::UTC).map(Moment::Exact)
    })
}

/// Folder names are forced to ASCII, while `grades.csv` has whole names, the times that a flat
/// download lacks, and those who handed in nothing. A groups' sheet has none of these columns.
fn read_grades(bytes: &[u8], found: &mut Found) {
    let headings = ["ID", "Last Name", "First Name", "Submission date"];
    let Ok(sheet) = Sheet::parse("grades.csv", bytes, &headings) else { return };
    found.separator = Some(sheet.separator);
    let [Some(id), Some(last), first, date] = headings.map(|heading| sheet.column(&[heading]))
    else {
        return;
    };
    for row in sheet.rows.iter().filter(|row| !row.cell(id).is_empty()) {
        let student = found.attempt(row.cell(id), "", row.cell(id));
        if !row.cell(last).is_empty() && !ANONYMOUS.is_match(row.cell(id)) {
            student.name = format!("{}, {}", row.cell(last), row.cell(first));
        }
        student.handed_in = student.handed_in.or_else(|| Moment::parse(row.cell(date)));
    }
}
