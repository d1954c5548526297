//! The report for a terminal of 80 columns. Colour only repeats what the words say.

use std::fmt::Write;

use crate::result::{CheckMark, Evidence, Marks, Points, Status};
use crate::text;

const WIDTH: usize = 80;
const MAX_INPUT_LINES: usize = 16;

const BOLD: &str = "1";
const RED: &str = "1;31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

struct Page {
    text: String,
    colour: bool,
}

/// The whole report, with colour codes for `anstream` to keep or drop.
pub fn render(marks: &Marks) -> String {
    report(marks, true)
}

fn report(marks: &Marks, colour: bool) -> String {
    let mut page = Page { text: String::new(), colour };
    page.score(marks);
    let with = |status| marks.checks.iter().filter(move |check| check.verdict.status == status);
    for check in with(Status::Failed) {
        let lost = match check.max_score {
            Points::ZERO => "no points".into(),
            _ if !marks.rubric.is_empty() => "see the rubric".into(),
            points => format!("{} of {points}", check.score),
        };
        page.text.push('\n');
        page.styled(RED, "", &format!("FAILED  {}  ({}, {lost})", check.id, check.kind));
        page.failure(check);
    }
    page.group("SKIPPED", YELLOW, with(Status::Skipped));
    page.group("WAITING", YELLOW, with(Status::Pending));
    page.group("PASSED", GREEN, with(Status::Passed));
    page.runs_and_notes(marks);
    text::defuse_ci_commands(&page.text)
}

/// The whole report without colour.
pub fn plain(marks: &Marks) -> String {
    report(marks, false)
}

/// One failed check, as the report explains it, without colour.
pub fn explain(check: &CheckMark) -> String {
    let mut page = Page { text: String::new(), colour: false };
    page.failure(check);
    text::defuse_ci_commands(&page.text)
}

/// A check that failed before the last save, and does again.
pub fn still_fails(check: &CheckMark) -> String {
    let mut page = Page { text: String::new(), colour: true };
    page.styled(RED, "", &format!("STILL FAILS  {}", check.id));
    page.failure(check);
    text::defuse_ci_commands(&page.text)
}

/// What the last save did. `before` is the score that it started from.
pub fn changes(before: Points, marks: &Marks, mended: &[&str], broken: &[&str]) -> String {
    let mut page = Page { text: "\n".into(), colour: true };
    let (score, most) = (marks.score, marks.max_score);
    let moved = if score == before { "still".into() } else { format!("from {before} to") };
    page.styled(BOLD, "", &format!("This save: {moved} {score} of {most} points"));
    for (style, verb, ids) in [(GREEN, "Mended", mended), (RED, "Broke", broken)] {
        if !ids.is_empty() {
            page.styled(style, "  ", &format!("{verb} {}", text::list(ids, "and")));
        }
    }
    text::defuse_ci_commands(&page.text)
}

impl Page {
    fn styled(&mut self, style: &str, indent: &str, words: &str) {
        let options =
            textwrap::Options::new(WIDTH).initial_indent(indent).subsequent_indent(indent);
        let options =
            options.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false);
        // Defuse CI commands before adding colour. A colour code would hide a leading `::` from
        // `defuse_ci_commands`, and `anstream` may drop that code later.
        let wrapped = text::defuse_ci_commands(&textwrap::fill(&text::printable(words), options));
        let _ = match self.colour && !style.is_empty() {
            true => writeln!(self.text, "\x1b[{style}m{wrapped}\x1b[0m"),
            false => writeln!(self.text, "{wrapped}"),
        };
    }

    fn say(&mut self, indent: &str, words: &str) {
        self.styled("", indent, words);
    }

    /// A line whose layout matters, so it is cut and never wrapped.
    fn quote(&mut self, margin: &str, line: &str) {
        let line = text::printable(line).replace('\t', "    ").replace('\n', " ");
        let room = WIDTH.saturating_sub(margin.len()).max(20);
        let line = if line.chars().count() > room { text::clip(&line, room - 3) } else { line };
        let _ = writeln!(self.text, "{}", format!("{margin}{line}").trim_end());
    }

    fn score(&mut self, marks: &Marks) {
        self.styled(
            BOLD,
            "",
            &format!("{}: {} of {} points", marks.title, marks.score, marks.max_score),
        );
        if marks.pending_score > Points::ZERO {
            self.say(
                "",
                &format!(
                    "{} earned, {} lost, {} waiting",
                    marks.score,
                    marks.lost_score(),
                    marks.pending_score
                ),
            );
        }
        for line in &marks.rubric {
            let score = if line.pending_score == line.max_score {
                "?".into()
            } else {
                line.score.to_string()
            };
            self.quote(&format!("  {score:>5} of {:<4}", line.max_score), &line.title);
            if !line.message.is_empty() && line.score < line.max_score {
                self.say(&" ".repeat(15), &line.message);
            }
        }
    }

    fn failure(&mut self, check: &CheckMark) {
        self.say("  ", &format!("Rule: {}", check.title));
        self.styled(BOLD, "  ", &check.verdict.message);
        if let Some(input) = check.verdict.input_to_show() {
            self.say("  ", "Input:");
            let lines: Vec<&str> = input.split('\n').collect();
            for piece in
                lines.iter().take(MAX_INPUT_LINES).flat_map(|line| textwrap::wrap(line, WIDTH - 6))
            {
                self.quote("    | ", &piece);
            }
            if lines.len() > MAX_INPUT_LINES {
                self.say(
                    "    ",
                    &format!(
                        "and {}",
                        text::count((lines.len() - MAX_INPUT_LINES) as u64, "more line")
                    ),
                );
            }
        }
        for evidence in &check.verdict.evidence {
            match evidence {
                // The input's lines get no margin bar and are not wrapped, so that they can be
                // pasted.
                Evidence::Text { caption, text } if check.verdict.input.as_ref() == Some(text) => {
                    self.say("  ", &format!("{caption}:"));
                    self.text += &textwrap::indent(&text::printable(&format!("{text}\n")), "    ");
                }
                _ => self.evidence(evidence),
            }
        }
        if let Some(explanation) = &check.explanation {
            self.say("  ", &format!("From your marker: {explanation}"));
        }
        if let Some(hint) = &check.hint {
            self.say("  ", &format!("Hint: {hint}"));
        }
        if let Some(replay) = &check.replay {
            // On one line however long, so that it can be copied.
            let _ = writeln!(
                self.text,
                "  See this run again:\n    {}",
                text::printable(replay).replace('\n', "␊")
            );
        }
    }

    fn evidence(&mut self, evidence: &Evidence) {
        match evidence {
            Evidence::Difference { expected, printed } => {
                self.difference(expected.as_deref(), printed.as_deref())
            }
            Evidence::Transcript { caption, lines } => {
                self.say("  ", &format!("{caption}:"));
                for line in lines {
                    let (printed, typed) = line.parts();
                    let typed = typed.map_or(String::new(), |typed| format!("[typed: {typed}]"));
                    self.quote(
                        &format!("  {} {:>3} | ", if line.faulty { '>' } else { ' ' }, line.number),
                        &format!("{printed}{typed}"),
                    );
                }
            }
            Evidence::Source { file, line, column, text, note } => {
                self.say("  ", &format!("{file}:{line}: {note}"));
                let indent = text.chars().take_while(|c| c.is_whitespace()).count();
                let skipped = indent.max(column.saturating_sub(50));
                self.quote(
                    &format!("    {line:>3} | "),
                    &text.chars().skip(skipped).collect::<String>(),
                );
                if *column > skipped {
                    self.quote(
                        &format!("    {:width$} | ", "", width = line.to_string().len().max(3)),
                        &format!("{:>1$}", "^", column - skipped),
                    );
                }
            }
            Evidence::Text { caption, text } => {
                self.say("  ", &format!("{caption}:"));
                // A compiler's sentence runs on past the edge, and its end is what matters.
                for piece in text.lines().flat_map(|line| textwrap::wrap(line, WIDTH - 6)) {
                    self.quote("    | ", &piece);
                }
            }
            Evidence::Cards { hands } => {
                let width =
                    hands.iter().map(|hand| hand.label.chars().count()).max().unwrap_or(0).min(40)
                        + 1;
                for hand in hands {
                    let cards = if hand.cards.is_empty() {
                        "(no cards)".into()
                    } else {
                        hand.cards.join(" ")
                    };
                    let labels = [text::printable(&format!("{}:", hand.label))]
                        .into_iter()
                        .chain(std::iter::repeat(String::new()));
                    for (label, row) in labels.zip(textwrap::wrap(&cards, WIDTH - width - 6)) {
                        self.quote(&format!("    {label:width$} "), &row);
                    }
                }
            }
        }
    }

    /// Both lines around their first difference, with white space drawn where it matters.
    fn difference(&mut self, expected: Option<&str>, printed: Option<&str>) {
        const MAX_SHOWN_CHARACTERS: usize = 60;
        let sides =
            [expected, printed].map(|side| side.map(|text| text.chars().collect::<Vec<char>>()));
        let [want, got] = sides.each_ref().map(|side| side.as_deref().unwrap_or_default());
        let at = want.iter().zip(got).take_while(|(a, b)| a == b).count();
        let is_blank = |side: &[char]| side.get(at).is_some_and(|c| c.is_whitespace());
        let draws_spaces = is_blank(want) || is_blank(got);
        let from = if want.len().max(got.len()) > MAX_SHOWN_CHARACTERS {
            at.saturating_sub(MAX_SHOWN_CHARACTERS / 2)
        } else {
            0
        };
        let draw = |side: &[char]| {
            let visible = side.iter().map(|&c| match c {
                ' ' if draws_spaces => "·".into(),
                '\t' => "→".into(),
                _ if c != ' ' && c.is_whitespace() && !c.is_control() => {
                    format!("<U+{:04X}>", c as u32)
                }
                _ => text::printable(&c.to_string()),
            });
            format!(
                "{}{}",
                if from > 0 { "..." } else { "" },
                visible.skip(from).collect::<String>()
            )
        };
        for (label, side) in ["    expected  ", "    printed   "].into_iter().zip(&sides) {
            let shown = side
                .as_deref()
                .map(|side| if side.is_empty() { "(an empty line)".into() } else { draw(side) });
            self.quote(label, shown.as_deref().unwrap_or("(nothing)"));
        }
        if expected.is_some() && printed.is_some() {
            let legend = if draws_spaces { "  (· is a space)" } else { "" };
            self.quote(
                &" ".repeat(14 + draw(&want[..at]).chars().count().min(MAX_SHOWN_CHARACTERS)),
                &format!("^{legend}"),
            );
        }
    }

    /// Lists checks by id alone, grouped by exercise and message.
    fn group<'a>(
        &mut self,
        heading: &str,
        style: &str,
        checks: impl Iterator<Item = &'a CheckMark>,
    ) {
        let mut groups: Vec<(&str, &str, Vec<&str>)> = Vec::new();
        for check in checks {
            let (exercise, id) = check.id.split_once('/').unwrap_or(("", &check.id));
            match groups
                .iter_mut()
                .find(|group| (group.0, group.1) == (exercise, &check.verdict.message))
            {
                Some(group) => group.2.push(id),
                None => groups.push((exercise, &check.verdict.message, vec![id])),
            }
        }
        if !groups.is_empty() {
            self.text.push('\n');
            self.styled(style, "", heading);
        }
        for (exercise, message, ids) in groups {
            self.say("  ", &format!("{exercise}: {}", ids.join(", ")));
            if !message.is_empty() {
                self.say("    ", message);
            }
        }
    }

    fn runs_and_notes(&mut self, marks: &Marks) {
        self.text.push('\n');
        for exercise in marks.exercises.iter().filter(|exercise| exercise.runs > 0) {
            let reached = exercise
                .situations
                .iter()
                .map(|(name, &runs)| format!("{name} in {}", text::thousands(runs)));
            let reached = if exercise.situations.is_empty() {
                String::new()
            } else {
                format!(", reaching {}", text::list(reached, "and"))
            };
            let name = exercise.files.first().unwrap_or(&exercise.name);
            self.say("", &format!("{name}: {}{reached}.", text::count(exercise.runs, "run")));
        }
        let is_said = |remark: &&String| {
            marks.checks.iter().any(|check| {
                !check.verdict.message.is_empty()
                    && (remark.ends_with(&check.verdict.message)
                        || check.verdict.message.contains(*remark))
            })
        };
        for note in marks.notes.iter().chain(&marks.attention).filter(|remark| !is_said(remark)) {
            self.say("", &format!("Note: {note}"));
        }
        match marks.environment.confinement.as_str() {
            "none" if marks.runs > 0 && cfg!(windows) => self.say(
                "",
                "Note: The program was not confined. It ran with time, memory and output limits only.",
            ),
            "none" if marks.runs > 0 => self.say(
                "",
                "Note: The program was not confined. It ran with time and output limits only.",
            ),
            "user" => {
                self.say("", "Note: The program was confined only by running as another user.")
            }
            _ => {}
        }
        self.text.truncate(self.text.trim_end().len());
        self.text.push('\n');
    }
}
