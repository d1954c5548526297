//! The type that some values show, and whether a value is of a type.

use super::{Shape, Type, Value};

/// The type of an empty collection's items, until another example shows what they are.
fn open() -> Type {
    Type::Unknown(String::new())
}

pub fn of(value: &Value) -> Type {
    let common = |values: Vec<&Value>| values.into_iter().map(of).fold(open(), join);
    match value {
        Value::Null => Type::Nothing,
        Value::Bool(_) => Type::Bool,
        Value::Int(_) => Type::LONG,
        Value::Decimal(_) => Type::DOUBLE,
        Value::Char(_) | Value::Text(_) => Type::Text,
        Value::Items(shape, items) => match common(value.parts()) {
            Type::Either(_) if *shape == Shape::Tuple => {
                Type::Tuple(items.iter().map(of).collect())
            }
            item => Type::items(*shape, item),
        },
        Value::Map(entries) => {
            let (keys, values) = entries.iter().map(|(key, value)| (key, value)).unzip();
            Type::Map(common(keys).into(), common(values).into())
        }
        _ => open(),
    }
}

/// The narrowest type that holds both.
pub fn join(a: Type, b: Type) -> Type {
    let both = |a: Box<Type>, b: Box<Type>| Box::new(join(*a, *b));
    match (a, b) {
        (Type::Unknown(_), known) | (known, Type::Unknown(_)) => known,
        (a, b) if a == b => a,
        (Type::Int { .. }, Type::Decimal { .. }) | (Type::Decimal { .. }, Type::Int { .. }) => {
            Type::DOUBLE
        }
        (Type::Items { shape, item, .. }, Type::Items { shape: other, item: more, .. })
            if shape == other =>
        {
            Type::Items { shape, item: both(item, more), length: None }
        }
        (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
            Type::Tuple(a.into_iter().zip(b).map(|(a, b)| join(a, b)).collect())
        }
        (Type::Map(a, b), Type::Map(c, d)) => Type::Map(both(a, c), both(b, d)),
        (Type::Either(a), Type::Either(b)) => b.into_iter().fold(Type::Either(a), join),
        (Type::Either(mut choices), more) | (more, Type::Either(mut choices)) => {
            let joined = choices.iter().map(|it| join(it.clone(), more.clone())).enumerate();
            match { joined }.find(|(_, it)| !matches!(it, Type::Either(_))) {
                Some((at, joined)) => choices[at] = joined,
                None => choices.push(more),
            }
            Type::Either(choices)
        }
        (a, b) => Type::Either(vec![a, b]),
    }
}

/// Decides which tuples have a fixed length, as a point has. One inside a collection does if all
/// its examples are equally long. One that is a whole argument does if it has two or more examples,
/// and each is a pair.
pub fn with_fixed_tuples(of_type: Type, examples: &[&Value], is_inner: bool) -> Type {
    let inner = || examples.iter().flat_map(|it| it.parts()).collect::<Vec<_>>();
    match of_type {
        Type::Items { shape, item, .. } => {
            let length = examples.first().map_or(0, |it| it.parts().len());
            let is_fixed = shape == Shape::Tuple
                && (is_inner || (length == 2 && examples.len() > 1))
                && length > 1
                && examples.iter().all(|it| it.parts().len() == length);
            let item = with_fixed_tuples(*item, &inner(), true);
            if is_fixed { Type::Tuple(vec![item; length]) } else { Type::items(shape, item) }
        }
        Type::Map(key, value) => {
            let every_other = |from| inner().into_iter().skip(from).step_by(2).collect::<Vec<_>>();
            let fixed =
                |it: Box<Type>, from| with_fixed_tuples(*it, &every_other(from), true).into();
            Type::Map(fixed(key, 0), fixed(value, 1))
        }
        Type::Either(choices) => {
            let fixed = |choice: Type| {
                let own: Vec<_> = examples.iter().copied().filter(|it| fits(it, &choice)).collect();
                with_fixed_tuples(choice, &own, is_inner)
            };
            Type::Either(choices.into_iter().map(fixed).collect())
        }
        other => other,
    }
}

/// Whether a driver could pass the value for a parameter of this type.
pub fn fits(value: &Value, of_type: &Type) -> bool {
    let each = |types: Vec<&Type>| {
        let parts = value.parts();
        parts.len() == types.len() && parts.into_iter().zip(types).all(|(it, of)| fits(it, of))
    };
    match (value, of_type) {
        (_, Type::Either(choices)) => choices.iter().any(|choice| fits(value, choice)),
        (_, Type::Unknown(_)) | (Value::Null, _) => true,
        (Value::Int(number), Type::Int { .. }) => of_type.range().contains(number),
        (Value::Items(own, items), Type::Items { shape, item, length }) => {
            own == shape
                && length.is_none_or(|length| length == items.len())
                && items.iter().all(|it| fits(it, item))
        }
        (Value::Items(..), Type::Tuple(_)) | (Value::Record(..), Type::Record(..)) => {
            each(of_type.parts())
        }
        (Value::Map(entries), Type::Map(key, held)) => {
            entries.iter().all(|entry| fits(&entry.0, key) && fits(&entry.1, held))
        }
        (Value::Variant(name, _), Type::Enum(_, names)) => names.contains(name),
        (Value::Variant(_, held), Type::Option(item)) => fits(held, item),
        (Value::Variant(name, held), Type::Result(ok, error)) => {
            fits(held, if name == "Ok" { ok } else { error })
        }
        (Value::Function(body), Type::Function(..)) => {
            super::FUNCTIONS.iter().any(|it| it.body == body)
        }
        (Value::Bool(_), Type::Bool)
        | (Value::Char(_), Type::Char)
        | (Value::Decimal(_) | Value::Int(_), Type::Decimal { .. })
        | (Value::Text(_), Type::Text)
        | (Value::Handle(_), Type::Object(_)) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown_by(examples: &[&str]) -> Type {
        let values: Vec<_> =
            examples.iter().map(|it| Value::read(&mut it.split(' ')).unwrap()).collect();
        let joined = values.iter().map(of).fold(open(), join);
        with_fixed_tuples(joined, &values.iter().collect::<Vec<_>>(), false)
    }

    #[test]
    fn examples_show_a_type_together() {
        let list = |item| Type::items(Shape::List, item);
        assert_eq!(shown_by(&["l0", "l2 i1 d0.5"]), list(Type::DOUBLE));
        assert_eq!(shown_by(&["l1 u2 sa sb"]), list(Type::Tuple(vec![Type::Text; 2])));
        let either = vec![Type::items(Shape::Tuple, Type::LONG), list(Type::LONG)];
        assert_eq!(shown_by(&["u3 i1 i2 i3", "l1 i4", "u0", "l0"]), Type::Either(either));
        assert!(shown_by(&["l0"]).is_unknown());
    }
}
