//! All that `[calls]` needs to know of one language.

use super::names::Binding;
use super::{Callable, Contract, Interface, Type, Value};

pub trait Calling: Sync {
    /// A value as it would be typed, given its parts as they would be. `written` is its type as
    /// the reference writes it, where that is known.
    fn literal(&self, value: &Value, parts: &[String], of_type: &Type, written: &str) -> String;

    /// The expression that calls it. A method's object is the first argument.
    fn call(&self, callable: &Callable, args: &[String], interface: &Interface) -> String;

    /// The statement that makes a variable.
    fn declare(&self, local: &Local, interface: &Interface) -> String;

    /// The statement that prints an expression, which is expected to have this value.
    fn print(&self, expression: &str, of_type: &Type, expected: &Value) -> String;

    fn statement(&self, expression: &str) -> String {
        format!("{expression};")
    }

    fn repeat(&self, times: usize, statement: &str) -> String {
        format!("for (int i = 0; i < {times}; i++) {statement}")
    }

    /// Whether an argument must be put in a variable before it can be passed.
    fn needs_variable(&self, _parameter: &super::Parameter) -> bool {
        false
    }

    /// What its programmers say of an exception: "throw", "raise".
    fn throw(&self) -> (&'static str, &'static str) {
        ("throw", "threw")
    }

    /// Whether parameters can be without a type, which the examples then show.
    fn infers_types(&self) -> bool {
        false
    }

    /// Whether its driver finds callables as it runs, and so those that are inherited or supplied.
    fn looks_up_names(&self) -> bool {
        false
    }

    /// A seed under which a strict driver guards the memory before each array, and not after it.
    fn seed_of_other_guards(&self) -> Option<u64> {
        None
    }

    /// Whether a student's declaration can be called as the task's is. Most compilers will say.
    fn can_stand_for(&self, _own: &Callable, _asked: &Callable) -> bool {
        true
    }

    /// Everything that the files declare, public or not. Each file is its path and its text.
    #[cfg(feature = "cli")]
    fn read(&self, files: &[(String, String)]) -> crate::error::Result<Interface>;

    /// Makes a program of the source, with a driver in place of any `main` of its own.
    #[cfg(feature = "cli")]
    fn add_driver(
        &self,
        source: &mut crate::submission::Source,
        driving: &Driving,
    ) -> crate::error::Result<()>;

    /// Whether running the files would do anything.
    #[cfg(feature = "cli")]
    fn has_program(&self, files: &[(String, String)]) -> crate::error::Result<bool> {
        Ok(self.read(files)?.callables.iter().any(|it| it.name == "main"))
    }

    /// A driver that a starter's own build compiles with the student's file at this path from it.
    #[cfg(feature = "cli")]
    fn starter_driver(&self, _contract: &Contract, _path: &str) -> Option<String> {
        None
    }

    /// One of the reference's files, with the task's signatures and none of their bodies.
    #[cfg(feature = "cli")]
    fn skeleton(
        &self,
        file: &(String, String),
        contract: &Contract,
    ) -> crate::error::Result<String>;
}

/// What a driver is made from.
pub struct Driving<'a> {
    pub contract: &'a Contract,
    /// What the program declares.
    pub own: &'a Interface,
    pub binding: &'a Binding,
    /// The driver is the reference's, and skips the calls that are not `valid`.
    pub is_reference: bool,
    /// It also looks out for a whole number that overflows, and for a bad index.
    pub is_strict: bool,
}

impl Driving<'_> {
    /// The name of a driver's file, without its extension.
    pub const FILE: &'static str = "labcheck_calls";

    /// Ends the line of a driver that calls this callable, so that a compiler's complaint about the
    /// line can be laid to it alone.
    pub fn mark(index: usize) -> String {
        format!(" // labcheck calls {index}\n")
    }

    pub fn marked(line: &str) -> Option<usize> {
        line.rsplit_once(" // labcheck calls ")?.1.parse().ok()
    }

    pub fn valid(&self, index: usize) -> Option<String> {
        let valid = self.contract.valid[index].as_ref().filter(|_| self.is_reference)?;
        Some(valid.replace(['\r', '\n'], " "))
    }
}

/// A variable in the lines that a student is shown.
pub struct Local<'a> {
    pub name: &'a str,
    pub of_type: &'a Type,
    /// As for [`Calling::literal`].
    pub written: &'a str,
    pub expression: &'a str,
}

/// A function that can be passed as an argument. Its body means the same in all five languages.
pub struct Function {
    pub body: &'static str,
    /// `a`, or `a` and `b`.
    arity: usize,
    is_test: bool,
}

const fn function(body: &'static str, arity: usize, is_test: bool) -> Function {
    Function { body, arity, is_test }
}

/// As a comparator, `a - b` stands for the natural order of any type, and `b - a` for its reverse.
pub const FUNCTIONS: [Function; 8] = [
    function("a - b", 2, false),
    function("b - a", 2, false),
    function("a < b", 2, true),
    function("a > b", 2, true),
    function("a % 2 == 0", 1, true),
    function("a > 2", 1, true),
    function("a * 2", 1, false),
    function("a + 1", 1, false),
];

impl Function {
    pub fn fits(&self, of_type: &Type) -> bool {
        let Type::Function(takes, gives) = of_type else { return false };
        let is_whole = |it: &Type| matches!(it, Type::Int { signed: true, .. });
        let is_ordered = self.arity == 2 && takes.iter().all(|it| *it == Type::Text);
        takes.len() == self.arity
            && (takes.iter().all(is_whole) || is_ordered)
            && if self.is_test { **gives == Type::Bool } else { is_whole(gives) }
    }

    /// The names of the parameters in a body, between commas.
    pub fn parameters(body: &str) -> &'static str {
        if body.contains('b') { "a, b" } else { "a" }
    }
}
