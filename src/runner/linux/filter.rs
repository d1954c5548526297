//! The seccomp filter: a list of the calls that are allowed. Any other fails with `ENOSYS`, which
//! libraries take as an old kernel. It is assembled here because seccompiler cannot ask a listener.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Files that are open already, or that Landlock decides on.
    SYS_write, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_close,
    SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs,
    SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd,
    SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_ftruncate,
    SYS_fsync, SYS_fdatasync, SYS_flock, SYS_umask, SYS_execve, SYS_execveat,
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mprotect, SYS_mremap, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier,
    // Waiting.
    SYS_futex, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_eventfd2, SYS_nanosleep, SYS_clock_nanosleep, SYS_sched_yield, SYS_wait4, SYS_waitid,
    SYS_restart_syscall, SYS_timerfd_create, SYS_getitimer,
    // Its own signals and threads.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
    SYS_exit, SYS_prctl, SYS_landlock_add_rule, SYS_landlock_restrict_self,
    // Facts about itself.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrusage, SYS_times, SYS_uname, SYS_sysinfo,
    SYS_getcpu, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_getrandom,
    SYS_sched_getaffinity,
    // Socket pairs, which stand in for pipes. With no `socket` or `connect` they lead nowhere else.
    SYS_sendmsg, SYS_recvmsg, SYS_sendto, SYS_recvfrom, SYS_shutdown, SYS_getsockname,
    SYS_getsockopt,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
mod machine {
    use libc::*;
    pub const ARCH: u32 = 0xC000_003E;
    pub const ALLOWED: &[c_long] = &[
        SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir,
        SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_creat, SYS_dup2, SYS_pipe, SYS_poll,
        SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_pause, SYS_time,
        SYS_arch_prctl, SYS_getrlimit, SYS_getpgrp,
    ];
    pub const FORKS: &[c_long] = &[SYS_fork, SYS_vfork];
    pub const TIMERS: &[c_long] = &[SYS_setitimer, SYS_timerfd_settime, SYS_alarm];
    pub const CHMODS: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_chmod];
    /// Each call that opens a file, with the index of its `flags` argument.
    pub const OPENS: &[(c_long, u32)] = &[(SYS_openat, 2), (SYS_open, 1)];
}

#[cfg(not(target_arch = "x86_64"))]
mod machine {
    use libc::*;
    pub const ARCH: u32 = if cfg!(target_arch = "aarch64") { 0xC000_00B7 } else { 0 };
    /// `renameat`, which libc names only for some C libraries.
    pub const ALLOWED: &[c_long] = &[38];
    pub const FORKS: &[c_long] = &[];
    pub const TIMERS: &[c_long] = &[SYS_setitimer, SYS_timerfd_settime];
    pub const CHMODS: &[c_long] = &[SYS_fchmod, SYS_fchmodat];
    pub const OPENS: &[(c_long, u32)] = &[(SYS_openat, 2)];
}

pub use machine::{CHMODS, FORKS, TIMERS};
pub const SIGNALS: &[c_long] = &[SYS_kill, SYS_tkill, SYS_tgkill];

/// The pins ask labcheck something by seeking to one of these offsets, since every language can
/// seek. `questions.rs` says what they mean.
pub const OTHERS_WAIT: c_int = 0x7c4c_4301;
pub const LINES_TYPED: c_int = 0x7c4c_4302;

const ALLOW: u32 = SECCOMP_RET_ALLOW;
const ASK: u32 = SECCOMP_RET_USER_NOTIF;
/// Does nothing, and reports success.
const PRETEND: u32 = SECCOMP_RET_ERRNO;

const fn fail(errno: c_int) -> u32 {
    SECCOMP_RET_ERRNO | errno as u32
}

fn instruction(code: u32, k: u32, if_true: usize, if_false: usize) -> sock_filter {
    sock_filter { code: code as u16, jt: if_true as u8, jf: if_false as u8, k }
}

/// Loads 32 bits of `seccomp_data`, which has the call's number at 0, the architecture at 4, and
/// eight bytes for each argument from 16.
fn load(offset: u32) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0)
}

fn give(action: u32) -> sock_filter {
    instruction(BPF_RET | BPF_K, action, 0, 0)
}

fn skip_unless(value: u32, instructions: usize) -> sock_filter {
    instruction(BPF_JMP | BPF_JEQ | BPF_K, value, 0, instructions)
}

/// Gives `action` if the low half of an argument, under `mask`, is one of the values.
fn when(argument: u32, mask: c_int, values: &[c_int], action: u32) -> Vec<sock_filter> {
    let masked =
        [load(16 + 8 * argument), instruction(BPF_ALU | BPF_AND | BPF_K, mask as u32, 0, 0)];
    let tests = values.iter().flat_map(|&value| [skip_unless(value as u32, 1), give(action)]);
    masked.into_iter().chain(tests).collect()
}

fn program(cookie: u64, is_build: bool) -> Vec<sock_filter> {
    const ALL: c_int = -1;
    // The supervisor lives under this filter too. It marks its own calls with a secret in the third
    // argument, which these calls do not use.
    let (low, high) = (cookie as u32, (cookie >> 32) as u32);
    let own = || vec![load(32), skip_unless(low, 3), load(36), skip_unless(high, 1), give(ALLOW)];
    let namespaces = CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC;
    let escapes = namespaces | CLONE_NEWUTS | CLONE_NEWCGROUP | CLONE_PARENT;
    let terminal = [FIONREAD, FIONBIO, FIOCLEX, FIONCLEX].map(|request| request as c_int);
    const F_SETOWN_EX: c_int = 15;

    // Each rule is a call, tests of its arguments, and the action if no test has decided.
    let mut rules = vec![
        (SYS_read, when(0, ALL, &[0], ASK), ALLOW),
        (SYS_readv, when(0, ALL, &[0], ASK), ALLOW),
        (SYS_clone, [own(), when(0, escapes, &[0], ASK)].concat(), fail(EPERM)),
        (SYS_lseek, when(1, ALL, &[OTHERS_WAIT, LINES_TYPED], ASK), ALLOW),
        (SYS_exit_group, vec![], if is_build { ASK } else { ALLOW }),
        (SYS_getpgid, when(0, ALL, &[0], ALLOW), fail(EPERM)),
        (SYS_getsid, when(0, ALL, &[0], ALLOW), fail(EPERM)),
        (SYS_pidfd_open, own(), fail(ENOSYS)),
        // Nothing leaves its run's process group, which is what the supervisor kills.
        (SYS_setpgid, own(), PRETEND),
        (SYS_setsid, vec![], PRETEND),
        (SYS_utimensat, vec![], PRETEND),
        (SYS_prlimit64, when(0, ALL, &[0], ALLOW), fail(EPERM)),
        (SYS_ioctl, when(1, ALL, &terminal, ALLOW), fail(ENOTTY)),
        // A file's owner is sent signals, and can be any process.
        (SYS_fcntl, when(1, ALL, &[F_SETOWN, F_SETOWN_EX, F_SETLEASE], fail(EPERM)), ALLOW),
        // A datagram can be sent to any address, even from a pair.
        (SYS_socketpair, when(1, 0xf, &[SOCK_STREAM, SOCK_SEQPACKET], ALLOW), fail(EACCES)),
        (SYS_socket, vec![], fail(EACCES)),
    ];
    // Before its third version, Landlock let a file that is only readable be emptied.
    let empties =
        |flags| when(flags, O_ACCMODE & 3 | O_TRUNC, &[O_TRUNC, O_TRUNC | 3], fail(EACCES));
    rules.extend(machine::OPENS.iter().map(|&(call, flags)| (call, empties(flags), ALLOW)));
    rules.extend(SIGNALS.iter().map(|&call| (call, own(), ASK)));
    rules.extend([FORKS, CHMODS, TIMERS].concat().into_iter().map(|call| (call, vec![], ASK)));
    rules
        .extend([ALLOWED, machine::ALLOWED].concat().into_iter().map(|call| (call, vec![], ALLOW)));

    let on_this_machine = instruction(BPF_JMP | BPF_JEQ | BPF_K, machine::ARCH, 1, 0);
    let mut program = vec![load(4), on_this_machine, give(SECCOMP_RET_KILL_PROCESS), load(0)];
    for (call, tests, otherwise) in rules {
        program.push(skip_unless(call as u32, tests.len() + 1));
        program.extend(tests);
        program.push(give(otherwise));
    }
    program.push(give(fail(ENOSYS)));
    program
}

/// Puts this process under the filter, and gives the listener on which its questions arrive.
pub fn install(cookie: u64, is_build: bool) -> io::Result<OwnedFd> {
    if machine::ARCH == 0 {
        return Err(io::Error::other("labcheck has no seccomp filter for this processor"));
    }
    let mut filter = program(cookie, is_build);
    let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: `program` points at `filter`, which outlives the call, and the result is a new file.
    unsafe {
        match syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) {
            -1 => Err(explained(io::Error::last_os_error())),
            listener => Ok(OwnedFd::from_raw_fd(listener as c_int)),
        }
    }
}

/// Linux lets a process be under one listener only, and says no more than "busy" of a second.
fn explained(error: io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(EBUSY) => io::Error::other(
            "another program holds the one seccomp listener that Linux allows. WSL2 does with \
             mirrored networking: set networkingMode=nat in .wslconfig, and run `wsl --shutdown`",
        ),
        _ => error,
    }
}
