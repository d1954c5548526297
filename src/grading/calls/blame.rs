//! Finds whose fault each failure is, so that one fault costs one check.
//!
//! Suppose `pop` gives the wrong item after `push(1); push(2)`. The failure is shrunk, and the object
//! is then asked everything that changes nothing. If `peek` and `size` are wrong too, the object was
//! spoilt before `pop` was called, and the last call that changed it pays. If they are right, `pop` does.

use std::collections::{BTreeMap, BTreeSet};

use super::Exam;
use super::exam::Failure;
use crate::calls::{Agreement, Outcome, Planner, Role, Step};
use crate::error::Result;
use crate::judge::Dice;

/// Says whether a function is right once these functions, which it calls, are the reference's.
/// It is not, if that cannot be tried.
pub type Mend<'a> = &'a dyn Fn(usize, &[usize]) -> Result<bool>;

pub struct Charge {
    pub callable: usize,
    /// It may show in a later call, of another callable.
    pub failure: Failure,
}

#[derive(Default)]
pub struct Blame {
    pub charges: Vec<Charge>,
    /// Callables that failed only through another's fault, each with that other.
    pub excused: BTreeMap<usize, usize>,
}

impl Exam<'_, '_> {
    pub(super) fn blame(&mut self, mend: Mend) -> Result<Blame> {
        let failing: Vec<usize> =
            (0..self.tallies.len()).filter(|&it| !self.tallies[it].failures.is_empty()).collect();
        let mut order = failing.clone();
        // What others rely on comes first: a function before its callers, a getter before what returns objects.
        order.sort_by_key(|&it| {
            let (callable, shortest) =
                (self.callable(it), &self.tallies[it].failures[0].trial.steps);
            let changes =
                shortest.iter().filter(|it| !self.oracle.learned().can_leave_out(it)).count();
            let callees = failing.iter().filter(|&&other| self.calls(it, other)).count();
            (callees, callable.returns.has_object() && callable.role != Role::Constructor, changes)
        });
        let mut blame = Blame::default();
        for index in order {
            for failure in self.tallies[index].failures.clone() {
                let is_charged = |it: usize| {
                    blame
                        .charges
                        .iter()
                        .find(|charge| self.callable(charge.callable).id == self.callable(it).id)
                };
                if is_charged(index).is_some() {
                    break;
                }
                let (culprit, failure) = self.look_into(failure, &blame, mend)?;
                let is_new = blame
                    .charges
                    .iter()
                    .all(|it| self.callable(it.callable).id != self.callable(culprit).id);
                blame.excused.extend((culprit != index).then_some((index, culprit)));
                if is_new {
                    self.distrusted.extend([index, culprit]);
                    blame.charges.push(Charge { callable: culprit, failure });
                }
            }
        }
        Ok(blame)
    }

    /// Whether the student's code for the first may call the second.
    pub(super) fn calls(&self, caller: usize, callee: usize) -> bool {
        let Some((own, binding)) = self.candidate.declared else { return false };
        let both = binding.callables[caller].as_ref().zip(binding.callables[callee].as_ref());
        both.is_some_and(|(from, to)| {
            let name =
                to.class.as_ref().filter(|_| to.role == Role::Constructor).unwrap_or(&to.name);
            self.callable(caller).id != self.callable(callee).id
                && own.reach(from).contains(name.as_str())
        })
    }

    fn look_into(
        &mut self,
        failure: Failure,
        blame: &Blame,
        mend: Mend,
    ) -> Result<(usize, Failure)> {
        let index = failure.step().callable;
        if failure.got.outcome == Outcome::Missing {
            return Ok((index, self.with_fewest_steps(failure)?));
        }
        let judged = self.judge(
            &failure.trial.keeping(|at, _| at + 1 == failure.trial.steps.len()),
            std::slice::from_ref(&failure.got),
        );
        if let Some(charge) = blame.charges.first().filter(|_| judged[0].0 != Agreement::Wrong) {
            return Ok((charge.callable, failure));
        }
        let failure = self.with_fewest_steps(failure)?;
        let callees: Vec<usize> = blame
            .charges
            .iter()
            .map(|it| it.callable)
            .filter(|&it| self.calls(index, it))
            .collect();
        if !self.callable(index).involves_objects() && !self.contract.interface.has_state {
            let is_right = !callees.is_empty() && mend(index, &callees)?;
            return Ok((if is_right { callees[0] } else { index }, failure));
        }
        let wrong = self.wrong_beside(&failure)?;
        // A getter can be asked here. What takes arguments, or changes things, cannot be.
        let getters = self.oracle.learned().getters(&self.contract.interface);
        let callee = callees.into_iter().find(|it| wrong.contains(it) || !getters.contains(it));
        let earlier =
            blame.charges.iter().find(|it| self.spoils(it, &failure)).map(|it| it.callable);
        Ok((earlier.or(callee).unwrap_or_else(|| self.culprit(&failure, &wrong, blame)), failure))
    }

    /// The callables that are wrong in the state in which the failure's last call was made.
    fn wrong_beside(&mut self, failure: &Failure) -> Result<BTreeSet<usize>> {
        let (steps, learned) = (&failure.trial.steps, self.oracle.learned());
        let (last, before) = steps.split_last().expect("a failure has its step");
        let mut asked = Planner::new(self.contract, learned, Dice::new(0)).inspected(before);
        asked.retain(|it| {
            before.contains(it)
                || !self.tallies[it.callable].failures.iter().any(Failure::timed_out)
        });
        let trial =
            if self.contract.recording.is_none() { self.oracle.answer(&asked)? } else { None };
        let Some(trial) = trial.filter(|it| !it.steps.is_empty()) else {
            return Ok(failure.wrong.clone());
        };
        let got = self.run(&trial.steps)?.answers;
        let judged = trial.steps.iter().zip(self.judge(&trial, &got));
        let wrong =
            judged.filter(|(_, it)| it.0 == Agreement::Wrong).map(|(step, _)| step.callable);
        Ok(wrong.chain([last.callable]).collect())
    }

    /// Whether the failure has all the changes that were enough to spoil an object for this charge.
    fn spoils(&self, charge: &Charge, failure: &Failure) -> bool {
        let changes = |it: &Failure| {
            let before = &it.trial.steps[..it.trial.steps.len() - 1];
            before.iter().map(|it| &self.callable(it.callable).id).collect::<Vec<_>>()
        };
        let (enough, made) = (changes(&charge.failure), changes(failure));
        let count = |all: &[&String], id: &String| all.iter().filter(|it| **it == id).count();
        charge.callable != charge.failure.step().callable
            && enough.len() > 1
            && enough.iter().all(|id| count(&made, id) >= count(&enough, id))
    }

    fn culprit(&self, failure: &Failure, wrong: &BTreeSet<usize>, blame: &Blame) -> usize {
        let (last, before) = failure.trial.steps.split_last().expect("a failure has its step");
        let Some(change) = before.last() else { return last.callable };
        // A step that should change nothing would have been shrunk away if it did not.
        if let Some(step) = before
            .iter()
            .find(|it| self.oracle.learned().can_leave_out(it))
            .filter(|_| before.len() < 8 && !failure.timed_out())
        {
            return step.callable;
        } else if let Some(maker) = self.maker_of_twin(last, before) {
            return maker;
        }
        let is_own_fault = |it: &&usize| {
            blame
                .charges
                .iter()
                .any(|charge| charge.callable == **it && charge.failure.step().callable == **it)
        };
        let witnesses = wrong
            .iter()
            .filter(|it| !is_own_fault(it))
            .filter(|&&it| wrong.iter().all(|&other| !self.calls(it, other)));
        let witnesses: BTreeSet<&String> = witnesses.map(|&it| &self.callable(it).id).collect();
        let own = self
            .candidate
            .declared
            .and_then(|(_, binding)| binding.callables[last.callable].as_ref());
        let is_plain = own.is_some_and(|it| it.definition.is_plain_getter)
            && self.callable(change.callable).role != Role::Constructor;
        if witnesses.len() > 1 || is_plain { change.callable } else { last.callable }
    }

    /// Where a change to one object shows in another of its class, the two share what they should
    /// not, and that began when the later of them was made.
    fn maker_of_twin(&self, last: &Step, before: &[Step]) -> Option<usize> {
        let changed = before.iter().rev().find(|it| it.slot.is_none())?.handles().next()?;
        let asked =
            Some(last.handles().next()?).filter(|_| last.handles().all(|it| it != changed))?;
        let maker = |slot| before.iter().position(|it| it.slot == Some(slot));
        let (a, b) = maker(changed).zip(maker(asked))?;
        let class = |at: usize| self.callable(before[at].callable).makes();
        let is_passed = before.iter().any(|it| it.slot.is_none() && it.handles().count() > 1);
        (class(a) == class(b) && !is_passed).then_some(before[a.max(b)].callable)
    }
}
