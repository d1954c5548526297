//! The words that say what a value is.

use super::meaning::is_request;
use super::scan::Scan;

/// The most phrases that a label takes from before its value, or from a heading.
const MAX_LABEL_PHRASES: usize = 4;
const CLAUSE_ENDS: [&str; 4] = [", ", "; ", ". ", " and "];
/// How far above the first of its values a heading may be.
const MAX_ROWS_UP: usize = 3;

/// The keys of the phrases that label a value, the nearest first. `results` are all the values of
/// the run that are results, in order: a phrase between two of them belongs to one.
pub fn label(scan: &Scan, value: usize, results: &[usize]) -> Vec<String> {
    // The numbers of `24/12/2020` share one label.
    let is_joined = |&it: &usize| matches!(scan.gap(it), Some("/" | ":" | "-" | "."));
    let value = (0..=value).rev().find(|it| !is_joined(it)).unwrap_or(value);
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
    let text = &scan.rows[series.row].text;
    // In `3 ones and 7 zeros`, "ones" labels the 3 and not the 7, even if the 3 is no result.
    let is_listed = |&last: &usize| {
        let after =
            scan.series[scan.values[last].series].after.filter(|_| scan.row_of(last) == series.row);
        series.after.is_some()
            && after
                .is_some_and(|it| CLAUSE_ENDS.contains(&&text[scan.phrases[it].span.end..first]))
    };
    let earlier = series
        .values
        .start
        .checked_sub(1)
        .filter(is_listed)
        .or(in_row.clone().rfind(|&&it| it < series.values.start).copied());
    let from = earlier.map_or(0, |it| {
        // In `5 litres of fuel and takes 3 hours`, "fuel" labels the 5 and not the 3.
        let end = scan.values[it].span.end;
        let before = text[end..first].trim_end_matches(|c: char| !c.is_alphabetic());
        end + CLAUSE_ENDS.iter().filter_map(|it| before.rfind(it)).max().unwrap_or(0)
    });
    let is_between = |&it: &usize| (from..first).contains(&scan.phrases[it].span.start);
    let before = scan.phrases_in(series.row).rev().filter(is_between);
    let before = before.filter(|&it| Some(it) != earlier.and_then(unit)).take(MAX_LABEL_PHRASES);
    let is_worded = |&it: &usize| scan.words(it).contains(char::is_alphabetic);
    let own = unit(value).into_iter().chain(before).filter(is_worded);
    let mut label: Vec<String> = own.map(|it| scan.phrases[it].key.clone()).collect();
    if !scan.phrases_in(series.row).any(|it| is_worded(&it)) {
        label = heading(scan, value, results);
    }
    label.retain(|key| !is_request(key));
    label
}

/// What stands above a row of bare values: all of it, or in a table the part over this column.
fn heading(scan: &Scan, value: usize, results: &[usize]) -> Vec<String> {
    let row = scan.row_of(value);
    let has_results = |row: usize| results.iter().any(|&it| scan.row_of(it) == row);
    let mut above = (0..row)
        .rev()
        .take(MAX_ROWS_UP)
        .take_while(|&it| !has_results(it) && scan.rows[it].prompts == scan.rows[row].prompts);
    let Some(phrases) = above.find_map(|it| Some(scan.phrases_in(it)).filter(|it| !it.is_empty()))
    else {
        return Vec::new();
    };
    let keys: Vec<&str> = scan.phrases[phrases].iter().map(|it| &*it.key).collect();
    let words: Vec<&str> = keys.iter().flat_map(|key| key.split(' ')).collect();
    let start = (0..value).rev().take_while(|&it| scan.row_of(it) == row).count();
    let width = start + (value..scan.values.len()).take_while(|&it| scan.row_of(it) == row).count();
    match [&keys, &words].into_iter().find(|cells| cells.len() == width && width > 1) {
        Some(cells) if !keys.iter().any(|key| is_request(key)) => vec![cells[start].into()],
        _ => keys.iter().rev().take(MAX_LABEL_PHRASES).map(|key| key.to_string()).collect(),
    }
}
