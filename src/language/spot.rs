//! The place of a compiler's error in a syntax tree, for the errors that come with no code.
//!
//! A syntax error is identified by trying its repair: if the lines around the place do not parse,
//! and do with a `;` put in, then a `;` is missing.

use std::ops::Range;

use super::Language;
use crate::judge::source::syntax::{Node, Syntax};
use crate::submission::Source;
use crate::text;

pub struct Spot {
    language: Language,
    pub syntax: Syntax,
    /// The error's offset in bytes, which may be the length of the text.
    pub at: usize,
}

/// The text of the student's file that a compiler names in this way.
pub fn text_of<'a>(source: &'a Source, named: &str) -> Option<&'a str> {
    let named = named.replace('\\', "/");
    let files = || source.files.iter().chain(&source.others);
    let exact = files().find(|(path, _)| *path == named.trim_start_matches("./"));
    let alike = || files().find(|(path, _)| text::file_name(path) == text::file_name(&named));
    exact.or_else(alike).map(|(_, text)| text.as_str())
}

/// Where a line starts, and its text. Lines count from 1.
pub fn line_of(text: &str, number: usize) -> Option<(usize, &str)> {
    let start = text.split_inclusive('\n').take(number.checked_sub(1)?).map(str::len).sum();
    Some((start, text[start..].lines().next().unwrap_or_default()))
}

fn has_error(syntax: &Syntax, bytes: &Range<usize>) -> bool {
    // The parser makes up an empty token for one that it misses.
    let is_error = |node: &Node| node.kind() == "ERROR" || node.bytes().is_empty();
    let touches = |node: Node| node.start() <= bytes.end && bytes.start <= node.bytes().end;
    syntax.nodes().filter(is_error).any(touches)
}

impl Spot {
    pub fn new(language: Language, text: &str, at: usize) -> Option<Spot> {
        let syntax = Syntax::parse(language, text.into()).ok()??;
        text.is_char_boundary(at).then_some(Spot { language, syntax, at })
    }

    pub fn tokens(&self) -> impl Iterator<Item = Node<'_>> {
        let is_token = |node: &Node| node.children().next().is_none() && !node.bytes().is_empty();
        self.syntax.nodes().filter(is_token)
    }

    /// The token at the place, or the first after it.
    pub fn token(&self) -> Option<Node<'_>> {
        self.tokens().find(|token| token.bytes().end > self.at)
    }

    pub fn before(&self) -> Option<Node<'_>> {
        self.tokens().take_while(|token| token.bytes().end <= self.at).last()
    }

    pub fn after(&self) -> Option<Node<'_>> {
        self.tokens().filter(|token| token.bytes().end > self.at).nth(1)
    }

    /// The text from the place to the end of its line.
    pub fn rest(&self) -> &str {
        self.syntax.text[self.at..].lines().next().unwrap_or_default()
    }

    /// From the start of the line with the token before, to the end of the place's own line.
    fn surroundings(&self) -> Range<usize> {
        let start = self.before().map_or(0, |it| self.syntax.line_at(it.start()).1.start);
        start..self.at + self.rest().len()
    }

    pub fn parses(&self) -> bool {
        !has_error(&self.syntax, &self.surroundings())
    }

    /// Whether the lines around the place parse only once these bytes are replaced.
    pub fn is_mended_by(&self, bytes: Range<usize>, new: &str) -> bool {
        let (mut text, around) = (self.syntax.text.clone(), self.surroundings());
        let end = (around.end + new.len()).saturating_sub(bytes.len());
        text.replace_range(bytes, new);
        let mended = || Syntax::parse(self.language, text).ok().flatten();
        !self.parses() && mended().is_some_and(|it| !has_error(&it, &(around.start..end)))
    }

    /// The gaps before and after the token at the place, where a sign may be missing. Both are
    /// needed: compilers point at the token after a gap, at the gap, or at the token before it.
    fn gaps(&self) -> impl Iterator<Item = Range<usize>> {
        let gap = |(left, right): (Option<Node>, Option<Node>)| {
            Some(left?.bytes().end..right.map_or(self.syntax.text.len(), Node::start))
        };
        [(self.before(), self.token()), (self.token(), self.after())].into_iter().filter_map(gap)
    }

    /// Whether inserting this sign beside the place makes the lines around it parse.
    pub fn lacks(&self, sign: &str) -> bool {
        self.gaps().any(|gap| self.is_mended_by(gap.start..gap.start, sign))
    }

    /// Only at the end of a line or a block, since a `;` makes much else parse too.
    pub fn lacks_semicolon(&self) -> bool {
        let text = &self.syntax.text;
        let mut ends = self
            .gaps()
            .filter(|gap| text[gap.clone()].contains('\n') || text[gap.end..].starts_with('}'));
        ends.any(|gap| self.is_mended_by(gap.start..gap.start, ";"))
    }

    /// How many more of the first bracket than of the second there are before a byte.
    pub fn depth(&self, [open, close]: [&str; 2], end: usize) -> isize {
        let step = |it: Node| isize::from(it.kind() == open) - isize::from(it.kind() == close);
        self.tokens().take_while(|token| token.start() < end).map(step).sum()
    }
}
