//! What the faults that were found mean: a `memory` check's verdict, a failure's explanation, or a
//! note.

use super::{Found, Pass, Search};
use crate::grading::case_files::evidence_of_setup;
use crate::grading::explain::MAX_INPUT_CHARACTERS;
use crate::judge::memory::{Diagnosis, MemoryFault};
use crate::result::{A_PERSON_WILL_MARK, Evidence, ExerciseFindings, Kind, Status, Verdict};
use crate::text;

const MAX_NOTES: usize = 3;
const MAX_NOTE_INPUT_CHARACTERS: usize = 120;

/// Whether a `memory` check fails on this fault. `leaks` says whether the check forbids leaks.
pub fn costs(fault: MemoryFault, leaks: bool) -> bool {
    fault != MemoryFault::Arithmetic && (leaks || fault != MemoryFault::Leak)
}

pub fn write(pass: &Pass, search: &Search, findings: &mut ExerciseFindings) {
    let mut told = explain_failures(pass, search, findings);
    for (check, leaks) in pass.checks() {
        let shown = search.in_failures.iter().flat_map(|(_, found)| found);
        let costly = search.found.iter().chain(shown).filter(|it| costs(it.diagnosis.fault, leaks));
        let verdict = match costly
            .min_by_key(|it| (it.example.is_none(), it.diagnosis.fault == MemoryFault::Leak))
        {
            Some(found) => {
                told.push(&found.diagnosis);
                failed(pass, found)
            }
            None => without_fault(pass, search, findings),
        };
        findings.verdicts.insert(check.id.clone(), verdict);
    }
    // No note is given on a fault that a hidden check pays for, since it would give that check
    // away, nor on a leak if a check allows leaks.
    let is_noted = |it: &&Found| {
        let fault = it.diagnosis.fault;
        let is_kept_back = |(check, leaks): (&crate::lab::Check, bool)| {
            (check.hidden && costs(fault, leaks)) || (!leaks && fault == MemoryFault::Leak)
        };
        !told.iter().any(|told| told.is_like(&it.diagnosis)) && !pass.checks().any(is_kept_back)
    };
    let noted = search.found.iter().filter(is_noted).filter(|it| it.example.is_some());
    let is_free = |it: &Found| !pass.checks().any(|(_, leaks)| costs(it.diagnosis.fault, leaks));
    findings.notes.extend(noted.take(MAX_NOTES).map(|it| note(it, is_free(it))));
}

/// Adds to each failed check the memory fault in its run, as a likely cause. Gives those faults, so
/// that no note repeats them.
fn explain_failures<'a>(
    pass: &Pass,
    search: &'a Search,
    findings: &mut ExerciseFindings,
) -> Vec<&'a Diagnosis> {
    let mut told = Vec::new();
    for (token, faults) in &search.in_failures {
        // A leak changes no output.
        let Some(fault) =
            faults.iter().map(|it| &it.diagnosis).find(|it| it.fault != MemoryFault::Leak)
        else {
            continue;
        };
        for verdict in findings.verdicts.values_mut().filter(|it| it.trial.as_ref() == Some(token))
        {
            let lines = lines(pass, fault);
            let is_shown = |old: &Evidence| lines.iter().any(|new| is_same_line(old, new));
            // The verdict already shows a crash on that line, so there is nothing to add.
            if fault.fault == MemoryFault::Arithmetic && verdict.evidence.iter().any(is_shown) {
                continue;
            }
            verdict.message += &format!(" This may be the cause: {}", fault.message);
            verdict.evidence.retain(|old| !is_shown(old));
            verdict.evidence.splice(..0, lines);
        }
        told.push(fault);
    }
    told
}

fn is_same_line(one: &Evidence, other: &Evidence) -> bool {
    let place = |it: &Evidence| match it {
        Evidence::Source { file, line, .. } => Some((file.clone(), *line)),
        _ => None,
    };
    place(one) == place(other)
}

fn lines(pass: &Pass, diagnosis: &Diagnosis) -> Vec<Evidence> {
    let shown = diagnosis.lines.iter().filter_map(|((file, line), note)| {
        let (_, source) = pass.source.files.iter().find(|(path, _)| path == file)?;
        let text = text::clip(source.lines().nth(line - 1)?, 240);
        Some(Evidence::Source {
            file: file.clone(),
            line: *line,
            column: 0,
            text,
            note: note.to_string(),
        })
    });
    shown.collect()
}

fn failed(pass: &Pass, Found { diagnosis, example }: &Found) -> Verdict {
    let cause = diagnosis.fault.cause();
    let Some(example) = example else {
        let line = diagnosis
            .place()
            .map_or(String::new(), |(file, line)| format!(", at line {line} of {file}"));
        return Verdict::failed(cause, format!("{cause}{line}. Only a hidden input shows it."));
    };
    let case = example.case.as_ref().and_then(|name| pass.exercise.case(name));
    let verdict = Verdict::failed(cause, &diagnosis.message).with(lines(pass, diagnosis));
    Verdict {
        input: (!example.input.is_empty())
            .then(|| text::clip(&example.input, MAX_INPUT_CHARACTERS)),
        trial: Some(example.token.clone()),
        ..verdict.with(case.into_iter().flat_map(evidence_of_setup))
    }
}

/// The verdict where no fault was found. It passes only if some run finished and wrote something,
/// since a program that does nothing has no memory fault either.
fn without_fault(pass: &Pass, search: &Search, findings: &mut ExerciseFindings) -> Verdict {
    let fails =
        |id: &String| findings.verdicts.get(id).is_some_and(|it| it.status == Status::Failed);
    let obstacle = pass.exercise.checks.iter().find(|it| it.kind == Kind::Logic && fails(&it.id));
    match obstacle {
        _ if search.has_whole_run => Verdict::passed(),
        Some(check) => Verdict::new(
            Status::Skipped,
            format!("It cannot be judged while the check `{}` fails.", check.id),
        ),
        None => {
            let why = "No run came to its end while its memory was watched.";
            findings.attention.push(why.into());
            Verdict::new(Status::Pending, format!("{why} {A_PERSON_WILL_MARK}"))
        }
    }
}

fn note(Found { diagnosis, example }: &Found, is_free: bool) -> String {
    let seen = match example {
        Some(example) if example.case.is_some() => {
            format!(" The case `{}` shows it.", example.case.as_deref().unwrap_or_default())
        }
        Some(example) if !example.input.is_empty() => {
            let input = text::clip(&example.input.replace('\n', " ⏎ "), MAX_NOTE_INPUT_CHARACTERS);
            format!(" It shows with `{input}`.")
        }
        _ => String::new(),
    };
    format!(
        "{}{seen}{}",
        diagnosis.message,
        if is_free { " No points were taken for this." } else { "" }
    )
}
