//! What every run of a built program has, whatever its language: a fresh scratch folder before
//! it, and its files and the reason for its ending after it.

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use tempfile::TempDir;

use super::sandbox::{Command, Confinement, Policy, Sandbox};
use super::{crash, scratch};
use crate::error::{Error, Result};
use crate::judge::Trial;
use crate::judge::exchange::{Event, Launch, Program, Remains, Session};
use crate::judge::transcript::{Ending, Limit};
use crate::lab::Limits;
use crate::result::Way;

/// What labcheck's own Java, Python and `watch.c` write to standard error before the program
/// starts. A run that fails without it has not reached any of the student's code.
const STARTED: &str = "\u{1}labcheck started\n";
/// The most that is written to test the disk for room, whatever the lab's limit.
const MAX_PROBED_MB: u32 = 64;

/// Rewrites standard error, for what only one language needs.
pub type ErrorRewriter = Box<dyn Fn(&mut String, Way) + Send>;

/// One way to start a program.
pub trait Starter: Send {
    /// `folder` is the run's working folder, within the scratch folder.
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        folder: &str,
    ) -> Result<Box<dyn Session + '_>>;

    /// Ends any process that it keeps between runs.
    fn stop(&mut self) {}
}

/// The student's files that a run finds in its scratch folder, by their paths in it.
#[derive(Default)]
pub struct OwnFiles {
    /// The data that the source names, for the fast way.
    pub named: Vec<(String, Arc<[u8]>)>,
    /// The working folder of the plain way.
    pub folder: String,
    pub sources: Vec<(String, Arc<[u8]>)>,
    pub data: Vec<(String, Arc<[u8]>)>,
}

/// A built program.
pub struct Staged {
    /// Declared before `stage`, so that a host is dropped before its sandbox.
    pub fast: Option<Box<dyn Starter>>,
    pub plain: Box<dyn Starter>,
    pub stage: Stage,
}

/// A program's sandbox, with what is needed to prepare each run in it and to explain its ending.
pub struct Stage {
    pub sandbox: Sandbox,
    pub rewrite_errors: Option<ErrorRewriter>,
    /// The plain way writes [`STARTED`].
    pub announces_start: bool,
    /// Why this machine cannot run the program as its student would.
    pub doubt: Option<String>,
    pub way: Way,
    /// The build's folder, kept for as long as the program can be run.
    pub built_in: Option<TempDir>,
    /// The paths of the student's source files.
    files: Vec<String>,
    own: OwnFiles,
    /// Where the program was built, which is left out of messages since it is new each time.
    folder: String,
    /// The scratch folder may hold files, and must be cleared before the next run.
    dirty: bool,
    /// What an empty program wrote to standard error, if it failed.
    empty_program_errors: Option<String>,
}

impl Stage {
    pub fn new(sandbox: Sandbox, files: Vec<String>, own: OwnFiles, folder: &Path) -> Stage {
        Stage {
            folder: format!("{}{MAIN_SEPARATOR}", folder.display()),
            rewrite_errors: None,
            announces_start: false,
            doubt: None,
            way: Way::Plain,
            built_in: None,
            dirty: false,
            empty_program_errors: None,
            sandbox,
            files,
            own,
        }
    }

    /// Gives each run what a build has made, in place of any files with the same paths.
    pub fn add_sources(&mut self, made: Vec<(String, Arc<[u8]>)>) {
        self.own.sources.splice(..0, made);
    }

    /// Runs an interpreter on an empty file of this name. A program that later fails in the very
    /// same words has not been read, so the fault is the machine's. Gives the output and the errors.
    pub fn try_empty_program(&mut self, command: Command, name: &str) -> Result<(Vec<u8>, String)> {
        self.sandbox.scratch.put("", &[(name.into(), b"")])?;
        self.dirty = true;
        let run = self.sandbox.run(command)?;
        let has_failed = matches!(run.ending, Ending::Status(_) | Ending::Crash(_));
        self.empty_program_errors =
            (has_failed && !run.errors.is_empty()).then(|| run.errors.clone());
        Ok((run.output, run.errors))
    }

    fn working_folder(&self) -> &str {
        if self.way == Way::Fast { "" } else { &self.own.folder }
    }

    fn fill_scratch(&mut self, launch: &Launch) -> Result<()> {
        let scratch = &self.sandbox.scratch;
        if std::mem::replace(&mut self.dirty, true) {
            scratch.clear()?;
        }
        // First, so that the lab's files take the place of copies that were handed in.
        scratch.put(self.working_folder(), launch.files)?;
        scratch.put(self.working_folder(), launch.data)?;
        match self.way {
            Way::Fast => scratch.put("", &self.own.named),
            Way::Plain => scratch.put("", &self.own.sources).and(scratch.put("", &self.own.data)),
            Way::PlainWithoutData => scratch.put("", &self.own.sources),
        }
    }
}

impl Program for Staged {
    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Session + '_>> {
        let Staged { fast, plain, stage } = self;
        stage.fill_scratch(launch)?;
        let starter = fast.as_mut().filter(|_| stage.way == Way::Fast).unwrap_or(plain);
        let session = starter.start(&stage.sandbox, launch, stage.working_folder())?;
        let output_files = launch.output_files.to_vec();
        Ok(Box::new(StagedSession { session, stage, output_files, remains: None }))
    }

    fn way(&self) -> Way {
        self.stage.way
    }

    fn switch(&mut self, way: Way) -> bool {
        let is_possible = match way {
            Way::Fast => self.fast.is_some(),
            Way::Plain => true,
            Way::PlainWithoutData => !self.stage.own.data.is_empty(),
        };
        if is_possible && way != self.stage.way {
            self.fast.iter_mut().for_each(|fast| fast.stop());
            self.stage.way = way;
        }
        is_possible
    }

    fn machine_caveat(&mut self) -> Result<Option<String>> {
        let sandbox = &self.stage.sandbox;
        // In namespaces the scratch folder is a tmpfs of its own, which a full disk does not
        // affect.
        if sandbox.confinement != Confinement::Namespaces {
            sandbox.scratch.clear()?;
            scratch::require_room(sandbox.limits.scratch_mb.min(MAX_PROBED_MB))?;
        }
        Ok(self.stage.doubt.clone())
    }
}

/// A run that, when it ends, tidies its errors, explains its ending and collects its output files.
struct StagedSession<'a> {
    session: Box<dyn Session + 'a>,
    stage: &'a mut Stage,
    output_files: Vec<String>,
    remains: Option<Remains>,
}

impl StagedSession<'_> {
    fn close(&mut self, mut ending: Ending) -> Result<Ending> {
        let (mut errors, stage) = (self.session.remains()?.errors, &*self.stage);
        if cfg!(windows) {
            errors = errors.replace("\r\n", "\n");
        }
        let (scratch, folder) = (&stage.sandbox.scratch, stage.working_folder());
        let has_failed = matches!(ending, Ending::Status(_) | Ending::Crash(_));
        let is_unannounced =
            stage.announces_start && stage.way != Way::Fast && !errors.contains(STARTED);
        if has_failed && (is_unannounced || stage.empty_program_errors.as_ref() == Some(&errors)) {
            return Err(Error::Machine(format!("a program could not be started:\n{errors}")));
        }
        stage.rewrite_errors.iter().for_each(|rewrite| rewrite(&mut errors, stage.way));
        if !errors.is_empty() {
            let inside = format!("{}{MAIN_SEPARATOR}", scratch.inside().display());
            let hidden = [STARTED, &stage.folder, &format!("{inside}{folder}"), &inside];
            errors = crash::tidy(&hidden.iter().fold(errors, |text, it| text.replace(it, "")));
        }
        let dirty = !scratch.is_empty();
        dirty.then(|| scratch.require_no_outer_limit()).transpose()?;
        if dirty && scratch.is_full() {
            ending = Ending::Limit(Limit::Scratch);
        }
        let ending = crash::explain(ending, &errors, &stage.files);
        self.remains = Some(Remains { errors, files: scratch.collect(folder, &self.output_files) });
        self.stage.dirty = dirty;
        Ok(ending)
    }
}

impl Session for StagedSession<'_> {
    fn sees_waiting(&self) -> bool {
        self.session.sees_waiting()
    }

    fn next(&mut self, output: &mut Vec<u8>, guess: bool) -> Result<Event> {
        match self.session.next(output, guess)? {
            Event::Ended(ending) => self.close(ending).map(Event::Ended),
            event => Ok(event),
        }
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.session.send(bytes)
    }

    fn close_input(&mut self) -> Result<()> {
        self.session.close_input()
    }

    fn remains(&mut self) -> Result<Remains> {
        if self.remains.is_none() {
            self.close(Ending::Normal)?;
        }
        Ok(self.remains.take().unwrap_or_default())
    }
}

/// The command for one trial. Each language's pins read these variables.
pub fn for_trial(command: Command, trial: &Trial) -> Command {
    let command = command.env("LABCHECK_SEED", trial.seed.to_string());
    let command = command.env("LABCHECK_VERSION", (trial.version as u8).to_string());
    if trial.steering.is_empty() {
        command
    } else {
        command.env("LABCHECK_ANSWERS", trial.answers())
    }
}

/// A new process for each run.
impl Starter for Command {
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        folder: &str,
    ) -> Result<Box<dyn Session + '_>> {
        start_in(sandbox, self.clone(), launch, folder)
    }
}

/// Starts an interpreter on the copy of a file that is in the run's own folder.
pub struct OwnCopy {
    pub interpreter: Command,
    /// Its path in the submission.
    pub main: String,
}

impl Starter for OwnCopy {
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        folder: &str,
    ) -> Result<Box<dyn Session + '_>> {
        let command = self.interpreter.clone().path(&sandbox.scratch.inside().join(&self.main));
        start_in(sandbox, command, launch, folder)
    }
}

pub fn start_in(
    sandbox: &Sandbox,
    command: Command,
    launch: &Launch,
    folder: &str,
) -> Result<Box<dyn Session>> {
    let command = Command { folder: folder.into(), ..command };
    Ok(sandbox.start(for_trial(command.args(launch.args), launch.trial))?)
}

/// A program that is already built, on the portable runner. `files` are its sources in `folder`.
pub fn stage_prebuilt(
    command: Command,
    files: Vec<String>,
    folder: &Path,
    limits: Limits,
) -> Result<Staged> {
    let sandbox = Sandbox::new(Confinement::None, Policy { limits, ..Policy::default() })?;
    let stage = Stage::new(sandbox, files, OwnFiles::default(), folder);
    Ok(Staged { fast: None, plain: Box::new(command), stage })
}
