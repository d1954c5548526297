//! A failure as a verdict: what came back, what should have, and the lines that show it again.

use super::Exam;
use super::exam::Failure;
use crate::calls::show::{Listing, Shown};
use crate::calls::{Answer, Difference, Outcome, Role, Shape, Step, Thrown, Value, trial_of};
use crate::grading::ending;
use crate::judge::transcript::{Ending, Transcript};
use crate::result::{Evidence, Verdict};
use crate::text;

/// In a longer listing the middle is left out, and only the replay command shows it.
const MAX_LINES: usize = 40;
const MAX_CALL_CHARACTERS: usize = 120;
/// A token must fit on a command line.
const MAX_TOKEN_BYTES: usize = 100_000;

/// A difference in words.
pub struct Explanation {
    /// What the callable does wrong, in words that fit every student who has the fault.
    pub cause: String,
    pub message: String,
    pub evidence: Vec<Evidence>,
}

impl Exam<'_, '_> {
    /// `culprit` is the callable that pays.
    pub(super) fn explain(&self, culprit: usize, failure: &Failure) -> Verdict {
        let (steps, calling) = (&failure.trial.steps, self.contract.calling());
        let (last, mut listing) = (failure.step(), self.listing());
        let (callable, own) = (self.callable(last.callable), &self.callable(culprit).id);
        listing.add_all(&steps[..steps.len() - 1]);
        let (shown, is_alone) = (listing.call(last), listing.lines.is_empty());
        let Explanation { cause, mut message, mut evidence } =
            self.tell(last, failure.expected(), &failure.got, failure.difference, &shown);
        if failure.got.outcome == Outcome::Missing {
            return Verdict::failed(format!("`{own}` {cause}"), message);
        }
        let expected = if let Outcome::Returned(values) = &failure.expected().outcome {
            &values[..]
        } else {
            &[]
        };
        let is_silent = !callable.gives_answer();
        let mut lines = listing.lines;
        lines.push(match is_silent {
            true => calling.statement(&shown.call),
            false => calling.print(
                &shown.call,
                &callable.returns,
                expected.first().unwrap_or(&Value::Null),
            ),
        });
        if let Difference::Argument(at) = failure.difference {
            let (name, of_type) = &shown.results[at - 1];
            lines.push(calling.print(name, of_type, &expected[at]));
        }
        if lines.len() > MAX_LINES {
            let left_out = lines.len() - MAX_LINES / 2;
            lines.splice(
                MAX_LINES / 4..MAX_LINES / 4 + left_out,
                [format!("... and {left_out} more calls, which the replay shows ...")],
            );
        }
        let cause = match *own == callable.id {
            true => format!("`{own}` {cause}"),
            false => {
                message +=
                    &format!(" It is most likely `{own}` that goes wrong, earlier in these lines.");
                format!("`{own}` leaves its object wrong")
            }
        };
        message.insert_str(0, if is_alone { "" } else { "In the lines below, " });
        evidence.splice(..0, self.place_of(&failure.got.outcome));
        evidence.push(Evidence::Text {
            caption: "To see it, run these lines".into(),
            text: lines.join("\n"),
        });
        let token = Some(trial_of(steps, &self.contract.interface).token())
            .filter(|it| it.len() < MAX_TOKEN_BYTES);
        Verdict {
            input: Some(lines.join("\n")),
            trial: token,
            ..Verdict::failed(cause, message).with(evidence)
        }
    }

    pub(super) fn listing(&self) -> Listing<'_> {
        Listing::new(self.contract, self.candidate.declared.map(|(_, binding)| binding))
    }

    pub(super) fn place_of(&self, outcome: &Outcome) -> Option<Evidence> {
        let (name, line) = match outcome {
            Outcome::Threw(thrown) => thrown.place.as_ref(),
            Outcome::Ended(Ending::Crash(crash)) => crash.place.as_ref(),
            _ => None,
        }?;
        let (_, (file, source)) =
            self.candidate.files.iter().find(|(own, _)| {
                text::file_name(own) == text::file_name(&name.replace('\\', "/"))
            })?;
        let text = text::clip(source.lines().nth(line.checked_sub(1)?)?, 240);
        Some(Evidence::Source {
            file: file.clone(),
            line: *line,
            column: 0,
            text,
            note: "it happened here".into(),
        })
    }

    pub(super) fn tell(
        &self,
        step: &Step,
        expected: &Answer,
        got: &Answer,
        difference: Difference,
        shown: &Shown,
    ) -> Explanation {
        let (callable, listing) = (self.callable(step.callable), self.listing());
        let (call, (throw, threw)) =
            (text::clip(&shown.call, MAX_CALL_CHARACTERS), self.contract.calling().throw());
        let is_silent = !callable.gives_answer();
        let told = |cause: &str, message: String| Explanation {
            cause: cause.into(),
            message,
            evidence: Vec::new(),
        };
        let should = match &expected.outcome {
            Outcome::Threw(thrown) => format!("should {throw} {}", thrown.types[0]),
            Outcome::Returned(values) if callable.orders && values[0] != Value::Int(0) => {
                let sign = if values[0].number() < Some(0.0) { "negative" } else { "positive" };
                format!("should return a {sign} number")
            }
            Outcome::Returned(values) if !is_silent => {
                format!("should return {}", listing.described(&values[0]))
            }
            _ => "should not".into(),
        };
        match (&got.outcome, &expected.outcome, difference) {
            (Outcome::Missing, ..) => told("is missing", self.missing(step.callable)),
            (Outcome::Skipped, ..) => told(
                "cannot be called",
                format!("`{call}` could not be called, since no earlier call left its object."),
            ),
            (Outcome::Ended(ending), ..) => self.ended(ending, &call, &should),
            (Outcome::Threw(Thrown { types, message, .. }), ..) => {
                let detail =
                    if message.is_empty() { String::new() } else { format!(" ({message})") };
                // An exception that the student throws on purpose needs no explaining.
                let is_meant = matches!(
                    self.place_of(&got.outcome),
                    Some(Evidence::Source { text, .. }) if text.contains(&format!("{throw} "))
                );
                let advice = self.contract.language.profile().explain_crash(&types[0], message);
                let advice =
                    advice.filter(|_| !is_meant).map_or(String::new(), |it| format!(" {it}"));
                told(
                    &format!("{threw} {}", types[0]),
                    format!("`{call}` {threw} {}{detail}, and {should}.{advice}", types[0]),
                )
            }
            (Outcome::Returned(given), Outcome::Returned(wanted), Difference::Argument(at)) => {
                let [is, should] = [&given[at], &wanted[at]].map(|it| listing.described(it));
                let message = format!(
                    "`{call}` leaves `{}` as {is}, and it should be {should}.",
                    shown.results[at - 1].0
                );
                told("leaves an argument wrong", message)
            }
            (_, _, Difference::Printed) => {
                let evidence =
                    [("It should print", expected), ("It printed", got)].map(|(caption, it)| {
                        let lines: Vec<String> =
                            it.printed.lines().take(12).map(|it| text::clip(it, 240)).collect();
                        Evidence::Text {
                            caption: caption.into(),
                            text: if lines.is_empty() {
                                "(nothing)".into()
                            } else {
                                lines.join("\n")
                            },
                        }
                    });
                Explanation {
                    evidence: evidence.into(),
                    ..told(
                        "prints the wrong text",
                        format!("`{call}` does not print what it should."),
                    )
                }
            }
            (Outcome::Returned(given), wanted, Difference::Outcome | Difference::Argument(_)) => {
                let wanted =
                    if let Outcome::Returned(wanted) = wanted { wanted.first() } else { None };
                let did = if is_silent {
                    "ended normally".into()
                } else {
                    format!("returned {}", listing.described(&given[0]))
                };
                let (cause, advice) = match (&given[0], wanted) {
                    (_, None) => ("accepts what it should refuse", String::new()),
                    (Value::Null, _)
                        if !got.printed.trim().is_empty()
                            && self.contract.calling().infers_types() =>
                    {
                        (
                            "returns nothing",
                            " Printing an answer is not the same as returning it.".into(),
                        )
                    }
                    (Value::Null, _) => ("returns nothing", String::new()),
                    (Value::Items(own, _), Some(Value::Items(shape, _))) if own != shape => (
                        "returns the wrong type",
                        format!(" It should be {}, and not {}.", name_of(*shape), name_of(*own)),
                    ),
                    _ => ("returns the wrong value", String::new()),
                };
                told(cause, format!("`{call}` {did}, and {should}.{advice}"))
            }
        }
    }

    fn missing(&self, index: usize) -> String {
        let (callable, binding) = (self.callable(index), self.candidate.declared.map(|it| it.1));
        let own = binding.and_then(|it| {
            it.misfits.get(&index).or(it.callables[index].as_ref().map(|it| &it.signature))
        });
        let lacks_class = |class: &&String| {
            callable.role != Role::Function
                && binding.is_some_and(|it| !it.classes.contains_key(*class))
        };
        match (own, callable.class.as_ref().filter(lacks_class)) {
            (Some(own), _) => format!(
                "Your `{own}` cannot be called as the task calls it. It should be `{}`.",
                callable.signature
            ),
            (_, Some(class)) => {
                format!("There is no class `{class}`. Write it, with `{}`.", callable.signature)
            }
            _ => format!("There is no `{}`. Write it as `{}`.", callable.id, callable.signature),
        }
    }

    fn ended(&self, ending: &Ending, call: &str, should: &str) -> Explanation {
        let mut run = Transcript { ending: ending.clone(), ..Transcript::default() };
        let (cause, message) = match ending::fault(&mut run, 0, &self.exercise.spec.limits) {
            Some(fault) if matches!(ending, Ending::Limit(_) | Ending::Crash(_)) => {
                let cause = fault.cause.replace("The program ", "").replace("A crash", "crashes");
                let should =
                    if should == "should not" { String::new() } else { format!(" It {should}.") };
                (
                    cause,
                    format!(
                        "{}.{should}",
                        fault.message.replace("the program", &format!("`{call}`"))
                    ),
                )
            }
            _ => (
                "ends the program".into(),
                format!(
                    "`{call}` ended the whole program, and {should}. Do not exit from inside it."
                ),
            ),
        };
        Explanation { cause, message, evidence: Vec::new() }
    }
}

fn name_of(shape: Shape) -> &'static str {
    match shape {
        Shape::Array => "an array",
        Shape::List => "a list",
        Shape::Tuple => "a tuple",
        Shape::Set => "a set",
    }
}
