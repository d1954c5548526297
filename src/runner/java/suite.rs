//! Compiles a course's JUnit file with a student's classes, leaving out the tests that cannot be.

use std::collections::BTreeSet;

use super::compiler::Class;
use super::junit::{Junit, pinned};
use super::library::Library;
use super::runtime::Runtime;
use super::sources::in_package;
use super::suite_jars::SuiteJars;
use crate::error::Result;
use crate::judge::unit_test::{TestEnding, TestRun};
use crate::lab::{Check, Suite};
use crate::language::Language;
use crate::language::java::{CompileError, Pruned, bring_together, package_of};
use crate::result::Way;
use crate::runner::build::{Job, Unbuilt};
use crate::runner::machine::Machine;
use crate::runner::suite::{SuiteJob, SuiteRuns, is_copy};
use crate::submission::Scanned;
use crate::text;

type Files = Vec<(String, String)>;

/// The student's side of the compilation.
struct Work {
    /// With the lab's support files.
    files: Files,
    /// The student's other files. One is taken only when the compiler misses one of its classes, so
    /// that a student's scratch `Test.java` cannot hide JUnit's `Test`.
    others: Vec<Scanned>,
    /// The files that were taken and do not compile, each with the reason.
    broken: Vec<(Scanned, String)>,
    /// How many of `files` are known to compile.
    sound: usize,
}

impl Junit<'_> {
    pub fn run_suite(&mut self, job: SuiteJob) -> Result<SuiteRuns> {
        let (classes, pruned) = match compile(self.machine, job, &mut Work::of(job))? {
            Ok(compiled) => compiled,
            Err(why) => return Ok(Err(why)),
        };
        let is_anonymous = |class: &Class| {
            class.name.split('$').skip(1).any(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        };
        let own = classes.iter().filter(|it| it.source == pruned.name() && !is_anonymous(it));
        let mut selected: Vec<&str> = own.map(|class| class.name.as_str()).collect();
        selected.sort_unstable();
        let mut runs = self.run_classes(job, &selected.join(" "), &pinned(&classes)?)?;
        for run in runs.iter_mut().filter(|run| run.ending == TestEnding::Crashed) {
            // A `@MethodSource` names its method in a string, so only JUnit misses it.
            if let Some(cause) = pruned.cause_named_in(&run.message) {
                *run = TestRun { name: run.name.clone(), ..cause };
            }
        }
        runs.extend(pruned.lost);
        runs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Ok(runs))
    }
}

/// For work that does not compile by itself: the student's files that do compile together with a
/// suite's helpers and libraries. `None` unless they all do, or enough of them for a test to run.
pub fn testable(job: &Job, unbuilt: &Unbuilt) -> Result<Option<Files>> {
    let &Job { machine, source, exercise, .. } = job;
    let has_only_suites = !exercise.needs_program() && exercise.contract.is_none();
    let is_last_attempt = job.way != Way::Fast && !unbuilt.asks_person;
    if !has_only_suites || !is_last_attempt || machine.library(Library::Junit).is_err() {
        return Ok(None);
    }
    let checks = exercise.checks.iter().filter(|check| check.applies_to(source.language));
    for suite in &Suite::merged(checks.filter_map(Check::suite)) {
        let job = SuiteJob { suite, source, exercise };
        let mut work = Work { sound: 0, ..Work::of(job) };
        let Ok((_, pruned)) = compile(machine, job, &mut work)? else { continue };
        work.files.retain(|file| source.files.contains(file));
        if !work.files.is_empty() && (work.broken.is_empty() || pruned.has_tests()) {
            return Ok(Some(work.files));
        }
    }
    Ok(None)
}

/// Each turn of the loop adds a file of the student's, drops one that is broken, or cuts tests from
/// the suite, so the loop ends.
fn compile(
    machine: &Machine,
    job: SuiteJob,
    work: &mut Work,
) -> Result<Result<(Vec<Class>, Pruned), String>> {
    let (runtime, labs) = (Runtime::of(machine)?, SuiteJars::of(machine, job)?);
    let jars = [&machine.library(Library::Junit)?.paths[..], &labs.paths].concat();
    let taken: Vec<Scanned> =
        work.files.iter().map(|(path, text)| Scanned::new(path, text.as_bytes())).collect();
    let own: Vec<&Scanned> = taken.iter().chain(&work.others).collect();
    let mut pruned = Pruned::new(job.files(), &own, &labs.packages);
    loop {
        let others: Vec<&Scanned> = work.others.iter().collect();
        let files = bring_together(&work.files, &pruned.files, &others, &labs.packages);
        let unbuilt = match machine.compilers.compile_fully(machine, &runtime, &jars, &files)? {
            Ok(classes) => return Ok(Ok((classes, pruned))),
            Err(unbuilt) => unbuilt,
        };
        let mut errors = CompileError::all_in(&unbuilt.printed);
        errors.iter_mut().for_each(|error| work.explain(error));
        if work.take_missing(&errors) || work.give_up(&errors) {
            continue;
        }
        if unbuilt.asks_person || !pruned.cut(&errors)? {
            let first = errors.first().map(CompileError::to_string);
            return Ok(Err(first.unwrap_or(unbuilt.message)));
        }
    }
}

impl Work {
    fn of(job: SuiteJob) -> Work {
        let (source, labs) = (job.source, job.files());
        let is_own = |(path, _): &&(String, String)| !is_copy(path, &labs) || path == source.main();
        let mut files: Files = source.files.iter().filter(is_own).cloned().collect();
        let package = package_of(&source.files[0].1);
        let driver = job.exercise.spec.driver.get(&Language::Java);
        for path in driver.iter().flat_map(|driver| driver.sources()) {
            // The student's own copy of an interface may have a method that their class needs.
            let name = text::file_name(path);
            let is_interface =
                |text: &str| text.contains(&format!("interface {}", text::file_stem(name)));
            let copy = source.copies.iter().find(|(own, text)| own == name && is_interface(text));
            let text = copy.map_or_else(|| job.exercise.text(path), |(_, text)| text.clone());
            files.push((name.into(), in_package(&text, &package)));
        }
        let others = source.others.iter().filter(is_own);
        let others = others.map(|(path, text)| Scanned::new(path, text.as_bytes())).collect();
        Work { sound: files.len(), files, others, broken: Vec::new() }
    }

    fn take_missing(&mut self, errors: &[CompileError]) -> bool {
        // An old copy must not stand in for a class that does not compile.
        let unexplained = errors.iter().filter(|error| error.cause.is_none());
        let names: BTreeSet<&str> = unexplained.filter_map(CompileError::missing_name).collect();
        let before = self.files.len();
        for name in names {
            let taken = self.files.iter().map(|(path, text)| Scanned::new(path, text.as_bytes()));
            let declares = |file: &Scanned| file.top_types().any(|declared| declared == name);
            let at = self.others.iter().position(declares);
            if let Some(at) = at.filter(|_| !taken.into_iter().any(|file| declares(&file))) {
                let file = self.others.remove(at);
                self.files.push((file.path, file.text));
            }
        }
        self.files.len() > before
    }

    fn give_up(&mut self, errors: &[CompileError]) -> bool {
        let before = self.broken.len();
        for error in errors {
            let at = self.files.iter().skip(self.sound).position(|(path, _)| *path == error.file);
            if let Some((path, text)) = at.map(|at| self.files.remove(self.sound + at)) {
                // A file that only uses a broken one has no mistake of its own.
                let why =
                    error.cause.clone().unwrap_or(format!("{path} does not compile: {error}"));
                self.broken.push((Scanned::new(&path, text.as_bytes()), why));
            }
        }
        self.broken.len() > before
    }

    /// Where a class is missing because its file does not compile, gives the error that as its
    /// cause.
    fn explain(&self, error: &mut CompileError) {
        let name = error.missing_name();
        let declares = |file: &Scanned| file.top_types().any(|declared| Some(declared) == name);
        error.cause = self.broken.iter().find(|(file, _)| declares(file)).map(|it| it.1.clone());
    }
}
