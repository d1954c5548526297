//! The code that a method runs: its own, and that of the student's helpers that it leads to.
//!
//! `routines` lists what can be called, `implied` finds the calls that are not written as calls,
//! and `lookup` says where each call goes. Syntax cannot always tell that, so a method has the
//! code that it certainly reaches, and the code that it possibly does.

mod implied;
mod lookup;
mod routines;

use std::collections::HashMap;
use std::ops::Range;

pub use self::routines::Routine;
use super::facts::{Call, Facts};
use super::recursion::Calls;
use super::syntax::{Node, Syntax};
use crate::language::{Language, Naming};

pub struct Program<'a> {
    naming: Naming,
    files: Vec<File<'a>>,
    routines: Vec<Routine>,
    by_name: HashMap<String, Vec<usize>>,
}

struct File<'a> {
    path: &'a str,
    facts: &'a Facts,
    /// `nodes` and `calls` are sorted by byte offset.
    nodes: Vec<Node<'a>>,
    calls: Vec<&'a Call>,
}

impl<'a> Program<'a> {
    pub fn new(
        language: Language,
        files: impl Iterator<Item = (&'a str, &'a Syntax, &'a Facts)>,
    ) -> Program<'a> {
        let file = |(path, syntax, facts): (_, &'a Syntax, &'a Facts)| {
            let mut calls: Vec<&Call> = facts.calls.iter().collect();
            calls.sort_by_key(|call| call.place);
            File { path, facts, calls, nodes: syntax.nodes().filter(|it| it.is_named()).collect() }
        };
        let files: Vec<File> = files.map(file).collect();
        let routines = files.iter().enumerate().flat_map(|(index, file)| routines::of(index, file));
        let routines: Vec<Routine> = routines.collect();
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, routine) in routines.iter().enumerate() {
            by_name.entry(routine.name.clone()).or_default().push(index);
        }
        Program { naming: language.profile().naming(), files, routines, by_name }
    }

    /// Every overload of `name` or `Class.name`, among those that are `eligible`.
    ///
    /// A name that differs only in capitals and underscores will do, so that such a slip costs
    /// only the check on names. Any other difference could mean another method, as with `getX` and
    /// `getY`.
    pub fn find(&self, wanted: &str, eligible: impl Fn(&Routine) -> bool) -> Vec<usize> {
        let path = wanted.replace("::", ".");
        let (class, name) = path.rsplit_once('.').map_or((None, &*path), |(a, b)| (Some(a), b));
        let named = |is_named: &dyn Fn(&str) -> bool| {
            let fits = |it: &Routine| is_named(&it.name) && eligible(it);
            let all: Vec<usize> =
                (0..self.routines.len()).filter(|&it| fits(&self.routines[it])).collect();
            let all = class.map_or(all.clone(), |class| self.inherited(&all, [class]));
            // Another function's local helper may happen to have the name too.
            let outer = self.filtered(&all, |it| it.scope.is_none());
            if outer.is_empty() { all } else { outer }
        };
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        // A name in capitals is a macro's, such as that of a constant `POWER`.
        let is_slip = |it: &str| it.contains(char::is_lowercase) && plain(it) == plain(name);
        match named(&|it| it == name) {
            exact if exact.is_empty() => named(&is_slip),
            exact => exact,
        }
    }

    /// The `methods`, and then each routine that they lead to.
    pub fn reach(&self, methods: &[usize], follow: Calls) -> Vec<&Routine> {
        let mut is_found = vec![false; self.routines.len()];
        methods.iter().for_each(|&method| is_found[method] = true);
        let (mut found, mut next) = (methods.to_vec(), 0);
        while let Some(caller) = found.get(next).map(|&it| &self.routines[it]) {
            let file = &self.files[caller.file];
            let implied = implied::calls(self, caller);
            let written = within(&file.calls, &caller.bytes, |call| call.place);
            for call in written.iter().copied().chain(&implied) {
                let callees = self.callees(caller, call, follow).into_iter();
                found.extend(callees.filter(|&it| !std::mem::replace(&mut is_found[it], true)));
            }
            next += 1;
        }
        found.into_iter().map(|it| &self.routines[it]).collect()
    }
}

/// The `items` that start in these bytes. They must be sorted by their `place`.
fn within<'a, T>(items: &'a [T], bytes: &Range<usize>, place: impl Fn(&T) -> usize) -> &'a [T] {
    let first_from = |byte| items.partition_point(|item| place(item) < byte);
    &items[first_from(bytes.start)..first_from(bytes.end)]
}
