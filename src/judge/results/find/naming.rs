//! Whether the right values stand under the right labels, which no value can tell.

use super::Run;
use crate::judge::results::labels::label;
use crate::judge::results::meaning::{Wordings, content_words};
use crate::judge::results::scan::Scan;
use crate::judge::results::slot::Slot;

/// What a student's label for a result comes to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Naming {
    #[default]
    Right,
    /// It is the label of this other column.
    Swapped(usize),
    /// It may be this other column's.
    Unclear(usize),
    /// It says the opposite of the reference's.
    Opposite,
}

/// How one column of a result is labelled in a student's output.
pub struct Labelled<'a> {
    /// Its values are right on every run.
    pub is_found: bool,
    /// Whether it is a single value, and whether it is text. Only columns that are alike in both
    /// can be taken for each other.
    pub kind: (bool, bool),
    /// The column that the label's words name.
    pub says: Option<usize>,
    /// The keys of the student's label, the nearest first.
    pub keys: Vec<String>,
    /// Each column that a phrase of the label names, from left to right.
    pub named: Vec<usize>,
    pub is_opposite: bool,
    /// The index of its first value in one run of the reference, and in the student's run on the
    /// same input.
    pub order: Option<(usize, usize)>,
    /// Its row in that run of the student's.
    pub row: Option<usize>,
    /// Its series in the reference, if that is a pair in no order, as in `Roots: 2 and 3`.
    pub pair: Option<usize>,
    /// The keys of the reference's label.
    pub wanted: &'a [String],
}

/// The keys of a slot's label, the nearest first. `taken` has the results' values in each run.
pub fn keys_of(slot: &Slot, runs: &[Run], taken: &[Vec<usize>]) -> Vec<String> {
    let of = |(run, taken): (&Run, &Vec<usize>)| {
        let value = *slot.values(&run.scan).first()?;
        let mut results = taken.clone();
        if let Err(at) = results.binary_search(&value) {
            results.insert(at, value);
        }
        Some(label(&run.scan, value, &results))
    };
    runs.iter().zip(taken).find_map(of).unwrap_or_default()
}

/// The column that a label names. If any of its phrases names the column `own`, that one wins.
pub fn says(wordings: &Wordings, keys: &[String], own: usize) -> Option<usize> {
    let claim = |key: &String| wordings.nearest([key.as_str()]).filter(|it| it.is_explicit);
    keys.iter().filter_map(claim).map(|claim| claim.wording).min_by_key(|&it| it != own)
}

/// The column that all the words of a row name together, as in `Odd: 3 5, sum 8`.
pub fn row_says(wordings: &Wordings, scan: &Scan, value: usize) -> Option<usize> {
    let before = |&it: &usize| scan.phrases[it].span.start < scan.values[value].span.start;
    let keys = scan.phrases_in(scan.row_of(value)).filter(before).map(|it| &*scan.phrases[it].key);
    let words = keys.collect::<Vec<_>>().join(" ");
    wordings.nearest([&*words]).map(|it| it.wording).filter(|&it| wordings.has_all_of(&words, it))
}

/// See [`Labelled::pair`].
pub fn pair(scan: &Scan, value: usize) -> Option<usize> {
    let series = scan.values[value].series;
    let values = &scan.series[series].values;
    let is_pair = values.len() == 2 && scan.gap(values.end - 1) == Some(" and ");
    (is_pair && scan.phrases_in(scan.row_of(value)).len() == 1).then_some(series)
}

/// Reads `A = 12, P = 14` as area and perimeter, if each letter starts just one label.
pub fn read_initials(all: &mut [Labelled]) {
    let initial = |it: &Labelled| {
        let letter = it.keys.first().filter(|key| key.chars().count() == 1)?.to_lowercase();
        let starts = |wanted: &[String]| {
            wanted.iter().flat_map(|key| content_words(key)).any(|word| word.starts_with(&letter))
        };
        let mut named = (0..all.len()).filter(|&other| starts(all[other].wanted));
        named.next().filter(|_| named.next().is_none())
    };
    let open: Vec<usize> =
        (0..all.len()).filter(|&it| all[it].is_found && all[it].says.is_none()).collect();
    let named: Option<Vec<usize>> = open.iter().map(|&it| initial(&all[it])).collect();
    for (&own, named) in open.iter().zip(named.filter(|it| it.len() > 1).unwrap_or_default()) {
        all[own].says = Some(named);
    }
}

/// Reads "The gcd and lcm are 6 and 36" as each label's value in turn.
pub fn read_in_turn(all: &mut [Labelled]) {
    for first in 0..all.len() {
        let named = all[first].named.clone();
        let is_beside = |&it: &usize| {
            all[it].is_found
                && all[it].row == all[first].row
                && (all[it].named == named || all[it].named.is_empty())
        };
        if named.len() > 1 && named.contains(&first) && named.iter().all(is_beside) {
            let mut printed = named.clone();
            printed.sort_by_key(|&it| all[it].order.map(|it| it.1));
            printed.into_iter().zip(named).for_each(|(own, named)| all[own].says = Some(named));
        }
    }
}

/// `is_familiar` is false for output in another language.
pub fn naming(own: usize, all: &[Labelled], is_familiar: bool) -> Naming {
    let this = &all[own];
    let is_peer = |other: usize| this.pair.is_some() && all[other].pair == this.pair;
    let is_rival = |other: usize| other != own && all[other].kind == this.kind && !is_peer(other);
    let is_turned = |other: usize| {
        this.order.zip(all[other].order).is_some_and(|(a, b)| (a.0 < b.0) != (a.1 < b.1))
    };
    match this.says {
        _ if this.is_opposite && this.says.is_none_or(|it| !is_rival(it)) => Naming::Opposite,
        _ if !this.is_found => Naming::Right,
        Some(other) if is_rival(other) => match all[other].says {
            // "Total after tax" says "tax", and is no second label for the tax.
            Some(its) if its == other && all[other].keys != this.keys => Naming::Right,
            // In `90 seconds is 1:30` the word belongs to the number before it.
            says if says.is_none_or(|its| its == other)
                && all[other].row == this.row
                && !is_turned(other) =>
            {
                Naming::Right
            }
            Some(its) if its == other => Naming::Unclear(other),
            None if all[other].is_found => Naming::Unclear(other),
            _ => Naming::Swapped(other),
        },
        Some(_) => Naming::Right,
        None => {
            let is_worded = |it: &Labelled| {
                it.keys.iter().any(|key| content_words(key).any(|word| word.len() > 2))
            };
            let is_doubtful = |&other: &usize| {
                let it = &all[other];
                let are_worded = is_worded(this) && is_worded(it) && this.keys != it.keys;
                let is_unread =
                    is_turned(other) || (!is_familiar && are_worded && this.wanted != it.wanted);
                is_rival(other) && it.is_found && it.says.is_none() && is_unread
            };
            (0..all.len()).find(is_doubtful).map_or(Naming::Right, Naming::Unclear)
        }
    }
}
