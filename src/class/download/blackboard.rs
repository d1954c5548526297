//! Blackboard: `<title>_<login>_attempt_<time>`, before `.txt` for an attempt's receipt and before
//! `_<file name>` for each of its files.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex_lite::Regex;

use super::{Found, Listing, Typed, shared_prefix};
use crate::class::Moment;
use crate::error::Result;
use crate::text;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<who>.+?)_attempt_(?<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?<file>.+))$")
        .expect("a valid pattern")
});

pub fn read(listing: &Listing) -> Result<Found> {
    let mut found = Found::default();
    let mut entries = Vec::new();
    for entry in &listing.entries {
        match NAME.captures(&entry.name) {
            Some(parts) => entries.push((parts, entry)),
            None => found.strays.push(entry.name.clone()),
        }
    }
    // Both a title and a login may hold `_`. A receipt tells where one ends; failing that, the
    // title is what all the names share.
    let who = entries.iter().flat_map(|(parts, _)| parts.name("who")).map(|who| who.as_str());
    let mut prefix = shared_prefix(who, '_').to_string();
    let (mut names, mut originals, mut answers) = (HashMap::new(), HashMap::new(), HashMap::new());
    for (parts, entry) in entries.iter().filter(|(parts, _)| parts.name("file").is_none()) {
        let receipt = Receipt::parse(&text::decode(&listing.tree.read(entry)?));
        answers.insert(&entry.name, receipt.answer);
        if let Some((name, login)) = receipt.student {
            if let Some(title) = parts["who"].strip_suffix(&login) {
                prefix = title.to_string();
            }
            names.insert(parts["who"].to_string(), name);
        }
        // A receipt holds text that its student typed, so it may rename only that attempt's files.
        let attempt = entry.name.trim_end_matches(".txt");
        originals.extend(receipt.files.into_iter().filter(|(saved, _)| saved.starts_with(attempt)));
    }
    for (parts, entry) in &entries {
        let login = parts["who"].strip_prefix(&prefix).unwrap_or(&parts["who"]);
        let name = names.get(&parts["who"]).map_or(login, String::as_str);
        let student = found.attempt(login, &parts["time"], name);
        student.handed_in =
            DateTime::strptime("%Y-%m-%d-%H-%M-%S", &parts["time"]).ok().map(Moment::Local);
        match parts.name("file") {
            Some(file) => {
                student
                    .take(originals.get(&entry.name).map_or(file.as_str(), String::as_str), entry);
            }
            None => {
                let answer = answers.remove(&entry.name).filter(|it| !it.is_empty());
                student.work.typed = answer.map(Typed::Text);
            }
        }
    }
    found.title = prefix.strip_suffix('_').map(String::from);
    Ok(found)
}

#[derive(Default)]
struct Receipt {
    /// The name and the login.
    student: Option<(String, String)>,
    /// Each file's name in the download, and the name that the student gave it.
    files: Vec<(String, String)>,
    /// What the student typed.
    answer: String,
}

impl Receipt {
    fn parse(text: &str) -> Receipt {
        let mut receipt = Receipt::default();
        let field = text.split_once("Submission Field:").map_or("", |(_, rest)| rest);
        let answer = field.rsplit_once("\nComments:").map_or(field, |(answer, _)| answer).trim();
        // An empty field holds a stock sentence.
        if !answer.starts_with("There is no student submission") {
            receipt.answer = answer.into();
        }
        let mut original = None;
        for (label, value) in text.lines().filter_map(|line| line.trim().split_once(": ")) {
            match label {
                "Name" if receipt.student.is_none() => {
                    let parts = value.strip_suffix(')').and_then(|value| value.rsplit_once('('));
                    receipt.student = parts.map(|(name, login)| (name.trim().into(), login.into()));
                }
                "Original filename" => original = Some(value.to_string()),
                "Filename" => {
                    receipt.files.extend(original.take().map(|name| (value.into(), name)))
                }
                _ => {}
            }
        }
        receipt
    }
}
