//! A skeleton for an exercise that only suites mark: the reference's signatures that they use.

use std::collections::BTreeSet;

use crate::calls::{Contract, Definition, Role};
use crate::error::Result;
use crate::grading::lab_source;
use crate::lab::Exercise;
use crate::language::Language;
use crate::submission::Scanned;

/// It is empty if there is no reference in this language.
pub fn of(exercise: &Exercise, language: Language) -> Result<Vec<(String, String)>> {
    let name = exercise.spec.reference.as_ref().filter(|name| !name.starts_with("builtin:"));
    let source = name.map(|name| lab_source(exercise, "reference", name)).transpose()?;
    let source = source.filter(|source| source.language == language);
    let Some((source, calling)) = source.zip(language.profile().calling()) else {
        return Ok(Vec::new());
    };
    let suites = exercise.checks.iter().filter_map(|check| check.suite());
    let files: BTreeSet<&String> = suites.map(|suite| &suite.file).collect();
    let scan = |path: &String| Scanned::new(path, exercise.text(path).as_bytes()).mentions;
    let used: BTreeSet<String> = files.into_iter().flat_map(scan).collect();

    let whole = calling.read(&source.files)?;
    let mut interface = whole.clone();
    // A private overload has a name that the tests use, and would be a hint.
    let is_private = |it: &Definition| {
        let file = source.files.iter().find(|(path, _)| *path == it.file);
        let head = file.and_then(|(_, text)| text.get(it.bytes.start..it.body.start));
        head.is_some_and(|head| head.split_whitespace().any(|word| word == "private"))
    };
    // A signature may name a class that no test does.
    let mut classes = used.clone();
    loop {
        let is_asked =
            |class: &Option<String>| class.as_ref().is_none_or(|it| classes.contains(it));
        interface.callables = whole.callables.clone();
        interface.callables.retain(|it| {
            // An operator or an interface's method is called without being named.
            let is_implied = it.role == Role::Constructor || it.has_receiver();
            is_asked(&it.class)
                && !is_private(&it.definition)
                && (used.contains(&it.name) || is_implied && it.definition.is_public)
        });
        let signatures = interface.callables.iter().map(|it| it.signature.as_bytes());
        let named = signatures.flat_map(|it| Scanned::new(source.main(), it).mentions);
        let parents = whole.classes.iter().filter(|it| classes.contains(&it.name));
        let more: Vec<String> = named.chain(parents.flat_map(|it| it.parents.clone())).collect();
        if more.iter().all(|name| classes.contains(name)) {
            break;
        }
        classes.extend(more);
    }
    interface.classes.retain(|class| classes.contains(&class.name));
    let contract = Contract {
        language,
        interface,
        whole,
        guides: Vec::new(),
        examples: Vec::new(),
        valid: Vec::new(),
        recording: None,
    };
    crate::author::calls::skeleton(exercise, &contract)
}
