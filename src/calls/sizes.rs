//! What a reference takes for granted about the sizes of its arguments.
//!
//! A dot product that loops over `a` crashes when `b` is shorter, and works by luck when `b` is
//! longer. One that loops over `b` is just as right. So once the reference is seen to crash on one
//! side, no call from the other side is tried either.

use super::{Callable, Guide, Shape, Type, Value};

/// Every size in an [`Experiment`] starts as this, so that none is cut to nothing.
const FULL_LENGTH: usize = 3;
/// The most sizes that are looked at for one callable, since each pair of them needs experiments.
const MAX_SIZES: usize = 6;

/// The length of an argument, or of its first row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    parameter: usize,
    is_of_rows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assumption {
    /// All the rows of this parameter are equally long.
    Rectangular(usize),
    Equal(Size, Size),
}

/// Four lists of arguments that test one assumption. For "`a` is as long as `b`" the lengths are 3
/// and 3 in `full`, 2 and 2 in `smaller`, and 2 and 3, then 3 and 2, in `broken`. A crash on a
/// `broken` list shows the assumption, provided that the other two do not crash: shortness alone
/// was then not the cause.
pub struct Experiment {
    pub full: Vec<Value>,
    pub smaller: Vec<Value>,
    pub broken: [Vec<Value>; 2],
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::Text(text) => Some(text.chars().count()),
        Value::Items(_, items) => Some(items.len()),
        _ => None,
    }
}

/// Cuts a text or a collection to this length, or extends it by repeating its items.
fn resize(value: &mut Value, length: usize) {
    match value {
        Value::Text(text) => *text = text.chars().cycle().take(length).collect(),
        Value::Items(_, items) => *items = items.iter().cycle().take(length).cloned().collect(),
        _ => {}
    }
}

fn rows(value: &mut Value) -> &mut [Value] {
    if let Value::Items(_, rows) = value { rows } else { &mut [] }
}

impl Size {
    /// The sizes of a callable's arguments that neither a type nor the author has fixed.
    fn all(callable: &Callable, guides: &[Guide]) -> Vec<Size> {
        let is_free = |it: &Type| match it {
            Type::Items { shape, length, .. } => *shape != Shape::Set && length.is_none(),
            other => *other == Type::Text,
        };
        let mut sizes = Vec::new();
        for (parameter, (own, guide)) in callable.parameters.iter().zip(guides).enumerate() {
            let is_given = |it: &Type| *it == Type::Text && !guide.samples.is_empty();
            let has_length = callable.parameters.iter().any(|it| it.length_of.contains(&parameter));
            let is_fixed = has_length || guide.lengths.is_some() || is_given(&own.of_type);
            if is_free(&own.of_type) && !is_fixed {
                sizes.push(Size { parameter, is_of_rows: false });
            }
            if matches!(&own.of_type, Type::Items { item, .. } if is_free(item) && !is_given(item))
            {
                sizes.push(Size { parameter, is_of_rows: true });
            }
        }
        sizes.truncate(MAX_SIZES);
        sizes
    }

    fn of(self, args: &[Value]) -> Option<usize> {
        let value = &args[self.parameter];
        length(if self.is_of_rows { value.parts().first()? } else { value })
    }

    fn set(self, args: &mut [Value], length: usize) {
        match &mut args[self.parameter] {
            grid if self.is_of_rows => rows(grid).iter_mut().for_each(|row| resize(row, length)),
            value => resize(value, length),
        }
    }
}

impl Assumption {
    /// All that a callable might assume, unless one of its examples says otherwise.
    pub fn possible(callable: &Callable, guides: &[Guide], examples: &[Vec<Value>]) -> Vec<Self> {
        let sizes = Size::all(callable, guides);
        let grids = sizes.iter().filter(|it| it.is_of_rows);
        let pairs = (0..sizes.len()).flat_map(|a| (a + 1..sizes.len()).map(move |b| (a, b)));
        let all = (grids.map(|it| Assumption::Rectangular(it.parameter)))
            .chain(pairs.map(|(a, b)| Assumption::Equal(sizes[a], sizes[b])));
        all.filter(|it| examples.iter().all(|args| it.holds(args))).collect()
    }

    pub fn holds(self, args: &[Value]) -> bool {
        match self {
            Assumption::Rectangular(at) => {
                args[at].parts().windows(2).all(|rows| length(rows[0]) == length(rows[1]))
            }
            Assumption::Equal(a, b) => a.of(args).zip(b.of(args)).is_none_or(|(a, b)| a == b),
        }
    }

    /// Shortens the arguments so that the assumption holds.
    pub fn impose(self, args: &mut [Value]) {
        let (a, b) = match self {
            Assumption::Rectangular(parameter) => {
                let width = Size { parameter, is_of_rows: true };
                (width, width)
            }
            Assumption::Equal(a, b) => (a, b),
        };
        if let Some((first, second)) = a.of(args).zip(b.of(args)) {
            [a, b].into_iter().for_each(|it| it.set(args, first.min(second)));
        }
    }

    /// `None` if one of the arguments is empty.
    pub fn experiment(
        self,
        callable: &Callable,
        guides: &[Guide],
        args: &[Value],
    ) -> Option<Experiment> {
        let sizes = Size::all(callable, guides);
        let with = |args: &[Value], sizes: &[Size], length: usize| {
            let mut args = args.to_vec();
            sizes.iter().for_each(|it| it.set(&mut args, length));
            args
        };
        let full = with(args, &sizes, FULL_LENGTH);
        let cut = |sizes: &[Size]| with(&full, sizes, FULL_LENGTH - 1);
        let (smaller, broken) = match self {
            Assumption::Equal(a, b) => (cut(&[a, b]), [cut(&[a]), cut(&[b])]),
            Assumption::Rectangular(at) => {
                let mut ragged = [full.clone(), full.clone()];
                resize(rows(&mut ragged[0][at]).first_mut()?, FULL_LENGTH - 1);
                resize(rows(&mut ragged[1][at]).last_mut()?, FULL_LENGTH - 1);
                (cut(&sizes), ragged)
            }
        };
        let is_full = sizes.iter().all(|it| it.of(&full) == Some(FULL_LENGTH)) && self.holds(&full);
        is_full.then_some(Experiment { full, smaller, broken })
    }

    pub fn describe(self, callable: &Callable) -> String {
        let name = |at: usize| format!("`{}`", callable.parameters[at].name);
        let size = |it: Size| match it.is_of_rows {
            true => format!("each row of {}", name(it.parameter)),
            false => name(it.parameter),
        };
        match self {
            Assumption::Rectangular(at) => format!("the rows of {} are equally long", name(at)),
            Assumption::Equal(a, b) => format!("{} is as long as {}", size(a), size(b)),
        }
    }
}
