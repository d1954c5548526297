//! Which C and C++ files belong together: by their headers, and the functions that they define.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Dialect;
use crate::language::{Declared, Finding, Lexing, quoted_name};
use crate::submission::{Scanned, Submission};
use crate::text;

impl Finding for Dialect {
    fn lexing(&self) -> Lexing {
        Lexing::BRACES
    }

    fn uses_headers(&self) -> bool {
        true
    }

    fn manifest(&self) -> Option<&'static str> {
        None
    }

    fn could_start(&self, file: &Scanned, _: &[Scanned]) -> bool {
        file.has(&["main", "("]) || file.has(&["_tmain", "("])
    }

    fn needs(&self, user: &Scanned, other: &Scanned, files: &[&Scanned], by_name: bool) -> bool {
        let (name, stem) = (text::file_name(&other.path), text::file_stem(&other.path));
        if by_name {
            return user.includes().any(|included| included.eq_ignore_ascii_case(name))
                && files
                    .iter()
                    .all(|file| !text::file_name(&file.path).eq_ignore_ascii_case(name));
        }
        let defined = other.functions();
        let is_missing = |function: &&str| {
            user.mentions.contains(*function)
                && files.iter().all(|file| !file.functions().contains(function))
        };
        let is_for_header = user.language.is_none() && text::file_stem(&user.path) == stem;
        other.language == files[0].language
            && !defined.contains("main")
            && (is_for_header || defined.iter().any(is_missing))
    }

    fn declared(&self, file: &Scanned) -> Declared {
        let top = file.functions().into_iter().chain(file.top_types());
        Declared { top: top.map(String::from).collect(), members: BTreeSet::new() }
    }

    fn package(&self, _: &Scanned) -> String {
        String::new()
    }

    fn root<'a>(&self, _: &'a Scanned, _: &Submission) -> &'a str {
        ""
    }

    fn mention(&self, name: &str, _: &str) -> String {
        quoted_name(name)
    }

    fn fit_beside(&self, text: &str, _: &[(String, String)]) -> String {
        text.into()
    }

    fn bytes_to_build(&self, text: &str, _: &Arc<[u8]>) -> Arc<[u8]> {
        text.as_bytes().into()
    }
}

impl Scanned {
    /// The C and C++ functions that have a body here, a method with its class.
    pub fn functions(&self) -> BTreeSet<&str> {
        let (mut defined, mut depth, mut name) = (BTreeSet::new(), 0, None);
        // Whether each open brace is a function's or a class's, and not a namespace's.
        let mut braces: Vec<bool> = Vec::new();
        for (at, token) in self.tokens.iter().enumerate() {
            let before = |steps: usize| at.checked_sub(steps).map_or("", |at| &*self.tokens[at]);
            match &**token {
                "(" if depth == 0 => name = name.or(Some(before(1))),
                ";" => name = None,
                "{" => {
                    let is_body = before(1) != "namespace"
                        && before(2) != "namespace"
                        && before(1) != "extern";
                    defined.extend(name.take().filter(|_| depth == 0));
                    depth += usize::from(is_body);
                    braces.push(is_body);
                }
                "}" => depth -= usize::from(braces.pop() == Some(true)),
                _ => {}
            }
        }
        defined
    }

    /// The names of the files in `#include` lines, without their folders.
    pub fn includes(&self) -> impl Iterator<Item = &str> {
        self.included_paths().filter_map(|path| path.rsplit(['/', '\\']).next())
    }

    /// The paths in `#include` lines, as they are written.
    pub fn included_paths(&self) -> impl Iterator<Item = &str> {
        let named = self
            .text
            .lines()
            .filter_map(|line| line.trim().strip_prefix('#')?.trim().strip_prefix("include"));
        named.filter_map(|rest| rest.split(['"', '<', '>']).nth(1))
    }
}
