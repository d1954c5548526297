//! The order of an exercise's trials: cases, boundaries, fair runs, steered runs.

use std::ops::Range;

use super::plan::{DEFAULT_RUNS, Plan};
use super::steer::Search;
use crate::error::Result;
use crate::judge::transcript::Ending;
use crate::lab::Check;
use crate::text;

/// Where a program's choices cannot be steered, rare situations must be met by luck, so it gets
/// this many times the usual number of runs.
const UNSTEERED_RUNS_FACTOR: usize = 5;

pub const NOT_PINNED: &str = "The program's randomness does not come from anything that labcheck \
    can pin, so its runs cannot be replayed. Each run was judged as it came.";

impl Plan<'_> {
    pub(super) fn run_all(&mut self, runs: Option<u32>) -> Result<()> {
        let exercise = self.bench.exercise;
        (self.tally, self.limit_budget, self.notes) = Default::default();
        (self.repeats, self.bench.free_wording) = (true, Default::default());
        for case in &exercise.cases {
            if self.has_seen_enough() {
                return Ok(());
            }
            // A case with points of its own must get its run, whatever the others did.
            if self.may_go_on() || exercise.checks_of(case).any(|check| check.case().is_some()) {
                self.judge(&case.trial(), 0)?;
            }
        }
        if !self.generates() {
            self.release();
            return Ok(());
        }
        for trial in self.boundaries() {
            if self.may_go_on() {
                self.judge(&trial, 0)?;
            }
        }
        let total = runs.or(exercise.spec.runs).unwrap_or(DEFAULT_RUNS) as usize;
        let fair = if self.steers() { total - total * 3 / 10 } else { total };
        let mut search = Search::new(self.seed, total - fair);
        self.run_fair(0..fair, &mut search)?;
        self.release();
        if self.steers() && self.may_go_on() && !self.never_varies() {
            // Steering can itself drive a program into a limit. So steered runs get a budget of
            // their own, and spending it ends only the steering.
            let limit_budget = std::mem::take(&mut self.limit_budget);
            let is_steerable = self.repeats && search.run(self, fair)?;
            self.limit_budget = limit_budget;
            let steered = self.tally.runs - self.tally.fair_runs;
            let is_met = self.has_met_every_situation();
            // A lone random call may be only the seed of a generator that cannot be steered.
            let is_steered = is_steerable && (search.calls() > 1 || is_met);
            // Where no run got through a game, steering was never put to the test.
            if !is_steered && total > fair && (search.has_whole_run() || !self.repeats) {
                let is_enough = runs.is_some()
                    || (self.skips_extra_seeds && !self.repeats)
                    || (is_met && !exercise.spec.first_seeds.is_empty());
                let most = if is_enough { total } else { total * UNSTEERED_RUNS_FACTOR };
                self.run_fair(fair..most - (steered as usize).min(total - fair), &mut search)?;
                let seeds = text::count(self.tally.runs, "seed");
                self.notes.push(format!(
                    "The program's random choices cannot be steered, so {seeds} were tried instead."
                ));
            }
        }
        // With a small `--runs`, some check may not have been exercised yet. Go on, up to the lab's
        // own number of runs, so that it does not pass untried.
        for index in total..exercise.spec.runs.unwrap_or(DEFAULT_RUNS) as usize {
            if !self.may_go_on() || !self.bench.charger().waits_for_a_run(&self.tally) {
                break;
            }
            self.run_fair(index..index + 1, &mut search)?;
        }
        self.tally.cut_short = !self.may_go_on();
        if self.tally.cut_short {
            let runs = text::count(self.tally.runs, "run");
            self.notes.push(format!(
                "labcheck stopped after {runs}, because so many of them reached a limit."
            ));
        }
        Ok(())
    }

    fn run_fair(&mut self, mut indexes: Range<usize>, search: &mut Search) -> Result<()> {
        // The first is always run, so that a check on generated input has something to go on.
        while !indexes.is_empty() && (indexes.start == 0 || self.may_go_on()) {
            for (trial, index) in self.batch(&mut indexes, |plan, index| plan.trial(index))? {
                if index > 0 && !self.may_go_on() {
                    break;
                }
                let outcome = self.judge(&trial, index)?;
                search.consider(&outcome, index);
                if index < 2
                    && self.repeats
                    && !matches!(outcome.transcript.ending, Ending::Limit(_))
                {
                    self.repeats =
                        self.bench.run(&trial)?.transcript.output == outcome.transcript.output;
                    self.notes.extend((!self.repeats).then(|| NOT_PINNED.into()));
                }
            }
        }
        Ok(())
    }

    fn has_met_every_situation(&self) -> bool {
        let mut named = self.bench.charger().checks().filter_map(Check::situation);
        named.all(|name| self.tally.situations.contains_key(name))
    }

    /// Whether all runs gave some check the same sample, as when the program has a fixed seed. Such
    /// a program plays one game only, and steering would make up others.
    fn never_varies(&self) -> bool {
        self.tally
            .checks
            .values()
            .any(|tally| tally.variety.samples() > 1 && tally.variety.distinct() == 1)
    }
}
