//! `labcheck run` for calls: each one as code, with what came back.

use super::{Candidate, Exam, Oracle};
use crate::calls::{Agreement, Answered, Contract, Outcome, Step};
use crate::error::Result;
use crate::lab::Exercise;
use crate::text;

/// The calls, each with its fault under it, and whether there was one. The oracle says what is
/// right where it can.
pub fn replay(
    (exercise, contract): (&Exercise, &Contract),
    oracle: &dyn Oracle,
    candidate: &mut Candidate,
    steps: &[Step],
) -> Result<(String, bool)> {
    let mut exam = Exam::new(exercise, contract, oracle, candidate);
    let got = exam.run(steps)?.answers;
    let trial =
        oracle.answer(steps)?.filter(|it| it.steps == steps).unwrap_or_else(Answered::default);
    let (judged, mut listing, mut has_fault) = (exam.judge(&trial, &got), exam.listing(), false);
    for (at, (step, answer)) in steps.iter().zip(&got).enumerate() {
        let (callable, shown) = (exam.callable(step.callable), listing.call(step));
        let statement = listing.statement(step, &shown.call);
        let mut said: Vec<String> =
            answer.printed.lines().map(|line| format!("prints {line}")).collect();
        match &answer.outcome {
            Outcome::Returned(values) => {
                let returns = callable.gives_answer();
                said.extend(returns.then(|| format!("returns {}", listing.described(&values[0]))));
                let results = shown.results.iter().zip(&values[1..]);
                said.extend(results.map(|((name, _), value)| {
                    format!("leaves {name} as {}", listing.described(value))
                }));
            }
            Outcome::Threw(thrown) => {
                said.push(format!("{} {}", contract.calling().throw().1, thrown.types[0]))
            }
            Outcome::Missing => said.push("is missing".into()),
            Outcome::Skipped => said.push("is not called".into()),
            Outcome::Ended(_) => said.push("does not come back".into()),
        }
        let fault = judged.get(at).filter(|it| it.0 != Agreement::Same).map(|(_, difference)| {
            let told = exam.tell(step, &trial.answers[at], answer, *difference, &shown);
            format!("^^^ {}/{}: {}", exercise.name, callable.id, told.message)
        });
        has_fault |= fault.is_some();
        listing.lines.push(statement);
        listing
            .lines
            .extend(said.iter().map(|it| format!("    {}", text::clip(it, 400))).chain(fault));
    }
    Ok((listing.lines.iter().map(|line| format!("{line}\n")).collect(), has_fault))
}
