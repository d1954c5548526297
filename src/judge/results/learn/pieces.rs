//! Cuts the reference's values into pieces, each of which one statement seems to print.

use std::collections::{BTreeSet, HashSet};

use super::ScannedRun;
use crate::judge::results::incidental::{self, SlotValues};
use crate::judge::results::slot::{Pick, Slot, values_of};

/// Up to this many values that always come together are results of their own. More are a list.
const MAX_SEPARATE_RESULTS: usize = 4;
const MAX_COLUMNS: usize = 8;
const MAX_PLACES: usize = 500;

pub struct Piece<'a> {
    pub slots: Vec<Slot>,
    /// One for each run.
    pub held: Vec<SlotValues<'a>>,
    pub is_grid: bool,
}

impl<'a> Piece<'a> {
    pub fn new(slots: Vec<Slot>, runs: &'a [ScannedRun]) -> Piece<'a> {
        let held = |run: &'a ScannedRun| SlotValues {
            typed: &run.typed,
            scan: &run.scan,
            values: values_of(&slots, &run.scan),
        };
        Piece { held: runs.iter().map(held).collect(), slots, is_grid: false }
    }

    pub fn present(&self) -> impl Iterator<Item = &SlotValues<'a>> {
        self.held.iter().filter(|run| !run.values.is_empty())
    }

    pub fn is_single(&self) -> bool {
        self.held.iter().all(|run| run.values.len() <= 1)
    }

    pub fn is_text(&self) -> bool {
        self.held
            .iter()
            .any(|run| run.values.iter().any(|&at| run.scan.values[at].number.is_none()))
    }

    pub fn counts(&self) -> Vec<usize> {
        self.held.iter().map(|run| run.values.len()).collect()
    }

    /// Whether it only repeats the input. Part of a typed line, such as its first word, is no echo
    /// but a result, and so is a line that is spaced anew.
    pub fn is_echo(&self) -> bool {
        let is_whole_line = |run: &SlotValues| {
            let series: BTreeSet<usize> =
                run.values.iter().map(|&at| run.scan.values[at].series).collect();
            series.into_iter().map(|it| &run.scan.series[it]).all(|it| {
                let (first, last) =
                    (&run.scan.values[it.values.start], &run.scan.values[it.values.end - 1]);
                let printed = &run.scan.rows[it.row].text[first.span.start..last.span.end];
                let is_it = |typed: &crate::judge::results::scan::Series| {
                    let [from, to] = [typed.values.start, typed.values.end - 1]
                        .map(|at| &run.typed.values[at].span);
                    &run.typed.rows[typed.row].text[from.start..to.end] == printed
                };
                run.typed.series.iter().any(is_it)
                    || it.values.len() > 1 && run.typed.series.len() >= it.values.len()
            })
        };
        incidental::is_echo(&self.held) && (!self.is_text() || self.present().all(is_whole_line))
    }

    /// Whether it is the input in another order.
    fn is_reordered_input(&self) -> bool {
        self.present().all(|run| {
            let is_typed =
                |nth| (0..run.typed.values.len()).any(|at| run.is_same(nth, (run.typed, at)));
            run.values.len() == run.typed.values.len() && (0..run.values.len()).all(is_typed)
        })
    }

    /// Whether each of its values stands next to a value that is not its own, in the same row.
    pub fn shares_rows(&self) -> bool {
        self.present().all(|run| {
            run.values.iter().all(|&at| {
                let is_other = |it: usize| {
                    it < run.scan.values.len()
                        && run.scan.row_of(it) == run.scan.row_of(at)
                        && run.values.binary_search(&it).is_err()
                };
                is_other(at + 1) || at.checked_sub(1).is_some_and(is_other)
            })
        })
    }
}

/// The one count that all share, leaving zeros aside.
fn common_count(numbers: impl Iterator<Item = usize>) -> Option<usize> {
    let all: HashSet<usize> = numbers.filter(|&it| it > 0).collect();
    all.iter().next().copied().filter(|_| all.len() == 1)
}

/// In the order in which they are first printed.
pub fn pieces<'a>(runs: &'a [ScannedRun]) -> Vec<Piece<'a>> {
    let (mut known, mut places) = (HashSet::new(), Vec::new());
    for ScannedRun { scan, .. } in runs {
        let mut firsts: Vec<(usize, u64)> =
            scan.places.iter().map(|(hash, series)| (series[0], *hash)).collect();
        firsts.sort();
        places.extend(
            firsts
                .into_iter()
                .filter(|(_, hash)| known.insert(*hash))
                .map(|(it, _)| scan.place(it)),
        );
    }
    places.iter().take(MAX_PLACES).flat_map(|place| of_place(Slot::whole(place), runs)).collect()
}

fn lengths<'a>(slot: &'a Slot, run: &'a ScannedRun) -> impl Iterator<Item = usize> + 'a {
    slot.series(&run.scan).iter().map(|&it| run.scan.series[it].values.len())
}

fn columns<'a>(slot: &Slot, count: usize, runs: &'a [ScannedRun]) -> Vec<Piece<'a>> {
    (0..count)
        .map(|nth| Piece::new(vec![Slot { column: Pick::Nth(nth), ..slot.clone() }], runs))
        .collect()
}

/// Cuts a place into the columns of a table, or into its rows if it has a fixed few. Otherwise it
/// is one list or grid.
fn of_place<'a>(slot: Slot, runs: &'a [ScannedRun]) -> Vec<Piece<'a>> {
    let whole = Piece::new(vec![slot.clone()], runs);
    let rows = common_count(runs.iter().map(|run| slot.series(&run.scan).len()));
    let width = common_count(runs.iter().flat_map(|run| lengths(&slot, run)));
    if rows == Some(1) {
        return of_row(slot, runs);
    } else if let Some(width @ 2..=MAX_COLUMNS) = width.filter(|_| !whole.is_text()) {
        // Rows that are numbered, or that start with what was typed, are a table and not a matrix.
        let columns = columns(&slot, width, runs);
        let first = &columns[0].held;
        let is_typed = |run: &SlotValues| {
            (0..run.values.len())
                .all(|nth| (0..run.typed.values.len()).any(|at| run.is_same(nth, (run.typed, at))))
        };
        let is_key = incidental::is_counter(first)
            || incidental::is_constant(first)
            || (first.iter().all(is_typed) && !columns[1].held.iter().all(is_typed));
        if is_key || rises_evenly(first) {
            return columns;
        }
    }
    let is_reply = |(run, held): (&ScannedRun, &SlotValues)| {
        held.values.iter().any(|&at| run.is_reply(run.scan.row_of(at)))
    };
    let is_list = whole.is_reordered_input() || runs.iter().zip(&whole.held).any(is_reply);
    let Some(rows @ ..=MAX_SEPARATE_RESULTS) = rows.filter(|_| !is_list) else {
        return vec![Piece { is_grid: width != Some(1) && !whole.is_text(), ..whole }];
    };
    let mut rows: Vec<Slot> =
        (0..rows).map(|nth| Slot { series: Pick::Nth(nth), ..slot.clone() }).collect();
    let is_square = |run: &ScannedRun| {
        common_count(lengths(&slot, run)).is_some() || lengths(&slot, run).next().is_none()
    };
    let is_new = |row: &Slot| !Piece::new(vec![row.clone()], runs).is_echo();
    if width != Some(1)
        && runs.iter().all(is_square)
        && rows.iter().filter(|it| is_new(it)).count() > 1
    {
        rows.retain(is_new);
        return vec![Piece { is_grid: !whole.is_text(), ..Piece::new(rows, runs) }];
    }
    rows.into_iter().flat_map(|row| of_row(row, runs)).collect()
}

/// Whether a column goes up or down in equal steps, as the first of a table of conversions does.
fn rises_evenly(column: &[SlotValues]) -> bool {
    column.iter().any(|run| run.values.len() > MAX_SEPARATE_RESULTS)
        && column.iter().all(|run| {
            let numbers: Vec<f64> =
                run.values.iter().filter_map(|&at| run.scan.values[at].number).collect();
            numbers
                .windows(3)
                .all(|it| it[0] != it[1] && (it[0] + it[2] - 2.0 * it[1]).abs() < 1e-6)
        })
}

/// Cuts one series into a piece for each value, if it always has the same few numbers.
fn of_row<'a>(slot: Slot, runs: &'a [ScannedRun]) -> Vec<Piece<'a>> {
    let whole = Piece::new(vec![slot.clone()], runs);
    match common_count(runs.iter().flat_map(|run| lengths(&slot, run))) {
        Some(width @ 2..=MAX_SEPARATE_RESULTS)
            if !whole.is_text() && !whole.is_reordered_input() =>
        {
            columns(&slot, width, runs)
        }
        _ => vec![whole],
    }
}
