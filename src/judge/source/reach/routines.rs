//! All that a student can put code in and use by name: functions, constructors, macros, and
//! variables that hold a lambda. The five grammars do not clash on the node kinds named here.

use std::collections::HashMap;
use std::ops::Range;

use super::File;
use crate::judge::source::facts::Function;
use crate::judge::source::syntax::Node;

/// Every language's constructors go by Python's name for them.
pub const CONSTRUCTOR: &str = "__init__";

const LAMBDAS: [&str; 4] =
    ["lambda", "lambda_expression", "closure_expression", "method_reference"];

pub struct Routine {
    pub file: usize,
    pub bytes: Range<usize>,
    pub(super) name: String,
    pub(super) class: Option<String>,
    pub(super) parameters: Option<usize>,
    /// For a nested function: the bytes of the enclosing one, outside which it cannot be called.
    pub(super) scope: Option<Range<usize>>,
}

impl Routine {
    /// As a student would name it.
    pub fn title(&self) -> &str {
        self.class.as_deref().filter(|_| self.name == CONSTRUCTOR).unwrap_or(&self.name)
    }
}

pub(super) fn of(index: usize, file: &File) -> Vec<Routine> {
    let decorated = file.nodes.iter().filter(|node| node.kind() == "decorated_definition");
    let decorated: HashMap<usize, usize> =
        decorated.filter_map(|it| Some((it.field("definition")?.start(), it.start()))).collect();
    let function = |Function { name, class, parameters, bytes, .. }: &Function| Routine {
        file: index,
        bytes: *decorated.get(&bytes.start).unwrap_or(&bytes.start)..bytes.end,
        name: if class.as_ref() == Some(name) { CONSTRUCTOR.into() } else { name.clone() },
        class: class.clone(),
        parameters: *parameters,
        scope: None,
    };
    let mut routines: Vec<Routine> = file.facts.functions.iter().map(function).collect();
    routines.extend(file.nodes.iter().filter_map(|&node| other_routine(index, node)));
    routines.sort_by_key(|routine| routine.bytes.start);
    routines.dedup_by(|later, first| later.bytes == first.bytes);

    let mut open: Vec<Range<usize>> = Vec::new();
    for routine in &mut routines {
        while open.pop_if(|outer| outer.end <= routine.bytes.start).is_some() {}
        routine.scope = open.last().cloned();
        open.push(routine.bytes.clone());
    }
    routines
}

fn other_routine(file: usize, node: Node) -> Option<Routine> {
    let routine = |name: String, whole: Node| Routine {
        file,
        bytes: whole.bytes(),
        name,
        class: None,
        parameters: None,
        scope: None,
    };
    let name = || node.field_text("name").to_string();
    match node.kind() {
        "preproc_def" | "preproc_function_def" => Some(routine(name(), node)),
        "macro_definition" => Some(routine(name() + "!", node)),
        "constructor_declaration" | "compact_constructor_declaration" => {
            let list = node.field("parameters").filter(|it| it.child("spread_parameter").is_none());
            let parameters = list.map(|list| list.named_children().count());
            Some(Routine { class: Some(name()), parameters, ..routine(CONSTRUCTOR.into(), node) })
        }
        kind if LAMBDAS.contains(&kind) => {
            let holder = node.parent()?;
            let variable = match holder.kind() {
                "assignment" => holder.field("left"),
                "init_declarator" => holder.field("declarator"),
                "variable_declarator" | "const_item" | "static_item" => holder.field("name"),
                _ => None,
            };
            Some(routine(variable?.text().into(), holder))
        }
        _ => None,
    }
}
