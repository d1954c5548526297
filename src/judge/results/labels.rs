//! The words that say what a value is.

use super::meaning::is_request;
use super::scan::Scan;

/// How far back in its row a value's label may start.
const MOST_PHRASES: usize = 4;

/// The phrases that label a value, the nearest first. `results` are all the values of the run that
/// are results, in order: a phrase between two of them belongs to one.
pub fn label(scan: &Scan, value: usize, results: &[usize]) -> Vec<usize> {
    let series = &scan.series[scan.values[value].series];
    let first = scan.values[series.values.start].span.start;
    let in_row = results.iter().filter(|&&it| scan.row_of(it) == series.row);
    // In `3 hours 5 minutes` each label follows its value, and in `min 3 max 5` it leads.
    let unit = |value: usize| {
        let after = scan.series[scan.values[value].series].after?;
        let rest = &scan.rows[series.row].text[scan.phrases[after].span.end..];
        let last = in_row.clone().next_back().map(|&it| &scan.series[scan.values[it].series]);
        let leads = rest.trim_start().starts_with([':', '='])
            || (!rest.starts_with([',', ';']) && last.is_some_and(|it| it.after.is_none()));
        (!leads).then_some(after)
    };
    let earlier = in_row.clone().rfind(|&&it| it < series.values.start).copied();
    let from = earlier.map_or(0, |it| scan.values[it].span.end);
    let is_between = |&it: &usize| (from..first).contains(&scan.phrases[it].span.start);
    let before = scan.phrases_in(series.row).filter(is_between);
    let mut label: Vec<usize> = before.filter(|&it| Some(it) != earlier.and_then(unit)).collect();
    if label.is_empty() && earlier.is_none() && unit(value).is_none() {
        let is_taken = |row| results.iter().any(|&it| scan.row_of(it) == row);
        let above = (0..series.row).rev().find(|&row| !scan.rows[row].text.is_empty());
        label.extend(
            above.filter(|&row| !is_taken(row)).into_iter().flat_map(|it| scan.phrases_in(it)),
        );
    }
    label.reverse();
    label.truncate(MOST_PHRASES);
    label.splice(..0, unit(value));
    label.retain(|&it| !is_request(&scan.phrases[it].key));
    label
}
