//! Makes arguments. They are small and repeat often, since most faults need a tie, a duplicate or
//! an empty list. The reference's constants and their neighbours are among them.

mod text;

use std::ops::RangeInclusive;

use super::{FUNCTIONS, Guide, Shape, Type, Value, shape};
use crate::judge::Dice;

/// No way of solving a first-year task is too slow for whole numbers up to this.
pub const MAX_FAST_INT: i128 = 20;
/// No way of solving a first-year task is too slow for a text or a collection of up to this length.
pub const MAX_FAST_LENGTH: usize = 16;
/// The bound on random integers. Those made from the reference's constants or the examples may be
/// larger.
const MAX_DRAWN_INT: usize = 20_000;
const MAX_RECENT_VALUES: usize = 24;
const MAX_FOCUSED_TEXTS: usize = 3;
/// The longest that a constant can make a text or a collection.
const MAX_NAMED_LENGTH: usize = 32;

/// Draws random arguments, and remembers recent ones so that it can repeat them.
pub struct Drawer {
    pub dice: Dice,
    pub constants: Vec<Value>,
    /// What has been drawn lately, to be drawn again.
    recent: Vec<Value>,
    /// The length of the last collection, since two often need the same.
    last_length: Option<usize>,
    /// The last collection that was a whole argument, since two are often compared.
    last_collection: Option<Value>,
    /// See [`Drawer::focus`].
    focus: Option<Vec<Value>>,
    /// Collections have about this many items at most.
    pub size: usize,
    /// Recent numbers and texts are not repeated, so that items in the wrong order can be told
    /// apart.
    pub is_varied: bool,
    /// Texts are names, which must not be taken for numbers where they are printed.
    pub has_only_letters: bool,
    /// The integers that may be drawn.
    pub range: RangeInclusive<i128>,
    /// The slots and classes of the objects that can be passed, each class with all it extends.
    pub objects: Vec<(usize, Vec<String>)>,
}

/// A position inside a parameter, such as the keys of a map, with what the examples have there.
/// `depth` is 0 for the argument itself.
#[derive(Clone)]
struct Place<'a> {
    guide: &'a Guide,
    examples: Vec<&'a Value>,
    depth: usize,
}

/// Texts of digits are kept apart from other texts: given the example `("May", "15")`, a day is not
/// drawn for a month, nor a month for a day.
pub fn is_digits(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

impl<'a> Place<'a> {
    /// Takes every `step`th part of each example, starting at `first`.
    fn inside(&self, first: usize, step: usize) -> Place<'a> {
        let parts =
            self.examples.iter().flat_map(|it| it.parts().into_iter().skip(first).step_by(step));
        Place { guide: self.guide, examples: parts.collect(), depth: self.depth + 1 }
    }
}

impl Drawer {
    pub fn new(dice: Dice, constants: Vec<Value>) -> Drawer {
        let (recent, objects, range) = (Vec::new(), Vec::new(), i128::MIN..=i128::MAX);
        Drawer {
            dice,
            constants,
            recent,
            last_length: None,
            last_collection: None,
            focus: None,
            size: 4,
            is_varied: false,
            has_only_letters: false,
            range,
            objects,
        }
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.dice.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.dice.pick(items))
    }

    pub fn forget(&mut self) {
        self.recent.clear();
        (self.last_length, self.last_collection) = (None, None);
    }

    /// From now on, most texts are one of a few, and most numbers come from a short range or from
    /// the reference's constants. Without such repeats a board would never be filled, nor a student
    /// in a grade book given a second mark. The seed chooses the numbers, so that a choice that led
    /// to a rare answer can be made again.
    pub fn focus(&mut self, seed: u64) {
        let named = self.constants.iter().filter_map(Value::number).map(|it| it as i128);
        let mut named: Vec<i128> =
            named.filter(|it| (2..MAX_DRAWN_INT as i128).contains(it)).collect();
        let mut dice = Dice::new(seed);
        let numbers = if !named.is_empty() && dice.below(5) < 2 {
            let one = dice.pick(&named);
            [&named[..], &[one - 1, one + 1]].concat()
        } else {
            named.retain(|it| *it < 10);
            named.push(3);
            let (first, end) = (dice.pick(&[0, 0, 1]), dice.pick(&named));
            (first..end + dice.pick(&[0, 1])).collect()
        };
        self.focus = Some(numbers.into_iter().map(Value::Int).collect());
    }

    pub fn is_focused(&self) -> bool {
        self.focus.is_some()
    }

    pub fn remember(&mut self, value: &Value) {
        let is_wanted = value.text().is_some()
            && self.recent.len() < MAX_FOCUSED_TEXTS
            && !self.recent.contains(value);
        if self.is_focused() && !is_wanted {
            return;
        }
        if self.recent.len() == MAX_RECENT_VALUES {
            self.recent.remove(self.dice.below(MAX_RECENT_VALUES));
        }
        self.recent.push(value.clone());
    }

    /// `None` if it needs an object and there is none.
    pub fn argument(&mut self, of_type: &Type, guide: &Guide) -> Option<Value> {
        let place = Place { guide, examples: guide.examples.iter().collect(), depth: 0 };
        let value =
            self.vary_last_collection(of_type, guide).or_else(|| self.value(of_type, &place))?;
        if matches!(value, Value::Items(..)) {
            self.last_collection = Some(value.clone());
        }
        Some(value)
    }

    /// Now and then a variation of the last collection, unless the author's `values` or examples
    /// restrict the parameter.
    fn vary_last_collection(&mut self, of_type: &Type, guide: &Guide) -> Option<Value> {
        let has_own_texts = !guide.examples.is_empty() && of_type.any(&|it| *it == Type::Text);
        let is_free = guide.samples.is_empty() && guide.lengths.is_none() && !has_own_texts;
        let Some(Value::Items(shape, items)) = self.last_collection.clone() else { return None };
        if !is_free || items.is_empty() || of_type.has_object() || !self.chance(25) {
            return None;
        }
        let mut items = self.variation(items);
        if shape == Shape::Set {
            items.sort_by(Value::order);
            items.dedup();
        }
        let has_handle = |it: &Value| it.all().iter().any(|it| matches!(it, Value::Handle(_)));
        Some(Value::Items(shape, items)).filter(|it| shape::fits(it, of_type) && !has_handle(it))
    }

    /// The items in another order, or a slice of them, and then perhaps with one added, removed or
    /// changed. That gives anagrams, rotations and substrings, and near misses of each. `items`
    /// must not be empty, and the result never is.
    fn variation<T: Clone + PartialEq>(&mut self, mut items: Vec<T>) -> Vec<T> {
        let [a, b] = [(); 2].map(|()| self.dice.below(items.len()));
        match self.dice.below(7) {
            0 | 1 => self.dice.shuffle(&mut items),
            2 => items.reverse(),
            3 => items.rotate_left(a),
            4 => items = items[a.min(b)..=a.max(b)].into(),
            _ => {}
        }
        let at = self.dice.below(items.len());
        let others: Vec<T> = items.iter().filter(|it| **it != items[at]).cloned().collect();
        let other = self.pick(&others).unwrap_or_else(|| items[at].clone());
        match self.dice.below(7) {
            0 => items.insert(at, other),
            1 | 2 => items[at] = other,
            3 if items.len() > 1 => drop(items.remove(at)),
            _ => {}
        }
        items
    }

    /// Now and then a length that is one of the reference's constants, or is off it by one.
    fn named_length(&mut self, place: &Place) -> Option<usize> {
        let lengths = self.constants.iter().filter_map(Value::number).map(|it| it as usize);
        let lengths: Vec<usize> = lengths.filter(|it| (3..MAX_NAMED_LENGTH).contains(it)).collect();
        let length = self.pick(&lengths).filter(|_| place.depth == 0 && self.chance(15))?;
        Some(length + self.dice.pick(&[0, 1, 1, 2]) - 1)
    }

    fn value(&mut self, of_type: &Type, place: &Place) -> Option<Value> {
        Some(match of_type {
            Type::Nothing | Type::Unknown(_) => Value::Null,
            Type::Bool => Value::Bool(self.chance(50)),
            Type::Char | Type::Int { .. } | Type::Decimal { .. } | Type::Text => {
                let value = self.scalar(of_type, place);
                self.remember(&value);
                value
            }
            Type::Items { shape, item, length } => self.items(*shape, item, *length, place)?,
            Type::Tuple(types) => Value::Items(Shape::Tuple, self.fields(types.iter(), place)?),
            Type::Record(name, fields) => {
                let values = self.fields(fields.iter().map(|(_, of_type)| of_type), place)?;
                let names = fields.iter().map(|(name, _)| name.clone());
                Value::Record(name.clone(), names.zip(values).collect())
            }
            Type::Map(key, held) => {
                let (mut entries, places) = (Vec::new(), [0, 1].map(|at| place.inside(at, 2)));
                for _ in 0..self.count(place) {
                    let entry = (self.value(key, &places[0])?, self.value(held, &places[1])?);
                    entries.retain(|(other, _)| *other != entry.0);
                    entries.push(entry);
                }
                Value::Map(entries)
            }
            Type::Option(_) if self.chance(25) => Value::variant("None", Value::Null),
            Type::Option(item) => Value::variant("Some", self.value(item, &place.inside(0, 1))?),
            Type::Result(_, error) if self.chance(25) => {
                Value::variant("Err", self.value(error, &place.inside(0, 1))?)
            }
            Type::Result(item, _) => Value::variant("Ok", self.value(item, &place.inside(0, 1))?),
            Type::Enum(_, names) => Value::variant(&self.pick(names)?, Value::Null),
            Type::Object(class) => {
                let fitting = self.objects.iter().filter(|(_, lineage)| lineage.contains(class));
                Value::Handle(self.pick(&fitting.map(|(slot, _)| *slot).collect::<Vec<_>>())?)
            }
            Type::Function(..) => {
                let fitting = FUNCTIONS.iter().filter(|it| it.fits(of_type)).map(|it| it.body);
                Value::Function(self.pick(&fitting.collect::<Vec<_>>())?.into())
            }
            Type::Either(choices) => {
                let choice = if self.chance(50) {
                    &choices[0]
                } else {
                    self.pick(&Vec::from_iter(choices))?
                };
                let mut place = place.clone();
                place.examples.retain(|it| shape::fits(it, choice));
                self.value(choice, &place)?
            }
        })
    }

    fn fields<'t>(
        &mut self,
        types: impl Iterator<Item = &'t Type>,
        place: &Place,
    ) -> Option<Vec<Value>> {
        types.enumerate().map(|(at, it)| self.value(it, &place.inside(at, usize::MAX))).collect()
    }

    fn count(&mut self, place: &Place) -> usize {
        let count = match (place.guide.lengths.filter(|_| place.depth == 0), self.last_length) {
            (Some((least, most)), _) => {
                let span = if self.chance(80) { self.size } else { most };
                least + self.dice.below(span.min(most - least) + 1)
            }
            (None, Some(length)) if place.depth == 0 && self.chance(50) => length,
            (None, _) if place.depth > 0 => self.dice.below(self.size.min(4) + 1),
            (None, _) => self.named_length(place).unwrap_or_else(|| {
                self.dice.below(self.size + 1).max(self.dice.below(self.size + 1))
            }),
        };
        self.last_length = Some(count);
        count
    }

    fn items(
        &mut self,
        shape: Shape,
        item: &Type,
        length: Option<usize>,
        place: &Place,
    ) -> Option<Value> {
        let (mut count, mut item) = (length.unwrap_or_else(|| self.count(place)), item.clone());
        // Most lists of lists are grids, and many grids are square.
        if let Type::Items { length: width @ None, .. } = &mut item {
            count = if length.or(place.guide.lengths.map(|it| it.0)).is_some() {
                count
            } else {
                count.min(5)
            };
            let drawn = if self.chance(35) { count } else { 1 + self.dice.below(4) };
            *width = self.chance(80).then_some(drawn);
        }
        let was_varied = self.is_varied;
        self.is_varied |= self.chance(30);
        let (inner, mut items) = (place.inside(0, 1), Vec::new());
        for _ in 0..count {
            items.extend(self.value(&item, &inner));
        }
        self.is_varied = was_varied;
        // An item that needs an object is left out if there is none.
        let count = items.len();
        match self.dice.below(20) {
            0..5 => items.sort_by(Value::order),
            5 => items.sort_by(|a, b| b.order(a)),
            6 => (0..count / 2).for_each(|at| items[count - 1 - at] = items[at].clone()),
            _ => {}
        }
        if shape == Shape::Set {
            items.sort_by(Value::order);
            items.dedup();
        }
        Some(Value::Items(shape, items))
    }

    fn scalar(&mut self, of_type: &Type, place: &Place) -> Value {
        let samples = place.guide.samples.iter().filter(|it| shape::fits(it, of_type));
        let samples: Vec<&Value> = samples.collect();
        let is_digits = |it: &Value| it.text().is_some_and(is_digits);
        let is_like = |it: &&Value| match place.examples.first() {
            _ if !samples.is_empty() => samples.contains(it),
            Some(example) => shape::fits(it, of_type) && is_digits(it) == is_digits(example),
            None => shape::fits(it, of_type),
        };
        let percent = if self.is_focused() { 90 } else { [40, 25][place.depth.min(1)] };
        let is_again = !self.is_varied && self.chance(percent);
        let recent = self.recent.iter().chain(self.focus.iter().flatten());
        let recent: Vec<Value> = recent.filter(|it| is_again && is_like(it)).cloned().collect();
        let value = match (self.pick(&recent), self.pick(&samples), of_type) {
            (None, Some(sample), _) => return sample.clone(),
            (Some(recent), Some(_), _) => return recent,
            (Some(recent), ..) => recent,
            (.., Type::Char) => Value::Char(self.letter(place)),
            (.., Type::Text) => Value::Text(self.text(place)),
            (.., Type::Decimal { .. }) => Value::Decimal(self.decimal(place)),
            _ => Value::Int(self.whole(place)),
        };
        match (value, of_type) {
            (Value::Int(number), Type::Decimal { .. }) => Value::Decimal(number as f64),
            (Value::Int(number), _) => {
                let is_within = |it: &i128| of_type.range().contains(it) && self.range.contains(it);
                let tried =
                    [number, number.abs(), number.abs() % MAX_FAST_INT, number.abs() % 6 + 1];
                Value::Int(tried.into_iter().find(is_within).unwrap_or(1))
            }
            (value, _) => value,
        }
    }

    /// One of the examples' numbers, or of the reference's.
    fn known_number(&mut self, place: &Place) -> Option<f64> {
        let of_examples: Vec<f64> = place.examples.iter().filter_map(|it| it.number()).collect();
        let constants: Vec<f64> = self.constants.iter().filter_map(Value::number).collect();
        let pool = if !of_examples.is_empty() && self.chance(50) { of_examples } else { constants };
        self.pick(&pool).filter(|number| number.abs() < 1e7)
    }

    fn whole(&mut self, place: &Place) -> i128 {
        let kind = if self.is_varied { 70 + self.dice.below(22) } else { self.dice.below(100) };
        let known = self.known_number(place).map(|number| number as i128);
        let mut below = |bound: usize| self.dice.below(bound) as i128;
        match (kind, known) {
            (0..25, Some(known)) => known + [0, 0, -1, 1][below(4) as usize],
            (25..29, Some(known)) => known * (1 + below(20)),
            (0..55, _) => below(7),
            (55..68, _) => -1 - below(6),
            (68..84, _) => 1 + below(MAX_FAST_INT as usize),
            (84..92, _) => 1 + below(if place.depth == 0 { 130 } else { 99 }),
            (92..96, _) => -below(130),
            _ => below(if place.depth == 0 { MAX_DRAWN_INT } else { 1000 }),
        }
    }

    /// A whole number or a known constant, plus some quarters. Quarters add up exactly in binary,
    /// so the order of a student's arithmetic does not change the result.
    fn decimal(&mut self, place: &Place) -> f64 {
        let quarters = self.dice.pick(&[0.0, 0.0, 0.25, 0.5, 0.75, -0.25]);
        match self.known_number(place) {
            Some(known) if self.chance(30) => known + quarters,
            _ => self.whole(place).clamp(-2000, 2000) as f64 + quarters,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_keep_the_kind_that_the_examples_give_their_place() {
        let date = |month: &str, day: &str| {
            Value::Items(Shape::Tuple, [month, day].map(|it| Value::Text(it.into())).into())
        };
        let guide = Guide { examples: vec![date("May", "15")], ..Guide::default() };
        let constants = ["17", "June"].map(|it| Value::Text(it.into()));
        let mut drawer = Drawer::new(Dice::new(1), constants.into());
        for _ in 0..500 {
            let drawn = drawer.argument(&Type::Tuple(vec![Type::Text; 2]), &guide).unwrap();
            let kinds: Vec<bool> =
                drawn.parts().iter().map(|it| it.text().is_some_and(is_digits)).collect();
            assert_eq!(kinds, [false, true], "{drawn}");
        }
    }

    #[test]
    fn a_list_is_shorter_for_each_item_that_needs_an_object_when_there_is_none() {
        let item = Type::Option(Type::Object("Card".into()).into());
        let list = Type::Items { shape: Shape::List, item: item.into(), length: Some(12) };
        let mut drawer = Drawer::new(Dice::new(1), Vec::new());
        for _ in 0..500 {
            let drawn = drawer.argument(&list, &Guide::default()).unwrap();
            assert!(drawn.parts().iter().all(|it| **it == Value::variant("None", Value::Null)));
        }
    }
}
