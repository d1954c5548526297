//! One value of a proposal, from the texts that the cases have in its place.

use std::collections::BTreeSet;

use crate::lab::generate::Value;

/// Up to this many different words or numbers may be all that are legal.
const MAX_CHOICES: usize = 12;

pub fn number(text: &str) -> Option<f64> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_padded = digits.len() > 1 && digits.starts_with('0') && !digits.starts_with("0.");
    let is_plain = digits.len() <= 14 && digits.chars().all(|c| c.is_ascii_digit() || c == '.');
    text.parse().ok().filter(|_| is_plain && !is_padded)
}

/// Whether `source`, which is in lower case, has the word as a string or character literal.
pub fn is_quoted_in(source: &str, word: &str) -> bool {
    ['"', '\''].iter().any(|mark| source.contains(&format!("{mark}{}{mark}", word.to_lowercase())))
}

fn choices(texts: &[&str]) -> Value {
    let mut choices: Vec<String> = texts.iter().map(|it| it.to_string()).collect();
    choices.sort_by_key(|it| (it.len(), it.clone()));
    choices.dedup();
    Value { choices, ..Value::default() }
}

/// The value, and then ever safer ones in case the reference does not run well on it. `source` is
/// the reference's source, in lower case.
pub fn of(texts: &[&str], source: &str) -> Vec<Value> {
    let seen = choices(texts);
    let numbers: Option<Vec<f64>> = texts.iter().map(|it| number(it)).collect();
    let Some(numbers) = numbers else {
        // A word that the reference has in its source is a command, or one of a set.
        let is_quoted = |word: &String| is_quoted_in(source, word);
        let is_closed = seen.choices.len() <= MAX_CHOICES && seen.choices.iter().any(is_quoted);
        // Text with symbols, such as an expression or an address, would not be valid if drawn at
        // random. Only the cases' own texts are used for it.
        let is_prose = texts.iter().flat_map(|it| it.split_whitespace()).all(|word| {
            let letters = word.trim_end_matches([',', '.', '!', '?']);
            !letters.is_empty() && letters.chars().all(char::is_alphanumeric)
        });
        return if is_closed || !is_prose { vec![seen] } else { vec![pattern(texts), seen] };
    };
    let decimals =
        texts.iter().map(|it| it.split_once('.').map_or(0, |(_, it)| it.len())).max().unwrap_or(0);
    let (mut min, max) =
        numbers.iter().fold((f64::MAX, f64::MIN), |(min, max), &it| (min.min(it), max.max(it)));
    // The cases are all that says what is legal, so the range goes beyond them only where it must.
    if min == max {
        min = min.min(1.0);
    }
    let range = |(min, max): (f64, f64)| Value {
        min: Some(min),
        max: Some(max),
        decimals: decimals as u8,
        ..Value::default()
    };
    let positive =
        numbers.iter().copied().filter(|&it| it > 0.0).reduce(f64::min).filter(|&it| it > min);
    [(min, max)]
        .into_iter()
        .chain(positive.map(|min| (min, max)))
        .map(range)
        .chain([seen])
        .collect()
}

fn pattern(texts: &[&str]) -> Value {
    let class = |c: char| match c {
        'a'..='z' => "a-z".into(),
        'A'..='Z' => "A-Z".into(),
        '0'..='9' => "0-9".into(),
        _ => regex_lite::escape(&c.to_string()),
    };
    let words: Vec<&str> = texts.iter().flat_map(|it| it.split_whitespace()).collect();
    let is_binary = words.iter().all(|it| it.chars().all(|c| c == '0' || c == '1'));
    let letters = |skipped: usize| match is_binary {
        true => "01".to_string(),
        false => words
            .iter()
            .flat_map(|it| it.chars().skip(skipped))
            .map(class)
            .collect::<BTreeSet<String>>()
            .into_iter()
            .collect(),
    };
    let range = |all: &mut dyn Iterator<Item = usize>| {
        let all: BTreeSet<usize> = all.collect();
        (all.first().copied().unwrap_or(1).max(1), all.last().copied().unwrap_or(1).max(1))
    };
    let (shortest, longest) = range(&mut words.iter().map(|it| it.chars().count()));
    let (fewest, most) = range(&mut texts.iter().map(|it| it.split_whitespace().count()));
    // No line is longer than the cases' longest, which may be all that fits a student's array.
    let longest = longest
        .min((range(&mut texts.iter().map(|it| it.chars().count())).1 + 1) / most - 1)
        .max(shortest);
    let word = match words.iter().all(|it| it.starts_with(|c: char| c.is_ascii_uppercase()))
        && letters(1) == "a-z"
    {
        true => format!("[A-Z][a-z]{{{},{}}}", shortest - 1, longest - 1),
        false => format!("[{}]{{{shortest},{longest}}}", letters(0)),
    };
    let pattern = match most {
        1 => word,
        _ => format!("{word}( {word}){{{},{}}}", fewest - 1, most - 1),
    };
    Value { patterns: vec![pattern], ..Value::default() }
}

/// The range of a lab's only number, widened to cross each nearby limit that the source compares
/// with, since the cases seldom reach every branch. Cases from 65 to 95 and a test `>= 60` give 54
/// to 95.
pub fn widened(value: &Value, source: &str) -> Option<Value> {
    let (min, max) = value.min.zip(value.max)?;
    let compared =
        regex_lite::Regex::new(r"[<>]=?\s*([0-9]+(?:\.[0-9]+)?)\b").expect("it is valid");
    let limits = compared.captures_iter(source).filter_map(|it| it[1].parse::<f64>().ok());
    // A loop is compared with 0 or 1, and a number below those may be no legal input.
    let near = limits.filter(|&it| it > 1.0 && it >= min / 4.0 && it <= max * 2.0);
    let step = |limit: f64| (limit / 10.0).floor().max(1.0);
    let (low, high) = near.fold((min, max), |(low, high), it| {
        (low.min((it - step(it)).floor()), high.max((it + step(it)).ceil()))
    });
    // A range within 100 may be a percentage, so it stays there unless the source tests `> 100`.
    let high = if max <= 100.0 && high > 100.0 && !source.contains("> 100") { 100.0 } else { high };
    ((low, high) != (min, max)).then(|| Value { min: Some(low), max: Some(high), ..value.clone() })
}
