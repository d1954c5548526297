//! One submission from its files to its findings.

use std::time::Instant;

use super::bench::Bench;
use super::reference::referee;
use super::{Settings, each_exercise, handin, judge_runs, settle, tools};
use crate::error::Result;
use crate::judge::exchange::Program;
use crate::judge::source;
use crate::lab::{BUILD, Decider, Exercise, Lab};
use crate::language::Language;
use crate::result::{Environment, Evidence, ExerciseFindings, Findings, Verdict};
use crate::runner::{Machine, Unbuilt};
use crate::submission::{self, Source, Submission};
use crate::text;

pub fn examine(
    lab: &Lab,
    submission: &Submission,
    settings: &Settings,
    machine: &Machine,
) -> Result<Findings> {
    let started = Instant::now();
    let mut exercises = each_exercise(lab, |exercise, siblings| {
        examine_one(exercise, siblings, submission, settings, machine)
    })?;
    exercises[0].attention.extend(submission.starter_edits());
    tools::judge(lab, submission, machine, &mut exercises)?;
    let built = exercises.iter().filter(|exercise| !exercise.files.is_empty());
    let environment = Environment {
        labcheck: env!("CARGO_PKG_VERSION").into(),
        tools: machine.versions_for(lab, &built.map(|exercise| exercise.language).collect()),
        confinement: machine.confinement.name(),
        enforced: machine.enforced(),
        milliseconds: started.elapsed().as_millis() as u64,
    };
    let notes = handin::notes(&lab.spec.handin, submission, &exercises);
    Ok(Findings { seed: settings.seed, exercises, notes, environment })
}

fn examine_one(
    exercise: &Exercise,
    siblings: &[Exercise],
    submission: &Submission,
    settings: &Settings,
    machine: &Machine,
) -> Result<ExerciseFindings> {
    let Prepared { source, program, notes, attention } =
        prepare(exercise, siblings, submission, machine)?;
    let files = source.as_ref().map_or(&[][..], |source| &source.files);
    let language = source.as_ref().map_or(exercise.languages()[0], |source| source.language);
    let paths = files.iter().map(|(path, _)| path.clone()).collect();
    let mut findings = ExerciseFindings {
        files: paths,
        notes,
        attention,
        ..ExerciseFindings::new(&exercise.name, language)
    };
    let build = match program {
        Ok(mut program) => {
            judge_runs(
                bench(exercise, language, &mut *program, settings, machine)?,
                settings,
                files,
                &mut findings,
            )?;
            source.iter().try_for_each(|source| judge_source(exercise, source, &mut findings))?;
            Verdict::passed()
        }
        Err(verdict) => verdict,
    };
    findings.verdicts.insert(BUILD.into(), build);
    settle(exercise, &mut findings);
    Ok(findings)
}

/// Decides the checks of source rules.
pub fn judge_source(
    exercise: &Exercise,
    source: &Source,
    findings: &mut ExerciseFindings,
) -> Result<()> {
    for check in exercise.checks.iter().filter(|check| check.applies_to(source.language)) {
        if let Decider::Source(rules) = &check.decider {
            let verdict = source::judge(rules, source.language, &source.files)?;
            findings.verdicts.insert(check.id.clone(), verdict);
        }
    }
    Ok(())
}

/// The outcome of finding and building an exercise's program.
pub struct Prepared {
    pub source: Option<Source>,
    /// The error is the verdict on the `build` check.
    pub program: Result<Box<dyn Program>, Verdict>,
    notes: Vec<String>,
    attention: Vec<String>,
}

pub fn prepare(
    exercise: &Exercise,
    siblings: &[Exercise],
    submission: &Submission,
    machine: &Machine,
) -> Result<Prepared> {
    let for_a_person = |source, cause: &str, message: String| {
        let program = Err(Verdict::failed(cause, &message));
        Ok(Prepared { source, program, notes: Vec::new(), attention: vec![message] })
    };
    let rivals = match submission::find(submission, exercise, siblings) {
        Ok(rivals) => rivals,
        Err(why) => return for_a_person(None, "No program was found", why),
    };
    let (mut built, mut broken) = (Vec::new(), Vec::new());
    for source in rivals {
        match machine.build(&source, exercise)? {
            Ok(program) => built.push((source, program)),
            Err(unbuilt) => broken.push((source, unbuilt)),
        }
    }
    if built.len() > 1 {
        let names = text::list(built.iter().map(|(source, _)| source.main()), "and");
        let asked = exercise
            .spec
            .program
            .files
            .first()
            .map_or(String::new(), |name| format!(", named {name}"));
        let message =
            format!("{names} could equally be the program. Hand in only one of them{asked}.");
        return for_a_person(
            Some(built.remove(0).0),
            "Several files could be the program",
            message,
        );
    }
    let (source, program) = match built.pop() {
        Some((source, program)) => (source, Ok(program)),
        None => {
            let (source, unbuilt) = broken.remove(0);
            let verdict = does_not_compile(unbuilt, &source, exercise);
            (source, Err(verdict))
        }
    };
    let notes = broken
        .iter()
        .map(|(other, _)| format!("{} does not compile, and was passed over.", other.main()));
    Ok(Prepared { notes: notes.collect(), source: Some(source), program, attention: Vec::new() })
}

fn does_not_compile(
    Unbuilt { message, printed }: Unbuilt,
    source: &Source,
    exercise: &Exercise,
) -> Verdict {
    let driver = exercise.spec.driver.get(&source.language).filter(|driver| {
        let own = [&driver.main].into_iter().chain(&driver.helpers);
        own.map(|name| text::file_name(name)).any(|name| {
            printed.trim().lines().take(2).any(|line| line.contains(&format!("{name}:")))
        })
    });
    let message = match driver {
        _ if !message.is_empty() => message,
        Some(driver) => format!(
            "The lab's driver cannot use your {}. Compare its name, its constructor and its methods with the task.",
            driver.class
        ),
        None => format!(
            "{} does not compile. Mend the first error first: the others often follow from it.",
            source.main()
        ),
    };
    Verdict::failed("The program does not compile", message).with(compiler_says(&printed))
}

pub(super) fn compiler_says(printed: &str) -> Option<Evidence> {
    let lines: Vec<String> =
        printed.trim().lines().take(30).map(|line| text::clip(line, 240)).collect();
    (!lines.is_empty())
        .then(|| Evidence::Text { caption: "The compiler says".into(), text: lines.join("\n") })
}

/// A program with the exercise's referee and reference, ready to be judged.
pub fn bench<'a>(
    exercise: &'a Exercise,
    language: Language,
    program: &'a mut dyn Program,
    settings: &'a Settings,
    machine: &'a Machine,
) -> Result<Bench<'a>> {
    Bench::new(
        exercise,
        language,
        program,
        referee(exercise, machine)?,
        settings.answers.oracle(exercise, machine),
    )
}
