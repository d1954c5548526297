//! The order of an exercise's trials: cases, boundaries, fair runs, steered runs.

use super::plan::{DEFAULT_RUNS, Plan};
use super::steer::Search;
use crate::error::Result;
use crate::judge::transcript::Ending;
use crate::text;

/// Where a program's choices cannot be steered, rare situations must be met by luck.
const MORE_SEEDS: usize = 5;

impl Plan<'_> {
    pub(super) fn run_all(&mut self, runs: Option<u32>) -> Result<()> {
        let exercise = self.bench.exercise;
        (self.tally, self.patience, self.notes) = Default::default();
        (self.repeats, self.bench.free) = (true, Default::default());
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
            // Limits under steering cost nothing, so they end only the steering.
            let patience = std::mem::take(&mut self.patience);
            let is_steerable = self.repeats && search.run(self, fair)?;
            self.patience = patience;
            // Where no run got through a game, steering was never put to the test.
            if !is_steerable && total > fair && (search.has_whole_run() || !self.repeats) {
                let most = if runs.is_none() { total * MORE_SEEDS } else { total };
                self.run_fair(
                    fair..most
                        - (self.tally.runs - self.tally.fair_runs).min((total - fair) as u64)
                            as usize,
                    &mut search,
                )?;
                let seeds = text::count(self.tally.runs, "seed");
                self.notes.push(format!(
                    "The program's random choices cannot be steered, so {seeds} were tried instead."
                ));
            }
        }
        // Few `--runs` may leave a rule unshown, and a check is not passed for want of a run.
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

    fn run_fair(&mut self, indexes: std::ops::Range<usize>, search: &mut Search) -> Result<()> {
        for index in indexes {
            // The first is always run, so that a check on generated input has something to go on.
            if index > 0 && !self.may_go_on() {
                break;
            }
            let trial = self.trial(index)?;
            let outcome = self.judge(&trial, index)?;
            search.consider(&outcome, index);
            if index < 2 && self.repeats && !matches!(outcome.transcript.ending, Ending::Limit(_)) {
                self.repeats =
                    self.bench.run(&trial)?.transcript.output == outcome.transcript.output;
                self.notes.extend((!self.repeats).then(|| {
                    "The program's randomness does not come from anything that labcheck can pin, so \
                     its runs cannot be replayed. Each run was judged as it came."
                        .into()
                }));
            }
        }
        Ok(())
    }

    /// A program with a fixed seed plays one game only, and steering would make up others.
    fn never_varies(&self) -> bool {
        self.tally
            .checks
            .values()
            .any(|tally| tally.variety.samples() > 1 && tally.variety.distinct() == 1)
    }
}
