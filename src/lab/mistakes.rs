//! Reads `lab.toml`, and gathers all of its author's mistakes, each with its line.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::spec::{FORMAT, Spec};
use crate::error::{Error, Result};
use crate::text;

const MAX_MISTAKES: usize = 50;

pub struct Mistakes {
    file: String,
    text: String,
    found: BTreeSet<(Option<usize>, String)>,
    /// Keys that could not be read. What follows from their absence is not reported again.
    dropped: BTreeSet<String>,
}

impl Mistakes {
    pub fn new(file: String, text: String) -> Mistakes {
        Mistakes { file, text, found: BTreeSet::new(), dropped: BTreeSet::new() }
    }

    /// Reads as much as it can. serde stops at the first bad key, so each is taken out in turn.
    pub fn parse(&mut self) -> Option<Spec> {
        let text = self.text.clone();
        let (mut table, errors) = DeTable::parse_recoverable(&text);
        for error in &errors {
            self.found.insert((error.span().map(|span| self.line(span)), error.message().into()));
        }
        if let Some(DeValue::Integer(format)) = table.get_ref().get("format").map(|v| v.get_ref())
            && format.as_str() != FORMAT.to_string()
        {
            self.at("format", format!("this labcheck reads format {FORMAT}; update labcheck"));
            return None;
        }
        while errors.is_empty() && self.found.len() < MAX_MISTAKES {
            let error = match Spec::deserialize(toml::Deserializer::from(table.clone())) {
                Ok(spec) => return Some(spec),
                Err(error) => error,
            };
            let span = error.span();
            self.found.insert((span.clone().map(|span| self.line(span)), reword(error.message())));
            self.dropped.insert(remove_key_at(table.get_mut(), &span?)?);
        }
        None
    }

    /// The keys and tables at the top of the file.
    pub fn written_keys(&self) -> Vec<String> {
        let table = DeTable::parse_recoverable(&self.text).0.into_inner();
        table.keys().map(|key| key.get_ref().to_string()).collect()
    }

    fn line(&self, span: Range<usize>) -> usize {
        self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
    }

    /// Records a mistake at a path such as `check/2/needs`, or at as much of it as is written.
    pub fn at(&mut self, path: &str, message: impl Into<String>) {
        let line = DeTable::parse(&self.text).ok().and_then(|table| {
            let (mut value, mut span) = (&DeValue::Table(table.into_inner()), None);
            for key in path.split('/') {
                let next = key.parse::<usize>().map_or(value.get(key), |index| value.get(index));
                let Some(next) = next.or(value.get(key)) else { break };
                (value, span) = (next.get_ref(), Some(next.span()));
            }
            span.map(|span| self.line(span))
        });
        if !self
            .dropped
            .iter()
            .any(|dropped| format!("{path}/").starts_with(&format!("{dropped}/")))
        {
            self.found.insert((line, message.into()));
        }
    }

    pub fn finish(&self) -> Result<()> {
        if self.found.is_empty() {
            return Ok(());
        }
        let mut report =
            format!("{} has {}", self.file, text::count(self.found.len() as u64, "mistake"));
        for (line, message) in &self.found {
            report += &match line {
                Some(line) => {
                    let shown = text::clip(self.text.lines().nth(line - 1).unwrap_or(""), 100);
                    format!("\n\n{}:{line}: {message}\n{line:>5} | {shown}", self.file)
                }
                None => format!("\n\n{}: {message}", self.file),
            };
        }
        Err(Error::Lab(report))
    }
}

/// serde's "unknown field `x`, expected one of `a`, `b`", in an author's words.
fn reword(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let noun = match message.split('`').next() {
        Some("unknown field ") => "key",
        Some("unknown variant ") => "value",
        _ => {
            return message.replace("missing field", "missing key").replace("a sequence", "a list");
        }
    };
    let word = quoted.next().unwrap_or_default();
    match text::did_you_mean(word, quoted.clone()) {
        hint if hint.is_empty() => {
            format!("unknown {noun} `{word}`; use {}", text::list(quoted, "or"))
        }
        hint => format!("unknown {noun} `{word}`{hint}"),
    }
}

/// Takes out the innermost key at this span, and gives its path.
fn remove_key_at(table: &mut DeTable, span: &Range<usize>) -> Option<String> {
    let holds = |outer: Range<usize>| outer.start <= span.start && span.end <= outer.end;
    let mut here = None;
    for (key, value) in table.iter_mut() {
        let mut covered = holds(key.span()) || holds(value.span());
        let inner = match value.get_mut() {
            DeValue::Table(inner) => remove_key_at(inner, span),
            DeValue::Array(items) => items.iter_mut().enumerate().find_map(|(index, item)| {
                covered |= holds(item.span());
                let DeValue::Table(inner) = item.get_mut() else { return None };
                Some(format!("{index}/{}", remove_key_at(inner, span)?))
            }),
            _ => None,
        };
        if let Some(inner) = inner {
            return Some(format!("{}/{inner}", key.get_ref()));
        }
        here = here.or(covered.then(|| key.clone()));
    }
    let key = here?;
    table.remove(&key);
    Some(key.get_ref().to_string())
}
