//! Reads Python's functions and classes. A function with optional parameters is a callable for
//! each number of arguments that it takes.

use std::collections::BTreeMap;

use crate::calls::expression::{self, Expression};
use crate::calls::reading::{self, File, Idioms, MAX_NESTING, head_and_arguments, split_outside};
use crate::calls::{Callable, Class, Contract, Interface, Parameter, Role, Shape, Type, Value};
use crate::error::Result;
use crate::judge::source::syntax::Node;
use crate::language::Language;

const IDIOMS: Idioms = Idioms {
    printers: &["print", "stdout"],
    is_throw: |node| ["raise_statement", "assert_statement"].contains(&node.kind()),
};

/// The classes that the program declares, by their names.
struct Types(BTreeMap<String, Type>);

pub fn read(files: &[(String, String)]) -> Result<Interface> {
    let files = reading::parse(Language::Python, files)?;
    let classes = files
        .iter()
        .flat_map(|it| it.top_level())
        .map(undecorated)
        .filter(|it| it.kind() == "class_definition");
    let types = Types(classes.map(|it| (it.field_text("name").into(), declared(it))).collect());
    let mut interface = Interface::default();
    for file in &files {
        for node in file.top_level().map(undecorated) {
            match node.kind() {
                "function_definition" => types.function(file, node, None, &mut interface),
                "class_definition" if !is_exception(node) => {
                    types.class(file, node, &mut interface)
                }
                _ => {
                    let Some(assigned) = node.child("assignment") else { continue };
                    let (name, value) = (assigned.field_text("left"), assigned.field_text("right"));
                    let is_collection = value.starts_with(['[', '{']) || value.ends_with("()");
                    let is_empty = value.ends_with("()") || value.len() == 2;
                    interface.has_state |=
                        is_collection && (is_empty || name.contains(char::is_lowercase));
                    interface.named.insert(name.into(), value.into());
                }
            }
        }
        interface.has_state |= file.syntax.nodes().any(|it| it.kind() == "global_statement");
    }
    let has_class_methods = |class: &Class| {
        interface
            .callables
            .iter()
            .any(|it| it.class.as_ref() == Some(&class.name) && it.role == Role::Function)
    };
    interface.has_state |= interface.classes.iter().any(has_class_methods);
    reading::finish(&mut interface, &files, &IDIOMS);
    interface.throws.iter_mut().for_each(|it| it.mentions.extend(["AssertionError".to_string()]));
    Ok(interface)
}

pub fn has_program(files: &[(String, String)]) -> Result<bool> {
    let acts = |it: Node| match it.kind() {
        "expression_statement" => {
            it.child("call").is_some() || reading::mentions(it).contains("input")
        }
        kind => {
            ["if_statement", "for_statement", "while_statement", "with_statement"].contains(&kind)
        }
    };
    Ok(reading::parse(Language::Python, files)?.iter().flat_map(File::top_level).any(acts))
}

pub fn undecorated(node: Node) -> Node {
    node.field("definition").unwrap_or(node)
}

fn decorators<'a>(node: Node<'a>) -> Vec<&'a str> {
    let all =
        node.parent().into_iter().flat_map(Node::children).filter(|it| it.kind() == "decorator");
    all.map(|it| it.text().trim()).collect()
}

fn members<'a>(class: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    class.field("body").into_iter().flat_map(Node::named_children).map(undecorated)
}

fn is_exception(class: Node) -> bool {
    ["Exception", "Error"].iter().any(|it| class.field_text("superclasses").contains(it))
}

fn declared(class: Node) -> Type {
    let name = class.field_text("name").to_string();
    let constants =
        members(class).filter_map(|it| Some(it.child("assignment")?.field_text("left").into()));
    match class.field_text("superclasses").contains("Enum") {
        true => Type::Enum(name, constants.collect()),
        false => Type::Object(name),
    }
}

impl Types {
    fn class(&self, file: &File, node: Node, interface: &mut Interface) {
        let (name, Some(body)) = (node.field_text("name"), node.field("body")) else { return };
        let parents = node.field("superclasses").into_iter().flat_map(Node::named_children);
        let parents: Vec<String> =
            parents.map(|it| head_and_arguments(it.text(), '[').0.into()).collect();
        let first = interface.callables.len();
        for member in members(node).filter(|it| it.kind() == "function_definition") {
            self.function(file, member, Some(node), interface);
        }
        let is_abstract = node.text().contains("abstractmethod") || !declared(node).has_object();
        let is_own =
            |it: &Callable| it.role == Role::Constructor && it.class.as_deref() == Some(name);
        if !interface.callables.iter().any(is_own) {
            let is_inherited = |it: &&Callable| {
                it.role == Role::Constructor && it.class.as_ref() == parents.first()
            };
            let mut lists: Vec<_> = interface
                .callables
                .iter()
                .filter(is_inherited)
                .map(|it| it.parameters.clone())
                .collect();
            let has_fields = decorators(node).concat().contains("dataclass")
                || parents.contains(&"NamedTuple".into());
            let fields =
                members(node).filter(|_| has_fields).filter_map(|it| it.child("assignment"));
            let fields = fields.filter(|it| it.field("type").is_some());
            let fields: Vec<_> = fields
                .filter_map(|it| {
                    Some(self.parameter(
                        it.field("left")?,
                        it.field("type"),
                        it.field("right"),
                        body,
                    ))
                })
                .collect();
            if has_fields || lists.is_empty() {
                lists = overloads(lists.pop().unwrap_or_default(), fields);
            }
            let supplied = |parameters: Vec<Parameter>| {
                let names: Vec<&str> = parameters.iter().map(|it| &*it.name).collect();
                let supplied = file.supplied(name, body, format!("{name}({})", names.join(", ")));
                Callable { parameters, name: "__init__".into(), ..supplied }
            };
            interface.callables.splice(first..first, lists.into_iter().map(supplied));
        }
        for it in &mut interface.callables[first..] {
            it.definition.is_public &=
                !(name.starts_with('_') || is_abstract && it.role == Role::Constructor);
        }
        interface.classes.push(Class {
            name: name.into(),
            parents,
            file: file.path.into(),
            ..Class::default()
        });
    }

    fn function(&self, file: &File, node: Node, class: Option<Node>, interface: &mut Interface) {
        let (name, decorators) = (node.field_text("name"), decorators(node).concat());
        let role = match class {
            None => Role::Function,
            _ if name == "__init__" => Role::Constructor,
            _ if decorators.contains("staticmethod") || decorators.contains("classmethod") => {
                Role::Function
            }
            _ if decorators.contains("property") => Role::Property,
            _ if decorators.contains(".setter") => Role::Setter,
            _ => Role::Method,
        };
        let is_special = super::operator(name).is_some() || role == Role::Constructor;
        let is_public =
            (!name.starts_with('_') || is_special) && !decorators.contains("abstractmethod");
        let listed = node.field("parameters").into_iter().flat_map(Node::named_children);
        let listed =
            listed.skip(usize::from(class.is_some() && !decorators.contains("staticmethod")));
        let listed = listed
            .filter(|it| it.kind() != "positional_separator")
            .take_while(|it| !it.text().starts_with('*'));
        let mut listed: Vec<_> = listed
            .map(|it| {
                let name = it.field("name").or(it.child("identifier")).unwrap_or(it);
                self.parameter(name, it.field("type"), it.field("value"), node)
            })
            .collect();
        let own_type = class.map(declared);
        let takes_own_class =
            super::operator(name).is_some_and(|it| it.starts_with("a ") && !it.contains('*'));
        for (parameter, _) in &mut listed {
            let is_open = matches!(parameter.of_type, Type::Unknown(_));
            if let Some(own) = own_type
                .clone()
                .filter(|_| is_open && (takes_own_class || parameter.name == "other"))
            {
                let tests = name == "__eq__" && node.text().contains("isinstance");
                parameter.of_type = if tests { Type::Either(vec![own, Type::Text]) } else { own };
            }
        }
        let has_receiver = !matches!(role, Role::Function | Role::Constructor);
        let receiver =
            own_type.clone().filter(|_| has_receiver).map(|it| reading::receiver("self", it, ""));
        let callable = file.callable(node, name, is_public);
        let callable = Callable {
            class: class.map(|it| it.field_text("name").into()),
            returns: self.returns(
                node,
                own_type.filter(|_| role != Role::Function || decorators.contains("classmethod")),
                role,
            ),
            describes: ["__str__", "__repr__"].contains(&name),
            signature: callable
                .signature
                .split(" #")
                .next()
                .unwrap_or_default()
                .trim_end_matches(':')
                .into(),
            role,
            ..callable
        };
        // A later definition takes the place of an earlier one.
        interface.callables.retain(|it| {
            (&it.name, &it.class, it.role, &it.definition.file)
                != (&callable.name, &callable.class, role, &callable.definition.file)
        });
        let lists = overloads(receiver.into_iter().collect(), listed);
        interface.callables.extend(
            lists.into_iter().map(|parameters| Callable { parameters, ..callable.clone() }),
        );
    }

    fn returns(&self, function: Node, own_type: Option<Type>, role: Role) -> Type {
        let is_own = |it: &Node| {
            it.inside(&["function_definition", "lambda"])
                .is_some_and(|it| it.start() == function.start())
        };
        let results = function
            .descendants()
            .filter(|it| ["return_statement", "yield"].contains(&it.kind()))
            .filter(is_own);
        let results: Vec<Node> = results
            .filter_map(|it| it.named_children().next())
            .filter(|it| it.kind() != "none")
            .collect();
        let made = results.iter().find_map(|it| match it.field_text("function") {
            "cls" => own_type.clone(),
            called => self.0.get(called).cloned(),
        });
        let is_statement = super::operator(function.field_text("name")).is_some_and(|it| {
            it.contains("= ") && !it.contains("== ") && !it.contains(['<', '>', '!'])
        });
        match (role, function.field("return_type")) {
            (Role::Constructor, _) => own_type.unwrap_or_default(),
            _ if results.is_empty() || is_statement => Type::Nothing,
            (_, Some(written)) => self.of(written.text(), 0),
            _ => made.unwrap_or(Type::Unknown(String::new())),
        }
    }

    /// Also says whether it is optional.
    fn parameter(
        &self,
        name: Node,
        annotation: Option<Node>,
        default: Option<Node>,
        code: Node,
    ) -> (Parameter, bool) {
        let of_default = || match expression::parse(default?.text()).ok()? {
            Expression::Value(Value::Int(_)) => Some(Type::LONG),
            Expression::Value(Value::Decimal(_)) => Some(Type::DOUBLE),
            Expression::Value(_) => Some(Type::Text),
            _ => ["true", "false"].contains(&default?.kind()).then_some(Type::Bool),
        };
        let mut of_type = annotation.map(|it| self.of(it.text(), 0)).or_else(of_default);
        // A default of `None` only says that the argument was left out.
        if let Some(Type::Either(choices)) = of_type.as_mut().filter(|_| default.is_some()) {
            choices.retain(|it| *it != Type::Nothing);
        }
        let parameter = Parameter {
            name: name.text().into(),
            of_type: of_type.unwrap_or(Type::Unknown(String::new())),
            written: annotation.map_or("value", Node::text).into(),
            is_tested_for_null: reading::tests_for_null(code, name.text()),
            ..Parameter::default()
        };
        (parameter, default.is_some())
    }

    fn of(&self, written: &str, depth: usize) -> Type {
        let (written, open) =
            (written.trim_matches(['"', '\'', ' ']), || Type::Unknown(String::new()));
        let all =
            |types: &[&str]| types.iter().map(|it| self.of(it, depth + 1)).collect::<Vec<_>>();
        let (choices, (head, arguments)) =
            (split_outside(written, '|'), head_and_arguments(written, '['));
        let argument = |at: usize| arguments.get(at).map_or(open(), |it| self.of(it, depth + 1));
        match head.to_lowercase().as_str() {
            _ if depth > MAX_NESTING => open(),
            _ if choices.len() > 1 => Type::Either(all(&choices)),
            _ if self.0.contains_key(head) => self.0[head].clone(),
            "none" => Type::Nothing,
            "bool" => Type::Bool,
            "int" | "t" | "k" | "v" => Type::LONG,
            "float" => Type::DOUBLE,
            "str" => Type::Text,
            "list" | "sequence" | "iterable" | "collection" => {
                Type::items(Shape::List, argument(0))
            }
            "set" | "frozenset" => Type::items(Shape::Set, argument(0)),
            "tuple" if arguments.is_empty() => open(),
            "tuple" if arguments.contains(&"...") => Type::items(Shape::Tuple, argument(0)),
            "tuple" => Type::Tuple(all(&arguments)),
            "dict" | "mapping" => Type::Map(argument(0).into(), argument(1).into()),
            "optional" => Type::Either(vec![argument(0), Type::Nothing]),
            "union" if !arguments.is_empty() => Type::Either(all(&arguments)),
            "callable" if arguments.len() == 2 => {
                Type::Function(all(&head_and_arguments(arguments[0], '[').1), argument(1).into())
            }
            _ => open(),
        }
    }
}

/// A list of parameters for each number of the optional ones that is passed.
fn overloads(first: Vec<Parameter>, listed: Vec<(Parameter, bool)>) -> Vec<Vec<Parameter>> {
    let required = listed.iter().take_while(|(_, is_optional)| !is_optional).count();
    let list =
        |count| first.iter().chain(listed[..count].iter().map(|(it, _)| it)).cloned().collect();
    (required..=listed.len()).map(list).collect()
}

/// The file with the task's signatures alone.
pub fn skeleton(file: &(String, String), contract: &Contract) -> Result<String> {
    let parsed = reading::parse(Language::Python, std::slice::from_ref(file))?;
    let nodes = || parsed.iter().flat_map(File::top_level);
    let definitions: Vec<String> =
        nodes().filter_map(|it| outline(undecorated(it), &file.0, contract)).collect();
    // What the reference imports for its bodies would be a hint.
    let words = definitions.concat();
    let is_used = |import: &Node| {
        let name = import.named_children().last().map_or("", Node::text);
        import.kind().starts_with("future")
            || (import.kind().starts_with("import") && words.contains(name))
    };
    let imports: String = nodes().filter(is_used).map(|it| format!("{}\n", it.text())).collect();
    let parts: Vec<String> = Some(imports)
        .filter(|it| !it.is_empty() && !words.is_empty())
        .into_iter()
        .chain(definitions)
        .collect();
    Ok(parts.join("\n\n"))
}

fn outline(node: Node, path: &str, contract: &Contract) -> Option<String> {
    let body = match node.kind() {
        "function_definition" => reading::asked_for(contract, path, node)
            .map(|_| "raise NotImplementedError\n".into())?,
        "class_definition"
            if is_exception(node)
                || contract.interface.class(node.field_text("name")).is_some() =>
        {
            let is_field = |it: &Node| it.field("type").is_some() || !declared(node).has_object();
            let fields = members(node).filter_map(|it| it.child("assignment")).filter(is_field);
            let fields: String = fields.map(|it| format!("{}\n", it.text())).collect();
            let methods = members(node).filter_map(|it| outline(it, path, contract));
            let parts: Vec<String> =
                Some(fields).filter(|it| !it.is_empty()).into_iter().chain(methods).collect();
            if parts.is_empty() { "pass\n".into() } else { parts.join("\n") }
        }
        _ => return None,
    };
    let decorators = decorators(node).into_iter().filter(|it| !it.contains("cache"));
    let head = node.text()[..node.child(":")?.bytes().end - node.start()].to_string();
    Some(format!(
        "{}{head}\n{}",
        decorators.map(|it| format!("{it}\n")).collect::<String>(),
        reading::indented(&body)
    ))
}
