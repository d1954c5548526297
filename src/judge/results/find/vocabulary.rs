//! Tells a student's wording from the words that are data: those typed, and a text result's.

use std::collections::{HashMap, HashSet};

use super::{Lab, Run, Sample, shown_input};
use crate::judge::results::data::DataRules;
use crate::judge::results::meaning::{Wordings, is_english, normal};
use crate::judge::results::scan::{Row, Scan};
use crate::judge::results::tokens::Reading;
use crate::judge::results::{Expected, all_words, rows, words_of};
use crate::text;

/// The most that are looked for in one run. See [`DataRules::passages`].
const MAX_PASSAGES: usize = 64;

pub struct Vocabulary {
    /// `None` where no run has words for data, so that every word is wording.
    wording: Option<HashSet<String>>,
    /// Some word of the output is English, or the reference's.
    pub is_familiar: bool,
}

fn data_words(expected: &Expected) -> HashSet<String> {
    let mut words = words_of(&expected.typed);
    words.extend(words_of(&expected.scan));
    words
}

impl Vocabulary {
    /// Also gives the samples in the usual reading.
    pub fn of(lab: Lab, samples: &[Sample], opening: &[u8]) -> (Vocabulary, Vec<Run>) {
        let part = |it: &Sample| {
            (lab.results.expected(&it.input, it.expected), rows::of_student(it.run, opening))
        };
        let parts: Vec<(Expected, Vec<Row>)> = samples.iter().map(part).collect();
        let is_word = |value: &crate::judge::results::scan::Value| value.number.is_none();
        let has_data =
            lab.results.has_text || parts.iter().any(|(it, _)| it.typed.values.iter().any(is_word));
        let wording = has_data.then(|| wording(lab, &parts));
        let vocabulary = Vocabulary { wording, is_familiar: is_familiar(lab, samples) };
        let read = |(sample, parts)| vocabulary.read(lab, sample, parts, Reading::Usual);
        let runs = samples.iter().zip(parts).map(read).collect();
        (vocabulary, runs)
    }

    pub fn read(
        &self,
        lab: Lab,
        sample: &Sample,
        parts: (Expected, Vec<Row>),
        reading: Reading,
    ) -> Run {
        let (mut expected, rows) = parts;
        let is_wording = |word: &String| self.wording.as_ref().is_none_or(|it| it.contains(word));
        let data = if self.wording.is_some() { data_words(&expected) } else { HashSet::new() };
        let is_word = |word: &str| {
            self.wording.is_some() && {
                let word = normal(word);
                !is_wording(&word) && (lab.results.has_text || data.contains(&word))
            }
        };
        let is_code = |word: &str| lab.results.has_codes || data.contains(&normal(word));
        let mut passages = Vec::new();
        if lab.results.has_text && data.iter().any(is_wording) {
            // An answer that has only words of the student's own wording cannot be told from it.
            let is_lost = |it: &Vec<String>| it.iter().all(|word| is_wording(&normal(word)));
            expected.is_uncertain |= passages_of(&expected.scan).iter().any(is_lost);
            passages.extend([&expected.scan, &expected.typed].into_iter().flat_map(passages_of));
            passages.retain(|it| it.len() > 1 && it.iter().any(|word| is_wording(&normal(word))));
            passages.dedup();
            passages.truncate(MAX_PASSAGES);
        }
        let scan = Scan::new(
            rows,
            reading,
            &DataRules {
                is_word: &is_word,
                is_code: &is_code,
                passages: &passages,
                labels: None,
                ink: lab.results.ink.as_ref(),
                has_marks: lab.results.has_marks,
                has_short_headings: true,
            },
        );
        Run { expected, scan, input: shown_input(&sample.input), is_hidden: sample.is_hidden }
    }
}

fn passages_of(scan: &Scan) -> Vec<Vec<String>> {
    let of_words = scan.series.iter().filter(|it| scan.values[it.values.start].number.is_none());
    of_words.map(|it| it.values.clone().map(|at| scan.text(at).into()).collect()).collect()
}

/// The student's wording: the words that are printed in runs where they are not data. The words of
/// a wrong text result are printed so too. In runs with a text result, a word must therefore also
/// be the reference's wording, or be common among the runs for which the reference has the same
/// phrases.
fn wording(lab: Lab, runs: &[(Expected, Vec<Row>)]) -> HashSet<String> {
    let (mut wording, mut seen) = (HashSet::new(), HashSet::new());
    let mut kinds = HashMap::<Vec<&String>, (usize, HashMap<String, usize>)>::new();
    let mut everywhere: Option<HashSet<String>> = None;
    for (expected, rows) in runs {
        let (data, words) = (data_words(expected), all_words(rows, &|_| lab.results.has_codes));
        let everywhere = everywhere.get_or_insert_with(|| words.clone());
        everywhere.retain(|word| words.contains(word));
        let own = words.into_iter().filter(|word| !data.contains(word));
        let printed = expected.scan.rows.iter().flat_map(|row| row.text.bytes());
        if !lab.results.has_text || words_of(&expected.scan).is_empty() {
            wording.extend(own);
        } else if seen.insert(text::hash(printed)) {
            let mut kind: Vec<&String> = expected.scan.phrases.iter().map(|it| &it.key).collect();
            kind.sort();
            kind.dedup();
            let (runs, counts) = kinds.entry(kind).or_default();
            *runs += 1;
            own.for_each(|word| *counts.entry(word).or_default() += 1);
        }
    }
    for (runs, counts) in kinds.into_values() {
        let is_common = |(word, count): &(String, usize)| {
            *count >= 2.max(runs / 4) || lab.results.wording.contains(word)
        };
        wording.extend(counts.into_iter().filter(is_common).map(|(word, _)| word));
    }
    // A word that every run has is wording even if every run types it, unless it is in every result.
    let is_data = |word: &String| runs.iter().all(|(it, _)| words_of(&it.scan).contains(word));
    wording.extend(everywhere.into_iter().flatten().filter(|word| !is_data(word)));
    wording
}

fn is_familiar(lab: Lab, samples: &[Sample]) -> bool {
    let known = Wordings::new(&[], lab.results.language());
    let Some(first) = samples.first() else { return true };
    let rows: Vec<Row> =
        text::decode(&first.run.output).lines().take(50).map(|it| rows::row(it, None)).collect();
    all_words(&rows, &|_| false)
        .iter()
        .any(|it| it.len() > 1 && (is_english(it) || known.knows(it)))
}
