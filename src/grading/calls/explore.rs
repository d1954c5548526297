//! Experiments on the reference alone: what it assumes of sizes, and where its corner cases are.

use std::collections::BTreeSet;

use super::learn::{Learner, is_accepted};
use crate::calls::corners::{FEW_ANSWERS, Sweep, observed, observers, rarities};
use crate::calls::expression::Expression;
use crate::calls::{
    Answer, Answered, Assumption, Outcome, Planner, Role, Step, Topic, Type, Value,
};
use crate::error::Result;
use crate::judge::Dice;
use crate::judge::transcript::Ending;
use crate::text;

/// The dice of these experiments are apart from those of every trial.
const FIRST_STREAM: u64 = 1 << 50;
const GROUPS_IN_A_RUN: usize = 1000;
/// In C each crash ends a run.
const MOST_RUNS: usize = 500;
const EXPERIMENTS: usize = 24;
/// How many batches are drawn in search of rare answers.
const BATCHES: usize = 20;

/// The answers to each group of steps. A group has fewer where its process ended, and none once
/// another has reached a limit all by itself.
fn answer_each(reference: &Learner, groups: &[Vec<Step>]) -> Result<Vec<Vec<Answer>>> {
    let mut all = Vec::new();
    'runs: for _ in 0..MOST_RUNS {
        let left = &groups[all.len()..groups.len().min(all.len() + GROUPS_IN_A_RUN)];
        if left.is_empty() {
            break;
        }
        let mut answers = reference.guarded(&left.concat())?.into_iter();
        for (at, group) in left.iter().enumerate() {
            let own: Vec<Answer> = answers.by_ref().take(group.len()).collect();
            match own.last().map(|it| &it.outcome) {
                Some(Outcome::Ended(Ending::Limit(_))) if at == 0 => break 'runs,
                // The limits are for the whole run, so the group starts the next one.
                None | Some(Outcome::Ended(Ending::Limit(_))) => break,
                _ => all.push(own),
            }
        }
    }
    all.resize(groups.len(), Vec::new());
    // The slot of a constructor that refused still holds an earlier object.
    all.iter_mut().filter(|it| !it.first().is_some_and(is_accepted)).for_each(|it| it.truncate(1));
    Ok(all)
}

/// `batch` has calls of the callable that are inside the task.
pub fn assumptions(reference: &Learner, index: usize, batch: &Answered) -> Result<Vec<Assumption>> {
    let contract = reference.contract;
    let (callable, guides) = (&contract.interface.callables[index], &contract.guides[index]);
    let values = |args: &[Expression]| args.iter().map(|it| it.value().cloned()).collect();
    let examples = contract.examples.iter().filter(|it| it.0 == index);
    let examples: Vec<Vec<Value>> = examples.filter_map(|(_, args)| values(args)).collect();
    let (methods, mut shown) = (observers(contract, index), Vec::new());
    for assumption in Assumption::possible(callable, guides, &examples) {
        let experiments = (batch.steps.iter().rev())
            .filter_map(|it| assumption.experiment(callable, guides, &it.args))
            .take(EXPERIMENTS);
        let calls = experiments.flat_map(|it| [it.full, it.smaller].into_iter().chain(it.broken));
        let groups: Vec<_> = calls.map(|args| observed(index, args, &methods, 0)).collect();
        let answers = answer_each(reference, &groups)?;
        // A constructor may only store its arguments, and leave the crash to a method.
        let shows_at = |at: usize| {
            let crashes = |answers: &[Answer]| {
                answers.get(at).is_some_and(|it| {
                    matches!(it.outcome, Outcome::Threw(_) | Outcome::Ended(_))
                        && !reference.is_inside(&groups[0][at], it)
                })
            };
            let sound = answers.chunks(4).filter(|it| it[0].get(at).is_some_and(is_accepted));
            let vote = |it: &[Vec<Answer>]| match crashes(&it[1]) {
                true => -1,
                false => i32::from(crashes(&it[2]) || crashes(&it[3])),
            };
            sound.map(vote).sum::<i32>() > 0
        };
        shown.extend((0..=methods.len()).any(shows_at).then_some(assumption));
    }
    Ok(shown)
}

fn fingerprint(answer: &Answer) -> u64 {
    text::hash(answer.outcome.to_reply().bytes().chain(answer.printed.bytes()))
}

fn has_few<'a>(answers: impl Iterator<Item = &'a Answer>) -> bool {
    answers.map(fingerprint).collect::<BTreeSet<_>>().len() <= FEW_ANSWERS
}

/// For each group, a number that stands for those of its answers that are one of a few, and for
/// whether its first call was refused. `None` if that call is outside the task.
fn kinds(reference: &Learner, groups: &[Vec<Step>]) -> Result<Vec<Option<u64>>> {
    let mut answers = answer_each(reference, groups)?;
    for (group, answers) in groups.iter().zip(&mut answers) {
        let inside =
            group.iter().zip(&*answers).take_while(|(it, own)| reference.is_inside(it, own));
        answers.truncate(inside.count());
    }
    let sorting: Vec<usize> = (0..groups.first().map_or(0, Vec::len))
        .filter(|&at| has_few(answers.iter().filter_map(|it| it.get(at))))
        .collect();
    let kind = |answers: &Vec<Answer>| {
        let few = sorting.iter().filter_map(|&at| answers.get(at)).map(fingerprint);
        let parts = few.chain([is_accepted(answers.first()?).into()]);
        Some(text::hash(parts.flat_map(u64::to_le_bytes)))
    };
    Ok(answers.iter().map(kind).collect())
}

/// The arguments of at most this many corner cases of each sort. `batch` is as for [`assumptions`].
pub fn corners(
    reference: &Learner,
    index: usize,
    batch: &Answered,
    most: usize,
) -> Result<Vec<Vec<Value>>> {
    let (contract, learned) = (reference.contract, &reference.known.learned);
    let callable = &contract.interface.callables[index];
    let getters = learned.getters_after(contract, index);
    let is_constructor = callable.role == Role::Constructor;
    if !learned.is_pure[index] || (!is_constructor && callable.makes().is_some()) {
        return Ok(Vec::new());
    }
    let is_sorter = !is_constructor && has_few(batch.answers.iter());
    let mut dice = Dice::stream(reference.seed, FIRST_STREAM + index as u64);
    let mut found = Vec::new();
    if let Some(sweep) = Sweep::of(contract, learned, index, is_sorter) {
        let groups = sweep.points().map(|it| observed(index, sweep.args(it), &getters, 0));
        found = sweep.corners(&kinds(reference, &groups.collect::<Vec<_>>())?, most, &mut dice);
    }
    let is_long = |it: &Type| it.is_collection() || *it == Type::Text;
    if is_sorter && callable.parameters.iter().any(|it| is_long(&it.of_type)) {
        let mut planner = Planner::new(contract, learned, Dice::new(dice.next_u64()));
        let calls: Vec<Step> =
            (0..BATCHES).flat_map(|_| planner.plan(Topic::Batch(index))).collect();
        let kinds = kinds(reference, &calls.chunks(1).map(Vec::from).collect::<Vec<_>>())?;
        found.extend(rarities(&calls, &kinds, most, contract, &mut dice));
    }
    found.sort_by_cached_key(|args| {
        (
            args.iter().map(Value::size).sum::<u64>(),
            Vec::from_iter(args.iter().map(Value::to_string)),
        )
    });
    found.dedup();
    Ok(found)
}
