//! Rust's driver is a module at the end of the student's file, with a line for each callable.

use std::collections::BTreeMap;

use super::borrowed;
use crate::calls::names::bind;
use crate::calls::reading;
use crate::calls::{
    Callable, Contract, Driving, FUNCTIONS, Function, Parameter, Passing, Role, Type,
};
use crate::error::Result;
use crate::language::Language;
use crate::submission::Source;
use crate::text;

const RUNTIME: &str = include_str!("runtime.rs.txt");

pub fn add(source: &mut Source, driving: &Driving) -> Result<()> {
    // A library's functions are reached from its own root, and not from the program that uses it.
    let defines = |path: &str| {
        driving.binding.callables.iter().flatten().any(|it| it.definition.file == path)
    };
    let declares_module = |text: &str| {
        text.lines()
            .any(|line| line.trim_start_matches("pub ").starts_with("mod ") && line.ends_with(';'))
    };
    let is_root = |(path, text): &(String, String)| defines(path) || declares_module(text);
    let rank = |file: &(String, String)| {
        (is_root(file), text::file_name(&file.0) == "lib.rs", declares_module(&file.1))
    };
    let root = (0..source.files.len()).rev().max_by_key(|&at| rank(&source.files[at])).unwrap_or(0);
    source.files.swap(0, root);
    let mut edits = Vec::new();
    for file in reading::parse(Language::Rust, &source.files[..1])? {
        let mains = file
            .top_level()
            .filter(|it| it.kind() == "function_item")
            .filter_map(|it| it.field("name"));
        edits.extend(
            mains
                .filter(|it| it.text() == "main")
                .map(|it| (it.bytes(), "labcheck_own_main".into())),
        );
    }
    let (path, own) = &mut source.files[0];
    *own = format!("{}\n{}", reading::edited(own, edits), text_of(driving, path, "super"));
    Ok(())
}

/// The driver of a starter. It is a program of its own, with the student's file as a module, since
/// Cargo builds that file as it is.
pub fn for_cargo(contract: &Contract, path: &str) -> String {
    let (own, binding) = (&contract.whole, &bind(contract, &contract.whole));
    let driving = Driving { contract, own, binding, is_reference: false, is_strict: false };
    let files = own.callables.iter().map(|it| &it.definition.file);
    let root =
        { files }.find(|it| text::file_name(it) == text::file_name(path)).map_or("", |it| it);
    let driver = text_of(&driving, root, "super::student");
    format!("#[allow(dead_code)]\n#[path = {path:?}]\nmod student;\n\n{driver}")
}

/// The driver with its `main`. `root` is the file whose items are in the module `module`.
fn text_of(driving: &Driving, root: &str, module: &str) -> String {
    let Driving { contract, binding, .. } = driving;
    let paths = Paths { driving, root, module };
    let mut types = BTreeMap::new();
    let callables = contract.interface.callables.iter().enumerate();
    let is_there = |(index, it): &(usize, &Callable)| {
        // What is derived, such as `clone`, has no declaration to find.
        let is_derived = it.class.as_ref().is_some_and(|it| binding.classes.contains_key(it))
            && !it.signature.starts_with("pub");
        !binding.misfits.contains_key(index) && (binding.callables[*index].is_some() || is_derived)
    };
    let callables: Vec<(usize, &Callable)> = callables.filter(is_there).collect();
    let mut waiting: Vec<&Type> = callables
        .iter()
        .flat_map(|(_, it)| it.parameters.iter().map(|it| &it.of_type).chain([&it.returns]))
        .collect();
    while let Some(of_type) = waiting.pop() {
        if let Type::Enum(name, _) | Type::Record(name, _) | Type::Object(name) = of_type {
            types.insert(name, of_type);
        }
        waiting.extend(of_type.parts());
    }
    types.retain(|name, _| binding.classes.contains_key(*name) || name.starts_with("std::"));
    let transfers: String = types.values().map(|it| paths.transfer(it, &callables)).collect();
    let arms = callables.iter().map(|(index, it)| {
        format!("{index} => {{ {} }}{}", paths.call(*index, it), Driving::mark(*index))
    });
    let name = Driving::FILE;
    format!(
        "fn main() {{ {name}::serve() }}\n#[allow(warnings, clippy::all)]\n\
         mod {name} {{\nuse {module}::*;\n{RUNTIME}{transfers}\
         fn call(index: usize, wire: &mut Wire) -> Option<()> {{ match index {{\n\
         {}_ => wire.reply += \"missing\",\n}} Some(()) }}\n}}\n",
        arms.collect::<String>()
    )
}

#[derive(Clone, Copy)]
struct Paths<'a> {
    driving: &'a Driving<'a>,
    root: &'a str,
    module: &'a str,
}

impl Paths<'_> {
    fn of(self, file: &str, scope: &str, name: &str) -> String {
        let inside = file
            .strip_prefix(text::folder_of(self.root))
            .unwrap_or(file)
            .trim_end_matches(".rs")
            .trim_end_matches("/mod");
        let modules = if file == self.root {
            String::new()
        } else {
            format!("{}::", inside.replace('/', "::"))
        };
        format!("{}::{modules}{scope}{name}", self.module)
    }

    fn class(self, name: &str) -> String {
        let arguments = self.driving.contract.interface.class(name).map_or("", |it| &it.arguments);
        let arguments = if arguments.is_empty() { String::new() } else { format!("::{arguments}") };
        self.driving
            .binding
            .classes
            .get(name)
            .map_or(name.into(), |it| self.of(&it.file, &it.scope, &it.name) + &arguments)
    }

    /// How a type of the program's own is read and written.
    fn transfer(self, of_type: &Type, callables: &[(usize, &Callable)]) -> String {
        let (own, get, put) = match of_type {
            Type::Enum(name, constants) => {
                let own = self.class(name);
                let gets: String =
                    constants.iter().map(|it| format!("\"{it}\" => {own}::{it}, ")).collect();
                let puts: String =
                    constants.iter().map(|it| format!("{own}::{it} => \" v{it} n\", ")).collect();
                let get = format!(
                    "let name = wire.text(); wire.word(); Some(match &*name {{ {gets}_ => return None }})"
                );
                (own, get, format!("wire.reply += match self {{ {puts}_ => \" xanother\" }};"))
            }
            Type::Record(name, fields) => {
                let own = self.class(name);
                let gets: String = fields
                    .iter()
                    .map(|(it, _)| format!("{it}: {{ wire.word(); Get::get(wire)? }}, "))
                    .collect();
                let puts: String = fields
                    .iter()
                    .map(|(it, _)| format!("wire.reply += \" s{it}\"; self.{it}.put(wire); "))
                    .collect();
                let get = format!("wire.word(); wire.word(); Some({own} {{ {gets}}})");
                (own, get, format!("wire.reply += \" r{} s{name}\"; {puts}", fields.len()))
            }
            _ => {
                let name = of_type.class().unwrap_or_default();
                let is_getter = |(_, it): &&(usize, &Callable)| match &it.parameters[..] {
                    [only] => {
                        it.role == Role::Method
                            && only.passing == Passing::Shared
                            && only.of_type == *of_type
                    }
                    _ => false,
                };
                let getters = callables.iter().filter(is_getter).map(|(index, it)| {
                    let name = self.driving.binding.name_of(*index, it);
                    format!("({index}, &|wire| self.{name}().put(wire)),{}", Driving::mark(*index))
                });
                let put =
                    format!("wire.describe(\"{name}\", &[\n{}]);", getters.collect::<String>());
                let get = "let object = wire.object::<Self>()?; \
                    let taken = object.try_borrow_mut().ok()?.take(); taken";
                (self.class(name), get.into(), put)
            }
        };
        format!(
            "impl Get for {own} {{ fn get(wire: &mut Wire) -> Option<Self> {{ {get} }} }}\n\
             impl Put for {own} {{ fn put(&self, wire: &mut Wire) {{ {put} }} }}\n"
        )
    }

    /// The statements that make a parameter's variable, and the argument that passes it.
    fn argument(self, at: usize, it: &Parameter) -> (String, String) {
        let name = format!("argument{at}");
        match (&it.of_type, it.passing) {
            (Type::Object(class), Passing::Shared | Passing::Mutable) => {
                let (borrow, view) = if it.passing == Passing::Shared {
                    ("try_borrow", "as_ref")
                } else {
                    ("try_borrow_mut", "as_mut")
                };
                let object = format!("let {name} = wire.object::<{}>()?; ", self.class(class));
                (
                    format!(
                        "{object}let mut {name} = {name}.{borrow}().ok()?; let {name} = {name}.{view}()?; "
                    ),
                    name,
                )
            }
            (Type::Function(..), _) => {
                let fitting = FUNCTIONS.iter().filter(|function| function.fits(&it.of_type));
                let arms: String = fitting
                    .map(|it| {
                        let names = Function::parameters(it.body);
                        let copies: String = names
                            .split(", ")
                            .map(|it| format!("let {it} = {it}.clone(); "))
                            .collect();
                        format!("\"{0}\" => |{names}| {{ {copies}{0} }}, ", it.body)
                    })
                    .collect();
                let pointer = &it.written[it.written.find('(').unwrap_or(0)..];
                (
                    format!(
                        "let mut {name}: fn{pointer} = match &*wire.text() {{ {arms}_ => return None }}; "
                    ),
                    borrowed(it, &name),
                )
            }
            _ => {
                let classes: BTreeMap<&str, String> = self
                    .driving
                    .binding
                    .classes
                    .iter()
                    .map(|(asked, it)| (&**asked, self.of(&it.file, &it.scope, &it.name)))
                    .collect();
                let written = reading::replace_words(&it.written, |word| {
                    classes.get(word).map(String::as_str)
                });
                (format!("let mut {name}: {written} = Get::get(wire)?; "), borrowed(it, &name))
            }
        }
    }

    fn call(self, index: usize, asked: &Callable) -> String {
        let own = self.driving.binding.callables[index].as_ref().unwrap_or(asked);
        // A student may take a `&String` for a `&str`, or borrow what the reference takes.
        let parameters = asked.parameters.iter().enumerate().map(|(at, it)| {
            let theirs = own.parameters.get(at).filter(|own| {
                own.of_type == it.of_type && (!it.is_result || own.passing != Passing::Value)
            });
            theirs
                .filter(|own| !own.of_type.has_object() || own.passing != Passing::Value)
                .unwrap_or(it)
        });
        let (mut code, args): (String, Vec<String>) =
            parameters.enumerate().map(|(at, it)| self.argument(at, it)).unzip();
        if let Some(valid) = self.driving.valid(index) {
            let named = asked.parameters.iter().enumerate().filter(|(_, it)| it.name != "self");
            let is_copied = |it: &Parameter| {
                it.passing == Passing::Value
                    && it.of_type.parts().is_empty()
                    && it.of_type != Type::Text
                    && !it.of_type.has_object()
            };
            let names: String = named
                .map(|(at, it)| {
                    format!(
                        "let {} = {}argument{at}; ",
                        it.name,
                        if is_copied(it) { "" } else { "&" }
                    )
                })
                .collect();
            code += &format!(
                "if !{{ {names}{} }} {{ return None; }} ",
                reading::replace_words(&valid, |word| (word == "self").then_some("argument0"))
            );
        }
        let callee = match (&asked.class, &own.class) {
            (Some(class), Some(_)) => format!("{}::{}", self.class(class), own.name),
            _ => self.of(&own.definition.file, &own.scope, &own.name),
        };
        code += &match asked.role {
            Role::Method if args[0].starts_with('&') => {
                format!("let result = argument0.{}({}); ", own.name, args[1..].join(", "))
            }
            Role::Method => {
                format!("let result = {}.{}({}); ", args[0], own.name, args[1..].join(", "))
            }
            _ => format!("let result = {callee}({}); ", args.join(", ")),
        };
        let is_silent = !asked.gives_answer();
        code += if is_silent {
            "wire.reply += \"returned n\"; "
        } else {
            "wire.reply += \"returned\"; result.put(wire); "
        };
        let is_owned = asked.makes().is_some()
            && !asked.signature.rsplit("->").next().unwrap_or_default().contains('&');
        code += match asked.returns {
            Type::Object(_) if is_owned => "wire.keep(Some(result)); ",
            Type::Option(_) if is_owned => "wire.keep(result); ",
            Type::Result(..) if is_owned => "wire.keep(result.ok()); ",
            _ => "",
        };
        let results = asked.parameters.iter().enumerate().filter(|(_, it)| it.is_result);
        code + &results.map(|(at, _)| format!("argument{at}.put(wire); ")).collect::<String>()
    }
}
