//! A lab's results in the student's own words.
//!
//! Over many inputs, wording is what stays the same and a result is what varies. [`learn`] tells
//! the two apart in the reference's runs, once. A [`Finder`] then looks for each result in all of a
//! student's runs together, by its values. Words decide only what values cannot: which label is
//! whose, and which verdict is which.

mod agree;
mod data;
mod drawing;
mod find;
mod incidental;
mod labels;
#[cfg(feature = "cli")]
pub mod learn;
mod meaning;
mod rows;
mod scan;
mod slot;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod tokens;

use std::collections::{BTreeSet, HashSet};

pub use find::{Doubt, Finder, Finding, Sample};
use serde::{Deserialize, Serialize};

use self::agree::Precision;
use self::data::DataRules;
use self::drawing::Ink;
use self::meaning::{Tone, normal, tone};
use self::scan::{Row, Scan};
use self::slot::{Slot, values_of};
use self::tokens::{Reading, tokens};

/// All that is needed to pick the results out of any run of the reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// In the order in which the reference prints them.
    pub results: Vec<Learned>,
    /// The reference's prompts, with `#` for each number.
    prompts: Vec<String>,
    /// The keys of the reference's other phrases.
    phrases: BTreeSet<String>,
    /// The words of those phrases.
    wording: BTreeSet<String>,
    /// Words of the prompts and of the lab's title.
    topic: BTreeSet<String>,
    /// For a text result that may hold words of the wording: the keys of the phrases inside which
    /// such a word is wording. Anywhere else it is data, if it was typed.
    labels: BTreeSet<String>,
    ink: Option<Ink>,
    reading: Reading,
    /// Any word that is not wording is a value. Otherwise only a word that was typed is.
    has_text: bool,
    /// Letters and digits that touch are one word.
    has_codes: bool,
    /// A result is one character, and may be a punctuation mark.
    has_marks: bool,
}

/// One result of the reference, which becomes one check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// Its check's id, unless the author gives another.
    pub id: String,
    /// In the reference's words.
    name: String,
    /// The name that the author gives it in `lab.toml`.
    #[serde(skip)]
    pub own_name: Option<String>,
    /// How the reference prints it in one run.
    pub sample: String,
    #[serde(flatten)]
    shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "shape", rename_all = "kebab-case")]
enum Shape {
    /// Only a table has several columns.
    Values {
        form: Form,
        columns: Vec<Column>,
    },
    /// One of a few wordings, or with `repeats` any number of them in order.
    Verdict {
        outcomes: Vec<Outcome>,
        repeats: bool,
    },
    Drawing,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Form {
    Single,
    List,
    /// A list whose rows matter.
    Grid,
    /// A grid whose rows are indented to make a shape.
    Pyramid,
    /// Values that answer one command after another. An answer may be given again.
    Dialogue,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Column {
    slots: Vec<Slot>,
    /// The keys of the phrases that say what it is.
    label: Vec<String>,
    #[serde(flatten)]
    precision: Precision,
}

/// One of the things that a verdict can say, such as "Pass".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Outcome {
    /// The keys of its phrases. A run has this outcome if it has the first.
    phrases: Vec<String>,
    /// As the reference prints it.
    text: String,
    /// Even without its words, a run with this outcome can be told from all others by which of the
    /// value results it prints.
    is_evident: bool,
    /// It says that there is no answer to give.
    is_refusal: bool,
}

/// A run of the reference, picked apart.
struct Expected {
    typed: Scan,
    scan: Scan,
    /// A result that seems absent may be there: the run has wording that was not seen in learning,
    /// or a text result that is made only of words of the student's wording.
    is_uncertain: bool,
    /// The words of its results that were typed a moment before, as the "Ana" of `find Ana`.
    read_back: Vec<usize>,
}

/// What was typed, with every word as a value.
fn scan_input(input: &[String]) -> Scan {
    let rows = input.iter().map(|line| rows::row(line, None)).collect();
    Scan::new(rows, Reading::Commas, &DataRules::default())
}

/// The values of a scan that are words, in their normal form.
fn words_of(scan: &Scan) -> HashSet<String> {
    let words = (0..scan.values.len()).filter(|&at| scan.values[at].number.is_none());
    let mut words: HashSet<String> = words.map(|at| normal(scan.text(at))).collect();
    // As data, unlike as a grade, `A` is `a`.
    if words.contains("a") || words.contains("A") {
        words.extend(["a".into(), "A".into()]);
    }
    words
}

/// Every word of these rows, in its normal form.
fn all_words(rows: &[Row], is_code: &dyn Fn(&str) -> bool) -> HashSet<String> {
    let mut words = HashSet::new();
    for Row { text, .. } in rows {
        let found = tokens(text, Reading::Usual, is_code).into_iter();
        words.extend(found.filter(|it| it.number.is_none()).map(|it| normal(&text[it.span])));
    }
    words
}

impl Results {
    fn expected(&self, input: &[String], output: &str) -> Expected {
        let typed = scan_input(input);
        let words = words_of(&typed);
        let is_typed = |word: &str| !words.is_empty() && words.contains(&normal(word));
        let is_word =
            |word: &str| (self.has_text || is_typed(word)) && !self.wording.contains(&normal(word));
        let is_code = |word: &str| self.has_codes || is_typed(word);
        let labels = (!self.labels.is_empty()).then_some((&is_typed as _, &self.labels));
        let data = DataRules {
            is_word: &is_word,
            is_code: &is_code,
            labels,
            ink: self.ink.as_ref(),
            has_marks: self.has_marks,
            ..DataRules::default()
        };
        let scan =
            Scan::new(rows::of_reference(output, &self.prompts, input.len()), self.reading, &data);
        let is_uncertain = scan.phrases.iter().any(|it| !self.phrases.contains(&it.key));
        let read_back = self.read_back(&typed, &scan);
        Expected { typed, scan, is_uncertain, read_back }
    }

    /// See [`Expected::read_back`].
    fn read_back(&self, typed: &Scan, scan: &Scan) -> Vec<usize> {
        let columns = self.results.iter().flat_map(|it| match &it.shape {
            Shape::Values { form: Form::Dialogue, columns } => &columns[..],
            _ => &[],
        });
        let slots = columns.filter(|it| it.precision.is_text).flat_map(|it| &it.slots);
        let is_just_typed = |&value: &usize| {
            let (prompts, series) =
                (scan.rows[scan.row_of(value)].prompts, &scan.series[scan.values[value].series]);
            let words =
                |from: usize| typed.values.partition_point(|it| typed.series[it.series].row < from);
            let line = words(prompts.saturating_sub(1))..words(prompts);
            // A line of one word may well come back as its own answer, as a palindrome does.
            line.len() > series.values.len()
                && series
                    .values
                    .clone()
                    .all(|own| line.clone().any(|it| typed.text(it) == scan.text(own)))
        };
        values_of(slots, scan).into_iter().filter(is_just_typed).collect()
    }

    /// Whether two outputs are the same text but for their results.
    pub fn are_worded_alike(&self, input: &[String], outputs: [&str; 2]) -> bool {
        let [expected, printed] = outputs.map(|output| {
            let (scan, mut frame) = (self.expected(input, output).scan, Vec::<String>::new());
            let mut holes: Vec<Vec<_>> = scan.rows.iter().map(|_| Vec::new()).collect();
            for it in &scan.series {
                holes[it.row].push(
                    scan.values[it.values.start].span.start
                        ..scan.values[it.values.end - 1].span.end,
                );
            }
            scan.phrases
                .iter()
                .filter(|it| self.is_verdict(&it.key))
                .for_each(|it| holes[it.row].push(it.span.clone()));
            for ((line, row), mut holes) in output.lines().zip(&scan.rows).zip(holes) {
                let (whole, mut text) = (rows::row(line, None).text, row.text.clone());
                holes.sort_by_key(|it| it.start);
                // In the series `apple < banana`, the sign is a verdict's phrase too.
                holes.dedup_by(|next, hole| {
                    let overlaps = next.start < hole.end;
                    if overlaps {
                        hole.end = hole.end.max(next.end);
                    }
                    overlaps
                });
                holes.into_iter().rev().for_each(|hole| text.replace_range(hole, "#"));
                text.retain(|_| !self.ink.as_ref().is_some_and(|ink| ink.draws(&row.text)));
                frame.extend([whole[..whole.len() - row.text.len()].trim().into(), text]);
            }
            frame.retain(|it| !it.is_empty());
            frame.dedup();
            frame.join(" ")
        });
        expected == printed
    }

    /// Whether this is the key of one of a verdict's phrases.
    fn is_verdict(&self, key: &String) -> bool {
        self.results.iter().any(|it| match &it.shape {
            Shape::Verdict { outcomes, .. } => outcomes.iter().any(|it| it.phrases.contains(key)),
            _ => false,
        })
    }

    /// The keys of the reference's phrases, and the words of its prompts and title.
    fn language(&self) -> impl Iterator<Item = &String> {
        self.phrases.iter().chain(&self.topic)
    }

    /// Each result's values in a run of the reference, as text.
    #[cfg(feature = "cli")]
    pub fn values(&self, input: &[String], output: &str) -> Vec<Vec<String>> {
        let scan = self.expected(input, output).scan;
        let of = |result: &Learned| match &result.shape {
            Shape::Values { columns, .. } => {
                let values = values_of(columns.iter().flat_map(|it| &it.slots), &scan);
                values.into_iter().map(|at| scan.text(at).into()).collect()
            }
            Shape::Verdict { outcomes, .. } => {
                said(outcomes, &scan).into_iter().map(|it| outcomes[it].text.clone()).collect()
            }
            Shape::Drawing => self
                .ink
                .iter()
                .flat_map(|it| it.blocks(&scan.rows))
                .flatten()
                .map(String::from)
                .collect(),
        };
        self.results.iter().map(of).collect()
    }

    /// The phrases of a run that the reference was not seen to print before.
    #[cfg(feature = "cli")]
    pub fn new_phrases(&self, input: &[String], output: &str) -> Vec<String> {
        let keys = self.expected(input, output).scan.phrases.into_iter().map(|it| it.key);
        keys.filter(|key| !self.phrases.contains(key)).collect()
    }
}

impl Learned {
    /// Its check's title, unless the author gives another.
    pub fn title(&self) -> String {
        match &self.shape {
            Shape::Verdict { outcomes, .. } if outcomes.len() <= 3 && self.own_name.is_none() => {
                let texts =
                    outcomes.iter().map(|it| format!("`{}`", crate::text::clip(&it.text, 40)));
                format!("It says {} when it should, in any words", crate::text::list(texts, "or"))
            }
            _ => format!("It prints the right {}", self.name()),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        self.own_name.as_ref().unwrap_or(&self.name)
    }

    #[cfg(feature = "cli")]
    pub fn is_verdict(&self) -> bool {
        matches!(self.shape, Shape::Verdict { .. })
    }

    /// What it is, in a word.
    #[cfg(feature = "cli")]
    pub fn kind(&self) -> &'static str {
        match &self.shape {
            Shape::Values { form: Form::Dialogue, .. } => "answers",
            Shape::Values { columns, .. } if columns.len() > 1 => "table",
            Shape::Values { form: Form::Grid | Form::Pyramid, .. } => "table",

            Shape::Values { columns, .. } if columns.iter().any(|it| it.precision.is_text) => {
                "text"
            }
            Shape::Values { form: Form::Single, .. } => "number",
            Shape::Values { .. } => "list",
            Shape::Verdict { repeats: false, .. } => "verdict",
            Shape::Verdict { .. } => "verdicts",
            Shape::Drawing => "drawing",
        }
    }
}

impl Outcome {
    fn tone(&self) -> Option<Tone> {
        tone(self.phrases.iter().map(String::as_str))
    }
}

impl Column {
    fn values(&self, scan: &Scan) -> Vec<usize> {
        values_of(&self.slots, scan)
    }
}

/// The outcomes that a run of the reference has, in order.
fn said(outcomes: &[Outcome], scan: &Scan) -> Vec<usize> {
    let outcome = |key| outcomes.iter().position(|it| it.phrases.first() == Some(key));
    scan.phrases.iter().filter_map(|phrase| outcome(&phrase.key)).collect()
}
