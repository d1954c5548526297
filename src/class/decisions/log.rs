//! The file of decisions, one to a line. Several processes may read it and add to it at once.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Decision;
use crate::error::{Doing, Error, Result};
use crate::result::FORMAT;
use crate::text;

/// A decision takes some 300 bytes.
const MAX_LOG_BYTES: u64 = 256 << 20;

pub struct Log {
    path: PathBuf,
    bytes_read: u64,
    lines_read: usize,
    /// The last line that was read. If the file no longer has it at that offset, the file has been
    /// replaced.
    last_line: Vec<u8>,
}

/// Whether this line is the remains of a write that was cut short. It is safe to drop, since no
/// marker was told that it had been saved.
fn is_torn(last_line: &[u8]) -> bool {
    !last_line.ends_with(b"\n") && serde_json::from_slice::<serde_json::Value>(last_line).is_err()
}

impl Log {
    pub fn at(path: &Path) -> Log {
        Log { path: path.into(), bytes_read: 0, lines_read: 0, last_line: Vec::new() }
    }

    /// The last line that was read, and all that follows it.
    fn read_tail(&self, file: &mut File) -> io::Result<Vec<u8>> {
        if file.metadata()?.len() > MAX_LOG_BYTES {
            return Err(io::Error::other(format!("it is over {} MB", MAX_LOG_BYTES >> 20)));
        }
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.bytes_read - self.last_line.len() as u64))?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    }

    /// The decisions that have been added since the last call. `None` if the file has been
    /// replaced.
    pub fn read_new(&mut self) -> Result<Option<Vec<Decision>>> {
        let bytes = match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            file => file
                .and_then(|mut file| file.lock_shared().and_then(|()| self.read_tail(&mut file))),
        };
        let bytes = bytes.doing(format_args!("read {}", self.path.display()))?;
        let Some(new) = bytes.strip_prefix(&self.last_line[..]) else { return Ok(None) };
        let lines = new.split_inclusive(|byte| *byte == b'\n').filter(|line| !is_torn(line));
        let lines: Vec<&[u8]> = lines.collect();
        let numbered =
            (self.lines_read + 1..).zip(&lines).filter(|(_, it)| !it.trim_ascii().is_empty());
        let decisions =
            numbered.map(|(number, line)| self.parse(number, line)).collect::<Result<_>>()?;
        self.bytes_read += lines.iter().map(|line| line.len() as u64).sum::<u64>();
        self.lines_read += lines.iter().filter(|line| line.ends_with(b"\n")).count();
        if let Some(last) = lines.last() {
            self.last_line = last.to_vec();
        }
        Ok(Some(decisions))
    }

    fn parse(&self, number: usize, line: &[u8]) -> Result<Decision> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let (line, file) = (text::decode(line), self.path.display());
        if serde_json::from_str(&line).is_ok_and(|it: Version| it.format > FORMAT) {
            return Err(Error::Usage(format!("{file} is from a newer labcheck. Update this one.")));
        }
        serde_json::from_str(&line).map_err(|_| {
            Error::Usage(format!(
                "line {number} of {file} is damaged. Mend that line, or take it out."
            ))
        })
    }

    /// Returns only once the decisions are synced to the disk.
    pub fn append(&self, decisions: &[Decision]) -> Result<()> {
        let append = || -> io::Result<()> {
            let mut options = File::options();
            let mut file =
                options.create(true).truncate(false).read(true).write(true).open(&self.path)?;
            file.lock()?;
            let (rest, mut end) = (self.read_tail(&mut file)?, file.metadata()?.len());
            let (unended, mut lines) =
                (rest.rsplit(|it| *it == b'\n').next().unwrap_or_default(), Vec::new());
            if !unended.is_empty() && is_torn(unended) {
                end -= unended.len() as u64;
                file.set_len(end)?;
            } else if !unended.is_empty() {
                lines.push(b'\n');
            }
            for decision in decisions {
                serde_json::to_writer(&mut lines, decision)?;
                lines.push(b'\n');
            }
            file.seek(SeekFrom::Start(end))?;
            // On failure the file is cut back, so that a decision that was reported as not saved
            // cannot be read later.
            file.write_all(&lines)
                .and_then(|()| file.sync_data())
                .inspect_err(|_| drop(file.set_len(end)))?;
            // A new file survives a crash only once its folder has been synced too.
            #[cfg(unix)]
            if end == 0 {
                File::open(self.path.with_file_name("."))?.sync_all()?;
            }
            Ok(())
        };
        match decisions.is_empty() {
            true => Ok(()),
            false => append().doing(format_args!("write {}", self.path.display())),
        }
    }
}
