//! A quick look at a source file: what it declares, and what it mentions. It works on files that
//! do not parse, which is why it uses no syntax tree.

use std::collections::BTreeSet;

use crate::language::Language;
use crate::text;

const TYPE_KEYWORDS: [&str; 5] = ["class", "interface", "enum", "record", "struct"];

pub struct Scanned {
    pub path: String,
    pub text: String,
    /// `None` for a header.
    pub language: Option<Language>,
    /// Words and single marks, without comments and strings.
    tokens: Vec<String>,
    pub mentions: BTreeSet<String>,
}

impl Scanned {
    pub fn new(path: &str, bytes: &[u8]) -> Scanned {
        let (text, language) = (text::decode(bytes).into_owned(), Language::of_path(path));
        let tokens = tokens(&text, language);
        Scanned {
            path: path.into(),
            mentions: tokens.iter().cloned().collect(),
            text,
            language,
            tokens,
        }
    }

    pub fn folder(&self) -> &str {
        text::folder_of(&self.path)
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.tokens.windows(words.len()).any(|found| found == words)
    }

    /// The words that follow one of these keywords.
    pub fn after<'a>(&'a self, keywords: &'a [&str]) -> impl Iterator<Item = &'a str> {
        // In `Stack.class` the keyword declares nothing.
        let declares = |at: &usize| {
            keywords.contains(&&*self.tokens[at - 1]) && (*at < 2 || self.tokens[at - 2] != ".")
        };
        (1..self.tokens.len()).filter(declares).map(|at| &*self.tokens[at])
    }

    pub fn types(&self) -> impl Iterator<Item = &str> {
        self.after(&TYPE_KEYWORDS)
    }

    /// The tokens outside all braces.
    fn top_level(&self) -> impl Iterator<Item = &str> {
        let mut depth = 0;
        self.tokens.iter().map(String::as_str).filter(move |&token| {
            depth += i32::from(token == "{") - i32::from(token == "}");
            depth <= 0
        })
    }

    /// The types that are not declared inside another.
    pub fn top_types(&self) -> impl Iterator<Item = &str> {
        let pairs = self.top_level().zip(self.top_level().skip(1));
        pairs.filter(|(keyword, _)| TYPE_KEYWORDS.contains(keyword)).map(|(_, name)| name)
    }

    /// Whether it has `main` outside a class, or uses the class `IO`, as Java allows from 25.
    pub fn needs_java_25(&self) -> bool {
        let top: Vec<&str> = self.top_level().collect();
        let uses_io = ["print", "println", "readln"].iter().any(|it| self.has(&["IO", ".", it]));
        top.windows(3).any(|words| words == ["void", "main", "("]) && self.is_balanced()
            || self.has(&["import", "module"])
            || uses_io && self.types().all(|name| name != "IO")
    }

    /// A stray `}` also leaves `main` outside its class.
    fn is_balanced(&self) -> bool {
        let count = |mark: &str| self.tokens.iter().filter(|token| *token == mark).count();
        count("{") == count("}")
    }

    /// What follows each of this keyword, up to a `;`.
    pub fn statements<'a>(&'a self, keyword: &'a str) -> impl Iterator<Item = String> {
        let from = (0..self.tokens.len()).filter(move |&at| self.tokens[at] == keyword);
        from.map(|at| {
            self.tokens[at + 1..]
                .iter()
                .take(64)
                .take_while(|token| *token != ";")
                .cloned()
                .collect()
        })
    }

    pub fn package(&self) -> String {
        self.statements("package").next().unwrap_or_default()
    }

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
                    let hides = before(1) != "namespace"
                        && before(2) != "namespace"
                        && before(1) != "extern";
                    defined.extend(name.take().filter(|_| depth == 0));
                    depth += usize::from(hides);
                    braces.push(hides);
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

fn tokens(text: &str, language: Option<Language>) -> Vec<String> {
    let skipped: &[(&str, &str)] = match language {
        Some(Language::Python) => {
            &[("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'")]
        }
        // A lifetime starts like a character, and a string can span lines.
        Some(Language::Rust) => &[("//", "\n"), ("/*", "*/"), ("'\"", "'"), ("\"", "\"")],
        _ => &[
            ("//", "\n"),
            ("/*", "*/"),
            ("#", "\n"),
            ("\"\"\"", "\"\"\""),
            ("\"", "\""),
            ("'", "'"),
        ],
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        if let Some((open, close)) = skipped.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = &rest[open.len()..];
            let is_quote = !matches!(*close, "\n" | "*/");
            let ends_with_line =
                close.len() == 1 && (language != Some(Language::Rust) || !is_quote);
            while !(rest.is_empty()
                || rest.starts_with(close)
                || ends_with_line && rest.starts_with(['\n', '\r']))
            {
                rest = &rest[rest.ceil_char_boundary(if is_quote && rest.starts_with('\\') {
                    2
                } else {
                    1
                })..];
            }
            rest = rest.strip_prefix(close).unwrap_or(rest);
        } else {
            let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            tokens.push(rest[..length].to_string());
            rest = &rest[length..];
        }
        rest = rest.trim_start();
    }
    tokens
}
