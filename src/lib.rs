//! An autograder that judges what a program did, finds its rare faults, and shrinks them.
//!
//! Most people use the `labcheck` command. The library is for Rust tests: a [`Checker`] marks a
//! program that Cargo has built. Turn off the default features for that, since they are the
//! command's and take long to build.

// A student's build has only some of the callers.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod author;
mod calls;
#[cfg(feature = "cli")]
mod class;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod exercises;
mod grading;
mod harness;
mod judge;
mod lab;
mod language;
mod report;
mod result;
#[cfg(feature = "cli")]
mod review;
mod runner;
#[cfg(feature = "cli")]
mod similarity;
#[cfg(feature = "cli")]
mod submission;
mod text;

#[cfg(feature = "cli")]
pub use cli::main;
pub use harness::{Checker, CheckerError, Report};
pub use judge::protocol::serve;
pub use judge::{Dice, Fault, Line, Referee, RefereeError, Run};
