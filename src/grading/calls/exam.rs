//! Gives a program the trials, and keeps a tally for each callable.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Oracle, run};
use crate::calls::names::Binding;
use crate::calls::shrink::without;
use crate::calls::{
    Agreement, Answer, Answered, Callable, Difference, Interface, MAX_FAST_INT, MAX_FAST_LENGTH,
    Outcome, Role,
};
use crate::calls::{Comparer, Contract, Step, Tolerance, Value};
use crate::error::Result;
use crate::judge::exchange::Program;
use crate::judge::transcript::{Ending, Limit};
use crate::lab::Exercise;
use crate::language::CrashSigns;
use crate::text;

/// Of each callable's failures, this many of the shortest are looked into.
const MAX_FAILURES: usize = 3;
/// A callable whose first results are this many wrong ones is taken never to give a right one.
const MIN_WRONG_FOR_NEVER_RIGHT: usize = 5;
/// After more changes than this a collection is large, and a right method may be too slow for it,
/// or recurse too deeply.
const MAX_CHANGES_BEFORE_A_LIMIT: usize = 150;
/// Two different answers show that a callable is more than a stub.
pub const MIN_DISTINCT_ANSWERS: usize = 2;

/// A program with a driver in it.
pub struct Candidate<'a> {
    pub program: &'a mut dyn Program,
    /// What it declares, and where the task's names are in that. `cargo test` reads no source.
    pub declared: Option<(&'a Interface, &'a Binding)>,
    /// Its source files, each with the name by which a crash knows it.
    pub files: Vec<(&'a str, &'a (String, String))>,
}

/// A trial up to a step whose answer is not the same.
#[derive(Clone)]
pub struct Failure {
    pub trial: Answered,
    pub got: Answer,
    pub agreement: Agreement,
    pub difference: Difference,
    /// The callables that were wrong from that step until the next change, itself among them.
    pub wrong: BTreeSet<usize>,
}

#[derive(Clone, Default)]
pub struct Tally {
    pub failures: Vec<Failure>,
    /// The shortest call whose text is in other words, or the shortest that a person must read.
    pub worded: Option<Failure>,
    /// The smallest call that was too slow, where only a large argument made it so.
    pub slow: Option<Failure>,
    /// Hashes of the different answers that were expected and given, up to [`MIN_DISTINCT_ANSWERS`].
    pub expected: BTreeSet<u64>,
    pub given: BTreeSet<u64>,
    pub has_right_text: bool,
    /// Of the calls in which it returned.
    wrong_results: usize,
    was_right: bool,
    /// It is missing or it hangs, so no more trials call it.
    pub is_avoided: bool,
    /// It is a getter, and was wrong where the object's other getters were all right.
    pub was_wrong_alone: bool,
}

pub struct Exam<'a, 'b> {
    pub(super) exercise: &'a Exercise,
    pub(super) contract: &'a Contract,
    pub(super) oracle: &'a dyn Oracle,
    pub(super) candidate: &'a mut Candidate<'b>,
    pub(super) tallies: Vec<Tally>,
    pub(super) distrusted: Vec<usize>,
    pub(super) runs: u64,
    /// A run ended before the program's code was loaded.
    pub(super) is_unloadable: bool,
}

impl Failure {
    pub fn step(&self) -> &Step {
        self.trial.steps.last().expect("a failure has its step")
    }

    pub fn before(&self) -> &[Step] {
        &self.trial.steps[..self.trial.steps.len() - 1]
    }

    pub fn expected(&self) -> &Answer {
        self.trial.answers.last().expect("a failure has its step")
    }

    pub fn timed_out(&self) -> bool {
        matches!(self.got.outcome, Outcome::Ended(Ending::Limit(Limit::CpuTime | Limit::WallTime)))
    }
}

fn note(seen: &mut BTreeSet<u64>, answer: &Answer) {
    if seen.len() < MIN_DISTINCT_ANSWERS {
        seen.insert(text::hash(answer.outcome.to_reply().bytes()));
    }
}

impl<'a, 'b> Exam<'a, 'b> {
    pub fn new(
        exercise: &'a Exercise,
        contract: &'a Contract,
        oracle: &'a dyn Oracle,
        candidate: &'a mut Candidate<'b>,
    ) -> Self {
        let tallies = vec![Tally::default(); contract.interface.callables.len()];
        Exam {
            exercise,
            contract,
            oracle,
            candidate,
            tallies,
            distrusted: Vec::new(),
            runs: 0,
            is_unloadable: false,
        }
    }

    pub(super) fn callable(&self, index: usize) -> &'a Callable {
        &self.contract.interface.callables[index]
    }

    pub(super) fn run(&mut self, steps: &[Step]) -> Result<run::Run> {
        let getters = self.oracle.learned().getters(&self.contract.interface);
        run::run(self.candidate.program, self.exercise, 0, &getters, steps)
    }

    pub(super) fn judge(&self, trial: &Answered, got: &[Answer]) -> Vec<(Agreement, Difference)> {
        let (learned, tolerance) =
            (self.oracle.learned(), Tolerance::of(&self.exercise.spec.compare));
        let standard =
            Comparer { contract: self.contract, learned, tolerance, distrusted: &self.distrusted };
        let answers = trial.steps.iter().zip(trial.answers.iter().zip(got));
        answers
            .map(|(step, (expected, got))| standard.judge(step.callable, expected, got))
            .collect()
    }

    /// Whether a wrong answer to the step leaves nothing to be learnt from the steps after it.
    /// Some callables would otherwise hide all the rest: a `push` whose result is never right, and
    /// what makes the objects of a class that has no constructor.
    pub(super) fn ends_trial(&self, step: &Step, got: &Answer) -> bool {
        let callable = self.callable(step.callable);
        let is_made =
            |it: &Callable| it.role == Role::Constructor && it.makes() == callable.makes();
        let gave_object = matches!(got.outcome.result(), Some(Value::Record(..)));
        let is_factory = gave_object
            && !callable.takes_object()
            && !self.contract.interface.callables.iter().any(is_made);
        let Tally { wrong_results, was_right, .. } = self.tallies[step.callable];
        let is_never_right = matches!(got.outcome, Outcome::Returned(_))
            && step.slot.is_none()
            && wrong_results >= MIN_WRONG_FOR_NEVER_RIGHT
            && !was_right;
        !self.oracle.learned().can_leave_out(step) && !is_factory && !is_never_right
    }

    /// The places of the steps that see the same state as this one, among the first `count`.
    fn inspection(&self, trial: &Answered, count: usize, at: usize) -> Range<usize> {
        let is_pure = |at: &usize| self.oracle.learned().can_leave_out(&trial.steps[*at]);
        let first = (0..at).rev().take_while(is_pure).last().unwrap_or(at);
        first..(at..count).find(|it| !is_pure(it)).map_or(count, |it| it + 1)
    }

    fn is_wrong_alone(
        &self,
        trial: &Answered,
        judged: &[(Agreement, Difference)],
        at: usize,
    ) -> bool {
        let (own, mut getters) =
            (&trial.steps[at], self.oracle.learned().getters(&self.contract.interface));
        let is_getter = getters.contains(&own.callable);
        getters.retain(|&it| {
            let is_related = it == own.callable || self.calls(it, own.callable);
            !is_related && self.callable(it).class == self.callable(own.callable).class
        });
        let is_right = |getter: &usize| {
            let is_it = |&it: &usize| {
                (trial.steps[it].callable, &trial.steps[it].args) == (*getter, &own.args)
            };
            self.inspection(trial, judged.len(), at)
                .find(is_it)
                .is_some_and(|it| judged[it].0 != Agreement::Wrong)
        };
        is_getter && getters.iter().all(is_right)
    }

    /// The failure at this step of a run that has been judged.
    pub(super) fn failure(
        &self,
        trial: &Answered,
        got: &[Answer],
        judged: &[(Agreement, Difference)],
        at: usize,
    ) -> Failure {
        let wrong =
            self.inspection(trial, judged.len(), at).filter(|&it| judged[it].0 == Agreement::Wrong);
        Failure {
            trial: trial.keeping(|own, _| own <= at),
            got: got[at].clone(),
            agreement: judged[at].0,
            difference: judged[at].1,
            wrong: wrong.map(|it| trial.steps[it].callable).collect(),
        }
    }

    pub(super) fn avoid_all_but(&mut self, callable: usize) {
        self.tallies
            .iter_mut()
            .enumerate()
            .for_each(|(index, it)| it.is_avoided = index != callable);
    }

    /// Stops at the first failure. Says whether there was one.
    pub fn finds_a_fault(&mut self) -> Result<bool> {
        let has_fault = |exam: &Self| {
            exam.tallies
                .iter()
                .any(|it| !it.failures.is_empty() || it.worded.is_some() || it.slow.is_some())
        };
        self.give_trials(has_fault).map(|()| has_fault(self) || self.is_unloadable)
    }

    pub(super) fn give_trials(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        for index in 0..self.oracle.count() {
            if is_done(self) || self.is_unloadable {
                break;
            }
            let trial = self.oracle.trial(index)?;
            trial
                .steps
                .iter()
                .zip(&trial.answers)
                .for_each(|(step, it)| note(&mut self.tallies[step.callable].expected, it));
            let mut left = self.without_avoided(&trial)?;
            while let Some(rest) = self.give(left.as_ref().unwrap_or(&trial))? {
                left = Some(self.without_avoided(&rest)?.unwrap_or(rest));
            }
        }
        Ok(())
    }

    /// `None` if it has no step to leave out.
    fn without_avoided(&self, trial: &Answered) -> Result<Option<Answered>> {
        let learned = self.oracle.learned();
        let is_avoided = |step: &Step| {
            let tally = &self.tallies[step.callable];
            let is_settled = !tally.failures.is_empty() && self.is_stateless(step.callable);
            tally.is_avoided || is_settled || (tally.slow.is_some() && self.is_large(step))
        };
        let change = trial.steps.iter().position(|it| is_avoided(it) && !learned.can_leave_out(it));
        if !trial.steps.iter().any(is_avoided) {
            return Ok(None);
        } else if change.is_some()
            && let Some(rest) =
                self.oracle.answer(&without(&trial.steps, |_, it| is_avoided(it)))?
        {
            return Ok(Some(rest));
        }
        Ok(Some(
            trial.keeping(|at, step| change.is_none_or(|change| at < change) && !is_avoided(step)),
        ))
    }

    /// Whether it has a number or a length that the author did not ask for, and that a correct but slow way
    /// of solving the task might not manage.
    fn is_large(&self, step: &Step) -> bool {
        step.args.iter().zip(&self.contract.guides[step.callable]).any(|(arg, guide)| {
            let is_asked = !guide.samples.is_empty() || guide.examples.contains(arg);
            let is_large = match arg {
                Value::Int(number) => number.abs() > MAX_FAST_INT,
                Value::Text(text) => text.len() > MAX_FAST_LENGTH,
                _ => arg.parts().len() > MAX_FAST_LENGTH && guide.lengths.is_none(),
            };
            is_large && !is_asked
        })
    }

    /// Gives the steps that the run did not get to, if they can still be tried.
    fn give(&mut self, trial: &Answered) -> Result<Option<Answered>> {
        if trial.steps.is_empty() {
            return Ok(None);
        }
        let (run::Run { answers: got, unloaded, .. }, learned) =
            (self.run(&trial.steps)?, self.oracle.learned());
        if unloaded.is_some() && self.runs == 0 {
            self.is_unloadable = true;
            return Ok(None);
        }
        let judged = self.judge(trial, &got);
        self.runs += 1;
        for (at, (step, answer)) in trial.steps.iter().zip(&got).enumerate() {
            let is_limit = matches!(answer.outcome, Outcome::Ended(Ending::Limit(_)));
            let is_too_deep = is_stack_overflow(&answer.outcome);
            let rest =
                |from: usize| trial.keeping(|own, it| own >= from || !learned.can_leave_out(it));
            // The limits are for the whole run, so the call gets them to itself before it is blamed.
            if is_limit && trial.steps[..at].iter().any(|it| learned.can_leave_out(it)) {
                return Ok(Some(rest(at)));
            } else if answer.outcome == Outcome::Ended(Ending::Limit(Limit::Output))
                && answer.printed.len() < self.exercise.spec.limits.output_bytes() / 2
            {
                return Ok(None);
            }
            let changes =
                || trial.steps[..at].iter().filter(|it| !learned.can_leave_out(it)).count();
            if (is_limit || is_too_deep) && changes() > MAX_CHANGES_BEFORE_A_LIMIT {
                return Ok(None);
            }
            let is_pure = learned.can_leave_out(step);
            if (is_limit || is_too_deep) && self.is_large(step) {
                let failure = Some(self.failure(trial, &got, &judged, at)).filter(|_| is_limit);
                self.tallies[step.callable].slow =
                    self.tallies[step.callable].slow.take().or(failure);
            } else {
                self.record(trial, &got, &judged, at);
            }
            if matches!(answer.outcome, Outcome::Ended(_)) && is_pure {
                return Ok(Some(rest(at + 1)));
            } else if judged[at].0 == Agreement::Wrong && self.ends_trial(step, answer) {
                break;
            }
        }
        Ok(None)
    }

    fn record(
        &mut self,
        trial: &Answered,
        got: &[Answer],
        judged: &[(Agreement, Difference)],
        at: usize,
    ) {
        let (index, agreement, learned) =
            (trial.steps[at].callable, judged[at].0, self.oracle.learned());
        let length = |steps: &[Step]| {
            let changes = steps.iter().filter(|it| !learned.can_leave_out(it));
            (changes.count(), steps.last().map(Step::size))
        };
        let is_shorter = |other: &Failure| length(&trial.steps[..=at]) < length(&other.trial.steps);
        let (tally, callable) = (&self.tallies[index], self.callable(index));
        let is_kept = match agreement {
            Agreement::Same => false,
            Agreement::Wrong => tally.failures.get(MAX_FAILURES - 1).is_none_or(is_shorter),
            _ => tally.worded.as_ref().is_none_or(|it| {
                it.agreement < agreement || (it.agreement == agreement && is_shorter(it))
            }),
        };
        let failure = is_kept.then(|| self.failure(trial, got, judged, at));
        let is_alone = agreement == Agreement::Wrong
            && !tally.was_wrong_alone
            && self.is_wrong_alone(trial, judged, at);
        let is_right =
            agreement != Agreement::Wrong && matches!(got[at].outcome, Outcome::Returned(_));
        // Trials went on past this callable's wrong results, since it seemed never to be right. It
        // can be after all, so the failures that came after those results may be their effect.
        if is_right
            && !tally.was_right
            && tally.wrong_results >= MIN_WRONG_FOR_NEVER_RIGHT
            && !learned.is_pure[index]
        {
            let follows_it = |it: &Failure| it.before().iter().any(|step| step.callable == index);
            self.tallies.iter_mut().for_each(|it| {
                it.failures.retain(|it| it.step().callable == index || !follows_it(it))
            });
        }
        let tally = &mut self.tallies[index];
        tally.was_wrong_alone |= is_alone;
        if agreement != Agreement::Wrong || matches!(got[at].outcome, Outcome::Returned(_)) {
            note(&mut tally.given, &got[at]);
        }
        let text = match &got[at].outcome {
            Outcome::Returned(values) if callable.describes => values[0].text().unwrap_or_default(),
            _ => &got[at].printed,
        };
        let is_same_text = agreement == Agreement::Same && !trial.answers[at].printed.is_empty();
        tally.has_right_text =
            tally.has_right_text || is_same_text || learned.phrasing[index].is_worded_alike(text);
        if matches!(got[at].outcome, Outcome::Returned(_)) {
            let is_wrong = agreement == Agreement::Wrong;
            tally.wrong_results += usize::from(is_wrong);
            tally.was_right |= !is_wrong;
        }
        tally.is_avoided |= match &got[at].outcome {
            Outcome::Missing | Outcome::Ended(Ending::Limit(_)) => true,
            Outcome::Ended(_) => learned.is_pure[index] && tally.failures.len() == MAX_FAILURES,
            _ => false,
        };
        match failure {
            Some(failure) if agreement == Agreement::Wrong => {
                tally.failures.push(failure);
                tally.failures.sort_by_key(|it| length(&it.trial.steps));
                tally.failures.truncate(MAX_FAILURES);
            }
            failure => tally.worded = failure.or(tally.worded.take()),
        }
    }
}

fn is_stack_overflow(outcome: &Outcome) -> bool {
    let name = match outcome {
        Outcome::Threw(thrown) => &thrown.types[0],
        Outcome::Ended(Ending::Crash(crash)) => &crash.name,
        _ => return false,
    };
    CrashSigns::all().any(|signs| signs.stack_overflow == Some(name))
}
