//! Marks the text around a result, one kind of line at a time, whatever the result is.

mod align;
mod template;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::align::{Outline, Step};
use self::template::Template;
use super::referee::{Fault, Observations};
use super::transcript::{Line, Transcript};
use crate::result::Evidence;
use crate::text;

/// The lines that the handout shows, in order. Blank lines are free.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Wording {
    pub lines: Vec<WordingLine>,
    /// For each `{name}` in a line, the characters that it may be made of.
    pub values: BTreeMap<String, String>,
    /// The check that any other text fails. Without one, other text is free.
    pub other: Option<String>,
    /// Indentation is free.
    pub ignore_indentation: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WordingLine {
    /// The line. `{name}` is one of the values, and `{input}` the first line that was typed.
    pub text: String,
    /// The check that this line belongs to. A line without one is not marked for wording.
    pub check: Option<String>,
    /// The program reads input after this text, so a line break after it is free.
    pub prompt: bool,
    /// In place of `text`: lines that come any number of times, or not at all.
    pub repeat: Vec<WordingLine>,
}

/// Longer output is marked on its start alone, which bounds the work of aligning it.
const MAX_LINES: usize = 2000;

pub struct WordingJudge {
    outline: Outline,
    other: Option<String>,
    ignore_indentation: bool,
}

impl WordingJudge {
    pub fn new(wording: &Wording) -> Result<WordingJudge, String> {
        let mut outline = Outline::default();
        for line in &wording.lines {
            let repeats = !line.repeat.is_empty();
            let group = if repeats { &line.repeat[..] } else { std::slice::from_ref(line) };
            let templates = group.iter().map(|line| Template::new(line, &wording.values));
            outline.push(templates.collect::<Result<_, _>>()?, repeats);
        }
        let (other, ignore_indentation) = (wording.other.clone(), wording.ignore_indentation);
        Ok(WordingJudge { outline, other, ignore_indentation })
    }

    /// The ids of the checks that this judge decides.
    pub fn checks(&self) -> impl Iterator<Item = &str> {
        let of_lines = self.outline.templates().iter().map(|template| &template.check);
        of_lines.chain([&self.other]).flatten().map(String::as_str)
    }

    /// What follows a prompt on this line of a saved transcript, if it starts with one.
    pub fn typed_after_prompt<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.prompts().find_map(|(prompt, _)| line.strip_prefix(prompt)).map(str::trim)
    }

    /// Each prompt's text, with the text of the line after it.
    fn prompts(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let templates = self.outline.templates();
        templates.iter().enumerate().filter(|(_, template)| template.prompt).filter_map(
            |(at, t)| Some((t.literal()?, templates.get(at + 1).and_then(Template::literal))),
        )
    }

    /// `unfinished` runs are not blamed for the lines that they never got to.
    pub fn judge(&self, run: &Transcript, unfinished: bool, said: &mut Observations) {
        let input = run.typed.first().map_or("", |typed| typed.text.trim_end());
        let mut lines = Vec::new();
        for line in run.whole_lines().into_iter().filter(|line| !line.text.is_empty()) {
            self.split_after_prompt(line, &mut lines);
        }
        let unfinished = unfinished || lines.len() > MAX_LINES;
        lines.truncate(MAX_LINES);
        let indentation = |c: char| self.ignore_indentation && c.is_whitespace();
        let texts: Vec<&str> =
            lines.iter().map(|l| l.text.trim_start_matches(indentation)).collect();

        let mut next_line = 0;
        for step in self.outline.align(&texts, input, unfinished) {
            let template = step.template().map(|index| &self.outline.templates()[index]);
            let check = template.map_or(&self.other, |template| &template.check);
            let here = lines.get(next_line).map(|line| (line.number, texts[next_line]));
            next_line += usize::from(!matches!(step, Step::Missing(_)));
            match check {
                Some(check) if matches!(step, Step::Same(_)) => said.pass(check),
                Some(check) if said.faults.iter().all(|fault| fault.check != *check) => {
                    said.fault(describe(check, step, template, here, input));
                }
                _ => {}
            }
        }
        if let Some(other) = self.other.as_ref().filter(|_| !lines.is_empty()) {
            said.pass(other);
        }
    }

    /// Where the place of typing is unknown, a prompt and the line after it arrive as one.
    fn split_after_prompt<'a>(&self, line: Line<'a>, lines: &mut Vec<Line<'a>>) {
        let halves = self.prompts().filter(|_| !line.before_input).find_map(|(prompt, next)| {
            let rest = line.text.strip_prefix(prompt).map(|r| r.strip_prefix(' ').unwrap_or(r));
            let by_next = || Some((line.text.strip_suffix(next?)?.trim_end(), next?));
            rest.map(|rest| (prompt, rest)).or_else(by_next)
        });
        match halves.filter(|(head, rest)| !head.trim().is_empty() && !rest.is_empty()) {
            Some((head, rest)) => {
                lines.extend([head, rest].map(|t| Line { text: t.to_string().into(), ..line }));
            }
            None => lines.push(line),
        }
    }
}

fn describe(
    check: &str,
    step: Step,
    template: Option<&Template>,
    here: Option<(usize, &str)>,
    input: &str,
) -> Fault {
    let printed = here.map(|(_, text)| text).filter(|_| !matches!(step, Step::Missing(_)));
    let expected = template.map(|template| template.filled(printed.unwrap_or(""), input));
    let (cause, message) = match (step, here) {
        (Step::Extra, _) => ("Text that the handout does not have", "the handout has no such line"),
        (Step::Missing(_), Some(_)) => ("A line is missing", "a line is missing before this one"),
        (Step::Missing(_), None) => ("A line is missing", "a line is missing at the end"),
        _ => ("A line is worded differently", "this line is not worded as in the handout"),
    };
    let printed = printed.map(|text| text::clip(text, 400));
    let evidence = vec![Evidence::Difference { expected, printed }];
    Fault { line: here.map(|(number, _)| number), evidence, ..Fault::new(check, cause, message) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(output: &str, unfinished: bool) -> Vec<String> {
        let wording = r#"
            other = "other"
            values = { n = "0123456789" }
            lines = [
                { check = "prompt", text = "How many?", prompt = true },
                { check = "heading", text = "Rolling now:" },
                { repeat = [{ check = "banner", text = "Next roll" }, { check = "roll", text = "Got {n}!" }] },
                { check = "bye", text = "Good bye" },
            ]"#;
        let judge = WordingJudge::new(&toml::from_str(wording).unwrap()).unwrap();
        let mut said = Observations::default();
        judge.judge(&Transcript::of_text(&output.replace('/', "\n")), unfinished, &mut said);
        said.faults.into_iter().map(|fault| fault.check).collect()
    }

    #[test]
    fn each_difference_costs_only_its_own_kind_of_line() {
        let right = "How many? Rolling now:/Next roll/Got 1!//Next roll/Got 22!/Good bye";
        assert_eq!(failed(right, false), [""; 0]);
        for (from, to, check) in [
            ("How many?", "Count:", "prompt"),
            ("Got", "got", "roll"),
            ("//Next roll", "", "banner"),
            ("/Good bye", "", "bye"),
            ("Got 1!", "Got 1!/debug", "other"),
        ] {
            assert_eq!(failed(&right.replace(from, to), false), [check]);
        }
    }

    #[test]
    fn lines_that_a_crash_cut_off_cost_nothing() {
        assert_eq!(failed("How many?/Rolling now:/Next roll", true), [""; 0]);
    }
}
