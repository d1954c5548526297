//! Tools for the author of a lab.

pub mod bless;
mod import;
pub mod mutants;
pub mod new;
