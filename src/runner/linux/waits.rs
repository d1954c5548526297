//! What each thread of a run is waiting for, read from `/proc`.
//!
//! It tells a program that is blocked for good from one that is only slow, without a clock. Where
//! the system does not let labcheck see a thread's call, the wall limit decides alone.

use std::fs;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::Duration;

use super::members::Members;

/// How the names of a JVM's own threads start. They wake on timers, but no other thread waits for
/// them, so they are ignored while they sleep. The "VM Thread" is not listed: all other threads
/// wait while it naps, in a collection and at the exit.
const RUNTIME_THREADS: [&str; 8] = [
    "VM Periodic",
    "C1 Compiler",
    "C2 Compiler",
    "Sweeper thread",
    "Monitor Deflati",
    "Service Thread",
    "Common-Cleaner",
    "labcheck-watch",
];

/// An event loop's timeout from this length up is taken for the runtime's own, such as Node's for
/// collecting garbage, and not for something that the program will do before it reads.
const HOUSEKEEPING_MS: libc::c_int = 3000;
const MAX_POLLED_FILES: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    /// It is running, or waits for a processor or a disk.
    None,
    /// For the run's standard input, alone or among other files.
    Input,
    /// For any of several files, with no timeout. Standard input is not seen to be one of them.
    Files,
    /// For another thread or process of the run, or for a timeout that is far off.
    Long,
    /// For a timeout that is near.
    Short,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    pub id: u32,
    pub wait: Wait,
    /// How often it has gone to sleep. If this has not changed, it has not run.
    sleeps: u64,
}

/// What a wait is judged against.
#[derive(Clone, Copy)]
pub struct Watch {
    pub members: Members,
    /// The inode of the pipe that is standard input.
    pub input: u64,
    /// A timeout from this length up is [`Wait::Long`].
    pub long_timeout: Duration,
}

impl Watch {
    pub fn threads(self) -> Vec<Thread> {
        let of = |process| fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten();
        let entries = self.members.processes().flat_map(|(id, _)| of(id)).flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter_map(|id| self.thread(id)).collect()
    }

    /// `None` for one that has ended, and for a JVM's own while it sleeps.
    pub fn thread(self, id: u32) -> Option<Thread> {
        let status = fs::read(format!("/proc/{id}/task/{id}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let field = |name| Some(status.lines().find_map(|line| line.strip_prefix(name))?.trim());
        let (name, state) = (field("Name:")?, field("State:")?.chars().next()?);
        let wait = match state {
            'Z' | 'X' => return None,
            'S' if RUNTIME_THREADS.iter().any(|start| name.starts_with(start)) => return None,
            'S' => self.call(id).unwrap_or(Wait::Unknown),
            'R' | 'D' => Wait::None,
            _ => Wait::Unknown,
        };
        Some(Thread { id, wait, sleeps: field("voluntary_ctxt_switches:")?.parse().ok()? })
    }

    /// Whether there was a moment at which no other thread could soon wake by itself. They are read
    /// one after another, so one could have woken another in between: a second reading shows that.
    pub fn others_wait(self, asker: u32) -> bool {
        let others = || Vec::from_iter(self.threads().into_iter().filter(|it| it.id != asker));
        let first = others();
        first.iter().all(|it| matches!(it.wait, Wait::Long | Wait::Files)) && others() == first
    }

    /// The file is a call's number and its arguments, as proc_pid_syscall(5) describes.
    #[allow(non_upper_case_globals, reason = "these are the names that libc gives")]
    fn call(self, id: u32) -> Option<Wait> {
        use libc::*;
        let call = fs::read_to_string(format!("/proc/{id}/task/{id}/syscall")).ok()?;
        let mut words = call.split_whitespace();
        let Ok(number) = words.next()?.parse::<c_long>() else { return Some(Wait::None) };
        let hex = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        let args: Vec<u64> = words.take(6).map(hex).collect::<Option<_>>()?;
        let [first, second, third, fourth, fifth, _] = args[..] else { return None };
        let files = |has_timeout, has_input: Option<bool>| match (has_timeout, has_input) {
            (true, _) => Wait::Short,
            (false, Some(true)) => Wait::Input,
            (false, _) => Wait::Files,
        };
        let epoll = || match (fourth as c_int, self.epolls_input(id, first)) {
            (HOUSEKEEPING_MS.., Some(true)) => Wait::Input,
            (timeout, has_input) => files(timeout >= 0, has_input),
        };
        Some(match number {
            SYS_read | SYS_readv if self.is_input(id, first)? => Wait::Input,
            SYS_read | SYS_readv => Wait::Long,
            SYS_futex => {
                let is_wall = second as c_int & FUTEX_CLOCK_REALTIME != 0;
                let clock = if is_wall { CLOCK_REALTIME } else { CLOCK_MONOTONIC };
                let is_absolute = second as c_int & FUTEX_CMD_MASK != FUTEX_WAIT;
                self.timeout(id, fourth, is_absolute.then_some(clock))?
            }
            SYS_nanosleep => self.timeout(id, first, None)?,
            SYS_clock_nanosleep => self.timeout(id, third, (second != 0).then_some(first as _))?,
            SYS_wait4 | SYS_waitid | SYS_rt_sigsuspend => Wait::Long,
            SYS_ppoll => files(third != 0, self.polls_input(id, first, second)),
            SYS_pselect6 => files(fifth != 0, selects_input(id, second)),
            SYS_epoll_pwait => epoll(),
            #[cfg(target_arch = "x86_64")]
            SYS_pause => Wait::Long,
            #[cfg(target_arch = "x86_64")]
            SYS_poll => files(third as c_int >= 0, self.polls_input(id, first, second)),
            #[cfg(target_arch = "x86_64")]
            SYS_select => files(fifth != 0, selects_input(id, second)),
            #[cfg(target_arch = "x86_64")]
            SYS_epoll_wait => epoll(),
            _ => Wait::Unknown,
        })
    }

    fn is_input(self, id: u32, file: u64) -> Option<bool> {
        Some(fs::metadata(format!("/proc/{id}/fd/{file}")).ok()?.ino() == self.input)
    }

    /// Each watched file is a line with its inode, as proc_pid_fdinfo(5) describes.
    fn epolls_input(self, id: u32, epoll: u64) -> Option<bool> {
        let watched = fs::read_to_string(format!("/proc/{id}/fdinfo/{epoll}")).ok()?;
        Some(watched.contains(&format!(" ino:{:x} ", self.input)))
    }

    /// Each `pollfd` is eight bytes, and starts with its file's number.
    fn polls_input(self, id: u32, address: u64, count: u64) -> Option<bool> {
        let is_input = |index| {
            let file = u32::from_ne_bytes(peek(id, address.checked_add(8 * index)?)?);
            self.is_input(id, file.into())
        };
        Some((0..count.min(MAX_POLLED_FILES)).any(|index| is_input(index) == Some(true)))
    }

    /// `address` is that of a `timespec`: a length, or a time on the `clock`.
    fn timeout(self, id: u32, address: u64, clock: Option<libc::clockid_t>) -> Option<Wait> {
        if address == 0 {
            return Some(Wait::Long);
        }
        let seconds = peek(id, address)?;
        let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live value.
        if clock.is_some_and(|clock| unsafe { libc::clock_gettime(clock, &mut now) } != 0) {
            return None;
        }
        // Only whole seconds are compared, so one is taken off to allow for the fractions.
        let left = i64::from_ne_bytes(seconds).saturating_sub(now.tv_sec + 1);
        Some(if left as f64 >= self.long_timeout.as_secs_f64() { Wait::Long } else { Wait::Short })
    }
}

/// `address` is that of the set of files to read, whose lowest bit is standard input.
fn selects_input(id: u32, address: u64) -> Option<bool> {
    Some(u64::from_ne_bytes(peek(id, address)?) & 1 == 1)
}

fn peek<const BYTES: usize>(id: u32, address: u64) -> Option<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    fs::File::open(format!("/proc/{id}/mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
    Some(bytes)
}
