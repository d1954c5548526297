//! Finds on one line of C or C++ the variable that a fault is about. Where the line has several
//! that could be meant, it gives none: a wrong name would mislead more than no name.

use regex_lite::Regex;

/// A variable with its fields, as in `list->items`.
const PATH: &str = r"\b[A-Za-z_]\w*(?:(?:\.|->)[A-Za-z_]\w*)*";

fn without_literals_or_comments(line: &str) -> String {
    let text =
        Regex::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|//.*|/\*.*?\*/"#).expect("it is valid");
    text.replace_all(line, |found: &regex_lite::Captures| " ".repeat(found[0].len())).into_owned()
}

/// For each match, the byte offset and text of its first group. `PATH` in the pattern stands for
/// [`PATH`].
fn captured_names(line: &str, pattern: &str) -> Vec<(usize, String)> {
    let (pattern, line) = (
        Regex::new(&pattern.replace("PATH", PATH)).expect("it is valid"),
        without_literals_or_comments(line),
    );
    let groups = pattern.captures_iter(&line).filter_map(|it| it.iter().skip(1).flatten().next());
    let names = groups.filter(|name| !pattern.as_str().contains(PATH) || name.as_str() != "delete");
    names.map(|name| (name.start(), name.as_str().into())).collect()
}

fn sole_name(mut names: Vec<(usize, String)>) -> Option<String> {
    let (_, name) = names.pop()?;
    names.iter().all(|(_, other)| *other == name).then_some(name)
}

/// The array that is indexed.
pub fn indexed(line: &str) -> Option<String> {
    sole_name(captured_names(line, r"(PATH)\s*\["))
}

/// Like [`indexed`], for when the column of the index is known.
pub fn indexed_at(line: &str, column: usize) -> Option<String> {
    let names = captured_names(line, r"(PATH)\s*\[");
    let (start, name) = names.iter().rfind(|(start, _)| *start < column)?;
    // In `a[b[i]][j]`, the last `[` is not `b`'s.
    let between = line.get(start + name.len()..column.min(line.len())).unwrap_or_default();
    (between.matches(']').count() < between.matches('[').count().max(1)).then(|| name.clone())
}

pub fn dereferenced(line: &str) -> Option<String> {
    let pointers =
        captured_names(line, r"(PATH)\s*(?:\[|->)|(?:^|[-+*/=(,;{<>!&|]|\breturn)\s*\*\s*(PATH)");
    let shortest = pointers.iter().map(|(_, name)| name).min_by_key(|name| name.len())?.clone();
    // Of `a->next->value`, either `a` or `a->next` may be the bad one.
    sole_name(pointers).filter(|_| !shortest.contains("->"))
}

/// The pointer that is given to `free`, `realloc` or `delete`.
pub fn freed(line: &str) -> Option<String> {
    sole_name(captured_names(
        line,
        r"\b(?:free|realloc)\s*\(\s*(PATH)\s*[,)]|\bdelete\b\s*(?:\[\s*\])?\s*(PATH)\s*;",
    ))
}

/// The variable that takes what an allocation gives.
pub fn assigned(line: &str) -> Option<String> {
    sole_name(captured_names(
        line,
        r"(PATH(?:\[\w+\])*)\s*=\s*(?:\([^()]*\))?\s*(?:new\b|(?:std::)?(?:\w*alloc|strn?dup)\s*\()",
    ))
}

pub fn mentions(line: &str, words: &str) -> bool {
    !captured_names(line, &format!(r"\b({words})\b")).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_given_only_where_no_other_could_be_meant() {
        let is = |name: Option<String>, wanted: &str| assert_eq!(name.unwrap_or_default(), wanted);
        is(indexed(r#"printf("a[%d]", s.items[i]); // b[0]"#), "s.items");
        is(indexed("a[i] = b[i];"), "");
        is(indexed_at("a[i] = b[i];", 9), "b");
        is(indexed_at("a[b[i]][j] = 0;", 4), "b");
        is(indexed_at("a[b[i]][j] = 0;", 8), "");
        is(dereferenced("head = head->next;"), "head");
        is(dereferenced("x = a * b + *p;"), "p");
        is(dereferenced("x = a->next->value;"), "");
        is(freed("delete [] rows;"), "rows");
        is(assigned("m[i] = (int *) malloc(n * sizeof(int));"), "m[i]");
        is(assigned("if (n == 0) return malloc(1);"), "");
    }
}
