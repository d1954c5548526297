//! One submission from its files to its findings.

use std::collections::BTreeMap;
use std::time::Instant;

use super::bench::Bench;
use super::calls::{self, BuiltWithDriver};
use super::memory::Pass;
use super::reference::referee;
use super::{Plan, Settings, cells, each_exercise, handin, judge_runs, plots, settle, tools};
use crate::error::{Error, Result};
use crate::judge::exchange::{Program, Recording};
use crate::judge::source;
use crate::lab::{BUILD, Decider, Exercise, Lab};
use crate::language::Language;
use crate::result::{
    A_PERSON_WILL_MARK, Environment, Evidence, ExerciseFindings, Findings, Status, Verdict,
};
use crate::runner::{Built, Machine, Unbuilt};
use crate::submission::{self, Source, Submission};
use crate::text;

/// Tries a second time after a fault of the machine, which may be over by then.
pub fn examine(
    lab: &Lab,
    submission: &Submission,
    settings: &Settings,
    machine: &Machine,
) -> Result<Findings> {
    match attempt(lab, submission, settings, machine) {
        Err(Error::Machine(_)) => attempt(lab, submission, settings, machine),
        findings => findings,
    }
}

fn attempt(
    lab: &Lab,
    submission: &Submission,
    settings: &Settings,
    machine: &Machine,
) -> Result<Findings> {
    let (started, mut sources) = (Instant::now(), BTreeMap::new());
    let mut found = BTreeMap::new();
    let mut exercises = each_exercise(lab, |exercise, siblings| {
        if let Some(retry) = &settings.retry {
            retry.build((exercise, siblings), submission, machine)?;
        }
        let prepared = prepare(exercise, siblings, submission, machine)?;
        let built = prepared.source.clone().filter(|_| prepared.program.is_ok());
        sources.entry(exercise.name.clone()).or_insert(built);
        found.entry(exercise.name.clone()).or_insert(prepared.source.clone());
        examine_one(exercise, prepared, settings, machine)
    })?;
    exercises[0].attention.extend(submission.starter_edits());
    tools::judge(lab, submission, sources, settings, machine, &mut exercises)?;
    for (exercise, findings) in lab.exercises.iter().zip(&mut exercises) {
        let source = found.get(&exercise.name).into_iter().flatten().next();
        source.map(|source| cells::name_cells(source, exercise, machine, findings)).transpose()?;
    }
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
    Prepared { source, program, mut driven, notes, attention }: Prepared,
    settings: &Settings,
    machine: &Machine,
) -> Result<ExerciseFindings> {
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
            if let Some((retry, source)) = settings.retry.as_ref().zip(source.as_ref()) {
                retry.checks((exercise, source), &mut *program, settings, machine)?;
            }
            judge_runs(
                bench(exercise, language, &mut *program, settings, machine)?,
                settings,
                files,
                &mut findings,
            )?;
            for (driven, contract) in driven.iter_mut().zip(exercise.contract.as_deref()) {
                calls::judge_driven(
                    driven,
                    (exercise, contract),
                    settings,
                    machine,
                    &mut findings,
                )?;
            }
            if let Some(source) = &source {
                judge_source(exercise, source, &mut findings)?;
                Pass { exercise, source, settings, machine }
                    .judge(driven.as_ref(), &mut findings)?;
                if exercise.needs_program() && source.language.profile().may_plot(source) {
                    let bench = bench(exercise, language, &mut *program, settings, machine)?;
                    plots::keep(Plan::new(bench, settings.seed)?, &mut findings)?;
                }
            }
            Verdict::passed()
        }
        Err(verdict) => verdict,
    };
    findings.verdicts.entry(BUILD.into()).or_insert(build);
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
    /// Its functions with a driver, for `[calls]`.
    pub driven: Option<BuiltWithDriver>,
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
        Ok(Prepared { source, program, driven: None, notes: Vec::new(), attention: vec![message] })
    };
    let rivals = match submission::find(submission, exercise, siblings) {
        Ok(rivals) => rivals,
        Err(why) => return for_a_person(None, "No program was found", why),
    };
    let (mut built, mut broken) = (Vec::new(), Vec::new());
    for source in rivals {
        match build(&source, exercise, machine)? {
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
    let mut prepared = match built.pop() {
        Some((source, built)) => Prepared::built(source, built, exercise),
        None => {
            let (source, unbuilt) = broken.remove(0);
            let attention =
                unbuilt.asks_person.then(|| unbuilt.message.clone()).into_iter().collect();
            let program = Err(does_not_compile(unbuilt, &source, exercise));
            Prepared { source: Some(source), program, driven: None, notes: Vec::new(), attention }
        }
    };
    for (other, unbuilt) in &broken {
        let remarks =
            if unbuilt.asks_person { &mut prepared.attention } else { &mut prepared.notes };
        remarks.push(format!("{} does not compile, and was passed over.", other.main()));
    }
    let main = prepared.source.as_ref().map_or("", Source::main);
    if let Some(backup) = submission::passed_over(submission, exercise, main) {
        let why =
            format!("{main} was marked. {backup} has the right name, but looks like a backup.");
        prepared.attention.push(why);
    }
    if let Some(rivals) = prepared.source.as_ref().map(|it| &it.rivals).filter(|it| !it.is_empty())
    {
        let rivals = text::clip(&text::list(rivals, "or"), 300);
        prepared.attention.push(format!("{main} was marked, but {rivals} could equally be meant."));
    }
    Ok(prepared)
}

fn build(
    source: &Source,
    exercise: &Exercise,
    machine: &Machine,
) -> Result<Result<(Built, Option<BuiltWithDriver>), Unbuilt>> {
    let built = match exercise.needs_program() || exercise.contract.is_none() {
        true => machine.build(source, exercise)?,
        false => Ok(Built {
            program: Box::new(Recording(Vec::new())),
            files: source.files.clone(),
            libraries: Vec::new(),
            notes: Vec::new(),
        }),
    };
    let built = match (built, &exercise.contract) {
        (Ok(built), Some(contract)) => {
            calls::build(source, exercise, contract, machine)?.map(|it| (built, Some(it)))
        }
        (built, _) => built.map(|built| (built, None)),
    };
    let Ok((Built { files, .. }, _)) = &built else { return Ok(built) };
    let mut used = source.clone();
    used.keep_only(files.clone());
    Ok(machine.check_warnings(&used, exercise)?.and(built))
}

impl Prepared {
    fn built(
        mut source: Source,
        (built, driven): (Built, Option<BuiltWithDriver>),
        exercise: &Exercise,
    ) -> Prepared {
        source.keep_only(built.files);
        let (mut notes, mut attention) = (built.notes, Vec::new());
        if let Some(driven) = driven.as_ref().filter(|_| !exercise.needs_program()) {
            notes.clone_from(&driven.notes);
        }
        if !built.libraries.is_empty() {
            let has_rules =
                exercise.checks.iter().any(|it| matches!(it.decider, Decider::Source(_)));
            let remarks = if has_rules { &mut attention } else { &mut notes };
            let names = text::clip(&text::list(&built.libraries, "and"), 300);
            remarks.push(format!("It was built with {names}, whose source labcheck cannot read."));
        }
        Prepared { source: Some(source), program: Ok(built.program), driven, notes, attention }
    }
}

pub(super) fn does_not_compile(unbuilt: Unbuilt, source: &Source, exercise: &Exercise) -> Verdict {
    let advice = source.language.profile().explain_mistake(&unbuilt, source);
    let Unbuilt { message, printed, file, asks_person, .. } = unbuilt;
    if asks_person {
        let waits = Verdict::new(Status::Pending, message + " " + A_PERSON_WILL_MARK);
        return waits.with(compiler_says(&printed));
    }
    let driver = exercise.spec.driver.get(&source.language).filter(|driver| {
        let own = [&driver.main].into_iter().chain(&driver.helpers);
        own.map(|name| text::file_name(name)).any(|name| {
            printed.trim().lines().take(2).any(|line| line.contains(&format!("{name}:")))
        })
    });
    let file = file.as_deref().unwrap_or(source.main());
    // An error in the driver is in code that the student cannot change.
    let message = match (driver, advice) {
        (None, Some(advice)) if !message.is_empty() => format!("{message} {advice}"),
        _ if !message.is_empty() => message,
        (Some(driver), _) => format!(
            "The lab's driver cannot use your {}. Compare its name, its constructor and its methods with the task.",
            driver.class
        ),
        (None, Some(advice)) => format!(
            "{file} does not compile. {advice} That is the first error: mend it first, since others often follow from it."
        ),
        (None, None) => format!(
            "{file} does not compile. Mend the first error first: the others often follow from it."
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
        Box::new(|trial, _| settings.answers.expected(exercise, machine, trial).map(Some)),
    )
}
