//! Faults of labcheck, the lab or the machine. A student's fault is a verdict, never one of these.

use std::fmt::Display;
use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why labcheck could not do its job. Every one ends in exit status 2, and none in a mark.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The command or its input cannot be used; the text says what to change.
    #[error("{0}")]
    Usage(String),
    /// The lab, its reference or its referee is at fault.
    #[error("{0}")]
    Lab(String),
    #[error("{tool} is needed, but was not found. Install it with:\n    {install}")]
    MissingTool { tool: String, install: String },
    #[error("could not {doing}: {source}")]
    Io { doing: String, source: io::Error },
    /// Something outside spoiled a build or a run, which may go well when it is tried again.
    #[error("this machine is at fault, so no mark was given: {0}")]
    Machine(String),
    #[error("labcheck itself failed, so no mark was given: {0}")]
    Internal(String),
}

/// Adds what was being done to an operating system error.
pub trait Doing<T> {
    /// `doing` completes "could not ...".
    fn doing(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, doing: impl Display) -> Result<T> {
        self.map_err(|source| Error::Io { doing: doing.to_string(), source: source.into() })
    }
}
