//! Corner cases: calls that chance would seldom make, such as 29 February 1900, or the sides of a
//! right triangle. The reference answers thousands of calls, and students get the few that stand
//! out.

use std::collections::{BTreeMap, BTreeSet};

use super::draw::is_digits;
use super::{Contract, Learned, Role, Step, Type, Value, shape, shrink};
use crate::judge::Dice;

/// A callable with at most this many different answers is taken to classify its arguments, as
/// `isLeapYear` does. Each of its answers is then a kind of its own.
pub const MAX_CATEGORIES: usize = 8;
/// The most values that each parameter takes in a sweep, for a callable with 1 to 5 parameters.
const MAX_AXIS_LENGTHS: [usize; 5] = [2000, 90, 20, 9, 6];
const MAX_CONSTANT: f64 = 1e7;

/// A grid of calls, with an axis for each parameter. A point is the index of one combination of
/// values.
///
/// Take `daysIn(month, year)`. Along the year's axis, the answers never change for eleven months,
/// so those lines share a pattern. February's line has a rarer pattern, and so is ranked before
/// them. From each line in turn are taken the values that the reference names, such as the year
/// 400, and the neighbours between which the answer changes, such as the years 3 and 4.
pub struct Sweep {
    /// Each parameter's values, sorted, each with whether it came from [`named`].
    axes: Vec<Vec<(Value, bool)>>,
}

/// The points at which one parameter takes each of its values while the others stay.
type Line = Vec<usize>;
/// How the kind of answer varies along a line: for each point, the first position on the line with
/// the same kind. The answers 28, 28, 29, 28 give 0, 0, 2, 0. A point outside the task gives
/// `None`.
type Pattern = Vec<Option<usize>>;

/// A call, followed by a call of each of `methods` on the object that it makes.
pub fn observed(callable: usize, args: Vec<Value>, methods: &[usize], slot: usize) -> Vec<Step> {
    let ask = |&callable: &usize| Step { callable, slot: None, args: vec![Value::Handle(slot)] };
    let call = Step { callable, slot: (!methods.is_empty()).then_some(slot), args };
    [call].into_iter().chain(methods.iter().map(ask)).collect()
}

/// The methods of a constructor's object that take no argument. A function has none.
pub fn observers(contract: &Contract, index: usize) -> Vec<usize> {
    let (interface, maker) = (&contract.interface, &contract.interface.callables[index]);
    let class = maker.makes().filter(|_| maker.role == Role::Constructor);
    let observes = |&it: &usize| {
        let method = &interface.callables[it];
        method.has_receiver()
            && method.arguments().is_empty()
            && class.is_some_and(|class| interface.applies_to(method, class))
    };
    (0..interface.callables.len()).filter(observes).collect()
}

/// The values to try for a parameter, the likeliest to matter first: the `known` constants and
/// examples, and each number's neighbours. `None` if the type cannot be swept.
fn named(of_type: &Type, known: &[Value]) -> Option<Vec<Value>> {
    let numbers = known.iter().filter_map(Value::number).chain([0.0, 1.0]);
    let numbers: Vec<f64> = numbers.filter(|it| it.abs() < MAX_CONSTANT).collect();
    let around = |step: f64| {
        [0.0, step, -step].into_iter().flat_map(|by| numbers.iter().map(move |it| it + by))
    };
    let given = || known.iter().filter(|it| shape::fits(it, of_type) && **it != Value::Null);
    Some(match of_type {
        Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Type::Enum(_, names) => names.iter().map(|it| Value::variant(it, Value::Null)).collect(),
        Type::Int { .. } => around(1.0).map(|it| Value::Int(it as i128)).collect(),
        Type::Decimal { .. } => around(0.25).map(Value::Decimal).collect(),
        Type::Char | Type::Text if given().next().is_some() => given().cloned().collect(),
        Type::Char => vec![Value::Char('a')],
        Type::Text => vec![Value::Text("a".into())],
        _ => return None,
    })
}

impl Sweep {
    /// `None` unless there are 1 to 5 parameters, and [`named`] has values for each. A dense sweep
    /// also has 0, 1, 2 and so on for each number, which only a callable with few answers is cheap
    /// enough for.
    pub fn of(
        contract: &Contract,
        learned: &Learned,
        index: usize,
        is_dense: bool,
    ) -> Option<Self> {
        let callable = &contract.interface.callables[index];
        let width = *MAX_AXIS_LENGTHS.get(callable.parameters.len().checked_sub(1)?)?;
        let (constants, mut axes) = (contract.whole.constants_of(callable), Vec::new());
        for (parameter, guide) in callable.parameters.iter().zip(&contract.guides[index]) {
            let of_type = &parameter.of_type;
            let known = [&constants[..], &guide.examples].concat();
            let counted = (0..width as i128).filter(|_| is_dense).filter_map(|it| match of_type {
                Type::Int { .. } => Some(Value::Int(it)),
                Type::Decimal { .. } => Some(Value::Decimal(it as f64)),
                _ => None,
            });
            let others = guide.samples.iter().cloned().chain(counted).map(|it| (it, false));
            let kind = |it: &Value| it.text().map(is_digits);
            let is_allowed = |value: &Value| {
                shape::fits(value, of_type)
                    && (guide.samples.is_empty() || guide.samples.contains(value))
                    && guide.examples.first().is_none_or(|it| kind(it) == kind(value))
                    && !matches!(value, Value::Int(it) if !learned.ranges[index].contains(it))
            };
            let mut seen = BTreeSet::new();
            let all = named(of_type, &known)?.into_iter().map(|it| (it, true)).chain(others);
            let all = all.filter(|(it, _)| is_allowed(it) && seen.insert(it.to_string()));
            let mut axis: Vec<(Value, bool)> = all.take(width).collect();
            axis.sort_by(|a, b| a.0.order(&b.0));
            axes.push(axis);
        }
        Some(Sweep { axes })
    }

    pub fn points(&self) -> std::ops::Range<usize> {
        0..self.axes.iter().map(Vec::len).product()
    }

    /// How far apart two points are that differ by one place on this axis.
    fn stride(&self, axis: usize) -> usize {
        self.axes[..axis].iter().map(Vec::len).product()
    }

    fn at(&self, point: usize, axis: usize) -> &(Value, bool) {
        &self.axes[axis][point / self.stride(axis) % self.axes[axis].len()]
    }

    pub fn args(&self, point: usize) -> Vec<Value> {
        (0..self.axes.len()).map(|axis| self.at(point, axis).0.clone()).collect()
    }

    /// Every line with its axis. One line of each pattern comes before a second of any, and rare
    /// patterns come before common ones.
    fn lines(&self, kinds: &[Option<u64>], dice: &mut Dice) -> Vec<(usize, Line)> {
        let mut alike: BTreeMap<(usize, Pattern), Vec<Line>> = BTreeMap::new();
        for axis in 0..self.axes.len() {
            let (stride, length) = (self.stride(axis), self.axes[axis].len());
            for first in self.points().filter(|it| (it / stride).is_multiple_of(length)) {
                let line: Line = (0..length).map(|at| first + at * stride).collect();
                let mut firsts = BTreeMap::new();
                let pattern = (line.iter().enumerate())
                    .map(|(at, &point)| Some(*firsts.entry(kinds[point]?).or_insert(at)));
                alike.entry((axis, pattern.collect())).or_default().push(line);
            }
        }
        let mut ranked = Vec::new();
        for ((axis, _), mut lines) in alike {
            dice.shuffle(&mut lines);
            let count = lines.len();
            ranked.extend(lines.into_iter().enumerate().map(|(at, it)| ((at, count), axis, it)));
        }
        dice.shuffle(&mut ranked);
        ranked.sort_by_key(|(rank, ..)| *rank);
        ranked.into_iter().map(|(_, axis, line)| (axis, line)).collect()
    }

    /// The arguments of up to `most` corner cases. `kinds` has the kind of each point's answer, or
    /// `None` if the call is outside the task.
    pub fn corners(&self, kinds: &[Option<u64>], most: usize, dice: &mut Dice) -> Vec<Vec<Value>> {
        let lines = self.lines(kinds, dice);
        let mut points = Vec::new();
        for (axis, line) in &lines {
            let changes = line.windows(2).filter(|it| kinds[it[0]] != kinds[it[1]]);
            let mut changes: Vec<&[usize]> = changes.collect();
            dice.shuffle(&mut changes);
            points.extend(line.iter().filter(|&&it| self.at(it, *axis).1));
            points.extend(changes.into_iter().take(most / 4).flatten());
        }
        let mut seen = BTreeSet::new();
        let points = points.into_iter().chain(self.points());
        let points = points.filter(|&it| kinds[it].is_some() && seen.insert(it));
        points.take(most).map(|it| self.args(it)).collect()
    }
}

/// The largest calls whose answers are of a rare kind, each with two that differ from it a little.
/// `kinds` is as for [`Sweep::corners`].
pub fn rare_calls(
    calls: &[Step],
    kinds: &[Option<u64>],
    most: usize,
    contract: &Contract,
    dice: &mut Dice,
) -> Vec<Vec<Value>> {
    let mut by_kind: BTreeMap<u64, Vec<&Step>> = BTreeMap::new();
    for (call, kind) in calls.iter().zip(kinds).filter_map(|(call, kind)| Some((call, (*kind)?))) {
        by_kind.entry(kind).or_default().push(call);
    }
    let inside: usize = by_kind.values().map(Vec::len).sum();
    by_kind.retain(|_, calls| calls.len() < inside / 3);
    let (share, mut found) = (most / 3 / by_kind.len().max(1), Vec::new());
    for mut calls in by_kind.into_values() {
        calls.sort_by_key(|it| std::cmp::Reverse(it.size()));
        for call in calls.into_iter().take(share) {
            let near = shrink::simpler(std::slice::from_ref(call), contract);
            let mut near: Vec<Step> = near.flatten().collect();
            dice.shuffle(&mut near);
            found.extend([call].into_iter().chain(near.iter().take(2)).map(|it| it.args.clone()));
        }
    }
    found
}
