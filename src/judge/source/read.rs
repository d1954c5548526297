//! From a syntax tree to facts: what the languages' readers share.

use super::facts::{Class, Facts};
use super::rules::Construct;
use super::syntax::{Node, Syntax};
use crate::language::Language;

pub fn facts(language: Language, syntax: &Syntax) -> Facts {
    let mut facts = Facts::default();
    for node in syntax.nodes().filter(|node| node.is_named()) {
        if let Some(construct) = construct(node) {
            facts.uses(construct, node.start());
        }
    }
    language.profile().read_facts(syntax, &mut facts);
    facts
}

/// The constructs that a node's kind gives away. The five grammars do not clash on these names.
fn construct(node: Node) -> Option<Construct> {
    match node.kind() {
        "break_statement" | "break_expression" => {
            let labelled = node.named_children().next().is_some();
            // In Python and Rust a `break` never ends a `match`, so only `switch` is looked for.
            let ends_case = || {
                let switches = |n: &Node| n.kind().starts_with("switch_");
                let left = node.ancestors().find(|n| switches(n) || kind_of_loop(*n).is_some());
                left.is_some_and(|n| switches(&n))
            };
            (labelled || !ends_case()).then_some(Construct::Break)
        }
        "continue_statement" | "continue_expression" => Some(Construct::Continue),
        "switch_statement" | "switch_expression" | "match_statement" | "match_expression" => {
            Some(Construct::Switch)
        }
        "goto_statement" => Some(Construct::Goto),
        "global_statement" => Some(Construct::Global),
        "ternary_expression" | "conditional_expression" => Some(Construct::Ternary),
        "lambda_expression" | "lambda" | "closure_expression" => Some(Construct::Lambda),
        "try_statement" | "try_with_resources_statement" => Some(Construct::Try),
        _ => kind_of_loop(node),
    }
}

fn kind_of_loop(node: Node) -> Option<Construct> {
    match node.kind() {
        "while_statement" | "while_expression" | "loop_expression" => Some(Construct::While),
        "do_statement" => Some(Construct::DoWhile),
        "for_statement" | "for_expression" | "for_in_clause" => Some(Construct::For),
        "enhanced_for_statement" | "for_range_loop" => Some(Construct::ForEach),
        _ => None,
    }
}

/// A keyword in a macro, where the grammar gives words and no tree.
pub fn keyword(word: &str) -> Option<Construct> {
    match word {
        "while" => Some(Construct::While),
        "do" => Some(Construct::DoWhile),
        "for" => Some(Construct::For),
        "break" => Some(Construct::Break),
        "continue" => Some(Construct::Continue),
        "switch" => Some(Construct::Switch),
        "goto" => Some(Construct::Goto),
        _ => None,
    }
}

/// `a.b.C` for `a::b::C<T>`. `None` for anything but a chain of names.
pub fn path(node: Node) -> Option<String> {
    let mut parts = Vec::new();
    let mut waiting = vec![node];
    while let Some(node) = waiting.pop() {
        match node.kind() {
            "identifier"
            | "type_identifier"
            | "field_identifier"
            | "namespace_identifier"
            | "primitive_type"
            | "crate"
            | "self"
            | "super"
            | "this" => parts.push(node.text()),
            "type_arguments"
            | "template_argument_list"
            | "type_parameter"
            | "annotation"
            | "marker_annotation" => {}
            "scoped_identifier"
            | "scoped_type_identifier"
            | "generic_type"
            | "field_access"
            | "attribute"
            | "dotted_name"
            | "qualified_identifier"
            | "template_type"
            | "template_function"
            | "template_method"
            | "generic_function"
            | "annotated_type"
            | "generic_type_with_turbofish" => waiting.extend(node.named_children()),
            _ => return None,
        }
    }
    parts.reverse();
    Some(parts.join("."))
}

pub fn simple_name(node: Node) -> Option<String> {
    path(node).map(|path| super::facts::last_part(&path).to_string())
}

/// Records a declaration that has a `name`, and gives that name.
pub fn declare_class(node: Node, top_level: bool, facts: &mut Facts) -> Option<String> {
    let named = node.field("name")?;
    let name = simple_name(named)?;
    let (place, bytes) = (named.start(), node.bytes());
    facts.classes.push(Class { name: name.clone(), place, bytes, top_level });
    Some(name)
}

pub fn count(list: Option<Node>) -> Option<usize> {
    list.map(|list| list.named_children().count())
}
