//! Brightspace: `<user id>-<assignment id> - <name> - <time>`, as a folder or before a file name,
//! once for each attempt.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Found, Listing};
use crate::class::Moment;
use crate::error::Result;

static IDS_AND_REST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\d+)-\d+ - (.+)$").expect("a valid pattern"));
static YEAR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b20\d\d\b").expect("a valid pattern"));

#[derive(Debug, PartialEq)]
struct Parts<'a> {
    id: &'a str,
    name: String,
    time: &'a str,
    /// Empty for an attempt's folder.
    file: String,
}

/// The time is the first part after the name that holds a year, in whatever language. The name
/// and the file may both hold the separator.
fn split(entry: &str) -> Option<Parts<'_>> {
    let (_, [id, rest]) = IDS_AND_REST.captures(entry)?.extract();
    let parts: Vec<&str> = rest.split(" - ").collect();
    let at = (1..parts.len()).find(|at| YEAR.is_match(parts[*at]))?;
    let (name, file) = (parts[..at].join(" - "), parts[at + 1..].join(" - "));
    Some(Parts { id, name, time: parts[at], file })
}

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    for entry in listing.entries.iter().filter(|entry| entry.name != "index.html") {
        let Some(Parts { id, name, time, file }) = split(&entry.name) else {
            found.strays.push(entry.name.clone());
            continue;
        };
        let student = found.attempt(id, time, &name);
        student.handed_in = Moment::parse(time);
        let attempt = entry.name.strip_suffix(&file).unwrap_or(&entry.name);
        student.folder = Some(attempt.trim_end_matches(" - ").to_string());
        match file.as_str() {
            "" if entry.is_folder => listing.take_folder(entry, student)?,
            "" => student.take(&entry.name, entry),
            file => student.take(file, entry),
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_is_found_between_a_name_and_a_file_that_hold_the_separator() {
        for time in ["Sep 14, 2026 958 PM", "14 septembre 2026 21 h 58", "2026-09-14 2158"] {
            let (name, file) = ("Team - 2".into(), "hw - 2026.zip".into());
            let entry = format!("7-58812 - {name} - {time} - {file}");
            assert_eq!(split(&entry), Some(Parts { id: "7", name, time, file }));
        }
        assert_eq!(split("7-58812 - Bo Ek - notes.txt"), None);
    }
}
