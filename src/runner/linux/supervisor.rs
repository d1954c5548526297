//! The supervisor's own process. It has one thread, and runs no student code itself.

use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::ExitCode;
use std::{fs, ptr};

use rustix::event::{PollFd, PollFlags};
use rustix::mount::{self, MountFlags, MountPropagationFlags};
use rustix::process::{self, Resource, Rlimit};
use rustix::thread::{self, CapabilitySet, CapabilitySets, UnshareFlags};

use super::channel::Channel;
use super::{Exit, Request, Setup, addresses, files, filter};
use crate::lab::Limits;
use crate::runner::sandbox::{Command, Policy};

type Failure = Box<dyn Error>;

/// Serves the socket on standard input until it closes.
pub fn supervise() -> ExitCode {
    let Ok(control) = io::stdin().as_fd().try_clone_to_owned().map(Channel) else {
        return ExitCode::FAILURE;
    };
    match Supervising::prepare(&control) {
        Ok(mut supervising) => while supervising.serve(&control).is_ok() {},
        Err(why) => drop(control.send(&Err::<(), _>(why.to_string()), &[])),
    }
    // A build's filter would hold `exit_group` until labcheck answered, so `exit` is called.
    // SAFETY: this process has one thread, and nothing left to do.
    unsafe { libc::syscall(libc::SYS_exit, 0) };
    ExitCode::SUCCESS
}

struct Supervising {
    /// The secret argument by which the filter knows the supervisor's own calls.
    cookie: u64,
    ruleset: OwnedFd,
    policy: Policy,
    stack: Vec<u8>,
}

impl Supervising {
    fn prepare(control: &Channel) -> Result<Supervising, Failure> {
        let (setup, _) = control.receive::<Setup>()?;
        // The session tells labcheck which processes are this sandbox's, and keeps Ctrl-C from
        // ending the supervisor before it has ended the run.
        process::setsid()?;
        let (is_build, mut writable) = (setup.policy.building.is_some(), vec![&*setup.scratch]);
        if setup.namespaces {
            enter_namespaces(&setup)?;
            writable.extend(own_shared_memory(&setup));
        }
        process::set_child_subreaper(Some(process::getpid()))?;
        std::env::set_current_dir(&setup.scratch)?;
        let ruleset = files::ruleset(&setup.policy.readable, &writable, is_build)?;
        let mut cookie = [0; 8];
        fs::File::open("/dev/urandom")?.read_exact(&mut cookie)?;
        let cookie = u64::from_ne_bytes(cookie);
        let scratch = fs::File::open(".")?;

        if setup.policy.fixes_addresses {
            addresses::fix_addresses();
            addresses::keep_for_root();
        }
        // With no new privileges, not even root gets its capabilities back by starting a program.
        thread::set_no_new_privs(true)?;
        let none = CapabilitySet::empty();
        thread::set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        close_inherited_files_on_exec();

        control
            .send(&Ok::<(), String>(()), &[filter::install(cookie, is_build)?, scratch.into()])?;
        Ok(Supervising { cookie, ruleset, policy: setup.policy, stack: vec![0; 64 << 10] })
    }

    fn serve(&mut self, control: &Channel) -> Result<(), Failure> {
        // A request to end a run can arrive after the run has ended by itself.
        let (Request::Start(command), streams) = control.receive()? else { return Ok(()) };
        let (pid, errno) = self.spawn(&command, streams)?;
        let watched = self.watch(pid, control);
        // Before the wait, while the id is still this run's.
        self.signal(-pid, libc::SIGKILL);
        let exit = Exit { errno, ..reap(pid) };
        watched?;
        Ok(control.send(&exit, &[])?)
    }

    fn signal(&self, target: c_int, signal: c_int) {
        // SAFETY: the call reads no memory.
        unsafe { libc::syscall(libc::SYS_kill, target, signal, self.cookie) };
    }

    /// Returns when the process ends, or labcheck wants it to.
    fn watch(&self, pid: c_int, control: &Channel) -> Result<(), Failure> {
        // SAFETY: the call reads no memory, and its result is a new file.
        let process = match unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0, self.cookie) } {
            -1 => return Err(io::Error::last_os_error().into()),
            fd => unsafe { OwnedFd::from_raw_fd(fd as c_int) },
        };
        loop {
            let mut fds =
                [PollFd::new(&process, PollFlags::IN), PollFd::new(control, PollFlags::IN)];
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut fds, None))?;
            if !fds[0].revents().is_empty() || !matches!(control.receive()?.0, Request::Warn) {
                return Ok(());
            }
            self.signal(-pid, libc::SIGXCPU);
        }
    }

    /// Gives the new process's id, and the error if its program could not be started.
    fn spawn(
        &mut self,
        command: &Command,
        streams: Vec<OwnedFd>,
    ) -> Result<(c_int, c_int), Failure> {
        let path = command.program.as_os_str().as_bytes();
        // The path, and then the program's arguments from `argv[0]`.
        let words = [path, command.name.as_ref().map_or(path, |it| it.as_bytes())].into_iter();
        let words = words.chain(command.args.iter().map(|arg| arg.as_bytes()));
        let words: Vec<CString> = words.map(CString::new).collect::<Result<_, _>>()?;
        let env = command.env.iter().map(|(name, value)| CString::new(format!("{name}={value}")));
        let mut env: Vec<CString> = env.collect::<Result<_, _>>()?;
        if self.policy.fixes_addresses {
            env.push(addresses::padding(&words, &env)?);
        }
        let pointers = |texts: &[CString]| {
            texts.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect()
        };
        // labcheck enforces the lab's limits and names them. These are backstops, for a program
        // that goes far past a limit between two of labcheck's looks.
        let seconds = self.policy.limits.cpu_seconds as u64 + if command.host { 3600 } else { 3 };
        let bounds = [
            (Resource::Cpu, seconds),
            (Resource::Data, self.policy.address_bytes()),
            (Resource::Fsize, u64::from(self.policy.limits.scratch_mb) << 20),
            (Resource::Nofile, 1024),
            (Resource::Stack, u64::from(self.policy.limits.stack_mb()) << 20),
            (Resource::Core, 0),
        ];
        let mut child = Child {
            cookie: self.cookie,
            ruleset: &self.ruleset,
            is_sanitized: self.policy.is_sanitized,
            streams,
            folder: CString::new(format!("./{}", command.folder))?,
            bounds,
            words: pointers(&words),
            env: pointers(&env),
            errno: 0,
        };
        let stack = (self.stack.as_mut_ptr_range().end as usize & !15) as *mut c_void;
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: this thread stands still until the child has started its program or ended, so the
        // child has `child` and `stack` to itself.
        match unsafe {
            libc::clone(become_program, stack, flags, (&raw mut child).cast(), self.cookie)
        } {
            -1 => Err(io::Error::last_os_error().into()),
            pid => Ok((pid, child.errno)),
        }
    }
}

struct Child<'a> {
    cookie: u64,
    ruleset: &'a OwnedFd,
    is_sanitized: bool,
    streams: Vec<OwnedFd>,
    folder: CString,
    bounds: [(Resource, u64); 6],
    words: Vec<*const c_char>,
    env: Vec<*const c_char>,
    errno: c_int,
}

/// Shares the supervisor's memory, so it makes system calls only.
extern "C" fn become_program(child: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes a `Child` whose pointers are to live, terminated strings.
    unsafe {
        let child = &mut *child.cast::<Child>();
        for (resource, most) in child.bounds {
            // It fails only where the limit is lower already.
            let _ =
                process::setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        }
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        if child.is_sanitized {
            files::allow_own_map(child.ruleset);
        }
        if libc::syscall(libc::SYS_setpgid, 0, 0, child.cookie) == 0
            && libc::chdir(child.folder.as_ptr()) == 0
            && libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) == 0
            && child
                .streams
                .iter()
                .zip(0..)
                .all(|(stream, fd)| libc::dup2(stream.as_raw_fd(), fd) == fd)
            && libc::syscall(libc::SYS_landlock_restrict_self, child.ruleset.as_raw_fd(), 0) == 0
        {
            libc::execve(child.words[0], child.words.as_ptr().add(1), child.env.as_ptr());
        }
        child.errno = *libc::__errno_location();
    }
    127
}

/// Waits for every process that is left, and tells how the first one ended.
fn reap(first: c_int) -> Exit {
    let mut exit = Exit::default();
    loop {
        // SAFETY: a `rusage` is plain numbers, and both pointers are to live values.
        let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
        match unsafe { libc::wait4(-1, &mut status, libc::__WALL, &mut usage) } {
            -1 => return exit,
            pid if pid == first => exit.status = status,
            _ => {}
        }
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        exit.cpu_seconds += seconds(usage.ru_utime) + seconds(usage.ru_stime);
        exit.memory_kb = exit.memory_kb.max(usage.ru_maxrss as u64);
    }
}

/// Files that labcheck's own caller left open must not reach a program.
fn close_inherited_files_on_exec() {
    for entry in fs::read_dir("/proc/self/fd").into_iter().flatten().flatten() {
        if let Ok(fd @ 3..) = entry.file_name().to_string_lossy().parse::<c_int>() {
            // SAFETY: the call reads no memory.
            unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
}

/// Returns in a new process, which is PID 1 of its namespace: when it ends, the kernel kills every
/// other process in there.
fn enter_namespaces(setup: &Setup) -> Result<(), Failure> {
    use UnshareFlags as New;
    let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
    // SAFETY: the table of open files is not among what is unshared.
    unsafe {
        thread::unshare_unsafe(New::NEWUSER | New::NEWPID | New::NEWNS | New::NEWNET | New::NEWIPC)
    }
    .map_err(|error| format!("this system allows no user namespaces ({error})"))?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    mount::mount_change("/", MountPropagationFlags::REC | MountPropagationFlags::PRIVATE)?;
    if setup.policy.building.is_none() {
        mount_memory(&setup.scratch, setup.policy.limits)?;
    }
    // SAFETY: this process has one thread.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error().into()),
        0 => Ok(process::set_parent_process_death_signal(Some(process::Signal::KILL))?),
        inner => std::process::exit(reap(inner).status),
    }
}

fn mount_memory(folder: &Path, limits: Limits) -> Result<(), Failure> {
    let megabytes = limits.scratch_mb + 1;
    let options =
        CString::new(format!("size={megabytes}m,nr_inodes={},mode=700", megabytes * 256))?;
    Ok(mount::mount("tmpfs", folder, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, &*options)?)
}

/// Named semaphores live in `/dev/shm`, and Python's `multiprocessing` needs them. The real folder
/// is everyone's, so a program gets a new one in its place, unless that would hide its own files.
fn own_shared_memory(setup: &Setup) -> Option<&'static Path> {
    let folder = Path::new("/dev/shm");
    let mut needed = setup.policy.readable.iter().chain([&setup.scratch]);
    let is_free = setup.policy.building.is_none() && !needed.any(|path| path.starts_with(folder));
    (is_free && mount_memory(folder, setup.policy.limits).is_ok()).then_some(folder)
}
