//! Experiments on the reference alone, with more calls than a student could be given.

mod corners;
mod sequences;
mod sizes;

pub use corners::corners;
pub use sequences::{rare_sequences, seldom_changing};
pub use sizes::assumptions;

use super::learn::{Learner, is_accepted};
use crate::calls::{Answer, Outcome, Step};
use crate::error::Result;
use crate::judge::transcript::Ending;
use crate::text;

/// These experiments number their random streams from here, so that none is also a trial's.
const FIRST_STREAM: u64 = 1 << 50;
const STEPS_PER_RUN: usize = 2000;
/// Bounds the runs for one list of groups. In C each crash ends a run, so there may be many.
const MAX_RUNS: usize = 500;

/// The answers to each group of steps, with many groups packed into one run. A group has fewer
/// answers than steps if the process ended during it. If one reaches a limit with a run to itself,
/// it and all later groups have none.
fn answer_each(reference: &Learner, groups: &[Vec<Step>]) -> Result<Vec<Vec<Answer>>> {
    let mut all = Vec::new();
    'runs: for _ in 0..MAX_RUNS {
        let (left, mut steps) = (&groups[all.len()..], Vec::new());
        for group in left {
            if steps.len() >= STEPS_PER_RUN {
                break;
            }
            steps.extend_from_slice(group);
        }
        if left.is_empty() {
            break;
        }
        let mut answers = reference.run_guarded(&steps)?.into_iter();
        for (at, group) in left.iter().enumerate() {
            let own: Vec<Answer> = answers.by_ref().take(group.len()).collect();
            match own.last().map(|it| &it.outcome) {
                Some(Outcome::Ended(Ending::Limit(_))) if at == 0 => break 'runs,
                // The limits are for the whole run, so the group starts the next one.
                Some(Outcome::Ended(Ending::Limit(_))) => break,
                None if !group.is_empty() => break,
                _ => all.push(own),
            }
        }
    }
    all.resize(groups.len(), Vec::new());
    // After a constructor that refused, the slot still holds an earlier object, so the answers that
    // follow are dropped.
    all.iter_mut().filter(|it| !it.first().is_some_and(is_accepted)).for_each(|it| it.truncate(1));
    Ok(all)
}

fn fingerprint(answer: &Answer) -> u64 {
    text::hash(answer.outcome.to_reply().bytes().chain(answer.printed.bytes()))
}
