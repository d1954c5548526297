//! A failing run as a verdict: the sentence, the input, and what to look at.

use super::charge::Failure;
use crate::result::{Evidence, Verdict};
use crate::text;

pub const MAX_INPUT_CHARACTERS: usize = 4000;

pub fn verdict(
    Failure { trial, fault, transcript, .. }: &Failure,
    files: &[(String, String)],
) -> Verdict {
    let message = text::clip(&fault.message, 2000);
    let message = text::sentence(
        &fault.line.map_or(message.clone(), |line| format!("line {line} of the run: {message}")),
    );
    let typed: Vec<&str> = transcript.typed.iter().map(|typed| typed.text.as_str()).collect();
    let script = if typed.len() < trial.script.len() || typed == trial.script {
        trial.script.join("\n")
    } else {
        typed.join("\n")
    };
    let input =
        fault.input.clone().or((!typed.is_empty() || !trial.script.is_empty()).then_some(script));
    let source = fault.place.as_ref().and_then(|(name, line)| {
        let (file, source) = files
            .iter()
            .find(|(path, _)| path == name)
            .or(files.iter().find(|(path, _)| text::file_name(path) == text::file_name(name)))?;
        let text = text::clip(source.lines().nth(line.checked_sub(1)?)?, 240);
        Some(Evidence::Source {
            file: file.clone(),
            line: *line,
            column: 0,
            text,
            note: "it happened here".into(),
        })
    });
    // A fault that has its own `input` is about calls to a class. The transcript then holds only
    // the driver's protocol, which would not help a student.
    let excerpt =
        transcript.excerpt(fault.line, fault.lines_seen).filter(|_| fault.input.is_none());
    Verdict {
        input: input.map(|input| text::clip(&input, MAX_INPUT_CHARACTERS)),
        trial: Some(trial.token()),
        ..Verdict::failed(&fault.cause, message)
            .with(source)
            .with(fault.evidence.clone())
            .with(excerpt)
    }
}
