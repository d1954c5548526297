//! Looks for the slots of a student's output that hold a result's values on every run.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::Run;
use crate::judge::compare::Compare;
use crate::judge::results::incidental::{self, SlotValues};
use crate::judge::results::scan::Scan;
use crate::judge::results::slot::{Pick, Slot, values_of};
use crate::judge::results::{Column, Form};
use crate::text;

/// Only this many of the commonest places are searched.
const MAX_PLACES: usize = 300;
/// How many series of a place, and values of a series, are tried from either end.
const MAX_PICKS: usize = 12;
const MAX_TRIMMED_VALUES: usize = 3;
const MAX_READ_BACK_WORDS: usize = 200;
/// For a result that is not always right: how many places are cut into parts, and how many of the
/// best slots are then tried.
const MAX_CANDIDATES: usize = 24;

/// A place, with the most series and the most values in a series that a run has there.
pub struct Place {
    pub name: String,
    series: usize,
    columns: usize,
    /// How its rows start.
    openers: BTreeSet<u64>,
}

/// The commonest first.
pub fn places(runs: &[Run]) -> Vec<Place> {
    let mut all = HashMap::<u64, (usize, Place)>::new();
    for Run { scan, .. } in runs {
        for (hash, series) in &scan.places {
            let new = || {
                (
                    0,
                    Place {
                        name: scan.place(series[0]),
                        series: 0,
                        columns: 0,
                        openers: BTreeSet::new(),
                    },
                )
            };
            let (count, place) = all.entry(*hash).or_insert_with(new);
            let columns = series.iter().map(|&it| scan.series[it].values.len());
            *count += 1;
            place.openers.extend(series.iter().take(MAX_PICKS).filter_map(|&it| scan.opener(it)));
            place.series = place.series.max(series.len());
            place.columns = columns.fold(place.columns, usize::max);
        }
    }
    let mut all: Vec<_> = all.into_values().collect();
    all.sort_by(|a, b| (b.0, &a.1.name).cmp(&(a.0, &b.1.name)));
    all.into_iter().take(MAX_PLACES).map(|(_, place)| place).collect()
}

impl Place {
    /// The slots to try within this place: by series, by column, and with the ends trimmed.
    fn parts(&self, form: Form) -> Vec<Slot> {
        let picks = |most: usize| {
            let some = (0..most.min(MAX_PICKS)).filter(move |_| most > 1);
            [Pick::All]
                .into_iter()
                .chain(some.clone().map(Pick::Nth))
                .chain(some.map(Pick::NthLast))
        };
        let whole = Slot::whole(&self.name);
        let blocks = (0..self.series.min(4)).filter(|_| self.series > 1).map(Pick::Block);
        let openers = self.openers.iter().filter(|_| (2..=MAX_PICKS).contains(&self.openers.len()));
        let mut parts = Vec::new();
        for series in picks(self.series).chain(blocks).chain(openers.copied().map(Pick::Opener)) {
            parts.extend(picks(self.columns).map(|column| Slot {
                series,
                column,
                ..whole.clone()
            }));
        }
        let trims = (0..=MAX_TRIMMED_VALUES)
            .flat_map(|first| (0..=MAX_TRIMMED_VALUES).map(move |last| (first, last)));
        let trims = trims.skip(1).filter(|_| form != Form::Single);
        parts.extend(trims.map(|trim| Slot { trim, ..whole.clone() }));
        parts
    }
}

/// A key that is usually equal for values that agree: a number in hundredths, or the hash of a word
/// in small letters.
pub fn rough_key(scan: &Scan, value: usize) -> u64 {
    match scan.values[value].number {
        Some(number) => (number * 100.0).round() as i64 as u64,
        None => text::hash(scan.text(value).to_lowercase().bytes()),
    }
}

pub fn held<'a>(runs: &'a [Run], slot: &Slot) -> Vec<SlotValues<'a>> {
    let of = |run: &'a Run| SlotValues {
        typed: &run.expected.typed,
        scan: &run.scan,
        values: slot.values(&run.scan),
    };
    runs.iter().map(of).collect()
}

/// Whether a slot's values stand only in prompts, as the 2 of `Mark 2:` does.
pub fn is_in_prompt(runs: &[Run], slot: &Slot) -> bool {
    let asks = |run: &Run| {
        slot.values(&run.scan)
            .into_iter()
            .all(|at| run.scan.around(at).1.ends_with([':', '?', '>']))
    };
    runs.iter().all(asks)
}

pub fn is_incidental(runs: &[Run], slot: &Slot) -> bool {
    let held = held(runs, slot);
    incidental::is_constant(&held) || incidental::is_echo(&held) || incidental::is_counter(&held)
}

/// One column of a result, and how its values are matched.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub rules: &'a Compare,
    pub column: &'a Column,
    pub form: Form,
}

impl Target<'_> {
    /// The reference's values in this run, or none if the run cannot be judged.
    pub fn wanted(&self, run: &Run) -> Vec<usize> {
        if self.column.precision.is_text && run.expected.is_uncertain {
            return Vec::new();
        }
        let mut values = self.column.values(&run.expected.scan);
        values.retain(|at| {
            !self.is_of_replies() || run.expected.read_back.binary_search(at).is_err()
        });
        self.ordered(&run.expected.scan, values)
    }

    /// Whether its values are words that answer commands. A word that only repeats part of the
    /// command need not be printed.
    fn is_of_replies(&self) -> bool {
        self.form == Form::Dialogue && self.column.precision.is_text
    }

    pub fn ordered(&self, scan: &Scan, mut values: Vec<usize>) -> Vec<usize> {
        if self.rules.ignore_order && self.form == Form::List {
            values.sort_by_cached_key(|&at| rough_key(scan, at));
        }
        values
    }

    pub fn agree(&self, run: &Run, want: usize, got: usize) -> bool {
        self.column.precision.agree(self.rules, (&run.expected.scan, want), (&run.scan, got))
    }

    /// Whether the printed value `got[nth]` only says again what was known.
    pub fn is_repeat(&self, run: &Run, got: &[usize], nth: usize) -> bool {
        let is_it = |&it: &usize| self.agree(run, it, got[nth]);
        let is_read_back = || run.expected.read_back.iter().take(MAX_READ_BACK_WORDS).any(is_it);
        // A number among words, or a word among numbers, is no wrong answer but another result.
        let is_other_kind =
            run.scan.values[got[nth]].number.is_some() == self.column.precision.is_text;
        if (self.form == Form::Dialogue && is_other_kind)
            || (self.is_of_replies() && is_read_back())
        {
            return true;
        }
        let before = match nth.checked_sub(1) {
            Some(last) => Some(rough_key(&run.scan, got[last])),
            None if self.form == Form::Single || run.expected.typed.values.is_empty() => None,
            None => Some(rough_key(&run.expected.typed, 0)),
        };
        matches!(self.form, Form::Single | Form::Dialogue)
            && before == Some(rough_key(&run.scan, got[nth]))
    }

    /// How many of the wanted values are printed, if nothing else is and they are in order.
    pub fn matched(&self, run: &Run, wanted: &[usize], got: Vec<usize>) -> Option<usize> {
        let got = self.ordered(&run.scan, got);
        let count = |skips_repeats: bool| {
            let (mut next, mut count) = (0, 0);
            for (nth, &value) in got.iter().enumerate() {
                let agrees = |&want: &usize| self.agree(run, want, value);
                let is_next = wanted.get(next).is_some_and(agrees);
                if is_next || !(skips_repeats && self.is_repeat(run, &got, nth)) {
                    next += wanted[next..].iter().position(agrees)? + 1;
                    count += 1;
                }
            }
            Some(count)
        };
        // In a slot that has only some of the answers, a name that was typed may be one of them.
        count(true).max(self.is_of_replies().then(|| count(false)).flatten())
    }
}

pub struct Search<'a> {
    target: Target<'a>,
    runs: &'a [Run],
    wanted: Vec<Vec<usize>>,
}

impl<'a> Search<'a> {
    pub fn new(target: Target<'a>, runs: &'a [Run]) -> Search<'a> {
        Search { target, runs, wanted: runs.iter().map(|run| target.wanted(run)).collect() }
    }

    fn judged(&self) -> impl Iterator<Item = (&'a Run, &Vec<usize>)> {
        self.runs.iter().zip(&self.wanted).filter(|(_, wanted)| !wanted.is_empty())
    }

    /// How many wanted values these slots hold in all the runs, unless they ever hold another.
    fn hits(&self, slots: &[Slot]) -> Option<usize> {
        self.judged()
            .map(|(run, wanted)| self.target.matched(run, wanted, values_of(slots, &run.scan)))
            .sum()
    }

    /// The 5 of `Counting down from 5:` is no item of the list that follows.
    fn is_heading(&self, slot: &Slot) -> bool {
        let stands_apart = |run: &Run| match slot.values(&run.scan)[..] {
            [only] => {
                let (before, after) = run.scan.around(only);
                let is_bare = !before.contains(char::is_alphabetic)
                    || before.trim_end().ends_with([':', '?', '>']);
                !is_bare || after.contains([':', '=']) || after.contains(char::is_alphabetic)
            }
            _ => false,
        };
        self.target.form == Form::List
            && self.wanted.iter().any(|it| it.len() > 1)
            && self.runs.iter().all(stands_apart)
            && is_incidental(self.runs, slot)
    }

    /// Slots that between them hold every wanted value, and no other.
    pub fn find(&self, places: &[Place]) -> Option<Vec<Slot>> {
        let whole = places.iter().map(|place| Slot::whole(&place.name));
        let parts = places.iter().flat_map(|place| place.parts(self.target.form));
        self.cover(whole).or_else(|| self.cover(parts))
    }

    /// Takes slots greedily, the one with most hits first, and keeps each that adds to the hits. If
    /// a program prints `Gain: 5` in some runs and `Loss: 5` in the others, each slot has only some
    /// of the wanted values, and the two together have all.
    fn cover(&self, slots: impl Iterator<Item = Slot>) -> Option<Vec<Slot>> {
        let scored = slots.filter_map(|slot| Some((self.hits(std::slice::from_ref(&slot))?, slot)));
        let mut scored: Vec<_> =
            scored.filter(|(hits, slot)| *hits > 0 && !self.is_heading(slot)).collect();
        // Of two that are equally good the later is the answer, and the earlier may be an echo.
        let position = |slot: &Slot| self.runs.iter().find_map(|run| slot.values(&run.scan).pop());
        scored.sort_by_cached_key(|(hits, slot)| {
            let unwanted = Reverse(self.unwanted(std::slice::from_ref(slot)));
            Reverse((*hits, slot.is_whole(), unwanted, position(slot)))
        });
        let all: usize = self.wanted.iter().map(Vec::len).sum();
        let (mut chosen, mut found) = (Vec::new(), 0);
        for (hits, slot) in scored {
            chosen.push(slot);
            let hits = if chosen.len() == 1 { Some(hits) } else { self.hits(&chosen) };
            match hits.filter(|&hits| hits > found) {
                Some(hits) => found = hits,
                None => drop(chosen.pop()),
            }
            if found == all {
                break;
            }
        }
        (found == all).then_some(chosen)
    }

    /// A score over all runs: 1 for each in which the slots are right, and less for one in which
    /// they hold only some wanted values. In a dialogue, each run with an unwanted value costs 1.
    fn likeness(&self, slots: &[Slot]) -> f64 {
        let of_run = |(run, wanted): (&Run, &Vec<usize>)| {
            let got = values_of(slots, &run.scan);
            let mut left = HashMap::<u64, usize>::new();
            wanted
                .iter()
                .for_each(|&at| *left.entry(rough_key(&run.expected.scan, at)).or_default() += 1);
            let mut take = |at: usize| {
                let count = left.get_mut(&rough_key(&run.scan, at)).filter(|it| **it > 0);
                count.map(|count| *count -= 1).is_some()
            };
            let common = got.iter().filter(|&&at| take(at)).count();
            let is_shaped =
                if got.len() == wanted.len() { 0.02 } else { 0.01 * got.len().min(1) as f64 };
            match self.target.matched(run, wanted, got.clone()) == Some(wanted.len()) {
                true => 1.0,
                false => is_shaped + 1.6 * common as f64 / (got.len() + wanted.len()) as f64,
            }
        };
        let unwanted = if self.target.form == Form::Dialogue { self.unwanted(slots) } else { 0 };
        self.judged().map(of_run).sum::<f64>() - unwanted as f64
    }

    /// In how many runs the slots hold something where the reference prints no such result.
    fn unwanted(&self, slots: &[Slot]) -> usize {
        let is_unwanted = |(run, wanted): &(&Run, &Vec<usize>)| {
            wanted.is_empty()
                && !run.expected.is_uncertain
                && !values_of(slots, &run.scan).is_empty()
        };
        self.runs.iter().zip(&self.wanted).filter(is_unwanted).count()
    }

    /// Where a result that is not always right most likely stands. `weigh` says how far a slot's
    /// label speaks for it, and gives `None` for a slot that is another result's.
    pub fn likeliest_slots(
        &self,
        places: &[Place],
        weigh: &dyn Fn(&Slot) -> Option<f64>,
    ) -> Vec<Slot> {
        let runs = self.judged().count() as f64;
        let is_short = |place: &&Place| {
            place.series * place.columns <= MAX_PICKS || self.target.form != Form::Single
        };
        let parts = places
            .iter()
            .take(MAX_CANDIDATES)
            .filter(is_short)
            .flat_map(|it| it.parts(self.target.form));
        let is_simple = |slot: &Slot| {
            let is_cut = matches!(slot.series, Pick::All | Pick::Nth(_))
                && matches!(slot.column, Pick::All | Pick::Nth(_));
            is_cut
                && !slot.is_whole()
                && slot.trim == (0, 0)
                && (self.target.form == Form::Single || slot.series.is_all())
        };
        let whole = places.iter().map(|place| Slot::whole(&place.name));
        let score = |slot: Slot| {
            let (weight, likeness) = (weigh(&slot)?, self.likeness(std::slice::from_ref(&slot)));
            let is_text = |run: &Run| {
                slot.values(&run.scan).first().map(|&it| run.scan.values[it].number.is_none())
            };
            let is_of_kind =
                self.runs.iter().find_map(is_text)? == self.target.column.precision.is_text;
            // An echo or a constant is the likeliest home only if it is often right, or has the shape.
            let has_shape =
                || self.judged().all(|(run, wanted)| slot.values(&run.scan).len() == wanted.len());
            let share = match is_incidental(self.runs, &slot) && weight < 0.1 {
                _ if (!is_of_kind && weight == 0.0)
                    || self.is_heading(&slot)
                    || is_in_prompt(self.runs, &slot) =>
                {
                    return None;
                }
                true if slot.is_whole() && (likeness > 0.5 * runs || has_shape()) => 0.1,
                true if self.runs.len() > 1 => return None,
                _ => 1.0,
            };
            let bonus = weight + if slot.is_whole() { 0.05 } else { 0.0 };
            Some((share * (likeness + bonus * runs), slot))
        };
        let mut scored: Vec<(f64, Slot)> =
            whole.chain(parts.filter(is_simple)).filter_map(score).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut chosen, mut best) = (Vec::<Slot>::new(), 0.0);
        for (_, slot) in scored.into_iter().take(MAX_CANDIDATES) {
            // What is never right is shown only for want of anything better.
            let gain = match chosen.is_empty() || weigh(&slot).is_some_and(|it| it > 0.1) {
                true => 1e-9,
                false if is_incidental(self.runs, &slot) => continue,
                false => 0.03 * runs,
            };
            chosen.push(slot);
            match self.likeness(&chosen) {
                likeness if likeness > best + gain => best = likeness,
                _ => drop(chosen.pop()),
            }
        }
        // In `2 of 5 days were wet` the label stands by an echo, and not by the answer.
        let worked_out: Vec<Slot> =
            chosen.iter().filter(|it| !is_incidental(self.runs, it)).cloned().collect();
        if self.likeness(&worked_out) > best { worked_out } else { chosen }
    }
}
