//! The programs of one exercise, indexed by their features, with a weight for each feature.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::Given;
use super::features::{Feature, Kind};
use crate::language::Language;

/// A program is compared in full with at most this many others, so time grows as the class does.
const MAX_CANDIDATES: usize = 32;
/// Candidates are sought among the holders of a program's rarest features, up to this many.
const MAX_VISITS: usize = 8000;
/// One bug gives many wrong answers, and one sentence many words. Only the rarest few count.
const MAX_BEHAVIOURS_OF_A_KIND: usize = 3;
/// Near copies share this much of the smaller one's features, and this much of the larger one's.
const NEAR_COPY_SHARES: (f32, f32) = (0.8, 0.5);
/// Programs that share fewer are alike by chance, however little else they have.
const MIN_NEAR_COPY_FEATURES: f32 = 20.0;

pub struct Entry {
    pub language: Language,
    pub features: Vec<Feature>,
    /// Programs with the same number are not compared.
    pub group: usize,
    /// It is compared with this year's programs, but not with other earlier ones.
    pub is_earlier: bool,
    /// Its behaviour is known.
    pub was_run: bool,
}

/// A program is known by its place among the entries. A feature has an id, the rarest first.
pub struct Corpus {
    /// Their features have moved to `ids`.
    pub(super) entries: Vec<Entry>,
    /// Each program's features, in order. What is given, or most of the class holds, is left out.
    ids: Vec<Vec<u32>>,
    /// These three are by id.
    features: Vec<Feature>,
    holders: Vec<Vec<u32>>,
    weights: Vec<f32>,
    /// By program: the weight of its features that tell programs apart.
    totals: Vec<f32>,
    /// By program: the first of the near copies that it is one of, or else itself.
    pub(super) families: Vec<usize>,
    /// The programs that hold nearly all that is unusual in the reference.
    pub(super) near_reference: Vec<usize>,
}

/// The weight of what two programs have.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    pub shared_source: f32,
    pub shared_behaviour: f32,
    /// Of the kinds that tell programs apart: what both have, and what each has alone.
    pub telling: f32,
    pub unshared: [f32; 2],
}

impl Corpus {
    pub fn new(mut entries: Vec<Entry>, given: &Given) -> Corpus {
        let everyone = Population::of(entries.iter());
        let this_year = Population::of(entries.iter().filter(|it| !it.is_earlier));
        let mut held = Vec::with_capacity(entries.iter().map(|it| it.features.len()).sum());
        for (program, entry) in entries.iter_mut().enumerate() {
            let features = std::mem::take(&mut entry.features);
            // What an untouched starter does is the starter's too.
            let mut source = features.iter().filter(|it| it.kind.tells_apart()).peekable();
            if source.peek().is_none() || !source.all(|it| given.to_all.contains(it)) {
                held.extend(features.iter().map(|feature| (*feature, program as u32)));
            }
        }
        held.sort_unstable();
        let is_held_by_most = |all: &&[(Feature, u32)]| {
            let (kind, language) = (all[0].0.kind, entries[all[0].1 as usize].language);
            let is_most = |holders: usize, of: &Population| {
                holders > 2 && 2 * holders > of.could_hold(kind, language)
            };
            let current = all.iter().filter(|it| !entries[it.1 as usize].is_earlier).count();
            is_most(all.len(), &everyone) || is_most(current, &this_year)
        };
        let (common, mut kept): (Vec<_>, Vec<_>) =
            held.chunk_by(|a, b| a.0 == b.0).partition(is_held_by_most);
        kept.retain(|all| !given.to_all.contains(&all[0].0));
        let near_reference = near_reference(given, &common, &kept);
        if near_reference.is_empty() {
            kept.retain(|all| !given.in_reference.contains(&all[0].0));
        }
        kept.sort_by_key(|all| all.len());
        let mut ids = vec![Vec::new(); entries.len()];
        for (id, all) in kept.iter().enumerate() {
            all.iter().for_each(|(_, program)| ids[*program as usize].push(id as u32));
        }
        let mut corpus = Corpus {
            families: (0..entries.len()).collect(),
            near_reference,
            entries,
            ids,
            features: kept.iter().map(|all| all[0].0).collect(),
            holders: kept.iter().map(|all| all.iter().map(|it| it.1).collect()).collect(),
            weights: Vec::new(),
            totals: Vec::new(),
        };
        corpus.set_weights(vec![1.0; corpus.features.len()]);
        corpus.find_families();
        corpus.set_weights(corpus.weights_by_rarity());
        corpus
    }

    pub fn language(&self, program: usize) -> Language {
        self.entries[program].language
    }

    fn set_weights(&mut self, weights: Vec<f32>) {
        self.weights = weights;
        let total = |program| self.weight_of(program, |it| it.kind.tells_apart());
        self.totals = (0..self.entries.len()).map(total).collect();
    }

    pub(super) fn weight_of(&self, program: usize, is_counted: impl Fn(Feature) -> bool) -> f32 {
        let ids = self.ids[program].iter().map(|&id| id as usize);
        ids.filter(|&id| is_counted(self.features[id])).map(|id| self.weights[id]).sum()
    }

    /// A program joins the family of an earlier one only if it is near that family's first
    /// member. Otherwise a chain of small changes would join programs that have little in common.
    fn find_families(&mut self) {
        for program in 0..self.entries.len() {
            let is_near = |(other, overlap): &(usize, Overlap)| {
                let (a, b) = (self.totals[program], self.totals[*other]);
                overlap.telling >= MIN_NEAR_COPY_FEATURES
                    && overlap.telling >= NEAR_COPY_SHARES.0 * a.min(b)
                    && overlap.telling >= NEAR_COPY_SHARES.1 * a.max(b)
            };
            let is_first = |other: usize| other < program && self.families[other] == other;
            if let Some((first, _)) = self.overlaps(program, is_first).into_iter().find(is_near) {
                self.families[program] = first;
            }
        }
    }

    /// Rarity falls from 1, for a feature that one or two programs hold, toward 0. In a class of
    /// 30 it is 0.63 for three holders, 0.35 for five and 0.13 for ten.
    ///
    /// A family counts as two holders at most, or ten copies of one program would hide each other.
    fn weights_by_rarity(&self) -> Vec<f32> {
        let mut members = vec![0; self.entries.len()];
        let is_counted = |program: usize, members: &mut [u32]| {
            members[self.families[program]] += 1;
            members[self.families[program]] <= 2
        };
        let counted = self.entries.iter().enumerate().filter(|it| is_counted(it.0, &mut members));
        let population = Population::of(counted.map(|(_, entry)| entry));
        let weigh = |(feature, holders): (&Feature, &Vec<u32>)| {
            holders.iter().for_each(|&it| members[self.families[it as usize]] = 0);
            let count = holders.iter().filter(|&&it| is_counted(it as usize, &mut members)).count();
            let language = self.entries[holders[0] as usize].language;
            let class = population.could_hold(feature.kind, language).max(2) as f32;
            let rarity = 1.0 - (count.max(2) as f32 - 1.0).ln() / class.ln();
            feature.kind.worth() * rarity * rarity
        };
        self.features.iter().zip(&self.holders).map(weigh).collect()
    }

    /// The `eligible` programs that are likeliest to be like this one, and what each has of it.
    pub(super) fn overlaps(
        &self,
        program: usize,
        eligible: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Overlap)> {
        let (mut shared, mut visits_left) = (HashMap::<u32, f32>::new(), MAX_VISITS);
        for id in self.ids[program].iter().map(|&id| id as usize) {
            let holders = &self.holders[id];
            if holders.len() == 1 {
                continue;
            }
            // Of very many holders, those around this program are taken, so that all are reached by someone.
            let count = holders.len().min(visits_left).min(2 * MAX_CANDIDATES);
            let own = holders.partition_point(|&it| (it as usize) < program);
            let first = own.saturating_sub(count / 2).min(holders.len() - count);
            for other in &holders[first..first + count] {
                *shared.entry(*other).or_default() += self.weights[id];
            }
            visits_left -= count;
        }
        let shared = shared.into_iter().map(|(other, weight)| (other as usize, weight));
        let mut best = Vec::from_iter(shared.filter(|it| it.0 != program && eligible(it.0)));
        // The bits of a float that is not negative are in the order of its value.
        best.sort_unstable_by_key(|(other, weight)| {
            (Reverse(weight.to_bits()), other.abs_diff(program), *other)
        });
        best.truncate(MAX_CANDIDATES);
        best.into_iter().map(|(other, _)| (other, self.overlap(program, other))).collect()
    }

    fn overlap(&self, a: usize, b: usize) -> Overlap {
        let (mut overlap, mut wrong_answers, mut words) = (Overlap::default(), 0, 0);
        for id in self.shared_ids(a, b) {
            let (kind, weight) = (self.features[id].kind, self.weights[id]);
            if kind.is_behaviour() {
                let seen = if kind == Kind::Word { &mut words } else { &mut wrong_answers };
                *seen += 1;
                overlap.shared_behaviour +=
                    if *seen <= MAX_BEHAVIOURS_OF_A_KIND { weight } else { 0.0 };
            } else {
                overlap.shared_source += weight;
                overlap.telling += if kind.tells_apart() { weight } else { 0.0 };
            }
        }
        overlap.unshared = [a, b].map(|it| (self.totals[it] - overlap.telling).max(0.0));
        overlap
    }

    fn shared_ids(&self, a: usize, b: usize) -> impl Iterator<Item = usize> {
        let mut theirs = self.ids[b].iter().peekable();
        let is_theirs = move |id: &&u32| {
            while theirs.next_if(|it| it < id).is_some() {}
            theirs.peek() == Some(id)
        };
        self.ids[a].iter().filter(is_theirs).map(|&id| id as usize)
    }

    /// What counts of all that both programs have, with its weight and how many programs hold it.
    pub(super) fn shared(&self, a: usize, b: usize) -> HashMap<Feature, (f32, usize)> {
        let weighed = |id: usize| (self.features[id], (self.weights[id], self.holders[id].len()));
        self.shared_ids(a, b).map(weighed).collect()
    }
}

/// A solution that has leaked must not hide those who hand it in. Each of `common` and `others`
/// is one feature, once for each program that holds it.
fn near_reference(
    given: &Given,
    common: &[&[(Feature, u32)]],
    others: &[&[(Feature, u32)]],
) -> Vec<usize> {
    let mut unusual = &given.in_reference - &given.to_all;
    unusual.retain(|feature| feature.kind.tells_apart());
    for all in common {
        unusual.remove(&all[0].0);
    }
    let mut counts = BTreeMap::<usize, f32>::new();
    for (_, program) in others.iter().filter(|all| unusual.contains(&all[0].0)).copied().flatten() {
        *counts.entry(*program as usize).or_default() += 1.0;
    }
    counts.retain(|_, count| *count >= NEAR_COPY_SHARES.0 * unusual.len() as f32);
    counts.into_keys().collect()
}

/// How many programs could hold a feature.
#[derive(Default)]
struct Population {
    by_language: BTreeMap<Language, usize>,
    run: usize,
}

impl Population {
    fn of<'a>(entries: impl Iterator<Item = &'a Entry>) -> Population {
        let mut population = Population::default();
        for entry in entries {
            *population.by_language.entry(entry.language).or_default() += 1;
            population.run += usize::from(entry.was_run);
        }
        population
    }

    /// Source is rare or common within its language: `def` is not rare among two Python programs
    /// in a class that writes Java.
    fn could_hold(&self, kind: Kind, language: Language) -> usize {
        if kind.is_behaviour() {
            self.run
        } else {
            self.by_language.get(&language).map_or(0, |it| *it)
        }
    }
}
