//! Finds the inputs on either side of each change in the reference's outcome. Random input all but
//! never lands there, and so misses `<` for `<=`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::error::Result;
use crate::judge::results::learn::QUOTED;
use crate::lab::generate::{Draft, Place};

/// Every student is run on these, so there are not many more than there are generated runs.
const MAX_INPUTS: usize = 120;
const MAX_OF_CHANGES: usize = 72;
const MAX_REFERENCE_RUNS: usize = 2500;
/// How many places of one input are searched, and how many changes are followed in each.
const MAX_PLACES: usize = 8;
const MAX_CHANGES_IN_A_PLACE: usize = 14;
/// One change of outcome may lie at many inputs, as a pass does for an average.
const MAX_OF_A_KIND: usize = 3;
const MAX_CONSTANTS: usize = 40;

static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([-%/]?)\s*\b([0-9][0-9_]{0,14}(?:\.[0-9]+)?)").expect("it is valid")
});

/// For each result, as much of it as does not change with every input.
pub type Outcome = Vec<Vec<String>>;

/// The numbers in the reference's source.
#[derive(Default)]
struct Constants {
    all: Vec<f64>,
    /// Those that it takes a remainder by.
    moduli: Vec<f64>,
    /// It works with fractions that a computer cannot hold exactly.
    is_inexact: bool,
}

fn is_exact(number: f64) -> bool {
    (number * 1024.0).fract() == 0.0
}

impl Constants {
    fn of(source: &str) -> Constants {
        let mut constants = Constants::default();
        for found in CONSTANT.captures_iter(&QUOTED.replace_all(source, "")) {
            let Ok(number) = found[2].replace('_', "").parse::<f64>() else { continue };
            constants.is_inexact |=
                !is_exact(number) || (&found[1] == "/" && number % 100.0 == 0.0);
            constants.moduli.extend((&found[1] == "%" && number >= 2.0).then_some(number));
            for signed in [number].into_iter().chain((&found[1] == "-").then_some(-number)) {
                if !constants.all.contains(&signed) && constants.all.len() < MAX_CONSTANTS {
                    constants.all.push(signed);
                }
            }
        }
        constants
    }

    /// Those that this place can hold, and the first few multiples of each modulus.
    fn for_place(&self, place: &Place) -> BTreeSet<i64> {
        let least = place.number(*place.range.start());
        let multiples = |&modulus: &f64| {
            (0..3).map(move |nth| ((least / modulus).ceil() + f64::from(nth)) * modulus)
        };
        let numbers = self.all.iter().copied().chain(self.moduli.iter().flat_map(multiples));
        numbers.map(|it| place.steps_of(it)).filter(|it| place.range.contains(it)).collect()
    }
}

/// Gives `None` for an input on which the reference fails.
pub type Reference<'a> = dyn FnMut(&[String]) -> Result<Option<Outcome>> + 'a;

struct Search<'a, 'b> {
    reference: &'a mut Reference<'b>,
    constants: Constants,
    known: HashMap<Vec<String>, Option<Outcome>>,
    /// How often each change has been found, by the name of the value and the two outcomes.
    kinds: BTreeMap<(String, Outcome, Outcome), usize>,
    inputs: Vec<Vec<String>>,
}

/// `drafts` are generated inputs to start from.
pub fn find(
    mut drafts: Vec<Draft>,
    source: &str,
    reference: &mut Reference,
) -> Result<Vec<Vec<String>>> {
    drafts.sort_by_cached_key(|draft| draft.places().len());
    drafts.retain(|draft| !draft.places().is_empty());
    let (known, kinds, inputs) = Default::default();
    let mut search = Search { reference, constants: Constants::of(source), known, kinds, inputs };
    let mut searched = HashSet::new();
    for draft in &drafts {
        for (index, place) in draft.places().iter().enumerate().take(MAX_PLACES) {
            let is_open =
                search.known.len() < MAX_REFERENCE_RUNS && search.inputs.len() < MAX_OF_CHANGES;
            if is_open && searched.insert((index, set(draft, index, *place.range.start()))) {
                search.place(draft, index, place)?;
            }
        }
    }
    search.add_constants(&drafts)?;
    Ok(search.inputs)
}

fn set(draft: &Draft, index: usize, steps: i64) -> Vec<String> {
    draft.with(|at, _| (at == index).then_some(steps)).lines()
}

/// How often each verdict comes in a long run is no part of the kind of change.
fn kind_of(outcome: &Outcome) -> Outcome {
    outcome
        .iter()
        .map(|it| it.iter().cloned().collect::<BTreeSet<_>>().into_iter().collect())
        .collect()
}

impl Search<'_, '_> {
    fn outcome(&mut self, input: Vec<String>) -> Result<Option<Outcome>> {
        if !self.known.contains_key(&input) {
            let outcome = (self.reference)(&input)?;
            self.known.insert(input.clone(), outcome);
        }
        Ok(self.known[&input].clone())
    }

    fn keep(&mut self, input: Vec<String>) -> Result<()> {
        if self.inputs.len() < MAX_INPUTS
            && !self.inputs.contains(&input)
            && self.outcome(input.clone())?.is_some()
        {
            self.inputs.push(input);
        }
        Ok(())
    }

    fn place(&mut self, draft: &Draft, index: usize, place: &Place) -> Result<()> {
        let others = draft.places().into_iter().take(MAX_PLACES);
        let mut marks = self.constants.for_place(place);
        marks.extend(others.filter(|it| it.decimals == place.decimals).map(|it| it.steps));
        marks.retain(|it| place.range.contains(it));
        let probes: BTreeSet<i64> =
            marks.iter().copied().chain([*place.range.start(), *place.range.end()]).collect();
        let mut gaps: Vec<(i64, i64)> =
            probes.iter().copied().zip(probes.iter().copied().skip(1)).collect();
        gaps.reverse();
        let mut found = 0;
        while let Some((low, high)) = gaps.pop().filter(|_| found < MAX_CHANGES_IN_A_PLACE) {
            let ends =
                self.outcome(set(draft, index, low))?.zip(self.outcome(set(draft, index, high))?);
            let Some((below, above)) = ends.filter(|(below, above)| below != above) else {
                continue;
            };
            let times = self
                .kinds
                .entry((place.name.into(), kind_of(&below), kind_of(&above)))
                .or_default();
            if *times >= MAX_OF_A_KIND {
                continue;
            } else if high - low > 1 {
                let middle = low + (high - low) / 2;
                gaps.extend([(middle, high), (low, middle)]);
                continue;
            }
            (*times, found) = (*times + 1, found + 1);
            // Where a sum of fractions lands just on a limit, the order of the arithmetic decides the
            // side, and two correct programs differ. So such a boundary is tried one step off.
            let is_inexact = |steps: i64| {
                let places = draft.with(|at, _| (at == index).then_some(steps)).places();
                self.constants.is_inexact || places.iter().any(|it| !is_exact(it.number(it.steps)))
            };
            let is_given = marks.contains(&low) || marks.contains(&high);
            let off = i64::from(!is_given && (is_inexact(low) || is_inexact(high)));
            for steps in [low - off, high + off].into_iter().filter(|it| place.range.contains(it)) {
                self.keep(set(draft, index, steps))?;
            }
        }
        Ok(())
    }

    /// A number may jump at a constant where no verdict does, and equal values are a boundary too.
    fn add_constants(&mut self, drafts: &[Draft]) -> Result<()> {
        let mut tiers: [Vec<Vec<String>>; 3] = Default::default();
        let mut times = HashMap::<&str, usize>::new();
        for draft in drafts {
            let places = draft.places();
            for (index, place) in places.iter().enumerate().take(MAX_PLACES) {
                let times = times.entry(place.name).or_default();
                *times += 1;
                if *times > MAX_OF_A_KIND {
                    continue;
                }
                let tier = if *times == 1 { 0 } else { 2 };
                let everywhere =
                    |number: f64| draft.with(|_, it| Some(it.steps_of(number))).lines();
                for steps in self.constants.for_place(place) {
                    tiers[tier].push(set(draft, index, steps));
                    let near =
                        [steps - 1, steps + 1].into_iter().filter(|it| place.range.contains(it));
                    tiers[tier.max(1)].extend(near.map(|it| set(draft, index, it)));
                    tiers[tier.max(1)].extend(
                        (!self.constants.is_inexact).then(|| everywhere(place.number(steps))),
                    );
                }
                for other in places[..index].iter().filter(|it| it.range == place.range).take(3) {
                    tiers[tier].extend([
                        set(draft, index, other.steps),
                        everywhere(other.number(other.steps)),
                    ]);
                }
            }
        }
        tiers.concat().into_iter().take(4 * MAX_INPUTS).try_for_each(|input| self.keep(input))
    }
}
