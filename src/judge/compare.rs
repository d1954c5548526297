//! Compares what a program printed with what was expected, forgiving what the lab forgives.

use std::borrow::Cow;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::transcript::{Line, Transcript, plain};
use crate::result::Evidence;

/// How output is compared. CRLF, white space at the end of a line, blank lines at the end, a line
/// break after a prompt, `…` for `...` and curly quotes for straight are always forgiven.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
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
    /// Compare only the values that this pattern finds (its first group, if it has one).
    pub result_values: Option<String>,
    /// Of the result lines or values, compare only this many from the end.
    pub last: Option<usize>,
    /// Patterns that the output must hold, in this order. No snapshot is needed.
    pub patterns: Vec<String>,
    /// Let a pattern match part of a word or number, so that 15 holds 5.
    pub partial: bool,
}

/// The first place where output is not as expected.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    pub cause: &'static str,
    pub message: String,
    pub line: Option<usize>,
    pub evidence: Option<Evidence>,
    /// All that was printed is right, and more was expected.
    pub only_short: bool,
}

pub struct Comparer {
    rules: Compare,
    result_lines: Option<Regex>,
    result_values: Option<Regex>,
    patterns: Vec<Regex>,
    number: Regex,
}

impl Comparer {
    /// The error names each pattern that is not valid.
    pub fn new(rules: &Compare) -> Result<Comparer, String> {
        let flags = if rules.ignore_case { "(?i)" } else { "" };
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
            number: anywhere(&r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?".into())?,
            rules: rules.clone(),
        })
    }

    /// A file is compared whole: what picks the result out of the output does not apply to it.
    pub fn compare_file(&self, expected: &str, file: &Transcript) -> Option<Mismatch> {
        let rules = Compare { last: None, ..self.rules.clone() };
        let (number, patterns) = (self.number.clone(), Vec::new());
        Comparer { rules, result_lines: None, result_values: None, patterns, number }
            .compare(expected, file)
    }

    /// Whether the run printed anything that could be a result.
    pub fn shows_result(&self, run: &Transcript) -> bool {
        self.results(run.lines()).iter().any(|line| !line.text.is_empty())
    }

    pub fn compare(&self, expected: &str, run: &Transcript) -> Option<Mismatch> {
        if !self.patterns.is_empty() {
            return self.missing_pattern(run);
        }
        let expected = Transcript::of_text(expected);
        let wanted = self.results(expected.lines());
        let as_piped = Transcript { output: run.output.clone(), ..Transcript::default() };
        self.first_difference(&wanted, &self.results(as_piped.lines()), run)?;

        let printed = run.lines();
        if let Some(pattern) = &self.result_lines {
            return self.first_difference(&wanted, &self.result_rows(pattern, &wanted, run), run);
        }
        let (wanted, printed) = self.break_after_prompts(expected.lines(), printed, run);
        self.first_difference(&self.results(wanted), &self.results(printed), run)
    }

    /// The part of the output that is compared.
    fn results<'a>(&self, mut lines: Vec<Line<'a>>) -> Vec<Line<'a>> {
        if let Some(pattern) = &self.result_lines {
            lines.retain(|line| pattern.is_match(&line.text));
        }
        if let Some(pattern) = &self.result_values {
            let values = |line: &Line<'a>| -> Vec<Line<'a>> {
                let found = self.find(pattern, &line.text, 0);
                found.map(|(text, _)| Line { text: text.to_string().into(), ..*line }).collect()
            };
            lines = lines.iter().flat_map(values).collect();
        }
        if self.rules.ignore_spaces {
            lines.retain(|line| !line.text.is_empty());
        }
        while lines.pop_if(|line| line.text.is_empty()).is_some() {}
        lines.split_off(lines.len() - self.rules.last.unwrap_or(usize::MAX).min(lines.len()))
    }

    /// The matches from `from` on that are whole values, each with its end.
    fn find<'a>(
        &self,
        pattern: &'a Regex,
        text: &'a str,
        mut from: usize,
    ) -> impl Iterator<Item = (&'a str, usize)> {
        let partial = self.rules.partial;
        std::iter::from_fn(move || {
            while from < text.len() {
                let groups = pattern.captures_at(text, from)?;
                let found = groups.get(0)?;
                if !found.is_empty() && (partial || is_whole(text, found.start(), found.end())) {
                    from = found.end();
                    return Some((groups.get(1).unwrap_or(found).as_str(), from));
                }
                from = text.ceil_char_boundary(found.start() + 1);
            }
            None
        })
    }

    fn missing_pattern(&self, run: &Transcript) -> Option<Mismatch> {
        let lines: Vec<Cow<str>> = run.lines().into_iter().map(|line| line.text).collect();
        let (text, mut from) = (lines.join("\n"), 0);
        for (pattern, written) in self.patterns.iter().zip(&self.rules.patterns) {
            let Some((_, end)) = self.find(pattern, &text, from).next() else {
                let place = if from == 0 { "in the output" } else { "after the results before it" };
                return Some(Mismatch {
                    cause: "An expected result is missing",
                    message: format!("`{written}` was looked for {place}, and is not there"),
                    line: None,
                    evidence: None,
                    only_short: true,
                });
            };
            from = end;
        }
        None
    }

    /// The result lines of a run in which the first may share its line with a prompt, as it does
    /// when the prompt is not flushed or the place of typing is unknown.
    fn result_rows<'a>(
        &self,
        pattern: &Regex,
        wanted: &[Line<'a>],
        run: &'a Transcript,
    ) -> Vec<Line<'a>> {
        let mut lines = run.lines();
        // A banner before the first prompt may look like a result, but cannot be one yet.
        if let Some(prompt) = lines.iter().position(|line| line.before_input) {
            lines.drain(..=prompt);
        }
        let first_row = lines.iter().position(|line| pattern.is_match(&line.text));
        let before = first_row.unwrap_or(lines.len()).checked_sub(1).map(|index| &lines[index]);
        let shared = before.zip(wanted.first()).and_then(|(line, row)| {
            let prompt = line.text.strip_suffix(&*row.text)?.trim_end();
            let last = &prompt[prompt.floor_char_boundary(prompt.len().checked_sub(1)?)..];
            (!pattern.is_match(last)).then(|| Line { text: row.text.clone(), ..*line })
        });
        let mut rows = self.results(lines);
        if rows.len() < wanted.len() {
            rows.splice(..0, shared);
        }
        rows
    }

    /// Makes both sides start a new line after each prompt that they share.
    fn break_after_prompts<'a>(
        &self,
        mut wanted: Vec<Line<'a>>,
        mut printed: Vec<Line<'a>>,
        run: &Transcript,
    ) -> (Vec<Line<'a>>, Vec<Line<'a>>) {
        let guessing = !run.typing_placed && !run.typed.is_empty();
        let (mut wanted_out, mut printed_out) = (Vec::new(), Vec::new());
        wanted.reverse();
        printed.reverse();
        while let (Some(want), Some(got)) = (wanted.last(), printed.last()) {
            if !self.same(&want.text, &got.text) {
                let asks = |text: &str| text.ends_with([':', '?', '>']);
                let is_prompt = got.before_input && got.text.contains(' ');
                if is_prompt || (asks(&got.text) && (got.before_input || guessing)) {
                    self.split_last(&mut wanted, &printed);
                } else if guessing && asks(&want.text) {
                    self.split_last(&mut printed, &wanted);
                }
            }
            wanted_out.extend(wanted.pop());
            printed_out.extend(printed.pop());
        }
        wanted_out.extend(wanted.into_iter().rev());
        printed_out.extend(printed.into_iter().rev());
        (wanted_out, printed_out)
    }

    /// Splits the last of `joined` in two if it starts with the last of `broken`.
    fn split_last(&self, joined: &mut Vec<Line>, broken: &[Line]) -> Option<()> {
        let (prompt, line) = (&broken.last()?.text, joined.last()?.clone());
        let ink = prompt.chars().filter(|c| !c.is_whitespace()).count();
        let mut inked = line.text.char_indices().filter(|(_, c)| !c.is_whitespace());
        let (at, last) = inked.nth(ink.checked_sub(1)?)?;
        let (head, rest) = line.text.split_at(at + last.len_utf8());
        let parted = rest.starts_with(' ') || !last.is_alphanumeric();
        (parted && self.same(head, prompt)).then_some(())?;
        // The prompt's own trailing spaces cannot be told from the next line's indentation.
        let next = broken.iter().rev().nth(1).map_or("", |line| &line.text);
        let indent = |text: &str| text.len() - text.trim_start_matches(' ').len();
        let rest = &rest[indent(rest).saturating_sub(indent(next))..];
        joined.pop();
        joined.extend([rest, head].map(|text| Line { text: text.to_string().into(), ..line }));
        Some(())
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
        let Compare { tolerance, relative_tolerance, .. } = self.rules;
        if wanted == printed || (tolerance.is_none() && relative_tolerance.is_none()) {
            return wanted == printed;
        }
        let numbers = |text| self.number.find_iter(text).map(|n| n.as_str().parse::<f64>());
        self.number.split(&wanted).eq(self.number.split(&printed))
            && numbers(&wanted).zip(numbers(&printed)).all(|pair| {
                let (Ok(want), Ok(got)) = pair else { return false };
                let relative = relative_tolerance.unwrap_or(0.0) * want.abs();
                // The slack keeps 0.31 within 0.01 of 0.30, which binary fractions would not.
                (want - got).abs() <= tolerance.unwrap_or(0.0).max(relative) * (1.0 + 1e-9)
            })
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
        let unfinished = run.cut_off() && at + 1 == printed.len() && !run.output.ends_with(b"\n");
        let text = |line: Option<&&Line>| line.map(|line| line.text.to_string());
        Some(Mismatch {
            cause,
            message,
            line: got.map(|line| line.number),
            evidence: Some(Evidence::Difference { expected: text(want), printed: text(got) }),
            only_short: got.is_none() || unfinished,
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
                let numbers = self.number.find_iter(&text).filter_map(|n| n.as_str().parse().ok());
                let words = self.number.replace_all(&text, "0").into_owned();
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

/// Whether `text[start..end]` is not part of a longer word or number.
fn is_whole(text: &str, start: usize, end: usize) -> bool {
    let digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    let word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
    let (first, last) = (text[start..end].chars().next(), text[start..end].chars().next_back());
    let (mut before, mut after) = (text[..start].chars().rev(), text[end..].chars());
    let (previous, next) = (before.next(), after.next());
    let earlier = before.next();
    let signed = previous == Some('-') && !word(earlier);
    let fraction = previous == Some('.') && !earlier.is_some_and(char::is_alphabetic);
    let joined_before = (word(first) && word(previous)) || (digit(first) && (signed || fraction));
    let joined_after =
        (word(last) && word(next)) || (digit(last) && next == Some('.') && digit(after.next()));
    !joined_before && !joined_after
}

#[cfg(test)]
mod tests;
