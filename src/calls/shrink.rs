//! Simpler forms of a failing trial, the largest changes first. They stay within the author's
//! `values`.

use std::collections::BTreeSet;

use super::{Contract, Guide, Step, Type, Value};

/// Of a long collection or trial, only this many items or steps are tried one by one.
const MAX_TRIED_SINGLY: usize = 24;

/// The indices of the steps that are not removed, and that need no object from a removed step.
pub fn remaining(steps: &[Step], is_removed: impl Fn(usize, &Step) -> bool) -> Vec<usize> {
    let (mut kept, mut made) = (Vec::new(), BTreeSet::new());
    for (at, step) in steps.iter().enumerate() {
        if !is_removed(at, step) && step.handles().all(|slot| made.contains(&slot)) {
            made.extend(step.slot);
            kept.push(at);
        }
    }
    kept
}

pub fn without(steps: &[Step], is_removed: impl Fn(usize, &Step) -> bool) -> Vec<Step> {
    remaining(steps, is_removed).into_iter().map(|at| steps[at].clone()).collect()
}

/// In each series of calls of one callable, makes every call after the second a copy of the second,
/// so that they can be shown as a loop.
pub fn alike(steps: &[Step]) -> Vec<Step> {
    let rows = steps.chunk_by(|a, b| a.callable == b.callable && a.slot.or(b.slot).is_none());
    let alike = |row: &[Step]| (0..row.len()).map(|at| row[at.min(1)].clone()).collect::<Vec<_>>();
    rows.flat_map(alike).collect()
}

/// Simpler forms of the steps, of three sorts. All of the last step's arguments are shortened at
/// once, which keeps equal sizes equal. One number or text is simplified wherever it stands, which
/// keeps ties. One argument of one step is simplified alone.
pub fn simpler<'a>(
    steps: &'a [Step],
    contract: &'a Contract,
) -> impl Iterator<Item = Vec<Step>> + 'a {
    let places = steps.iter().enumerate().rev().take(MAX_TRIED_SINGLY);
    let places = places.flat_map(|(at, step)| (0..step.args.len()).map(move |arg| (at, arg)));
    let singly = places.flat_map(move |(at, arg)| {
        let step = &steps[at];
        let callable = &contract.interface.callables[step.callable];
        let (parameter, guide) = (&callable.parameters[arg], &contract.guides[step.callable][arg]);
        let values = match parameter.length_of.is_empty() {
            true => simpler_values(&step.args[arg], &parameter.of_type, guide, 0),
            false => Vec::new(),
        };
        values.into_iter().flat_map(move |value| {
            let mut alone = steps.to_vec();
            alone[at].args[arg] = value.clone();
            callable.fit_lengths(&mut alone[at].args);
            let everywhere =
                replaced(steps, contract, &step.args[arg], &value).filter(|it| *it != alone);
            everywhere.into_iter().chain([alone])
        })
    });
    [true, false].into_iter().filter_map(|it| all_shorter(steps, contract, it)).chain(singly)
}

/// Without the first item, or the last, of each of the last step's collections and of their rows.
fn all_shorter(steps: &[Step], contract: &Contract, is_first: bool) -> Option<Vec<Step>> {
    fn cut(value: &mut Value, is_first: bool, depth: usize) {
        let at = |length: usize| if is_first { 0 } else { length - 1 };
        match value {
            Value::Text(text) if depth == 0 && text.len() > 1 && text.is_ascii() => {
                text.remove(at(text.len()));
            }
            Value::Items(_, items) if items.len() > 1 => {
                items.remove(at(items.len()));
                items.iter_mut().for_each(|row| cut(row, is_first, depth + 1));
            }
            _ => {}
        }
    }
    let (last, before) = steps.split_last()?;
    let (callable, mut step) = (&contract.interface.callables[last.callable], last.clone());
    let parameters = callable.parameters.iter().zip(&contract.guides[last.callable]);
    for (arg, (parameter, guide)) in step.args.iter_mut().zip(parameters) {
        let mut shorter = arg.clone();
        cut(&mut shorter, is_first, 0);
        let is_free = guide.lengths.is_none() && !guide.samples.contains(arg);
        if is_free && super::shape::fits(&shorter, &parameter.of_type) {
            *arg = shorter;
        }
    }
    callable.fit_lengths(&mut step.args);
    (step != *last).then(|| [before, &[step]].concat())
}

fn replaced(steps: &[Step], contract: &Contract, old: &Value, new: &Value) -> Option<Vec<Step>> {
    let mut steps = Some(steps).filter(|_| old.parts().is_empty())?.to_vec();
    for step in &mut steps {
        let callable = &contract.interface.callables[step.callable];
        for (at, arg) in step.args.iter_mut().enumerate() {
            let samples = &contract.guides[step.callable][at].samples;
            if samples.is_empty() || samples.contains(new) {
                replace(arg, old, new);
            }
        }
        callable.fit_lengths(&mut step.args);
    }
    Some(steps)
}

fn replace(value: &mut Value, old: &Value, new: &Value) {
    match value {
        _ if value == old => *value = new.clone(),
        Value::Items(shape, items) if *shape != super::Shape::Set => {
            items.iter_mut().for_each(|item| replace(item, old, new));
        }
        _ => {}
    }
}

fn simpler_values(value: &Value, of_type: &Type, guide: &Guide, depth: usize) -> Vec<Value> {
    let least = guide.lengths.filter(|_| depth == 0).map_or(0, |(least, _)| least);
    let inner = |value, of_type| simpler_values(value, of_type, guide, depth + 1);
    let mut simpler = match (value, of_type) {
        (_, Type::Either(choices)) => {
            let own = choices.iter().find(|choice| super::shape::fits(value, choice));
            return own.map_or(Vec::new(), |choice| simpler_values(value, choice, guide, depth));
        }
        _ if guide.samples.contains(value) => {
            let mut samples: Vec<&Value> =
                guide.samples.iter().filter(|it| it.size() < value.size()).collect();
            samples.sort_by_key(|it| it.size());
            samples.dedup_by_key(|it| it.size());
            samples.into_iter().take(8).cloned().collect()
        }
        (Value::Int(number), _) => {
            [0, 1, -1, number.abs(), number / 10, number / 2].map(Value::Int).into()
        }
        (Value::Decimal(number), _) => {
            [0.0, 1.0, number.trunc(), (number / 2.0).trunc()].map(Value::Decimal).into()
        }
        // A month or a grade among the examples is not made simpler by losing letters.
        (Value::Text(_), _) if depth > 0 && !guide.examples.is_empty() => Vec::new(),
        (Value::Text(text), _) => {
            let shorter =
                shorter(&Vec::from_iter(text.chars()), usize::from(!guide.examples.is_empty()));
            let plain =
                ["a", "b", "c"].map(String::from).into_iter().filter(|_| guide.examples.is_empty());
            plain.chain(shorter.into_iter().map(String::from_iter)).map(Value::Text).collect()
        }
        (Value::Items(shape, items), Type::Items { item, length, .. }) => {
            let mut lists = shorter(items, length.unwrap_or(least));
            lists.extend(narrower(items, item));
            lists.extend(ties_simpler(items, |it| inner(it, item)));
            lists.extend(each_simpler(items, |_, it| inner(it, item)));
            lists.retain(|it| *shape != super::Shape::Set || !has_repeats(it.iter().collect()));
            lists.into_iter().map(|items| Value::Items(*shape, items)).collect()
        }
        (Value::Items(shape, items), Type::Tuple(types)) => {
            let tuples = each_simpler(items, |at, it| inner(it, &types[at]));
            tuples.into_iter().map(|items| Value::Items(*shape, items)).collect()
        }
        (Value::Record(name, fields), Type::Record(_, types)) => {
            let records = each_simpler(fields, |at, (field, it)| {
                inner(it, &types[at].1).into_iter().map(|it| (field.clone(), it)).collect()
            });
            records.into_iter().map(|fields| Value::Record(name.clone(), fields)).collect()
        }
        (Value::Map(entries), Type::Map(_, held)) => {
            let mut maps = shorter(entries, least);
            maps.extend(each_simpler(entries, |_, (key, it)| {
                inner(it, held).into_iter().map(|it| (key.clone(), it)).collect()
            }));
            maps.into_iter().map(Value::Map).collect()
        }
        _ => Vec::new(),
    };
    simpler.retain(|it| it.size() < value.size() && super::shape::fits(it, of_type));
    simpler.dedup();
    simpler
}

fn has_repeats(values: Vec<&Value>) -> bool {
    (0..values.len()).any(|at| values[..at].contains(&values[at]))
}

/// Each half, and then all but one item.
fn shorter<T: Clone>(items: &[T], least: usize) -> Vec<Vec<T>> {
    let (front, back) = items.split_at(items.len() / 2);
    let halves = [front, back].into_iter().filter(|_| items.len() > 3).map(<[T]>::to_vec);
    let but_one =
        (0..items.len().min(MAX_TRIED_SINGLY)).map(|at| [&items[..at], &items[at + 1..]].concat());
    halves.chain(but_one).filter(|it| it.len() >= least).collect()
}

/// A grid without its last column.
fn narrower(rows: &[Value], row: &Type) -> Option<Vec<Value>> {
    let cut = rows.iter().map(|row| match row {
        Value::Items(shape, items) => Some(Value::Items(*shape, items.split_last()?.1.to_vec())),
        _ => None,
    });
    cut.collect::<Option<_>>().filter(|_| matches!(row, Type::Items { length: None, .. }))
}

/// With every copy of an item that repeats made simpler at once.
fn ties_simpler<'a>(
    items: &'a [Value],
    simpler: impl Fn(&'a Value) -> Vec<Value>,
) -> Vec<Vec<Value>> {
    let is_first_tie =
        |&at: &usize| !items[..at].contains(&items[at]) && items[at + 1..].contains(&items[at]);
    let with = |old: &Value, new: Value| {
        items.iter().map(|it| if it == old { &new } else { it }).cloned().collect()
    };
    let ties = (0..items.len().min(MAX_TRIED_SINGLY)).filter(is_first_tie).map(|at| &items[at]);
    ties.flat_map(|old| simpler(old).into_iter().map(move |new| with(old, new))).collect()
}

fn each_simpler<'a, T: Clone>(
    items: &'a [T],
    simpler: impl Fn(usize, &'a T) -> Vec<T>,
) -> Vec<Vec<T>> {
    let with = |at: usize, item: T| [&items[..at], &[item], &items[at + 1..]].concat();
    let places = items.iter().enumerate().take(MAX_TRIED_SINGLY);
    places
        .flat_map(|(at, item)| simpler(at, item).into_iter().map(move |it| with(at, it)))
        .collect()
}
