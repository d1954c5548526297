//! Finds what an object does only after the right calls.

use std::collections::{BTreeMap, BTreeSet};

use super::{FIRST_STREAM, Learner, answer_each, fingerprint};
use crate::calls::corners::MAX_CATEGORIES;
use crate::calls::shrink::without;
use crate::calls::{Answer, Planner, Step, Topic, stateful};
use crate::error::Result;
use crate::grading::calls::learn::differs;
use crate::judge::Dice;

const PURITY_SEQUENCES: u64 = 40;
const MAX_SEQUENCE_LENGTH: usize = 70;
/// Caps the sequences in each round of the search, however many `runs` the lab asks for, since all
/// are held in memory at once.
const MAX_FOCUSES: usize = 100;

/// Those of `pure` that do change something when their arguments are just right, as a move on a
/// board does. Call it before they are marked as pure in the reference's `Learned`.
pub fn seldom_changing(reference: &Learner, pure: &[usize]) -> Result<Vec<usize>> {
    let (contract, learned) = (reference.contract, &reference.known.learned);
    let planned = (0..PURITY_SEQUENCES).filter(|_| !pure.is_empty()).map(|at| {
        let dice = Dice::stream(reference.seed, 3 * FIRST_STREAM + at);
        Planner::new(contract, learned, dice).plan(Topic::Focused(24, at))
    });
    let mut sequences: Vec<Vec<Step>> = planned.collect();
    let answers = answer_each(reference, &sequences)?;
    for (steps, answers) in sequences.iter_mut().zip(&answers) {
        let is_sound = |(step, answer): &(&Step, &Answer)| match step.slot {
            Some(_) => reference.gave_object(step, answer),
            None => reference.is_inside_task(step, answer) || pure.contains(&step.callable),
        };
        steps.truncate(steps.iter().zip(answers).take_while(is_sound).count());
    }
    sequences.retain(|it| !it.is_empty());
    let (answers, mut changing) = (answer_each(reference, &sequences)?, Vec::new());
    for &callable in pure.iter().filter(|&&it| contract.interface.callables[it].makes().is_none()) {
        let others = |steps: &Vec<Step>| without(steps, |_, it| it.callable == callable);
        let again = answer_each(reference, &sequences.iter().map(others).collect::<Vec<_>>())?;
        let has_changed =
            sequences.iter().zip(&answers).zip(&again).any(|((steps, own), again)| {
                let kept = steps.iter().zip(own).filter(|(step, _)| step.callable != callable);
                kept.zip(again).any(|((step, own), again)| {
                    reference.is_inside_task(step, own) && differs(reference, step, own, again)
                })
            });
        changing.extend(has_changed.then_some(callable));
    }
    Ok(changing)
}

/// Sequences in which a method gives a rare answer. The search has two rounds. In the first each
/// sequence has a focus of its own, and the second reuses the focuses that led to rare answers. A
/// focus is the seed of a [`Topic::Focused`].
pub fn rare_sequences(reference: &Learner) -> Result<Vec<Vec<Step>>> {
    let (contract, learned) = (reference.contract, &reference.known.learned);
    let most = if stateful(contract).is_empty() { 0 } else { MAX_FOCUSES };
    let count = reference.known.runs.min(most);
    let (mut sequences, mut by_answer) = (Vec::new(), SequencesByAnswer::new());
    let mut focuses: Vec<usize> = (0..count).collect();
    for _ in 0..2 {
        let first = sequences.len();
        for (at, &focus) in focuses.iter().cycle().take(count).enumerate() {
            let dice = Dice::stream(reference.seed, 2 * FIRST_STREAM + (first + at) as u64);
            let topic = Topic::Focused(MAX_SEQUENCE_LENGTH, focus as u64);
            sequences.push(Planner::new(contract, learned, dice).plan(topic));
        }
        for (at, answers) in (first..).zip(answer_each(reference, &sequences[first..])?) {
            let answered = sequences[at].iter().zip(&answers);
            for (step, answer) in answered.filter(|(step, it)| reference.is_inside_task(step, it)) {
                let own = by_answer.entry(step.callable).or_default();
                own.entry(fingerprint(answer)).or_default().insert(at);
            }
        }
        focuses = rarest(&by_answer, sequences.len());
        focuses.truncate(count / 3);
    }
    Ok(focuses.into_iter().map(|at| sequences[at].clone()).collect())
}

/// For each callable and each of its answers, the sequences in which it gave that.
type SequencesByAnswer = BTreeMap<usize, BTreeMap<u64, BTreeSet<usize>>>;

/// The indices of the sequences that have a rare answer. Each rare answer has its first sequence
/// listed before any has its second.
fn rarest(by_answer: &SequencesByAnswer, count: usize) -> Vec<usize> {
    let few = by_answer.values().filter(|it| it.len() <= MAX_CATEGORIES);
    let rare = few.flat_map(BTreeMap::values).filter(|it| it.len() < count / 2);
    let mut ranked: Vec<(usize, &usize)> = rare.flat_map(|it| it.iter().enumerate()).collect();
    ranked.sort_unstable();
    let mut seen = BTreeSet::new();
    ranked.into_iter().map(|(_, at)| *at).filter(|at| seen.insert(*at)).collect()
}
