//! All that `[calls]` needs to know of one language.

use super::names::Binding;
use super::{Callable, Contract, Interface, Type, Value};

pub trait Calling: Sync {
    /// A value as source code. `parts` has the code of each of [`Value::parts`]. `written` is the
    /// value's type as the reference spells it, or empty if that is not known.
    fn literal(&self, value: &Value, parts: &[String], of_type: &Type, written: &str) -> String;

    /// The expression that calls the callable. A method's object is the first argument.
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

    /// The verb for an exception, in the present and the past: "raise", "raised".
    fn throw(&self) -> (&'static str, &'static str) {
        ("throw", "threw")
    }

    /// Whether a parameter may have no declared type, which is then inferred from the examples.
    fn infers_types(&self) -> bool {
        false
    }

    /// Whether the driver finds callables by name at run time, and so also finds those that are
    /// inherited or that the language supplies.
    fn looks_up_names(&self) -> bool {
        false
    }

    /// A strict driver may put a guard page after each array, to catch overruns. Under this seed it
    /// puts the page before the array, to catch underruns.
    fn underrun_guard_seed(&self) -> Option<u64> {
        None
    }

    /// Whether a student's declaration can be called as the task's is. The default leaves that for
    /// the build or the driver to find out.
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

    /// A driver for a starter's own build to compile. `path` leads from the driver to the student's
    /// file.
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
    /// The driver also detects integer overflow and reads outside an array, where the language
    /// needs help to do so.
    pub is_strict: bool,
}

impl Driving<'_> {
    /// The name of a driver's file, without its extension.
    pub const FILE: &'static str = "labcheck_calls";

    /// A comment to end the driver's line that calls this callable, so that a compile error on the
    /// line can be blamed on that callable alone.
    pub fn mark(index: usize) -> String {
        format!(" // labcheck calls {index}\n")
    }

    /// The index in the [`Self::mark`] that ends this line, if it has one.
    pub fn marked(line: &str) -> Option<usize> {
        line.rsplit_once(" // labcheck calls ")?.1.parse().ok()
    }

    /// The author's `valid` condition for a callable, on one line. `None` in a student's driver.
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
    is_predicate: bool,
}

const fn function(body: &'static str, arity: usize, is_predicate: bool) -> Function {
    Function { body, arity, is_predicate }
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
            && if self.is_predicate { **gives == Type::Bool } else { is_whole(gives) }
    }

    /// The parameter list for a body: `a`, or `a, b`.
    pub fn parameters(body: &str) -> &'static str {
        if body.contains('b') { "a, b" } else { "a" }
    }
}
