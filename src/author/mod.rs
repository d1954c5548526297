//! Tools for the author of a lab.

pub mod bless;
pub mod calls;
pub mod gradescope;
mod import;
pub mod mutants;
pub mod new;
pub mod starter;
pub mod verify;
