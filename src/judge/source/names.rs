//! Which library type or function a name in a file stands for, and whether a rule names it.

use std::collections::{HashMap, HashSet};

use super::facts::{Brings, Call, Facts, Receiver, first_part, last_part};
use crate::language::{BareCalls, Language, Naming};

/// The name by which a rule means a language's whole collection library.
pub const COLLECTIONS: &str = "collections";

/// Whether a rule's `pattern` names `full`. `java.util.List` is named by itself, by `List`, and by
/// `java.util.*`.
pub fn matches(language: Language, pattern: &str, full: &str) -> bool {
    if pattern == COLLECTIONS {
        return language.profile().is_collection(full);
    }
    let pattern = format!(".{}", pattern.replace("::", ".").trim_end_matches('!'));
    let full = format!(".{}", full.trim_end_matches('!'));
    match pattern.strip_suffix('*') {
        Some(package) => full.contains(package),
        None => full.ends_with(&pattern),
    }
}

/// Whether importing `path` imports what `pattern` names, or something inside it.
pub fn matches_import(pattern: &str, path: &str) -> bool {
    let pattern = pattern.replace("::", ".");
    let pattern = pattern.trim_matches(['<', '>']).trim_end_matches(".*");
    // `string.h` is not inside `string`.
    path.strip_prefix(pattern)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']) && rest != ".h")
}

/// The names that a program declares, which all of its files can see.
#[derive(Default)]
pub struct Declared<'a> {
    names: HashSet<&'a str>,
    methods: HashSet<&'a str>,
    packages: HashSet<&'a str>,
    modules: HashSet<&'a str>,
}

impl<'a> Declared<'a> {
    pub fn add(&mut self, language: Language, stem: &'a str, facts: &'a Facts) {
        self.names.extend(facts.classes.iter().filter(|it| it.top_level).map(|it| &*it.name));
        self.packages.extend(facts.package.iter().map(|package| &*package.path));
        let naming = language.profile().naming();
        if naming.files_are_modules {
            self.modules.insert(stem);
        }
        if naming.shares_aliases {
            self.names.extend(facts.other_names.iter().map(String::as_str));
        }
        for function in &facts.functions {
            let names = if function.class.is_some() { &mut self.methods } else { &mut self.names };
            names.insert(&function.name);
        }
    }
}

/// What names mean in one file.
pub struct Scope<'a> {
    language: Language,
    naming: Naming,
    program: &'a Declared<'a>,
    local: HashSet<&'a str>,
    imported: HashMap<&'a str, &'a str>,
    wildcards: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn new(language: Language, program: &'a Declared, facts: &'a Facts) -> Scope<'a> {
        let classes = facts.classes.iter().map(|class| &*class.name);
        let local = classes.chain(facts.other_names.iter().map(String::as_str)).collect();
        let (mut imported, mut wildcards) = (HashMap::new(), Vec::new());
        for import in &facts.imports {
            match &import.brings {
                Brings::Name(name) => _ = imported.insert(name.as_str(), import.path.as_str()),
                Brings::Everything => wildcards.push(import.path.as_str()),
                Brings::Nothing => {}
            }
        }
        Scope { language, naming: language.profile().naming(), program, local, imported, wildcards }
    }

    /// The full names that `path` can stand for; none when it is the student's own.
    pub fn resolve(&self, path: &str) -> Vec<String> {
        let first = first_part(path);
        if self.local.contains(first) {
            return Vec::new();
        }
        if let Some(imported) = self.imported.get(first) {
            let full = format!("{imported}{}", &path[first.len()..]);
            return Vec::from_iter((!self.is_in_program(&full)).then_some(full));
        }
        if self.program.names.contains(first) || first != path && self.is_in_program(path) {
            return Vec::new();
        }
        let mut from: Vec<&str> = self.wildcards.clone();
        if self.naming.built_in.split(' ').any(|name| name == first) || path.ends_with('!') {
            from.clear();
        } else if let Some(package) = self.language.profile().package_of(first, &mut from) {
            return vec![format!("{package}.{path}")];
        }
        let guesses = from.iter().map(|package| format!("{package}.{path}"));
        std::iter::once(path.to_string()).chain(guesses).collect()
    }

    fn is_in_program(&self, full: &str) -> bool {
        let first = first_part(full);
        let in_package = |package: &&str| {
            let rest = full.strip_prefix(package).and_then(|rest| rest.strip_prefix('.'));
            rest.is_some_and(|rest| self.program.names.contains(first_part(rest)))
        };
        matches!(first, "crate" | "self" | "super")
            || self.program.modules.contains(first)
            || self.local.contains(first)
            || self.program.packages.iter().any(in_package)
    }

    /// The full names that a call can stand for; none when it is to the student's own code.
    pub fn resolve_call(&self, call: &Call) -> Vec<String> {
        let own_method = self.program.methods.contains(&*call.name);
        let implicit_this = self.naming.bare_calls != BareCalls::NoMethod;
        match &call.receiver {
            Receiver::Path(path) => self.resolve(&format!("{path}.{}", call.name)),
            Receiver::None if own_method && implicit_this => Vec::new(),
            Receiver::None => self.resolve(&call.name),
            _ if own_method => Vec::new(),
            _ => vec![call.name.clone()],
        }
    }

    /// The type behind a bare call that a static import allows: `java.util.List` for `of(1)`.
    pub fn statically_imported_types(&self, call: &Call) -> Vec<String> {
        if !self.naming.has_static_imports || call.receiver != Receiver::None {
            return Vec::new();
        }
        let owner = |full: &String| Some(full.rsplit_once('.')?.0.to_string());
        let owners = self.resolve_call(call).iter().filter_map(owner).collect::<Vec<_>>();
        // With two wildcard static imports, the syntax cannot tell whose the call is.
        if owners.len() == 1 { owners } else { Vec::new() }
    }

    /// Whether a library call gives back an array.
    pub fn makes_array(&self, call: &Call) -> bool {
        let makers = self.naming.array_makers;
        self.resolve_call(call).iter().any(|full| makers.contains(&last_part(full)))
    }
}
