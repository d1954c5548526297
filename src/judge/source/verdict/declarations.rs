//! The rules about what a program must have: files, classes, a package, interfaces and methods.

use std::collections::HashSet;

use super::{Fault, File, Place};
use crate::judge::source::Rules;
use crate::judge::source::facts::{Class, last_part};
use crate::language::Language;
use crate::text::{file_name, file_stem};

pub fn missing_files(rules: &Rules, files: &[(String, String)]) -> Vec<Fault> {
    let names: Vec<&str> = files.iter().map(|(path, _)| file_name(path)).collect();
    let missing = rules.file.iter().filter(|wanted| !names.contains(&wanted.as_str()));
    let fault = |wanted: &String| {
        let others = names.iter().copied().filter(|name| !rules.file.iter().any(|it| it == name));
        let alone = others.clone().next().filter(|_| names.len() == 1);
        let message = match alone.or_else(|| misspelling(wanted, others)) {
            Some(name) => format!("Your file is named {name}. It must be named exactly {wanted}."),
            None => format!("Your program needs a file named exactly {wanted}."),
        };
        Fault::new(format!("has no file named {wanted}"), message)
    };
    missing.map(fault).collect()
}

pub fn faults(rules: &Rules, language: Language, program: &[File]) -> Vec<Fault> {
    let mut faults = Vec::new();
    if language.profile().naming().has_packages {
        let judged = || program.iter().enumerate().filter(|(_, file)| !file.judged.is_empty());
        if rules.class_named_as_file {
            let files = judged().take(if rules.only_in.is_empty() { 1 } else { usize::MAX });
            faults.extend(files.filter_map(|(index, file)| class_unlike_file(index, file)));
        }
        faults.extend(rules.package.as_ref().and_then(|wanted| wrong_package(wanted, judged())));
    }
    for wanted in rules.class.iter().filter(|&name| !rules.implements.contains_key(name)) {
        faults.extend(find_class(wanted, program).err());
    }
    for (class, interface) in &rules.implements {
        faults.extend(check_interface(class, interface, language, program).err());
    }
    let missing = rules.method.iter().filter(|wanted| !has_method(wanted, program));
    faults.extend(missing.map(|wanted| no_method(wanted, program)));
    faults
}

/// The name among `names` that was probably meant to be `wanted`.
fn misspelling<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |name: &str| strsim::osa_distance(&name.to_lowercase(), &wanted.to_lowercase());
    let near = names.filter(|&name| name != wanted && distance(name) <= 2.min(wanted.len() / 3));
    near.min_by_key(|name| distance(name))
}

fn class_unlike_file(index: usize, file: &File) -> Option<Fault> {
    let (name, stem) = (file_name(file.path), file_stem(file.path));
    let mut classes = file.facts.classes.iter().filter(|class| class.top_level);
    if classes.clone().any(|class| class.name == stem) {
        return None;
    }
    let message = format!("A class must have its file's name, but {name} has no class `{stem}`.");
    let place = classes.next().map(|it| Place::new(index, it.place, "not the file's name"));
    Some(Fault::new("the class is not named as its file", message).at(place))
}

fn wrong_package<'a>(
    wanted: &str,
    files: impl Iterator<Item = (usize, &'a File<'a>)>,
) -> Option<Fault> {
    let wrong = files.filter_map(|(index, file)| match &file.facts.package {
        Some(it) => (it.path != wanted).then(|| Place::new(index, it.place, "the wrong package")),
        None => (!wanted.is_empty()).then(|| Place::new(index, 0, "no `package` line")),
    });
    let fault = match wanted {
        "" => Fault::new("has a package line", "Remove the `package` line: this lab uses none."),
        _ => Fault::new(
            format!("is not in package {wanted}"),
            format!("Each file must begin with the line `package {wanted};`."),
        ),
    };
    Some(fault.at(wrong)).filter(|fault| !fault.places.is_empty())
}

fn find_class<'a>(wanted: &str, program: &'a [File]) -> Result<(usize, &'a Class), Fault> {
    let classes = program.iter().enumerate().flat_map(|(index, file)| {
        file.facts.classes.iter().filter(|it| file.judges(it.place)).map(move |it| (index, it))
    });
    classes.clone().find(|(_, class)| class.name == wanted).ok_or_else(|| {
        let near = misspelling(wanted, classes.clone().map(|(_, class)| &*class.name));
        let near = classes.clone().find(|(_, class)| Some(&*class.name) == near);
        let message = format!("Your program needs a class named exactly `{wanted}`.");
        Fault::new(format!("has no class `{wanted}`"), message)
            .at(near.map(|(index, class)| Place::new(index, class.place, "spelled differently")))
    })
}

/// A class with all that it extends or implements, as far as the program shows.
fn lineage<'a>(class: &'a str, program: &'a [File]) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    let mut waiting = vec![class];
    while let Some(class) = waiting.pop() {
        if found.insert(class) {
            let bases = program.iter().flat_map(|file| &file.facts.bases);
            waiting.extend(bases.filter(|(it, _)| it == class).map(|(_, base)| base.as_str()));
        }
    }
    found
}

fn check_interface(
    class: &str,
    interface: &str,
    language: Language,
    program: &[File],
) -> Result<(), Fault> {
    let (index, declared) = find_class(class, program)?;
    if lineage(class, program).contains(last_part(&interface.replace("::", "."))) {
        return Ok(());
    }
    let how = language.profile().how_to_implement(class, interface);
    let message = format!("`{class}` must implement `{interface}`: {how}.");
    let place = Place::new(index, declared.place, format!("does not implement `{interface}`"));
    Err(Fault::new(format!("`{class}` does not implement `{interface}`"), message).at([place]))
}

/// The class and the name in `Class.name` or `name`.
fn class_and_name(wanted: &str) -> (Option<String>, String) {
    let path = wanted.replace("::", ".");
    path.rsplit_once('.').map_or((None, path.clone()), |(a, b)| (Some(a.into()), b.into()))
}

/// The names of the methods that this class has, or of all methods and functions.
fn method_names<'a>(class: Option<&str>, program: &'a [File]) -> Vec<&'a str> {
    let classes = class.map(|class| lineage(class, program));
    (program.iter())
        .flat_map(|file| file.facts.functions.iter().filter(|it| file.judges(it.bytes.start)))
        .filter(|function| {
            let class = function.class.as_deref().unwrap_or_default();
            classes.as_ref().is_none_or(|classes| classes.contains(class))
        })
        .map(|function| &*function.name)
        .collect()
}

fn has_method(wanted: &str, program: &[File]) -> bool {
    let (class, name) = class_and_name(wanted);
    method_names(class.as_deref(), program).contains(&&*name)
}

pub fn no_method(wanted: &str, program: &[File]) -> Fault {
    let (class, name) = class_and_name(wanted);
    let mut message = match &class {
        Some(class) => format!("`{class}` needs a method named exactly `{name}`."),
        None => format!("Your program needs a method or function named exactly `{name}`."),
    };
    if let Some(near) = misspelling(&name, method_names(class.as_deref(), program).into_iter()) {
        message += &format!(" Yours is spelled `{near}`.");
    }
    Fault::new(format!("has no method `{wanted}`"), message)
}
