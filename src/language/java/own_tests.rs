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
        let files = test_files(submission, exercise, source, &asked);
        let first = files.first();
        let if_no_tests = match first {
            None => format!(
                "{asked}.java was not handed in. Write a JUnit class that tests your {class}."
            ),
            Some((path, _)) => format!(
                "JUnit finds no test to run in {path}. A test is a `public void` method with \
                 `@Test` above it, in a public class."
            ),
        };
        let misnamed = first.filter(|(path, _)| text::file_stem(path) != asked).map(|(path, _)| {
            format!("Your tests are in {path}. Name the class {asked}, and its file {asked}.java.")
        });
        let wrong_class = first
            .filter(|(_, code)| code.contains(&format!("import java.util.{class};")))
            .map(|_| format!("They test java.util.{class}, and not yours: remove that import."));
        TestFiles { files, has_own_file: true, if_no_tests, misnamed, wrong_class }
    }

    fn test_marker(&self) -> &'static str {
        "@Test"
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
