//! One run's output as values, which may be results, and phrases, which are wording or verdicts.
//!
//! Neighbouring values form a series, and a series' place is the wording around it. In
//! `Area: 12 cm` the series `12` has the place `area#cm`. A second series after one phrase has
//! `##`, and a third `###`. The list `3 5 8` under the heading `Marks:` has the place `mark/#`. In
//! `Sum: 3 + 4 = 7` the series `3 + 4` has `sum#`, and `7` has `sum=#`.

use std::collections::HashMap;
use std::ops::Range;

use super::data::DataRules;
use super::meaning::{is_answer, is_request, normal};
use super::tokens::{Reading, Token, last_mark, tokens};
use crate::judge::compare::CURRENCIES;
use crate::text;

/// The highest [`Series::nth`] that is counted. Later series after the same phrase share its place.
const MAX_NTH_SERIES: u8 = 3;
/// The [`Series::nth`] of what follows the `=` of a sum, however many parts the sum has.
const AFTER_EQUALS: u8 = MAX_NTH_SERIES + 1;

/// A line of output, without its colours.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub text: String,
    /// Its number in the transcript, if that is known.
    pub line: Option<usize>,
    /// In the reference's output, how many prompts have been answered when it ends.
    pub prompts: usize,
}

/// A number, or a word that is data and not wording.
#[derive(Clone, Debug)]
pub struct Value {
    pub span: Range<usize>,
    pub number: Option<f64>,
    pub series: usize,
}

/// Values that stand side by side in a row, as the items of a list do.
#[derive(Clone, Debug)]
pub struct Series {
    pub row: usize,
    pub values: Range<usize>,
    /// The phrase before it in its row, or else the heading above it.
    pub before: Option<usize>,
    /// The phrase straight after it.
    pub after: Option<usize>,
    /// How many series stand between it and `before`.
    nth: u8,
}

/// Words with nothing but spaces between them.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub row: usize,
    pub span: Range<usize>,
    /// Its words in their normal form, so that `Marks` and `mark` have one key.
    pub key: String,
}

#[derive(Clone, Debug, Default)]
pub struct Scan {
    pub rows: Vec<Row>,
    pub values: Vec<Value>,
    pub series: Vec<Series>,
    pub phrases: Vec<Phrase>,
    /// The series in each place, by the hash of [`Scan::place`].
    pub places: HashMap<u64, Vec<usize>>,
}

impl Scan {
    pub fn new(rows: Vec<Row>, reading: Reading, data: &DataRules) -> Scan {
        let (mut scan, mut heading) = (Scan::default(), None);
        for (row, Row { text, prompts, .. }) in rows.iter().enumerate() {
            // The reply to one command is no heading for the reply to the next.
            heading = heading.filter(|_| rows[row - 1].prompts == *prompts);
            if data.ink.is_some_and(|ink| ink.draws(text)) {
                continue;
            }
            let (mut tokens, first) = (tokens(text, reading, data.is_code), scan.phrases.len());
            if let Some(mark) = data.has_marks.then(|| last_mark(text)).flatten() {
                tokens.retain(|it| it.span.end <= mark.span.start);
                tokens.push(mark);
            }
            let is_heading = |is_data: &[bool]| {
                let is_words =
                    is_data.iter().all(|it| !it) && (data.has_short_headings || is_data.len() > 1);
                is_words || text.ends_with(':')
            };
            let is_data = data.classify(text, &tokens);
            let is_heading = is_heading(&is_data);
            scan.read_row(row, text, tokens.into_iter().zip(is_data).collect(), heading);
            if scan.phrases.len() > first && is_heading {
                heading = Some(scan.phrases.len() - 1);
            }
        }
        let mut place = String::new();
        for index in 0..scan.series.len() {
            scan.write_place(index, &mut place);
            scan.places.entry(text::hash(place.bytes())).or_default().push(index);
        }
        Scan { rows, ..scan }
    }

    fn read_row(
        &mut self,
        row: usize,
        line: &str,
        tokens: Vec<(Token, bool)>,
        above: Option<usize>,
    ) {
        let tokens = without_links(line, tokens);
        let gap_before = |at: usize| &line[tokens[at - 1].0.span.end..tokens[at].0.span.start];
        let is_plain = |at: usize| link(gap_before(at)) == Some(Link::Plain);
        let has_plain =
            (1..tokens.len()).any(|at| tokens[at - 1].1 && tokens[at].1 && is_plain(at));
        let (mut before, mut nth) = (above, 0);
        for (at, (token, is_data)) in tokens.iter().enumerate() {
            let last = at.checked_sub(1).map(|at| (&tokens[at], gap_before(at + 1)));
            if !is_data {
                // The "m" of `2m you are` is a unit, and no part of what follows.
                let is_after_unit =
                    at >= 2 && tokens[at - 2].0.number.is_some() && gap_before(at - 1).is_empty();
                let gap = last
                    .filter(|((_, was_data), _)| !was_data && !is_after_unit)
                    .map(|(_, gap)| gap);
                self.add_word(row, line, token.span.clone(), gap);
                (before, nth) = (Some(self.phrases.len() - 1), 0);
                // The numbers of a menu's `1) Add 2) Show` must not share the place of an answer.
                let is_item = |gap: &str| match gap {
                    ") " | "] " => self.series.last().is_some_and(|it| it.values.len() == 1),
                    ". " | " - " => tokens[0].0.number.is_some() && gap == gap_before(1),
                    _ => false,
                };
                let is_its = |gap: &str| is_all_ignorable(gap) || is_item(gap);
                if last.is_some_and(|((_, was_data), gap)| *was_data && is_its(gap)) {
                    self.series.last_mut().expect("a value is in a series").after = before;
                }
                continue;
            }
            let after_value = last.filter(|((_, was_data), _)| *was_data);
            if let Some(word) = after_value.and_then(|(_, gap)| comparison(gap)) {
                let span = tokens[at - 1].0.span.end..token.span.start;
                self.phrases.push(Phrase { row, span, key: word.into() });
                nth = if word == "equal" { AFTER_EQUALS } else { nth };
            }
            let goes_on = after_value.is_some_and(|((last, _), gap)| {
                match (last.number.is_some(), token.number.is_some()) {
                    // In `6 -> 1 2 3` the arrow sets the 6 apart, and in `6 -> 3 -> 10` it does not.
                    (true, true) => is_plain(at) || (link(gap).is_some() && !has_plain),
                    (false, false) => !gap.contains([':', '=', '>', '|', '→']),
                    _ => false,
                }
            });
            let index = self.values.len();
            if !goes_on {
                self.series.push(Series { row, values: index..index, before, after: None, nth });
                nth = MAX_NTH_SERIES.min(nth + 1);
            }
            let series = self.series.len() - 1;
            self.series[series].values.end += 1;
            self.values.push(Value { span: token.span.clone(), number: token.number, series });
        }
    }

    /// Adds a word to the last phrase, or starts a phrase with it. `gap` is the text between it and
    /// the word before, and `None` if there is no word that it could join.
    fn add_word(&mut self, row: usize, line: &str, span: Range<usize>, gap: Option<&str>) {
        let mut key = normal(&line[span.clone()]);
        if let Some((last, gap)) = self.phrases.last_mut().zip(gap) {
            // `x1 = x2 = 5` has one label, which is neither `x1` nor `x2`.
            let is_chain = gap.trim() == "=" && line[span.end..].trim_start().starts_with('=');
            let rest = line[span.end..].trim_start();
            let is_alone = !rest.starts_with(|c: char| c.is_alphabetic() || c == ':' || c == '=');
            let answers = is_answer(&key) && is_alone && !is_request(&last.key);
            if is_chain || matches!(gap, " " | "-" | "_" | "'" | "/") || (gap == "  " && !answers) {
                last.key.push(' ');
                last.key += &key;
                last.span.end = span.end;
                return;
            }
            if gap == "." && last.key.len() == 1 && span.len() == 1 {
                // `p.m.` is `pm`.
                last.key = (last.key.clone() + &key).to_lowercase();
                last.span.end = span.end;
                return;
            }
            // The "no" of `Prime: no` means nothing without what it answers.
            if answers && !gap.contains([',', '!']) {
                key = format!("{}: {key}", last.key);
            }
        }
        self.phrases.push(Phrase { row, span, key });
    }

    fn write_place(&self, series: usize, place: &mut String) {
        let Series { row, before, after, nth, .. } = self.series[series];
        let is_above = before.is_some_and(|it| self.phrases[it].row < row);
        let key = |phrase: Option<usize>| phrase.map_or("", |it| &self.phrases[it].key);
        place.clear();
        place.extend([
            key(before),
            if is_above { "/" } else { "" },
            if nth == AFTER_EQUALS { "=#" } else { &"####"[..=usize::from(nth)] },
            key(after),
        ]);
    }

    /// The wording around a series, which is the same wherever one statement printed it.
    pub fn place(&self, series: usize) -> String {
        let mut place = String::new();
        self.write_place(series, &mut place);
        place
    }

    pub fn row_of(&self, value: usize) -> usize {
        self.series[self.values[value].series].row
    }

    pub fn text(&self, value: usize) -> &str {
        &self.rows[self.row_of(value)].text[self.values[value].span.clone()]
    }

    /// What is printed before and after a value in its row.
    pub fn around(&self, value: usize) -> (&str, &str) {
        let (row, span) = (&self.rows[self.row_of(value)].text, &self.values[value].span);
        (&row[..span.start], &row[span.end..])
    }

    /// What is printed between a value and the one before it, if they share a row.
    pub fn gap(&self, value: usize) -> Option<&str> {
        let last = value.checked_sub(1).filter(|&it| self.row_of(it) == self.row_of(value))?;
        Some(&self.around(value).0[self.values[last].span.end..])
    }

    pub fn words(&self, phrase: usize) -> &str {
        let Phrase { row, span, .. } = &self.phrases[phrase];
        self.rows[*row].text[span.clone()].trim()
    }

    /// The hash of the first phrase in a series' row.
    pub fn opener(&self, series: usize) -> Option<u64> {
        let first = self.phrases_in(self.series[series].row).next()?;
        Some(text::hash(self.phrases[first].key.bytes()))
    }

    /// Whether the next phrase answers this one, as in `Passed: no`.
    pub fn is_question(&self, phrase: usize) -> bool {
        let answer = self
            .phrases
            .get(phrase + 1)
            .and_then(|it| it.key.strip_prefix(&self.phrases[phrase].key));
        answer.is_some_and(|it| it.starts_with(": "))
    }

    /// The phrases of a row.
    pub fn phrases_in(&self, row: usize) -> Range<usize> {
        let from = |row| self.phrases.partition_point(|it| it.row < row);
        from(row)..from(row + 1)
    }
}

/// Takes out the words that only link: "and", "but", and the "x" of a product.
fn without_links(line: &str, mut tokens: Vec<(Token, bool)>) -> Vec<(Token, bool)> {
    let is_number = |at: Option<usize>| {
        at.and_then(|at| tokens.get(at)).is_some_and(|it| it.0.number.is_some())
    };
    let is_link = |&at: &usize| match &line[tokens[at].0.span.clone()] {
        "and" | "but" => !tokens[at].1,
        "x" | "X" => is_number(at.checked_sub(1)) && is_number(Some(at + 1)),
        _ => false,
    };
    let mut links = (0..tokens.len()).filter(is_link).collect::<Vec<_>>().into_iter().peekable();
    let mut places = 0..;
    tokens.retain(|_| places.next().is_some_and(|at| links.next_if_eq(&at).is_none()));
    tokens
}

/// What joins two numbers of one series.
#[derive(PartialEq)]
enum Link {
    Plain,
    /// An arrow, a dash or a bar, which may also stand between a list and its heading.
    Drawn,
}

/// White space, or a symbol that may stand beside a value without changing it.
fn is_ignorable(c: char) -> bool {
    c.is_whitespace() || CURRENCIES.contains(&c) || "%°'\"".contains(c)
}

fn is_all_ignorable(gap: &str) -> bool {
    gap.chars().all(is_ignorable)
}

fn link(gap: &str) -> Option<Link> {
    match gap.trim_matches(is_ignorable) {
        "" | "," | ";" | "and" | ", and" | "+" | "*" | "x" | "X" | "×" => Some(Link::Plain),
        "-" | "->" | "-->" | "=>" | "→" | "|" => Some(Link::Drawn),
        _ => None,
    }
}

/// In `3 < 5` the sign is the verdict.
fn comparison(gap: &str) -> Option<&'static str> {
    match gap.trim() {
        "<" => Some("less"),
        ">" => Some("greater"),
        "=" | "==" => Some("equal"),
        "!=" => Some("not equal"),
        _ => None,
    }
}
