//! What stands around the right values, and can still make them a wrong answer.

use std::collections::HashSet;

use crate::judge::results::Form;
use crate::judge::results::drawing::indent;
use crate::judge::results::find::Run;
use crate::judge::results::find::search::{Target, rough_key};
use crate::judge::results::incidental::SlotValues;
use crate::judge::results::scan::Scan;
use crate::judge::results::slot::{Pick, Slot, values_of};
use crate::judge::results::tokens::is_bar;

/// How far into the input an echo beside a result may start.
const MAX_SKIPPED_VALUES: usize = 8;

/// What the other values in a result's own place are, where it does not fill that place.
#[derive(Default)]
pub struct Neighbours {
    places: Vec<Slot>,
    /// The [`rough_key`] of each such value that every run has.
    constant: HashSet<u64>,
    /// Which typed value the rest start from, if they are an echo.
    echo_from: Option<usize>,
}

impl Neighbours {
    /// In a table, the other columns are not among them.
    pub fn of(slots: &[Slot], is_table: bool, runs: &[Run], taken: &[Vec<usize>]) -> Neighbours {
        let parts = slots.iter().filter(|slot| !slot.is_whole());
        let places: Vec<Slot> = parts
            .map(|slot| Slot {
                column: if is_table { slot.column } else { Pick::All },
                ..Slot::whole(&slot.place)
            })
            .collect();
        if places.is_empty() {
            return Neighbours::default();
        }
        let mut held = Vec::new();
        for (run, taken) in runs.iter().zip(taken) {
            let mut values = values_of(&places, &run.scan);
            values.retain(|it| taken.binary_search(it).is_err());
            held.push(SlotValues { typed: &run.expected.typed, scan: &run.scan, values });
        }
        let roughly = |run: &SlotValues| {
            run.values.iter().map(|&at| rough_key(run.scan, at)).collect::<HashSet<_>>()
        };
        let constant = held.iter().map(roughly).reduce(|all, run| &all & &run).unwrap_or_default();
        held.iter_mut()
            .for_each(|run| run.values.retain(|&at| !constant.contains(&rough_key(run.scan, at))));
        // An echo comes with every answer, and a second answer only now and then.
        let answered =
            runs.iter().zip(&held).filter(|(run, _)| !values_of(slots, &run.scan).is_empty());
        let is_steady = answered.clone().filter(|(_, it)| it.values.is_empty()).count() * 10
            <= answered.count();
        let echoes = |&from: &usize| held.iter().filter(|run| run.echoes_from(from)).count();
        let echo_from = (0..MAX_SKIPPED_VALUES)
            .rev()
            .max_by_key(echoes)
            .filter(|_| is_steady || !constant.is_empty());
        Neighbours { places, constant, echo_from }
    }

    /// The values beside `got` that nothing explains. `taken` are all the results' values in order.
    pub fn strays(
        &self,
        form: Form,
        slots: &[Slot],
        run: &Run,
        [got, taken]: [&[usize]; 2],
    ) -> Vec<usize> {
        let scan = &run.scan;
        let mut rest = values_of(&self.places, scan);
        rest.retain(|it| taken.binary_search(it).is_err() && got.binary_search(it).is_err());
        // How many of the result's own values are in this value's series.
        let share = |value: usize| {
            let series = &scan.series[scan.values[value].series].values;
            got.partition_point(|&it| it < series.end)
                - got.partition_point(|&it| it < series.start)
        };
        let step = |&value: &usize| row_number(scan, value);
        if form != Form::Single {
            // A table may start with a row 0, of how things stood before.
            rest.retain(|it| step(it) != Some(0.0) || Some(it) > got.first());
            // One value of each row is a column of the student's table.
            rest.retain(|&it| share(it) != 1 || slots.iter().any(|slot| slot.trim != (0, 0)));
            // A list's extra item is often a constant or the input itself, so being one is no
            // excuse here.
            if rest.iter().any(|&it| share(it) > 0) || slots.iter().any(|slot| slot.trim != (0, 0))
            {
                return rest;
            }
        }
        // Numbered steps that lead up to the answer are working, and not other answers.
        let steps: Option<Vec<f64>> = rest.iter().chain(got).map(step).collect();
        if steps.is_some_and(|steps| steps.windows(2).all(|it| it[1] == it[0] + 1.0)) {
            return Vec::new();
        }
        // Under the answer's own label, and after it, even the input is a second answer.
        let is_labelled = |it: usize| {
            let series = &scan.series[scan.values[it].series];
            share(it) == 0
                && scan
                    .phrases_in(series.row)
                    .any(|it| [series.before, series.after].contains(&Some(it)))
        };
        if rest.iter().any(|&it| Some(&it) > got.last() && is_labelled(it)) {
            return rest;
        }
        let mut held = SlotValues { typed: &run.expected.typed, scan, values: rest };
        let is_echo = |held: &SlotValues| self.echo_from.is_some_and(|from| held.echoes_from(from));
        if !is_echo(&held) {
            held.values.retain(|&at| !self.constant.contains(&rough_key(scan, at)));
        }
        if is_echo(&held) { Vec::new() } else { held.values }
    }
}

/// The number that starts a value's row, unless the value itself does.
fn row_number(scan: &Scan, value: usize) -> Option<f64> {
    let row = scan.row_of(value);
    let first = scan.series[scan.series.partition_point(|it| it.row < row)].values.start;
    scan.values[first].number.filter(|_| first < value)
}

/// A wanted value and the printed one, if the right values stand in rows with the wrong numbers.
pub fn misnumbered(run: &Run, wanted: &[usize], got: &[usize]) -> Option<(usize, usize)> {
    let (expected, scan) = (&run.expected.scan, &run.scan);
    let shift = |(&want, &got): (&usize, &usize)| {
        Some((row_number(scan, got)? - row_number(expected, want)?, want, got))
    };
    // A menu has other answers between its numbered rows.
    let rows: Vec<_> = wanted.iter().zip(got).filter_map(shift).collect();
    let &(first, want, got) = rows.iter().find(|it| it.0 != 0.0)?;
    // The reference's number may come second, after one of the student's own.
    let lacks_number = || {
        let before = got.checked_sub(1);
        before.is_some_and(|it| scan.values[it].number != row_number(expected, want))
    };
    let is_shifted = rows.len() > 2
        && expected.row_of(rows[0].1) != expected.row_of(rows[1].1)
        && rows.iter().all(|it| it.0 == first && first.abs() == 1.0)
        && lacks_number();
    (is_shifted || (rows.len() == wanted.len() && is_bar(expected.text(want))))
        .then_some((want, got))
}

fn starts_row(scan: &Scan, values: &[usize], nth: usize) -> bool {
    scan.row_of(values[nth]) != scan.row_of(values[nth - 1])
}

/// The first printed value that is laid out wrongly, and what is wrong.
pub fn fault(
    target: Target,
    run: &Run,
    wanted: &[usize],
    got: &[usize],
) -> Option<(usize, &'static str)> {
    let (expected, scan) = (&run.expected.scan, &run.scan);
    let keeps_punctuation = target.column.precision.keeps_punctuation;
    if wanted.len() != got.len()
        || !(keeps_punctuation || matches!(target.form, Form::Grid | Form::Pyramid))
    {
        return None;
    }
    let step = |scan: &Scan, values: &[usize], nth: usize| {
        let indent = |nth: usize| indent(&scan.rows[scan.row_of(values[nth])].text);
        indent(nth).cmp(&indent(nth - 1))
    };
    let fault = |nth: usize| {
        let is_bracketed = scan.gap(got[nth]).is_some_and(|it| it.contains([']', ')', '}', ';']));
        let breaks = starts_row(scan, got, nth) || is_bracketed;
        // A prompt that was not seen as one may stand before the first row.
        let is_labelled = |nth: usize| scan.around(got[nth]).0.contains(char::is_alphabetic);
        let is_inside =
            expected.values[wanted[nth]].series == expected.values[wanted[nth - 1]].series;
        match starts_row(expected, wanted, nth) {
            false
                if keeps_punctuation
                    && is_inside
                    && expected.gap(wanted[nth]) != scan.gap(got[nth]) =>
            {
                Some("the spaces or the punctuation before it are not as they should be")
            }
            _ if !matches!(target.form, Form::Grid | Form::Pyramid) => None,
            true if !breaks => Some("it should start a new row"),
            false if breaks && !is_labelled(nth) => Some("it should go on in the row before"),
            true if target.form == Form::Pyramid
                && !is_labelled(nth - 1)
                && step(expected, wanted, nth) != step(scan, got, nth) =>
            {
                Some("its row is not indented as it should be")
            }
            _ => None,
        }
    };
    (1..got.len()).find_map(|nth| Some((got[nth], fault(nth)?)))
}
