//! Finds a student's `#[test]` functions.

use super::Rust;
use crate::error::Result;
use crate::judge::unit_test::Tried;
use crate::lab::{Exercise, OwnTests};
use crate::language::{Language, OwnTester, TestFiles};
use crate::runner::{Testers, Unbuilt};
use crate::submission::{Scanned, Source, Submission, scan};
use crate::text;

const MAX_TEST_FILES: usize = 8;

impl OwnTester for Rust {
    fn find(
        &self,
        submission: &Submission,
        source: &Source,
        exercise: &Exercise,
        _: &OwnTests,
    ) -> TestFiles {
        let class = &exercise.spec.driver[&Language::Rust].class;
        TestFiles {
            files: test_files(submission, exercise, source),
            has_own_file: false,
            if_no_tests: format!(
                "No `#[test]` function tests your {class}. Write some, beside it."
            ),
            misnamed: None,
            wrong_class: None,
        }
    }

    fn test_marker(&self) -> &'static str {
        "#[test]"
    }

    fn run_student_tests(
        &self,
        testers: &mut Testers,
        source: &Source,
        exercise: &Exercise,
        tests: &[(String, String)],
        versions: &[String],
    ) -> Result<Result<Tried, Unbuilt>> {
        testers.machine.try_out_rust_tests(source, exercise, tests, versions)
    }
}

/// The program's module, and then the other files of its project that test its class.
fn test_files(
    submission: &Submission,
    exercise: &Exercise,
    source: &Source,
) -> Vec<(String, String)> {
    let (class, module) =
        (&exercise.spec.driver[&Language::Rust].class, text::file_stem(source.main()));
    let is_test = |file: &Scanned| {
        let Some(path) = file.path.strip_prefix(&source.root) else { return false };
        let is_placed = path.contains("test") || ["lib", "main"].contains(&text::file_stem(path));
        file.language == Some(Language::Rust)
            && file.path != source.main()
            && is_placed
            && file.has(&["#", "[", "test", "]"])
            && (file.mentions.contains(class) || path.contains(&format!("{module}/")))
    };
    let others =
        scan(&submission.without_lab_copy()).into_iter().filter(is_test).take(MAX_TEST_FILES);
    [source.files[0].clone()].into_iter().chain(others.map(|file| (file.path, file.text))).collect()
}
