//! Which Rust files belong together: by their modules and their Cargo project.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Rust;
use crate::language::{Declared, Finding, Lexing};
use crate::submission::{Scanned, Submission};
use crate::text;

const MANIFEST: &str = "Cargo.toml";

impl Finding for Rust {
    fn lexing(&self) -> Lexing {
        // Character literals are not skipped, since a lifetime starts like one. Only `'"'` is,
        // because its `"` would open a string.
        Lexing {
            skipped: &[("//", "\n"), ("/*", "*/"), ("'\"", "'"), ("\"", "\"")],
            strings_span_lines: true,
        }
    }

    fn uses_headers(&self) -> bool {
        false
    }

    fn manifest(&self) -> Option<&'static str> {
        Some(MANIFEST)
    }

    fn could_start(&self, file: &Scanned, _: &[Scanned]) -> bool {
        let mut parts = file.path.split('/');
        let is_aside =
            parts.any(|part| ["tests", "benches", "examples", "build.rs"].contains(&part));
        file.has(&["fn", "main"]) && !is_aside
    }

    fn needs(&self, user: &Scanned, other: &Scanned, files: &[&Scanned], _: bool) -> bool {
        let (name, stem) = (text::file_name(&other.path), text::file_stem(&other.path));
        let module = if stem == "mod" {
            text::file_name(other.folder().trim_end_matches('/'))
        } else {
            stem
        };
        let is_named = user.has(&["mod", module])
            || user.has(&["crate", ":", ":", module])
            || user.has(&["super", ":", ":", module]);
        let is_library = name == "lib.rs" && text::file_name(&user.path) == "main.rs";
        other.path.starts_with(files[0].folder()) && (is_named || is_library)
    }

    fn declared(&self, file: &Scanned) -> Declared {
        let pairs = file.top_level().zip(file.top_level().skip(1));
        let items =
            pairs.filter(|(keyword, _)| ["fn", "struct", "enum", "trait"].contains(keyword));
        let top: BTreeSet<String> = items.map(|(_, name)| name.into()).collect();
        let members = file.after(&["fn"]).filter(|name| !top.contains(*name));
        Declared { members: members.map(String::from).collect(), top }
    }

    fn package(&self, _: &Scanned) -> String {
        String::new()
    }

    fn root<'a>(&self, main: &'a Scanned, submission: &Submission) -> &'a str {
        let is_project =
            |folder: &&str| submission.files.contains_key(&format!("{folder}{MANIFEST}"));
        text::folders_above(&main.path).find(is_project).unwrap_or(main.folder())
    }

    fn mention(&self, _: &str, stem: &str) -> String {
        format!(r"\bmod\s+{stem}\b")
    }

    fn fit_beside(&self, text: &str, _: &[(String, String)]) -> String {
        text.into()
    }

    fn bytes_to_build(&self, text: &str, _: &Arc<[u8]>) -> Arc<[u8]> {
        text.as_bytes().into()
    }
}
