//! What a starter put among a student's files. None of it is the student's work, and no mark
//! depends on it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Submission;
use crate::lab::STARTER_FOLDER;
use crate::language::Language;
use crate::text;

/// A starter's list of its own files, by their paths from its top folder.
#[derive(Default, Serialize, Deserialize)]
pub struct Inventory {
    format: u32,
    /// Students may change these.
    free: Vec<String>,
    /// Students should not change these. Each has its fingerprint.
    fixed: BTreeMap<String, String>,
}

impl Inventory {
    pub const PATH: &str = ".labcheck/starter.json";

    pub fn new(fixed: &BTreeMap<String, Vec<u8>>, free: Vec<String>) -> Inventory {
        let fixed = fixed.iter().map(|(path, bytes)| (path.clone(), fingerprint(path, bytes)));
        Inventory { format: 1, free, fixed: fixed.collect() }
    }
}

/// A hash that shows whether a file was edited. It ignores line endings and, in source, what a
/// formatter changes: spacing, the order of imports, commas and braces. Starters store it, so the
/// algorithm must never change.
fn fingerprint(path: &str, bytes: &[u8]) -> String {
    let mut kept = text::decode(bytes).replace('\r', "").trim_end().to_string();
    if Language::of_path(path).is_some() {
        let mut words: Vec<&str> = kept.split(|c: char| !c.is_alphanumeric()).collect();
        words.extend(kept.matches(['!', '=', '<', '>', '+', '-', '&']));
        words.sort_unstable();
        kept = words.concat();
    }
    format!("{:016x}", text::hash(kept.bytes()))
}

/// The top folder, with its `/`, of the starter whose copy of the lab holds this file.
fn starter_of(path: &str) -> Option<&str> {
    let at = format!("/{path}").find(&format!("/{STARTER_FOLDER}/"))?;
    Some(&path[..at])
}

impl Submission {
    pub fn without_lab_copy(&self) -> Cow<'_, Submission> {
        let mut own = Cow::Borrowed(self);
        if self.starter().is_some() {
            own.to_mut().files.retain(|path, _| starter_of(path).is_none());
        }
        own
    }

    fn starter(&self) -> Option<(&str, Option<Inventory>)> {
        let top =
            self.files.keys().filter_map(|path| starter_of(path)).min_by_key(|top| top.len())?;
        let listed = self.text(&format!("{top}{}", Inventory::PATH));
        Some((top, listed.and_then(|json| serde_json::from_str(&json).ok())))
    }

    /// The paths of the files that came with a starter, apart from its skeleton.
    pub fn starter_files(&self) -> Vec<String> {
        let Some((top, inventory)) = self.starter() else { return Vec::new() };
        let Inventory { free, fixed, .. } = inventory.unwrap_or_default();
        let listed = free.into_iter().chain(fixed.into_keys()).map(|path| format!("{top}{path}"));
        listed.chain(self.files.keys().filter(|path| starter_of(path).is_some()).cloned()).collect()
    }

    /// A sentence for the marker, if a starter's lab, snapshots or tests were edited.
    pub fn starter_edits(&self) -> Option<String> {
        let (top, inventory) = self.starter()?;
        let is_edited = |(path, print): &(&String, &String)| {
            match self.files.get(&format!("{top}{path}")) {
                Some(file) => fingerprint(path, &file.bytes) != **print,
                // Work is often handed in without the workflows and the support files.
                None => starter_of(path).is_some(),
            }
        };
        let mut edited: Vec<String> = match &inventory {
            Some(inventory) => inventory
                .fixed
                .iter()
                .filter(is_edited)
                .map(|(path, _)| text::clip(path, 80))
                .collect(),
            None => vec![Inventory::PATH.into()],
        };
        if edited.len() > 4 {
            let more = edited.split_off(3).len() as u64;
            edited.push(text::count(more, "more file"));
        }
        (!edited.is_empty()).then(|| {
            format!(
                "The starter's own files were edited or removed: {}. The instructor's mark does \
                 not use them.",
                text::list(edited, "and")
            )
        })
    }
}
