//! Java's driver is `labcheck.Calls`, which finds methods by reflection. All that is generated is
//! its table, so a missing method cannot stop the others from compiling.

use std::ops::Range;

use crate::calls::reading::{self, head_and_arguments};
use crate::calls::{Callable, Driving, Role};
use crate::error::Result;
use crate::judge::source::syntax::Node;
use crate::language::Language;
use crate::submission::Source;

type Edits = Vec<(Range<usize>, String)>;

pub fn add(source: &mut Source, driving: &Driving) -> Result<()> {
    let callables = driving.contract.interface.callables.iter().enumerate();
    for file in source.files.iter_mut().filter(|_| driving.is_reference) {
        let own = callables.clone().filter(|(_, it)| it.definition.file == file.0);
        let mut edits: Edits =
            own.filter_map(|(index, it)| validator(index, it, driving)).collect();
        for parsed in reading::parse(Language::Java, std::slice::from_ref(file))? {
            edits.extend(parsed.syntax.nodes().filter(|_| driving.is_strict).flat_map(checked));
        }
        file.1 = reading::edited(&file.1, edits);
    }
    let rows: Vec<String> = callables.map(|(index, it)| row(index, it, driving)).collect();
    let (name, rows) = (Driving::FILE, rows.join(",\n"));
    let driver = format!(
        "class {name} {{ public static void main(String[] args) throws Throwable {{\n\
         labcheck.Calls.serve({name}.class,\n{rows});\n}} }}\n"
    );
    source.files.insert(0, (format!("{name}.java"), driver));
    Ok(())
}

/// A callable's row in the driver's table: its role, class and name, its parameters' types, which
/// of them are results, and whether anything is returned.
fn row(index: usize, callable: &Callable, Driving { binding, .. }: &Driving) -> String {
    let class = match (&binding.callables[index], callable.class.as_ref()) {
        (Some(own), _) if callable.role == Role::Function => {
            own.class.as_ref().map(|it| format!("{}{it}", own.scope))
        }
        (_, class) => class
            .and_then(|it| binding.classes.get(it))
            .map(|it| format!("{}{}", it.scope, it.name)),
    };
    let types = callable.arguments().iter().map(|it| head_and_arguments(&it.written, '<').0);
    let results = callable.parameters.iter().map(|it| if it.is_result { 'y' } else { 'n' });
    format!(
        "\"{:?};{};{};{};{};{}\"",
        callable.role,
        class.unwrap_or_default(),
        binding.name_of(index, callable),
        types.collect::<Vec<_>>().join(","),
        results.collect::<String>(),
        callable.gives_answer(),
    )
}

/// A method beside the callable, with its parameters, that says whether they are `valid`.
fn validator(
    index: usize,
    callable: &Callable,
    driving: &Driving,
) -> Option<(Range<usize>, String)> {
    let (valid, signature) = (driving.valid(index)?, &callable.signature);
    let (before, parameters) = signature[..signature.rfind(')')?].split_once('(')?;
    let variables = reading::split_outside(before, ' ').into_iter().find(|it| it.starts_with('<'));
    let (variables, at) = (variables.unwrap_or_default(), callable.definition.bytes.start);
    let modifier = if callable.has_receiver() { "" } else { "static" };
    let method = format!(
        "{modifier} {variables} boolean labcheckValid{index}({parameters}) {{ return {valid}; }} "
    );
    Some((at..at, method))
}

/// Sends arithmetic through `labcheck.Exact`, which notes an overflow. Lines keep their numbers.
fn checked(node: Node) -> Edits {
    let edits = || {
        let operator = node.field("operator");
        let (kind, sign) = (node.kind(), operator.map_or(node.field_text("type"), Node::kind));
        let method = match (kind, sign.trim_end_matches('=')) {
            ("binary_expression" | "assignment_expression", "+") => "add",
            ("binary_expression" | "assignment_expression", "-") => "subtract",
            ("binary_expression" | "assignment_expression", "*") => "multiply",
            ("cast_expression", "int") => "toInt",
            ("cast_expression", "long") => "toLong",
            _ => return None,
        };
        // A constant expression must stay constant, and a hash is meant to overflow.
        let is_variable =
            |it: Node| it.kind() == "identifier" && it.text().contains(char::is_lowercase);
        let is_hash = node
            .inside(&["method_declaration"])
            .is_some_and(|it| it.field_text("name") == "hashCode");
        let is_text = node.children().any(|it| it.kind() == "string_literal");
        (node.descendants().any(is_variable) && !is_hash && !is_text).then_some(())?;
        let insert = |at: usize, text: String| (at..at, text);
        let (open, close) =
            (format!(" labcheck.Exact.{method}"), insert(node.bytes().end, ")".into()));
        Some(match kind {
            "binary_expression" => {
                vec![insert(node.start(), open + "("), (operator?.bytes(), ",".into()), close]
            }
            "cast_expression" => vec![insert(node.field("value")?.start(), open + "("), close],
            _ => {
                // The left side is read twice, so it must do nothing else.
                let left = node
                    .field("left")
                    .filter(|it| !it.text().contains(['(', '+', '-', '=', '\n']))?;
                vec![
                    insert(operator?.bytes().end, format!("{open}Operand({},", left.text())),
                    close,
                ]
            }
        })
    };
    edits().unwrap_or_default()
}
