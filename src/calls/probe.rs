//! Calls that inspect the state that some steps have left. Their arguments are values that those
//! steps used.

use super::{Contract, Role, Step, Type, Value, shape, stateful};

const MAX_OBJECTS: usize = 3;
/// Of the values that fit a parameter, this many of the first and of the last are tried.
const VALUES_FROM_EACH_END: usize = 2;

/// Each callable that gives an answer, on each of the objects that the steps made.
pub fn probes(steps: &[Step], contract: &Contract) -> Vec<Step> {
    let interface = &contract.interface;
    let made = steps.iter().filter_map(|it| it.slot.zip(interface.callables[it.callable].makes()));
    let objects: Vec<(usize, &str)> = made.collect();
    let mut used: Vec<Value> = Vec::new();
    for value in steps.iter().flat_map(|it| &it.args).flat_map(Value::all) {
        used.extend(Some(value.clone()).filter(|it| !used.contains(it) && *it != Value::Null));
    }
    used.extend([Value::Int(0), Value::Int(1)]);
    let fitting = |of_type: &Type| {
        let fits = |value: &&Value| match (value, of_type.class()) {
            (Value::Handle(slot), Some(class)) => {
                objects.iter().any(|it| it.0 == *slot && interface.lineage(it.1).contains(&class))
            }
            _ => shape::fits(value, of_type) && !of_type.has_object(),
        };
        let mut values: Vec<Value> = used.iter().filter(fits).cloned().collect();
        if values.len() > 2 * VALUES_FROM_EACH_END {
            values.drain(VALUES_FROM_EACH_END..values.len() - VALUES_FROM_EACH_END);
        }
        values
    };
    let mut probes = Vec::new();
    for index in stateful(contract) {
        let callable = &interface.callables[index];
        if callable.role == Role::Constructor
            || (callable.returns == Type::Nothing && !callable.prints)
        {
            continue;
        }
        let mut choices: Vec<Vec<Value>> =
            callable.parameters.iter().map(|it| fitting(&it.of_type)).collect();
        if callable.parameters.first().is_some_and(|it| it.of_type.class().is_some()) {
            let own = objects.iter().filter(|(_, class)| interface.applies_to(callable, class));
            choices[0] = own.take(MAX_OBJECTS).map(|(slot, _)| Value::Handle(*slot)).collect();
        }
        let firsts = choices.first().map_or(1, Vec::len);
        let others = choices.iter().skip(1).map(Vec::len).max().unwrap_or(1);
        for at in (0..firsts * others).filter(|_| choices.iter().all(|it| !it.is_empty())) {
            let choose = |(place, values): (usize, &Vec<Value>)| {
                values[if place == 0 { at / others } else { at % values.len() }].clone()
            };
            let mut args: Vec<Value> = choices.iter().enumerate().map(choose).collect();
            callable.fit_lengths(&mut args);
            probes.push(Step { callable: index, slot: None, args });
        }
    }
    // A probe must be a call that the author's `values` allow.
    probes.retain(|step| {
        let mut guided = step.args.iter().zip(&contract.guides[step.callable]);
        guided.all(|(arg, guide)| guide.samples.is_empty() || guide.samples.contains(arg))
    });
    probes
}
