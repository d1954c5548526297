//! What a file declares and uses, in the same terms for every language.
//!
//! A place is a byte offset into the file. A name's parts are joined by `.`, even where the
//! language writes `::`.

use std::ops::Range;

use super::rules::Construct;

#[derive(Default)]
pub struct Facts {
    pub package: Option<Name>,
    pub imports: Vec<Import>,
    pub classes: Vec<Class>,
    /// Each class with something that it extends or implements, by their simple names.
    pub bases: Vec<(String, String)>,
    /// Type parameters, aliases and modules: the student's own names, though not classes.
    pub other_names: Vec<String>,
    pub functions: Vec<Function>,
    pub constructs: Vec<Use>,
    /// As written, before imports are taken into account.
    pub types: Vec<Name>,
    pub calls: Vec<Call>,
}

pub struct Name {
    pub path: String,
    pub place: usize,
}

pub struct Import {
    /// Without a final `*`.
    pub path: String,
    pub brings: Brings,
    pub place: usize,
}

/// What an import brings into scope.
#[derive(PartialEq)]
pub enum Brings {
    /// The path, under this name.
    Name(String),
    /// Everything inside the path.
    Everything,
    /// No name that stands for the path, as with `#include`.
    Nothing,
}

pub struct Class {
    pub name: String,
    pub place: usize,
    pub bytes: Range<usize>,
    pub top_level: bool,
}

pub struct Function {
    pub name: String,
    pub class: Option<String>,
    /// How many it takes. `None` unless the count tells overloads apart.
    pub parameters: Option<usize>,
    pub bytes: Range<usize>,
}

pub struct Use {
    pub construct: Construct,
    pub place: usize,
    /// Why this counts, where the line does not make it plain.
    pub note: Option<String>,
}

pub struct Call {
    pub receiver: Receiver,
    pub name: String,
    pub arguments: Option<usize>,
    pub place: usize,
}

/// What stands before the name in a call.
#[derive(PartialEq)]
pub enum Receiver {
    None,
    /// `this`, `self` or `Self`.
    This,
    /// A module, a type, or the declared type of a variable.
    Path(String),
    /// A value whose type the syntax does not tell.
    Unknown,
    /// `super`.
    Base,
}

impl Facts {
    pub fn uses(&mut self, construct: Construct, place: usize) {
        self.constructs.push(Use { construct, place, note: None });
    }

    pub fn uses_because(&mut self, construct: Construct, place: usize, note: impl Into<String>) {
        self.constructs.push(Use { construct, place, note: Some(note.into()) });
    }

    pub fn uses_type(&mut self, path: impl Into<String>, place: usize) {
        self.types.push(Name { path: path.into(), place });
    }
}

/// `c` of `a.b.c`.
pub fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// `a` of `a.b.c`.
pub fn first_part(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}
