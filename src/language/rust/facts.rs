//! Facts from a Rust file.

use crate::judge::source::Construct;
use crate::judge::source::facts::{Brings, Call, Facts, Function, Import, Receiver, last_part};
use crate::judge::source::read::{declare_class, keyword, path, simple_name};
use crate::judge::source::syntax::{Node, Syntax};

pub fn read(syntax: &Syntax, facts: &mut Facts) {
    let mut skip_to = 0;
    for node in syntax.nodes() {
        if node.start() < skip_to {
            continue;
        }
        match node.kind() {
            "use_declaration" => {
                import(node, facts);
                skip_to = node.bytes().end;
            }
            "attribute_item" | "inner_attribute_item" => skip_to = node.bytes().end,
            _ if node.parent_kind() == "token_tree" => _ = token(node, facts),
            _ => _ = visit(node, facts),
        }
    }
}

fn visit(node: Node, facts: &mut Facts) -> Option<()> {
    let place = node.start();
    let in_path = || matches!(node.parent_kind(), "scoped_identifier" | "scoped_type_identifier");
    match node.kind() {
        "extern_crate_declaration" => {
            let path = node.field_text("name").into();
            facts.imports.push(Import { path, brings: Brings::Nothing, place });
        }
        "struct_item" | "enum_item" | "union_item" | "trait_item" => {
            declare_class(node, true, facts);
        }
        "type_item" | "type_parameter" | "mod_item" => {
            facts.other_names.push(node.field_text("name").into());
        }
        "impl_item" => {
            facts
                .bases
                .push((simple_name(node.field("type")?)?, simple_name(node.field("trait")?)?));
        }
        "function_item" => {
            let owner = node.inside(&["impl_item", "trait_item", "function_item"]);
            let class = owner.and_then(|owner| match owner.kind() {
                "impl_item" => simple_name(owner.field("type")?),
                "trait_item" => simple_name(owner.field("name")?),
                _ => None,
            });
            let name = node.field_text("name").into();
            facts.functions.push(Function { name, class, parameters: None, bytes: node.bytes() });
        }
        "static_item" if node.child("mutable_specifier").is_some() => {
            facts.uses(Construct::Global, place);
        }
        "array_expression" | "array_type" => facts.uses(Construct::Array, place),
        "type_identifier" | "scoped_type_identifier" | "primitive_type" if !in_path() => {
            facts.uses_type(path(node)?, place);
        }
        "scoped_identifier" if !in_path() => facts.uses_type(path(node.field("path")?)?, place),
        "macro_invocation" => call_macro(&path(node.field("macro")?)?, place, facts),
        "call_expression" => {
            let mut function = node.field("function")?;
            if function.kind() == "generic_function" {
                function = function.field("function")?;
            }
            match function.field("field") {
                Some(name) => call_method(function.field_text("value"), name, facts),
                None => call(&path(function)?, place, facts),
            }
        }
        _ => {}
    }
    Some(())
}

fn call(path: &str, place: usize, facts: &mut Facts) {
    let (receiver, name) = match path.rsplit_once('.') {
        Some(("Self", name)) => (Receiver::This, name),
        Some((scope, name)) => (Receiver::Path(scope.into()), name),
        None => (Receiver::None, path),
    };
    facts.calls.push(Call { receiver, name: name.into(), arguments: None, place });
}

fn call_method(object: &str, name: Node, facts: &mut Facts) {
    let receiver = if object == "self" { Receiver::This } else { Receiver::Unknown };
    let place = name.start();
    facts.calls.push(Call { receiver, name: name.text().into(), arguments: None, place });
}

fn call_macro(path: &str, place: usize, facts: &mut Facts) {
    if last_part(path) == "vec" {
        facts.uses_type("Vec", place);
    }
    call(&format!("{path}!"), place, facts);
}

/// The grammar leaves a macro's arguments as tokens, and much of a small program is in those.
fn token(node: Node, facts: &mut Facts) -> Option<()> {
    let place = node.start();
    let before = node.previous().map_or("", Node::text);
    match node.kind() {
        "loop" => facts.uses(Construct::While, place),
        "match" => facts.uses(Construct::Switch, place),
        "identifier" if before != "::" && before != "fn" => {
            let (mut path, mut last) = (node.text().to_string(), node);
            while let Some(part) = last.next().filter(|it| it.text() == "::").and_then(Node::next)
                && part.kind() == "identifier"
            {
                path = format!("{path}.{}", part.text());
                last = part;
            }
            match path.rsplit_once('.') {
                _ if last.text().starts_with(char::is_uppercase) => facts.uses_type(&path, place),
                Some((scope, _)) => facts.uses_type(scope, place),
                None => {}
            }
            match last.next()?.text() {
                "!" => call_macro(&path, place, facts),
                after if !after.starts_with('(') => {}
                _ if before == "." => call_method(node.previous()?.previous()?.text(), node, facts),
                _ => call(&path, place, facts),
            }
        }
        word => facts.uses(keyword(word)?, place),
    }
    Some(())
}

fn import(declaration: Node, facts: &mut Facts) {
    let mut waiting = Vec::from_iter(declaration.field("argument").map(|it| (String::new(), it)));
    while let Some((prefix, node)) = waiting.pop() {
        let under = |node: Option<Node>| match node.and_then(path) {
            Some(path) if prefix.is_empty() => path,
            Some(path) if path != "self" => format!("{prefix}.{path}"),
            _ => prefix.clone(),
        };
        let (path, brings) = match node.kind() {
            "use_list" => {
                waiting.extend(node.named_children().map(|item| (prefix.clone(), item)));
                continue;
            }
            "scoped_use_list" => {
                waiting.extend(node.field("list").map(|list| (under(node.field("path")), list)));
                continue;
            }
            "use_wildcard" => (under(node.named_children().next()), Brings::Everything),
            "use_as_clause" => {
                (under(node.field("path")), Brings::Name(node.field_text("alias").into()))
            }
            _ => {
                let path = under(Some(node));
                let name = last_part(&path).into();
                (path, Brings::Name(name))
            }
        };
        facts.imports.push(Import { path, brings, place: node.start() });
    }
}
