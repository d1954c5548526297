//! `[calls]` in Java: how calls and values are written.

#[cfg(feature = "cli")]
mod driver;
#[cfg(feature = "cli")]
mod read;
#[cfg(feature = "cli")]
mod skeleton;

use super::Java;
use crate::calls::show::{pairs, plain_literal};
use crate::calls::{Callable, Calling, Function, Interface, Local, Role, Shape, Type, Value};

impl Calling for Java {
    fn literal(&self, value: &Value, parts: &[String], of_type: &Type, written: &str) -> String {
        let (all, plain) = (parts.join(", "), plain_literal(value));
        let class = |usual: &'static str| {
            let own = written.split('<').next().unwrap_or_default();
            let is_interface = ["", "List", "Collection", "Iterable", "Set", "Map"].contains(&own);
            match own {
                "Queue" | "Deque" => "ArrayDeque",
                _ if is_interface => usual,
                own => own,
            }
        };
        match (value, of_type) {
            (Value::Int(_), Type::Int { bits: 64, .. }) => plain + "L",
            (Value::Int(_), Type::Int { bits: 8 | 16, .. }) => {
                format!("({}) {plain}", name(of_type))
            }
            (Value::Int(_), Type::Int { bits: 100, .. }) => format!("BigInteger.valueOf({plain})"),
            (Value::Decimal(_), Type::Decimal { bits: 32 }) => plain + "f",
            (Value::Items(Shape::Array, _), _) => {
                let inner = format!(
                    "new {} ",
                    of_type.parts().first().map_or(String::new(), |it| name(it))
                );
                let rows: Vec<&str> =
                    parts.iter().map(|it| it.strip_prefix(&inner).unwrap_or(it)).collect();
                let of_array = if written.is_empty() { name(of_type) } else { written.into() };
                format!("new {of_array} {{{}}}", rows.join(", "))
            }
            (Value::Items(Shape::Tuple, _), _) => parts.join("="),
            (Value::Items(Shape::Set, _), _) => {
                format!("new {}<>(List.of({all}))", class("HashSet"))
            }
            (Value::Items(..), _) => format!("new {}<>(List.of({all}))", class("ArrayList")),
            (Value::Map(_), _) if parts.len() <= 20 => {
                format!("new {}<>(Map.of({all}))", class("HashMap"))
            }
            (Value::Map(_), _) => {
                let entries = pairs(parts, |key, value| format!("Map.entry({key}, {value})"));
                format!("new {}<>(Map.ofEntries({entries}))", class("HashMap"))
            }
            (Value::Variant(..), Type::Enum(name, _)) => format!("{name}.{plain}"),
            (Value::Variant(..), _) if plain == "Some" => format!("Optional.of({all})"),
            (Value::Variant(..), _) if plain == "None" => "Optional.empty()".into(),
            (Value::Function(body), _) if written.starts_with("Comparator") => {
                format!("Comparator.{}Order()", if body == "a - b" { "natural" } else { "reverse" })
            }
            (Value::Function(body), _) => format!("({}) -> {body}", Function::parameters(body)),
            _ => plain,
        }
    }

    fn call(&self, callable: &Callable, args: &[String], interface: &Interface) -> String {
        let class = callable.class.as_deref().unwrap_or_default();
        match callable.role {
            Role::Constructor => {
                let is_generic = interface.class(class).is_some_and(|it| !it.arguments.is_empty());
                format!("new {class}{}({})", if is_generic { "<>" } else { "" }, args.join(", "))
            }
            Role::Function => format!("{class}.{}({})", callable.name, args.join(", ")),
            _ => format!("{}.{}({})", args[0], callable.name, args[1..].join(", ")),
        }
    }

    fn declare(&self, local: &Local, interface: &Interface) -> String {
        let Local { name, of_type, written, expression } = local;
        match of_type {
            Type::Object(class) => {
                let arguments = interface.class(class).map_or("", |it| &it.arguments);
                format!("{class}{arguments} {name} = {expression};")
            }
            Type::Option(_) if written.is_empty() => format!("var {name} = {expression}.get();"),
            _ => {
                let array = format!("new {written} ");
                format!(
                    "{written} {name} = {};",
                    expression.strip_prefix(&array).unwrap_or(expression)
                )
            }
        }
    }

    fn print(&self, expression: &str, of_type: &Type, _: &Value) -> String {
        let is_array = |it: &Type| matches!(it, Type::Items { shape: Shape::Array, .. });
        let method = match of_type.parts().first() {
            Some(item) if is_array(of_type) && is_array(item) => "deepToString",
            _ if is_array(of_type) => "toString",
            _ => return format!("System.out.println({expression});"),
        };
        format!("System.out.println(java.util.Arrays.{method}({expression}));")
    }

    fn looks_up_names(&self) -> bool {
        true
    }

    #[cfg(feature = "cli")]
    fn read(&self, files: &[(String, String)]) -> crate::error::Result<Interface> {
        read::read(files)
    }

    #[cfg(feature = "cli")]
    fn add_driver(
        &self,
        source: &mut crate::submission::Source,
        driving: &crate::calls::Driving,
    ) -> crate::error::Result<()> {
        driver::add(source, driving)
    }

    #[cfg(feature = "cli")]
    fn skeleton(
        &self,
        file: &(String, String),
        contract: &crate::calls::Contract,
    ) -> crate::error::Result<String> {
        skeleton::of(file, contract)
    }
}

/// The name of an array's type, or of its items'.
fn name(of_type: &Type) -> String {
    let name = match of_type {
        Type::Items { shape: Shape::Array, item, .. } => return name(item) + "[]",
        Type::Object(name) | Type::Enum(name, _) => name,
        Type::Bool => "boolean",
        Type::Char => "char",
        Type::Int { bits: 8, .. } => "byte",
        Type::Int { bits: 16, .. } => "short",
        Type::Int { bits: 32, .. } => "int",
        Type::Int { .. } => "long",
        Type::Decimal { bits: 32 } => "float",
        Type::Decimal { .. } => "double",
        Type::Text => "String",
        _ => "Object",
    };
    name.into()
}
