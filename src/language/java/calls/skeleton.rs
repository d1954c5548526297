//! A Java file of the reference's, with the task's signatures alone.

use super::read::{CLASSES, has, is_exception, members};
use crate::calls::Contract;
use crate::calls::reading::{self, asked_for, heading, indented};
use crate::error::Result;
use crate::judge::source::syntax::Node;
use crate::language::Language;

pub fn of(file: &(String, String), contract: &Contract) -> Result<String> {
    let mut parts = Vec::new();
    for parsed in reading::parse(Language::Java, std::slice::from_ref(file))? {
        let mut first = String::new();
        for node in parsed.top_level() {
            match node.kind() {
                "package_declaration" => first += &format!("{}\n\n", node.text()),
                // What the reference imports for its bodies would be a hint.
                "import_declaration" if !first.contains("import ") => {
                    first += "import java.util.*;\n"
                }
                "import_declaration"
                    if !node.text().starts_with("import java.util.")
                        || node.text().contains("function") =>
                {
                    first += &format!("{}\n", node.text());
                }
                _ => parts.extend(member(node, &file.0, contract)),
            }
        }
        if !parts.is_empty() && !first.is_empty() {
            parts.insert(0, format!("{}\n", first.trim_end()));
        }
    }
    Ok(parts.join("\n"))
}

fn member(node: Node, path: &str, contract: &Contract) -> Option<String> {
    if !CLASSES.contains(&node.kind()) {
        let is_abstract = node.kind() == "method_declaration" && node.field("body").is_none();
        if is_abstract {
            return Some(heading(node) + "\n");
        }
        let class = node.inside(&CLASSES)?;
        let is_needed = node.kind() == "constructor_declaration"
            && (has(class, "abstract") || is_exception(class));
        (is_needed || asked_for(contract, path, node).is_some()).then_some(())?;
        let first = node.field("body")?.child("explicit_constructor_invocation");
        let first = first.map_or(String::new(), |it| format!("    {}\n", it.text()));
        let unwritten = if is_exception(class) {
            ""
        } else {
            "    throw new UnsupportedOperationException(\"not written yet\");\n"
        };
        return Some(format!("{} {{\n{first}{unwritten}}}\n", heading(node)));
    }
    (is_exception(node) || contract.interface.class(node.field_text("name")).is_some())
        .then_some(())?;
    let constants = node.field("body")?.children().filter(|it| it.kind() == "enum_constant");
    let constants: Vec<&str> = constants.map(|it| it.field_text("name")).collect();
    let constants = (!constants.is_empty()).then(|| constants.join(", ") + ";\n");
    let inside: Vec<String> = constants
        .into_iter()
        .chain(members(node).into_iter().filter_map(|it| member(it, path, contract)))
        .collect();
    Some(format!("{} {{\n{}}}\n", heading(node), indented(&inside.join("\n"))))
}
