//! The command line: a file per command, with arguments in and an exit status out.

mod bless;
mod check;
mod doctor;
mod grade;
mod judge;
mod list;
mod merge;
mod new;
mod options;
mod output;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::text;

/// labcheck could not do its job. 0 and 1 say whether a check failed.
const TROUBLE: u8 = 2;

/// Marks programming labs: judges what a program did, finds its rare faults, and shrinks them.
#[derive(Parser)]
#[command(name = "labcheck", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Mark one submission
    Check(check::Args),
    /// Mark a class, from an LMS download or a folder
    Grade(Box<grade::Args>),
    /// Join the shards of a class
    Merge(merge::Args),
    /// Show one run of a submission, or of the lab's reference
    Run(run::Args),
    /// Referee a saved transcript
    Judge(judge::Args),
    /// Make a lab from a solution, or from cases that you have
    New(new::Args),
    /// Record what the reference prints for each case
    Bless(bless::Args),
    /// List the built-in labs
    List,
    /// Say what this machine can build and confine
    Doctor(doctor::Args),
}

/// The `labcheck` binary.
#[doc(hidden)]
pub fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    if std::env::args_os().nth(1).is_some_and(|first| first == crate::runner::SUPERVISE) {
        return crate::runner::supervise();
    }
    let command = Cli::parse().command;
    let run = || match command {
        Command::Check(args) => check::run(args),
        Command::Grade(args) => grade::run(*args),
        Command::Merge(args) => merge::run(args),
        Command::Run(args) => run::run(args),
        Command::Judge(args) => judge::run(args),
        Command::New(args) => new::run(args),
        Command::Bless(args) => bless::run(args),
        Command::List => list::run(),
        Command::Doctor(args) => doctor::run(args),
    };
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            anstream::eprintln!(
                "\x1b[1;31merror:\x1b[0m {}",
                text::inert(&text::printable(&error.to_string()))
            );
            ExitCode::from(TROUBLE)
        }
        Err(_) => ExitCode::from(TROUBLE),
    }
}
