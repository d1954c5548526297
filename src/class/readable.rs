//! What a person can read of a submission: its text files, and the names of the rest.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::result::{Evidence, Findings};
use crate::submission::Submission;

const MAX_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 100;
/// A larger file that is not source is data, which nobody reads through.
const MAX_NON_SOURCE_BYTES: usize = 64 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Readable {
    /// Each file's text, by its path.
    pub sources: BTreeMap<String, String>,
    /// Files that are not text, or are past a limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unshown: Vec<String>,
    /// How many more such files there are.
    #[serde(default)]
    pub unlisted: usize,
}

impl Readable {
    /// Room goes first to the program and the files that findings point into, and then to other source.
    pub fn of(submission: &Submission, findings: &Findings) -> Readable {
        let mut paths: Vec<&String> =
            findings.exercises.iter().flat_map(|one| &one.files).collect();
        let verdicts = findings.exercises.iter().flat_map(|exercise| exercise.verdicts.values());
        for evidence in verdicts.flat_map(|verdict| &verdict.evidence) {
            if let Evidence::Source { file, .. } = evidence {
                paths.push(file);
            }
        }
        let of_starter: HashSet<String> = submission.starter_files().into_iter().collect();
        let is_students = |path: &&String| !of_starter.contains(*path) && !is_made_by_a_tool(path);
        let mut others: Vec<&String> = submission.files.keys().filter(is_students).collect();
        others.sort_by_key(|path| !Language::is_source(path));
        let (mut readable, mut room, mut seen) = (Readable::default(), MAX_BYTES, HashSet::new());
        let of_program = paths.len();
        for (place, path) in paths.into_iter().chain(others).enumerate() {
            let Some(file) = submission.files.get(path).filter(|_| seen.insert(path)) else {
                continue;
            };
            let is_source = place < of_program || Language::is_source(path);
            let has_room = readable.sources.len() < MAX_FILES
                && (is_source || file.bytes.len() <= MAX_NON_SOURCE_BYTES);
            let text = has_room.then(|| Language::code_in(path, &file.bytes).ok()).flatten();
            match text
                .filter(|it| it.len() <= room && !it.contains('\0') && !it.starts_with("%PDF"))
            {
                Some(text) => {
                    room -= text.len();
                    readable.sources.insert(path.clone(), text);
                }
                None if readable.unshown.len() < MAX_FILES => readable.unshown.push(path.clone()),
                None => readable.unlisted += 1,
            }
        }
        readable
    }
}

/// An editor's settings, or what a compiler left.
fn is_made_by_a_tool(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.'))
        || [".class", ".o", ".pyc", ".iml"].iter().any(|end| path.ends_with(end))
}
