//! Tools for the author of a lab.

pub mod mutants;
