//! Each check as a test of its own, for `cargo test` and `cargo nextest`.

use std::fs;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use serde::{Deserialize, Serialize};

use super::{Checker, CheckerError, language_of};
use crate::error::{Doing, Result};
use crate::grading::DOES_NOT_STOP;
use crate::lab::Lab;
use crate::report::terminal;
use crate::result::{A_PERSON_WILL_MARK, Marks, Status};
use crate::text;

/// Marks that were worked out by another process.
#[derive(Serialize, Deserialize)]
struct CachedMarks {
    /// See [`Checker::cache_key`].
    key: u64,
    nextest_run: Option<String>,
    marks: Marks,
}

impl Checker {
    /// The whole `main` of a test target with `harness = false`: each check becomes a test.
    ///
    /// The program is marked once however many tests ask. The marks are kept in `folder` until
    /// the program or the lab changes.
    ///
    /// ```no_run
    /// # macro_rules! env { ($name:literal) => { "" } }
    /// fn main() -> std::process::ExitCode {
    ///     labcheck::Checker::new("labs/adder")
    ///         .program(env!("CARGO_BIN_EXE_adder"))
    ///         .run_as_tests(env!("CARGO_TARGET_TMPDIR"))
    /// }
    /// ```
    pub fn run_as_tests(self, folder: impl AsRef<Path>) -> ExitCode {
        let arguments = Arguments::from_args();
        let lab = match self.open() {
            Ok(lab) => lab,
            Err(error) => {
                eprintln!("error: {}", CheckerError(error));
                return ExitCode::from(2);
            }
        };
        let mut checks: Vec<(String, Option<String>)> = Vec::new();
        for exercise in &lab.exercises {
            let applying = exercise.checks.iter().filter(|c| c.applies_to(language_of(exercise)));
            checks.extend(applying.map(|check| {
                (format!("{}/{}", exercise.name, check.id), self.cannot_judge(exercise, check))
            }));
        }
        let own = |check| (format!("{}/{check}", lab.name), Some(A_PERSON_WILL_MARK.into()));
        checks.extend(lab.own_checks.iter().map(|check| own(&check.id)));

        let folder = folder.as_ref().to_path_buf();
        let marks = Arc::new(LazyLock::new(move || {
            self.mark_once(&lab, &folder).map_err(|error| format!("error: {}", CheckerError(error)))
        }));
        let tests = checks.into_iter().map(|(id, reason)| match reason {
            // Only a test that runs can show why it is ignored, but nextest decides what to ignore
            // from the list. So the test is flagged as ignored only while it is being listed.
            Some(reason) => Trial::ignorable_test(id, || Ok(Completion::ignored_with(reason)))
                .with_ignored_flag(arguments.list),
            None => {
                let marks = marks.clone();
                Trial::ignorable_test(id.clone(), move || outcome((**marks).as_ref()?, &id))
            }
        });
        let conclusion = libtest_mimic::run(&arguments, tests.collect());
        if let Some(Ok(marks)) = LazyLock::get(&marks) {
            for note in &marks.notes {
                eprintln!("Note: {}", text::defuse_ci_commands(&text::printable(note)));
            }
        }
        conclusion.exit_code()
    }

    /// nextest starts a process for each test, so the lock makes the others wait for the first.
    fn mark_once(&self, lab: &Lab, folder: &Path) -> Result<Marks> {
        let name = format!("labcheck-{:016x}.json", text::hash(format!("{self:?}").bytes()));
        let keeping = format!("keep the marks in {}", folder.display());
        fs::create_dir_all(folder).doing(&keeping)?;
        let mut options = fs::File::options();
        options.read(true).write(true).create(true);
        let mut file = options.open(folder.join(name)).doing(&keeping)?;
        // Where a file system has no locks, the only cost is marking more than once.
        let _ = file.lock();
        let (key, nextest_run) = (self.cache_key(lab), std::env::var("NEXTEST_RUN_ID").ok());
        let is_current = |kept: &CachedMarks| {
            // A busy machine can cause a timeout, so marks with one are reused only within the
            // same nextest run.
            let mut causes = kept.marks.checks.iter().map(|check| check.verdict.cause.as_deref());
            let timed_out = causes.any(|cause| cause == Some(DOES_NOT_STOP));
            kept.key == key
                && (!timed_out || nextest_run.is_some() && kept.nextest_run == nextest_run)
        };
        let mut json = Vec::new();
        file.read_to_end(&mut json).doing(&keeping)?;
        if let Some(kept) = serde_json::from_slice(&json).ok().filter(is_current) {
            return Ok(kept.marks);
        }
        let kept = CachedMarks { key, nextest_run, marks: self.mark(lab)? };
        let json = serde_json::to_vec(&kept).doing(&keeping)?;
        file.set_len(0).and(file.rewind()).and_then(|()| file.write_all(&json)).doing(&keeping)?;
        Ok(kept.marks)
    }

    /// A hash of all that decides the marks: the lab, the programs, and the test's own executable,
    /// which holds labcheck.
    fn cache_key(&self, lab: &Lab) -> u64 {
        let this_test = std::env::current_exe().ok();
        let programs =
            self.programs.iter().map(|(_, program)| program).chain(self.referees.values());
        let stamps = programs.chain(&self.reference).chain(&this_test).map(|program| {
            fs::metadata(program).map(|file| (file.len(), file.modified().ok())).ok()
        });
        text::hash(format!("{lab:?}{:?}", stamps.collect::<Vec<_>>()).bytes())
    }
}

fn outcome(marks: &Marks, id: &str) -> Result<Completion, Failed> {
    let check = marks.checks.iter().find(|check| check.id == id).ok_or("it was not marked")?;
    // nextest would show a test that is ignored this late as one that passed.
    let can_ignore = std::env::var_os("NEXTEST").is_none();
    match check.verdict.status {
        Status::Passed => Ok(Completion::Completed),
        Status::Skipped | Status::Pending if can_ignore => {
            Ok(Completion::ignored_with(&check.verdict.message))
        }
        _ => Err(terminal::explain(check).into()),
    }
}
