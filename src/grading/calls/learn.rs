//! Learns from the reference's runs how to try a student, and whether that can be done fairly.

use std::collections::BTreeSet;

use super::reference::{Known, Reference};
use super::{Oracle, explore};
use crate::calls::show::Listing;
use crate::calls::shrink::remaining;
use crate::calls::{
    Agreement, Answer, Answered, Comparer, MAX_FAST_INT, Outcome, Phrasing, Planner, Role,
};
use crate::calls::{CALLS_PER_RUN, Step, Tolerance, Topic, Type, Value, stateful, table_of};
use crate::error::{Error, Result};
use crate::judge::Dice;
use crate::text;

/// The reference while it is being studied, when what is known of it can still be changed.
pub type Learner<'a> = Reference<'a, Box<Known>>;

/// These trials number their random streams from here, so that none is also the stream of a trial
/// that students are given.
const FIRST_STREAM: u64 = 1 << 40;
/// How often a trial that reaches a limit is tried, each time with a narrower range of integers.
/// Each attempt may have to wait for the time limit.
const MAX_NARROWING_ATTEMPTS: usize = 4;
/// The lengths of the trials that show which methods change their object.
const PURITY_TRIAL_LENGTHS: [usize; 8] = [6, 6, 24, 6, 6, 24, 6, 24];

fn refuse(reference: &Learner, reasons: Vec<String>) -> Result<()> {
    if reasons.is_empty() {
        return Ok(());
    }
    let lines: String = reasons.iter().take(10).map(|it| format!("\n  {it}")).collect();
    Err(Error::Lab(format!(
        "the calls of {} cannot be marked yet:{lines}",
        reference.exercise.name
    )))
}

/// Learns which numbers are too large, what is assumed of sizes, what constructors accept, which
/// callables are pure, and where the corner cases are.
pub fn behaviour(reference: &mut Learner) -> Result<()> {
    let (contract, mut nondeterministic) = (reference.contract, BTreeSet::new());
    refuse(reference, contract.gaps())?;
    refuse(reference, unfit_examples(reference)?)?;
    let mut batches = Vec::new();
    for (index, callable) in contract.interface.callables.iter().enumerate() {
        if callable.takes_object() {
            continue;
        }
        let mut trial = within_limits(reference, Topic::Batch(index), index as u64)?;
        let assumptions = explore::assumptions(reference, index, &trial)?;
        if !assumptions.is_empty() {
            reference.known.learned.assumptions[index] = assumptions;
            trial = within_limits(reference, Topic::Batch(index), index as u64)?;
        }
        nondeterministic.extend(first_nondeterministic(reference, &trial)?);
        if callable.role == Role::Constructor {
            let returned = trial.keeping(|at, _| is_accepted(&trial.answers[at])).steps;
            reference.known.learned.accepted[index] =
                returned.into_iter().map(|step| step.args).collect();
        }
        batches.push((index, trial));
    }

    // For now, whatever gives an answer is called after every change, as if it were pure.
    let mut unsure = stateful(contract);
    unsure.retain(|&it| {
        let callable = &contract.interface.callables[it];
        !reference.known.learned.is_pure[it]
            && callable.role != Role::Constructor
            && (callable.returns != Type::Nothing || callable.prints)
    });
    let mut trials = Vec::new();
    let mut assumed_pure = reference.known.learned.clone();
    unsure.iter().for_each(|&it| assumed_pure.is_pure[it] = true);
    for (at, length) in
        PURITY_TRIAL_LENGTHS.into_iter().enumerate().filter(|_| !stateful(contract).is_empty())
    {
        for _ in 0..MAX_NARROWING_ATTEMPTS {
            assumed_pure.ranges.clone_from(&reference.known.learned.ranges);
            let dice = Dice::stream(reference.seed, 2 * FIRST_STREAM + at as u64);
            let (trial, over_limit) = reference.keep_inside_task(
                Planner::new(contract, &assumed_pure, dice).plan(Topic::Mixed(length)),
            )?;
            if !over_limit.is_some_and(|step| narrow(reference, &step)) {
                nondeterministic.extend(first_nondeterministic(reference, &trial)?);
                trials.push(trial);
                break;
            }
        }
    }
    let chance = |id: &&String| {
        format!(
            "`{id}` uses chance, the clock or the order of a hash table, so a correct one would not \
             match it. Judge it with a [referee], and put `skip = true` under {}.",
            table_of(id)
        )
    };
    refuse(reference, nondeterministic.iter().map(chance).collect())?;
    let mut pure = Vec::new();
    for callable in unsure {
        pure.extend(changes_nothing(reference, callable, &trials)?.then_some(callable));
    }
    let changing = explore::seldom_changing(reference, &pure)?;
    pure.iter().for_each(|it| reference.known.learned.is_pure[*it] = !changing.contains(it));
    for (index, batch) in batches {
        let most = reference.known.runs * CALLS_PER_RUN;
        reference.known.learned.corners[index] = explore::corners(reference, index, &batch, most)?;
    }
    reference.known.learned.rare_sequences = explore::rare_sequences(reference)?;
    Ok(())
}

pub fn is_accepted(answer: &Answer) -> bool {
    let is_refusal =
        |it: &Value| matches!(it, Value::Variant(name, _) if name == "None" || name == "Err");
    matches!(&answer.outcome, Outcome::Returned(values) if !is_refusal(&values[0]))
}

/// An example is always tried, so one that would be left out is the author's mistake.
fn unfit_examples(reference: &Learner) -> Result<Vec<String>> {
    let (contract, mut unfit) = (reference.contract, Vec::new());
    let has_only_values = |it: &&(usize, Vec<_>)| {
        it.1.iter().all(|it: &crate::calls::expression::Expression| it.value().is_some())
    };
    for example in contract.examples.iter().filter(has_only_values) {
        let steps = Planner::new(contract, &reference.known.learned, Dice::new(0)).example(example);
        if !reference.keep_inside_task(steps.clone())?.0.steps.is_empty() {
            continue;
        }
        let why = match reference.run(0, &steps)?.pop().map(|it| it.outcome) {
            Some(Outcome::Threw(thrown)) => {
                format!("the reference fails on it with {}: {}", thrown.types[0], thrown.message)
            }
            Some(Outcome::Ended(_)) => "the reference crashes or reaches a limit on it".into(),
            _ => "it is not `valid`, or a number overflows".into(),
        };
        let call = Listing::new(contract, None).call(&steps[0]).call;
        unfit.push(format!("The example `{}` is outside the task: {why}.", text::clip(&call, 200)));
    }
    Ok(unfit)
}

fn within_limits(reference: &mut Learner, topic: Topic, stream: u64) -> Result<Answered> {
    for _ in 1..MAX_NARROWING_ATTEMPTS {
        match reference.plan_trial(topic, FIRST_STREAM + stream)? {
            (_, Some(step)) if narrow(reference, &step) => {}
            (trial, _) => return Ok(trial),
        }
    }
    Ok(reference.plan_trial(topic, FIRST_STREAM + stream)?.0)
}

/// Narrows the callable's range of integers to leave out those of a step that reached a limit, and
/// says whether the range changed. The bounds are far apart, so that the machine's speed does not
/// decide which is taken.
fn narrow(reference: &mut Learner, step: &Step) -> bool {
    let numbers = step
        .args
        .iter()
        .filter_map(|it| if let Value::Int(number) = it { Some(*number) } else { None });
    let (range, numbers) =
        (&mut reference.known.learned.ranges[step.callable], numbers.collect::<Vec<_>>());
    let (Some(&least), Some(&most)) = (numbers.iter().min(), numbers.iter().max()) else {
        return false;
    };
    let narrower = match [200, MAX_FAST_INT, 7].into_iter().find(|bound| most > *bound) {
        _ if least < 0 => 0..=*range.end(),
        Some(bound) => *range.start()..=bound,
        None => 1..=*range.end(),
    };
    std::mem::replace(range, narrower.clone()) != narrower
}

pub fn differs(reference: &Learner, step: &Step, expected: &Answer, again: &Answer) -> bool {
    let (contract, learned) = (reference.contract, &reference.known.learned);
    let standard = Comparer {
        contract,
        learned,
        tolerance: Tolerance::of(&reference.exercise.spec.compare),
        distrusted: &[],
    };
    let prints = contract.interface.callables[step.callable].prints;
    standard.judge(step.callable, expected, again).0 != Agreement::Same
        || (prints && expected.printed != again.printed)
}

/// The id of the first callable whose answer changes when the trial is run under another seed.
fn first_nondeterministic<'a>(
    reference: &Learner<'a>,
    trial: &Answered,
) -> Result<Option<&'a String>> {
    let again = reference.run(1, &trial.steps)?;
    let mut steps = trial.steps.iter().zip(trial.answers.iter().zip(&again));
    let found = steps.find(|(step, (expected, again))| differs(reference, step, expected, again));
    Ok(found.map(|(step, _)| &reference.contract.interface.callables[step.callable].id))
}

/// Leaves out each call of the callable but the last, and sees whether any answer changes. False
/// too if no trial had a call to leave out.
fn changes_nothing(reference: &Learner, callable: usize, trials: &[Answered]) -> Result<bool> {
    let mut was_seen = false;
    for Answered { steps, answers } in trials {
        let last = steps.iter().rposition(|it| it.callable == callable);
        let kept = remaining(steps, |at, step| step.callable == callable && Some(at) != last);
        if kept.len() < steps.len() {
            let again =
                reference.run(0, &kept.iter().map(|&at| steps[at].clone()).collect::<Vec<_>>())?;
            if kept
                .iter()
                .zip(&again)
                .any(|(&at, again)| differs(reference, &steps[at], &answers[at], again))
            {
                return Ok(false);
            }
            was_seen = true;
        }
    }
    Ok(was_seen)
}

/// Learns how the reference words its texts, and refuses the lab if a check has no call that could
/// fail it.
pub fn answers(reference: &mut Learner) -> Result<()> {
    let contract = reference.contract;
    let callables = &contract.interface.callables;
    let (literal, mut phrasing) =
        (Phrasing::stems(&contract.whole.literals), reference.known.learned.phrasing.clone());
    let mut unshown: BTreeSet<&String> =
        callables.iter().filter(|it| !it.is_supplied).map(|it| &it.id).collect();
    let (has_texts, mut called) =
        (callables.iter().any(|it| it.describes || it.prints), BTreeSet::new());
    for index in 0..reference.count() {
        if unshown.is_empty() && !has_texts {
            break;
        }
        let trial = reference.trial(index)?;
        let passed =
            trial.steps.iter().flat_map(|it| &it.args).flat_map(Value::all).filter(|_| has_texts);
        let passed = Phrasing::stems(
            passed.filter_map(|it| if let Value::Text(text) = it { Some(text) } else { None }),
        );
        let literal = literal.difference(&passed).cloned().collect();
        for (step, Answer { outcome, printed }) in trial.steps.iter().zip(&trial.answers) {
            let callable = &callables[step.callable];
            let values = if let Outcome::Returned(values) = outcome { &values[..] } else { &[] };
            match values.first() {
                Some(Value::Text(text)) if callable.describes => {
                    phrasing[step.callable].learn(text, &literal)
                }
                _ if callable.prints => phrasing[step.callable].learn(printed, &literal),
                _ => {}
            }
            let changes = !reference.known.learned.is_pure[step.callable];
            called.insert(&callable.id);
            if callable.returns != Type::Nothing
                || values.len() != 1
                || changes
                || (callable.prints && !printed.is_empty())
            {
                unshown.remove(&callable.id);
            }
        }
    }
    reference.known.learned.phrasing = phrasing;
    let reason = |id: &&String| match called.contains(id) {
        true => format!(
            "`{id}` returns, prints and changes nothing, so any would pass. Put `skip = true` under {}.",
            table_of(id)
        ),
        false => format!(
            "`{id}`: every call that was tried made the reference fail, or was not `valid`. If it \
             reads input, put `skip = true` under {}. Otherwise give it `examples` there.",
            table_of(id)
        ),
    };
    refuse(reference, unshown.iter().map(reason).collect())
}
