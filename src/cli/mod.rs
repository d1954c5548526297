//! The command line: a file per command, with arguments in and an exit status out.

mod bless;
mod check;
mod completions;
mod doctor;
mod grade;
mod gradescope;
mod judge;
mod last_run;
mod list;
mod merge;
mod new;
mod options;
mod output;
mod review;
mod run;
mod run_calls;
mod schema;
mod similarity;
mod starter;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::text;

/// labcheck could not do its job. 0 and 1 say whether a check failed.
const EXIT_ERROR: u8 = 2;

/// Marks programming labs: judges what a program did, finds its rare faults, and shrinks them.
#[derive(Parser)]
#[command(
    name = "labcheck",
    version,
    after_help = "Examples:
  labcheck check                                    in a starter: check your work
  labcheck check papaz-kacti Lab05_Q2.java          mark one submission
  labcheck grade cs101-lab5 class.zip --out marks   mark a class
  labcheck review marks                             finish it in the browser
  labcheck new my-lab --reference solution.py       make a lab from a solution

`labcheck COMMAND --help` has more examples.
Exit status: 0, no check failed; 1, a check failed; 2, labcheck could not work."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Mark one submission
    Check(check::Args),
    /// Mark one submission again each time it is saved
    Watch(watch::Args),
    /// Mark a class, from an LMS download or a folder
    Grade(Box<grade::Args>),
    /// Finish marking a class in the browser
    Review(review::Args),
    /// Join the shards of a class, or the work of several markers
    Merge(merge::Args),
    /// Show one run of a submission, or of the lab's reference
    Run(run::Args),
    /// Referee a saved transcript
    Judge(judge::Args),
    /// Make a lab from a solution, or from cases that you have
    New(new::Args),
    /// Record what the reference prints for each case
    Bless(bless::Args),
    /// Test a lab itself, with its reference, its solutions and mutants
    Verify(verify::Args),
    /// Print the JSON Schema of lab.toml, for editors
    Schema,
    /// Write a repository for students to start from
    Starter(starter::Args),
    /// Write a Gradescope autograder
    Gradescope(gradescope::Args),
    /// List the built-in labs
    List,
    /// Say what this machine can build and confine
    Doctor(doctor::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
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
        Command::Review(args) => review::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Run(args) => run::run(args),
        Command::Judge(args) => judge::run(args),
        Command::New(args) => new::run(args),
        Command::Bless(args) => bless::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Schema => schema::run(),
        Command::Watch(args) => watch::run(args),
        Command::Starter(args) => starter::run(args),
        Command::Gradescope(args) => gradescope::run(args),
        Command::Completions(args) => completions::run(args),
        Command::List => list::run(),
        Command::Doctor(args) => doctor::run(args),
    };
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            anstream::eprintln!(
                "\x1b[1;31merror:\x1b[0m {}",
                text::defuse_ci_commands(&text::printable(&error.to_string()))
            );
            ExitCode::from(EXIT_ERROR)
        }
        Err(_) => ExitCode::from(EXIT_ERROR),
    }
}
