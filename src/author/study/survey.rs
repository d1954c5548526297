//! Shows an author what was learned.

use crate::lab::{Check, Exercise};
use crate::result::Points;
use crate::text;

fn worth(check: &Check, id: &str) -> String {
    let renamed = if check.id == id { String::new() } else { format!("as {}, ", check.id) };
    let noun = if check.points == Points::whole(1) { "point" } else { "points" };
    format!("{renamed}{} {noun}{}", check.points, if check.hidden { ", hidden" } else { "" })
}

/// A line for each result, and one for the boundaries.
pub fn survey(exercise: &Exercise) -> String {
    let mut rows = Vec::new();
    for (at, result) in exercise.results.iter().flat_map(|it| &it.content.results).enumerate() {
        let check = exercise.checks.iter().find(|it| it.result() == Some(at));
        let worth = check.map_or("skipped".into(), |check| worth(check, &result.id));
        rows.push([result.id.clone(), result.kind().into(), worth, text::clip(&result.sample, 70)]);
    }
    let width = |column: usize| rows.iter().map(|it| it[column].chars().count()).max().unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(width);
    let mut survey: String = rows
        .iter()
        .map(|[id, kind, points, sample]| format!("  {id:a$}  {kind:b$}  {points:c$}  {sample}\n"))
        .collect();
    if !rows.is_empty() {
        survey.insert_str(
            0,
            &format!("The results of {}, which students may word as they like:\n", exercise.name),
        );
    }
    if let Some(boundaries) =
        exercise.boundaries.as_ref().filter(|it| !it.content.inputs.is_empty())
    {
        let inputs = &boundaries.content.inputs;
        let some = inputs.iter().take(2).map(|it| format!("`{}`", text::clip(&it.join(" / "), 24)));
        let count = text::count(inputs.len() as u64, "input");
        survey += &format!("Boundaries: {count}, such as {}.\n", text::list(some, "and"));
    }
    survey
}
