//! The functions and classes that some source files declare, in terms that fit every language.
//!
//! A starter stores the reference's [`Interface`]. The fields that `serde` skips would give the
//! solution away.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{Shape, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Interface {
    pub classes: Vec<Class>,
    pub callables: Vec<Callable>,
    /// It has global or static variables, so that a function may depend on earlier calls.
    pub has_state: bool,
    /// Its numbers, characters and texts, apart from those in messages.
    #[serde(skip)]
    pub constants: Vec<Value>,
    /// Those of the constants that stand outside every callable.
    #[serde(skip)]
    pub shared_constants: Vec<Value>,
    #[serde(skip)]
    pub inexact: Vec<Inexact>,
    /// Every text between quotes.
    #[serde(skip)]
    pub literals: Vec<String>,
    /// What each top-level name stands for, as it is written. An example may use these.
    #[serde(skip)]
    pub named: BTreeMap<String, String>,
    #[serde(skip)]
    pub throws: Vec<Throw>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    /// The classes and interfaces that it extends.
    pub parents: Vec<String>,
    /// What stands before its name in code elsewhere: its package, modules or outer classes.
    pub scope: String,
    /// What stands after its name in a variable's type, such as `<String>`.
    pub arguments: String,
    #[serde(skip)]
    pub file: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Callable {
    /// The id of its check, which overloads share.
    pub id: String,
    pub class: Option<String>,
    pub name: String,
    pub role: Role,
    /// A method's object is the first.
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    /// It returns its object in words, as `toString` does.
    pub describes: bool,
    /// Only the sign of what it returns matters, as with `compareTo`.
    pub orders: bool,
    /// It returns nothing, and may print.
    pub prints: bool,
    /// The course has written it. It only makes and describes objects, and has no check.
    pub is_supplied: bool,
    /// Its first line, as it is written.
    pub signature: String,
    /// As for [`Class::scope`].
    pub scope: String,
    #[serde(skip)]
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A static method is one too.
    #[default]
    Function,
    Constructor,
    Method,
    /// Python's `@property`, read without brackets.
    Property,
    /// A property's setter.
    Setter,
}

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub file: String,
    /// Empty for what the language supplies, such as a default constructor.
    pub bytes: Range<usize>,
    pub body: Range<usize>,
    pub is_public: bool,
    /// The names in its body.
    pub mentions: BTreeSet<String>,
    /// Those of [`Interface::constants`] that stand in it.
    pub constants: Vec<Value>,
    /// All that it does is to return a variable.
    pub is_plain_getter: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub of_type: Type,
    /// The type of a variable that could be passed, as the language writes it.
    pub written: String,
    pub passing: Passing,
    /// What it holds after the call is compared.
    pub is_result: bool,
    /// In C, the parameters that this one is the length of.
    pub length_of: Vec<usize>,
    /// The body compares it with null.
    #[serde(skip)]
    pub is_tested_for_null: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    #[default]
    Value,
    /// By a pointer or reference through which it cannot be changed.
    Shared,
    Mutable,
    /// In C, by the address of a variable that the function sets.
    Address,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    #[default]
    Nothing,
    Bool,
    Char,
    Int {
        bits: u32,
        signed: bool,
    },
    Decimal {
        bits: u32,
    },
    Text,
    /// Any number of items, unless the type fixes it.
    Items {
        shape: Shape,
        item: Box<Type>,
        length: Option<usize>,
    },
    Tuple(Vec<Type>),
    Map(Box<Type>, Box<Type>),
    Option(Box<Type>),
    Result(Box<Type>, Box<Type>),
    /// Its name and its constants.
    Enum(String, Vec<String>),
    /// A struct of plain values, with its fields.
    Record(String, Vec<(String, Type)>),
    Object(String),
    /// The types of its parameters, and of its result.
    Function(Vec<Type>, Box<Type>),
    /// One of these, as Python allows. `Nothing` among them is `None`.
    Either(Vec<Type>),
    /// No value of it can be made. It holds what is written, if anything.
    Unknown(String),
}

/// A statement that throws on purpose.
#[derive(Clone, Debug)]
pub struct Throw {
    pub file: String,
    pub lines: RangeInclusive<usize>,
    /// The names in it, among which is the exception's.
    pub mentions: BTreeSet<String>,
}

/// A decimal in the source that binary cannot hold exactly, such as 0.1.
#[derive(Clone, Debug)]
pub struct Inexact {
    pub file: String,
    pub bytes: Range<usize>,
    pub value: f64,
}

impl Type {
    pub const INT: Type = Type::Int { bits: 32, signed: true };
    pub const LONG: Type = Type::Int { bits: 64, signed: true };
    pub const DOUBLE: Type = Type::Decimal { bits: 64 };

    pub fn items(shape: Shape, item: Type) -> Type {
        Type::Items { shape, item: item.into(), length: None }
    }

    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::Items { item, .. } | Type::Option(item) => vec![item],
            Type::Tuple(parts) | Type::Either(parts) => parts.iter().collect(),
            Type::Map(a, b) | Type::Result(a, b) => vec![a, b],
            Type::Record(_, fields) => fields.iter().map(|(_, of_type)| of_type).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether this holds of it, or of any type inside it.
    pub fn any(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.any(test))
    }

    pub fn has_object(&self) -> bool {
        self.any(&|it| matches!(it, Type::Object(_)))
    }

    pub fn is_unknown(&self) -> bool {
        self.any(&|it| matches!(it, Type::Unknown(_)))
    }

    /// The class of the one object that it is, or may be.
    pub fn class(&self) -> Option<&str> {
        match self {
            Type::Object(class) => Some(class),
            Type::Either(choices) => choices.iter().find_map(Type::class),
            _ => None,
        }
    }

    /// The name of a class, enum or struct that the program declares.
    pub fn name(&self) -> Option<&str> {
        match self {
            Type::Object(name) | Type::Enum(name, _) | Type::Record(name, _) => Some(name),
            _ => None,
        }
    }

    /// Whether a call could change it in place.
    pub fn is_collection(&self) -> bool {
        matches!(self, Type::Items { .. } | Type::Map(..))
            || matches!(self, Type::Either(choices) if choices.iter().any(Type::is_collection))
    }

    /// The whole numbers that fit.
    pub fn range(&self) -> RangeInclusive<i128> {
        match *self {
            Type::Int { bits, signed: true } => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
            Type::Int { bits, signed: false } => 0..=(1 << bits) - 1,
            _ => i128::MIN..=i128::MAX,
        }
    }
}

impl Callable {
    pub fn has_receiver(&self) -> bool {
        matches!(self.role, Role::Method | Role::Property | Role::Setter)
    }

    /// Its parameters, without a method's object.
    pub fn arguments(&self) -> &[Parameter] {
        &self.parameters[usize::from(self.has_receiver())..]
    }

    /// The class of the object that it makes or returns.
    pub fn makes(&self) -> Option<&str> {
        match &self.returns {
            Type::Option(held) | Type::Result(held, _) => held.class(),
            returns => returns.class(),
        }
    }

    /// Whether its result is compared. A constructor's is not, unless it is an `Option` or a
    /// `Result`, and so can be a refusal.
    pub fn gives_answer(&self) -> bool {
        let makes_object = self.role == Role::Constructor && self.returns.class().is_some();
        self.returns != Type::Nothing && !makes_object
    }

    pub fn involves_objects(&self) -> bool {
        self.makes().is_some() || self.takes_object()
    }

    pub fn takes_object(&self) -> bool {
        self.parameters.iter().any(|it| it.of_type.has_object())
    }

    /// For C: sets each length argument from its array. Arrays that share a length argument are cut
    /// to the shortest.
    pub fn fit_lengths(&self, args: &mut [Value]) {
        for (at, parameter) in self.parameters.iter().enumerate() {
            let lengths = parameter.length_of.iter().map(|&array| args[array].parts().len());
            let Some(length) = lengths.min() else { continue };
            args[at] = Value::Int(length as i128);
            for &array in &parameter.length_of {
                if let Value::Items(_, items) = &mut args[array] {
                    items.truncate(length);
                }
            }
        }
    }
}

impl Interface {
    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }

    /// The class and all that it extends, the nearest first.
    pub fn lineage<'a>(&'a self, class: &'a str) -> Vec<&'a str> {
        let mut lineage = vec![class];
        for next in 0.. {
            let Some(name) = lineage.get(next) else { break };
            for parent in self.class(name).iter().flat_map(|class| &class.parents) {
                lineage.extend(Some(&**parent).filter(|it| !lineage.contains(it)));
            }
        }
        lineage
    }

    /// Whether an object of the class can be the callable's first argument, and no nearer class in
    /// its lineage overrides the callable.
    pub fn applies_to(&self, callable: &Callable, class: &str) -> bool {
        let lineage = self.lineage(class);
        let distance = |it: &Callable| {
            let first = it.parameters.first()?.of_type.class()?;
            lineage.iter().position(|name| *name == first)
        };
        let overrides = |other: &Callable| {
            (&other.name, other.role, other.parameters.len())
                == (&callable.name, callable.role, callable.parameters.len())
                && distance(other).is_some_and(|near| Some(near) < distance(callable))
        };
        distance(callable).is_some() && !self.callables.iter().any(overrides)
    }

    /// The constants that may affect a callable's answer: its own first, then those of what it
    /// calls and of the class that it makes, then the shared ones.
    pub fn constants_of(&self, callable: &Callable) -> Vec<Value> {
        let reached = self.reach(callable);
        let lineage = callable.makes().map_or(Vec::new(), |class| self.lineage(class));
        let bears = |it: &&Callable| {
            reached.contains(&*it.name)
                || it.class.as_deref().is_some_and(|it| lineage.contains(&it))
        };
        let callables = [callable].into_iter().chain(self.callables.iter().filter(bears));
        let mut constants = Vec::new();
        for it in callables.flat_map(|it| &it.definition.constants).chain(&self.shared_constants) {
            constants.extend(Some(it.clone()).filter(|it| !constants.contains(it)));
        }
        constants
    }

    /// The names that a callable mentions, with those of the callables that it may call.
    pub fn reach<'a>(&'a self, callable: &'a Callable) -> BTreeSet<&'a str> {
        let (mut reached, mut waiting) = (BTreeSet::new(), vec![callable]);
        while let Some(user) = waiting.pop() {
            for name in &user.definition.mentions {
                if reached.insert(name.as_str()) {
                    let is_called =
                        |it: &&Callable| it.name == *name && it.role != Role::Constructor;
                    waiting.extend(self.callables.iter().filter(is_called));
                }
            }
        }
        reached
    }
}
