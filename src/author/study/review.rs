//! Looks over the results that were learned, before any student is marked against them.

use std::collections::{BTreeSet, HashSet};

use super::output;
use crate::author::boundaries::Outcome;
use crate::error::{Error, Result};
use crate::judge::results::learn::Shown;
use crate::judge::results::{Finder, Finding, Results, Sample};
use crate::lab::Exercise;
use crate::text;

/// With fewer cases and nothing generated, wording may look like a result by chance.
const MIN_CASES: usize = 5;

/// Gives a result its old id when the reference's words for it have changed, so that its check and
/// its settings stay. An old result matches by its values, or else by its position and kind.
pub fn keep_ids(old: &Results, new: &mut Results, runs: &[Shown]) {
    let is_known = |results: &Results, id: &String| results.results.iter().any(|it| it.id == *id);
    let values = |results: &Results| {
        runs.iter().take(20).map(|it| results.values(&it.input, &output(it))).collect::<Vec<_>>()
    };
    let (before, after) = (values(old), values(new));
    for index in 0..new.results.len() {
        let has_its_values =
            |at: &usize| before.iter().zip(&after).all(|(a, b)| a[*at] == b[index]);
        let is_in_its_place = |at: &usize| {
            *at == index
                && old.results.len() == new.results.len()
                && old.results[*at].kind() == new.results[index].kind()
        };
        let mut gone = (0..old.results.len()).filter(|&at| !is_known(new, &old.results[at].id));
        let same = gone.clone().find(has_its_values).or_else(|| gone.find(is_in_its_place));
        if let Some(at) = same.filter(|_| !is_known(old, &new.results[index].id)) {
            new.results[index].id = old.results[at].id.clone();
        }
    }
}

pub fn require_enough(
    exercise: &Exercise,
    results: &Results,
    runs: &[Shown],
    warnings: &mut BTreeSet<String>,
) -> Result<()> {
    let (name, is_generated) = (&exercise.name, exercise.spec.generate.is_some());
    let takes_input = runs.iter().any(|it| it.input.iter().any(|line| !line.trim().is_empty()));
    let outputs: HashSet<&Vec<u8>> = runs.iter().map(|it| &it.run.output).collect();
    let more = match is_generated {
        true => "Widen the values under [generate], or add a case for each kind of answer",
        false => {
            "Add a [generate] table, or cases whose answers differ: two or more for each kind of answer"
        }
    };
    if takes_input && outputs.len() == 1 {
        return Err(Error::Lab(format!(
            "the cases of {name} are too few to tell its results from its wording, since a result is \
             what changes from one input to another, and nothing does.\n{more}."
        )));
    } else if results.results.is_empty() {
        return Err(Error::Lab(format!(
            "no result was found in what the reference of {name} prints.\n{more}, or leave `wording` out."
        )));
    } else if is_generated || !takes_input {
        return Ok(());
    }
    if runs.len() < MIN_CASES {
        let cases = text::count(runs.len() as u64, "case");
        warnings.insert(format!(
            "{cases} are too few to be sure of telling results from wording: what stays the same by \
             chance is not marked. {more}."
        ));
    }
    let values: Vec<Outcome> =
        runs.iter().map(|it| results.values(&it.input, &output(it))).collect();
    for (at, _) in results.results.iter().enumerate().filter(|(_, it)| it.is_verdict()) {
        let all: Vec<&String> = values.iter().flat_map(|it| &it[at]).collect();
        let once = all.iter().filter(|it| all.iter().filter(|other| other == it).count() == 1);
        let once = text::list(once.map(|it| format!("`{it}`")), "and");
        warnings.extend(
            (!once.is_empty()).then(|| format!("Too few cases show {once}. Add another for each.")),
        );
    }
    Ok(())
}

/// The reference must pass as a student, or no student could.
pub fn require_found(exercise: &Exercise, results: &Results, runs: &[Shown]) -> Result<()> {
    let outputs: Vec<String> = runs.iter().map(output).collect();
    let samples = runs.iter().zip(&outputs).map(|(it, expected)| Sample {
        input: it.input.clone(),
        expected,
        run: &it.run,
        is_hidden: it.is_hidden,
    });
    let (_, findings) = Finder::new(results, &exercise.spec.compare, &samples.collect::<Vec<_>>());
    for (at, result) in results.results.iter().enumerate() {
        let why = findings.iter().find_map(|run| match &run[at] {
            Finding::Wrong(it) => Some(&it.message),
            Finding::Unsure(it) => Some(&it.question),
            _ => None,
        });
        if let Some(why) =
            why.filter(|_| !exercise.spec.results.get(&result.id).is_some_and(|it| it.skip))
        {
            return Err(Error::Lab(format!(
                "the result `{id}` of {} cannot be told from the rest of the output. Marked as a \
                 student, the reference itself is told: {why}.\nGive it a label of its own in the \
                 reference, or put `skip = true` under [results.{id}].",
                exercise.name,
                id = result.id
            )));
        }
    }
    Ok(())
}
