//! Whether a student's value is the reference's.

use serde::{Deserialize, Serialize};

use super::scan::Scan;
use super::tokens::bare_number;
use crate::judge::compare::Compare;

/// The error of a number that is right to about six digits, as in a `float` or with 3.14159 for pi.
const FLOAT_RELATIVE_ERROR: f64 = 5e-6;
/// Above this, whole numbers that differ can be one `f64`.
const MAX_EXACT_INTEGER: f64 = 9e15;

/// How closely a result's values must be matched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Precision {
    /// How many decimals the reference rounds to. `None` if it does not round.
    pub decimals: Option<u8>,
    /// The reference fills it up to a fixed width with zeros.
    pub is_padded: bool,
    /// Its values are words.
    pub is_text: bool,
    /// Capital letters are part of the answer.
    pub keeps_case: bool,
    /// What stands between the words is part of the answer.
    pub keeps_punctuation: bool,
}

/// A scan, and the index of one of its values.
pub type ValueAt<'a> = (&'a Scan, usize);

impl Precision {
    pub fn agree(&self, rules: &Compare, (wanted, want): ValueAt, (printed, got): ValueAt) -> bool {
        let (want_text, got_text) = (wanted.text(want), printed.text(got));
        if want_text == got_text {
            return true;
        }
        match (wanted.values[want].number, printed.values[got].number) {
            (Some(want_number), Some(got_number)) if !self.is_text => {
                self.is_close(rules, (want_number, want_text), (got_number, got_text))
                    && !(self.is_padded && drops_zeros((wanted, want), (printed, got)))
            }
            _ => {
                let is_word = printed.values[got].number.is_none();
                let closed = |text: &str| text.replace(|c| c == ' ' || (c == '.' && is_word), "");
                let cased = |text: &str| match self.keeps_case && !rules.ignore_case {
                    true => closed(text),
                    false => closed(text).to_lowercase(),
                };
                cased(want_text) == cased(got_text)
            }
        }
    }

    fn is_close(&self, rules: &Compare, want: (f64, &str), got: (f64, &str)) -> bool {
        let (size, gap) = (want.0.abs(), (want.0 - got.0).abs());
        // Without the slack, 1000.31 is not within 0.01 of 1000.30, as binary fractions go.
        let is_within = |allowed: f64| gap <= allowed * (1.0 + 1e-9) + 4.0 * f64::EPSILON * size;
        let half = |decimals: usize| 0.5 * 10f64.powi(-(decimals as i32));
        let is_digits = |text: &str| !text.contains(['.', 'e', 'E']);
        if size > MAX_EXACT_INTEGER && is_digits(want.1) && is_digits(got.1) {
            return bare_number(want.1) == bare_number(got.1) && want.0 == got.0;
        } else if rules.tolerance.or(rules.relative_tolerance).is_some() {
            let share = rules.relative_tolerance.unwrap_or(0.0) * size;
            return is_within(rules.tolerance.unwrap_or(0.0).max(share));
        }
        match self.decimals {
            Some(0) => got.0.round() == want.0,
            // A half may have been rounded either way.
            Some(decimals) => is_within(half(decimals.into())),
            None if gap > 0.01 => is_within(size * FLOAT_RELATIVE_ERROR),
            None => {
                let shown = decimals(got.1).max(2);
                let is_cut = got.0.abs() < size && gap < 2.0 * half(shown) * (1.0 - 1e-6);
                is_within(half(shown).max(size * FLOAT_RELATIVE_ERROR))
                    || is_within(half(2).min(size * 1e-3))
                    || (is_cut && got.0 * want.0 >= 0.0)
            }
        }
    }

    /// Whether they differ by one in the last decimal, as when languages round a half differently.
    pub fn is_off_by_one(&self, (wanted, want): ValueAt, (printed, got): ValueAt) -> bool {
        let numbers = wanted.values[want].number.zip(printed.values[got].number);
        numbers.zip(self.decimals.filter(|&it| it > 0)).is_some_and(|((want, got), decimals)| {
            ((want - got).abs() * 10f64.powi(decimals.into()) - 1.0).abs() < 1e-3
        })
    }
}

pub fn decimals(number: &str) -> usize {
    number.split_once('.').map_or(0, |(_, it)| it.bytes().take_while(u8::is_ascii_digit).count())
}

/// Whether `got` lacks leading zeros of `want`, as `101` does of `00101` and `9:5` of `9:05`. "9
/// hours and 5 minutes" needs no zero.
pub fn drops_zeros(want: ValueAt, got: ValueAt) -> bool {
    let width = |(scan, at): ValueAt| {
        bare_number(scan.text(at)).bytes().take_while(u8::is_ascii_digit).count()
    };
    let is_clock = |(scan, at): ValueAt| {
        let before = scan.around(at).0.trim_end().strip_suffix(':');
        before.is_some_and(|it| it.ends_with(|c: char| c.is_ascii_digit()))
    };
    let (before, after) = want.0.around(want.1);
    let is_field =
        before.ends_with([':', '/', '-', '.']) || after.starts_with([':', '/', '-', '.']);
    let is_padded = width(want) > 1 && bare_number(want.0.text(want.1)).starts_with('0');
    is_padded && width(got) < width(want) && (is_clock(got) || !is_field)
}
