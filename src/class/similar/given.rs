//! Gathers what the lab itself holds, which two students do not get from each other.

use std::collections::HashSet;

use super::Comparison;
use crate::grading::lab_source;
use crate::lab::Exercise;
use crate::language::Language;
use crate::similarity::Given;

impl Comparison<'_> {
    /// For comparing the programs for `exercise`, which are in these languages.
    pub(super) fn given(&self, exercise: &Exercise, languages: HashSet<Language>) -> Given {
        let mut given = Given::default();
        exercise.tasks().iter().for_each(|task| given.add_words(task));
        let snapshots = exercise.cases.iter().flat_map(|case| case.snapshots.values());
        snapshots.for_each(|snapshot| given.add_words(&snapshot.body));

        let name = exercise.spec.reference.as_deref().unwrap_or_default().trim_end_matches('/');
        let is_of_reference = |path: &str| path == name || path.starts_with(&format!("{name}/"));
        // A built-in reference has no source to read.
        if exercise.files.keys().any(|path| is_of_reference(path))
            && let Ok(reference) = lab_source(exercise, "reference", name)
        {
            given.add_reference(reference.language, &reference.files);
            reference.files.iter().for_each(|(_, text)| given.add_words(text));
        }
        for language in languages {
            given.add_source(language, &(self.starter)(language));
            let is_supplied = |(path, _): &(&String, _)| {
                !is_of_reference(path)
                    && Language::of_path(path)
                        .map_or(Language::is_header(path), |it| it == language)
            };
            let code = |(path, bytes): (&String, &Vec<u8>)| {
                Some((path.clone(), Language::code_in(path, bytes).ok()?))
            };
            let supplied = exercise.files.iter().filter(is_supplied).filter_map(code);
            given.add_source(language, &Vec::from_iter(supplied));
        }
        given
    }
}
