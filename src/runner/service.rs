//! A confined process that serves requests: JUnit, Checkstyle or a Python suite.
//!
//! A request is a line of Base64 words. Each line of a reply is a mark, a plain word, and Base64
//! words; anything without the mark was printed by a student's code, and is dropped.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::sandbox::{Command, Process, Sandbox};
use crate::error::{Error, Result};
use crate::judge::exchange::Event;
use crate::judge::transcript::Ending;
use crate::text;

const MARK: &str = "\u{1}labcheck ";
const MAX_LINE_BYTES: usize = 1 << 20;

pub struct Service {
    process: Box<dyn Process>,
    held: Vec<u8>,
    pub sandbox: Sandbox,
}

impl Service {
    /// Its limits hold from one line of a reply to the next.
    pub fn new(sandbox: Sandbox, command: Command) -> Result<Service> {
        let process = sandbox.start(Command { host: true, ..command })?;
        Ok(Service { process, held: Vec::new(), sandbox })
    }

    pub fn ask(&mut self, request: &str) -> Result<()> {
        self.process.restart_clock();
        self.process.send(request.as_bytes())
    }

    /// The words of the reply's next line, or how the process ended.
    pub fn reply(&mut self) -> Result<Result<Vec<String>, Ending>> {
        loop {
            while let Some(end) = self.held.iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.held.drain(..=end).collect();
                if let Some(words) = words(&text::decode(&line[..end])) {
                    self.process.restart_clock();
                    return Ok(Ok(words));
                }
            }
            self.held.drain(..self.held.len().saturating_sub(MAX_LINE_BYTES));
            if let Event::Ended(ending) = self.process.next(&mut self.held, false)? {
                return Ok(Err(ending));
            }
        }
    }

    /// The error for a process that ended through no fault of a student's.
    pub fn failure(mut self, name: &str, ending: &Ending) -> Error {
        let errors = self.process.remains().map(|remains| remains.errors).unwrap_or_default();
        Error::Internal(format!("{name} stopped ({ending:?}):\n{errors}"))
    }
}

pub fn request<W: AsRef<[u8]>>(words: impl IntoIterator<Item = W>) -> String {
    words.into_iter().map(|word| STANDARD.encode(word)).collect::<Vec<_>>().join(" ") + "\n"
}

fn words(line: &str) -> Option<Vec<String>> {
    let mut words = line.rsplit_once(MARK)?.1.split(' ');
    let first = words.next().map(String::from);
    let decoded = |word| Some(text::decode(&STANDARD.decode(word).ok()?).into_owned());
    [first].into_iter().chain(words.map(decoded)).collect()
}
