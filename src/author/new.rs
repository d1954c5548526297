//! Makes a lab's folder from a solution, from cases that exist already, or from both.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::bless;
use super::import::{self, ExactInput};
use crate::calls::Calling;
use crate::error::{Doing, Error, Result};
use crate::grading::{ReferenceCache, calls};
use crate::lab::Lab;
use crate::lab::spec::FORMAT;
use crate::language::Language;
use crate::runner::Machine;
use crate::submission::Submission;
use crate::text;

const TEMPLATE: &str = include_str!("template.toml");
/// The part of the template that a proposed table replaces.
const GENERATE: &str = include_str!("template-generate.toml");
const PROPOSED: &str = "# 100 more inputs like the cases. The ranges are the cases' own: widen or narrow them to the task.\n";
const GENERATED: &str =
    "lab.toml has a [generate] table for more inputs like them. Check its ranges.";
const CALLS_TEMPLATE: &str = include_str!("template-calls.toml");

/// Each file's bytes, by its path in the lab.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Paths and their text.
type Texts = Vec<(String, String)>;

pub struct Made {
    /// The files that were written, each under the lab's folder as the user named it.
    pub files: Vec<PathBuf>,
    /// What was decided for the author.
    pub summary: Vec<String>,
    /// Warnings.
    pub notes: Vec<String>,
}

/// Writes nothing unless the reference builds, and replaces no file.
pub fn make(
    folder: &Path,
    reference: Option<&Path>,
    cases: Option<&Path>,
    machine: &Machine,
) -> Result<Made> {
    require_no_lab(folder)?;
    let (mut files, mut notes, mut summary) = (Files::new(), Vec::new(), Vec::new());
    let mut spec = format!("format = {FORMAT}\ntitle = {}\n", quoted(&title(folder)));
    if let Some(reference) = reference {
        spec += &format!("reference = {}\n", quoted(&add_reference(reference, &mut files)?));
    }
    let is_of_calls = cases.is_none() && has_only_functions(&files)?;
    spec += &match is_of_calls {
        true => format!("\n{CALLS_TEMPLATE}"),
        false => format!("\n{TEMPLATE}\n{GENERATE}"),
    };
    if let Some(cases) = cases {
        for name in import::add_cases(cases, &mut files, &mut notes)? {
            spec += &format!("\n[cases.{}]\nhidden = true\n", quoted(&name));
        }
        let exact = match ExactInput::for_bytes(&files) {
            None if reference.is_some() => ExactInput::for_reference(&spec, &files, machine)?,
            exact => exact,
        };
        if let Some(exact) = exact.map(|it| it.applied_to(&mut files)) {
            spec += &format!("\n[program]\n{}", exact.toml_lines());
            summary.push(exact.report());
        }
    }
    files.insert("lab.toml".into(), spec.into());

    let (_folder, lab) = open_in_temp_folder(&files)?;
    let exercise = lab.exercise(None)?;
    match exercise.contract.as_deref() {
        // The author must fill the gaps in `lab.toml`, so the lab is made without a build.
        Some(contract) if !contract.gaps().is_empty() => {}
        Some(contract) => drop(calls::build_reference(exercise, contract, machine)?),
        None if reference.is_none() => {}
        None => {
            let answers = ReferenceCache::default();
            answers.with_reference(exercise, machine, |_| Ok(()))?;
            if let Some(table) = bless::proposal(exercise, &answers, machine)? {
                let spec = text::decode(&files["lab.toml"])
                    .replace(GENERATE, &format!("{PROPOSED}{table}"));
                files.insert("lab.toml".into(), spec.into());
                summary.push(GENERATED.into());
            }
        }
    }

    let files = write_new_files(folder, files)?;
    if !is_of_calls {
        fs::create_dir_all(folder.join("cases"))
            .doing(format_args!("make {}", folder.display()))?;
    }
    Ok(Made { files, summary, notes })
}

pub(super) fn require_no_lab(folder: &Path) -> Result<()> {
    match folder.join("lab.toml").exists() {
        true => Err(Error::Usage(format!("{} is a lab already", folder.display()))),
        false => Ok(()),
    }
}

/// The lab that these files make, in a folder that lasts until it is dropped.
pub(super) fn open_in_temp_folder(files: &Files) -> Result<(TempDir, Lab)> {
    let folder = tempfile::tempdir().doing("make a temporary folder")?;
    write(folder.path(), files)?;
    let lab = Lab::open(&folder.path().to_string_lossy())?;
    Ok((folder, lab))
}

/// Writes the files that are not there yet, or none if another file is in the way of one.
pub(super) fn write_new_files(folder: &Path, mut files: Files) -> Result<Vec<PathBuf>> {
    files.retain(|path, bytes| fs::read(folder.join(path)).ok().as_ref() != Some(bytes));
    if let Some(path) = files.keys().map(|path| folder.join(path)).find(|path| path.exists()) {
        return Err(Error::Usage(format!("{} is in the way; move it first", path.display())));
    }
    write(folder, &files)?;
    Ok(files.keys().map(|path| folder.join(path)).collect())
}

/// As a TOML string.
pub(super) fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// As lines of a TOML comment, which cannot hold control characters.
pub(super) fn comment(text: &str) -> String {
    let text = text::printable(text);
    wrapped(&text, 98)
        .lines()
        .map(|line| format!("# {line}").trim_end().to_string() + "\n")
        .collect()
}

/// In lines of this width, with no path broken.
pub fn wrapped(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).break_words(false);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// The source among these files, and what reads the functions of its language.
fn sources(files: &Files) -> Option<(&'static dyn Calling, Texts)> {
    let language = files.keys().filter_map(|path| Language::of_path(path)).max()?;
    let sources = files.iter().filter(|(path, _)| Language::of_path(path).is_some());
    let sources = sources.map(|(path, bytes)| (path.clone(), text::decode(bytes).into_owned()));
    Some((language.profile().calling()?, sources.collect()))
}

pub(super) fn has_program(files: &Files) -> Result<bool> {
    sources(files).map_or(Ok(false), |(calling, sources)| calling.has_program(&sources))
}

/// Whether the reference has functions or classes, and nothing that runs them.
fn has_only_functions(files: &Files) -> Result<bool> {
    let Some((calling, sources)) = sources(files) else { return Ok(false) };
    Ok(!calling.has_program(&sources)?
        && calling.read(&sources)?.callables.iter().any(|it| it.definition.is_public))
}

pub(super) fn title(folder: &Path) -> String {
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
    whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Adds the reference's files under `reference/`, and gives the value of the `reference` key.
fn add_reference(reference: &Path, files: &mut Files) -> Result<String> {
    let read = Submission::read(&reference.canonicalize().unwrap_or_else(|_| reference.into()))?;
    if let Some(refusal) = read.refusal {
        return Err(Error::Usage(format!("{} cannot be used. {refusal}", reference.display())));
    }
    files.extend(
        read.files.into_iter().map(|(path, file)| (format!("reference/{path}"), file.bytes)),
    );
    let is_known = |(path, bytes): (&String, &Vec<u8>)| {
        Language::is_source(path) || bytes.starts_with(b"#!") || bytes.contains(&0)
    };
    match files.iter().any(is_known) {
        true => Ok(reference_key(files)),
        false => Err(Error::Usage(format!(
            "{} holds no program in a language that labcheck knows. For another language, run `new` \
             without --reference, and add `reference` and a `[language.NAME]` table to lab.toml.",
            reference.display()
        ))),
    }
}

/// The value of the `reference` key, for these files under `reference/`.
pub(super) fn reference_key(files: &Files) -> String {
    match &files.keys().collect::<Vec<_>>()[..] {
        [only] => only.to_string(),
        _ => "reference".into(),
    }
}

fn write(folder: &Path, files: &Files) -> Result<()> {
    for (path, bytes) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes))
            .doing(format_args!("write {}", path.display()))?;
    }
    Ok(())
}
