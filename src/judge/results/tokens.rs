//! Cuts a line of output into numbers and words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::judge::compare::CURRENCIES;

/// What the bars of a chart are drawn with.
const BAR_MARKS: [char; 4] = ['*', '#', '█', '■'];
/// The words for each number, at its index.
const NUMBER_WORDS: [&str; 13] = [
    "zero",
    "one first i",
    "two second ii",
    "three third iii",
    "four fourth iv",
    "five fifth",
    "six sixth",
    "seven seventh",
    "eight eighth",
    "nine ninth",
    "ten tenth",
    "eleven",
    "twelve",
];

/// A way to read the numbers of a line. One line cannot say whether `1,101` is one number or two,
/// but all of a program's runs together can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    /// `1,101` is one number.
    #[default]
    Usual,
    /// A comma always stands between two numbers.
    Commas,
    /// `3 2 1` is 321, and `a b c` and `a.b.c` are `abc`.
    Spaced,
    /// `two`, `second` and `II` are 2.
    Spelt,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub span: Range<usize>,
    /// `None` for a word.
    pub number: Option<f64>,
}

/// `is_code` says whether letters and digits that touch, such as `2F`, are one word.
pub fn tokens(line: &str, reading: Reading, is_code: &dyn Fn(&str) -> bool) -> Vec<Token> {
    let (mut tokens, mut at, mut judged_to) = (Vec::new(), 0, 0);
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        if first.is_alphanumeric() && at >= judged_to {
            let run = &rest[..length_of(rest, char::is_alphanumeric)];
            if has_base_prefix(run) {
                at += 2;
                continue;
            }
            judged_to = at + run.len();
            if has_letters_and_digits(run) && is_code(run) {
                tokens.push(Token { span: at..judged_to, number: None });
                at = judged_to;
                continue;
            }
        }
        let is_bare_fraction = first == '.'
            && starts_with_digit(&rest[1..])
            && !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '.');
        if first.is_ascii_digit() || is_bare_fraction {
            tokens.push(number(line, at, reading));
        } else if first.is_alphabetic() {
            let span = at..at + word_length(rest);
            let number = spelt(&line[span.clone()]).filter(|_| reading == Reading::Spelt);
            tokens.push(Token { span, number });
        } else if let Some(bar) = bar(line, at, first).filter(|_| !tokens.is_empty()) {
            tokens.push(bar);
        } else {
            at += length_of(rest, |c| c == first);
            continue;
        }
        at = tokens.last().map_or(at, |token| token.span.end);
    }
    if reading == Reading::Spaced { join_spaced_characters(line, tokens) } else { tokens }
}

/// A punctuation mark that stands alone at the end of a line, as in `The character is %`. It may be
/// in quotes, or have a full stop after it.
pub fn last_mark(line: &str) -> Option<Token> {
    let (before, last) = line.rsplit_once(' ').unwrap_or(("", line));
    let quoted = ["'", "\""]
        .iter()
        .find_map(|it| last.trim_end_matches('.').strip_prefix(it)?.strip_suffix(it));
    let mark = quoted.or(last.strip_suffix('.').filter(|it| !it.is_empty())).unwrap_or(last);
    let start = before.len() + usize::from(last.len() < line.len()) + usize::from(quoted.is_some());
    let is_mark = mark.len() == 1 && mark.starts_with(|c: char| c.is_ascii_punctuation());
    is_mark.then_some(Token { span: start..start + 1, number: None })
}

pub fn has_letters_and_digits(run: &str) -> bool {
    run.contains(|c: char| c.is_ascii_digit()) && run.contains(char::is_alphabetic)
}

fn length_of(text: &str, holds: impl Fn(char) -> bool) -> usize {
    text.find(|c| !holds(c)).unwrap_or(text.len())
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Whether this is a number such as `0x1f` or `0b101`, as Python's `hex` and `bin` write it.
fn has_base_prefix(run: &str) -> bool {
    let is_in = |prefix, base| {
        run.strip_prefix(prefix)
            .is_some_and(|it| !it.is_empty() && it.chars().all(|c| c.is_digit(base)))
    };
    is_in("0x", 16) || is_in("0b", 2)
}

fn word_length(text: &str) -> usize {
    let letters = length_of(text, char::is_alphabetic);
    let rest = &text[letters..];
    let label_number = leading_digits(rest);
    let ends_word = |after: &str| !after.starts_with(char::is_alphanumeric);
    if let Some(after) = rest.strip_prefix("'t").filter(|after| ends_word(after)) {
        text.len() - after.len()
    } else if label_number == 1 && rest[1..].trim_start().starts_with([':', '=']) {
        // The 1 of `x1 = 5` is part of the name.
        letters + 1
    } else if letters == 1 && text.starts_with(char::is_uppercase) && rest.starts_with(['+', '-']) {
        // A grade, such as B+.
        1 + usize::from(ends_word(&rest[1..]) && !rest[1..].starts_with(['>', '-', '+']))
    } else {
        letters
    }
}

fn spelt(word: &str) -> Option<f64> {
    let is_it = |names: &&str| names.split(' ').any(|name| name.eq_ignore_ascii_case(word));
    NUMBER_WORDS.iter().position(is_it).map(|number| number as f64)
}

fn number(line: &str, start: usize, reading: Reading) -> Token {
    let mut end = start + leading_digits(&line[start..]);
    if reading != Reading::Commas && (1..=3).contains(&(end - start)) {
        end += thousands_length(&line[..start], &line[end..]);
    }
    // The points of `24.12.2020` are no decimal points.
    let goes_on = |rest: &str| rest.strip_prefix('.').is_some_and(starts_with_digit);
    let is_field = line[..start]
        .strip_suffix('.')
        .is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()));
    let fraction = line[end..].strip_prefix('.').filter(|it| starts_with_digit(it));
    if let Some(fraction) = fraction.filter(|it| !is_field && !goes_on(&it[leading_digits(it)..])) {
        end += 1 + leading_digits(fraction);
    }
    if let Some(power) = line[end..].strip_prefix(['e', 'E']) {
        let unsigned = power.strip_prefix(['+', '-']).unwrap_or(power);
        if starts_with_digit(unsigned) {
            end = line.len() - unsigned.len() + leading_digits(unsigned);
        }
    }
    let written = &line[start..end];
    let size = written.parse().or_else(|_| bare_number(written).parse()).unwrap_or(f64::NAN);
    let before = line[..start].strip_suffix(CURRENCIES).unwrap_or(&line[..start]);
    // In `1-4` and in `----5` the dash is no minus, and in `3--2` it is.
    let is_minus = |before: &&str| match before.strip_suffix('-') {
        Some(earlier) => earlier.ends_with(|c: char| c.is_ascii_digit()),
        None => !before.ends_with(char::is_alphanumeric),
    };
    match before.strip_suffix(['-', '−']).filter(is_minus) {
        Some(before) => Token { span: before.len()..end, number: Some(-size) },
        None => Token { span: start..end, number: Some(size) },
    }
}

/// How many bytes of `rest` continue a number in groups of three digits, as `,234` does after `1`.
fn thousands_length(before: &str, rest: &str) -> usize {
    let mut left = rest;
    while let Some(group) = left.strip_prefix([',', '\'', '_', '\u{a0}', '\u{202f}']) {
        match leading_digits(group) {
            0 => break,
            3 => left = &group[3..],
            _ => return 0,
        }
    }
    let is_in_list = before.strip_suffix(',').is_some_and(|it| it.ends_with(char::is_numeric));
    if is_in_list { 0 } else { rest.len() - left.len() }
}

/// A number's digits, point and exponent, without its sign and its separators.
pub fn bare_number(written: &str) -> String {
    let unsigned = written.trim_start_matches(|c: char| !c.is_ascii_digit() && c != '.');
    unsigned.replace(|c: char| !c.is_ascii_alphanumeric() && !".+-".contains(c), "")
}

pub fn is_bar(value: &str) -> bool {
    value.starts_with(BAR_MARKS)
}

/// The stars after a label are a number: how many there are.
fn bar(line: &str, at: usize, mark: char) -> Option<Token> {
    if !BAR_MARKS.contains(&mark) || line.trim_start().starts_with(mark) {
        return None;
    }
    let drawn = line[at..at + length_of(&line[at..], |c| c == mark || c == ' ')].trim_end();
    let rest = line[at + drawn.len()..].trim_start();
    let is_count = rest.strip_prefix('(').is_some_and(starts_with_digit);
    let length = drawn.matches(mark).count() as f64;
    (rest.is_empty() || is_count)
        .then(|| Token { span: at..at + drawn.len(), number: Some(length) })
}

/// Joins single characters that stand side by side, for [`Reading::Spaced`].
fn join_spaced_characters(line: &str, tokens: Vec<Token>) -> Vec<Token> {
    let (mut closed, mut is_open) = (Vec::<Token>::new(), false);
    for token in tokens {
        let is_single = line[token.span.clone()].chars().nth(1).is_none();
        let is_close = |last: &Token| match &line[last.span.end..token.span.start] {
            "." | ". " => last.number.or(token.number).is_none(),
            gap => gap == " ",
        };
        match closed.last_mut() {
            Some(last) if is_open && is_single && is_close(last) => {
                last.number = last.number.zip(token.number).map(|(tens, one)| tens * 10.0 + one);
                last.span.end = token.span.end;
            }
            _ => closed.push(token),
        }
        is_open = is_single;
    }
    closed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(line: &str, reading: Reading) -> Vec<f64> {
        tokens(line, reading, &|_| false).iter().filter_map(|token| token.number).collect()
    }

    #[test]
    fn a_number_is_read_however_it_is_dressed() {
        let line = "-$1,254.50 min=-3C 1-4 ----5 3--2 1.5E3 .5 x1 = 7. 0b101";
        let read = [-1254.5, -3.0, 1.0, 4.0, 5.0, 3.0, -2.0, 1500.0, 0.5, 7.0, 101.0];
        assert_eq!(numbers(line, Reading::Usual), read);
        assert_eq!(numbers("1,2,71,142", Reading::Usual), [1.0, 2.0, 71.0, 142.0]);
        assert_eq!(numbers("03.01.2014.", Reading::Usual), [3.0, 1.0, 2014.0]);
        assert_eq!(numbers("Mon: **** (4)", Reading::Usual), [4.0, 4.0]);
    }

    #[test]
    fn each_reading_has_its_own_numbers() {
        assert_eq!(numbers("1,101", Reading::Usual), [1101.0]);
        assert_eq!(numbers("1,101", Reading::Commas), [1.0, 101.0]);
        assert_eq!(numbers("3 2 1, 45 6", Reading::Spaced), [321.0, 45.0, 6.0]);
        assert_eq!(tokens("G.H. 1.2", Reading::Spaced, &|_| false)[0].span, 0..3);
        assert_eq!(numbers("Player two, quadrant IV", Reading::Spelt), [2.0, 4.0]);
    }
}
