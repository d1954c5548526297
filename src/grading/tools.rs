//! The checks that a library of unit tests or a linter decides. They are judged after all of a
//! submission's exercises have run, so that each tool starts once.

use std::collections::BTreeMap;

use super::{Settings, own_tests, settle, style, suite};
use crate::error::{Error, Result};
use crate::lab::{Check, Lab};
use crate::result::{ExerciseFindings, Status, Verdict};
use crate::runner::{Machine, Testers};
use crate::submission::{Source, Submission};

/// `sources` has each exercise's program by its name, if it was built.
pub fn judge(
    lab: &Lab,
    submission: &Submission,
    mut sources: BTreeMap<String, Option<Source>>,
    settings: &Settings,
    machine: &Machine,
    findings: &mut [ExerciseFindings],
) -> Result<()> {
    let needs_tool = |check: &Check| check.style().is_some() || check.runs_tests();
    let (mut testers, mut written) = (Testers::new(machine), vec![Vec::new(); findings.len()]);
    for ((exercise, found), written) in lab.exercises.iter().zip(&mut *findings).zip(&mut written) {
        let source = sources.remove(&exercise.name).flatten();
        let Some(source) = source.filter(|_| exercise.checks.iter().any(needs_tool)) else {
            continue;
        };
        suite::judge(
            &source.with_support(exercise),
            exercise,
            &mut testers,
            &settings.suites,
            found,
        )?;
        let tests = own_tests::judge((submission, &source), exercise, &mut testers, found)?;
        if source.language.has_source() {
            *written = source.files.into_iter().chain(tests).collect();
        }
    }
    drop(testers);
    style::judge(lab, &written, machine, findings)?;
    lab.exercises.iter().zip(findings).for_each(|(exercise, found)| settle(exercise, found));
    Ok(())
}

/// A missing tool is neither a zero nor a pass, so that error becomes the inner `Err`: a pending
/// verdict that says how to install the tool.
pub fn pending_without_tool<T>(outcome: Result<T>) -> Result<Result<T, Verdict>> {
    match outcome {
        Err(Error::MissingTool { tool, install }) => {
            let message = format!("{tool} was not found. Install it with: {install}");
            Ok(Err(Verdict::new(Status::Pending, message)))
        }
        outcome => outcome.map(Ok),
    }
}
