//! `[calls]` in Python: how calls and values are written.

#[cfg(feature = "cli")]
mod driver;
#[cfg(feature = "cli")]
mod read;

use super::Python;
use crate::calls::show::{pairs, plain_literal};
use crate::calls::{Callable, Calling, Function, Interface, Local, Role, Shape, Type, Value};

/// The special methods that are tested, each with the code that calls it: `len:len(a)` is for
/// `__len__`. `a` is the object, and `b` and `c` are the arguments.
const OPERATORS: &str = "str:str(a);repr:repr(a);len:len(a);bool:bool(a);int:int(a);float:float(a);\
    abs:abs(a);iter:list(a);reversed:list(reversed(a));next:next(a);neg:-a;invert:~a;contains:b in a;\
    getitem:a[b];setitem:a[b] = c;delitem:del a[b];eq:a == b;ne:a != b;lt:a < b;le:a <= b;gt:a > b;\
    ge:a >= b;add:a + b;sub:a - b;mul:a * b;truediv:a / b;floordiv:a // b;mod:a % b;pow:a ** b;\
    matmul:a @ b;and:a & b;or:a | b;xor:a ^ b;radd:b + a;rsub:b - a;rmul:b * a;iadd:a += b;\
    isub:a -= b;imul:a *= b";

fn operator(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("__")?.strip_suffix("__")?;
    OPERATORS.split(';').find_map(|it| it.strip_prefix(name)?.strip_prefix(':'))
}

impl Calling for Python {
    fn literal(&self, value: &Value, parts: &[String], of_type: &Type, _: &str) -> String {
        let all = parts.join(", ");
        match (value, of_type) {
            (Value::Null, _) => "None".into(),
            (Value::Bool(truth), _) => if *truth { "True" } else { "False" }.into(),
            (Value::Items(Shape::Tuple, items), _) if items.len() == 1 => format!("({all},)"),
            (Value::Items(Shape::Tuple, _), _) => format!("({all})"),
            (Value::Items(Shape::Set, items), _) if items.is_empty() => "set()".into(),
            (Value::Items(Shape::Set, _), _) => format!("{{{all}}}"),
            (Value::Items(..), _) => format!("[{all}]"),
            (Value::Map(_), _) => {
                format!("{{{}}}", pairs(parts, |key, value| format!("{key}: {value}")))
            }
            (Value::Variant(name, _), Type::Enum(class, _)) => format!("{class}.{name}"),
            (Value::Function(body), _) => format!("lambda {}: {body}", Function::parameters(body)),
            _ => plain_literal(value),
        }
    }

    fn call(&self, callable: &Callable, args: &[String], _: &Interface) -> String {
        let (name, class) = (&callable.name, callable.class.as_deref());
        if let Some(operator) = operator(name) {
            let words = operator.split_inclusive(|c: char| !c.is_alphabetic()).map(|piece| {
                let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
                let arg =
                    ["a", "b", "c"].iter().position(|it| *it == word).and_then(|at| args.get(at));
                format!("{}{}", arg.map_or(word, |it| it), &piece[word.len()..])
            });
            return words.collect();
        }
        match (callable.role, class) {
            (Role::Constructor, Some(class)) => format!("{class}({})", args.join(", ")),
            (Role::Property, _) => format!("{}.{name}", args[0]),
            (Role::Setter, _) => format!("{}.{name} = {}", args[0], args[1..].concat()),
            (Role::Method, _) => format!("{}.{name}({})", args[0], args[1..].join(", ")),
            (_, Some(class)) => format!("{class}.{name}({})", args.join(", ")),
            (_, None) => format!("{name}({})", args.join(", ")),
        }
    }

    fn declare(&self, local: &Local, _: &Interface) -> String {
        format!("{} = {}", local.name, local.expression)
    }

    fn print(&self, expression: &str, _: &Type, _: &Value) -> String {
        format!("print({expression})")
    }

    fn statement(&self, expression: &str) -> String {
        expression.into()
    }

    fn repeat(&self, times: usize, statement: &str) -> String {
        format!("for _ in range({times}): {statement}")
    }

    fn throw(&self) -> (&'static str, &'static str) {
        ("raise", "raised")
    }

    fn infers_types(&self) -> bool {
        true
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
    fn has_program(&self, files: &[(String, String)]) -> crate::error::Result<bool> {
        read::has_program(files)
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
