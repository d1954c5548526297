//! A C or C++ file of the reference's, with the task's signatures alone.

use super::super::Dialect;
use super::read::{declarator_of, is_exception, is_public};
use super::types::STRUCTS;
use crate::calls::Contract;
use crate::calls::reading::{self, asked_for, indented};
use crate::error::Result;
use crate::judge::source::syntax::Node;

pub fn of(dialect: Dialect, file: &(String, String), contract: &Contract) -> Result<String> {
    let parsed = reading::parse(dialect.language(), std::slice::from_ref(file))?;
    let outliner = Outliner { dialect, path: &file.0, text: &file.1, contract };
    let outline: String =
        parsed.iter().flat_map(|it| it.top_level()).filter_map(|it| outliner.of(it)).collect();
    let header =
        if dialect == Dialect::C { "#include <stdlib.h>\n" } else { "#include <cstdlib>\n" };
    Ok(match outline.contains("abort();") && !outline.contains(header) {
        true => format!("{header}{outline}"),
        false => outline,
    })
}

#[derive(Clone, Copy)]
struct Outliner<'a> {
    dialect: Dialect,
    path: &'a str,
    text: &'a str,
    contract: &'a Contract,
}

impl Outliner<'_> {
    fn of(self, node: Node) -> Option<String> {
        let before = |inner: Node| &self.text[node.start()..inner.start()];
        let inside =
            |body: Node| body.named_children().filter_map(|it| self.of(it)).collect::<String>();
        Some(match (node.kind(), node.field("body")) {
            ("function_definition", Some(body)) => {
                asked_for(self.contract, self.path, node)?;
                let first = node.child("field_initializer_list").map(|list| {
                    let parents = list.named_children().filter(|it| {
                        self.contract
                            .interface
                            .class(it.named_children().next().map_or("", Node::text))
                            .is_some()
                    });
                    (list, parents.map(|it| format!(" : {}", it.text())).collect::<String>())
                });
                let head = first.map_or(before(body).trim_end().into(), |(list, parents)| {
                    format!("{}{parents}", before(list).trim_end())
                });
                format!("\n{head} {{\n    abort(); /* not written yet */\n}}\n")
            }
            ("template_declaration", _) => {
                let inner = node.named_children().last()?;
                format!("\n{}\n{}", before(inner).trim_end(), self.of(inner)?.trim_start())
            }
            (kind, Some(body))
                if STRUCTS.contains(&kind)
                    && self.dialect == Dialect::Cpp
                    && body.text().contains('(')
                    && !is_exception(node) =>
            {
                self.contract.interface.class(node.field_text("name"))?;
                let members = body
                    .named_children()
                    .filter(|it| is_public(*it) && it.kind() != "access_specifier");
                let members: String = members.filter_map(|it| self.of(it)).collect();
                format!(
                    "\n{} {{\npublic:\n{}}};\n",
                    before(body).trim_end(),
                    indented(members.trim_start())
                )
            }
            ("namespace_definition", Some(body)) => {
                format!("\n{}{{\n{}}}\n", before(body), inside(body))
            }
            ("preproc_ifdef", _) => {
                format!("#ifndef {}\n{}#endif\n", node.field_text("name"), inside(node))
            }
            ("declaration" | "field_declaration", _) => {
                let name = declarator_of(node)?.field_text("declarator");
                let is_asked = self.contract.interface.callables.iter().any(|it| it.name == name);
                (is_asked || node.text().starts_with("virtual"))
                    .then(|| format!("{}\n", node.text()))?
            }
            ("struct_specifier" | "class_specifier" | "enum_specifier", _) => {
                format!("\n{};\n", node.text())
            }
            ("type_definition", _) => format!("\n{}\n", node.text()),
            (
                "preproc_include" | "preproc_def" | "preproc_call" | "using_declaration"
                | "alias_declaration",
                _,
            ) => {
                format!("{}\n", node.text().trim_end())
            }
            _ => return None,
        })
    }
}
