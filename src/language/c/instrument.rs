//! Prepares source for the sanitized build: each variable that has no initialiser is handed to
//! `watch.c`, which fills it. Nothing moves to another line.
//!
//! `int count, a[9];` becomes, with the macros of `watch.h`,
//! `int count, a[9]; LABCHECK_UNSET(count, count, 1); LABCHECK_UNSET(a, a[0], 2);`.

use std::collections::BTreeSet;
use std::ops::Range;

use regex_lite::Regex;

use crate::calls::reading::edited;
use crate::error::Result;
use crate::judge::memory::Variable;
use crate::judge::source::syntax::{Node, Syntax};
use crate::language::Language;

/// A declaration with one of these is not filled: what it declares has a value already, or has no
/// address.
const SKIPPED_SPECIFIERS: [&str; 7] =
    ["static", "extern", "register", "constexpr", "thread_local", "_Thread_local", "typedef"];

type Edits = Vec<(Range<usize>, String)>;

/// Changes the files, and gives their variables. The first has the number 1.
pub fn instrument(
    language: Language,
    files: &mut [&mut (String, String)],
) -> Result<Vec<Variable>> {
    let macros = non_type_macros(files.iter().map(|file| file.1.as_str()));
    let mut variables = Vec::new();
    for (path, text) in files.iter_mut().map(|file| &mut **file) {
        let Some(syntax) = Syntax::parse(language, text.clone())? else { continue };
        let mut edits = Edits::new();
        for node in syntax.nodes() {
            if node.kind() == "return_statement" {
                edits.extend(returned_address(node));
            } else if is_empty_loop_body(node) {
                // The compiler counts no step in it, so only the clock would end such a loop.
                let end = node.bytes().end;
                let step = if node.text() == ";" { "labcheck_step()" } else { "labcheck_step();" };
                edits.push((end - 1..end - 1, step.into()));
            } else if is_local(node) && !macros.contains(node.field_text("type")) {
                for declarator in node.children().filter(|it| it.role() == "declarator") {
                    let Some((name, fill)) = fill_call(declarator, language, variables.len() + 1)
                    else {
                        continue;
                    };
                    edits.push(insert_fill_call(node, declarator, &fill, variables.len()));
                    variables.push(Variable {
                        name: name.text().into(),
                        place: (path.clone(), syntax.line_at(name.start()).0),
                        is_text: node.field_text("type").ends_with("char")
                            && name.parent_kind() == "array_declarator",
                        is_whole: name.parent_kind() == "pointer_declarator"
                            || (name.parent_kind() == "declaration"
                                && node.field("type").is_some_and(is_number)),
                    });
                }
            }
        }
        *text = edited(text, edits);
    }
    Ok(variables)
}

/// The macros that are more than a type's name. `PRINT x;` reads like a declaration, and is none.
fn non_type_macros<'a>(texts: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let definition = Regex::new(r"(?m)^\s*#\s*define\s+(\w+)(.*)").expect("it is valid");
    let is_type = |body: &str| {
        let is_odd = |word: &str| {
            SKIPPED_SPECIFIERS.contains(&word)
                || ["return", "delete", "goto", "throw"].contains(&word)
        };
        body.chars().all(|c| c.is_alphanumeric() || "_* \t\r".contains(c))
            && !body.trim().is_empty()
            && !body.split_whitespace().any(is_odd)
    };
    let all = texts.flat_map(|text| definition.captures_iter(text).collect::<Vec<_>>());
    all.filter(|found| !is_type(&found[2])).map(|found| found[1].to_string()).collect()
}

fn is_empty_loop_body(node: Node) -> bool {
    ["for_statement", "while_statement", "do_statement"].contains(&node.parent_kind())
        && node.role() == "body"
        && node.text().ends_with([';', '}'])
        && node.named_children().all(|it| it.kind() == "comment")
        && ["expression_statement", "compound_statement"].contains(&node.kind())
}

fn is_number(written: Node) -> bool {
    ["primitive_type", "sized_type_specifier"].contains(&written.kind())
}

/// Whether this declares variables in a function, at a place where more can be written after it.
fn is_local(node: Node) -> bool {
    let is_placed = || match node.parent_kind() {
        "for_statement" => node.role() == "initializer",
        kind => {
            ["compound_statement", "case_statement", "labeled_statement"].contains(&kind)
                || kind.starts_with("preproc_")
        }
    };
    let scope = || node.inside(&["compound_statement", "field_declaration_list"]);
    node.kind() == "declaration"
        && is_placed()
        && scope().is_some_and(|scope| scope.kind() == "compound_statement")
        && node.text().ends_with(';')
        && !node.children().any(|part| SKIPPED_SPECIFIERS.contains(&part.text()))
        && !node.descendants().any(|part| part.kind().is_empty() || part.kind() == "ERROR")
}

/// The variable's name, and the call that fills it. `None` if it is given a value, or is no variable.
fn fill_call(
    declarator: Node<'_>,
    language: Language,
    number: usize,
) -> Option<(Node<'_>, String)> {
    if declarator.kind() == "init_declarator" {
        let name = declarator.field("declarator").filter(|it| it.kind() == "identifier")?;
        let is_constructed =
            language == Language::Cpp && declarator.field("value")?.kind() == "argument_list";
        return is_constructed
            .then(|| (name, format!("LABCHECK_CONSTRUCTED({}, {number})", name.text())));
    }
    let (mut name, mut first) = (declarator, String::new());
    while name.kind() != "identifier" {
        match name.kind() {
            "array_declarator" => first += "[0]",
            "pointer_declarator" => first.clear(),
            _ => return None,
        }
        name = name.field("declarator")?;
    }
    Some((name, format!("LABCHECK_UNSET({0}, {0}{first}, {number})", name.text())))
}

/// The edit that puts the call after the declaration. The heading of a `for` has no room for a
/// statement, so there the call initialises one more variable.
fn insert_fill_call(
    declaration: Node,
    declarator: Node,
    fill: &str,
    index: usize,
) -> (Range<usize>, String) {
    let (end, new) = match declaration.parent_kind() {
        "for_statement" => {
            (declarator.bytes().end, format!(", *labcheck_{index} = ({fill}, LABCHECK_NULL)"))
        }
        _ => (declaration.bytes().end, format!(" {fill};")),
    };
    (end..end, new)
}

/// Wraps the value of `return &x;`, or of `return a;` where `a` is one of the function's own
/// arrays. GCC would otherwise make the function return NULL.
fn returned_address(statement: Node) -> Option<(Range<usize>, String)> {
    let value = statement.named_children().next()?;
    let is_own_array = || {
        let body = statement.inside(&["function_definition"]).and_then(|it| it.field("body"));
        let is_it = |it: Node| {
            it.kind() == "array_declarator" && it.field_text("declarator") == value.text()
        };
        body.is_some_and(|body| body.descendants().any(is_it))
    };
    let is_address = match value.kind() {
        "pointer_expression" => value.text().starts_with('&'),
        kind => kind == "identifier" && is_own_array(),
    };
    is_address.then(|| (value.bytes(), format!("LABCHECK_ADDRESS({})", value.text())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unset_in(language: Language, body: &str) -> (Vec<String>, String) {
        let text =
            format!("#define PRINT std::cout <<\n#define ll long\nint g;\nint f() {{ {body} }}");
        let mut file = ("a.c".to_string(), text);
        let variables = instrument(language, &mut [&mut file]).unwrap();
        assert_eq!(file.1.lines().count(), 4);
        (variables.into_iter().map(|it| it.name).collect(), file.1)
    }

    #[test]
    fn only_plain_local_variables_with_no_value_are_filled() {
        let body = "int a, b = 1, *c[2], f(int); static int s; register int r; ll big; PRINT a; \
                    struct t { int member; } t; for (int i, j = 0; ; ) {}";
        let (names, text) = unset_in(Language::C, body);
        assert_eq!(names, ["a", "c", "big", "t", "i"]);
        assert!(text.contains("LABCHECK_UNSET(c, c[0], 2);"), "{text}");
        assert!(
            text.contains("int i, *labcheck_4 = (LABCHECK_UNSET(i, i, 5), LABCHECK_NULL), j"),
            "{text}"
        );
    }

    #[test]
    fn an_empty_loop_gets_a_step_to_count() {
        let (_, text) = unset_in(Language::C, "for (;;); while (1) { } while (g) break;");
        let counted = "for (;;)labcheck_step(); while (1) { labcheck_step();} while (g) break;";
        assert!(text.contains(counted), "{text}");
    }

    #[test]
    fn a_constructed_object_is_filled_only_where_its_constructor_left_it() {
        let (names, text) =
            unset_in(Language::Cpp, "Point p(1, 2); int &r = g; for (int x : all) {}");
        assert_eq!(names, ["p"]);
        assert!(text.contains("LABCHECK_CONSTRUCTED(p, 1);"), "{text}");
    }
}
