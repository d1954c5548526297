//! What every language's build shares: a folder, a confined compiler, and the two outcomes.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::machine::Machine;
use super::sandbox::{Command, Confinement, Policy, Sandbox};
use super::scratch::{self, private_folder};
use super::stage::Stage;
use crate::error::{Doing, Error, Result};
use crate::judge::exchange::{Launch, Program, Session};
use crate::judge::transcript::{Ending, Limit, Transcript};
use crate::lab::{Exercise, Limits};
use crate::submission::Source;

/// Generous, since a Cargo project builds its crates too.
pub const BUILD_LIMITS: Limits = Limits {
    cpu_seconds: 120.0,
    wall_seconds: Some(180.0),
    memory_mb: 2048,
    output_kb: 65_536,
    processes: 1024,
    scratch_mb: 2048,
};

pub type Built = Box<dyn Program>;

/// Keeps the build's folder for as long as the program can be run.
struct InFolder<P> {
    program: P,
    _folder: TempDir,
}

impl<P: Program> Program for InFolder<P> {
    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Session + '_>> {
        self.program.start(launch)
    }
}

/// Why a submission did not build.
#[derive(Debug, Default)]
pub struct Unbuilt {
    pub message: String,
    /// What the compiler printed.
    pub printed: String,
}

impl Unbuilt {
    pub fn because(message: impl Into<String>) -> Unbuilt {
        Unbuilt { message: message.into(), printed: String::new() }
    }
}

pub struct Job<'a> {
    pub machine: &'a Machine,
    pub source: &'a Source,
    pub exercise: &'a Exercise,
    /// The program is the lab's reference or referee.
    pub is_the_labs: bool,
    folder: TempDir,
}

impl<'a> Job<'a> {
    pub fn new(
        machine: &'a Machine,
        source: &'a Source,
        exercise: &'a Exercise,
    ) -> Result<Job<'a>> {
        Ok(Job { machine, source, exercise, is_the_labs: false, folder: private_folder()? })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        let file = self.folder().join(path);
        let made = fs::create_dir_all(file.parent().unwrap_or(self.folder()));
        made.and_then(|()| fs::write(&file, bytes))
            .doing(format_args!("write {path} for the build"))?;
        Ok(file)
    }

    /// Copies the student's files, each under its path from the program's own folder.
    pub fn write_source(&self) -> Result<()> {
        for (path, bytes) in self.source.to_build() {
            self.write(path, bytes)?;
        }
        Ok(())
    }

    /// Runs a compiler in the folder, where it can read nothing else but `readable`.
    pub fn compile(&self, command: Command, readable: &[PathBuf]) -> Result<Result<(), Unbuilt>> {
        let policy = Policy {
            readable: readable.into(),
            building: Some(self.folder().into()),
            limits: BUILD_LIMITS,
            is_the_labs: self.is_the_labs,
        };
        let run = Sandbox::new(self.machine.confinement, policy)?.run(command)?;
        self.outcome(run)
    }

    pub fn outcome(&self, run: Transcript) -> Result<Result<(), Unbuilt>> {
        let printed = format!("{}{}", run.screen(), run.errors);
        let printed = printed.replace(&format!("{}/", self.folder().display()), "");
        let machine_faults = [
            "No space left on device",
            "Disk quota exceeded",
            "File too large",
            "File size limit exceeded",
            "cannot execute '",
            "linker `cc` not found",
        ];
        let message = match run.ending {
            Ending::Normal => return Ok(Ok(())),
            Ending::Limit(Limit::Memory) => "Compiling the program needs more than 2 GB of memory.",
            Ending::Limit(Limit::CpuTime | Limit::WallTime) => {
                "Compiling the program takes more than two minutes."
            }
            Ending::Limit(_) => {
                "Compiling the program makes too many files, processes or messages."
            }
            Ending::Status(1 | 101)
                if !machine_faults.iter().any(|sign| printed.contains(sign)) =>
            {
                ""
            }
            ending => {
                return Err(Error::Internal(format!(
                    "the compiler failed ({ending:?}):\n{printed}"
                )));
            }
        };
        Ok(Err(Unbuilt { message: message.into(), printed }))
    }

    /// Where the built program runs. It can read its own folder and `readable`.
    pub fn stage(&self, readable: &[PathBuf], limits: Limits) -> Result<Stage> {
        let (confinement, is_the_labs) = (self.machine.confinement, self.is_the_labs);
        let user = (confinement == Confinement::User)
            .then(|| super::portable::unused_user_id(is_the_labs));
        scratch::hand_over(self.folder(), user);
        let readable = [readable, &[self.folder().into()]].concat();
        let sandbox =
            Sandbox::new(confinement, Policy { readable, building: None, limits, is_the_labs })?;
        let files = self.source.files.iter().map(|(path, _)| path.clone()).collect();
        Ok(Stage::new(sandbox, files, self.folder()))
    }

    pub fn done(self, program: impl Program + 'static) -> Result<Result<Built, Unbuilt>> {
        Ok(Ok(Box::new(InFolder { program, _folder: self.folder })))
    }
}
