//! `[calls]` in C and C++: how calls and values are written.

#[cfg(feature = "cli")]
mod driver;
#[cfg(feature = "cli")]
mod read;
#[cfg(feature = "cli")]
mod skeleton;
#[cfg(feature = "cli")]
mod transfer;
#[cfg(feature = "cli")]
mod types;

use super::Dialect;
use crate::calls::show::{pairs, plain_literal};
use crate::calls::{Callable, Calling, Function, Interface, Local, Parameter, Passing, Role};
use crate::calls::{Shape, Type, Value};

/// The name of a made-up constructor that gives an empty linked structure, which is a null pointer.
const EMPTY: &str = "NULL";

fn is_array(of_type: &Type) -> bool {
    matches!(of_type, Type::Items { shape: Shape::Array, .. })
}

/// `int[][3]` is `int` and `[][3]`.
fn base_and_brackets(written: &str) -> (&str, &str) {
    written.split_at(written.find('[').unwrap_or(written.len()))
}

impl Dialect {
    #[cfg(feature = "cli")]
    fn language(self) -> crate::language::Language {
        match self {
            Dialect::C => crate::language::Language::C,
            Dialect::Cpp => crate::language::Language::Cpp,
        }
    }

    /// Whether a variable holds an object's address, and not the object.
    fn points_to_objects(self) -> bool {
        self == Dialect::C
    }
}

impl Calling for Dialect {
    fn literal(&self, value: &Value, parts: &[String], of_type: &Type, _: &str) -> String {
        let (all, plain) = (parts.join(", "), plain_literal(value));
        match (value, of_type) {
            (Value::Null, _) => EMPTY.into(),
            (Value::Bool(truth), _) if *self == Dialect::C => u8::from(*truth).to_string(),
            (Value::Items(..) | Value::Record(..), _) => format!("{{{all}}}"),
            (Value::Map(_), _) => {
                format!("{{{}}}", pairs(parts, |key, value| format!("{{{key}, {value}}}")))
            }
            (Value::Variant(..), Type::Enum(name, _)) if *self == Dialect::Cpp => {
                format!("{name}::{plain}")
            }
            (Value::Variant(..), _) if plain == "Some" => all,
            (Value::Variant(..), _) if plain == "None" => "std::nullopt".into(),
            (Value::Function(body), Type::Function(takes, _)) => {
                let of_type = if takes.contains(&Type::Text) { "std::string" } else { "int" };
                let names = Function::parameters(body).replace(", ", &format!(", {of_type} "));
                let start = if *self == Dialect::C { "" } else { "[]" };
                format!("{start}({of_type} {names}) {{ return {body}; }}")
            }
            _ => plain,
        }
    }

    fn call(&self, callable: &Callable, args: &[String], interface: &Interface) -> String {
        let passed = callable.parameters.iter().zip(args).map(|(it, arg)| {
            let is_object = matches!(it.of_type, Type::Object(_)) && !self.points_to_objects();
            let is_pointer = is_object && it.written.ends_with('*') && arg != EMPTY;
            if it.passing == Passing::Address || is_pointer {
                format!("&{arg}")
            } else {
                arg.clone()
            }
        });
        let (args, name): (Vec<String>, _) = (passed.collect(), &callable.name);
        let class = callable.class.as_deref().unwrap_or_default();
        match (
            callable.role,
            name.strip_prefix("operator").filter(|it| !it.contains(char::is_alphanumeric)),
            &args[..],
        ) {
            _ if name == EMPTY => EMPTY.into(),
            (Role::Constructor, ..) => {
                format!(
                    "{class}{}({})",
                    interface.class(class).map_or("", |it| &it.arguments),
                    args.join(", ")
                )
            }
            (_, Some("<<"), [object]) => object.clone(),
            (_, Some("[]"), [object, index]) => format!("{object}[{index}]"),
            (_, Some(sign), [left, right]) if sign != "()" => format!("({left} {sign} {right})"),
            (_, Some(sign), [only]) if sign != "()" => format!("({sign}{only})"),
            (Role::Function, ..) if class.is_empty() => {
                format!("{}{name}({})", callable.scope, args.join(", "))
            }
            (Role::Function, ..) => format!("{class}::{name}({})", args.join(", ")),
            _ => format!("{}.{name}({})", args[0], args[1..].join(", ")),
        }
    }

    fn declare(&self, local: &Local, interface: &Interface) -> String {
        let Local { name, of_type, written, expression } = local;
        let (base, brackets) = base_and_brackets(written);
        match of_type {
            Type::Object(class) => {
                let Some(class) = interface.class(class) else { return String::new() };
                let (scope, own, arguments) = (&class.scope, &class.name, &class.arguments);
                let star = if self.points_to_objects() || *expression == EMPTY { "*" } else { "" };
                format!("{scope}{own}{arguments} {star}{name} = {expression};")
            }
            Type::Text if written.ends_with('*') => format!("char {name}[200] = {expression};"),
            Type::Function(..) if *self == Dialect::C => format!("int {name}{expression}"),
            Type::Function(..) => format!("auto {name} = {expression};"),
            // C has no empty array.
            _ if *expression == "{}" && !brackets.is_empty() => {
                format!("{base} {name}[1]{} = {{0}};", &brackets[2..])
            }
            _ => format!("{base} {name}{brackets} = {expression};"),
        }
    }

    fn print(&self, expression: &str, of_type: &Type, expected: &Value) -> String {
        match (of_type, expected) {
            (Type::Record(_, types), Value::Record(_, fields)) => {
                let each = types.iter().zip(fields).map(|((name, of_type), (_, value))| {
                    self.print(&format!("{expression}.{name}"), of_type, value)
                });
                each.collect::<Vec<_>>().join("\n")
            }
            (Type::Items { item, .. }, Value::Items(_, items)) => {
                let index = if expression.ends_with("[i]") { "j" } else { "i" };
                let first = items.first().unwrap_or(&Value::Null);
                let (start, each) = match is_array(of_type) {
                    true => (
                        format!("int {index} = 0; {index} < {}; {index}++", items.len()),
                        format!("{expression}[{index}]"),
                    ),
                    false => (
                        format!("const auto& {} : {expression}", item_name(expression)),
                        item_name(expression).into(),
                    ),
                };
                format!("for ({start}) {{ {} }}", self.print(&each, item, first).replace('\n', " "))
            }
            (Type::Map(..), _) => format!(
                "for (const auto& entry : {expression}) \
                 std::cout << entry.first << \": \" << entry.second << \"\\n\";"
            ),
            (Type::Tuple(types), _) => {
                let each: Vec<String> =
                    (0..types.len()).map(|at| format!("std::get<{at}>({expression})")).collect();
                format!("std::cout << {} << \"\\n\";", each.join(" << \" \" << "))
            }
            (Type::Option(item), _) => self.print(&format!("{expression}.value()"), item, expected),
            (Type::Object(_) | Type::Record(..), _) => format!("{expression};"),
            (Type::Enum(..), _) if *self == Dialect::Cpp => {
                format!("std::cout << (int) {expression} << \"\\n\";")
            }
            _ if *self == Dialect::Cpp => format!("std::cout << {expression} << \"\\n\";"),
            (Type::Int { bits: 64, .. }, _) => {
                format!("printf(\"%lld\\n\", (long long) {expression});")
            }
            (Type::Text, _) => format!("printf(\"%s\\n\", {expression});"),
            (Type::Char, _) => format!("printf(\"%c\\n\", {expression});"),
            (Type::Decimal { .. }, _) => format!("printf(\"%f\\n\", {expression});"),
            _ => format!("printf(\"%d\\n\", {expression});"),
        }
    }

    fn needs_variable(&self, parameter: &Parameter) -> bool {
        let is_plain = matches!(parameter.of_type, Type::Record(..) | Type::Function(..));
        is_array(&parameter.of_type)
            || parameter.passing == Passing::Mutable
            || (is_plain && *self == Dialect::C)
    }

    fn underrun_guard_seed(&self) -> Option<u64> {
        Some(2)
    }

    /// A C compiler only warns of a pointer to another type, and then the call reads nonsense.
    fn can_stand_for(&self, own: &Callable, asked: &Callable) -> bool {
        fn pointee(parameter: &Parameter) -> Option<&Type> {
            let mut of_type = &parameter.of_type;
            while let Type::Items { item, .. } = of_type {
                of_type = item;
            }
            match of_type {
                Type::Text => Some(&Type::Char),
                Type::Object(_) => Some(&Type::Nothing),
                _ => (is_array(&parameter.of_type) || parameter.passing == Passing::Address)
                    .then_some(of_type),
            }
        }
        let is_alike = |(own, asked): (&Parameter, &Parameter)| pointee(own) == pointee(asked);
        let returns_text = |it: &Callable| it.returns == Type::Text;
        *self == Dialect::Cpp
            || (own.parameters.iter().zip(&asked.parameters).all(is_alike)
                && (returns_text(own) == returns_text(asked) || asked.returns == Type::Nothing))
    }

    #[cfg(feature = "cli")]
    fn read(&self, files: &[(String, String)]) -> crate::error::Result<Interface> {
        read::read(*self, files)
    }

    #[cfg(feature = "cli")]
    fn add_driver(
        &self,
        source: &mut crate::submission::Source,
        driving: &crate::calls::Driving,
    ) -> crate::error::Result<()> {
        driver::add(*self, source, driving);
        Ok(())
    }

    #[cfg(feature = "cli")]
    fn skeleton(
        &self,
        file: &(String, String),
        contract: &crate::calls::Contract,
    ) -> crate::error::Result<String> {
        skeleton::of(*self, file, contract)
    }
}

/// The name of the variable in a loop over a collection. The collection may itself be an outer
/// loop's variable.
fn item_name(collection: &str) -> &'static str {
    if collection == "item" { "inner" } else { "item" }
}
