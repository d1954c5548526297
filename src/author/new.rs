//! Makes a lab's folder from a solution, from cases that exist already, or from both.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{bless, import};
use crate::error::{Doing, Error, Result};
use crate::grading::{Answers, calls};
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
const CALLS_TEMPLATE: &str = include_str!("template-calls.toml");

/// Each file's bytes, by its path in the lab.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Made {
    /// As the lab's folder was named, without the files that were there before.
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
    /// A `[generate]` table was proposed from the cases.
    pub is_generated: bool,
}

/// Writes nothing unless the reference builds, and replaces no file.
pub fn make(
    folder: &Path,
    reference: Option<&Path>,
    cases: Option<&Path>,
    machine: &Machine,
) -> Result<Made> {
    if folder.join("lab.toml").exists() {
        return Err(Error::Usage(format!("{} is a lab already", folder.display())));
    }
    let (mut files, mut notes) = (Files::new(), Vec::new());
    let quoted = |text: &str| toml::Value::from(text).to_string();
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
    }
    files.insert("lab.toml".into(), spec.into());

    let trial = tempfile::tempdir().doing("make a temporary folder")?;
    write(trial.path(), &files)?;
    let lab = Lab::open(&trial.path().to_string_lossy())?;
    let (exercise, mut is_generated) = (lab.exercise(None)?, false);
    match exercise.contract.as_deref() {
        // What the author has yet to say is told once the lab is there to say it in.
        Some(contract) if !contract.gaps().is_empty() => {}
        Some(contract) => drop(calls::build_reference(exercise, contract, machine)?),
        None if reference.is_none() => {}
        None => {
            let answers = Answers::default();
            answers.with_reference(exercise, machine, |_| Ok(()))?;
            if let Some(table) = bless::proposal(exercise, &answers, machine)? {
                let spec = text::decode(&files["lab.toml"])
                    .replace(GENERATE, &format!("{PROPOSED}{table}"));
                files.insert("lab.toml".into(), spec.into());
                is_generated = true;
            }
        }
    }

    files.retain(|path, bytes| fs::read(folder.join(path)).ok().as_ref() != Some(bytes));
    if let Some(path) = files.keys().map(|path| folder.join(path)).find(|path| path.exists()) {
        return Err(Error::Usage(format!("{} is in the way; move it first", path.display())));
    }
    fs::create_dir_all(folder.join(if is_of_calls { "" } else { "cases" }))
        .doing(format_args!("make {}", folder.display()))?;
    write(folder, &files)?;
    Ok(Made { files: files.keys().map(|path| folder.join(path)).collect(), notes, is_generated })
}

/// Whether the reference has functions or classes, and nothing that runs them.
fn has_only_functions(files: &Files) -> Result<bool> {
    let language = files.keys().filter_map(|path| Language::of_path(path)).max();
    let Some(calling) = language.and_then(|it| it.profile().calling()) else { return Ok(false) };
    let sources = files.iter().filter(|(path, _)| Language::of_path(path).is_some());
    let sources: Vec<_> =
        sources.map(|(path, bytes)| (path.clone(), text::decode(bytes).into_owned())).collect();
    Ok(!calling.has_program(&sources)?
        && calling.read(&sources)?.callables.iter().any(|it| it.definition.is_public))
}

fn title(folder: &Path) -> String {
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
    whole.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Gives the value of the `reference` key.
fn add_reference(reference: &Path, files: &mut Files) -> Result<String> {
    let read = Submission::read(&reference.canonicalize().unwrap_or_else(|_| reference.into()))?;
    if let Some(refusal) = read.refusal {
        return Err(Error::Usage(format!("{} cannot be used. {refusal}", reference.display())));
    }
    files.extend(
        read.files.into_iter().map(|(path, file)| (format!("reference/{path}"), file.bytes)),
    );
    match &files.keys().collect::<Vec<_>>()[..] {
        [] => Err(Error::Usage(format!("{} holds no program", reference.display()))),
        [only] => Ok(only.to_string()),
        _ => Ok("reference".into()),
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
