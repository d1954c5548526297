//! The statements of a C or C++ driver that read a value into a variable, or write one out.
//!
//! They use only what any container has, so the driver includes no header that could clash with a
//! student's own names.

use super::super::Dialect;
use super::is_array;
use crate::calls::{Driving, FUNCTIONS, Function, Shape, Type};

#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub dialect: Dialect,
    pub driving: &'a Driving<'a>,
    /// How deep inside a value this is. It numbers the loop variables, so that nested loops do not
    /// clash.
    pub depth: usize,
}

impl Transfer<'_> {
    fn deeper(self) -> Self {
        Transfer { depth: self.depth + 1, ..self }
    }

    /// The class as the program names it.
    pub fn class(self, name: &str) -> String {
        let (asked, own) =
            (self.driving.contract.interface.class(name), self.driving.binding.classes.get(name));
        let arguments = asked.map_or("", |it| &it.arguments);
        own.or(asked).map_or(name.into(), |it| format!("{}{}{arguments}", it.scope, it.name))
    }

    fn constant(self, of_enum: &str, name: &str) -> String {
        if self.dialect == Dialect::C { name.into() } else { format!("{of_enum}::{name}") }
    }

    pub fn read(self, place: &str, of_type: &Type) -> String {
        let (inner, depth) = (self.deeper(), self.depth);
        let (left, item) = (format!("lc_left{depth}"), format!("lc_item{depth}"));
        let each = format!("for (long {left} = (long) lc_whole(); {left} > 0; {left}--)");
        let member = |name: &str| format!("typename lc_plain<decltype({place})>::type::{name}");
        match of_type {
            Type::Decimal { .. } => format!("{place} = lc_decimal();"),
            Type::Text => format!("{place} = lc_text();"),
            Type::Enum(name, constants) => {
                let tests = constants.iter().map(|it| {
                    format!("if (lc_is({item}, \"{it}\")) {place} = {};", self.constant(name, it))
                });
                format!(
                    "{{ const char *{item} = lc_text(); lc_whole(); {} }}",
                    tests.collect::<String>()
                )
            }
            Type::Record(_, fields) => {
                let fields = fields.iter().map(|(name, of_type)| match of_type {
                    Type::Text => format!("lc_text(); lc_text_field({place}.{name});"),
                    _ => format!("lc_text(); {}", inner.read(&format!("{place}.{name}"), of_type)),
                });
                format!("lc_whole(); lc_text(); {}", fields.collect::<String>())
            }
            Type::Items { item: held, .. } if is_array(of_type) => {
                let read = inner.read(&format!("{place}[{item}]"), held);
                format!("{{ long {item} = 0; {each} {{ {read} {item}++; }} }}")
            }
            Type::Items { item: held, .. } if held.class().is_some() => {
                let object = format!("lc_as_{}(lc_whole())", held.class().unwrap_or_default());
                format!("{each} {place}.insert({place}.end(), lc_either({object}));")
            }
            Type::Items { item: held, .. } => {
                let read = inner.read(&item, held);
                format!(
                    "{each} {{ {} {item}{{}}; {read} {place}.insert({place}.end(), {item}); }}",
                    member("value_type")
                )
            }
            Type::Map(key, held) => {
                let (key, held) =
                    (inner.read(&item, key), inner.read(&format!("{place}[{item}]"), held));
                format!("{each} {{ {} {item}{{}}; {key} {held} }}", member("key_type"))
            }
            Type::Tuple(types) => {
                let parts = types
                    .iter()
                    .enumerate()
                    .map(|(at, it)| inner.read(&format!("std::get<{at}>({place})"), it));
                format!("lc_whole(); {}", parts.collect::<String>())
            }
            Type::Option(held) => {
                let read = inner.read(&format!("(*{place})"), held);
                format!(
                    "if (lc_is(lc_text(), \"Some\")) {{ {place}.emplace(); {read} }} else lc_whole();"
                )
            }
            Type::Function(takes, _) => {
                let fitting = FUNCTIONS.iter().enumerate().filter(|(_, it)| it.fits(of_type));
                let tests = fitting.map(|(at, it)| {
                    let function = match takes.contains(&Type::Text) {
                        true => format!(
                            "[](const auto& a, const auto& b) {{ return {}; }}",
                            it.body
                                .replace("a - b", "a.compare(b)")
                                .replace("b - a", "b.compare(a)")
                        ),
                        false if self.dialect == Dialect::C => {
                            format!("(__typeof__({place})) lc_function{at}")
                        }
                        false => format!(
                            "[](auto {}) {{ return {}; }}",
                            Function::parameters(it.body).replace(' ', " auto "),
                            it.body
                        ),
                    };
                    format!("if (lc_is({item}, \"{}\")) {place} = {function};", it.body)
                });
                format!("{{ const char *{item} = lc_text(); {} }}", tests.collect::<String>())
            }
            _ => format!("{place} = lc_whole();"),
        }
    }

    /// `length` is the expression for an array's length, where its type does not fix one.
    pub fn write(self, value: &str, of_type: &Type, length: &str) -> String {
        let (inner, item) = (self.deeper(), format!("lc_item{}", self.depth));
        let open =
            |letter: &str, count: &str| format!("lc_put_count('{letter}', (long long) {count});");
        match of_type {
            Type::Nothing
            | Type::Unknown(_)
            | Type::Function(..)
            | Type::Result(..)
            | Type::Either(_) => "lc_put(\" n\");".into(),
            Type::Bool => format!("lc_put({value} ? \" t\" : \" f\");"),
            Type::Char => format!("lc_put_count('c', (unsigned char) {value});"),
            Type::Int { .. } => format!("lc_put_whole((long long) {value}, (double) {value});"),
            Type::Decimal { .. } => format!("lc_put_decimal((double) {value});"),
            Type::Text => format!("lc_put_text({value});"),
            Type::Enum(name, constants) => {
                let tests = constants
                    .iter()
                    .map(|it| format!("{value} == {} ? \" v{it} n\" : ", self.constant(name, it)));
                format!("lc_put({}\" xanother%20value\");", tests.collect::<String>())
            }
            Type::Record(name, fields) => {
                let parts = fields.iter().map(|(name, it)| {
                    format!(
                        "lc_put(\" s{name}\"); {}",
                        inner.write(&format!("{value}.{name}"), it, "")
                    )
                });
                format!("lc_put(\" r{} s{name}\"); {}", fields.len(), parts.collect::<String>())
            }
            Type::Items { shape: Shape::Array, item: held, length: fixed } => {
                let length = fixed.map_or(length.into(), |it| it.to_string());
                let write = inner.write(&format!("{value}[{item}]"), held, "");
                format!(
                    "{} for (long {item} = 0; {item} < {length}; {item}++) {{ {write} }}",
                    open("a", &length)
                )
            }
            Type::Items { shape, item: held, .. } => {
                let write = inner.write(&item, held, "");
                format!(
                    "{} for (auto&& {item} : {value}) {{ {write} }}",
                    open(shape.letter(), &format!("{value}.size()"))
                )
            }
            Type::Map(key, held) => {
                let [key, held] = [("first", key), ("second", held)]
                    .map(|(part, it)| inner.write(&format!("{item}.{part}"), it, ""));
                format!(
                    "{} for (auto&& {item} : {value}) {{ {key} {held} }}",
                    open("m", &format!("{value}.size()"))
                )
            }
            Type::Tuple(types) => {
                let parts = types
                    .iter()
                    .enumerate()
                    .map(|(at, it)| inner.write(&format!("std::get<{at}>({value})"), it, ""));
                open("u", &types.len().to_string()) + &parts.collect::<String>()
            }
            Type::Option(held) => {
                format!(
                    "if ({value}) {{ lc_put(\" vSome\"); {} }} else lc_put(\" vNone n\");",
                    inner.write(&format!("(*{value})"), held, "")
                )
            }
            Type::Object(class) if self.dialect == Dialect::C => {
                format!("lc_put({value} ? \" r0 s{class}\" : \" n\");")
            }
            Type::Object(class) => format!("lc_describe_{class}(lc_address({value}));"),
        }
    }
}
