//! Finds whole values in text, and says whether two texts agree but for small numeric differences.

use std::sync::LazyLock;

use regex_lite::Regex;

/// A full stop after a number ends the sentence, and is no part of the number.
pub static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?").expect("it is valid")
});

/// Whether the words are the same, and each number is the same as the wanted one or close to it.
pub fn agree(wanted: &str, printed: &str, is_close: impl Fn(&str, &str) -> bool) -> bool {
    let numbers = |text| NUMBER.find_iter(text).map(|number| number.as_str());
    NUMBER.split(wanted).eq(NUMBER.split(printed))
        && numbers(wanted)
            .zip(numbers(printed))
            .all(|(want, got)| want == got || is_close(want, got))
}

/// Whether `got` is near enough to `want`. `allowed` gives the tolerance for the wanted value.
pub fn is_within(want: &str, got: &str, allowed: impl Fn(f64) -> f64) -> bool {
    let (Ok(value), Ok(other)) = (want.parse::<f64>(), got.parse::<f64>()) else { return false };
    let is_long = |number: &str| number.len() > 15 && !number.contains(['.', 'e', 'E']);
    // Long whole numbers that differ can round to one float.
    let gap = match (want.parse::<i128>(), got.parse::<i128>()) {
        (Ok(want), Ok(got)) => want.abs_diff(got) as f64,
        _ if is_long(want) && is_long(got) => (value - other).abs().max(1.0),
        // Without this, 1000.31 is not within 0.01 of 1000.30, as binary fractions go.
        _ => (value - other).abs() - 4.0 * f64::EPSILON * value.abs(),
    };
    gap <= allowed(value) * (1.0 + 1e-9)
}

/// What to do with a match that is only part of a word or number.
#[derive(Clone, Copy, PartialEq)]
pub enum PartialMatch {
    Take,
    Skip,
    /// Take the whole number, or `[0-9]+` would find nothing to compare in -5 or 3.14.
    Widen,
}

/// The matches from `from` on, each with its end.
pub fn find<'a>(
    pattern: &'a Regex,
    text: &'a str,
    mut from: usize,
    part: PartialMatch,
) -> impl Iterator<Item = (&'a str, usize)> {
    let mut numbers = NUMBER.find_iter(text).peekable();
    std::iter::from_fn(move || {
        while from < text.len() {
            let groups = pattern.captures_at(text, from)?;
            let found = groups.get(0)?;
            let value = groups.get(1).unwrap_or(found);
            from = text.ceil_char_boundary(found.start() + 1);
            if found.is_empty() {
                continue;
            } else if part == PartialMatch::Take || is_whole(text, found.start(), found.end()) {
                from = found.end();
                return Some((value.as_str(), from));
            }
            while numbers.next_if(|number| number.end() < value.end()).is_some() {}
            let around = numbers.peek().filter(|number| {
                number.start() <= value.start() && is_whole(text, number.start(), number.end())
            });
            match around.filter(|number| part == PartialMatch::Widen && number.len() > value.len())
            {
                Some(number) => {
                    from = found.end().max(number.end());
                    return Some((number.as_str(), from));
                }
                // No match that starts later in the same word or number could be whole.
                None if text[found.start()..].starts_with(|c: char| c.is_ascii_digit()) => {
                    from += text[from..].bytes().take_while(u8::is_ascii_digit).count();
                }
                None => {}
            }
        }
        None
    })
}

/// Whether `text[start..end]` is not part of a longer word or number.
fn is_whole(text: &str, start: usize, end: usize) -> bool {
    let digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    let word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
    let (first, last) = (text[start..end].chars().next(), text[start..end].chars().next_back());
    let (mut before, mut after) = (text[..start].chars().rev(), text[end..].chars());
    let (previous, next) = (before.next(), after.next());
    let earlier = before.next();
    let signed = previous == Some('-') && !word(earlier);
    let fraction = previous == Some('.') && !earlier.is_some_and(|c| c.is_alphabetic() || c == '.');
    let joined_before = (word(first) && word(previous)) || (digit(first) && (signed || fraction));
    let joined_after = match digit(last) {
        true if next == Some('.') => digit(after.next()),
        true => word(next) && !is_unit(&text[end..]),
        false => word(last) && word(next),
    };
    !joined_before && !joined_after
}

/// Whether text that touches a number starts with its unit, as in 5cm, but not 5th or 5e3.
fn is_unit(text: &str) -> bool {
    let word: String = text.chars().take_while(|c| c.is_alphanumeric()).take(12).collect();
    let is_area = |length: &str| ["m", "cm", "mm", "km", "ft"].contains(&length);
    let word = word.strip_suffix(['2', '3']).filter(|it| is_area(it)).unwrap_or(&word);
    word.chars().all(char::is_alphabetic) && !["st", "nd", "rd", "th", "e", "E"].contains(&word)
}
