//! Reads a lab's folder: its `lab.toml`, the files that this names, its cases and its snapshots.

mod checks;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use self::checks::all_checks;
use super::mistakes::Mistakes;
use super::{
    ANSWER_ENDINGS, Case, Check, CheckSpec, Exercise, Folder, Lab, OwnTests, Recorded, Snapshot,
    Spec, Stored, built_in_names, calls, input_lines, learned, typed_bytes, validate,
};
use crate::error::{Error, Result};
use crate::judge::protocol::Helper;
use crate::text;

/// Bounds `extends` and `builds_on`, which could otherwise go round in a circle.
const MAX_CHAIN_DEPTH: usize = 5;
const MAX_FILES: usize = 2000;

pub fn lab(argument: &str) -> Result<Lab> {
    let argument = argument.strip_suffix("/lab.toml").unwrap_or(argument);
    let folder = Folder::built_in(argument).unwrap_or(Folder::Disk(argument.into()));
    if folder.read("lab.toml").is_err() {
        let names = built_in_names();
        let hint = text::did_you_mean(argument, names.iter().map(String::as_str));
        return Err(Error::Usage(format!(
            "`{argument}` is neither a built-in lab nor a folder with a lab.toml{hint}\n\
             `labcheck list` shows the built-in labs."
        )));
    }
    let mut loader = Loader::open(folder, 0)?;
    let (spec, name) = (loader.spec.clone(), loader.name());
    let (mut exercises, mut own_checks) = (Vec::new(), Vec::new());
    if spec.exercises.is_empty() {
        exercises.push(loader.exercise()?);
    } else {
        loader.read_named_files();
        own_checks.extend(spec.check.iter().map(|check| Check::new(check.clone(), None)));
        for exercise in &spec.exercises {
            exercises.extend(loader.other_exercise("exercises", exercise)?);
        }
    }
    let lab = Lab {
        title: spec.title.clone().unwrap_or_else(|| name.clone()),
        seed: spec.seed.unwrap_or(0),
        argument: argument.into(),
        files: loader.files,
        name,
        spec,
        exercises,
        own_checks,
    };
    validate::lab(&lab, &mut loader.mistakes);
    loader.mistakes.finish().map(|()| lab)
}

struct Loader {
    folder: Folder,
    spec: Spec,
    mistakes: Mistakes,
    files: BTreeMap<String, Vec<u8>>,
    depth: usize,
}

impl Loader {
    fn open(folder: Folder, depth: usize) -> Result<Loader> {
        let file = folder.join("lab.toml").to_string();
        let bytes = folder.read("lab.toml").map_err(|why| Error::Lab(format!("{file}: {why}")))?;
        let mut mistakes = Mistakes::new(file, text::decode(&bytes).into_owned());
        let spec = mistakes.parse();
        if spec.is_none() {
            mistakes.finish()?;
        }
        Ok(Loader {
            folder,
            spec: spec.unwrap_or_default(),
            mistakes,
            files: BTreeMap::new(),
            depth,
        })
    }

    fn name(&self) -> String {
        self.spec.name.clone().unwrap_or_else(|| self.folder.name())
    }

    /// Loads the exercise `name`. `key` is the key of `lab.toml` that names it.
    fn other_exercise(&mut self, key: &str, name: &str) -> Result<Option<Exercise>> {
        let folder = Folder::named(name, &self.folder);
        let problem = if self.depth == MAX_CHAIN_DEPTH {
            "leads back to this lab".to_string()
        } else if folder.read("lab.toml").is_err() {
            let hint = text::did_you_mean(name, built_in_names().iter().map(String::as_str));
            format!("is neither a built-in lab nor a folder with a lab.toml{hint}")
        } else {
            let mut loader = Loader::open(folder, self.depth + 1)?;
            if loader.spec.exercises.is_empty() {
                let exercise = loader.exercise()?;
                return loader.mistakes.finish().map(|()| Some(exercise));
            }
            "is an assignment, not an exercise".to_string()
        };
        self.mistakes.at(key, format!("`{name}` {problem}"));
        Ok(None)
    }

    fn exercise(&mut self) -> Result<Exercise> {
        let name = self.name();
        self.read_named_files();
        let mut cases = self.cases();
        self.given_files("program/support", &self.spec.program.support.clone());
        self.given_files("program/data", &self.spec.program.data.clone());
        let mut base = match self.spec.builds_on.clone() {
            Some(base) => self.other_exercise("builds_on", &base)?.map(Box::new),
            None => None,
        };
        let (mut spec, mut files) = (self.spec.clone(), self.files.clone());
        let (mut inherited, mut inherited_tasks) = (0, Vec::new());
        if let Some(parent) = self.spec.extends.clone()
            && let Some(mut parent) = self.other_exercise("extends", &parent)?
        {
            parent.spec.check.retain(|old| spec.check.iter().all(|new| new.id != old.id));
            let is_used = |old: &CheckSpec| spec.languages.iter().any(|&it| old.applies_to(it));
            parent.spec.check.retain(|old| spec.languages.is_empty() || is_used(old));
            inherited = parent.spec.check.len();
            inherited_tasks = parent.tasks();
            spec = extend(parent.spec, &spec, &self.mistakes.written_keys())?;
            // A key that was replaced takes its files with it.
            let of_cases = parent.cases.iter().flat_map(|case| &case.spec.files);
            let named = named_files(&spec).into_iter().map(|(_, name)| name).chain(of_cases);
            let helper = own_helper(&spec);
            let named: Vec<_> = named
                .chain(&helper)
                .map(|name| format!("{}/", name.trim_end_matches('/')))
                .collect();
            parent
                .files
                .retain(|path, _| named.iter().any(|it| format!("{path}/").starts_with(it)));
            files = parent.files.into_iter().chain(files).collect();
            cases.splice(..0, parent.cases);
            base = base.or(parent.base);
        }
        if !spec.program.exact_input {
            cases.iter_mut().for_each(|case| case.exact_input = None);
        }
        let data = add_data(&spec, &files, &mut cases);
        let contract = calls::load(&spec, &files, &self.folder, &mut self.mistakes)?.map(Arc::new);
        let mut results = spec
            .has_results()
            .then(|| Stored::read(&spec, &self.folder, &mut self.mistakes))
            .flatten();
        results.iter_mut().for_each(|it| learned::rename(&mut it.content, &spec));
        let boundaries =
            spec.has_boundaries().then(|| Stored::read(&spec, &self.folder, &mut self.mistakes));
        let (folder, recorded) = (self.folder.clone(), self.recorded());
        let mut exercise = Exercise {
            name,
            folder,
            spec,
            checks: Vec::new(),
            cases,
            files,
            data,
            contract,
            base,
            inherited_tasks,
            recorded,
            results: results.map(Arc::new),
            boundaries: boundaries.flatten(),
        };
        exercise.checks = all_checks(&exercise, &exercise.spec.check);
        validate::exercise(&exercise, inherited, &mut self.mistakes);
        exercise.make_checks();
        Ok(exercise)
    }

    fn recorded(&mut self) -> Option<Vec<Recorded>> {
        // A starter may still name a built-in reference, which only a student's build is without.
        let has_reference = cfg!(feature = "cli") && self.spec.reference.is_some();
        let read = |index| {
            let path = Recorded::path(index);
            let run = self.folder.read(&path).and_then(|bytes| Recorded::parse(&bytes));
            run.map_err(|why| format!("{path} cannot be read: {why}"))
        };
        let runs = (0..self.spec.recorded.filter(|_| !has_reference)?).map(read);
        runs.collect::<Result<_, _>>().map_err(|why| self.mistakes.at("recorded", why)).ok()
    }

    fn read_named_files(&mut self) {
        for (key, name) in named_files(&self.spec.clone()) {
            self.read(&key, name.trim_end_matches('/'));
        }
        if let Some(path) = own_helper(&self.spec).filter(|path| self.folder.read(path).is_ok()) {
            self.read("referee/program", &path);
        }
    }

    fn read(&mut self, key: &str, path: &str) {
        if self.files.len() >= MAX_FILES {
            return self.mistakes.at(key, format!("a lab can have at most {MAX_FILES} files"));
        }
        match self.folder.list(path) {
            Some(names) => {
                for name in names.iter().filter(|&name| name != "target" && name != "__pycache__") {
                    self.read(key, &format!("{path}/{name}"));
                }
            }
            None => match self.folder.read(path) {
                Ok(bytes) => drop(self.files.insert(path.into(), bytes)),
                Err(why) => self.mistakes.at(key, format!("`{path}` cannot be read: {why}")),
            },
        }
    }

    fn cases(&mut self) -> Vec<Case> {
        let listed = self.folder.list("cases").unwrap_or_default();
        let inputs = listed.iter().filter(|file| file.to_lowercase().ends_with(".in"));
        let inputs: BTreeMap<&str, &String> =
            inputs.map(|file| (text::file_stem(file), file)).collect();
        let is_answer = |file: &&String| {
            ANSWER_ENDINGS.iter().any(|end| file.to_lowercase().ends_with(&format!(".{end}")))
        };
        // Backwards, so that of `1.ans` and a stray `1.out` the first is kept.
        let answers = listed.iter().rev().filter(is_answer);
        let answers: BTreeMap<&str, &String> =
            answers.map(|file| (text::file_stem(file), file)).collect();
        let tables = self.spec.cases.clone();
        let names: BTreeSet<&str> =
            inputs.keys().copied().chain(tables.keys().map(|k| &**k)).collect();
        let mut cases = Vec::new();
        for name in names {
            let key = format!("cases/{name}");
            let spec = tables.get(name).cloned().unwrap_or_default();
            let bytes =
                match inputs.get(name).map(|file| self.folder.read(&format!("cases/{file}"))) {
                    Some(Ok(bytes)) => bytes,
                    Some(Err(why)) => {
                        self.mistakes.at(&key, format!("cases/{name}.in cannot be read: {why}"));
                        Vec::new()
                    }
                    None => {
                        // A table that gives the run nothing is a misspelt name, not a case.
                        let lists = [&spec.args, &spec.files, &spec.output_files];
                        if lists.iter().all(|list| list.is_empty()) && spec.seed == 0 {
                            let mut hint = text::did_you_mean(name, inputs.keys().copied());
                            if hint.is_empty() {
                                hint += "; for a run with no input, make it an empty file";
                            }
                            self.mistakes.at(&key, format!("there is no cases/{name}.in{hint}"));
                        }
                        Vec::new()
                    }
                };
            let files = self.given_files(&format!("{key}/files"), &spec.files);
            let answer_file = answers.get(name).map(|file| format!("cases/{file}"));
            let (name, snapshots) = (name.into(), BTreeMap::new());
            let input = input_lines(&bytes);
            let exact_input = (bytes != typed_bytes(&input)).then_some(bytes);
            let mut case = Case { name, spec, input, exact_input, files, snapshots, answer_file };
            self.read_expected(&key, &mut case);
            cases.push(case);
        }
        // "2" before "10".
        cases.sort_by_key(|case| {
            let stem = case.name.trim_end_matches(|c: char| c.is_ascii_digit());
            (stem.to_string(), case.name.len())
        });
        cases
    }

    /// The files that a run finds in its folder, by their own names.
    fn given_files(&mut self, key: &str, paths: &[String]) -> Vec<(String, Vec<u8>)> {
        let mut files = Vec::<(String, Vec<u8>)>::new();
        for path in paths {
            let name = text::file_name(path);
            if self.folder.list(path).is_some() {
                self.mistakes.at(key, format!("`{path}` is a folder; name each of its files"));
            } else if files.iter().any(|(other, _)| other == name) {
                self.mistakes.at(key, format!("two files are named `{name}`"));
            }
            files.extend(self.files.get(path).map(|bytes| (name.into(), bytes.clone())));
        }
        files
    }

    fn read_expected(&mut self, key: &str, case: &mut Case) {
        let folder = self.spec.snapshots.as_deref().unwrap_or("snapshots");
        for output in case.outputs() {
            let path = format!("{folder}/{}", case.snapshot_name(&output));
            match self.folder.read(&path).map(|bytes| Snapshot::parse(&bytes)) {
                Ok(Ok(snapshot)) => drop(case.snapshots.insert(output, snapshot)),
                Ok(Err(why)) => {
                    let mend = "Delete it, and run `labcheck bless`";
                    self.mistakes.at(key, format!("{path} is damaged: {why}. {mend}"));
                }
                Err(_) => {}
            }
        }
        let Some(path) = &case.answer_file else { return };
        match self.folder.read(path).map(|bytes| Snapshot::new(&text::decode(&bytes), None)) {
            Ok(answer) => drop(case.snapshots.insert(None, answer)),
            Err(why) => self.mistakes.at(key, format!("{path} cannot be read: {why}")),
        }
    }
}

/// Returns the data files of every run. It also adds `[program] data` to each case's own files, so
/// that the case's snapshot is out of date when the data changes.
fn add_data(
    spec: &Spec,
    files: &BTreeMap<String, Vec<u8>>,
    cases: &mut [Case],
) -> Vec<(String, Vec<u8>)> {
    let read = |path: &String| Some((text::file_name(path).to_string(), files.get(path)?.clone()));
    let mut data: Vec<_> = spec.program.data.iter().filter_map(read).collect();
    for case in cases {
        let is_new = |(name, _): &&(String, _)| case.files.iter().all(|(own, _)| own != name);
        let new: Vec<_> = data.iter().filter(is_new).cloned().collect();
        case.files.extend(new);
    }
    data.extend(spec.driver.values().flat_map(|driver| driver.data()).filter_map(read));
    data
}

/// Each file or folder that a spec names, paired with the key that names it.
fn named_files(spec: &Spec) -> Vec<(String, &String)> {
    let mut named: Vec<(String, &String)> = Vec::new();
    named.extend(spec.task.iter().map(|task| ("task".into(), task)));
    named.extend(spec.skeleton.iter().map(|name| ("skeleton".into(), name)));
    named.extend(spec.program.support.iter().map(|name| ("program/support".into(), name)));
    named.extend(spec.program.data.iter().map(|name| ("program/data".into(), name)));
    let reference = spec.reference.iter().filter(|name| !name.starts_with("builtin:"));
    named.extend(reference.map(|name| ("reference".into(), name)));
    let referee = spec.referee.iter().flat_map(|referee| &referee.program);
    named.extend(referee.map(|name| ("referee/program".into(), name)));
    for driver in spec.driver.values() {
        let files = [&driver.main].into_iter().chain(&driver.support).chain(&driver.helpers);
        named.extend(files.map(|name| ("driver".into(), name)));
    }
    named.extend(spec.tests.values().flat_map(OwnTests::files).map(|n| ("tests".into(), n)));
    for (index, check) in spec.check.iter().enumerate() {
        let config = check.style.iter().flat_map(|style| &style.config);
        let files = config.chain(check.suite.iter().flat_map(|suite| suite.files()));
        named.extend(files.map(|name| (format!("check/{index}"), name)));
    }
    for (name, case) in &spec.cases {
        named.extend(case.files.iter().map(|file| (format!("cases/{name}/files"), file)));
    }
    named
}

/// The path at which a lab may keep its own copy of the referee's helper. No key names that file.
fn own_helper(spec: &Spec) -> Option<String> {
    Helper::path_beside(spec.referee.as_ref()?.program.as_ref()?)
}

/// The parent's spec, overridden by each key that is `written` in the child, even at its default
/// value. It has the checks of both.
fn extend(parent: Spec, child: &Spec, written: &[String]) -> Result<Spec> {
    let internal = |error: &dyn std::error::Error| Error::Internal(error.to_string());
    let table = |spec: &Spec| toml::Table::try_from(spec).map_err(|error| internal(&error));
    let mut merged = table(&parent)?;
    merged.extend(table(child)?.into_iter().filter(|(key, _)| written.contains(key)));
    let merged: Spec = merged.try_into().map_err(|error| internal(&error))?;
    Ok(Spec { check: [parent.check, child.check.clone()].concat(), ..merged })
}
