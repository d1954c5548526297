//! Runs a student's `#[test]`s on their own module and on each of the lab's versions.
//!
//! One program holds every version with a copy of the tests, so rustc usually runs once. A test
//! that does not compile beside the lab's versions is left out of them, and rustc runs again.

use std::path::PathBuf;

use regex_lite::Regex;

use super::rust::Rustc;
use crate::error::{Error, Result};
use crate::judge::Trial;
use crate::judge::exchange::{Exchange, Launch, Program};
use crate::judge::transcript::{Ending, Transcript};
use crate::judge::unit_test::{MAX_HANGS, TestEnding, TestRun, Tried};
use crate::lab::Exercise;
use crate::language::Language;
use crate::language::rust::RustTests;
use crate::runner::build::{Job, Unbuilt};
use crate::runner::machine::Machine;
use crate::runner::stage::Staged;
use crate::submission::Source;
use crate::text;

/// Leaving out a helper breaks its callers, and rustc reports one stage's errors at a time.
const MAX_COMPILES: usize = 8;
const MAX_TESTS: usize = 500;

struct TestFile<'a> {
    path: &'a str,
    code: RustTests,
    /// The items that do not compile beside the student's own module, and beside the lab's.
    left_out: [Vec<usize>; 2],
}

struct Harness<'a> {
    job: Job<'a>,
    /// The student's module is the first. Version 0 is that module, and the lab's count from 1.
    files: Vec<TestFile<'a>>,
    versions: &'a [String],
    module: &'a str,
}

impl Machine {
    /// `tests` are the student's module, then other files with tests. The first version is correct.
    pub fn try_out_rust_tests(
        &self,
        source: &Source,
        exercise: &Exercise,
        tests: &[(String, String)],
        versions: &[String],
    ) -> Result<Result<Tried, Unbuilt>> {
        let asked = exercise.spec.program.example_name(|name| name.ends_with(".rs"));
        let module = text::file_stem(asked.as_deref().unwrap_or(source.main()));
        let names = [&exercise.spec.driver[&Language::Rust].class, module];
        let mut files = Vec::new();
        for (path, text) in tests {
            let is_program = path == source.main() || is_crate_root(path);
            let code = RustTests::read(text, names, !is_program)?;
            files.push(TestFile { path, code, left_out: Default::default() });
        }
        if files.iter().all(|file| file.code.names().next().is_none()) {
            return Ok(Ok(Tried::default()));
        }
        let mut harness =
            Harness { job: Job::new(self, source, exercise)?, files, versions, module };
        harness.job.write_source()?;
        let compiled = match harness.compile("2021")? {
            Err(unbuilt) => harness.compile("2024")?.or(Err(unbuilt)),
            compiled => compiled,
        };
        match compiled {
            Ok(program) => harness.run(program).map(Ok),
            Err(unbuilt) => Ok(Err(unbuilt)),
        }
    }
}

fn is_crate_root(path: &str) -> bool {
    ["lib.rs", "main.rs"].contains(&text::file_name(path)) && !path.contains("tests/")
}

impl Harness<'_> {
    fn module_of(&self, version: usize) -> String {
        if version == 0 { self.module.into() } else { format!("labcheck_v{version}") }
    }

    /// Where a version's copy of a file stands in the build's folder.
    fn copy_of(&self, version: usize, file: usize) -> String {
        let folder = text::folder_of(self.job.source.main_to_build());
        let part = if file == 0 { String::new() } else { format!("_labcheck_f{file}") };
        format!("{folder}{}{part}.rs", self.module_of(version))
    }

    /// The version, file and line that a place in the build's folder stands for. Line 0 is in the
    /// lab's own code.
    fn origin(&self, path: &str, line: usize) -> Option<(usize, usize, usize)> {
        let copies =
            (0..=self.versions.len()).flat_map(|v| (0..self.files.len()).map(move |f| (v, f)));
        let (version, file) = copies.into_iter().find(|&(v, f)| self.copy_of(v, f) == path)?;
        let above = version.checked_sub(1).filter(|_| file == 0);
        let above = above.map_or(0, |lab| self.versions[lab].matches('\n').count() + 1);
        Some((version, file, line.saturating_sub(above)))
    }

    /// Gives the crate's root.
    fn write(&self) -> Result<String> {
        let mut root = String::new();
        for version in 0..=self.versions.len() {
            let (module, asked) = (self.module_of(version), self.module);
            root += &format!("mod {module};\n");
            let copy = |index: usize| {
                let file = &self.files[index];
                file.code
                    .render(&module, version + index == 0, &file.left_out[version.min(1)])
                    .replace(&format!("crate::{asked}::"), &format!("crate::{module}::"))
            };
            let above = version.checked_sub(1).map(|lab| format!("{}\n", self.versions[lab]));
            let mut main = above.unwrap_or_default() + &copy(0);
            main += &format!("\npub(crate) use crate::{module} as {asked};\n");
            for index in 1..self.files.len() {
                let path = self.copy_of(version, index);
                self.job.write(&path, format!("{}\nuse super::*;\n", copy(index)))?;
                main += &format!("#[path = {:?}] mod labcheck_f{index};\n", text::file_name(&path));
            }
            self.job.write(&self.copy_of(version, 0), main)?;
        }
        let path = format!("{}labcheck_tests.rs", text::folder_of(&self.copy_of(0, 0)));
        self.job.write(&path, root).map(|_| path)
    }

    /// Gives `None` if the tests cannot be made to compile by leaving items out.
    fn compile(&mut self, edition: &str) -> Result<Result<Option<PathBuf>, Unbuilt>> {
        let error = Regex::new(r"(?m)^(.+?\.rs):(\d+):\d+: (error.*)$").expect("a valid pattern");
        let rustc = Rustc::of(self.job.machine)?;
        self.files.iter_mut().for_each(|file| file.left_out = Default::default());
        for _ in 0..MAX_COMPILES {
            let (root, options) = (self.write()?, ["--test", "--error-format=short"]);
            let unbuilt = match rustc.compile(&self.job, edition, &options, &root)? {
                Ok(program) => return Ok(Ok(Some(program))),
                Err(unbuilt) if unbuilt.message.is_empty() => unbuilt,
                Err(unbuilt) => return Ok(Err(unbuilt)),
            };
            let (mut blamed, mut left_out) = (Vec::new(), false);
            for found in error.captures_iter(&unbuilt.printed) {
                let Some((version, index, line)) =
                    self.origin(&found[1], found[2].parse().unwrap_or(0))
                else {
                    continue;
                };
                let (file, words) = (&mut self.files[index], &found[3]);
                if line == 0 && !words.contains("defined multiple times") {
                    return Err(Error::Lab(format!(
                        "a version in [tests.rust] does not compile: {words}"
                    )));
                }
                // The student's other modules and their crates are not here.
                let is_missing = words.contains("[E0432]")
                    || words.contains("[E0433]") && words.contains("crate");
                let side = version.min(1);
                if side == 0
                    && !is_missing
                    && !is_crate_root(file.path)
                    && file.left_out[0].is_empty()
                {
                    blamed.push(format!("{}:{line}: {words}", file.path));
                } else if let Some(item) = file.code.item_at(line) {
                    file.left_out[side..].iter_mut().for_each(|items| items.push(item));
                    left_out = true;
                }
            }
            if !blamed.is_empty() {
                return Ok(Err(Unbuilt { printed: blamed.join("\n"), ..unbuilt }));
            } else if !left_out {
                break;
            }
        }
        Ok(Ok(None))
    }

    fn run(&self, program: Option<PathBuf>) -> Result<Tried> {
        let [own, correct] = [0, 1].map(|side| {
            let outside = self.files.iter().flat_map(|file| {
                let items = file.code.items.iter().enumerate();
                let items =
                    items.filter(|(at, _)| program.is_none() || file.left_out[side].contains(at));
                items.filter_map(|(_, item)| item.test.as_deref())
            });
            outside.map(|name| TestRun::new(name, TestEnding::Outside)).collect()
        });
        let mut tried = Tried { own, correct, faulty: Vec::new() };
        let Some(program) = program else { return Ok(tried) };
        let (stage, command) = super::preloaded(&self.job, program)?;
        let mut program = Staged { fast: None, plain: Box::new(command), stage };
        let mut start = |args: &[&str]| -> Result<Transcript> {
            let (trial, args) =
                (Trial::default(), args.iter().map(|&arg| arg.into()).collect::<Vec<_>>());
            let session = program.start(&Launch { args: &args, ..Launch::of(&trial) })?;
            let mut exchange = Exchange::new(session, self.job.exercise.spec.limits.output_bytes());
            exchange.finish()?;
            Ok(exchange.into_transcript())
        };
        let listed = text::decode(&start(&["--list"])?.output).into_owned();
        for version in 0..=self.versions.len() {
            let (prefix, mut runs) = (format!("{}::", self.module_of(version)), Vec::new());
            let names = listed.lines().filter_map(|line| line.strip_suffix(": test"));
            for full in names.filter(|name| name.starts_with(&prefix)).take(MAX_TESTS) {
                let parts = full.split("::").skip(1);
                let parts: Vec<&str> =
                    parts.filter(|p| *p != "tests" && !p.starts_with("labcheck_f")).collect();
                let name = parts.join("::");
                let counts = |run: &TestRun| run.name == name && run.ending == TestEnding::Passed;
                let hangs =
                    runs.iter().filter(|run: &&TestRun| run.ending == TestEnding::Hung).count();
                let is_wanted = match version {
                    0 | 1 => hangs < MAX_HANGS,
                    _ => hangs == 0 && tried.correct.iter().any(counts),
                };
                if is_wanted {
                    runs.extend(self.read(
                        &name,
                        full,
                        &start(&["--exact", "--test-threads=1", full])?,
                    ));
                }
            }
            match version {
                0 => tried.own.extend(runs),
                1 => tried.correct.extend(runs),
                _ if runs.is_empty() => {}
                _ => tried.faulty.push(runs),
            }
        }
        Ok(tried)
    }

    /// One test's result, from its run. `None` for a test that is ignored.
    fn read(&self, name: &str, full: &str, run: &Transcript) -> Option<TestRun> {
        let printed = text::decode(&run.output);
        let file = full.split("::").find_map(|part| part.strip_prefix("labcheck_f")?.parse().ok());
        let file = self.files.get(file.unwrap_or(0))?.path.into();
        let mut test = TestRun { file, ..TestRun::new(name, TestEnding::Asserted) };
        let panic =
            Regex::new(r"panicked at (.+?):(\d+):\d+:\n((?:.+\n)*)").expect("a valid pattern");
        match (&run.ending, panic.captures_iter(&printed).last()) {
            (Ending::Normal, _) if printed.contains("; 1 ignored") => return None,
            (Ending::Normal, _) if printed.contains("test result: ok. 1 passed") => {
                test.ending = TestEnding::Passed;
            }
            (Ending::Limit(_), _) => test.ending = TestEnding::Hung,
            (Ending::Crash(crash), _) => {
                (test.ending, test.message) = (TestEnding::Crashed, crash.name.clone())
            }
            _ if !printed.contains("test result: FAILED") => test.ending = TestEnding::Exited,
            (_, None) => {
                test.message = "it returned an error, or did not panic as it should".into()
            }
            (_, Some(found)) => {
                test.message = found[3].split("note: run with").next().unwrap_or_default().into();
                let place = self.origin(&found[1], found[2].parse().unwrap_or(0));
                let place =
                    place.filter(|&(_, file, line)| self.files[file].code.item_at(line).is_some());
                test.line = place.map_or(0, |(_, _, line)| line);
                if place.is_none() || test.message.contains("::unwrap()`") {
                    (test.ending, test.message) =
                        (TestEnding::Crashed, format!("a panic: {}", test.message));
                }
            }
        }
        Some(test)
    }
}
