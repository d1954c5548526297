//! How a language's files are told apart and gathered, without a syntax tree.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::submission::{Scanned, Submission};

pub trait Finding {
    fn lexing(&self) -> Lexing;

    /// Whether its programs include headers, and may mix with others that do.
    fn uses_headers(&self) -> bool;

    /// The name of the file that makes a folder a project.
    fn manifest(&self) -> Option<&'static str>;

    /// Whether a program could start in this file, which is one of `all`.
    fn could_start(&self, file: &Scanned, all: &[Scanned]) -> bool;

    /// Whether `user` needs `other`, which is in this language and not among the `files` taken so
    /// far. It is asked first with `by_name`, so that a file that is named for what it declares
    /// wins over one that only holds a copy.
    fn needs(&self, user: &Scanned, other: &Scanned, files: &[&Scanned], by_name: bool) -> bool;

    fn declared(&self, file: &Scanned) -> Declared;

    /// The package that a file says it is in, or nothing.
    fn package(&self, file: &Scanned) -> String;

    /// The folder that is built, with its `/`.
    fn root<'a>(&self, main: &'a Scanned, submission: &Submission) -> &'a str;

    /// A pattern for how other source refers to a file. Its name and its stem are escaped.
    fn mention(&self, name: &str, stem: &str) -> String;

    /// The `text` of a course's file, adapted to build with the student's `own` files, as by moving
    /// it into their Java package.
    fn fit_beside(&self, text: &str, own: &[(String, String)]) -> String;

    /// What the build is given for a file that was handed in as `original` and now has this text.
    fn bytes_to_build(&self, text: &str, original: &Arc<[u8]>) -> Arc<[u8]>;
}

/// The names that a file gives to others.
#[derive(Default)]
pub struct Declared {
    /// Its classes and its free functions.
    pub top: BTreeSet<String>,
    /// The methods of its classes.
    pub members: BTreeSet<String>,
}

/// What the scan of a file passes over.
pub struct Lexing {
    /// What opens and closes each kind of comment and string. The first that fits is taken.
    pub skipped: &'static [(&'static str, &'static str)],
    pub strings_span_lines: bool,
}

impl Lexing {
    /// Java, C and C++.
    pub const BRACES: Lexing = Lexing {
        skipped: &[
            ("//", "\n"),
            ("/*", "*/"),
            ("#", "\n"),
            ("\"\"\"", "\"\"\""),
            ("\"", "\""),
            ("'", "'"),
        ],
        strings_span_lines: false,
    };
}

/// A pattern for a file's escaped name at the end of a string or of an `#include`.
pub fn quoted_name(name: &str) -> String {
    format!(r#"["'</\\]{name}["'>]"#)
}
