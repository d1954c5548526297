//! One line of a handout, with holes for the values that change from run to run.

use std::collections::BTreeMap;

use super::WordingLine;
use crate::judge::transcript::plain;
use crate::text;

enum Piece {
    Text(String),
    Value { name: String, characters: String },
    Input,
}

pub struct Template {
    pub check: Option<String>,
    pub prompt: bool,
    pieces: Vec<Piece>,
    words: Vec<String>,
}

impl Template {
    pub fn new(line: &WordingLine, values: &BTreeMap<String, String>) -> Result<Template, String> {
        if line.text.trim().is_empty() {
            return Err("each wording line needs `text`, or a `repeat` of lines with text".into());
        }
        let mut pieces = Vec::new();
        let mut words = Vec::new();
        for (text, hole) in text::placeholders(&plain(&line.text)) {
            words.extend(words_of(text).map(str::to_lowercase));
            pieces.extend((!text.is_empty()).then(|| Piece::Text(text.into())));
            match hole.map(|name| (name, values.get(name))) {
                Some((name, Some(characters))) => {
                    pieces.push(Piece::Value { name: name.into(), characters: characters.clone() });
                }
                Some(("input", None)) => pieces.push(Piece::Input),
                Some((name, None)) => {
                    let hint = text::did_you_mean(name, values.keys().map(String::as_str));
                    return Err(format!("`{{{name}}}` is not in `wording.values`{hint}"));
                }
                None => {}
            }
        }
        Ok(Template { check: line.check.clone(), prompt: line.prompt, pieces, words })
    }

    /// The whole line, if it has no holes.
    pub fn literal(&self) -> Option<&str> {
        match &self.pieces[..] {
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }

    pub fn matches(&self, line: &str, input: &str) -> bool {
        fits(&self.pieces, line, input)
    }

    /// From 0, for a line with nothing in common, to 1.
    pub fn likeness(&self, line: &str, input: &str) -> f64 {
        let holds = |piece: &Piece| match piece {
            Piece::Text(_) => false,
            Piece::Input => !input.is_empty() && line.contains(input),
            Piece::Value { characters, .. } => {
                let parts = line.split(|c: char| !c.is_alphanumeric() && !characters.contains(c));
                let mut parts = parts.flat_map(str::split_whitespace);
                parts.any(|part| part.chars().all(|c| characters.contains(c)))
            }
        };
        let has_value = self.pieces.iter().any(holds);
        if self.words.is_empty() {
            return if has_value {
                1.0 - 0.5 * f64::from(u8::from(line.contains(char::is_lowercase)))
            } else {
                0.0
            };
        }
        let has = |word: &&String| words_of(line).any(|other| other.eq_ignore_ascii_case(word));
        let shared = self.words.iter().filter(has).count();
        let of_words =
            2.0 * shared as f64 / (self.words.len() + words_of(line).count().max(shared)) as f64;
        // A line in the student's own words still holds what the handout's line is there to show.
        if has_value { 0.3 + 0.7 * of_words } else { of_words }
    }

    /// The line as it should be, with the printed line's own values as far as the two agree.
    pub fn filled(&self, printed: &str, input: &str) -> String {
        let mut line = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => line += text,
                Piece::Input => line += input,
                Piece::Value { name, characters } => {
                    let rest = printed.strip_prefix(&line).unwrap_or("");
                    match &rest[..rest.find(|c| !characters.contains(c)).unwrap_or(rest.len())] {
                        "" => line += &format!("<{name}>"),
                        value => line += value,
                    }
                }
            }
        }
        line
    }
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1)
}

fn fits(pieces: &[Piece], line: &str, input: &str) -> bool {
    let Some((piece, later)) = pieces.split_first() else { return line.is_empty() };
    let then = |rest: &str| fits(later, rest, input);
    match piece {
        // White space at the end is gone from the line, as after the label of an empty hand.
        Piece::Text(text) if line == text.trim_end() => then(""),
        Piece::Text(text) => line.strip_prefix(text.as_str()).is_some_and(then),
        Piece::Input => line.strip_prefix(input).is_some_and(then),
        Piece::Value { characters, .. } => {
            let longest = line.find(|c| !characters.contains(c)).unwrap_or(line.len());
            (0..=longest).rev().filter_map(|end| line.get(end..)).any(then)
        }
    }
}
