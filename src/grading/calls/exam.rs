//! Gives a program the trials, and keeps a tally for each callable.

use std::collections::BTreeSet;

use super::{Oracle, run};
use crate::calls::names::Binding;
use crate::calls::shrink::without;
use crate::calls::{Agreement, Answer, Answered, Callable, Difference, Interface, Outcome, SMALL};
use crate::calls::{Contract, Standard, Step, Tolerance, Value};
use crate::error::Result;
use crate::judge::exchange::Program;
use crate::judge::transcript::{Ending, Limit};
use crate::lab::Exercise;
use crate::text;

/// Of each callable's failures, this many of the shortest are looked into.
const MOST_FAILURES: usize = 3;
/// Two different answers show that a callable is more than a stub.
pub const VARIETY: usize = 2;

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
    /// The smallest call that was too slow, where only a large number made it so.
    pub slow: Option<Failure>,
    /// Hashes of the different answers that were expected and given, up to [`VARIETY`].
    pub expected: BTreeSet<u64>,
    pub given: BTreeSet<u64>,
    pub has_right_text: bool,
    /// It is missing or it hangs, so no more trials call it.
    is_avoided: bool,
}

pub struct Exam<'a, 'b> {
    pub(super) exercise: &'a Exercise,
    pub(super) contract: &'a Contract,
    pub(super) oracle: &'a dyn Oracle,
    pub(super) candidate: &'a mut Candidate<'b>,
    pub(super) tallies: Vec<Tally>,
    pub(super) distrusted: Vec<usize>,
    pub(super) runs: u64,
}

impl Failure {
    pub fn step(&self) -> &Step {
        self.trial.steps.last().expect("a failure has its step")
    }

    pub fn expected(&self) -> &Answer {
        self.trial.answers.last().expect("a failure has its step")
    }

    pub fn timed_out(&self) -> bool {
        matches!(self.got.outcome, Outcome::Ended(Ending::Limit(Limit::CpuTime | Limit::WallTime)))
    }
}

fn note(seen: &mut BTreeSet<u64>, answer: &Answer) {
    if seen.len() < VARIETY {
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
        Exam { exercise, contract, oracle, candidate, tallies, distrusted: Vec::new(), runs: 0 }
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
            Standard { contract: self.contract, learned, tolerance, distrusted: &self.distrusted };
        let answers = trial.steps.iter().zip(trial.answers.iter().zip(got));
        answers
            .map(|(step, (expected, got))| standard.judge(step.callable, expected, got))
            .collect()
    }

    /// The failure at this step of a run that has been judged.
    pub(super) fn failure(
        &self,
        trial: &Answered,
        got: &[Answer],
        judged: &[(Agreement, Difference)],
        at: usize,
    ) -> Failure {
        let is_pure = |at: &usize| self.oracle.learned().can_leave_out(&trial.steps[*at]);
        let first = (0..at).rev().take_while(is_pure).last().unwrap_or(at);
        let end = (at..judged.len()).find(|it| !is_pure(it)).map_or(judged.len(), |it| it + 1);
        let wrong = (first..end).filter(|&it| judged[it].0 == Agreement::Wrong);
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
        self.give_trials(has_fault).map(|()| has_fault(self))
    }

    pub(super) fn give_trials(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        for index in 0..self.oracle.count() {
            if is_done(self) {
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
            let (tally, callable) = (&self.tallies[step.callable], self.callable(step.callable));
            let is_settled = !tally.failures.is_empty()
                && !callable.involves_objects()
                && !self.contract.interface.has_state;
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

    /// Whether it has a number that the author did not ask for, and that a correct but slow way
    /// of solving the task might not manage.
    fn is_large(&self, step: &Step) -> bool {
        step.args.iter().zip(&self.contract.guides[step.callable]).any(|(arg, guide)| {
            let is_asked = !guide.samples.is_empty() || guide.examples.contains(arg);
            matches!(arg, Value::Int(number) if number.abs() > SMALL) && !is_asked
        })
    }

    /// Gives the steps that the run did not get to, if they can still be tried.
    fn give(&mut self, trial: &Answered) -> Result<Option<Answered>> {
        if trial.steps.is_empty() {
            return Ok(None);
        }
        let (got, learned) = (self.run(&trial.steps)?.answers, self.oracle.learned());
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
            } else if judged[at].0 == Agreement::Wrong && !is_pure {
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
            Agreement::Wrong => tally.failures.get(MOST_FAILURES - 1).is_none_or(is_shorter),
            _ => tally.worded.as_ref().is_none_or(|it| {
                it.agreement < agreement || (it.agreement == agreement && is_shorter(it))
            }),
        };
        let failure = is_kept.then(|| self.failure(trial, got, judged, at));
        let tally = &mut self.tallies[index];
        if agreement != Agreement::Wrong || matches!(got[at].outcome, Outcome::Returned(_)) {
            note(&mut tally.given, &got[at]);
        }
        tally.has_right_text |= agreement == Agreement::Same
            && (callable.describes || !trial.answers[at].printed.is_empty());
        tally.is_avoided |= match &got[at].outcome {
            Outcome::Missing | Outcome::Ended(Ending::Limit(_)) => true,
            Outcome::Ended(_) => learned.is_pure[index] && tally.failures.len() == MOST_FAILURES,
            _ => false,
        };
        match failure {
            Some(failure) if agreement == Agreement::Wrong => {
                tally.failures.push(failure);
                tally.failures.sort_by_key(|it| length(&it.trial.steps));
                tally.failures.truncate(MOST_FAILURES);
            }
            failure => tally.worded = failure.or(tally.worded.take()),
        }
    }
}

pub fn is_stack_overflow(outcome: &Outcome) -> bool {
    let name = match outcome {
        Outcome::Threw(thrown) => &thrown.types[0],
        Outcome::Ended(Ending::Crash(crash)) => &crash.name,
        _ => return false,
    };
    ["StackOverflowError", "RecursionError", "a stack overflow"].contains(&&**name)
}
