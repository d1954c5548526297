//! Remarks for the marker on how the work was handed in, at no points.

use crate::lab::spec::Handin;
use crate::language::Language;
use crate::result::ExerciseFindings;
use crate::submission::Submission;
use crate::text;

pub fn notes(
    asked: &Handin,
    submission: &Submission,
    exercises: &[ExerciseFindings],
) -> Vec<String> {
    let mut notes = submission.notes.clone();
    if submission.files.is_empty() {
        return notes;
    }
    let archives = text::list(&submission.archives, "and");
    match &asked.archive {
        Some(name) if submission.archives.is_empty() => {
            notes.push(format!("The work is not in an archive named {name}."))
        }
        Some(name) if !submission.archives.contains(name) => {
            notes.push(format!("The archive is named {archives}, not {name}."))
        }
        None if asked.uncompressed && !submission.archives.is_empty() => {
            notes.push(format!(
                "The files should be handed in as they are, but are compressed in {archives}."
            ));
        }
        _ => {}
    }
    if let Some(wanted) = &asked.other_files {
        let given = submission.starter_files();
        let others = submission
            .files
            .keys()
            .filter(|path| !given.contains(path))
            .filter(|path| exercises.iter().all(|exercise| !exercise.files.contains(path)));
        let (sources, rest): (Vec<&String>, Vec<&String>) =
            others.partition(|path| Language::of_path(path).is_some());
        if sources.len() < wanted.len() {
            notes.push(format!("Missing: {}.", text::list(&wanted[sources.len()..], "and")));
        }
        let extra: Vec<&String> =
            sources.iter().copied().filter(|_| sources.len() > wanted.len()).chain(rest).collect();
        if !extra.is_empty() {
            let extra = text::clip(&text::list(extra, "and"), 300);
            // Which of several sources is the one that was asked for, only a person can tell.
            notes.push(match sources.len() > wanted.len() && !wanted.is_empty() {
                true => format!(
                    "Besides the programs, only {} was asked for. Found: {extra}.",
                    text::list(wanted, "and")
                ),
                false => format!("Not asked for: {extra}."),
            });
        }
    }
    notes
}
