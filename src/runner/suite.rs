//! What running a course's test file is in any language: it goes on past a test that hangs or
//! ends the process, in a new one that leaves that test out.
//!
//! A runner replies "start" with the names of the tests that are at stake in its next step, and
//! "result" with a name, an ending, a message, a line, and any library that the test lacks. The
//! empty name is all of the file. It ends with "done", or "last" if it can serve no more.

use std::sync::Arc;

use super::service::Service;
use crate::error::{Error, Result};
use crate::judge::transcript::Ending;
use crate::judge::unit_test::{TestEnding, TestRun};
use crate::lab::{Exercise, Limits, Suite};
use crate::language::Language;
use crate::submission::Source;
use crate::text;

/// A course's test file, with the student's work that it is run on.
#[derive(Clone, Copy)]
pub struct SuiteJob<'a> {
    pub suite: &'a Suite,
    pub source: &'a Source,
    pub exercise: &'a Exercise,
}

/// The error is what is wrong with the test file itself, whatever the student wrote.
pub type SuiteRuns = Result<Vec<TestRun>, String>;

/// How the reply to one request ended.
pub enum End {
    /// The words of its last line.
    Said(Vec<String>),
    /// The process ended before it had started any test.
    Early(Ending),
    /// The process ended in a step, whose tests have that as their result.
    InTest,
}

impl SuiteJob<'_> {
    /// The test file and then the helpers that are in its language.
    pub fn files(&self) -> Vec<(String, String)> {
        let (suite, all) = (self.suite, &self.exercise.files);
        let own = all.get(&suite.file).map_or(&[][..], Vec::as_slice);
        let mut files = vec![(text::file_name(&suite.file).to_string(), own)];
        files.extend(suite.helper_files(all));
        files.retain(|(name, _)| Language::of_path(name) == suite.language());
        files.into_iter().map(|(name, bytes)| (name, suite.as_run(bytes))).collect()
    }

    /// The lab's data. Tests that were written for a course's own folders find it there too.
    pub fn data(&self) -> Vec<(String, Arc<[u8]>)> {
        let Exercise { spec, files, data, .. } = self.exercise;
        let is_inside = |path: &&String| crate::submission::enclosed(path).as_ref() == Some(path);
        let written = spec.program.data.iter().filter(is_inside);
        let written = written.filter_map(|path| files.get_key_value(path));
        let near = self.data_from_suite().into_iter().filter(|(up, ..)| *up == 0);
        let near = near.map(|(_, path, bytes)| (path, bytes));
        let named = data.iter().map(|(name, bytes)| (name, bytes));
        let all = named.chain(written).map(|(name, bytes)| (name.clone(), bytes[..].into()));
        all.chain(near).collect()
    }

    /// Each data file as the test file would reach it: how many folders up, the path down from
    /// there, and the bytes.
    pub fn data_from_suite(&self) -> Vec<(usize, String, Arc<[u8]>)> {
        let way = |path: &String| {
            let mut folders = text::folders_above(&self.suite.file).enumerate();
            let (up, rest) = folders.find_map(|(up, it)| Some((up, path.strip_prefix(it)?)))?;
            let down = rest.trim_start_matches("../");
            let bytes = self.exercise.files.get(path)?[..].into();
            Some((up + (rest.len() - down.len()) / 3, crate::submission::enclosed(down)?, bytes))
        };
        self.exercise.spec.program.data.iter().filter_map(way).collect()
    }

    pub fn unsupported(&self) -> Error {
        Error::Lab(format!("{} cannot be run on {}", self.suite.file, self.source.language))
    }

    /// The lab's limits, with room for these files besides.
    pub fn limits(&self, files: &[(String, Arc<[u8]>)]) -> Limits {
        let limits = self.exercise.spec.limits;
        let room = super::scratch::megabytes(files.iter().map(|(_, bytes)| bytes.len()));
        Limits { scratch_mb: limits.scratch_mb + room, ..limits }
    }
}

/// Whether a file that was handed in is a copy of one of `labs`, the [`SuiteJob::files`].
pub fn is_copy(path: &str, labs: &[(String, String)]) -> bool {
    labs.iter().any(|(name, _)| format!("/{path}").ends_with(&format!("/{name}")))
}

/// Adds the results of one request to `runs`.
pub fn read_reply(service: &mut Service, runs: &mut Vec<TestRun>) -> Result<End> {
    let mut at_stake: Option<Vec<String>> = None;
    loop {
        let words = match (service.reply()?, &at_stake) {
            (Ok(words), _) => words,
            (Err(ending), None) => return Ok(End::Early(ending)),
            (Err(ending), Some(names)) => {
                let is_limit = matches!(ending, Ending::Limit(_));
                let ending = if is_limit { TestEnding::Hung } else { TestEnding::Exited };
                runs.extend(names.iter().map(|name| TestRun::new(name, ending)));
                return Ok(End::InTest);
            }
        };
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["start", ..] => at_stake = Some(words[1..].to_vec()),
            ["result", name, ending, message, line, ref library @ ..] => runs.push(TestRun {
                library: library.concat(),
                message: super::crash::tidy(message),
                line: line.parse().unwrap_or(0),
                ..TestRun::new(name, TestEnding::named(ending))
            }),
            _ => return Ok(End::Said(words)),
        }
    }
}

/// Who wrote the tests, which decides which of them are run again after one has hung.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhoseTests {
    /// A test that has a result is not run again. After this many hangs, no more tests are run.
    Students(usize),
    /// The tests that have passed so far are run again, since their cases may be interleaved with
    /// those of the test that hung.
    Courses,
}

/// Each test's run, by name. `ask` runs all but the tests that it is given, up to one that hangs.
pub fn run_all(
    whose: WhoseTests,
    mut ask: impl FnMut(&[&str]) -> Result<Vec<TestRun>>,
) -> Result<Vec<TestRun>> {
    let is_settled = |run: &&TestRun| whose != WhoseTests::Courses || run.ending.is_failure();
    let max_hangs = if let WhoseTests::Students(most) = whose { most } else { usize::MAX };
    let mut runs: Vec<TestRun> = Vec::new();
    for _ in 0..max_hangs {
        let settled: Vec<&str> = runs.iter().filter(is_settled).map(|run| &*run.name).collect();
        let (more, known) = (ask(&settled)?, settled.len());
        let stopped = more.last().filter(|run| run.ending.stops_the_rest());
        let may_go_on = stopped.is_some_and(|run| !run.name.is_empty());
        for run in more {
            // A test that runs several times is known by its first failure.
            match runs.iter_mut().find(|earlier| earlier.name == run.name) {
                Some(earlier) if run.ending.weight() > earlier.ending.weight() => *earlier = run,
                Some(_) => {}
                None => runs.push(run),
            }
        }
        if !may_go_on || runs.iter().filter(is_settled).count() == known {
            break;
        }
    }
    runs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(runs)
}
