//! Runs the accepted submissions on the lab, which times them and shows whether the lab is fair.

use std::time::Instant;

use super::programs::Solution;
use crate::error::{Error, Result};
use crate::grading::{self, describe_ending, play};
use crate::judge::compare::Comparer;
use crate::lab::Exercise;
use crate::result::Way;
use crate::runner::Machine;
use crate::submission::Submission;
use crate::text;

pub enum Outcome {
    /// With the seconds of its slowest run, and of all.
    Passed {
        slowest: f64,
        total: f64,
    },
    /// Its output for this case differs from the answer file.
    Differs(String),
    /// It crashes or reaches a limit, as the sentence says.
    Stops(String),
    Unbuilt(String),
    /// This tool is not installed.
    Untried(String),
}

/// Stops at the first case that it fails.
pub fn attempt(solution: &Solution, exercise: &Exercise, machine: &Machine) -> Result<Outcome> {
    let mut submission = Submission::default();
    for (path, bytes) in &solution.files {
        submission.add(path, &mut &bytes[..], false);
    }
    let mut program = match grading::prepare(exercise, &[], &submission, machine) {
        Err(Error::MissingTool { tool, .. }) => return Ok(Outcome::Untried(tool)),
        prepared => match prepared?.program {
            Ok(program) => program,
            Err(verdict) => {
                let why = verdict.message.split_inclusive(". ").next().unwrap_or_default();
                let why = why.lines().next().unwrap_or_default().trim();
                return Ok(Outcome::Unbuilt(text::sentence(&text::clip(why, 200))));
            }
        },
    };
    // Only the plain way may fail a student, so its time is the one that counts.
    program.switch(Way::Plain);
    let (mut slowest, mut total) = (0.0, 0.0);
    for case in &exercise.cases {
        let started = Instant::now();
        let run = play(&mut *program, exercise, &case.trial())?;
        let seconds = started.elapsed().as_secs_f64();
        (slowest, total) = (seconds.max(slowest), total + seconds);
        if let Some(why) = describe_ending(&run, exercise) {
            return Ok(Outcome::Stops(format!("`{}`. {why}", case.name)));
        }
        let rules = case.spec.compare.as_ref().unwrap_or(&exercise.spec.compare);
        let comparer = Comparer::new(rules).map_err(Error::Lab)?;
        if case.snapshots.values().any(|it| comparer.compare(&it.printout(), &run).is_some()) {
            return Ok(Outcome::Differs(case.name.clone()));
        }
    }
    Ok(Outcome::Passed { slowest, total })
}
