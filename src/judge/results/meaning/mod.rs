//! What words mean, as far as a marker needs it.
//!
//! Only English is known. Other languages meet the reference's only in the words that they share.

mod wordings;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use wordings::{Claim, Wordings};

/// Words that say nothing of a result.
const FILLERS: &str = "a an the is be been it its this that these those there here you your my we i s \
    of in on at to for from by with as so then than also will would has do does did get got they \
    their them can value number result answer output given entered sorry congratulation any";
const NEGATIONS: &str = "not no non never cannot neither nor none without false";
/// With "nt" after it, each is a negation that lacks its apostrophe. "dos" and "dose" are typos.
const CONTRACTION_STEMS: &str = "is are was were do does dos dose did has have ca could wo";
const REQUESTS: &str = "enter please type input choose select give press read insert";
/// Words of a program that has no answer to give.
const REFUSALS: &str = "error invalid unknown undefined null cannot can't";

/// Words of a program that will not do as it was asked.
const COMPLAINTS: &str =
    "sorry oops already duplicate must empty full limit exceed exceeded too refused";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// For each stem in `synonyms.txt`: its ideas, and whether it says the idea or its opposite. An
/// idea is a line of that file, and is named by `=` and the line's index.
static IDEAS: LazyLock<HashMap<String, Vec<(String, bool)>>> = LazyLock::new(|| {
    let mut ideas = HashMap::<_, Vec<_>>::new();
    for (index, line) in include_str!("../synonyms.txt").lines().enumerate().skip(1) {
        for (side, words) in line.split('/').enumerate() {
            for word in words.split_whitespace() {
                ideas
                    .entry(stem(&normal(word)))
                    .or_default()
                    .push((format!("={index}"), side == 0));
            }
        }
    }
    ideas
});

/// In small letters and in the singular. `A` alone may be a grade, and so is not `a`.
pub fn normal(word: &str) -> String {
    let mut lower = if word == "A" { word.into() } else { word.to_lowercase() };
    match lower.as_str() {
        "are" | "was" | "were" => return "is".into(),
        "have" => return "has".into(),
        "an" => return "a".into(),
        "does" | "this" | "plus" | "minus" | "its" | "yes" | "has" => {}
        long if long.len() > 4 && long.ends_with("ies") => {
            lower.replace_range(long.len() - 3.., "y")
        }
        long if long.len() > 3
            && long.ends_with('s')
            && !["ss", "is", "us"].iter().any(|end| long.ends_with(end)) =>
        {
            lower.pop();
        }
        _ => {}
    }
    lower
}

/// "passed" is "pass", and "divided" is "divide".
fn stem(word: &str) -> String {
    let cut = |end: &&str| word.strip_suffix(end).filter(|it| it.len() >= 3);
    ["ing", "ed", "e"].iter().find_map(cut).unwrap_or(word).into()
}

/// Whether a word can be the whole answer to a label, as in `Prime: no`.
pub fn is_answer(key: &str) -> bool {
    is_in("yes no true false ok missing pass fail", key)
}

/// Whether a phrase asks for input, as "Now enter a mark" does and "You did not enter a mark" does
/// not.
pub fn is_request(key: &str) -> bool {
    key.split(' ').take(2).any(is_request_word)
}

pub fn is_request_word(word: &str) -> bool {
    is_in(REQUESTS, word)
}

pub fn is_filler(word: &str) -> bool {
    is_in(FILLERS, word)
}

pub fn is_english(word: &str) -> bool {
    is_filler(word) || is_request_word(word) || word == "and" || IDEAS.contains_key(&stem(word))
}

fn is_negation(word: &str) -> bool {
    is_in(NEGATIONS, word)
        || word.ends_with("n't")
        || word.strip_suffix("nt").is_some_and(|it| is_in(CONTRACTION_STEMS, it))
}

pub fn is_negated(key: &str) -> bool {
    key.split(' ').any(|word| is_negation(word) || is_in("nothing zero", word))
}

pub fn is_refusal(key: &str) -> bool {
    key.split([' ', ':']).any(|word| is_in(REFUSALS, word))
}

/// How a menu answers a command, whatever the command was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    /// As "Added" and "Done" are: it says only that what was asked for has happened.
    Confirmation,
    Complaint,
}

pub fn tone<'a>(keys: impl IntoIterator<Item = &'a str>) -> Option<Tone> {
    let words: Vec<&str> = keys.into_iter().flat_map(|it| it.split([' ', ':'])).collect();
    let is_bad = |word: &str| IDEAS.get(&stem(word)).is_some_and(|it| it.iter().any(|it| !it.1));
    let complains = |word: &&str| {
        is_negated(word)
            || is_refusal(word)
            || COMPLAINTS
                .split(' ')
                .any(|it| it == *word || (it.len() > 6 && strsim::osa_distance(it, word) == 1))
    };
    match words.iter().any(|word| word.ends_with("ed") || is_in("ok done success", word)) {
        _ if words.iter().any(complains) => Some(Tone::Complaint),
        // "Rejected" is bad news, and "odd" is only the opposite of "even".
        true if words.iter().any(|word| is_bad(word)) => Some(Tone::Complaint),
        true => Some(Tone::Confirmation),
        false => None,
    }
}

/// The words of a phrase's key that carry its meaning.
pub fn content_words(key: &str) -> impl Iterator<Item = &str> {
    let words = key.split([' ', ':']).filter(|word| !word.is_empty());
    words.filter(|word| !is_filler(word) && !is_negation(word) && !is_in("yes true ok", word))
}
