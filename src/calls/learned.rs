//! What running the reference has shown of it, and all that a starter keeps in its place.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Answer, Answered, Assumption, Contract, Interface, Outcome, Phrasing};
use super::{Step, Type, Value, corners};
use crate::language::Language;

/// The version of a [`Recording`] that this release writes, and the newest that it reads.
const FORMAT: u32 = 1;

/// Each list except `rare_sequences` has an item for each callable.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Learned {
    /// Whether a call of the callable can be left out without changing any other answer.
    pub is_pure: Vec<bool>,
    pub phrasing: Vec<Phrasing>,
    /// The integer arguments for which the reference stays within the limits.
    #[serde(skip)]
    pub ranges: Vec<RangeInclusive<i128>>,
    /// Arguments that a constructor accepts.
    #[serde(skip)]
    pub accepted: Vec<Vec<Vec<Value>>>,
    #[serde(skip)]
    pub assumptions: Vec<Vec<Assumption>>,
    /// The arguments of each corner case, the smallest first.
    #[serde(skip)]
    pub corners: Vec<Vec<Vec<Value>>>,
    /// Sequences in which a method gives an answer that it seldom does, as when a game is drawn.
    #[serde(skip)]
    pub rare_sequences: Vec<Vec<Step>>,
}

impl Learned {
    /// What is assumed before the reference has run.
    pub fn nothing(interface: &Interface) -> Learned {
        let (callables, count) = (&interface.callables, interface.callables.len());
        let is_pure = callables.iter().map(|it| !interface.has_state && !it.takes_object());
        Learned {
            is_pure: is_pure.collect(),
            phrasing: vec![Phrasing::default(); count],
            ranges: vec![i128::MIN..=i128::MAX; count],
            accepted: vec![Vec::new(); count],
            assumptions: vec![Vec::new(); count],
            corners: vec![Vec::new(); count],
            rare_sequences: Vec::new(),
        }
    }

    /// The pure methods that take no argument. An object is compared by what they return.
    pub fn getters(&self, interface: &Interface) -> Vec<usize> {
        let is_getter = |&index: &usize| {
            let callable = &interface.callables[index];
            self.is_pure[index]
                && callable.has_receiver()
                && callable.arguments().is_empty()
                && callable.returns != Type::Nothing
                && callable.makes() != callable.class.as_deref()
        };
        (0..self.is_pure.len()).filter(is_getter).collect()
    }

    /// The getters of a constructor's object.
    pub fn getters_after(&self, contract: &Contract, constructor: usize) -> Vec<usize> {
        let observers = corners::observers(contract, constructor);
        self.getters(&contract.interface).into_iter().filter(|it| observers.contains(it)).collect()
    }

    /// Whether the step's arguments have the sizes that the reference assumes.
    pub fn is_as_assumed(&self, step: &Step) -> bool {
        self.assumptions[step.callable].iter().all(|it| it.holds(&step.args))
    }

    /// Whether later steps would give the same answers without this step.
    pub fn can_leave_out(&self, step: &Step) -> bool {
        self.is_pure[step.callable] && step.slot.is_none()
    }
}

/// The reference's signatures and its answers.
#[derive(Clone, Debug)]
pub struct Recording {
    pub language: Language,
    pub interface: Interface,
    pub learned: Learned,
    pub trials: Vec<Answered>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    language: Language,
    interface: Interface,
    learned: Learned,
    /// A line for each step: the call, the reply and what was printed, between ` -> `.
    trials: Vec<Vec<String>>,
}

impl Recording {
    /// Its place in an exercise's folder.
    pub const PATH: &str = "snapshots/calls.json";

    pub fn to_file(&self) -> String {
        let Recording { language, interface, learned, trials } = self.clone();
        let line = |(step, answer): (&Step, &Answer)| {
            let (call, reply) = (step.to_line(&interface), answer.outcome.to_reply());
            format!("{call} -> {reply} -> {}", answer.printed)
        };
        let lines = |trial: &Answered| trial.steps.iter().zip(&trial.answers).map(line).collect();
        let trials = trials.iter().map(lines).collect();
        let stored = Stored { format: FORMAT, language, interface, learned, trials };
        serde_json::to_string_pretty(&stored).expect("its keys are texts") + "\n"
    }

    pub fn parse(bytes: &[u8]) -> Result<Recording, String> {
        let stored: serde_json::Value =
            serde_json::from_slice(bytes).map_err(|it| it.to_string())?;
        if stored["format"].as_u64() > Some(FORMAT.into()) {
            return Err("it comes from a newer labcheck; update labcheck".into());
        }
        let Stored { language, interface, learned, trials, .. } =
            serde_json::from_value(stored).map_err(|it| it.to_string())?;
        let pair = |line: &String| {
            let mut parts = line.splitn(3, " -> ");
            let step = Step::from_line(parts.next()?, &interface)?;
            let outcome = Outcome::parse(parts.next()?)?;
            Some((step, Answer { outcome, printed: parts.next()?.into() }))
        };
        let trial = |lines: &Vec<String>| {
            let (steps, answers) = lines.iter().map(pair).collect::<Option<_>>()?;
            Some(Answered { steps, answers })
        };
        let count = interface.callables.len();
        let is_complete = learned.is_pure.len() == count && learned.phrasing.len() == count;
        match trials.iter().map(trial).collect::<Option<_>>().filter(|_| is_complete) {
            Some(trials) => Ok(Recording { language, interface, learned, trials }),
            None => Err("it is damaged".into()),
        }
    }
}
