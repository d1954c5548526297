//! The commonest errors of C and C++, from GCC or Clang in any locale.
//!
//! A warning that has become an error is told by its option, and an error of the linker by the
//! objects' symbols. Most others have no code, so they get one from the syntax tree at their place.

mod diagnostic;
mod grammar;
mod library;
mod meaning;
mod names;

use self::diagnostic::Diagnostic;
use crate::language::advice::Advice;
use crate::runner::Unbuilt;
use crate::submission::Source;

const MISTAKES: Advice = Advice(&[
    // From `grammar`.
    ("semicolon", "A `;` is missing at the place shown, or at the end of the code before it."),
    ("bracket", "A `)` or a `]` is missing at the place shown."),
    ("extra-bracket", "There is a `)` too many at the place shown."),
    (
        "open-brace",
        "The file has more `{` than `}`, so indent the code, and find the block that is not closed.",
    ),
    (
        "extra-brace",
        "The file has more `}` than `{`, so indent the code, and find the block that is closed too soon.",
    ),
    ("open-string", "A string must end with `\"` on the line where it starts."),
    (
        "odd-character",
        "This character cannot stand in code; curly quotes and odd spaces come from pasting, so type that part again.",
    ),
    (
        "no-header",
        "That header cannot be included, so check its spelling, and hand it in if it is your own.",
    ),
    (
        "lone-else",
        "This `else` follows no `if`, so put braces around the lines of the `if`, and no `;` straight after its condition.",
    ),
    (
        "lone-break",
        "`break` belongs inside a loop or a `switch`, and `continue` inside a loop, so check the braces above.",
    ),
    (
        "equals",
        "A single `=` assigns, which needs a variable on its left, so write `==` to compare.",
    ),
    (
        "bare-condition",
        "The whole condition must stand in one pair of round brackets, as in `if (a > 0 && b > 0)`.",
    ),
    ("else-condition", "`else` takes no condition, so write `else if`, or remove the condition."),
    (
        "for-parts",
        "A `for` has three parts with `;` between them, as in `for (int i = 0; i < n; i++)`.",
    ),
    ("reversed-comparison", "The `=` comes second in `<=` and `>=`."),
    ("heading-semicolon", "No `;` belongs between a function's heading and its `{`."),
    (
        "define-semicolon",
        "A `;` at the end of a `#define` is pasted in wherever the name is used, so remove it.",
    ),
    (
        "side-by-side",
        "A string and a name or a number stand side by side, so look for a missing `,` or `<<` between them, or a missing `(`.",
    ),
    // From `meaning`.
    (
        "undeclared",
        "Nothing of that name is declared before this line, so check its spelling and capitals, and declare it or include its header.",
    ),
    (
        "out-of-scope",
        "That name is declared, but not where this line can see it: a variable lasts only from its declaration to the end of its block or loop.",
    ),
    (
        "declared-later",
        "The function is called above its declaration, so move it up, or put its prototype at the top of the file.",
    ),
    (
        "redeclared",
        "That name is declared already, so leave out the type to use the same variable again, or choose another name.",
    ),
    ("redefined", "That function has a body already, so remove or rename one of the two."),
    (
        "prototype",
        "This does not agree with an earlier declaration of the function, so give both the same return type and parameters.",
    ),
    (
        "needs-struct",
        "In C the type's name includes its `struct`, `union` or `enum`, so write that first, or add a `typedef`.",
    ),
    ("needs-std", "That name is in the standard library, so write `std::` before it."),
    (
        "argument-count",
        "The call has the wrong number of arguments, so compare it with the function's parameters.",
    ),
    (
        "no-member",
        "That type has no member of that name, so check the spelling against its declaration.",
    ),
    (
        "needs-arrow",
        "That variable is a pointer, so reach its members with `->` and not with a dot.",
    ),
    (
        "needs-dot",
        "That variable is not a pointer, so reach its members with a dot and not with `->`.",
    ),
    (
        "private",
        "That member is hidden from code outside its class, so use a public method, or declare it after `public:`.",
    ),
    (
        "array-assignment",
        "An array cannot be assigned with `=`, so copy its items one by one, or use `strcpy` for a string.",
    ),
    (
        "const-assignment",
        "A `const` variable cannot be changed, so use another variable, or remove `const`.",
    ),
    (
        "not-an-array",
        "That variable is a single number, and only an array or a pointer takes `[ ]`.",
    ),
    (
        "string-as-number",
        "Text in double quotes does not fit in a number or a `char`, so use single quotes for one character, or a string for more.",
    ),
    (
        "no-stream-operator",
        "A stream does not know how to print or read your own type, so use its members one by one.",
    ),
    (
        "method-heading",
        "This does not agree with a declaration in the class, so give both the same name, parameters, return type and `const`.",
    ),
    ("decimal-remainder", "`%` works only on whole numbers, so use `fmod`, or an `int`."),
    (
        "stream-direction",
        "The arrows point the way that the data goes: `cin >> x` reads, and `cout << x` prints.",
    ),
    // From the linker's symbols.
    (
        "undefined",
        "Something is declared or called, but no file defines it, so check that its definition has the same spelling and parameters, and is handed in.",
    ),
    (
        "defined-twice",
        "Two files define the same thing, so keep only its declaration in a header, and never `#include` a `.c` or `.cpp` file.",
    ),
    // Options, without their `-W`.
    (
        "implicit-function-declaration",
        "The function is not declared before this call, so check its spelling, and include its header or put its prototype at the top.",
    ),
    ("implicit-int", "The declaration has no type, so write one, as in `int main(void)`."),
    (
        "int-conversion",
        "A number and a pointer are mixed up, so check for a missing `&` or `*`, or for `\"a\"` where `'a'` is meant.",
    ),
    (
        "incompatible-pointer-types",
        "The pointer is to another type than is needed, so compare the two types, and check each `&` and `*`.",
    ),
    (
        "return-type|return-mismatch",
        "A function must return a value on every way through it, unless it is `void`, and then it must return none.",
    ),
    (
        "format|format-extra-args|format-insufficient-args",
        "The format and the values do not fit: each `%` needs one value of its own type, and `scanf` needs addresses such as `&n`.",
    ),
    (
        "unused-variable|unused-but-set-variable|unused-parameter|unused-function",
        "Nothing reads or calls that, so use it or remove it.",
    ),
    (
        "uninitialized|maybe-uninitialized|sometimes-uninitialized",
        "The variable may be read before it has a value, so give it one where it is declared.",
    ),
    (
        "parentheses",
        "This may not mean what it seems to, so check for `=` where `==` is meant, and add brackets to show the order.",
    ),
    (
        "sign-compare",
        "A signed number is compared with an unsigned one such as a size, so give both one type, such as `size_t`.",
    ),
    (
        "unused-value|unused-comparison",
        "This works out a value and does nothing with it, so check for `==` where `=` is meant.",
    ),
    (
        "unused-result",
        "The function's result matters, so check it, as in `if (scanf(\"%d\", &n) != 1)`.",
    ),
    (
        "empty-body|misleading-indentation",
        "Less belongs to the `if` or the loop than it seems, so put braces around its lines, and no `;` straight after its condition.",
    ),
    (
        "return-local-addr|return-stack-address",
        "A local variable is gone when its function returns, so return a value, or let the caller pass the memory in.",
    ),
    (
        "narrowing|c++11-narrowing",
        "The value might not fit the narrower type, so use the wider type, or a cast if you mean to cut it.",
    ),
    (
        "vla|vla-cxx-extension",
        "An array's size must be a constant here, so use a fixed size, `malloc` or a `vector`.",
    ),
]);

pub fn explain(unbuilt: &Unbuilt, source: &Source) -> Option<String> {
    let known = |code: &str| MISTAKES.on(code).map(String::from);
    if let Some(code) = &unbuilt.code {
        return known(code);
    }
    let error = Diagnostic::first_in(&unbuilt.printed)?;
    let by_option = || known(error.option?);
    // Under `-Werror` the program has been built already, so its grammar and names are sound.
    if error.is_promoted {
        return by_option();
    }
    let by_place = || {
        let spot = error.spot(source)?;
        if let Some(code) = grammar::code_at(&spot) {
            return known(code);
        }
        match meaning::finding_at(&spot, &error, source)? {
            meaning::Finding::Code(code) => known(code),
            meaning::Finding::Header(header) => Some(format!(
                "That name comes from the library, so add `#include <{header}>` at the top of the file."
            )),
        }
    };
    by_place().or_else(by_option)
}
