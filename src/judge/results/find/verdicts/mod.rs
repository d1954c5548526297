//! A verdict: the student's wordings must split the inputs as the reference's do, and mean the
//! same.
//!
//! Each of the student's phrases is counted against the reference's outcome in every run. Say the
//! reference prints "Pass" from 50 up, and a program prints "Geçti" from 51 up and "Kaldı" below.
//! "Kaldı" then usually goes with "Fail", so the run for 50 is wrong, though neither word is known.

mod explain;
mod judge;

use std::collections::{HashMap, HashSet};

use super::{Lab, Run};
use crate::judge::results::meaning::{Claim, Wordings, is_request};
use crate::judge::results::{Outcome, Shape, said};

pub const WRONG_VERDICT: &str = "The verdict is wrong";
/// A verdict is looked for among this many different phrases, from the end of a run.
pub const MAX_DISTINCT_PHRASES: usize = 200;

pub fn wordings(lab: Lab, outcomes: &[Outcome]) -> Wordings {
    let phrases: Vec<&[String]> = outcomes.iter().map(|it| &it.phrases[..]).collect();
    Wordings::new(&phrases, lab.results.language())
}

/// What the runs have shown of one of the student's phrases.
#[derive(Default)]
struct Usage {
    /// The fewest times that any run has it. Only what comes on top of that can be a verdict.
    baseline: usize,
    /// For each outcome, and last for runs that have none: the runs with more of it than that.
    runs: Vec<usize>,
    claim: Option<Claim>,
    /// Its words are those of another verdict.
    is_of_another_verdict: bool,
    /// The outcome that the program rightly states with this phrase, in some run.
    states: Option<usize>,
    /// The different numbers of times that runs have it on top of its baseline.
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
    /// The outcomes for which the program has only words that mean another.
    misworded: HashSet<usize>,
}

/// The index of the reference's outcome in this run. It is `outcomes.len()` where the reference
/// gives no verdict, and `None` where the outcome is not known.
fn outcome_of(outcomes: &[Outcome], run: &Run) -> Option<usize> {
    match said(outcomes, &run.expected.scan)[..] {
        [] if !run.expected.is_uncertain => Some(outcomes.len()),
        [only] => Some(only),
        _ => None,
    }
}

/// Each key, with how often the run has it and the last phrase that has it.
fn phrase_counts(run: &Run) -> HashMap<&str, (usize, usize)> {
    let mut counts = HashMap::<&str, (usize, usize)>::new();
    for (index, phrase) in run.scan.phrases.iter().enumerate().rev() {
        if run.scan.is_question(index)
            || (counts.len() >= MAX_DISTINCT_PHRASES && !counts.contains_key(phrase.key.as_str()))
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
        let judged = |run| Some((run, outcome_of(outcomes, run)?, phrase_counts(run)));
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
                    let is_of_another_verdict =
                        others.iter().any(|other| fit.says_other_verdict(key, claim, other));
                    let (baseline, runs) = (baseline.unwrap_or(0), vec![0; kinds]);
                    fit.usage.insert(
                        key.to_string(),
                        Usage { baseline, runs, claim, is_of_another_verdict, ..Usage::default() },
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
    fn says_other_verdict(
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
        let own = self.candidates(run, outcome);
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
        let marker = own.iter().copied().find(|&it| self.usual_outcome(run, it) == Some(outcome));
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
    fn usual_outcome(&self, run: &Run, phrase: usize) -> Option<usize> {
        let usage = self.usage(run, phrase)?;
        let share = |it: usize| usage.runs[it] as f64 / self.runs[it].max(1) as f64;
        let mut kinds = 0..self.runs.len();
        let best = kinds.clone().max_by(|&a, &b| share(a).total_cmp(&share(b)))?;
        (share(best) > 0.0 && kinds.all(|it| it == best || share(it) * 1.5 < share(best)))
            .then_some(best)
    }

    /// Whether only runs with this outcome have the phrase.
    fn is_only_with(&self, run: &Run, phrase: usize, outcome: usize) -> bool {
        self.usage(run, phrase).is_some_and(|it| it.is_only_with(outcome))
    }

    /// The phrases that could be this run's verdict. One that every run has is among them only
    /// where the program has nothing else to say for some outcome.
    fn candidates(&self, run: &Run, outcome: usize) -> Vec<usize> {
        let (mut own, mut constant) = (Vec::new(), Vec::new());
        for (key, (count, phrase)) in phrase_counts(run) {
            match self.usage.get(key) {
                Some(usage) if usage.is_of_another_verdict => {}
                Some(usage)
                    if count <= usage.baseline
                        && (usage.states.is_none() || !usage.counts.is_empty()) =>
                {
                    constant.push(phrase)
                }
                _ => own.push(phrase),
            }
        }
        let is_telling = |&it: &usize| {
            let is_new = self.usage(run, it).is_none_or(|usage| usage.runs[outcome] > 0);
            self.is_only_with(run, it, outcome) || (is_new && self.claim(run, it).is_some())
        };
        if !own.iter().any(is_telling) && outcome + 1 < self.runs.len() {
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
            claim.is_explicit || self.usual_outcome(run, phrase) == Some(outcome)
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
}
