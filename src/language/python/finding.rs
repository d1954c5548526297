//! Which Python files belong together: by what they import.

use std::sync::Arc;

use super::Python;
use crate::language::{Declared, Finding, Lexing};
use crate::submission::{Scanned, Submission};
use crate::text;

impl Finding for Python {
    fn lexing(&self) -> Lexing {
        Lexing {
            skipped: &[("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'")],
            strings_span_lines: false,
        }
    }

    fn uses_headers(&self) -> bool {
        false
    }

    fn manifest(&self) -> Option<&'static str> {
        None
    }

    fn could_start(&self, file: &Scanned, all: &[Scanned]) -> bool {
        let name = text::file_name(&file.path);
        let is_tool =
            name.starts_with("test_") || ["setup.py", "conftest.py", "__init__.py"].contains(&name);
        let is_imported = all.iter().any(|user| {
            user.path != file.path
                && !text::file_name(&user.path).starts_with("test")
                && imports(user, text::file_stem(name))
        });
        !(is_tool || is_imported)
    }

    fn needs(&self, user: &Scanned, other: &Scanned, files: &[&Scanned], _: bool) -> bool {
        other.path.starts_with(files[0].folder()) && imports(user, text::file_stem(&other.path))
    }

    fn declared(&self, file: &Scanned) -> Declared {
        let mut declared = Declared::default();
        for line in file.text.lines() {
            let mut words = line
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty() && *word != "async");
            if let (Some("def" | "class"), Some(name)) = (words.next(), words.next()) {
                let is_inner = line.starts_with(char::is_whitespace);
                let names = if is_inner { &mut declared.members } else { &mut declared.top };
                names.extend(file.mentions.get(name).filter(|it| !it.starts_with("__")).cloned());
            }
        }
        declared
    }

    fn package(&self, _: &Scanned) -> String {
        String::new()
    }

    fn root<'a>(&self, main: &'a Scanned, _: &Submission) -> &'a str {
        main.folder()
    }

    fn mention(&self, _: &str, stem: &str) -> String {
        format!(r"(?m)^\s*(import|from)\s.*\b{stem}\b")
    }

    fn fit_beside(&self, text: &str, _: &[(String, String)]) -> String {
        text.into()
    }

    fn bytes_to_build(&self, text: &str, original: &Arc<[u8]>) -> Arc<[u8]> {
        if names_encoding(original) {
            in_own_encoding(text, original)
        } else {
            text.as_bytes().into()
        }
    }
}

/// Whether a Python file imports this module.
fn imports(user: &Scanned, module: &str) -> bool {
    let is_import = |line: &&str| {
        line.trim_start().starts_with("import ") || line.trim_start().starts_with("from ")
    };
    let names = |line: &str| {
        line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == module)
    };
    user.mentions.contains(module) && user.text.lines().filter(is_import).any(names)
}

/// Whether a Python file says which encoding it is in, as PEP 263 lets it.
fn names_encoding(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n').take(2).map(text::decode);
    lines.any(|line| line.trim_start().starts_with('#') && line.contains("coding"))
}

/// The file's own bytes, but for the lines that `verify` has changed in its text.
fn in_own_encoding(text: &str, original: &[u8]) -> Arc<[u8]> {
    let mut originals = original.split_inclusive(|&byte| byte == b'\n');
    let lines = text.split_inclusive('\n').flat_map(|line| {
        originals.next().filter(|bytes| text::decode(bytes) == line).unwrap_or(line.as_bytes())
    });
    lines.copied().collect()
}
