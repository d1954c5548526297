//! A student's files, read into memory within limits, and the program among them.

mod archive;
mod files;
mod find;
mod source;
mod starter;

pub use archive::{enclosed, is_archive};
pub use files::{File, Submission};
pub use find::{find, has_assertion, java_package, java_tests, rust_tests};
pub use source::Source;
pub use starter::Inventory;
