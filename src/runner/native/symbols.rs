//! What an object file defines and needs, and whether the fast way is right for what it calls.

use std::collections::BTreeSet;
use std::path::Path;

use object::{Object, ObjectSymbol};
use regex_lite::Regex;

use crate::error::{Doing, Error, Result};

/// What the fast way is known to be right for: a static program with one thread and no timers.
const FAST_CALLS: &str = include_str!("fast-calls.txt");

#[derive(Default)]
pub struct Symbols {
    pub defined: BTreeSet<String>,
    pub needed: BTreeSet<String>,
    /// The symbols in `defined` that are neither weak nor common, so no other file may define them.
    strong: BTreeSet<String>,
    has_clash: bool,
}

impl Symbols {
    pub fn read(path: &Path) -> Result<Symbols> {
        let bytes = std::fs::read(path).doing("read what the compiler wrote")?;
        let file = object::File::parse(&*bytes).map_err(|error| {
            Error::Machine(format!("the compiler wrote a damaged file: {error}"))
        })?;
        let prefix = if file.format() == object::BinaryFormat::MachO { "_" } else { "" };
        let mut symbols = Symbols::default();
        for symbol in file.symbols().filter(|symbol| !symbol.is_local()) {
            let name = symbol.name().unwrap_or_default();
            let name = name.strip_prefix(prefix).unwrap_or(name).to_string();
            if symbol.is_undefined() {
                symbols.needed.insert(name);
            } else {
                if !symbol.is_weak() && !symbol.is_common() {
                    symbols.strong.insert(name.clone());
                }
                symbols.defined.insert(name);
            }
        }
        Ok(symbols)
    }

    pub fn add(&mut self, other: &Symbols) {
        self.has_clash |= !self.strong.is_disjoint(&other.strong);
        self.strong.extend(other.strong.iter().cloned());
        self.defined.extend(other.defined.iter().cloned());
        self.needed.extend(other.needed.iter().cloned());
        self.needed.retain(|name| !self.defined.contains(name));
    }

    /// A code for why the object files do not link. The libraries define most of what is needed, so
    /// a symbol counts only if the linker quotes it.
    pub fn link_error(&self, printed: &str) -> Option<&'static str> {
        let quoted = Regex::new(r#"(?:[`'"‘„«»] ?|: )(?:\w+::)*~?(\w+)"#).expect("a valid pattern");
        let is_needed = |name: &str| {
            // A C++ symbol holds each part of a name after its length.
            let part = format!("{}{name}", name.len());
            let is_it = |it: &String| it.starts_with("_Z") && it.contains(&part);
            [name, name.trim_start_matches('_')].iter().any(|it| self.needed.contains(*it))
                || self.needed.iter().any(is_it)
        };
        // Only ELF marks every inline function as one that may be defined again.
        if self.has_clash && cfg!(target_os = "linux") {
            return Some("defined-twice");
        }
        quoted.captures_iter(printed).any(|found| is_needed(&found[1])).then_some("undefined")
    }

    pub fn suit_the_fast_way(&self) -> bool {
        self.needed.iter().all(|name| is_listed(name))
    }
}

fn is_listed(symbol: &str) -> bool {
    let lines = FAST_CALLS.lines().filter(|line| !line.starts_with('#'));
    // The C library has several names for `scanf` and `strtol`, one for each standard.
    let name = symbol.trim_start_matches("__isoc99_").trim_start_matches("__isoc23_");
    lines.flat_map(str::split_whitespace).any(|listed| match listed.split_once('*') {
        None => listed == name,
        Some((start, part)) => name.strip_prefix(start).is_some_and(|rest| rest.contains(part)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_timers_and_unknown_calls_are_not_listed() {
        for name in ["printf", "__isoc99_scanf", "usleep", "_ZSt4cout", "_ZNSt8ios_base4InitC1Ev"] {
            assert!(is_listed(name), "{name}");
        }
        for name in ["pthread_create", "alarm", "fork", "dlopen", "_ZNSt6thread4joinEv", "print"] {
            assert!(!is_listed(name), "{name}");
        }
    }
}
