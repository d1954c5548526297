//! A file's syntax tree, without its comments, laid out flat in source order.
//!
//! Being flat, it is walked with loops: no nesting in a student's file can overflow our stack.

use std::ops::Range;

use tree_sitter::{Parser, Tree};

use crate::error::{Error, Result};
use crate::language::Language;

/// The largest file that is read.
pub const MAX_BYTES: usize = 1 << 20;
/// The deepest tree that is read. Each `+` of a long sum, and each `else if`, is a level.
pub const MAX_DEPTH: usize = 5000;

pub struct Syntax {
    pub text: String,
    pub tree: Tree,
    grammar: tree_sitter::Language,
    items: Vec<Item>,
}

struct Item {
    kind: u16,
    field: Option<u16>,
    named: bool,
    bytes: Range<usize>,
    parent: Option<usize>,
    previous: Option<usize>,
    /// The first item that is not inside this one.
    after: usize,
}

impl Syntax {
    /// `None` when the file is past [`MAX_BYTES`] or [`MAX_DEPTH`]. Text that does not parse
    /// still gives a tree, of the parts that do.
    pub fn parse(language: Language, text: String) -> Result<Option<Syntax>> {
        let grammar = language
            .profile()
            .grammar()
            .ok_or_else(|| Error::Usage(format!("{language} has no source code to read")))?;
        if text.len() > MAX_BYTES {
            return Ok(None);
        }
        let mut parser = Parser::new();
        parser.set_language(&grammar).map_err(|error| Error::Internal(error.to_string()))?;
        let tree = parser
            .parse(&text, None)
            .ok_or_else(|| Error::Internal(format!("the {language} parser gave up")))?;
        Ok(flatten(&tree).map(|items| Syntax { text, tree, grammar, items }))
    }

    /// Every node, each before those inside it.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.items.len()).map(|index| Node { syntax: self, index })
    }

    /// The line that holds a byte: its number from 1, and its bytes without the line break.
    pub fn line_at(&self, byte: usize) -> (usize, Range<usize>) {
        let (before, after) = self.text.split_at(byte);
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let end = byte + after.find(['\r', '\n']).unwrap_or(after.len());
        (before.matches('\n').count() + 1, start..end)
    }
}

fn flatten(tree: &Tree) -> Option<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut previous = None;
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if !node.kind().ends_with("comment") {
            let index = items.len();
            items.push(Item {
                kind: node.kind_id(),
                field: cursor.field_id().map(u16::from),
                named: node.is_named(),
                bytes: node.byte_range(),
                parent: open.last().copied(),
                previous: previous.replace(index),
                after: index + 1,
            });
            if cursor.goto_first_child() {
                open.push(index);
                previous = None;
                if open.len() > MAX_DEPTH {
                    return None;
                }
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(closed) = open.pop() else { return Some(items) };
            items[closed].after = items.len();
            previous = Some(closed);
            cursor.goto_parent();
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    syntax: &'a Syntax,
    index: usize,
}

impl<'a> Node<'a> {
    fn item(self) -> &'a Item {
        &self.syntax.items[self.index]
    }

    fn at(self, index: usize) -> Node<'a> {
        Node { index, ..self }
    }

    /// The grammar's name for the node; for a keyword or a sign, its text.
    pub fn kind(self) -> &'a str {
        self.syntax.grammar.node_kind_for_id(self.item().kind).unwrap_or_default()
    }

    /// What the node is to its parent, such as `name` or `body`; or nothing.
    pub fn role(self) -> &'a str {
        let name = |field| self.syntax.grammar.field_name_for_id(field);
        self.item().field.and_then(name).unwrap_or_default()
    }

    /// False for keywords and signs.
    pub fn is_named(self) -> bool {
        self.item().named
    }

    pub fn bytes(self) -> Range<usize> {
        self.item().bytes.clone()
    }

    pub fn start(self) -> usize {
        self.item().bytes.start
    }

    pub fn text(self) -> &'a str {
        &self.syntax.text[self.bytes()]
    }

    pub fn parent(self) -> Option<Node<'a>> {
        self.item().parent.map(|index| self.at(index))
    }

    pub fn parent_kind(self) -> &'a str {
        self.parent().map_or("", Node::kind)
    }

    /// From the parent outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The nearest ancestor of one of these kinds.
    pub fn inside(self, kinds: &[&str]) -> Option<Node<'a>> {
        self.ancestors().find(|node| kinds.contains(&node.kind()))
    }

    pub fn previous(self) -> Option<Node<'a>> {
        self.item().previous.map(|index| self.at(index))
    }

    pub fn next(self) -> Option<Node<'a>> {
        let after = self.item().after;
        (after < self.parent()?.item().after).then(|| self.at(after))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.descendants().nth(1), |node| node.next())
    }

    pub fn named_children(self) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(|child| child.is_named())
    }

    /// This node and all inside it.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (self.index..self.item().after).map(move |index| self.at(index))
    }

    /// The first child with this role.
    pub fn field(self, role: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.role() == role)
    }

    pub fn field_text(self, role: &str) -> &'a str {
        self.field(role).map_or("", Node::text)
    }

    /// The first child of this kind.
    pub fn child(self, kind: &str) -> Option<Node<'a>> {
        self.children().find(|child| child.kind() == kind)
    }
}
