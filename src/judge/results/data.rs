//! Which words of a run are data, such as a text result or a name that was typed.

use std::collections::BTreeSet;

use super::drawing::Ink;
use super::meaning::normal;
use super::tokens::Token;

/// The most words in a phrase that is told from data beside it.
const MAX_LABEL_WORDS: usize = 12;

pub type WordTest<'a> = &'a dyn Fn(&str) -> bool;

pub struct DataRules<'a> {
    /// Whether a word is data wherever it stands.
    pub is_word: WordTest<'a>,
    /// See [`super::tokens::tokens`].
    pub is_code: WordTest<'a>,
    /// Sequences of words that are data where they stand together, even if each alone is wording.
    /// Of two that overlap, the earlier in this list is taken.
    pub passages: &'a [Vec<String>],
    /// A test and the keys of some phrases. A word that passes the test is data too, except inside
    /// one of those phrases.
    pub labels: Option<(WordTest<'a>, &'a BTreeSet<String>)>,
    /// A punctuation mark that stands alone at the end of a row is a value.
    pub has_marks: bool,
    /// Rows that are drawn with this ink have neither values nor phrases.
    pub ink: Option<&'a Ink>,
    /// Even one word on a row of its own is the heading of the rows below.
    pub has_short_headings: bool,
}

impl Default for DataRules<'_> {
    /// Every word is data.
    fn default() -> Self {
        let all = &|_: &str| true;
        DataRules {
            is_word: all,
            is_code: all,
            passages: &[],
            labels: None,
            ink: None,
            has_marks: false,
            has_short_headings: false,
        }
    }
}

impl DataRules<'_> {
    /// For each token, whether it is data.
    pub fn classify(&self, line: &str, tokens: &[Token]) -> Vec<bool> {
        let text = |token: &Token| &line[token.span.clone()];
        let is_data = |token: &Token| token.number.is_some() || (self.is_word)(text(token));
        let mut data: Vec<bool> = tokens.iter().map(is_data).collect();
        let mut is_taken = vec![false; if self.passages.is_empty() { 0 } else { tokens.len() }];
        for passage in self.passages {
            for (at, window) in tokens.windows(passage.len()).enumerate() {
                let is_it = window
                    .iter()
                    .zip(passage)
                    .all(|(it, word)| text(it).eq_ignore_ascii_case(word));
                let is_parted = |pair: &[Token]| {
                    line[pair[0].span.end..pair[1].span.start].contains(['"', ':', '=', '>'])
                };
                let all = at..at + passage.len();
                if is_it
                    && !window.windows(2).any(is_parted)
                    && !is_taken[all.clone()].contains(&true)
                {
                    data[all.clone()].fill(true);
                    is_taken[all].fill(true);
                }
            }
        }
        let Some((may_be_data, labels)) = self.labels else { return data };
        let mut at = 0;
        while at < tokens.len() {
            let words = (at..tokens.len()).take(MAX_LABEL_WORDS).take_while(|&it| !data[it]);
            let words: Vec<String> = words.map(|it| normal(text(&tokens[it]))).collect();
            let label =
                (1..=words.len()).rfind(|&length| labels.contains(&words[..length].join(" ")));
            data[at] |= label.is_none() && may_be_data(text(&tokens[at]));
            at += label.unwrap_or(1);
        }
        data
    }
}
