//! Notes a program's words and wrong answers as it runs, for comparing it with others later.

use std::collections::HashSet;

use super::{Charger, Outcome};
use crate::judge::Fault;
use crate::judge::transcript::{Ending, Transcript};
use crate::result::{Behaviour, Kind, WrongAnswer};
use crate::text;

/// Words are taken from the start of the output of the first runs.
const MAX_RUNS_FOR_WORDS: u64 = 32;
const MAX_BYTES_FOR_WORDS: usize = 2048;
const MAX_WORDS: usize = 200;
const MAX_WRONG_ANSWERS: usize = 24;

/// `number` counts the program's runs, from 1.
pub fn note(behaviour: &mut Behaviour, charger: Charger, outcome: &Outcome, number: u64) {
    let Outcome { trial, transcript, faults, .. } = outcome;
    // Steering is fitted to one program, so no other has had this trial.
    if !trial.steering.is_empty() {
        return;
    }
    if number <= MAX_RUNS_FOR_WORDS {
        let start = &transcript.output[..transcript.output.len().min(MAX_BYTES_FOR_WORDS)];
        let sent: HashSet<String> = transcript
            .typed
            .iter()
            .flat_map(|it| text::words(&it.text))
            .take(MAX_BYTES_FOR_WORDS)
            .collect();
        let (start, room) = (text::decode(start), MAX_WORDS - behaviour.words.len());
        let is_new = |word: &String| !sent.contains(word) && !behaviour.words.contains(word);
        let new = Vec::from_iter(text::words(&start).filter(is_new).take(room));
        behaviour.words.extend(new);
    }
    let is_of_an_answer = |(id, _): &&(String, Fault)| {
        charger.exercise.check(id).is_some_and(|it| matches!(it.kind, Kind::Logic | Kind::Edge))
    };
    if behaviour.wrong_answers.len() < MAX_WRONG_ANSWERS
        && !transcript.output.is_empty()
        && let Some((_, fault)) = faults.iter().find(is_of_an_answer)
    {
        let case = trial.case.as_ref().and_then(|name| charger.exercise.case(name));
        let input = match (case.map_or(&trial.script, |it| &it.input).join("\n"), case) {
            (input, _) if !input.is_empty() => input,
            (_, Some(case)) => format!("the case {}", case.name),
            (_, None) => format!("none, with the seed {}", trial.seed),
        };
        let answer = answer(fault, transcript);
        let wrong = WrongAnswer::new(&input, &answer, &essence(&answer));
        if !behaviour.wrong_answers.contains(&wrong) {
            behaviour.wrong_answers.push(wrong);
        }
    }
}

/// The line that was wrong, or else what happened.
fn answer(fault: &Fault, transcript: &Transcript) -> String {
    let line = transcript.lines().into_iter().find(|it| Some(it.number) == fault.line);
    match (line, &transcript.ending) {
        (Some(line), _) => line.text.into_owned(),
        (None, Ending::Crash(crash)) => format!("a crash: {}", crash.name),
        (None, _) => fault.message.clone(),
    }
}

/// An answer's numbers, so that `Total: 7.5` and `You pay 7.5.` are the same. With none, all of it.
fn essence(answer: &str) -> String {
    let pieces = answer.split(|c: char| !c.is_ascii_digit() && !".-".contains(c));
    let numbers = pieces.map(|it| it.trim_end_matches(['.', '-'])).filter(|it| !it.is_empty());
    Some(Vec::from_iter(numbers).join(" ")).filter(|it| !it.is_empty()).unwrap_or(answer.into())
}

#[cfg(test)]
mod tests {
    use super::essence;

    #[test]
    fn the_same_numbers_in_other_words_are_the_same_answer() {
        assert_eq!(essence("Total: -7.5"), essence("Well - you pay -7.5."));
        assert_ne!(essence("Total: 7.5"), essence("Total: -7.5"));
        assert_ne!(essence("leap"), essence("common"));
    }
}
