//! Brightspace: `<user id>-<assignment id> - <name> - <time>`, as a folder or before a file name,
//! once for each attempt.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Found, Listing};
use crate::class::Moment;
use crate::error::Result;

/// The time is the first part after the name that holds a year, in whatever language.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?:[^ -]|[^ ]-| [^-])*?\b20\d\d\b.*?";
    Regex::new(&format!(r"^(?<id>\d+)-\d+ - (?<name>.+?) - (?<time>{time})(?: - (?<file>.+))?$"))
        .expect("a valid pattern")
});

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    for entry in listing.entries.iter().filter(|entry| entry.name != "index.html") {
        let Some(parts) = NAME.captures(&entry.name) else {
            found.strays.push(entry.name.clone());
            continue;
        };
        let student = found.attempt(&parts["id"], &parts["time"], &parts["name"]);
        student.handed_in = Moment::parse(&parts["time"]);
        match parts.name("file") {
            Some(file) => student.take(file.as_str(), entry),
            None if entry.is_folder => listing.take_folder(entry, student)?,
            None => student.take(&entry.name, entry),
        }
    }
    Ok(found)
}
