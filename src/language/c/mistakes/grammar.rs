//! Slips of punctuation and grammar at the place of an error.

use crate::judge::source::syntax::Node;
use crate::language::spot::Spot;

const BRACES: [&str; 2] = ["{", "}"];
const LOOPS: [&str; 4] = ["for_statement", "for_range_loop", "while_statement", "do_statement"];

pub fn code_at(spot: &Spot) -> Option<&'static str> {
    let (rest, (_, line)) = (spot.rest(), spot.syntax.line_at(spot.at));
    let line = spot.syntax.text[line].trim_start();
    let unescaped = rest.replace("\\\\", "").replace("\\\"", "");
    if line.starts_with("#define") && rest.starts_with(';') {
        return Some("define-semicolon");
    } else if line.starts_with("#include") {
        let is_closed =
            rest.starts_with('<') && rest.contains('>') || rest.matches('"').count() == 2;
        return is_closed.then_some("no-header");
    } else if rest.starts_with('"') && unescaped.matches('"').count() == 1 && !rest.ends_with('\\')
    {
        return Some("open-string");
    } else if rest.starts_with(|c: char| !c.is_ascii() && !c.is_alphanumeric()) {
        return Some("odd-character");
    } else if spot.lacks_semicolon() || follows_type_without_semicolon(spot) {
        return Some("semicolon");
    } else if spot.lacks(")") || spot.lacks("]") {
        return Some("bracket");
    }
    braces(spot).or_else(|| in_heading(spot)).or_else(|| misplaced(spot))
}

/// The grammar takes a type's definition with no `;` for the return type of the next function.
fn follows_type_without_semicolon(spot: &Spot) -> bool {
    let closes = spot.before().is_some_and(|it| {
        it.kind() == "}" && matches!(it.parent_kind(), "field_declaration_list" | "enumerator_list")
    });
    closes && spot.token().is_none_or(|it| it.kind() == "primitive_type" || it.text() == "int")
}

/// In the part of an `if`, a loop or a function that comes before its body.
fn in_heading(spot: &Spot) -> Option<&'static str> {
    let (before, token) = (spot.before()?, spot.token()?);
    let line = spot.syntax.line_at(spot.at).1;
    let words = spot.tokens().filter(|it| line.contains(&it.start())).map(|it| it.text());
    let words: Vec<&str> = words.collect();
    let parts = words.iter().take_while(|it| **it != "{").filter(|it| **it == ";").count() + 1;
    let is_whole_for =
        words.starts_with(&["for", "("]) && matches!(words.last(), Some(&(")" | "{" | "}")));
    match (before.text(), token.text()) {
        ("if" | "while" | "switch", next) if next != "(" => Some("bare-condition"),
        // Where a statement should start, the grammar reads `&&` as two signs.
        _ if matches!(after_condition(&words), Some("&&" | "&" | "||")) => Some("bare-condition"),
        ("=", "<" | ">") => Some("reversed-comparison"),
        (";", "{") if spot.depth(BRACES, spot.at) == 0 => Some("heading-semicolon"),
        (")", "{") if words.windows(2).any(|it| it == ["else", "("]) => Some("else-condition"),
        _ => (is_whole_for && parts < 3 && !words.contains(&":")).then_some("for-parts"),
    }
}

fn braces(spot: &Spot) -> Option<&'static str> {
    let excess = spot.depth(BRACES, usize::MAX);
    // A block that stays open shows at the end of the file, or at the next function or `else`.
    let shows_open = spot
        .after()
        .is_none_or(|_| spot.token().is_some_and(|it| matches!(it.text(), "{" | "else")));
    match excess {
        1.. if shows_open => Some("open-brace"),
        ..=-1 if spot.depth(BRACES, spot.at) <= 0 => Some("extra-brace"),
        _ => None,
    }
}

/// The token after the first pair of brackets of an `if` or a `while`.
fn after_condition<'a>(words: &[&'a str]) -> Option<&'a str> {
    let start = words.windows(2).position(|it| matches!(it, ["if" | "while", "("]))?;
    let (mut rest, mut depth) = (words[start + 1..].iter().copied(), 0);
    rest.find(|word| {
        depth += i32::from(*word == "(") - i32::from(*word == ")");
        depth == 0
    })?;
    rest.next()
}

fn misplaced(spot: &Spot) -> Option<&'static str> {
    let token = spot.token()?;
    let in_loop = token.inside(&LOOPS).is_some();
    match token.text() {
        "else" if matches!(spot.before()?.text(), ";" | "}") => Some("lone-else"),
        "continue" if !in_loop && spot.parses() => Some("lone-break"),
        "break" if !in_loop && spot.parses() && token.inside(&["switch_statement"]).is_none() => {
            Some("lone-break")
        }
        ")" if spot.is_mended_by(token.bytes(), "") => Some("extra-bracket"),
        _ if is_beside_string(spot.before()?, token) => Some("side-by-side"),
        _ => assigns_in_condition(spot).then_some("equals"),
    }
}

/// As in `printf("%d" n)` and `cout << n "a"`.
fn is_beside_string(left: Node, right: Node) -> bool {
    let is_value = |it: Node| matches!(it.kind(), "identifier" | "number_literal");
    let closes = left.kind() == "\"" && left.next().is_none();
    let opens = right.kind() == "\"" && right.previous().is_none();
    closes && is_value(right) || is_value(left) && opens
}

/// As in `if (n % 2 = 0)`. The compilers point at the `=`, or into what is left of it.
fn assigns_in_condition(spot: &Spot) -> bool {
    let end = spot.at + spot.rest().len();
    let sign = spot.tokens().find(|it| it.kind() == "=" && (spot.at..end).contains(&it.start()));
    let Some(sign) = sign else { return false };
    let is_in_condition = sign.ancestors().any(|it| it.role() == "condition");
    // The grammar reads `a + b = c` as `a + (b = c)`, which no compiler does.
    let is_after_operator = sign.parent().is_some_and(|it| it.parent_kind() == "binary_expression");
    is_in_condition && (is_after_operator || spot.is_mended_by(sign.bytes(), "=="))
}
