//! Which of a few wordings a phrase is nearest to.
//!
//! A phrase becomes a set of terms, each said or denied: its words' stems, and their ideas from
//! `synonyms.txt`. A term that two sets share scores for them, or against them if only one denies
//! it. "You have not passed" denies the word "pass" and its idea. "Fail" denies that idea too, and
//! "Pass" says both, so the phrase is nearest to "Fail".

use std::collections::BTreeSet;

use super::{IDEAS, content_words, is_filler, is_in, is_negated, is_negation, stem};

/// The idea that a bare "yes" says, and that every negation denies.
const YES: &str = "?";
/// The idea that "too low" and "go higher" both say.
const GO_UP: &str = "=up";
/// Acronyms that students also write out in full.
const ACRONYMS: &str = "gcd gcf hcf hcd lcm bmi";
/// These words make a comparative a hint, as in "go higher".
const ADVICE: &str = "go try guess aim think again";
/// These words deny what they are said of: an invalid triangle is not a triangle.
const DENIALS: &str = "invalid illegal impossible missing";
/// [`PAY_IDIOMS`] apply only if the reference has one of these words. In a lab about a sales tax,
/// "before tax" is the net price and not the gross.
const PAY_TOPICS: &str = "pay wage salary income";
const PAY_IDIOMS: [(&str, &str); 6] = [
    ("before tax", "gross"),
    ("pre tax", "gross"),
    ("before deduction", "gross"),
    ("after tax", "net"),
    ("after deduction", "net"),
    ("take home", "net"),
];
/// Where the reference says "No digit", each of these means "no", as in "needs a digit". So does
/// "must" or "should" with one of [`VERBS_OF_HAVING`].
const DEMANDS: &str = "need require lack";
const VERBS_OF_HAVING: &str = "contain include has";
const AT_LEAST: &str = "least one";

/// What a shared word scores in [`Meaning::likeness`]. A shared idea scores 1.
const WORD_WEIGHT: i32 = 2;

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

    fn has_words_of(&self, other: &Meaning) -> bool {
        other.words().next().is_some() && other.words().all(|word| self.0.contains(word))
    }
}

/// Which of the wordings a phrase says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub wording: usize,
    /// By how much the phrase scores higher for that wording than for the next best.
    pub margin: i32,
    /// The phrase's score for that wording.
    pub strength: i32,
    /// The claim rests on a word or a bare yes or no, and not just on a negation in the phrase.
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
    /// There is one wording, and it says that something is lacking, as "No digit" does.
    states_a_lack: bool,
}

impl Wordings {
    /// Each wording is some phrases' keys. `topic` has the reference's other phrases.
    pub fn new<'a>(wordings: &[&[String]], topic: impl Iterator<Item = &'a String>) -> Wordings {
        let stems = |key: &String| content_words(key).map(stem).collect::<Vec<_>>();
        let own = wordings.iter().copied().flatten().flat_map(stems);
        let known: BTreeSet<String> = own.chain(topic.flat_map(stems)).collect();
        let states_a_lack = matches!(wordings, [[only]] if only.starts_with("no "))
            && !DEMANDS.split(' ').any(|it| known.contains(&stem(it)));
        let mut all = Wordings { meanings: Vec::new(), known, states_a_lack };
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

    /// The known stem that this word is, allowing for a typo or an abbreviation.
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
        let (mut words, mut phrase) = (Vec::<String>::new(), phrase.to_string());
        if PAY_TOPICS.split(' ').any(|it| self.known.contains(&stem(it))) {
            for (idiom, word) in PAY_IDIOMS.iter().filter(|it| self.known.contains(it.1)) {
                phrase = phrase.replace(idiom, word);
            }
        }
        // Where no grade or player is called "A", it starts a sentence.
        if phrase.starts_with("A ") && !self.known.contains("A") {
            phrase.replace_range(..1, "a");
        }
        let is_of_having = phrase.split(' ').any(|it| is_in(VERBS_OF_HAVING, it));
        let is_demand = |word: &str| {
            self.states_a_lack
                && (is_in(DEMANDS, word) || (is_of_having && is_in("must should", word)))
        };
        let demands = phrase.split(' ').any(is_demand) && !is_negated(&phrase);
        for word in phrase
            .split(' ')
            .filter(|it| !(demands && (is_in(VERBS_OF_HAVING, it) || is_in(AT_LEAST, it))))
        {
            match words.last_mut().filter(|last| self.is_one_word(last, word)) {
                Some(last) => *last += word,
                None if demands && is_demand(word) => words.push("no".into()),
                None => match self.two_words(word) {
                    Some(both) => words.extend(both),
                    None => words.push(word.into()),
                },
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

    fn is_one_word(&self, first: &str, second: &str) -> bool {
        let whole = stem(&format!("{first}{second}"));
        let has_slip = |it: &String| {
            first.len().min(second.len()) > 3
                && it.starts_with(first)
                && strsim::osa_distance(it, &whole) == 1
        };
        second.len() > 1 && (self.known.contains(&whole) || self.known.iter().any(has_slip))
    }

    /// "uppercase", where the reference has "upper case".
    fn two_words(&self, word: &str) -> Option<[String; 2]> {
        let known = |part: &str| self.recognise(part).filter(|it| self.known.contains(it));
        let is_long = word.len() >= 8 && word.len() <= 16 && !self.known.contains(&stem(word));
        (4..word.len().saturating_sub(3)).filter(|_| is_long).rev().find_map(|at| {
            let (first, second) = word.split_at_checked(at)?;
            (self.known.contains(&stem(second)) && known(first).is_some())
                .then(|| [first, second].map(String::from))
        })
    }

    fn meaning<'a>(&self, keys: impl IntoIterator<Item = &'a str>) -> Meaning {
        let mut meaning = Meaning::default();
        for key in keys {
            let (subject, answer) = key.rsplit_once(": ").unwrap_or((key, ""));
            let (is_denied, all) = (is_in("no false missing fail", answer), self.words(subject));
            // All of "upper-case letter" is what is lacking.
            let is_lack = self.states_a_lack && all.iter().any(|it| it == "no");
            // Any other negation denies the next word that says anything, or else the last.
            let (mut words, mut denies) = (Vec::<(&str, bool)>::new(), false);
            for word in &all {
                denies ^= is_negation(word);
                if content_words(word).next().is_some() {
                    words.push((word, (std::mem::take(&mut denies) || is_lack) == is_denied));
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
        let score = |it: &Meaning| 2 * said.likeness(it) + i32::from(said.has_words_of(it));
        let mut scores: Vec<(i32, usize)> = self.meanings.iter().map(score).zip(0..).collect();
        scores.sort();
        let (best, wording) = scores.pop()?;
        let margin = best - scores.last().map_or(0, |(next, _)| *next);
        let worded = Meaning(said.0.iter().filter(|(term, _)| term != YES).cloned().collect());
        let own = worded.likeness(&self.meanings[wording]);
        if self.is_bare_denial(&said, wording) && margin > 0 {
            return Some(Claim { wording, margin, strength: best.max(1), is_explicit: true });
        }
        let is_explicit = worded.0.is_empty()
            || said.has_words_of(&self.meanings[wording])
            || (scores.iter().all(|(_, other)| worded.likeness(&self.meanings[*other]) < own)
                && (own > 0 || !scores.is_empty()));
        // "Not a vowel" is nearest to "consonant", though they share nothing. Only a denial can be.
        let is_said = best > 0 || (best == 0 && said.0.contains(&(YES.into(), false)));
        (margin > 0 && is_said).then_some(Claim { wording, margin, strength: best, is_explicit })
    }

    /// Whether `said` and this wording are both denials, and use only words that the two wordings
    /// share. So "No triangle" matches "They do not make a triangle", though it denies another
    /// word.
    fn is_bare_denial(&self, said: &Meaning, wording: usize) -> bool {
        let (own, denial) = (&self.meanings[wording], (YES.to_string(), false));
        let has = |meaning: &Meaning, word: &String| meaning.words().any(|it| it.0 == *word);
        let is_shared = |word: &String| self.meanings.iter().all(|it| has(it, word));
        let is_denial = |word: &String| DENIALS.split(' ').any(|it| stem(it) == *word);
        self.meanings.len() == 2
            && own.0.contains(&denial)
            && said.0.contains(&denial)
            && own.words().all(|it| is_shared(&it.0))
            && said.words().any(|it| is_shared(&it.0))
            && said.words().all(|it| is_shared(&it.0) || is_denial(&it.0))
    }

    /// Whether all that the phrase says is part of this wording.
    pub fn is_part_of(&self, key: &str, wording: usize) -> bool {
        self.meanings[wording].has_words_of(&self.meaning([key]))
    }

    /// Whether the phrase has every word of this wording.
    pub fn has_all_of(&self, key: &str, wording: usize) -> bool {
        self.meaning([key]).has_words_of(&self.meanings[wording])
    }

    /// Whether the phrases say the opposite of this wording, as "loses" does of "wins".
    pub fn opposes<'a>(&self, keys: impl IntoIterator<Item = &'a str>, wording: usize) -> bool {
        let ideas = |it: &Meaning| {
            Meaning(it.0.iter().filter(|(term, _)| term.starts_with('=')).cloned().collect())
        };
        ideas(&self.meaning(keys)).likeness(&ideas(&self.meanings[wording])) < 0
    }

    /// Whether the reference uses this word or one that means the same, or it adds no idea.
    pub fn knows(&self, word: &str) -> bool {
        let ideas = |word: &String| IDEAS.get(word).into_iter().flatten().map(|(idea, _)| idea);
        is_in(DENIALS, word)
            || word == "A"
            || self.recognise(word).is_some_and(|word| {
                let is_shared = |idea| self.known.iter().flat_map(ideas).any(|it| it == idea);
                self.known.contains(&word) || ideas(&word).any(is_shared)
            })
    }
}

#[cfg(test)]
mod tests {
    use super::super::normal;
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
