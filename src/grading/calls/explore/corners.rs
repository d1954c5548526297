//! Finds the corner cases of a function or a constructor.

use std::collections::BTreeSet;

use super::{FIRST_STREAM, Learner, answer_each, fingerprint, is_accepted};
use crate::calls::corners::{MAX_CATEGORIES, Sweep, observed, rare_calls};
use crate::calls::{Answer, Answered, Planner, Role, Step, Topic, Type, Value};
use crate::error::Result;
use crate::judge::Dice;
use crate::text;

/// How many batches are drawn in search of rare answers.
const RARE_ANSWER_BATCHES: usize = 20;

fn has_few<'a>(answers: impl Iterator<Item = &'a Answer>) -> bool {
    answers.map(fingerprint).collect::<BTreeSet<_>>().len() <= MAX_CATEGORIES
}

/// The kind of each group's answers: a hash of whether its first call was accepted, and of its
/// answers at those steps that have few different answers over all groups. `None` if the first call
/// is outside the task.
fn kinds(reference: &Learner, groups: &[Vec<Step>]) -> Result<Vec<Option<u64>>> {
    let mut answers = answer_each(reference, groups)?;
    for (group, answers) in groups.iter().zip(&mut answers) {
        let inside =
            group.iter().zip(&*answers).take_while(|(it, own)| reference.is_inside_task(it, own));
        answers.truncate(inside.count());
    }
    let classifying: Vec<usize> = (0..groups.first().map_or(0, Vec::len))
        .filter(|&at| has_few(answers.iter().filter_map(|it| it.get(at))))
        .collect();
    let kind = |answers: &Vec<Answer>| {
        let few = classifying.iter().filter_map(|&at| answers.get(at)).map(fingerprint);
        let parts = few.chain([is_accepted(answers.first()?).into()]);
        Some(text::hash(parts.flat_map(u64::to_le_bytes)))
    };
    Ok(answers.iter().map(kind).collect())
}

/// The arguments of a callable's corner cases: up to `most` from a sweep, and up to `most` more
/// around rare answers. `batch` has calls of the callable that are inside the task.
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
    let is_classifier = !is_constructor && has_few(batch.answers.iter());
    let mut dice = Dice::stream(reference.seed, FIRST_STREAM + index as u64);
    let mut found = Vec::new();
    if let Some(sweep) = Sweep::of(contract, learned, index, is_classifier) {
        let groups = sweep.points().map(|it| observed(index, sweep.args(it), &getters, 0));
        found = sweep.corners(&kinds(reference, &groups.collect::<Vec<_>>())?, most, &mut dice);
    }
    let is_long = |it: &Type| it.is_collection() || *it == Type::Text;
    if is_classifier && callable.parameters.iter().any(|it| is_long(&it.of_type)) {
        let mut planner = Planner::new(contract, learned, Dice::new(dice.next_u64()));
        let calls: Vec<Step> =
            (0..RARE_ANSWER_BATCHES).flat_map(|_| planner.plan(Topic::Batch(index))).collect();
        let kinds = kinds(reference, &calls.chunks(1).map(Vec::from).collect::<Vec<_>>())?;
        found.extend(rare_calls(&calls, &kinds, most, contract, &mut dice));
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
