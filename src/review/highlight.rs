//! Colours source by its syntax tree. The five grammars name these few things alike.

use std::ops::Range;

use crate::judge::source::syntax::{Node, Syntax};
use crate::language::Language;

pub struct Token<'a> {
    /// Its class in the style sheet, or nothing.
    pub class: &'static str,
    pub text: &'a str,
}

impl Token<'_> {
    /// Whether it holds words for people, and not for the compiler.
    pub fn is_prose(&self) -> bool {
        ["comment", "string", "text"].contains(&self.class)
    }
}

fn class_of(node: Node) -> Option<&'static str> {
    let (kind, is_leaf) = (node.kind(), node.children().next().is_none());
    let has = |words: &[&str]| words.iter().any(|word| kind.contains(word));
    let names_a_function = || {
        let is_member = ["field", "attribute", "name"].contains(&node.role());
        let role = node.parent().filter(|_| is_member).map_or(node.role(), Node::role);
        let parent = node.parent_kind();
        let is_declared = ["name", "declarator"].contains(&node.role())
            && ["function", "method", "constructor"].iter().any(|it| parent.starts_with(it));
        role == "function" || node.role() == "macro" || is_declared
    };
    Some(match kind {
        _ if node.is_named() && has(&["string", "char_literal", "character_literal"]) => "string",
        _ if !is_leaf => return None,
        _ if !node.is_named() && node.text().ends_with(char::is_alphabetic) => "keyword",
        _ if !node.is_named() => "",
        _ if has(&["type"]) => "type",
        "true" | "false" | "none" | "null" | "null_literal" | "this" | "self"
        | "mutable_specifier" => "keyword",
        _ if has(&["integer", "float", "number"]) => "number",
        _ if has(&["identifier"]) && names_a_function() => "function",
        _ => "",
    })
}

/// The classes of all of the text's bytes, in order.
fn spans(path: &str, text: &str) -> Vec<(Range<usize>, &'static str)> {
    let language =
        Language::of_path(path).or(Language::is_header(path).then_some(Language::OF_HEADERS));
    let Some(syntax) = language.and_then(|it| Syntax::parse(it, text.into()).ok()?) else {
        return vec![(0..text.len(), "text")];
    };
    // The tree holds no comments, so they are what lies between its leaves.
    let gap = |bytes: Range<usize>| {
        (bytes.clone(), if text[bytes].trim().is_empty() { "" } else { "comment" })
    };
    let (mut spans, mut end) = (Vec::new(), 0);
    for node in syntax.nodes().skip(1) {
        if let Some(class) = class_of(node).filter(|_| node.start() >= end) {
            spans.extend([gap(end..node.start()), (node.bytes(), class)]);
            end = node.bytes().end;
        }
    }
    spans.push(gap(end..text.len()));
    spans
}

/// One list for each of `str::lines`.
pub fn lines<'a>(path: &str, text: &'a str) -> Vec<Vec<Token<'a>>> {
    let mut merged: Vec<(Range<usize>, &str)> = Vec::new();
    for (bytes, class) in spans(path, text).into_iter().filter(|(bytes, _)| !bytes.is_empty()) {
        match merged.last_mut() {
            Some((last, same)) if *same == class => last.end = bytes.end,
            _ => merged.push((bytes, class)),
        }
    }
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for (bytes, class) in merged {
        let mut end = bytes.start;
        for piece in text[bytes].split_inclusive('\n') {
            end += piece.len();
            let ends_line = piece.ends_with('\n') || text[end..].starts_with('\n');
            let shown = if ends_line { piece.trim_end_matches(['\r', '\n']) } else { piece };
            line.extend((!shown.is_empty()).then_some(Token { class, text: shown }));
            lines.extend(piece.ends_with('\n').then(|| std::mem::take(&mut line)));
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(path: &str, text: &str) -> String {
        let token = |it: &Token| match it.class {
            class if class.is_empty() || it.text.trim().is_empty() => it.text.to_string(),
            class => format!("<{} {}>", &class[..1], it.text.trim()),
        };
        let line = |tokens: &Vec<Token>| tokens.iter().map(token).collect::<String>();
        lines(path, text).iter().map(line).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn each_language_is_coloured_line_by_line() {
        for (path, text, expected) in [
            (
                "a.py",
                "def f(n):# é\r\n\r\n  return g('a', 1)",
                "<k def> <f f>(n):<c # é>||  <k return> <f g>(<s 'a'>, <n 1>)",
            ),
            (
                "A.java",
                "class A { A f() { b.g(\"\"); } }",
                "<k class> A { <t A> <f f>() { b.<f g>(<s \"\">); } }",
            ),
            (
                "a.c",
                "/* a\nb */\nint f() { return 'c'; }\n",
                "<c /* a>|<c b */>|<t int> <f f>() { <k return> <s 'c'>; }",
            ),
            ("a.cpp", "void f() { v.size(); }", "<t void> <f f>() { v.<f size>(); }"),
            (
                "a.rs",
                "fn f() { let mut a = 1.5; }",
                "<k fn> <f f>() { <k let> <k mut> a = <n 1.5>; }",
            ),
            ("a.txt", "if\nx", "<t if>|<t x>"),
        ] {
            assert_eq!(drawn(path, text), expected);
        }
    }

    #[test]
    fn code_that_does_not_parse_is_shown_whole() {
        let text = "class {{ \"open\n\n  @ ` é }} /* never closed\n";
        for path in ["a.py", "A.java", "a.c", "a.cpp", "a.rs"] {
            let line = |tokens: &Vec<Token>| tokens.iter().map(|it| it.text).collect::<String>();
            assert!(lines(path, text).iter().map(line).eq(text.lines()), "{path}");
        }
    }
}
