//! What a lab asks for: the reference's callables, with all that the author has said of them.

use super::expression::Expression;
use super::{Calling, FUNCTIONS, Interface, Recording, Role, Type, Value};
use crate::language::Language;

#[derive(Clone, Debug)]
pub struct Contract {
    pub language: Language,
    /// Only what students must write.
    pub interface: Interface,
    /// The reference's helpers too.
    pub whole: Interface,
    /// For each callable, a guide for each of its parameters.
    pub guides: Vec<Vec<Guide>>,
    /// The author's example calls: each is a callable's index, and an expression for each
    /// parameter.
    pub examples: Vec<(usize, Vec<Expression>)>,
    /// For each callable, what must hold of its arguments.
    pub valid: Vec<Option<String>>,
    /// The reference's recorded answers. Only a starter has them, in place of the reference.
    pub recording: Option<Recording>,
}

/// What the author has said of one parameter.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    pub examples: Vec<Value>,
    /// From `values`: the only numbers or texts that the argument may be or hold.
    pub samples: Vec<Value>,
    /// From `values`: the fewest and the most items that it may have.
    pub lengths: Option<(usize, usize)>,
}

impl Contract {
    pub fn calling(&self) -> &'static dyn Calling {
        self.language
            .profile()
            .calling()
            .expect("a contract is made only in a language that has calls")
    }

    /// The functions and constructors that give an object of this class or of a subclass. Each
    /// comes as its index, and how many other objects must first be made for its arguments.
    pub fn makers(&self, class: &str) -> Vec<(usize, usize)> {
        self.makers_within(class, 3)
    }

    fn makers_within(&self, class: &str, depth: usize) -> Vec<(usize, usize)> {
        let interface = &self.interface;
        let cost = |of_type: &Type| match of_type {
            Type::Object(class) => {
                let makers = self.makers_within(class, depth.checked_sub(1)?);
                makers.iter().map(|(_, cost)| cost + 1).min()
            }
            _ => Some(0),
        };
        let makers = interface.callables.iter().enumerate().filter_map(|(index, it)| {
            let is_one = interface.lineage(it.makes()?).contains(&class) && !it.has_receiver();
            let costs = is_one.then(|| it.parameters.iter().map(|it| cost(&it.of_type)))?;
            Some((index, costs.sum::<Option<usize>>()?))
        });
        makers.collect()
    }

    /// What the author must add before every callable can be called, a line for each.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps: Vec<String> = Vec::new();
        for callable in &self.interface.callables {
            let (id, table) = (&callable.id, table_of(&callable.id));
            let skip = format!("put `skip = true` under {table}");
            let lacks = |it: &Type| match it {
                Type::Unknown(_) => true,
                Type::Object(class) => self.makers(class).is_empty(),
                Type::Function(..) => FUNCTIONS.iter().all(|function| !function.fits(it)),
                _ => false,
            };
            let lacking = callable.parameters.iter().find(|it| it.of_type.any(&lacks));
            let gap = match (lacking, &callable.returns) {
                (Some(it), _) if it.of_type.is_unknown() && self.calling().infers_types() => {
                    let names: Vec<&str> =
                        callable.arguments().iter().map(|it| &*it.name).collect();
                    let called = match (callable.role, &callable.class) {
                        (Role::Constructor, Some(class)) => class,
                        _ => &callable.name,
                    };
                    format!(
                        "`{id}`: nothing says what `{}` holds. Annotate its type, or put `examples = \
                         [\"{called}({})\"]` under {table}, with values in place of the names.",
                        it.name,
                        names.join(", ")
                    )
                }
                (Some(it), _) if it.of_type.has_object() && !it.of_type.is_unknown() => format!(
                    "`{id}`: no public constructor or function makes the {} for `{}`. Add one, or {skip}.",
                    it.written, it.name
                ),
                (Some(it), _) => format!(
                    "`{id}`: labcheck cannot make the {} for `{}`. Test it with a `suite`, and {skip}.",
                    it.written, it.name
                ),
                (None, returns) if returns.is_unknown() && !self.calling().looks_up_names() => {
                    format!("`{id}`: labcheck cannot compare what it returns, so {skip}.")
                }
                _ => continue,
            };
            gaps.extend(Some(gap).filter(|gap| !gaps.contains(gap)));
        }
        gaps
    }
}

/// The heading in `lab.toml` under which the author says more of a callable.
pub fn table_of(id: &str) -> String {
    match id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        true => format!("[calls.{id}]"),
        false => format!("[calls.\"{id}\"]"),
    }
}
