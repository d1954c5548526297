//! The calls of a trial and their answers, as a driver reads and writes them.
//!
//! A driver reads one line: the number of getters and each one's index, and then for each step its
//! callable's index, the slot for its result or -1, its arguments and `;`. It writes a reply when
//! the student's code is loaded, and one to each step. All else that is printed is the student's.

use std::fmt::{self, Write};

use super::{Interface, Value};
use crate::judge::Trial;
use crate::judge::transcript::Ending;
use crate::text;

/// Starts each reply. A reply runs to the end of its line.
const REPLY_PREFIX: &[u8] = b"\x01labcheck:";
/// The first line of the script of a trial of calls.
const HEADING: &str = "[calls]";
/// A replay token is pasted in by a user, so its slot numbers are checked against this bound.
const MAX_SLOTS: usize = 4096;

/// One call.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// An index into [`Interface::callables`].
    pub callable: usize,
    /// Where the object that it gives is kept, for later steps.
    pub slot: Option<usize>,
    pub args: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub outcome: Outcome,
    pub printed: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The result, and then each parameter that `is_result`.
    Returned(Vec<Value>),
    Threw(Thrown),
    /// There is nothing of this name that takes these arguments.
    Missing,
    /// An object was never made. Or, from the reference: `valid` is false, or a number overflowed.
    Skipped,
    /// The process ended during the call.
    Ended(Ending),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thrown {
    /// The exception's type, and then those that it extends.
    pub types: Vec<String>,
    pub message: String,
    /// The innermost file and line that are the program's own.
    pub place: Option<(String, usize)>,
}

/// Steps that are inside the task, with the reference's answer to each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answered {
    pub steps: Vec<Step>,
    pub answers: Vec<Answer>,
}

impl Step {
    /// The slots that it reads.
    pub fn handles(&self) -> impl Iterator<Item = usize> {
        let all = self.args.iter().flat_map(Value::all);
        all.filter_map(|value| if let Value::Handle(slot) = value { Some(*slot) } else { None })
    }

    pub fn size(&self) -> u64 {
        self.args.iter().map(Value::size).sum()
    }

    /// The step as tokens and recordings store it. The callable is given by its id and its position
    /// among its overloads, and not by its index.
    pub fn to_line(&self, interface: &Interface) -> String {
        let id = &interface.callables[self.callable].id;
        let overload =
            interface.callables[..self.callable].iter().filter(|it| it.id == *id).count();
        format!("{id} {overload}{}", Operands(self))
    }

    pub fn from_line(line: &str, interface: &Interface) -> Option<Step> {
        let mut words = line.split(' ');
        let (id, overload) = (words.next()?, words.next()?.parse().ok()?);
        let mut overloads = interface.callables.iter().enumerate().filter(|(_, it)| it.id == id);
        let (index, callable) = overloads.nth(overload)?;
        let slot = words.next()?.parse().ok();
        let args = callable.parameters.iter().map(|it| {
            Value::read(&mut words).filter(|value| super::shape::fits(value, &it.of_type))
        });
        let step = Step { callable: index, slot, args: args.collect::<Option<_>>()? };
        let has_valid_slots = step.handles().chain(slot).all(|slot| slot < MAX_SLOTS);
        (has_valid_slots && words.next().is_none()).then_some(step)
    }
}

/// Writes a step's slot, or -1, and then its arguments.
struct Operands<'a>(&'a Step);

impl fmt::Display for Operands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, " {}", self.0.slot.map_or(-1, |slot| slot as i64))?;
        self.0.args.iter().try_for_each(|arg| write!(f, " {arg}"))
    }
}

/// The line that a driver reads. An object that comes back is described by its `getters`.
pub fn request(getters: &[usize], steps: &[Step]) -> String {
    let mut line = getters.len().to_string();
    line.extend(getters.iter().map(|getter| format!(" {getter}")));
    for step in steps {
        let _ = write!(line, " {}{} ;", step.callable, Operands(step));
    }
    line + "\n"
}

pub fn trial_of(steps: &[Step], interface: &Interface) -> Trial {
    let lines = steps.iter().map(|step| step.to_line(interface));
    Trial { script: [HEADING.into()].into_iter().chain(lines).collect(), ..Trial::default() }
}

pub fn is_of_calls(trial: &Trial) -> bool {
    trial.script.first().is_some_and(|line| line == HEADING)
}

/// `None` if the trial is of another lab, or the reference's signatures have changed.
pub fn steps_of(trial: &Trial, interface: &Interface) -> Option<Vec<Step>> {
    trial.script.iter().skip(1).map(|line| Step::from_line(line, interface)).collect()
}

impl Answered {
    /// The steps that `keep` accepts, with their answers. Those answers stay right only if no
    /// dropped step changes what a later kept step sees.
    pub fn keeping(&self, keep: impl Fn(usize, &Step) -> bool) -> Answered {
        let pairs = self.steps.iter().zip(&self.answers).enumerate();
        let kept = pairs.filter(|(at, (step, _))| keep(*at, step));
        let (steps, answers) = kept.map(|(_, (step, it))| (step.clone(), it.clone())).unzip();
        Answered { steps, answers }
    }
}

impl Outcome {
    pub fn result(&self) -> Option<&Value> {
        if let Outcome::Returned(values) = self { values.first() } else { None }
    }

    /// Reads a reply, without its [`REPLY_PREFIX`].
    pub fn parse(reply: &str) -> Option<Outcome> {
        let mut words = reply.split_ascii_whitespace().peekable();
        let (kind, mut values) = (words.next()?, Vec::new());
        while words.peek().is_some() {
            values.push(Value::read(&mut words)?);
        }
        Some(match (kind, &values[..]) {
            ("returned", [_, ..]) => Outcome::Returned(values),
            ("threw", [Value::Text(types), Value::Text(message), Value::Text(file), line]) => {
                Outcome::Threw(Thrown {
                    types: types.split(' ').map(String::from).collect(),
                    message: text::clip(message, 200),
                    place: Some((file.clone(), line.number()? as usize)).filter(|it| it.1 > 0),
                })
            }
            ("missing", []) => Outcome::Missing,
            ("skipped", []) => Outcome::Skipped,
            _ => return None,
        })
    }

    /// The reverse of [`Self::parse`]. Of an exception it keeps only the type, and not the message
    /// or the place.
    pub fn to_reply(&self) -> String {
        match self {
            Outcome::Returned(values) => {
                values.iter().fold("returned".into(), |reply, value| format!("{reply} {value}"))
            }
            Outcome::Threw(thrown) => {
                format!("threw {} s s i0", Value::Text(thrown.types[0].clone()))
            }
            Outcome::Missing | Outcome::Skipped | Outcome::Ended(_) => "skipped".into(),
        }
    }
}

/// A driver's output, taken apart.
pub struct Replies {
    /// The student's code was loaded.
    pub is_ready: bool,
    pub answers: Vec<Answer>,
    /// What was printed after the last reply.
    pub rest: String,
}

impl Replies {
    /// It stops at a reply that is not whole, as when the process crashed while writing it.
    pub fn parse(mut output: &[u8]) -> Replies {
        let (mut is_ready, mut answers) = (false, Vec::new());
        while let Some(at) = (0..output.len()).find(|&at| output[at..].starts_with(REPLY_PREFIX)) {
            let (printed, reply) = (&output[..at], &output[at + REPLY_PREFIX.len()..]);
            let end = reply.iter().position(|&byte| byte == b'\n');
            let line = end.map(|end| text::decode(&reply[..end])).unwrap_or_default();
            match Outcome::parse(&line) {
                _ if line.trim_end() == "ready" => is_ready = true,
                Some(outcome) => {
                    answers.push(Answer { outcome, printed: text::decode(printed).into() });
                }
                None => {
                    output = printed;
                    break;
                }
            }
            output = &reply[end.unwrap_or(0) + 1..];
        }
        Replies { is_ready, answers, rest: text::decode(output).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_are_told_from_what_the_student_prints() {
        let output = "hi\n\x01labcheck:ready\nx=\x01\x01labcheck:returned i3 a0\r\n\
                      \x01labcheck:threw sKeyError%20Exception s7 sa.py i4\nlast\x01labcheck:returned l2 i1";
        let Replies { is_ready, answers, rest } = Replies::parse(output.as_bytes());
        assert_eq!((is_ready, answers.len(), &*rest), (true, 2, "last"));
        assert_eq!(answers[0].printed, "x=\x01");
        assert_eq!(answers[0].outcome.to_reply(), "returned i3 a0");
        let Outcome::Threw(thrown) = &answers[1].outcome else { panic!() };
        assert_eq!((thrown.types.len(), &thrown.place), (2, &Some(("a.py".into(), 4))));
    }
}
