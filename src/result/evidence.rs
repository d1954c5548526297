//! What a report shows beneath a failed check. All of it may hold a student's text, unescaped.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Evidence {
    /// The first line that differs. `None` is a line that is not there.
    Difference { expected: Option<String>, printed: Option<String> },
    /// Part of a run, as it would look in a terminal.
    Transcript { caption: String, lines: Vec<ShownLine> },
    /// A place in the student's own file. `line` and `column` count from 1, in characters;
    /// `column` 0 means the whole line.
    Source { file: String, line: usize, column: usize, text: String, note: String },
    /// Text whose layout matters: a compiler's message, standard error, code to paste.
    Text { caption: String, text: String },
    /// Rows of playing cards.
    Cards { hands: Vec<Hand> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownLine {
    /// Counts from 1.
    pub number: usize,
    pub text: String,
    /// The characters from this one on, counted from 0, were typed and not printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed_from: Option<usize>,
    /// The line on which the fault shows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub faulty: bool,
}

impl ShownLine {
    /// What was printed, and what was typed after it.
    pub fn parts(&self) -> (&str, Option<&str>) {
        let Some(from) = self.typed_from else { return (&self.text, None) };
        let at = self.text.char_indices().nth(from).map_or(self.text.len(), |(at, _)| at);
        (&self.text[..at], Some(&self.text[at..]))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hand {
    pub label: String,
    /// Each card is its rank (`1` to `9`, `T`, `J`, `Q`, `K`, `A`), then its suit (`C`, `D`, `H`,
    /// `S`) if the game has suits.
    pub cards: Vec<String>,
}
