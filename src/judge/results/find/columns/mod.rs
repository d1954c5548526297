//! Numbers, texts, lists and tables: where a student's program prints each.

mod judge;
mod layout;
mod status;
mod swaps;
mod units;

use std::collections::{HashMap, HashSet};

use self::status::StatusLine;
use self::swaps::Swaps;
use self::units::Units;
use super::naming::{
    Labelled, Naming, keys_of, naming, pair, read_in_turn, read_initials, row_says, says,
};
use super::search::{Place, Search, Target, held, is_in_prompt, is_incidental, places, rough_key};
use super::{Finding, Lab, Run};
use crate::judge::results::meaning::{Wordings, content_words, is_negated};
use crate::judge::results::scan::Scan;
use crate::judge::results::slot::{Slot, values_of};
use crate::judge::results::{Form, Shape, incidental};

/// A number with no more values than this may be a verdict in disguise, as 0 and 1 often are.
const MAX_VERDICT_VALUES: usize = 6;
/// With fewer runs, any number may have few values by chance.
const MIN_RUNS_FOR_VERDICT: usize = 20;

/// Where a student's program prints each column of each result that is made of values.
pub struct ColumnFits {
    columns: Vec<ColumnFit>,
    /// The keys of the negated phrases that every run has. They cannot mean "there is none".
    constant: HashSet<String>,
}

#[derive(Default)]
struct ColumnFit {
    slots: Vec<Slot>,
    /// The slots hold the right values on every run. Otherwise they are the best guess.
    is_found: bool,
    naming: Naming,
    /// The student's label names this column.
    is_named: bool,
    units: Option<Units>,
    swaps: Swaps,
    status: Option<StatusLine>,
    /// Other slots with the same label, whose values would be second answers.
    rivals: Vec<Slot>,
    neighbours: layout::Neighbours,
    /// It is wrong only now and then, and then by one in the last decimal.
    rounds_halves: bool,
    /// It is never printed, but the wording changes just as it does.
    is_given_in_words: bool,
    /// Some run does not have its first value anywhere.
    is_ever_absent: bool,
}

/// Each column, after the index of its result.
fn targets<'a>(lab: Lab<'a>) -> Vec<(usize, Target<'a>)> {
    let mut targets = Vec::new();
    for (index, result) in lab.results.results.iter().enumerate() {
        if let Shape::Values { form, columns } = &result.shape {
            targets.extend(
                columns
                    .iter()
                    .map(|column| (index, Target { rules: lab.rules, column, form: *form })),
            );
        }
    }
    targets
}

impl ColumnFits {
    pub fn of(lab: Lab, runs: &[Run], is_familiar: bool) -> ColumnFits {
        let (targets, places) = (targets(lab), places(runs));
        let searches: Vec<Search> = targets.iter().map(|(_, it)| Search::new(*it, runs)).collect();
        let fit = |slots: Option<Vec<Slot>>| ColumnFit {
            is_found: slots.is_some(),
            slots: slots.unwrap_or_default(),
            ..ColumnFit::default()
        };
        let mut columns: Vec<ColumnFit> = searches.iter().map(|it| fit(it.find(&places))).collect();
        let taken = |run: &Run| values_of(columns.iter().flat_map(|it| &it.slots), &run.scan);
        let taken: Vec<Vec<usize>> = runs.iter().map(taken).collect();
        let labels: Vec<&[String]> = targets.iter().map(|(_, it)| &it.column.label[..]).collect();
        let context = Context {
            runs,
            taken: &taken,
            is_found: columns.iter().map(|it| it.is_found).collect(),
            wordings: Wordings::new(&labels, lab.results.language()),
        };

        let mut labelled = Vec::new();
        for (own, (column, search)) in columns.iter_mut().zip(&searches).enumerate() {
            let target = targets[own].1;
            if !column.is_found {
                column.slots = search.likeliest_slots(&places, &|slot| context.weigh(slot, own));
                column.status = StatusLine::of(target, &column.slots, &places, runs);
                column.slots.extend(column.status.iter().map(|it| it.slot.clone()));
                column.rounds_halves = rounds_halves(target, &column.slots, runs);
                column.is_given_in_words = is_given_in_words(target, &column.slots, runs);
                column.slots.retain(|_| !column.is_given_in_words);
                column.is_ever_absent = runs.iter().any(|run| {
                    let is_absent =
                        |&want: &usize| !is_nothing(run, want) && !is_printed(target, run, want);
                    values_of(&column.slots, &run.scan).is_empty()
                        && target.wanted(run).first().is_some_and(is_absent)
                });
            } else if target.form == Form::Single {
                column.rivals = context.rivals(own, target, &column.slots, &places);
            }
            let is_table = targets.iter().filter(|it| it.0 == targets[own].0).count() > 1;
            column.neighbours = layout::Neighbours::of(&column.slots, is_table, runs, &taken);
            labelled.push(context.labelled(own, target, column));
        }
        read_in_turn(&mut labelled);
        read_initials(&mut labelled);
        for (own, column) in columns.iter_mut().enumerate() {
            column.naming = naming(own, &labelled, is_familiar);
            column.is_named = labelled[own].says == Some(own);
            column.units = Units::of(lab, targets[own].1, runs);
            column.swaps = Swaps::of(lab, targets[own].1, &column.slots, runs);
        }
        let keys = |run: &Run| run.scan.phrases.iter().map(|it| it.key.clone()).collect::<Vec<_>>();
        let mut constant: HashSet<String> =
            runs.first().into_iter().flat_map(keys).filter(|it| is_negated(it)).collect();
        constant
            .retain(|key| runs.iter().all(|run| run.scan.phrases.iter().any(|it| it.key == *key)));
        ColumnFits { columns, constant }
    }

    /// Whether a result seems to be given in words, and not as a number.
    pub fn is_given_in_words(&self, lab: Lab, result: usize) -> bool {
        targets(lab)
            .iter()
            .zip(&self.columns)
            .any(|((own, _), fit)| *own == result && fit.is_given_in_words)
    }

    /// One finding for each result. Those that are not made of values are silent.
    pub fn judge(&self, lab: Lab, run: &Run) -> Vec<Finding> {
        let mut findings: Vec<_> = lab.results.results.iter().map(|_| Finding::Silent).collect();
        let targets = targets(lab);
        let judge = judge::Judge::new(lab, self, &targets, run);
        for (own, (result, _)) in targets.iter().enumerate() {
            let rank = |it: &Finding| match it {
                Finding::Silent => 0,
                Finding::Right => 1,
                Finding::Unsure(_) => 2,
                Finding::Wrong(_) => 3,
            };
            let finding = judge.column(own);
            if rank(&finding) > rank(&findings[*result]) {
                findings[*result] = finding;
            }
        }
        findings
    }
}

struct Context<'a> {
    runs: &'a [Run],
    /// In each run, the values of the results that were found.
    taken: &'a [Vec<usize>],
    wordings: Wordings,
    /// For each column.
    is_found: Vec<bool>,
}

impl Context<'_> {
    fn is_taken(&self, slot: &Slot) -> bool {
        let shares = |(run, taken): (&Run, &Vec<usize>)| {
            slot.values(&run.scan).iter().any(|it| taken.binary_search(it).is_ok())
        };
        self.runs.iter().zip(self.taken).any(shares)
    }

    /// How far a slot's label speaks for the column `own`. `None` if the slot is another column's.
    fn weigh(&self, slot: &Slot, own: usize) -> Option<f64> {
        match says(&self.wordings, &keys_of(slot, self.runs, self.taken), own) {
            _ if self.is_taken(slot) => None,
            Some(named) if named != own => self.is_found[named].then_some(0.0),
            // A numbered prompt may well hold the result's name.
            Some(_)
                if is_incidental(self.runs, slot)
                    && !incidental::is_echo(&held(self.runs, slot)) =>
            {
                Some(0.001)
            }
            Some(_) => Some(0.3),
            None => Some(0.0),
        }
    }

    fn labelled<'a>(&self, own: usize, target: Target<'a>, fit: &ColumnFit) -> Labelled<'a> {
        let keys: Vec<_> =
            fit.slots.iter().map(|slot| keys_of(slot, self.runs, self.taken)).collect();
        let mut named = keys.iter().filter_map(|keys| says(&self.wordings, keys, own));
        let order = |run: &Run| {
            let wanted = target.column.values(&run.expected.scan);
            let got = *values_of(&fit.slots, &run.scan).first()?;
            Some((*wanted.first()?, got)).filter(|_| !is_in_iso_date(&run.scan, got))
        };
        // One run in which all the results are printed gives the order of any two.
        let fullest = self.runs.iter().zip(self.taken).max_by_key(|(_, taken)| taken.len());
        let by_row = || {
            let scan = &fullest?.0.scan;
            let is_part = self.wordings.is_part_of(keys.first()?.first()?, own);
            row_says(&self.wordings, scan, order(fullest?.0)?.1).filter(|&it| it == own && is_part)
        };
        Labelled {
            is_found: fit.is_found && !fit.slots.is_empty(),
            kind: (target.form == Form::Single, target.column.precision.is_text),
            // A program may have several labels for one result, and any of them may be wrong.
            says: named
                .clone()
                .find(|&it| it != own && target.form == Form::Single)
                .or(named.next())
                .or_else(by_row),
            is_opposite: keys
                .first()
                .and_then(|it| it.first())
                .is_some_and(|key| self.wordings.opposes([&**key], own)),
            named: keys
                .iter()
                .take(1)
                .flatten()
                .rev()
                .filter_map(|key| says(&self.wordings, std::slice::from_ref(key), own))
                .collect(),
            keys: keys.into_iter().next().unwrap_or_default(),
            order: fullest.and_then(|(run, _)| order(run)),
            row: fullest.and_then(|(run, _)| Some(run.scan.row_of(order(run)?.1))),
            pair: fullest.and_then(|(run, _)| pair(&run.expected.scan, order(run)?.0)),
            wanted: &target.column.label,
        }
    }

    /// Slots whose label has no word that the result's lacks.
    fn rivals(&self, own: usize, target: Target, slots: &[Slot], places: &[Place]) -> Vec<Slot> {
        let mut label: Vec<String> =
            slots.iter().flat_map(|it| keys_of(it, self.runs, self.taken)).collect();
        label.extend(target.column.label.iter().cloned());
        let known = Wordings::new(&[], label.iter());
        let is_rival = |slot: &Slot| {
            let keys = keys_of(slot, self.runs, self.taken);
            // Row after row of `Face` is a table, and no second answer to `Most common face`.
            let is_table = || {
                !keys.iter().any(|key| self.wordings.has_all_of(key, own))
                    && self.runs.iter().any(|run| slot.series(&run.scan).len() > 1)
            };
            keys.iter().flat_map(|key| content_words(key)).all(|word| known.knows(word))
                && says(&self.wordings, &keys, own) == Some(own)
                && !self.wordings.opposes(keys.iter().map(String::as_str), own)
                && !is_table()
                && !self.is_taken(slot)
                && !is_incidental(self.runs, slot)
                && !is_in_prompt(self.runs, slot)
        };
        let others = places.iter().filter(|place| slots.iter().all(|it| it.place != place.name));
        others.map(|place| Slot::whole(&place.name)).filter(is_rival).collect()
    }
}

/// `2020-12-24` says by itself which number is which.
fn is_in_iso_date(scan: &Scan, value: usize) -> bool {
    let is_year = |at: usize| scan.text(at).len() == 4 && scan.around(at).1.starts_with('-');
    (value.saturating_sub(2)..=value)
        .any(|at| is_year(at) && (at + 1..=value).all(|it| scan.gap(it) == Some("-")))
}

/// Whether a wanted value can be said by a denial: "no tax to pay" is 0, and "not found" is -1.
fn is_nothing(run: &Run, want: usize) -> bool {
    run.expected.scan.values[want].number.is_some_and(|it| it == 0.0 || it == -1.0)
}

fn is_printed(target: Target, run: &Run, want: usize) -> bool {
    (0..run.scan.values.len()).any(|got| target.agree(run, want, got))
}

fn rounds_halves(target: Target, slots: &[Slot], runs: &[Run]) -> bool {
    let (mut all, mut off) = (0, 0);
    for run in runs {
        let (wanted, got) = (target.wanted(run), values_of(slots, &run.scan));
        for (&want, &got) in
            wanted.iter().zip(&got).filter(|(want, got)| !target.agree(run, **want, **got))
        {
            if !target.column.precision.is_off_by_one((&run.expected.scan, want), (&run.scan, got))
            {
                return false;
            }
            off += 1;
        }
        all += wanted.len();
    }
    // Cutting a number short, where it should be rounded, is wrong one time in three or more.
    off > 0
        && off * 6 <= all
        && target.rules.tolerance.or(target.rules.relative_tolerance).is_none()
}

fn is_given_in_words(target: Target, slots: &[Slot], runs: &[Run]) -> bool {
    let (mut codes, mut wordings) = (HashSet::new(), HashMap::new());
    let agrees = runs.iter().all(|run| {
        let code: Vec<u64> =
            target.wanted(run).iter().map(|&at| rough_key(&run.expected.scan, at)).collect();
        let wording: Vec<&String> = run.scan.phrases.iter().map(|it| &it.key).collect();
        codes.insert(code.clone());
        *wordings.entry(wording).or_insert_with(|| code.clone()) == code
    });
    agrees
        && slots.iter().all(|slot| is_incidental(runs, slot))
        && target.form == Form::Single
        && runs.len() >= MIN_RUNS_FOR_VERDICT
        && (2..=MAX_VERDICT_VALUES).contains(&codes.len())
        && wordings.len() <= 2 * MAX_VERDICT_VALUES
}
