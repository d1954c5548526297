//! Canvas: `<name>[_LATE]_<user id>_<file id>_<file name>`, all in one folder.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::{Found, Listing, Typed};
use crate::class::Attachment;
use crate::error::Result;
use crate::language::Language;

const FILE: &str = r"(?:(?<upload>\d+)_(?<file>.+)|(?:text|link)\.html)$";

fn pattern(start: &str) -> Regex {
    Regex::new(&format!("^{start}_{FILE}")).expect("a valid pattern")
}

static ANONYMOUS: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?<late>LATE_)?(?<name>(?<id>anon_[A-Za-z0-9]{5}))"));
static NAMED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<name>[^A-Z. ]*?)_(?<late>LATE_|late_)?(?<id>\d+)"));
/// A group's name can end in a number, as `team_7` does. Canvas takes any other out of a name.
static NUMBERED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<name>[^A-Z. \d]*_\d{1,3})_(?<late>LATE_|late_)?(?<id>\d+)"));

static UUID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(\.|$)").expect("a valid pattern")
});

/// The ways to parse an entry's name: none, one, or two if the start could be a numbered group.
fn readings(name: &str) -> Vec<Captures<'_>> {
    match ANONYMOUS.captures(name) {
        Some(parts) => vec![parts],
        None => {
            let mut readings =
                Vec::from_iter([&NAMED, &NUMBERED].iter().flat_map(|it| it.captures(name)));
            readings.dedup_by(|a, b| a["id"] == b["id"] && a["name"] == b["name"]);
            readings
        }
    }
}

fn file_id(parts: &Captures) -> Option<f64> {
    parts.name("upload")?.as_str().parse().ok()
}

/// What a download's names show, taken together.
#[derive(Default)]
struct Clues {
    /// The median file id of the names that have only one reading.
    median_file_id: Option<f64>,
    /// For the entries that have two readings: by the `NAMED` reading's name, the ids that follow
    /// it. `owls_1_…` and `owls_2_…` give `owls` the numbers 1 and 2.
    numbers: HashMap<String, HashSet<String>>,
}

impl Clues {
    fn of(all: &[Vec<Captures>]) -> Clues {
        let (mut clues, mut sure) = (Clues::default(), Vec::new());
        for readings in all {
            match &readings[..] {
                [only] => sure.extend(file_id(only)),
                [named, _] => clues
                    .numbers
                    .entry(named["name"].into())
                    .or_default()
                    .extend([named["id"].into()]),
                _ => {}
            }
        }
        sure.sort_by(f64::total_cmp);
        Clues { median_file_id: sure.get(sure.len() / 2).copied(), ..clues }
    }

    /// `a_7_51243_9900192_x.py` is from user 7, or from user 51243 of the group `a_7`. The file ids
    /// of one download lie close together, so the reading wins whose file id is nearer to the
    /// median. With no median, it is a group if the number has one digit, if the name comes with
    /// more than two different numbers, or if the name ends in a word such as "team".
    fn choose<'a>(&self, mut readings: Vec<Captures<'a>>) -> Option<Captures<'a>> {
        let is_group = match (&readings[..], self.median_file_id) {
            ([named, numbered], Some(usual)) if let Some(id) = file_id(numbered) => {
                (id - usual).abs() < (file_id(named).unwrap_or_default() - usual).abs()
            }
            ([named, _], _) => {
                named["id"].len() == 1
                    || self.numbers[&named["name"]].len() > 2
                    || ["team", "group", "pair"].iter().any(|word| named["name"].ends_with(word))
            }
            _ => false,
        };
        readings.drain(..).nth(usize::from(is_group))
    }
}

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    let all: Vec<_> = listing.entries.iter().map(|entry| readings(&entry.name)).collect();
    let clues = Clues::of(&all);
    let mut uploads = Vec::new();
    for (entry, readings) in listing.entries.iter().zip(all) {
        match clues.choose(readings) {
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
        let Some(file) = parts.name("file") else {
            student.work.typed = Some(Typed::Html(entry.clone()));
            continue;
        };
        let (prefix, file) = (&entry.name[..file.start()], UUID.replace(file.as_str(), "$1"));
        // Feedback comes back under this file's name, so it should be one that opens as text.
        let is_text = Language::is_source(&file) && !crate::language::notebook::is_notebook(&file);
        if is_text || student.attachment.is_none() {
            student.attachment = Some(Attachment { prefix: prefix.into(), name: file.to_string() });
        }
        let plain = listing.without_copy_number(&file, '-');
        student.take(plain.as_deref().unwrap_or(&file), entry);
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_user_id_is_told_from_numbers_in_the_name_and_in_the_files_name() {
        for (entry, usual, id) in [
            ("ekbo_42_900_101_d.py", None, "42"),
            ("ekbo_42_900_20261234_d.py", Some(902.0), "42"),
            ("wual_51236_902_2026_10_d.py", None, "51236"),
            ("ekbo_51234_9900123_9900124_d.py", Some(9900124.0), "51234"),
            ("team_7_51243_9900192_2026_01_d.py", None, "51243"),
            ("ekbo_42_9001_20261234_d.py", None, "42"),
            ("team_12_412_9001_d.py", None, "412"),
            ("owls_2_51243_9001_d.py", None, "51243"),
            ("team_7_43_901_d.py", Some(900.0), "43"),
            ("team_7_LATE_51243_9900192_d.py", None, "51243"),
            ("team_7_51243_text.html", Some(9900192.0), "51243"),
        ] {
            let clues = Clues { median_file_id: usual, ..Clues::of(&[readings(entry)]) };
            assert_eq!(&clues.choose(readings(entry)).unwrap()["id"], id, "{entry}");
        }
    }
}
