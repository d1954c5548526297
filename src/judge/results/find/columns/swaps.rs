//! A number that the reference labels in one of several ways, as `Change: 5` or `Missing: 5`. A
//! student may have one label for them all, but may not swap two.

use std::collections::{BTreeSet, HashSet};

use crate::judge::results::Form;
use crate::judge::results::find::search::Target;
use crate::judge::results::find::{Lab, Run};
use crate::judge::results::labels::label;
use crate::judge::results::meaning::Wordings;
use crate::judge::results::scan::Scan;
use crate::judge::results::slot::{Slot, values_of};

/// Pairs of keys: a label of the reference's, and the student's that wrongly stands in its place.
#[derive(Default)]
pub struct Swaps(HashSet<(String, String)>);

fn nearest_key(scan: &Scan, value: usize) -> Option<String> {
    label(scan, value, &[value]).into_iter().next()
}

fn keys(run: &Run, want: usize, got: usize) -> Option<(String, String)> {
    nearest_key(&run.expected.scan, want).zip(nearest_key(&run.scan, got))
}

impl Swaps {
    pub fn of(lab: Lab, target: Target, slots: &[Slot], runs: &[Run]) -> Swaps {
        if target.form != Form::Single || target.column.slots.len() < 2 {
            return Swaps::default();
        }
        let of_run = |run: &Run| {
            keys(run, *target.wanted(run).first()?, *values_of(slots, &run.scan).first()?)
        };
        let pairs: HashSet<(String, String)> = runs.iter().filter_map(of_run).collect();
        let labels = Vec::from_iter(pairs.iter().map(|it| it.0.clone()).collect::<BTreeSet<_>>());
        // Labels that are a verdict are judged by that verdict's check.
        if labels.iter().all(|it| lab.results.is_verdict(it)) {
            return Swaps::default();
        }
        let wordings = Wordings::new(&labels.chunks(1).collect::<Vec<_>>(), [].iter());
        let named = |key: &str| {
            let claim = wordings.nearest([key])?;
            wordings.has_all_of(key, claim.wording).then(|| &labels[claim.wording])
        };
        let is_swapped = |(wanted, printed): &&(String, String)| {
            named(printed).is_some_and(|other| {
                other != wanted
                    && pairs.iter().any(|it| it.0 == *other && named(&it.1) == Some(wanted))
            })
        };
        Swaps(pairs.iter().filter(is_swapped).cloned().collect())
    }

    pub fn has(&self, run: &Run, want: usize, got: usize) -> bool {
        !self.0.is_empty() && keys(run, want, got).is_some_and(|it| self.0.contains(&it))
    }
}
