//! What a program did that another program could have in common with it. No mark depends on it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Behaviour {
    /// Those of the first runs that went wrong. They may be of hidden cases.
    pub wrong_answers: Vec<WrongAnswer>,
    /// What the first runs printed and were not sent, in lower case.
    pub words: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrongAnswer {
    /// The same for all programs that give this answer to this input.
    pub key: String,
    /// Both are for a person to read, and may be cut short.
    pub input: String,
    pub answer: String,
}

impl WrongAnswer {
    const MAX_CHARACTERS: usize = 200;

    /// `essence` is the part of the answer that two programs must share for it to be the same.
    pub fn new(input: &str, answer: &str, essence: &str) -> WrongAnswer {
        let key = crate::text::hash(input.bytes().chain([0]).chain(essence.bytes()));
        let [input, answer] = [input, answer].map(|it| crate::text::clip(it, Self::MAX_CHARACTERS));
        WrongAnswer { key: format!("{key:016x}"), input, answer }
    }
}
