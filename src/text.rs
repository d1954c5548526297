//! Small pieces of text handling that every layer shares.

use std::borrow::Cow;
use std::fmt::Display;

/// Bytes as text: a byte order mark is honoured, and bad bytes are replaced.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The last part of a `/`-separated path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// All of a `/`-separated path before its last part, with the `/`.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// The folders that hold a file, each with its `/`: its own first, and the top one, "", last.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""])
}

/// A file's name without its folders and its last extension.
pub fn file_stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a name fits a pattern in which `*` stands for any characters, and `?` for one.
pub fn fits_wildcards(pattern: &str, name: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return pattern == name;
    }
    let pattern = regex_lite::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    regex_lite::Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(name))
}

/// Shows as visible symbols the characters that would move a terminal's cursor or reorder its text.
/// Tabs and line breaks stay, and so do the joiners that Persian, Indic scripts and emoji are
/// spelt with.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let is_invisible = |c: char| {
        matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
            || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    // Latin, Greek and Cyrillic use no joiners, and all come before Arabic (U+0600) in Unicode.
    let may_join = |c: Option<char>| c.is_some_and(|c| c >= '\u{600}' && !is_invisible(c));
    for (at, c) in text.char_indices() {
        match c {
            '\n' | '\t' => shown.push(c),
            '\u{200c}' | '\u{200d}' if may_join(text[..at].chars().next_back()) => shown.push(c),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + c as u32)),
            _ if is_invisible(c) || c.is_control() => shown += &format!("<U+{:04X}>", c as u32),
            _ => shown.push(c),
        }
    }
    shown
}

/// Breaks up `::` at the start of a line and `##[` anywhere, which a CI runner would obey as
/// commands in a job's output.
pub fn defuse_ci_commands(text: &str) -> String {
    let line = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", ": :", 1),
        false => line.to_string(),
    };
    text.split_inclusive('\n').map(line).collect::<String>().replace("##[", "## [")
}

/// At most `most` characters, with `...` in place of the rest.
pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_string(),
    }
}

/// The message as a sentence: with a full stop, and with a capital unless its first word looks
/// like a name from the code.
pub fn sentence(message: &str) -> String {
    let first = message.split(' ').next().unwrap_or_default();
    let mut sentence = message.to_string();
    if first.chars().all(|c| c.is_ascii_lowercase() || c == ',') && !first.is_empty() {
        sentence[..1].make_ascii_uppercase();
    }
    if sentence.ends_with(['.', '?', '!']) { sentence } else { sentence + "." }
}

/// 2214 as `2,214`.
pub fn thousands(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// As in `42 4d 0a`.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// `1 run`, `2,214 runs`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, with `joiner` as the last link.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, joiner: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {joiner} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// "; did you mean `x`?" when one of `known` is close to `word`, and otherwise nothing.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(String::new(), |(_, nearest)| format!("; did you mean `{nearest}`?"))
}

/// Cuts a template at each `{name}` placeholder. Other braces are text.
///
/// `"a {x} b"` gives `[("a ", Some("x")), (" b", None)]`.
pub fn placeholders(template: &str) -> Vec<(&str, Option<&str>)> {
    let mut pieces = Vec::new();
    let mut from = 0;
    for (open, _) in template.match_indices('{') {
        let rest = &template[open + 1..];
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        if rest.starts_with(char::is_alphabetic) && rest[length..].starts_with('}') {
            pieces.push((&template[from..open], Some(&rest[..length])));
            from = open + length + 2;
        }
    }
    pieces.push((&template[from..], None));
    pieces
}

/// FNV-1a, which is the same in every release. It does not withstand an adversary.
pub fn hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3);
    bytes.into_iter().fold(0xcbf29ce484222325, step)
}

/// Quotes `word`, if need be, as one argument for sh, or on Windows for PowerShell. The two differ
/// only in how an apostrophe is escaped.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_string()
    } else if cfg!(windows) {
        format!("'{}'", word.replace('\'', "''"))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Puts each value in place of its `{name}`.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let piece = |(before, name): (&str, Option<&str>)| match name {
        None => before.to_string(),
        Some(name) => match values.iter().find(|(known, _)| *known == name) {
            Some((_, value)) => format!("{before}{value}"),
            None => format!("{before}{{{name}}}"),
        },
    };
    placeholders(template).into_iter().map(piece).collect()
}

/// Each run of two or more letters, in lower case.
#[cfg(feature = "cli")]
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let runs = text.split(|c: char| !c.is_alphabetic());
    runs.filter(|run| run.chars().nth(1).is_some()).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_codes_are_drawn() {
        assert_eq!(printable("a\x1b[2J\r\u{202e}\u{9b}\tb"), "a␛[2J␍<U+202E><U+009B>\tb");
    }

    #[test]
    fn a_joiner_is_drawn_only_where_it_is_no_part_of_the_spelling() {
        for spelt in ["علی\u{200c}رضا", "👩\u{200d}💻", "അവന്\u{200d}"] {
            assert_eq!(printable(spelt), spelt);
        }
        assert_eq!(printable("é\u{200c}é 1\u{200d}"), "é<U+200C>é 1<U+200D>");
    }

    #[test]
    fn numbers_and_lists_read_as_prose() {
        assert_eq!(count(1_002_014, "run"), "1,002,014 runs");
        assert_eq!(list(["a", "b", "c"], "or"), "a, b or c");
        assert_eq!(did_you_mean("pionts", ["points", "hint"]), "; did you mean `points`?");
        assert_eq!(did_you_mean("MAX_SIZ", ["MAX_SIZE"]), "; did you mean `MAX_SIZE`?");
        assert_eq!(did_you_mean("zebra", ["points", "hint"]), "");
    }

    #[test]
    fn shell_words_stay_one_word() {
        assert_eq!(shell_word("a/b.java"), "a/b.java");
        assert_eq!(shell_word("a $(b)"), "'a $(b)'");
    }
}
