//! The verdicts of an instructor's JUnit tests on a student's classes.

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::judge::unit_test::{TestEnding, TestRun};
use crate::lab::{Exercise, Suite};
use crate::result::{ExerciseFindings, Status, Verdict};
use crate::runner::java::Junit;
use crate::submission::Source;
use crate::text::{self, count};

const MOST_SHOWN: usize = 4;

pub fn judge(
    source: &Source,
    exercise: &Exercise,
    junit: &mut Junit,
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let checks = exercise.checks.iter().filter(|check| check.applies_to(source.language));
    let suites: Vec<_> = checks.filter_map(|check| Some((&check.id, check.suite()?))).collect();
    for file in suites.iter().map(|(_, suite)| &suite.file).collect::<BTreeSet<_>>() {
        let files = [(text::file_name(file).to_string(), exercise.text(file))];
        let tried =
            super::tools::pending_without_tool(junit.try_out(source, exercise, &files, &[]))?;
        let tried = match tried {
            Ok(Ok(tried)) => Ok(tried),
            // The lab's driver compiles with the same classes, so the fault may be the suite's.
            Ok(Err(unbuilt)) => {
                let message = format!("{} does not compile with these classes.", files[0].0);
                findings.attention.push(message.clone());
                Err(Verdict::new(Status::Pending, message + " A person will mark this.")
                    .with(super::examine::compiler_says(&unbuilt.printed)))
            }
            Err(pending) => Err(pending),
        };
        for (id, suite) in suites.iter().filter(|(_, suite)| suite.file == *file) {
            let verdict = match &tried {
                Ok(tried) => verdict(suite, &tried.own, &files)?,
                Err(pending) => pending.clone(),
            };
            findings.verdicts.insert(id.to_string(), verdict);
        }
    }
    Ok(())
}

fn verdict(suite: &Suite, all: &[TestRun], files: &[(String, String)]) -> Result<Verdict> {
    // A failure around the tests, as in `@BeforeAll`, has the class's name.
    let is_around = |run: &TestRun| run.name == text::file_stem(&suite.file);
    let decides =
        |run: &&TestRun| suite.only.is_empty() || suite.only.contains(&run.name) || is_around(run);
    let failed: Vec<&TestRun> =
        all.iter().filter(decides).filter(|run| run.ending != TestEnding::Passed).collect();
    if let Some(first) = failed.first() {
        let message =
            format!("Your classes fail {} of {}.", count(failed.len() as u64, "test"), files[0].0);
        return Ok(Verdict::failed(format!("{} fails", first.name), message)
            .with(failed.iter().take(MOST_SHOWN).map(|run| run.evidence(files))));
    }
    let stopped = all.iter().find(|run| run.ending.stops_the_rest());
    match suite.only.iter().find(|name| all.iter().all(|run| run.name != **name)) {
        Some(_) if let Some(stopped) = stopped => Ok(Verdict::new(
            Status::Skipped,
            format!("The test `{}` did not finish, so this one was not run.", stopped.name),
        )),
        Some(name) => {
            let hint = text::did_you_mean(name, all.iter().map(|run| run.name.as_str()));
            Err(Error::Lab(format!("{} has no test `{name}`{hint}", suite.file)))
        }
        None if all.is_empty() => Err(Error::Lab(format!("JUnit finds no test in {}", suite.file))),
        None => Ok(Verdict::passed()),
    }
}
