//! The grammars of C and C++, and the names of their libraries.

use super::{Dialect, facts};
use crate::judge::source::Construct;
use crate::judge::source::facts::Facts;
use crate::judge::source::syntax::Syntax;
use crate::language::{BareCalls, Language, Naming, NodeKinds, Reading};

const CONTAINERS: &str = "array bitset deque forward_list list map multimap multiset priority_queue \
    queue set stack unordered_map unordered_multimap unordered_multiset unordered_set valarray vector";

impl Reading for Dialect {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(match self {
            Self::C => tree_sitter_c::LANGUAGE.into(),
            Self::Cpp => tree_sitter_cpp::LANGUAGE.into(),
        })
    }

    fn read_facts(&self, syntax: &Syntax, facts: &mut Facts) {
        facts::read(syntax, facts);
    }

    fn naming(&self) -> Naming {
        let (separator, bare_calls) = match self {
            Self::C => (".", BareCalls::NoMethod),
            Self::Cpp => ("::", BareCalls::OwnClass),
        };
        Naming {
            built_in: "bool char short int long float double void",
            chance_or_clock: &[
                r"s?rand\s*\(",
                "mt19937",
                "localtime",
                r"time\s*\(\s*(NULL|0|nullptr)?\s*\)",
            ],
            separator,
            terminator: ";",
            bare_calls,
            shares_aliases: true,
            subset: matches!(self, Self::Cpp)
                .then_some((Language::C, "std class template namespace iostream")),
            ..Naming::default()
        }
    }

    fn node_kinds(&self) -> NodeKinds {
        NodeKinds {
            blocks: "translation_unit compound_statement field_declaration_list \
                declaration_list preproc_ifdef preproc_if preproc_else",
            statements: "declaration init_declarator parameter_declaration else_clause \
                catch_clause",
            functions: "function_definition",
            boilerplate: "preproc_include using_declaration storage_class_specifier \
                type_qualifier access_specifier namespace_identifier this",
        }
    }

    fn is_collection(&self, full: &str) -> bool {
        match self {
            Self::C => false,
            Self::Cpp => CONTAINERS.split(' ').any(|name| full.strip_prefix("std.") == Some(name)),
        }
    }

    fn package_of<'a>(&self, _: &str, _: &mut Vec<&'a str>) -> Option<&'a str> {
        None
    }

    fn lacks(&self) -> &'static [Construct] {
        match self {
            Self::C => &[Construct::ForEach, Construct::Lambda, Construct::Try],
            Self::Cpp => &[],
        }
    }

    fn how_to_implement(&self, _: &str, interface: &str) -> String {
        format!("name `{interface}` as its base class")
    }

    fn no_op(&self, line_breaks: &str) -> String {
        format!("{{}}{line_breaks}")
    }
}
