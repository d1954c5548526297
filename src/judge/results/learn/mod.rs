//! Learns a lab's results from its reference's runs.

mod drawings;
mod names;
mod pieces;
mod precision;
mod values;
mod verdicts;
mod wording;

use std::collections::BTreeSet;

pub use wording::STRING_LITERAL;

use super::scan::Scan;
use super::{Expected, Results, Shape, all_words, rows};
use crate::judge::compare::Printout;
use crate::judge::transcript::Transcript;
use crate::text;

/// Only this many of the commonest prompts are kept. A program has more only if its prompts quote
/// what was typed.
const MAX_PROMPTS: usize = 64;

/// A run of the reference.
pub struct Shown {
    /// The arguments, then the lines that were typed.
    pub input: Vec<String>,
    pub run: Transcript,
    /// No sample may come from it.
    pub is_hidden: bool,
}

/// A run of the reference, picked apart.
struct ScannedRun<'a> {
    shown: &'a Shown,
    typed: Scan,
    scan: Scan,
    /// For each row, how many lines had been typed when it ended. Empty where that is not known.
    typed_by: Vec<usize>,
}

/// `source` is the reference's, where it has any.
pub fn learn(runs: &[Shown], source: Option<&str>, title: &str) -> Results {
    let outputs: Vec<Printout> = runs.iter().map(|it| Printout::of_reference(&it.run)).collect();
    let prompts = prompts(runs, &outputs);
    let named: Vec<_> =
        prompts.iter().map(String::as_str).chain([title]).map(|it| rows::row(it, None)).collect();
    let topic = all_words(&named, &|_| false).into_iter().collect();
    let rows: Vec<_> = runs
        .iter()
        .zip(&outputs)
        .map(|(run, it)| rows::of_reference(&it.text, &prompts, run.input.len()))
        .collect();
    let is_fixed = outputs.iter().all(|it| it.text == outputs[0].text);
    let mut learned = Results { prompts, topic, ..Results::default() };
    learned.ink = drawings::ink(runs, &rows, is_fixed);
    wording::learn(&mut learned, runs, &rows, source, is_fixed);
    learned.labels = wording::labels(&learned, runs, &outputs);

    let scan_run = |(shown, output): (_, &Printout)| scan_run(&learned, shown, &output.text);
    let seen: Vec<ScannedRun> = runs.iter().zip(&outputs).map(scan_run).collect();
    let values = values::learn(&seen, source, is_fixed);
    let verdicts = verdicts::learn(&seen, &values, learned.has_text);
    let mut shapes = values.shapes;
    shapes.extend(verdicts.shapes);
    shapes.extend(learned.ink.is_some().then_some(Shape::Drawing));
    if shapes.is_empty() {
        // Where nothing is worked out, the task is to print the input again in some way.
        shapes = values.echoes;
    }
    let is_text = |shape: &Shape| matches!(shape, Shape::Values { columns, .. } if columns.iter().any(|it| it.precision.is_text));
    learned.has_text &= shapes.iter().any(is_text);
    learned.phrases = verdicts.phrases;
    learned.results = names::named(shapes, &seen, learned.ink.as_ref());
    learned
}

fn scan_run<'a>(learned: &Results, shown: &'a Shown, output: &str) -> ScannedRun<'a> {
    let Expected { typed, scan, .. } = learned.expected(&shown.input, output);
    let (run, mut end) = (&shown.run, 0);
    let lines =
        run.output.split_inclusive(|&byte| byte == b'\n').filter(|_| run.input_positions_known);
    let typed_by = lines.map(|line| {
        end += line.len();
        run.typed.partition_point(|it| it.at < end)
    });
    ScannedRun { shown, typed, scan, typed_by: typed_by.collect() }
}

/// The reference's prompts, with `#` for each number. The longest come first.
fn prompts(runs: &[Shown], outputs: &[Printout]) -> Vec<String> {
    let mut counts = std::collections::BTreeMap::<String, usize>::new();
    for (shown, Printout { text, prompts, .. }) in runs.iter().zip(outputs) {
        let mut own = BTreeSet::new();
        for (&end, last) in prompts.iter().zip([&0].into_iter().chain(prompts)) {
            let start = text[..end].rfind('\n').map_or(0, |at| at + 1).max(*last);
            own.insert(&text[start..end]);
        }
        // Not every machine sees where a program waits, and an answer file does not say.
        for mut line in
            text.lines().filter(|_| !shown.run.input_positions_known && !shown.input.is_empty())
        {
            while let Some(length) = rows::prompt_length(line) {
                own.insert(&line[..length]);
                line = &line[length..];
            }
        }
        // The `|` keeps the prompt's trailing spaces from being trimmed, and is popped below.
        let plain = |prompt: &str| rows::masked(&rows::row(&format!("{prompt}|"), None).text);
        for mut prompt in own.into_iter().filter(|it| !it.trim().is_empty()).map(plain) {
            prompt.pop();
            *counts.entry(prompt).or_default() += 1;
        }
    }
    let mut prompts: Vec<(String, usize)> = counts.into_iter().collect();
    prompts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut prompts: Vec<String> = prompts.into_iter().take(MAX_PROMPTS).map(|it| it.0).collect();
    prompts.sort_by_key(|it| std::cmp::Reverse(it.len()));
    prompts
}

impl ScannedRun<'_> {
    /// Whether more was typed after this row was printed.
    fn is_reply(&self, row: usize) -> bool {
        self.typed_by.get(row).is_some_and(|&typed| typed < self.shown.run.typed.len())
    }

    /// The lines that were typed just before this row.
    fn last_typed(&self, row: usize) -> impl Iterator<Item = &str> {
        let typed = &self.shown.run.typed[..self.typed_by.get(row).copied().unwrap_or(0)];
        typed.iter().rev().take(2).map(|it| it.text.as_str())
    }

    fn row(&self, row: usize) -> String {
        text::clip(self.scan.rows[row].text.trim(), 60)
    }
}
