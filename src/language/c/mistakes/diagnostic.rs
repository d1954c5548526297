//! The parts of GCC's and Clang's first error that are the same in every locale: its place, its
//! option, and the names that it quotes.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::language::spot::{Spot, line_of, text_of};
use crate::submission::Source;

const TAB_WIDTH: usize = 8;

/// `kind` is the word for an error, a warning or a note.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?<file>\S.*?):(?<line>\d+):(?<column>\d+): (?<kind>[^\s:：][^:：]*)[:：](?<words>.*?)(?:\[-W(?<promoted>error[=,](?:-W)?)?(?<option>[\w+-]+)[^\[\]]*\])?\s*$";
    Regex::new(pattern).expect("a valid pattern")
});

pub struct Diagnostic<'a> {
    line: Captures<'a>,
    /// The lines after it, up to the next error.
    notes: Vec<&'a str>,
    pub option: Option<&'a str>,
    /// It is a warning that `-Werror` has made an error of.
    pub is_promoted: bool,
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|it| it == word)
}

impl<'a> Diagnostic<'a> {
    pub fn first_in(printed: &'a str) -> Option<Diagnostic<'a>> {
        let lines: Vec<&str> = printed.lines().take(1000).collect();
        let all = || lines.iter().enumerate().filter_map(|(at, it)| Some((at, LINE.captures(it)?)));
        // Warnings that stay warnings may come first.
        let promoted = all().find(|(_, line)| line.name("promoted").is_some());
        let is_promoted = promoted.is_some();
        let (at, line) = promoted.or_else(|| all().next())?;
        let next = all().find(|(other, it)| *other > at && it["kind"] == line["kind"]);
        let notes = lines[at + 1..next.map_or(lines.len(), |(at, _)| at)].into();
        let option = line.name("option").map(|it| it.as_str());
        Some(Diagnostic { line, notes, option, is_promoted })
    }

    pub fn spot(&self, source: &Source) -> Option<Spot> {
        let text = text_of(source, &self.line["file"])?;
        let (start, line) = line_of(text, self.line["line"].parse().ok()?)?;
        let column = self.line["column"].parse::<usize>().ok()?.checked_sub(1)?;
        // Clang's column counts bytes, but from version 11 GCC's counts the columns that a terminal
        // shows. Both print a `^` under the place, after a margin that ends in `| `. So if the `^`
        // is in the reported column, that column is a terminal's, and is turned into bytes.
        let caret = self.notes.iter().take(2).find_map(|it| it.split_once("| ")?.1.find('^'));
        let at = if caret == Some(column) { byte_shown_at(line, column) } else { column };
        Spot::new(source.language, text, start + at.min(line.len()))
    }

    pub fn quotes(&self, name: &str) -> bool {
        has_word(&self.line["words"], name)
    }

    /// Whether a note shows that name in a file that is not the student's, as its declaration would.
    pub fn finds_in_library(&self, name: &str, source: &Source) -> bool {
        self.notes.iter().enumerate().any(|(at, note)| {
            LINE.captures(note).is_some_and(|it| text_of(source, &it["file"]).is_none())
                && self.notes[at..].iter().take(2).any(|line| has_word(line, name))
        })
    }
}

fn byte_shown_at(line: &str, column: usize) -> usize {
    let mut shown = 0;
    for (at, sign) in line.char_indices() {
        if shown >= column {
            return at;
        }
        shown += if sign == '\t' { TAB_WIDTH - shown % TAB_WIDTH } else { 1 };
    }
    line.len()
}
