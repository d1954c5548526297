//! Shrinks a failure: first to the fewest steps, and then to the simplest arguments.

use super::Exam;
use super::exam::Failure;
use crate::calls::shrink::{alike, simpler, without};
use crate::calls::{Agreement, Step};
use crate::error::Result;
use crate::result::Way;

/// An ordinary attempt costs 1, and a slow one more. Attempts are counted and not timed, so that a
/// busy machine shrinks just as far.
const ATTEMPT_BUDGET: i32 = 160;
const COST_OF_A_SLOW_START: i32 = 5;
const STEPS_PER_EXTRA_COST: usize = 150;
const COST_OF_A_TIMEOUT: i32 = 80;

struct Shrinker<'e, 'a, 'b> {
    exam: &'e mut Exam<'a, 'b>,
    best: Failure,
    budget: i32,
}

impl Exam<'_, '_> {
    /// Runs the steps, and gives the failure at the last one if it is of the same callable and
    /// `Agreement` as `like`. `None` too if an earlier step was wrong in a way that ends the
    /// rest.
    pub(super) fn attempt(&mut self, steps: &[Step], like: &Failure) -> Result<Option<Failure>> {
        let ends_alike =
            |steps: &[Step]| steps.last().is_some_and(|it| it.callable == like.step().callable);
        let trial = if ends_alike(steps) { self.oracle.answer(steps)? } else { None };
        let Some(trial) = trial.filter(|it| it.steps.len() == steps.len()) else { return Ok(None) };
        let got = self.run(steps)?.answers;
        let judged = self.judge(&trial, &got);
        let is_sound =
            |at: usize| judged[at].0 != Agreement::Wrong || !self.ends_trial(&steps[at], &got[at]);
        let last = steps.len() - 1;
        let fails =
            judged.get(last).is_some_and(|it| it.0 == like.agreement) && (0..last).all(is_sound);
        Ok(fails.then(|| self.failure(&trial, &got, &judged, last)))
    }

    pub(super) fn with_fewest_steps(&mut self, failure: Failure) -> Result<Failure> {
        let mut shrinker = Shrinker { exam: self, best: failure, budget: ATTEMPT_BUDGET };
        shrinker.remove_steps().map(|()| shrinker.best)
    }

    pub(super) fn with_simplest_arguments(&mut self, failure: Failure) -> Result<Failure> {
        // The smallest calls are tried first, so a hang is seldom worth more waiting.
        let budget = if failure.timed_out() { 0 } else { ATTEMPT_BUDGET };
        let mut shrinker = Shrinker { exam: self, best: failure, budget };
        shrinker.simplify().map(|()| shrinker.best)
    }
}

impl Shrinker<'_, '_, '_> {
    fn improves(&mut self, steps: &[Step]) -> Result<bool> {
        if self.budget <= 0 || steps == self.best.trial.steps {
            return Ok(false);
        }
        let is_slow = self.exam.contract.language.profile().abilities().starts_slowly
            && self.exam.candidate.program.way() != Way::Fast;
        self.budget -= if is_slow { COST_OF_A_SLOW_START } else { 1 };
        self.budget -= (steps.len() / STEPS_PER_EXTRA_COST) as i32;
        let Some(failure) = self.exam.attempt(steps, &self.best)? else { return Ok(false) };
        self.budget -= if failure.timed_out() { COST_OF_A_TIMEOUT } else { 0 };
        // A wrong answer is not made simpler by turning into a hang.
        let is_better = failure.timed_out() == self.best.timed_out();
        if is_better {
            self.best = Failure { wrong: std::mem::take(&mut self.best.wrong), ..failure };
        }
        Ok(is_better)
    }

    fn removes(&mut self, is_removed: impl Fn(usize, &Step) -> bool) -> Result<bool> {
        let steps = &self.best.trial.steps;
        self.improves(&without(steps, |at, step| at + 1 < steps.len() && is_removed(at, step)))
    }

    fn remove_steps(&mut self) -> Result<()> {
        let learned = self.exam.oracle.learned();
        self.removes(|_, step| learned.can_leave_out(step))?;
        let own: Vec<usize> = self.best.step().handles().collect();
        self.removes(|_, step| step.handles().chain(step.slot).all(|slot| !own.contains(&slot)))?;
        let mut width = self.best.trial.steps.len().next_power_of_two() / 2;
        while width > 0 && self.budget > 0 {
            let (mut end, before) = (self.best.trial.steps.len() - 1, self.best.trial.steps.len());
            while end > 0 {
                let start = end.saturating_sub(width);
                // Removing the step that makes an object removes every step that uses it, so such
                // steps are only removed one at a time.
                self.removes(|at, step| {
                    (start..end).contains(&at) && (width == 1 || step.slot.is_none())
                })?;
                end = start.min(self.best.trial.steps.len() - 1);
            }
            let has_shrunk = self.best.trial.steps.len() < before;
            width = if width == 1 && has_shrunk { 1 } else { width / 2 };
        }
        Ok(())
    }

    fn simplify(&mut self) -> Result<()> {
        'again: while self.budget > 0 {
            let steps = self.best.trial.steps.clone();
            if steps.len() > 5 && self.improves(&alike(&steps))? {
                continue;
            }
            for steps in simpler(&steps, self.exam.contract) {
                if self.improves(&steps)? {
                    continue 'again;
                } else if self.budget <= 0 {
                    break;
                }
            }
            break;
        }
        Ok(())
    }
}
