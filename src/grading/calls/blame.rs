//! Finds whose fault each failure is, so that one fault costs one check.
//!
//! Suppose `pop` gives the wrong item after `push(1); push(2)`. The failure is shrunk, and the object
//! is then asked everything else. If `peek` is wrong too, and does not call `pop`, the object was
//! spoilt before `pop` was called, and the last call that changed it pays. Otherwise `pop` does.

use std::collections::{BTreeMap, BTreeSet};

use super::Exam;
use super::exam::Failure;
use crate::calls::{Agreement, Outcome, Role, Step, probes};
use crate::error::{Error, Result};

/// Each probe that changes the object needs a run of its own.
const MAX_CHANGING_PROBES: usize = 8;
/// A failure that needs this many changes is one of a collection that has grown.
const MANY_CHANGES: usize = 6;

/// Says whether a function is right once these functions, which it calls, are the reference's.
/// It is not, if that cannot be tried.
pub type Mend<'a> = &'a dyn Fn(usize, &[usize]) -> Result<bool>;

pub struct Charge {
    pub callable: usize,
    /// It may show in a later call, of another callable.
    pub failure: Failure,
    /// The object is spoilt, so that any callable could go wrong after the same changes.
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
                let is_mended = self.stands_alone(index) && blame.excused.contains_key(&index);
                if self.charge_of(index, &blame).is_none() && !is_mended {
                    let mut charge = self.look_into(failure, &blame, mend)?;
                    // What the course has written is right, so the student's last call was not.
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
        // An override is described under the name of what it overrides.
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

    /// Whether the first has the second make some of its changes. A constructor that uses a setter
    /// does, but that every object comes from a constructor does not count.
    fn relies_on(&self, caller: usize, callee: usize) -> bool {
        let changes =
            !self.oracle.learned().is_pure[callee] && self.callable(callee).has_receiver();
        changes && self.calls(caller, callee) && !self.calls(callee, caller)
    }

    /// Whether a call of it is the same whatever came before.
    pub(super) fn stands_alone(&self, callable: usize) -> bool {
        !self.callable(callable).involves_objects() && !self.contract.interface.has_state
    }

    fn look_into(&mut self, failure: Failure, blame: &Blame, mend: Mend) -> Result<Charge> {
        let index = failure.step().callable;
        let laid_to = |callable, failure| Ok(Charge { callable, failure, spoils: false });
        if failure.got.outcome == Outcome::Missing {
            return laid_to(index, failure);
        }
        // The object that it returned may have been wrong only by a getter that is now distrusted.
        let last = failure.trial.keeping(|at, _| at == failure.before().len());
        let is_wrong =
            self.judge(&last, std::slice::from_ref(&failure.got))[0].0 == Agreement::Wrong;
        if let Some(charge) = blame.charges.first().filter(|_| !is_wrong) {
            return laid_to(charge.callable, failure);
        }
        // Each look at another hang would take seconds, and one broken link explains them all.
        let hangs_too = |it: &&Charge| it.spoils && it.failure.timed_out() && failure.timed_out();
        if let Some(earlier) = blame.charges.iter().find(hangs_too) {
            return laid_to(earlier.callable, failure);
        }
        let failure = self.with_fewest_steps(failure)?;
        let charged = blame.charges.iter().map(|it| it.callable);
        let callees: Vec<usize> = charged.filter(|&it| self.calls(index, it)).collect();
        if self.stands_alone(index) {
            let is_right = !callees.is_empty() && mend(index, &callees)?;
            return laid_to(if is_right { callees[0] } else { index }, failure);
        }
        let wrong = self.wrong_beside(&failure)?;
        if let Some(earlier) = blame.charges.iter().find(|it| self.explains(it, &failure, &wrong)) {
            return laid_to(earlier.callable, failure);
        }
        // A getter has just been asked. What takes arguments may not have had the same ones.
        let getters = self.oracle.learned().getters(&self.contract.interface);
        if let Some(callee) =
            callees.into_iter().find(|it| wrong.contains(it) || !getters.contains(it))
        {
            return laid_to(callee, failure);
        }
        let spoiler = match self.spoiler(&failure, &wrong, blame) {
            None => self.idler(&failure)?,
            spoiler => spoiler,
        };
        let mut charged = blame.charges.iter().map(|it| it.callable);
        if let Some(callee) = charged.find(|it| spoiler.is_some_and(|own| self.relies_on(own, *it)))
        {
            return laid_to(callee, failure);
        }
        Ok(Charge { callable: spoiler.unwrap_or(index), spoils: spoiler.is_some(), failure })
    }

    /// The callables that are wrong in the state in which the failure's last call was made.
    fn wrong_beside(&mut self, failure: &Failure) -> Result<BTreeSet<usize>> {
        let (before, learned) = (failure.before(), self.oracle.learned());
        let mut wrong = BTreeSet::from([failure.step().callable]);
        if self.contract.recording.is_some() {
            return Ok(&wrong | &failure.wrong);
        }
        let mut probes = probes(before, self.contract);
        probes.retain(|it| !wrong.contains(&it.callable) && !self.tallies[it.callable].is_avoided);
        let (pure, changing): (Vec<Step>, Vec<Step>) =
            probes.into_iter().partition(|it| learned.can_leave_out(it));
        // An object that a probe returns is described by getters, one of which may be what is wrong.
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

    /// Whether the failure comes after changes like those that spoilt an object for this charge.
    /// `wrong` has the callables that are wrong beside it.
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
        let [enough, made] =
            [&charge.failure, failure].map(|it| it.before().iter().map(kind).collect::<Vec<_>>());
        let count = |all: &[&str], kind: &str| all.iter().filter(|it| **it == kind).count();
        let has_each = enough.iter().all(|kind| count(&made, kind) >= count(&enough, kind));
        let are_long = enough.len().min(made.len()) >= MANY_CHANGES;
        // Every failure comes after a constructor, so that alone is not enough.
        let is_telling = enough.len() > 1 || wrong.contains(&charge.failure.step().callable);
        (charge.spoils && has_each && is_telling) || are_long
    }

    /// The call before the last that is at fault, if the object was already wrong at the last.
    fn spoiler(&self, failure: &Failure, wrong: &BTreeSet<usize>, blame: &Blame) -> Option<usize> {
        let (before, last) = (failure.before(), failure.step());
        let change = before.last()?;
        // A step that should change nothing would have been shrunk away if it did not.
        let is_shrunk = before.len() < MANY_CHANGES && !failure.timed_out();
        let meddler = before.iter().find(|it| is_shrunk && self.oracle.learned().can_leave_out(it));
        if let Some(step) = meddler.or_else(|| self.maker_of_twin(last, before)) {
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

    /// The call before the last, if in the reference it changes nothing that can be seen, as when
    /// a duplicate is added to a set. The failure needs it, so the student's does change something.
    fn idler(&self, failure: &Failure) -> Result<Option<usize>> {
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

    /// Where a change to one object shows in another of its class, the two share what they should
    /// not, and that began when the later of them was made.
    fn maker_of_twin<'s>(&self, last: &Step, before: &'s [Step]) -> Option<&'s Step> {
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
