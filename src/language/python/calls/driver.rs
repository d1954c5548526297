//! Python's driver imports the student's files, without the top-level code that only tries them
//! out.

use std::collections::BTreeSet;

use super::read::undecorated;
use crate::calls::reading::{self, File, mentions};
use crate::calls::{Calling, Driving, Role};
use crate::error::Result;
use crate::judge::source::syntax::Node;
use crate::language::Language;
use crate::submission::Source;
use crate::text;

const RUNTIME: &str = include_str!("driver.py");
const DEFINITIONS: [&str; 2] = ["function_definition", "class_definition"];
/// A top-level statement that uses one of these names is part of a script, and no definition needs
/// it.
const SCRIPT_NAMES: [&str; 5] = ["input", "stdin", "exit", "quit", "__name__"];

pub fn add(source: &mut Source, driving: &Driving) -> Result<()> {
    let Driving { contract, binding, own, .. } = driving;
    let texts = without_scripts(&source.files, driving)?;
    let (folder, originals) = (text::folder_of(source.main()).to_string(), source.files.clone());
    let bound = binding.callables.iter().flatten().map(|it| &it.definition.file);
    let bound: BTreeSet<&String> =
        bound.chain(binding.classes.values().map(|it| &it.file)).collect();
    let (mut modules, mut files) = (Vec::new(), Vec::new());
    for ((path, text), new) in source.files.iter_mut().zip(texts) {
        *text = new;
        let Some(inside) = path.strip_prefix(&folder) else { continue };
        let (stem, is_bound) =
            (text::file_stem(inside), bound.contains(&*path) || *path == originals[0].0);
        let is_import = |line: &str| line.contains("import ") && line.contains(stem);
        // A file may be named `Lab 4.py`, or after a module of the library's.
        if !path.ends_with(".py")
            || !originals.iter().any(|(other, text)| other != path && text.lines().any(is_import))
        {
            let name = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            *path = format!("{}own_{name}.py", text::folder_of(path));
        }
        let module = path[folder.len()..path.len() - 3].replace('/', ".");
        modules.extend(is_bound.then_some(module));
        files.push(text::file_name(path).to_string());
    }

    let mut driver = format!("{RUNTIME}\n\n");
    driver.extend(modules.iter().map(|module| format!("import {module} as {}\n", alias(module))));
    let modules: Vec<String> = modules.iter().map(|it| alias(it)).collect();
    driver += &format!("serve([{}], {files:?}, [\n", modules.join(", "));
    for (index, asked) in contract.interface.callables.iter().enumerate() {
        let mut callable = asked.clone();
        callable.name = binding.name_of(index, asked).into();
        let own_class =
            asked.class.as_ref().map(|it| binding.classes.get(it).map_or(it, |own| &own.name));
        let found = binding.callables[index].as_ref().filter(|it| it.role == Role::Function);
        callable.class = found.map_or(own_class, |it| it.class.as_ref()).cloned();
        let names: Vec<String> =
            (0..asked.parameters.len()).map(|at| format!("args[{at}]")).collect();
        let results: Vec<usize> =
            (0..names.len()).filter(|&at| asked.parameters[at].is_result).collect();
        let parameters: Vec<&str> = asked.parameters.iter().map(|it| &*it.name).collect();
        let valid =
            driving.valid(index).map(|it| format!("lambda {}: {it}", parameters.join(", ")));
        let needs = match (asked.has_receiver(), &*asked.name) {
            (true, "__str__") => "__str__",
            (true, name) if name.starts_with("__") => "",
            _ if asked.role == Role::Constructor => "",
            _ => &callable.name,
        };
        driver += &format!(
            "    Row({:?}, {needs:?}, {:?}, {}, {}, {results:?}, {:?}),\n",
            callable.class.as_deref().unwrap_or_default(),
            super::Python.call(&callable, &names, own),
            u8::from(asked.has_receiver()),
            u8::from(asked.gives_answer()),
            valid.unwrap_or_default(),
        );
    }
    source.files.insert(0, (format!("{folder}{}.py", Driving::FILE), driver + "])\n"));
    Ok(())
}

fn alias(module: &str) -> String {
    format!("module_{}", module.replace('.', "_"))
}

/// Each file's text, with `pass` for each top-level statement that no definition needs. A call of a
/// function that hangs, or of `input`, would otherwise stop every check. Lines keep their numbers.
fn without_scripts(files: &[(String, String)], driving: &Driving) -> Result<Vec<String>> {
    let parsed = reading::parse(Language::Python, files)?;
    let statements = || parsed.iter().flat_map(File::top_level);
    let definitions = statements().filter(|it| {
        it.kind().contains("import") || DEFINITIONS.contains(&undecorated(*it).kind())
    });
    let mut needed: BTreeSet<String> = definitions.flat_map(globals).collect();
    needed.extend(driving.contract.interface.callables.iter().map(|it| it.name.clone()));
    let texts = files.iter().map(|(path, text)| {
        // A mistake must stay where the build can report it.
        let file =
            parsed.iter().find(|it| it.path == path && !it.syntax.tree.root_node().has_error());
        let mut edits = Vec::new();
        for statement in
            file.into_iter().flat_map(File::top_level).collect::<Vec<_>>().into_iter().rev()
        {
            if !is_needed(statement, &needed, driving) {
                let line_breaks = "\n".repeat(statement.text().matches('\n').count());
                edits.push((statement.bytes(), format!("pass{line_breaks}")));
            } else {
                needed.extend(globals(statement));
            }
        }
        reading::edited(text, edits)
    });
    Ok(texts.collect())
}

/// The names in a statement that are not local variables of a function.
fn globals(statement: Node) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let mut waiting = vec![statement];
    while let Some(node) = waiting.pop() {
        if node.kind() != "function_definition" {
            names.extend(
                (node.kind() == "identifier" && node.role() != "attribute")
                    .then(|| node.text().to_string()),
            );
            waiting.extend(node.children());
            continue;
        }
        let is_variable = |it: &Node| it.kind() == "identifier" && it.role() != "attribute";
        let is_bound = |it: &Node| {
            let is_target =
                |it: Node| it.role() == "left" && !it.parent_kind().ends_with("operator");
            let is_parameter = it.parent_kind().contains("parameter") && it.role() != "value";
            is_parameter
                || is_target(*it)
                || it.parent().is_some_and(|list| list.kind().contains("pattern"))
        };
        let locals: BTreeSet<&str> =
            node.descendants().filter(is_variable).filter(is_bound).map(Node::text).collect();
        let is_global =
            |it: &Node| it.parent_kind() == "global_statement" || !locals.contains(it.text());
        names.extend(
            node.descendants()
                .filter(is_variable)
                .filter(is_global)
                .map(|it| it.text().to_string()),
        );
    }
    names
}

fn is_needed(statement: Node, needed: &BTreeSet<String>, driving: &Driving) -> bool {
    let (own, names) = (driving.own, mentions(statement));
    let defines = |it: Node| DEFINITIONS.contains(&it.kind()) || it.kind().contains("import_");
    let reached =
        own.callables.iter().filter(|it| names.contains(&it.name)).flat_map(|it| own.reach(it));
    let reached: BTreeSet<&str> = reached.chain(names.iter().map(String::as_str)).collect();
    if defines(undecorated(statement)) {
        return true;
    } else if SCRIPT_NAMES.iter().any(|it| reached.contains(it)) {
        return false;
    }
    let is_variable = |name: &str| needed.contains(name) && own.named.contains_key(name);
    statement.descendants().any(|node| {
        let root = |it: Node| {
            it.descendants()
                .find(|it| it.kind() == "identifier")
                .map_or(String::new(), |it| it.text().into())
        };
        match (node.kind(), node.field("left"), node.field("function")) {
            ("assignment" | "augmented_assignment", Some(left), _)
                if left.kind().contains("pattern") =>
            {
                !mentions(left).is_disjoint(needed)
            }
            ("assignment" | "augmented_assignment", Some(left), _) => needed.contains(&root(left)),
            ("call", _, Some(called)) if node.parent_kind() == "expression_statement" => {
                // A helper that fills a table is needed, as `TABLE.append(...)` is.
                let is_asked = |name: &&str| {
                    driving.contract.interface.callables.iter().any(|it| it.name == *name)
                };
                let fills = called.kind() == "identifier"
                    && node.field_text("arguments") == "()"
                    && reached.iter().any(|it| is_variable(it))
                    && !reached.contains("print")
                    && !reached.iter().any(is_asked);
                fills || is_variable(&root(called)) || called.text() == "sys.setrecursionlimit"
            }
            _ => defines(node),
        }
    })
}
