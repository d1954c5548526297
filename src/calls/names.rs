//! Finds each of the task's classes and callables among those that a student has declared.

use std::collections::BTreeMap;

use super::{Callable, Class, Contract, Interface, Role};

/// Where the task's names are in one program.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// By the task's name for each.
    pub classes: BTreeMap<String, Class>,
    /// For each of the task's callables, its declaration, if one was seen.
    pub callables: Vec<Option<Callable>>,
    /// Callables that are declared, but that cannot be called as the task calls them.
    pub misfits: BTreeMap<usize, String>,
    /// Each name that is nearly right, as what is written and what is asked for.
    pub near_misses: Vec<(String, String)>,
}

/// Without capitals and underscores.
fn normalised(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// The edit distance between two names, ignoring case and underscores, plus 1 unless they are
/// identical. `None` if they are too far apart for one to be a typo of the other.
fn distance(written: &str, asked: &str) -> Option<usize> {
    let (a, b) = (normalised(written), normalised(asked));
    // `min` is not a misspelt `mix`, nor `getX` a misspelt `setX`.
    let max_typos = match a.len().min(b.len()) {
        _ if a.chars().next() != b.chars().next() => 0,
        0..5 => 0,
        5..10 => 1,
        _ => 2,
    };
    let distance = strsim::damerau_levenshtein(&a, &b);
    (distance <= max_typos).then_some(distance + usize::from(written != asked))
}

pub fn bind(contract: &Contract, own: &Interface) -> Binding {
    let mut binding = Binding::default();
    let asked = &contract.interface;
    for class in &asked.classes {
        let free = own.classes.iter().filter(|it| {
            it.name == class.name
                || (contract.whole.class(&it.name).is_none()
                    && binding.classes.values().all(|taken| taken.name != it.name))
        });
        let members = || asked.callables.iter().filter(|it| it.class.as_ref() == Some(&class.name));
        let members = || members().filter(|it| it.role != Role::Constructor);
        let likeness = |found: &&Class| {
            let has = |member: &&Callable| {
                members_of(own, found).any(|it| distance(&it.name, &member.name).is_some())
            };
            let (shared, distance) =
                (members().filter(has).count(), distance(&found.name, &class.name));
            let is_like = distance.is_some() || (shared > 0 && 2 * shared >= members().count());
            is_like.then_some((distance.unwrap_or(usize::MAX), usize::MAX - shared))
        };
        let fitting = free.filter_map(|found| Some((likeness(&found)?, found)));
        if let Some((_, found)) = fitting.min_by_key(|(likeness, _)| *likeness) {
            binding.note(&found.name, &class.name);
            binding.classes.insert(class.name.clone(), found.clone());
        }
    }
    for (index, callable) in asked.callables.iter().enumerate() {
        let found = binding.find(index, callable, contract, own).cloned();
        if let Some(found) = found.as_ref().filter(|it| it.role != Role::Constructor) {
            binding.note(&found.name, &callable.name);
        }
        binding.callables.push(found);
    }
    binding
}

/// The class's own callables, and then those that it inherits.
fn members_of<'a>(own: &'a Interface, class: &Class) -> impl Iterator<Item = &'a Callable> {
    let lineage: Vec<String> = own.lineage(&class.name).into_iter().map(String::from).collect();
    let of = |name: String| own.callables.iter().filter(move |it| it.class.as_ref() == Some(&name));
    lineage.into_iter().flat_map(of)
}

impl Binding {
    /// The name under which a driver looks for the callable.
    pub fn name_of<'a>(&'a self, index: usize, callable: &'a Callable) -> &'a str {
        self.callables[index].as_ref().map_or(&callable.name, |found| &found.name)
    }

    fn note(&mut self, written: &str, asked: &str) {
        let miss = (written.to_string(), asked.to_string());
        if written != asked && !self.near_misses.contains(&miss) {
            self.near_misses.push(miss);
        }
    }

    fn find<'a>(
        &mut self,
        index: usize,
        asked: &Callable,
        contract: &Contract,
        own: &'a Interface,
    ) -> Option<&'a Callable> {
        let class = asked.class.as_ref().and_then(|name| self.classes.get(name));
        let mut found: Vec<&Callable> =
            class.into_iter().flat_map(|it| members_of(own, it)).collect();
        match asked.role {
            Role::Constructor => found.retain(|it| it.class.as_ref() == class.map(|it| &it.name)),
            // A function may be in any class.
            Role::Function => {
                found.extend(own.callables.iter().filter(|it| it.role == Role::Function))
            }
            _ => {}
        }
        let rank = |it: &Callable| {
            if (it.role == Role::Constructor) != (asked.role == Role::Constructor)
                || (it.role == Role::Setter) != (asked.role == Role::Setter)
            {
                return None;
            }
            let is_named_by_class = |it: &Callable| Some(&it.name) == it.class.as_ref();
            let distance = match is_named_by_class(it) && is_named_by_class(asked) {
                true => 0,
                false => distance(&it.name, &asked.name)?,
            };
            let (wanted, takes) = (asked.arguments(), it.arguments());
            let unlike = wanted.iter().zip(takes).filter(|(a, b)| a.of_type != b.of_type).count();
            let is_for_another =
                distance > 0 && contract.whole.callables.iter().any(|other| other.name == it.name);
            (!is_for_another).then_some((distance, wanted.len() != takes.len(), unlike))
        };
        let ranked = found.into_iter().filter_map(|it| Some((rank(it)?, it)));
        let ((_, has_other_count, _), best) = ranked.min_by_key(|(rank, _)| *rank)?;
        if has_other_count || !contract.calling().can_stand_for(best, asked) {
            self.misfits.insert(index, best.signature.clone());
        }
        Some(best)
    }
}

#[cfg(test)]
mod tests {
    use super::distance;

    #[test]
    fn a_slip_is_near_and_another_word_is_not() {
        for (written, asked) in
            [("unRegister", "unregister"), ("lowStock", "low_stock"), ("avrage", "average")]
        {
            assert!(distance(written, asked) > Some(0), "{written}");
        }
        for (written, asked) in
            [("min", "max"), ("getName", "setName"), ("enqueue", "dequeue"), ("getX", "getY")]
        {
            assert_eq!(distance(written, asked), None, "{written}");
        }
    }
}
