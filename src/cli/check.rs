//! `labcheck check`: marks one submission.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::options::{GradingArgs, open_for_marking};
use super::output::{CiArgs, OutputArgs};
use crate::error::{Doing, Error, Result};
use crate::grading::{self, Settings};
use crate::lab::{Lab, STARTER_FOLDER};
use crate::result::Marks;
use crate::runner::{Confinement, Machine};
use crate::submission::Submission;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck check
  labcheck check papaz-kacti Lab05_Q2.java
  labcheck check ics211-h07 H07.zip --json result.json")]
pub struct Args {
    #[command(flatten)]
    work: WorkArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

/// What to mark, and how.
#[derive(clap::Args)]
pub struct WorkArgs {
    /// A built-in lab's name, or a folder that holds a lab.toml [default: this starter's lab]
    #[arg(requires = "submission")]
    lab: Option<String>,
    /// A folder, a source file, an archive or an executable [default: this starter]
    submission: Option<PathBuf>,
    #[command(flatten)]
    pub grading: GradingArgs,
}

impl WorkArgs {
    /// The LAB and SUBMISSION arguments, as they were given or as a starter implies them.
    pub fn locate(&self) -> Result<(String, PathBuf)> {
        if let Some(given) = self.lab.clone().zip(self.submission.clone()) {
            return Ok(given);
        }
        let here = std::env::current_dir().doing("find the current folder")?;
        let is_starter = |folder: &Path| folder.join(STARTER_FOLDER).join("lab.toml").is_file();
        match here.ancestors().position(is_starter).map(|levels| "../".repeat(levels)) {
            Some(up) if up.is_empty() => Ok((STARTER_FOLDER.into(), ".".into())),
            Some(up) => Ok((format!("{up}{STARTER_FOLDER}"), up.into())),
            None => Err(Error::Usage(format!(
                "this folder is not in a starter: there is no {STARTER_FOLDER} folder here or \
                 above. Change to your assignment's folder, or name the lab and the work:\n    \
                 labcheck check papaz-kacti Lab05_Q2.java"
            ))),
        }
    }

    /// The settings for marking. Fails if the lab has a check that its reference never exercises.
    pub fn settings(&self, lab: &Lab, machine: &Machine) -> Result<Settings> {
        let settings = self.grading.settings(lab);
        for exercise in &lab.exercises {
            grading::require_exercised(exercise, lab.seed, &settings.answers, machine)?;
        }
        Ok(settings)
    }
}

/// `submission` was read from `path`.
pub fn mark(
    lab: &Lab,
    (path, submission): (&Path, &Submission),
    settings: &Settings,
    machine: &Machine,
) -> Result<Marks> {
    let findings = grading::examine(lab, submission, settings, machine)?;
    Ok(grading::mark(lab, &findings, &path.to_string_lossy()))
}

pub fn run(Args { work, output, ci }: Args) -> Result<ExitCode> {
    let ((lab, path), machine) = (work.locate()?, work.grading.machine.machine()?);
    let lacks_confinement =
        machine.confinement == Confinement::None && !work.grading.machine.unconfined;
    if ci.gradescope.is_some() && lacks_confinement {
        return Err(Error::Usage(
            "programs cannot be confined here, so one could read the lab or rewrite its results. \
             `labcheck doctor` says why. Run as root, or pass --unconfined."
                .into(),
        ));
    }
    let (lab, submission) = (open_for_marking(&lab)?, Submission::read(&path)?);
    let marks = mark(&lab, (&path, &submission), &work.settings(&lab, &machine)?, &machine)?;
    let status = output.write(&marks)?;
    ci.write(&marks.for_student(), &path).map(|()| status)
}
