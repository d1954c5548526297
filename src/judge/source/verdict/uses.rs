//! The rules about what a program may and must use: constructs, types, imports and calls.

use super::{Fault, File, Place};
use crate::error::{Error, Result};
use crate::judge::source::facts::{Brings, Facts};
use crate::judge::source::names::{self, COLLECTIONS, Declared, Scope};
use crate::judge::source::recursion::{Calls, recursive_calls};
use crate::judge::source::rules::{Construct, QueryRule};
use crate::judge::source::{Rules, query};
use crate::language::Language;
use crate::text::file_stem;

/// The part of the program that the rules are about.
pub struct Part<'a> {
    pub method: Option<&'a str>,
    /// Given a file's index and a byte offset, whether that byte is in the part.
    pub judges: &'a dyn Fn(usize, usize) -> bool,
}

struct Search<'a> {
    judges: &'a dyn Fn(usize, usize) -> bool,
    language: Language,
    program: &'a [File<'a>],
    scopes: Vec<Scope<'a>>,
    allowed: &'a [String],
}

pub fn faults(
    rules: &Rules,
    language: Language,
    program: &[File],
    part: Part,
) -> Result<Vec<Fault>> {
    let mut declared = Declared::default();
    for file in program {
        declared.add(language, file_stem(file.path), &file.facts);
    }
    let scopes = program.iter().map(|file| Scope::new(language, &declared, &file.facts)).collect();
    let search =
        Search { judges: part.judges, language, program, scopes, allowed: &rules.allow_types };

    let subject = part.method.map_or("program".into(), |name| format!("`{name}`"));
    let (within, there) = match part.method {
        Some(name) => (format!(" in `{name}`"), " there"),
        None => (String::new(), ""),
    };
    let of_query = |rule: &QueryRule| match part.method {
        Some(name) => Fault::new(&rule.message, format!("In `{name}`: {}", rule.message)),
        None => Fault::new(&rule.message, &rule.message),
    };

    let mut faults = Vec::new();
    let mut ban = |verb: &str, what: &str, places: Vec<Place>| {
        if !places.is_empty() {
            let message =
                format!("Your {subject} {verb} {what}, which this exercise does not allow{there}.");
            faults.push(Fault::new(format!("{verb} {what}{within}"), message).at(places));
        }
    };
    for &construct in &rules.ban {
        ban("uses", construct.phrase(), search.construct(construct, Calls::Certain));
    }
    for pattern in &rules.ban_types {
        let what = match &**pattern {
            COLLECTIONS => "a ready-made collection".into(),
            _ if pattern.ends_with('*') => format!("a type from `{pattern}`"),
            _ => format!("the type `{pattern}`"),
        };
        ban("uses", &what, search.types(pattern));
    }
    for pattern in &rules.ban_imports {
        ban("imports", &format!("`{pattern}`"), search.imports(pattern));
    }
    for pattern in &rules.ban_calls {
        ban("calls", &format!("`{pattern}`"), search.calls(pattern));
    }

    for &construct in &rules.require {
        if search.construct(construct, Calls::Possible).is_empty() {
            let phrase = construct.phrase();
            let message =
                format!("This exercise asks you to use {phrase}, and your {subject} does not.");
            faults.push(Fault::new(format!("does not use {phrase}{within}"), message));
        }
    }
    for rule in &rules.ban_query {
        let places = search.query(rule)?.filter(|places| !places.is_empty());
        faults.extend(places.map(|places| of_query(rule).at(places)));
    }
    for rule in &rules.require_query {
        if search.query(rule)?.is_some_and(|places| places.is_empty()) {
            faults.push(of_query(rule));
        }
    }
    Ok(faults)
}

impl Search<'_> {
    /// What `find` gives for each file, as far as it lies in the parts that are judged.
    fn places(&self, find: impl Fn(&File, &Scope) -> Vec<(usize, String)>) -> Vec<Place> {
        let mut places = Vec::new();
        for (index, (file, scope)) in self.program.iter().zip(&self.scopes).enumerate() {
            let judged =
                find(file, scope).into_iter().filter(|(byte, _)| (self.judges)(index, *byte));
            places.extend(judged.map(|(byte, note)| Place::new(index, byte, note)));
        }
        places
    }

    fn construct(&self, construct: Construct, follow: Calls) -> Vec<Place> {
        if construct == Construct::Recursion {
            let facts: Vec<&Facts> = self.program.iter().map(|file| &file.facts).collect();
            return recursive_calls(self.language, &facts, follow)
                .into_iter()
                .filter(|(file, call)| (self.judges)(*file, call.place))
                .map(|(file, call)| Place::new(file, call.place, "this call leads back to here"))
                .collect();
        }
        self.places(|file, scope| {
            let uses = file.facts.constructs.iter().filter(|it| construct.covers(it.construct));
            let mut found: Vec<_> = uses
                .map(|it| (it.place, it.note.as_deref().unwrap_or(it.construct.phrase()).into()))
                .collect();
            if construct == Construct::Array {
                let makers = file.facts.calls.iter().filter(|call| scope.makes_array(call));
                found.extend(makers.map(|it| (it.place, format!("`{}` makes an array", it.name))));
            }
            found
        })
    }

    fn is_allowed(&self, full: &str) -> bool {
        self.allowed.iter().any(|pattern| names::matches(self.language, pattern, full))
    }

    /// The first of a name's `meanings` that `pattern` names, as the language writes it.
    fn named(&self, pattern: &str, meanings: &[String]) -> Option<String> {
        let full = meanings.iter().find(|full| names::matches(self.language, pattern, full))?;
        Some(full.replace('.', self.language.profile().naming().separator))
    }

    fn types(&self, pattern: &str) -> Vec<Place> {
        self.places(|file, scope| {
            let written = file.facts.types.iter().map(|it| (it.place, scope.resolve(&it.path)));
            let calls = file.facts.calls.iter();
            written
                .chain(calls.map(|call| (call.place, scope.statically_imported_types(call))))
                .filter(|(_, meanings)| !meanings.iter().any(|full| self.is_allowed(full)))
                .filter_map(|(place, meanings)| Some((place, self.named(pattern, &meanings)?)))
                .map(|(place, full)| (place, format!("this is `{full}`")))
                .collect()
        })
    }

    fn imports(&self, pattern: &str) -> Vec<Place> {
        self.places(|file, _| {
            (file.facts.imports.iter())
                .filter(|import| names::matches_import(pattern, &import.path))
                .filter(|it| it.brings == Brings::Everything || !self.is_allowed(&it.path))
                .map(|import| (import.place, "imported here".into()))
                .collect()
        })
    }

    fn calls(&self, pattern: &str) -> Vec<Place> {
        self.places(|file, scope| {
            (file.facts.calls.iter())
                .filter_map(|it| Some((it.place, self.named(pattern, &scope.resolve_call(it))?)))
                .map(|(place, full)| (place, format!("this calls `{full}`")))
                .collect()
        })
    }

    /// `None` when the query is for another language.
    fn query(&self, rule: &QueryRule) -> Result<Option<Vec<Place>>> {
        Ok(rule.compile(self.language).map_err(Error::Lab)?.map(|query| {
            self.places(|file, _| {
                let places = query::places(&query, &file.syntax);
                places.into_iter().map(|place| (place, "not allowed".into())).collect()
            })
        }))
    }
}
