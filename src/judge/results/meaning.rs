//! What a phrase means, as far as a marker needs it: which of a few wordings it is nearest to.
//!
//! Only English is known. Other languages meet the reference's only in the words that they share.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// Words that say nothing of a result.
const FILLERS: &str = "a an the is be been it its this that these those there here you your my we i s \
    of in on at to for from by with as so then than also will would has do does did get got they \
    their them can value number result answer output given entered sorry congratulation any";
const NEGATIONS: &str = "not no non never cannot neither nor none without false isnt doesnt cant";
const REQUESTS: &str = "enter please type input choose select give press read insert";
/// The idea that a bare "yes" says, and that every negation denies.
const YES: &str = "?";
/// The idea that "too low" and "go higher" both say.
const GO_UP: &str = "=up";
/// Those that students also write out in full.
const ACRONYMS: &str = "gcd gcf hcf hcd lcm bmi";
const ADVICE: &str = "go try guess aim think again";
/// They deny what they are said of: an invalid triangle is not a triangle.
const DENIALS: &str = "invalid illegal impossible missing";
/// Words of a program that has no answer to give.
const REFUSALS: &str = "error invalid unknown undefined null cannot can't";

/// An idea weighs 1.
const WORD_WEIGHT: i32 = 2;

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Each word's ideas, and whether it says the idea or its opposite.
static IDEAS: LazyLock<HashMap<String, Vec<(String, bool)>>> = LazyLock::new(|| {
    let mut ideas = HashMap::<_, Vec<_>>::new();
    for (index, line) in include_str!("synonyms.txt").lines().enumerate().skip(1) {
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

pub fn is_answer(key: &str) -> bool {
    is_in("yes no true false ok missing pass fail", key)
}

/// "Now enter a mark" is one, and "You did not enter a mark" is not.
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
    is_in(NEGATIONS, word) || word.ends_with("n't")
}

pub fn is_negated(key: &str) -> bool {
    key.split(' ').any(|word| is_negation(word) || is_in("nothing zero", word))
}

pub fn is_refusal(key: &str) -> bool {
    key.split([' ', ':']).any(|word| is_in(REFUSALS, word))
}

/// As "Added" and "Done" are: it says only that what was asked for has happened.
pub fn is_confirmation(key: &str) -> bool {
    let is_bad = |word: &str| IDEAS.get(&stem(word)).is_some_and(|it| it.iter().any(|it| !it.1));
    key.split(' ').any(|word| word.ends_with("ed") || is_in("ok done success", word))
        && !is_negated(key)
        && !key.split(' ').any(|word| is_bad(word) || word == "already")
}

/// The words of a phrase's key that carry its meaning.
pub fn content(key: &str) -> impl Iterator<Item = &str> {
    let words = key.split([' ', ':']).filter(|word| !word.is_empty());
    words.filter(|word| !is_filler(word) && !is_negation(word) && !is_in("yes true ok", word))
}

/// Words and ideas, each either said or denied.
#[derive(Clone, Debug, Default, PartialEq)]
struct Meaning(BTreeSet<(String, bool)>);

impl Meaning {
    fn words(&self) -> impl Iterator<Item = &(String, bool)> {
        self.0.iter().filter(|(term, _)| !term.starts_with('=') && term != YES)
    }

    /// A word counts for more than its idea, since a lab may set "total" against "sum".
    fn likeness(&self, other: &Meaning) -> i32 {
        let score = |(term, is_said): &(String, bool)| {
            let weight = if term.starts_with('=') || term == YES { 1 } else { WORD_WEIGHT };
            let has = |is_said| i32::from(other.0.contains(&(term.clone(), is_said)));
            weight * (has(*is_said) - has(!is_said))
        };
        self.0.iter().map(score).sum()
    }

    /// In a guessing game "too high" and "go lower" are one hint, though their words are opposites.
    fn read_as_hint(&mut self, words: &[String]) {
        let [low, high] = ["minimum", "maximum"].map(|word| IDEAS[word][0].clone());
        let Some(size) = [&low, &high].into_iter().find(|it| self.0.contains(it)) else { return };
        let is_comparative = |word: &String| word.ends_with("er") || is_in("up down", word);
        if words.iter().any(|word| word == "too") {
            self.0.remove(size);
            self.0.insert((GO_UP.into(), *size == low));
        } else if words.iter().any(is_comparative)
            && (words.len() == 1
                || words.iter().any(|it| is_in(ADVICE, it))
                    && !words.iter().any(|it| is_in("is than", it)))
        {
            self.0.insert((GO_UP.into(), *size == high));
        }
    }

    fn holds(&self, other: &Meaning) -> bool {
        other.words().next().is_some() && other.words().all(|word| self.0.contains(word))
    }
}

/// Which of the wordings a phrase says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub wording: usize,
    /// By how much it is nearer to that one than to the next.
    pub margin: i32,
    /// How near it is.
    pub strength: i32,
    /// It rests on a word or a bare yes or no, and not just on holding a negation.
    pub is_explicit: bool,
}

impl Claim {
    pub fn shares_a_word(&self) -> bool {
        self.strength >= 2 * WORD_WEIGHT
    }
}

/// The reference's wordings of a few things that must not be taken for each other.
pub struct Wordings {
    meanings: Vec<Meaning>,
    /// The stems of all the reference's words.
    known: BTreeSet<String>,
}

impl Wordings {
    /// Each wording is some phrases' keys. `topic` has the reference's other phrases.
    pub fn new<'a>(wordings: &[&[String]], topic: impl Iterator<Item = &'a String>) -> Wordings {
        let stems = |key: &String| content(key).map(stem).collect::<Vec<_>>();
        let own = wordings.iter().copied().flatten().flat_map(stems);
        let mut all =
            Wordings { meanings: Vec::new(), known: own.chain(topic.flat_map(stems)).collect() };
        all.meanings =
            wordings.iter().map(|it| all.meaning(it.iter().map(String::as_str))).collect();
        let denial = (YES.to_string(), false);
        let denials = all.meanings.iter().filter(|it| it.0.contains(&denial)).count();
        // Against "is not prime", a plain "is prime" is a yes.
        if (denials, all.meanings.len()) == (1, 2) {
            for meaning in all.meanings.iter_mut().filter(|it| !it.0.contains(&denial)) {
                meaning.0.insert((YES.into(), true));
            }
        }
        all
    }

    /// The known word that this one is, with a slip of the hand or cut short.
    fn recognise(&self, word: &str) -> Option<String> {
        let own = stem(word);
        if self.known.contains(&own) || IDEAS.contains_key(&own) {
            return Some(own);
        }
        let slips = |known: &String| {
            let most = match word.len().max(known.len()) {
                0..4 => 0,
                4..8 => 1,
                _ => 2,
            };
            let is_near = known.chars().next() == word.chars().next() && known.len() >= 4;
            let slips = is_near.then(|| strsim::osa_distance(known, &own))?;
            let is_short = (own.len() >= 3 && known.starts_with(&own))
                || own.strip_prefix(&**known).is_some_and(|end| is_in("ity ly ness er", end));
            (slips <= most).then_some(slips).or(is_short.then_some(3))
        };
        let long_ideas = IDEAS.keys().filter(|it| it.len() >= 6 && it.len() <= own.len() + 2);
        let near = self.known.iter().chain(long_ideas).filter_map(|it| Some((slips(it)?, it)));
        let near: BTreeSet<_> = near.collect();
        let (least, nearest) = near.first()?;
        near.iter().nth(1).is_none_or(|(next, _)| next > least).then(|| nearest.to_string())
    }

    /// The words of a phrase, with "under weight" as one where the reference writes it so, and
    /// "body mass index" as "bmi".
    fn words(&self, phrase: &str) -> Vec<String> {
        let mut words: Vec<String> = Vec::new();
        for word in phrase.split(' ') {
            match words
                .last_mut()
                .filter(|last| self.known.contains(&stem(&format!("{last}{word}"))))
            {
                Some(last) if word.len() > 1 => *last += word,
                _ => words.push(word.into()),
            }
            let from = words.len().saturating_sub(3);
            let initials: String = words[from..]
                .iter()
                .filter(|it| it.len() > 2 && !is_filler(it))
                .filter_map(|it| it.chars().next())
                .collect();
            if is_in(ACRONYMS, &initials) {
                words.splice(from.., [initials]);
            }
        }
        words
    }

    fn meaning<'a>(&self, keys: impl IntoIterator<Item = &'a str>) -> Meaning {
        let mut meaning = Meaning::default();
        for key in keys {
            let (subject, answer) = key.rsplit_once(": ").unwrap_or((key, ""));
            let (is_denied, all) = (is_in("no false missing fail", answer), self.words(subject));
            // A negation denies the next word that says anything, or else the last.
            let (mut words, mut denies) = (Vec::<(&str, bool)>::new(), false);
            for word in &all {
                denies ^= is_negation(word);
                if content(word).next().is_some() {
                    words.push((word, std::mem::take(&mut denies) == is_denied));
                    denies = is_in(DENIALS, word) && Some(word) != all.last();
                }
            }
            if let Some((_, is_said)) = words.last_mut().filter(|(word, _)| !is_in(DENIALS, word)) {
                *is_said ^= denies;
            }
            if is_denied || all.iter().any(|it| is_negation(it) || is_in(DENIALS, it)) {
                meaning.0.insert((YES.into(), false));
            } else if key.split(' ').any(|word| is_in("yes true", word)) {
                meaning.0.insert((YES.into(), true));
            }
            let mut own = Meaning::default();
            words.iter().for_each(|(word, is_said)| self.add(word, *is_said, &mut own));
            own.read_as_hint(&all);
            if is_in("pass fail", answer) {
                self.add(answer, true, &mut own);
            }
            meaning.0.append(&mut own.0);
        }
        meaning
    }

    fn add(&self, word: &str, is_said: bool, meaning: &mut Meaning) {
        let known = self.recognise(word);
        let opposite =
            ["un", "in", "im", "non", "dis"].iter().filter_map(|it| word.strip_prefix(it));
        let mut opposite = opposite.map(stem).filter(|it| it.len() > 3 && self.known.contains(it));
        meaning.0.extend(opposite.next().map(|it| (it, !is_said)));
        let word = known.unwrap_or_else(|| stem(word));
        let ideas = IDEAS.get(&word).into_iter().flatten();
        meaning.0.extend(ideas.map(|(idea, says)| (idea.clone(), *says == is_said)));
        meaning.0.insert((word, is_said));
    }

    /// The one wording that these phrases are nearest to, if there is one.
    pub fn nearest<'a>(&self, keys: impl IntoIterator<Item = &'a str>) -> Option<Claim> {
        let said = self.meaning(keys);
        // "Pass" is nearer to "Pass" than to "Pass with merit".
        let score = |it: &Meaning| 2 * said.likeness(it) + i32::from(said.holds(it));
        let mut scores: Vec<(i32, usize)> = self.meanings.iter().map(score).zip(0..).collect();
        scores.sort();
        let (best, wording) = scores.pop()?;
        let margin = best - scores.last().map_or(0, |(next, _)| *next);
        let worded = Meaning(said.0.iter().filter(|(term, _)| term != YES).cloned().collect());
        let own = worded.likeness(&self.meanings[wording]);
        let is_explicit = worded.0.is_empty()
            || said.holds(&self.meanings[wording])
            || (scores.iter().all(|(_, other)| worded.likeness(&self.meanings[*other]) < own)
                && (own > 0 || !scores.is_empty()));
        // "Not a vowel" is nearest to "consonant", though they share nothing. Only a denial can be.
        let is_said = best > 0 || (best == 0 && said.0.contains(&(YES.into(), false)));
        (margin > 0 && is_said).then_some(Claim { wording, margin, strength: best, is_explicit })
    }

    /// Whether all that the phrase says is part of this wording.
    pub fn is_part_of(&self, key: &str, wording: usize) -> bool {
        self.meanings[wording].holds(&self.meaning([key]))
    }

    /// Whether the phrase has every word of this wording.
    pub fn has_all_of(&self, key: &str, wording: usize) -> bool {
        self.meaning([key]).holds(&self.meanings[wording])
    }

    /// Whether the phrases say the opposite of this wording, as "loses" does of "wins".
    pub fn opposes<'a>(&self, keys: impl IntoIterator<Item = &'a str>, wording: usize) -> bool {
        let ideas = |it: &Meaning| {
            Meaning(it.0.iter().filter(|(term, _)| term.starts_with('=')).cloned().collect())
        };
        ideas(&self.meaning(keys)).likeness(&ideas(&self.meanings[wording])) < 0
    }

    /// Whether the reference uses this word, or one that means the same.
    pub fn knows(&self, word: &str) -> bool {
        let ideas = |word: &String| IDEAS.get(word).into_iter().flatten().map(|(idea, _)| idea);
        self.recognise(word).is_some_and(|word| {
            let is_shared = |idea| self.known.iter().flat_map(ideas).any(|it| it == idea);
            self.known.contains(&word) || ideas(&word).any(is_shared)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nearest(wordings: &[&str], phrase: &str) -> Option<usize> {
        let key = |text: &str| text.split(' ').map(normal).collect::<Vec<_>>().join(" ");
        let keys: Vec<[String; 1]> = wordings.iter().map(|it| [key(it)]).collect();
        let keys: Vec<&[String]> = keys.iter().map(|it| &it[..]).collect();
        Wordings::new(&keys, [].iter()).nearest([&*key(phrase)]).map(|claim| claim.wording)
    }

    #[test]
    fn negations_opposites_and_slips_are_understood() {
        let leap = ["is a leap year", "is not a leap year"];
        for (phrase, meant) in [
            ("that isn't a leap yeer", Some(1)),
            ("is a common year", Some(1)),
            ("Yes", Some(0)),
            ("leap year: false", Some(1)),
            ("The year", None),
            ("artık yıldır", None),
        ] {
            assert_eq!(nearest(&leap, phrase), meant, "{phrase}");
        }
        assert_eq!(nearest(&["Pass", "Fail"], "You have not passed"), Some(1));
        assert_eq!(nearest(&["Pass", "Pass with merit"], "passed"), Some(0));
        assert_eq!(nearest(&["Minimum", "Maximum", "Average"], "The lowest was"), Some(0));
        assert_eq!(nearest(&["Minimum", "Maximum", "Average"], "Minumum"), Some(0));
        assert_eq!(nearest(&["Total", "Sum"], "total"), Some(0));
        assert_eq!(nearest(&["Grade A", "Grade B"], "You got a B"), Some(1));
    }
}
