//! Rust's grammar, and the names of its library.

use super::{Rust, facts};
use crate::judge::source::Construct;
use crate::judge::source::facts::{Facts, first_part};
use crate::judge::source::syntax::Syntax;
use crate::language::{Naming, NodeKinds, Reading};

const BUILT_IN: &str = "bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize \
    Box Clone Copy Default Drop Err From Into Iterator None Ok Option Result Self Some String Vec";

impl Reading for Rust {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(tree_sitter_rust::LANGUAGE.into())
    }

    fn read_facts(&self, syntax: &Syntax, facts: &mut Facts) {
        facts::read(syntax, facts);
    }

    fn naming(&self) -> Naming {
        Naming {
            built_in: BUILT_IN,
            chance_or_clock: &["rand::", "SystemTime"],
            separator: "::",
            terminator: ";",
            files_are_modules: true,
            ..Naming::default()
        }
    }

    fn node_kinds(&self) -> NodeKinds {
        NodeKinds {
            blocks: "source_file block declaration_list field_declaration_list \
                match_block",
            statements: "parameter else_clause",
            functions: "function_item",
            boilerplate: "use_declaration visibility_modifier mutable_specifier attribute_item \
                inner_attribute_item",
        }
    }

    fn is_collection(&self, full: &str) -> bool {
        let (scope, name) = full.rsplit_once('.').unwrap_or(("", full));
        let among = |names: &str| names.split(' ').any(|listed| listed == name);
        matches!(first_part(scope), "" | "std" | "alloc")
            && among("Vec VecDeque LinkedList HashMap HashSet BTreeMap BTreeSet BinaryHeap")
    }

    fn package_of<'a>(&self, _: &str, _: &mut Vec<&'a str>) -> Option<&'a str> {
        None
    }

    fn lacks(&self) -> &'static [Construct] {
        &[
            Construct::DoWhile,
            Construct::ForEach,
            Construct::Goto,
            Construct::Ternary,
            Construct::Try,
        ]
    }

    fn how_to_implement(&self, class: &str, interface: &str) -> String {
        format!("put its methods in `impl {interface} for {class}`")
    }

    fn no_op(&self, line_breaks: &str) -> String {
        format!("{{}}{line_breaks}")
    }
}
