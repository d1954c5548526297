//! Grades the grader: marks programs whose verdicts are known, and says where the lab is wrong.

mod calls;
mod excuses;
mod mutation;
mod samples;
mod search;
mod solutions;

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{Error, Result};
use crate::grading::{self, Plan, Settings};
use crate::judge::Trial;
use crate::judge::compare::{Comparer, Printout};
use crate::judge::exchange::{Program, Recording};
use crate::lab::{Check, Exercise, Judge, Lab};
use crate::language::Language;
use crate::report::terminal;
use crate::result::{CheckMark, ExerciseFindings, Findings, Kind, Marks, Points, Status};
use crate::runner::{Machine, Testers};
use crate::submission::Source;
use crate::text;

const SEEDS: u64 = 3;
/// How many generated inputs are tried for signs of chance in the reference's output.
const REPEATED_INPUTS: usize = 20;

/// How one part of the lab stood up.
#[derive(Default)]
pub struct Step {
    pub summary: String,
    /// There was nothing to try it on.
    pub skipped: bool,
    pub faults: Vec<String>,
    pub notes: Vec<String>,
}

impl Step {
    fn of(summary: impl Into<String>, faults: Vec<String>) -> Step {
        Step { summary: summary.into(), faults, ..Step::default() }
    }

    fn skipped(summary: impl Into<String>) -> Step {
        Step { summary: summary.into(), skipped: true, ..Step::default() }
    }
}

pub struct Options<'a> {
    pub runs: Option<u32>,
    pub seed: u64,
    pub jobs: usize,
    /// In place of the exercise's own `solutions` folder.
    pub solutions: Option<&'a Path>,
    pub mutates: bool,
}

struct Verifier<'a> {
    /// Just the one exercise, without the checks that say nothing of a program's behaviour.
    lab: Lab,
    options: &'a Options<'a>,
    settings: Settings,
    machine: &'a Machine,
}

/// Reports each step by its name as soon as it is done.
pub fn verify(
    lab: &Lab,
    exercise: &Exercise,
    options: &Options,
    machine: &Machine,
    report: &mut dyn FnMut(&str, Step) -> Result<()>,
) -> Result<()> {
    exercise.require_snapshots()?;
    let mut exercise = exercise.clone();
    exercise.checks.retain(|check| !matches!(check.kind, Kind::Style | Kind::Tests | Kind::Manual));
    let mut lab = Lab { exercises: vec![exercise], own_checks: Vec::new(), ..lab.clone() };
    lab.spec.rubric.clear();
    let settings = Settings::new(options.seed, options.runs);
    let verifier = Verifier { lab, options, settings, machine };
    let solutions = verifier.find_solutions()?;
    let excuses = excuses::read(verifier.exercise())?;

    let mut step = |name, outcome: Result<Step>| {
        let step = match outcome {
            Err(Error::Lab(why)) => Step::of("the lab itself failed", vec![why]),
            outcome => outcome?,
        };
        let is_sound = step.faults.is_empty();
        report(name, step).map(|()| is_sound)
    };
    let is_sound = step("reference", verifier.reference())?;
    step("empty program", verifier.empty_program())?;
    step("solutions", verifier.solutions(&solutions))?;
    step("sample runs", verifier.samples())?;
    let mutants = match (options.mutates, is_sound) {
        (false, _) => Ok(Step::skipped("left out, as asked")),
        (_, false) => Ok(Step::skipped("the reference must pass first")),
        _ => verifier.mutants(&solutions, &excuses),
    };
    step("mutants", mutants).map(drop)
}

fn failed(marks: &Marks) -> impl Iterator<Item = &CheckMark> {
    marks.checks.iter().filter(|check| check.verdict.status == Status::Failed)
}

/// A failed check as a student would see it, without the replay command and the hint.
fn explain(check: &CheckMark) -> String {
    terminal::explain(&CheckMark { replay: None, hint: None, ..check.clone() }).trim_end().into()
}

impl Verifier<'_> {
    fn exercise(&self) -> &Exercise {
        &self.lab.exercises[0]
    }

    fn reference_source(&self) -> Result<Option<Source>> {
        let name = self.exercise().spec.reference.as_ref();
        let name = name.filter(|name| !name.starts_with("builtin:"));
        name.map(|name| grading::lab_source(self.exercise(), "reference", name)).transpose()
    }

    fn marks(&self, mut found: ExerciseFindings) -> Marks {
        grading::settle(self.exercise(), &mut found);
        let findings = Findings { exercises: vec![found], ..Findings::default() };
        grading::mark(&self.lab, &findings, "")
    }

    fn judge_runs(
        &self,
        program: &mut dyn Program,
        language: Language,
        settings: &Settings,
    ) -> Result<ExerciseFindings> {
        let mut found = ExerciseFindings::new(&self.exercise().name, language);
        let bench = grading::bench(self.exercise(), language, program, settings, self.machine)?;
        grading::judge_runs(bench, settings, &[], &mut found).map(|()| found)
    }

    fn reference(&self) -> Result<Step> {
        let exercise = self.exercise();
        if exercise.spec.reference.is_none() {
            return Ok(Step::skipped("the lab has none"));
        }
        let source = self.reference_source()?;
        let language = source.as_ref().map_or(exercise.languages()[0], |source| source.language);
        let mut program = match exercise.contract.is_some() && !exercise.needs_program() {
            true => Box::new(Recording(Vec::new())),
            false => grading::build_reference(exercise, self.machine)?,
        };
        let untried = match grading::require_passed(exercise, &mut Testers::new(self.machine)) {
            // The runs can still be verified.
            Err(missing @ Error::MissingTool { .. }) if exercise.needs_program() => {
                Some(format!("Its tests were not tried: {missing}"))
            }
            passed => passed.map(|_| None)?,
        };
        let (mut faults, mut passed) = (Vec::new(), Vec::new());
        for step in 0..SEEDS {
            let seed = self.settings.seed.wrapping_add(step);
            let other = Settings::new(seed, self.settings.runs);
            let settings = if step == 0 { &self.settings } else { &other };
            let mut found = self.judge_runs(&mut *program, language, settings)?;
            source.iter().try_for_each(|source| self.judge_calls(source, settings, &mut found))?;
            if let Some(source) = source.as_ref().filter(|_| step == 0) {
                grading::judge_source(exercise, source, &mut found)?;
                grading::memory::require_sound_reference(exercise, settings, self.machine)?;
            }
            let is_earned = |id: &&String| {
                let verdict = &found.verdicts[*id];
                verdict.status == Status::Passed && verdict.message.is_empty()
            };
            passed.extend(found.verdicts.keys().filter(is_earned).cloned());
            let marks = self.marks(found);
            let lost =
                |it: &CheckMark| format!("With seed {seed} it fails {}:\n{}", it.id, explain(it));
            faults.extend(failed(&marks).map(lost));
            if !faults.is_empty() {
                return Ok(Step::of("it does not get full marks", faults));
            }
        }
        // A check that nothing ever judges gives its points to every program.
        let is_idle = |check: &&Check| {
            (check.is_of_runs() || check.is_of_calls())
                && check.applies_to(language)
                && !passed.contains(&check.id)
        };
        let (rare, idle): (Vec<&Check>, Vec<&Check>) =
            exercise.checks.iter().filter(is_idle).partition(|check| check.kind != Kind::Logic);
        faults.extend(idle.iter().map(|check| {
            format!(
                "No run passed or failed `{}`, so every program would get its points.",
                check.id
            )
        }));
        faults.extend(self.chance_in_answers(&mut *program, language)?);
        let notes = rare.iter().filter(|_| source.is_some()).map(|check| {
            format!("The reference's runs were too few to reach or decide `{}`.", check.id)
        });
        Ok(Step {
            notes: notes.chain(untried).collect(),
            ..Step::of(format!("full marks under {SEEDS} seeds"), faults)
        })
    }

    /// A fault if the reference's output changes with the seed alone. Marking the reference cannot
    /// show this, since it is compared with its own run under the same seed.
    fn chance_in_answers(
        &self,
        program: &mut dyn Program,
        language: Language,
    ) -> Result<Option<String>> {
        let exercise = self.exercise();
        let mut nothing = Recording(Vec::new());
        let bench = grading::bench(exercise, language, &mut nothing, &self.settings, self.machine)?;
        let mut plan = Plan::new(bench, self.settings.seed)?;
        for check in exercise.checks.iter().filter(|check| check.is_judged_by(Judge::Generated)) {
            let comparer = Comparer::new(exercise.compare(check, None)).map_err(Error::Lab)?;
            for index in 0..REPEATED_INPUTS {
                let trial = plan.trial(index)?;
                let expected = Printout::of_reference(&grading::play(program, exercise, &trial)?);
                let again =
                    grading::play(program, exercise, &Trial { seed: trial.seed + 1, ..trial })?;
                if comparer.compare(&expected, &again).is_some() {
                    return Ok(Some(format!(
                        "Its output depends on random numbers or the clock, so correct programs \
                         would fail `{}`. Judge such a lab with a [referee].",
                        check.id
                    )));
                }
            }
        }
        Ok(None)
    }

    fn empty_program(&self) -> Result<Step> {
        let language = self.exercise().languages()[0];
        let mut found = self.judge_runs(&mut Recording(Vec::new()), language, &self.settings)?;
        if let Some(source) = self.skeleton_source()? {
            self.judge_calls(&source, &self.settings, &mut found)?;
        }
        let marks = self.marks(found);
        let earned =
            marks.checks.iter().filter(|it| it.kind == Kind::Logic && it.score > Points::ZERO);
        Ok(match text::list(earned.map(|check| &check.id), "and") {
            ids if ids.is_empty() => Step::of("earns nothing for logic", Vec::new()),
            ids => {
                Step::of("earns points", vec![format!("A program that does nothing passes {ids}.")])
            }
        })
    }

    /// Does each job on one of several threads, and keeps their order.
    fn in_parallel<T: Sync, U: Send>(
        &self,
        jobs: &[T],
        work: impl Fn(&T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let queue = std::sync::Mutex::new(jobs.iter().enumerate());
        let worker = || {
            let taken = std::iter::from_fn(|| queue.lock().ok()?.next());
            taken.map(|(index, job)| (index, work(job))).collect::<Vec<_>>()
        };
        let done: BTreeMap<usize, Result<U>> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.options.jobs).map(|_| scope.spawn(worker)).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined
                .flat_map(|done| done.unwrap_or_else(|why| std::panic::resume_unwind(why)))
                .collect()
        });
        done.into_values().collect()
    }
}
