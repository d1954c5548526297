//! The `source` table of a check, as an author writes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::language::Language;

/// Rules about how the program is written. The check passes when all of them are kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Read only these files (named without their extension) or classes.
    pub only_in: Vec<String>,
    /// Judge the bans and requirements on each of these methods or functions alone, with the
    /// student's helpers that it uses. Each is `name` or `Class.name`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only_in_method: Vec<String>,
    /// Names of files that must be part of the program, such as `Stack.java`.
    pub file: Vec<String>,
    /// Java: the main file, or each one of `only_in`, declares a class with the file's name.
    pub class_named_as_file: bool,
    /// Classes, structs, enums or interfaces that must be declared.
    pub class: Vec<String>,
    /// Java: the package that every file must be in. An empty name asks for no package.
    pub package: Option<String>,
    /// Each class with the interface, base class or trait that it must implement.
    pub implements: BTreeMap<String, String>,
    /// Methods or functions that must be defined, as `name` or `Class.name`.
    pub method: Vec<String>,
    /// Constructs that must not be used.
    pub ban: Vec<Construct>,
    /// Constructs that must be used at least once.
    pub require: Vec<Construct>,
    /// Types that must not be used: `ArrayList`, `java.util.*`, or the group `collections`.
    pub ban_types: Vec<String>,
    /// Exceptions to `ban_types` and `ban_imports`.
    pub allow_types: Vec<String>,
    /// Packages, modules or headers that must not be imported.
    pub ban_imports: Vec<String>,
    /// Functions, methods or macros that must not be called: `sort`, `Math.pow`, `math.*`.
    pub ban_calls: Vec<String>,
    /// Tree-sitter queries that must not match.
    pub ban_query: Vec<QueryRule>,
    /// Tree-sitter queries that must match at least once.
    pub require_query: Vec<QueryRule>,
}

/// A rule written as a tree-sitter query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct QueryRule {
    /// The query. Its first capture whose name does not begin with `_` is the place shown.
    pub query: String,
    /// What a student who breaks the rule is told.
    pub message: String,
    /// The one language that the query is for. Without it, it is for all of the check's.
    #[serde(default)]
    pub language: Option<Language>,
}

/// A part of a language that can be banned or required.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Construct {
    /// A `while` loop, or Rust's `loop`. A `do`-`while` loop is not one.
    While,
    /// A `do`-`while` loop.
    DoWhile,
    /// Any `for` loop, or a Python comprehension.
    For,
    /// A `for` loop over the items of something, in Java or C++.
    ForEach,
    /// A loop of any kind.
    Loop,
    /// An array or a Python list, declared or made by a call. `main`'s parameter is not one.
    Array,
    /// A function that calls itself, directly or through others.
    Recursion,
    /// A `break` that leaves a loop. One that ends a `case` is not counted.
    Break,
    /// A `continue`.
    Continue,
    /// A `switch` or `match`.
    Switch,
    /// A `goto`.
    Goto,
    /// A global variable that can change.
    Global,
    /// A conditional expression, such as `a ? b : c`.
    Ternary,
    /// A lambda or closure.
    Lambda,
    /// A `try` statement.
    Try,
}

impl Construct {
    /// Completes "your program uses ...".
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::While => "a `while` loop",
            Self::DoWhile => "a `do`-`while` loop",
            Self::For => "a `for` loop",
            Self::ForEach => "a for-each loop",
            Self::Loop => "a loop",
            Self::Array => "an array",
            Self::Recursion => "recursion",
            Self::Break => "`break` in a loop",
            Self::Continue => "`continue`",
            Self::Switch => "`switch` or `match`",
            Self::Goto => "`goto`",
            Self::Global => "a global variable",
            Self::Ternary => "a conditional (ternary) expression",
            Self::Lambda => "a lambda",
            Self::Try => "`try`",
        }
    }

    /// Whether every `other` is one of these too.
    pub(super) fn covers(self, other: Construct) -> bool {
        match self {
            Self::Loop => {
                matches!(
                    other,
                    Self::Loop | Self::While | Self::DoWhile | Self::For | Self::ForEach
                )
            }
            Self::For => matches!(other, Self::For | Self::ForEach),
            _ => self == other,
        }
    }
}
