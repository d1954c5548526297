//! A run in progress: the lab gives the next line of input from the output so far.
//! The runner supplies the [`Session`]; nothing here knows what is behind it.

use std::collections::BTreeMap;

use super::transcript::{Ending, Limit, Transcript, Typed};
use super::trial::Trial;
use crate::error::Result;
use crate::result::Way;

/// Something that can be run again and again: a student's program, or a reference.
pub trait Program: Send {
    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Session + '_>>;

    /// The way in which it runs now.
    fn way(&self) -> Way {
        Way::Plain
    }

    /// Runs the program this way from now on. False if it cannot be run this way.
    fn switch(&mut self, way: Way) -> bool {
        way == Way::Plain
    }

    /// Asked before any points are taken off. Gives the reason, if there is one, why this machine
    /// cannot run the program as the student's own would. It is an error if the machine is unfit to
    /// mark at all, as when its disk is full.
    fn machine_caveat(&mut self) -> Result<Option<String>> {
        Ok(None)
    }
}

/// A trial, with what its case adds.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub trial: &'a Trial,
    pub args: &'a [String],
    /// Put in the scratch folder before the run.
    pub files: &'a [(String, Vec<u8>)],
    /// The lab's data, which is put there too.
    pub data: &'a [(String, Vec<u8>)],
    /// Collected from the scratch folder after the run.
    pub output_files: &'a [String],
}

impl Launch<'_> {
    pub fn of(trial: &Trial) -> Launch<'_> {
        Launch { trial, args: &[], files: &[], data: &[], output_files: &[] }
    }
}

#[derive(Debug, PartialEq)]
pub enum Event {
    /// More output was appended.
    Printed,
    /// The program has read all its input and wants more.
    Waiting,
    Ended(Ending),
}

/// One run of a program. Dropping it ends the run.
pub trait Session {
    /// Whether the session can tell when the program is waiting for input. If not, `next` gives
    /// [`Event::Waiting`] only when `guess` is set and the program has been quiet for a while.
    fn sees_waiting(&self) -> bool {
        true
    }
    fn next(&mut self, output: &mut Vec<u8>, guess: bool) -> Result<Event>;
    /// Never blocks.
    fn send(&mut self, bytes: &[u8]) -> Result<()>;
    fn close_input(&mut self) -> Result<()>;
    /// Ends the run if it is still going.
    fn remains(&mut self) -> Result<Remains>;
}

/// What a run leaves behind: its standard error, and the output files that were asked for.
#[derive(Default)]
pub struct Remains {
    pub errors: String,
    pub files: BTreeMap<String, Vec<u8>>,
}

/// The output of a run that timed out is cut to this length, since how much a loop prints by then
/// depends on the machine's speed.
const MAX_BYTES_AFTER_TIMEOUT: usize = 64 << 10;

pub struct Exchange<'a> {
    session: Box<dyn Session + 'a>,
    transcript: Transcript,
    max_bytes: usize,
    /// How many bytes of the output have been read.
    read: usize,
    waiting: bool,
    ended: bool,
    /// [`Self::finish`] has been called. `ended` says only that the program is no longer running.
    finished: bool,
}

impl<'a> Exchange<'a> {
    pub fn new(session: Box<dyn Session + 'a>, max_bytes: usize) -> Exchange<'a> {
        let transcript =
            Transcript { input_positions_known: session.sees_waiting(), ..Default::default() };
        let (waiting, ended, finished) = (false, false, false);
        Exchange { session, transcript, max_bytes, read: 0, waiting, ended, finished }
    }

    pub fn ended(&self) -> bool {
        self.ended
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn into_transcript(self) -> Transcript {
        self.transcript
    }

    /// How many lines of the screen have been read or typed. `None` if there are none, or once the
    /// run is finished.
    pub fn lines_seen(&self) -> Option<usize> {
        let Transcript { output, typed, input_positions_known, .. } = &self.transcript;
        let asked = typed.last().filter(|_| *input_positions_known).map_or(0, |typed| typed.at);
        let seen = &output[..self.read.max(asked).min(output.len())];
        let is_open = seen.len() > asked && !seen.ends_with(b"\n");
        let printed = seen.iter().filter(|&&byte| byte == b'\n').count() + usize::from(is_open);
        let lines = printed + typed.iter().map(|it| it.text.split('\n').count()).sum::<usize>();
        (!self.finished && lines > 0).then_some(lines)
    }

    fn advance(&mut self, guess: bool) -> Result<()> {
        let output = &mut self.transcript.output;
        let ending = match self.session.next(output, guess)? {
            _ if output.len() > self.max_bytes => {
                output.truncate(self.max_bytes);
                Ending::Limit(Limit::Output)
            }
            Event::Printed => return Ok(()),
            Event::Waiting => {
                self.waiting = true;
                return Ok(());
            }
            Event::Ended(ending) => ending,
        };
        if matches!(ending, Ending::Limit(Limit::CpuTime | Limit::WallTime)) {
            output.truncate(MAX_BYTES_AFTER_TIMEOUT);
        }
        self.read = self.read.min(output.len());
        self.transcript.ending = ending;
        self.ended = true;
        Ok(())
    }

    fn wait(&mut self, guess: bool) -> Result<()> {
        while !self.waiting && !self.ended {
            self.advance(guess)?;
        }
        Ok(())
    }

    /// Types the text when the program asks for it. A program that has ended is sent nothing.
    pub fn send(&mut self, text: &str) -> Result<()> {
        self.send_exactly(format!("{text}\n").as_bytes())
    }

    /// Like [`Self::send`], with no line break added.
    pub fn send_exactly(&mut self, bytes: &[u8]) -> Result<()> {
        if self.session.sees_waiting() {
            self.wait(false)?;
        }
        if !self.ended {
            let at = self.transcript.output.len();
            let text = String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(bytes)).into();
            self.transcript.typed.push(Typed { at, text });
            self.waiting = false;
            self.session.send(bytes)?;
        }
        Ok(())
    }

    /// What the program prints until it waits for input or ends.
    pub fn read(&mut self) -> Result<String> {
        self.wait(true)?;
        Ok(self.take(self.transcript.output.len()))
    }

    /// The next whole line, or `None` if the program waits or ends first.
    pub fn read_line(&mut self) -> Result<Option<String>> {
        Ok(self.read_whole_line()?.map(|line| line.trim_end().into()))
    }

    /// Like [`Self::read_line`], but keeps any spaces at the end of the line.
    pub fn read_whole_line(&mut self) -> Result<Option<String>> {
        let mut searched = self.read;
        loop {
            let rest = self.transcript.output.get(searched..).unwrap_or_default();
            if let Some(length) = rest.iter().position(|&byte| byte == b'\n') {
                return Ok(self.take(searched + length + 1).lines().next().map(String::from));
            } else if self.waiting || self.ended {
                return Ok(None);
            }
            searched += rest.len();
            self.advance(false)?;
        }
    }

    fn take(&mut self, to: usize) -> String {
        let from = std::mem::replace(&mut self.read, to);
        crate::text::decode(&self.transcript.output[from..to]).into_owned()
    }

    /// Notes where the program asks for more than was typed, since it may have prompted there.
    pub fn await_last_prompt(&mut self) -> Result<()> {
        if self.session.sees_waiting() && !self.transcript.typed.is_empty() {
            self.wait(false)?;
            self.transcript.input_ended_at = (!self.ended).then_some(self.transcript.output.len());
        }
        Ok(())
    }

    /// Ends the input and waits for the program to end.
    pub fn finish(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.finished, true) {
            return Ok(());
        }
        if !self.ended {
            self.session.close_input()?;
        }
        while !self.ended {
            self.advance(false)?;
        }
        let Remains { errors, files } = self.session.remains()?;
        (self.transcript.errors, self.transcript.files) = (errors, files);
        Ok(())
    }
}

/// A run that happened earlier: all of its output at once, whatever is typed.
pub struct Recording(pub Vec<u8>);

impl Program for Recording {
    fn start(&mut self, _: &Launch) -> Result<Box<dyn Session + '_>> {
        Ok(Box::new(Recording(self.0.clone())))
    }
}

impl Session for Recording {
    fn sees_waiting(&self) -> bool {
        false
    }

    fn next(&mut self, output: &mut Vec<u8>, _: bool) -> Result<Event> {
        output.append(&mut self.0);
        Ok(Event::Ended(Ending::Normal))
    }

    fn send(&mut self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn close_input(&mut self) -> Result<()> {
        Ok(())
    }

    fn remains(&mut self) -> Result<Remains> {
        Ok(Remains::default())
    }
}
