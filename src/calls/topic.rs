//! Which trials a task has, and in what order. `sequence` makes the steps of each.

use super::{Contract, Learned};

/// How many calls of one function make a trial.
pub const CALLS_PER_BATCH: usize = 100;
/// For each generated run that the lab asks for, a function gets this many calls.
pub const CALLS_PER_RUN: usize = 3;

/// What a trial is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// One of [`Contract::examples`], or all those of a function that needs no object.
    Example(usize),
    /// Calls of this callable alone, the smallest first.
    Batch(usize),
    /// A batch of corner cases: the callable, and the index of the first in [`Learned::corners`].
    Corners(usize, usize),
    /// About this many calls of any callables.
    Mixed(usize),
    /// As `Mixed`, but with few different arguments, which the seed chooses.
    Focused(usize, u64),
    /// One of [`Learned::rare_sequences`].
    Rare(usize),
    /// The first callable again and again, and then the second as often.
    Long(usize, usize),
}

impl Topic {
    /// Every trial of a task that has this many generated runs, the short ones first.
    pub fn all(
        contract: &Contract,
        learned: &Learned,
        runs: usize,
    ) -> impl Iterator<Item = Topic> + use<> {
        let (callables, stateful) = (&contract.interface.callables, stateful(contract));
        let is_first = |&at: &usize| {
            let callable = contract.examples[at].0;
            stateful.contains(&callable)
                || contract.examples[..at].iter().all(|it| it.0 != callable)
        };
        let examples: Vec<_> =
            (0..contract.examples.len()).filter(is_first).map(Topic::Example).collect();
        let is_alone = |&index: &usize| !callables[index].takes_object();
        let batches = (0..callables.len()).filter(is_alone).map(|index| {
            let takes_any = !callables[index].parameters.is_empty();
            (index, if takes_any { (runs * CALLS_PER_RUN).div_ceil(CALLS_PER_BATCH) } else { 1 })
        });
        let batches: Vec<_> = batches.collect();
        let batches = batches
            .into_iter()
            .flat_map(|(it, count)| std::iter::repeat_n(Topic::Batch(it), count));
        let corners = learned.corners.iter().enumerate().flat_map(|(callable, corners)| {
            (0..corners.len())
                .step_by(CALLS_PER_BATCH)
                .map(move |first| Topic::Corners(callable, first))
        });
        let corners: Vec<_> = corners.collect();
        let count = runs * stateful.len().div_ceil(6);
        let mixed = (0..count).map(move |at| {
            let length = [3, 6, 12, 24, 70][5 * at / count];
            if at % 3 == 2 { Topic::Focused(length, at as u64) } else { Topic::Mixed(length) }
        });
        let rare = (0..learned.rare_sequences.len()).map(Topic::Rare);
        let changes = |it: &usize| !learned.is_pure[*it] && callables[*it].makes().is_none();
        let changers: Vec<usize> = stateful.into_iter().filter(changes).collect();
        let pairs = changers.iter().flat_map(|&a| changers.iter().map(move |&b| (a, b)));
        // Pairs such as `push(item)` and `pop()`: the first takes single items, and the second is
        // the same callable or takes nothing.
        let fills = |&(a, b): &(usize, usize)| {
            let (fills, drains) = (&callables[a], &callables[b]);
            fills.class == drains.class
                && !fills.arguments().is_empty()
                && fills.arguments().iter().all(|it| !it.of_type.is_collection())
                && (a == b || drains.arguments().is_empty())
        };
        let long: Vec<_> = pairs.filter(fills).take(6).map(|(a, b)| Topic::Long(a, b)).collect();
        examples.into_iter().chain(batches).chain(corners).chain(mixed).chain(rare).chain(long)
    }
}

/// The callables whose answers may depend on earlier calls.
pub fn stateful(contract: &Contract) -> Vec<usize> {
    let callables = &contract.interface.callables;
    let is_stateful =
        |&it: &usize| contract.interface.has_state || callables[it].involves_objects();
    (0..callables.len()).filter(is_stateful).collect()
}
