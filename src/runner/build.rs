//! What every language's build shares: a folder, a confined compiler, and the two outcomes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::machine::Machine;
use super::sandbox::{Command, Confinement, Policy, Sandbox};
use super::scratch::{self, private_folder};
use super::stage::{OwnFiles, Stage, Staged, Starter};
use crate::error::{Doing, Error, Result};
use crate::judge::exchange::{Launch, Program, Session};
use crate::judge::transcript::{Ending, Limit};
use crate::lab::{Exercise, Limits};
use crate::result::Way;
use crate::submission::Source;
use crate::text;

/// Generous, since a Cargo project builds its crates too.
pub const BUILD_LIMITS: Limits = Limits {
    cpu_seconds: 120.0,
    wall_seconds: Some(180.0),
    memory_mb: 2048,
    output_kb: 65_536,
    processes: 1024,
    scratch_mb: 2048,
    stack_mb: None,
};

pub struct Built {
    pub program: Box<dyn Program>,
    /// The student's files that the build really used, with the main file first.
    pub files: Vec<(String, String)>,
    /// Libraries that were handed in without their source, and used.
    pub libraries: Vec<String>,
    /// Remarks at no points.
    pub notes: Vec<String>,
}

/// What a build is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The program whose output is marked. Its build shows no warnings.
    Marking,
    /// Only to collect the compiler's warnings under the lab's flags, which may make errors of
    /// them.
    Warnings,
    /// The sanitized program, which explains memory faults.
    Diagnosis,
}

/// Why a submission did not build.
#[derive(Debug, Default)]
pub struct Unbuilt {
    pub message: String,
    /// What the compiler printed.
    pub printed: String,
    /// The kind of the first error, such as javac's diagnostic code, where the build knows more
    /// about it than `printed` shows.
    pub code: Option<String>,
    /// The file that does not compile, where that is known.
    pub file: Option<String>,
    /// A person must decide: the program may well be right, but this machine's tools cannot tell.
    pub asks_person: bool,
}

impl Unbuilt {
    pub fn because(message: impl Into<String>) -> Unbuilt {
        Unbuilt { message: message.into(), ..Unbuilt::default() }
    }
}

/// One attempt to build one program, in a private folder of its own.
pub struct Job<'a> {
    pub machine: &'a Machine,
    pub source: &'a Source,
    pub exercise: &'a Exercise,
    /// The program is the lab's reference or referee.
    pub is_the_labs: bool,
    /// The plain way tries all of the student's files, and shares no compiler with other builds.
    pub way: Way,
    pub purpose: Purpose,
    /// The build fills in these three, which become [`Built::files`], [`Built::libraries`] and
    /// [`Built::notes`].
    pub used: Vec<(String, String)>,
    pub libraries: Vec<String>,
    pub notes: Vec<String>,
    folder: TempDir,
}

impl<'a> Job<'a> {
    pub fn new(
        machine: &'a Machine,
        source: &'a Source,
        exercise: &'a Exercise,
    ) -> Result<Job<'a>> {
        Ok(Job {
            machine,
            source,
            exercise,
            is_the_labs: false,
            way: Way::Fast,
            purpose: Purpose::Marking,
            used: source.files.clone(),
            libraries: Vec::new(),
            notes: Vec::new(),
            folder: private_folder()?,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The lab's flags for this language's compiler.
    pub fn flags(&self) -> &'a [String] {
        self.exercise.spec.program.flags_for(self.source.language)
    }

    pub fn is_supplied(&self, path: &str) -> bool {
        path != self.source.main() && self.exercise.spec.program.supplies(path)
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
        self.write_all("", &self.source.to_build())
    }

    /// Of two files with one path, the first is written.
    pub fn write_all(&self, folder: &str, files: &[(String, Arc<[u8]>)]) -> Result<()> {
        files.iter().try_for_each(|(path, bytes)| {
            scratch::write_new(&self.folder().join(folder).join(path), bytes)
                .doing(format_args!("write {path} for the build"))
        })
    }

    /// A sandbox for compilers. Besides the system's files, they can read only the build's folder
    /// and `readable`.
    pub fn build_sandbox(&self, readable: &[PathBuf]) -> BuildSandbox {
        let policy = Policy {
            readable: readable.into(),
            building: Some(self.folder().into()),
            limits: BUILD_LIMITS,
            is_the_labs: self.is_the_labs,
            ..Policy::default()
        };
        BuildSandbox {
            confinement: self.machine.confinement,
            policy,
            sandbox: None,
            is_mistake: |status| matches!(status, 1 | 101),
        }
    }

    /// Runs one compiler.
    pub fn compile(
        &self,
        command: Command,
        readable: &[PathBuf],
    ) -> Result<Result<String, Unbuilt>> {
        self.build_sandbox(readable).run(command)
    }

    /// Where the built program runs. It can read its own folder and `readable`.
    pub fn stage(&self, readable: &[PathBuf], limits: Limits) -> Result<Stage> {
        let mut policy = self.policy(readable, limits);
        policy.readable.push(self.folder().into());
        Ok(self.stage_in(Sandbox::new(self.machine.confinement, policy)?))
    }

    /// The policy under which the built program runs. The caller adds the build's folder to what it
    /// may read.
    pub fn policy(&self, readable: &[PathBuf], mut limits: Limits) -> Policy {
        let own = self.own_files();
        // The student's own files and the lab's data take none of the room that the lab gives.
        let sizes = own.sources.iter().chain(&own.data).map(|(_, bytes)| bytes.len());
        let labs = self.exercise.data.iter().map(|(_, bytes)| bytes.len());
        limits.scratch_mb += scratch::megabytes(sizes.chain(labs));
        Policy {
            readable: readable.into(),
            building: None,
            limits,
            is_the_labs: self.is_the_labs,
            fixes_addresses: self.source.language.profile().abilities().has_raw_memory,
            is_sanitized: self.purpose == Purpose::Diagnosis,
        }
    }

    /// Replaces the build's folder. Nothing may have been written in the old one yet.
    pub fn move_to(&mut self, folder: TempDir) {
        self.folder = folder;
    }

    pub fn stage_in(&self, sandbox: Sandbox) -> Stage {
        let user = (sandbox.confinement == Confinement::User)
            .then(|| super::portable::unused_user_id(self.is_the_labs));
        scratch::give_to_user(self.folder(), user);
        let files = self.used.iter().map(|(path, _)| path.clone()).collect();
        Stage::new(sandbox, files, self.own_files(), self.folder())
    }

    fn own_files(&self) -> OwnFiles {
        let (source, folder) = (self.source, text::folder_of(self.source.main()));
        // A file that the program must write would otherwise be right before it had run.
        let asked = self.exercise.cases.iter().flat_map(|case| &case.spec.output_files);
        let is_given =
            |(path, _): &(String, _)| asked.clone().all(|name| name != text::file_name(path));
        let (mut data, sources): (Vec<_>, _) =
            source.all().into_iter().partition(|(path, _)| source.is_data(path));
        let mut named: Vec<_> = source.data().into_iter().filter(is_given).collect();
        data.retain(is_given);
        let beside = named.iter().map(|(path, bytes)| (format!("{folder}{path}"), bytes.clone()));
        let data = data.into_iter().chain(beside).collect::<BTreeMap<_, _>>().into_iter().collect();
        named.retain(|(path, _)| source.names(path));
        OwnFiles { named, folder: folder.into(), sources, data }
    }

    /// `fast` is given only for a program that the fast way is known to be right for.
    pub fn done(
        self,
        mut stage: Stage,
        fast: Option<Box<dyn Starter>>,
        plain: impl Starter + 'static,
    ) -> Result<Result<Built, Unbuilt>> {
        // The fast way gives a run only the data files that its source seems to name. A student's
        // failure is confirmed the plain way, but nothing confirms the lab's own runs, so a lab's
        // program that has data always runs the plain way.
        let has_data = self.is_the_labs && !self.source.data().is_empty();
        let fast = fast.filter(|_| !self.machine.plain && !has_data);
        stage.way = if fast.is_some() { Way::Fast } else { Way::Plain };
        stage.built_in = Some(self.folder);
        let program = Box::new(Staged { fast, plain: Box::new(plain), stage });
        Ok(Ok(Built { program, files: self.used, libraries: self.libraries, notes: self.notes }))
    }

    /// For classes and functions that compile, in an exercise that starts no program.
    pub fn done_without_program(self) -> Result<Result<Built, Unbuilt>> {
        let program = Box::new(NoProgram(self.exercise.name.clone()));
        Ok(Ok(Built { program, files: self.used, libraries: self.libraries, notes: self.notes }))
    }
}

/// Stands in where there is no program to start. It holds the exercise's name, for the error.
struct NoProgram(String);

impl Program for NoProgram {
    fn start(&mut self, _: &Launch) -> Result<Box<dyn Session + '_>> {
        let name = &self.0;
        Err(Error::Usage(format!("{name} has tests and no program to run. Use `labcheck check`.")))
    }
}

/// A build's sandbox, which starts when it is first needed.
pub struct BuildSandbox {
    confinement: Confinement,
    policy: Policy,
    sandbox: Option<Sandbox>,
    /// Whether this exit status means a mistake in the source, and not a failure of the compiler.
    pub is_mistake: fn(i32) -> bool,
}

impl BuildSandbox {
    /// Gives what the tool printed on standard output.
    pub fn run(&mut self, command: Command) -> Result<Result<String, Unbuilt>> {
        let sandbox = match &mut self.sandbox {
            Some(sandbox) => sandbox,
            None => self.sandbox.insert(Sandbox::new(self.confinement, self.policy.clone())?),
        };
        let run = sandbox.run(command)?;
        let printed = format!("{}{}", run.screen(), run.errors);
        let printed = printed.replace(&format!("{}/", sandbox.scratch.inside().display()), "");
        let message = match run.ending {
            Ending::Normal => return Ok(Ok(run.screen())),
            Ending::Limit(Limit::Memory) => "Compiling the program needs more than 2 GB of memory.",
            Ending::Limit(Limit::CpuTime | Limit::WallTime) => {
                "Compiling the program takes more than two minutes."
            }
            Ending::Limit(_) => {
                "Compiling the program makes too many files, processes or messages."
            }
            Ending::Status(status) if (self.is_mistake)(status) => "",
            ending => {
                return Err(Error::Machine(format!(
                    "the compiler failed ({ending:?}):\n{printed}"
                )));
            }
        };
        Ok(Err(Unbuilt { printed, ..Unbuilt::because(message) }))
    }

    /// Ends the sandbox, until it is needed again.
    pub fn close(&mut self) {
        self.sandbox = None;
    }
}
