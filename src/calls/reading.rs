//! What the five languages' readers of signatures share.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{
    Callable, Contract, Definition, Inexact, Interface, Parameter, Role, Throw, Type, Value,
    expression,
};
use crate::error::Result;
use crate::judge::source::syntax::{Node, Syntax};
use crate::language::Language;

/// Types inside types are read no deeper than this, since an alias may stand for itself.
pub const MAX_NESTING: usize = 12;
const MAX_CONSTANT_BYTES: usize = 24;

/// The parts of a string literal that are not words: escapes, and placeholders such as `%d` or
/// `{}`.
static NOT_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\[nrt]|%[-+,0-9.]*[lz]*[a-z]|\{[^}]*\}").expect("a valid pattern")
});

/// One file of a program.
pub struct File<'a> {
    pub path: &'a str,
    pub syntax: Syntax,
}

/// How a language prints and throws.
pub struct Idioms {
    /// The names through which it prints.
    pub printers: &'static [&'static str],
    pub is_throw: fn(Node) -> bool,
}

/// A file that is too large or too deep to read is left out.
pub fn parse(language: Language, files: &[(String, String)]) -> Result<Vec<File<'_>>> {
    let mut parsed = Vec::new();
    for (path, text) in files {
        parsed.extend(Syntax::parse(language, text.clone())?.map(|syntax| File { path, syntax }));
    }
    Ok(parsed)
}

impl File<'_> {
    /// The statements and declarations that are inside no other.
    pub fn top_level(&self) -> impl Iterator<Item = Node<'_>> {
        self.syntax.nodes().take(1).flat_map(Node::named_children)
    }

    /// Every node that is not inside one of this kind.
    pub fn nodes_outside(&self, kind: &'static str) -> impl Iterator<Item = Node<'_>> {
        let mut end = 0;
        self.syntax.nodes().filter(move |node| {
            let is_outside = node.start() >= end;
            end = if is_outside && node.kind() == kind { node.bytes().end } else { end };
            is_outside
        })
    }

    /// A callable with what its node says in every language. The reader adds the rest.
    pub fn callable(&self, node: Node, name: &str, is_public: bool) -> Callable {
        let body = node.field("body");
        let head = &self.syntax.text[node.start()..body.map_or(node.bytes().end, Node::start)];
        let tokens =
            body.iter().flat_map(|it| it.descendants()).filter(|it| it.children().next().is_none());
        let filler = ["{", "}", ";", "return", "this", "self", ".", "->"];
        let tokens: Vec<Node> = tokens.filter(|it| !filler.contains(&it.text())).collect();
        let is_code = |it: &Node| it.role() == "body" || it.kind() == "field_initializer_list";
        let definition = Definition {
            file: self.path.into(),
            bytes: node.bytes(),
            body: body.map_or(0..0, Node::bytes),
            mentions: node.children().filter(is_code).flat_map(mentions).collect(),
            is_plain_getter: matches!(tokens[..], [it] if it.kind().ends_with("identifier")),
            is_public,
            constants: Vec::new(),
        };
        Callable {
            name: name.into(),
            signature: on_one_line(head),
            definition,
            ..Callable::default()
        }
    }

    /// A constructor or an accessor that the language supplies to the class with this body.
    pub fn supplied(&self, class: &str, body: Node, signature: String) -> Callable {
        let inside = body.start() + 1;
        let definition = Definition {
            file: self.path.into(),
            bytes: inside..inside,
            is_public: true,
            ..Default::default()
        };
        Callable {
            class: Some(class.into()),
            name: class.into(),
            role: Role::Constructor,
            returns: Type::Object(class.into()),
            signature,
            definition,
            ..Callable::default()
        }
    }
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn mentions(node: Node) -> BTreeSet<String> {
    node.descendants()
        .filter(|it| it.kind().ends_with("identifier"))
        .map(|it| it.text().into())
        .collect()
}

/// A method's object, as its first parameter.
pub fn receiver(name: &str, of_type: Type, written: &str) -> Parameter {
    Parameter { name: name.into(), of_type, written: written.into(), ..Parameter::default() }
}

/// Whether the code asks if the variable is null.
pub fn tests_for_null(code: Node, name: &str) -> bool {
    let is_test = |node: Node| {
        let words: Vec<&str> = node.children().map(Node::text).collect();
        let nulls = ["null", "None", "NULL", "nullptr"];
        let follows = |word: &str| node.previous().is_some_and(|it| it.text() == word);
        match words[..] {
            [a, "==" | "is", b] => {
                (a == name && nulls.contains(&b)) || (b == name && nulls.contains(&a))
            }
            ["(", first, ..] => first == name && follows("requireNonNull"),
            _ => false,
        }
    };
    code.descendants().any(is_test)
}

/// Adds what needs all of the callables to have been read.
pub fn finish(interface: &mut Interface, files: &[File], idioms: &Idioms) {
    let prints =
        |it: &Callable| idioms.printers.iter().any(|name| interface.reach(it).contains(name));
    let printing: Vec<bool> = interface.callables.iter().map(prints).collect();
    for (callable, prints) in interface.callables.iter_mut().zip(printing) {
        let is_void = callable.returns == Type::Nothing;
        callable.prints = prints && is_void;
        let arguments = callable.parameters.iter_mut();
        for parameter in
            arguments.filter(|it| it.of_type.is_collection() || it.of_type.is_unknown())
        {
            parameter.is_result |= is_void;
        }
    }
    for file in files {
        note_literals(interface, file, idioms);
    }
}

fn note_literals(interface: &mut Interface, file: &File, idioms: &Idioms) {
    let own = || interface.callables.iter().filter(|it| it.definition.file == file.path);
    let bodies = |test: fn(&Callable) -> bool| {
        own().filter(move |it| test(it)).map(|it| it.definition.body.clone())
    };
    let unused: Vec<Range<usize>> =
        bodies(|it| ["main", "hashCode", "__hash__"].contains(&&*it.name)).collect();
    let mut messages: Vec<Range<usize>> = bodies(|it| it.describes || it.prints).collect();
    let mut thrown = 0..0;
    for node in
        file.syntax.nodes().filter(|it| !unused.iter().any(|body| body.contains(&it.start())))
    {
        if (idioms.is_throw)(node) {
            let [first, last] =
                [node.start(), node.bytes().end].map(|at| file.syntax.line_at(at).0);
            let throw =
                Throw { file: file.path.into(), lines: first..=last, mentions: mentions(node) };
            interface.throws.push(throw);
            messages.push(node.bytes());
            thrown = node.bytes();
        }
        let (kind, text) = (node.kind(), node.text().trim());
        let is_literal = kind.ends_with("_literal")
            || ["integer", "float", "string", "preproc_arg"].contains(&kind);
        if !is_literal || ["expression_statement", "preproc_include"].contains(&node.parent_kind())
        {
            continue;
        }
        if kind.contains("string") && !thrown.contains(&node.start()) {
            interface
                .literals
                .push(NOT_WORDS.replace_all(text.trim_start_matches(['f', 'r']), " ").into());
        }
        let is_message = messages.iter().any(|it| it.contains(&node.start()));
        let value = match expression::literal(text).filter(|_| text.len() <= MAX_CONSTANT_BYTES) {
            Some(Value::Text(_) | Value::Char(_)) if is_message => None,
            Some(Value::Char(letter)) if kind == "string" => Some(Value::Text(letter.into())),
            Some(Value::Text(text)) if !text.is_ascii() || text.contains(char::is_control) => None,
            Some(Value::Int(number))
                if node
                    .previous()
                    .is_some_and(|it| it.kind() == "-" && it.previous().is_none()) =>
            {
                Some(Value::Int(-number))
            }
            value => value,
        };
        if let Some(value) = value {
            note_constant(interface, file, node, value);
        }
    }
}

fn note_constant(interface: &mut Interface, file: &File, node: Node, value: Value) {
    // A decimal up to 1e-4 is taken to be a tolerance. One with a suffix, as in `0.1f`, does not
    // parse here, and is too coarse to be nudged anyway: see `grading::calls::rounding`.
    let is_inexact = |it: &f64| *it > 1e-4 && (it * 1024.0).fract() != 0.0;
    if let Some(value) = node.text().trim().parse().ok().filter(is_inexact) {
        let start = node.start() + node.text().len() - node.text().trim_start().len();
        let bytes = start..start + node.text().trim().len();
        interface.inexact.push(Inexact { file: file.path.into(), bytes, value });
    }
    let mut definitions = interface.callables.iter_mut().map(|it| &mut it.definition);
    let around = definitions.find(|it| it.file == file.path && it.bytes.contains(&node.start()));
    let own = around.map_or(&mut interface.shared_constants, |it| &mut it.constants);
    for constants in [own, &mut interface.constants] {
        constants.extend(Some(value.clone()).filter(|it| !constants.contains(it)));
    }
}

/// The pieces between the separators that are inside no brackets.
pub fn split_outside(text: &str, separator: char) -> Vec<&str> {
    let (mut pieces, mut depth, mut from) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices() {
        depth += i32::from("<[(".contains(letter));
        depth -= i32::from(">])".contains(letter) && !text[..at].ends_with('-'));
        if letter == separator && depth == 0 {
            pieces.push(text[from..at].trim());
            from = at + 1;
        }
    }
    pieces.push(text[from..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// `java.util.Map<K, V>` is `Map`, with `K` and `V`. `open` starts the arguments.
pub fn head_and_arguments(written: &str, open: char) -> (&str, Vec<&str>) {
    let (head, rest) = written.trim().split_once(open).unwrap_or((written.trim(), ""));
    let inside = rest.char_indices().next_back().map_or("", |(at, _)| &rest[..at]);
    (head.rsplit(['.', ':']).next().unwrap_or(head).trim(), split_outside(inside, ','))
}

/// Replaces each whole word for which `other` gives a replacement.
pub fn replace_words<'a>(text: &str, other: impl Fn(&str) -> Option<&'a str>) -> String {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = text.split_inclusive(|c| !is_letter(c)).map(|piece| {
        let word = piece.trim_end_matches(|c| !is_letter(c));
        format!("{}{}", other(word).unwrap_or(word), &piece[word.len()..])
    });
    pieces.collect()
}

/// The text with each range replaced. Insertions at one place keep their order.
pub fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut from) = (String::new(), 0);
    for (range, new) in edits {
        result += text.get(from..range.start).unwrap_or_default();
        result += &new;
        from = from.max(range.end);
    }
    result + &text[from..]
}

/// The callable of the task that this node defines.
pub fn asked_for<'a>(contract: &'a Contract, path: &str, node: Node) -> Option<&'a Callable> {
    let is_here =
        |it: &&Callable| it.definition.file == path && it.definition.bytes == node.bytes();
    contract.interface.callables.iter().find(is_here)
}

/// A declaration's text before its body, without comments.
pub fn heading(node: Node) -> String {
    let before = node.children().take_while(|it| it.role() != "body");
    let tokens = before.flat_map(Node::descendants).filter(|it| it.children().next().is_none());
    let (mut heading, mut end) = (String::new(), node.start());
    for token in tokens {
        heading += if token.start() > end { " " } else { "" };
        heading += token.text();
        end = token.bytes().end;
    }
    heading
}

pub fn indented(text: &str) -> String {
    textwrap::indent(text, "    ")
}
