//! Free wording: a student's runs are held until all of them together show where each result is.

use std::collections::{BTreeMap, BTreeSet};

use super::bench::Bench;
use super::charge::{Comparison, Observed};
use super::plan::Plan;
#[cfg(feature = "cli")]
use crate::error::Result;
use crate::judge::compare::Mismatch;
use crate::judge::results::{Doubt, Finder, Finding, Sample};
use crate::judge::transcript::Ending;
use crate::lab::{Check, Exercise, WORDING};
use crate::result::{A_PERSON_WILL_MARK, ExerciseFindings, Kind, Status, Verdict, Wording};
use crate::text;

/// Runs are held until there are `MAX_HELD_RUNS`, or until there are `MIN_HELD_RUNS` and they fill
/// `MAX_HELD_BYTES`. Later runs are judged one by one, by what the held ones showed.
const MAX_HELD_RUNS: usize = 1000;
const MAX_HELD_BYTES: usize = 2 << 20;
const MIN_HELD_RUNS: usize = 16;
/// A check with this many different questions gets no `Wording`, so a ruling on it is not shared
/// with other students.
const MAX_WORDINGS: usize = 2000;
/// A run is searched for results only if it prints at most `MAX_SEARCHED_BYTES`, plus
/// `MAX_TIMES_AS_LONG` times what the reference prints.
const MAX_SEARCHED_BYTES: usize = 256 << 10;
const MAX_TIMES_AS_LONG: usize = 20;

/// A bench's state under free wording. `finder` is `None` until the held runs are released.
#[derive(Default)]
pub struct FreeWording<'a> {
    finder: Option<Finder<'a>>,
    /// Each with the number of its generated trial.
    held: Vec<(Observed<'a>, usize)>,
    held_bytes: usize,
    doubts: Doubts<'a>,
}

/// By check: the first question, and the [`Doubt::wording`] of every one.
pub type Doubts<'a> = BTreeMap<&'a str, (Doubt, BTreeSet<String>)>;

fn is_too_long(Observed { transcript, expected, .. }: &Observed) -> bool {
    transcript.output.len()
        > MAX_SEARCHED_BYTES + MAX_TIMES_AS_LONG * expected.as_ref().map_or(0, String::len)
}

/// `None` for a run that has nothing to say of the results.
fn sample<'a>(exercise: &Exercise, observed: &'a Observed) -> Option<Sample<'a>> {
    let Observed { trial, transcript: run, expected, .. } = observed;
    let case = trial.case.as_ref().and_then(|name| exercise.case(name));
    let input = case.map_or(trial.script.clone(), |case| case.arguments_and_input());
    let is_hidden = case.is_some_and(|case| case.spec.hidden);
    // What a stopped program has printed depends on when it was stopped.
    let expected = expected
        .as_ref()
        .filter(|_| !matches!(run.ending, Ending::Limit(_)) && !is_too_long(observed))?;
    Some(Sample { input, expected, run, is_hidden })
}

impl<'a> Bench<'a> {
    /// Adds what the run shows of each result, if it is known by now where they stand.
    pub(super) fn compare_results(&mut self, observed: &mut Observed<'a>) {
        if let Some(finder) = &self.free_wording.finder {
            let findings = sample(self.exercise, observed).map(|it| finder.judge(&it));
            self.add_findings(observed, findings);
        }
    }

    fn add_findings(&mut self, observed: &mut Observed<'a>, findings: Option<Vec<Finding>>) {
        let checks: Vec<(&Check, usize)> =
            self.charger().checks().filter_map(|it| Some((it, it.result()?))).collect();
        if observed.expected.is_none() {
            return;
        }
        let case = observed.trial.case.as_ref().and_then(|name| self.exercise.case(name));
        let (is_hidden, mut findings) =
            (case.is_some_and(|it| it.spec.hidden), findings.unwrap_or_default());
        let (mut compared, mut unshown) = (Vec::new(), Vec::new());
        for &(check, result) in &checks {
            let finding = findings.get_mut(result).map(|it| std::mem::replace(it, Finding::Silent));
            let too_long = || {
                let size = text::thousands(observed.transcript.output.len() as u64 >> 10);
                let question = format!(
                    "the program prints {size} KB in one run, which is too much to find its results in. Take out what it prints for debugging"
                );
                Finding::Unsure(Doubt::new(question))
            };
            let is_unread = is_too_long(observed) && !observed.transcript.cut_off();
            let mismatch = match finding.or_else(|| is_unread.then(too_long)) {
                Some(Finding::Silent) => continue,
                Some(Finding::Right) => None,
                Some(Finding::Unsure(doubt)) => {
                    let wording = doubt.wording.clone();
                    let hidden =
                        || Doubt::new("a hidden case has wording that labcheck cannot read".into());
                    let first = if is_hidden { hidden() } else { doubt };
                    let (_, wordings) = self
                        .free_wording
                        .doubts
                        .entry(&check.id)
                        .or_insert((first, BTreeSet::new()));
                    wordings.extend((wordings.len() < MAX_WORDINGS).then_some(wording));
                    None
                }
                Some(Finding::Wrong(mismatch)) => Some(mismatch),
                // The run was stopped and so not searched: the result counts as missing.
                None => Some(Mismatch {
                    cause: "",
                    message: String::new(),
                    line: None,
                    evidence: None,
                    is_only_incomplete: true,
                }),
            };
            unshown.extend(mismatch.is_some().then_some(check));
            compared.push(Comparison {
                check,
                mismatch,
                shows_result: !observed.transcript.output.is_empty(),
            });
        }
        // A wrong result also makes the text differ, but should cost only its own check. So on this
        // run the `wording` check passes if the rest of the text is alike, and is otherwise not
        // judged.
        if !unshown.is_empty() {
            let input =
                case.map_or(observed.trial.script.clone(), |case| case.arguments_and_input());
            let outputs = [
                observed.expected.as_deref().unwrap_or_default(),
                &text::decode(&observed.transcript.output),
            ];
            let is_alike = || {
                self.exercise
                    .results
                    .as_ref()
                    .is_some_and(|it| it.content.are_worded_alike(&input, outputs))
            };
            observed.comparisons.retain_mut(|it| {
                let is_wording = it.check.id == WORDING && it.check.kind == Kind::Wording;
                it.mismatch.take_if(|_| is_wording).is_none() || is_alike()
            });
        }
        // A crash costs the results that it kept from being printed, or else the last.
        let last = compared.last().map(|it| it.check).or(checks.last().map(|it| it.0));
        observed.spared = checks.iter().map(|it| it.0).collect();
        unshown.extend(last.filter(|_| unshown.is_empty()));
        observed.spared.retain(|check| unshown.iter().all(|it| it.id != check.id));
        if compared.is_empty() && observed.bad_ending.is_some() {
            compared.extend(last.map(|check| Comparison {
                check,
                mismatch: None,
                shows_result: false,
            }));
        }
        observed.comparisons.extend(compared);
    }

    /// Makes each check that has no fault, but has a doubt, wait for a person.
    pub(super) fn leave_doubts_to_person(doubts: Doubts, findings: &mut ExerciseFindings) {
        for (id, (Doubt { question, evidence, .. }, wordings)) in doubts {
            if let Some(verdict) =
                findings.verdicts.get_mut(id).filter(|it| it.status == Status::Passed)
            {
                let question = text::sentence(&question);
                *verdict =
                    Verdict::new(Status::Pending, format!("{question} {A_PERSON_WILL_MARK}"))
                        .with(evidence);
                if wordings.len() < MAX_WORDINGS && !wordings.contains("") {
                    findings.wordings.insert(id.into(), Wording::new(&wordings));
                }
                findings.attention.push(format!(
                    "`{id}` waits for you. {}",
                    question.replace("your program", "the program")
                ));
            }
        }
    }

    pub(super) fn take_doubts(&mut self) -> Doubts<'a> {
        std::mem::take(&mut self.free_wording.doubts)
    }
}

impl<'a> Plan<'a> {
    /// Keeps the run back if it is not yet known where the results stand.
    pub(super) fn hold(&mut self, observed: &Observed<'a>, index: usize) -> bool {
        let free_wording = &mut self.bench.free_wording;
        if self.bench.exercise.results.is_none() || free_wording.finder.is_some() {
            return false;
        }
        free_wording.held_bytes +=
            observed.transcript.output.len() + observed.expected.as_ref().map_or(0, String::len);
        free_wording.held.push((observed.clone(), index));
        if free_wording.held.len() >= MAX_HELD_RUNS
            || (free_wording.held_bytes >= MAX_HELD_BYTES
                && free_wording.held.len() >= MIN_HELD_RUNS)
        {
            self.release();
        }
        true
    }

    /// Finds the results in the runs that were held, and charges those runs.
    pub(super) fn release(&mut self) {
        let (exercise, held) =
            (self.bench.exercise, std::mem::take(&mut self.bench.free_wording.held));
        let Some(results) = exercise.results.as_ref().filter(|_| !held.is_empty()) else { return };
        let samples: Vec<Option<Sample>> =
            held.iter().map(|(it, _)| sample(exercise, it)).collect();
        let is_sample: Vec<bool> = samples.iter().map(Option::is_some).collect();
        let samples: Vec<Sample> = samples.into_iter().flatten().collect();
        let (finder, findings) = Finder::new(&results.content, &exercise.spec.compare, &samples);
        let mut findings = findings.into_iter();
        self.bench.free_wording.finder = Some(finder);
        for ((mut observed, index), is_sample) in held.into_iter().zip(is_sample) {
            self.bench.add_findings(&mut observed, is_sample.then(|| findings.next()).flatten());
            let outcome = self.bench.charge(observed);
            self.tally.record(self.bench.charger(), &outcome, index);
        }
    }

    /// Runs what is needed before one trial can be judged by itself.
    #[cfg(feature = "cli")]
    pub fn find_results(&mut self, runs: Option<u32>) -> Result<()> {
        if self.bench.exercise.results.is_some() { self.run_all(runs) } else { Ok(()) }
    }
}
