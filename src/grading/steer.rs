//! The search for rare situations, by dictating random choices. It knows no particular game.
//!
//! It first finds roughly how many random calls a run makes. Two thirds of the remaining runs are
//! new trials, each with one stretch of calls dictated, such as "the lowest answer for calls 0 to
//! 63". The last third vary the trials that stood out: those that printed the most and the least,
//! and the first to reach each situation.

use std::collections::BTreeMap;

use super::charge::{MAX_STEERED_CALLS, Outcome};
use super::plan::Plan;
use crate::error::Result;
use crate::judge::transcript::Ending;
use crate::judge::trial::{MAX_CALLS, Strategy, Stretch};
use crate::judge::{Dice, Trial};

const LOW: Strategy = Strategy::Repeat(0);
const HIGH: Strategy = Strategy::Repeat(u16::MAX);
const BASIC_STRATEGIES: [Strategy; 5] =
    [LOW, HIGH, Strategy::CountUp(0), Strategy::Alternate(0), Strategy::Rise];

/// A trial worth varying.
#[derive(Clone)]
struct Candidate {
    trial: Trial,
    index: usize,
    printed_bytes: usize,
}

pub struct Search {
    dice: Dice,
    runs_left: usize,
    /// The program makes fewer random calls than this, or did in the run that was probed.
    calls: u32,
    longest: Option<Candidate>,
    shortest: Option<Candidate>,
    by_situation: BTreeMap<String, Candidate>,
}

impl Search {
    pub fn new(seed: u64, runs_left: usize) -> Search {
        Search {
            dice: Dice::stream(seed, u64::MAX),
            runs_left,
            calls: 0,
            longest: None,
            shortest: None,
            by_situation: BTreeMap::new(),
        }
    }

    pub fn consider(&mut self, outcome: &Outcome, index: usize) {
        // Without the CR that Windows adds to each line, so that every system makes the same trials.
        let printed_bytes = outcome.transcript.output.iter().filter(|&&byte| byte != b'\r').count();
        let candidate = || Candidate { trial: outcome.trial.clone(), index, printed_bytes };
        for situation in &outcome.said.situations {
            self.by_situation.entry(situation.clone()).or_insert_with(candidate);
        }
        if outcome.transcript.ending == Ending::Normal
            && outcome.trial.steered_calls() < MAX_STEERED_CALLS
        {
            if self.longest.as_ref().is_none_or(|longest| printed_bytes > longest.printed_bytes) {
                self.longest = Some(candidate());
            }
            if self.shortest.as_ref().is_none_or(|shortest| printed_bytes < shortest.printed_bytes)
            {
                self.shortest = Some(candidate());
            }
        }
    }

    pub fn calls(&self) -> u32 {
        self.calls
    }

    pub fn has_whole_run(&self) -> bool {
        self.longest.is_some()
    }

    /// Says whether the program can be steered at all. New trials are numbered from `first`.
    pub fn run(&mut self, plan: &mut Plan, first: usize) -> Result<bool> {
        if !self.probe(plan)? {
            return Ok(false);
        }
        let (mut fresh, all) = (0..self.runs_left * 2 / 3, self.runs_left);
        while !fresh.is_empty() && plan.may_go_on() {
            for (trial, step) in
                plan.batch(&mut fresh, |plan, step| self.fresh(plan, first, step))?
            {
                if plan.may_go_on() {
                    self.judge(plan, &trial, first + step)?;
                }
            }
        }
        // Each of these depends on the outcomes before it.
        for step in fresh.end..all {
            if !plan.may_go_on() {
                break;
            }
            let (trial, index) = match self.vary() {
                Some(candidate) => (candidate.trial, candidate.index),
                None => (self.fresh(plan, first, step)?, first + step),
            };
            self.judge(plan, &trial, index)?;
        }
        Ok(true)
    }

    fn fresh(&mut self, plan: &mut Plan, first: usize, step: usize) -> Result<Trial> {
        Ok(Trial { steering: vec![self.stretch(step)], ..plan.trial(first + step)? })
    }

    fn judge(&mut self, plan: &mut Plan, trial: &Trial, index: usize) -> Result<Outcome> {
        self.runs_left -= 1;
        let outcome = plan.judge(trial, index)?;
        self.consider(&outcome, index);
        Ok(outcome)
    }

    /// Finds how many random calls a run makes: steering past the last one changes nothing.
    fn probe(&mut self, plan: &mut Plan) -> Result<bool> {
        let Some(Candidate { trial, index, .. }) = self.longest.clone() else { return Ok(false) };
        let fair = plan.bench.run(&trial)?.transcript.output;
        for start in [0, 1].into_iter().chain((2..15).map(|power| 1 << power)) {
            let mut changed = false;
            for strategy in [LOW, HIGH] {
                if !changed && self.runs_left > 0 && plan.may_go_on() {
                    let steered = Trial {
                        steering: vec![Stretch { start, length: 32, strategy }],
                        ..trial.clone()
                    };
                    changed = self.judge(plan, &steered, index)?.transcript.output != fair;
                }
            }
            self.calls = start;
            if !changed {
                break;
            }
        }
        Ok(self.calls > 0)
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.dice.below(bound.max(1) as usize) as u32
    }

    fn strategy(&mut self) -> Strategy {
        let (place, count) = (self.below(1 << 16) as u16, self.below(64) as u16);
        let others = [
            Strategy::Repeat(place),
            Strategy::Alternate(place),
            Strategy::CountDown(count),
            LOW,
            HIGH,
        ];
        self.dice.pick(&[BASIC_STRATEGIES, others].concat())
    }

    fn stretch(&mut self, step: usize) -> Stretch {
        // A set-up such as a long shuffle is steered whole. Only a named situation counts then.
        let lengths = [MAX_STEERED_CALLS, self.calls, self.calls / 2, self.calls / 4];
        let (start, length, strategy) = match lengths.get(step / BASIC_STRATEGIES.len()) {
            Some(&length) => (0, length, BASIC_STRATEGIES[step % BASIC_STRATEGIES.len()]),
            None if step.is_multiple_of(4) => {
                (self.below(3), 1 + self.below(self.calls), self.strategy())
            }
            None => (
                self.below(self.calls),
                self.dice.pick(&[4, 8, 16, 32, MAX_STEERED_CALLS]),
                self.strategy(),
            ),
        };
        Stretch { start, length: length.clamp(1, MAX_CALLS - start), strategy }
    }

    /// A trial near one that was unusual.
    fn vary(&mut self) -> Option<Candidate> {
        let extremes = [&self.longest, &self.longest, &self.shortest].into_iter().flatten();
        let candidates: Vec<&Candidate> = extremes.chain(self.by_situation.values()).collect();
        let mut candidate = (*candidates.get(self.dice.below(candidates.len().max(1)))?).clone();
        let room = MAX_STEERED_CALLS.saturating_sub(candidate.trial.steered_calls());
        if room > 0 && (candidate.trial.steering.is_empty() || self.below(3) > 0) {
            let (start, length) = (self.below(self.calls), 1 + self.below(room.min(16)));
            candidate.trial.steering.push(Stretch { start, length, strategy: self.strategy() });
        } else {
            let stretch = candidate.trial.steering.last_mut()?;
            stretch.length = 1 + self.below(stretch.length + room.min(8));
            candidate.trial.seed = self.dice.next_u64() >> 16;
        }
        Some(candidate)
    }
}
