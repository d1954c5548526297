//! Facts from a Python file.

use crate::judge::source::Construct;
use crate::judge::source::facts::{Brings, Call, Facts, Function, Import, Receiver, first_part};
use crate::judge::source::read::{declare_class, path, simple_name};
use crate::judge::source::syntax::{Node, Syntax};

const SCOPES: [&str; 2] = ["class_definition", "function_definition"];

pub fn read(syntax: &Syntax, facts: &mut Facts) {
    for node in syntax.nodes().filter(|node| node.is_named()) {
        visit(node, facts);
    }
}

fn visit(node: Node, facts: &mut Facts) -> Option<()> {
    let place = node.start();
    match node.kind() {
        "import_statement" | "import_from_statement" => import(node, facts),
        "class_definition" => {
            let name = declare_class(node, node.inside(&SCOPES).is_none(), facts)?;
            for base in node.field("superclasses")?.named_children() {
                let base = if base.kind() == "subscript" { base.field("value")? } else { base };
                facts.bases.extend(simple_name(base).map(|base| (name.clone(), base)));
                if let Some(path) = path(base) {
                    facts.uses_type(path, base.start());
                }
            }
        }
        "function_definition" => {
            let class = node.inside(&SCOPES).filter(|scope| scope.kind() == "class_definition");
            facts.functions.push(Function {
                name: node.field_text("name").into(),
                class: class.map(|class| class.field_text("name").into()),
                parameters: None,
                bytes: node.bytes(),
            });
        }
        "list" | "list_comprehension" => {
            facts.uses_type("list", place);
            facts.uses_because(Construct::Array, place, "a list is Python's array");
        }
        "dictionary" | "dictionary_comprehension" => facts.uses_type("dict", place),
        "set" | "set_comprehension" => facts.uses_type("set", place),
        "tuple" => facts.uses_type("tuple", place),
        "type" => facts.uses_type(path(node.named_children().next()?)?, place),
        "call" => call(node.field("function")?, facts)?,
        _ => {}
    }
    Some(())
}

fn call(function: Node, facts: &mut Facts) -> Option<()> {
    let (receiver, name) = match function.kind() {
        "identifier" => (Receiver::None, function),
        "attribute" => {
            let object = function.field("object")?;
            let receiver = match path(object) {
                Some(path) if path == "self" || path == "cls" => Receiver::This,
                Some(path) if names_module_or_class(first_part(&path), facts) => {
                    Receiver::Path(path)
                }
                _ if object.field_text("function") == "super" => Receiver::Base,
                _ => Receiver::Unknown,
            };
            (receiver, function.field("attribute")?)
        }
        _ => return None,
    };
    // Only a name tells a class from a function, so whatever is called may be a type.
    if matches!(receiver, Receiver::None | Receiver::Path(_)) {
        facts.uses_type(path(function)?, function.start());
    }
    let place = name.start();
    facts.calls.push(Call { receiver, name: name.text().into(), arguments: None, place });
    Some(())
}

fn names_module_or_class(name: &str, facts: &Facts) -> bool {
    let imports_it = |import: &Import| match &import.brings {
        Brings::Name(brought) => brought == name,
        _ => first_part(&import.path) == name,
    };
    facts.imports.iter().any(imports_it) || facts.classes.iter().any(|class| class.name == name)
}

fn import(node: Node, facts: &mut Facts) {
    let module = node.field("module_name").map(|module| module.text().trim_start_matches('.'));
    if let (Some(module), Some(_)) = (module, node.child("wildcard_import")) {
        let place = node.start();
        facts.imports.push(Import { path: module.into(), brings: Brings::Everything, place });
    }
    for item in node.children().filter(|child| child.role() == "name") {
        let name = item.field("name").unwrap_or(item).text();
        let brings = match item.field("alias") {
            Some(alias) => Brings::Name(alias.text().into()),
            None if module.is_some() => Brings::Name(name.into()),
            None => Brings::Nothing,
        };
        let path = match module {
            None | Some("") => name.into(),
            Some(module) => format!("{module}.{name}"),
        };
        facts.imports.push(Import { path, brings, place: item.start() });
    }
}
