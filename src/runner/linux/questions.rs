//! The calls that the seccomp filter holds until labcheck has answered.
//!
//! Every answer rests on a call's number and its plain arguments, never on the program's memory,
//! which it could change after the answer.

use std::os::fd::{AsRawFd, OwnedFd};

use super::filter;

pub enum Call {
    ReadInput,
    NewTask {
        is_thread: bool,
    },
    /// The target is as `kill` takes it.
    Signal(i32),
    Chmod,
    /// It sets a timer, which can end any wait.
    Timer,
    /// A process of a build ends by itself.
    Exit,
    /// The thread with this id wants to skip a sleep, which it may if all the others are waiting.
    /// The answer for yes is `ESRCH`.
    OthersWait(u32),
    /// How many lines have been typed? Each takes time on the pinned clock.
    LinesTyped,
}

pub enum Answer {
    Allow,
    /// The call is not made, and gives this value.
    Pretend(i64),
    Fail(i32),
}

pub struct Question {
    id: u64,
    pub call: Call,
}

/// Asks the kernel to switch straight between the program and labcheck. Older ones cannot.
pub fn enable_sync_wake_up(listener: &OwnedFd) {
    const SYNC_WAKE_UP: u64 = 1;
    // SAFETY: this request takes its argument by value.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

impl Question {
    /// `None` if the asker has been killed or interrupted meanwhile.
    pub fn take(listener: &OwnedFd) -> Option<Question> {
        // SAFETY: the struct is plain numbers, and is the one that this request fills.
        let mut asked: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut asked) }
            != 0
        {
            return None;
        }
        let first = asked.data.args[0] as i32;
        let call = match asked.data.nr.into() {
            libc::SYS_clone => Call::NewTask { is_thread: first & libc::CLONE_THREAD != 0 },
            call if filter::FORKS.contains(&call) => Call::NewTask { is_thread: false },
            call if filter::SIGNALS.contains(&call) => Call::Signal(first),
            call if filter::CHMODS.contains(&call) => Call::Chmod,
            call if filter::TIMERS.contains(&call) => Call::Timer,
            libc::SYS_exit_group => Call::Exit,
            libc::SYS_lseek if asked.data.args[1] as i32 == filter::LINES_TYPED => Call::LinesTyped,
            libc::SYS_lseek => Call::OthersWait(asked.pid),
            _ => Call::ReadInput,
        };
        Some(Question { id: asked.id, call })
    }

    pub fn answer(self, listener: &OwnedFd, answer: Answer) {
        let (val, error, flags) = match answer {
            Answer::Allow => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Pretend(value) => (value, 0, 0),
            Answer::Fail(errno) => (0, -errno, 0),
        };
        let response = libc::seccomp_notif_resp { id: self.id, val, error, flags };
        // SAFETY: the struct is the one that this request reads. It fails if the asker is gone.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}
