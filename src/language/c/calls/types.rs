//! Reads the types of C and C++, and says what each pointer is for.

use std::collections::BTreeMap;

use super::super::Dialect;
use crate::calls::reading::{self, File, MAX_NESTING, head_and_arguments, split_outside};
use crate::calls::{Parameter, Passing, Shape, Type};
use crate::judge::source::syntax::Node;

pub const STRUCTS: [&str; 2] = ["struct_specifier", "class_specifier"];
/// These say nothing of a value's type.
const QUALIFIERS: &str = "const volatile static inline extern virtual explicit friend \
    constexpr register restrict __restrict";

pub struct Types {
    dialect: Dialect,
    /// Structs, classes and enums, by their tags and by their other names.
    pub declared: BTreeMap<String, Type>,
    /// What each `typedef`, `using` and `#define` stands for.
    aliases: BTreeMap<String, String>,
}

/// A declaration taken apart: `const int *rows[3]` is `int`, one star, and `[3]`.
#[derive(Default)]
pub struct Declared {
    pub name: String,
    pub base: String,
    pub stars: usize,
    pub lengths: Vec<Option<usize>>,
    pub is_const: bool,
    pub is_reference: bool,
}

/// The name that a declarator declares.
pub fn name_in(declarator: Node) -> Option<Node> {
    let inner = |it: &Node<'_>| it.kind().ends_with("declarator");
    let mut chain = std::iter::successors(Some(declarator), |it| {
        Some(*it).filter(inner).and_then(|it| it.field("declarator").or(it.named_children().last()))
    });
    chain
        .find(|it| !inner(it))
        .filter(|it| it.kind().ends_with("identifier") || it.kind().ends_with("_name"))
}

impl Types {
    pub fn new(dialect: Dialect, files: &[File]) -> Types {
        let mut types = Types { dialect, declared: BTreeMap::new(), aliases: BTreeMap::new() };
        let nodes = || files.iter().flat_map(|file| file.syntax.nodes());
        for node in nodes().filter(|it| it.inside(&["compound_statement"]).is_none()) {
            let alias = node
                .parent()
                .filter(|it| it.kind() == "type_definition")
                .and_then(|it| it.field("declarator"));
            let names = [node.field("name"), alias.filter(|it| it.kind() == "type_identifier")];
            let names: Vec<&str> = names.into_iter().flatten().map(Node::text).collect();
            match (node.kind(), node.field("body"), names.first()) {
                ("preproc_def", _, Some(name)) => drop(
                    types.aliases.insert(name.to_string(), node.field_text("value").trim().into()),
                ),
                ("init_declarator", ..) => {
                    drop(types.aliases.insert(
                        node.field_text("declarator").into(),
                        node.field_text("value").into(),
                    ))
                }
                ("alias_declaration", _, Some(name)) => {
                    drop(types.aliases.insert(name.to_string(), node.field_text("type").into()))
                }
                ("type_definition", ..) => {
                    let (Some(base), Some(declarator)) =
                        (node.field("type"), node.field("declarator"))
                    else {
                        continue;
                    };
                    let base = base.field("body").and(base.field("name")).unwrap_or(base).text();
                    let name = name_in(declarator).map_or("", Node::text);
                    types.aliases.insert(
                        name.into(),
                        format!("{base} {}", declarator.text().replacen(name, "", 1)),
                    );
                }
                (
                    "enum_specifier" | "struct_specifier" | "class_specifier",
                    Some(body),
                    Some(name),
                ) => {
                    let declared = types.declare(name, node, body);
                    types
                        .declared
                        .extend(names.iter().map(|it| (it.to_string(), declared.clone())));
                }
                _ => {}
            }
        }
        types
    }

    /// A struct of plain values is compared by its fields. Any other is an object.
    fn declare(&self, name: &str, node: Node, body: Node) -> Type {
        if node.kind() == "enum_specifier" {
            return Type::Enum(
                name.into(),
                body.named_children().map(|it| it.field_text("name").into()).collect(),
            );
        }
        let mut fields = Vec::new();
        for member in body.named_children() {
            let declarators = member.children().filter(|it| it.role() == "declarator");
            let is_data = member.kind() == "field_declaration" && !member.text().contains('(');
            fields.extend((!is_data).then(|| (String::new(), Type::Unknown(String::new()))));
            for declarator in declarators.filter(|_| is_data) {
                let it = self.declared(
                    &format!("{} {}", member.field_text("type"), declarator.text()),
                    name_in(declarator),
                );
                let is_plain = it.stars == 0
                    && (it.lengths.is_empty() || (it.base == "char" && it.lengths.len() == 1));
                fields.push((
                    it.name.clone(),
                    if is_plain { self.of(&it, 0) } else { Type::Unknown(String::new()) },
                ));
            }
        }
        let is_plain = node.kind() == "struct_specifier"
            && fields.iter().all(|(_, it)| !it.is_unknown() && !it.has_object());
        if is_plain { Type::Record(name.into(), fields) } else { Type::Object(name.into()) }
    }

    /// `name` is the node of the name in the text, if it has one.
    pub fn declared(&self, text: &str, name: Option<Node>) -> Declared {
        let name = name.map_or("", Node::text);
        let count =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| *it == name).count();
        let counted = std::cell::Cell::new(0);
        let without_name = reading::replace_words(text, |word| {
            counted.set(counted.get() + usize::from(word == name));
            (word == name && counted.get() == count).then_some("")
        });
        Declared { name: name.into(), ..self.parse(&without_name, 0) }
    }

    fn parse(&self, text: &str, depth: usize) -> Declared {
        let (inner, outer) = text.split_at(text.rfind('>').map_or(0, |at| at + 1));
        let (outer, brackets) = super::base_and_brackets(outer);
        let text = format!("{inner} {}", outer.replace(['*', '&'], " "));
        let words =
            text.split_whitespace().filter(|it| !QUALIFIERS.split(' ').any(|own| own == *it));
        let length =
            |it: &str| self.aliases.get(it.trim()).map_or(it, String::as_str).trim().parse().ok();
        let mut declared = Declared {
            name: String::new(),
            base: words.collect::<Vec<_>>().join(" "),
            stars: outer.matches('*').count(),
            lengths: brackets
                .split('[')
                .skip(1)
                .map(|it| length(it.trim_end().trim_end_matches(']')))
                .collect(),
            is_const: text.split_whitespace().any(|it| it == "const"),
            is_reference: outer.contains('&'),
        };
        let is_alias = depth < MAX_NESTING && !self.declared.contains_key(&declared.base);
        if let Some(meant) =
            self.aliases.get(&declared.base).filter(|it| is_alias && !it.contains('('))
        {
            let meant = self.parse(meant, depth + 1);
            (declared.base, declared.stars) = (meant.base, declared.stars + meant.stars);
            declared.lengths.extend(meant.lengths);
        }
        declared
    }

    /// The type of a result or a field, where a pointer is a text or an object.
    pub fn of(&self, declared: &Declared, depth: usize) -> Type {
        match (self.base(&declared.base, depth), declared.stars + declared.lengths.len()) {
            (Type::Object(_), 0) if self.dialect == Dialect::C => {
                Type::Unknown(declared.base.clone())
            }
            (base, 0) | (base @ Type::Object(_), 1) => base,
            (Type::Char, 1) => Type::Text,
            _ => Type::Unknown(declared.base.clone()),
        }
    }

    fn base(&self, written: &str, depth: usize) -> Type {
        let (head, arguments) = head_and_arguments(written, '<');
        let head = head
            .trim_start_matches("struct ")
            .trim_start_matches("enum ")
            .trim_start_matches("class ");
        let inner = |it: &str| self.of(&self.parse(it, 0), depth + 1);
        let argument =
            |at: usize| arguments.get(at).map_or(Type::Unknown(written.into()), |it| inner(it));
        let has = |word: &str| head.split(' ').any(|it| it == word);
        let whole = |bits| Type::Int {
            bits,
            signed: !head.starts_with('u') && !has("unsigned") && head != "size_t",
        };
        match head {
            _ if depth > MAX_NESTING => Type::Unknown(written.into()),
            _ if self.declared.contains_key(head) => self.declared[head].clone(),
            "void" | "" => Type::Nothing,
            "bool" | "_Bool" => Type::Bool,
            "char" => Type::Char,
            "float" => Type::Decimal { bits: 32 },
            _ if has("double") => Type::DOUBLE,
            _ if has("char") || head.ends_with("int8_t") => whole(8),
            _ if has("short") || head.ends_with("int16_t") => whole(16),
            _ if has("long") || head.ends_with("int64_t") || head.ends_with("size_t") => whole(64),
            _ if has("int") || has("unsigned") || head.ends_with("int32_t") => whole(32),
            "string" | "string_view" => Type::Text,
            "vector" | "list" | "deque" => Type::items(Shape::List, argument(0)),
            "set" | "unordered_set" => Type::items(Shape::Set, argument(0)),
            "map" | "unordered_map" => Type::Map(argument(0).into(), argument(1).into()),
            "pair" | "tuple" => Type::Tuple((0..arguments.len()).map(argument).collect()),
            "optional" => Type::Option(argument(0).into()),
            "function" => self.function(arguments.first().unwrap_or(&""), depth),
            _ => Type::Unknown(written.into()),
        }
    }

    /// From `int (*)(int, int)`, or `int(int, int)`.
    fn function(&self, written: &str, depth: usize) -> Type {
        let (gives, takes) =
            written.trim_end().trim_end_matches(')').rsplit_once('(').unwrap_or_default();
        let one = |it: &str| {
            let unnamed = it
                .rsplit_once([' ', '&'])
                .filter(|(rest, _)| rest.trim() != "const")
                .map_or(it, |it| it.0);
            self.of(&self.parse(unnamed, 0), depth + 1)
        };
        let gives = self.of(&self.parse(gives.split('(').next().unwrap_or_default(), 0), depth + 1);
        Type::Function(split_outside(takes, ',').into_iter().map(one).collect(), gives.into())
    }

    /// `variables` are the template parameters around the function, each of which is tried as
    /// `int`.
    pub fn parameters(
        &self,
        list: Node,
        body: Option<Node>,
        is_void: bool,
        variables: &[&str],
    ) -> Vec<Parameter> {
        let nodes = list.named_children().filter(|it| it.text() != "void");
        let declared = nodes.enumerate().map(|(at, node)| {
            let text = split_outside(node.text(), '=').first().copied().unwrap_or_default();
            let text =
                reading::replace_words(text, |word| variables.contains(&word).then_some("int"));
            let mut declared = self.declared(&text, node.field("declarator").and_then(name_in));
            let meant = self.aliases.get(&declared.base).unwrap_or(&text);
            if declared.name.is_empty() {
                declared.name = format!("argument{at}");
            }
            (declared, Some(meant.clone()).filter(|it| it.ends_with(')')))
        });
        let declared: Vec<(Declared, Option<String>)> = declared.collect();
        let is_whole = |at: usize| {
            declared.get(at).is_some_and(|it| {
                matches!(self.of(&it.0, 0), Type::Int { .. }) && !it.0.is_reference
            })
        };
        let mut parameters: Vec<Parameter> = Vec::new();
        for (at, (it, function)) in declared.iter().enumerate() {
            let is_indexed =
                body.is_some_and(|body| body.text().contains(&format!("{}[", it.name)));
            let mut parameter =
                self.parameter(it, is_whole(at + 1) || is_indexed || !it.lengths.is_empty());
            if let Some(function) = function {
                (parameter.of_type, parameter.passing) =
                    (self.function(function, 0), Passing::Value);
            }
            parameter.is_result = match parameter.passing {
                _ if matches!(parameter.of_type, Type::Object(_) | Type::Function(..)) => false,
                Passing::Address => true,
                Passing::Mutable => {
                    is_void
                        || !(parameter.of_type.is_collection() || parameter.of_type == Type::Text)
                }
                _ => false,
            };
            parameters.push(parameter);
        }
        for at in 0..parameters.len() {
            if let Type::Items { shape: Shape::Array, length: None, .. } = parameters[at].of_type {
                let length =
                    (at + 1..parameters.len()).chain((0..at).rev()).find(|&it| is_whole(it));
                match length {
                    Some(length) => parameters[length].length_of.push(at),
                    None => parameters[at].of_type = Type::Unknown(parameters[at].written.clone()),
                }
            }
        }
        parameters
    }

    /// `is_array` says whether a pointer to a plain value is an array, or the address of one
    /// variable.
    fn parameter(&self, it: &Declared, is_array: bool) -> Parameter {
        let (base, depth) = (self.base(&it.base, 0), it.stars + it.lengths.len());
        let shared = if it.is_const { Passing::Shared } else { Passing::Mutable };
        let fixed = |item: Type, length: &Option<usize>| Type::Items {
            shape: Shape::Array,
            item: item.into(),
            length: *length,
        };
        let (of_type, written, passing) = match (&base, depth) {
            (_, 0) => (
                self.of(it, 0),
                it.base.clone(),
                if it.is_reference { shared } else { Passing::Value },
            ),
            (Type::Char, 1) => (Type::Text, "char *".into(), shared),
            (Type::Char, 2) if it.stars > 0 => {
                (Type::items(Shape::Array, Type::Text), "char *[]".into(), shared)
            }
            (Type::Object(_), 1) if it.stars == 1 => (base, format!("{} *", it.base), shared),
            (Type::Object(_), 2) if it.stars == 2 => {
                (base, format!("{} *", it.base), Passing::Address)
            }
            (Type::Object(_) | Type::Nothing, _) => {
                (Type::Unknown(it.base.clone()), format!("{} *", it.base), shared)
            }
            (_, 1) if !is_array => (base, it.base.clone(), Passing::Address),
            (_, 1) => {
                (fixed(base, it.lengths.first().unwrap_or(&None)), format!("{}[]", it.base), shared)
            }
            _ if it.stars == 0 && it.lengths[1..].iter().all(Option::is_some) => {
                let brackets: String =
                    it.lengths[1..].iter().flatten().map(|it| format!("[{it}]")).collect();
                (
                    it.lengths.iter().rev().fold(base, fixed),
                    format!("{}[]{brackets}", it.base),
                    shared,
                )
            }
            _ => (Type::Unknown(it.base.clone()), format!("{} **", it.base), shared),
        };
        Parameter { name: it.name.clone(), of_type, written, passing, ..Parameter::default() }
    }
}
