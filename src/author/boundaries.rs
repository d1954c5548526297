//! Finds the inputs on either side of each change in the reference's outcome. Random input hardly
//! ever lands there, and so misses a `<` that should be `<=`.
//!
//! One number of an input is varied at a time. Say that a score runs from 0 to 100, and the
//! reference tests `score >= 50`. The ends of the range and the source's constants are tried first:
//! 0, 50 and 100. The outcome differs between 0 and 50, so that gap is halved until 49 and 50 are
//! left, and both inputs are kept.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::error::Result;
use crate::judge::results::learn::STRING_LITERAL;
use crate::lab::generate::{Draft, Place};

/// Every student is run on each input, so this is close to the default number of generated runs.
const MAX_INPUTS: usize = 120;
/// No new place is searched once there are this many inputs, which leaves room for the constants.
const MAX_INPUTS_AT_CHANGES: usize = 72;
const MAX_REFERENCE_RUNS: usize = 2500;
/// How many places of one input are searched, and how many changes are followed in each.
const MAX_PLACES: usize = 8;
const MAX_CHANGES_IN_A_PLACE: usize = 14;
/// How often one change of outcome is kept: an average, say, crosses the pass mark at many inputs.
/// It also bounds how many places of one value are set to the constants.
const MAX_TIMES_PER_KIND: usize = 3;
const MAX_CONSTANTS: usize = 40;

static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([-%/]?)\s*\b([0-9][0-9_]{0,14}(?:\.[0-9]+)?)").expect("it is valid")
});

/// What is compared between two runs: a list of values for each result. A result that changes with
/// nearly every input shows only whether it was printed.
pub type Outcome = Vec<Vec<String>>;

/// The numbers in the reference's source.
#[derive(Default)]
struct Constants {
    all: Vec<f64>,
    /// The numbers that follow a `%`.
    moduli: Vec<f64>,
    /// The source has a fraction that a float cannot hold exactly, or divides by a multiple of 100.
    is_inexact: bool,
}

fn is_exact(number: f64) -> bool {
    (number * 1024.0).fract() == 0.0
}

impl Constants {
    fn of(source: &str) -> Constants {
        let mut constants = Constants::default();
        for found in CONSTANT.captures_iter(&STRING_LITERAL.replace_all(source, "")) {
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

    /// The constants, and the first few multiples of each modulus, that are in this place's range.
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
            let has_budget = search.known.len() < MAX_REFERENCE_RUNS
                && search.inputs.len() < MAX_INPUTS_AT_CHANGES;
            if has_budget
                && searched.insert((index, input_with(draft, index, *place.range.start())))
            {
                search.search_place(draft, index, place)?;
            }
        }
    }
    search.add_constants(&drafts)?;
    Ok(search.inputs)
}

/// The draft's lines, with the number at `index` set to `steps`.
fn input_with(draft: &Draft, index: usize, steps: i64) -> Vec<String> {
    draft.with(|at, _| (at == index).then_some(steps)).lines()
}

/// The outcome with each result's values sorted and without repeats, so that runs that differ only
/// in how often they print a verdict are of one kind.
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

    /// Halves each gap whose ends have different outcomes. The gaps lie between the range's ends
    /// and the anchors: the constants, and the input's own numbers.
    fn search_place(&mut self, draft: &Draft, index: usize, place: &Place) -> Result<()> {
        let others = draft.places().into_iter().take(MAX_PLACES);
        let mut anchors = self.constants.for_place(place);
        anchors.extend(others.filter(|it| it.decimals == place.decimals).map(|it| it.steps));
        anchors.retain(|it| place.range.contains(it));
        let probes: BTreeSet<i64> =
            anchors.iter().copied().chain([*place.range.start(), *place.range.end()]).collect();
        let mut gaps: Vec<(i64, i64)> =
            probes.iter().copied().zip(probes.iter().copied().skip(1)).collect();
        gaps.reverse();
        let mut found = 0;
        while let Some((low, high)) = gaps.pop().filter(|_| found < MAX_CHANGES_IN_A_PLACE) {
            let ends = self
                .outcome(input_with(draft, index, low))?
                .zip(self.outcome(input_with(draft, index, high))?);
            let Some((below, above)) = ends.filter(|(below, above)| below != above) else {
                continue;
            };
            let times = self
                .kinds
                .entry((place.name.into(), kind_of(&below), kind_of(&above)))
                .or_default();
            if *times >= MAX_TIMES_PER_KIND {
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
            let is_at_anchor = anchors.contains(&low) || anchors.contains(&high);
            let off = i64::from(!is_at_anchor && (is_inexact(low) || is_inexact(high)));
            for steps in [low - off, high + off].into_iter().filter(|it| place.range.contains(it)) {
                self.keep(input_with(draft, index, steps))?;
            }
        }
        Ok(())
    }

    /// Adds inputs with a number at or next to a constant, or equal to another number. A computed
    /// result may jump there with no change of outcome, which the search cannot see.
    fn add_constants(&mut self, drafts: &[Draft]) -> Result<()> {
        // By priority, since only the first inputs fit.
        let mut tiers: [Vec<Vec<String>>; 3] = Default::default();
        let mut times = HashMap::<&str, usize>::new();
        for draft in drafts {
            let places = draft.places();
            for (index, place) in places.iter().enumerate().take(MAX_PLACES) {
                let times = times.entry(place.name).or_default();
                *times += 1;
                if *times > MAX_TIMES_PER_KIND {
                    continue;
                }
                let tier = if *times == 1 { 0 } else { 2 };
                let everywhere =
                    |number: f64| draft.with(|_, it| Some(it.steps_of(number))).lines();
                for steps in self.constants.for_place(place) {
                    tiers[tier].push(input_with(draft, index, steps));
                    let near =
                        [steps - 1, steps + 1].into_iter().filter(|it| place.range.contains(it));
                    tiers[tier.max(1)].extend(near.map(|it| input_with(draft, index, it)));
                    tiers[tier.max(1)].extend(
                        (!self.constants.is_inexact).then(|| everywhere(place.number(steps))),
                    );
                }
                for other in places[..index].iter().filter(|it| it.range == place.range).take(3) {
                    tiers[tier].extend([
                        input_with(draft, index, other.steps),
                        everywhere(other.number(other.steps)),
                    ]);
                }
            }
        }
        tiers.concat().into_iter().take(4 * MAX_INPUTS).try_for_each(|input| self.keep(input))
    }
}
