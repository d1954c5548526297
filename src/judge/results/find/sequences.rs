//! Verdicts that come one after another, as in a menu's dialogue or one for each item of a list.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::verdicts::{MAX_DISTINCT_PHRASES, WRONG_VERDICT, wordings};
use super::{Finding, Lab, Run, quoted};
use crate::judge::results::meaning::{Claim, Tone, Wordings, is_request, tone};
use crate::judge::results::{Outcome, said};
use crate::result::Evidence;
use crate::text;

#[derive(Default)]
pub struct SequenceFit {
    /// The outcome that each of the student's phrases stands for.
    meanings: HashMap<String, usize>,
    /// The outcomes whose phrases come at the right times, in words that are not known.
    unknown: Vec<usize>,
    /// The unknown outcomes whose words are more like another outcome's.
    doubtful: Vec<usize>,
    /// The outcomes that only confirm a command, and that the program never says.
    unsaid: Vec<usize>,
    /// The confirmations for which the program has no words of their own, but a general "OK".
    shared: Vec<usize>,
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

impl Candidate<'_> {
    fn says(&self, outcome: usize) -> bool {
        self.claim.is_some_and(|claim| claim.wording == outcome)
    }

    /// The other outcome that its words plainly say.
    fn contradicts(&self, outcome: usize) -> Option<usize> {
        self.claim.filter(|it| it.is_explicit && it.wording != outcome).map(|it| it.wording)
    }

    fn varies(&self) -> bool {
        self.counts.iter().any(|&count| count != self.counts[0])
    }
}

fn candidates<'a>(runs: &[&'a Run], wordings: &Wordings) -> Vec<Candidate<'a>> {
    let mut counts = BTreeMap::<&str, Vec<usize>>::new();
    for (index, run) in runs.iter().enumerate() {
        let most = counts.len() + MAX_DISTINCT_PHRASES;
        for phrase in &run.scan.phrases {
            if counts.len() < most || counts.contains_key(phrase.key.as_str()) {
                counts.entry(&phrase.key).or_insert_with(|| vec![0; runs.len()])[index] += 1;
            }
        }
    }
    let claim = |key| wordings.nearest([key]).filter(|_| !is_request(key));
    counts.into_iter().map(|(key, counts)| Candidate { key, counts, claim: claim(key) }).collect()
}

/// The phrase that best stands for an outcome when none comes at just the right times, so that a
/// message can quote it.
fn nearest<'a, 'b>(
    candidates: &[&'a Candidate<'b>],
    outcome: usize,
    wanted: &[usize],
) -> Option<&'a Candidate<'b>> {
    let agreed =
        |it: &Candidate| it.counts.iter().zip(wanted).filter(|(a, b)| a == b && **b > 0).count();
    let strayed =
        |it: &Candidate| it.counts.iter().zip(wanted).filter(|(a, b)| **a > 0 && **b == 0).count();
    let with = wanted.iter().filter(|&&it| it > 0).count();
    let without = wanted.len() - with;
    let free = candidates.iter().filter(|it| it.varies()).filter(|it| match it.claim {
        Some(claim) => {
            // What every run has, wanted or not, is the menu.
            let is_plain = claim.margin > 2 && (strayed(it) < without || without == 0);
            claim.wording == outcome && (is_plain || 2 * strayed(it) <= without)
        }
        None => 2 * agreed(it) > with && 2 * strayed(it) <= without,
    });
    free.max_by_key(|it| (it.says(outcome), agreed(it))).copied()
}

impl SequenceFit {
    pub fn of(lab: Lab, outcomes: &[Outcome], runs: &[Run]) -> SequenceFit {
        let runs: Vec<&Run> = runs.iter().filter(|run| !run.expected.is_uncertain).collect();
        let wordings = wordings(lab, outcomes);
        let candidates = candidates(&runs, &wordings);
        let sequences: Vec<Vec<usize>> =
            runs.iter().map(|run| said(outcomes, &run.expected.scan)).collect();
        let wanted = |outcome: usize| -> Vec<usize> {
            sequences.iter().map(|it| it.iter().filter(|&&it| it == outcome).count()).collect()
        };
        let choose = |outcome: usize| {
            let (wanted, mut ranked) = (wanted(outcome), Vec::from_iter(&candidates));
            ranked.sort_by_key(|it| Reverse((it.says(outcome), it.counts.iter().sum::<usize>())));
            cover(&ranked, &wanted)
                .unwrap_or_else(|| Vec::from_iter(nearest(&ranked, outcome, &wanted)))
        };
        let chosen: Vec<Vec<&Candidate>> = (0..outcomes.len()).map(choose).collect();
        let mut fit = SequenceFit::default();
        for (outcome, own) in chosen.iter().enumerate() {
            let wanted_tone = outcomes[outcome].tone();
            if own.is_empty() && wanted_tone == Some(Tone::Confirmation) {
                let wanted = wanted(outcome);
                let confirms = |it: &Candidate| {
                    tone([it.key]) == wanted_tone
                        && it.counts.iter().zip(&wanted).all(|(own, wanted)| own >= wanted)
                        && it.counts.contains(&0)
                };
                match candidates.iter().any(confirms) {
                    true => fit.shared.push(outcome),
                    false => fit.unsaid.push(outcome),
                }
            }
            for candidate in own {
                // "Sorry" and "too many books" always come together, and are one reply.
                let reply = candidates.iter().filter(|it| it.counts == candidate.counts);
                let own_tone = tone(reply.map(|it| it.key));
                let is_in_tone = own_tone.is_some() && own_tone == wanted_tone;
                // Words that plainly say another outcome are taken at their word, unless they come
                // at just the right times and the program has other words for that one, as
                // "Already borrowed" and "Borrowed" do.
                let contrary = candidate.contradicts(outcome);
                let other = contrary.filter(|&it| {
                    candidate.counts != wanted(outcome)
                        || (wordings.has_all_of(candidate.key, it)
                            && wordings.is_part_of(candidate.key, it))
                        || chosen[it].iter().all(|its| its.contradicts(it).is_some())
                });
                fit.meanings.insert(candidate.key.into(), other.unwrap_or(outcome));
                let is_known = other.is_some() || candidate.says(outcome) || is_in_tone;
                fit.doubtful.extend((!is_known && contrary.is_some()).then_some(outcome));
                if !is_known && !fit.unknown.contains(&outcome) {
                    fit.unknown.push(outcome);
                }
            }
        }
        fit
    }

    pub fn judge(&self, outcomes: &[Outcome], run: &Run) -> Finding {
        if run.expected.is_uncertain {
            return Finding::Silent;
        }
        let all =
            said(outcomes, &run.expected.scan).into_iter().filter(|it| !self.shared.contains(it));
        let (unsaid, wanted): (Vec<usize>, Vec<usize>) =
            all.partition(|it| self.unsaid.contains(it));
        let scan = &run.scan;
        let meant = |phrase: usize| Some((*self.meanings.get(&scan.phrases[phrase].key)?, phrase));
        let got: Vec<(usize, usize)> = (0..scan.phrases.len()).filter_map(meant).collect();
        let right = wanted.iter().zip(&got).take_while(|(want, got)| **want == got.0).count();
        let text = |outcome: usize| quoted(&outcomes[outcome].text);
        let row = |phrase: usize| &scan.rows[scan.phrases[phrase].row].text;
        let says = |phrase: usize| {
            format!("{}your program says {}", run.message_prefix(), quoted(row(phrase)))
        };
        let line = |phrase: usize| scan.rows[scan.phrases[phrase].row].line;
        let times = |outcome: usize| {
            text::count(wanted.iter().filter(|&&it| it == outcome).count() as u64, "time")
        };
        match (wanted.get(right), got.get(right)) {
            (Some(&want), Some(&(_, phrase))) => Finding::wrong(
                WRONG_VERDICT,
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
                Finding::wrong(WRONG_VERDICT, message, line(phrase))
            }
            (Some(&want), None) => {
                let count = got.iter().filter(|it| it.0 == want).count();
                let (given, said) = (run.message_prefix(), text::count(count as u64, "time"));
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
            (None, None) if let Some(&outcome) = unsaid.first() => {
                Finding::unsaid(run, &outcomes[outcome].text)
            }
            // One unknown wording can only be the outcome that is left.
            (None, None) => {
                let open = if self.unknown.len() > 1 { &self.unknown } else { &self.doubtful };
                match got.iter().find(|(it, _)| open.contains(it)) {
                    Some(&(outcome, phrase)) => {
                        let question = format!(
                            "{} where the reference says {}, and labcheck cannot tell whether they mean the same",
                            says(phrase),
                            text(outcome)
                        );
                        let (expected, printed) = (
                            Some(outcomes[outcome].text.clone()),
                            Some(text::clip(row(phrase), 240)),
                        );
                        Finding::unsure(question)
                            .with_evidence(Evidence::Difference { expected, printed })
                    }
                    None => Finding::Right,
                }
            }
        }
    }
}
