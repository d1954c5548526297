//! One confined run, from labcheck's side: its pipes, the filter's questions, and its limits.

use std::mem::take;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::pipe::{PipeFlags, pipe_with};

use super::channel::Channel;
use super::meter::{Look, Meter};
use super::questions::{Answer, Call, Question};
use super::waits::{Thread, Wait, Watch};
use super::{Exit, Request, Supervisor};
use crate::error::{Doing, Result};
use crate::judge::exchange::{Event, Remains, Session};
use crate::judge::transcript::{Ending, Limit};
use crate::lab::Limits;
use crate::runner::crash;
use crate::runner::sandbox::{Command, Errors, Process};

/// How often a run's use of time, memory and disk is looked at. Most runs end before the first look.
const TICK: Duration = Duration::from_millis(50);
/// The longest poll while the output is left to pile up, or a thread that reads input is watched.
const NAP: Duration = Duration::from_millis(1);
/// How long a program gets, on its meter, to flush its output after it has run out of time.
const GRACE: Duration = Duration::from_millis(150);
/// A thread may skip a sleep if no other would wake by itself within this time.
const LONG_TIMEOUT: Duration = Duration::from_secs(8);
const PIPE_BYTES: usize = 64 << 10;

pub struct Running {
    supervisor: Arc<Supervisor>,
    /// The fork server that started the run, and reports its end.
    server: Option<Arc<Channel>>,
    host: bool,
    input: Option<OwnedFd>,
    /// Typed, but not in the pipe yet.
    unsent: std::collections::VecDeque<u8>,
    closing: bool,
    just_printed: bool,
    /// Standard output and standard error, until they close.
    streams: [Option<OwnedFd>; 2],
    errors: Errors,
    meter: Meter,
    since_tick: Duration,
    limits: Limits,
    /// The inode of the pipe that is its standard input.
    input_id: u64,
    /// A thread that has read its input through another file, such as `/dev/stdin`.
    reader: Option<u32>,
    /// Its threads, as they were at the last look.
    threads: Vec<Thread>,
    lines_typed: i64,
    /// An upper bound on its processes and threads. They are counted only when it reaches the
    /// limit.
    tasks: u64,
    forks: u32,
    exits: u32,
    has_timer: bool,
    has_signalled: bool,
    limit_hit: Option<Limit>,
    /// When it is killed, on its meter, if it has not ended after being told to.
    grace_ends: Duration,
    ended: bool,
}

impl Running {
    /// `start` hands the program's ends of the three pipes to whoever starts it.
    pub(super) fn new(
        supervisor: Arc<Supervisor>,
        server: Option<Arc<Channel>>,
        command: &Command,
        start: impl FnOnce(&[OwnedFd]) -> Result<()>,
    ) -> Result<Running> {
        let pipe = || pipe_with(PipeFlags::CLOEXEC).doing("make a pipe");
        let ((stdin, input), (output, stdout), (errors, stderr)) = (pipe()?, pipe()?, pipe()?);
        start(&[stdin, stdout, stderr])?;
        for ours in [&input, &output, &errors] {
            rustix::fs::fcntl_setfl(ours, OFlags::NONBLOCK).doing("set up a pipe")?;
        }
        let mut limits = supervisor.policy.limits;
        limits.wall_seconds = Some(limits.wall_time().as_secs_f64() + command.startup_seconds);
        limits.cpu_seconds += command.startup_seconds;
        Ok(Running {
            input_id: rustix::fs::fstat(&input).doing("set up a pipe")?.st_ino,
            supervisor,
            server,
            limits,
            host: command.host,
            input: Some(input),
            unsent: Default::default(),
            closing: false,
            just_printed: false,
            streams: [Some(output), Some(errors)],
            errors: Errors::default(),
            meter: Meter::default(),
            since_tick: Duration::ZERO,
            reader: None,
            threads: Vec::new(),
            lines_typed: 0,
            tasks: 1,
            forks: 0,
            exits: 0,
            has_timer: false,
            has_signalled: false,
            limit_hit: None,
            grace_ends: Duration::ZERO,
            ended: false,
        })
    }

    /// Reads what one of the streams holds now, and says whether there was anything.
    fn drain(&mut self, stream: usize, output: &mut Vec<u8>) -> bool {
        let Some(pipe) = &self.streams[stream] else { return false };
        let mut errors = Vec::new();
        let into = if stream == 0 { output } else { &mut errors };
        let held = rustix::io::ioctl_fionread(pipe).map_or(PIPE_BYTES, |bytes| bytes as usize);
        into.reserve(held + 1);
        match rustix::io::read(pipe, spare_capacity(into)) {
            Ok(0) => self.streams[stream] = None,
            Ok(_) => {
                self.errors.push(&errors);
                return true;
            }
            Err(_) => {}
        }
        false
    }

    fn type_ahead(&mut self) {
        while let Some(input) = self.input.as_ref().filter(|_| !self.unsent.is_empty()) {
            match rustix::io::write(input, self.unsent.as_slices().0) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(Errno::AGAIN | Errno::INTR) => return,
                Err(_) => self.unsent.clear(),
            }
        }
        if self.closing {
            self.input = None;
        }
    }

    fn has_read_all(&self) -> bool {
        let is_empty = |input| rustix::io::ioctl_fionread(input) == Ok(0);
        !self.host && self.unsent.is_empty() && self.input.as_ref().is_some_and(is_empty)
    }

    /// Answers one of the filter's questions, and says whether the program now waits for input.
    fn answer(&mut self) -> bool {
        let Some(question) = Question::take(&self.supervisor.listener) else { return false };
        let Supervisor { members, policy, listener, scratch, .. } = &*self.supervisor;
        let waiting = matches!(question.call, Call::ReadInput) && self.has_read_all();
        self.has_timer |= matches!(question.call, Call::Timer);
        self.has_signalled |= matches!(question.call, Call::Signal(_));
        self.exits += u32::from(matches!(question.call, Call::Exit));
        let answer = match question.call {
            Call::ReadInput => Answer::Allow,
            Call::NewTask { is_thread } => {
                let most = u64::from(policy.limits.processes) + u64::from(self.server.is_some());
                self.forks += u32::from(!is_thread);
                self.tasks = if self.tasks < most { self.tasks } else { members.usage().tasks } + 1;
                if self.tasks > most {
                    self.limit_hit = Some(Limit::Processes);
                }
                if self.limit_hit.is_some() { Answer::Fail(libc::EAGAIN) } else { Answer::Allow }
            }
            // In its own namespace, a program has no number for any process outside.
            Call::Signal(target) if members.namespaces || target == 0 => Answer::Allow,
            Call::Signal(target)
                if target != -1 && members.usage_of(target.unsigned_abs()).is_some() =>
            {
                Answer::Allow
            }
            Call::Signal(_) => Answer::Fail(libc::EPERM),
            // Landlock does not govern modes, so none is changed. A linker needs its output to run.
            Call::Chmod if policy.building.is_some() => {
                scratch.let_files_run();
                Answer::Pretend(0)
            }
            Call::Chmod => Answer::Pretend(0),
            Call::Timer | Call::Exit => Answer::Allow,
            Call::LinesTyped => Answer::Pretend(self.lines_typed),
            Call::OthersWait(asker) if self.others_wait(asker) => Answer::Fail(libc::ESRCH),
            Call::OthersWait(_) => Answer::Pretend(0),
        };
        question.answer(listener, answer);
        waiting
    }

    fn watch(&self, long_timeout: Duration) -> Watch {
        Watch { members: self.supervisor.members, input: self.input_id, long_timeout }
    }

    fn others_wait(&self, asker: u32) -> bool {
        let watch = self.watch(LONG_TIMEOUT);
        !self.has_timer && (self.tasks == 1 || watch.others_wait(asker))
    }

    /// Looks at the limits, and says whether the program waits for input.
    fn tick(&mut self) -> bool {
        let (watch, elapsed) = (self.watch(self.limits.wall_time()), take(&mut self.since_tick));
        // Before the threads are read: one that is seen reading must not have input to come.
        let has_read_all = self.has_read_all();
        let Look { over, threads } = self.meter.look(watch, self.limits, elapsed);
        let reader = threads.iter().find(|thread| thread.wait == Wait::Input);
        self.reader = reader.map(|thread| thread.id).or(self.reader);
        let waiting = has_read_all && (reader.is_some() || self.meter.may_want_input(&threads));
        // Nothing can wake such a program, so it is not kept waiting for the wall limit. One look
        // is too few: a thread that waits for labcheck's answer to a question looks blocked too.
        let is_for_good =
            |it: &Thread| it.wait == Wait::Long || (it.wait == Wait::Files && self.input.is_none());
        let is_still = !threads.is_empty() && threads == self.threads;
        let is_stuck = !self.has_timer && is_still && threads.iter().all(is_for_good);
        self.threads = threads;
        let is_full = self.supervisor.scratch.is_full().then_some(Limit::Scratch);
        self.limit_hit =
            self.limit_hit.or(is_full).or(over).or(is_stuck.then_some(Limit::WallTime));
        waiting
    }

    /// Whether the thread that reads input through another file is waiting for input again.
    fn reader_waits(&self) -> bool {
        let reader = self.reader.filter(|_| self.has_read_all());
        let thread = reader.and_then(|id| self.watch(Duration::MAX).thread(id));
        thread.is_some_and(|thread| thread.wait == Wait::Input)
    }

    /// Whether something outside the run killed it, as the kernel does when memory is short. A
    /// compiler whose child was killed ends as it does for a mistake in the source. So in a build
    /// the calls of `exit_group` are counted: there should be one more than there were forks.
    fn was_killed(&self, status: ExitStatus) -> bool {
        let is_build = self.supervisor.policy.building.is_some();
        (crash::is_killed(status) && !self.has_signalled)
            || (is_build && !status.success() && self.exits <= self.forks)
    }

    /// Which are ready of: output, errors, questions, the supervisor, the fork server, input.
    fn poll(&mut self) -> Result<[bool; 6]> {
        let [output, errors] =
            self.streams.each_ref().map(|stream| stream.as_ref().map(AsFd::as_fd));
        let input = self.input.as_ref().filter(|_| !self.unsent.is_empty()).map(AsFd::as_fd);
        // Waking for each line of a program that flushes them all would take longer than its run.
        let naps = take(&mut self.just_printed) && self.closing;
        let output = output.filter(|_| !naps);
        let (listener, control) =
            (self.supervisor.listener.as_fd(), self.supervisor.control.as_fd());
        let watched = [
            output,
            errors,
            Some(listener),
            Some(control),
            self.server.as_ref().map(AsFd::as_fd),
            input,
        ];
        let flags = |place| if place == 5 { PollFlags::OUT } else { PollFlags::IN };
        let fds = watched
            .iter()
            .enumerate()
            .filter_map(|(place, fd)| Some(PollFd::from_borrowed_fd((*fd)?, flags(place))));
        let mut fds: Vec<PollFd> = fds.collect();
        let (left, started) = (TICK.saturating_sub(self.since_tick), Instant::now());
        let left = if naps || (self.reader.is_some() && self.input.is_some()) {
            left.min(NAP)
        } else {
            left
        };
        let timeout = Timespec { tv_sec: 0, tv_nsec: left.subsec_nanos().into() };
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut fds, Some(&timeout)))
            .doing("wait for the program")?;
        let mut ready = fds.iter().map(|fd| !fd.revents().is_empty());
        let ready = watched.map(|fd| fd.is_some() && ready.next() == Some(true));
        // A machine that was suspended has not used the program's time.
        self.since_tick += started.elapsed().min(2 * TICK);
        Ok(ready)
    }

    fn end(&mut self, exit: Exit, output: &mut Vec<u8>) -> Result<Event> {
        self.ended = true;
        // One fork is the fork server's, of the run itself. A process from any other fork that is
        // still there is in the server's process group, so the server must be stopped with it.
        if (self.forks > 1 && self.supervisor.is_busy() && self.has_others())
            || self.limit_hit.is_some()
        {
            self.supervisor.stop()?;
        }
        self.drain(0, output);
        self.drain(1, output);
        let (limits, status) = (self.limits, ExitStatus::from_raw(exit.status));
        Ok(Event::Ended(match self.limit_hit {
            // A file that is no program is the student's fault, as a shell would report it.
            _ if exit.errno == libc::ENOEXEC => Ending::Status(127),
            _ if exit.errno != 0 => {
                return Err(Errno::from_raw_os_error(exit.errno)).doing("start a confined program");
            }
            Some(limit) => Ending::Limit(limit),
            None if exit.memory_kb > u64::from(limits.memory_mb) << 10 => {
                Ending::Limit(Limit::Memory)
            }
            None if !self.host && exit.cpu_seconds > limits.cpu_seconds => {
                Ending::Limit(Limit::CpuTime)
            }
            None if self.was_killed(status) => return Err(crash::killed()),
            None => crash::ending_of(status),
        }))
    }
}

impl Session for Running {
    fn next(&mut self, output: &mut Vec<u8>, _: bool) -> Result<Event> {
        loop {
            let [printed, complained, asked, exited, reported, writable] = self.poll()?;
            if exited {
                return self.end(self.supervisor.exit()?, output);
            }
            if let Some(server) = self.server.as_ref().filter(|_| reported) {
                match server.receive() {
                    Ok((exit, _)) => return self.end(exit, output),
                    // The server is gone, and the supervisor is about to say how.
                    Err(_) => self.server = None,
                }
            }
            if writable {
                self.type_ahead();
            }
            if complained {
                self.drain(1, output);
            }
            let was_hit = self.limit_hit.is_some();
            let mut waiting = (asked && self.answer()) || self.reader_waits();
            if self.since_tick >= TICK {
                waiting |= self.tick();
            }
            if was_hit && self.meter.wall > self.grace_ends {
                return self.end(Exit::default(), output);
            }
            if self.limit_hit.is_some() && !was_hit {
                let timed_out = matches!(self.limit_hit, Some(Limit::CpuTime | Limit::WallTime));
                if self.host || !timed_out {
                    return self.end(Exit::default(), output);
                }
                self.grace_ends = self.meter.wall + GRACE;
                self.supervisor.ask(&Request::Warn, &[])?;
            }
            // All that was printed before the program asked for input comes first.
            let printed = (printed || waiting) && self.drain(0, output);
            if waiting {
                return Ok(Event::Waiting);
            } else if printed {
                self.meter.asleep = Duration::ZERO;
                self.just_printed = true;
                return Ok(Event::Printed);
            }
        }
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        // The time that it took to see that the program waits is not the program's.
        self.meter.wall = self.meter.wall.saturating_sub(take(&mut self.meter.asleep));
        self.lines_typed += 1;
        self.unsent.extend(bytes);
        self.type_ahead();
        Ok(())
    }

    fn close_input(&mut self) -> Result<()> {
        self.closing = true;
        self.type_ahead();
        Ok(())
    }

    fn remains(&mut self) -> Result<Remains> {
        if !std::mem::replace(&mut self.ended, true) {
            self.supervisor.stop()?;
        }
        Ok(Remains { errors: self.errors.take(), ..Remains::default() })
    }
}

impl Process for Running {
    fn restart_clock(&mut self) {
        (self.meter, self.since_tick) = Default::default();
    }

    fn has_others(&self) -> bool {
        self.forks > 0 && self.supervisor.members.usage().processes > 1
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.remains();
    }
}
