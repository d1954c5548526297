//! Finds what a callable assumes of the sizes of its arguments, by cutting them.

use super::{Learner, answer_each, is_accepted};
use crate::calls::corners::{observed, observers};
use crate::calls::expression::Expression;
use crate::calls::{Answer, Answered, Assumption, Outcome, Value};
use crate::error::Result;

const EXPERIMENTS_PER_ASSUMPTION: usize = 24;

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
            .take(EXPERIMENTS_PER_ASSUMPTION);
        let calls = experiments.flat_map(|it| [it.full, it.smaller].into_iter().chain(it.broken));
        let groups: Vec<_> = calls.map(|args| observed(index, args, &methods, 0)).collect();
        let answers = answer_each(reference, &groups)?;
        // A constructor may only store its arguments, and leave the crash to a method.
        let shows_at = |at: usize| {
            let crashes = |answers: &[Answer]| {
                answers.get(at).is_some_and(|it| {
                    matches!(it.outcome, Outcome::Threw(_) | Outcome::Ended(_))
                        && !reference.is_inside_task(&groups[0][at], it)
                })
            };
            // Each chunk is one `Experiment`: `full`, `smaller`, and the two `broken`.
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
