//! Verdicts that come one after another, as in a menu's dialogue or one for each item of a list.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::verdicts::{MOST_PHRASES, WRONG, wordings};
use super::{Finding, Lab, Run, quoted};
use crate::judge::results::meaning::{Claim, is_confirmation, is_request};
use crate::judge::results::{Outcome, said};
use crate::result::Evidence;
use crate::text;

pub struct SequenceFit {
    /// The outcome that each of the student's phrases stands for.
    meanings: HashMap<String, usize>,
    /// The outcomes whose phrases come at the right times, in words that are not known.
    unknown: Vec<usize>,
    /// Those that only confirm a command, and that the program never says.
    unsaid: Vec<usize>,
}

/// One of the student's phrases.
struct Candidate<'a> {
    key: &'a str,
    /// How often each run has it.
    counts: Vec<usize>,
    claim: Option<Claim>,
}

/// Phrases that between them come just as often as wanted in every run. The first are preferred.
fn cover<'a, 'b>(
    candidates: &[&'a Candidate<'b>],
    wanted: &[usize],
) -> Option<Vec<&'a Candidate<'b>>> {
    let (mut left, mut chosen) = (wanted.to_vec(), Vec::new());
    for &candidate in candidates {
        if candidate.counts.iter().zip(&left).all(|(count, left)| count <= left) {
            left.iter_mut().zip(&candidate.counts).for_each(|(left, count)| *left -= count);
            chosen.push(candidate);
        }
    }
    left.iter().all(|&it| it == 0).then_some(chosen)
}

impl SequenceFit {
    pub fn of(lab: Lab, outcomes: &[Outcome], runs: &[Run]) -> SequenceFit {
        let runs: Vec<&Run> = runs.iter().filter(|run| !run.expected.is_strange).collect();
        let mut counts = BTreeMap::<&str, Vec<usize>>::new();
        for (index, run) in runs.iter().enumerate() {
            let most = counts.len() + MOST_PHRASES;
            for phrase in &run.scan.phrases {
                if counts.len() >= most && !counts.contains_key(phrase.key.as_str()) {
                    continue;
                }
                counts.entry(&phrase.key).or_insert_with(|| vec![0; runs.len()])[index] += 1;
            }
        }
        let wordings = wordings(lab, outcomes);
        let candidate = |(key, counts)| Candidate {
            key,
            counts,
            claim: wordings.nearest([key]).filter(|_| !is_request(key)),
        };
        let candidates: Vec<Candidate> = counts.into_iter().map(candidate).collect();
        let sequences: Vec<Vec<usize>> =
            runs.iter().map(|run| said(outcomes, &run.expected.scan)).collect();
        let mut fit =
            SequenceFit { meanings: HashMap::new(), unknown: Vec::new(), unsaid: Vec::new() };
        for outcome in 0..outcomes.len() {
            let wanted: Vec<usize> =
                sequences.iter().map(|it| it.iter().filter(|&&it| it == outcome).count()).collect();
            let says_it = |it: &Candidate| it.claim.is_some_and(|claim| claim.wording == outcome);
            let mut ranked: Vec<&Candidate> = candidates.iter().collect();
            ranked.sort_by_key(|it| Reverse((says_it(it), it.counts.iter().sum::<usize>())));
            // Failing that, what it says for the outcome most often is shown where it is wrong.
            let nearest = || {
                let agreed = |it: &Candidate| {
                    it.counts.iter().zip(&wanted).filter(|(a, b)| a == b && **b > 0).count()
                };
                let strayed = |it: &Candidate| {
                    it.counts.iter().zip(&wanted).filter(|(a, b)| **a > 0 && **b == 0).count()
                };
                let (with, without) = (
                    wanted.iter().filter(|&&it| it > 0).count(),
                    wanted.iter().filter(|&&it| it == 0).count(),
                );
                let varies =
                    |it: &&&Candidate| it.counts.iter().any(|&count| count != it.counts[0]);
                let free = ranked.iter().filter(varies).filter(|it| match it.claim {
                    Some(claim) => {
                        // What every run has, wanted or not, is the menu.
                        let is_plain = claim.margin > 2 && (strayed(it) < without || without == 0);
                        claim.wording == outcome && (is_plain || 2 * strayed(it) <= without)
                    }
                    None => 2 * agreed(it) > with && 2 * strayed(it) <= without,
                });
                Vec::from_iter(free.max_by_key(|it| (says_it(it), agreed(it))).copied())
            };
            let chosen = cover(&ranked, &wanted).unwrap_or_else(nearest);
            if chosen.is_empty() && outcomes[outcome].phrases.iter().all(|it| is_confirmation(it)) {
                fit.unsaid.push(outcome);
            }
            for Candidate { key, claim, .. } in chosen {
                // Words that plainly say another outcome are taken at their word.
                let meant = claim.filter(|it| it.is_explicit).map_or(outcome, |it| it.wording);
                fit.meanings.insert(key.to_string(), meant);
                if !claim.is_some_and(|it| it.wording == meant) && !fit.unknown.contains(&outcome) {
                    fit.unknown.push(outcome);
                }
            }
        }
        fit
    }

    pub fn judge(&self, outcomes: &[Outcome], run: &Run) -> Finding {
        if run.expected.is_strange {
            return Finding::Silent;
        }
        let (unsaid, wanted): (Vec<usize>, Vec<usize>) =
            said(outcomes, &run.expected.scan).into_iter().partition(|it| self.unsaid.contains(it));
        let scan = &run.scan;
        let meant = |phrase: usize| Some((*self.meanings.get(&scan.phrases[phrase].key)?, phrase));
        let got: Vec<(usize, usize)> = (0..scan.phrases.len()).filter_map(meant).collect();
        let right = wanted.iter().zip(&got).take_while(|(want, got)| **want == got.0).count();
        let text = |outcome: usize| quoted(&outcomes[outcome].text);
        let says = |phrase: usize| {
            format!("{}your program says {}", run.given(), quoted(scan.words(phrase)))
        };
        let line = |phrase: usize| scan.rows[scan.phrases[phrase].row].line;
        let times = |outcome: usize| {
            text::count(wanted.iter().filter(|&&it| it == outcome).count() as u64, "time")
        };
        match (wanted.get(right), got.get(right)) {
            (Some(&want), Some(&(_, phrase))) => Finding::wrong(
                WRONG,
                format!("{} where it should say {}, in any words", says(phrase), text(want)),
                line(phrase),
            ),
            (None, Some(&(outcome, phrase))) => {
                let message = match wanted.contains(&outcome) {
                    true => {
                        format!("{} too often; it should say that {}", says(phrase), times(outcome))
                    }
                    false => format!("{}; it should not say that here", says(phrase)),
                };
                Finding::wrong(WRONG, message, line(phrase))
            }
            (Some(&want), None) => {
                let count = got.iter().filter(|it| it.0 == want).count();
                let (given, said) = (run.given(), text::count(count as u64, "time"));
                Finding::missing(match count {
                    0 => format!(
                        "{given}your program should say {}, in any words, and does not",
                        text(want)
                    ),
                    _ => format!(
                        "{given}your program should say {} {}, and not {said}",
                        text(want),
                        times(want)
                    ),
                })
            }
            (None, None) if let Some(&outcome) = unsaid.first() => Finding::unsure(format!(
                "{}the reference says {} and your program says nothing. The task may not ask for it",
                run.given(),
                text(outcome)
            )),
            // One unknown wording can only be the outcome that is left.
            (None, None) => {
                match got.iter().find(|(it, _)| self.unknown.len() > 1 && self.unknown.contains(it))
                {
                    Some(&(outcome, phrase)) => {
                        let question = format!(
                            "{} where the reference says {}, and labcheck cannot tell whether they mean the same",
                            says(phrase),
                            text(outcome)
                        );
                        let (expected, printed) = (
                            Some(outcomes[outcome].text.clone()),
                            Some(text::clip(scan.words(phrase), 240)),
                        );
                        Finding::unsure(question).with(Evidence::Difference { expected, printed })
                    }
                    None => Finding::Right,
                }
            }
        }
    }
}
