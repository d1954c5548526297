//! One run of a driver.

use crate::calls::{Answer, Outcome, Replies, Step, request};
use crate::error::Result;
use crate::judge::Trial;
use crate::judge::exchange::{Event, Launch, Program};
use crate::judge::transcript::{Ending, Limit, Transcript};
use crate::lab::Exercise;

pub struct Run {
    /// One for each step, unless the last is [`Outcome::Ended`].
    pub answers: Vec<Answer>,
    /// How the run ended, if that was before the program's code was loaded.
    pub unloaded: Option<Transcript>,
    pub errors: String,
}

/// Unlike an `Exchange`, this keeps all the output of a program that was stopped, since the last
/// reply says which call hung.
pub fn run(
    program: &mut dyn Program,
    exercise: &Exercise,
    seed: u64,
    getters: &[usize],
    steps: &[Step],
) -> Result<Run> {
    let trial = Trial::seeded(seed);
    let mut session = program.start(&Launch { files: &exercise.data, ..Launch::of(&trial) })?;
    let (mut output, mut request) = (Vec::new(), Some(request(getters, steps)));
    let mut is_asking = !session.sees_waiting();
    let ending = loop {
        if let Some(request) = request.take_if(|_| is_asking) {
            session.send(request.as_bytes())?;
            session.close_input()?;
        }
        match session.next(&mut output, false)? {
            _ if output.len() > exercise.spec.limits.output_bytes() => {
                break Ending::Limit(Limit::Output);
            }
            Event::Ended(ending) => break ending,
            event => is_asking = event == Event::Waiting,
        }
    };
    output.truncate(exercise.spec.limits.output_bytes());
    let (errors, Replies { is_ready, mut answers, rest }) =
        (session.remains()?.errors, Replies::parse(&output));
    answers.truncate(steps.len());
    let unloaded = (!is_ready).then(|| Transcript {
        errors: errors.clone(),
        ending: ending.clone(),
        ..Transcript::default()
    });
    if answers.len() < steps.len() {
        answers.push(Answer { outcome: Outcome::Ended(ending), printed: rest });
    }
    Ok(Run { answers, unloaded, errors })
}
