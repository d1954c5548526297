//! Judges the verdict of one run, by what all the runs have shown of the student's phrases.

use super::explain::Explainer;
use super::{VerdictFit, outcome_of};
use crate::judge::results::Outcome;
use crate::judge::results::find::{Finding, Run};
use crate::judge::results::meaning::{Tone, content_words, is_refusal, tone};

impl VerdictFit {
    /// Whether the phrase's row has no word but the reference's, so that it cannot be a remark.
    fn has_only_known_words(&self, run: &Run, phrase: usize) -> bool {
        let row = run.scan.phrases_in(run.scan.phrases[phrase].row);
        let varying =
            row.filter(|&it| it == phrase || self.usage(run, it).is_none_or(|it| it.baseline == 0));
        varying
            .flat_map(|it| content_words(&run.scan.phrases[it].key))
            .all(|word| self.wordings.knows(word))
    }

    pub fn judge(&self, outcomes: &[Outcome], run: &Run) -> Finding {
        let Some(outcome) = outcome_of(outcomes, run) else { return Finding::Silent };
        let (own, explain) =
            (self.candidates(run, outcome), Explainer { fit: self, outcomes, run, outcome });
        let is_right = self.is_understood(run, &own, outcome);
        let statement = self.statement(run, &own, outcome);
        let mut doubt = None;
        for &phrase in &own {
            let Some(claim) = self.claim(run, phrase).filter(|it| it.wording != outcome) else {
                continue;
            };
            let is_stated = self.usage(run, phrase).is_some_and(|it| it.states.is_some());
            // "Month" is not taken for "Month unknown", if it comes with other outcomes too.
            let is_whole = self.wordings.has_all_of(&run.scan.phrases[phrase].key, claim.wording);
            let is_general = self
                .usage(run, phrase)
                .is_some_and(|it| it.runs.iter().filter(|&&it| it > 0).count() > 1);
            let is_remark =
                self.usage(run, phrase).is_some_and(|it| it.runs[outcome] == self.runs[outcome]);
            // Nor is "Your parcel costs" taken for "Parcel refused", where a price shows that the
            // parcel was accepted.
            let is_ruled_out = outcome == outcomes.len()
                && outcomes[claim.wording].is_evident
                && outcomes[claim.wording].tone() == Some(Tone::Complaint)
                && tone([&*run.scan.phrases[phrase].key]) != Some(Tone::Complaint);
            if !is_stated && !is_whole && is_remark && (is_general || is_right || is_ruled_out) {
                continue;
            }
            // "Within budget" is nearest to "Over budget" only for want of any other wording.
            if !is_stated && outcome == outcomes.len() && self.understood.contains(&claim.wording) {
                continue;
            }
            // Any refusal is a little like any other, as "Error" is like "unknown operator".
            if !claim.shares_a_word() && explain.is_refusal(phrase) {
                continue;
            }
            let is_sure = is_stated || self.has_only_known_words(run, phrase);
            if !is_right {
                let is_swapped = claim.is_explicit && self.misworded.contains(&claim.wording);
                if is_sure || is_swapped {
                    return explain.wrong(phrase);
                }
                doubt = doubt.or((claim.is_explicit || outcome < outcomes.len()).then_some(phrase));
            } else if (claim.is_explicit || is_stated)
                && !self.wordings.is_part_of(&run.scan.phrases[phrase].key, outcome)
            {
                if is_sure {
                    return explain.both(statement.unwrap_or(own[0]), phrase);
                }
                // A remark, such as how far off a pass is, comes with every run of its outcome.
                doubt = doubt.or((!is_remark).then_some(phrase));
            }
        }
        let marker = own.iter().copied().rfind(|&it| self.is_only_with(run, it, outcome));
        let is_of_another = |&it: &usize| {
            self.usual_outcome(run, it).is_some_and(|it| {
                it != outcome && it < outcomes.len() && !self.understood.contains(&it)
            })
        };
        match (is_right, marker, own.iter().copied().rfind(is_of_another)) {
            (false, None, Some(other)) => explain.wrong(other),
            // The program has no other way to say that outcome, so this is no remark.
            (true, _, Some(other))
                if self.usual_outcome(run, other).is_some_and(|it| !self.has_wording(it)) =>
            {
                explain.both(statement.unwrap_or(own[0]), other)
            }
            _ if let Some(phrase) = doubt => explain.unsure(phrase),
            (true, ..) => match statement
                .filter(|&it| self.usage(run, it).is_some_and(|it| it.counts.len() > 1))
            {
                Some(phrase) => explain.repeated(phrase),
                None => Finding::Right,
            },
            _ if outcome == outcomes.len() => Finding::Right,
            (false, Some(marker), Some(_)) => explain.unsure(marker),
            (false, Some(marker), None) => self.by_elimination(&explain, marker),
            (false, None, None) => self.unsaid(&explain, &own),
        }
    }

    /// Whether some phrase comes only with this outcome.
    fn has_wording(&self, outcome: usize) -> bool {
        self.usage.values().any(|it| !it.is_of_another_verdict && it.is_only_with(outcome))
    }

    /// Judges a run whose `marker` phrase comes only with the right outcome, but in unknown words.
    fn by_elimination(&self, explain: &Explainer, marker: usize) -> Finding {
        let Explainer { outcomes, run, outcome, .. } = *explain;
        let last_word = |key| content_words(key).last().unwrap_or_default();
        let (wanted, key) = (&outcomes[outcome].phrases[0], &run.scan.phrases[marker].key);
        let is_grade = |key| (1..=2).contains(&last_word(key).len());
        let is_settled = |it: usize| match outcomes.get(it) {
            Some(_) => self.understood.contains(&it),
            None => !self.has_wording(it) || !self.understood.is_empty(),
        };
        let mut others = (0..self.runs.len()).filter(|&it| it != outcome && self.runs[it] > 0);
        if is_grade(wanted) && is_grade(key) && !self.understood.is_empty() {
            explain.wrong(marker)
        } else if outcomes[outcome].is_evident
            || (others.all(is_settled) && (outcomes[outcome].is_refusal || !is_refusal(key)))
        {
            Finding::Right
        } else {
            explain.unsure(marker)
        }
    }

    /// Judges a run in which no phrase says the right outcome, or comes only with it.
    fn unsaid(&self, explain: &Explainer, own: &[usize]) -> Finding {
        let Explainer { run, outcome, .. } = *explain;
        let is_own = |&it: &usize| self.usual_outcome(run, it) == Some(outcome);
        if own.iter().any(is_own) || self.runs[outcome] == self.runs.iter().sum::<usize>() {
            // The fault is in the other runs that have these words, or there are no others.
            Finding::Silent
        } else if let Some(&phrase) = own.iter().find(|&&it| explain.is_refusal(it)) {
            // The task may not ask for each error to have its own message.
            explain.unsure(phrase)
        } else if explain.goes_without_saying() {
            explain.unsaid()
        } else {
            Finding::missing(format!(
                "{}your program does not say which it is; {}",
                run.message_prefix(),
                explain.should_say()
            ))
        }
    }
}
