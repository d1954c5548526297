//! A generated input whose numbers can be set one at a time. It stays a legal input.

use std::ops::RangeInclusive;

use super::{Drawn, Generate, Input, number_text};

#[derive(Clone)]
pub struct Draft<'a> {
    spec: &'a Generate,
    drawn: Drawn,
}

/// One number of a draft. `steps` is its value and `range` its bounds, both in units of its last
/// decimal: with 2 decimals, 1.25 is 125 steps.
#[derive(Clone)]
pub struct Place<'a> {
    /// The name of its value in `[generate]`.
    pub name: &'a str,
    pub range: RangeInclusive<i64>,
    pub decimals: u8,
    pub steps: i64,
}

impl Place<'_> {
    pub fn steps_of(&self, number: f64) -> i64 {
        (number * 10f64.powi(self.decimals.into())).round() as i64
    }

    pub fn number(&self, steps: i64) -> f64 {
        steps as f64 / 10f64.powi(self.decimals.into())
    }
}

impl<'a> Input<'a> {
    pub fn draft(&self) -> Draft<'a> {
        Draft { spec: self.spec, drawn: self.tree.current() }
    }
}

impl<'a> Draft<'a> {
    pub fn lines(&self) -> Vec<String> {
        self.spec.lines(&self.drawn)
    }

    pub fn places(&self) -> Vec<Place<'a>> {
        let mut places = Vec::new();
        visit_numbers(self.spec, "", &mut self.drawn.clone(), &mut |place, _| places.push(place));
        places
    }

    /// A copy with some numbers changed. `steps` is given each place and its index among
    /// [`Draft::places`]. A number stays as it is if the answer is `None` or out of its range.
    pub fn with(&self, steps: impl Fn(usize, &Place) -> Option<i64>) -> Draft<'a> {
        let (mut draft, mut index) = (self.clone(), 0);
        visit_numbers(self.spec, "", &mut draft.drawn, &mut |place, drawn| {
            if let Some(steps) = steps(index, &place).filter(|it| place.range.contains(it)) {
                *drawn = number_text(steps, place.decimals);
            }
            index += 1;
        });
        draft
    }
}

fn visit_numbers<'a>(
    spec: &'a Generate,
    name: &str,
    drawn: &mut Drawn,
    see: &mut dyn FnMut(Place<'a>, &mut Drawn),
) {
    match drawn {
        Drawn::Template(values) => {
            values.iter_mut().for_each(|(name, it)| visit_numbers(spec, name, it, see))
        }
        Drawn::List(items) => items.iter_mut().for_each(|it| visit_numbers(spec, name, it, see)),
        Drawn::Choice(_, values) => visit_numbers(spec, name, values, see),
        Drawn::Text(text) => {
            let Some((name, value)) = spec.values.get_key_value(name) else { return };
            let (Some(min), Some(max), Ok(number)) = (value.min, value.max, text.parse()) else {
                return;
            };
            let unit = Place { name, range: 0..=0, decimals: value.decimals, steps: 0 };
            let (range, steps) = (unit.steps_of(min)..=unit.steps_of(max), unit.steps_of(number));
            see(Place { range, steps, ..unit }, drawn);
        }
    }
}
