//! What the runs so far have shown about each check. It does not grow with their number.

use std::collections::{BTreeMap, HashSet};

use super::{Charger, Outcome};
use crate::judge::fairness::{EventTally, Variety};
use crate::judge::transcript::{Ending, Transcript};
use crate::judge::{Fault, Trial};
use crate::result::Evidence;
use crate::text;

/// Different faults that are kept for one check.
const MAX_FAILURES: usize = 8;
const MAX_SAMPLES: usize = 2;
/// Repeats are looked for among this many runs, and later runs are then not counted for chance.
const MAX_REMEMBERED_OUTPUTS: usize = 50_000;

#[derive(Clone)]
pub struct Failure {
    pub trial: Trial,
    /// The number of the generated trial that its script came from.
    pub index: usize,
    pub fault: Fault,
    pub transcript: Transcript,
    /// Its trial is a hidden case.
    pub is_hidden: bool,
}

impl Failure {
    /// Orders failures by how good an example each makes, the best first. A generated input can be
    /// shrunk and a case cannot, and a fair run says more than a steered one.
    pub fn size(&self) -> impl Ord + use<> {
        let Trial { case, script, .. } = &self.trial;
        let printed = if matches!(self.transcript.ending, Ending::Limit(_)) {
            usize::MAX
        } else {
            self.transcript.output.len()
        };
        (
            self.is_hidden,
            case.is_some(),
            self.trial.steered_calls(),
            script.iter().map(|line| line.len() + 1).sum::<usize>(),
            printed,
        )
    }

    pub fn is_like(&self, fault: &Fault) -> bool {
        (&self.fault.check, &self.fault.cause) == (&fault.check, &fault.cause)
    }
}

#[derive(Default)]
pub struct CheckTally {
    pub passed: bool,
    /// Some run kept or broke its rule with something to show for it, or counted for its chances.
    pub exercised: bool,
    /// The smallest run for each cause, in the order found.
    pub failures: Vec<Failure>,
    pub failed_fair_runs: u64,
    /// A fault of it may have kept a chance event from being reported.
    pub may_bias: bool,
    pub events: BTreeMap<String, EventTally>,
    pub variety: Variety,
    /// A run that counted toward the check's chances.
    pub example: Option<Trial>,
}

#[derive(Default)]
pub struct Tally {
    pub checks: BTreeMap<String, CheckTally>,
    pub situations: BTreeMap<String, u64>,
    pub samples: Vec<Evidence>,
    #[cfg(feature = "cli")]
    pub behaviour: crate::result::Behaviour,
    pub runs: u64,
    pub fair_runs: u64,
    pub unreadable_runs: u64,
    /// Some unreadable run was charged with no fault, so nobody knows whether it was right.
    pub undecided: bool,
    /// Some run showed a result, or kept a rule.
    pub followed: bool,
    /// Trials were left out after too many limits.
    pub cut_short: bool,
    outputs: HashSet<u64>,
}

impl Tally {
    pub fn has_exercised(&self, id: &str) -> bool {
        self.checks.get(id).is_some_and(|of| of.exercised)
    }

    pub fn fails(&self, id: &str) -> bool {
        self.checks.get(id).is_some_and(|of| !of.failures.is_empty())
    }

    fn of(&mut self, id: &str) -> &mut CheckTally {
        if !self.checks.contains_key(id) {
            self.checks.insert(id.into(), CheckTally::default());
        }
        self.checks.get_mut(id).expect("it was just put there")
    }

    pub fn record(&mut self, charger: Charger, outcome: &Outcome, index: usize) {
        let Outcome { trial, transcript, said, faults, followed, blank } = outcome;
        let is_fair = trial.steering.is_empty() && trial.case.is_none();
        self.runs += 1;
        #[cfg(feature = "cli")]
        super::behaviour::note(&mut self.behaviour, charger, outcome, self.runs);
        self.fair_runs += u64::from(is_fair);
        self.unreadable_runs += u64::from(said.unreadable && is_fair);
        self.undecided |= said.unreadable && is_fair && faults.is_empty();
        self.followed |= followed;
        for situation in &said.situations {
            *self.situations.entry(situation.clone()).or_default() += 1;
        }
        for check in charger.checks() {
            let is_reached = check.situation().is_some_and(|name| said.situations.contains(name));
            if is_reached || said.passed.contains(&check.id) {
                let tally = self.of(&check.id);
                tally.passed = true;
                tally.exercised |= !blank.contains(&check.id);
            }
        }
        let case = trial.case.as_ref().and_then(|name| charger.exercise.case(name));
        // Where a program is stopped depends on the machine.
        let is_shown = !case.is_some_and(|it| it.spec.hidden)
            && !matches!(transcript.ending, Ending::Limit(_));
        if is_shown && self.samples.len() < MAX_SAMPLES && !transcript.output.is_empty() {
            let caption = case.map_or("A generated run".into(), |it| format!("Case: {}", it.name));
            self.samples.push(transcript.sample(caption));
        }
        for (id, fault) in faults {
            let failure = Failure {
                is_hidden: case.is_some_and(|case| case.spec.hidden),
                trial: trial.clone(),
                index,
                fault: fault.clone(),
                transcript: transcript.clone(),
            };
            let CheckTally { failures, failed_fair_runs, exercised, may_bias, .. } = self.of(id);
            *exercised = true;
            *may_bias |= is_fair && !(said.ended_between_choices && charger.judges_endings(id));
            *failed_fair_runs += u64::from(is_fair);
            match failures.iter().position(|earlier| earlier.is_like(fault)) {
                Some(at) if failure.size() < failures[at].size() => failures[at] = failure,
                None if failures.len() < MAX_FAILURES => failures.push(failure),
                _ => {}
            }
        }
        if is_fair && !(said.chances.is_empty() && said.samples.is_empty()) {
            self.record_chances(charger, outcome);
        }
    }

    fn record_chances(
        &mut self,
        charger: Charger,
        Outcome { trial, transcript, said, .. }: &Outcome,
    ) {
        let is_new = self.outputs.len() < MAX_REMEMBERED_OUTPUTS
            && self.outputs.insert(text::hash(transcript.output.iter().copied()));
        for (check, rules) in charger.checks().filter_map(|it| Some((it, it.chance()?))) {
            let tally = self.of(&check.id);
            for (event, happened, probability) in
                said.chances.iter().filter(|_| is_new || !rules.skip_repeats)
            {
                if rules.events.contains_key(event) {
                    tally.events.entry(event.clone()).or_default().record(*happened, *probability);
                    tally.example.get_or_insert_with(|| trial.clone());
                }
            }
            for (_, value) in said.samples.iter().filter(|(id, _)| *id == check.id) {
                tally.variety.record(value, rules.distinct.unwrap_or(0));
                tally.example.get_or_insert_with(|| trial.clone());
            }
            tally.exercised |= tally.example.is_some();
        }
    }
}
