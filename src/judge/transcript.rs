//! What a run printed, what was typed, and how it ended.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::language::CrashSigns;
use crate::result::{Evidence, ShownLine};
use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub output: Vec<u8>,
    pub typed: Vec<Typed>,
    /// Whether each [`Typed::at`] is where the program really asked for the line.
    pub input_positions_known: bool,
    /// How many bytes of output came before the program asked for more input than there is.
    pub input_ended_at: Option<usize>,
    pub errors: String,
    pub ending: Ending,
    /// The run exited with the non-zero status that was expected of it. Its `ending` is `Normal`.
    pub ended_with_status: bool,
    /// The files that the case asks for, as far as the run left them.
    pub files: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    /// How many bytes of output came first.
    pub at: usize,
    /// One or more lines, without the last line break.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Normal,
    /// A status other than 0.
    Status(i32),
    Crash(Crash),
    Limit(Limit),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crash {
    /// The exception or signal.
    pub name: String,
    pub detail: String,
    /// The innermost file and line that are the student's own.
    pub place: Option<(String, usize)>,
    /// What it means, in a sentence for a beginner.
    pub advice: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has every limit"))]
pub enum Limit {
    CpuTime,
    WallTime,
    Output,
    Memory,
    Processes,
    Scratch,
}

/// A line of output. Text that was typed ends a line, as it does in a terminal.
#[derive(Clone, Debug, PartialEq)]
pub struct Line<'a> {
    /// The line's place in the transcript, from 1.
    pub number: usize,
    /// Without white space at its end, and with `…` and curly quotes made plain.
    pub text: Cow<'a, str>,
    /// The program asked for input straight after this line.
    pub(crate) before_input: bool,
}

impl Transcript {
    pub fn of_text(output: &str) -> Transcript {
        Transcript { output: output.into(), ..Transcript::default() }
    }

    /// Whether the run ended in any way but normally. It may then have lost the end of its last
    /// line.
    pub fn cut_off(&self) -> bool {
        self.ending != Ending::Normal
    }

    pub fn timed_out(&self) -> bool {
        matches!(self.ending, Ending::Limit(Limit::CpuTime | Limit::WallTime))
    }

    pub fn lacks_a_module(&self) -> bool {
        /// As Node, Ruby, Perl and R say it.
        const MESSAGES: [&str; 4] = [
            "Cannot find module",
            "cannot load such file",
            "in @INC",
            "there is no package called",
        ];
        match &self.ending {
            Ending::Crash(crash) => {
                CrashSigns::all().any(|signs| signs.missing_module == Some(&crash.name))
            }
            Ending::Status(_) => MESSAGES.iter().any(|message| self.errors.contains(message)),
            _ => false,
        }
    }

    /// The pieces of output between typed texts, each with the text that follows it.
    fn pieces(&self) -> impl Iterator<Item = (Cow<'_, str>, Option<&str>)> {
        let mut from = 0;
        let typed = self.typed.iter().map(Some).chain([None]);
        typed.map(move |typed| {
            let to = typed.map_or(usize::MAX, |typed| typed.at).min(self.output.len());
            let piece = text::decode(&self.output[std::mem::replace(&mut from, to)..to]);
            (piece, typed.map(|typed| typed.text.as_str()))
        })
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut lines: Vec<Line> = Vec::new();
        let mut number = 1;
        for (piece, typed) in self.pieces() {
            let line = |(index, text)| Line { number: number + index, text, before_input: false };
            match &piece {
                Cow::Borrowed(piece) => {
                    lines.extend(piece.lines().map(plain).enumerate().map(line))
                }
                Cow::Owned(piece) => {
                    let owned = piece.lines().map(|text| Cow::Owned(plain(text).into_owned()));
                    lines.extend(owned.enumerate().map(line));
                }
            }
            if let Some(typed) = typed {
                number += piece.matches('\n').count() + typed.split('\n').count();
                if let Some(last) = lines.last_mut() {
                    last.before_input = true;
                }
            }
        }
        lines
    }

    /// [`Self::lines`], without a last line that the run did not get to finish.
    pub fn whole_lines(&self) -> Vec<Line<'_>> {
        let mut lines = self.lines();
        let unfinished = self.cut_off() && !self.output.ends_with(b"\n");
        lines.pop_if(|last| unfinished && !last.before_input);
        lines
    }

    /// The run as a terminal would show it, typed text included.
    pub fn screen(&self) -> String {
        let mut screen = String::new();
        for (piece, typed) in self.pieces() {
            screen += &piece;
            if let Some(typed) = typed {
                screen += typed;
                screen.push('\n');
            }
        }
        screen
    }

    /// Each line of the screen, with how many of its characters were printed before typing began.
    fn screen_lines(&self) -> Vec<(String, Option<usize>)> {
        let (mut lines, mut open) = (Vec::new(), String::new());
        for (piece, typed) in self.pieces() {
            for part in piece.split_inclusive('\n') {
                open += part.trim_end_matches(['\r', '\n']);
                lines.extend(part.ends_with('\n').then(|| (std::mem::take(&mut open), None)));
            }
            for text in typed.into_iter().flat_map(|typed| typed.split('\n')) {
                let at = open.chars().count();
                lines.push((std::mem::take(&mut open) + text, Some(at)));
            }
        }
        lines.push((open, None));
        while lines.pop_if(|(text, typed)| text.trim().is_empty() && typed.is_none()).is_some() {}
        lines
    }

    /// A few lines for a report. They end just after the `faulty` line, or else at the last line
    /// that a referee had `seen`, or else at the end of the run. A run that hit a limit shows its
    /// start instead of its end, which depends on when it was stopped.
    pub fn excerpt(&self, faulty: Option<usize>, seen: Option<usize>) -> Option<Evidence> {
        const MAX_LINES_SHOWN: usize = 10;
        let lines = self.screen_lines();
        let (caption, last) = match (faulty, seen) {
            (Some(faulty), _) => ("The run", faulty + 1),
            (_, Some(seen)) if seen < lines.len() => ("The run, up to the fault", seen),
            _ if matches!(self.ending, Ending::Limit(_)) && seen.is_none() => {
                ("The start of the run", MAX_LINES_SHOWN)
            }
            _ => ("The end of the run", lines.len()),
        };
        let last = last.min(lines.len());
        let shown = (last.saturating_sub(MAX_LINES_SHOWN)..last).map(|index| ShownLine {
            faulty: faulty == Some(index + 1),
            ..shown_line(index, &lines[index])
        });
        (last > 0).then(|| Evidence::Transcript { caption: caption.into(), lines: shown.collect() })
    }

    /// The whole run, or the two ends of a long one.
    pub fn sample(&self, caption: String) -> Evidence {
        const LINES_AT_EACH_END: usize = 20;
        let lines = self.screen_lines();
        let is_shown =
            |&index: &usize| index < LINES_AT_EACH_END || index + LINES_AT_EACH_END >= lines.len();
        let shown = (0..lines.len()).filter(is_shown).map(|index| shown_line(index, &lines[index]));
        Evidence::Transcript { caption, lines: shown.collect() }
    }
}

fn shown_line(index: usize, (text, typed_from): &(String, Option<usize>)) -> ShownLine {
    let typed_from = typed_from.filter(|&at| at <= 240);
    ShownLine { number: index + 1, text: text::clip(text, 240), typed_from, faulty: false }
}

/// Takes out the differences that are always forgiven.
pub fn plain(line: &str) -> Cow<'_, str> {
    let line = line.trim_end();
    if line.is_ascii() {
        return Cow::Borrowed(line);
    }
    Cow::Owned(line.replace('…', "...").replace(['‘', '’'], "'").replace(['“', '”'], "\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_text_stands_where_it_was_typed() {
        let typed = [(3, "5"), (7, "6")].map(|(at, text)| Typed { at, text: text.into() });
        let run = Transcript { typed: typed.into(), ..Transcript::of_text("A: B:\r\nsum…  \n") };
        assert_eq!(run.screen(), "A: 5\nB:\r\n6\nsum…  \n");
        let lines: Vec<_> = run
            .lines()
            .into_iter()
            .map(|l| (l.number, l.text.into_owned(), l.before_input))
            .collect();
        assert_eq!(
            lines,
            [(1, "A:".into(), true), (2, "B:".into(), true), (4, "sum...".into(), false)]
        );
    }
}
