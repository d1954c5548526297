//! `labcheck watch`: marks one submission again each time it is saved.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::check::{WorkArgs, mark};
use super::options::open_for_marking;
use super::output::print;
use crate::error::Result;
use crate::grading::{Retry, Settings};
use crate::report::progress::Progress;
use crate::report::terminal;
use crate::result::{CheckMark, Marks, Status};
use crate::runner::Machine;
use crate::submission::Submission;
use crate::text;

/// The files are polled, which works on every system, and on shared and network drives that send no
/// change events.
const MIN_PAUSE: Duration = Duration::from_millis(20);
/// The pause is this many times as long as the last poll took, so that watching stays cheap.
const PAUSE_TO_POLL_RATIO: u32 = 20;
const MAX_PAUSE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck watch
  labcheck watch papaz-kacti Lab05_Q2.java --runs 100")]
pub struct Args {
    #[command(flatten)]
    work: WorkArgs,
}

/// What lasts from one save to the next.
struct Watcher {
    /// The lab's `Debug` text, and the settings that were made for it. They hold the built
    /// reference, so they are reused until the lab changes.
    settings: Option<(String, Settings)>,
    failed: Vec<CheckMark>,
    progress: Progress,
    work: WorkArgs,
    machine: Machine,
}

impl Watcher {
    fn mark(&mut self) -> Result<Marks> {
        let (lab, path) = self.work.locate()?;
        let (lab, submission) = (open_for_marking(&lab)?, Submission::read(&path)?);
        let (now, mut failed) = (format!("{lab:?}"), std::mem::take(&mut self.failed));
        let mut settings = match self.settings.take().filter(|(before, _)| *before == now) {
            Some((_, settings)) => settings,
            None => {
                failed.clear();
                self.work.settings(&lab, &self.machine)?
            }
        };
        settings.retry = Some(Retry { failed, tell: print_still_failing });
        let marks = mark(&lab, (&path, &submission), &settings, &self.machine)?.for_student();
        self.settings = Some((now, settings));
        let is_shown = |it: &&CheckMark| it.verdict.status == Status::Failed && !it.hidden;
        self.failed = marks.checks.iter().filter(is_shown).cloned().collect();
        Ok(marks)
    }

    fn report(&mut self) -> Result<String> {
        let marks = self.mark()?;
        Ok(terminal::render(&marks) + &self.progress.after(&marks))
    }
}

fn print_still_failing(check: &CheckMark) {
    // If this cannot be printed, the report that follows cannot be either, and says so.
    let _ = print(&format!("\n{}\nChecking the rest...\n", terminal::still_fails(check)));
}

/// Returns once the files have changed, and have then stayed as they are for a moment.
fn next_save(path: &Path, checked: u64) -> u64 {
    let (mut last, mut pause) = (checked, MIN_PAUSE);
    loop {
        std::thread::sleep(pause);
        let (started, now) = (Instant::now(), Submission::stamp(path));
        if now == last && now != checked {
            return now;
        }
        (last, pause) =
            (now, (started.elapsed() * PAUSE_TO_POLL_RATIO).clamp(MIN_PAUSE, MAX_PAUSE));
    }
}

pub fn run(Args { work }: Args) -> Result<ExitCode> {
    let ((_, path), mut machine) = (work.locate()?, work.grading.machine.machine()?);
    machine.expects_more = true;
    let (settings, failed, progress) = Default::default();
    let mut watcher = Watcher { settings, failed, progress, work, machine };
    let mut checked = Submission::stamp(&path);
    // An error on the first marking means that the command is wrong, and ends it. A later one may
    // come from a half-saved file, so it is only shown.
    let mut report = watcher.report()?;
    loop {
        // Not through `anstream`, which drops every code when colour is off.
        if std::io::stdout().is_terminal() {
            std::print!("\x1b[2J\x1b[H");
        }
        print(&format!("{report}\nSave a file to check again. Ctrl-C stops.\n"))?;
        checked = next_save(&path, checked);
        print("Checking...\n")?;
        report = watcher.report().unwrap_or_else(|error| {
            format!("error: {}\n", text::defuse_ci_commands(&text::printable(&error.to_string())))
        });
    }
}
