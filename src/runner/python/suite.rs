//! Runs a course's pytest or unittest file. `suite.py` has the protocol.

use std::sync::Arc;

use super::{Installed, installed};
use crate::error::{Error, Result};
use crate::judge::Trial;
use crate::judge::unit_test::TestRun;
use crate::lab::Limits;
use crate::language::Language;
use crate::runner::machine::Machine;
use crate::runner::native::search_path;
use crate::runner::sandbox::Command;
use crate::runner::service::{self, Service};
use crate::runner::stage::for_trial;
use crate::runner::suite::{End, SuiteJob, SuiteRuns, WhoseTests, is_copy, read_reply, run_all};
use crate::runner::toolchain::Toolchain;
use crate::text;

/// The time and memory that pytest needs for itself, on top of the lab's limits.
const LIBRARY_SECONDS: f64 = 1.0;
const LIBRARY_MB: u32 = 64;
/// How often a process that ends before its first test is started again. It may have been slow.
const MAX_RESTARTS: usize = 2;

pub fn run_suite(machine: &Machine, job: SuiteJob) -> Result<SuiteRuns> {
    let Installed { python, interpreter, folder: own, readable } = installed(machine, job.source)?;
    let (source, labs) = (job.source, job.files());
    let folder = text::folder_of(source.main());
    // The first of two files with one path is kept, so the lab's go first.
    let texts = labs.iter().map(|(name, text)| (name.clone(), Arc::from(text.as_bytes())));
    let helpers = job.suite.helper_files(&job.exercise.files);
    let texts = texts.chain(helpers.iter().map(|(name, bytes)| (name.clone(), Arc::from(*bytes))));
    let beside = texts.chain(job.data()).map(|(name, bytes)| (format!("{folder}{name}"), bytes));
    let data = source.data().into_iter().map(|(name, bytes)| (format!("{folder}{name}"), bytes));
    // The work lies deep enough for a test's `../inputs` to be inside the sandbox.
    let above = job.data_from_suite();
    let depth = above.iter().map(|(up, ..)| *up).max().unwrap_or(0);
    let root = "work/".repeat(depth.saturating_sub(folder.matches('/').count()));
    let working = format!("{root}{folder}");
    let above = above.into_iter().filter_map(|(up, path, bytes)| {
        Some((format!("{}{path}", text::folders_above(&working).nth(up)?), bytes))
    });
    let rest = beside.chain(source.all()).chain(data);
    let files: Vec<_> = above.chain(rest.map(|(path, it)| (format!("{root}{path}"), it))).collect();

    let limits = job.limits(&files);
    let limits = Limits { memory_mb: limits.memory_mb + LIBRARY_MB, ..limits };
    let command = interpreter.path(&own.join("suite.py")).env("PATH", search_path(&[python]));
    let command = Command {
        folder: working.clone(),
        startup_seconds: command.startup_seconds + LIBRARY_SECONDS,
        ..for_trial(command, &Trial::seeded(0))
    };
    let up = "../".repeat(folder.matches('/').count());
    let modules =
        source.files.iter().chain(&source.others).filter(|(path, _)| !is_copy(path, &labs));
    let modules: String = modules.map(|(path, _)| format!("{up}{path}\n")).collect();
    let helpers: String = helpers.iter().map(|(name, _)| format!("{name}\n")).collect();

    let (mut refusal, mut restarts) = (None, 0);
    let mut runs = run_all(WhoseTests::Courses, |left_out| {
        loop {
            let sandbox = machine.sandbox(readable.clone(), limits)?;
            sandbox.scratch.put("", &files)?;
            let (mut service, mut runs) = (Service::new(sandbox, command.clone())?, Vec::new());
            service.ask(&service::request([
                &labs[0].0,
                &left_out.join("\n"),
                &modules,
                &helpers,
            ]))?;
            match read_reply(&mut service, &mut runs)? {
                End::Said(words) if words[0] == "lacks" => return Err(no_pytest(python)),
                End::Said(words) if words[0] == "refused" => refusal = Some(words[1..].concat()),
                End::Said(words) if words[0] == "broken" => {
                    return Err(Error::Internal(words[1..].concat()));
                }
                End::Said(_) | End::InTest => {}
                End::Early(_) if restarts < MAX_RESTARTS => {
                    restarts += 1;
                    continue;
                }
                End::Early(ending) => return Err(service.failure("The Python suite", &ending)),
            }
            return Ok(runs);
        }
    })?;
    // A top-level statement of the student's that had to be left out is no test.
    runs.retain(|run: &TestRun| !run.name.contains(':'));
    Ok(refusal.map_or(Ok(runs), Err))
}

/// pytest's version, or else an error that says how to install it.
pub fn find_pytest(machine: &Machine) -> Result<String> {
    let python = machine.toolchain(Language::Python)?;
    let version = pytest_version(python).ok_or_else(|| no_pytest(python))?;
    Ok(format!("{version}, for {}", python.program.display()))
}

fn no_pytest(python: &Toolchain) -> Error {
    super::packages::missing_package(python, "python3-pytest")
}

/// From the name of its folder of metadata, such as `pytest-8.3.4.dist-info`.
pub fn pytest_version(python: &Toolchain) -> Option<String> {
    let named = python.packages.split('\'').filter_map(|name| name.strip_prefix("pytest-"));
    let mut numbered = named.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    Some(format!("pytest {}", numbered.next()?.rsplit_once('.')?.0))
}
