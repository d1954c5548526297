//! What GitHub Actions shows beside a job: annotations on the student's lines, and a summary.

use super::terminal;
use crate::result::{CheckMark, Evidence, Marks, Status};
use crate::text;

/// GitHub keeps 10 error annotations for a step, and 4096 characters of each.
const MAX_ANNOTATIONS: usize = 10;
const MAX_MESSAGE_CHARACTERS: usize = 4000;
/// GitHub drops the whole summary if it is over 1 MiB.
const MAX_SUMMARY_BYTES: usize = 900 << 10;

/// A workflow command for each failed check. `folder` holds the student's files.
pub fn annotations(marks: &Marks, folder: &str) -> String {
    let escape = |text: &str| {
        text::defuse_ci_commands(&text::printable(text)).replace('%', "%25").replace('\n', "%0A")
    };
    let property = |text: &str| escape(text).replace(':', "%3A").replace(',', "%2C");
    let failed = marks.checks.iter().filter(|check| check.verdict.status == Status::Failed);
    let annotation = |check: &CheckMark| {
        let place = place(check, marks, folder)
            .map_or(String::new(), |(file, line)| format!("file={},line={line},", property(&file)));
        let message = text::clip(terminal::explain(check).trim_end(), MAX_MESSAGE_CHARACTERS);
        format!("::error {place}title={}::{}\n", property(&check.id), escape(&message))
    };
    failed.take(MAX_ANNOTATIONS).map(annotation).collect()
}

/// The file and line that a failed check points at, or else the start of its program.
pub(super) fn place(check: &CheckMark, marks: &Marks, folder: &str) -> Option<(String, usize)> {
    let is_own_exercise =
        |name: &str| check.id.strip_prefix(name).is_some_and(|id| id.starts_with('/'));
    let files = &marks.exercises.iter().find(|exercise| is_own_exercise(&exercise.name))?.files;
    let shown = check.verdict.evidence.iter().find_map(|evidence| match evidence {
        Evidence::Source { file, line, .. } => Some((file, *line)),
        // A compiler's message.
        Evidence::Text { text, .. } => text.lines().find_map(|said| {
            files.iter().find_map(|file| {
                let (_, after) = said.split_once(&format!("{}:", text::file_name(file)))?;
                Some((file, after.split(':').next()?.parse().ok()?))
            })
        }),
        _ => None,
    });
    let (file, line) = shown.or(files.first().map(|main| (main, 1)))?;
    let parts = folder.split('/').filter(|&part| part != ".").chain([file.as_str()]);
    let path = parts.collect::<Vec<_>>().join("/").replace("//", "/");
    Some((if folder.is_empty() { file.clone() } else { path }, line))
}

/// Markdown, in which nothing of the student's or the lab's is markup.
pub fn summary(marks: &Marks) -> String {
    let mut page = format!(
        "## {}: {} of {} points\n\n",
        escape_markdown(&marks.title),
        marks.score,
        marks.max_score
    );
    page += "| Check | Rule | Status | Points |\n| --- | --- | --- | --- |\n";
    let rows = marks.checks.iter().map(|check| {
        let (id, title) = (escape_markdown(&check.id), escape_markdown(&check.title));
        let status = match check.verdict.status {
            Status::Failed => "**failed**".into(),
            Status::Pending => "waiting".into(),
            status => status.to_string(),
        };
        format!("| {id} | {title} | {status} | {} of {} |\n", check.score, check.max_score)
    });
    // Indented code has no fence that the text could close.
    let report = terminal::plain(marks);
    let report = report.lines().map(|line| format!("    {line}\n"));
    for line in rows.chain(["\n### Report\n\n".into()]).chain(report) {
        if page.len() + line.len() > MAX_SUMMARY_BYTES {
            return page + "\nThe rest is in the job's log.\n";
        }
        page += &line;
    }
    page
}

fn escape_markdown(words: &str) -> String {
    let escape = |c: char| match c {
        '\n' => " ".into(),
        _ if "\\`*_[]<>|&~#$@!".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text::printable(words).chars().map(escape).collect()
}
