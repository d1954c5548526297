//! Whether a student's answer to a call is the reference's.

use super::{Answer, Contract, Learned, Outcome, Role, Shape, Thrown, Value};
use crate::judge::compare::Compare;

/// Nearly every exception extends one of these, so being a subclass of one proves little.
const ROOT_EXCEPTIONS: [&str; 4] = ["Exception", "RuntimeException", "Throwable", "exception"];
/// What a language throws by itself at a bug, such as a bad index.
const ACCIDENTS: &str = "NullPointerException ArrayIndexOutOfBoundsException ClassCastException \
    StringIndexOutOfBoundsException IndexOutOfBoundsException ArithmeticException StackOverflowError \
    TypeError NameError UnboundLocalError AttributeError KeyError IndexError ZeroDivisionError \
    RecursionError";

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Same,
    /// The same values, in other words.
    Reworded,
    /// Only a person can say whether the words mean the same.
    Unsure,
    Wrong,
}

/// The part of an answer that is not the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// What it returned or threw, or how it ended.
    Outcome,
    /// An argument that the call changed, as an index into [`Outcome::Returned`], where 0 is the
    /// result.
    Argument(usize),
    Printed,
}

#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    absolute: f64,
    relative: f64,
}

impl Tolerance {
    pub fn of(compare: &Compare) -> Tolerance {
        match (compare.tolerance, compare.relative_tolerance) {
            (None, None) => Tolerance { absolute: 1e-9, relative: 1e-6 },
            (a, b) => Tolerance { absolute: a.unwrap_or(0.0), relative: b.unwrap_or(0.0) },
        }
    }
}

/// All that is needed to compare a student's answer with the reference's.
#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub contract: &'a Contract,
    pub learned: &'a Learned,
    pub tolerance: Tolerance,
    /// The student's getters that are known to be wrong. They are ignored when objects are
    /// compared.
    pub distrusted: &'a [usize],
}

impl Comparer<'_> {
    pub fn judge(
        self,
        callable: usize,
        expected: &Answer,
        got: &Answer,
    ) -> (Agreement, Difference) {
        let (wanted, given) = match (&expected.outcome, &got.outcome) {
            (Outcome::Returned(wanted), Outcome::Returned(given))
                if wanted.len() == given.len() =>
            {
                (wanted, given)
            }
            (Outcome::Threw(wanted), Outcome::Threw(given)) if is_same_exception(wanted, given) => {
                return (Agreement::Same, Difference::Outcome);
            }
            _ => return (Agreement::Wrong, Difference::Outcome),
        };
        let result = (self.result(callable, &wanted[0], &given[0]), Difference::Outcome);
        let arguments = (1..wanted.len())
            .map(|at| (as_agreement(self.same(&wanted[at], &given[at])), Difference::Argument(at)));
        let printed = self.contract.interface.callables[callable].prints.then(|| {
            let phrasing = &self.learned.phrasing[callable];
            (phrasing.judge_printed(&expected.printed, &got.printed), Difference::Printed)
        });
        arguments.chain(printed).fold(result, |worst, it| if it.0 > worst.0 { it } else { worst })
    }

    fn result(self, callable: usize, wanted: &Value, given: &Value) -> Agreement {
        match (wanted, given) {
            // Only success or refusal is compared here. Later calls test the object itself.
            (Value::Variant(wanted, _), Value::Variant(given, _))
                if self.contract.interface.callables[callable].role == Role::Constructor =>
            {
                as_agreement(wanted == given)
            }
            (Value::Text(wanted), Value::Text(given))
                if self.contract.interface.callables[callable].describes =>
            {
                self.learned.phrasing[callable].judge(wanted, given)
            }
            (Value::Int(wanted), Value::Int(given))
                if self.contract.interface.callables[callable].orders =>
            {
                as_agreement(wanted.signum() == given.signum())
            }
            _ => as_agreement(self.same(wanted, given)),
        }
    }

    fn same(self, wanted: &Value, given: &Value) -> bool {
        match (wanted, given) {
            (Value::Int(wanted), Value::Int(given)) => wanted == given,
            // In Python and C, 1 is true.
            (Value::Bool(truth), Value::Int(number)) | (Value::Int(number), Value::Bool(truth)) => {
                i128::from(*truth) == *number
            }
            (Value::Int(wanted), Value::Decimal(given)) => *wanted as f64 == *given,
            (Value::Decimal(wanted), given) => given.number().is_some_and(|given| {
                let Tolerance { absolute, relative } = self.tolerance;
                (wanted - given).abs() <= absolute.max(relative * wanted.abs())
            }),
            (Value::Items(Shape::Set, wanted), Value::Items(Shape::Set, given)) => {
                has_same_items(wanted, given, |a, b| self.same(a, b))
            }
            (Value::Items(shape, wanted), Value::Items(other, given)) => {
                (shape, wanted.len()) == (other, given.len())
                    && wanted.iter().zip(given).all(|(a, b)| self.same(a, b))
            }
            (Value::Map(wanted), Value::Map(given)) => {
                has_same_items(wanted, given, |a, b| self.same(&a.0, &b.0) && self.same(&a.1, &b.1))
            }
            // An error's message is no more compared than an exception's.
            (Value::Variant(name, wanted), Value::Variant(other, given)) => {
                let is_message = name == "Err" && matches!(**wanted, Value::Text(_));
                name == other && (is_message || self.same(wanted, given))
            }
            (Value::Record(_, wanted), Value::Record(_, given)) => {
                wanted.iter().all(|(name, wanted)| self.same_field(name, wanted, given))
            }
            _ => wanted == given,
        }
    }

    /// A struct's field has its own name. An object's "field" is a getter's result, and is named by
    /// that getter's index.
    fn same_field(self, name: &str, wanted: &Value, given: &[(String, Value)]) -> bool {
        let given = given.iter().find(|(other, _)| other == name).map(|(_, value)| value);
        match name.parse::<usize>().ok().filter(|it| *it < self.learned.is_pure.len()) {
            Some(getter)
                if self.distrusted.contains(&getter) || matches!(wanted, Value::Other(_)) =>
            {
                true
            }
            Some(getter) => {
                given.is_some_and(|it| self.result(getter, wanted, it) != Agreement::Wrong)
            }
            None => given.is_some_and(|given| self.same(wanted, given)),
        }
    }
}

fn as_agreement(is_same: bool) -> Agreement {
    if is_same { Agreement::Same } else { Agreement::Wrong }
}

/// Whether the two hold the same items, in any order.
fn has_same_items<T>(wanted: &[T], given: &[T], is_same: impl Fn(&T, &T) -> bool) -> bool {
    let mut left: Vec<&T> = given.iter().rev().collect();
    wanted.len() == given.len()
        && wanted.iter().all(|it| {
            left.iter().rposition(|other| is_same(it, other)).map(|at| left.remove(at)).is_some()
        })
}

/// A subclass will do, as it would for a `catch`. But where the reference throws a root exception,
/// an accidental one does not count, or a crash would pass for a refusal.
fn is_same_exception(wanted: &Thrown, given: &Thrown) -> bool {
    let (wanted, own) = (&wanted.types[0], &given.types[0]);
    let is_accident =
        ROOT_EXCEPTIONS.contains(&&**wanted) && ACCIDENTS.split_whitespace().any(|it| it == own);
    given.types.contains(wanted) && !is_accident
}
