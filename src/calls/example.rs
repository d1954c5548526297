//! Turns an author's examples into arguments for the reference's callables.

use super::expression::{self, Expression};
use super::{Callable, Interface, Role, Shape, Type, Value, shape};

const MAX_DEPTH: usize = 32;
const NULLS: [&str; 4] = ["null", "None", "NULL", "nullptr"];

/// The callable that the example calls, among those that `is_wanted`, and an expression for each
/// of its parameters. The error says why it is not a call of one of them.
pub fn read(
    written: &str,
    interface: &Interface,
    is_wanted: impl Fn(&Callable) -> bool,
) -> Result<(usize, Vec<Expression>), String> {
    let call = expression::parse(written)?;
    Reader { interface, depth: 0 }.call(&call, &is_wanted).ok_or_else(|| {
        let signatures = interface.callables.iter().filter(|it| is_wanted(it));
        let mut signatures: Vec<_> = signatures.map(|it| format!("`{}`", it.signature)).collect();
        signatures.dedup();
        format!(
            "it is not a call of {} with literal arguments",
            crate::text::list(signatures, "or")
        )
    })
}

/// Gives each parameter that has no type the one that its examples show. Only Python has such
/// parameters, and its overloads are one function with optional arguments left out, so overloads
/// share their examples.
pub fn infer_types(interface: &mut Interface, examples: &[(usize, Vec<Expression>)]) {
    let known = interface.clone();
    for callable in &mut interface.callables {
        let own = examples.iter().filter(|(index, _)| {
            let it = &known.callables[*index];
            (&it.id, it.role) == (&callable.id, callable.role)
        });
        let own: Vec<&Vec<Expression>> = own.map(|(_, args)| args).collect();
        for (at, parameter) in callable.parameters.iter_mut().enumerate() {
            let given: Vec<&Expression> = own.iter().filter_map(|args| args.get(at)).collect();
            let values: Vec<&Value> = given.iter().filter_map(|it| it.value()).collect();
            if parameter.of_type.is_unknown() {
                let shown = given.iter().map(|it| type_of(it, &known));
                let joined = shown.fold(parameter.of_type.clone(), shape::join);
                parameter.of_type = shape::with_fixed_tuples(joined, &values, false);
                parameter.is_result &= parameter.of_type.is_collection();
            }
        }
    }
    // A parameter with no example takes the type of another of the same name: an example of
    // `push(item)` also serves `contains(item)`.
    let all = interface.callables.iter().flat_map(|it| &it.parameters);
    let known: Vec<_> = all.filter(|it| !it.of_type.is_unknown()).cloned().collect();
    for parameter in interface.callables.iter_mut().flat_map(|it| &mut it.parameters) {
        let namesake = known.iter().find(|it| it.name == parameter.name);
        if let Some(namesake) =
            namesake.filter(|_| parameter.of_type == Type::Unknown(String::new()))
        {
            parameter.of_type = namesake.of_type.clone();
            parameter.is_result &= parameter.of_type.is_collection();
        }
    }
}

fn type_of(expression: &Expression, interface: &Interface) -> Type {
    let open = Type::Unknown(String::new());
    match expression {
        Expression::Value(value) => shape::of(value),
        Expression::Lambda(arity, compares) => Type::Function(
            vec![Type::LONG; *arity],
            if *compares { Type::Bool } else { Type::LONG }.into(),
        ),
        Expression::Made(maker, _) => interface.callables[*maker].returns.clone(),
        Expression::Holding(shape, items) => {
            let items = items.iter().map(|item| type_of(item, interface));
            Type::items(*shape, items.fold(open, shape::join))
        }
        _ => open,
    }
}

impl Expression {
    pub fn value(&self) -> Option<&Value> {
        if let Expression::Value(value) = self { Some(value) } else { None }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    interface: &'a Interface,
    /// Bounds the recursion, since a name of the reference's may be defined in terms of itself.
    depth: usize,
}

impl Reader<'_> {
    fn call(
        self,
        call: &Expression,
        is_wanted: &dyn Fn(&Callable) -> bool,
    ) -> Option<(usize, Vec<Expression>)> {
        let (object, name, given) = match call {
            Expression::Call(path, args) => (None, path.last()?, args),
            Expression::Method(object, name, args) => (Some(&**object), name, args),
            _ => return None,
        };
        let qualifier = match call {
            Expression::Call(path, _) => path.iter().rev().nth(1),
            _ => None,
        };
        let is_named = |it: &Callable| {
            let of_other = qualifier.filter(|name| self.interface.class(name).is_some());
            (it.name == *name || (it.role == Role::Constructor && it.class.as_ref() == Some(name)))
                && of_other.is_none_or(|class| it.class.as_ref() == Some(class))
        };
        let mut named = self.interface.callables.iter().enumerate();
        named.find_map(|(index, callable)| {
            (is_wanted(callable) && is_named(callable)).then_some(())?;
            let mut args = self.arguments(callable, given)?;
            if callable.has_receiver() {
                let of_type = &callable.parameters[0].of_type;
                args.insert(0, object.map_or(Some(Expression::Any), |it| self.typed(it, of_type))?);
            }
            Some((index, args))
        })
    }

    fn arguments(self, callable: &Callable, given: &[Expression]) -> Option<Vec<Expression>> {
        let parameters = Some(callable.arguments()).filter(|it| it.len() == given.len())?;
        let typed = parameters.iter().zip(given).map(|(parameter, in_place)| {
            let by_name = given.iter().find_map(|it| keyed(it, &parameter.name));
            match by_name.unwrap_or(in_place) {
                Expression::Name(_) if parameter.passing == super::Passing::Address => {
                    Some(Expression::Any)
                }
                given => self.typed(given, &parameter.of_type),
            }
        });
        typed.collect()
    }

    /// The expression as a value or an object of this type. `None` if it cannot be one.
    fn typed(self, given: &Expression, of_type: &Type) -> Option<Expression> {
        let inner = Reader { depth: Some(self.depth + 1).filter(|it| *it < MAX_DEPTH)?, ..self };
        if let Expression::Name(path) = given
            && let Some(written) = self.interface.named.get(&path.join("."))
        {
            return inner.typed(&expression::parse(written).ok()?, of_type);
        }
        let is_open = matches!(of_type, Type::Unknown(_));
        let makes = |it: &Callable| {
            let lineage = it.makes().map_or(Vec::new(), |class| self.interface.lineage(class));
            lineage.iter().any(|class| is_open || of_type.class() == Some(class))
        };
        if let Some((maker, args)) = inner.call(given, &makes) {
            return Some(Expression::Made(maker, args));
        }
        match of_type {
            Type::Either(choices) => choices.iter().find_map(|choice| inner.typed(given, choice)),
            Type::Items { shape, item, .. } => {
                inner.collection(given, *shape, item).or_else(|| null(given))
            }
            Type::Unknown(_) if matches!(given, Expression::Lambda(..)) => Some(given.clone()),
            Type::Unknown(_) => inner.untyped(given),
            Type::Function(..) => Some(Expression::Any),
            _ => inner.plain(given, of_type).map(Expression::Value).or_else(|| null(given)),
        }
        .filter(|it| it.value().is_none_or(|value| shape::fits(value, of_type)))
    }

    fn value(self, given: &Expression, of_type: &Type) -> Option<Value> {
        self.typed(given, of_type)?.value().cloned()
    }

    fn collection(self, given: &Expression, shape: Shape, item: &Type) -> Option<Expression> {
        let items = items_of(given)?.iter().map(|it| self.typed(it, item));
        let items: Vec<Expression> = items.collect::<Option<_>>()?;
        Some(match items.iter().map(|it| it.value().cloned()).collect() {
            Some(values) => Expression::Value(Value::Items(shape, values)),
            None => Expression::Holding(shape, items),
        })
    }

    /// Reads an argument whose parameter has no type, with the meanings that Python gives to
    /// brackets.
    fn untyped(self, given: &Expression) -> Option<Expression> {
        let open = Type::Unknown(String::new());
        let of_type = match given {
            Expression::Group('{', items)
                if items.iter().all(|it| matches!(it, Expression::Pair(..))) =>
            {
                Type::Map(open.clone().into(), open.into())
            }
            Expression::Group('{', _) => Type::items(Shape::Set, open),
            Expression::Call(name, _) if name == &["set"] => Type::items(Shape::Set, open),
            Expression::Group('(', _) => Type::items(Shape::Tuple, open),
            Expression::Group(..) => Type::items(Shape::List, open),
            Expression::Value(value) => shape::of(value),
            _ => Type::Bool,
        };
        self.typed(given, &of_type)
    }

    fn plain(self, given: &Expression, of_type: &Type) -> Option<Value> {
        let last = |path: &[String]| path.last().map_or(String::new(), |it| it.to_lowercase());
        Some(match (given, of_type) {
            (Expression::Value(Value::Char(letter)), Type::Text) => Value::Text(letter.to_string()),
            (Expression::Value(Value::Int(number)), Type::Decimal { .. }) => {
                Value::Decimal(*number as f64)
            }
            (Expression::Value(Value::Int(number)), Type::Bool) => Value::Bool(*number != 0),
            (Expression::Value(value), _) if !matches!(of_type, Type::Option(_)) => value.clone(),
            (Expression::Name(path), Type::Bool) => Value::Bool(last(path).parse().ok()?),
            (Expression::Name(path), Type::Enum(..)) => Value::variant(path.last()?, Value::Null),
            (Expression::Call(_, args), Type::Text) if args.len() == 1 => {
                self.value(&args[0], of_type)?
            }
            (Expression::Name(path) | Expression::Call(path, _), Type::Option(_))
                if ["none", "nullopt", "empty"].contains(&&*last(path)) =>
            {
                Value::variant("None", Value::Null)
            }
            (Expression::Call(path, args), Type::Option(item))
                if ["some", "of"].contains(&&*last(path)) =>
            {
                Value::variant("Some", self.value(args.first()?, item)?)
            }
            (_, Type::Option(item)) => Value::variant("Some", self.value(given, item)?),
            (_, Type::Tuple(types)) => {
                let items = items_of(given).filter(|items| items.len() == types.len())?;
                let items = items.iter().zip(types).map(|(it, of)| self.value(it, of));
                Value::Items(Shape::Tuple, items.collect::<Option<_>>()?)
            }
            (_, Type::Record(name, fields)) => {
                let items = items_of(given)?;
                let fields = fields.iter().enumerate().map(|(at, (field, of_type))| {
                    let given = items.iter().find_map(|it| keyed(it, field)).or(items.get(at))?;
                    Some((field.clone(), self.value(given, of_type)?))
                });
                Value::Record(name.clone(), fields.collect::<Option<_>>()?)
            }
            (_, Type::Map(key, held)) => {
                let entries = entries_of(given)?.into_iter();
                let entries = entries.map(|(a, b)| self.value(a, key).zip(self.value(b, held)));
                Value::Map(entries.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

fn null(given: &Expression) -> Option<Expression> {
    let is_null = matches!(given, Expression::Name(path) if NULLS.contains(&&*path.concat()));
    is_null.then_some(Expression::Value(Value::Null))
}

/// The value in `name = value`.
fn keyed<'a>(given: &'a Expression, name: &str) -> Option<&'a Expression> {
    let Expression::Pair(key, value) = given else { return None };
    matches!(&**key, Expression::Name(path) if path == &[name]).then_some(value)
}

/// `List.of(1, 2)` lists its items, and `new ArrayList<>(...)` or `HashSet::from(...)` copies them.
fn items_of(given: &Expression) -> Option<&[Expression]> {
    match given {
        Expression::Group(_, items) => Some(items),
        Expression::Call(path, args) => match &args[..] {
            _ if ["of", "asList", "make_pair", "make_tuple"].contains(&&**path.last()?) => {
                Some(args)
            }
            [copied] => items_of(copied),
            _ => args.is_empty().then_some(args),
        },
        _ => None,
    }
}

fn entries_of(given: &Expression) -> Option<Vec<(&Expression, &Expression)>> {
    match given {
        Expression::Call(path, args) if path.last()? == "of" => {
            args.chunks(2).map(|pair| pair.first().zip(pair.get(1))).collect()
        }
        Expression::Call(_, args) if args.len() == 1 => entries_of(&args[0]),
        _ => {
            let entries = items_of(given)?.iter().map(|entry| match entry {
                Expression::Pair(key, value) => Some((&**key, &**value)),
                _ => items_of(entry).and_then(|pair| pair.first().zip(pair.get(1))),
            });
            entries.collect()
        }
    }
}
