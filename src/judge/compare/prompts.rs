//! Parts prompts from the text that follows them, so that a line break after a prompt is free.

use std::collections::HashSet;

use regex_lite::Regex;

use super::printout::{Piece, ends_like_prompt, is_request, without_digits};
use super::{Comparer, lines};
use crate::judge::transcript::{Line, plain};

impl Comparer {
    /// The lines, with a prompt cut from the front of each result line that has one. That happens
    /// where the program was not seen to wait after the prompt.
    pub(super) fn without_glued_prompts<'a>(
        &self,
        pieces: &[Piece<'a>],
        waits_unseen: bool,
    ) -> Vec<Line<'a>> {
        const MAX_PROMPTS: usize = 32;
        let Some(pattern) = &self.result_lines else { return lines(pieces) };
        let after_prompt = [false].into_iter().chain(pieces.iter().map(|piece| piece.is_prompt));
        let free = |(piece, after_prompt): (&Piece<'a>, bool)| {
            let spaces = piece.text.rmatch_indices(' ').filter(|_| waits_unseen || after_prompt);
            let cuts =
                spaces.filter(|(at, _)| ends_like_prompt(&piece.text[..*at])).take(MAX_PROMPTS);
            let ends = cuts.map(|(at, _)| &piece.text[at + 1..]);
            let mut texts = [piece.text].into_iter().chain(ends);
            let text = texts.find(|text| self.is_result_line(pattern, &plain(text)));
            Piece { text: text.unwrap_or(piece.text), ..*piece }.line()
        };
        pieces.iter().zip(after_prompt).map(free).collect()
    }

    /// Three ways to pick out a run's result lines, since its own wording may get in the way:
    /// without what came before the first input, as they stand, and with prompts cut from their
    /// fronts.
    pub(super) fn result_line_candidates<'a>(
        &self,
        pattern: &Regex,
        wanted: &[Line<'a>],
        mut pieces: Vec<Piece<'a>>,
        waits_unseen: bool,
    ) -> [Vec<Line<'a>>; 3] {
        let whole = self.results(lines(&pieces));
        let unglued = self.results(self.without_glued_prompts(&pieces, waits_unseen));
        // A banner before the first prompt may look like a result, but cannot be one yet.
        pieces.retain(|piece| !piece.before_typing);
        let lines = lines(&pieces);
        // The first result may share its line with a prompt that was not flushed.
        let first_row = lines.iter().position(|line| pattern.is_match(&line.text));
        let before = first_row.unwrap_or(lines.len()).checked_sub(1).map(|index| &lines[index]);
        let shared = before.zip(wanted.first()).and_then(|(line, row)| {
            let prompt = line.text.strip_suffix(&*row.text)?;
            let last = prompt.trim_end().chars().next_back()?;
            // A word must follow a plain prompt, or "not prime" would be taken for "prime".
            let is_drawing = !row.text.starts_with(char::is_alphanumeric);
            let is_prompt = ends_like_prompt(prompt.trim_end()) || is_drawing;
            (is_prompt && !pattern.is_match(&last.to_string()))
                .then(|| Line { text: row.text.clone(), ..*line })
        });
        let mut rows = self.results(lines);
        if rows.len() < wanted.len() {
            rows.splice(..0, shared);
        }
        [rows, whole, unglued]
    }

    /// Gives both sides the same line breaks after each prompt that they share. If one side has the
    /// line `Number: Sum 5`, and the other the prompt `Number:` and then `Sum 5`, the first is
    /// split in two.
    pub(super) fn align_prompts<'a>(
        &self,
        mut wanted: Vec<Piece<'a>>,
        mut printed: Vec<Piece<'a>>,
        waits_unseen: bool,
        has_input: bool,
    ) -> (Vec<Line<'a>>, Vec<Line<'a>>) {
        let seen = wanted.iter().chain(&printed).filter(|piece| piece.is_prompt);
        let seen: HashSet<String> = seen.map(|piece| without_digits(piece.text)).collect();
        let is_prompt = |piece: &Piece| {
            let is_known = || is_request(piece.text) || seen.contains(&without_digits(piece.text));
            piece.is_prompt
                || (ends_like_prompt(piece.text) && (waits_unseen || (has_input && is_known())))
        };
        // Reversed, so that each side's next piece is its last, and can be popped or split.
        for side in [&mut wanted, &mut printed] {
            side.retain(|piece| !(self.rules.ignore_spaces && piece.text.is_empty()));
            side.reverse();
        }
        let (mut wanted_out, mut printed_out) = (Vec::new(), Vec::new());
        while let (Some(&want), Some(&got)) = (wanted.last(), printed.last()) {
            let (joined, broken, prompt) = match want.text.len() > got.text.len() {
                true => (&mut wanted, &printed, got),
                false => (&mut printed, &wanted, want),
            };
            if is_prompt(&prompt) {
                self.split_last(joined, broken);
            }
            let (Some(want), Some(got)) = (wanted.pop(), printed.pop()) else { break };
            if is_prompt(&want) || is_prompt(&got) {
                let breaks = |prompt: &Piece, rest: &[Piece]| {
                    let blanks = rest.iter().rev().take_while(|piece| piece.text.is_empty());
                    usize::from(prompt.ends_line) + blanks.count()
                };
                match (breaks(&want, &wanted), breaks(&got, &printed)) {
                    (more, fewer @ 1..) if more == fewer + 1 => drop(wanted.pop()),
                    (fewer @ 1.., more) if more == fewer + 1 => drop(printed.pop()),
                    _ => {}
                }
            }
            wanted_out.push(want);
            printed_out.push(got);
        }
        wanted_out.extend(wanted.into_iter().rev());
        printed_out.extend(printed.into_iter().rev());
        (lines(&wanted_out), lines(&printed_out))
    }

    /// Splits the last of `joined` in two if it starts with the last of `broken`.
    fn split_last(&self, joined: &mut Vec<Piece>, broken: &[Piece]) -> Option<()> {
        let (prompt, line) = (broken.last()?.text, *joined.last()?);
        let last = prompt.chars().next_back()?;
        // Spaces and numbers may be spelt at another length, but not at any length.
        let near = &line.text[..line.text.floor_char_boundary(2 * prompt.len() + 80)];
        let ends = near.match_indices(last).map(|(at, last)| line.text.split_at(at + last.len()));
        let (head, rest) = ends.take(64).find(|(head, rest)| {
            (rest.starts_with(' ') || !last.is_alphanumeric()) && self.same(head, prompt)
        })?;
        // The prompt's own trailing spaces cannot be told from the next line's indentation.
        let next = broken.iter().rev().nth(1).map_or("", |line| line.text);
        let indent = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
        let rest = &rest[indent(rest).saturating_sub(indent(next))..];
        (!rest.is_empty()).then_some(())?;
        joined.pop();
        joined.push(Piece { text: rest, ..line });
        joined.push(Piece { text: head, is_prompt: true, ends_line: false, ..line });
        Some(())
    }
}
