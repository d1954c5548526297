//! Facts from a Java file.

use std::collections::HashMap;

use crate::judge::source::Construct;
use crate::judge::source::facts::{
    Brings, Call, Facts, Function, Import, Name, Receiver, first_part, last_part,
};
use crate::judge::source::read::{count, declare_class, path, simple_name};
use crate::judge::source::syntax::{Node, Syntax};

const CLASSES: [&str; 4] =
    ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"];

/// Each variable's type, by its latest declaration. Scopes are not followed.
type Variables<'a> = HashMap<&'a str, Option<String>>;

pub fn read(syntax: &Syntax, facts: &mut Facts) {
    // A field can be used above its declaration.
    let fields = syntax.nodes().filter(|node| node.parent_kind() == "field_declaration");
    let mut variables: Variables = fields.filter_map(variable).collect();
    for node in syntax.nodes() {
        variables.extend(variable(node));
        visit(node, &variables, facts);
    }
}

fn visit(node: Node, variables: &Variables, facts: &mut Facts) -> Option<()> {
    let place = node.start();
    match node.kind() {
        "package_declaration" => {
            facts.package = Some(Name { path: path(node.named_children().last()?)?, place });
        }
        "import_declaration" => {
            let path = path(node.named_children().next()?)?;
            let brings = match node.child("asterisk") {
                Some(_) => Brings::Everything,
                None => Brings::Name(last_part(&path).to_string()),
            };
            facts.imports.push(Import { path, brings, place });
        }
        kind if CLASSES.contains(&kind) => {
            let name = declare_class(node, node.parent_kind() == "program", facts)?;
            let headings = ["superclass", "super_interfaces", "extends_interfaces"];
            for heading in node.children().filter(|child| headings.contains(&child.kind())) {
                let bases = heading.child("type_list").unwrap_or(heading).named_children();
                facts.bases.extend(bases.filter_map(simple_name).map(|base| (name.clone(), base)));
            }
        }
        "type_parameter" => facts.other_names.push(node.child("type_identifier")?.text().into()),
        "method_declaration" => {
            let parameters = node.field("parameters")?;
            // An anonymous class's methods are not those of the class around it.
            let anonymous = node.parent()?.parent_kind() == "object_creation_expression";
            let class = match anonymous {
                true => Some(format!("class at {}", node.parent()?.start())),
                false => node.inside(&CLASSES).map(|class| class.field_text("name").into()),
            };
            facts.functions.push(Function {
                name: node.field_text("name").into(),
                class,
                parameters: count(Some(parameters))
                    .filter(|_| parameters.child("spread_parameter").is_none()),
                bytes: node.bytes(),
            });
        }
        "field_declaration" => {
            let modifiers = node.child("modifiers")?;
            if modifiers.child("static").is_some() && modifiers.child("final").is_none() {
                facts.uses_because(Construct::Global, place, "`static` and not `final`");
            }
        }
        "dimensions" | "spread_parameter" if !in_mains_parameters(node) => {
            facts.uses(Construct::Array, place);
        }
        "array_creation_expression" => facts.uses(Construct::Array, place),
        "array_access" if !is_mains_parameter(node.field("array")?) => {
            facts.uses(Construct::Array, place);
        }
        "type_identifier" | "scoped_type_identifier"
            if node.parent_kind() != "scoped_type_identifier" && node.text() != "var" =>
        {
            facts.uses_type(path(node)?, place);
        }
        "integral_type" | "floating_point_type" | "boolean_type" => {
            facts.uses_type(node.text(), place);
        }
        "field_access" if node.role() != "object" => {
            receiver(node.field("object")?, variables, facts);
        }
        "method_invocation" => {
            let name = node.field("name")?;
            let object = node.field("object");
            let receiver = object.map_or(Receiver::None, |it| receiver(it, variables, facts));
            let arguments = count(node.field("arguments"));
            let place = name.start();
            facts.calls.push(Call { receiver, name: name.text().into(), arguments, place });
            note_inferred_collection(node, facts);
        }
        "method_reference" => {
            let receiver = receiver(node.children().next()?, variables, facts);
            let name = node.children().last().filter(|name| name.kind() == "identifier")?;
            facts.calls.push(Call { receiver, name: name.text().into(), arguments: None, place });
        }
        _ => {}
    }
    Some(())
}

fn variable(node: Node<'_>) -> Option<(&str, Option<String>)> {
    let mut declared = match node.kind() {
        "variable_declarator" => node.parent()?.field("type"),
        "formal_parameter" | "enhanced_for_statement" | "resource" => node.field("type"),
        _ => return None,
    };
    if declared.is_some_and(|declared| declared.text() == "var") {
        declared = node.field("value").and_then(|value| value.field("type"));
    }
    Some((node.field("name")?.text(), declared.and_then(path)))
}

/// Also records the type in `List.of()` or `Integer.MAX_VALUE`, which the grammar cannot tell
/// from a variable.
fn receiver(object: Node, variables: &Variables, facts: &mut Facts) -> Receiver {
    let typed = |name: &str| match variables.get(name) {
        Some(Some(declared)) => Receiver::Path(declared.clone()),
        _ => Receiver::Unknown,
    };
    match object.kind() {
        "this" => return Receiver::This,
        "super" => return Receiver::Base,
        "string_literal" => return Receiver::Path("String".into()),
        "object_creation_expression" => {
            return object.field("type").and_then(path).map_or(Receiver::Unknown, Receiver::Path);
        }
        _ => {}
    }
    let Some(path) = path(object) else { return Receiver::Unknown };
    let first = first_part(&path);
    if first == "this" || variables.contains_key(first) {
        return typed(last_part(&path));
    }
    let parts: Vec<&str> = path.split('.').collect();
    let Some(class) = parts.iter().position(|part| part.starts_with(char::is_uppercase)) else {
        return Receiver::Unknown;
    };
    facts.uses_type(parts[..=class].join("."), object.start());
    Receiver::Path(path)
}

/// `var cards = Arrays.asList(..)` holds a `List` that is named nowhere.
fn note_inferred_collection(call: Node, facts: &mut Facts) -> Option<()> {
    let declared = call.parent()?.parent()?.field("type").filter(|it| it.text() == "var")?;
    let mut name = call.field_text("name");
    if name == "collect" {
        name = call.field("arguments")?.named_children().next()?.field_text("name");
    }
    let held = match name {
        "asList" | "toList" | "readAllLines" => "java.util.List",
        "toSet" => "java.util.Set",
        "toMap" | "groupingBy" | "partitioningBy" => "java.util.Map",
        _ => return None,
    };
    facts.uses_type(held, declared.start());
    Some(())
}

fn main_around(node: Node<'_>) -> Option<Node<'_>> {
    node.inside(&["method_declaration"]).filter(|method| method.field_text("name") == "main")
}

fn in_mains_parameters(node: Node) -> bool {
    let parameters = main_around(node).and_then(|main| main.field("parameters"));
    parameters
        .is_some_and(|list| count(Some(list)) == Some(1) && list.bytes().contains(&node.start()))
}

fn is_mains_parameter(array: Node) -> bool {
    let parameters = main_around(array).and_then(|main| main.field("parameters"));
    let names_it = |node: Node| node.role() == "name" && node.text() == array.text();
    parameters.is_some_and(|list| list.descendants().any(names_it))
}
