//! Python's grammar, and the names of its library.

use super::{Python, facts};
use crate::judge::source::Construct;
use crate::judge::source::facts::Facts;
use crate::judge::source::syntax::Syntax;
use crate::language::{Naming, NodeKinds, Reading};

const BUILT_IN: &str = "abs all any bin bool bytes chr dict divmod enumerate eval exec exit filter \
    float format frozenset hex input int isinstance iter len list map max min next object open ord \
    print quit range repr reversed round set sorted str sum super tuple type zip";

impl Reading for Python {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_python::LANGUAGE.into())
    }

    fn read_facts(&self, syntax: &Syntax, facts: &mut Facts) {
        facts::read(syntax, facts);
    }

    fn naming(&self) -> Naming {
        Naming {
            built_in: BUILT_IN,
            array_makers: &["list", "sorted", "split", "rsplit", "splitlines", "readlines"],
            chance_or_clock: &["import random", "from random", "datetime"],
            separator: ".",
            files_are_modules: true,
            ..Naming::default()
        }
    }

    fn node_kinds(&self) -> NodeKinds {
        NodeKinds {
            blocks: "module block",
            statements: "elif_clause else_clause except_clause",
            functions: "function_definition",
            boilerplate: "import_statement import_from_statement future_import_statement \
                pass_statement type",
        }
    }

    fn is_collection(&self, full: &str) -> bool {
        let (scope, name) = full.rsplit_once('.').unwrap_or(("", full));
        let among = |names: &str| names.split(' ').any(|listed| listed == name);
        match scope {
            "" => among("list dict set frozenset"),
            "typing" => among("List Dict Set FrozenSet Deque DefaultDict"),
            "collections" => {
                among("deque defaultdict ChainMap Counter OrderedDict UserDict UserList")
            }
            "queue" => among("Queue LifoQueue PriorityQueue SimpleQueue"),
            _ => full == "array.array",
        }
    }

    fn package_of<'a>(&self, _: &str, _: &mut Vec<&'a str>) -> Option<&'a str> {
        None
    }

    fn lacks(&self) -> &'static [Construct] {
        &[Construct::DoWhile, Construct::ForEach, Construct::Goto]
    }

    fn how_to_implement(&self, _: &str, interface: &str) -> String {
        format!("name `{interface}` as its base class")
    }

    fn no_op(&self, line_breaks: &str) -> String {
        // What follows on the statement's last line must stay part of the same logical line.
        if line_breaks.is_empty() { "pass".into() } else { format!("(None{line_breaks})") }
    }
}
