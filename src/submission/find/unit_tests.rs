//! Finds the student's own tests of a program.

use super::gather::gather;
use super::scan::Scanned;
use super::{java_package, scan};
use crate::lab::Exercise;
use crate::language::Language;
use crate::submission::{Source, Submission};
use crate::text;

const MOST_RUST_FILES: usize = 8;

/// The JUnit class that is named `asked`, or else the one that comes nearest, and then the files
/// that it needs besides the program's.
pub fn java_tests(
    submission: &Submission,
    exercise: &Exercise,
    source: &Source,
    asked: &str,
) -> Vec<(String, String)> {
    let submission = &*submission.without_lab_copy();
    let (all, package) = (scan(submission), java_package(&source.files[0].1));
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

/// The program's module, and then the other files of its project that test its class.
pub fn rust_tests(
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
        scan(&submission.without_lab_copy()).into_iter().filter(is_test).take(MOST_RUST_FILES);
    [source.files[0].clone()].into_iter().chain(others.map(|file| (file.path, file.text))).collect()
}

/// Whether the code, without its comments and strings, has anything that could be an assertion.
pub fn has_assertion(path: &str, text: &str) -> bool {
    let file = Scanned::new(path, text.as_bytes());
    let calls = |word: &String| file.has(&[word, "("]) || file.has(&[word, "!"]);
    let is_assertion = |word: &&String| word.starts_with("assert") || *word == "fail";
    file.mentions.iter().filter(is_assertion).any(calls)
        || ["assert", "expected", "should_panic"].iter().any(|word| file.mentions.contains(*word))
}
