//! The search for rare situations, by dictating random choices. It knows no particular game.

use std::collections::BTreeMap;

use super::charge::{MAX_STEERED_CALLS, Outcome};
use super::plan::Plan;
use crate::error::Result;
use crate::judge::transcript::Ending;
use crate::judge::trial::{MAX_CALLS, Strategy, Stretch};
use crate::judge::{Dice, Trial};

const LOW: Strategy = Strategy::Repeat(0);
const HIGH: Strategy = Strategy::Repeat(u16::MAX);
const OPENINGS: [Strategy; 5] =
    [LOW, HIGH, Strategy::CountUp(0), Strategy::Alternate(0), Strategy::Rise];

/// A trial worth varying.
#[derive(Clone)]
struct Find {
    trial: Trial,
    index: usize,
    printed: usize,
}

pub struct Search {
    dice: Dice,
    budget: usize,
    /// The program makes fewer random calls than this, or did in the run that was probed.
    calls: u32,
    longest: Option<Find>,
    shortest: Option<Find>,
    by_situation: BTreeMap<String, Find>,
}

impl Search {
    pub fn new(seed: u64, budget: usize) -> Search {
        Search {
            dice: Dice::stream(seed, u64::MAX),
            budget,
            calls: 0,
            longest: None,
            shortest: None,
            by_situation: BTreeMap::new(),
        }
    }

    pub fn consider(&mut self, outcome: &Outcome, index: usize) {
        // Without the CR that Windows adds to each line, so that every system makes the same trials.
        let printed = outcome.transcript.output.iter().filter(|&&byte| byte != b'\r').count();
        let find = || Find { trial: outcome.trial.clone(), index, printed };
        for situation in &outcome.said.situations {
            self.by_situation.entry(situation.clone()).or_insert_with(find);
        }
        if outcome.transcript.ending == Ending::Normal
            && outcome.trial.steered_calls() < MAX_STEERED_CALLS
        {
            if self.longest.as_ref().is_none_or(|longest| printed > longest.printed) {
                self.longest = Some(find());
            }
            if self.shortest.as_ref().is_none_or(|shortest| printed < shortest.printed) {
                self.shortest = Some(find());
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
        let (mut fresh, all) = (0..self.budget * 2 / 3, self.budget);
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
                Some(find) => (find.trial, find.index),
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
        self.budget -= 1;
        let outcome = plan.judge(trial, index)?;
        self.consider(&outcome, index);
        Ok(outcome)
    }

    /// Finds how many random calls a run makes: steering past the last one changes nothing.
    fn probe(&mut self, plan: &mut Plan) -> Result<bool> {
        let Some(Find { trial, index, .. }) = self.longest.clone() else { return Ok(false) };
        let fair = plan.bench.run(&trial)?.transcript.output;
        for start in [0, 1].into_iter().chain((2..15).map(|power| 1 << power)) {
            let mut changed = false;
            for strategy in [LOW, HIGH] {
                if !changed && self.budget > 0 && plan.may_go_on() {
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
        self.dice.pick(&[OPENINGS, others].concat())
    }

    fn stretch(&mut self, step: usize) -> Stretch {
        // A set-up such as a long shuffle is steered whole. Only a named situation counts then.
        let lengths = [MAX_STEERED_CALLS, self.calls, self.calls / 2, self.calls / 4];
        let (start, length, strategy) = match lengths.get(step / OPENINGS.len()) {
            Some(&length) => (0, length, OPENINGS[step % OPENINGS.len()]),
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
    fn vary(&mut self) -> Option<Find> {
        let extremes = [&self.longest, &self.longest, &self.shortest].into_iter().flatten();
        let finds: Vec<&Find> = extremes.chain(self.by_situation.values()).collect();
        let mut find = (*finds.get(self.dice.below(finds.len().max(1)))?).clone();
        let room = MAX_STEERED_CALLS.saturating_sub(find.trial.steered_calls());
        if room > 0 && (find.trial.steering.is_empty() || self.below(3) > 0) {
            let (start, length) = (self.below(self.calls), 1 + self.below(room.min(16)));
            find.trial.steering.push(Stretch { start, length, strategy: self.strategy() });
        } else {
            let stretch = find.trial.steering.last_mut()?;
            stretch.length = 1 + self.below(stretch.length + room.min(8));
            find.trial.seed = self.dice.next_u64() >> 16;
        }
        Some(find)
    }
}
