//! Finds a student's JUnit class.

use super::{Java, package_of};
use crate::error::Result;
use crate::judge::unit_test::Tried;
use crate::lab::{Exercise, OwnTests};
use crate::language::{Language, OwnTester, TestFiles};
use crate::runner::{Testers, Unbuilt};
use crate::submission::{Scanned, Source, Submission, gather, scan};
use crate::text;

impl OwnTester for Java {
    fn find(
        &self,
        submission: &Submission,
        source: &Source,
        exercise: &Exercise,
        spec: &OwnTests,
    ) -> TestFiles {
        let class = &exercise.spec.driver[&Language::Java].class;
        let asked = spec.class.clone().unwrap_or(format!("{class}Test"));
        TestFiles { files: test_files(submission, exercise, source, &asked), asked: Some(asked) }
    }

    fn run_student_tests(
        &self,
        testers: &mut Testers,
        source: &Source,
        exercise: &Exercise,
        tests: &[(String, String)],
        versions: &[String],
    ) -> Result<Result<Tried, Unbuilt>> {
        testers.junit.run_student_tests(source, exercise, tests, versions)
    }
}

/// The JUnit class that is named `asked`, or else the one that comes nearest, and then the files
/// that it needs besides the program's.
fn test_files(
    submission: &Submission,
    exercise: &Exercise,
    source: &Source,
    asked: &str,
) -> Vec<(String, String)> {
    let submission = &*submission.without_lab_copy();
    let (all, package) = (scan(submission), package_of(&source.files[0].1));
    let class = &exercise.spec.driver[&Language::Java].class;
    let rank = |file: &&Scanned| {
        let stem = text::file_stem(&file.path);
        let is_named = stem == asked || file.types().any(|declared| declared == asked);
        let is_like = stem.to_lowercase().contains(&class.to_lowercase())
            && file.mentions.contains("junit")
            && file.mentions.contains(class);
        let shared = file.path.bytes().zip(source.main().bytes()).take_while(|(a, b)| a == b);
        (file.language == Some(Language::Java)
            && file.path != source.main()
            && (is_named || is_like))
            .then_some((file.package() == package, stem == asked, is_named, shared.count()))
    };
    let Some(test) = all.iter().rev().filter(|file| rank(file).is_some()).max_by_key(rank) else {
        return Vec::new();
    };
    let mut files = gather(test, &all, submission, exercise).files;
    let is_copy = |path: &str| {
        source.files.iter().any(|(own, _)| text::file_name(own) == text::file_name(path))
    };
    files.retain(|(path, _)| *path == test.path || !is_copy(path));
    files
}
