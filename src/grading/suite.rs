//! The verdicts of a course's own tests on a student's work.
//!
//! A test that cannot be compiled, or that skips itself, may be the lab's fault. So before that is
//! charged, the reference must pass it. With no reference, what is in doubt waits for a person.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::reference::lab_source;
use super::tools::pending_without_tool;
use crate::error::{Error, Result};
use crate::judge::unit_test::{TestEnding, TestRun};
use crate::lab::{Check, Exercise, Suite};
use crate::result::{A_PERSON_WILL_MARK, ExerciseFindings, Status, Verdict};
use crate::runner::{SuiteJob, SuiteRuns, Testers};
use crate::submission::Source;
use crate::text::{self, count};

const MAX_SHOWN_TESTS: usize = 4;

/// How the reference does in each test file, so that a class runs it once.
#[derive(Default)]
pub struct ReferenceRuns(Mutex<BTreeMap<String, Option<Vec<TestRun>>>>);

pub fn judge(
    source: &Source,
    exercise: &Exercise,
    testers: &mut Testers,
    known: &ReferenceRuns,
    findings: &mut ExerciseFindings,
) -> Result<()> {
    for (whole, checks) in by_file(exercise, source) {
        let job = SuiteJob { suite: &whole, source, exercise };
        let runs = pending_without_tool(run(job, testers))?;
        let is_doubtful = |run: &TestRun| run.ending.may_be_the_labs() || run.name.is_empty();
        let are_all_there =
            |runs| checks.iter().all(|(_, suite)| require_named(suite, runs).is_ok());
        let reference = match &runs {
            Ok(Ok(runs)) if !runs.iter().any(is_doubtful) && are_all_there(runs) => None,
            Ok(_) => known.of(&whole, exercise, testers)?,
            Err(_) => None,
        };
        for (check, suite) in checks {
            let verdict = match &runs {
                Ok(Ok(runs)) => verdict(job, suite, runs, reference.as_deref())?,
                Ok(Err(why)) => {
                    pending_verdict(format!("{} cannot be used: {why}.", name_of(suite)))
                }
                Err(pending) => pending.clone(),
            };
            let why =
                verdict.message.strip_suffix(&format!(" {A_PERSON_WILL_MARK}")).map(String::from);
            findings.attention.extend(why.filter(|why| !findings.attention.contains(why)));
            findings.verdicts.insert(check.id.clone(), verdict);
        }
    }
    Ok(())
}

/// Refuses a lab whose reference fails one of its tests, or that names a test that is not there.
/// Gives how many tests the reference passes, if the lab has one that they can be run on.
pub fn require_passed(exercise: &Exercise, testers: &mut Testers) -> Result<u64> {
    let mut passed = 0;
    let Some(source) = reference_source(exercise)? else { return Ok(passed) };
    for (whole, checks) in by_file(exercise, &source) {
        let runs = reference_runs(SuiteJob { suite: &whole, source: &source, exercise }, testers)?;
        for (_, suite) in &checks {
            require_sound(suite, &runs)?;
        }
        let is_marked = |run: &&TestRun| checks.iter().any(|(_, suite)| decides(suite, run));
        let marked = runs.iter().filter(is_marked);
        passed += marked.filter(|run| run.ending == TestEnding::Passed).count() as u64;
    }
    Ok(passed)
}

/// Each test file with all of its helpers, and the checks that it decides.
fn by_file<'a>(
    exercise: &'a Exercise,
    source: &Source,
) -> Vec<(Suite, Vec<(&'a Check, &'a Suite)>)> {
    let checks = exercise.checks.iter().filter(|it| it.applies_to(source.language));
    let checks = checks.filter(|check| check.withheld.is_none());
    let checks: Vec<_> = checks.filter_map(|check| Some((check, check.suite()?))).collect();
    let with_checks = |whole: Suite| {
        let own =
            checks.iter().filter(|(_, suite)| suite.shares_run_with(&whole)).copied().collect();
        (whole, own)
    };
    Suite::merged(checks.iter().map(|(_, suite)| *suite)).into_iter().map(with_checks).collect()
}

fn run(job: SuiteJob, testers: &mut Testers) -> Result<SuiteRuns> {
    let mut runs = job.source.language.profile().run_suite(testers, job)?;
    runs.iter_mut().flatten().for_each(|run| run.file = name_of(job.suite).into());
    Ok(runs)
}

fn name_of(suite: &Suite) -> &str {
    text::file_name(&suite.file)
}

fn reference_source(exercise: &Exercise) -> Result<Option<Source>> {
    let has_suite = exercise.checks.iter().any(|check| check.suite().is_some());
    let name =
        exercise.spec.reference.as_ref().filter(|it| has_suite && !it.starts_with("builtin:"));
    name.map(|name| lab_source(exercise, "reference", name)).transpose()
}

fn reference_runs(job: SuiteJob, testers: &mut Testers) -> Result<Vec<TestRun>> {
    let (mut source, file) = (job.source.clone(), &job.suite.file);
    match testers.machine.build_for_lab(&source, job.exercise)? {
        Ok(built) => source.keep_only(built.files),
        Err(unbuilt) => {
            let why = format!("{}\n{}", unbuilt.message, unbuilt.printed);
            return Err(Error::Lab(format!("the reference cannot be built.\n{}", why.trim())));
        }
    }
    run(SuiteJob { source: &source, ..job }, testers)?
        .map_err(|why| Error::Lab(format!("{file} cannot be used with the reference: {why}")))
}

impl ReferenceRuns {
    fn of(
        &self,
        suite: &Suite,
        exercise: &Exercise,
        testers: &mut Testers,
    ) -> Result<Option<Vec<TestRun>>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = format!("{}/{}/{}", exercise.name, suite.file, suite.run_disabled);
        if !known.contains_key(&key) {
            let source = reference_source(exercise)?;
            let source = source.filter(|source| Some(source.language) == suite.language());
            let run = |source| reference_runs(SuiteJob { suite, source, exercise }, testers);
            known.insert(key.clone(), source.as_ref().map(run).transpose()?);
        }
        Ok(known[&key].clone())
    }
}

/// Whether this run counts for the check that has this `suite`. A run with no name stands for the
/// whole file, as when it cannot be imported, and so counts for every check.
fn decides(suite: &Suite, run: &TestRun) -> bool {
    suite.only.is_empty()
        || run.name.is_empty()
        || suite.only.iter().any(|it| is_name_of(suite, it, run))
}

/// Whether `name`, from the lab's `only`, is this run's test. It may start with the test's classes.
/// In Java a run's name lacks the outermost class, so the file's stem is put before it.
fn is_name_of(suite: &Suite, name: &str, run: &TestRun) -> bool {
    let full = format!(".{}.{}", text::file_stem(&suite.file), run.name);
    full.ends_with(&format!(".{}", name.replace("::", ".")))
}

fn require_named(suite: &Suite, all: &[TestRun]) -> Result<()> {
    match suite.only.iter().find(|name| !all.iter().any(|run| is_name_of(suite, name, run))) {
        Some(name) => {
            let bare = all.iter().filter_map(|run| run.name.rsplit('.').next());
            let hint = text::did_you_mean(name, bare);
            Err(Error::Lab(format!("{} has no test `{name}`{hint}", suite.file)))
        }
        None if all.is_empty() => Err(Error::Lab(format!("no test is found in {}", suite.file))),
        None => Ok(()),
    }
}

/// Refuses the lab if the reference, whose `runs` these are, fails a test of this check or passes
/// none.
fn require_sound(suite: &Suite, runs: &[TestRun]) -> Result<()> {
    let own: Vec<&TestRun> = runs.iter().filter(|run| decides(suite, run)).collect();
    let failed: Vec<String> = (own.iter().filter(|run| run.ending.is_failure()))
        .map(|run| format!("  {}", run.for_author()))
        .collect();
    if let Some(why) = lacking_library(suite, runs).filter(|_| !failed.is_empty()) {
        return Err(Error::Lab(format!("{why} Name its jar, wheel or source in `helpers`.")));
    } else if !failed.is_empty() {
        let (tests, shown) =
            (count(failed.len() as u64, "test"), failed.len().min(MAX_SHOWN_TESTS));
        let shown = failed[..shown].join("\n");
        return Err(Error::Lab(format!("the reference fails {tests} of {}:\n{shown}", suite.file)));
    }
    require_named(suite, runs)?;
    match own.iter().any(|run| run.ending == TestEnding::Passed) {
        true => Ok(()),
        false => Err(Error::Lab(format!(
            "every test of a check is skipped in {}, so any program would pass it: {}",
            suite.file,
            text::list(own.iter().map(|run| &run.name), "and")
        ))),
    }
}

fn lacking_library(suite: &Suite, runs: &[TestRun]) -> Option<String> {
    let library = &runs.iter().find(|run| !run.library.is_empty())?.library;
    Some(format!(
        "{} needs `{library}`, which is neither installed nor in the lab.",
        name_of(suite)
    ))
}

fn pending_verdict(why: String) -> Verdict {
    Verdict::new(Status::Pending, why + " " + A_PERSON_WILL_MARK)
}

/// A failure for each test that the reference passes and that has no run for the student, as when
/// its class was cut for not compiling.
fn absent_tests(all: &[TestRun], reference: &[TestRun]) -> Vec<TestRun> {
    let is_absent =
        |its: &&TestRun| all.iter().all(|run| run.name != its.name && !run.name.is_empty());
    let cause = all.iter().find(|run| run.ending == TestEnding::Missing);
    let message = cause.map_or("It cannot be set up with your code", |run| &run.message);
    let failure = |its: &TestRun| TestRun {
        message: message.into(),
        ending: TestEnding::Missing,
        ..its.clone()
    };
    let passed = reference.iter().filter(|its| its.ending == TestEnding::Passed);
    passed.filter(is_absent).map(failure).collect()
}

fn verdict(
    job: SuiteJob,
    suite: &Suite,
    all: &[TestRun],
    reference: Option<&[TestRun]>,
) -> Result<Verdict> {
    let file = name_of(suite);
    if let Some(reference) = reference {
        match (require_sound(suite, reference), lacking_library(suite, reference)) {
            (Err(_), Some(why)) => return Ok(pending_verdict(why)),
            (sound, _) => sound?,
        }
    }
    let is_skipped_for_all = |run: &TestRun| {
        let same = reference.into_iter().flatten().find(|its| its.name == run.name);
        run.ending == TestEnding::Disabled
            || same.is_some_and(|its| its.ending != TestEnding::Passed)
    };
    let absent = absent_tests(all, reference.unwrap_or_default());
    let own =
        all.iter().chain(&absent).filter(|run| decides(suite, run) && !is_skipped_for_all(run));
    let (passed, unpassed): (Vec<&TestRun>, Vec<_>) =
        own.partition(|run| run.ending == TestEnding::Passed);
    // A crash may well follow from the library that another test was seen to lack.
    let lacks_library = all.iter().any(|run| !run.library.is_empty());
    let is_in_doubt = |run: &&TestRun| {
        reference.is_none()
            && (matches!(run.ending, TestEnding::Unsure | TestEnding::Skipped)
                || lacks_library && run.ending == TestEnding::Crashed)
    };
    let (doubtful, failed): (Vec<&TestRun>, Vec<_>) = unpassed.into_iter().partition(is_in_doubt);
    if let Some(first) = failed.first() {
        let (cause, message) = match first.name.as_str() {
            "" => (format!("{file} cannot start"), format!("No test of {file} can start.")),
            name => {
                let (failed, of) = (failed.len(), failed.len() + passed.len() + doubtful.len());
                let message = match of {
                    1 => format!("Your code fails the test {name} of {file}."),
                    _ => format!("Your code fails {failed} of {of} tests of {file}."),
                };
                (format!("{name} fails"), message)
            }
        };
        let advice = explain_crash(first, suite).map_or(String::new(), |it| format!(" {it}"));
        let message = message + &advice;
        let files = job.files();
        let shown = failed.iter().take(MAX_SHOWN_TESTS).map(|run| run.evidence_of_suite(&files));
        return Ok(Verdict::failed(cause, message).with(shown));
    }
    if let Some(run) = doubtful.first() {
        let why = text::clip(run.message.trim_end_matches('.'), 240);
        let or = match run.library.as_str() {
            "" => String::new(),
            library => format!(" Perhaps `{library}` is a library that the lab lacks."),
        };
        return Ok(pending_verdict(format!("A test of {file} could not be run: {why}.{or}")));
    }
    if let (Err(_), Some(why)) = (require_named(suite, all), lacking_library(suite, all)) {
        return Ok(pending_verdict(why));
    }
    require_named(suite, all)?;
    Ok(match passed.is_empty() {
        true => pending_verdict(format!("Every test of this check is turned off in {file}.")),
        false => Verdict::passed(),
    })
}

/// The message of a test that crashed starts with the exception's class.
fn explain_crash(run: &TestRun, suite: &Suite) -> Option<&'static str> {
    let (class, detail) = run.message.split_once(':').unwrap_or((&run.message, ""));
    let language = suite.language().filter(|_| run.ending == TestEnding::Crashed)?;
    language.profile().explain_crash(class.rsplit('.').next()?.trim(), detail.trim())
}
