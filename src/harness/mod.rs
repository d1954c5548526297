//! The library's way in: marks programs that Cargo has built, on the portable runner.

mod cargo_test;
mod referee;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::error::{Doing, Error, Result};
use crate::grading::calls::{Candidate, judge_calls};
use crate::grading::{self, Bench, Expected, NOT_PINNED, Oracle, Settings, Workers};
use crate::judge::compare::Printout;
use crate::judge::transcript::Ending;
use crate::lab::{BUILD, Check, Driver, Exercise, Lab, STARTER_FOLDER};
use crate::language::Language;
use crate::report::terminal;
use crate::result::{
    A_PERSON_WILL_MARK, Environment, ExerciseFindings, Findings, Kind, Marks, Status, Verdict,
};
use crate::{runner, text};

/// Marks a program that is already built against a lab, from a Rust test.
///
/// It judges every check that running the program decides. The program is not confined. It finds
/// each run's seed in `LABCHECK_SEED`, and so does the `rand` of a starter.
///
/// ```no_run
/// use predicates::prelude::*;
///
/// let report = labcheck::Checker::new("labs/adder").program("target/debug/adder").check()?;
/// assert_eq!(report.failed(), ["adder/negative"]);
/// let explanation = report.explanation("adder/negative").unwrap();
/// assert!(predicate::str::contains("expected  -3").eval(&explanation));
/// # Ok::<(), labcheck::CheckerError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Checker {
    lab: PathBuf,
    /// Each with its exercise's name, or with none if it is for every exercise.
    programs: Vec<(Option<String>, PathBuf)>,
    referees: BTreeMap<String, PathBuf>,
    reference: Option<PathBuf>,
    seed: Option<u64>,
    runs: Option<u32>,
}

/// Why a [`Checker`] gave no marks: a fault of the lab, the test or the machine, and never of the
/// program.
pub struct CheckerError(Error);

/// How each check came out. `Display` gives the report that `labcheck check` prints.
#[derive(Clone, Debug)]
pub struct Report(Marks);

impl Checker {
    /// `lab` is a folder that holds a `lab.toml`.
    pub fn new(lab: impl Into<PathBuf>) -> Checker {
        Checker {
            lab: lab.into(),
            programs: Vec::new(),
            referees: BTreeMap::new(),
            reference: None,
            seed: None,
            runs: None,
        }
    }

    /// The executable to mark, such as `env!("CARGO_BIN_EXE_adder")`.
    pub fn program(mut self, program: impl Into<PathBuf>) -> Checker {
        self.programs.push((None, program.into()));
        self
    }

    /// The executable for one of an assignment's exercises.
    pub fn program_for(mut self, exercise: &str, program: impl Into<PathBuf>) -> Checker {
        self.programs.insert(0, (Some(exercise.into()), program.into()));
        self
    }

    /// The executable that was built from an exercise's referee program. A referee that is one
    /// Python file needs none, if Python is installed.
    pub fn referee_for(mut self, exercise: &str, referee: impl Into<PathBuf>) -> Checker {
        self.referees.insert(exercise.into(), referee.into());
        self
    }

    /// A correct executable, whose output is expected on generated inputs. Without it those checks
    /// are not judged, unless the lab is a starter's.
    pub fn reference(self, reference: impl Into<PathBuf>) -> Checker {
        Checker { reference: Some(reference.into()), ..self }
    }

    /// In place of the lab's own seed.
    pub fn seed(self, seed: u64) -> Checker {
        Checker { seed: Some(seed), ..self }
    }

    /// In place of the lab's own number of generated runs. It is at least 1.
    pub fn runs(self, runs: u32) -> Checker {
        Checker { runs: Some(runs.max(1)), ..self }
    }

    /// Runs the program and judges it.
    pub fn check(&self) -> Result<Report, CheckerError> {
        self.open().and_then(|lab| self.mark(&lab)).map(Report).map_err(CheckerError)
    }

    fn open(&self) -> Result<Lab> {
        let mut lab = Lab::open(&self.lab.to_string_lossy())?;
        if self.starter().is_some() {
            lab.argument = STARTER_FOLDER.into();
        }
        Ok(lab)
    }

    /// The starter's top folder, if the lab is a starter's.
    fn starter(&self) -> Option<&Path> {
        self.lab.parent().filter(|_| self.lab.ends_with(STARTER_FOLDER))
    }

    fn program_of(&self, exercise: &Exercise) -> Result<&Path> {
        let is_for_exercise =
            |name: &Option<String>| name.as_ref().is_none_or(|name| *name == exercise.name);
        let found = self.programs.iter().find(|(name, _)| is_for_exercise(name));
        let missing = || Error::Usage(format!("no program was given for {}", exercise.name));
        found.map(|(_, program)| program.as_path()).ok_or_else(missing)
    }

    fn mark(&self, lab: &Lab) -> Result<Marks> {
        let mut settings = Settings::new(self.seed.unwrap_or(lab.seed), self.runs);
        settings.skips_extra_seeds = self.starter().is_some();
        let exercises =
            grading::each_exercise(lab, |exercise, _| self.examine(exercise, &settings))?;
        let environment = Environment {
            labcheck: env!("CARGO_PKG_VERSION").into(),
            confinement: runner::Confinement::None.name(),
            ..Environment::default()
        };
        let findings = Findings { seed: settings.seed, exercises, environment, notes: Vec::new() };
        let submission = match self.starter() {
            Some(_) => ".".into(),
            None => self.program_of(&lab.exercises[0])?.to_string_lossy(),
        };
        Ok(grading::mark(lab, &findings, &submission).for_student())
    }

    fn examine(&self, exercise: &Exercise, settings: &Settings) -> Result<ExerciseFindings> {
        grading::require_exercised_by_snapshots(exercise)?;
        let mut exercise = exercise.clone();
        let reasons: Vec<_> =
            exercise.checks.iter().map(|check| self.cannot_judge(&exercise, check)).collect();
        exercise.checks.iter_mut().zip(reasons).for_each(|(check, why)| check.withheld = why);
        let (exercise, top) = (&exercise, self.starter().unwrap_or(Path::new(".")));
        let sources = sources(top, exercise);
        let load = |program: &Path| {
            let program = std::path::absolute(program).doing("find the program")?;
            let names = sources.iter().map(|(path, _)| path.clone()).collect();
            let name = Some(exercise.command_name());
            runner::stage_prebuilt(
                runner::Command { name, ..runner::Command::new(program) },
                names,
                top,
                exercise.spec.limits,
            )
        };
        let mut program = load(self.program_of(exercise)?)?;
        let mut reference = self.reference.as_deref().map(load).transpose()?;
        let oracle: Oracle = Box::new(|trial, _| {
            let Some(reference) = &mut reference else { return Ok(None) };
            let run = grading::play(reference, exercise, trial)?;
            let exit = match run.ending {
                Ending::Normal => 0,
                Ending::Status(status) => status,
                _ => return Err(Error::Lab(format!("the reference fails on {:?}", trial.script))),
            };
            Ok(Some(Expected { output: Printout::of_reference(&run), exit }))
        });
        let referee = self.referee(exercise)?;
        let language = language_of(exercise);
        let mut bench = Bench::new(exercise, language, &mut program, referee, oracle)?;
        let mut findings = ExerciseFindings::new(&exercise.name, language);
        let with_bench = |work: &mut dyn FnMut(Bench) -> Result<()>| {
            let (mut program, referee) =
                (load(self.program_of(exercise)?)?, self.referee(exercise)?);
            work(Bench::new(exercise, language, &mut program, referee, Box::new(|_, _| Ok(None)))?)
        };
        // Workers run several copies at once, which is safe only for a starter's program: any other
        // may write outside its own folder. Free wording is judged on all the runs together, so it
        // uses no workers.
        if self.starter().is_some() && self.reference.is_none() && exercise.results.is_none() {
            Workers::during(&with_bench, |workers| {
                bench.workers = Some(workers);
                grading::judge_runs(bench, settings, &sources, &mut findings)
            })?;
        } else {
            grading::judge_runs(bench, settings, &sources, &mut findings)?;
        }
        if self.starter().is_some() && findings.notes.iter().any(|note| note == NOT_PINNED) {
            findings.notes.push(how_to_pin(top));
        }
        if let Some(contract) = exercise.contract.as_deref().filter(|_| !exercise.needs_program())
            && let Some(recording) = &contract.recording
        {
            let files = sources.iter().map(|file| (&*file.0, file)).collect();
            let mut candidate = Candidate { program: &mut program, declared: None, files };
            judge_calls(
                (exercise, contract),
                recording,
                &mut candidate,
                &|_, _| Ok(false),
                &mut findings,
            )?;
        }
        findings.files = vec![exercise.name.clone()];
        findings.verdicts.entry(BUILD.into()).or_insert(Verdict::passed());
        grading::settle(exercise, &mut findings);
        Ok(findings)
    }

    /// Why a `Checker` cannot judge this check, or `None` if it can. Nothing is run to find out.
    fn cannot_judge(&self, exercise: &Exercise, check: &Check) -> Option<String> {
        let lacks_referee = exercise.spec.referee.iter().any(|referee| referee.program.is_some())
            && self.referee_command(exercise).is_none();
        let needs_reference = exercise.needs_reference(check) && exercise.recorded.is_none();
        let is_recorded = exercise.contract.as_ref().is_some_and(|it| it.recording.is_some());
        let has_driver = is_recorded && !exercise.needs_program();
        let reason = match check.kind {
            _ if check.withheld.is_some() => return check.withheld.clone(),
            Kind::Build => return None,
            Kind::Manual => A_PERSON_WILL_MARK,
            Kind::Logic | Kind::Wording if check.is_of_calls() => match has_driver {
                true => return None,
                false => "It calls functions one by one, so only `labcheck check` judges it.",
            },
            _ if !check.is_of_runs() => "It reads the source, so only `labcheck check` judges it.",
            _ if lacks_referee && check.case().is_none() => {
                "Its referee needs another language's tools, so only `labcheck check` judges it."
            }
            _ if needs_reference && self.reference.is_none() => "It needs the lab's reference.",
            _ => return None,
        };
        Some(reason.into())
    }
}

/// The advice for a starter whose program does not repeat its run when given the same seed.
fn how_to_pin(top: &Path) -> String {
    let more = "`labcheck check` tries more games, so it may find a rare fault that this missed.";
    match top.join(STARTER_FOLDER).join("rand").is_dir() {
        true => format!(
            "For runs that repeat, take all randomness from `rand`, keep its line in Cargo.toml as \
             the starter had it, and do not rely on the order of a HashMap. {more}"
        ),
        false => more.into(),
    }
}

fn language_of(exercise: &Exercise) -> Language {
    let [likely, other] = Language::OF_CARGO;
    if exercise.languages().contains(&likely) { likely } else { other }
}

/// The student's files under `src`, for showing the line of a crash.
fn sources(top: &Path, exercise: &Exercise) -> Vec<(String, String)> {
    let supplied = exercise.spec.driver.get(&Language::Rust).into_iter().flat_map(Driver::files);
    let supplied: Vec<&str> = supplied.map(|name| text::file_name(name)).collect();
    let mut sources = Vec::new();
    runner::walk(&top.join("src"), &mut |file, _| {
        let path = file.strip_prefix(top).unwrap_or(file).to_string_lossy().replace('\\', "/");
        if path.ends_with(".rs") && !supplied.contains(&text::file_name(&path)) {
            sources.extend(std::fs::read_to_string(file).map(|text| (path, text)));
        }
        true
    });
    sources.sort();
    sources
}

impl Report {
    /// The points that were earned.
    pub fn score(&self) -> f64 {
        self.0.score.to_number()
    }

    /// The lab's points, with those of the checks that could not be judged.
    pub fn max_score(&self) -> f64 {
        self.0.max_score.to_number()
    }

    /// The ids of the checks that passed, each as `exercise/check`.
    pub fn passed(&self) -> Vec<&str> {
        self.with(Status::Passed)
    }

    /// The ids of the checks that failed. A check that was skipped or not judged is in neither list.
    pub fn failed(&self) -> Vec<&str> {
        self.with(Status::Failed)
    }

    fn with(&self, status: Status) -> Vec<&str> {
        let checks = self.0.checks.iter().filter(|check| check.verdict.status == status);
        checks.map(|check| check.id.as_str()).collect()
    }

    /// What a student is told about this check, unless it passed or does not exist.
    pub fn explanation(&self, id: &str) -> Option<String> {
        let check = self.0.checks.iter().find(|check| check.id == id)?;
        (check.verdict.status != Status::Passed).then(|| terminal::explain(check))
    }

    /// Panics with the whole report if a check failed or was skipped.
    #[track_caller]
    pub fn assert_passed(&self) -> &Report {
        assert!(self.failed().is_empty() && self.with(Status::Skipped).is_empty(), "\n{self}");
        self
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&terminal::plain(&self.0))
    }
}

impl fmt::Display for CheckerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::defuse_ci_commands(&text::printable(&self.0.to_string())))
    }
}

/// As `Display`, since this is what `unwrap` shows.
impl fmt::Debug for CheckerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for CheckerError {}
