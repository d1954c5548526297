//! Makes each failure in a notebook name its cell. Line numbers are those of the code that the
//! cells were joined into, which the student has never seen.

use std::cell::OnceCell;

use regex_lite::{Captures, Regex};

use super::case_files::NO_FILE;
use super::play;
use crate::error::Result;
use crate::judge::Trial;
use crate::lab::Exercise;
use crate::language::notebook::{announcing_cells, cell_of, is_notebook};
use crate::result::{Evidence, ExerciseFindings, Status, Verdict};
use crate::runner::Machine;
use crate::submission::Source;
use crate::text;

/// Each cell prints its number between two of these as it starts. It is a control character, so
/// that it is not mistaken for the program's own output.
const CELL_MARK: char = '\x1e';

pub fn name_cells(
    source: &Source,
    exercise: &Exercise,
    machine: &Machine,
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let (path, code) = &source.files[0];
    if !is_notebook(path) {
        return Ok(());
    }
    let mut announcing = None;
    for verdict in findings.verdicts.values_mut().filter(|it| it.status != Status::Passed) {
        if let Some(cell) = rename_lines(verdict, path, code) {
            verdict.message += &format!(" Look at cell {cell} of the notebook.");
        } else if let Some((trial, line)) =
            wrong_line(verdict).filter(|_| exercise.spec.referee.is_none())
        {
            if announcing.is_none() {
                let mut source = source.clone();
                source.files[0].1 = announcing_cells(code, CELL_MARK);
                announcing = Some(machine.try_build(&source, exercise)?);
            }
            let Some(Ok(built)) = &mut announcing else { continue };
            let cell =
                cell_that_printed(&play(&mut *built.program, exercise, &trial)?.screen(), line);
            verdict
                .message
                .extend(cell.map(|cell| format!(" Cell {cell} of the notebook printed it.")));
        }
        let is_unprinted = |cause: &String| cause.ends_with("is missing") && cause != NO_FILE;
        if verdict.cause.as_ref().is_some_and(is_unprinted) {
            verdict.message += " Only what a notebook prints is marked, so put a value that ends a cell in `print(...)`.";
        }
    }
    Ok(())
}

/// Rewrites the verdict's line numbers as a cell and a line in it, and gives the first such cell.
fn rename_lines(verdict: &mut Verdict, path: &str, code: &str) -> Option<usize> {
    let name = regex_lite::escape(text::file_name(path));
    let traced = Regex::new(&format!(r#"({name}"?)(?:, line |:)([0-9]+)"#)).ok()?;
    let first = OnceCell::new();
    let named = |line: usize| {
        let (cell, line) = cell_of(code, line)?;
        first.get_or_init(|| cell);
        Some(format!("cell {cell}, line {line}"))
    };
    let rename = |text: &mut String| {
        let renamed = traced.replace_all(text, |found: &Captures| {
            let place = found[2].parse().ok().and_then(named);
            place.map_or(found[0].into(), |place| format!("{}, {place}", &found[1]))
        });
        *text = renamed.into_owned();
    };
    for evidence in &mut verdict.evidence {
        match evidence {
            Evidence::Source { file, line, note, .. } => {
                let place = (file == path).then(|| named(*line)).flatten();
                rename(note);
                let parts = place.into_iter().chain(Some(note.clone()).filter(|it| !it.is_empty()));
                *note = Vec::from_iter(parts).join(": ");
            }
            Evidence::Text { text, .. } => rename(text),
            _ => {}
        }
    }
    rename(&mut verdict.message);
    first.into_inner()
}

/// The run, and the line of it that is wrong.
fn wrong_line(verdict: &Verdict) -> Option<(Trial, usize)> {
    let line = verdict.evidence.iter().find_map(|evidence| match evidence {
        Evidence::Transcript { lines, .. } => lines.iter().find(|line| line.faulty),
        _ => None,
    });
    Some((Trial::from_token(verdict.trial.as_ref()?).ok()?, line?.number))
}

/// The cell that printed the end of this line of the screen.
fn cell_that_printed(screen: &str, line: usize) -> Option<usize> {
    let start: String = screen.split_inclusive('\n').take(line).collect();
    let pieces: Vec<&str> = start.split(CELL_MARK).skip(1).collect();
    let (cells, _) = pieces.as_chunks();
    cells.iter().rfind(|[_, printed]| !printed.is_empty())?[0].parse().ok()
}
