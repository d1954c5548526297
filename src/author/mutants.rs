//! Copies of a solution with one small fault each, to find what a lab's checks miss.
//!
//! This only writes them. Some will not compile, and a few will behave just as the original does.

use std::collections::HashSet;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::judge::source::syntax::{MAX_DEPTH, Node, Syntax};
use crate::language::Language;
use crate::text::thousands;

/// Each mutant is a whole copy, so memory grows with the square of the source's size.
const MAX_BYTES: usize = 64 << 10;

/// Kinds of node that are never mutated, since a change there is no fault that a student could make
/// in a working program.
const LEFT_ALONE: [&str; 14] = [
    "import_declaration",
    "import_statement",
    "import_from_statement",
    "preproc_include",
    "use_declaration",
    "annotation",
    "decorator",
    "attribute_item",
    "inner_attribute_item",
    "macro_definition",
    "assert_statement",
    "static_assert_declaration",
    "type_arguments",
    "format_specifier",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    /// The line on which the change begins, from 1. Every line keeps its number.
    pub line: usize,
    /// That line before the change, without its indentation.
    pub original_line: String,
    /// That line after the change, without its indentation.
    pub changed_line: String,
    /// The whole changed file.
    pub source: String,
}

/// The bytes to replace, and what to put there.
type Edit = (Range<usize>, String);

/// Every mutant of `source`, in the order of the places that they change.
pub fn mutants(language: Language, source: &str) -> Result<Vec<Mutant>> {
    let too_big = || {
        Error::Usage(format!(
            "a solution to mutate can have at most {} bytes and {} levels of nesting",
            thousands(MAX_BYTES as u64),
            thousands(MAX_DEPTH as u64),
        ))
    };
    if source.len() > MAX_BYTES {
        return Err(too_big());
    }
    let syntax = Syntax::parse(language, source.to_string())?.ok_or_else(too_big)?;

    let mut edits: Vec<Edit> = Vec::new();
    let mut skip_to = 0;
    for node in syntax.nodes() {
        if LEFT_ALONE.contains(&node.kind()) || is_test_code(node) {
            skip_to = skip_to.max(node.bytes().end);
        } else if node.start() >= skip_to {
            let changes = operators(node).iter().map(|sign| sign.to_string());
            edits.extend(changes.chain(constants(node)).map(|text| (node.bytes(), text)));
            edits
                .extend(range_end_edits(node).into_iter().chain(dropped_statement(language, node)));
        }
    }
    edits.sort_by_key(|(bytes, _)| bytes.start);

    let mut seen = HashSet::from([blake3::hash(source.as_bytes())]);
    let mutants = edits.into_iter().map(|edit| apply(&syntax, edit));
    Ok(mutants.filter(|mutant| seen.insert(blake3::hash(mutant.source.as_bytes()))).collect())
}

fn apply(syntax: &Syntax, (bytes, text): Edit) -> Mutant {
    let (line, whole) = syntax.line_at(bytes.start);
    let mut source = syntax.text.clone();
    source.replace_range(bytes, &text);
    let changed_line = source[whole.start..].lines().next().unwrap_or_default().trim().into();
    Mutant { line, original_line: syntax.text[whole].trim().into(), changed_line, source }
}

/// Rust keeps its tests in the same file, and they are no part of the program.
fn is_test_code(node: Node) -> bool {
    matches!(node.kind(), "mod_item" | "function_item")
        && node.previous().is_some_and(|it| matches!(it.text(), "#[cfg(test)]" | "#[test]"))
}

/// What can stand in place of an operator.
fn operators(node: Node) -> &'static [&'static str] {
    let operates = match node.parent_kind() {
        "binary_expression"
        | "binary_operator"
        | "comparison_operator"
        | "boolean_operator"
        | "assignment_expression"
        | "augmented_assignment"
        | "compound_assignment_expr"
        | "update_expression" => true,
        "unary_expression" | "not_operator" => matches!(node.kind(), "!" | "not"),
        "range_expression" => node.next().is_some(),
        // A Rust macro's arguments are bare tokens. Spaces tell `a < b` from `Vec<T>`.
        "token_tree" => node.previous().zip(node.next()).is_some_and(|(before, after)| {
            before.bytes().end < node.start() && node.bytes().end < after.start()
        }),
        _ => false,
    };
    match node.kind() {
        _ if !operates || node.is_named() => &[],
        "<" => &["<=", ">="],
        "<=" => &["<", ">"],
        ">" => &[">=", "<="],
        ">=" => &[">", "<"],
        "==" => &["!="],
        "!=" => &["=="],
        "in" => &["not in"],
        "not in" => &["in"],
        "is" => &["is not"],
        "is not" => &["is"],
        "&&" => &["||"],
        "||" => &["&&"],
        "and" => &["or"],
        "or" => &["and"],
        "!" | "not" => &[""],
        ".." => &["..="],
        "..=" => &[".."],
        "+" if joins_text(node) => &[],
        "+" => &["-"],
        "-" => &["+"],
        "*" => &["+"],
        "/" | "//" => &["*"],
        "%" => &["*"],
        "+=" => &["-="],
        "-=" => &["+="],
        "++" => &["--"],
        "--" => &["++"],
        _ => &[],
    }
}

/// Whether a `+` is in a chain with a string, where `-` would only waste a compilation.
fn joins_text(plus: Node) -> bool {
    let sums = std::iter::successors(plus.parent(), |sum| sum.field("left"));
    sums.flat_map(Node::children).any(|it| matches!(it.kind(), "string" | "string_literal"))
}

/// What can stand in place of a literal.
fn constants(node: Node) -> Vec<String> {
    let text = node.text();
    match node.kind() {
        "true" | "false" => {
            let pairs =
                [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];
            pairs.iter().filter(|(from, _)| *from == text).map(|(_, to)| to.to_string()).collect()
        }
        "decimal_integer_literal"
        | "decimal_floating_point_literal"
        | "integer"
        | "float"
        | "number_literal"
        | "integer_literal"
        | "float_literal" => match node.role() {
            // Rust's `pair.0`.
            "field" => Vec::new(),
            _ => neighbours(text),
        },
        "preproc_arg" if node.parent_kind() == "preproc_def" => neighbours(text),
        _ => Vec::new(),
    }
}

/// A decimal number with its whole part one more and one less, keeping any fraction or suffix.
fn neighbours(number: &str) -> Vec<String> {
    let (sign, number) = number.split_at(usize::from(number.starts_with('-')));
    let end = number.find(|c: char| !c.is_ascii_digit() && c != '_').unwrap_or(number.len());
    let (digits, rest) = number.split_at(end);
    let other_base =
        rest.starts_with(['x', 'X', 'b', 'B', 'o', 'O']) || digits.starts_with("0") && end > 1;
    let Some(value) = digits.replace('_', "").parse::<u64>().ok().filter(|_| !other_base) else {
        return Vec::new();
    };
    let near = [value.checked_add(1), value.checked_sub(1)];
    near.into_iter().flatten().map(|value| format!("{sign}{value}{rest}")).collect()
}

/// Python's loops have no comparison to change, so a `range`'s end is moved by one.
fn range_end_edits(node: Node) -> Vec<Edit> {
    let is_range = node.kind() == "call" && node.field_text("function") == "range";
    let list = node.field("arguments").filter(|_| is_range);
    // A literal end is already changed as a constant.
    let end = list.and_then(|list| list.named_children().take(2).last());
    let after = end.filter(|end| end.kind() != "integer").map(|end| end.bytes().end);
    after.iter().flat_map(|&at| [" + 1", " - 1"].map(|step| (at..at, step.to_string()))).collect()
}

/// A statement replaced by one that does nothing. Declarations stay, or little would compile.
fn dropped_statement(language: Language, node: Node) -> Option<Edit> {
    let droppable = match node.kind() {
        "break_statement" | "continue_statement" | "throw_statement" | "raise_statement" => true,
        "return_statement" => node.named_children().next().is_none(),
        // Not a docstring, an empty statement, or a Rust `if` or loop with all that it holds.
        "expression_statement" => {
            node.named_children().next().is_some_and(|inner| inner.kind() != "string")
                && node.text().ends_with(language.profile().naming().terminator)
        }
        _ => false,
    };
    if !droppable {
        return None;
    }
    let line_breaks = node.text().matches(['\r', '\n']).collect::<String>();
    Some((node.bytes(), language.profile().no_op(&line_breaks)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use Language::{C, Cpp, Java, Python, Rust};

    /// The changed lines, once every mutant is seen to parse and to keep its line numbers.
    fn changes(language: Language, source: &str) -> Vec<String> {
        let mutants = mutants(language, source).unwrap();
        for mutant in &mutants {
            let syntax = Syntax::parse(language, mutant.source.clone()).unwrap().unwrap();
            assert!(!syntax.tree.root_node().has_error(), "{}", mutant.source);
            assert_eq!(mutant.source.lines().count(), source.lines().count());
            assert_eq!(source.lines().nth(mutant.line - 1).unwrap().trim(), mutant.original_line);
        }
        mutants.into_iter().map(|mutant| mutant.changed_line).collect()
    }

    #[test]
    fn comparisons_constants_and_statements_change_in_source_order() {
        let expected =
            ["if (a <= 9L)", "if (a >= 9L)", "if (a < 10L)", "if (a < 8L)", "{}", "a--;"];
        let body = "void f() {\r\n  if (a < 9L)\r\n    a++;\r\n}";
        assert_eq!(changes(Java, &format!("class A {{ {body} }}")), expected);
        assert_eq!(changes(C, body), expected);
        assert_eq!(changes(Cpp, body), expected);
    }

    #[test]
    fn python_ranges_move_by_one() {
        let source = "for i in range(n):\n    print(i,\n          not x); y\n";
        let expected =
            ["for i in range(n + 1):", "for i in range(n - 1):", "(None", "x); y", "not x); pass"];
        assert_eq!(changes(Python, source), expected);
    }

    #[test]
    fn rust_ranges_and_macro_arguments_change() {
        let source = "fn f() {\nfor i in 0..n {\nm!(a == b, V::<T>::c);\n}\n}";
        let expected = ["for i in 1..n {", "for i in 0..=n {", "{}", "m!(a != b, V::<T>::c);"];
        assert_eq!(changes(Rust, source), expected);
    }

    #[test]
    fn comments_imports_strings_types_and_tests_are_left_alone() {
        for (language, source) in [
            (Java, "import a.*; /* 1 < 2 */ @A(1) class A<T> { List<T> a = \"1 < 2\" + b + c; }"),
            (Python, "'''1 < 2'''\nfrom a import *\n# a = 1\n"),
            (C, "#include <a1.h>\nint *a = 0x10; // 1 < 2\n"),
            (Cpp, "std::vector<int> *a;"),
            (
                Rust,
                "use a::*; /// 1 < 2\nfn f() -> V<T> { a.0 } #[cfg(test)] mod t { fn g() { h(1); } }",
            ),
        ] {
            assert_eq!(changes(language, source), [""; 0], "{language}");
        }
    }

    #[test]
    fn defined_constants_and_truth_values_change() {
        assert_eq!(changes(C, "#define N 51\n"), ["#define N 52", "#define N 50"]);
        assert_eq!(changes(Python, "while True: pass"), ["while False: pass"]);
        assert_eq!(changes(Java, "class A { double a = 0.5; }"), ["class A { double a = 1.5; }"]);
    }

    #[test]
    fn no_two_mutants_are_the_same() {
        let dropped_nots = changes(C, "int a = !!b;");
        assert_eq!(dropped_nots, ["int a = !b;"]);
    }

    #[test]
    fn what_cannot_be_mutated_is_refused() {
        assert!(mutants(Language::Executable, "").is_err());
        assert!(mutants(Python, &"a = 1\n".repeat(MAX_BYTES)).is_err());
    }
}
