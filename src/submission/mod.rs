//! A student's files, read into memory within limits, and the program among them.

mod archive;
mod files;

pub use archive::{enclosed, is_archive};
pub use files::{File, Submission};
