//! Which Java files belong together: by the classes that they name, and their packages.

use std::sync::Arc;

use super::Java;
use crate::language::{Declared, Finding, Lexing, quoted_name};
use crate::submission::{Scanned, Submission};
use crate::text;

impl Finding for Java {
    fn lexing(&self) -> Lexing {
        Lexing::BRACES
    }

    fn uses_headers(&self) -> bool {
        false
    }

    fn manifest(&self) -> Option<&'static str> {
        None
    }

    fn could_start(&self, file: &Scanned, _: &[Scanned]) -> bool {
        file.has(&["main", "("])
    }

    fn needs(&self, user: &Scanned, other: &Scanned, files: &[&Scanned], by_name: bool) -> bool {
        let stem = text::file_stem(&other.path);
        let package = other.package();
        let imports: Vec<String> = user.statements("import").collect();
        let mut wanted = other
            .top_types()
            .filter(|&class| (class == stem) == by_name && user.mentions.contains(class));
        wanted.any(|class| {
            let visible = match imports.iter().find(|import| import.ends_with(&format!(".{class}")))
            {
                Some(import) => *import == format!("{package}.{class}"),
                None => {
                    package == user.package()
                        || (!package.is_empty() && user.text.contains(&format!("{package}.")))
                }
            };
            visible
                && !files.iter().any(|file| {
                    file.package() == package && file.top_types().any(|taken| taken == class)
                })
        })
    }

    fn declared(&self, file: &Scanned) -> Declared {
        // In a declaration the method's name follows a type. In a call it follows punctuation, or
        // one of these keywords.
        let is_type = |word: &str| {
            word.ends_with(|c: char| c.is_alphanumeric() || c == '>' || c == ']')
                && !["new", "return", "else", "throw"].contains(&word)
        };
        let heads = file.tokens.windows(3).filter(|words| is_type(&words[0]) && words[2] == "(");
        let names = heads.map(|words| words[1].clone());
        let members = names.filter(|name| name.starts_with(char::is_lowercase) && name != "if");
        Declared { top: file.top_types().map(String::from).collect(), members: members.collect() }
    }

    fn package(&self, file: &Scanned) -> String {
        file.statements("package").next().unwrap_or_default()
    }

    fn root<'a>(&self, _: &'a Scanned, _: &Submission) -> &'a str {
        ""
    }

    fn mention(&self, name: &str, _: &str) -> String {
        quoted_name(name)
    }

    /// Moves the course's file into the student's package, unless the student imports from the
    /// package that it is in.
    fn fit_beside(&self, text: &str, own: &[(String, String)]) -> String {
        let import = format!("import {}.", package_of(text));
        match own.iter().any(|(_, own)| own.contains(&import)) {
            true => text.into(),
            false => crate::runner::java::in_package(text, &package_of(&own[0].1)),
        }
    }

    fn bytes_to_build(&self, text: &str, _: &Arc<[u8]>) -> Arc<[u8]> {
        text.as_bytes().into()
    }
}

/// The package that this source says it is in, or nothing.
pub fn package_of(text: &str) -> String {
    Scanned::new("Any.java", text.as_bytes()).package()
}

/// Whether it has `main` outside a class, or uses the class `IO`, as Java allows from 25.
pub fn needs_java_25(file: &Scanned) -> bool {
    let top: Vec<&str> = file.top_level().collect();
    let uses_io = ["print", "println", "readln"].iter().any(|it| file.has(&["IO", ".", it]));
    // A stray `}` also leaves `main` outside its class.
    top.windows(3).any(|words| words == ["void", "main", "("]) && file.is_balanced()
        || file.has(&["import", "module"])
        || uses_io && file.types().all(|name| name != "IO")
}
