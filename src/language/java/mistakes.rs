//! javac's commonest errors, by their diagnostic codes.

use crate::language::advice::Advice;

/// A key is a code, or a code and its first argument. The longer key is tried first.
const MISTAKES: Advice = Advice(&[
    (
        "expected ';'",
        "The compiler thinks that a statement ends at the `^`, so most likely a `;` is missing there, or an operator such as `+`.",
    ),
    (
        "expected ')'|expected2 ')'",
        "A `(` is still open at the `^`, so add its `)`, or the `+` or `,` that is missing there.",
    ),
    (
        "expected token.identifier",
        "A name is needed at the `^`: a parameter may lack its type, or a statement may stand outside every method.",
    ),
    (
        "expected3 class|expected4 class|class.method.or.field.expected|statement.not.expected",
        "This code stands where only a declaration can, so look for a `}` too many above it.",
    ),
    (
        "expected|expected2|expected3|expected4",
        "Java's grammar needs another sign at the `^`, so compare that line and the one before with an example that works.",
    ),
    (
        "premature.eof",
        "The file ends while something is still open, which is most often a `{` without its `}`.",
    ),
    (
        "illegal.start.of.expr",
        "A value or a statement cannot start like this: look for an operator with nothing after it, or a missing `}` at the end of the method above.",
    ),
    (
        "illegal.start.of.type",
        "A type is needed here; if this is a statement, it is outside every method, so look for a `}` too many above it.",
    ),
    (
        "not.stmt",
        "This works out a value and does nothing with it, so assign it with `=`, or add the `()` of a call.",
    ),
    (
        "else.without.if",
        "This `else` follows no `if`, so put braces around the lines of the `if`, and no `;` straight after its condition.",
    ),
    ("unclosed.str.lit", "A string must end with `\"` on the line where it starts."),
    (
        "unclosed.char.lit|empty.char.lit",
        "Single quotes hold exactly one character, so use double quotes for any other text.",
    ),
    (
        "illegal.char",
        "This character cannot stand in code; curly quotes and odd spaces come from pasting, so type that part again.",
    ),
    (
        "invalid.meth.decl.ret.type.req",
        "A method needs a return type or `void` before its name, and a constructor must be named exactly as its class.",
    ),
    (
        "cant.resolve kindname.variable",
        "No variable of that name can be seen here, so check its spelling, and that it is declared earlier, in braces that are still open.",
    ),
    (
        "cant.resolve kindname.method",
        "No such method was found, so check its spelling and capitals, and the type of what it is called on.",
    ),
    (
        "cant.resolve kindname.class",
        "No class of that name was found, so check its capitals, and that it is imported or its file is handed in.",
    ),
    ("cant.resolve", "Nothing of that name can be seen here, so check its spelling and capitals."),
    (
        "doesnt.exist",
        "What stands before the dot is no class or package known here, so check its spelling and capitals, as in `System` and `java.util`.",
    ),
    (
        "prob.found.req compiler.misc.possible.loss.of.precision",
        "The value might not fit the narrower type, so use the wider type, or a cast such as `(int)` if you mean to cut it.",
    ),
    (
        "prob.found.req compiler.misc.unexpected.ret.val",
        "This `return` gives a value where none is wanted, so remove the value, or give the method a type in place of `void`.",
    ),
    (
        "prob.found.req compiler.misc.missing.ret.val",
        "This `return` needs a value of the method's type after it.",
    ),
    (
        "prob.found.req",
        "The value is not of the type that is needed there, so convert it or change the type; in a condition, check for `=` where `==` is meant.",
    ),
    (
        "cant.apply.symbol|cant.apply.symbols",
        "The arguments do not fit the parameters, so compare their number, order and types with the declaration.",
    ),
    (
        "missing.ret.stmt",
        "Some way through the method reaches its end without a `return`, so add one for when no `if` or loop returns.",
    ),
    (
        "var.might.not.have.been.initialized",
        "On some way to this line the variable gets no value, so give it one where it is declared.",
    ),
    (
        "already.defined",
        "That name is declared already, so leave out the type to use the same variable again, or choose another name.",
    ),
    (
        "non-static.cant.be.ref",
        "Static code such as `main` has no object of its own, so use this through an object, or make it `static` too.",
    ),
    (
        "unreachable.stmt",
        "This can never run, since what comes before it always leaves with `return`, `break`, `continue` or `throw`, or is a loop that never ends or never starts.",
    ),
    (
        "operator.cant.be.applied|operator.cant.be.applied.1|incomparable.types",
        "The operator does not work on these types: text needs `equals` or `compareTo`, and `a < b < c` is written `a < b && b < c`.",
    ),
    (
        "cant.deref",
        "A primitive value such as an `int` or a `char` has no methods or fields, so no dot can follow it; compare it with `==`.",
    ),
    (
        "array.req.but.found",
        "Only an array takes `[ ]`: use `charAt` for a string, and `get` for a list.",
    ),
    (
        "unreported.exception.need.to.catch.or.throw",
        "This can throw a checked exception, so put it in a `try` with a `catch`, or add `throws` to the method.",
    ),
    (
        "report.access",
        "That member is hidden from this class, so use a public method of its own class, such as a getter.",
    ),
    (
        "does.not.override.abstract",
        "The class lacks a method that its interface or parent demands, so write it with exactly that name and those parameter types.",
    ),
    (
        "cant.assign.val.to.final.var|cant.assign.val.to.var",
        "A `final` variable gets its value only once, so use another variable, or remove `final`.",
    ),
    // Warnings, which `-Werror` makes errors of.
    (
        "raw.class.use|unchecked.call.mbr.of.raw.type",
        "The type needs to say what it holds, as in `ArrayList<String>`.",
    ),
    (
        "possible.fall-through.into.case",
        "The case above runs on into this one, so end it with `break`.",
    ),
    ("empty.if", "The `;` after the condition is the whole body of the `if`, so remove it."),
]);

/// `raw` is as `-XDrawDiagnostics` has it, as in `compiler.err.expected: ';'`.
pub fn explain(raw: &str) -> Option<&'static str> {
    let (code, arguments) = raw.split_once(": ").unwrap_or((raw, ""));
    let code = code.splitn(3, '.').nth(2)?;
    // javac has several codes that start with `cant.resolve`, by how much detail it gives.
    let code = if code.starts_with("cant.resolve") { "cant.resolve" } else { code };
    let first = arguments.split(", ").next()?.split(": ").next()?;
    let first = first.strip_prefix('(').map_or(first, |nested| nested.trim_end_matches(')'));
    MISTAKES.on(&format!("{code} {first}")).or_else(|| MISTAKES.on(code))
}
