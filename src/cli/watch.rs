//! `labcheck watch`: marks one submission again each time it is saved.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use super::check::WorkArgs;
use super::output::print;
use crate::error::Result;
use crate::report::terminal;
use crate::submission::Submission;
use crate::text;

/// Looking works on every system, and on the shared and network drives that send no events.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck watch
  labcheck watch papaz-kacti Lab05_Q2.java --runs 100")]
pub struct Args {
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(Args { work }: Args) -> Result<ExitCode> {
    let ((_, path), machine) = (work.locate()?, work.grading.machine.machine()?);
    let look = || {
        std::thread::sleep(PAUSE);
        Submission::stamp(&path)
    };
    let mut checked = Submission::stamp(&path);
    // The first error is in the command. A later one may be a file that is half saved.
    let mut report = terminal::render(&work.mark(&machine)?.for_student());
    loop {
        // Not through `anstream`, which drops every code when colour is off.
        if std::io::stdout().is_terminal() {
            std::print!("\x1b[2J\x1b[H");
        }
        print(&format!("{report}\nSave a file to check again. Ctrl-C stops.\n"))?;
        let mut last = checked;
        while last == checked || last != look() {
            last = look();
        }
        checked = last;
        print("Checking...\n")?;
        report = match work.mark(&machine) {
            Ok(marks) => terminal::render(&marks.for_student()),
            Err(error) => format!("error: {}\n", text::inert(&text::printable(&error.to_string()))),
        };
    }
}
