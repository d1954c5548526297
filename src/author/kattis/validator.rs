//! The default output validator's flags, as `[compare]` keys.

use std::collections::BTreeSet;

use super::data::Case;
use super::{listed, quoted};
use crate::author::new::Files;
use crate::text;

#[derive(Clone, Default, PartialEq)]
pub struct Flags {
    is_case_sensitive: bool,
    is_space_sensitive: bool,
    absolute: Option<f64>,
    relative: Option<f64>,
}

impl Flags {
    /// A custom validator may take any words, and often takes these too. The error completes "the
    /// validator's flags ...".
    pub fn parse(words: &[String], is_custom: bool) -> Result<Flags, String> {
        let (mut flags, mut words) = (Flags::default(), words.iter());
        while let Some(word) = words.next() {
            let mut tolerance = || {
                let number = words.next().and_then(|it| it.parse::<f64>().ok());
                match number.filter(|it| (0.0..f64::INFINITY).contains(it)) {
                    None if !is_custom => Err(format!("need a number from 0 up after `{word}`")),
                    number => Ok(number),
                }
            };
            match word.as_str() {
                "case_sensitive" => flags.is_case_sensitive = true,
                "space_change_sensitive" => flags.is_space_sensitive = true,
                "float_absolute_tolerance" => flags.absolute = tolerance()?,
                "float_relative_tolerance" => flags.relative = tolerance()?,
                "float_tolerance" => {
                    flags.absolute = tolerance()?;
                    flags.relative = flags.absolute;
                }
                _ if is_custom => {}
                _ => return Err(format!("have `{word}`, which the default validator lacks")),
            }
        }
        Ok(flags)
    }

    /// Each as `key = value`.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        // `ignore_spaces` keeps line breaks, which to Kattis are white space like any other.
        // Without `partial`, `1.0` would pass for `1`, and `1,000` for `1000`.
        if !self.is_space_sensitive {
            keys.extend([format!("result_values = {}", quoted(r"\S+")), "partial = true".into()]);
        }
        keys.push(format!("ignore_case = {}", !self.is_case_sensitive));
        keys.extend(self.absolute.map(|it| format!("tolerance = {it:?}")));
        keys.extend(self.relative.map(|it| format!("relative_tolerance = {it:?}")));
        keys
    }
}

/// Where labcheck forgives more than the validator, for the answers that these cases have.
pub fn differences(cases: &[Case], files: &Files) -> Vec<String> {
    let mut found = BTreeSet::new();
    let mut examples = Vec::new();
    for Case { name, flags, .. } in cases {
        let bytes = &files[&format!("cases/{name}.ans")];
        let answer = text::decode(bytes);
        if flags.is_space_sensitive {
            found.insert(
                "`space_change_sensitive` holds within lines and between them, but labcheck \
                 always forgives white space at the end of a line and of the output.",
            );
        }
        if str::from_utf8(bytes).is_err() {
            found.insert("Some answers are not UTF-8. Their other bytes all count as the same.");
        }
        let has_two_cases = |c: char| !c.is_ascii() && (c.is_lowercase() || c.is_uppercase());
        if !flags.is_case_sensitive && answer.contains(has_two_cases) {
            found.insert("Case is ignored in all letters, where Kattis ignores it only in A to Z.");
        }
        let is_mixed = |word: &&str| {
            word.contains(|c: char| c.is_ascii_digit()) && word.parse::<f64>().is_err()
        };
        if flags.absolute.or(flags.relative).is_some() && examples.is_empty() {
            examples.extend(answer.split_whitespace().find(is_mixed).map(|it| format!("`{it}`")));
        }
    }
    let inside = (!examples.is_empty()).then(|| {
        format!(
            "The tolerance also holds for a number inside a word, as in {}, which Kattis compares \
             as text.",
            listed(examples)
        )
    });
    found.into_iter().map(String::from).chain(inside).collect()
}
