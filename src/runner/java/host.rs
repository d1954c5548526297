//! The warm JVM of one submission.
//!
//! Once it is ready, labcheck sends it the classes in one line, which `Classes.java` describes.
//! labcheck starts a run with the line `SEED ANSWERS VERSION ARG...`. What the program prints comes back
//! as it is, and the host's own lines follow a mark that no output holds by chance: `ready`,
//! `waiting`, and `ended STATUS ERRORS`, or `last ...` if it can serve no further run. labcheck
//! answers `waiting` with a count and that many lines; none is the end of input.

use std::hash::{BuildHasher, RandomState};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::class_file::ClassFile;
use super::fast;
use crate::error::{Error, Result};
use crate::judge::exchange::{Event, Launch, Remains, Session};
use crate::judge::transcript::Ending;
use crate::runner::sandbox::{Command, Process, Sandbox};
use crate::runner::stage::Starter;
use crate::text;

/// A program that has found the mark could otherwise send one line without end.
const MAX_LINE_BYTES: usize = 1 << 20;
/// How far past its limit on output a run is read, while labcheck waits for the host to end it.
const MAX_EXCESS_BYTES: isize = 1 << 20;

/// The name that a kept class's static initialiser is given, by which `Classes.java` calls it.
const INITIALISER: &str = "labcheck$clinit";

/// The command that starts a host, and perhaps a host that is running already and has no classes
/// yet.
pub struct Host {
    started: Option<Box<dyn Process>>,
    command: Command,
    mark: String,
}

impl Host {
    pub fn new(command: Command) -> Host {
        let mark = format!("\u{1}{:016x}", RandomState::new().hash_one(0));
        Host { started: None, command: Command { host: true, ..command.args([&mark]) }, mark }
    }

    pub fn started(mut self, sandbox: &Sandbox) -> Result<Host> {
        self.started = Some(self.start(sandbox)?);
        Ok(self)
    }

    fn start(&self, sandbox: &Sandbox) -> Result<Box<dyn Process>> {
        let (mut process, mut printed) = (sandbox.start(self.command.clone())?, Vec::new());
        while !printed.ends_with(b"ready\n") {
            if let Event::Ended(ending) = process.next(&mut printed, false)? {
                let (printed, errors) = (text::decode(&printed), process.remains()?.errors);
                return Err(Error::Internal(format!(
                    "Java did not start ({ending:?}):\n{printed}{errors}"
                )));
            }
        }
        Ok(process)
    }
}

pub struct Warm {
    /// The host between runs, if it is fit for another.
    idle: Option<Box<dyn Process>>,
    host: Host,
    /// The line that gives a host the program.
    classes: String,
}

impl Warm {
    /// `None` if a class cannot be changed as the host needs.
    pub fn new(host: Host, mut classes: Vec<ClassFile>, main_class: &str) -> Option<Warm> {
        let are_kept = fast::can_be_kept(&classes, main_class);
        let mut line = format!("{main_class} {}", if are_kept { "keep" } else { "reload" });
        for class in &mut classes {
            if are_kept {
                class.rename_initialiser(INITIALISER)?;
            }
            let name = class.name().replace('/', ".");
            line += &format!(" {name} {}", STANDARD.encode(class.bytes()));
        }
        Some(Warm { idle: None, host, classes: line + "\n" })
    }
}

impl Starter for Warm {
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        _: &str,
    ) -> Result<Box<dyn Session + '_>> {
        let Warm { idle, host, classes } = self;
        let mut process = match idle.take() {
            Some(process) => process,
            None => {
                let mut process = host.started.take().map_or_else(|| host.start(sandbox), Ok)?;
                process.send(classes.as_bytes())?;
                process
            }
        };
        process.restart_clock();
        let (process, mark) = (Some(process), host.mark.as_bytes());
        let mut run = Running {
            process,
            idle,
            mark,
            held: Vec::new(),
            errors: String::new(),
            waiting: false,
            closed: false,
            room: sandbox.limits.output_bytes().cast_signed(),
        };
        let args: String =
            launch.args.iter().map(|arg| format!(" {}", STANDARD.encode(arg))).collect();
        let trial = launch.trial;
        run.tell(format!("{} {} {}{args}\n", trial.seed, trial.answers(), trial.version as u8))?;
        Ok(Box::new(run))
    }

    fn stop(&mut self) {
        (self.idle, self.host.started) = (None, None);
    }
}

struct Running<'a> {
    /// Gone once the run has ended.
    process: Option<Box<dyn Process>>,
    idle: &'a mut Option<Box<dyn Process>>,
    mark: &'a [u8],
    /// Read from the host, but not known yet to be output.
    held: Vec<u8>,
    errors: String,
    waiting: bool,
    closed: bool,
    /// How much more the run may print. Past that, the host ends it by itself.
    room: isize,
}

impl Running<'_> {
    fn tell(&mut self, words: impl AsRef<[u8]>) -> Result<()> {
        self.waiting = false;
        self.process.as_mut().map_or(Ok(()), |process| process.send(words.as_ref()))
    }

    /// Moves output from `held`, up to the host's next line, and gives that line if it is whole.
    fn take_line(&mut self, output: &mut Vec<u8>) -> Option<String> {
        let (held, mark) = (&self.held, self.mark);
        let may_be_mark =
            |at: &usize| held[*at] == mark[0] && held[*at..].iter().zip(mark).all(|(a, b)| a == b);
        let start = (0..held.len()).find(may_be_mark).filter(|at| held.len() - at < MAX_LINE_BYTES);
        let printed = self.held.drain(..start.unwrap_or(self.held.len()));
        self.room -= printed.len().cast_signed();
        output.extend(printed);
        let end = self.held.iter().position(|&byte| byte == b'\n')?;
        let line: Vec<u8> = self.held.drain(..=end).skip(mark.len()).collect();
        Some(text::decode(&line).trim_end().into())
    }

    fn end(&mut self, line: &str) -> Ending {
        let mut words = line.split(' ');
        let fit = words.next() == Some("ended") && self.held.is_empty();
        *self.idle = self.process.take().filter(|process| fit && !process.has_others());
        let status = words.next().and_then(|status| status.parse().ok()).unwrap_or(1);
        let errors = STANDARD.decode(words.next().unwrap_or("")).unwrap_or_default();
        self.errors = text::decode(&errors).into_owned();
        if status == 0 { Ending::Normal } else { Ending::Status(status) }
    }
}

impl Session for Running<'_> {
    fn next(&mut self, output: &mut Vec<u8>, _: bool) -> Result<Event> {
        let printed = output.len();
        loop {
            match self.take_line(output).as_deref() {
                Some("waiting") if self.closed => self.tell("0\n")?,
                Some("waiting") => {
                    self.waiting = true;
                    return Ok(Event::Waiting);
                }
                Some(line) => return Ok(Event::Ended(self.end(line))),
                None if output.len() > printed => return Ok(Event::Printed),
                None => {
                    let Some(process) = &mut self.process else {
                        return Ok(Event::Ended(Ending::Normal));
                    };
                    if let Event::Ended(ending) = process.next(&mut self.held, false)? {
                        self.take_line(output);
                        return Ok(Event::Ended(ending));
                    }
                }
            }
        }
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.tell([format!("{}\n", bytes.len()).as_bytes(), bytes].concat())
    }

    fn close_input(&mut self) -> Result<()> {
        self.closed = true;
        if self.waiting { self.tell("0\n") } else { Ok(()) }
    }

    fn remains(&mut self) -> Result<Remains> {
        // The host ends a run that prints too much, and can then serve another. But it does not
        // count output that bypasses `System.out`, so this wait has a bound of its own.
        while (-MAX_EXCESS_BYTES..0).contains(&self.room) && self.process.is_some() {
            if let Event::Ended(_) | Event::Waiting = self.next(&mut Vec::new(), false)? {
                break;
            }
        }
        match self.process.take() {
            Some(mut process) => process.remains(),
            None => Ok(Remains { errors: std::mem::take(&mut self.errors), ..Remains::default() }),
        }
    }
}
