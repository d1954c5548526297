//! A run's output as rows, without its colours and, as far as they are known, its prompts.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::meaning::is_request_word;
use super::scan::Row;
use crate::judge::transcript::{Transcript, plain};
use crate::text;

static TERMINAL_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("it is valid"));
/// A prompt is looked for no further than this into a row.
const MAX_PROMPT_BYTES: usize = 200;

pub fn row(text: &str, line: Option<usize>) -> Row {
    let text = match text.contains('\x1b') {
        true => plain(&TERMINAL_CODE.replace_all(text, "")).into(),
        false => plain(text).into(),
    };
    Row { text, line, prompts: 0 }
}

/// A prompt with `#` for each of its numbers, so that `Mark 1: ` and `Mark 2: ` are one.
#[cfg(feature = "cli")]
pub fn masked(prompt: &str) -> String {
    let parts = prompt.split(|c: char| c.is_ascii_digit()).collect::<Vec<_>>().join("\0");
    let mut masked: Vec<char> = parts.chars().collect();
    masked.dedup_by(|a, b| (*a, *b) == ('\0', '\0'));
    masked.into_iter().map(|c| if c == '\0' { '#' } else { c }).collect()
}

/// The rest of `text`, if it starts with this masked prompt.
fn after_prompt<'a>(mut text: &'a str, prompt: &str) -> Option<&'a str> {
    for (at, c) in prompt.char_indices() {
        text = match text.strip_prefix(c) {
            Some(rest) => rest,
            None if c == '#' && text.starts_with(|c: char| c.is_ascii_digit()) => {
                text.trim_start_matches(|c: char| c.is_ascii_digit())
            }
            None if text.is_empty() && prompt[at..].trim().is_empty() => break,
            None => return None,
        };
    }
    Some(text)
}

/// The reference's rows, without their prompts. `prompts` are masked, and the longest come first.
/// No more are removed than the number of lines `typed`, since a result's label may be worded as a
/// prompt is.
pub fn of_reference(output: &str, prompts: &[String], typed: usize) -> Vec<Row> {
    let mut answered = 0;
    let without_prompts = |line: &str| {
        let whole = row(line, None);
        let mut rest = &*whole.text;
        while let Some(after) = prompts
            .iter()
            .filter_map(|it| after_prompt(rest, it))
            .find(|it| it.len() < rest.len() && answered < typed)
        {
            (rest, answered) = (after, answered + 1);
        }
        Row { text: rest.into(), line: None, prompts: answered }
    };
    output.lines().map(without_prompts).collect()
}

/// The length of the plain prompt that starts this text, with the space after it.
pub fn prompt_length(text: &str) -> Option<usize> {
    let near = &text[..text.floor_char_boundary(MAX_PROMPT_BYTES)];
    let is_end = |&(at, _): &(usize, &str)| text[at + 1..].chars().next().is_none_or(|c| c == ' ');
    let (at, _) = near.match_indices([':', '?', '>']).find(is_end)?;
    let words = text[..at].to_lowercase().replace(|c: char| !c.is_alphabetic(), " ");
    let asks = words.split(' ').any(is_request_word)
        || ["how ", "what ", "which "].iter().any(|it| words.starts_with(it));
    asks.then(|| text.len().min(at + 2))
}

/// The text that all the outputs start with, up to the end of its first prompt. It is empty if
/// nothing in that text reads as a prompt.
pub fn opening<'a>(mut outputs: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut common = outputs.next().unwrap_or_default();
    for output in outputs {
        common = &common[..common.iter().zip(output).take_while(|(a, b)| a == b).count()];
    }
    let mut start = 0;
    for line in common.split_inclusive(|&byte| byte == b'\n') {
        if let Some(length) = str::from_utf8(line)
            .ok()
            .and_then(|it| prompt_length(it.trim_end_matches(['\r', '\n'])))
        {
            return common[..start + length].into();
        }
        start += line.len();
    }
    Vec::new()
}

/// A student's rows. What comes before the first read cannot be a result, and is left out.
pub fn of_student(run: &Transcript, opening: &[u8]) -> Vec<Row> {
    if run.input_positions_known {
        let first = run.typed.first().map_or(0, |it| it.at.min(run.output.len()));
        let opening = text::decode(&run.output[..first]).lines().count();
        let lines = run.lines().into_iter().skip(opening);
        return lines.map(|line| row(&line.text, Some(line.number))).collect();
    }
    // Not every runner sees where a program waits, so here the prompts are told by their words.
    let mut rows = Vec::new();
    for line in text::decode(run.output.strip_prefix(opening).unwrap_or(&run.output)).lines() {
        let whole = row(line, None);
        let mut rest = &*whole.text;
        while let Some(length) = prompt_length(rest).filter(|_| !run.typed.is_empty()) {
            rows.push(row(&rest[..length], None));
            rest = &rest[length..];
        }
        rows.push(row(rest, None));
    }
    rows
}
