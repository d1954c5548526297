//! Steps and values as code in the student's language.

use std::collections::BTreeMap;

use super::names::Binding;
use super::{Callable, Contract, Local, Parameter, Passing, Role, Step, Type, Value};
use crate::text;

/// This many calls in a row that are the same are shown as a loop.
const MIN_REPEATS: usize = 4;
const MAX_VALUE_CHARACTERS: usize = 300;
/// A variable that is named after its class must not be one of the five languages' words.
const RESERVED: &str = "box case char class default double enum float for import in int let list long \
    loop match mod move new package ref set short static str struct switch this try type union use";

/// Writes the lines of one trial.
pub struct Listing<'a> {
    contract: &'a Contract,
    binding: Option<&'a Binding>,
    variables: BTreeMap<usize, String>,
    taken: Vec<String>,
    pub lines: Vec<String>,
}

/// The last call of a listing.
pub struct Shown {
    pub call: String,
    /// For each parameter that `is_result`, its variable and its type.
    pub results: Vec<(String, Type)>,
}

/// A text between two `quote`s, with the escapes that the five languages share.
pub fn quoted(text: &str, quote: char) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '\n' => "\\n".into(),
        '\t' => "\\t".into(),
        '\r' => "\\r".into(),
        '\0' => "\\0".into(),
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        _ => letter.to_string(),
    });
    format!("{quote}{}{quote}", escaped.collect::<String>())
}

/// How most of the languages write what has no parts.
pub fn plain_literal(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Decimal(number) => format!("{number:?}"),
        Value::Char(letter) => quoted(&letter.to_string(), '\''),
        Value::Text(text) => quoted(text, '"'),
        Value::Variant(text, _) | Value::Other(text) | Value::Function(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A map's keys and values, which alternate among its parts, in pairs.
pub fn pairs(parts: &[String], pair: impl Fn(&str, &str) -> String) -> String {
    parts.chunks_exact(2).map(|it| pair(&it[0], &it[1])).collect::<Vec<_>>().join(", ")
}

impl<'a> Listing<'a> {
    /// With a binding, it uses the student's names, so that the lines run as they are.
    pub fn new(contract: &'a Contract, binding: Option<&'a Binding>) -> Listing<'a> {
        Listing {
            contract,
            binding,
            variables: BTreeMap::new(),
            taken: Vec::new(),
            lines: Vec::new(),
        }
    }

    /// Adds a statement for each step.
    pub fn add_all(&mut self, steps: &[Step]) {
        for alike in steps.chunk_by(|a, b| a == b && a.slot.is_none()) {
            let is_loop = alike.len() >= MIN_REPEATS;
            for step in &alike[..if is_loop { 1 } else { alike.len() }] {
                let call = self.call(step).call;
                let line = self.statement(step, &call);
                self.lines.push(if is_loop {
                    self.contract.calling().repeat(alike.len(), &line)
                } else {
                    line
                });
            }
        }
    }

    pub fn statement(&mut self, step: &Step, call: &str) -> String {
        let (callable, calling) = (self.renamed(step.callable), self.contract.calling());
        match step.slot.zip(callable.makes()) {
            Some((slot, _)) if self.variables.contains_key(&slot) => {
                calling.statement(&format!("{} = {call}", self.variables[&slot]))
            }
            Some((slot, class)) => {
                let name = self.fresh(class);
                self.variables.insert(slot, name.clone());
                let local = Local {
                    name: &name,
                    of_type: &callable.returns,
                    written: "",
                    expression: call,
                };
                self.in_own_names(calling.declare(&local, &self.contract.interface))
            }
            None => calling.statement(call),
        }
    }

    /// Adds the variables that the call needs, but not the call.
    pub fn call(&mut self, step: &Step) -> Shown {
        let (callable, calling) = (self.renamed(step.callable), self.contract.calling());
        let (mut args, mut results) = (Vec::new(), Vec::new());
        for (parameter, value) in callable.parameters.iter().zip(&step.args) {
            let Parameter { name, of_type, written, passing, is_result, .. } = parameter;
            let mut arg = self.literal(value, of_type, written);
            let is_kept =
                *is_result || *passing == Passing::Address || calling.needs_variable(parameter);
            if is_kept && !matches!(value, Value::Handle(_) | Value::Null) {
                let name = self.fresh(name);
                let local = Local { name: &name, of_type, written, expression: &arg };
                self.lines.push(calling.declare(&local, &self.contract.interface));
                arg = name;
            }
            results.extend(is_result.then(|| (arg.clone(), of_type.clone())));
            args.push(arg);
        }
        Shown {
            call: self.in_own_names(calling.call(&callable, &args, &self.contract.interface)),
            results,
        }
    }

    fn renamed(&self, index: usize) -> Callable {
        let mut callable = self.contract.interface.callables[index].clone();
        if let Some(own) = self.binding.and_then(|it| it.callables[index].as_ref()) {
            callable.name = own.name.clone();
            if callable.role == Role::Function {
                callable.class = own.class.clone();
            }
        }
        callable
    }

    /// Puts the student's name for a class in place of the task's. That name starts the code, or
    /// follows `new` or `struct`.
    fn in_own_names(&self, code: String) -> String {
        let mut classes = self.binding.into_iter().flat_map(|it| &it.classes);
        let start =
            ["new ", "struct "].iter().find(|it| code.starts_with(**it)).map_or(0, |it| it.len());
        let (before, rest) = code.split_at(start);
        let (word, after) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0));
        classes
            .find(|(asked, _)| *asked == word)
            .map_or(code.clone(), |(_, own)| format!("{before}{}{after}", own.name))
    }

    /// An unused name for a variable, made from the name of a class or a parameter: `BankAccount`
    /// gives `account`, and then `account2`.
    fn fresh(&mut self, like: &str) -> String {
        let capital =
            like.rfind(char::is_uppercase).filter(|_| like.starts_with(char::is_uppercase));
        let stem = capital.map_or(like.into(), |at| like[at..].to_lowercase());
        let is_free = |name: &String| {
            let interface = &self.contract.interface;
            !self.taken.contains(name)
                && !RESERVED.split_whitespace().any(|word| word == name)
                && interface.class(name).is_none()
                && !interface.callables.iter().any(|it| it.name == *name && it.class.is_none())
        };
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let name = [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.taken.push(name.clone());
        name
    }

    fn literal(&self, value: &Value, of_type: &Type, written: &str) -> String {
        if let Value::Handle(slot) = value {
            return self.variables.get(slot).cloned().unwrap_or_default();
        } else if let Type::Either(choices) = of_type
            && let Some(choice) = choices.iter().find(|it| super::shape::fits(value, it))
        {
            return self.literal(value, choice, written);
        }
        let (types, open) = (of_type.parts(), Type::Unknown(String::new()));
        let type_at = |at: usize| match value {
            Value::Variant(name, _) if name == "Err" => types.last().copied(),
            _ => types.get(at % types.len().max(1)).copied(),
        };
        let parts = value.parts().into_iter().enumerate();
        let parts: Vec<String> =
            parts.map(|(at, it)| self.literal(it, type_at(at).unwrap_or(&open), "")).collect();
        self.contract.calling().literal(value, &parts, of_type, written)
    }

    /// A value that came back, briefly and not as code.
    pub fn described(&self, value: &Value) -> String {
        text::clip(&self.in_full(value), MAX_VALUE_CHARACTERS)
    }

    fn in_full(&self, value: &Value) -> String {
        let (calling, open) = (self.contract.calling(), Type::Unknown(String::new()));
        let mut parts: Vec<String> = value.parts().into_iter().map(|it| self.in_full(it)).collect();
        match value {
            Value::Record(name, fields) if fields.is_empty() => format!("a {name}"),
            Value::Record(name, fields) => {
                let callables = &self.contract.interface.callables;
                let mut named: Vec<String> = fields
                    .iter()
                    .zip(parts)
                    .map(|((field, _), part)| {
                        let getter =
                            field.parse().ok().and_then(|index: usize| callables.get(index));
                        format!("{}: {part}", getter.map_or(field, |it| &it.name))
                    })
                    .collect();
                // A getter and its override are asked separately, and give the same.
                let mut seen = std::collections::BTreeSet::new();
                named.retain(|it| seen.insert(it.clone()));
                format!("{name} {{{}}}", named.join(", "))
            }
            Value::Map(entries) => {
                let mut order: Vec<usize> = (0..entries.len()).collect();
                order.sort_by(|&a, &b| entries[a].0.order(&entries[b].0));
                let parts: Vec<String> =
                    order.iter().flat_map(|at| parts[2 * at..][..2].to_vec()).collect();
                format!("{{{}}}", pairs(&parts, |key, value| format!("{key}: {value}")))
            }
            Value::Items(super::Shape::Set, items) if items.is_empty() => "an empty set".into(),
            Value::Items(super::Shape::Set, _) => {
                parts.sort();
                format!("{{{}}}", parts.join(", "))
            }
            Value::Items(super::Shape::Array | super::Shape::List, _) => {
                format!("[{}]", parts.join(", "))
            }
            Value::Text(_) => plain_literal(value),
            _ => calling.literal(value, &parts, &open, ""),
        }
    }
}
