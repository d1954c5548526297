//! One confined run, from labcheck's side: its pipes, the filter's questions, and its limits.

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
use super::questions::{Answer, Call, Question};
use super::{Exit, Request, Supervisor};
use crate::error::{Doing, Result};
use crate::judge::exchange::{Event, Remains, Session};
use crate::judge::transcript::{Ending, Limit};
use crate::runner::sandbox::{Errors, Process};
use crate::runner::{crash, scratch};

/// How often a run's use of time, memory and disk is looked at. Most runs end before the first look.
const TICK: Duration = Duration::from_millis(50);
/// A program that waits on its input in some other way than `read` is seen by its sleeping.
const ASLEEP_TICKS: u32 = 4;
const NAP: Duration = Duration::from_millis(1);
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
    clock: Clock,
    /// Never fewer than the tasks that there are.
    tasks: u64,
    forks: u32,
    hit: Option<Limit>,
    ended: bool,
}

#[derive(Default)]
struct Clock {
    since_tick: Duration,
    /// The CPU time at the last look. A host's earlier runs are in it, so only its growth counts.
    seen: Option<Duration>,
    cpu: Duration,
    wall: Duration,
    asleep_ticks: u32,
}

impl Running {
    /// `start` hands the program's ends of the three pipes to whoever starts it.
    pub(super) fn new(
        supervisor: Arc<Supervisor>,
        server: Option<Arc<Channel>>,
        host: bool,
        start: impl FnOnce(&[OwnedFd]) -> Result<()>,
    ) -> Result<Running> {
        let pipe = || pipe_with(PipeFlags::CLOEXEC).doing("make a pipe");
        let ((stdin, input), (output, stdout), (errors, stderr)) = (pipe()?, pipe()?, pipe()?);
        start(&[stdin, stdout, stderr])?;
        for ours in [&input, &output, &errors] {
            rustix::fs::fcntl_setfl(ours, OFlags::NONBLOCK).doing("set up a pipe")?;
        }
        Ok(Running {
            supervisor,
            server,
            host,
            input: Some(input),
            unsent: Default::default(),
            closing: false,
            just_printed: false,
            streams: [Some(output), Some(errors)],
            errors: Errors::default(),
            clock: Clock::default(),
            tasks: 1,
            forks: 0,
            hit: None,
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
        let answer = match question.call {
            Call::ReadInput => Answer::Allow,
            Call::NewTask { is_thread } => {
                let most = u64::from(policy.limits.processes) + u64::from(self.server.is_some());
                self.forks += u32::from(!is_thread);
                self.tasks = if self.tasks < most { self.tasks } else { members.usage().tasks } + 1;
                if self.tasks > most {
                    self.hit = Some(Limit::Processes);
                }
                if self.hit.is_some() { Answer::Fail(libc::EAGAIN) } else { Answer::Allow }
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
                scratch::walk(&scratch.outside, &mut |path, _| {
                    scratch::open_up(path);
                    true
                });
                Answer::Pretend
            }
            Call::Chmod => Answer::Pretend,
        };
        question.answer(listener, answer);
        waiting
    }

    /// Looks at the limits, and says whether the program seems to wait for input.
    fn tick(&mut self) -> bool {
        let (usage, limits) = (self.supervisor.members.usage(), self.supervisor.policy.limits);
        let clock = &mut self.clock;
        let elapsed = std::mem::take(&mut clock.since_tick);
        let worked = usage.cpu.saturating_sub(clock.seen.replace(usage.cpu).unwrap_or(usage.cpu));
        clock.cpu += worked;
        // Time spent in the queue for a busy processor is not the program's.
        clock.wall += if worked.is_zero() { elapsed } else { worked.min(elapsed) };
        clock.asleep_ticks =
            if worked.is_zero() && usage.all_asleep { clock.asleep_ticks + 1 } else { 0 };
        let limits = [
            (usage.memory_bytes > u64::from(limits.memory_mb) << 20, Limit::Memory),
            (self.supervisor.scratch.is_full(), Limit::Scratch),
            (clock.cpu > limits.cpu_time(), Limit::CpuTime),
            (clock.wall > limits.wall_time(), Limit::WallTime),
        ];
        self.hit = self.hit.or(limits.into_iter().find_map(|(over, limit)| over.then_some(limit)));
        self.clock.asleep_ticks == ASLEEP_TICKS && self.has_read_all()
    }

    /// Which are ready of: output, errors, questions, the supervisor, the fork server, input.
    fn poll(&mut self) -> Result<[bool; 6]> {
        let [output, errors] =
            self.streams.each_ref().map(|stream| stream.as_ref().map(AsFd::as_fd));
        let input = self.input.as_ref().filter(|_| !self.unsent.is_empty()).map(AsFd::as_fd);
        // Waking for each line of a program that flushes them all would take longer than its run.
        let naps = std::mem::take(&mut self.just_printed) && self.closing;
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
        let (left, started) = (TICK.saturating_sub(self.clock.since_tick), Instant::now());
        let left = if naps { left.min(NAP) } else { left };
        let timeout = Timespec { tv_sec: 0, tv_nsec: left.subsec_nanos().into() };
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut fds, Some(&timeout)))
            .doing("wait for the program")?;
        let mut ready = fds.iter().map(|fd| !fd.revents().is_empty());
        let ready = watched.map(|fd| fd.is_some() && ready.next() == Some(true));
        // A machine that was suspended has not used the program's time.
        self.clock.since_tick += started.elapsed().min(2 * TICK);
        Ok(ready)
    }

    fn end(&mut self, exit: Exit, output: &mut Vec<u8>) -> Result<Event> {
        self.ended = true;
        // The server's own fork is one. Any other that is still there is in the server's group.
        if (self.forks > 1 && self.supervisor.is_busy() && self.has_others()) || self.hit.is_some()
        {
            self.supervisor.stop()?;
        }
        self.drain(0, output);
        self.drain(1, output);
        let limits = self.supervisor.policy.limits;
        Ok(Event::Ended(match self.hit {
            // A file that is no program is the student's fault, as a shell would report it.
            _ if [libc::ENOEXEC, libc::ENOENT].contains(&exit.errno) => Ending::Status(127),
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
            None => crash::ending_of(ExitStatus::from_raw(exit.status)),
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
            let was_hit = self.hit.is_some();
            let mut waiting = asked && self.answer();
            if self.clock.since_tick >= TICK {
                if was_hit {
                    return self.end(Exit::default(), output);
                }
                waiting |= self.tick();
            }
            if self.hit.is_some() && !was_hit {
                let timed_out = matches!(self.hit, Some(Limit::CpuTime | Limit::WallTime));
                if self.host || !timed_out {
                    return self.end(Exit::default(), output);
                }
                self.supervisor.ask(&Request::Warn, &[])?;
            }
            // All that was printed before the program asked for input comes first.
            let printed = (printed || waiting) && self.drain(0, output);
            if waiting {
                self.clock.asleep_ticks = ASLEEP_TICKS;
                return Ok(Event::Waiting);
            } else if printed {
                self.clock.asleep_ticks = 0;
                self.just_printed = true;
                return Ok(Event::Printed);
            }
        }
    }

    fn send(&mut self, text: &str) -> Result<()> {
        self.clock.asleep_ticks = 0;
        self.unsent.extend(text.bytes());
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
        self.clock = Clock::default();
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
