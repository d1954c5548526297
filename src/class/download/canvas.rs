//! Canvas: `<name>[_LATE]_<user id>_<file id>_<file name>`, all in one folder.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Found, Listing};
use crate::error::Result;

/// A name may hold digits and `_` too, as `team_7` does, so a long user id is looked for first.
static NAMES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let file = r"(?:(?<upload>\d+)_(?<file>.+)|(?:text|link)\.html)$";
    [
        format!(r"^(?<late>LATE_)?(?<name>(?<id>anon_[A-Za-z0-9]{{5}}))_{file}"),
        format!(r"^(?<name>[^A-Z. ]*?)_(?<late>LATE_|late_)?(?<id>\d{{3,}})_{file}"),
        format!(r"^(?<name>[^A-Z. ]*?)_(?<late>LATE_|late_)?(?<id>\d+)_{file}"),
    ]
    .map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
});

static UUID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(\.|$)").expect("a valid pattern")
});

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    let mut uploads = Vec::new();
    for entry in &listing.entries {
        match NAMES.iter().find_map(|name| name.captures(&entry.name)) {
            Some(parts) if !entry.is_folder => uploads.push((parts, entry)),
            _ => found.strays.push(entry.name.clone()),
        }
    }
    // File ids grow, so the later of two uploads with one name is taken last.
    uploads.sort_by_key(|(parts, _)| parts.name("upload").map(|id| (id.len(), id.as_str())));
    for (parts, entry) in uploads {
        let name = if parts["name"].is_empty() { &parts["id"] } else { &parts["name"] };
        let student = found.attempt(&parts["id"], "", name);
        student.flagged_late |= parts.name("late").is_some();
        match parts.name("file").map(|file| UUID.replace(file.as_str(), "$1")) {
            Some(file) => {
                let plain = listing.without_copy_number(&file, '-');
                student.take(plain.as_deref().unwrap_or(&file), entry);
            }
            None => student.work.typed = true,
        }
    }
    Ok(found)
}
