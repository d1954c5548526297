//! Takes in cases that an instructor already has: `.in` files beside `.ans` or `.out` files.

use std::collections::BTreeMap;
use std::path::Path;

use super::kattis::{PROBLEM, Package};
use super::new::{Files, comment, open_in_temp_folder};
use crate::error::{Error, Result};
use crate::grading::{build_reference, play};
use crate::judge::transcript::Ending;
use crate::lab::ANSWER_ENDINGS;
use crate::runner::Machine;
use crate::submission::Submission;
use crate::text;

/// Cases under a folder with one of these names are not for students' eyes.
const HIDING_FOLDERS: [&str; 3] = ["secret", "hidden", "private"];

/// Adds the cases of a folder or archive, and gives the names of those to hide.
pub fn add_cases(from: &Path, files: &mut Files, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let (mut read, place) = (Submission::read(from)?, from.display());
    if let Some(refusal) = &read.refusal {
        return Err(Error::Usage(format!("{place} cannot be used. {refusal}")));
    }
    if from.join(PROBLEM).is_file() {
        add_linked(Package::read(from)?, &mut read);
    }
    notes.extend(read.notes.iter().cloned());
    if read.files.keys().any(|path| text::file_name(path) == PROBLEM) {
        notes.push(format!(
            "{place} is a Kattis package, and only its cases were taken. `--kattis` in place of \
             `--cases` also carries over its groups, tolerances, limits and submissions."
        ));
    }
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

/// A submission's links are never followed, but a package's are part of its format.
fn add_linked(mut package: Package, read: &mut Submission) {
    read.notes.retain(|note| !note.contains(" is a link "));
    read.notes.append(&mut package.notes);
    let linked = package.files.into_iter().filter(|(path, _)| package.linked.contains(path));
    linked.for_each(|(path, bytes)| read.files.entry(path).or_default().bytes = bytes);
}

/// Why a lab's inputs need `exact_input`.
pub struct ExactInput {
    why: String,
    /// How many inputs lost their CRLF line ends or a byte order mark.
    rewritten: u64,
}

/// Each case's path without `.in`, and its input.
fn inputs(files: &Files) -> impl Iterator<Item = (&str, &Vec<u8>)> {
    let cases = files.iter().filter(|(path, _)| path.starts_with("cases/"));
    cases.filter_map(|(path, bytes)| Some((path.strip_suffix(".in")?, bytes)))
}

/// Without CRLF or a byte order mark, which come from an editor or from git, and are no part of the
/// input. A binary file stays as it is.
fn normalised(bytes: &[u8]) -> Vec<u8> {
    let marked = encoding_rs::Encoding::for_bom(bytes).and_then(|(encoding, length)| {
        encoding.decode_without_bom_handling_and_without_replacement(&bytes[length..])
    });
    let text = marked.as_ref().map_or(bytes, |text| text.as_bytes());
    if text.contains(&0) {
        return bytes.into();
    }
    let is_kept = |at: &usize| !text[*at..].starts_with(b"\r\n");
    (0..text.len()).filter(is_kept).map(|at| text[at]).collect()
}

fn lacks_last_line_break(bytes: &[u8]) -> bool {
    bytes.last().is_some_and(|&last| last != b'\n')
}

impl ExactInput {
    /// `Some` if an input is not UTF-8, or has an answer file and no last line break.
    pub fn for_bytes(files: &Files) -> Option<ExactInput> {
        let why = inputs(files).find_map(|(case, bytes)| {
            let bytes = normalised(bytes);
            let has_answer =
                ANSWER_ENDINGS.iter().any(|ending| files.contains_key(&format!("{case}.{ending}")));
            if str::from_utf8(&bytes).is_err() {
                return Some(format!("{case}.in is not UTF-8"));
            }
            (has_answer && lacks_last_line_break(&bytes)).then(|| {
                format!("{case}.in has no last line break, and its answer may depend on that")
            })
        });
        why.map(|why| ExactInput { why, rewritten: 0 })
    }

    /// `Some` if the reference's output changes when a last line break is added to an input. `spec`
    /// is the text of `lab.toml`, without `[program]`.
    pub fn for_reference(spec: &str, files: &Files, machine: &Machine) -> Result<Option<Self>> {
        let unterminated =
            inputs(files).filter(|(_, bytes)| lacks_last_line_break(&normalised(bytes)));
        let unterminated: Vec<&str> = unterminated.map(|(case, _)| text::file_name(case)).collect();
        if unterminated.is_empty() {
            return Ok(None);
        }
        let mut files = files.clone();
        files.insert("lab.toml".into(), spec.into());
        let (_folder, usual) = open_in_temp_folder(&files)?;
        let exact = ExactInput { why: String::new(), rewritten: 0 }.applied_to(&mut files);
        files
            .insert("lab.toml".into(), format!("{spec}\n[program]\n{}", exact.toml_lines()).into());
        let (_folder, exact) = open_in_temp_folder(&files)?;
        let (usual, exact) = (usual.exercise(None)?, exact.exercise(None)?);
        let mut reference = build_reference(usual, machine)?;
        let cases = usual.cases.iter().zip(&exact.cases);
        for (case, as_it_is) in cases.filter(|(case, _)| unterminated.contains(&&*case.name)) {
            let typed = play(&mut *reference, usual, &case.trial())?;
            let sent = play(&mut *reference, exact, &as_it_is.trial())?;
            // A reference that hangs or crashes without the line break was written to have one.
            if sent.ending != Ending::Normal && typed.ending == Ending::Normal {
                return Ok(None);
            } else if (sent.output, sent.ending) != (typed.output, typed.ending) {
                let why = format!(
                    "the reference's output for cases/{}.in changes if a last line break is added",
                    case.name
                );
                return Ok(Some(ExactInput { why, rewritten: 0 }));
            }
        }
        Ok(None)
    }

    /// Rewrites the inputs, since every byte of them will now reach the program.
    pub fn applied_to(mut self, files: &mut Files) -> ExactInput {
        let changed = inputs(files).filter_map(|(case, bytes)| {
            Some((format!("{case}.in"), Some(normalised(bytes)).filter(|new| new != bytes)?))
        });
        let changed: Vec<_> = changed.collect();
        self.rewritten = changed.len() as u64;
        files.extend(changed);
        self
    }

    /// The lines to write under `[program]`.
    pub fn toml_lines(&self) -> String {
        let why = format!("Inputs are sent byte for byte, since {}.", self.why);
        comment(&why) + "exact_input = true\n"
    }

    pub fn report(&self) -> String {
        let set = format!("lab.toml sets `exact_input`, since {}.", self.why);
        match self.rewritten {
            0 => set,
            count => format!(
                "{set} CRLF line ends became LF, and any byte order mark was dropped, in {}.",
                text::count(count, "input")
            ),
        }
    }
}
