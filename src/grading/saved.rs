//! Judges a run that happened earlier, from its transcript alone.

use super::conclude::Conclusion;
use super::{Plan, Settings, bench};
use crate::error::{Error, Result};
use crate::judge::Trial;
use crate::judge::exchange::Recording;
use crate::judge::wording::WordingJudge;
use crate::lab::{Exercise, Lab};
use crate::result::{ExerciseFindings, Findings, Kind, Marks, Status};
use crate::runner::Machine;

/// `input` is what was typed. If it is empty, the typed lines are read from the transcript, after
/// the lab's prompts.
pub fn judge_saved(
    lab: &Lab,
    exercise: &Exercise,
    saved: &str,
    input: Vec<String>,
    machine: &Machine,
) -> Result<Marks> {
    let name = &exercise.name;
    if !exercise.spec.driver.is_empty() {
        return Err(Error::Usage(format!(
            "{name} is a class, so it has no transcript to judge. Use `labcheck check`."
        )));
    }
    if exercise.spec.has_results() {
        return Err(Error::Usage(format!(
            "{name} has free wording, which is read from many runs together, so one transcript \
             cannot be judged. Use `labcheck check`."
        )));
    }
    let (output, typed) = without_typing(exercise, saved)?;
    let script = if input.is_empty() { typed } else { input };
    if script.is_empty() && exercise.spec.referee.is_none() {
        return Err(Error::Usage(
            "the transcript does not show what was typed. Give it with --input.".into(),
        ));
    }
    let case = exercise.cases.iter().find(|case| {
        exercise.spec.referee.is_none() && exercise.spec.generate.is_none() && case.input == script
    });
    let trial = case.map_or(Trial { script, ..Trial::default() }, |case| case.trial());

    let (mut recording, settings, language) =
        (Recording(output.into()), Settings::new(lab.seed, None), exercise.languages()[0]);
    let mut plan =
        Plan::new(bench(exercise, language, &mut recording, &settings, machine)?, lab.seed)?;
    let outcome = plan.judge(&trial, 0)?;
    if outcome.faults.is_empty() && outcome.said.passed.is_empty() {
        return Err(Error::Usage(format!(
            "no case of {name} has this input, so there is nothing to compare with"
        )));
    }
    plan.shrinks = false;
    let mut found = ExerciseFindings::new(name, language);
    Conclusion::of(&mut plan)?.write(&plan, &[], &mut found);
    found.attention.retain(|_| outcome.said.unreadable || !outcome.followed);
    found.verdicts.values_mut().for_each(|verdict| verdict.trial = None);

    // One run cannot speak to the other checks, so they are not in the result.
    let mut exercise = exercise.clone();
    exercise.checks.retain(|check| {
        let is_judged = |verdict: &crate::result::Verdict| {
            matches!(verdict.status, Status::Failed | Status::Skipped) || verdict.message.is_empty()
        };
        let is_this_case = check.case().is_none() || check.case() == trial.case.as_ref();
        check.kind != Kind::Chance
            && is_this_case
            && found.verdicts.get(&check.id).is_some_and(is_judged)
    });
    let mut lab = Lab { exercises: vec![exercise], own_checks: Vec::new(), ..lab.clone() };
    lab.spec.rubric.clear();
    let findings = Findings { seed: lab.seed, exercises: vec![found], ..Findings::default() };
    Ok(super::mark(&lab, &findings, ""))
}

/// The output alone, and the lines that a terminal showed after each prompt.
fn without_typing(exercise: &Exercise, saved: &str) -> Result<(String, Vec<String>)> {
    let wording =
        exercise.spec.wording.as_ref().map(WordingJudge::new).transpose().map_err(Error::Lab)?;
    let (mut output, mut typed, mut lines) = (String::new(), Vec::new(), saved.lines());
    while let Some(line) = lines.next() {
        let after = wording.as_ref().and_then(|wording| wording.typed_after_prompt(line));
        output += line.trim_end().strip_suffix(after.unwrap_or("")).unwrap_or(line);
        output.push('\n');
        typed.extend(
            after
                .and_then(|after| if after.is_empty() { lines.next() } else { Some(after) })
                .map(String::from),
        );
    }
    Ok((output, typed))
}
