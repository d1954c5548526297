//! Which of the reference's words are wording, and which are data.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Shown;
use crate::judge::compare::Printout;
use crate::judge::results::meaning::{is_filler, is_negated, normal};
use crate::judge::results::scan::{Phrase, Row};
use crate::judge::results::tokens::{Reading, has_letters_and_digits, last_mark, tokens};
use crate::judge::results::{Results, all_words, rows, scan_input, words_of};

/// Words that a language prints though no string in the source has them.
const BUILT_IN_WORDS: [&str; 7] = ["true", "false", "nan", "inf", "infinity", "none", "null"];
/// With more differently worded rows than this, the words are parts of a text result, such as a
/// number in words, and not verdicts.
const MAX_VERDICT_ROWS: usize = 60;
/// A code is a word of letters and digits, such as `2F`, and its shape is its groups of letters.
/// Fewer shapes than this are taken for units and ordinals, such as `5cm` and `2nd`.
const MIN_CODE_SHAPES: usize = 6;
/// With this many different marks alone at the ends of rows, they are values and not punctuation.
const MIN_MARKS: usize = 5;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}

/// A string or a character in a source file.
pub static STRING_LITERAL: LazyLock<Regex> =
    LazyLock::new(|| regex(r#""""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#));
static FORMAT_CODE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\\(?:033|x1[bB]|u001[bB])\[[0-9;]*m|\\.|%[-+ ,#0-9.]*l*[a-zA-Z]"));
/// Digits and commas that cannot be one number with its thousands set apart.
static UNSPACED_LIST: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[0-9],(?:[0-9]{1,2}|[0-9]{4,})\b"));
static EXPONENT: LazyLock<Regex> = LazyLock::new(|| regex("^[0-9]+[eE][0-9]*$"));

/// The words that the source has between quotes, and its longer names, which an enum prints.
fn words_in(source: &str) -> HashSet<String> {
    let row = |text: &str| rows::row(&FORMAT_CODE.replace_all(text, " "), None);
    let quoted: Vec<Row> = STRING_LITERAL.find_iter(source).map(|it| row(it.as_str())).collect();
    let mut words = all_words(&quoted, &|_| false);
    words.extend(all_words(&[row(source)], &|_| false).into_iter().filter(|it| it.len() > 3));
    words.extend(BUILT_IN_WORDS.map(String::from));
    words
}

/// The words that start a string of the source as a label does. The "Done" of `"Done: "` is
/// wording, though it is printed only when `done` is typed.
fn labels_in(source: &str) -> HashSet<String> {
    let label = |quoted: &str| Some(normal(quoted[1..].split_once(':')?.0));
    STRING_LITERAL.find_iter(source).filter_map(|it| label(it.as_str())).collect()
}

fn has_codes(rows: &[Vec<Row>], source: Option<&HashSet<String>>) -> bool {
    let runs = rows.iter().flatten().flat_map(|row| row.text.split(|c: char| !c.is_alphanumeric()));
    let codes: Vec<&str> =
        runs.filter(|it| has_letters_and_digits(it) && !EXPONENT.is_match(it)).collect();
    let shape = |code: &&str| {
        code.split(|c: char| c.is_ascii_digit())
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join("#")
    };
    let shapes: HashSet<String> = codes.iter().map(shape).collect();
    let is_made = |shape: &String| {
        shape.contains('#')
            && source.is_some_and(|it| !shape.split('#').all(|word| it.contains(word)))
    };
    shapes.len() >= MIN_CODE_SHAPES || shapes.iter().any(is_made)
}

/// In how many runs a word is printed.
#[derive(Default)]
struct Count {
    all: usize,
    untyped: usize,
}

/// Sets the `reading`, `wording`, `has_codes`, `has_marks` and `has_text` of `learned`.
pub fn learn(
    learned: &mut Results,
    runs: &[Shown],
    rows: &[Vec<Row>],
    source: Option<&str>,
    is_fixed: bool,
) {
    let labels = source.map(labels_in).unwrap_or_default();
    let (source, ink) = (source.map(words_in), learned.ink.as_ref());
    if rows.iter().flatten().any(|row| UNSPACED_LIST.is_match(&row.text)) {
        learned.reading = Reading::Commas;
    }
    learned.has_codes = has_codes(rows, source.as_ref());
    let marks = rows.iter().flatten().filter_map(|row| Some(&row.text[last_mark(&row.text)?.span]));
    learned.has_marks = ink.is_none() && marks.collect::<HashSet<_>>().len() >= MIN_MARKS;
    let (mut counts, mut lines) = (BTreeMap::<String, Count>::new(), HashSet::new());
    for (shown, rows) in runs.iter().zip(rows) {
        let typed = words_of(&scan_input(&shown.input));
        let is_code = |word: &str| learned.has_codes || typed.contains(&word.to_lowercase());
        for word in all_words(rows, &is_code) {
            let is_typed = typed.contains(&word);
            let count = counts.entry(word).or_default();
            (count.all, count.untyped) = (count.all + 1, count.untyped + usize::from(!is_typed));
        }
        for row in rows.iter().filter(|row| !ink.is_some_and(|ink| ink.draws(&row.text))) {
            let words = all_words(std::slice::from_ref(row), &is_code).into_iter();
            lines.insert(words.filter(|it| !typed.contains(it)).collect::<BTreeSet<_>>());
        }
    }
    let all = runs.len();
    let is_drawn =
        |word: &str| ink.is_some_and(|ink| ink.draws(word) || ink.draws(&word.to_uppercase()));
    let once = counts.values().filter(|it| it.untyped == 1).count();
    let is_written = |word: &String, count: &Count| match &source {
        Some(source) => {
            source.contains(word)
                || is_drawn(word)
                || count.untyped >= all.max(2).min(10.max(all / 4))
        }
        None => count.untyped > 1.max(once / 8) || once <= 2.max(all / 20),
    };
    // Some word is neither typed nor written in the source, so the program builds it.
    let is_made = counts.iter().any(|(word, count)| count.untyped > 0 && !is_written(word, count));
    let is_of_parts = !is_made && lines.len() > MAX_VERDICT_ROWS;
    let is_wording = |(word, count): &(&String, &Count)| {
        // The X of a Roman numeral is in the source too.
        let is_part =
            is_made && word.len() <= 3 && !is_negated(word) && (!is_filler(word) || *word == "i");
        match count.untyped {
            0 if labels.contains(*word) => true,
            0 => count.all == all && source.as_ref().is_some_and(|it| it.contains(*word)),
            untyped if is_of_parts || is_part => untyped * 10 >= all * 7,
            _ => is_written(word, count),
        }
    };
    let has_numbers = |row: &Row| {
        tokens(&row.text, Reading::Usual, &|_| false).iter().any(|it| it.number.is_some())
    };
    // With nothing that changes, and no number or drawing, the text itself is all that there is.
    if !is_fixed || ink.is_some() || rows.iter().flatten().any(has_numbers) {
        learned.wording = counts.iter().filter(is_wording).map(|(word, _)| word.clone()).collect();
    }
    learned.has_text = learned.has_marks || learned.wording.len() < counts.len();
}

/// The keys of the reference's phrases, if some run's input has a word of the wording, and
/// otherwise none. "The" is then wording in "The answer is", and data anywhere else.
pub fn labels(learned: &Results, runs: &[Shown], outputs: &[Printout]) -> BTreeSet<String> {
    let (mut labels, mut doubtful, mut clashes) =
        (BTreeSet::new(), BTreeMap::<String, usize>::new(), false);
    for (shown, output) in runs.iter().zip(outputs).filter(|_| learned.has_text) {
        let run = learned.expected(&shown.input, &output.text);
        let typed = words_of(&run.typed);
        clashes |= typed.iter().any(|word| learned.wording.contains(word));
        let starts_row = |it: &&Phrase| {
            it.span.start == 0 && run.scan.rows[it.row].text[it.span.end..].starts_with(':')
        };
        labels.extend(run.scan.phrases.iter().filter(starts_row).map(|it| it.key.clone()));
        let keys: BTreeSet<&String> = run.scan.phrases.iter().map(|it| &it.key).collect();
        for key in keys {
            let (shared, own): (Vec<&str>, Vec<&str>) =
                key.split(' ').partition(|word| typed.contains(*word));
            match (shared.is_empty(), own.is_empty()) {
                (true, _) => drop(labels.insert(key.clone())),
                (_, false) => *doubtful.entry(key.clone()).or_default() += 1,
                _ => {}
            }
        }
    }
    labels.extend(
        doubtful.into_iter().filter(|(_, count)| count * 2 > runs.len()).map(|(key, _)| key),
    );
    if clashes { labels } else { BTreeSet::new() }
}
