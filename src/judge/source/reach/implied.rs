//! The calls that are not written as calls: an object is made, or a function is handed on by name.

use std::collections::HashSet;

use super::routines::{CONSTRUCTOR, Routine};
use super::{Program, within};
use crate::judge::source::facts::{Call, Receiver};
use crate::judge::source::read::path;
use crate::judge::source::syntax::Node;
use crate::language::BareCalls;

const QUALIFIED: [&str; 4] =
    ["attribute", "scoped_identifier", "qualified_identifier", "field_access"];

pub fn calls(program: &Program, caller: &Routine) -> Vec<Call> {
    let nodes = within(&program.files[caller.file].nodes, &caller.bytes, |node| node.start());
    let mut calls: Vec<Call> = nodes.iter().filter_map(|&node| construction(node)).collect();

    let is_name = |node: &&Node| {
        node.kind().ends_with("identifier") && program.by_name.contains_key(node.text())
    };
    let is_last_part = |node: &&Node| {
        QUALIFIED.contains(&node.parent_kind()) && node.next().is_none()
            || node.kind() == "field_identifier"
    };
    let (qualified, bare): (Vec<&Node>, Vec<&Node>) =
        nodes.iter().filter(is_name).partition(is_last_part);
    calls.extend(qualified.into_iter().filter_map(|&node| qualified_mention(node)));

    // A variable may share a function's name. A name is taken for a variable's if it appears
    // anywhere in the caller without being read, as it does where it is declared or assigned.
    let variables: HashSet<&str> =
        bare.iter().filter(|node| !is_read(***node)).map(|node| node.text()).collect();
    let has_bare_fields =
        caller.class.is_some() && program.naming.bare_calls == BareCalls::OwnClass;
    for node in bare.into_iter().filter(|node| node.role() != "function") {
        let is_plain = |&it: &usize| program.routines[it].class.is_none();
        // Without types, a field that is read cannot be told from a function that is.
        let could_be_field = has_bare_fields && node.text().contains(char::is_lowercase);
        if program.by_name[node.text()].iter().all(is_plain)
            && !variables.contains(node.text())
            && !could_be_field
        {
            calls.push(call(Receiver::None, node.text(), *node));
        }
    }
    calls
}

fn call(receiver: Receiver, name: &str, at: Node) -> Call {
    Call { receiver, name: name.into(), arguments: None, place: at.start() }
}

/// Whether the name's value is used here. If in doubt it is not, so the name counts as a variable.
fn is_read(name: Node) -> bool {
    let role = name.role();
    matches!(role, "value" | "right" | "function" | "argument" | "object")
        || matches!(
            name.parent_kind(),
            "argument_list" | "arguments" | "decorator" | "binary_expression" | "return_statement"
        )
}

/// `self.helper`, `Self::helper` or `util::helper`, where it is not called.
fn qualified_mention(name: Node) -> Option<Call> {
    let whole = name.parent().filter(|it| QUALIFIED.contains(&it.kind()))?;
    let receiver = match path(whole.named_children().next()?)? {
        // A Java field and a method can share a name, and `::` is already read as a call.
        _ if whole.kind() == "field_access" || whole.role() == "function" => return None,
        owner if ["self", "cls", "Self"].contains(&&*owner) => Receiver::This,
        owner => Receiver::Path(owner),
    };
    Some(call(receiver, name.text(), name))
}

/// A constructor's call in Java or C++. Python's looks like any other call.
fn construction(node: Node) -> Option<Call> {
    let class = |holder: Node| holder.field("type").and_then(path).map(Receiver::Path);
    let (receiver, arguments) = match node.kind() {
        "object_creation_expression" | "new_expression" => (class(node)?, node.field("arguments")),
        "compound_literal_expression" => (class(node)?, node.field("value")),
        "explicit_constructor_invocation" => {
            let is_own = node.field_text("constructor") == "this";
            (if is_own { Receiver::This } else { Receiver::Base }, node.field("arguments"))
        }
        kind if node.role() == "declarator" && node.parent_kind() == "declaration" => {
            let arguments = match kind {
                "identifier" => None,
                // The grammar reads `Track track(name);` as a function's declaration.
                "function_declarator" => Some(node.field("parameters")?),
                "init_declarator" if node.field("declarator")?.kind() == "identifier" => {
                    Some(node.field("value").filter(|it| it.kind().ends_with("_list"))?)
                }
                _ => return None,
            };
            (class(node.parent()?)?, arguments)
        }
        _ => return None,
    };
    let arguments = Some(arguments.map_or(0, |list| list.named_children().count()));
    Some(Call { arguments, ..call(receiver, CONSTRUCTOR, node) })
}
