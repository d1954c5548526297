//! Reads the numbers of `result_values` as a marker would, whatever their separators, colours and
//! currency signs.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::values::{self, PartialMatch};

/// A reference that prints this many decimals has not rounded.
const MIN_UNROUNDED_DECIMALS: usize = 9;
pub const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₺', '₹', '₩', '₽'];

/// Text alone cannot say whether `Q1` holds a value, or whether `100,200` is one number or two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// A decimal that is glued to a word is a value, and a whole number is part of a name.
    Usual,
    /// A number that is glued to a word is always part of a name, as in `v1.0`.
    Glued,
    /// A number that is glued to a word is always a value, as in `Sum5`.
    Unglued,
    /// As usual, but a comma always stands between two numbers.
    List,
}

/// Pairs of readings, for the expected output and for the printed. Output is right if it agrees in
/// any pair.
pub const READINGS: [[Reading; 2]; 5] = [
    [Reading::Usual, Reading::Usual],
    [Reading::Usual, Reading::Glued],
    [Reading::Usual, Reading::Unglued],
    [Reading::Unglued, Reading::Unglued],
    [Reading::List, Reading::List],
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;]*m"));
/// Digits with marks between them, which may be one number with its thousands set apart.
static DIGITS: LazyLock<Regex> = LazyLock::new(|| regex("[0-9]+(?:[.,'_\u{a0}\u{202f}][0-9]+)+"));
static GROUPED: LazyLock<Regex> =
    LazyLock::new(|| regex("^[1-9][0-9]{0,2}(?:[,'_\u{a0}\u{202f}][0-9]{3})+(?:\\.[0-9]+)?$"));

/// The values that the pattern finds in a line.
pub fn results(pattern: &Regex, line: &str, reading: Reading) -> Vec<String> {
    let line = COLOUR.replace_all(line, "").replace('−', "-");
    let found = |text: &str| -> Vec<String> {
        let signed = |(value, _): (&str, usize)| {
            let before = &text[..value.as_ptr().addr() - text.as_ptr().addr()];
            let before = before.strip_suffix(CURRENCIES).and_then(|it| it.strip_suffix('-'));
            let is_negative = before.is_some_and(|it| !it.ends_with(char::is_alphanumeric));
            format!("{}{}", if is_negative { "-" } else { "" }, without_separators(value, reading))
        };
        values::find(pattern, text, 0, PartialMatch::Widen).map(signed).collect()
    };
    let undressed = parted_from_words(&without_separators(&line, reading), reading);
    let values = found(&undressed);
    // The pattern may itself ask for the separators, or for the word that is glued on.
    if values.is_empty() && undressed != line { found(&line) } else { values }
}

fn without_separators(text: &str, reading: Reading) -> String {
    let plain = |found: &Captures| match &found[0] {
        digits if reading == Reading::List => digits.replace(',', ", "),
        digits if GROUPED.is_match(digits) => {
            digits.replace(|c: char| !c.is_ascii_digit() && c != '.', "")
        }
        digits => digits.into(),
    };
    DIGITS.replace_all(text, plain).into_owned()
}

/// With a space between a word and a number that is read as a value.
fn parted_from_words(text: &str, reading: Reading) -> String {
    let apart = |found: &Captures| {
        let number = found.get(0).expect("a match has a group 0");
        let is_decimal = number.as_str().contains('.') && !number.as_str().starts_with('.');
        let is_value = reading == Reading::Unglued || (reading != Reading::Glued && is_decimal);
        let is_glued = text[..number.start()].ends_with(char::is_alphabetic)
            && number.as_str().starts_with(|c: char| c.is_ascii_digit());
        let is_followed =
            reading == Reading::Unglued && text[number.end()..].starts_with(char::is_alphabetic);
        let [before, after] =
            [is_value && is_glued, is_followed].map(|it| if it { " " } else { "" });
        format!("{before}{}{after}", number.as_str())
    };
    values::NUMBER.replace_all(text, apart).into_owned()
}

/// Whether `got`, rounded to the decimals that the reference printed, is `want`.
pub fn rounds_to(want: &str, got: &str) -> bool {
    let decimals = |number: &str| number.split_once('.').map_or(0, |(_, it)| it.len());
    let is_padded = |number: &str| {
        let digits = number.trim_start_matches(['-', '+']);
        digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let places = match decimals(want) {
        // In `007` and `09:05` the zeros are part of the answer.
        _ if is_padded(want) || is_padded(got) => return false,
        // A whole number is exact: 3.3 is no answer to a task that divides and drops the rest.
        _ if decimals(want) == 0 || [want, got].iter().any(|it| it.contains(['e', 'E'])) => {
            return values::is_within(want, got, |_| 0.0);
        }
        MIN_UNROUNDED_DECIMALS.. if decimals(got) >= 2 => decimals(got).min(MIN_UNROUNDED_DECIMALS),
        places => places.min(MIN_UNROUNDED_DECIMALS),
    };
    values::is_within(want, got, |_| 0.5 * 10f64.powi(-(places as i32)))
}
