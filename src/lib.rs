//! An autograder that judges what a program did, finds its rare faults, and shrinks them.

// A student's build has only some of the callers.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod author;
#[cfg(feature = "cli")]
mod class;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod exercises;
mod grading;
mod judge;
mod lab;
mod language;
mod report;
mod result;
mod runner;
#[cfg(feature = "cli")]
mod submission;
mod text;

#[cfg(feature = "cli")]
pub use cli::main;
pub use judge::{Dice, Fault, Line, Referee, RefereeError, Run};
