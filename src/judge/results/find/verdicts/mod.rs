//! A verdict: the student's wordings must split the inputs as the reference's do, and mean the same.

mod tell;

use std::collections::{HashMap, HashSet};

use self::tell::Tell;
use super::{Finding, Lab, Run};
use crate::judge::results::meaning::{
    Claim, Tone, Wordings, content, is_refusal, is_request, tone,
};
use crate::judge::results::{Outcome, Shape, said};

pub const WRONG: &str = "The verdict is wrong";
/// A verdict is looked for among this many different phrases, from the end of a run.
pub const MAX_PHRASES: usize = 200;

pub fn wordings(lab: Lab, outcomes: &[Outcome]) -> Wordings {
    let phrases: Vec<&[String]> = outcomes.iter().map(|it| &it.phrases[..]).collect();
    Wordings::new(&phrases, lab.results.language())
}

/// What the runs have shown of one of the student's phrases.
#[derive(Default)]
struct Usage {
    /// How often every run has it. Only what comes on top of that can be a verdict.
    baseline: usize,
    /// For each outcome, and last for runs that have none: the runs with more of it than that.
    runs: Vec<usize>,
    claim: Option<Claim>,
    /// Its words are those of another verdict.
    is_elsewhere: bool,
    /// It is how the program says this outcome, where that is the right one.
    states: Option<usize>,
    /// How many times a run has it on top of its baseline.
    counts: HashSet<usize>,
}

impl Usage {
    fn is_only_with(&self, outcome: usize) -> bool {
        self.runs[outcome] > 0 && self.runs[outcome] == self.runs.iter().sum::<usize>()
    }
}

/// A run that shows how the student words an outcome.
struct Example {
    input: String,
    numbers: Vec<f64>,
    words: String,
    /// The words are not known to mean it.
    is_guess: bool,
}

pub struct VerdictFit {
    wordings: Wordings,
    usage: HashMap<String, Usage>,
    /// How many runs have each outcome, and last how many have none.
    runs: Vec<usize>,
    examples: Vec<Vec<Example>>,
    /// The outcomes for which the program has words of the right meaning.
    understood: HashSet<usize>,
    /// Those for which it has only words of another outcome's.
    misworded: HashSet<usize>,
}

/// `outcomes.len()` where the reference gives no verdict, and `None` where that is not known.
fn outcome_of(outcomes: &[Outcome], run: &Run) -> Option<usize> {
    match said(outcomes, &run.expected.scan)[..] {
        [] if !run.expected.is_strange => Some(outcomes.len()),
        [only] => Some(only),
        _ => None,
    }
}

/// Each key, with how often the run has it and the last phrase that has it.
fn counted(run: &Run) -> HashMap<&str, (usize, usize)> {
    let mut counts = HashMap::<&str, (usize, usize)>::new();
    for (index, phrase) in run.scan.phrases.iter().enumerate().rev() {
        if run.scan.is_question(index)
            || (counts.len() >= MAX_PHRASES && !counts.contains_key(phrase.key.as_str()))
        {
            continue;
        }
        let entry = counts.entry(phrase.key.as_str()).or_insert((0, index));
        entry.0 += 1;
    }
    counts
}

fn typed_numbers(run: &Run) -> Vec<f64> {
    run.expected.typed.values.iter().filter_map(|it| it.number).take(16).collect()
}

impl VerdictFit {
    pub fn of(lab: Lab, result: usize, runs: &[Run]) -> VerdictFit {
        let verdicts =
            lab.results.results.iter().enumerate().filter_map(|(at, it)| match &it.shape {
                Shape::Verdict { outcomes, .. } => Some((at, outcomes)),
                _ => None,
            });
        let (own, others): (Vec<_>, Vec<_>) = verdicts.partition(|(at, _)| *at == result);
        let others: Vec<_> = others.iter().map(|(_, it)| (wordings(lab, it), *it)).collect();
        let outcomes = own[0].1;
        let judged = |run| Some((run, outcome_of(outcomes, run)?, counted(run)));
        let judged: Vec<_> = runs.iter().filter_map(judged).collect();
        let kinds = outcomes.len() + 1;
        let mut fit = VerdictFit {
            wordings: wordings(lab, outcomes),
            usage: HashMap::new(),
            runs: (0..kinds).map(|kind| judged.iter().filter(|it| it.1 == kind).count()).collect(),
            examples: (0..kinds).map(|_| Vec::new()).collect(),
            understood: HashSet::new(),
            misworded: HashSet::new(),
        };
        for (_, outcome, counts) in &judged {
            for (key, (count, _)) in counts {
                if !fit.usage.contains_key(*key) {
                    let mut each = judged.iter().map(|(.., it)| it.get(key).map_or(0, |it| it.0));
                    let baseline =
                        each.try_fold(usize::MAX, |least, it| (it > 0).then(|| least.min(it)));
                    let claim = fit
                        .wordings
                        .nearest([*key])
                        .filter(|it| !is_request(key) && (it.is_explicit || kinds > 2));
                    let is_elsewhere =
                        others.iter().any(|other| fit.is_rather_of(key, claim, other));
                    let (baseline, runs) = (baseline.unwrap_or(0), vec![0; kinds]);
                    fit.usage.insert(
                        key.to_string(),
                        Usage { baseline, runs, claim, is_elsewhere, ..Usage::default() },
                    );
                }
                let usage = fit.usage.get_mut(*key).expect("it was just put there");
                if *count > usage.baseline {
                    usage.runs[*outcome] += 1;
                    usage.counts.insert(count - usage.baseline);
                }
            }
        }
        judged.iter().for_each(|(run, outcome, _)| fit.note_statement(run, *outcome));
        fit.misworded.retain(|it| !fit.understood.contains(it));
        fit
    }

    /// Whether a phrase says another verdict and not this one. "A positive even number" says two.
    fn is_rather_of(
        &self,
        key: &str,
        own: Option<Claim>,
        (wordings, outcomes): &(Wordings, &Vec<Outcome>),
    ) -> bool {
        let Some(other) = wordings.nearest([key]).filter(|it| it.is_explicit) else { return false };
        own.filter(|it| it.is_explicit).is_none_or(|own| {
            let has_all = |key: &str| self.wordings.has_all_of(key, own.wording);
            other.strength > own.strength
                && (!has_all(key) || has_all(&outcomes[other.wording].phrases[0]))
        })
    }

    fn note_statement(&mut self, run: &Run, outcome: usize) {
        let own = self.spoken(run, outcome);
        let statement = self.statement(run, &own, outcome);
        if let Some(phrase) = statement {
            let usage = self.usage.get_mut(&run.scan.phrases[phrase].key);
            usage.into_iter().for_each(|usage| usage.states = Some(outcome));
        }
        if self.is_understood(run, &own, outcome) {
            self.understood.insert(outcome);
        } else if own.iter().any(|&it| self.claim(run, it).is_some()) {
            self.misworded.insert(outcome);
        }
        let marker = own.iter().copied().find(|&it| self.owner(run, it) == Some(outcome));
        let phrase = statement.or(marker.filter(|&it| self.claim(run, it).is_none()));
        if let Some(phrase) =
            phrase.filter(|_| !run.is_hidden && !["", "this input"].contains(&&*run.input))
        {
            let (input, words) = (run.input.clone(), run.scan.words(phrase).into());
            self.examples[outcome].push(Example {
                input,
                numbers: typed_numbers(run),
                words,
                is_guess: statement.is_none(),
            });
        }
    }

    fn usage(&self, run: &Run, phrase: usize) -> Option<&Usage> {
        self.usage.get(&run.scan.phrases[phrase].key)
    }

    fn claim(&self, run: &Run, phrase: usize) -> Option<Claim> {
        let key = run.scan.phrases[phrase].key.as_str();
        self.usage(run, phrase).map_or_else(|| self.wordings.nearest([key]), |it| it.claim)
    }

    /// The outcome that a phrase goes with far more than with any other.
    fn owner(&self, run: &Run, phrase: usize) -> Option<usize> {
        let usage = self.usage(run, phrase)?;
        let share = |it: usize| usage.runs[it] as f64 / self.runs[it].max(1) as f64;
        let mut kinds = 0..self.runs.len();
        let best = kinds.clone().max_by(|&a, &b| share(a).total_cmp(&share(b)))?;
        (share(best) > 0.0 && kinds.all(|it| it == best || share(it) * 1.5 < share(best)))
            .then_some(best)
    }

    /// Whether only runs with this outcome have the phrase.
    fn is_pure(&self, run: &Run, phrase: usize, outcome: usize) -> bool {
        self.usage(run, phrase).is_some_and(|it| it.is_only_with(outcome))
    }

    /// The phrases that could be this run's verdict. One that every run has is among them only
    /// where the program has nothing else to say for some outcome.
    fn spoken(&self, run: &Run, outcome: usize) -> Vec<usize> {
        let (mut own, mut constant) = (Vec::new(), Vec::new());
        for (key, (count, phrase)) in counted(run) {
            match self.usage.get(key) {
                Some(usage) if usage.is_elsewhere => {}
                Some(usage)
                    if count <= usage.baseline
                        && (usage.states.is_none() || !usage.counts.is_empty()) =>
                {
                    constant.push(phrase)
                }
                _ => own.push(phrase),
            }
        }
        let is_spoken = |&it: &usize| {
            let is_new = self.usage(run, it).is_none_or(|usage| usage.runs[outcome] > 0);
            self.is_pure(run, it, outcome) || (is_new && self.claim(run, it).is_some())
        };
        if !own.iter().any(is_spoken) && outcome + 1 < self.runs.len() {
            own.extend(
                constant
                    .into_iter()
                    .filter(|&it| self.claim(run, it).is_some_and(|it| it.is_explicit)),
            );
        }
        own.sort();
        own
    }

    /// The phrase that says the outcome best.
    fn statement(&self, run: &Run, own: &[usize], outcome: usize) -> Option<usize> {
        let claims = own.iter().filter_map(|&it| Some((self.claim(run, it)?, it)));
        // Any negation is near to "not prime", and is taken for it only if it comes when that does.
        let is_meant = |claim: &Claim, phrase: usize| {
            claim.is_explicit || self.owner(run, phrase) == Some(outcome)
        };
        let right =
            claims.filter(|(claim, phrase)| claim.wording == outcome && is_meant(claim, *phrase));
        right.max_by_key(|(claim, _)| claim.margin).map(|(_, phrase)| phrase)
    }

    fn is_understood(&self, run: &Run, own: &[usize], outcome: usize) -> bool {
        let keys =
            own.iter().map(|&it| run.scan.phrases[it].key.as_str()).filter(|it| !is_request(it));
        self.statement(run, own, outcome).is_some()
            || (own.len() > 1
                && self
                    .wordings
                    .nearest(keys)
                    .is_some_and(|it| it.wording == outcome && it.is_explicit))
    }

    /// Whether the phrase's row has no word but the reference's, so that it cannot be a remark.
    fn is_plain(&self, run: &Run, phrase: usize) -> bool {
        let row = run.scan.phrases_in(run.scan.phrases[phrase].row);
        let varying =
            row.filter(|&it| it == phrase || self.usage(run, it).is_none_or(|it| it.baseline == 0));
        varying
            .flat_map(|it| content(&run.scan.phrases[it].key))
            .all(|word| self.wordings.knows(word))
    }

    pub fn judge(&self, outcomes: &[Outcome], run: &Run) -> Finding {
        let Some(outcome) = outcome_of(outcomes, run) else { return Finding::Silent };
        let (own, tell) = (self.spoken(run, outcome), Tell { fit: self, outcomes, run, outcome });
        let is_right = self.is_understood(run, &own, outcome);
        let statement = self.statement(run, &own, outcome);
        let mut doubt = None;
        for &phrase in &own {
            let Some(claim) = self.claim(run, phrase).filter(|it| it.wording != outcome) else {
                continue;
            };
            let is_stated = self.usage(run, phrase).is_some_and(|it| it.states.is_some());
            // "Month" is no more than a part of "Month unknown", if it comes with other outcomes too.
            let is_whole = self.wordings.has_all_of(&run.scan.phrases[phrase].key, claim.wording);
            let is_general = self
                .usage(run, phrase)
                .is_some_and(|it| it.runs.iter().filter(|&&it| it > 0).count() > 1);
            let is_remark =
                self.usage(run, phrase).is_some_and(|it| it.runs[outcome] == self.runs[outcome]);
            // So is "Your parcel costs" of "Parcel refused", where a price shows that it was not.
            let is_ruled_out = outcome == outcomes.len()
                && outcomes[claim.wording].is_evident
                && outcomes[claim.wording].tone() == Some(Tone::Complaint)
                && tone([&*run.scan.phrases[phrase].key]) != Some(Tone::Complaint);
            if !is_stated && !is_whole && is_remark && (is_general || is_right || is_ruled_out) {
                continue;
            }
            // "Within budget" is nearest to "Over budget" only because there is nothing else to be near.
            if !is_stated && outcome == outcomes.len() && self.understood.contains(&claim.wording) {
                continue;
            }
            // Any refusal is a little like any other, as "Error" is like "unknown operator".
            if !claim.shares_a_word() && tell.is_refusal(phrase) {
                continue;
            }
            let is_sure = is_stated || self.is_plain(run, phrase);
            if !is_right {
                let is_swapped = claim.is_explicit && self.misworded.contains(&claim.wording);
                if is_sure || is_swapped {
                    return tell.wrong(phrase);
                }
                doubt = doubt.or((claim.is_explicit || outcome < outcomes.len()).then_some(phrase));
            } else if (claim.is_explicit || is_stated)
                && !self.wordings.is_part_of(&run.scan.phrases[phrase].key, outcome)
            {
                if is_sure {
                    return tell.both(statement.unwrap_or(own[0]), phrase);
                }
                // A remark, such as how far off a pass is, comes with every run of its outcome.
                doubt = doubt.or((!is_remark).then_some(phrase));
            }
        }
        let marker = own.iter().copied().rfind(|&it| self.is_pure(run, it, outcome));
        let is_of_another = |&it: &usize| {
            self.owner(run, it).is_some_and(|it| {
                it != outcome && it < outcomes.len() && !self.understood.contains(&it)
            })
        };
        match (is_right, marker, own.iter().copied().rfind(is_of_another)) {
            (false, None, Some(other)) => tell.wrong(other),
            // The program has no other way to say that outcome, so this is no remark.
            (true, _, Some(other))
                if self.owner(run, other).is_some_and(|it| !self.has_wording(it)) =>
            {
                tell.both(statement.unwrap_or(own[0]), other)
            }
            _ if let Some(phrase) = doubt => tell.unsure(phrase),
            (true, ..) => match statement
                .filter(|&it| self.usage(run, it).is_some_and(|it| it.counts.len() > 1))
            {
                Some(phrase) => tell.repeated(phrase),
                None => Finding::Right,
            },
            _ if outcome == outcomes.len() => Finding::Right,
            (false, Some(marker), Some(_)) => tell.unsure(marker),
            (false, Some(marker), None) => self.by_elimination(&tell, marker),
            (false, None, None) => self.unsaid(&tell, &own),
        }
    }

    /// Whether some phrase comes only with this outcome.
    fn has_wording(&self, outcome: usize) -> bool {
        self.usage.values().any(|it| !it.is_elsewhere && it.is_only_with(outcome))
    }

    /// The program has words of its own for just these inputs, and none of them is known.
    fn by_elimination(&self, tell: &Tell, marker: usize) -> Finding {
        let Tell { outcomes, run, outcome, .. } = *tell;
        let last_word = |key| content(key).last().unwrap_or_default();
        let (wanted, key) = (&outcomes[outcome].phrases[0], &run.scan.phrases[marker].key);
        let is_grade = |key| (1..=2).contains(&last_word(key).len());
        let is_settled = |it: usize| match outcomes.get(it) {
            Some(_) => self.understood.contains(&it),
            None => !self.has_wording(it) || !self.understood.is_empty(),
        };
        let mut others = (0..self.runs.len()).filter(|&it| it != outcome && self.runs[it] > 0);
        if is_grade(wanted) && is_grade(key) && !self.understood.is_empty() {
            tell.wrong(marker)
        } else if outcomes[outcome].is_evident
            || (others.all(is_settled) && (outcomes[outcome].is_refusal || !is_refusal(key)))
        {
            Finding::Right
        } else {
            tell.unsure(marker)
        }
    }

    /// Nothing that the run prints is its outcome's alone.
    fn unsaid(&self, tell: &Tell, own: &[usize]) -> Finding {
        let Tell { run, outcome, .. } = *tell;
        let is_own = |&it: &usize| self.owner(run, it) == Some(outcome);
        if own.iter().any(is_own) || self.runs[outcome] == self.runs.iter().sum::<usize>() {
            // The fault is in the other runs that have these words, or there are no others.
            Finding::Silent
        } else if let Some(&phrase) = own.iter().find(|&&it| tell.is_refusal(it)) {
            // The task may not ask for each error to have its own message.
            tell.unsure(phrase)
        } else if tell.goes_without_saying() {
            tell.unsaid()
        } else {
            Finding::missing(format!(
                "{}your program does not say which it is; {}",
                run.given(),
                tell.should_say()
            ))
        }
    }
}
