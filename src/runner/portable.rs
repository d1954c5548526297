//! Runs a process with the standard library alone, under time and output limits. On Windows it
//! is put in a job object too.
//!
//! It cannot see when a program waits for input, so lines are typed ahead.

use std::path::{Path, PathBuf};
#[cfg(unix)]
use std::process::Child;
use std::process::{ExitStatus, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use super::crash;
#[cfg(windows)]
use super::job_object::{self as system, Child};
use super::pipes::{Pipes, Received};
use super::sandbox::{Command, Policy, Process, Sandbox};
use crate::error::{Doing, Result};
use crate::judge::exchange::{Event, Remains, Session};
use crate::judge::transcript::{Ending, Limit};

const TICK: Duration = Duration::from_millis(5);
/// A program that has printed since its last input is taken to want more after this long a silence.
const QUIET_AFTER_OUTPUT: Duration = Duration::from_millis(40);
/// The same, for a program that has printed nothing since its last input.
const QUIET_WITHOUT_OUTPUT: Duration = Duration::from_millis(1000);
/// How long to wait on the pipes of a program that has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(1000);

/// A user id above every range that distributions give to people. Each labcheck process has two,
/// one for students' programs and one for the lab's: with a single id, a student's program could
/// read the reference's source in the folder where it is built.
pub fn unused_user_id(is_the_labs: bool) -> u32 {
    2_000_000_000 + 2 * std::process::id() + u32::from(is_the_labs)
}

/// The real interpreter's path, since a version manager's shim needs the user's environment.
pub fn installed_python() -> Option<&'static Path> {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let script = "import sys; assert sys.version_info >= (3, 9); print(sys.executable)";
        ["python3", "python", "py"].into_iter().find_map(|name| {
            let options = ["-I", "-X", "utf8", "-c", script];
            let done = std::process::Command::new(name).args(options).output().ok()?;
            done.status.success().then(|| crate::text::decode(&done.stdout).trim().into())
        })
    });
    FOUND.as_deref()
}

struct Running {
    child: Child,
    pipes: Pipes,
    wall_time: Duration,
    cpu_time: Duration,
    used: Duration,
    printed: bool,
    status: Option<ExitStatus>,
}

pub fn start(
    command: &Command,
    sandbox: &Sandbox,
    policy: &Policy,
    user: Option<u32>,
) -> Result<Box<dyn Process>> {
    let mut process = std::process::Command::new(&command.program);
    #[cfg(unix)]
    if let Some(name) = &command.name {
        std::os::unix::process::CommandExt::arg0(&mut process, name);
    }
    process.args(&command.args).env_clear().envs(command.env.clone());
    process.current_dir(sandbox.scratch.inside().join(&command.folder));
    process.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut limits = sandbox.limits;
    limits.cpu_seconds += command.startup_seconds;
    let policy = Policy { limits, ..policy.clone() };
    #[cfg(unix)]
    let started = system::spawn(&mut process, command.host, &policy, user);
    #[cfg(windows)]
    let started = Child::spawn(&mut process, &policy);
    let as_user = if user.is_some() { " as an ordinary user (see --unconfined)" } else { "" };
    let mut child = started.doing(format_args!("start {}{as_user}", command.program.display()))?;

    let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((stdin, stdout), stderr) = streams.expect("they were piped");
    Ok(Box::new(Running {
        pipes: Pipes::new(stdin, stdout, stderr)?,
        child,
        wall_time: sandbox.limits.wall_time() + Duration::from_secs_f64(command.startup_seconds),
        cpu_time: limits.cpu_time(),
        used: Duration::ZERO,
        printed: false,
        status: None,
    }))
}

impl Running {
    fn stop(&mut self) -> Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // Before the wait: afterwards its id could be another process's.
        system::kill(&mut self.child);
        Ok(*self.status.insert(self.child.wait().doing("wait for the program")?))
    }
}

impl Session for Running {
    fn sees_waiting(&self) -> bool {
        false
    }

    fn next(&mut self, output: &mut Vec<u8>, guess: bool) -> Result<Event> {
        let (since, before, mut pause) = (Instant::now(), self.used, Duration::from_micros(50));
        loop {
            let received = self.pipes.receive(output, TICK);
            self.used = before + since.elapsed();
            let timed_out = self.used > self.wall_time;
            match received {
                Received::Output => {
                    self.printed = true;
                    if !timed_out {
                        return Ok(Event::Printed);
                    }
                }
                Received::Nothing => {}
                Received::Closed => {
                    thread::sleep(pause);
                    pause = TICK.min(pause * 2);
                }
            }
            let exited = self.status.is_some() || system::has_exited(&mut self.child);
            if exited || timed_out {
                let status = self.stop()?;
                let _ =
                    (0..64).all(|_| self.pipes.receive(output, DRAIN_TIMEOUT) == Received::Output);
                return Ok(Event::Ended(match exited {
                    #[cfg(windows)]
                    _ if self.child.was_too_large() => Ending::Limit(Limit::Memory),
                    false => Ending::Limit(Limit::WallTime),
                    true if !crash::is_killed(status) => crash::ending_of(status),
                    // The kernel kills a program that ignores `SIGXCPU` at its limit.
                    true if self.used > self.cpu_time => Ending::Limit(Limit::CpuTime),
                    true => return Err(crash::killed()),
                }));
            }
            let quiet = if self.printed { QUIET_AFTER_OUTPUT } else { QUIET_WITHOUT_OUTPUT };
            if guess && since.elapsed() > quiet {
                return Ok(Event::Waiting);
            }
        }
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.printed = false;
        self.pipes.send(bytes);
        Ok(())
    }

    fn close_input(&mut self) -> Result<()> {
        self.pipes.close_input();
        Ok(())
    }

    fn remains(&mut self) -> Result<Remains> {
        self.stop()?;
        Ok(Remains { errors: self.pipes.errors(DRAIN_TIMEOUT), ..Remains::default() })
    }
}

impl Process for Running {
    fn restart_clock(&mut self) {
        self.used = Duration::ZERO;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{self, Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};

    use super::Policy;

    pub fn spawn(
        command: &mut Command,
        host: bool,
        policy: &Policy,
        user: Option<u32>,
    ) -> std::io::Result<Child> {
        let limits = policy.limits;
        #[cfg(all(feature = "cli", target_os = "linux"))]
        if policy.fixes_addresses {
            let fix = || {
                crate::runner::linux::fix_addresses();
                Ok(())
            };
            // SAFETY: it makes system calls only.
            unsafe { command.pre_exec(fix) };
        }
        // Ctrl-C does not reach another group, so the limit on CPU time is what ends an orphan.
        command.process_group(0);
        let seconds = limits.cpu_seconds.ceil() as u64 + if host { 600 } else { 0 };
        let mut bounds = vec![(Resource::Cpu, seconds, seconds + 1), (Resource::Core, 0, 0)];
        let stack = limits.stack_mb.map(|megabytes| u64::from(megabytes) << 20);
        bounds.extend(stack.map(|bytes| (Resource::Stack, bytes, bytes)));
        if let Some(user) = user {
            command.uid(user).gid(user);
            let (file, data) = (u64::from(limits.scratch_mb) << 20, policy.address_bytes());
            // The user is shared by every job, so this is a backstop and not the lab's limit.
            let tasks = u64::from(limits.processes) + 512;
            let more = [(Resource::Fsize, file), (Resource::Data, data), (Resource::Nproc, tasks)];
            bounds.extend(more.map(|(resource, most)| (resource, most, most)));
        }
        // Setting one fails only where it is lower already.
        let limit = |(resource, soft, hard)| {
            (resource, Rlimit { current: Some(soft), maximum: Some(hard) })
        };
        let bounds: Vec<(Resource, Rlimit)> = bounds.into_iter().map(limit).collect();
        // `pre_exec` forces a `fork` of this whole process, which takes longer than most runs.
        // These limits work as well when they are set just after the start.
        #[cfg(target_os = "linux")]
        if user.is_none() && stack.is_none() {
            let child = command.spawn()?;
            for (resource, limit) in bounds {
                let _ = process::prlimit(Some(Pid::from_child(&child)), resource, limit);
            }
            return Ok(child);
        }
        let apply = move || {
            for &(resource, limit) in &bounds {
                let _ = process::setrlimit(resource, limit);
            }
            Ok(())
        };
        // SAFETY: `apply` makes system calls only, and allocates nothing.
        unsafe { command.pre_exec(apply) }.spawn()
    }

    pub fn has_exited(child: &mut Child) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(process::waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(None))
    }

    pub fn kill(child: &mut Child) {
        let _ = process::kill_process_group(Pid::from_child(child), Signal::KILL);
        let _ = child.kill();
    }
}
