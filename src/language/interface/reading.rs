//! How a language's source is read for source rules and for similarity, and changed for mutants.

use crate::judge::source::Construct;
use crate::judge::source::facts::Facts;
use crate::judge::source::syntax::Syntax;
use crate::language::Language;

pub trait Reading {
    fn grammar(&self) -> Option<tree_sitter::Language>;

    /// Adds all but the constructs that every grammar names alike.
    fn read_facts(&self, syntax: &Syntax, facts: &mut Facts);

    fn naming(&self) -> Naming;

    fn node_kinds(&self) -> NodeKinds;

    /// Whether this full name is of the language's collection library.
    fn is_collection(&self, full: &str) -> bool;

    /// The package that is known to bring `name`, among those imported whole or always there.
    /// Those whose names are all known are taken from `wildcards`.
    fn package_of<'a>(&self, name: &str, wildcards: &mut Vec<&'a str>) -> Option<&'a str>;

    /// The constructs that the language does not have.
    fn lacks(&self) -> &'static [Construct];

    /// What a student is told to do so that `class` has this interface.
    fn how_to_implement(&self, class: &str, interface: &str) -> String;

    /// A statement that does nothing, and holds these line breaks.
    fn no_op(&self, line_breaks: &str) -> String;
}

/// The grammar's names for the nodes that cut a file into statements. Spaces separate the names.
#[derive(Default)]
pub struct NodeKinds {
    /// Each of their children is a statement.
    pub blocks: &'static str,
    /// Statements wherever they stand, besides the kinds that end in `_statement`.
    pub statements: &'static str,
    pub functions: &'static str,
    /// Imports, modifiers and the like, which change freely while the program stays the same.
    pub boilerplate: &'static str,
}

/// How names are written and looked up.
#[derive(Default)]
pub struct Naming {
    /// Names that need no import, and so do not come from a wildcard one.
    pub built_in: &'static str,
    /// Library calls that give back an array.
    pub array_makers: &'static [&'static str],
    /// Patterns for the starts of names that give away random numbers or the clock.
    pub chance_or_clock: &'static [&'static str],
    /// What stands between the parts of a name.
    pub separator: &'static str,
    /// What ends a statement that is only an expression.
    pub terminator: &'static str,
    pub bare_calls: BareCalls,
    /// A file says which package it is in, and has its class's name.
    pub has_packages: bool,
    pub has_static_imports: bool,
    pub files_are_modules: bool,
    /// An alias in one file is seen in the others.
    pub shares_aliases: bool,
    /// A language whose programs are valid in this one too, and the words that show a program to
    /// need more than it. Spaces separate them.
    pub subset: Option<(Language, &'static str)>,
}

/// The methods that a call with nothing before its name can reach.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BareCalls {
    #[default]
    NoMethod,
    OwnClass,
    /// Also those of the classes around it, and those that are imported.
    AnyClass,
}
