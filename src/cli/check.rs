//! `labcheck check`: marks one submission.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use super::options::GradingArgs;
use super::output::OutputArgs;
use crate::error::Result;
use crate::grading;
use crate::lab::Lab;
use crate::submission::Submission;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck check papaz-kacti Lab05_Q2.java
  labcheck check ics211-h07 H07.zip --json result.json")]
pub struct Args {
    /// A built-in lab's name, or a folder that holds a lab.toml
    lab: String,
    /// A folder, a source file, an archive or an executable
    submission: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    grading: GradingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let lab = Lab::open(&args.lab)?;
    let submission = Submission::read(&args.submission)?;
    let machine = args.grading.machine.machine()?;
    let findings = grading::examine(&lab, &submission, &args.grading.settings(&lab), &machine)?;
    let path = args.submission.to_string_lossy();
    args.output.write(&grading::mark(&lab, &findings, &path, &BTreeMap::new()))
}
