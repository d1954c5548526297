//! Cuts a source file into statements of tokens, which layout and punctuation do not change.
//!
//! A statement holds only its own tokens, and none of the statements inside it. So
//! `for (int i = 0; i < n; i++) sum += i;` is six: `for`, `int`, `i = 0`, `i < n`, `i ++` and
//! `sum += i`. A `while` loop that does the same has most of those too.

use std::ops::Range;

use crate::judge::source::syntax::{Node, Syntax};
use crate::language::NodeKinds;

const PUNCTUATION: &str = "{ } ( ) ; , : . :: -> string_start string_end line_continuation";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    /// A keyword, an operator, a number, or a built-in type.
    Fixed,
    /// A variable, or any other name that is neither called nor a type.
    Variable,
    /// A function or a type. The student may have named it, or a library.
    Callee,
    /// A function that is called after `.`, `::` or `->`.
    Method,
    /// What stands between quotes, or in a comment.
    Text,
}

pub struct Token<'a> {
    pub sort: Sort,
    pub text: &'a str,
    pub bytes: Range<usize>,
    /// It is a name, and is declared or assigned to here.
    pub declares: bool,
}

impl Token<'_> {
    /// In `struct row *row`, the type and the variable are two names, which can be changed apart.
    pub fn name(&self) -> (&str, bool) {
        (self.text, self.sort == Sort::Variable)
    }
}

pub struct Statement<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The byte at which the function that holds it starts.
    pub function: Option<usize>,
}

#[derive(Default)]
pub struct Cut<'a> {
    /// In the order in which they start.
    pub statements: Vec<Statement<'a>>,
    /// Each run of comments, and each string that stands alone, as Python's docstrings do.
    pub comments: Vec<Token<'a>>,
}

pub fn cut<'a>(syntax: &'a Syntax, kinds: &NodeKinds) -> Cut<'a> {
    let set = |names: &'static str| Vec::from_iter(names.split_whitespace());
    let [blocks, statements, functions, boilerplate] =
        [kinds.blocks, kinds.statements, kinds.functions, kinds.boilerplate].map(set);
    let mut cut = Cut::default();
    // The statements that hold the current node, outermost first, each with the byte that it ends at.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut read_to = 0;
    for node in syntax.nodes().skip(1).filter(|node| !node.bytes().is_empty()) {
        if node.start() < read_to {
            // It is inside a string or a piece of boilerplate, which was taken whole.
            continue;
        }
        let (kind, bytes) = (node.kind(), node.bytes());
        while open.pop_if(|(_, end)| *end <= bytes.start).is_some() {}
        let is_statement = node.is_named()
            && (kind.ends_with("_statement")
                || ["condition", "update"].contains(&node.role())
                || statements.contains(&kind)
                || blocks.contains(&node.parent_kind()));
        if is_statement || open.is_empty() {
            let around = open.last().and_then(|(at, _)| cut.statements[*at].function);
            let function = functions.contains(&kind).then_some(bytes.start).or(around);
            open.push((cut.statements.len(), bytes.end));
            cut.statements.push(Statement { tokens: Vec::new(), function });
        }
        let is_boilerplate = node.is_named() && boilerplate.contains(&kind);
        if !is_boilerplate && !is_text(node) && node.children().next().is_some() {
            continue;
        }
        // The tree holds no comments, so they are what lies between its leaves.
        cut.add_comment(&syntax.text, read_to..bytes.start);
        read_to = bytes.end;
        if is_docstring(node) {
            cut.add_comment(&syntax.text, bytes);
        } else if !is_boilerplate && !is_punctuation(node) {
            let token = Token {
                sort: sort(node, &syntax.text),
                text: if is_text(node) { unquoted(node) } else { node.text().trim() },
                bytes,
                declares: is_declaration(node),
            };
            cut.statements[open[open.len() - 1].0].tokens.push(token);
        }
    }
    cut.add_comment(&syntax.text, read_to..syntax.text.len());
    cut.statements.retain(|statement| !statement.tokens.is_empty());
    cut
}

impl<'a> Cut<'a> {
    fn add_comment(&mut self, source: &'a str, gap: Range<usize>) {
        let text = source[gap.clone()].trim_start();
        let (start, text) = (gap.end - text.len(), text.trim_end());
        if !text.is_empty() {
            let bytes = start..start + text.len();
            self.comments.push(Token { sort: Sort::Text, text, bytes, declares: false });
        }
    }
}

/// A string is taken whole, unless it has code inside, as Python's f-strings do.
fn is_text(node: Node) -> bool {
    let kind = node.kind();
    let is_string = ["string_literal", "char_literal", "character_literal", "string_content"]
        .iter()
        .any(|ending| kind.ends_with(ending));
    is_string || (node.is_named() && kind == "string" && node.child("interpolation").is_none())
}

/// Formatters change one kind of quote for another.
fn unquoted(node: Node<'_>) -> &str {
    match node.kind() {
        "string_content" => node.text(),
        _ => node.text().trim_start_matches(char::is_alphanumeric).trim_matches(['"', '\'']),
    }
}

fn is_docstring(node: Node) -> bool {
    is_text(node) && node.parent_kind() == "expression_statement"
}

fn is_punctuation(node: Node) -> bool {
    PUNCTUATION.split(' ').any(|kind| kind == node.kind()) || node.text().trim().is_empty()
}

fn sort(node: Node, source: &str) -> Sort {
    let kind = node.kind();
    if is_text(node) {
        return Sort::Text;
    } else if !kind.ends_with("identifier") {
        return Sort::Fixed;
    }
    let (before, after) =
        (source[..node.start()].trim_end(), source[node.bytes().end..].trim_start());
    let is_called = after.starts_with(['(', '!']) && !after.starts_with("!=");
    match is_called {
        true if [".", "::", "->"].iter().any(|sign| before.ends_with(sign)) => Sort::Method,
        _ if is_called || kind == "type_identifier" => Sort::Callee,
        _ => Sort::Variable,
    }
}

fn is_declaration(node: Node) -> bool {
    // These have a `name` too: that of the method which is called, or of what a path leads to.
    let is_use = ["invocation", "scoped", "qualified", "argument", "template", "binary"]
        .iter()
        .any(|word| node.parent_kind().contains(word));
    node.kind().ends_with("identifier")
        && ["name", "declarator", "pattern", "left"].contains(&node.role())
        && !is_use
}
