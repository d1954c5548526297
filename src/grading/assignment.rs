//! A lab's exercises in turn, where one may fail because of another that it builds on.

use crate::error::Result;
use crate::lab::{BUILD, Exercise, Lab};
use crate::result::{ExerciseFindings, Kind, Status};

/// `examine_one` is given an exercise, and all those that share the submission with it.
pub fn each_exercise(
    lab: &Lab,
    mut examine_one: impl FnMut(&Exercise, &[Exercise]) -> Result<ExerciseFindings>,
) -> Result<Vec<ExerciseFindings>> {
    let mut exercises: Vec<ExerciseFindings> = Vec::new();
    for exercise in &lab.exercises {
        exercise.require_snapshots()?;
        let mut findings = examine_one(exercise, &lab.exercises)?;
        if let Some(base) = exercise.base.as_deref().filter(|_| fails_logic(exercise, &findings)) {
            let of_base = match exercises.iter().find(|earlier| earlier.name == base.name) {
                Some(earlier) => earlier.clone(),
                None => examine_one(&with_only_run_checks(base), &[])?,
            };
            name_likely_cause(base, &of_base, &mut findings);
        }
        exercises.push(findings);
    }
    Ok(exercises)
}

fn fails_logic(exercise: &Exercise, findings: &ExerciseFindings) -> bool {
    let failed = |id: &String| {
        findings.verdicts.get(id).is_some_and(|verdict| verdict.status == Status::Failed)
    };
    exercise.checks.iter().any(|check| check.kind == Kind::Logic && failed(&check.id))
}

/// The exercise with only its `build` check and the checks that runs decide.
fn with_only_run_checks(exercise: &Exercise) -> Exercise {
    let mut exercise = exercise.clone();
    exercise.checks.retain(|check| check.is_of_runs() || check.id == BUILD);
    exercise
}

fn name_likely_cause(base: &Exercise, of_base: &ExerciseFindings, findings: &mut ExerciseFindings) {
    if fails_logic(base, of_base) {
        let of_runs = findings.verdicts.values_mut().filter(|verdict| verdict.trial.is_some());
        of_runs.for_each(|verdict| {
            verdict.message += &format!(
                " The likely cause is your {}, which fails its own checks: mend that first.",
                base.title()
            );
        });
    }
}
