//! Makes a line of a proposal, and its values, from the lines that the cases have in its place.

use std::collections::BTreeSet;

use super::value::{self, number};
use crate::judge::transcript::Transcript;
use crate::lab::generate::{Count, Generate, Value};
use crate::text;

/// More numbers than this side by side are one list, and not each a value of its own.
pub const MAX_SEPARATE_NUMBERS: usize = 3;
/// Words of a prompt that do not name what it asks for.
const PROMPT_FILLER_WORDS: &str = "enter please type input give read a an the your of is what how many much in to for me and or by";

/// A line of a case.
#[derive(Clone)]
pub struct Line {
    pub text: String,
    /// The letters of the prompt that asked for it, where that is known.
    pub prompt: String,
}

/// One case's input, without blank lines at its end.
#[derive(Clone)]
pub struct CaseLines(pub Vec<Line>);

impl CaseLines {
    pub fn of(input: &[String], run: &Transcript) -> Option<CaseLines> {
        let mut from = 0;
        let mut prompts = run.typed.iter().filter(|_| run.input_positions_known).map(|typed| {
            let piece = text::decode(&run.output[std::mem::replace(&mut from, typed.at)..typed.at])
                .to_lowercase();
            let line = piece.trim_end().rsplit('\n').next().unwrap_or_default();
            line.split(|c: char| !c.is_ascii_alphabetic())
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        });
        let line = |text: &String| Line {
            text: text.trim().into(),
            prompt: prompts.next().unwrap_or_default(),
        };
        let mut lines: Vec<Line> = input.iter().map(line).collect();
        while lines.pop_if(|line| line.text.is_empty()).is_some() {}
        // Braces would be read as the name of a value.
        (!lines.is_empty() && lines.iter().all(|it| !it.text.contains('{')))
            .then_some(CaseLines(lines))
    }
}

impl Line {
    pub fn words(&self) -> Vec<&str> {
        self.text.split_whitespace().collect()
    }
}

#[derive(Default)]
pub struct Proposal {
    pub generate: Generate,
    /// The names of its values, in the order in which they are typed.
    pub names: Vec<String>,
    /// What a value can be replaced with, if the reference does not run well on it.
    pub safer: Vec<(String, Value)>,
}

pub struct Builder<'a> {
    pub proposal: Proposal,
    /// The reference's source, in lower case.
    pub source: &'a str,
}

impl Builder<'_> {
    pub fn finish(mut self) -> Proposal {
        let Proposal { generate, safer, .. } = &mut self.proposal;
        let counts: Vec<Count> =
            generate.values.values().filter_map(|it| it.count.clone()).collect();
        let is_number = |(name, value): &(&String, &mut Value)| {
            value.min.is_some() && !counts.contains(&Count::Named(name.to_string()))
        };
        if let [(name, only)] =
            &mut generate.values.iter_mut().filter(is_number).collect::<Vec<_>>()[..]
            && let Some(wide) = value::widened(only, self.source)
        {
            safer.insert(0, (name.to_string(), std::mem::replace(only, wide)));
        }
        self.proposal
    }

    /// An unused name for a value: the prompt's first telling word, or else `usual`.
    pub fn claim_name(&mut self, prompt: &str, usual: &str) -> String {
        let mut words = prompt.split(' ').filter(|word| {
            word.len() > 1
                && word.chars().all(|c| c.is_ascii_alphabetic())
                && !PROMPT_FILLER_WORDS.split(' ').any(|it| it == *word)
        });
        let stem = words.next().unwrap_or(usual);
        let names =
            (1..).map(|nth| if nth == 1 { stem.to_string() } else { format!("{stem}{nth}") });
        let name =
            names.into_iter().find(|it| !self.proposal.names.contains(it)).unwrap_or_default();
        self.proposal.names.push(name.clone());
        name
    }

    /// Adds the first of `values` and gives its `{name}`. The rest are its safer replacements.
    /// `list` is the count and separator, if the value is a list.
    pub fn add(&mut self, name: &str, values: Vec<Value>, list: Option<(Count, &str)>) -> String {
        let listed = |value: Value| match &list {
            Some((count, separator)) => Value {
                count: Some(count.clone()),
                separator: (*separator != " ").then(|| separator.to_string()),
                ..value
            },
            None => value,
        };
        let mut values = values.into_iter().map(listed);
        self.proposal.generate.values.extend(values.next().map(|it| (name.to_string(), it)));
        self.proposal.safer.extend(values.map(|it| (name.to_string(), it)));
        format!("{{{name}}}")
    }

    pub fn value(&mut self, prompt: &str, texts: &[&str], list: Option<(Count, &str)>) -> String {
        let is_numeric = texts.iter().all(|it| number(it).is_some());
        let name = self.claim_name(prompt, if is_numeric { "number" } else { "word" });
        self.add(&name, value::of(texts, self.source), list)
    }

    /// A date or a time is several numbers, with the same marks between them in every case.
    fn word(&mut self, prompt: &str, texts: &[&str]) -> String {
        let marks = |text: &str| text.matches(['/', ':', '-']).collect::<String>();
        let fields: Vec<Vec<&str>> =
            texts.iter().map(|it| it.split(['/', ':', '-']).collect()).collect();
        let is_field = |it: &&str| number(it).is_some();
        if marks(texts[0]).is_empty()
            || texts.iter().any(|it| marks(it) != marks(texts[0]))
            || !fields.iter().flatten().all(is_field)
        {
            return self.value(prompt, texts, None);
        }
        let ends =
            marks(texts[0]).chars().map(String::from).chain([String::new()]).collect::<Vec<_>>();
        let field = |(at, end): (usize, String)| {
            self.value(prompt, &fields.iter().map(|it| it[at]).collect::<Vec<_>>(), None) + &end
        };
        ends.into_iter().enumerate().map(field).collect()
    }

    /// Adds the value that counts a list's items, from the cases' lengths, and gives its name.
    pub fn length(&mut self, lengths: impl Iterator<Item = usize>) -> String {
        let lengths: BTreeSet<usize> = lengths.collect();
        let (fewest, most) =
            (lengths.first().copied().unwrap_or(1), lengths.last().copied().unwrap_or(1));
        let range = |min: usize| Value {
            min: Some(min as f64),
            max: Some(most as f64),
            ..Value::default()
        };
        let least = if fewest == most { fewest.min(1) } else { fewest };
        let name = self.claim_name("", "n");
        self.add(
            &name,
            [least]
                .into_iter()
                .chain(lengths.into_iter().find(|&it| it > least))
                .map(range)
                .collect(),
            None,
        );
        name
    }

    /// The template for lines that stand in the same place in each case. `given` is the index and
    /// value name of a word that is already known to be a list's count.
    pub fn line(&mut self, lines: &[&Line], given: Option<(usize, &str)>) -> String {
        let (words, prompt): (Vec<Vec<&str>>, _) =
            (lines.iter().map(|it| it.words()).collect(), &lines[0].prompt);
        let (width, all) = (words[0].len(), words.concat());
        let is_numeric = all.iter().all(|it| number(it).is_some());
        let is_even = words.iter().all(|it| it.len() == width);
        let is_sentence = width > 2 && all.iter().all(|it| number(it).is_none());
        if given.is_none()
            && is_numeric
            && width > 1
            && words
                .iter()
                .all(|it| it.first().is_some_and(|first| *first == (it.len() - 1).to_string()))
            && !is_even
        {
            let count = self.length(words.iter().map(|it| it.len() - 1));
            let items: Vec<&str> = words.iter().flat_map(|it| &it[1..]).copied().collect();
            format!(
                "{{{count}}} {}",
                self.value(prompt, &items, Some((Count::Named(count.clone()), " ")))
            )
        } else if given.is_none() && is_numeric && (!is_even || width > MAX_SEPARATE_NUMBERS) {
            let count = match is_even {
                true => Count::Fixed(width as u32),
                false => Count::Named(self.length(words.iter().map(Vec::len))),
            };
            self.value(prompt, &all, Some((count, " ")))
        } else if given.is_none() && (!is_even || is_sentence) {
            self.value(prompt, &lines.iter().map(|it| &*it.text).collect::<Vec<_>>(), None)
        } else {
            let word = |at: usize| {
                let texts: Vec<&str> = words.iter().filter_map(|it| it.get(at)).copied().collect();
                match given {
                    Some((given, name)) if given == at => format!("{{{name}}}"),
                    _ if texts.len() > 2 && texts.iter().all(|it| *it == texts[0]) => {
                        texts[0].into()
                    }
                    _ => self.word(if width > 1 { "" } else { prompt }, &texts),
                }
            };
            (0..width).map(word).collect::<Vec<_>>().join(" ")
        }
    }
}
