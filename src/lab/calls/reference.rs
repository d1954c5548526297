//! Reads the reference's signatures, and applies to them what `[calls]` says.

use std::collections::{BTreeMap, BTreeSet};

use super::{CallSpec, Calls, NAMES, WORDING};
use crate::calls::{Callable, Contract, Guide, Interface, Role, Type, Value, example};
use crate::error::Result;
use crate::judge::Dice;
use crate::lab::generate::{self, Count, Generate, Generator};
use crate::lab::mistakes::Mistakes;
use crate::lab::{BUILD, Spec};
use crate::language::Language;
use crate::text;

const NEVER_CALLED: [&str; 2] = ["main", "hashCode"];
/// How many values are drawn in advance for each entry of `values`.
const SAMPLES_PER_VALUE: usize = 400;
const MAX_CALLABLES: usize = 500;

/// The reference's source, by the paths that it has when it is built, without any tests.
pub fn files(name: &str, spec: &Spec, named: &BTreeMap<String, Vec<u8>>) -> Vec<(String, String)> {
    let name = name.trim_end_matches('/');
    let suites: Vec<&String> =
        spec.check.iter().flat_map(|it| &it.suite).flat_map(|it| it.files()).collect();
    let files =
        named.iter().filter(|(path, _)| !suites.contains(path)).filter_map(|(path, bytes)| {
            let inside = if path == name {
                text::file_name(path)
            } else {
                path.strip_prefix(name)?.strip_prefix('/')?
            };
            let is_test = text::file_name(inside).starts_with("test_")
                || text::file_stem(inside).ends_with("Test");
            let is_source = Language::is_source(path) && (path == name || !is_test);
            is_source.then(|| (inside.into(), Language::code_in(path, bytes).unwrap_or_default()))
        });
    files.filter(|(path, _): &(String, String)| !spec.program.supplies(path)).collect()
}

pub fn contract_of(
    files: &[(String, String)],
    support: &[(String, String)],
    calls: &Calls,
    mistakes: &mut Mistakes,
) -> Result<Option<Contract>> {
    let language = files.iter().filter_map(|(path, _)| Language::of_path(path)).max();
    let Some((language, calling)) = language.zip(language.and_then(|it| it.profile().calling()))
    else {
        mistakes.at("calls", "`[calls]` needs a `reference` in Java, Python, C, C++ or Rust");
        return Ok(None);
    };
    let is_same_language =
        |(path, _): &&(String, String)| Language::of_path(path).is_none_or(|it| it == language);
    let mut whole = calling
        .read(&support.iter().filter(is_same_language).chain(files).cloned().collect::<Vec<_>>())?;
    for callable in &mut whole.callables {
        callable.is_supplied = support.iter().any(|(path, _)| *path == callable.definition.file);
    }
    give_ids(&mut whole);
    let mut interface = whole.clone();
    interface.callables.retain(|it| it.definition.is_public && !NEVER_CALLED.contains(&&*it.name));
    report_unknown_names(calls, &whole, &interface, mistakes);
    interface.callables.retain(|it| !calls.get(&it.id).is_some_and(|spec| spec.skip));
    drop_unneeded_supplied(&mut interface);
    drop_unreachable(&mut interface);
    if interface.callables.iter().all(|it| it.is_supplied)
        || interface.callables.len() > MAX_CALLABLES
    {
        let mistake = format!(
            "the reference must have from 1 to {MAX_CALLABLES} public functions or methods, besides `main`"
        );
        mistakes.at("calls", mistake);
        return Ok(None);
    }

    let mut examples = Vec::new();
    for (id, spec) in
        calls.iter().filter(|(id, _)| interface.callables.iter().any(|it| it.id == **id))
    {
        for (at, written) in spec.examples.iter().enumerate() {
            match example::read(written, &interface, |it| it.id == *id) {
                Ok(example) => examples.push(example),
                Err(why) => mistakes.at(
                    &format!("calls/{id}/examples/{at}"),
                    format!("this example cannot be used: {why}"),
                ),
            }
        }
    }
    if calling.infers_types() {
        example::infer_types(&mut interface, &examples);
    }
    let mut guides = Vec::new();
    for callable in &mut interface.callables {
        let spec = calls.get(&callable.id).cloned().unwrap_or_default();
        guides.push(guides_of(callable, &spec, &whole, mistakes));
    }
    for (index, args) in &examples {
        let overloads = (0..guides.len())
            .filter(|&it| interface.callables[it].id == interface.callables[*index].id);
        for overload in overloads {
            let parameters =
                interface.callables[overload].parameters.iter().zip(&mut guides[overload]);
            for ((parameter, guide), value) in
                parameters.zip(args).filter_map(|(it, arg)| Some((it, arg.value()?)))
            {
                guide.examples.extend(
                    Some(value.clone())
                        .filter(|it| crate::calls::shape::fits(it, &parameter.of_type)),
                );
            }
        }
    }
    let valid = interface.callables.iter().map(|it| valid_of(it, calls, &interface)).collect();
    Ok(Some(Contract { language, interface, whole, guides, examples, valid, recording: None }))
}

/// Gives each callable the id of its check. A constructor is `Class.new`. A method is `Class.name`
/// if its class has instance methods or a function elsewhere has the same name, and else `name`.
fn give_ids(interface: &mut Interface) {
    let all = interface.callables.clone();
    for callable in interface.callables.iter_mut().filter(|it| it.id.is_empty()) {
        let name = callable.name.replace('/', "Divide");
        let needs_class = |it: &Callable| match it.class == callable.class {
            true => it.has_receiver(),
            false => it.name == callable.name && it.role == Role::Function,
        };
        callable.id = match &callable.class {
            Some(class) if callable.role == Role::Constructor => format!("{class}.new"),
            Some(class) if all.iter().any(needs_class) => format!("{class}.{name}"),
            _ if [BUILD, NAMES, WORDING].contains(&&*name) => format!("function-{name}"),
            _ => name,
        };
    }
}

/// Reports each table of `[calls]` that names no callable, and each of its `values` that names no
/// parameter.
fn report_unknown_names(
    calls: &Calls,
    whole: &Interface,
    asked: &Interface,
    mistakes: &mut Mistakes,
) {
    for (id, spec) in calls.iter().filter(|(id, _)| ![NAMES, WORDING].contains(&id.as_str())) {
        let own = |interface: &Interface| interface.callables.iter().any(|it| it.id == *id);
        if !own(if spec.skip { whole } else { asked }) {
            let ids = asked.callables.iter().map(|it| it.id.as_str());
            let same_name = ids.clone().find(|it| it.rsplit('.').next() == id.rsplit('.').next());
            let hint = same_name.map_or_else(
                || text::did_you_mean(id, ids),
                |it| format!("; did you mean `{it}`?"),
            );
            mistakes.at(
                &format!("calls/{id}"),
                format!("the reference has no public function or method `{id}`{hint}"),
            );
        }
        let parameters =
            whole.callables.iter().filter(|it| it.id == *id).flat_map(Callable::arguments);
        let names: Vec<&str> = parameters.map(|it| it.name.as_str()).collect();
        let is_count = |name: &String| {
            spec.values.values().any(|it| it.count == Some(Count::Named(name.clone())))
        };
        for name in spec
            .values
            .keys()
            .filter(|it| own(whole) && !names.contains(&it.as_str()) && !is_count(it))
        {
            let hint = text::did_you_mean(name, names.iter().copied());
            mistakes.at(
                &format!("calls/{id}/values/{name}"),
                format!("`{id}` has no parameter `{name}`{hint}"),
            );
        }
    }
}

/// Of the course's own callables, only the constructors and getters of the classes that students'
/// callables take or return are called.
fn drop_unneeded_supplied(interface: &mut Interface) {
    let all = interface.clone();
    let asked = || all.callables.iter().filter(|it| !it.is_supplied);
    let types =
        || asked().flat_map(|it| it.parameters.iter().map(|it| &it.of_type).chain([&it.returns]));
    let is_used = |class: &str| {
        let is_related = |own: &String| {
            all.lineage(class).contains(&&**own) || all.lineage(own).contains(&class)
        };
        types().any(|it| it.any(&|it| matches!(it, Type::Object(own) if is_related(own))))
    };
    interface.callables.retain(|it| {
        let is_getter = it.has_receiver()
            && it.arguments().is_empty()
            && it.returns != Type::Nothing
            && !it.describes;
        let is_plain =
            !it.returns.is_unknown() && it.parameters.iter().all(|it| !it.of_type.is_unknown());
        !it.is_supplied
            || ((it.role == Role::Constructor || is_getter)
                && is_plain
                && it.class.as_deref().is_some_and(is_used))
    });
}

/// Drops each method that can never be called, because every class that can be constructed
/// overrides it. Then drops the classes that no callable uses, which students need not write.
fn drop_unreachable(interface: &mut Interface) {
    let all = interface.clone();
    let made: BTreeSet<&str> = all.callables.iter().filter_map(Callable::makes).collect();
    interface.callables.retain(|it| {
        let class =
            it.parameters.first().and_then(|it| it.of_type.class()).filter(|_| it.has_receiver());
        let mut subclasses = made
            .iter()
            .filter(|made| class.is_some_and(|class| all.lineage(made).contains(&class)))
            .peekable();
        subclasses.peek().is_none() || subclasses.any(|class| all.applies_to(it, class))
    });
    let is_used = |name: &str| {
        let is_this_class = |it: &Type| it.name() == Some(name);
        interface.callables.iter().any(|it| {
            it.class.as_deref() == Some(name)
                || it.returns.any(&is_this_class)
                || it.parameters.iter().any(|it| it.of_type.any(&is_this_class))
        })
    };
    let used =
        all.classes.iter().filter(|it| is_used(&it.name)).flat_map(|it| all.lineage(&it.name));
    let used: BTreeSet<&str> = used.collect();
    interface.classes.retain(|it| used.contains(&*it.name));
}

/// The callable's `valid` condition. An overload has none if it lacks a parameter that the
/// condition names.
fn valid_of(callable: &Callable, calls: &Calls, interface: &Interface) -> Option<String> {
    let valid = calls.get(&callable.id)?.valid.clone()?;
    let words: BTreeSet<&str> = valid.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let overloads = interface.callables.iter().filter(|it| it.id == callable.id);
    let mut named = overloads.flat_map(Callable::arguments).filter(|it| words.contains(&*it.name));
    let has_all = named.all(|named| callable.parameters.iter().any(|it| it.name == named.name));
    has_all.then_some(valid.clone())
}

/// A guide for each parameter, from `values`. A parameter of unknown type also gets its type from
/// `values`.
fn guides_of(
    callable: &mut Callable,
    spec: &CallSpec,
    whole: &Interface,
    mistakes: &mut Mistakes,
) -> Vec<Guide> {
    let mut guides = vec![Guide::default(); callable.parameters.len()];
    for at in 0..guides.len() {
        let parameter = &mut callable.parameters[at];
        let Some(value) = spec.values.get(&parameter.name) else { continue };
        let key = format!("calls/{}/values/{}", callable.id, parameter.name);
        let bounds = |it: &generate::Value| {
            it.min.zip(it.max).map(|(min, max)| (min as usize, max.max(min) as usize))
        };
        for &array in &parameter.length_of {
            guides[array].lengths = bounds(value);
        }
        guides[at].lengths = match &value.count {
            Some(Count::Fixed(count)) => Some((*count as usize, *count as usize)),
            Some(Count::Named(count)) => spec.values.get(count).and_then(bounds),
            None => guides[at].lengths,
        };
        if value.count.is_some() && guides[at].lengths.is_none() {
            mistakes.at(&key, "its count must be a number, or a value with a `min` and a `max`");
        }
        if matches!(parameter.of_type, Type::Unknown(_)) {
            let is_number =
                value.min.is_some() || value.choices.iter().any(|it| it.parse::<i64>().is_ok());
            let item = if !is_number {
                Type::Text
            } else if value.decimals > 0 {
                Type::DOUBLE
            } else {
                Type::LONG
            };
            parameter.is_result &= value.count.is_some();
            parameter.of_type = if value.count.is_some() {
                Type::items(crate::calls::Shape::List, item)
            } else {
                item
            };
        }
        match samples(&parameter.name, &parameter.of_type, &spec.values, whole) {
            Ok(samples) => guides[at].samples = samples,
            Err(why) => mistakes.at(&key, why),
        }
    }
    guides
}

/// The values that the parameter `name` may be or hold. It is empty for a collection whose entry
/// gives only a length.
fn samples(
    name: &str,
    of_type: &Type,
    values: &BTreeMap<String, generate::Value>,
    whole: &Interface,
) -> Result<Vec<Value>, String> {
    let mut values = values.clone();
    values.values_mut().for_each(|it| it.count = None);
    let own = values[name].clone();
    if own.min.is_none()
        && own.choices.is_empty()
        && own.patterns.is_empty()
        && own.text.is_none()
        && of_type.is_collection()
    {
        return Ok(Vec::new());
    }
    let generator =
        Generator::new(&Generate { input: vec![format!("{{{name}}}")], values, boundaries: None })
            .map_err(|it| it.1)?;
    let mut dice = Dice::new(text::hash(name.bytes()));
    let mut texts: Vec<String> = (0..SAMPLES_PER_VALUE)
        .map(|_| Ok(generator.input(&mut dice)?.lines().join("\n")))
        .collect::<Result<_, String>>()?;
    // A fault is often at a boundary that the reference names.
    let near = whole
        .constants
        .iter()
        .filter_map(Value::number)
        .flat_map(|it| [it - 1.0, it, it, it + 1.0]);
    let is_within =
        |it: &f64| own.min.zip(own.max).is_some_and(|(min, max)| (min..=max).contains(it));
    let near: Vec<String> =
        near.filter(is_within).map(|it| format!("{it:.*}", usize::from(own.decimals))).collect();
    texts.extend(near.into_iter().cycle().take(SAMPLES_PER_VALUE / 3));
    let has = |kind: fn(&Type) -> bool| of_type.any(&kind);
    let value = |text: &String| {
        let whole =
            text.parse().ok().filter(|_| has(|it| matches!(it, Type::Int { .. }))).map(Value::Int);
        let decimal = text
            .parse()
            .ok()
            .filter(|_| has(|it| matches!(it, Type::Decimal { .. })))
            .map(Value::Decimal);
        let letter = text.parse().ok().filter(|_| has(|it| *it == Type::Char)).map(Value::Char);
        let value = whole
            .or(decimal)
            .or(letter)
            .or(has(|it| *it == Type::Text).then(|| Value::Text(text.clone())));
        value.ok_or_else(|| {
            format!("`{}` is not a value that `{name}` can be or hold", text::clip(text, 40))
        })
    };
    texts.iter().map(value).collect()
}
