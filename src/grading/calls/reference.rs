//! The reference as an oracle. It is run first on every trial, and only the calls that are inside
//! the task are kept.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::build::build_nudged;
use super::rounding::Nudge;
use super::{Oracle, learn, run};
use crate::calls::shrink::without;
use crate::calls::{
    Answer, Answered, Contract, Learned, Outcome, Planner, Role, Step, Topic, Value,
};
use crate::error::{Error, Result};
use crate::grading::{DEFAULT_RUNS, Settings, ending};
use crate::judge::Dice;
use crate::judge::exchange::Program;
use crate::judge::transcript::Ending;
use crate::lab::Exercise;
use crate::runner::Machine;

/// Answered trials are cached for the next student, up to about this many steps. The rest are
/// worked out again.
const MAX_CACHED_STEPS: usize = 30_000;
/// An answer that is larger is of no use in a report.
const MAX_ANSWER_BYTES: usize = 20_000;
/// How often a trial is run again without its calls that are outside the task. A crash ends a run
/// of a C reference, so each round may find only one more.
const MAX_FILTER_ROUNDS: usize = 60;
/// A batch is drawn again while fewer of its calls than this are inside the task.
const MIN_CALLS_PER_BATCH: usize = 50;
const MAX_BATCH_DRAWS: usize = 8;
/// With fewer generated runs, a method might never be called.
const MIN_RUNS: u32 = 20;

/// What is known of each exercise's reference, or why its lab was refused. It is shared by all who
/// are marked against it.
#[derive(Default)]
pub struct References(Mutex<HashMap<String, Result<Arc<Known>, String>>>);

#[derive(Default)]
pub struct Known {
    pub learned: Learned,
    pub runs: usize,
    trial_count: usize,
    /// The size of the cache, counted in steps, and the answered trials by their indices.
    cache: Mutex<(usize, HashMap<usize, Arc<Answered>>)>,
    /// Programs that no thread is using, for each [`Nudge`].
    idle: [Mutex<Vec<Box<dyn Program>>>; 3],
}

#[derive(Clone, Copy)]
pub struct Reference<'a, K> {
    pub exercise: &'a Exercise,
    pub contract: &'a Contract,
    pub machine: &'a Machine,
    pub seed: u64,
    pub known: K,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first use runs the reference, and refuses a lab that could not be marked fairly.
pub fn oracle_of<'a>(
    exercise: &'a Exercise,
    contract: &'a Contract,
    settings: &Settings,
    machine: &'a Machine,
) -> Result<Box<dyn Oracle + 'a>> {
    if let Some(recording) = &contract.recording {
        return Ok(Box::new(recording.clone()));
    }
    let (seed, mut all) = (settings.seed, locked(&settings.references.0));
    if !all.contains_key(&exercise.name) {
        let runs =
            settings.runs.or(exercise.spec.runs).unwrap_or(DEFAULT_RUNS).max(MIN_RUNS) as usize;
        let known =
            Known { learned: Learned::nothing(&contract.interface), runs, ..Known::default() };
        let mut reference = Reference { exercise, contract, machine, seed, known: Box::new(known) };
        let learned = learn::behaviour(&mut reference).and_then(|()| {
            reference.known.trial_count =
                Topic::all(contract, &reference.known.learned, runs).count();
            learn::answers(&mut reference)
        });
        let known = match learned {
            Err(Error::Lab(refusal)) => Err(refusal),
            learned => Ok(learned.map(|()| Arc::from(reference.known))?),
        };
        all.insert(exercise.name.clone(), known);
    }
    Ok(Box::new(Reference {
        exercise,
        contract,
        machine,
        seed,
        known: all[&exercise.name].clone().map_err(Error::Lab)?,
    }))
}

impl<K: std::ops::Deref<Target = Known>> Reference<'_, K> {
    /// The reference's answers, whether or not the calls are inside the task.
    pub fn run(&self, seed: u64, steps: &[Step]) -> Result<Vec<Answer>> {
        self.run_nudged(Nudge::None, seed, steps)
    }

    pub fn run_nudged(&self, nudge: Nudge, seed: u64, steps: &[Step]) -> Result<Vec<Answer>> {
        let idle = locked(&self.known.idle[nudge as usize]).pop();
        let build =
            || build_nudged(nudge, self.exercise, self.contract, self.machine).map(|it| it.program);
        let mut program = idle.map_or_else(build, Ok)?;
        let getters = self.known.learned.getters(&self.contract.interface);
        let run = run::run(&mut *program, self.exercise, seed, &getters, steps)?;
        if let Some(mut run) = run.unloaded {
            let fault = ending::fault(&mut run, 0, &self.exercise.spec.limits);
            let why = fault.map_or("it ends".into(), |fault| fault.message);
            return Err(Error::Lab(format!(
                "the reference cannot be loaded: {why}.\n{}",
                run.errors.trim()
            )));
        }
        locked(&self.known.idle[nudge as usize]).push(program);
        Ok(run.answers)
    }

    /// The answers up to a call that reads outside an array, at either of its ends.
    pub fn run_guarded(&self, steps: &[Step]) -> Result<Vec<Answer>> {
        let has_ended = |answers: &[Answer]| {
            answers.last().is_some_and(|it| matches!(it.outcome, Outcome::Ended(_)))
        };
        let answers = self.run(0, steps)?;
        let seed = self.contract.calling().underrun_guard_seed().filter(|_| !has_ended(&answers));
        let others = seed.map(|seed| self.run(seed, steps)).transpose()?;
        Ok(others.filter(|it| has_ended(it)).unwrap_or(answers))
    }

    /// Runs the steps, and keeps those that are inside the task, with their answers. If a call
    /// outside it may have changed state or ended the run, the rest are run again without that
    /// call. Also gives the first step that reached a limit or gave too large an answer, if any
    /// did.
    pub fn keep_inside_task(&self, steps: Vec<Step>) -> Result<(Answered, Option<Step>)> {
        let mut steps = without(&steps, |_, it| !self.known.learned.is_as_assumed(it));
        let mut over_limit = None;
        for round in 1.. {
            let answers = self.run_guarded(&steps)?;
            let is_outside: Vec<bool> = steps
                .iter()
                .zip(&answers)
                .map(|(step, it)| !self.is_inside_task(step, it))
                .collect();
            let (mut made, mut spoiled) = (BTreeSet::new(), None);
            for (at, (step, answer)) in steps.iter().zip(&answers).enumerate() {
                let is_limit = matches!(answer.outcome, Outcome::Ended(Ending::Limit(_)));
                over_limit = over_limit
                    .or((is_limit || bytes(answer) > MAX_ANSWER_BYTES).then(|| step.clone()));
                // A call that went wrong half way may have changed its object.
                let was_called = step.handles().all(|slot| made.contains(&slot));
                let is_harmless = !was_called || self.known.learned.can_leave_out(step);
                if is_outside[at] && (!is_harmless || matches!(answer.outcome, Outcome::Ended(_))) {
                    spoiled = spoiled.or(Some((at, is_limit)));
                }
                made.extend(step.slot.filter(|_| self.gave_object(step, answer)));
            }
            let has_hung = answers
                .last()
                .is_some_and(|it| matches!(it.outcome, Outcome::Ended(Ending::Limit(_))));
            match spoiled {
                Some((_, false)) if round < MAX_FILTER_ROUNDS => {
                    steps.truncate(if has_hung { answers.len() } else { steps.len() });
                    steps = without(&steps, |at, _| is_outside.get(at) == Some(&true));
                }
                _ => {
                    let end = spoiled.map_or(answers.len(), |(at, _)| at);
                    let trial =
                        Answered { steps, answers }.keeping(|at, _| at < end && !is_outside[at]);
                    return Ok((self.without_roundings(trial)?, over_limit));
                }
            }
        }
        unreachable!("the rounds are bounded")
    }

    pub fn gave_object(&self, step: &Step, answer: &Answer) -> bool {
        let Outcome::Returned(values) = &answer.outcome else { return false };
        let callable = &self.contract.interface.callables[step.callable];
        match &values[0] {
            Value::Variant(name, _) => ["Some", "Ok"].contains(&&**name),
            // In C a slot can hold a null pointer.
            Value::Null => {
                callable.role == Role::Constructor || !self.contract.calling().looks_up_names()
            }
            _ => true,
        }
    }

    pub fn is_inside_task(&self, step: &Step, answer: &Answer) -> bool {
        let (callable, guides) = (
            &self.contract.interface.callables[step.callable],
            &self.contract.guides[step.callable],
        );
        match &answer.outcome {
            Outcome::Returned(values) => {
                let mut arguments = callable.parameters.iter().zip(guides).zip(&step.args);
                let tries_null = arguments.any(|((parameter, guide), arg)| {
                    let is_allowed =
                        parameter.of_type.parts().contains(&&crate::calls::Type::Nothing);
                    *arg == Value::Null && !is_allowed && !guide.examples.contains(arg)
                });
                let mut numbers = values.iter().flat_map(Value::all).filter_map(Value::number);
                !tries_null && numbers.all(f64::is_finite) && bytes(answer) <= MAX_ANSWER_BYTES
            }
            Outcome::Threw(thrown) => self.contract.whole.throws.iter().any(|throw| {
                let is_here = |(file, line): &(String, usize)| {
                    throw.lines.contains(line) && is_same_file(file, &throw.file)
                };
                throw.mentions.contains(&thrown.types[0])
                    && thrown.place.as_ref().is_none_or(is_here)
            }),
            Outcome::Missing | Outcome::Skipped | Outcome::Ended(_) => false,
        }
    }

    /// Plans a trial on the topic, and returns as [`Self::keep_inside_task`] does. `stream` numbers
    /// the trial's random stream, and must be no other trial's.
    pub fn plan_trial(&self, topic: Topic, stream: u64) -> Result<(Answered, Option<Step>)> {
        let mut planner =
            Planner::new(self.contract, &self.known.learned, Dice::stream(self.seed, stream));
        let (mut trial, mut over_limit) = self.keep_inside_task(planner.plan(topic))?;
        let is_pure = |callable: usize| self.known.learned.is_pure[callable];
        for _ in (1..MAX_BATCH_DRAWS).filter(|_| matches!(topic, Topic::Batch(it) if is_pure(it))) {
            if trial.steps.len() >= MIN_CALLS_PER_BATCH || over_limit.is_some() {
                break;
            }
            let mut steps = planner.plan(topic);
            steps.retain(|it| !trial.steps.contains(it));
            if steps.is_empty() {
                break;
            }
            steps.extend(trial.steps);
            steps.sort_by_key(Step::size);
            (trial, over_limit) = self.keep_inside_task(steps)?;
        }
        Ok((trial, over_limit))
    }
}

/// A driver may have renamed the file, with a prefix and other punctuation: `Lab 4.py` becomes
/// `own_Lab_4.py`.
fn is_same_file(reported: &str, path: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    letters(reported).ends_with(&letters(crate::text::file_name(path)))
}

/// A rough size of the answer.
fn bytes(answer: &Answer) -> usize {
    let Outcome::Returned(values) = &answer.outcome else { return 0 };
    answer.printed.len() + values.iter().map(|it| it.size() as usize / 4).sum::<usize>()
}

impl<K: std::ops::Deref<Target = Known>> Oracle for Reference<'_, K> {
    fn learned(&self) -> &Learned {
        &self.known.learned
    }

    fn count(&self) -> usize {
        self.known.trial_count
    }

    fn trial(&self, index: usize) -> Result<Arc<Answered>> {
        if let Some(trial) = locked(&self.known.cache).1.get(&index) {
            return Ok(trial.clone());
        }
        let topic = Topic::all(self.contract, &self.known.learned, self.known.runs).nth(index);
        let topic = topic.ok_or_else(|| Error::Internal(format!("there is no trial {index}")))?;
        let trial = Arc::new(self.plan_trial(topic, index as u64)?.0);
        let (steps, cache) = &mut *locked(&self.known.cache);
        if *steps < MAX_CACHED_STEPS {
            *steps += trial.steps.len() + trial.answers.iter().map(bytes).sum::<usize>() / 200;
            cache.insert(index, trial.clone());
        }
        Ok(trial)
    }

    fn answer(&self, steps: &[Step]) -> Result<Option<Answered>> {
        Ok(Some(self.keep_inside_task(steps.into())?.0))
    }
}
