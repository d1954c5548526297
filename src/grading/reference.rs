//! The lab's own programs: its referee, and its reference, which is the source of expected output.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::bench::{Expected, play};
use super::ending;
use crate::error::{Error, Result};
use crate::exercises;
use crate::judge::compare::Printout;
use crate::judge::exchange::Program;
use crate::judge::protocol::{Caller, Helper};
use crate::judge::transcript::{Ending, Transcript};
use crate::judge::{Referee, Trial};
use crate::lab::{Exercise, Spec};
use crate::runner::{Machine, REFEREE_LIMITS, RefereeProcess, Unbuilt};
use crate::submission::{self, Scanned, Source, Submission};
use crate::text;

const MAX_CACHED_BYTES: usize = 8 << 20;

/// The reference and its outputs so far, so that a class does not build and run it for every student.
#[derive(Default)]
pub struct ReferenceCache(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    outputs: HashMap<String, Expected>,
    bytes: usize,
    /// The references that are built and not in use, by their exercise's name.
    idle: HashMap<String, Vec<Box<dyn Program>>>,
}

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
    let language = exercise.spec.language.clone();
    let own = Spec { limits: REFEREE_LIMITS, referee, language, ..Spec::default() };
    let own = Exercise { spec: own, ..exercise.clone() };
    let mut source = lab_source(&own, "referee", name)?;
    source.files.extend(helper(exercise, name, &source));
    let built = machine.build_for_lab(&source, &own)?;
    let process =
        RefereeProcess::new(built.map_err(|unbuilt| broken("referee", name, unbuilt))?.program);
    Ok(Some(Box::new(Caller::new(process, spec.settings.clone()))))
}

/// The path and text of the helper, if the referee `name` uses it and holds none of its own.
fn helper(exercise: &Exercise, name: &str, referee: &Source) -> Option<(String, String)> {
    let helper = Helper::of(referee.main())?;
    let stem = text::file_stem(helper.file);
    let is_helper = |(path, text): &(String, String)| {
        text::file_name(path) == helper.file
            || Scanned::new(path, text.as_bytes()).top_types().any(|declared| declared == stem)
    };
    let mut files = referee.files.iter().chain(&referee.others);
    if files.clone().any(is_helper) || !files.any(|(_, text)| text.contains(stem)) {
        return None;
    }
    let own = Helper::path_beside(name).filter(|path| exercise.files.contains_key(path));
    let mut text = own.map_or_else(|| helper.text.into(), |path| exercise.text(&path));
    let package_of = |text: &str| Scanned::new(helper.file, text.as_bytes()).package();
    let package = package_of(&referee.files[0].1);
    if !package.is_empty() && package_of(&text).is_empty() {
        // Java cannot import from the unnamed package. No line is added, so that a crash's line
        // numbers are those of the author's copy.
        text.insert_str(0, &format!("package {package}; "));
    }
    Some((Helper::path_beside(referee.main())?, text))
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

impl ReferenceCache {
    pub fn expected(
        &self,
        exercise: &Exercise,
        machine: &Machine,
        trial: &Trial,
    ) -> Result<Expected> {
        let key = format!("{}/{}", exercise.name, trial.token());
        if let Some(expected) = self.cache().outputs.get(&key) {
            return Ok(expected.clone());
        }
        let run = self.with_reference(exercise, machine, |it| play(it, exercise, trial))?;
        let expected = expected_from(exercise, trial, run)?;
        let mut cache = self.cache();
        if cache.bytes < MAX_CACHED_BYTES {
            cache.bytes += key.len() + expected.output.text.len() + 128;
            cache.outputs.insert(key, expected.clone());
        }
        Ok(expected)
    }

    /// Lends a reference that no other worker is using, and builds one if there is none. After an
    /// error it is not used again.
    pub fn with_reference<T>(
        &self,
        exercise: &Exercise,
        machine: &Machine,
        work: impl FnOnce(&mut dyn Program) -> Result<T>,
    ) -> Result<T> {
        let idle = self.cache().idle.get_mut(&exercise.name).and_then(Vec::pop);
        let mut reference = idle.map_or_else(|| build_reference(exercise, machine), Ok)?;
        let done = work(&mut *reference)?;
        self.cache().idle.entry(exercise.name.clone()).or_default().push(reference);
        Ok(done)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What is expected on a generated input, given the reference's run on it.
pub fn expected_from(exercise: &Exercise, trial: &Trial, mut run: Transcript) -> Result<Expected> {
    let exit = if let Ending::Status(status) = run.ending { status } else { 0 };
    if let Some(fault) = ending::fault(&mut run, exit, &exercise.spec.limits) {
        let input = text::clip(&trial.script.join("\n"), 500);
        return Err(Error::Lab(format!(
            "the reference of {} fails on a generated input: {}.\nThe input is:\n{input}",
            exercise.name, fault.message
        )));
    }
    Ok(Expected { output: Printout::of_reference(&run), exit })
}
