//! Says what is wrong with a verdict, in the student's own words.

use super::{Example, VerdictFit, WRONG_VERDICT, typed_numbers};
use crate::judge::results::Outcome;
use crate::judge::results::find::{Finding, Run, quoted};
use crate::judge::results::meaning::is_refusal;
use crate::result::Evidence;
use crate::text;

/// One run, whose right outcome is `outcome`.
pub struct Explainer<'a> {
    pub fit: &'a VerdictFit,
    pub outcomes: &'a [Outcome],
    pub run: &'a Run,
    pub outcome: usize,
}

impl Explainer<'_> {
    fn says(&self, phrase: usize) -> String {
        format!(
            "{}your program says {}",
            self.run.message_prefix(),
            quoted(self.run.scan.words(phrase))
        )
    }

    fn line(&self, phrase: usize) -> Option<usize> {
        self.run.scan.rows[self.run.scan.phrases[phrase].row].line
    }

    /// Whether the reference refuses this input, and the phrase does too.
    pub fn is_refusal(&self, phrase: usize) -> bool {
        self.outcomes.get(self.outcome).is_some_and(|it| it.is_refusal)
            && is_refusal(&self.run.scan.phrases[phrase].key)
    }

    /// Whether the other results imply this outcome, as a printed time implies "Valid time" where
    /// the only other outcome is a refusal.
    pub fn goes_without_saying(&self) -> bool {
        let is_implied = |(at, it): (usize, &Outcome)| {
            it.is_evident
                && it.is_refusal == (at != self.outcome)
                && self.fit.understood.contains(&at) == it.is_refusal
        };
        self.outcomes.len() == 2 && self.outcomes.iter().enumerate().all(is_implied)
    }

    pub fn unsaid(&self) -> Finding {
        Finding::unsaid(self.run, &self.outcomes[self.outcome].text)
    }

    pub fn should_say(&self) -> String {
        let Some(outcome) = self.outcomes.get(self.outcome) else {
            return "it should not say that here".into();
        };
        let numbers = typed_numbers(self.run);
        let distance = |it: &&Example| {
            let apart: f64 = it.numbers.iter().zip(&numbers).map(|(a, b)| (a - b).abs()).sum();
            (it.is_guess, it.numbers.len().abs_diff(numbers.len()), apart.to_bits())
        };
        match self.fit.examples[self.outcome]
            .iter()
            .filter(|it| it.input != self.run.input)
            .min_by_key(distance)
        {
            Some(it) => {
                format!("it should say what it says for {}, {}", it.input, quoted(&it.words))
            }
            None => format!("it should say {}, in any words", quoted(&outcome.text)),
        }
    }

    pub fn wrong(&self, phrase: usize) -> Finding {
        Finding::wrong(
            WRONG_VERDICT,
            format!("{}; {}", self.says(phrase), self.should_say()),
            self.line(phrase),
        )
    }

    pub fn both(&self, right: usize, wrong: usize) -> Finding {
        let also = quoted(self.run.scan.words(wrong));
        if self.fit.usage(self.run, right).is_some_and(|it| it.counts.is_empty() && it.baseline > 0)
            && self.fit.usage(self.run, wrong).is_some_and(|it| it.counts.is_empty())
        {
            let message = format!(
                "{} and {also}, as it does for every input; it should give the one verdict that fits",
                self.says(right)
            );
            return Finding::wrong("There is more than one verdict", message, self.line(wrong));
        }
        let message = format!(
            "{}, which is right, but also {also}; it should give one verdict",
            self.says(right)
        );
        Finding::wrong("There is more than one verdict", message, self.line(wrong))
    }

    fn wordings(&self, phrase: usize) -> Evidence {
        let row = &self.run.scan.rows[self.run.scan.phrases[phrase].row];
        let expected = self.outcomes.get(self.outcome).map(|it| it.text.clone());
        Evidence::Difference { expected, printed: Some(text::clip(&row.text, 240)) }
    }

    pub fn unsure(&self, phrase: usize) -> Finding {
        let wanted =
            self.outcomes.get(self.outcome).map_or("nothing".into(), |it| quoted(&it.text));
        let question = format!(
            "{} where the reference says {wanted}, and labcheck cannot tell whether they mean the same",
            self.says(phrase)
        );
        Finding::unsure(question).with_evidence(self.wordings(phrase))
    }

    pub fn repeated(&self, phrase: usize) -> Finding {
        let key = &self.run.scan.phrases[phrase].key;
        let fewest = self
            .fit
            .usage(self.run, phrase)
            .and_then(|it| Some(it.baseline + it.counts.iter().min()?));
        match self.run.scan.phrases.iter().filter(|it| it.key == *key).count() {
            times if Some(times) == fewest => Finding::Right,
            times => Finding::unsure(format!(
                "{}, which is right, but it says so {times} times",
                self.says(phrase)
            )),
        }
    }
}
