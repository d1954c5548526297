//! The problem's statement, as the lab's title and task.

use super::data::Case;
use super::package::Package;
use super::problem::Problem;
use super::{latex, listed};
use crate::author::new::Files;
use crate::text;

pub const TASK: &str = "task.md";
const FOLDERS: [&str; 2] = ["statement", "problem_statement"];
const MAX_STATEMENT_BYTES: usize = 1 << 20;
/// A larger sample is only in `cases/`.
const MAX_SAMPLE_BYTES: usize = 4096;

/// Adds the task, if there is a statement to make it from, and gives the title.
pub fn add(
    package: &Package,
    problem: &Problem,
    cases: &[Case],
    files: &mut Files,
    notes: &mut Vec<String>,
) -> Option<String> {
    let in_folder = |folder: &&str| {
        let inside = package.under(folder).into_iter();
        inside.map(|(name, _)| format!("{folder}/{name}")).collect::<Vec<_>>()
    };
    let all: Vec<String> = FOLDERS.iter().flat_map(in_folder).collect();
    let statements = all.iter().filter(|it| package.files[*it].len() <= MAX_STATEMENT_BYTES);
    let statements = statements.filter_map(|path| {
        match text::file_name(path).split('.').collect::<Vec<_>>()[..] {
            ["problem", kind @ ("md" | "tex")] => Some((path, "en", kind == "tex")),
            ["problem", language, kind @ ("md" | "tex")] => Some((path, language, kind == "tex")),
            _ => None,
        }
    });
    let chosen = statements.min_by_key(|&(_, language, is_latex)| (language != "en", is_latex));
    let others = listed(all.iter().filter(|path| chosen.is_none_or(|it| it.0 != *path)));
    if !others.is_empty() {
        notes.push(format!("Files of the statement that are not carried over: {others}."));
    }
    let Some((path, language, is_latex)) = chosen else {
        notes.push("The lab has no task, since no statement is in Markdown or LaTeX.".into());
        return problem.name("en");
    };
    let source = package.text(path).unwrap_or_default();
    let title = problem.name(language).or_else(|| latex::name(&source));
    let body = if is_latex {
        let (body, left) = latex::to_markdown(&source);
        let rest = match listed(left) {
            left if left.is_empty() => left,
            left => format!(" These are still LaTeX: {left}."),
        };
        notes.push(format!("{TASK} was converted from {path}, so read it through.{rest}"));
        body
    } else {
        source.replace("{{nextsample}}", "").replace("{{remainingsamples}}", "")
    };
    let mut task = title.as_ref().map_or(String::new(), |title| format!("# {title}\n\n"));
    task += &format!("{}\n{}", body.trim(), samples(cases, files));
    match problem.credits() {
        credits if credits.is_empty() => {}
        credits => task += &format!("\n{credits}\n"),
    }
    files.insert(TASK.into(), task.into());
    title
}

/// A statement leaves its samples for the judge to add.
fn samples(cases: &[Case], files: &Files) -> String {
    let shown = cases.iter().filter(|case| !case.is_hidden);
    let pairs =
        shown.map(|it| ["in", "ans"].map(|end| &files[&format!("cases/{}.{end}", it.name)]));
    let pairs = pairs.filter(|pair| pair.iter().all(|it| it.len() <= MAX_SAMPLE_BYTES));
    let sample = |(pair, number): ([&Vec<u8>; 2], usize)| {
        let [input, output] = pair.map(|bytes| fenced(&text::decode(bytes)));
        format!("\n## Sample {number}\n\nInput:\n\n{input}\nOutput:\n\n{output}")
    };
    pairs.zip(1..).map(sample).collect()
}

fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.replace("\r\n", "\n").trim_end())
}
