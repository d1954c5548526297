//! Makes a failing trial smaller, while it fails the same check for the same reason.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::bench::Bench;
use super::charge::{Failure, Outcome};
use super::plan::Plan;
use crate::error::{Error, Result};
use crate::judge::transcript::{Ending, Limit, Transcript};
use crate::judge::{Dice, Fault, Trial};
use crate::lab::generate::{Generator, Input};

/// The budget of runs for shrinking one check's failure.
const MAX_RUNS_PER_CHECK: usize = 400;
/// A run that starts a virtual machine of its own counts as this many runs.
const SLOW_START_COST: usize = 5;
/// `try_shorter` stops once it has run this many new inputs, or generated this many bytes.
const MAX_SHORTER_INPUTS: usize = 30;
const MAX_GENERATED_BYTES: usize = 32 << 10;

/// Runs a trial, and gives its fault if it fails as the first one did.
pub type Attempt<'a> = &'a mut dyn FnMut(&mut Bench, &Trial) -> Result<(Option<Fault>, Transcript)>;

struct Shrinker<'a, 'b> {
    bench: &'a mut Bench<'b>,
    run: Attempt<'a>,
    best: Failure,
    runs_left: usize,
    /// How each trial ended that did not fail alike, by its hash. A search proposes many again.
    rejected: HashMap<u64, Ending>,
}

pub fn shrink(plan: &mut Plan, check: &str, failure: Failure) -> Result<Failure> {
    let first = failure.clone();
    shrink_by(plan, failure, MAX_RUNS_PER_CHECK, &mut |bench, trial| {
        let Outcome { faults, transcript, .. } = bench.run(trial)?;
        let same = faults.into_iter().find(|(payer, fault)| payer == check && first.is_like(fault));
        Ok((same.map(|(_, fault)| fault), transcript))
    })
}

pub fn shrink_by(
    plan: &mut Plan,
    failure: Failure,
    max_runs: usize,
    run: Attempt,
) -> Result<Failure> {
    if failure.trial.case.is_some() || !plan.shrinks {
        return Ok(failure);
    }
    let (_, mut dice) = plan.dice(failure.index);
    let input = plan.generator.as_ref().map(|generator| generator.input(&mut dice)).transpose();
    let input = input.map_err(Error::Lab)?.filter(|input| input.lines() == failure.trial.script);
    let has_referee = plan.bench.referee.is_some();
    let (bench, rejected) = (&mut plan.bench, HashMap::new());
    let mut shrinker = Shrinker { bench, run, runs_left: max_runs, best: failure, rejected };
    shrinker.spend(&shrinker.best.transcript.ending.clone());
    shrinker.shrink_steering()?;
    match plan.generator.as_ref().filter(|_| input.is_some() || !has_referee) {
        // Only the generator knows which inputs are legal, so it does the shrinking. `input` is
        // `None` for a boundary, which the generator did not make and cannot shrink.
        Some(generator) => {
            input.into_iter().try_for_each(|input| shrinker.shrink_input(input))?;
            shrinker.try_shorter(generator, &mut dice)?;
        }
        None => while shrinker.drop_lines()? | shrinker.lower_numbers()? {},
    }
    Ok(shrinker.best)
}

impl Shrinker<'_, '_> {
    fn spend(&mut self, ending: &Ending) {
        self.runs_left = self.runs_left.saturating_sub(match ending {
            Ending::Limit(Limit::Output) => 10,
            // Whether a smaller trial runs out of time can depend on the machine.
            Ending::Limit(_) => MAX_RUNS_PER_CHECK,
            _ if self.bench.starts_slowly() => SLOW_START_COST,
            _ => 1,
        });
    }

    /// Gives whether the trial fails in the same way, and if so makes it the best.
    fn attempt(&mut self, trial: Trial) -> Result<bool> {
        if trial == self.best.trial || self.runs_left == 0 {
            return Ok(self.runs_left > 0);
        }
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&trial);
        if let Some(ending) = self.rejected.get(&hash).cloned() {
            self.spend(&ending);
            return Ok(false);
        }
        let (fault, transcript) = (self.run)(self.bench, &trial)?;
        self.spend(&transcript.ending);
        let Some(fault) = fault else {
            self.rejected.insert(hash, transcript.ending);
            return Ok(false);
        };
        self.best = Failure { trial, fault, transcript, ..self.best };
        Ok(true)
    }

    fn with_script(&mut self, script: Vec<String>) -> Result<bool> {
        self.attempt(Trial { script, ..self.best.trial.clone() })
    }

    fn shrink_input(&mut self, mut input: Input) -> Result<()> {
        let mut failed = true;
        while self.runs_left > 0 && input.step(failed) {
            failed = self.with_script(input.lines())?;
        }
        Ok(())
    }

    /// Tries newly generated inputs that are shorter than the best. An input shrinks only within
    /// the pattern that made it, and another pattern may make a shorter one.
    fn try_shorter(&mut self, generator: &Generator, dice: &mut Dice) -> Result<()> {
        let length = |script: &[String]| script.iter().map(|line| line.len() + 1).sum::<usize>();
        let (mut tried, mut generated) = (HashSet::new(), 0);
        while generated < MAX_GENERATED_BYTES
            && tried.len() < MAX_SHORTER_INPUTS
            && self.runs_left > 0
        {
            let input = generator.input(dice).map_err(Error::Lab)?;
            let script = input.lines();
            generated += length(&script).max(32);
            if length(&script) < length(&self.best.trial.script)
                && tried.insert(script.clone())
                && self.with_script(script)?
            {
                self.shrink_input(input)?;
            }
        }
        Ok(())
    }

    /// Searches by halving for the least number from `least` to `value` that still fails. `with`
    /// puts a number into the trial.
    fn bisect(
        &mut self,
        mut least: u64,
        mut value: u64,
        with: impl Fn(&mut Trial, u64),
    ) -> Result<()> {
        let base = self.best.trial.clone();
        while least < value && self.runs_left > 0 {
            let (middle, mut trial) = (least + (value - least) / 2, base.clone());
            with(&mut trial, middle);
            if self.attempt(trial)? { value = middle } else { least = middle + 1 }
        }
        Ok(())
    }

    fn shrink_steering(&mut self) -> Result<()> {
        for at in (0..self.best.trial.steering.len()).rev() {
            let mut without = self.best.trial.clone();
            let length = without.steering.remove(at).length;
            if !self.attempt(without)? {
                self.bisect(1, length.into(), |trial, length| {
                    trial.steering[at].length = length as u32
                })?;
            }
        }
        Ok(())
    }

    /// Removes blocks of lines, halving the blocks' size each round, and gives whether any went.
    /// Blocks of two are always tried, and at every position, since lines often come in pairs, such
    /// as a push and its pop.
    fn drop_lines(&mut self) -> Result<bool> {
        let lines = self.best.trial.script.len();
        let halves = std::iter::successors(Some(lines / 2), |size| Some(size / 2))
            .take_while(|&size| size > 2);
        for size in halves.chain([2, 1]) {
            let mut end = self.best.trial.script.len();
            while end > 0 && self.runs_left > 0 {
                let mut script = self.best.trial.script.clone();
                let start = end.saturating_sub(size);
                script.drain(start..end);
                end = if self.with_script(script)? || size > 2 { start } else { end - 1 };
            }
        }
        Ok(self.best.trial.script.len() < lines)
    }

    /// Lowers each number on all the lines that have it together, and then on each line alone.
    fn lower_numbers(&mut self) -> Result<bool> {
        let before = self.best.trial.script.clone();
        for (line, alone) in [false, true]
            .into_iter()
            .flat_map(|alone| (0..before.len()).map(move |line| (line, alone)))
        {
            for place in 0..before[line].split(' ').count() {
                let word =
                    self.best.trial.script[line].split(' ').nth(place).unwrap_or("").to_string();
                let Ok(number) = word.parse() else { continue };
                self.bisect(1, number, |trial, lower| {
                    for (_, text) in trial
                        .script
                        .iter_mut()
                        .enumerate()
                        .filter(|(other, _)| !alone || *other == line)
                    {
                        let lowered = |(at, old): (usize, &str)| {
                            if at == place && old == word { lower.to_string() } else { old.into() }
                        };
                        *text =
                            text.split(' ').enumerate().map(lowered).collect::<Vec<_>>().join(" ");
                    }
                })?;
            }
        }
        Ok(self.best.trial.script != before)
    }
}
