//! Makes the trials of one exercise, and keeps the tally of those that have been run.

use std::ops::Range;

use super::bench::Bench;
use super::charge::{Outcome, Tally};
use super::workers;
use crate::error::{Error, Result};
use crate::judge::transcript::{Ending, Limit};
use crate::judge::{Dice, Trial};
use crate::lab::Case;
use crate::lab::generate::Generator;
use crate::result::Kind;

pub const DEFAULT_RUNS: u32 = 100;

/// A run that reaches a limit is slow, so each spends part of a budget of 100, and trials stop when
/// it is gone: after two runs at the wall time limit, or three at the CPU time limit. It counts
/// runs and not time, so that the same trials are run however busy the machine is.
#[derive(Default)]
pub(super) struct LimitBudget {
    spent: u32,
}

impl LimitBudget {
    fn note(&mut self, ending: &Ending) {
        self.spent += match ending {
            Ending::Limit(Limit::WallTime) => 50,
            Ending::Limit(Limit::CpuTime) => 34,
            Ending::Limit(Limit::Memory) => 20,
            Ending::Limit(Limit::Processes | Limit::Scratch) => 10,
            Ending::Limit(Limit::Output) => 1,
            _ => 0,
        };
    }

    fn is_spent(&self) -> bool {
        self.spent >= 100
    }
}

/// What the trials are run for.
pub(super) enum Goal {
    Marks,
    OneFault,
    /// A run that exercises each of these checks.
    Exercise(Vec<String>),
}

/// The seed of a generated trial, and the dice that make its script.
fn dice(seed: u64, index: usize) -> (u64, Dice) {
    let mut dice = Dice::stream(seed, index as u64);
    // 48 bits are all that Java's generator has, and make a shorter token.
    (dice.next_u64() >> 16, dice)
}

/// The seed and the input of generated trial number `index`, in a lab with no referee.
#[cfg(feature = "cli")]
pub fn generated_input(
    generator: &Generator,
    seed: u64,
    index: usize,
) -> Result<(u64, crate::lab::generate::Input<'_>)> {
    let (seed, mut dice) = dice(seed, index);
    Ok((seed, generator.input(&mut dice).map_err(Error::Lab)?))
}

pub struct Plan<'a> {
    pub bench: Bench<'a>,
    pub(super) seed: u64,
    pub(super) generator: Option<Generator>,
    pub(super) tally: Tally,
    /// The same trial gave the same output twice.
    pub(super) repeats: bool,
    pub(super) shrinks: bool,
    /// See `Settings::skips_extra_seeds`.
    pub(super) skips_extra_seeds: bool,
    pub(super) goal: Goal,
    pub(super) limit_budget: LimitBudget,
    /// Some trial reached the wall time limit twice in a row, so no other gets a second try.
    has_confirmed_wall_timeout: bool,
    pub(super) notes: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(bench: Bench<'a>, seed: u64) -> Result<Plan<'a>> {
        let generator = bench.exercise.spec.generate.as_ref().map(Generator::new).transpose();
        Ok(Plan {
            generator: generator.map_err(|(_, mistake)| Error::Lab(mistake))?,
            bench,
            seed,
            tally: Tally::default(),
            repeats: true,
            shrinks: true,
            skips_extra_seeds: false,
            goal: Goal::Marks,
            limit_budget: LimitBudget::default(),
            has_confirmed_wall_timeout: false,
            notes: Vec::new(),
        })
    }

    pub(super) fn dice(&self, index: usize) -> (u64, Dice) {
        dice(self.seed, index)
    }

    /// Generated trial number `index`, from 0.
    pub fn trial(&mut self, index: usize) -> Result<Trial> {
        // Another version of proptest may generate other inputs, for which there is no output.
        if let Some(run) = self.bench.exercise.recorded.as_ref().and_then(|runs| runs.get(index)) {
            return Ok(run.trial.clone());
        }
        let (seed, mut dice) = self.dice(index);
        let seed = self.bench.exercise.spec.first_seeds.get(index).copied().unwrap_or(seed);
        let of_referee = self
            .bench
            .referee
            .as_mut()
            .map(|referee| referee.script(index, &mut dice.clone()))
            .transpose();
        let script = match (
            of_referee.map_err(|error| self.bench.lab_error(error))?.flatten(),
            &self.generator,
        ) {
            (Some(script), _) => script,
            (None, Some(generator)) => generator.input(&mut dice).map_err(Error::Lab)?.lines(),
            (None, None) => Vec::new(),
        };
        Ok(Trial { script, ..Trial::seeded(seed) })
    }

    /// The inputs on either side of each change in the reference's outcome.
    pub fn boundaries(&self) -> Vec<Trial> {
        let inputs = self.bench.exercise.boundaries.iter().flat_map(|it| &it.content.inputs);
        inputs.map(|script| Trial { script: script.clone(), ..Trial::default() }).collect()
    }

    /// The first generated trials, or the first cases if the lab generates none.
    pub(super) fn first_trials(&mut self, count: usize) -> Result<Vec<Trial>> {
        match self.generates() {
            true => (0..count).map(|index| self.trial(index)).collect(),
            false => Ok(self.bench.exercise.cases.iter().take(count).map(Case::trial).collect()),
        }
    }

    pub(super) fn generates(&self) -> bool {
        self.generator.is_some() || self.bench.referee.is_some()
    }

    /// Whether the exercise is one whose programs make random choices.
    pub(super) fn steers(&self) -> bool {
        let has_chance = self.bench.charger().checks().any(|check| check.kind == Kind::Chance);
        self.bench
            .exercise
            .spec
            .referee
            .as_ref()
            .is_some_and(|referee| referee.steer.unwrap_or(has_chance))
    }

    /// Makes the trials for the next few `numbers`, and hands them to the workers. With no workers,
    /// a batch is one trial.
    pub(super) fn batch(
        &mut self,
        numbers: &mut Range<usize>,
        mut make: impl FnMut(&mut Plan, usize) -> Result<Trial>,
    ) -> Result<Vec<(Trial, usize)>> {
        let size = if self.bench.workers.is_some() { workers::TRIALS_PER_BATCH } else { 1 };
        let batch = numbers.take(size).map(|number| Ok((make(self, number)?, number)));
        let batch: Vec<_> = batch.collect::<Result<_>>()?;
        self.bench.workers.iter_mut().for_each(|it| it.start(batch.iter().map(|it| &it.0)));
        Ok(batch)
    }

    pub(super) fn judge(&mut self, trial: &Trial, index: usize) -> Result<Outcome> {
        if let Some(outcome) = self.bench.workers.as_mut().and_then(|it| it.outcome_of(trial)) {
            self.limit_budget.note(&outcome.transcript.ending);
            self.tally.record(self.bench.charger(), &outcome, index);
            return Ok(outcome);
        }
        let mut observed = self.bench.observe(trial)?;
        // A stalled machine can make a correct program time out, but seldom twice in a row.
        if observed.transcript.ending == Ending::Limit(Limit::WallTime)
            && !self.has_confirmed_wall_timeout
        {
            observed = self.bench.observe(trial)?;
            self.has_confirmed_wall_timeout =
                observed.transcript.ending == Ending::Limit(Limit::WallTime);
        }
        self.limit_budget.note(&observed.transcript.ending);
        let is_held = self.hold(&observed, index);
        let outcome = self.bench.charge(observed);
        if !is_held {
            self.tally.record(self.bench.charger(), &outcome, index);
        }
        Ok(outcome)
    }

    pub(super) fn may_go_on(&self) -> bool {
        !self.limit_budget.is_spent() && !self.has_seen_enough()
    }

    pub(super) fn has_seen_enough(&self) -> bool {
        match &self.goal {
            Goal::Marks => false,
            Goal::OneFault => self.tally.checks.values().any(|tally| !tally.failures.is_empty()),
            Goal::Exercise(ids) => ids.iter().all(|id| self.tally.has_exercised(id)),
        }
    }
}
