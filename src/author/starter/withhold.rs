//! The part of a lab that students may have. A file is kept only if it is known to be no answer.

use std::collections::BTreeMap;

use crate::calls::Contract;
use crate::error::{Error, Result};
use crate::grading::{self, DEFAULT_RUNS, Plan, Settings};
use crate::judge::exchange::Recording;
use crate::judge::protocol::Helper;
use crate::lab::{
    CallSpec, Case, Check, CheckSpec, Exercise, Lab, Recorded, Suite, with_each_test,
};
use crate::language::Language;
use crate::runner::Machine;
use crate::text;

/// These keep a starter far below the limits on a submission's size.
const MAX_RECORDED_RUNS: u32 = 1000;
const MAX_RECORDED_BYTES: usize = 16 << 20;

const HIDDEN: &str = "This check is hidden: your instructor will run it.";
const NEEDS_ANSWERS: &str = "It needs files that only your instructor has.";

/// The students' copy of the lab. In this language it has the whole lab's checks and points.
pub fn for_students(
    lab: &Lab,
    language: Language,
    machine: &Machine,
    notes: &mut Vec<String>,
) -> Result<Lab> {
    let settings = Settings::new(lab.seed, None);
    let exercises =
        lab.exercises.iter().map(|exercise| visible(exercise, language, &settings, machine));
    let mut copy = Lab { exercises: exercises.collect::<Result<_>>()?, ..lab.clone() };
    (copy.spec.task, copy.spec.reference, copy.files) = (None, None, BTreeMap::new());
    if lab
        .exercises
        .iter()
        .any(|exercise| exercise.spec.referee.iter().any(|r| r.program.is_some()))
    {
        notes.push("Students can read the lab's referee, which is in the starter.".into());
    }
    let withheld = copy.exercises.iter().flat_map(|exercise| &exercise.spec.check);
    let withheld = withheld.filter(|check| check.withheld.is_some() && check.applies_to(language));
    let calls = copy.exercises.iter().flat_map(|exercise| exercise.spec.calls.iter().flatten());
    let calls = calls.filter(|(_, call)| call.withheld.is_some()).map(|(id, _)| id);
    let results = lab
        .exercises
        .iter()
        .flat_map(|it| &it.checks)
        .filter(|it| it.hidden && it.result().is_some());
    let ids: Vec<&String> =
        withheld.map(|check| &check.id).chain(calls).chain(results.map(|it| &it.id)).collect();
    if !ids.is_empty() {
        let ids = text::clip(&text::list(ids, "and"), 300);
        notes.push(format!("These are hidden or need an answer, so only you can run them: {ids}."));
    }
    Ok(copy)
}

fn visible(
    whole: &Exercise,
    language: Language,
    settings: &Settings,
    machine: &Machine,
) -> Result<Exercise> {
    let mut exercise = whole.clone();
    exercise.recorded = Some(record(whole, language, settings, machine)?);
    if let Some(contract) = &whole.contract {
        let recording = Some(crate::author::calls::record(whole, contract, settings, machine)?);
        exercise.contract = Some(Contract { recording, ..Contract::clone(contract) }.into());
        exercise.spec.calls.iter_mut().flat_map(|calls| calls.values_mut()).for_each(withhold_call);
    }
    let base = whole.base.as_deref().filter(|base| base.languages().contains(&language));
    exercise.base =
        base.map(|base| visible(base, language, settings, machine).map(Box::new)).transpose()?;

    let (hidden, shown) = exercise.cases.into_iter().partition(|case| case.spec.hidden);
    let (hidden, spec): (Vec<Case>, _) = (hidden, &mut exercise.spec);
    exercise.cases = shown;
    spec.check = with_each_test(&spec.check, &whole.files);
    for result in spec.results.values_mut().filter(|it| it.hidden) {
        (result.hidden, result.hint, result.withheld) = (false, None, Some(HIDDEN.into()));
    }
    let is_gone = |id: &String| hidden.iter().any(|case| case.name == *id);
    // A hidden case becomes a check that comes last, and so can no longer be needed.
    exercise.cases.iter_mut().for_each(|case| case.spec.needs.retain(|id| !is_gone(id)));
    for check in &mut spec.check {
        check.needs.retain(|id| !is_gone(id));
        withhold(check);
    }
    let of_hidden = whole.checks.iter().filter(|check| check.case().is_some_and(is_gone));
    spec.check.extend(of_hidden.map(|check| CheckSpec {
        id: check.id.clone(),
        title: check.title.clone(),
        points: check.points,
        withheld: Some(HIDDEN.into()),
        ..CheckSpec::default()
    }));

    // The first language is the one that is assumed when no program is found.
    spec.languages = whole.languages();
    spec.languages.sort_by_key(|other| *other != language);
    // A built-in reference is in every labcheck, and lets a failing input shrink.
    spec.reference.take_if(|name| !name.starts_with("builtin:"));
    spec.task = None;
    spec.skeleton.clear();
    for tests in spec.tests.values_mut() {
        (tests.correct, tests.faulty) = Default::default();
    }
    let drivers = spec.driver.values().flat_map(|driver| driver.files());
    let referee = spec.referee.as_ref().and_then(|referee| referee.program.as_ref());
    let helper = referee.and_then(|name| Helper::path_beside(name));
    let kept: Vec<&String> = drivers
        .chain(referee)
        .chain(&helper)
        .chain(spec.check.iter().flat_map(|check| check.style.as_ref()?.config.as_ref()))
        .chain(spec.check.iter().flat_map(|check| &check.suite).flat_map(Suite::files))
        .chain(&spec.program.support)
        .chain(&spec.program.data)
        .chain(exercise.cases.iter().flat_map(|case| &case.spec.files))
        .collect();
    let is_in = |path: &str, name: &str| {
        format!("{path}/").starts_with(&format!("{}/", name.trim_end_matches('/')))
    };
    exercise.files.retain(|path, _| kept.iter().any(|name| is_in(path, name)));
    let is_reference = |path: &&String| whole.spec.reference.iter().any(|name| is_in(path, name));
    // A reference's folder may well hold copies of what the course supplies.
    let is_supplied = |path: &&String| {
        spec.program.support.contains(path)
            || spec.driver.values().any(|driver| driver.files().any(|name| name == *path))
    };
    let is_program = |path: &&String| spec.language_of(path).is_some();
    if let Some(path) = exercise
        .files
        .keys()
        .filter(is_reference)
        .filter(is_program)
        .find(|path| !is_supplied(path))
    {
        return Err(Error::Lab(format!(
            "{path} is part of the reference, but the checks of {} need it too, so a starter \
             would give it away. Keep the two in files of their own.",
            whole.name
        )));
    }
    Ok(exercise)
}

/// Drops `examples`, `valid`, `values` and `skip`, which the recorded calls replace. A hidden check
/// is withheld.
fn withhold_call(call: &mut CallSpec) {
    let CallSpec { title, points, hint, hidden, .. } = std::mem::take(call);
    let (hint, withheld) = if hidden { (None, Some(HIDDEN.into())) } else { (hint, None) };
    *call = CallSpec { title, points, hint, withheld, ..CallSpec::default() };
}

fn withhold(check: &mut CheckSpec) {
    if check.hidden {
        (check.source, check.style, check.hint) = (None, None, None);
        // The suite is emptied and not removed, since it shows that the work needs no `main`. Its
        // file gave the check its language, so that is written out first.
        check.languages = check.own_languages();
        check.suite = check.suite.take().map(|_| Suite::default());
        // What a pattern looks for is an answer.
        let patterns = check.compare.iter_mut().flat_map(|compare| &mut compare.patterns);
        patterns.for_each(String::clear);
    }
    let reason = if check.hidden {
        Some(HIDDEN)
    } else {
        check.tests.filter(|demand| demand.needs_versions()).map(|_| NEEDS_ANSWERS)
    };
    if let Some(reason) = reason {
        (check.withheld, check.hidden, check.tests) = (Some(reason.into()), false, None);
    }
}

/// The reference's output on the generated inputs, if a check that students see needs it.
fn record(
    exercise: &Exercise,
    language: Language,
    settings: &Settings,
    machine: &Machine,
) -> Result<Vec<Recorded>> {
    let mut recorded = Vec::new();
    if !exercise.checks.iter().any(|check: &Check| exercise.needs_reference(check) && !check.hidden)
    {
        return Ok(recorded);
    }
    let mut unused = Recording(Vec::new());
    let bench = grading::bench(exercise, language, &mut unused, settings, machine)?;
    let mut plan = Plan::new(bench, settings.seed)?;
    let mut bytes = 0;
    let generated = 0..exercise.spec.runs.unwrap_or(DEFAULT_RUNS).min(MAX_RECORDED_RUNS) as usize;
    let generated: Vec<_> = generated.map(|index| plan.trial(index)).collect::<Result<_>>()?;
    for trial in generated.into_iter().chain(plan.boundaries()) {
        if bytes >= MAX_RECORDED_BYTES {
            break;
        }
        let expected = settings.answers.expected(exercise, machine, &trial)?;
        let run = Recorded { trial, output: expected.output, exit: expected.exit };
        bytes += run.to_file().len();
        recorded.push(run);
    }
    Ok(recorded)
}
