//! Leaves out the calls whose answer depends on how a decimal is rounded.
//!
//! Whether `0.3 * a + 0.7 * b` reaches 90 when both are 90 is an accident of binary arithmetic, and
//! `(30 * a + 70 * b) / 100` is just as right. Such a call is found by running the reference with
//! each of its inexact constants made slightly larger, and then slightly smaller.

use super::reference::{Known, Reference};
use crate::calls::reading::edited;
use crate::calls::{Agreement, Answer, Answered, Comparer, Interface, Step, Tolerance, Value};
use crate::error::Result;
use crate::judge::compare::Compare;
use crate::submission::Source;

/// Far above the error of a calculation, and far below any tolerance.
const RELATIVE_NUDGE: f64 = 1e-12;
/// A text with this many digits in a row has an unrounded number, in which the nudge itself shows.
const UNROUNDED_DIGITS: usize = 10;

/// What is done to the reference's inexact constants.
#[derive(Clone, Copy)]
pub enum Nudge {
    None,
    Up,
    Down,
}

impl Nudge {
    fn of(self, number: f64) -> f64 {
        number * [1.0, 1.0 + RELATIVE_NUDGE, 1.0 - RELATIVE_NUDGE][self as usize]
    }

    pub fn apply(self, source: &mut Source, interface: &Interface) {
        for (path, text) in source.files.iter_mut().filter(|_| !matches!(self, Nudge::None)) {
            let own = interface.inexact.iter().filter(|it| it.file == *path);
            let edits = own.map(|it| (it.bytes.clone(), format!("{:?}", self.of(it.value))));
            *text = edited(text, edits.collect());
        }
    }

    /// An argument that is one of the constants moves with it, so `gpa >= 3.7` is still tried on
    /// 3.7.
    fn follow(self, value: &mut Value, interface: &Interface) {
        if let Value::Decimal(number) = value
            && interface.inexact.iter().any(|it| it.value == number.abs())
        {
            *number = self.of(*number);
        }
        value.parts_mut().into_iter().for_each(|part| self.follow(part, interface));
    }
}

fn shows_the_nudge(answer: &Answer) -> bool {
    let values = answer.outcome.result().into_iter().flat_map(Value::all);
    let mut texts = values.filter_map(Value::text).chain([&*answer.printed]);
    texts.any(|it| it.split(|c: char| !c.is_ascii_digit()).any(|it| it.len() >= UNROUNDED_DIGITS))
}

impl<K: std::ops::Deref<Target = Known>> Reference<'_, K> {
    /// The trial without the calls whose answers change under a nudge. It ends before the first
    /// such call that changes state.
    pub fn without_roundings(&self, mut trial: Answered) -> Result<Answered> {
        let (contract, learned) = (self.contract, &self.known.learned);
        let tolerance = Tolerance::of(&Compare::default());
        let standard = Comparer { contract, learned, tolerance, distrusted: &[] };
        let is_example = |step: &Step| {
            let mut guides = contract.guides[step.callable].iter().zip(&step.args);
            guides.all(|(guide, arg)| guide.examples.contains(arg))
        };
        for nudge in [Nudge::Up, Nudge::Down] {
            if contract.whole.inexact.is_empty() || trial.steps.is_empty() {
                break;
            }
            let mut steps = trial.steps.clone();
            let args = steps.iter_mut().flat_map(|it| &mut it.args);
            args.for_each(|it| nudge.follow(it, &contract.whole));
            let nudged = self.run_nudged(nudge, 0, &steps)?;
            let is_changed = |at: usize, step: &Step| {
                nudged.get(at).is_some_and(|it| {
                    standard.judge(step.callable, &trial.answers[at], it).0 >= Agreement::Unsure
                        && !shows_the_nudge(it)
                        && !is_example(step)
                })
            };
            let mut steps = trial.steps.iter().enumerate();
            let end = steps.position(|(at, it)| is_changed(at, it) && !learned.can_leave_out(it));
            trial = trial.keeping(|at, it| end.is_none_or(|end| at < end) && !is_changed(at, it));
        }
        Ok(trial)
    }
}
