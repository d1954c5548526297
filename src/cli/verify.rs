//! `labcheck verify`: tests the lab itself.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use super::options::GradingArgs;
use super::output::print_lab_text;
use crate::author::verify::{Options, Step, verify};
use crate::error::Result;
use crate::lab::Lab;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Example:
  labcheck verify average")]
pub struct Args {
    /// A built-in lab's name, or a folder that holds a lab.toml
    lab: String,
    /// Solutions filed as VERDICT/NAME or EXERCISE/VERDICT/NAME [default: the lab's solutions/]
    #[arg(long, value_name = "FOLDER")]
    solutions: Option<PathBuf>,
    /// Leave out the mutants, which take the longest
    #[arg(long)]
    no_mutants: bool,
    /// How many programs to mark at once [default: one for each processor]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    grading: GradingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (lab, machine) = (Lab::open(&args.lab)?, args.grading.machine.machine()?);
    let settings = args.grading.settings(&lab);
    let options = Options {
        runs: settings.runs,
        seed: settings.seed,
        jobs: args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        solutions: args.solutions.as_deref(),
        mutates: !args.no_mutants,
    };
    let mut faults = 0;
    for exercise in &lab.exercises {
        print_lab_text(&format!("{}\n", exercise.name))?;
        verify(&lab, exercise, &options, &machine, &mut |name, step| {
            faults += step.faults.len() as u64;
            print_lab_text(&render(name, step))
        })?;
    }
    print_lab_text(&match faults {
        0 => format!("No fault was found in {}.\n", lab.name),
        _ => format!("{} has {}.\n", lab.name, text::count(faults, "fault")),
    })?;
    Ok(ExitCode::from(u8::from(faults > 0)))
}

fn render(name: &str, Step { summary, skipped, faults, notes }: Step) -> String {
    let status = match (skipped, faults.is_empty()) {
        (true, _) => "skipped",
        (_, true) => "ok",
        _ => "FAULT",
    };
    let details =
        faults.iter().chain(&notes).map(|it| format!("\n{}\n", textwrap::indent(it, "    ")));
    let details: String = details.collect();
    let gap = if details.is_empty() { "" } else { "\n" };
    format!("  {status:<9}{name}: {summary}\n{details}{gap}")
}
