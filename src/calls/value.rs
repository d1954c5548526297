//! What calls take and give, and the notation in which drivers read and write it.
//!
//! A value is words between spaces. Each starts with a letter for its kind, and a collection's
//! length comes before its items: `[(1, "a b")]` is `l1 u2 i1 sa%20b`.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

/// Deeper than any driver writes, and shallow enough for our own stack.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i128),
    Decimal(f64),
    Char(char),
    Text(String),
    Items(Shape, Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// An enum's constant, with `Null`; or `Some`, `None`, `Ok` or `Err`, with what it holds.
    Variant(String, Box<Value>),
    /// A struct's fields, or what an object's getters return, after the name of its type.
    Record(String, Vec<(String, Value)>),
    /// The object that an earlier step put in this slot.
    Handle(usize),
    /// The body of one of [`super::FUNCTIONS`].
    Function(String),
    /// Anything else that came back, as the driver describes it.
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Array,
    List,
    Tuple,
    Set,
}

const SHAPES: [(Shape, &str); 4] =
    [(Shape::Array, "a"), (Shape::List, "l"), (Shape::Tuple, "u"), (Shape::Set, "e")];

impl Value {
    pub fn variant(name: &str, held: Value) -> Value {
        Value::Variant(name.into(), held.into())
    }

    /// The values that stand directly inside it.
    pub fn parts(&self) -> Vec<&Value> {
        match self {
            Value::Items(_, items) => items.iter().collect(),
            Value::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Value::Variant(_, held) if **held != Value::Null => vec![held],
            Value::Record(_, fields) => fields.iter().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    /// Itself and all that is inside it.
    pub fn all(&self) -> Vec<&Value> {
        let mut all = vec![self];
        for next in 0.. {
            let Some(value) = all.get(next) else { break };
            all.extend(value.parts());
        }
        all
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Value::Items(_, items) => items.iter_mut().collect(),
            Value::Map(entries) => {
                entries.iter_mut().flat_map(|(key, value)| [key, value]).collect()
            }
            Value::Variant(_, held) => vec![held],
            Value::Record(_, fields) => fields.iter_mut().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    /// Takes these fields out of every record in it.
    pub fn drop_fields(&mut self, is_dropped: &impl Fn(&str) -> bool) {
        if let Value::Record(_, fields) = self {
            fields.retain(|(name, _)| !is_dropped(name));
        }
        self.parts_mut().into_iter().for_each(|part| part.drop_fields(is_dropped));
    }

    /// Changes the sign of every number in it.
    pub fn negate(&mut self) {
        match self {
            Value::Int(number) => *number = -*number,
            Value::Decimal(number) => *number = 0.0 - *number,
            _ => self.parts_mut().into_iter().for_each(Value::negate),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Value::Int(number) => Some(number as f64),
            Value::Decimal(number) => Some(number),
            _ => None,
        }
    }

    /// A score for how hard the value is to read. Of two failures, the one with the smaller score
    /// is shown.
    pub fn size(&self) -> u64 {
        let own = match self {
            // "a" reads more easily than "" or "-".
            Value::Text(text) if text.is_empty() => 6,
            Value::Text(text) => {
                text.chars().map(|it| "abc".find(it).map_or(7, |at| at as u64 + 3)).sum()
            }
            _ => self.number().map_or(0, |number| {
                let digits = (number.abs() + 1.0).log2().ceil() as u64;
                digits + u64::from(number < 0.0) + 2 * u64::from(number.fract() != 0.0)
            }),
        };
        own + self.parts().iter().map(|part| 8 + part.size()).sum::<u64>()
    }

    /// An order for sorting values of one type.
    pub fn order(&self, other: &Value) -> std::cmp::Ordering {
        match (self, other, self.number().zip(other.number())) {
            (_, _, Some((a, b))) => a.total_cmp(&b),
            (Value::Text(a), Value::Text(b), _) => a.cmp(b),
            (Value::Char(a), Value::Char(b), _) => a.cmp(b),
            _ => {
                let parts = self.parts().into_iter().zip(other.parts());
                let first = parts.map(|(a, b)| a.order(b)).find(|order| order.is_ne());
                first.unwrap_or_else(|| self.to_string().cmp(&other.to_string()))
            }
        }
    }

    pub fn read<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Value> {
        read(words, 0)
    }
}

fn read<'a>(words: &mut impl Iterator<Item = &'a str>, depth: usize) -> Option<Value> {
    let (kind, rest) = words.next().filter(|_| depth < MAX_DEPTH)?.split_at_checked(1)?;
    let mut next = || read(words, depth + 1);
    let count = || rest.parse::<usize>().ok().map(|count| 0..count);
    let name = |value| if let Value::Text(name) = value { Some(name) } else { None };
    Some(match kind {
        "n" => Value::Null,
        "t" | "f" => Value::Bool(kind == "t"),
        "i" => Value::Int(rest.parse().ok()?),
        "d" => Value::Decimal(rest.parse().ok()?),
        "c" => Value::Char(char::from_u32(rest.parse().ok()?).unwrap_or('\u{fffd}')),
        "s" => Value::Text(unescape(rest)?),
        "m" => Value::Map(count()?.map(|_| next().zip(next())).collect::<Option<_>>()?),
        "v" => Value::Variant(unescape(rest)?, next()?.into()),
        "r" => {
            let of_type = name(next()?)?;
            let fields = count()?.map(|_| name(next()?).zip(next()));
            Value::Record(of_type, fields.collect::<Option<_>>()?)
        }
        "o" => Value::Handle(rest.parse().ok()?),
        "k" => Value::Function(unescape(rest)?),
        "x" => Value::Other(unescape(rest)?),
        _ => {
            let (shape, _) = SHAPES.iter().find(|(_, letter)| *letter == kind)?;
            Value::Items(*shape, count()?.map(|_| next()).collect::<Option<_>>()?)
        }
    })
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("n"),
            Value::Bool(truth) => f.write_str(if *truth { "t" } else { "f" }),
            Value::Int(number) => write!(f, "i{number}"),
            Value::Decimal(number) => write!(f, "d{number:?}"),
            Value::Char(letter) => write!(f, "c{}", u32::from(*letter)),
            Value::Text(text) => write!(f, "s{}", Escaped(text)),
            Value::Items(shape, items) => {
                write!(f, "{}{}", shape.letter(), items.len())?;
                items.iter().try_for_each(|item| write!(f, " {item}"))
            }
            Value::Map(entries) => {
                write!(f, "m{}", entries.len())?;
                entries.iter().try_for_each(|(key, value)| write!(f, " {key} {value}"))
            }
            Value::Variant(name, held) => write!(f, "v{} {held}", Escaped(name)),
            Value::Record(name, fields) => {
                write!(f, "r{} s{}", fields.len(), Escaped(name))?;
                fields.iter().try_for_each(|(name, value)| write!(f, " s{} {value}", Escaped(name)))
            }
            Value::Handle(slot) => write!(f, "o{slot}"),
            Value::Function(body) => write!(f, "k{}", Escaped(body)),
            Value::Other(text) => write!(f, "x{}", Escaped(text)),
        }
    }
}

impl Shape {
    pub fn letter(self) -> &'static str {
        SHAPES[self as usize].1
    }
}

/// Each byte but a letter or a digit is `%` and two hexadecimal digits.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.bytes().try_for_each(|byte| match byte.is_ascii_alphanumeric() {
            true => f.write_char(byte.into()),
            false => write!(f, "%{byte:02x}"),
        })
    }
}

fn unescape(word: &str) -> Option<String> {
    let mut pieces = word.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notation_of_stored_calls_keeps_its_meaning() {
        let written = "l4 u2 i-1 sa%20%c3%a7 m1 c97 d0.25 vSome t r1 sPoint sx o3";
        let value = Value::read(&mut written.split(' ')).unwrap();
        let pair = vec![Value::Int(-1), Value::Text("a ç".into())];
        assert_eq!(value.parts()[0], &Value::Items(Shape::Tuple, pair));
        assert_eq!(value.to_string(), written);
    }

    #[test]
    fn damaged_or_endless_notation_is_refused() {
        for written in ["", "l2 i1", "s%4", "l99999999999 n", "é", &"l1 ".repeat(100_000)] {
            assert_eq!(Value::read(&mut written.split(' ')), None);
        }
    }
}
