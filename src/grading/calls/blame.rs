//! Finds whose fault each failure is, so that one fault costs one check.
//!
//! Suppose `pop` gives the wrong item after `push(1); push(2)`. The failure is shrunk, and the
//! object is then asked everything else. If `peek` is wrong too, and does not call `pop`, the
//! object was spoilt before `pop` was called, and the last call that changed it pays. Otherwise
//! `pop` does.

use std::collections::{BTreeMap, BTreeSet};

use super::Exam;
use super::exam::Failure;
use crate::calls::{Agreement, Outcome, Role, Step, probes};
use crate::error::{Error, Result};

/// Each probe that changes the object needs a run of its own.
const MAX_CHANGING_PROBES: usize = 8;
/// A failure that needs this many earlier steps is taken to come from a collection that has grown,
/// and not from any one of those steps.
const MANY_CHANGES: usize = 6;

/// Says whether a function passes once the listed functions, which it calls, are replaced by the
/// reference's. False if that cannot be tried.
pub type Mend<'a> = &'a dyn Fn(usize, &[usize]) -> Result<bool>;

/// A callable whose check fails, with the failure that shows its fault.
pub struct Charge {
    pub callable: usize,
    /// The call that goes wrong here may be a later one, of another callable.
    pub failure: Failure,
    /// The callable leaves its object in a wrong state, so any callable could go wrong after the
    /// same changes.
    spoils: bool,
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
        // What others rely on comes first: a function before its callers, and a getter before
        // what returns objects.
        order.sort_by_key(|&it| {
            let (callable, shortest) = (self.callable(it), self.tallies[it].failures[0].before());
            let changes = shortest.iter().filter(|it| !self.oracle.learned().can_leave_out(it));
            let callees = failing.iter().filter(|&&other| self.calls(it, other)).count();
            let gives_object = callable.returns.has_object() && callable.role != Role::Constructor;
            (gives_object, callees, changes.count())
        });
        let mut blame = Blame::default();
        for index in order {
            for failure in self.tallies[index].failures.clone() {
                let is_mended = self.is_stateless(index) && blame.excused.contains_key(&index);
                if self.charge_of(index, &blame).is_none() && !is_mended {
                    let mut charge = self.diagnose(failure, &blame, mend)?;
                    // Code that the course supplies is right, so the fault is charged to the last
                    // call of the student's own code.
                    if self.callable(charge.callable).is_supplied {
                        let mut called = charge.failure.trial.steps.iter().map(|it| it.callable);
                        let Some(own) = called.rfind(|&it| !self.callable(it).is_supplied) else {
                            continue;
                        };
                        charge.callable = own;
                    }
                    self.add(charge, &mut blame);
                }
            }
        }
        Ok(blame)
    }

    pub(super) fn charge_of<'c>(&self, callable: usize, blame: &'c Blame) -> Option<&'c Charge> {
        blame.charges.iter().find(|it| self.callable(it.callable).id == self.callable(callable).id)
    }

    fn add(&mut self, charge: Charge, blame: &mut Blame) {
        let (shown_by, culprit) = (charge.failure.step().callable, charge.callable);
        blame.excused.extend((culprit != shown_by).then_some((shown_by, culprit)));
        // An object's description lists an override under the getter that it overrides, so every
        // callable of that name is distrusted.
        let namesakes = (0..self.tallies.len())
            .filter(|&it| self.callable(it).name == self.callable(shown_by).name);
        self.distrusted.extend(namesakes.collect::<Vec<_>>());
        if self.charge_of(culprit, blame).is_some() {
            return;
        }
        // What seemed to be a fault of its own can turn out to be an effect of this one.
        let is_effect = |it: &mut Charge| {
            self.relies_on(it.callable, culprit)
                || (!it.spoils && self.explains(&charge, &it.failure, &it.failure.wrong))
        };
        for effect in blame.charges.extract_if(.., is_effect) {
            blame
                .excused
                .values_mut()
                .filter(|it| **it == effect.callable)
                .for_each(|it| *it = culprit);
            blame.excused.insert(effect.callable, culprit);
        }
        blame.charges.push(charge);
    }

    /// Whether the student's code for `caller` may call `callee`, directly or not.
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

    /// Whether the caller changes state through the callee, as a constructor does that uses a
    /// setter. Calling a constructor does not count.
    fn relies_on(&self, caller: usize, callee: usize) -> bool {
        let changes =
            !self.oracle.learned().is_pure[callee] && self.callable(callee).has_receiver();
        changes && self.calls(caller, callee) && !self.calls(callee, caller)
    }

    /// Whether the callable's answers are independent of all earlier calls.
    pub(super) fn is_stateless(&self, callable: usize) -> bool {
        !self.callable(callable).involves_objects() && !self.contract.interface.has_state
    }

    fn diagnose(&mut self, failure: Failure, blame: &Blame, mend: Mend) -> Result<Charge> {
        let index = failure.step().callable;
        let charged_to = |callable, failure| Ok(Charge { callable, failure, spoils: false });
        if failure.got.outcome == Outcome::Missing {
            return charged_to(index, failure);
        }
        // The object that it returned may have been wrong only by a getter that is now distrusted.
        let last = failure.trial.keeping(|at, _| at == failure.before().len());
        let is_wrong =
            self.judge(&last, std::slice::from_ref(&failure.got))[0].0 == Agreement::Wrong;
        if let Some(charge) = blame.charges.first().filter(|_| !is_wrong) {
            return charged_to(charge.callable, failure);
        }
        // Shrinking another hang would take seconds, and one spoilt object, such as a list with a
        // cycle, explains them all.
        let hangs_too = |it: &&Charge| it.spoils && it.failure.timed_out() && failure.timed_out();
        if let Some(earlier) = blame.charges.iter().find(hangs_too) {
            return charged_to(earlier.callable, failure);
        }
        let failure = self.with_fewest_steps(failure)?;
        let charged = blame.charges.iter().map(|it| it.callable);
        let callees: Vec<usize> = charged.filter(|&it| self.calls(index, it)).collect();
        if self.is_stateless(index) {
            let is_right = !callees.is_empty() && mend(index, &callees)?;
            return charged_to(if is_right { callees[0] } else { index }, failure);
        }
        let wrong = self.wrong_in_same_state(&failure)?;
        if let Some(earlier) = blame.charges.iter().find(|it| self.explains(it, &failure, &wrong)) {
            return charged_to(earlier.callable, failure);
        }
        // A charged callee explains the failure, unless it is a getter that was right in this
        // state. Any other callee may have been probed with other arguments, so its being right
        // proves nothing.
        let getters = self.oracle.learned().getters(&self.contract.interface);
        if let Some(callee) =
            callees.into_iter().find(|it| wrong.contains(it) || !getters.contains(it))
        {
            return charged_to(callee, failure);
        }
        let spoiler = match self.spoiler(&failure, &wrong, blame) {
            None => self.faulty_no_op(&failure)?,
            spoiler => spoiler,
        };
        let mut charged = blame.charges.iter().map(|it| it.callable);
        if let Some(callee) = charged.find(|it| spoiler.is_some_and(|own| self.relies_on(own, *it)))
        {
            return charged_to(callee, failure);
        }
        Ok(Charge { callable: spoiler.unwrap_or(index), spoils: spoiler.is_some(), failure })
    }

    /// The callables that are wrong in the state in which the failure's last call was made.
    fn wrong_in_same_state(&mut self, failure: &Failure) -> Result<BTreeSet<usize>> {
        let (before, learned) = (failure.before(), self.oracle.learned());
        let mut wrong = BTreeSet::from([failure.step().callable]);
        if self.contract.recording.is_some() {
            return Ok(&wrong | &failure.wrong);
        }
        let mut probes = probes(before, self.contract);
        probes.retain(|it| !wrong.contains(&it.callable) && !self.tallies[it.callable].is_avoided);
        let (pure, changing): (Vec<Step>, Vec<Step>) =
            probes.into_iter().partition(|it| learned.can_leave_out(it));
        // An object that a probe returns is described by getters, one of which may be what is
        // wrong.
        let distrusted =
            std::mem::replace(&mut self.distrusted, learned.getters(&self.contract.interface));
        for probes in changing.chunks(1).take(MAX_CHANGING_PROBES).chain([&pure[..]]) {
            let Some(trial) = self.oracle.answer(&[before, probes].concat())? else { continue };
            let got = self.run(&trial.steps)?.answers;
            let judged = trial.steps.iter().zip(self.judge(&trial, &got)).skip(before.len());
            wrong.extend(
                judged.filter(|(_, it)| it.0 == Agreement::Wrong).map(|(step, _)| step.callable),
            );
        }
        self.distrusted = distrusted;
        Ok(wrong)
    }

    /// Whether the failure is likely an effect of the charged fault. It is if that fault spoils an
    /// object and the failure comes after at least the same calls, in any order, or if both need
    /// [`MANY_CHANGES`]. `wrong` is as [`Self::wrong_in_same_state`] gives it.
    fn explains(&self, charge: &Charge, failure: &Failure, wrong: &BTreeSet<usize>) -> bool {
        let kind = |step: &Step| {
            let callable = self.callable(step.callable);
            let made = callable.makes().filter(|_| callable.role == Role::Constructor);
            let lineage =
                made.map(|class| self.contract.interface.lineage(class)).unwrap_or_default();
            lineage
                .into_iter()
                .rfind(|it| self.contract.interface.class(it).is_some())
                .unwrap_or(&callable.id)
        };
        let [of_charge, of_failure] =
            [&charge.failure, failure].map(|it| it.before().iter().map(kind).collect::<Vec<_>>());
        let count = |all: &[&str], kind: &str| all.iter().filter(|it| **it == kind).count();
        let has_each =
            of_charge.iter().all(|kind| count(&of_failure, kind) >= count(&of_charge, kind));
        let are_long = of_charge.len().min(of_failure.len()) >= MANY_CHANGES;
        // Every failure comes after a constructor, so one step in common proves nothing, unless the
        // call that showed the charged fault is wrong here too.
        let is_telling = of_charge.len() > 1 || wrong.contains(&charge.failure.step().callable);
        (charge.spoils && has_each && is_telling) || are_long
    }

    /// The callable that spoilt the object, if the object was already wrong before the failure's
    /// last call.
    fn spoiler(&self, failure: &Failure, wrong: &BTreeSet<usize>, blame: &Blame) -> Option<usize> {
        let (before, last) = (failure.before(), failure.step());
        let change = before.last()?;
        // Shrinking removes the steps that change nothing. If one that is pure in the reference is
        // left, the student's version of it has a side effect.
        let is_shrunk = before.len() < MANY_CHANGES && !failure.timed_out();
        let meant_to_be_pure =
            before.iter().find(|it| is_shrunk && self.oracle.learned().can_leave_out(it));
        if let Some(step) = meant_to_be_pure.or_else(|| self.maker_of_shared_state(last, before)) {
            return Some(step.callable);
        }
        let is_wrong_sooner = |it: usize| {
            self.charge_of(it, blame)
                .is_some_and(|it| !it.spoils && it.failure.before().len() < before.len())
        };
        let is_witness =
            |&it: &usize| !is_wrong_sooner(it) && wrong.iter().all(|&other| !self.calls(it, other));
        let witnesses: Vec<usize> = wrong.iter().copied().filter(is_witness).collect();
        let names: BTreeSet<&String> =
            witnesses.iter().map(|&it| &self.callable(it).name).collect();
        // Two faults can meet by chance, but then each also shows without the other.
        let is_shared =
            names.len() > 1 && !witnesses.iter().all(|&it| self.tallies[it].was_wrong_alone);
        let own = self.candidate.declared.and_then(|(_, it)| it.callables[last.callable].as_ref());
        let is_plain = own.is_some_and(|it| it.definition.is_plain_getter)
            && self.callable(change.callable).role != Role::Constructor;
        (is_shared || is_plain).then_some(change.callable)
    }

    /// The callable of the step before the last, if in the reference that step changes nothing that
    /// can be seen, as when a duplicate is added to a set. The shrunk failure needs the step, so
    /// the student's version does change something.
    fn faulty_no_op(&self, failure: &Failure) -> Result<Option<usize>> {
        let before = failure.before();
        let is_shrunk = before.len() < MANY_CHANGES && !failure.timed_out();
        let Some((change, earlier)) = before.split_last().filter(|it| it.0.slot.is_none()) else {
            return Ok(None);
        };
        let mut asked = probes(before, self.contract);
        asked.retain(|it| self.oracle.learned().can_leave_out(it));
        asked.push(failure.step().clone());
        let seen_after = |steps: &[Step]| {
            let trial = self.oracle.answer(&[steps, &asked].concat())?;
            Ok::<_, Error>(trial.map(|it| it.keeping(|at, _| at >= steps.len())))
        };
        let seen = if is_shrunk { seen_after(before)? } else { None };
        let is_idle = seen.is_some() && seen == seen_after(earlier)?;
        Ok(is_idle.then_some(change.callable))
    }

    /// Where a change to one object shows in another of its class, the two share state that they
    /// should not. This gives the step that made the later of them, where the sharing began.
    fn maker_of_shared_state<'s>(&self, last: &Step, before: &'s [Step]) -> Option<&'s Step> {
        let change = before.iter().rposition(|it| it.slot.is_none())?;
        let changed = before[change].handles().next()?;
        let maker = |slot| before.iter().position(|it| it.slot == Some(slot));
        let class = |at: usize| self.callable(before[at].callable).makes();
        last.handles().filter(|it| *it != changed).find_map(|other| {
            let (a, b) = maker(changed).zip(maker(other))?;
            let has_both = |step: &Step| {
                [changed, other].iter().all(|it| step.handles().any(|own| own == *it))
            };
            let is_copy = before[a.max(b)].handles().any(|it| it == changed || it == other)
                && a.max(b) < change;
            let have_met = before.iter().chain([last]).any(has_both);
            (class(a) == class(b) && (is_copy || !have_met)).then_some(&before[a.max(b)])
        })
    }
}
