//! The reference's results that are numbers, texts, lists and tables.

use std::collections::{BTreeMap, HashSet};

use super::ScannedRun;
use super::pieces::{Piece, pieces};
use super::precision::precision;
use crate::judge::compare::CURRENCIES;
use crate::judge::results::drawing::indent;
use crate::judge::results::incidental::{self, SlotValues};
use crate::judge::results::labels::label;
use crate::judge::results::meaning::content_words;
use crate::judge::results::slot::values_of;
use crate::judge::results::{Column, Form, Shape};

pub struct Values {
    pub shapes: Vec<Shape>,
    /// What only repeats the input.
    pub echoes: Vec<Shape>,
    /// For each list that is a result, a counter or an echo: its length in each run.
    pub lengths: Vec<Vec<usize>>,
}

/// With `is_fixed`, no run differs from another, and so what is constant is the result.
pub fn learn(runs: &[ScannedRun], source: Option<&str>, is_fixed: bool) -> Values {
    let (echoes, rest): (Vec<Piece>, Vec<Piece>) = pieces(runs)
        .into_iter()
        .partition(|it| !is_fixed && (it.is_echo() || is_read_back(it, runs)));

    let has_replies = rest
        .iter()
        .any(|it| !it.is_single() && is_reply(it, runs) && !incidental::is_constant(&it.held));
    let (singles, lists): (Vec<Piece>, Vec<Piece>) =
        rest.into_iter().partition(|it| it.is_single() && !(has_replies && is_reply(it, runs)));
    let is_numbering =
        |it: &Piece| incidental::is_counter(&it.held) && (it.shares_rows() || labels_words(it));
    let mut lengths: Vec<_> = echoes.iter().filter(|it| it.is_echo()).map(Piece::counts).collect();
    let mut keep = |mut pieces: Vec<Piece<'_>>| {
        lengths
            .extend(pieces.iter().filter(|it| is_numbering(it) || it.is_echo()).map(Piece::counts));
        pieces.retain(|it| {
            !is_numbering(it) && (is_fixed || !(it.is_echo() || incidental::is_constant(&it.held)))
        });
        pieces.into_iter().map(|it| (it.slots, it.is_grid)).collect::<Vec<_>>()
    };
    let again = |(slots, is_grid)| Piece { is_grid, ..Piece::new(slots, runs) };
    let lists: Vec<Piece> = keep(lists).into_iter().map(again).collect();
    let lists: Vec<Piece> = keep(join_interleaved(lists, runs)).into_iter().map(again).collect();
    lengths.extend(lists.iter().map(Piece::counts));

    let mut results: Vec<Vec<Piece>> = Vec::new();
    for list in lists {
        match results
            .iter_mut()
            .find(|table| table[0].counts() == list.counts() && are_interleaved(&table[0], &list))
        {
            Some(table) => table.push(list),
            None => results.push(vec![list]),
        }
    }
    for single in join_alternatives(singles, runs, is_fixed) {
        if is_fixed || !results.iter().any(|it| are_equal(&it[0], &single)) {
            results.push(vec![single]);
        }
    }
    let echoes = echoes.into_iter().map(|it| vec![it]).collect();
    Values { shapes: shapes(results, runs, source), echoes: shapes(echoes, runs, source), lengths }
}

fn rows<'a>(run: &'a SlotValues) -> impl Iterator<Item = usize> + 'a {
    run.values.iter().map(|&at| run.scan.row_of(at))
}

fn is_reply(piece: &Piece, runs: &[ScannedRun]) -> bool {
    runs.iter().zip(&piece.held).any(|(run, held)| rows(held).any(|row| run.is_reply(row)))
}

/// Whether a piece only repeats the input: each value was typed a moment ago, as in "Deposited 50",
/// or the values come in the order typed and each stands beside another value.
fn is_read_back(piece: &Piece, runs: &[ScannedRun]) -> bool {
    let is_just_typed = |(run, held): (&ScannedRun, &SlotValues)| {
        held.values.iter().enumerate().all(|(nth, &at)| {
            let is_it = |word: &str| match (word.parse::<f64>(), held.scan.values[at].number) {
                (Ok(typed), Some(printed)) => typed == printed,
                _ => word == held.scan.text(held.values[nth]),
            };
            run.last_typed(run.scan.row_of(at)).flat_map(str::split_whitespace).any(is_it)
        })
    };
    let is_in_order = |run: &SlotValues| {
        let mut typed = 0..run.typed.values.len();
        (0..run.values.len()).all(|nth| typed.any(|at| run.is_same(nth, (run.typed, at))))
    };
    (is_reply(piece, runs) && runs.iter().zip(&piece.held).all(is_just_typed))
        || (!piece.is_single() && piece.shares_rows() && piece.held.iter().all(is_in_order))
}

/// Whether the rows of a piece end in differing words, as with the 3 of `3: Fizz`.
fn labels_words(piece: &Piece) -> bool {
    let mut endings = HashSet::new();
    for run in &piece.held {
        let last = |row| run.scan.phrases_in(row).last().map(|it| &run.scan.phrases[it].key);
        endings.extend(rows(run).map(last));
    }
    endings.len() > 1
}

/// Whether each piece, in some run, starts before the other ends.
fn are_interleaved(a: &Piece, b: &Piece) -> bool {
    let order = |(a, b): (&SlotValues, &SlotValues)| {
        Some((a.values.first()? < b.values.last()?, b.values.first()? < a.values.last()?))
    };
    let orders: Vec<(bool, bool)> = a.held.iter().zip(&b.held).filter_map(order).collect();
    orders.iter().any(|it| it.0) && orders.iter().any(|it| it.1)
}

fn are_equal(a: &Piece, b: &Piece) -> bool {
    let is_equal = |(a, b): (&SlotValues, &SlotValues)| {
        a.values.len() == b.values.len()
            && b.values.iter().enumerate().all(|(nth, &at)| a.is_same(nth, (b.scan, at)))
    };
    a.held.iter().zip(&b.held).all(is_equal)
}

fn joined<'a>(a: &Piece, b: &Piece, runs: &'a [ScannedRun]) -> Piece<'a> {
    Piece::new([&a.slots[..], &b.slots].concat(), runs)
}

/// Lists that take turns are one list, which a student may well print under one label.
fn join_interleaved<'a>(lists: Vec<Piece<'a>>, runs: &'a [ScannedRun]) -> Vec<Piece<'a>> {
    let is_column = |list: &Piece| {
        let is_beside =
            |it: &&Piece| it.is_text() == list.is_text() && it.counts() == list.counts();
        is_reply(list, runs) && lists.iter().filter(is_beside).count() > 1
    };
    // Values that one command prints together may come in any order, so each stays a column.
    let columns: Vec<Vec<usize>> =
        lists.iter().filter(|it| is_column(it)).map(Piece::counts).collect();
    let mut all: Vec<Piece> = Vec::new();
    for list in lists {
        let is_part = |it: &&mut Piece| {
            it.is_text() == list.is_text()
                && it.counts() != list.counts()
                && are_interleaved(it, &list)
                && ![it.counts(), list.counts()].iter().any(|it| columns.contains(it))
        };
        match all.iter_mut().find(is_part) {
            Some(whole) => *whole = joined(whole, &list, runs),
            None => all.push(list),
        }
    }
    all
}

/// Joins the values of which a run has one or another, as `Profit: 5` and `Loss: 5`.
fn join_alternatives<'a>(
    singles: Vec<Piece<'a>>,
    runs: &'a [ScannedRun],
    is_fixed: bool,
) -> Vec<Piece<'a>> {
    let is_stated = |piece: &Piece| {
        let is_stated = |run: &SlotValues| {
            let before = run.scan.around(run.values[0]).0.trim_end();
            before.is_empty() || before.ends_with([':', '=']) || before.ends_with(CURRENCIES)
        };
        piece.present().all(is_stated)
    };
    let is_everywhere = |piece: &Piece| piece.present().count() == runs.len();
    // A constant that only some runs have may be one branch's way to print a result.
    let is_candidate = |it: &Piece| {
        is_fixed || !incidental::is_constant(&it.held) || (is_stated(it) && !is_everywhere(it))
    };
    let singles: Vec<Piece> = singles.into_iter().filter(is_candidate).collect();
    let rank = |piece: &Piece| {
        let Some(run) = piece.held.iter().position(|it| !it.values.is_empty()) else { return 0 };
        let is_earlier = |it: &&Piece| {
            it.held[run].values.first().is_some_and(|at| *at < piece.held[run].values[0])
        };
        singles.iter().filter(is_earlier).count()
    };
    let ranks: Vec<usize> = singles.iter().map(rank).collect();
    let mut groups: Vec<(usize, Piece)> = Vec::new();
    for (rank, single) in ranks.into_iter().zip(singles) {
        let is_alternative = |(own, group): &&mut (usize, Piece)| {
            let is_apart = group
                .held
                .iter()
                .zip(&single.held)
                .all(|(a, b)| a.values.is_empty() || b.values.is_empty());
            *own == rank && is_apart && group.is_text() == single.is_text()
        };
        match groups.iter_mut().find(is_alternative) {
            Some((_, group)) => *group = joined(group, &single, runs),
            None => groups.push((rank, single)),
        }
    }
    let groups = groups.into_iter().map(|(_, group)| group);
    groups.filter(|it| is_fixed || !(incidental::is_constant(&it.held) || it.is_echo())).collect()
}

/// Each row is indented more than the last, or less.
fn is_pyramid(piece: &Piece) -> bool {
    let indents = |run: &SlotValues| {
        let mut rows: Vec<usize> = rows(run).collect();
        rows.dedup();
        rows.into_iter().map(|row| indent(&run.scan.rows[row].text)).collect::<Vec<_>>()
    };
    let all: Vec<Vec<usize>> = piece.held.iter().map(indents).collect();
    all.iter().any(|it| it.len() >= 4)
        && all.iter().all(|it| it.windows(2).all(|pair| pair[0] != pair[1]))
}

fn shapes(results: Vec<Vec<Piece>>, runs: &[ScannedRun], source: Option<&str>) -> Vec<Shape> {
    let slots: Vec<_> = results.iter().flatten().flat_map(|it| &it.slots).collect();
    let taken: Vec<Vec<usize>> =
        runs.iter().map(|run| values_of(slots.iter().copied(), &run.scan)).collect();
    let column = |piece: &Piece| {
        let mut keys = BTreeMap::new();
        for slot in &piece.slots {
            let first = |(run, taken): (&ScannedRun, &Vec<usize>)| {
                Some(label(&run.scan, *slot.values(&run.scan).first()?, taken))
            };
            for key in runs.iter().zip(&taken).find_map(first).unwrap_or_default() {
                let next = keys.len();
                keys.entry(key).or_insert(next);
            }
        }
        let mut label: Vec<String> =
            keys.keys().filter(|key| content_words(key).next().is_some()).cloned().collect();
        label.sort_by_key(|key| keys[key]);
        Column { slots: piece.slots.clone(), label, precision: precision(piece, source) }
    };
    let shape = |pieces: &Vec<Piece>| {
        let form = match &pieces[0] {
            piece if piece.is_single() => Form::Single,
            piece if is_pyramid(piece) => Form::Pyramid,
            piece if piece.is_grid => Form::Grid,
            piece if is_reply(piece, runs) => Form::Dialogue,
            _ => Form::List,
        };
        Shape::Values { form, columns: pieces.iter().map(column).collect() }
    };
    results.iter().map(shape).collect()
}
