//! Takes in cases that an instructor already has: `.in` files beside `.ans` or `.out` files.

use std::collections::BTreeMap;
use std::path::Path;

use super::new::Files;
use crate::error::{Error, Result};
use crate::lab::ANSWER_ENDINGS;
use crate::submission::Submission;
use crate::text;

/// Cases under a folder with one of these names are not for students' eyes.
const HIDING_FOLDERS: [&str; 3] = ["secret", "hidden", "private"];

/// Adds the cases of a folder or archive, and gives the names of those to hide.
pub fn add_cases(from: &Path, files: &mut Files, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let (read, place) = (Submission::read(from)?, from.display());
    if let Some(refusal) = &read.refusal {
        return Err(Error::Usage(format!("{place} cannot be used. {refusal}")));
    }
    notes.extend(read.notes.iter().cloned());
    let with_ending = |wanted: &str| -> BTreeMap<&str, &Vec<u8>> {
        let files = read.files.iter().filter_map(|(path, file)| {
            let (stem, ending) = path.rsplit_once('.')?;
            let is_shown = !text::file_name(path).starts_with('.');
            (is_shown && ending.eq_ignore_ascii_case(wanted)).then_some((stem, &file.bytes))
        });
        files.collect()
    };
    let (inputs, answers) = (with_ending("in"), ANSWER_ENDINGS.map(with_ending));
    let Some(first) = inputs.keys().next() else {
        return Err(Error::Usage(format!("{place} holds no file whose name ends in .in")));
    };
    let mut shared = text::folder_of(first);
    while !inputs.keys().all(|stem| stem.starts_with(shared)) {
        shared = text::folder_of(shared.trim_end_matches('/'));
    }
    let (mut hidden, mut unanswered) = (Vec::new(), Vec::new());
    for (stem, input) in &inputs {
        let name = stem[shared.len()..].replace(['/', '\\'], "-");
        if files.insert(format!("cases/{name}.in"), input.to_vec()).is_some() {
            return Err(Error::Usage(format!("two cases would be named `{name}`; rename one")));
        }
        match ANSWER_ENDINGS.iter().zip(&answers).find(|(_, found)| found.contains_key(stem)) {
            Some((ending, found)) => {
                files.insert(format!("cases/{name}.{ending}"), found[stem].clone());
            }
            None => unanswered.push(format!("{stem}.in")),
        }
        let mut folders = text::folder_of(stem).split('/');
        if folders.any(|folder| HIDING_FOLDERS.contains(&&*folder.to_lowercase())) {
            hidden.push(name);
        }
    }
    let listed = |names: Vec<String>| text::clip(&text::list(names, "and"), 300);
    if !unanswered.is_empty() {
        let names = listed(unanswered);
        notes.push(format!(
            "There is no .ans or .out file for {names}. A reference can give the output."
        ));
    }
    let strays = answers.iter().zip(ANSWER_ENDINGS).flat_map(|(found, ending)| {
        let stems = found.keys().filter(|stem| !inputs.contains_key(*stem));
        stems.map(move |stem| format!("{stem}.{ending}"))
    });
    let strays = listed(strays.collect());
    notes.extend((!strays.is_empty()).then(|| format!("Left out, with no .in file: {strays}.")));
    Ok(hidden)
}
