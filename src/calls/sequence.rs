//! Makes the steps of a trial on a [`Topic`]: the examples, many calls of one function, or a
//! sequence of calls on some objects.

use super::corners::observed;
use super::draw::Drawer;
use super::expression::Expression;
use super::topic::{CALLS_PER_BATCH, Topic, stateful};
use super::{Callable, Contract, Learned, Passing, Role, Step, Type, Value, shape};
use crate::judge::Dice;

/// The calls of each callable in a [`Topic::Long`]: more than fit in the fixed array that a student
/// assumes will never fill.
const LONG_TRIAL_CALLS: usize = 1100;
/// Parts of the names with which the five languages ask what a character is.
const CHARACTER_TESTS: [&str; 6] = ["digit", "alpha", "alnum", "isletter", "split", "strip"];
const MAX_OBJECTS: usize = 8;

pub struct Planner<'a> {
    contract: &'a Contract,
    learned: &'a Learned,
    drawer: Drawer,
    steps: Vec<Step>,
    slots: usize,
    /// Texts are taken to be names: the reference prints or describes things, and mentions none of
    /// the [`CHARACTER_TESTS`].
    has_names: bool,
}

impl<'a> Planner<'a> {
    pub fn new(contract: &'a Contract, learned: &'a Learned, dice: Dice) -> Planner<'a> {
        let drawer = Drawer::new(dice, contract.whole.constants.clone());
        let mut mentions = contract.whole.callables.iter().flat_map(|it| &it.definition.mentions);
        let has_names = contract.interface.callables.iter().any(|it| it.describes || it.prints)
            && !mentions
                .any(|name| CHARACTER_TESTS.iter().any(|test| name.to_lowercase().contains(test)));
        Planner { contract, learned, drawer, steps: Vec::new(), slots: 0, has_names }
    }

    fn callable(&self, index: usize) -> &'a Callable {
        &self.contract.interface.callables[index]
    }

    /// Each call gives new steps, so it can be repeated for more on the same topic.
    pub fn plan(&mut self, topic: Topic) -> Vec<Step> {
        match topic {
            Topic::Example(at) => self.examples(at),
            Topic::Batch(callable) => self.batch(callable),
            Topic::Corners(callable, first) => self.corners(callable, first),
            Topic::Mixed(length) => {
                self.drawer.is_varied = self.drawer.chance(if length > 20 { 75 } else { 30 });
                self.mixed(length);
            }
            Topic::Focused(length, seed) => {
                self.drawer.focus(seed);
                self.mixed(length);
            }
            Topic::Rare(at) => self.steps.clone_from(&self.learned.rare_sequences[at]),
            Topic::Long(fills, drains) => self.long(fills, drains),
        }
        std::mem::take(&mut self.steps)
    }

    /// The steps of one example call, with those that make its objects.
    pub fn example(&mut self, (callable, args): &(usize, Vec<Expression>)) -> Vec<Step> {
        self.example_call(*callable, args);
        std::mem::take(&mut self.steps)
    }

    fn examples(&mut self, first: usize) {
        let (examples, callable) = (&self.contract.examples, self.contract.examples[first].0);
        let is_stateful = stateful(self.contract).contains(&callable);
        let own = examples[first..].iter().filter(|it| it.0 == callable);
        for (callable, args) in own.take(if is_stateful { 1 } else { usize::MAX }) {
            self.example_call(*callable, args);
        }
        if is_stateful {
            self.inspect_all();
        }
    }

    /// Adds the call that an example writes, drawing any argument that it leaves open. Returns as
    /// [`Self::call`] does.
    fn example_call(&mut self, index: usize, given: &[Expression]) -> Option<Option<usize>> {
        let mut args = Vec::new();
        for (at, expression) in given.iter().enumerate() {
            args.push(match expression {
                Expression::Any | Expression::Lambda(..) => self.argument(index, at, 0)?,
                given => self.example_value(given)?,
            });
        }
        Some(self.add_call(index, args))
    }

    /// The value of an example's argument. It adds the steps that make any objects in it.
    fn example_value(&mut self, given: &Expression) -> Option<Value> {
        match given {
            Expression::Made(maker, args) => self.example_call(*maker, args)?.map(Value::Handle),
            Expression::Holding(shape, items) => Some(Value::Items(
                *shape,
                items.iter().map(|it| self.example_value(it)).collect::<Option<_>>()?,
            )),
            given => given.value().cloned(),
        }
    }

    fn batch(&mut self, index: usize) {
        let count = if self.callable(index).parameters.is_empty() { 3 } else { CALLS_PER_BATCH };
        self.drawer.constants = self.contract.whole.constants_of(self.callable(index));
        for at in 0..count {
            self.drawer.forget();
            self.drawer.size = [1, 2, 3, 4, 4, 5, 6, 6, 8, 14][10 * at / count];
            if let Some(args) = self.arguments(index, None, 0) {
                let step = Step { callable: index, slot: None, args };
                self.steps.extend(
                    Some(step).filter(|it| count < CALLS_PER_BATCH || !self.steps.contains(it)),
                );
            }
        }
        self.steps.sort_by_key(Step::size);
    }

    fn corners(&mut self, index: usize, first: usize) {
        let getters = self.learned.getters_after(self.contract, index);
        for (slot, args) in
            self.learned.corners[index][first..].iter().take(CALLS_PER_BATCH).enumerate()
        {
            self.steps.extend(observed(index, args.clone(), &getters, slot));
        }
    }

    /// Each stretch of a trial favours some callables and leaves out others. Evenly mixed pushes
    /// and pops would never grow a collection, nor get past one method that is broken.
    fn mixed(&mut self, length: usize) {
        let mut callables = stateful(self.contract);
        callables.retain(|&it| {
            self.callable(it).role != Role::Constructor || self.callable(it).parameters.len() > 1
        });
        let (stretches, inspects_each_change) = (1 + length / 20, length < 10);
        let makers = Vec::from_iter(
            stateful(self.contract)
                .into_iter()
                .filter(|&it| self.callable(it).role == Role::Constructor),
        );
        if let Some(maker) = self.drawer.pick(&makers) {
            self.call(maker, None, 0);
        }
        for _ in 0..stretches {
            let mut weighted = Vec::new();
            for &index in &callables {
                let weights =
                    match (self.learned.is_pure[index], self.callable(index).arguments().len()) {
                        _ if self.callable(index).makes().is_some() => [0, 1, 1, 2],
                        (true, _) if self.drawer.is_focused() => [0, 0, 0, 1],
                        (true, _) => [0, 1, 1, 2],
                        (false, 0) => [0, 1, 4, 12],
                        (false, _) => [0, 4, 12, 24],
                    };
                weighted.extend(std::iter::repeat_n(index, self.drawer.dice.pick(&weights)));
            }
            for _ in 0..length / stretches {
                let Some(index) = self.drawer.pick(&weighted).or(self.drawer.pick(&callables))
                else {
                    return;
                };
                let percent_new = if length > 20 { 2 } else { 15 };
                let object = self.receiver(index, percent_new);
                self.call(index, object, 0);
                if inspects_each_change && !self.learned.is_pure[index] {
                    self.inspect_all();
                }
            }
            if !inspects_each_change {
                self.inspect_all();
            }
        }
    }

    fn long(&mut self, fills: usize, drains: usize) {
        self.drawer.is_varied = true;
        let object = self.receiver(fills, 0);
        for index in [fills, drains].into_iter().take(1 + usize::from(fills != drains)) {
            for _ in 0..LONG_TRIAL_CALLS {
                self.call(index, object, 0);
            }
            self.inspect_all();
        }
    }

    /// An object for the first parameter, if that takes one. It is mostly the oldest that fits.
    fn receiver(&mut self, index: usize, percent_new: usize) -> Option<usize> {
        let (callable, interface) = (self.callable(index), &self.contract.interface);
        let Type::Object(class) = &callable.parameters.first()?.of_type else { return None };
        let fitting =
            self.drawer.objects.iter().filter(|(_, it)| interface.applies_to(callable, &it[0]));
        let fitting: Vec<usize> = fitting.map(|(slot, _)| *slot).collect();
        if fitting.is_empty() || (fitting.len() < 3 && self.drawer.chance(percent_new)) {
            self.make(class, 0, &|made| interface.applies_to(callable, made))
        } else if self.drawer.chance(if percent_new < 10 { 85 } else { 40 }) {
            fitting.first().copied()
        } else {
            self.drawer.pick(&fitting)
        }
    }

    /// Adds the calls that make an object of the class, or of a subclass, that `suits` accepts.
    /// Gives its slot.
    fn make(&mut self, class: &str, depth: usize, suits: &dyn Fn(&str) -> bool) -> Option<usize> {
        let mut makers = self.contract.makers(class);
        makers.retain(|(it, _)| self.callable(*it).makes().is_some_and(suits));
        let least = makers.iter().map(|(_, cost)| *cost).min().filter(|_| depth < 5)?;
        makers.retain(|(_, cost)| depth == 0 || *cost == least);
        let (maker, _) = self.drawer.pick(&makers)?;
        self.call(maker, None, depth + 1)?
    }

    /// Adds a call, and gives the slot of its result. `None` if no arguments could be made.
    fn call(&mut self, index: usize, object: Option<usize>, depth: usize) -> Option<Option<usize>> {
        // Most arguments that are drawn at random may be ones that a constructor refuses.
        let accepted =
            self.drawer.pick(&self.learned.accepted[index]).filter(|_| self.drawer.chance(90));
        accepted.iter().flatten().flat_map(Value::all).for_each(|it| self.drawer.remember(it));
        let args = accepted.or_else(|| self.arguments(index, object, depth))?;
        Some(self.add_call(index, args))
    }

    /// Adds a call with these arguments, and gives the slot of its result if that is an object to
    /// keep.
    fn add_call(&mut self, index: usize, args: Vec<Value>) -> Option<usize> {
        let callable = self.callable(index);
        // In C's `list = insert(list, 3)` the old pointer is stale, so the result takes its slot.
        let replaced = callable.parameters.iter().zip(&args).find_map(|(it, arg)| match arg {
            Value::Handle(slot) if it.passing == Passing::Mutable && !callable.has_receiver() => {
                (it.of_type == callable.returns).then_some(*slot)
            }
            _ => None,
        });
        let is_kept = callable.role == Role::Constructor || self.drawer.objects.len() < MAX_OBJECTS;
        let slot = replaced.or((callable.makes().is_some() && is_kept).then_some(self.slots));
        self.slots += usize::from(slot == Some(self.slots));
        self.add(Step { callable: index, slot, args });
        slot
    }

    fn add(&mut self, step: Step) {
        if let Some((slot, class)) = step.slot.zip(self.callable(step.callable).makes())
            && self.drawer.objects.iter().all(|(known, _)| *known != slot)
        {
            let lineage = self.contract.interface.lineage(class).into_iter().map(String::from);
            self.drawer.objects.push((slot, lineage.collect()));
        }
        self.steps.push(step);
    }

    fn arguments(
        &mut self,
        index: usize,
        object: Option<usize>,
        depth: usize,
    ) -> Option<Vec<Value>> {
        let callable = self.callable(index);
        let mut args = vec![Value::Null; callable.parameters.len()];
        let mut order: Vec<usize> = (usize::from(object.is_some())..args.len()).collect();
        // Collections and texts are drawn first, so that an argument to search for in them can
        // repeat one of their items.
        order.sort_by_key(|&at| {
            let of_type = &callable.parameters[at].of_type;
            (!of_type.is_collection(), *of_type != Type::Text)
        });
        for at in order {
            args[at] = self.argument(index, at, depth)?;
            // A method's object is seldom meant to be its argument too, as in `a.addAll(a)`, so
            // another is made. Only a pure method, such as `equals`, sometimes gets the same one.
            let compares = callable.returns != Type::Nothing && self.learned.is_pure[index];
            if let Some(class) = callable.parameters[at].of_type.class()
                && object.is_some_and(|it| args[at] == Value::Handle(it))
                && !(compares && self.drawer.chance(30))
            {
                args[at] = Value::Handle(self.make(class, depth + 1, &|_| true)?);
            }
        }
        args.iter_mut().zip(object).for_each(|(first, slot)| *first = Value::Handle(slot));
        self.learned.assumptions[index].iter().for_each(|it| it.impose(&mut args));
        callable.fit_lengths(&mut args);
        Some(args)
    }

    fn argument(&mut self, index: usize, at: usize, depth: usize) -> Option<Value> {
        let (parameter, guide) =
            (&self.callable(index).parameters[at], &self.contract.guides[index][at]);
        let may_be_null = parameter.is_tested_for_null || guide.examples.contains(&Value::Null);
        if may_be_null && self.drawer.chance(6) {
            return Some(Value::Null);
        }
        let mut types = vec![&parameter.of_type];
        while let Some(of_type) = types.pop() {
            types.extend(of_type.parts());
            let Type::Object(class) = of_type else { continue };
            for _ in 0..if parameter.of_type.is_collection() { 3 } else { 1 } {
                let have = self.drawer.objects.iter().filter(|(_, it)| it.contains(class)).count();
                if have == 0 || (have < MAX_OBJECTS && depth == 0 && self.drawer.chance(35)) {
                    self.twin(class).or_else(|| self.make(class, depth + 1, &|_| true));
                }
            }
        }
        self.drawer.has_only_letters = self.has_names
            && (self.callable(index).prints || self.callable(index).involves_objects());
        self.drawer.range = self.learned.ranges[index].clone();
        self.drawer.argument(&parameter.of_type, guide)
    }

    /// Now and then makes an object just as an earlier one was made, or with one argument changed,
    /// or negated so that the two cancel.
    fn twin(&mut self, class: &str) -> Option<usize> {
        let is_like = |step: &&Step| {
            let it = self.callable(step.callable);
            it.role == Role::Constructor && it.makes() == Some(class)
        };
        let earlier: Vec<Step> = self.steps.iter().take(50).filter(is_like).cloned().collect();
        let Step { callable, mut args, .. } =
            self.drawer.pick(&earlier).filter(|_| self.drawer.chance(40))?;
        if !args.is_empty() && self.drawer.chance(25) {
            let at = self.drawer.dice.below(args.len());
            let (parameter, mut negated) =
                (&self.callable(callable).parameters[at], args[at].clone());
            negated.negate();
            if self.contract.guides[callable][at].samples.is_empty()
                && parameter.length_of.is_empty()
                && self.learned.ranges[callable].contains(&-1)
                && shape::fits(&negated, &parameter.of_type)
            {
                args[at] = negated;
            }
        } else if let Some(other) =
            self.drawer.pick(&self.learned.accepted[callable]).filter(|it| it.len() > 1)
        {
            let at = self.drawer.dice.below(2 * args.len());
            args.iter_mut().zip(other).skip(at).take(1).for_each(|(arg, other)| *arg = other);
            self.callable(callable).fit_lengths(&mut args);
        }
        self.add_call(callable, args)
    }

    /// Calls every pure callable on each of the first few objects.
    fn inspect_all(&mut self) {
        let (interface, objects) = (&self.contract.interface, self.drawer.objects.clone());
        for index in stateful(self.contract).into_iter().filter(|&it| self.learned.is_pure[it]) {
            let callable = self.callable(index);
            if callable.role == Role::Constructor {
                continue;
            }
            let own =
                objects.iter().filter(|(_, lineage)| interface.applies_to(callable, &lineage[0]));
            let mut slots: Vec<_> = own.take(3).map(|(slot, _)| Some(*slot)).collect();
            slots.extend((!callable.involves_objects()).then_some(None));
            let was_varied = std::mem::take(&mut self.drawer.is_varied);
            for object in slots {
                if let Some(args) = self.arguments(index, object, 1) {
                    self.steps.push(Step { callable: index, slot: None, args });
                }
            }
            self.drawer.is_varied = was_varied;
        }
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::calls::{shrink, steps_of, trial_of};
    use crate::lab::Lab;

    const LABS: [&str; 6] =
        ["java-tools", "java-shapes", "python-tools", "c-tools", "cpp-tools", "rust-tools"];

    fn is_sound(steps: &[Step], contract: &Contract) -> bool {
        let fits = |step: &Step| {
            let parameters = &contract.interface.callables[step.callable].parameters;
            parameters.iter().zip(&step.args).all(|(it, arg)| shape::fits(arg, &it.of_type))
        };
        let replayed = steps_of(&trial_of(steps, &contract.interface), &contract.interface);
        steps.iter().all(fits)
            && shrink::without(steps, |_, _| false) == steps
            && replayed.as_deref() == Some(steps)
    }

    proptest! {
        #![proptest_config(Config {
            cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn steps_and_their_simpler_forms_fit_their_types_and_survive_a_token(
            seed: u64,
            name in prop::sample::select(&LABS[..]),
        ) {
            let lab = Lab::open(&format!("{}/fixtures/calls/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            let contract = lab.exercises[0].contract.as_deref().unwrap();
            let learned = Learned::nothing(&contract.interface);
            for topic in Topic::all(contract, &learned, 2).filter(|it| !matches!(it, Topic::Long(..))) {
                let plan = || Planner::new(contract, &learned, Dice::new(seed)).plan(topic);
                let steps = plan();
                prop_assert!(is_sound(&steps, contract) && steps == plan(), "{topic:?}");
                let last = shrink::without(&steps, |at, it| it.slot.is_none() && at + 1 < steps.len());
                prop_assert!(shrink::simpler(&last, contract).take(10).all(|it| is_sound(&it, contract)));
            }
        }
    }
}
