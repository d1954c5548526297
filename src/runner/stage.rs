//! What every run of a built program has, whatever its language: a fresh scratch folder before
//! it, and its files and the reason for its ending after it.

use std::path::Path;

use super::crash;
use super::sandbox::{Command, Confinement, Policy, Sandbox};
use crate::error::Result;
use crate::judge::Trial;
use crate::judge::exchange::{Event, Launch, Program, Remains, Session};
use crate::judge::transcript::{Ending, Limit};
use crate::lab::Limits;

/// Rewrites standard error and the ending, for what only one language needs.
pub type Amend = Box<dyn Fn(&mut Ending, &mut String)>;

pub struct Stage {
    pub sandbox: Sandbox,
    /// The student's own source files.
    files: Vec<String>,
    /// Where the program was built, which is left out of messages since it is new each time.
    folder: String,
    pub amend: Option<Amend>,
    dirty: bool,
}

impl Stage {
    pub fn new(sandbox: Sandbox, files: Vec<String>, folder: &Path) -> Stage {
        let folder = format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
        Stage { sandbox, files, folder, amend: None, dirty: false }
    }

    pub fn run<'a>(
        &'a mut self,
        launch: &Launch,
        start: impl FnOnce(&Sandbox) -> Result<Box<dyn Session + 'a>>,
    ) -> Result<Box<dyn Session + 'a>> {
        if std::mem::replace(&mut self.dirty, true) {
            self.sandbox.scratch.clear()?;
        }
        self.sandbox.scratch.put(launch.files)?;
        let (session, output_files) = (start(&self.sandbox)?, launch.output_files.to_vec());
        Ok(Box::new(Attended { session, stage: self, output_files, remains: None }))
    }
}

struct Attended<'a> {
    session: Box<dyn Session + 'a>,
    stage: &'a mut Stage,
    output_files: Vec<String>,
    remains: Option<Remains>,
}

impl Attended<'_> {
    fn close(&mut self, mut ending: Ending) -> Result<Ending> {
        let mut errors = self.session.remains()?.errors;
        let Stage { sandbox: Sandbox { scratch, .. }, files, folder, amend, dirty } = self.stage;
        amend.iter().for_each(|amend| amend(&mut ending, &mut errors));
        if !errors.is_empty() {
            errors = crash::tidy(&errors.replace(&*folder, ""));
        }
        *dirty = !scratch.is_empty();
        if *dirty && scratch.is_full() {
            ending = Ending::Limit(Limit::Scratch);
        }
        let ending = crash::explain(ending, &errors, files);
        self.remains = Some(Remains { errors, files: scratch.collect(&self.output_files) });
        Ok(ending)
    }
}

impl Session for Attended<'_> {
    fn sees_waiting(&self) -> bool {
        self.session.sees_waiting()
    }

    fn next(&mut self, output: &mut Vec<u8>, guess: bool) -> Result<Event> {
        match self.session.next(output, guess)? {
            Event::Ended(ending) => self.close(ending).map(Event::Ended),
            event => Ok(event),
        }
    }

    fn send(&mut self, text: &str) -> Result<()> {
        self.session.send(text)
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

/// The command for one trial. Each language's pins read these two variables.
pub fn for_trial(command: Command, trial: &Trial) -> Command {
    let command = command.env("LABCHECK_SEED", trial.seed.to_string());
    if trial.steering.is_empty() {
        command
    } else {
        command.env("LABCHECK_ANSWERS", trial.answers())
    }
}

/// A program that gets a new process for each run.
pub struct Cold {
    pub stage: Stage,
    pub command: Command,
}

/// A program that is already built, on the portable runner. `files` are its sources in `folder`.
pub fn ready_made(
    program: &Path,
    files: Vec<String>,
    folder: &Path,
    limits: Limits,
) -> Result<Cold> {
    let sandbox = Sandbox::new(Confinement::None, Policy { limits, ..Policy::default() })?;
    Ok(Cold { stage: Stage::new(sandbox, files, folder), command: Command::new(program) })
}

impl Program for Cold {
    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Session + '_>> {
        let command = for_trial(self.command.clone().args(launch.args), launch.trial);
        self.stage.run(launch, |sandbox| Ok(sandbox.start(command)?))
    }
}
