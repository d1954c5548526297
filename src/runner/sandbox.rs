//! A place to start processes, one at a time, under the confinement that the machine has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::portable;
use super::scratch::Scratch;
use crate::error::Result;
use crate::judge::exchange::{Exchange, Session};
use crate::judge::transcript::Transcript;
use crate::lab::Limits;

/// Where a program finds others by name.
pub const SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// From the weakest to the strongest. `docs/confinement.md` says what each keeps out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Confinement {
    /// Time and output limits only, and on Windows a limit on memory.
    None,
    /// For root without Landlock: programs run under a user id that owns nothing.
    User,
    /// Landlock, seccomp and resource limits.
    Landlock,
    /// The same, inside namespaces.
    Namespaces,
}

impl Confinement {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    /// What may be read and executed, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// A build's folder, which is written in place of a scratch folder.
    pub building: Option<PathBuf>,
    pub limits: Limits,
    /// It handles the lab's own code, such as the reference, and runs none of a student's.
    pub is_the_labs: bool,
    /// Its programs are loaded at the same addresses in every run, where the system allows that.
    pub fixes_addresses: bool,
    /// Its programs have AddressSanitizer, which reserves terabytes and reads its own memory map.
    pub is_sanitized: bool,
}

impl Policy {
    /// The kernel's limit on reserved memory. It is well above the lab's limit on memory in use, so
    /// that a program meets that one first, and it leaves room for each thread's stack.
    pub fn address_bytes(&self) -> u64 {
        let Limits { memory_mb, processes, .. } = self.limits;
        let megabytes = 2 * u64::from(memory_mb)
            + 256
            + u64::from(self.limits.stack_mb()) * u64::from(processes);
        if self.is_sanitized { u64::MAX } else { megabytes << 20 }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Command {
    pub program: PathBuf,
    /// What it finds in `argv[0]` on Unix, in place of its path.
    pub name: Option<String>,
    pub args: Vec<String>,
    /// Added to the sandbox's own. Nothing comes from the grader's environment.
    pub env: Vec<(String, String)>,
    /// It serves many runs, so its limits hold for each of them and not for its whole life.
    pub host: bool,
    /// Where it starts, within the scratch folder.
    pub folder: String,
    /// The CPU time that a JVM or Python gets for its own start, on top of the limit.
    pub startup_seconds: f64,
}

impl Command {
    pub fn new(program: impl Into<PathBuf>) -> Command {
        Command { program: program.into(), ..Command::default() }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Command {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn path(self, path: &Path) -> Command {
        self.args([path.to_string_lossy()])
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Command {
        self.env.push((name.into(), value.into()));
        self
    }
}

/// A running process with all that it has started. Dropping it ends them.
pub trait Process: Session + Send {
    /// Gives a host (a process that serves many runs) its full time again, for its next run.
    fn restart_clock(&mut self);
    /// Whether a child of this process is known to be still there, and so would outlive a host's
    /// run.
    fn has_others(&self) -> bool {
        false
    }
}

pub struct Sandbox {
    pub(super) backend: Backend,
    pub scratch: Arc<Scratch>,
    pub limits: Limits,
    pub confinement: Confinement,
}

pub(super) enum Backend {
    Portable {
        user: Option<u32>,
        policy: Policy,
    },
    #[cfg(all(feature = "cli", target_os = "linux"))]
    Supervised(Arc<super::linux::Supervisor>),
}

impl Sandbox {
    pub fn new(confinement: Confinement, policy: Policy) -> Result<Sandbox> {
        let limits = policy.limits;
        let user = (confinement == Confinement::User)
            .then(|| portable::unused_user_id(policy.is_the_labs));
        let scratch = Scratch::new(policy.building.clone(), limits.scratch_mb, user)?;
        #[cfg(all(feature = "cli", target_os = "linux"))]
        if confinement >= Confinement::Landlock {
            let namespaces = confinement == Confinement::Namespaces;
            let supervisor = super::linux::Supervisor::start(namespaces, policy, scratch)?;
            let scratch = supervisor.scratch.clone();
            return Ok(Sandbox {
                backend: Backend::Supervised(supervisor),
                scratch,
                limits,
                confinement,
            });
        }
        Ok(Sandbox {
            backend: Backend::Portable { user, policy },
            scratch: Arc::new(scratch),
            limits,
            confinement,
        })
    }

    /// The command with the environment that every process gets.
    pub(super) fn complete(&self, mut command: Command) -> Command {
        let folder = self.scratch.inside().to_string_lossy().into_owned();
        let mut env = Command::default().env("HOME", &folder).env("TMPDIR", &folder);
        env = env.env("LANG", "C.UTF-8").env("TZ", "UTC").env("PATH", SEARCH_PATH);
        env.env.extend(needed_on_windows(self.scratch.inside()));
        let all: std::collections::BTreeMap<_, _> =
            env.env.into_iter().chain(command.env).collect();
        command.env = all.into_iter().collect();
        command
    }

    pub fn start(&self, command: Command) -> Result<Box<dyn Process>> {
        let command = self.complete(command);
        match &self.backend {
            Backend::Portable { user, policy } => portable::start(&command, self, policy, *user),
            #[cfg(all(feature = "cli", target_os = "linux"))]
            Backend::Supervised(supervisor) => Ok(Box::new(supervisor.run(&command)?)),
        }
    }

    /// Runs a tool to its end, with no input.
    pub fn run(&self, command: Command) -> Result<Transcript> {
        let mut exchange = Exchange::new(self.start(command)?, self.limits.output_bytes());
        exchange.finish()?;
        Ok(exchange.into_transcript())
    }
}

/// The variables without which Windows loads no program, finds no linker, and has no home or
/// temporary folder. `folder` serves as both. Other systems need none.
pub(super) fn needed_on_windows(folder: &Path) -> impl Iterator<Item = (String, String)> {
    let inherited =
        ["PATH", "PATHEXT", "SystemRoot", "ComSpec", "ProgramFiles(x86)", "ProgramData"];
    let inherited = inherited.into_iter().filter(|_| cfg!(windows));
    let own = ["TEMP", "TMP", "USERPROFILE"].into_iter().filter(|_| cfg!(windows));
    inherited
        .filter_map(|name| Some((name.into(), std::env::var(name).ok()?)))
        .chain(own.map(|name| (name.into(), folder.to_string_lossy().into())))
}

/// Standard error, of which the start and the end are kept: a compiler says most at the start,
/// and a crash at the end.
#[derive(Default)]
pub struct Errors {
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Errors {
    const KEPT_BYTES: usize = 16 << 10;

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(Self::KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(Self::KEPT_BYTES));
    }

    pub fn take(&mut self) -> String {
        let Errors { head, tail } = std::mem::take(self);
        let gap = if tail.len() == Self::KEPT_BYTES { &b"\n...\n"[..] } else { b"" };
        crate::text::decode(&[&head, gap, &tail].concat()).into_owned()
    }
}
