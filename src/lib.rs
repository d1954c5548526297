//! An autograder that judges what a program did, finds its rare faults, and shrinks them.

#![allow(dead_code)]

#[cfg(feature = "cli")]
mod author;
mod error;
mod judge;
mod language;
mod result;
#[cfg(feature = "cli")]
mod submission;
mod text;
