//! Which of the student's routines a call goes to.

use std::collections::HashSet;

use super::Program;
use super::routines::{CONSTRUCTOR, Routine};
use crate::judge::source::facts::{Brings, Call, Receiver, first_part, last_part};
use crate::judge::source::recursion::Calls;
use crate::language::BareCalls;
use crate::text::{file_name, file_stem, folder_of};

/// Where a call can go, as indices of routines.
#[derive(Default)]
struct Callees {
    /// What the name means at the call. There are several if syntax cannot tell overloads apart.
    named: Vec<usize>,
    /// What the call reaches only if a value has the right type, such as an override.
    perhaps: Vec<usize>,
}

impl Program<'_> {
    pub(super) fn callees(&self, caller: &Routine, call: &Call, follow: Calls) -> Vec<usize> {
        let Callees { named, perhaps } = self.look_up(caller, call);
        match follow {
            Calls::Certain if named.len() == 1 => named,
            Calls::Certain => Vec::new(),
            Calls::Possible => [named, perhaps].concat(),
        }
    }

    fn look_up(&self, caller: &Routine, call: &Call) -> Callees {
        let own_class = caller.class.as_deref().unwrap_or_default();
        let candidates = || self.candidates(&call.name, caller, call);
        match &call.receiver {
            Receiver::This => self.in_class(own_class, &candidates()),
            Receiver::Base => {
                let named = self.inherited(&candidates(), self.bases(own_class));
                Callees { named, ..Callees::default() }
            }
            Receiver::Unknown => {
                let perhaps = self.filtered(&candidates(), |it| it.class.is_some());
                Callees { perhaps, ..Callees::default() }
            }
            Receiver::Path(path) => self.by_path(caller, &format!("{path}.{}", call.name), call),
            Receiver::None => self.by_path(caller, &call.name, call),
        }
    }

    fn by_path(&self, caller: &Routine, written: &str, call: &Call) -> Callees {
        let (first, imports) = (first_part(written), &self.files[caller.file].facts.imports);
        let import = imports.iter().find(|it| matches!(&it.brings, Brings::Name(n) if n == first));
        let full = import.map_or(written.into(), |it| it.path.clone() + &written[first.len()..]);
        if matches!(first_part(&full), "java" | "javax" | "std") {
            return Callees::default();
        }
        let name = last_part(&full);
        let candidates = self.candidates(name, caller, call);
        let mut callees = match full.rsplit_once('.') {
            Some((owner, _)) => self.in_owner(last_part(owner), &candidates),
            None => self.in_scope(caller, call, &candidates),
        };
        if callees.named.is_empty() {
            callees.named = self.inherited(&self.candidates(CONSTRUCTOR, caller, call), [name]);
        }
        callees
    }

    /// For a call with nothing before its name.
    fn in_scope(&self, caller: &Routine, call: &Call, candidates: &[usize]) -> Callees {
        let bare_calls = self.naming.bare_calls;
        let local = self.filtered(candidates, |it| it.class.is_none() && it.scope.is_some());
        if local.is_empty()
            && bare_calls != BareCalls::NoMethod
            && let Some(class) = &caller.class
            && let own = self.in_class(class, candidates)
            && !own.named.is_empty()
        {
            return own;
        }
        let imports = &self.files[caller.file].facts.imports;
        let is_seen = |it: &Routine| {
            let is_imported = imports.iter().any(|import| {
                import.brings == Brings::Everything && self.is_in(it, last_part(&import.path))
            });
            match &it.class {
                None => it.file == caller.file || !self.naming.files_are_modules || is_imported,
                Some(_) => {
                    let around = &self.files[caller.file].facts.classes;
                    let mut around = around.iter().filter(|it| it.bytes.contains(&call.place));
                    bare_calls == BareCalls::AnyClass
                        && (is_imported || around.any(|class| self.is_in(it, &class.name)))
                }
            }
        };
        let seen = self.filtered(candidates, is_seen);
        let nearest = [local, self.filtered(&seen, |it| it.file == caller.file), seen];
        let named = nearest.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        Callees { named, ..Callees::default() }
    }

    /// For a call through the name of a class, a module or a namespace.
    fn in_owner(&self, owner: &str, candidates: &[usize]) -> Callees {
        let mut callees = self.in_class(owner, candidates);
        let functions = self.filtered(candidates, |it| it.class.is_none() && it.scope.is_none());
        if callees.named.is_empty() {
            callees.named = self.filtered(&functions, |it| self.is_in(it, owner));
        }
        if callees.named.is_empty() {
            // A crate's library goes by the package's name, which is in no source file.
            let is_library = |it: &Routine| file_name(self.files[it.file].path) == "lib.rs";
            callees.perhaps.extend(self.filtered(&functions, is_library));
        }
        callees
    }

    fn is_in(&self, routine: &Routine, owner: &str) -> bool {
        if let Some(class) = &routine.class {
            return class == owner;
        }
        let file = &self.files[routine.file];
        let module = match file_stem(file.path) {
            "mod" | "__init__" => file_name(folder_of(file.path).trim_end_matches('/')),
            stem => stem,
        };
        matches!(owner, "crate" | "self" | "super")
            || self.naming.files_are_modules && module == owner
            || file.facts.other_names.iter().any(|name| name == owner)
    }

    /// The class's own or inherited method, and perhaps a subclass's.
    fn in_class(&self, class: &str, candidates: &[usize]) -> Callees {
        let overrides = |it: &Routine| {
            let Some(own) = it.class.as_deref().filter(|_| it.name != CONSTRUCTOR) else {
                return false;
            };
            self.generations(self.bases(own)).any(|bases| bases.contains(&class))
        };
        Callees {
            named: self.inherited(candidates, [class]),
            perhaps: self.filtered(candidates, overrides),
        }
    }

    /// Those of the `routines` that are in these classes, or else in their nearest bases.
    pub(super) fn inherited<'a>(
        &'a self,
        routines: &[usize],
        classes: impl IntoIterator<Item = &'a str>,
    ) -> Vec<usize> {
        let of = |classes: Vec<&str>| {
            self.filtered(routines, |it| {
                it.class.as_deref().is_some_and(|it| classes.contains(&it))
            })
        };
        self.generations(classes).map(of).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// These classes, then their bases, and so on. In code that does not compile, inheritance may
    /// form a cycle, so no base is given twice.
    fn generations<'a>(
        &'a self,
        classes: impl IntoIterator<Item = &'a str>,
    ) -> impl Iterator<Item = Vec<&'a str>> {
        let mut seen = HashSet::new();
        std::iter::successors(Some(Vec::from_iter(classes)), move |classes| {
            let bases = classes.iter().flat_map(|class| self.bases(class));
            Some(Vec::from_iter(bases.filter(|base| seen.insert(*base))))
                .filter(|it| !it.is_empty())
        })
    }

    fn bases<'a>(&'a self, class: &'a str) -> impl Iterator<Item = &'a str> {
        let all = self.files.iter().flat_map(|file| &file.facts.bases);
        all.filter(move |(it, _)| it == class).map(|(_, base)| base.as_str())
    }

    /// The routines of this name that could take the call's arguments, and be seen from it.
    fn candidates(&self, name: &str, caller: &Routine, call: &Call) -> Vec<usize> {
        self.filtered(self.by_name.get(name).map_or(&[], Vec::as_slice), |it| {
            call.arguments.zip(it.parameters).is_none_or(|(given, taken)| given == taken)
                && it
                    .scope
                    .as_ref()
                    .is_none_or(|scope| it.file == caller.file && scope.contains(&call.place))
        })
    }

    pub(super) fn filtered(
        &self,
        routines: &[usize],
        fits: impl Fn(&Routine) -> bool,
    ) -> Vec<usize> {
        routines.iter().copied().filter(|&it| fits(&self.routines[it])).collect()
    }
}
