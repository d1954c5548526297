//! A student's files, read into memory within limits, and the program among them.

mod archive;
mod aside;
mod files;
mod find;
mod renamed;
mod source;
mod starter;

pub use archive::{enclosed, is_archive};
pub use files::Submission;
pub use find::{Scanned, find, gather, has_assertion, passed_over, scan};
pub use source::Source;
pub use starter::Inventory;
