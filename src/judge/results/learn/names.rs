//! Gives each result a name from the reference's own words, and a sample.

use super::ScannedRun;
use crate::judge::results::drawing::Ink;
use crate::judge::results::meaning::{content_words, is_filler, normal};
use crate::judge::results::slot::values_of;
use crate::judge::results::{Column, Form, Learned, Shape};
use crate::text;

const MAX_NAME_WORDS: usize = 3;
/// The ids of other checks that a lab may have.
const RESERVED_IDS: [&str; 4] = ["build", "wording", "names", "generated"];

/// The rows in which a run has the result.
fn rows(shape: &Shape, run: &ScannedRun, ink: Option<&Ink>) -> Vec<usize> {
    let scan = &run.scan;
    let mut rows: Vec<usize> = match shape {
        Shape::Values { columns, .. } => values_of(columns.iter().flat_map(|it| &it.slots), scan)
            .into_iter()
            .map(|at| scan.row_of(at))
            .collect(),
        Shape::Verdict { outcomes, .. } => scan
            .phrases
            .iter()
            .filter(|it| outcomes.iter().any(|one| one.phrases[0] == it.key))
            .map(|it| it.row)
            .collect(),
        Shape::Drawing => {
            let is_drawn =
                |row: &str| ink.is_some_and(|it| it.draws(row) && !it.decoration.contains(row));
            (0..scan.rows.len()).filter(|&row| is_drawn(&scan.rows[row].text)).collect()
        }
    };
    rows.dedup();
    rows
}

fn sample(shape: &Shape, runs: &[ScannedRun], ink: Option<&Ink>) -> String {
    if let Shape::Verdict { outcomes, .. } = shape {
        return text::clip(
            &outcomes.iter().map(|it| &*it.text).collect::<Vec<_>>().join(" | "),
            200,
        );
    }
    // The smallest inputs, with their zeros and ones, show little.
    let is_dull = |run: &&ScannedRun| {
        run.typed.values.iter().any(|it| it.number.is_some_and(|it| it.abs() <= 1.0))
    };
    let shown = runs
        .iter()
        .filter(|it| !is_dull(it))
        .chain(runs)
        .filter(|it| !it.shown.is_hidden)
        .map(|run| (run, rows(shape, run, ink)));
    let Some((run, rows)) = shown.into_iter().find(|(_, rows)| !rows.is_empty()) else {
        return String::new();
    };
    let mut shown: Vec<String> = rows.iter().take(3).map(|&row| run.row(row)).collect();
    shown.extend((rows.len() > 3).then(|| "...".into()));
    shown.join(" / ")
}

/// The words to name a result by. With `is_short`, "The volume of the cylinder" is just "volume".
fn name_words(shape: &Shape, run: Option<(&ScannedRun, usize)>, is_short: bool) -> Vec<String> {
    let words = |key: &String| {
        let all = key.split(' ').skip_while(|it| content_words(it).next().is_none());
        all.take_while(|it| !is_short || !is_filler(it))
            .flat_map(content_words)
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let whole = |key: &String| {
        content_words(key).filter(|it| *it != "too").map(String::from).collect::<Vec<_>>()
    };
    // One label is no name for what is printed under several.
    let is_mixed = |it: &Column| {
        it.slots.len() > 1
            && !it
                .label
                .iter()
                .all(|key| whole(key).iter().any(|word| whole(&it.label[0]).contains(word)))
    };
    match shape {
        Shape::Values { columns, .. } if columns.iter().any(is_mixed) => Vec::new(),
        Shape::Values { form: Form::Dialogue, columns } if columns[0].precision.is_text => {
            Vec::new()
        }
        Shape::Values { columns, .. } => {
            // In `Time: 3 hours` the name is what leads up to the value.
            let leads = |key: &&String| {
                run.is_some_and(|(run, row)| {
                    run.scan.phrases_in(row).map(|it| &run.scan.phrases[it]).any(|it| {
                        it.key == **key && run.scan.rows[row].text[it.span.end..].starts_with(':')
                    })
                })
            };
            columns
                .iter()
                .flat_map(|it| it.label.iter().find(leads).or(it.label.first()))
                .flat_map(words)
                .collect()
        }
        Shape::Verdict { outcomes, .. } if let [only] = &outcomes[..] => only.phrases[0]
            .split([' ', ':'])
            .filter(|it| !it.is_empty() && !is_filler(it))
            .map(String::from)
            .collect(),
        Shape::Verdict { outcomes, .. } => {
            let all: Vec<Vec<String>> = outcomes.iter().map(|it| whole(&it.phrases[0])).collect();
            let mut common = all[0].clone();
            common.retain(|word| {
                all.iter().filter(|it| it.contains(word)).count() * 3 >= all.len() * 2
            });
            // In `Band: basic` the name is the phrase before.
            let before = run.and_then(|(run, row)| {
                let in_row: Vec<_> =
                    run.scan.phrases_in(row).map(|it| &run.scan.phrases[it]).collect();
                let at = in_row
                    .iter()
                    .position(|it| outcomes.iter().any(|one| one.phrases[0] == it.key))?;
                let before = in_row[at.checked_sub(1)?];
                run.scan.rows[row].text[before.span.end..in_row[at].span.start]
                    .trim()
                    .eq(":")
                    .then(|| words(&before.key))
            });
            match before {
                Some(before) => before,
                None if common.is_empty()
                    && all.len() == 2
                    && all.iter().all(|it| it.len() == 1) =>
                {
                    let mut both = all.concat();
                    both.sort();
                    both.insert(1, "or".into());
                    both
                }
                None => common,
            }
        }
        Shape::Drawing => Vec::new(),
    }
}

/// In the order in which the reference prints them.
pub fn named(mut shapes: Vec<Shape>, runs: &[ScannedRun], ink: Option<&Ink>) -> Vec<Learned> {
    let first =
        |shape: &Shape| runs.iter().find_map(|run| Some((run, *rows(shape, run, ink).first()?)));
    let has = |run: &ScannedRun, is_verdict: bool| {
        shapes
            .iter()
            .filter(|it| {
                matches!(it, Shape::Verdict { .. }) == is_verdict && !rows(it, run, ink).is_empty()
            })
            .count()
    };
    let fullest = runs.iter().max_by_key(|run| (has(run, false), has(run, true)));
    shapes.sort_by_cached_key(|shape| {
        let row = fullest.and_then(|run| rows(shape, run, ink).first().copied());
        (matches!(shape, Shape::Verdict { repeats: true, .. }), row.unwrap_or(usize::MAX))
    });
    let mut results: Vec<Learned> = Vec::new();
    let short: Vec<Vec<String>> = shapes.iter().map(|it| name_words(it, first(it), true)).collect();
    for (shape, own) in shapes.into_iter().zip(&short) {
        let is_short = short.iter().filter(|it| *it == own).count() == 1;
        let (place, sample) = (first(&shape), sample(&shape, runs, ink));
        // A key is in the singular, and a name is spelt as the reference spells it.
        let printed = place
            .iter()
            .flat_map(|(run, _)| &run.scan.rows)
            .flat_map(|row| row.text.split(|c: char| !c.is_alphabetic()));
        let spelt = |key: String| {
            printed.clone().find(|word| normal(word) == key).unwrap_or(&key).to_lowercase()
        };
        let words: Vec<String> = name_words(&shape, place, is_short)
            .into_iter()
            .take(MAX_NAME_WORDS)
            .map(spelt)
            .collect();
        let mut result =
            Learned { id: String::new(), name: words.join(" "), own_name: None, sample, shape };
        if result.name.is_empty() {
            result.name = result.kind().into();
        }
        let id = result.name.replace(|c: char| !c.is_alphanumeric(), "-");
        let numbered = (1..).map(|nth| if nth == 1 { id.clone() } else { format!("{id}-{nth}") });
        let is_free =
            |id: &String| !RESERVED_IDS.contains(&&**id) && results.iter().all(|it| it.id != *id);
        result.id = numbered.into_iter().find(is_free).unwrap_or_default();
        results.push(result);
    }
    let names: Vec<String> = results.iter().map(|it| it.name.clone()).collect();
    for (at, result) in results
        .iter_mut()
        .enumerate()
        .filter(|(_, it)| names.iter().filter(|name| **name == it.name).count() > 1)
    {
        let nth = names[..=at].iter().filter(|name| **name == result.name).count();
        result.name += &format!(" (part {nth})");
    }
    results
}
