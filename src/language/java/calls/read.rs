//! Reads Java's classes, constructors and methods.

use std::collections::BTreeMap;

use crate::calls::reading::{self, File, Idioms, MAX_NESTING, head_and_arguments};
use crate::calls::{Callable, Class, Interface, Parameter, Role, Shape, Type};
use crate::error::Result;
use crate::judge::source::syntax::Node;
use crate::language::Language;

pub const CLASSES: [&str; 4] =
    ["class_declaration", "record_declaration", "enum_declaration", "interface_declaration"];
const IDIOMS: Idioms = Idioms {
    printers: &["println", "printf", "print"],
    is_throw: |node| {
        node.kind() == "throw_statement"
            || (node.kind() == "method_invocation"
                && ["requireNonNull", "orElseThrow"].contains(&node.field_text("name")))
    },
};

/// The types that the program declares, by their names.
struct Types(BTreeMap<String, Type>);

pub fn read(files: &[(String, String)]) -> Result<Interface> {
    let files = reading::parse(Language::Java, files)?;
    let types = Types(
        files
            .iter()
            .flat_map(classes)
            .map(|it| (it.field_text("name").into(), declared(it)))
            .collect(),
    );
    let mut interface = Interface::default();
    for file in &files {
        let package = file.top_level().find(|it| it.kind() == "package_declaration");
        let package =
            package.and_then(|it| it.named_children().last()).map(|it| format!("{}.", it.text()));
        for class in classes(file).filter(|it| !is_exception(*it)) {
            let outer: Vec<Node> =
                class.ancestors().filter(|it| CLASSES.contains(&it.kind())).collect();
            let outer = outer.iter().rev().map(|it| format!("{}$", it.field_text("name")));
            let scope = package.clone().into_iter().chain(outer).collect();
            types.class(file, class, scope, &mut interface);
        }
        let fields =
            file.syntax.nodes().filter(|it| it.kind() == "field_declaration" && has(*it, "static"));
        interface.has_state |= { fields }.any(|it| {
            !has(it, "final")
                || it.descendants().any(|it| it.kind().ends_with("creation_expression"))
        });
    }
    // A first course often leaves `public` out altogether.
    let is_written =
        |it: &&Callable| !it.definition.bytes.is_empty() && it.name != "main" && !it.describes;
    if !interface.callables.iter().filter(is_written).any(|it| it.definition.is_public) {
        for it in &mut interface.callables {
            it.definition.is_public |=
                !it.signature.contains("private ") && !it.scope.ends_with('$');
        }
    }
    reading::finish(&mut interface, &files, &IDIOMS);
    for throw in interface.throws.iter_mut().filter(|it| it.mentions.contains("requireNonNull")) {
        throw.mentions.insert("NullPointerException".into());
    }
    Ok(interface)
}

/// The file's classes, apart from those inside a method.
fn classes<'a>(file: &'a File) -> impl Iterator<Item = Node<'a>> {
    file.syntax.nodes().filter(|it| CLASSES.contains(&it.kind()) && it.inside(&["block"]).is_none())
}

pub fn has(node: Node, modifier: &str) -> bool {
    node.child("modifiers").is_some_and(|all| all.child(modifier).is_some())
}

pub fn is_exception(class: Node) -> bool {
    ["Exception", "Error", "Throwable"]
        .iter()
        .any(|it| class.field_text("superclass").ends_with(it))
}

pub fn members<'a>(class: Node<'a>) -> Vec<Node<'a>> {
    let body = class.field("body").map(|it| it.child("enum_body_declarations").unwrap_or(it));
    body.into_iter().flat_map(Node::named_children).collect()
}

fn declared(class: Node) -> Type {
    let name = class.field_text("name").to_string();
    let body = class.field("body").filter(|_| class.kind() == "enum_declaration");
    let constants =
        body.iter().flat_map(|it| it.children()).filter(|it| it.kind() == "enum_constant");
    let constants: Vec<String> = constants.map(|it| it.field_text("name").into()).collect();
    if constants.is_empty() { Type::Object(name) } else { Type::Enum(name, constants) }
}

impl Types {
    fn class(&self, file: &File, node: Node, scope: String, interface: &mut Interface) {
        let (name, Some(body)) = (node.field_text("name"), node.field("body")) else { return };
        let listed = node.children().filter(|it| {
            ["superclass", "super_interfaces", "extends_interfaces"].contains(&it.kind())
        });
        let listed = listed.flat_map(Node::named_children).flat_map(|it| match it.kind() {
            "type_list" => it.named_children().collect(),
            _ => vec![it],
        });
        let parents = listed.map(|it| head_and_arguments(it.text(), '<').0.into()).collect();
        let arguments: Vec<&str> = self.variables(node).into_iter().map(|(_, it)| it).collect();
        let arguments = if arguments.is_empty() {
            String::new()
        } else {
            format!("<{}>", arguments.join(", "))
        };
        let is_static = has(node, "static") || node.kind() != "class_declaration";
        let is_public = !scope.ends_with('$') || (has(node, "public") && is_static);
        let can_be_made = !has(node, "abstract") && CLASSES[..2].contains(&node.kind());

        let mut callables: Vec<Callable> = Vec::new();
        for member in members(node).into_iter().filter(|it| it.field("body").is_some()) {
            if member.kind() == "method_declaration"
                || (member.kind() == "constructor_declaration" && can_be_made)
            {
                callables.push(self.member(file, member, node));
            }
        }
        let components = node.field("parameters").map(|it| self.parameters(it, body));
        for component in components.iter().flatten() {
            if callables.iter().all(|it| it.name != component.name) {
                callables.push(Callable {
                    name: component.name.clone(),
                    role: Role::Method,
                    parameters: vec![reading::receiver("this", declared(node), name)],
                    returns: component.of_type.clone(),
                    ..file.supplied(
                        name,
                        body,
                        format!("{} {}()", component.written, component.name),
                    )
                });
            }
        }
        let parameters = components.unwrap_or_default();
        let is_written = |it: &Callable| {
            it.role == Role::Constructor
                && (parameters.is_empty() || it.parameters.len() == parameters.len())
        };
        if can_be_made
            && !callables.iter().any(is_written)
            && callables.iter().any(Callable::has_receiver)
        {
            let signature = format!("{name}{}", node.field("parameters").map_or("()", Node::text));
            callables.insert(0, Callable { parameters, ..file.supplied(name, body, signature) });
        }
        for mut callable in callables {
            callable.definition.is_public &= is_public;
            interface.callables.push(Callable { scope: scope.clone(), ..callable });
        }
        interface.classes.push(Class {
            name: name.into(),
            parents,
            scope,
            arguments,
            file: file.path.into(),
        });
    }

    fn member(&self, file: &File, node: Node, class: Node) -> Callable {
        let (name, class_name) = (node.field_text("name"), class.field_text("name"));
        let role = match node.kind() {
            "constructor_declaration" => Role::Constructor,
            _ if has(node, "static") => Role::Function,
            _ => Role::Method,
        };
        let is_open = role == Role::Constructor || class.kind() == "interface_declaration";
        let is_public =
            has(node, "public") || (is_open && !has(node, "private") && !has(node, "protected"));
        let mut parameters =
            node.field("parameters").map(|it| self.parameters(it, node)).unwrap_or_default();
        if let ("equals", [other]) = (name, &mut parameters[..]) {
            // `equals` is given an object of another class only if the reference tests for one,
            // since a bare cast is otherwise no fault.
            let tests = ["instanceof", "getClass"].iter().any(|it| node.text().contains(it));
            other.of_type = if tests {
                Type::Either(vec![declared(class), Type::Text])
            } else {
                declared(class)
            };
        }
        if role == Role::Method {
            parameters.insert(0, reading::receiver("this", declared(class), class_name));
        }
        let returns = node
            .field("type")
            .map_or(declared(class), |it| self.of(&self.written(it.text(), node), 0));
        let callable = file.callable(node, name, is_public);
        Callable {
            class: Some(class_name.into()),
            signature: callable.signature.replace("@Override ", ""),
            orders: ["compareTo", "compare"].contains(&name) && role == Role::Method,
            describes: name == "toString" && parameters.len() == 1,
            role,
            parameters,
            returns,
            ..callable
        }
    }

    fn parameters(&self, list: Node, code: Node) -> Vec<Parameter> {
        let parameters = list.named_children().filter_map(|node| {
            let of_type = node.named_children().find(|it| it.kind() != "modifiers")?.text();
            let (name, brackets) = match node.child("variable_declarator") {
                Some(rest) => (rest.text(), "[]"),
                None => (node.field_text("name"), node.field_text("dimensions")),
            };
            let written = self.written(&format!("{of_type}{brackets}"), list);
            Some(Parameter {
                name: name.into(),
                of_type: self.of(&written, 0),
                is_result: written == "StringBuilder",
                is_tested_for_null: reading::tests_for_null(code, name),
                written,
                ..Parameter::default()
            })
        });
        parameters.collect()
    }

    /// Each type variable that a class or method declares, with the type that is tried for it.
    fn variables<'a>(&self, node: Node<'a>) -> Vec<(&'a str, &'a str)> {
        let variables = node.field("type_parameters").into_iter().flat_map(Node::named_children);
        let tried = variables.filter_map(|variable| {
            let bound = variable.child("type_bound").and_then(|it| it.named_children().next());
            let tried = match bound.map_or("", |it| head_and_arguments(it.text(), '<').0) {
                "Number" => "Integer",
                own if self.0.contains_key(own) => own,
                _ => "String",
            };
            Some((variable.child("type_identifier")?.text(), tried))
        });
        tried.collect()
    }

    /// A type as a caller would write it, with no type variable and no wildcard.
    fn written(&self, text: &str, place: Node) -> String {
        let around = [place].into_iter().chain(place.ancestors());
        let variables: Vec<_> = around.flat_map(|it| self.variables(it)).collect();
        let text = reading::on_one_line(text)
            .replace("? super ", "")
            .replace("? extends ", "")
            .replace('?', "Object");
        reading::replace_words(&text, |word| {
            variables.iter().find(|it| it.0 == word).map(|it| it.1)
        })
    }

    fn of(&self, written: &str, depth: usize) -> Type {
        let unknown = || Type::Unknown(written.into());
        if depth > MAX_NESTING {
            return unknown();
        } else if let Some(item) = written.trim().strip_suffix("[]") {
            return Type::items(Shape::Array, self.of(item, depth + 1));
        }
        let (head, arguments) = head_and_arguments(written, '<');
        let argument =
            |at: usize| arguments.get(at).map_or(Type::Text, |it| self.of(it, depth + 1));
        let function = |takes: Vec<Type>, gives| Type::Function(takes, Box::new(gives));
        let whole = |bits| Type::Int { bits, signed: true };
        match head {
            _ if self.0.contains_key(head) => self.0[head].clone(),
            "void" => Type::Nothing,
            "boolean" | "Boolean" => Type::Bool,
            "char" | "Character" => Type::Char,
            "byte" | "Byte" => whole(8),
            "short" | "Short" => whole(16),
            "int" | "Integer" | "Number" => Type::INT,
            "long" | "Long" => Type::LONG,
            "BigInteger" => whole(100),
            "float" | "Float" => Type::Decimal { bits: 32 },
            "double" | "Double" => Type::DOUBLE,
            "String" | "CharSequence" | "StringBuilder" | "Object" | "Comparable" => Type::Text,
            "List" | "ArrayList" | "LinkedList" | "Collection" | "Iterable" | "Queue" | "Deque"
            | "ArrayDeque" | "Stack" | "Vector" => Type::items(Shape::List, argument(0)),
            "Set" | "HashSet" | "LinkedHashSet" | "TreeSet" | "SortedSet" => {
                Type::items(Shape::Set, argument(0))
            }
            "Map" | "HashMap" | "LinkedHashMap" | "TreeMap" | "SortedMap" => {
                Type::Map(argument(0).into(), argument(1).into())
            }
            "Optional" => Type::Option(argument(0).into()),
            "Comparator" if argument(0).has_object() => Type::Object("Comparator".into()),
            "Comparator" => function(vec![argument(0); 2], Type::INT),
            "Predicate" => function(vec![argument(0)], Type::Bool),
            "Function" => function(vec![argument(0)], argument(1)),
            "UnaryOperator" => function(vec![argument(0)], argument(0)),
            "BinaryOperator" => function(vec![argument(0); 2], argument(0)),
            "IntPredicate" => function(vec![Type::INT], Type::Bool),
            "IntUnaryOperator" => function(vec![Type::INT], Type::INT),
            "IntBinaryOperator" => function(vec![Type::INT; 2], Type::INT),
            _ => unknown(),
        }
    }
}
