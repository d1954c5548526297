//! The JUnit JVM of one submission. `tools/Tests.java` has the protocol.
//!
//! A student's tests are compiled once, against their own class, and the lab's versions then take
//! that class's place. A test that calls a method outside the interface fails to link, alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;

use super::class_file::ClassFile;
use super::compiler::Class;
use super::library::Library;
use super::patch;
use super::runtime::Runtime;
use super::service::Tool;
use super::sources::{Javac, in_package};
use super::suite_jars::SuiteJars;
use crate::error::{Doing, Error, Result};
use crate::judge::unit_test::{MAX_HANGS, TestEnding, TestRun, Tried};
use crate::lab::{Exercise, Limits};
use crate::language::Language;
use crate::language::java::package_of;
use crate::runner::build::{Job, Unbuilt};
use crate::runner::machine::Machine;
use crate::runner::scratch::megabytes;
use crate::runner::service::{self, Service};
use crate::runner::suite::{End, SuiteJob, WhoseTests, read_reply, run_all};
use crate::submission::Source;
use crate::text;

const TOOL: Tool =
    Tool { library: Library::Junit, class: "Tests", source: include_str!("tools/Tests.java") };
const SAMPLE: &str = "public class Sample { \
    @org.junit.Test public void old() { org.junit.Assert.assertEquals(1, 2); } \
    @org.junit.jupiter.api.BeforeEach void first() {} \
    @org.junit.jupiter.api.Test void now() { org.junit.jupiter.api.Assertions.assertEquals(1, 2); } }";

/// Each class file's bytes, by the class's name.
type Classes = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Clock {
    Usual,
    /// Whatever is timed seems to take longer than all that was timed before it.
    Slowing,
}

/// Runs JUnit in a JVM that starts when it is first needed.
pub struct Junit<'a> {
    pub(super) machine: &'a Machine,
    jvm: Option<Service>,
    /// What the tests find in their working folder.
    data: Vec<(String, Arc<[u8]>)>,
}

/// A test class with all that it needs.
struct Compiled {
    test_class: String,
    file: String,
    classes: Classes,
}

impl<'a> Junit<'a> {
    pub fn new(machine: &'a Machine) -> Junit<'a> {
        Junit { machine, jvm: None, data: Vec::new() }
    }

    /// Runs the first of `tests` on the student's class, and then on each of the lab's `versions`,
    /// of which the first is correct.
    pub fn run_student_tests(
        &mut self,
        source: &Source,
        exercise: &Exercise,
        tests: &[(String, String)],
        versions: &[String],
    ) -> Result<Result<Tried, Unbuilt>> {
        let compiled = match self.compile(source, exercise, tests)? {
            Ok(compiled) => compiled,
            Err(unbuilt) => return Ok(Err(unbuilt)),
        };
        self.data = exercise.data.iter().map(|(name, it)| (name.clone(), it[..].into())).collect();
        let limits = exercise.spec.limits;
        let own = self.run(&compiled, &Classes::new(), limits, &[], MAX_HANGS)?;
        let mut tried = Tried { own, ..Tried::default() };
        let package = package_of(&source.files[0].1);
        let Some((correct, faulty)) = versions.split_first() else { return Ok(Ok(tried)) };
        let correct = self.version(correct, &package, exercise)?;
        tried.correct = self.run(&compiled, &correct, limits, &[], MAX_HANGS)?;
        let stopping = tried.correct.iter().filter(|run| run.ending.stops_the_rest());
        let left_out: Vec<String> = stopping.map(|run| run.name.clone()).collect();
        if tried.correct.iter().any(|run| run.ending == TestEnding::Passed) {
            for version in faulty {
                let version = self.version(version, &package, exercise)?;
                tried.faulty.push(self.run(&compiled, &version, limits, &left_out, 1)?);
            }
        }
        Ok(Ok(tried))
    }

    fn compile(
        &self,
        source: &Source,
        exercise: &Exercise,
        tests: &[(String, String)],
    ) -> Result<Result<Compiled, Unbuilt>> {
        let (runtime, jars) = (Runtime::of(self.machine)?, self.machine.library(TOOL.library)?);
        let job = Job::new(self.machine, source, exercise)?;
        let mut tests = tests.to_vec();
        let compilers = &self.machine.compilers;
        let javac = Javac { job: &job, runtime: &runtime, compilers, jars: &jars.paths };
        let mut compiled = javac.compile(&[&source.files[..], &tests].concat())?;
        // A wrong package costs only the check on packages.
        let package = package_of(&source.files[0].1);
        if compiled.is_err() && package_of(&tests[0].1) != package {
            tests[0].1 = in_package(&tests[0].1, &package);
            compiled = javac.compile(&[&source.files[..], &tests].concat())?;
        }
        let classes = match compiled {
            Ok(compiled) => compiled.classes,
            Err(unbuilt) => return Ok(Err(unbuilt)),
        };
        let file = tests.swap_remove(0).0;
        let outer =
            classes.iter().filter(|class| class.source == file && !class.name.contains('$'));
        let fit = |name: &&String| {
            (name.rsplit('.').next() == Some(text::file_stem(&file)), name.contains("Test"))
        };
        match outer.map(|class| &class.name).max_by_key(fit).cloned() {
            Some(test_class) => Ok(Ok(Compiled { test_class, file, classes: pinned(&classes)? })),
            None => Ok(Err(Unbuilt::because(format!("{file} has no class in it.")))),
        }
    }

    /// The classes of one of the lab's versions. They are cached, being the same for all students.
    fn version(&self, version: &str, package: &str, exercise: &Exercise) -> Result<Classes> {
        let (machine, runtime) = (self.machine, Runtime::of(self.machine)?);
        let driver = &exercise.spec.driver[&Language::Java];
        let name = format!("{}.java", driver.class);
        let mut files = vec![(name.clone(), in_package(version, package))];
        let supplied = |file: &String| (file.clone(), in_package(&exercise.text(file), package));
        files.extend(driver.sources().filter(|it| driver.support.contains(it)).map(supplied));
        let key = format!("{files:?} {:?}", runtime.jar);
        let folder = match machine.cache.existing("version", &[&key]) {
            Some(folder) => folder,
            None => {
                let compiled = machine.compilers.compile(machine, &runtime, &[], &files)?;
                let mut classes = compiled.map_err(|unbuilt| {
                    let printed = unbuilt.printed;
                    Error::Lab(format!("a version in [tests.java] does not compile:\n{printed}"))
                })?;
                classes.retain(|class| class.source == name);
                let json = serde_json::to_vec(&pinned(&classes)?).doing("store classes")?;
                let write = |folder: &std::path::Path| fs::write(folder.join("classes"), json);
                machine
                    .cache
                    .folder("version", &[&key], |at| write(at).doing("write to the cache"))?
            }
        };
        let stored = fs::read(folder.join("classes")).doing("read the cache")?;
        serde_json::from_slice(&stored).doing("read the cache")
    }

    /// Each test's run, by name. `instead` replaces the compiled classes of the same names.
    fn run(
        &mut self,
        compiled: &Compiled,
        instead: &Classes,
        limits: Limits,
        left_out: &[String],
        max_hangs: usize,
    ) -> Result<Vec<TestRun>> {
        let classes: Classes =
            compiled.classes.clone().into_iter().chain(instead.clone()).collect();
        let whose = WhoseTests::Students(max_hangs);
        let mut runs = run_all(whose, |done| {
            let done: Vec<&str> =
                left_out.iter().map(String::as_str).chain(done.to_vec()).collect();
            self.ask(
                &request(whose, &compiled.test_class, &done, Clock::Usual, limits, &classes),
                limits,
            )
        })?;
        runs.iter_mut().for_each(|run| run.file = compiled.file.clone());
        Ok(runs)
    }

    /// Every test of a course's test classes, which `selected` names with spaces between.
    pub(super) fn run_classes(
        &mut self,
        job: SuiteJob,
        selected: &str,
        classes: &Classes,
    ) -> Result<Vec<TestRun>> {
        self.data = [SuiteJars::to_run(job), job.data(), job.source.data()].concat();
        let limits = job.exercise.spec.limits;
        let mut run = |left_out: &[&str], clock| {
            run_all(WhoseTests::Courses, |done| {
                let done = [left_out, done].concat();
                self.ask(
                    &request(WhoseTests::Courses, selected, &done, clock, limits, classes),
                    limits,
                )
            })
        };
        let (mut runs, mut clock) = (run(&[], Clock::Usual)?, Clock::Usual);
        // The pinned clock knows nothing of work done, so by chance a long sort can seem quicker
        // than a short one. All tests run again, since they may share static fields.
        if runs.iter().any(|run| run.ending == TestEnding::Asserted) && reads_clock(classes) {
            let again = run(&[], Clock::Slowing)?;
            if passed(&runs) != passed(&again) && passed(&runs).is_subset(&passed(&again)) {
                (runs, clock) = (again, Clock::Slowing);
            }
        }
        // A test's own timeout is on the real clock, which a cold JVM or a busy machine can miss.
        if runs.iter().any(is_late) {
            let in_time = runs.iter().filter(|run| !is_late(run));
            let again = run(&in_time.map(|run| run.name.as_str()).collect::<Vec<_>>(), clock)?;
            runs.retain(|first| !is_late(first) || again.iter().all(|it| it.name != first.name));
            runs.extend(again);
        }
        Ok(runs)
    }

    fn ask(&mut self, request: &str, limits: Limits) -> Result<Vec<TestRun>> {
        // The JVM times each test itself. These limits are for one that it cannot stop.
        let outer = Limits {
            cpu_seconds: limits.cpu_seconds + 20.0,
            wall_seconds: Some(limits.wall_time().as_secs_f64() + 120.0),
            scratch_mb: limits.scratch_mb + megabytes(self.data.iter().map(|(_, it)| it.len())),
            ..limits
        };
        let start = |this: &Junit| Service::start(this.machine, &TOOL, outer, || this.sample());
        let suits = |jvm: &Service| jvm.sandbox.limits == super::with_jvm(outer);
        let mut jvm = self.jvm.take().filter(suits).map_or_else(|| start(self), Ok)?;
        jvm.sandbox.scratch.clear()?;
        jvm.sandbox.scratch.put("", &self.data)?;
        jvm.ask(request)?;
        let mut runs = Vec::new();
        match read_reply(&mut jvm, &mut runs)? {
            End::Early(ending) => return Err(jvm.failure(TOOL.library.name(), &ending)),
            End::Said(words) => self.jvm = Some(jvm).filter(|_| words[0] == "done"),
            End::InTest => {}
        }
        Ok(runs)
    }

    fn sample(&self) -> Result<String> {
        let (machine, files) = (self.machine, [("Sample.java".into(), SAMPLE.into())]);
        let (runtime, jars) = (Runtime::of(machine)?, machine.library(TOOL.library)?);
        let compiled = machine.compilers.compile(machine, &runtime, &jars.paths, &files)?;
        let classes = pinned(&compiled.unwrap_or_default())?;
        Ok(request(
            WhoseTests::Students(1),
            "Sample",
            &[],
            Clock::Usual,
            Limits::default(),
            &classes,
        ))
    }
}

fn passed(runs: &[TestRun]) -> BTreeSet<&str> {
    runs.iter().filter(|run| run.ending == TestEnding::Passed).map(|run| &*run.name).collect()
}

fn reads_clock(classes: &Classes) -> bool {
    let is_reading = |text: &str| ["nanoTime", "currentTimeMillis"].contains(&text);
    let mut parsed = classes.values().filter_map(|bytes| ClassFile::parse(bytes));
    parsed.any(|class| class.texts().any(is_reading))
}

fn is_late(run: &TestRun) -> bool {
    let signs = ["test timed out after", "execution timed out after", "execution exceeded timeout"];
    signs.iter().any(|sign| run.message.contains(sign))
}

fn request(
    whose: WhoseTests,
    test_class: &str,
    left_out: &[&str],
    clock: Clock,
    limits: Limits,
    classes: &Classes,
) -> String {
    let [cpu, waiting] = [limits.cpu_time(), limits.wall_time()].map(|t| t.as_millis().to_string());
    let head = [
        cpu,
        waiting,
        test_class.into(),
        left_out.join(" "),
        (whose == WhoseTests::Courses).to_string(),
        (clock == Clock::Slowing).to_string(),
    ];
    let classes = classes.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]);
    service::request(head.iter().map(String::as_bytes).chain(classes))
}

/// The classes, patched to call labcheck's clock and generators.
pub(super) fn pinned(classes: &[Class]) -> Result<Classes> {
    let parsed: Option<Vec<_>> = classes.iter().map(|c| ClassFile::parse(&c.bytes)).collect();
    let mut parsed = parsed.ok_or_else(super::unreadable)?;
    patch::pin(&mut parsed).ok_or_else(super::unreadable)?;
    Ok(classes
        .iter()
        .zip(&parsed)
        .map(|(class, file)| (class.name.clone(), file.bytes()))
        .collect())
}
