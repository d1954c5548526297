//! Facts from a C or C++ file. The C++ grammar extends the C one.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::judge::source::Construct;
use crate::judge::source::facts::{
    Brings, Call, Class, Facts, Function, Import, Receiver, last_part,
};
use crate::judge::source::read::{count, declare_class, keyword, path, simple_name};
use crate::judge::source::syntax::{Node, Syntax};

const CLASSES: [&str; 4] =
    ["class_specifier", "struct_specifier", "union_specifier", "enum_specifier"];

pub fn read(syntax: &Syntax, facts: &mut Facts) {
    for node in syntax.nodes() {
        visit(node, facts);
    }
}

fn visit(node: Node, facts: &mut Facts) -> Option<()> {
    let place = node.start();
    match node.kind() {
        "preproc_include" => {
            let path = node.field_text("path").trim_matches(['<', '>', '"']).into();
            facts.imports.push(Import { path, brings: Brings::Nothing, place });
        }
        "using_declaration" => {
            let path = path(node.named_children().last()?)?;
            let brings = match node.child("namespace") {
                Some(_) => Brings::Everything,
                None => Brings::Name(last_part(&path).into()),
            };
            facts.imports.push(Import { path, brings, place });
        }
        "preproc_arg" if node.role() == "value" => macro_body(node, facts),
        kind if CLASSES.contains(&kind) && node.field("body").is_some() => {
            let name = declare_class(node, node.inside(&CLASSES).is_none(), facts)?;
            let bases = node.child("base_class_clause")?.named_children().filter_map(simple_name);
            facts.bases.extend(bases.map(|base| (name.clone(), base)));
        }
        "type_definition" => {
            let name = innermost(node.field("declarator")?);
            // `typedef struct { .. } Card` is how C declares a class.
            if node.field("type")?.field("body").is_some() {
                facts.classes.push(Class {
                    name: name.text().into(),
                    place: name.start(),
                    bytes: node.bytes(),
                    top_level: true,
                });
            }
            facts.other_names.push(name.text().into());
        }
        "alias_declaration" => facts.other_names.push(node.field_text("name").into()),
        "namespace_definition" if node.field_text("name") != "std" => {
            facts.other_names.push(node.field_text("name").into());
        }
        "type_parameter_declaration" => {
            facts.other_names.push(node.child("type_identifier")?.text().into());
        }
        "function_definition" => facts.functions.push(function(node)?),
        "declaration" if is_global(node) => facts.uses(Construct::Global, place),
        "array_declarator" | "abstract_array_declarator" | "new_declarator" => {
            let signature = node.inside(&["function_declarator"]);
            if signature.is_none_or(|signature| signature.field_text("declarator") != "main") {
                facts.uses(Construct::Array, place);
            }
        }
        "primitive_type" => facts.uses_type(node.text(), place),
        "type_identifier" => {
            let qualifies =
                |outer: &Node| matches!(outer.kind(), "template_type" | "qualified_identifier");
            let whole = node.ancestors().take_while(qualifies).last().unwrap_or(node);
            facts.uses_type(path(whole)?, whole.start());
        }
        "call_expression" => call(node, facts)?,
        _ => {}
    }
    Some(())
}

/// A declarator and those inside it: `*f(int)`, `f(int)`, `f`.
fn declarators(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |node| match node.kind() {
        "reference_declarator" | "parenthesized_declarator" => node.named_children().last(),
        _ => node.field("declarator"),
    })
}

fn innermost(node: Node<'_>) -> Node<'_> {
    declarators(node).last().unwrap_or(node)
}

fn function(node: Node) -> Option<Function> {
    let signature = declarators(node).filter(|it| it.kind() == "function_declarator").last()?;
    let full = path(innermost(signature))?;
    let class = match full.rsplit_once('.') {
        Some((scope, _)) => Some(last_part(scope).into()),
        None => node.inside(&CLASSES).and_then(|class| simple_name(class.field("name")?)),
    };
    let list = signature.field("parameters")?;
    let fixed = |it: Node| it.kind() == "parameter_declaration" && it.text() != "void";
    let parameters = count(Some(list)).filter(|_| list.named_children().all(fixed));
    Some(Function { name: last_part(&full).into(), class, parameters, bytes: node.bytes() })
}

fn is_global(declaration: Node) -> bool {
    let constant = |it: Node| it.kind() == "type_qualifier" && it.text().starts_with("const");
    let variable = |it: Node| {
        let prototype = innermost(it).parent_kind() == "function_declarator";
        it.role() == "declarator" && !prototype
    };
    declaration.inside(&["compound_statement", "field_declaration_list"]).is_none()
        && !declaration.children().any(constant)
        && declaration.children().any(variable)
}

fn call(node: Node, facts: &mut Facts) -> Option<()> {
    let function = node.field("function")?;
    let (receiver, name) = if function.kind() == "field_expression" {
        let this = function.field_text("argument") == "this";
        (if this { Receiver::This } else { Receiver::Unknown }, path(function.field("field")?)?)
    } else {
        let path = path(function)?;
        // `vector<int>(3)` reads as a call.
        facts.uses_type(&path, function.start());
        match path.rsplit_once('.') {
            Some((scope, name)) => (Receiver::Path(scope.into()), name.into()),
            None => (Receiver::None, path),
        }
    };
    let arguments = count(node.field("arguments"));
    facts.calls.push(Call { receiver, name, arguments, place: function.start() });
    Some(())
}

/// The grammar leaves what follows `#define NAME` as text.
fn macro_body(body: Node, facts: &mut Facts) {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|(\w+)(\s*\()?"#)
            .expect("the pattern is valid")
    });
    let mut open_do_loops = 0;
    for found in WORDS.captures_iter(body.text()) {
        let Some(word) = found.get(1) else { continue };
        let place = body.start() + word.start();
        match keyword(word.as_str()) {
            Some(Construct::While) if open_do_loops > 0 => open_do_loops -= 1,
            Some(construct) => {
                open_do_loops += usize::from(construct == Construct::DoWhile);
                facts.uses(construct, place);
            }
            None if found.get(2).is_some() => {
                let name = word.as_str().into();
                facts.calls.push(Call { receiver: Receiver::None, name, arguments: None, place });
            }
            None => {}
        }
    }
}
