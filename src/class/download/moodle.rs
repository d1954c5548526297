//! Moodle: `<name>_<participant id>_assignsubmission_<plugin>`, as a folder or before a file name.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Found, Listing, Typed};
use crate::error::Result;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<name>.*?)_(?<id>\d+)_assignsubmission_(?<plugin>[a-z]+)_?(?<file>.*)$")
        .expect("a valid pattern")
});

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    for entry in &listing.entries {
        let Some(parts) = NAME.captures(&entry.name) else {
            found.strays.push(entry.name.clone());
            continue;
        };
        let student = found.attempt(&parts["id"], "", &parts["name"]);
        student.folder.get_or_insert_with(|| {
            format!("{}_{}_assignsubmission_file", &parts["name"], &parts["id"])
        });
        match (&parts["plugin"], &parts["file"]) {
            ("file", "") if entry.is_folder => {
                student.folder = Some(entry.name.clone());
                listing.take_folder(entry, student)?;
            }
            ("file", file) => student.take(file, entry),
            _ => {
                let files = if entry.is_folder {
                    listing.tree.children(entry)?
                } else {
                    vec![entry.clone()]
                };
                let page =
                    files.into_iter().find(|file| file.name.ends_with(".html")).map(Typed::Html);
                let work = &mut student.work;
                work.typed = page.or(work.typed.take()).or(Some(Typed::Text(String::new())));
            }
        }
    }
    Ok(found)
}
