//! Builds a program's functions with a driver.

use std::collections::BTreeSet;

use super::Candidate;
use super::rounding::Nudge;
use crate::calls::names::{Binding, bind};
use crate::calls::{Contract, Driving, Interface};
use crate::error::{Error, Result};
use crate::grading::lab_source;
use crate::judge::exchange::Program;
use crate::lab::Exercise;
use crate::runner::{Built, Machine, Unbuilt};
use crate::submission::Source;
use crate::text;

/// A program that has been built with a driver.
pub struct BuiltWithDriver {
    pub program: Box<dyn Program>,
    /// What its source declares.
    pub own: Interface,
    pub binding: Binding,
    /// As it was handed in.
    pub source: Source,
    /// As it was built.
    pub with_driver: Source,
    /// What its build has to remark on.
    pub notes: Vec<String>,
    /// For each of its files, the path under which it was built.
    built_as: Vec<String>,
}

pub fn build(
    source: &Source,
    exercise: &Exercise,
    contract: &Contract,
    machine: &Machine,
) -> Result<Result<BuiltWithDriver, Unbuilt>> {
    build_as(source, exercise, contract, machine, None)
}

pub fn build_reference(
    exercise: &Exercise,
    contract: &Contract,
    machine: &Machine,
) -> Result<BuiltWithDriver> {
    build_nudged(Nudge::None, exercise, contract, machine)
}

pub fn build_nudged(
    nudge: Nudge,
    exercise: &Exercise,
    contract: &Contract,
    machine: &Machine,
) -> Result<BuiltWithDriver> {
    let name = exercise.spec.reference.as_deref().unwrap_or_default();
    let mut source = lab_source(exercise, "reference", name)?;
    nudge.apply(&mut source, &contract.whole);
    // A few references do not compile with their arithmetic checked.
    let built = match build_as(&source, exercise, contract, machine, Some(true))? {
        Err(_) => build_as(&source, exercise, contract, machine, Some(false))?,
        built => built,
    };
    built.map_err(|Unbuilt { message, printed, .. }| {
        let why = format!("{message}\n{printed}");
        Error::Lab(format!(
            "the reference {name} cannot be built with its calls, and any `valid`.\n{}",
            why.trim()
        ))
    })
}

/// `is_strict` is `None` for a student's program, and `Some` for the reference. If the driver's
/// call of a student's callable does not compile, that callable is left out and the build is tried
/// again, so that it costs its own check and no other.
fn build_as(
    source: &Source,
    exercise: &Exercise,
    contract: &Contract,
    machine: &Machine,
    is_strict: Option<bool>,
) -> Result<Result<BuiltWithDriver, Unbuilt>> {
    let source = &*source.with_support(exercise);
    let own = contract.calling().read(&source.files)?;
    let mut binding = bind(contract, &own);
    let exercise = &exercise.for_driver();
    loop {
        let mut driven = source.clone();
        let driving = Driving {
            contract,
            own: &own,
            binding: &binding,
            is_reference: is_strict.is_some(),
            is_strict: is_strict == Some(true),
        };
        contract.calling().add_driver(&mut driven, &driving)?;
        let built = match is_strict {
            Some(_) => machine.build_for_lab(&driven, exercise)?,
            None => machine.try_build(&driven, exercise)?,
        };
        let is_own = |path: &&String| !text::file_name(path).starts_with(Driving::FILE);
        let paths: Vec<&String> =
            driven.files.iter().map(|(path, _)| path).filter(is_own).collect();
        let renamed = source
            .files
            .iter()
            .zip(&paths)
            .map(|((path, _), new)| if paths.contains(&path) { path } else { new });
        let built_as: Vec<String> = renamed.cloned().collect();
        let Built { program, notes, .. } = match built {
            Ok(built) => built,
            Err(unbuilt) if is_strict.is_some() => return Ok(Err(unbuilt)),
            Err(unbuilt) => {
                let misfits = misfits(&unbuilt.printed, &driven);
                if misfits.iter().any(|it| !binding.misfits.contains_key(it)) {
                    for index in misfits {
                        let own = binding.callables[index]
                            .as_ref()
                            .unwrap_or(&contract.interface.callables[index]);
                        binding.misfits.insert(index, own.signature.clone());
                    }
                    continue;
                }
                match machine.build(&driven, exercise)? {
                    Ok(built) if has_needed_files(&built, &binding, source, &built_as) => built,
                    _ if is_only_about_the_driver(&unbuilt.printed, source, &built_as) => {
                        return without_driver(unbuilt, source, exercise, machine).map(Err);
                    }
                    again => {
                        return Ok(Err(in_own_terms(
                            again.err().unwrap_or(unbuilt),
                            source,
                            &built_as,
                        )));
                    }
                }
            }
        };
        return Ok(Ok(BuiltWithDriver {
            program,
            own,
            binding,
            source: source.clone(),
            with_driver: driven,
            notes,
            built_as,
        }));
    }
}

/// The lines of this file that a compiler's messages are about, from 1.
fn lines_named(printed: &str, path: &str) -> Vec<usize> {
    let before_line = format!("{}:", text::file_name(path));
    let places = printed.split(&before_line).skip(1);
    places
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        .collect()
}

/// The callables on whose lines of the driver the compiler has found a mistake.
fn misfits(printed: &str, driven: &Source) -> BTreeSet<usize> {
    let (path, driver) = &driven.files[0];
    let lines = lines_named(printed, path).into_iter();
    lines.filter_map(|line| Driving::marked(driver.lines().nth(line.checked_sub(1)?)?)).collect()
}

/// Whether the compiler's messages point only at the driver, which is a file of its own or follows
/// the last line of the student's.
fn is_only_about_the_driver(printed: &str, source: &Source, built_as: &[String]) -> bool {
    let files = source.files.iter().zip(built_as);
    let lines = files.flat_map(|((_, text), path)| {
        lines_named(printed, path).into_iter().map(|line| line > text.lines().count())
    });
    let are_past_the_end: Vec<bool> = lines.collect();
    let is_named = printed.contains(&format!("{}.", Driving::FILE)) || !are_past_the_end.is_empty();
    is_named && !are_past_the_end.contains(&false) && !printed.contains("File \"")
}

/// Builds the student's files alone, to find their own error: a `}` that is missing at the end of a
/// file is otherwise reported in the driver. If they have none, the fault may be ours, and a person
/// is asked.
fn without_driver(
    driven: Unbuilt,
    source: &Source,
    exercise: &Exercise,
    machine: &Machine,
) -> Result<Unbuilt> {
    Ok(match machine.try_build(source, exercise)? {
        Err(own) if own.file.is_some() => own,
        _ => Unbuilt {
            message: "labcheck could not build these files with the code that calls them.".into(),
            asks_person: true,
            ..driven
        },
    })
}

/// Whether the build kept every file that declares something of the task. A second attempt at a
/// build leaves out the files that do not compile.
fn has_needed_files(
    built: &Built,
    binding: &Binding,
    source: &Source,
    built_as: &[String],
) -> bool {
    let needed = binding
        .callables
        .iter()
        .flatten()
        .map(|it| &it.definition.file)
        .chain(binding.classes.values().map(|it| &it.file));
    let needed: BTreeSet<&String> = needed.collect();
    let mut files =
        source.files.iter().zip(built_as).filter(|((path, _), _)| needed.contains(path));
    built.files.len() > 1 && files.all(|(_, path)| built.files.iter().any(|(own, _)| own == path))
}

/// The build's messages with the student's own file names, and without the lines that say a file
/// was included from the driver, which the student has never seen.
fn in_own_terms(unbuilt: Unbuilt, source: &Source, built_as: &[String]) -> Unbuilt {
    let lines =
        unbuilt.printed.lines().filter(|it| !(it.contains(Driving::FILE) && it.contains("from ")));
    let mut printed = lines.collect::<Vec<_>>().join("\n");
    for ((path, _), new) in source.files.iter().zip(built_as) {
        printed = printed.replace(text::file_name(new), text::file_name(path));
    }
    let mut paths = source.files.iter().map(|(path, _)| path);
    let file =
        paths.find(|path| printed.lines().take(3).any(|line| line.contains(text::file_name(path))));
    Unbuilt { printed, file: file.cloned(), ..unbuilt }
}

impl BuiltWithDriver {
    pub fn candidate(&mut self) -> Candidate<'_> {
        let files = self.built_as.iter().map(String::as_str).zip(&self.source.files).collect();
        Candidate { program: &mut *self.program, declared: Some((&self.own, &self.binding)), files }
    }
}
