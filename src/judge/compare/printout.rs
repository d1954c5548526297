//! Output with its prompts picked out, since a line break after a prompt is free.

use crate::judge::transcript::{Line, Transcript, plain};
use crate::text;

/// Words that make a line a request. The first four do so even where the program did not wait.
const ASKING_WORDS: [&str; 12] = [
    "enter", "please", "choose", "select", "type", "input", "give", "press", "guess", "what",
    "which", "how",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Printout {
    pub text: String,
    /// Where each prompt ends in `text`, in order.
    pub prompts: Vec<usize>,
    /// Where text was typed, and how many lines of it.
    pub(super) typed: Vec<(usize, usize)>,
}

/// A line, or the part of one that a prompt ends or that follows a prompt.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    /// Its line in the transcript.
    pub number: usize,
    pub is_prompt: bool,
    pub ends_line: bool,
    pub before_typing: bool,
}

impl<'a> Piece<'a> {
    pub fn line(&self) -> Line<'a> {
        Line { number: self.number, text: plain(self.text), before_input: self.is_prompt }
    }
}

impl Printout {
    pub fn new(text: &str, prompts: &[usize]) -> Printout {
        Printout { text: text.into(), prompts: prompts.into(), typed: Vec::new() }
    }

    /// Whatever a reference leaves unfinished when it waits is meant as a prompt.
    pub fn of_reference(run: &Transcript) -> Printout {
        Printout::of(run, true)
    }

    /// Stricter than [`Self::of_reference`] about what is a prompt: a student's unfinished line may
    /// be a result that lacks its line break.
    pub(super) fn of_student(run: &Transcript) -> Printout {
        Printout::of(run, false)
    }

    fn of(run: &Transcript, is_reference: bool) -> Printout {
        let typed = run.typed.iter().map(|typed| (typed.at, typed.text.split('\n').count()));
        let (mut printout, mut from) = (Printout::default(), 0);
        let mut opening: Option<String> = None;
        let text_of = |bytes| text::decode(bytes).replace("\r\n", "\n");
        for (at, lines) in typed.chain(run.input_ended_at.map(|at| (at, 0))) {
            let at = at.clamp(from, run.output.len());
            let piece = text_of(&run.output[std::mem::replace(&mut from, at)..at]);
            let ink = piece.trim_end();
            let (last, gap) = (ink.rsplit('\n').next().unwrap_or(ink), &piece[ink.len()..]);
            let opening = opening.get_or_insert_with(|| without_digits(last));
            let is_open = !gap.contains('\n');
            let is_label = last.contains(char::is_alphabetic) && (is_reference || !gap.is_empty());
            // A program that printed nothing before its first read is not one that prompts.
            let is_prompt = ends_like_prompt(last)
                || (!opening.is_empty()
                    && (without_digits(last) == *opening
                        || last.ends_with([')', ']', '=', '$', '#'])
                        || has_word(last, &ASKING_WORDS)
                        || (is_open && is_label)));
            if is_prompt && run.input_positions_known {
                let length = if is_open { piece.len() } else { ink.len() };
                printout.prompts.push(printout.text.len() + length);
            }
            printout.text += &piece;
            printout.typed.push((printout.text.len(), lines));
        }
        printout.text += &text_of(&run.output[from..]);
        printout
    }

    /// The lines as they would be in a file.
    pub(super) fn piped(&self) -> Vec<Piece<'_>> {
        self.cut_at(&[])
    }

    /// The lines, cut after each prompt.
    pub(super) fn pieces(&self) -> Vec<Piece<'_>> {
        self.cut_at(&self.prompts)
    }

    fn cut_at(&self, prompts: &[usize]) -> Vec<Piece<'_>> {
        let prompts = prompts.iter().copied().filter(|&at| self.text.is_char_boundary(at));
        let (mut prompts, mut typed) = (prompts.peekable(), self.typed.iter().peekable());
        let first_typed = self.typed.first().map_or(0, |(at, _)| *at);
        let (mut pieces, mut start, mut number) = (Vec::new(), 0, 1);
        for line in self.text.split_inclusive('\n') {
            let (ink_end, end) = (start + line.trim_end().len(), start + line.len());
            let last_place = end - usize::from(line.ends_with('\n'));
            while start < end {
                while let Some((_, lines)) = typed.next_if(|(at, _)| *at <= start) {
                    number += lines;
                }
                let prompt = prompts.next_if(|&at| at <= last_place);
                let cut = prompt.filter(|&at| start < at && at < ink_end).unwrap_or(end);
                pieces.push(Piece {
                    text: self.text[start..cut].trim_end(),
                    number,
                    is_prompt: prompt.is_some(),
                    ends_line: cut == end,
                    before_typing: start < first_typed,
                });
                start = cut;
            }
            number += 1;
        }
        pieces
    }
}

pub(super) fn ends_like_prompt(text: &str) -> bool {
    text.ends_with([':', '?', '>', '：', '？'])
}

/// Whether a line is plainly a prompt, wherever it stands. Two prompts share one wait when both
/// answers are typed on one line.
pub(super) fn is_request(text: &str) -> bool {
    ends_like_prompt(text) && (text.ends_with('?') || has_word(text, &ASKING_WORDS[..4]))
}

/// What "Mark 1:" and "Mark 2:" have in common.
pub(super) fn without_digits(text: &str) -> String {
    text.trim().replace(|c: char| c.is_ascii_digit(), "")
}

fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_alphabetic())
        .any(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
}
