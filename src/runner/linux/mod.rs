//! Confinement on Linux.
//!
//! Forking a large process is what makes confined runs slow, so labcheck starts one small
//! supervisor for a sandbox and asks it to start each run:
//!
//! - The supervisor ([`supervisor`]) enters the namespaces, drops every capability and installs
//!   the seccomp [`filter`] once. Its children inherit all of that.
//! - Each child takes a Landlock domain ([`files`]), its limits and a process group of its own.
//!   It cannot leave that group, so one signal ends all of a run.
//! - The filter asks labcheck about a few calls ([`questions`]): reading input, starting a process
//!   and sending a signal. labcheck answers while it reads the run's output ([`running`]), and
//!   looks now and then at what the run uses ([`meter`]) and waits for ([`waits`]).
//! - When labcheck's end of the socket closes, for whatever reason, the supervisor ends the run.

mod addresses;
mod channel;
mod files;
mod filter;
mod members;
mod meter;
mod questions;
mod running;
mod supervisor;
mod waits;

use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use addresses::{can_fix_addresses, fix_addresses};
pub use files::landlock_version;
pub use running::Running;
use serde::{Deserialize, Serialize};
pub use supervisor::supervise;

use self::channel::Channel;
use self::members::Members;
use super::sandbox::{Command, Policy};
use super::scratch::Scratch;
use crate::error::{Doing, Error, Result};
use crate::judge::exchange::{Event, Session};

/// The first argument with which labcheck's binary becomes a supervisor.
pub const SUPERVISE: &str = "--as-supervisor";

#[derive(Serialize, Deserialize)]
struct Setup {
    namespaces: bool,
    policy: Policy,
    scratch: std::path::PathBuf,
}

#[derive(Serialize, Deserialize)]
enum Request {
    /// Comes with standard input, output and error.
    Start(Command),
    /// Sends `SIGXCPU`, so that the run can flush its output before it is killed.
    Warn,
    Kill,
}

/// How a run ended. The Python host sends these too.
#[derive(Default, Serialize, Deserialize)]
struct Exit {
    /// As `wait` gives it.
    status: i32,
    cpu_seconds: f64,
    memory_kb: u64,
    /// Why the program could not be started at all.
    #[serde(default)]
    errno: i32,
}

/// labcheck's end of a supervisor.
pub struct Supervisor {
    child: Child,
    control: Channel,
    listener: OwnedFd,
    members: Members,
    policy: Policy,
    /// A process was started, and its end has not been heard of yet.
    busy: AtomicBool,
    pub scratch: Arc<Scratch>,
    _scratch_folder: OwnedFd,
}

impl Supervisor {
    pub fn start(
        namespaces: bool,
        policy: Policy,
        mut scratch: Scratch,
    ) -> Result<Arc<Supervisor>> {
        let (control, theirs) = Channel::pair().doing("make a socket")?;
        // This path still works after the binary has been replaced by an update.
        let mut command = std::process::Command::new("/proc/self/exe");
        command.arg(SUPERVISE).env_clear().stdin(theirs).stdout(Stdio::null());
        let mut child = command.spawn().doing("start a supervisor")?;
        drop(command);
        let setup = Setup { namespaces, policy, scratch: scratch.inside().into() };
        let ready =
            control.send(&setup, &[]).and_then(|()| control.receive::<Result<(), String>>());
        let (listener, _scratch_folder) = match ready {
            Ok((Ok(()), mut fds)) if fds.len() == 2 => (fds.remove(0), fds.remove(0)),
            failed => {
                let _ = child.wait();
                let why = failed.map_or_else(
                    |error| error.to_string(),
                    |(why, _)| why.err().unwrap_or_default(),
                );
                return Err(Error::Internal(format!("confinement could not be set up: {why}")));
            }
        };
        questions::enable_sync_wake_up(&listener);
        scratch.outside = format!("/proc/self/fd/{}", _scratch_folder.as_raw_fd()).into();
        Ok(Arc::new(Supervisor {
            members: Members { supervisor: child.id(), namespaces },
            policy: setup.policy,
            busy: AtomicBool::new(false),
            scratch: Arc::new(scratch),
            child,
            control,
            listener,
            _scratch_folder,
        }))
    }

    fn ask(&self, request: &Request, fds: &[OwnedFd]) -> Result<()> {
        self.control.send(request, fds).doing("reach the supervisor")
    }

    fn start_process(&self, command: &Command, streams: &[OwnedFd]) -> Result<()> {
        self.stop()?;
        self.ask(&Request::Start(command.clone()), streams)?;
        self.busy.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn run(self: &Arc<Self>, command: &Command) -> Result<Running> {
        Running::new(self.clone(), None, command, |streams| self.start_process(command, streams))
    }

    fn is_busy(&self) -> bool {
        self.busy.load(Ordering::Relaxed)
    }

    fn exit(&self) -> Result<Exit> {
        self.busy.store(false, Ordering::Relaxed);
        Ok(self.control.receive().doing("hear from the supervisor")?.0)
    }

    /// Returns once nothing that the supervisor started is left.
    fn stop(&self) -> Result<()> {
        if self.is_busy() {
            self.ask(&Request::Kill, &[])?;
            self.exit()?;
        }
        Ok(())
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.stop();
        let _ = rustix::net::shutdown(self.control.as_fd(), rustix::net::Shutdown::Both);
        let _ = self.child.wait();
    }
}

/// A confined process that forks itself for each run, and so pays for its start only once.
/// Its standard input is a socket, on which it speaks as the supervisor does.
pub struct ForkServer {
    supervisor: Arc<Supervisor>,
    channel: Arc<Channel>,
}

impl ForkServer {
    pub fn start(supervisor: &Arc<Supervisor>, command: &Command) -> Result<ForkServer> {
        let (channel, theirs) = Channel::pair().doing("make a socket")?;
        let server = ForkServer { supervisor: supervisor.clone(), channel: Arc::new(channel) };
        let mut starting =
            Running::new(supervisor.clone(), Some(server.channel.clone()), command, |streams| {
                let [out, errors] = [1, 2].map(|fd| streams[fd].try_clone().doing("copy a pipe"));
                supervisor.start_process(command, &[theirs, out?, errors?])
            })?;
        // It reports its start as a run that ended well.
        starting.close_input()?;
        while !matches!(starting.next(&mut Vec::new(), false)?, Event::Ended(_)) {}
        if !server.is_alive() {
            let errors = starting.remains()?.errors;
            return Err(Error::Internal(format!(
                "{} did not start: {errors}",
                command.program.display()
            )));
        }
        Ok(server)
    }

    pub fn is_alive(&self) -> bool {
        self.supervisor.is_busy()
    }

    pub fn fork(&self, request: &Command) -> Result<Running> {
        Running::new(self.supervisor.clone(), Some(self.channel.clone()), request, |streams| {
            self.channel.send(request, streams).doing("reach the fork server")
        })
    }
}
