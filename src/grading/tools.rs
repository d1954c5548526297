//! The checks that JUnit, Rust's test harness or a linter decides. They are judged after all of a
//! submission's exercises have run, so that each tool starts once.

use super::{own_tests, settle, style, suite};
use crate::error::{Error, Result};
use crate::lab::{BUILD, Check, Lab};
use crate::language::Language;
use crate::result::{ExerciseFindings, Status, Verdict};
use crate::runner::{Junit, Machine};
use crate::submission::{self, Submission};

pub fn judge(
    lab: &Lab,
    submission: &Submission,
    machine: &Machine,
    findings: &mut [ExerciseFindings],
) -> Result<()> {
    let needs_tool = |check: &Check| check.style().is_some() || check.runs_tests();
    let (mut junit, mut written) = (Junit::new(machine), vec![Vec::new(); findings.len()]);
    for ((exercise, found), written) in lab.exercises.iter().zip(&mut *findings).zip(&mut written) {
        let is_built = found.verdicts[BUILD].status == Status::Passed;
        if !is_built || !exercise.checks.iter().any(needs_tool) {
            continue;
        }
        let rivals = submission::find(submission, exercise, &lab.exercises).unwrap_or_default();
        let source = rivals.into_iter().find(|source| source.main() == found.files[0]);
        let source =
            source.ok_or_else(|| Error::Internal("the program was not found again".into()))?;
        suite::judge(&source, exercise, &mut junit, found)?;
        let tests = own_tests::judge((submission, &source), exercise, machine, &mut junit, found)?;
        if source.language != Language::Executable {
            *written = source.files.into_iter().chain(tests).collect();
        }
    }
    drop(junit);
    style::judge(lab, &written, machine, findings)?;
    lab.exercises.iter().zip(findings).for_each(|(exercise, found)| settle(exercise, found));
    Ok(())
}

/// A missing tool is neither a zero nor a pass: the inner error is the verdict that waits for it.
pub fn pending_without_tool<T>(outcome: Result<T>) -> Result<Result<T, Verdict>> {
    match outcome {
        Err(Error::MissingTool { tool, install }) => {
            let message = format!("{tool} was not found. Install it with: {install}");
            Ok(Err(Verdict::new(Status::Pending, message)))
        }
        outcome => outcome.map(Ok),
    }
}
