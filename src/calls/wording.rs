//! Judges text that a callable prints or describes its object with: the values in it are logic,
//! and the words around them are wording.
//!
//! A word is wording if the reference has it between quotes. Wording that only some of a callable's
//! texts have, such as "even" and "odd", is a verdict, and so is logic after all.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::Agreement;
use crate::judge::transcript::plain;

const MAX_LINE_FORMS: usize = 200;
/// With more decimals than this, a number was not rounded on purpose.
const MAX_ROUNDED_DECIMALS: usize = 5;
const NEGATIONS: [&str; 8] = ["not", "no", "non", "never", "isn", "doesn", "cannot", "false"];

/// A minus is a sign unless it follows a word or a number.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\B-)?[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?)?|[A-Za-z\u00c0-\u024f]+|\S")
        .expect("a valid pattern")
});
static DECIMAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+\.[0-9]+").expect("a valid pattern"));
static THOUSANDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([0-9]),([0-9]{3})\b").expect("a valid pattern"));

/// What the reference's texts for one callable have shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Phrasing {
    /// Its wording, as stems.
    words: BTreeSet<String>,
    /// The stems that every text has. `None` until a text has been seen.
    always: Option<BTreeSet<String>>,
    /// The [`Self::form`] of each line that has been seen.
    forms: BTreeSet<String>,
    /// How many decimals its numbers have. If that varies, they are not rounded.
    decimals: BTreeSet<usize>,
}

fn tokens(text: &str) -> Vec<&str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).collect()
}

fn number(token: &str) -> Option<f64> {
    token.parse().ok().filter(|_| token.ends_with(|c: char| c.is_ascii_digit()))
}

fn is_punctuation(token: &str) -> bool {
    !token.ends_with(char::is_alphanumeric)
}

/// The word in lower case, without a plural's s: "Items" gives "item".
fn stem(word: &str) -> String {
    let word = word.to_lowercase();
    word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word).into()
}

fn lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = text.lines().map(|line| plain(line).into_owned()).collect();
    while lines.pop_if(|line| line.is_empty()).is_some() {}
    lines
}

/// Whether two numbers differ by at most 1 in their last decimal. The order of a student's
/// arithmetic can decide that digit: 0.125 may come out slightly less, and round to 0.12.
fn is_within_a_digit(wanted: &str, given: &str) -> bool {
    let Some((a, b)) = number(wanted).zip(number(given)) else { return false };
    let unit = decimals(wanted)
        .filter(|it| Some(*it) == decimals(given))
        .map_or(0.0, |it| 10f64.powi(-(it as i32)));
    let is_unrounded = decimals(wanted).max(decimals(given)) > Some(MAX_ROUNDED_DECIMALS);
    let noise = if is_unrounded || unit > 0.0 { 1e-9 * a.abs().max(1.0) } else { 0.0 };
    wanted == given || (a - b).abs() < 1.01 * unit + noise
}

fn is_same_text(wanted: &[String], given: &[String]) -> bool {
    let is_same_line = |(a, b): (&String, &String)| {
        let mut numbers = DECIMAL.find_iter(a).zip(DECIMAL.find_iter(b));
        a == b
            || (DECIMAL.replace_all(a, "0.0") == DECIMAL.replace_all(b, "0.0")
                && numbers.all(|(a, b)| is_within_a_digit(a.as_str(), b.as_str())))
    };
    wanted.len() == given.len() && wanted.iter().zip(given).all(is_same_line)
}

fn decimals(token: &str) -> Option<usize> {
    let (_, decimals) = token.split_once('.').filter(|_| number(token).is_some())?;
    Some(if decimals.contains(['e', 'E']) { MAX_ROUNDED_DECIMALS + 1 } else { decimals.len() })
}

impl Phrasing {
    /// The stems of the words in these texts.
    pub fn stems<'a>(texts: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
        texts
            .into_iter()
            .flat_map(|text| tokens(text))
            .filter(|it| !is_punctuation(it))
            .map(stem)
            .collect()
    }

    /// `literal` has the reference's own words, without any that were passed to it.
    pub fn learn(&mut self, text: &str, literal: &BTreeSet<String>) {
        if text.trim().is_empty() {
            return;
        }
        let all = Phrasing::stems([&text.to_string()]);
        self.words.extend(all.intersection(literal).filter(|it| number(it).is_none()).cloned());
        self.decimals.extend(tokens(text).into_iter().filter_map(decimals));
        self.always.get_or_insert_with(|| all.clone()).retain(|word| all.contains(word));
        let forms: Vec<String> = text.lines().map(|line| self.form(line)).collect();
        self.forms.extend(forms.into_iter().take(MAX_LINE_FORMS.saturating_sub(self.forms.len())));
    }

    pub fn has_text(&self) -> bool {
        self.always.is_some()
    }

    /// A number is right if, rounded to the reference's decimals, it is the reference's. Where the
    /// reference does not round, two right decimals will do.
    fn is_same_value(&self, wanted: &str, given: &str) -> bool {
        let Some((a, b)) = number(wanted).zip(number(given)) else { return wanted == given };
        let places = match (decimals(wanted), decimals(given)) {
            (None, _) => return a == b,
            (Some(own), Some(given @ 2..))
                if own > MAX_ROUNDED_DECIMALS || self.decimals.len() > 1 =>
            {
                given.min(own.max(2))
            }
            (Some(own), _) => own,
        };
        (a - b).abs() <= 0.5001 * 10f64.powi(-(places.min(MAX_ROUNDED_DECIMALS) as i32))
            || is_within_a_digit(wanted, given)
    }

    /// Whether each line is of a kind that the reference has, whatever its values.
    pub fn is_worded_alike(&self, text: &str) -> bool {
        !text.is_empty() && text.lines().all(|line| self.forms.contains(&self.form(line)))
    }

    /// The set of a line's tokens, with each number as `0` and each word that is not wording as
    /// `?`. Order and repeats are dropped, so that lists of any length are alike: "age: 3, 4" and
    /// "age: 5, 6, 7" both give `, 0 : age`.
    fn form(&self, line: &str) -> String {
        let masked = tokens(line).into_iter().map(|token| match token {
            _ if number(token).is_some() => "0".into(),
            _ if is_punctuation(token) || self.words.contains(&stem(token)) => stem(token),
            _ => "?".to_string(),
        });
        Vec::from_iter(masked.collect::<BTreeSet<_>>()).join(" ")
    }

    fn values<'a>(&self, text: &'a str) -> Vec<&'a str> {
        tokens(text)
            .into_iter()
            .filter(|it| !is_punctuation(it) && !self.words.contains(&stem(it)))
            .collect()
    }

    fn verdicts(&self, text: &str) -> BTreeSet<String> {
        let is_verdict = |it: &String| {
            self.words.contains(it) && !self.always.iter().any(|all| all.contains(it))
        };
        tokens(text).into_iter().map(stem).filter(is_verdict).collect()
    }

    /// As [`Self::judge`], but lines that are like none of the reference's may be debug prints.
    pub fn judge_printed(&self, expected: &str, printed: &str) -> Agreement {
        let (wanted, mut own) = (lines(expected), lines(printed));
        if is_same_text(&wanted, &own) || !self.has_text() {
            return Agreement::Same;
        }
        own.retain(|line| {
            wanted.contains(line) || (!line.is_empty() && self.forms.contains(&self.form(line)))
        });
        match lines(&own.join("\n")) {
            own if is_same_text(&wanted, &own) => Agreement::Same,
            _ if wanted.is_empty() => Agreement::Wrong,
            own if own.len() >= wanted.len() => self.judge(expected, &own.join("\n")),
            _ => self.judge(expected, printed),
        }
    }

    pub fn judge(&self, expected: &str, given: &str) -> Agreement {
        if is_same_text(&lines(expected), &lines(given)) {
            return Agreement::Same;
        }
        let is_drawing = !expected.contains(char::is_alphanumeric);
        let has_words = given.contains(char::is_alphabetic);
        match (
            is_drawing,
            self.words.is_empty() && !self.forms.iter().any(|it| it.contains(['0', '?'])),
        ) {
            // An empty list has no values to show.
            (true, false) if given.trim().is_empty() => return Agreement::Reworded,
            _ if given.trim().is_empty() => return Agreement::Wrong,
            (true, true) if has_words => return Agreement::Unsure,
            (true, true) => return Agreement::Wrong,
            _ => {}
        }
        let of_values = self.judge_values(expected, given);
        let of_values =
            of_values.min(self.judge_values(expected, &THOUSANDS.replace_all(given, "$1$2")));
        of_values.max(self.judge_verdicts(expected, given))
    }

    fn judge_values(&self, expected: &str, given: &str) -> Agreement {
        let (wanted, mut rest) = (self.values(expected), self.values(given));
        // "3 of nut" has the values of "nut: 3" in an order that means the same.
        let is_in_order = [true, false].into_iter().all(|are_numbers| {
            let (mut own, mut following) =
                (wanted.iter().filter(|it| number(it).is_some() == are_numbers), rest.iter());
            own.all(|it| following.any(|other| self.is_same_value(it, other)))
        });
        for value in &wanted {
            let Some(at) = rest.iter().position(|other| self.is_same_value(value, other)) else {
                return Agreement::Wrong;
            };
            rest.remove(at);
        }
        let has_more = rest.iter().any(|it| number(it).is_some());
        let is_worded_alike = self.is_worded_alike(given);
        let [labelled, own] = [expected, given].map(|text| self.labelled(text));
        let keeps_labels = wanted.iter().filter(|it| number(it).is_some()).count()
            == labelled.len()
            && labelled.iter().all(|(label, value)| {
                own.iter().any(|it| it.0 == *label && self.is_same_value(value, it.1))
            });
        let has_other_value = |(label, value): &(String, &str)| {
            let under_label = || own.iter().filter(|it| it.0 == *label).map(|it| it.1);
            under_label().count() > 0 && !under_label().any(|it| self.is_same_value(value, it))
        };
        match (is_in_order || (keeps_labels && !labelled.is_empty())) && !has_more {
            _ if labelled.iter().filter(|it| has_other_value(it)).count() > 1 => Agreement::Wrong,
            true if is_worded_alike && !rest.is_empty() && self.words.is_empty() => {
                Agreement::Wrong
            }
            true => Agreement::Reworded,
            false if is_worded_alike => Agreement::Wrong,
            false => Agreement::Unsure,
        }
    }

    /// Each number that is the only one in its clause, with its label: the nearest word of the
    /// reference's in that clause. "(age 3, weight 4.5)" gives `age` with 3, and `weight` with 4.5.
    fn labelled<'a>(&self, text: &'a str) -> Vec<(String, &'a str)> {
        let clauses = text.split([',', ';', '(', ')', '|', '\n']).map(tokens);
        let labelled = clauses.filter_map(|clause| {
            let mut numbers = (0..clause.len()).filter(|&at| number(clause[at]).is_some());
            let at = numbers.next_back().filter(|_| numbers.next().is_none())?;
            let labels = (0..clause.len()).filter(|&it| self.words.contains(&stem(clause[it])));
            Some((stem(clause[labels.min_by_key(|it| it.abs_diff(at))?]), clause[at]))
        });
        labelled.collect()
    }

    fn judge_verdicts(&self, expected: &str, given: &str) -> Agreement {
        let (wanted, said) = (self.verdicts(expected), self.verdicts(given));
        let denies =
            |text: &str| tokens(text).iter().any(|it| NEGATIONS.contains(&&*it.to_lowercase()));
        let (shared, foreign) =
            (said.intersection(&wanted).count(), said.difference(&wanted).count());
        let is_denial_alike = denies(expected) == denies(given);
        let is_worded_alike = self.is_worded_alike(given);
        match (shared, foreign) {
            _ if said == wanted && (is_denial_alike || wanted.is_empty()) => Agreement::Reworded,
            _ if is_worded_alike => Agreement::Wrong,
            (0, 1..) if is_denial_alike || wanted.is_empty() => Agreement::Wrong,
            (1.., 0) if is_denial_alike => Agreement::Reworded,
            _ => Agreement::Unsure,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Agreement::*;
    use super::*;

    fn phrasing(literal: &str, texts: &[&str]) -> Phrasing {
        let (mut phrasing, literal) =
            (Phrasing::default(), Phrasing::stems([&literal.to_string()]));
        texts.iter().for_each(|text| phrasing.learn(text, &literal));
        phrasing
    }

    #[test]
    fn values_are_logic_and_words_are_wording() {
        let expected = "Cat Tom (age 3, weight 1204.50)";
        let cat = phrasing("Cat age weight", &[expected, "Cat Kit (age 1, weight 0.25)"]);
        for (given, agreement) in [
            ("Cat Tom (age 3, weight 1204.50)  ", Same),
            ("Tom is 3 and weighs 1,204.5 g", Reworded),
            ("Weight: 1204.5, Age: 3, Name: Tom", Reworded),
            ("Cat Tom (age 4, weight 1204.50)", Wrong),
            ("Cat (age 3, weight 1204.50)", Wrong),
            ("Cat Tom (weight 3, age 1204.50)", Wrong),
            ("3 years old: Tom, 1204.5 g", Reworded),
            ("Tom 1204.5 3", Unsure),
            ("Tom is 3 or 4 and weighs 1204.5", Unsure),
            ("", Wrong),
        ] {
            assert_eq!(cat.judge(expected, given), agreement, "{given}");
        }
    }

    #[test]
    fn a_number_that_the_reference_does_not_round_needs_two_decimals() {
        let area = phrasing("area", &["area 0.5", "area 0.125"]);
        assert_eq!(area.judge("area 0.30000000000000004", "area 0.3"), Same);
        assert_eq!(area.judge("area 0.125", "area 0.13"), Reworded);
        assert_eq!(area.judge("area 1.25E7", "area 12500000.00"), Reworded);
        assert_eq!(area.judge("area 0.125", "area 0.1"), Wrong);
        assert_eq!(area.judge("area 0.13", "area 0.12"), Same);
        assert_eq!(area.judge("area 0.13", "area 0.11"), Wrong);
    }

    #[test]
    fn a_word_that_depends_on_the_call_is_a_verdict() {
        let parity = phrasing("is even odd", &["2 is even", "3 is odd"]);
        for (given, agreement) in [
            ("The number 2 is EVEN", Reworded),
            ("2 is odd", Wrong),
            ("Number 2: odd", Wrong),
            ("2 is not even", Unsure),
            ("2 est pair", Unsure),
        ] {
            assert_eq!(parity.judge("2 is even", given), agreement, "{given}");
        }
        let prime = phrasing("is not prime", &["2 is prime", "4 is not prime"]);
        assert_eq!(prime.judge("4 is not prime", "4 is prime"), Wrong);
        assert_eq!(prime.judge("2 is prime", "2 is not a prime"), Wrong);
    }

    #[test]
    fn debug_prints_cost_nothing_but_one_result_too_many_does() {
        let count = phrasing("", &["1\n", "1\n2\n3\n"]);
        assert_eq!(count.judge_printed("1\n2\n", "start, n=2\n1\n2\n"), Same);
        assert_eq!(count.judge_printed("1\n2\n", "1\n2\n3\n"), Wrong);
        assert_eq!(count.judge_printed("1\n2\n", "2\n1\n"), Wrong);
        assert_eq!(count.judge_printed("", "0\n"), Wrong);
        let stars = phrasing("", &[" *\n***\n"]);
        assert_eq!(stars.judge_printed(" *\n***\n", "*\n***\n"), Wrong);
    }
}
