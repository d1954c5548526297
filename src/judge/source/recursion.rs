//! The calls by which a function comes back to itself.
//!
//! Syntax alone cannot always tell which function a call reaches. The student gets the benefit of
//! the doubt: a ban follows only calls that are certain, and a requirement all that are possible.

use std::collections::HashMap;

use super::facts::{Call, Facts, Function, Receiver, last_part};
use crate::language::{BareCalls, Language};

/// How calls are followed: only where the target is certain, or to every possible target.
#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    Certain,
    Possible,
}

/// Each recursive call, with the index of its file.
pub fn recursive_calls<'a>(
    language: Language,
    files: &[&'a Facts],
    follow: Calls,
) -> Vec<(usize, &'a Call)> {
    let functions: Vec<&Function> = files.iter().flat_map(|facts| &facts.functions).collect();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, function) in functions.iter().enumerate() {
        by_name.entry(&function.name).or_default().push(index);
    }

    let mut edges = Vec::new();
    let mut sites = Vec::new();
    let mut first = 0;
    for (file, facts) in files.iter().enumerate() {
        for call in &facts.calls {
            let Some(named) = by_name.get(&*call.name) else { continue };
            let above = facts.functions.partition_point(|it| it.bytes.start <= call.place);
            let around = facts.functions[..above].iter().rposition(|it| call.place < it.bytes.end);
            let Some(caller) = around.map(|index| first + index) else { continue };
            let mut callees = named.clone();
            callees.retain(|&it| reaches(language, functions[caller], call, functions[it]));
            let same_class = |&it: &usize| functions[it].class == functions[caller].class;
            if call.receiver != Receiver::Unknown && callees.iter().any(same_class) {
                callees.retain(same_class);
            }
            if follow == Calls::Possible || callees.len() == 1 && call.receiver != Receiver::Unknown
            {
                edges.extend(callees.iter().map(|&callee| (caller, callee)));
                sites.resize(edges.len(), (file, call));
            }
        }
        first += facts.functions.len();
    }

    let component = components(functions.len(), &edges);
    let cyclic = edges.iter().map(|&(caller, callee)| component[caller] == component[callee]);
    sites.into_iter().zip(cyclic).filter_map(|(site, cyclic)| cyclic.then_some(site)).collect()
}

fn reaches(language: Language, caller: &Function, call: &Call, callee: &Function) -> bool {
    let counts_agree = call.arguments.zip(callee.parameters).is_none_or(|(a, b)| a == b);
    counts_agree
        && match (&call.receiver, &callee.class) {
            (Receiver::Base, _) => false,
            (Receiver::None, None) | (Receiver::Unknown, Some(_)) => true,
            (Receiver::None, Some(_)) => match language.profile().naming().bare_calls {
                BareCalls::AnyClass => true,
                BareCalls::OwnClass => caller.class == callee.class,
                BareCalls::NoMethod => false,
            },
            (Receiver::This, _) => caller.class == callee.class,
            (Receiver::Path(path), Some(class)) => {
                last_part(path) == class && !path.starts_with("java.") && !path.starts_with("std.")
            }
            (Receiver::Path(path), None) => matches!(&**path, "crate" | "self" | "super"),
            (Receiver::Unknown, None) => false,
        }
}

/// A label for each node, the same for those that can reach each other (Kosaraju's method).
fn components(nodes: usize, edges: &[(usize, usize)]) -> Vec<Option<usize>> {
    let (mut forward, mut backward) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for &(from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    let mut seen = vec![false; nodes];
    let mut finished = Vec::new();
    for root in 0..nodes {
        let mut trail = Vec::from_iter((!std::mem::replace(&mut seen[root], true)).then_some(root));
        while let Some(&node) = trail.last() {
            match forward[node].pop() {
                Some(next) if !std::mem::replace(&mut seen[next], true) => trail.push(next),
                Some(_) => {}
                None => finished.extend(trail.pop()),
            }
        }
    }
    let mut labels = vec![None; nodes];
    for &root in finished.iter().rev() {
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            if labels[node].is_none() {
                labels[node] = Some(root);
                waiting.append(&mut backward[node]);
            }
        }
    }
    labels
}
