//! The lab's own programs: its referee, and its reference, which is the source of expected output.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::bench::{Expected, Oracle, play};
use super::ending;
use crate::error::{Error, Result};
use crate::exercises;
use crate::judge::compare::Printout;
use crate::judge::exchange::Program;
use crate::judge::transcript::Ending;
use crate::judge::{Referee, protocol::Caller};
use crate::lab::{Exercise, Spec};
use crate::runner::{Machine, REFEREE_LIMITS, RefereeProcess, Unbuilt};
use crate::submission::{self, Source, Submission};
use crate::text;

const MOST_KEPT_BYTES: usize = 8 << 20;

/// The reference's outputs so far, so that a class does not build and run it for every student.
#[derive(Default)]
pub struct Answers(Mutex<(HashMap<String, Expected>, usize)>);

pub fn build_reference(exercise: &Exercise, machine: &Machine) -> Result<Box<dyn Program>> {
    let Some(name) = exercise.spec.reference.as_deref().map(|name| name.trim_end_matches('/'))
    else {
        return Err(Error::Lab(format!("{} has no `reference` in its lab.toml", exercise.name)));
    };
    match name.strip_prefix("builtin:").and_then(exercises::reference) {
        Some(program) => Ok(program),
        None => {
            let source = lab_source(exercise, "reference", name)?;
            let built = machine.build_for_lab(&source, exercise)?;
            Ok(built.map_err(|unbuilt| broken("reference", name, unbuilt))?.program)
        }
    }
}

pub(super) fn referee(exercise: &Exercise, machine: &Machine) -> Result<Option<Box<dyn Referee>>> {
    let Some(spec) = &exercise.spec.referee else { return Ok(None) };
    let Some(name) = &spec.program else {
        let name = spec.builtin.as_deref().unwrap_or_default();
        return exercises::referee(name, &spec.settings).map(Some).map_err(Error::Lab);
    };
    // It is a program of its own, so what the lab asks of students' files is not asked of it.
    let referee = Some(spec.clone());
    let own = Spec { limits: REFEREE_LIMITS, referee, ..Spec::default() };
    let own = Exercise { spec: own, ..exercise.clone() };
    let built = machine.build_for_lab(&lab_source(&own, "referee", name)?, &own)?;
    let process =
        RefereeProcess::new(built.map_err(|unbuilt| broken("referee", name, unbuilt))?.program);
    Ok(Some(Box::new(Caller::new(process, spec.settings.clone()))))
}

fn broken(role: &str, name: &str, Unbuilt { message, printed, .. }: Unbuilt) -> Error {
    let why = format!("{message}\n{printed}");
    Error::Lab(format!("the {role} {name} cannot be built.\n{}", why.trim()))
}

/// The program in a file or folder that `lab.toml` names. `role` says what it is.
pub fn lab_source(exercise: &Exercise, role: &str, name: &str) -> Result<Source> {
    let name = name.trim_end_matches('/');
    let mut files = Submission::default();
    for (path, bytes) in &exercise.files {
        let inside = if path == name {
            Some(text::file_name(path))
        } else {
            path.strip_prefix(&format!("{name}/"))
        };
        inside.into_iter().for_each(|path| files.add(path, &mut &bytes[..], true));
    }
    // The reference may be in a language that students may not use.
    let mut exercise = exercise.clone();
    exercise.spec.languages.clear();
    let broken = |why: String| broken(role, name, Unbuilt::because(why));
    match &submission::find(&files, &exercise, &[]).map_err(broken)?[..] {
        [only] => Ok(only.clone()),
        several => {
            let mains = text::list(several.iter().map(Source::main), "or");
            Err(broken(format!("It could be {mains}.")))
        }
    }
}

impl Answers {
    /// Builds the reference when it is first needed.
    pub fn oracle<'a>(&'a self, exercise: &'a Exercise, machine: &'a Machine) -> Oracle<'a> {
        let mut reference: Option<Box<dyn Program>> = None;
        Box::new(move |trial| {
            let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let key = format!("{}/{}", exercise.name, trial.token());
            if let Some(expected) = kept().0.get(&key) {
                return Ok(Some(expected.clone()));
            }
            let program = match &mut reference {
                Some(program) => program,
                None => reference.insert(build_reference(exercise, machine)?),
            };
            let mut run = play(&mut **program, exercise, trial)?;
            let exit = if let Ending::Status(status) = run.ending { status } else { 0 };
            if let Some(fault) = ending::fault(&mut run, exit, &exercise.spec.limits) {
                let input = text::clip(&trial.script.join("\n"), 500);
                return Err(Error::Lab(format!(
                    "the reference of {} fails on a generated input: {}.\nThe input is:\n{input}",
                    exercise.name, fault.message
                )));
            }
            let expected = Expected { output: Printout::of_reference(&run), exit };
            let (answers, bytes) = &mut *kept();
            if *bytes < MOST_KEPT_BYTES {
                *bytes += key.len() + expected.output.text.len() + 128;
                answers.insert(key, expected.clone());
            }
            Ok(Some(expected))
        })
    }
}
