//! A quick look at a source file: what it declares, and what it mentions. It works on files that
//! do not parse, which is why it uses no syntax tree.

use std::collections::BTreeSet;

use crate::language::{Declared, Language, Lexing, Profile};
use crate::text;

const TYPE_KEYWORDS: [&str; 5] = ["class", "interface", "enum", "record", "struct"];

pub struct Scanned {
    pub path: String,
    pub text: String,
    /// `None` for a header.
    pub language: Option<Language>,
    /// Words and single punctuation characters, without comments and strings.
    pub tokens: Vec<String>,
    pub mentions: BTreeSet<String>,
}

impl Scanned {
    pub fn new(path: &str, bytes: &[u8]) -> Scanned {
        let (text, language) =
            (Language::code_in(path, bytes).unwrap_or_default(), Language::of_path(path));
        let tokens = tokens(&text, language.unwrap_or(Language::OF_HEADERS).profile().lexing());
        Scanned {
            path: path.into(),
            mentions: tokens.iter().cloned().collect(),
            text,
            language,
            tokens,
        }
    }

    /// A file in a language that the lab describes. Its comments and strings count as its code.
    pub fn of_other(path: &str, bytes: &[u8], language: Language) -> Scanned {
        let text = text::decode(bytes).into_owned();
        let tokens = tokens(&text, language.profile().lexing());
        let mentions = tokens.iter().cloned().collect();
        Scanned { path: path.into(), text, language: Some(language), tokens, mentions }
    }

    pub fn profile(&self) -> &'static dyn Profile {
        self.language.unwrap_or(Language::OF_HEADERS).profile()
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
    pub fn top_level(&self) -> impl Iterator<Item = &str> {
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

    pub fn is_balanced(&self) -> bool {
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

    /// Without `main`, which says nothing of what a file is for.
    pub fn declared(&self) -> Declared {
        let mut declared = self.profile().declared(self);
        declared.top.remove("main");
        declared.members.remove("main");
        declared
    }

    pub fn package(&self) -> String {
        self.profile().package(self)
    }
}

fn tokens(text: &str, Lexing { skipped, strings_span_lines }: Lexing) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        if let Some((open, close)) = skipped.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = &rest[open.len()..];
            let is_quote = !matches!(*close, "\n" | "*/");
            let ends_with_line = close.len() == 1 && !(strings_span_lines && is_quote);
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

/// Whether the code, without its comments and strings, has anything that could be an assertion.
pub fn has_assertion(path: &str, text: &str) -> bool {
    let file = Scanned::new(path, text.as_bytes());
    let calls = |word: &String| file.has(&[word, "("]) || file.has(&[word, "!"]);
    let is_assertion = |word: &&String| word.starts_with("assert") || *word == "fail";
    file.mentions.iter().filter(is_assertion).any(calls)
        || ["assert", "expected", "should_panic"].iter().any(|word| file.mentions.contains(*word))
}
