//! Solutions that are filed as `solutions/VERDICT/NAME` must get that verdict.

use std::path::PathBuf;

use super::{Step, Verifier, explain, failed};
use crate::error::{Error, Result};
use crate::grading;
use crate::lab::Folder;
use crate::result::CheckMark;
use crate::submission::Submission;
use crate::text;

pub const CORRECT: &str = "correct";
/// Fails some check, no matter which.
const WRONG: &str = "wrong";
const KINDS: [&str; 7] = ["build", "logic", "edge", "wording", "chance", "memory", "source"];

pub struct Solution {
    pub path: PathBuf,
    /// `correct`, `wrong`, or the kinds and checks that fail, joined by `+`.
    pub verdict: String,
}

impl Verifier<'_> {
    pub(super) fn find_solutions(&self) -> Result<Vec<Solution>> {
        let exercise = self.exercise();
        let folder = match self.options.solutions {
            Some(given) if !given.is_dir() => {
                return Err(Error::Usage(format!("{} is not a folder", given.display())));
            }
            Some(given) if given.join(&exercise.name).is_dir() => {
                Folder::Disk(given.join(&exercise.name))
            }
            Some(given) => Folder::Disk(given.into()),
            None => exercise.folder.join("solutions"),
        };
        let ids = exercise.checks.iter().map(|check| check.id.as_str());
        let words: Vec<&str> = [CORRECT, WRONG].into_iter().chain(KINDS).chain(ids).collect();
        let (Some(root), mut solutions) = (folder.path(), Vec::new()) else {
            return Ok(Vec::new());
        };
        for verdict in folder.list("").unwrap_or_default() {
            let Some(names) = folder.list(&verdict) else { continue };
            if let Some(word) = verdict.split('+').find(|word| !words.contains(word)) {
                return Err(Error::Usage(format!(
                    "{} is not named as a verdict is{}\nUse `correct`, `wrong`, or the kinds or \
                     checks that fail, joined by `+`.",
                    folder.join(&verdict),
                    text::did_you_mean(word, words.iter().copied())
                )));
            }
            let paths = names.iter().map(|name| root.join(&verdict).join(name));
            solutions.extend(paths.map(|path| Solution { path, verdict: verdict.clone() }));
        }
        Ok(solutions)
    }

    pub(super) fn solutions(&self, solutions: &[Solution]) -> Result<Step> {
        if solutions.is_empty() {
            return Ok(Step::skipped("there are none in solutions/VERDICT/"));
        }
        let faults = self.in_parallel(solutions, |solution| match self.misjudged(solution) {
            Err(Error::Lab(why)) => Ok(Some(format!("On {}, {why}", solution.path.display()))),
            outcome => outcome,
        })?;
        let (all, faults): (_, Vec<String>) =
            (faults.len(), faults.into_iter().flatten().collect());
        Ok(Step::of(format!("{} of {all} get their verdict", all - faults.len()), faults))
    }

    fn misjudged(&self, Solution { path, verdict }: &Solution) -> Result<Option<String>> {
        let submission = Submission::read(path)?;
        let findings = grading::examine(&self.lab, &submission, &self.settings, self.machine)?;
        let marks = grading::mark(&self.lab, &findings, "");
        let names = |word: &str, check: &CheckMark| {
            word == WRONG
                || check.kind.to_string() == word
                || check.id.split_once('/').is_some_and(|(_, id)| id == word)
        };
        let words = || verdict.split('+').filter(|&word| word != CORRECT);
        let surprise = failed(&marks).find(|check| !words().any(|word| names(word, check)));
        let missed = words().find(|word| !failed(&marks).any(|check| names(word, check)));
        let filed = format!("{} is filed as `{verdict}`, but", path.display());
        Ok(match (surprise, missed) {
            (Some(check), _) => Some(format!("{filed} fails {}:\n{}", check.id, explain(check))),
            (None, Some(_)) if !marks.any_failed() => Some(format!("{filed} passes every check.")),
            (None, missed) => missed.map(|word| format!("{filed} does not fail `{word}`.")),
        })
    }
}
