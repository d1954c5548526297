//! `labcheck judge`: referees a saved transcript.

use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use super::options::MachineArgs;
use super::output::OutputArgs;
use crate::error::{Doing, Error, Result};
use crate::grading;
use crate::lab::Lab;
use crate::text;

const MAX_TRANSCRIPT_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:
  labcheck judge papaz-kacti game.txt")]
pub struct Args {
    /// A built-in lab's name, or a folder that holds a lab.toml
    lab: String,
    /// One run, as a terminal showed it. `-` is standard input
    transcript: PathBuf,
    /// Which of an assignment's exercises
    #[arg(long, value_name = "NAME")]
    exercise: Option<String>,
    /// What was typed, if the transcript does not show it. Repeat it for more lines
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    input: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let lab = Lab::open(&args.lab)?;
    let (exercise, reading) =
        (lab.exercise(args.exercise.as_deref())?, format!("read {}", args.transcript.display()));
    let file: Box<dyn Read> = match args.transcript.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(&args.transcript).doing(&reading)?),
    };
    let mut bytes = Vec::new();
    if file.take(MAX_TRANSCRIPT_BYTES + 1).read_to_end(&mut bytes).doing(&reading)? as u64
        > MAX_TRANSCRIPT_BYTES
    {
        return Err(Error::Usage(format!(
            "a transcript can be at most {} MB",
            MAX_TRANSCRIPT_BYTES >> 20
        )));
    }
    let marks = grading::judge_saved(
        &lab,
        exercise,
        &text::decode(&bytes),
        args.input,
        &args.machine.machine()?,
    )?;
    args.output.write(&marks)
}
