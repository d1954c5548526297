//! Pipes that the caller's own thread polls. Three threads for each run would cost more than most
//! runs do.

use std::collections::VecDeque;
use std::os::fd::{AsFd, OwnedFd};
use std::process::{ChildStderr, ChildStdin, ChildStdout};
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

use super::Received;
use crate::error::{Doing, Result};
use crate::runner::sandbox::Errors;

const PIPE_BYTES: usize = 64 << 10;
/// Waking for each line of a program that flushes them all would take longer than its run. So once
/// its input is closed, it gets this long to end.
const NAP: Duration = Duration::from_millis(2);

pub struct Pipes {
    input: Option<OwnedFd>,
    /// Typed, but not in the pipe yet.
    unsent: VecDeque<u8>,
    closing: bool,
    /// Each of these two is `None` once it has closed.
    stdout: Option<OwnedFd>,
    stderr: Option<OwnedFd>,
    errors: Errors,
    buffer: Vec<u8>,
}

impl Pipes {
    pub fn new(stdin: ChildStdin, stdout: ChildStdout, stderr: ChildStderr) -> Result<Pipes> {
        let fds: [OwnedFd; 3] = [stdin.into(), stdout.into(), stderr.into()];
        for fd in &fds {
            rustix::io::ioctl_fionbio(fd, true).doing("set up a pipe")?;
        }
        let ([input, stdout, stderr], (unsent, errors)) = (fds.map(Some), Default::default());
        let buffer = Vec::with_capacity(PIPE_BYTES);
        Ok(Pipes { input, unsent, closing: false, stdout, stderr, errors, buffer })
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.unsent.extend(bytes);
        self.type_ahead();
    }

    pub fn close_input(&mut self) {
        self.closing = true;
        self.type_ahead();
    }

    fn type_ahead(&mut self) {
        while let Some(input) = self.input.as_ref().filter(|_| !self.unsent.is_empty()) {
            match rustix::io::write(input, self.unsent.as_slices().0) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(Errno::AGAIN | Errno::INTR) => return,
                // A program may end without reading its input.
                Err(_) => self.unsent.clear(),
            }
        }
        self.input.take_if(|_| self.closing);
    }

    pub fn receive(&mut self, output: &mut Vec<u8>, timeout: Duration) -> Received {
        let started = Instant::now();
        // No nap after a large read: the pipe may have been full, and kept the program waiting.
        if self.input.is_none() && self.stdout.is_some() && self.buffer.len() < PIPE_BYTES / 2 {
            self.wait(PollFlags::HUP, NAP);
        }
        loop {
            self.type_ahead();
            self.read_errors();
            let bytes = read(&mut self.stdout, &mut self.buffer);
            output.extend_from_slice(bytes);
            match timeout.checked_sub(started.elapsed()) {
                _ if !bytes.is_empty() => return Received::Output,
                _ if self.stdout.is_none() => return Received::Closed,
                Some(left) => self.wait(PollFlags::IN, left),
                None => return Received::Nothing,
            }
        }
    }

    /// All of standard error, for a process that has ended.
    pub fn errors(&mut self, timeout: Duration) -> String {
        let started = Instant::now();
        (self.input, self.stdout) = (None, None);
        while let Some(left) = timeout.checked_sub(started.elapsed())
            && self.stderr.is_some()
        {
            self.wait(PollFlags::IN, left);
            self.read_errors();
        }
        self.errors.take()
    }

    fn read_errors(&mut self) {
        self.errors.push(read(&mut self.stderr, &mut self.buffer));
    }

    /// Waits for the `wanted` event on standard output, or until another pipe needs attention.
    fn wait(&self, wanted: PollFlags, timeout: Duration) {
        let input = self.input.as_ref().filter(|_| !self.unsent.is_empty());
        let watched = [
            (self.stdout.as_ref(), wanted),
            (self.stderr.as_ref(), PollFlags::IN),
            (input, PollFlags::OUT),
        ];
        let fds = watched.map(|(fd, flags)| Some(PollFd::from_borrowed_fd(fd?.as_fd(), flags)));
        let mut fds: Vec<PollFd> = fds.into_iter().flatten().collect();
        // After an error or a signal, the caller looks at the pipes and waits again.
        let _ = rustix::event::poll(&mut fds, Timespec::try_from(timeout).ok().as_ref());
    }
}

/// What the pipe holds now. At its end it is closed.
fn read<'a>(pipe: &mut Option<OwnedFd>, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    buffer.clear();
    pipe.take_if(|pipe| match rustix::io::read(pipe, spare_capacity(buffer)) {
        Ok(length) => length == 0,
        Err(error) => ![Errno::AGAIN, Errno::INTR].contains(&error),
    });
    buffer
}
