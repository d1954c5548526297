//! Reads Rust's functions, types and `impl` blocks.

use std::collections::BTreeMap;

use crate::calls::reading::{self, File, Idioms, MAX_NESTING, head_and_arguments, split_outside};
use crate::calls::{Callable, Class, Contract, Interface, Parameter, Passing, Role, Shape, Type};
use crate::error::Result;
use crate::judge::source::syntax::Node;
use crate::language::Language;

const PANICS: [&str; 4] = ["panic", "assert", "assert_eq", "assert_ne"];
const IDIOMS: Idioms = Idioms {
    printers: &["println", "print"],
    is_throw: |node| {
        node.kind() == "macro_invocation" && PANICS.contains(&node.field_text("macro"))
    },
};

/// The types that the program declares, by their names.
struct Types(BTreeMap<String, Type>);

pub fn read(files: &[(String, String)]) -> Result<Interface> {
    let files = reading::parse(Language::Rust, files)?;
    let (mut types, mut interface) = (Types(BTreeMap::new()), Interface::default());
    // Twice, since a field's type may be declared after its struct.
    for node in files.iter().chain(&files).flat_map(items) {
        let declared = types.declared(node, &files);
        types.0.extend(declared.map(|it| (node.field_text("name").into(), it)));
    }
    for file in &files {
        for node in items(file) {
            let name = node.field_text("name");
            match node.kind() {
                "function_item" => interface.callables.extend(types.function(file, node)),
                "static_item" => interface.has_state = true,
                "struct_item" | "enum_item" => {
                    let arguments = vec!["i32"; variables(node).len()].join(", ");
                    let arguments =
                        if arguments.is_empty() { arguments } else { format!("<{arguments}>") };
                    let (name, scope, file) = (name.into(), modules(node), file.path.into());
                    interface.classes.push(Class {
                        name,
                        scope,
                        arguments,
                        file,
                        parents: Vec::new(),
                    });
                }
                _ => {}
            }
        }
    }
    reading::finish(&mut interface, &files, &IDIOMS);
    interface.throws.iter_mut().for_each(|it| it.mentions.extend([PANICS[0].to_string()]));
    Ok(interface)
}

/// The file's items, apart from those inside a function, a trait or a module of tests.
fn items<'a>(file: &'a File) -> impl Iterator<Item = Node<'a>> {
    let is_of_tests = |it: Node| {
        it.previous().is_some_and(|it| it.kind() == "attribute_item" && it.text().contains("test"))
    };
    let items = file
        .nodes_outside("block")
        .filter(|it| it.kind().ends_with("_item") && it.inside(&["trait_item"]).is_none());
    items.filter(move |it| !is_of_tests(*it) && !it.ancestors().any(is_of_tests))
}

fn modules(node: Node) -> String {
    let around = node.ancestors().filter(|it| it.kind() == "mod_item");
    around.fold(String::new(), |inner, module| format!("{}::{inner}", module.field_text("name")))
}

/// Each type variable, with what it is tried as: the closure that bounds it, or else `i32`.
fn variables<'a>(node: Node<'a>) -> Vec<(&'a str, &'a str)> {
    let declared = || node.field("type_parameters").into_iter().flat_map(Node::named_children);
    let bounds =
        declared().chain(node.child("where_clause").into_iter().flat_map(Node::named_children));
    let bounds: Vec<(&str, &str)> = bounds.filter_map(|it| it.text().split_once(':')).collect();
    let names = declared()
        .map(|it| it.text().split(':').next().unwrap_or_default().trim())
        .filter(|it| !it.starts_with('\''));
    let closure =
        |name| bounds.iter().find(|it| it.0.trim() == name && it.1.trim().starts_with("Fn"));
    names.map(|name| (name, closure(name).map_or("i32", |it| it.1.trim()))).collect()
}

/// A type without its lifetimes, with what its variables and `Self` stand for.
fn concrete(text: &str, place: Node) -> String {
    let around = [place].into_iter().chain(place.ancestors());
    let mut meanings: Vec<(&str, &str)> = around.flat_map(variables).collect();
    meanings.extend(place.inside(&["impl_item"]).map(|it| ("Self", it.field_text("type"))));
    let meant = |text: &str| {
        reading::replace_words(text, |word| meanings.iter().find(|it| it.0 == word).map(|it| it.1))
    };
    let lifetime = regex_lite::Regex::new(r"'\w+,? ?").expect("a valid pattern");
    meant(&meant(&lifetime.replace_all(&reading::on_one_line(text), "")))
}

impl Types {
    /// A struct is compared by its fields if they are all public and nothing makes it.
    fn declared(&self, node: Node, files: &[File]) -> Option<Type> {
        let name = node.field_text("name").to_string();
        let members: Vec<Node> = node
            .field("body")
            .into_iter()
            .flat_map(Node::named_children)
            .filter(|it| it.kind() != "attribute_item")
            .collect();
        match node.kind() {
            "type_item" => Some(self.of(node.field_text("type"), 0)),
            "enum_item" if members.iter().all(|it| it.field("body").is_none()) => Some(Type::Enum(
                name,
                members.iter().map(|it| it.field_text("name").into()).collect(),
            )),
            "struct_item" => {
                let is_maker = |it: Node| {
                    it.field_text("name") == "new"
                        && it.inside(&["impl_item"]).is_some_and(|it| {
                            head_and_arguments(it.field_text("type"), '<').0 == name
                        })
                };
                let is_open = |it: &Node| {
                    it.kind() == "field_declaration" && it.child("visibility_modifier").is_some()
                };
                let fields = members.iter().map(|it| {
                    (
                        it.field_text("name").into(),
                        self.of(&concrete(it.field_text("type"), node), 0),
                    )
                });
                let is_record = members.iter().all(is_open)
                    && !members.is_empty()
                    && !files.iter().flat_map(items).any(is_maker);
                Some(if is_record {
                    Type::Record(name, fields.collect())
                } else {
                    Type::Object(name)
                })
            }
            _ => None,
        }
    }

    fn function(&self, file: &File, node: Node) -> Option<Callable> {
        let (block, list) = (node.inside(&["impl_item"]), node.field("parameters")?);
        let own_type = block.map(|it| concrete(it.field_text("type"), node));
        let implemented =
            block.and_then(|it| it.field("trait")).map(|it| head_and_arguments(it.text(), '<').0);
        let describes = implemented == Some("Display");
        let name = if describes { "to_string" } else { node.field_text("name") };
        let is_called = implemented
            .is_some_and(|it| !["Debug", "Drop", "Hash", "Iterator", "From"].contains(&it));
        let mut returns = self.of(&concrete(node.field_text("return_type"), node), 0);
        let listed = list.named_children().filter(|it| it.kind().ends_with("parameter"));
        let mut parameters: Vec<Parameter> = listed
            .map(|it| {
                let (name, written) = match it.kind() {
                    "self_parameter" => {
                        ("self", it.text().trim_start_matches("mut ").replace("self", "Self"))
                    }
                    _ => (it.field_text("pattern"), it.field_text("type").into()),
                };
                self.parameter(name, &concrete(&written, node), returns == Type::Nothing)
            })
            .collect();
        if describes {
            parameters.truncate(1);
            returns = Type::Text;
        }
        let role = match list.child("self_parameter") {
            Some(_) => Role::Method,
            None if name == "new" && block.is_some() => Role::Constructor,
            None => Role::Function,
        };
        Some(Callable {
            class: own_type.map(|it| head_and_arguments(&it, '<').0.into()),
            scope: modules(node),
            role,
            parameters,
            returns,
            describes,
            ..file.callable(node, name, node.child("visibility_modifier").is_some() || is_called)
        })
    }

    /// The parameter's `written` is the type of a variable to borrow from: `&[i32]` gives
    /// `Vec<i32>`.
    fn parameter(&self, name: &str, written: &str, is_void: bool) -> Parameter {
        let (passing, owned) = match (written.strip_prefix("&mut "), written.strip_prefix('&')) {
            (Some(owned), _) => (Passing::Mutable, owned),
            (_, Some(owned)) if owned != "str" => (Passing::Shared, owned),
            _ => (Passing::Value, written),
        };
        let slice = owned
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'))
            .filter(|it| split_outside(it, ';').len() == 1);
        let of_type = self.of(owned, 0);
        Parameter {
            name: name.trim_start_matches("mut ").into(),
            written: slice.map_or(owned.into(), |item| format!("Vec<{item}>")),
            is_result: passing == Passing::Mutable
                && of_type.class().is_none()
                && (is_void || name == "self"),
            of_type,
            passing,
            ..Parameter::default()
        }
    }

    fn of(&self, written: &str, depth: usize) -> Type {
        let written = written
            .trim()
            .trim_start_matches('&')
            .trim_start_matches("mut ")
            .trim_start_matches("impl ")
            .trim_start_matches("dyn ");
        let inner = |it: &str| self.of(it, depth + 1);
        let between =
            |open, close| written.strip_prefix(open).and_then(|it: &str| it.strip_suffix(close));
        let (head, arguments) = head_and_arguments(written, '<');
        let argument =
            |at: usize| arguments.get(at).map_or(Type::Unknown(written.into()), |it| inner(it));
        let bits = |digits: &str| {
            if digits == "size" {
                Some(64)
            } else {
                digits.parse::<u32>().ok().map(|it| it.min(100))
            }
        };
        if depth > MAX_NESTING {
            return Type::Unknown(written.into());
        } else if let Some(inside) = between('[', ']') {
            let parts = split_outside(inside, ';');
            let item = inner(parts.first().unwrap_or(&"")).into();
            return match parts.get(1).map(|it| it.parse().ok()) {
                Some(None) => Type::Unknown(written.into()),
                length => Type::Items { shape: Shape::List, item, length: length.flatten() },
            };
        } else if let Some((start, gives)) =
            written.split_once("->").filter(|_| written.to_lowercase().starts_with("fn"))
        {
            return Type::Function(
                head_and_arguments(start, '(').1.into_iter().map(inner).collect(),
                inner(gives).into(),
            );
        }
        match (head, between('(', ')').map(|it| split_outside(it, ','))) {
            ("" | "()", _) => Type::Nothing,
            (_, Some(parts)) => Type::Tuple(parts.into_iter().map(inner).collect()),
            _ if self.0.contains_key(head) => self.0[head].clone(),
            ("bool", _) => Type::Bool,
            ("char", _) => Type::Char,
            ("f32", _) => Type::Decimal { bits: 32 },
            ("f64", _) => Type::DOUBLE,
            ("String" | "str", _) => Type::Text,
            ("Vec" | "VecDeque", _) => Type::items(Shape::List, argument(0)),
            ("HashSet" | "BTreeSet", _) => Type::items(Shape::Set, argument(0)),
            ("HashMap" | "BTreeMap", _) => Type::Map(argument(0).into(), argument(1).into()),
            ("Option", _) => Type::Option(argument(0).into()),
            ("Result", _) => Type::Result(argument(0).into(), argument(1).into()),
            ("Ordering", _) => Type::Enum(
                "std::cmp::Ordering".into(),
                ["Less", "Equal", "Greater"].map(String::from).into(),
            ),
            ("ParseIntError" | "ParseFloatError", _) => Type::Text,
            _ => {
                match (head.strip_prefix('i').and_then(bits), head.strip_prefix('u').and_then(bits))
                {
                    (Some(bits), _) => Type::Int { bits, signed: true },
                    (_, Some(bits)) => Type::Int { bits, signed: false },
                    _ => Type::Unknown(written.into()),
                }
            }
        }
    }
}

/// The file with the task's signatures alone.
pub fn skeleton(file: &(String, String), contract: &Contract) -> Result<String> {
    let parsed = reading::parse(Language::Rust, std::slice::from_ref(file))?;
    let parts: Vec<String> = parsed
        .iter()
        .flat_map(File::top_level)
        .filter_map(|it| outline(it, &file.0, contract))
        .collect();
    Ok(parts.join("\n"))
}

fn outline(node: Node, path: &str, contract: &Contract) -> Option<String> {
    let (heading, name) = (reading::heading(node), node.field_text("name"));
    let derived = node
        .previous()
        .filter(|it| it.text().starts_with("#[derive"))
        .map_or(String::new(), |it| format!("{}\n", it.text()));
    let is_record = |it: &Type| it.any(&|it| matches!(it, Type::Record(own, _) if own == name));
    let mut types = contract
        .interface
        .callables
        .iter()
        .flat_map(|it| it.parameters.iter().map(|it| &it.of_type).chain([&it.returns]));
    Some(match node.kind() {
        "function_item" => reading::asked_for(contract, path, node)
            .map(|_| format!("{heading} {{\n    todo!()\n}}\n"))?,
        "impl_item" | "mod_item" if node.field("body").is_some() => {
            let inside: Vec<String> = node
                .field("body")?
                .named_children()
                .filter_map(|it| outline(it, path, contract))
                .collect();
            format!(
                "{heading} {{\n{}}}\n",
                reading::indented(&Some(inside).filter(|it| !it.is_empty())?.join("\n"))
            )
        }
        "struct_item" if !types.any(is_record) => {
            contract.interface.class(name)?;
            let unused = variables(node).into_iter().map(|(it, _)| {
                format!("    _{}: std::marker::PhantomData<{it}>,\n", it.to_lowercase())
            });
            format!(
                "{derived}{} {{\n    // Your fields go here.\n{}}}\n",
                heading.trim_end_matches(';'),
                unused.collect::<String>()
            )
        }
        "struct_item" | "enum_item" | "type_item" | "use_declaration" | "mod_item" => {
            format!("{derived}{}\n", node.text())
        }
        "associated_type" => format!("{}\n", node.text()),
        _ => return None,
    })
}
