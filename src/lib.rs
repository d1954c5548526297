//! An autograder that judges what a program did, finds its rare faults, and shrinks them.

#![allow(dead_code)]

mod error;
mod judge;
mod language;
mod result;
#[cfg(feature = "cli")]
mod submission;
mod text;
