//! `[calls]` in Rust: how calls and values are written.

#[cfg(feature = "cli")]
mod driver;
#[cfg(feature = "cli")]
mod read;

use super::Rust;
use crate::calls::show::{pairs, plain_literal};
use crate::calls::{Callable, Calling, Function, Interface, Local, Parameter, Passing, Role};
use crate::calls::{Shape, Type, Value};

fn borrowed(parameter: &Parameter, arg: &str) -> String {
    match parameter.passing {
        Passing::Value => arg.into(),
        Passing::Shared => format!("&{arg}"),
        Passing::Mutable | Passing::Address => format!("&mut {arg}"),
    }
}

impl Calling for Rust {
    fn literal(&self, value: &Value, parts: &[String], of_type: &Type, written: &str) -> String {
        let (all, plain) = (parts.join(", "), plain_literal(value));
        let class = |usual| written.split('<').next().filter(|it| !it.is_empty()).unwrap_or(usual);
        match (value, of_type) {
            (Value::Null, _) => "()".into(),
            (Value::Text(_), Type::Text) if !written.starts_with('&') => format!("{plain}.into()"),
            (Value::Items(Shape::Tuple, _), _) => format!("({all})"),
            (Value::Items(Shape::Set, _), _) => format!("{}::from([{all}])", class("HashSet")),
            (Value::Items(..), Type::Items { length: Some(_), .. }) => format!("[{all}]"),
            (Value::Items(..), _) if class("Vec") == "Vec" => format!("vec![{all}]"),
            (Value::Items(..), _) => format!("[{all}].into()"),
            (Value::Map(_), _) => {
                format!(
                    "{}::from([{}])",
                    class("HashMap"),
                    pairs(parts, |key, value| format!("({key}, {value})"))
                )
            }
            (Value::Record(name, fields), _) => {
                let fields: Vec<String> = fields
                    .iter()
                    .zip(parts)
                    .map(|((name, _), it)| format!("{name}: {it}"))
                    .collect();
                format!("{name} {{ {} }}", fields.join(", "))
            }
            (Value::Variant(..), Type::Enum(name, _)) => format!("{name}::{plain}"),
            (Value::Variant(..), _) if !parts.is_empty() => format!("{plain}({all})"),
            (Value::Variant(..), _) if plain == "Ok" => "Ok(())".into(),
            (Value::Function(body), _) => format!("|{}| {body}", Function::parameters(body)),
            _ => plain,
        }
    }

    fn call(&self, callable: &Callable, args: &[String], _: &Interface) -> String {
        let passed =
            callable.parameters.iter().zip(args).skip(usize::from(callable.has_receiver()));
        let passed = passed.map(|(it, arg)| borrowed(it, arg)).collect::<Vec<_>>().join(", ");
        match (callable.role, &callable.class) {
            (Role::Method, _) => format!("{}.{}({passed})", args[0], callable.name),
            (_, Some(class)) => format!("{class}::{}({passed})", callable.name),
            (_, None) => format!("{}({passed})", callable.name),
        }
    }

    fn declare(&self, local: &Local, _: &Interface) -> String {
        let Local { name, of_type, written, expression } = local;
        match of_type {
            Type::Option(_) | Type::Result(..) if written.is_empty() => {
                format!("let mut {name} = {expression}.unwrap();")
            }
            _ if written.is_empty() => format!("let mut {name} = {expression};"),
            _ => format!("let mut {name}: {written} = {expression};"),
        }
    }

    fn print(&self, expression: &str, of_type: &Type, _: &Value) -> String {
        match of_type.has_object() {
            true => format!("{expression};"),
            false => format!("println!(\"{{:?}}\", {expression});"),
        }
    }

    fn repeat(&self, times: usize, statement: &str) -> String {
        format!("for _ in 0..{times} {{ {statement} }}")
    }

    fn throw(&self) -> (&'static str, &'static str) {
        ("end in a", "ended in a")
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
    fn starter_driver(&self, contract: &crate::calls::Contract, path: &str) -> Option<String> {
        Some(driver::for_cargo(contract, path))
    }

    #[cfg(feature = "cli")]
    fn skeleton(
        &self,
        file: &(String, String),
        contract: &crate::calls::Contract,
    ) -> crate::error::Result<String> {
        read::skeleton(file, contract)
    }
}
