//! Compares what a program printed with what was expected, forgiving what the lab forgives.

mod numbers;
mod printout;
mod prompts;
mod values;

use std::borrow::Cow;

pub(super) use numbers::CURRENCIES;
pub use printout::Printout;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use self::numbers::Reading;
use self::printout::Piece;
use self::values::{NUMBER, PartialMatch};
use super::transcript::{Line, Transcript, plain};
use crate::result::Evidence;
use crate::text;

/// How output is compared. CRLF, white space at the end of a line, blank lines at the end, a line
/// break after a prompt, `…` for `...` and curly quotes for straight are always forgiven.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
    /// Whether students may word their output as they like. Only the lab's own `[compare]` has it.
    #[serde(skip_serializing_if = "WordingRule::is_exact")]
    pub wording: WordingRule,
    /// Any run of spaces counts as one, and indentation and blank lines are free.
    pub ignore_spaces: bool,
    /// Capital and small letters are the same.
    pub ignore_case: bool,
    /// Lines may come in any order.
    pub ignore_order: bool,
    /// Numbers may differ by this much.
    pub tolerance: Option<f64>,
    /// Numbers may differ by this share of the expected number.
    pub relative_tolerance: Option<f64>,
    /// Compare only the lines that this pattern matches whole, and leave the wording alone.
    pub result_lines: Option<String>,
    /// A blank line between two result lines counts, as it does in a drawing.
    pub count_gaps: bool,
    /// Compare only the values that this pattern finds (its first group, if it has one).
    pub result_values: Option<String>,
    /// Of the result lines or values, compare only this many from the end.
    pub last: Option<usize>,
    /// Patterns that the output must hold, in this order. No snapshot is needed.
    pub patterns: Vec<String>,
    /// Let a pattern match part of a word or number, so that 15 holds 5.
    pub partial: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum WordingRule {
    /// The output is compared as text.
    #[default]
    Exact,
    /// Each of the reference's results is a check, and is found in any wording.
    Free,
    /// As `free`, and one more check is for the exact text.
    Marked,
}

impl WordingRule {
    pub fn is_exact(&self) -> bool {
        *self == WordingRule::Exact
    }
}

/// The first place where output is not as expected.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub cause: &'static str,
    pub message: String,
    pub line: Option<usize>,
    pub evidence: Option<Evidence>,
    /// All that was printed is right, and more was expected.
    pub is_only_incomplete: bool,
}

#[derive(Clone)]
pub struct Comparer {
    rules: Compare,
    result_lines: Option<Regex>,
    result_values: Option<Regex>,
    patterns: Vec<Regex>,
    /// How the numbers of `result_values` are read in the expected output, and in the printed.
    reading: [Reading; 2],
}

fn lines<'a>(pieces: &[Piece<'a>]) -> Vec<Line<'a>> {
    pieces.iter().map(Piece::line).collect()
}

impl Comparer {
    /// The error names each pattern that is not valid.
    pub fn new(rules: &Compare) -> Result<Comparer, String> {
        let flags = if rules.ignore_case { "(?mi)" } else { "(?m)" };
        let compile = |pattern: &String, before: &str, after: &str| {
            Regex::new(pattern)
                .and_then(|_| Regex::new(&format!("{flags}{before}(?:{pattern}){after}")))
                .map_err(|error| format!("`{pattern}` is not a valid pattern: {error}"))
        };
        let anywhere = |pattern| compile(pattern, "", "");
        Ok(Comparer {
            result_lines: rules.result_lines.as_ref().map(|p| compile(p, "^", "$")).transpose()?,
            result_values: rules.result_values.as_ref().map(anywhere).transpose()?,
            patterns: rules.patterns.iter().map(anywhere).collect::<Result<_, _>>()?,
            rules: rules.clone(),
            reading: numbers::READINGS[0],
        })
    }

    /// A file is compared whole: what picks the result out of the output does not apply to it.
    pub fn compare_file(&self, expected: &str, file: &Transcript) -> Option<Mismatch> {
        let rules = Compare { last: None, ..self.rules.clone() };
        Comparer { rules, result_lines: None, result_values: None, patterns: Vec::new(), ..*self }
            .compare(&Printout::new(expected, &[]), file)
    }

    /// Whether the run printed anything that could be a result.
    pub fn shows_result(&self, run: &Transcript) -> bool {
        let loose = [Reading::Unglued, Reading::Usual];
        loose
            .iter()
            .any(|it| self.picked(run.lines(), *it).iter().any(|line| !line.text.is_empty()))
    }

    /// Whether any of the expected output is compared.
    pub fn finds_result(&self, expected: &Printout) -> bool {
        !self.expected_results(self.without_glued_prompts(&expected.pieces(), false)).is_empty()
    }

    pub fn compare(&self, expected: &Printout, run: &Transcript) -> Option<Mismatch> {
        let mismatch = self.compare_as_read(expected, run)?;
        let agrees = |&reading: &[Reading; 2]| {
            let other = Comparer { reading, ..self.clone() };
            // One value cannot be a list, and 234 is not the end of 1,234.
            let is_list = || other.expected_results(lines(&expected.pieces())).len() > 1;
            (reading[1] != Reading::List || is_list())
                && other.compare_as_read(expected, run).is_none()
        };
        let has_others = self.result_values.is_some() && !self.rules.partial;
        (!(has_others && numbers::READINGS[1..].iter().any(agrees))).then_some(mismatch)
    }

    /// Compares in this comparer's own reading of numbers.
    fn compare_as_read(&self, expected: &Printout, run: &Transcript) -> Option<Mismatch> {
        let printed = Printout::of_student(run);
        if !self.patterns.is_empty() {
            return self.missing_pattern(&printed);
        }
        let [wanted, piped] =
            [expected, &printed].map(|side| self.without_free_blanks(lines(&side.piped())));
        // The same text is right, wherever the two programs happened to wait for input. Here and
        // below, `?` returns "no mismatch" as soon as one way of comparing finds none.
        self.first_difference(&wanted, &piped, run)?;

        let waits_unseen = !run.input_positions_known && !run.typed.is_empty();
        let (wanted, printed) = (expected.pieces(), printed.pieces());
        let (wanted, printed) = match &self.result_lines {
            Some(pattern) => {
                let wanted = self.expected_results(self.without_glued_prompts(&wanted, false));
                self.first_difference(&wanted, &self.results(piped), run)?;
                let readings = self.result_line_candidates(pattern, &wanted, printed, waits_unseen);
                let faults = readings.iter().map(|rows| {
                    Some((rows.len() != wanted.len(), self.first_difference(&wanted, rows, run)?))
                });
                let faults: Vec<_> = faults.collect::<Option<_>>()?;
                return faults.into_iter().min_by_key(|fault| fault.0).map(|fault| fault.1);
            }
            None if self.result_values.is_some() => (lines(&wanted), lines(&printed)),
            None => self.align_prompts(wanted, printed, waits_unseen, !run.typed.is_empty()),
        };
        self.first_difference(&self.expected_results(wanted), &self.results(printed), run)
    }

    /// Drops the blank lines at the end, and with `ignore_spaces` all blank lines.
    fn without_free_blanks<'a>(&self, mut lines: Vec<Line<'a>>) -> Vec<Line<'a>> {
        if self.rules.ignore_spaces {
            lines.retain(|line| !line.text.is_empty());
        }
        while lines.pop_if(|line| line.text.is_empty()).is_some() {}
        lines
    }

    fn is_result_line(&self, pattern: &Regex, text: &str) -> bool {
        pattern.is_match(text) || (self.rules.ignore_spaces && pattern.is_match(&self.tidy(text)))
    }

    fn expected_results<'a>(&self, lines: Vec<Line<'a>>) -> Vec<Line<'a>> {
        self.picked(lines, self.reading[0])
    }

    fn results<'a>(&self, printed: Vec<Line<'a>>) -> Vec<Line<'a>> {
        self.picked(printed, self.reading[1])
    }

    /// The part of the output that is compared.
    fn picked<'a>(&self, mut lines: Vec<Line<'a>>, reading: Reading) -> Vec<Line<'a>> {
        if let Some(pattern) = &self.result_lines {
            let is_result = |line: &Line| self.is_result_line(pattern, &line.text);
            lines.drain(..lines.iter().position(is_result).unwrap_or(lines.len()));
            lines.retain(|line| is_result(line) || (self.rules.count_gaps && line.text.is_empty()));
        }
        if let Some(pattern) = &self.result_values {
            let values = |line: &Line<'a>| -> Vec<Line<'a>> {
                let found = match self.rules.partial {
                    true => values::find(pattern, &line.text, 0, PartialMatch::Take)
                        .map(|it| it.0.into())
                        .collect(),
                    false => numbers::results(pattern, &line.text, reading),
                };
                found.into_iter().map(|text: String| Line { text: text.into(), ..*line }).collect()
            };
            lines = lines.iter().flat_map(values).collect();
        }
        let mut lines = self.without_free_blanks(lines);
        lines.split_off(lines.len() - self.rules.last.unwrap_or(usize::MAX).min(lines.len()))
    }

    fn missing_pattern(&self, printed: &Printout) -> Option<Mismatch> {
        let lines: Vec<Cow<str>> = printed.pieces().iter().map(|piece| plain(piece.text)).collect();
        let (text, mut from) = (lines.join("\n"), 0);
        let part = if self.rules.partial { PartialMatch::Take } else { PartialMatch::Skip };
        for (pattern, written) in self.patterns.iter().zip(&self.rules.patterns) {
            let Some((_, end)) = values::find(pattern, &text, from, part).next() else {
                let place = if from == 0 { "in the output" } else { "after the results before it" };
                return Some(Mismatch {
                    cause: "An expected result is missing",
                    message: format!("`{written}` was looked for {place}, and is not there"),
                    line: None,
                    evidence: None,
                    is_only_incomplete: true,
                });
            };
            from = end;
        }
        None
    }

    fn tidy<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = plain(text);
        if self.rules.ignore_spaces {
            text = text.split_whitespace().collect::<Vec<_>>().join(" ").into();
        }
        if self.rules.ignore_case { text.to_lowercase().into() } else { text }
    }

    fn same(&self, wanted: &str, printed: &str) -> bool {
        let (wanted, printed) = (self.tidy(wanted), self.tidy(printed));
        let Compare { tolerance, relative_tolerance: share, .. } = self.rules;
        let allowed = |want: f64| tolerance.unwrap_or(0.0).max(share.unwrap_or(0.0) * want.abs());
        let is_close = |want: &str, got: &str| match tolerance.or(share) {
            Some(_) => values::is_within(want, got, allowed),
            None => numbers::rounds_to(want, got),
        };
        let has_numbers =
            tolerance.or(share).is_some() || (self.result_values.is_some() && !self.rules.partial);
        wanted == printed || (has_numbers && values::agree(&wanted, &printed, is_close))
    }

    fn first_difference(
        &self,
        wanted: &[Line],
        printed: &[Line],
        run: &Transcript,
    ) -> Option<Mismatch> {
        let (mut wanted, mut printed): (Vec<&Line>, Vec<&Line>) =
            (wanted.iter().collect(), printed.iter().collect());
        if self.rules.ignore_order {
            (wanted, printed) = self.unpaired(wanted, printed);
        }
        let agreed = wanted.iter().zip(&printed).take_while(|(w, p)| self.same(&w.text, &p.text));
        let at = agreed.count();
        let (want, got) = (wanted.get(at), printed.get(at));
        let noun = if self.result_values.is_some() { "value" } else { "line" };
        let (cause, message) = match (want, got) {
            (None, None) => return None,
            (Some(_), None) => ("Part of the output is missing", format!("a {noun} is missing")),
            (None, Some(_)) => ("There is too much output", format!("this {noun} is not expected")),
            _ => ("The output is not as expected", format!("this {noun} is not as expected")),
        };
        // Only the very last line can have lost its end.
        let is_cut = |(want, got): (&&Line, &&Line)| {
            run.cut_off()
                && !run.output.ends_with(b"\n")
                && self
                    .tidy(&want.text)
                    .starts_with(self.tidy(&got.text).trim_end_matches('\u{fffd}'))
                && run.lines().last().is_some_and(|last| last.number == got.number)
        };
        // A flood can be one endless line, of which only the start of the difference matters.
        let agreed = want.zip(got).map_or(0, |(want, got)| {
            want.text.chars().zip(got.text.chars()).take_while(|(a, b)| a == b).count()
        });
        let text = |line: Option<&&Line>| line.map(|line| text::clip(&line.text, agreed + 1000));
        Some(Mismatch {
            cause,
            message,
            line: got.map(|line| line.number),
            evidence: Some(Evidence::Difference { expected: text(want), printed: text(got) }),
            is_only_incomplete: got.is_none() || want.zip(got).is_some_and(is_cut),
        })
    }

    /// The lines of each side that have no partner on the other.
    fn unpaired<'a, 'b>(
        &self,
        wanted: Vec<&'a Line<'b>>,
        printed: Vec<&'a Line<'b>>,
    ) -> (Vec<&'a Line<'b>>, Vec<&'a Line<'b>>) {
        // Sorted by words and then by value, so that numbers within tolerance still meet.
        let sorted = |lines: Vec<&'a Line<'b>>| {
            let keyed = lines.into_iter().map(|line| {
                let text = self.tidy(&line.text);
                let numbers = NUMBER.find_iter(&text).filter_map(|n| n.as_str().parse().ok());
                let words = NUMBER.replace_all(&text, "0").into_owned();
                ((words, numbers.collect::<Vec<f64>>(), text.to_string()), line)
            });
            let mut keyed: Vec<_> = keyed.collect();
            keyed.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
            keyed.into_iter().peekable()
        };
        let (mut wanted, mut printed) = (sorted(wanted), sorted(printed));
        let (mut missing, mut extra) = (Vec::new(), Vec::new());
        while let (Some(want), Some(got)) = (wanted.peek(), printed.peek()) {
            if self.same(&want.1.text, &got.1.text) {
                wanted.next();
                printed.next();
            } else if want.0 < got.0 {
                missing.extend(wanted.next().map(|(_, line)| line));
            } else {
                extra.extend(printed.next().map(|(_, line)| line));
            }
        }
        missing.extend(wanted.map(|(_, line)| line));
        extra.extend(printed.map(|(_, line)| line));
        (missing, extra)
    }
}

#[cfg(test)]
mod tests;
