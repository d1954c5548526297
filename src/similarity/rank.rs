//! Scores pairs of programs, and flags those that stand out from their class.
//!
//! Scores are worked out as odds: what a pair shares, over what it does not. Two programs that
//! share a weight of 18, and each have 4 more of their own, have odds of 18 / (4 + 2) = 3, which
//! is a score of 3 / (3 + 1) = 0.75.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::corpus::{Corpus, Overlap};
use crate::language::Language;

/// Added to what a pair does not share, so that sharing a little and differing in nothing is not certainty.
const DOUBT: f32 = 2.0;
/// Shared behaviour of this weight adds 1 to the odds, however long the programs are.
const BEHAVIOUR_PER_ODDS: f32 = 6.0;
/// No pair is flagged that shares less source than this, which is about four statements that nobody
/// else has. So behaviour alone flags nobody: students who work apart do make the same mistakes.
const MIN_EVIDENCE: f32 = 12.0;
/// A flagged pair's odds are at least the class's usual odds times this, times the logarithm of the
/// class's size. A larger class has more pairs, and so closer ones by chance.
const STANDS_OUT: f32 = 3.0;
/// The usual odds are taken to be at least this, since a few unlike programs say little about chance.
const MIN_USUAL_ODDS: f32 = 0.5;
/// Fewer programs than this cannot show what is rare.
const MIN_PROGRAMS: usize = 5;
const SPREAD_BARS: usize = 20;

/// Two programs, by their places in the corpus. `a` is this year's, and comes first.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub a: usize,
    pub b: usize,
    /// From 0 to 1, to three places.
    pub score: f64,
    pub is_flagged: bool,
}

/// The programs of one exercise in one language, which set the standard for each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cohort {
    pub language: Language,
    /// This year's programs, and those of earlier years.
    pub programs: usize,
    pub earlier: usize,
    pub reliability: Reliability,
    /// The median score of a program's closest match, apart from near copies.
    pub usual: f64,
    /// The score from which a pair can be flagged.
    pub threshold: f64,
    /// This year's programs that have too little of their own for even an exact copy to be flagged.
    pub too_plain: usize,
    /// For each twentieth of the scores: the programs whose closest match is there, and the flagged among them.
    pub spread: Vec<[usize; 2]>,
}

/// How far a cohort's flags can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reliability {
    CanTell,
    /// Most programs are too plain. A pair of the others can still be flagged.
    TaskTooSmall,
    /// Nothing is flagged.
    TooFewPrograms,
    /// labcheck cannot read the language, so only behaviour is compared, and nothing is flagged.
    SourceNotRead,
}

impl Overlap {
    fn odds(self) -> f32 {
        // The harmonic mean is at most twice the smaller of the two, however much is added to the other.
        let [a, b] = self.unshared;
        let unshared = if a + b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 };
        self.shared_source / (unshared + DOUBT) + self.shared_behaviour / BEHAVIOUR_PER_ODDS
    }
}

fn score(odds: f32) -> f64 {
    (f64::from(odds / (odds + 1.0)) * 1000.0).round() / 1000.0
}

/// The pairs that have anything in common, the most alike first, and how each language stands.
pub fn rank(corpus: &Corpus) -> (Vec<Match>, Vec<Cohort>) {
    let entries = &corpus.entries;
    let mut pairs = BTreeMap::new();
    for (a, entry) in entries.iter().enumerate().filter(|(_, it)| !it.is_earlier) {
        for (b, overlap) in corpus.overlaps(a, |b| entries[b].group != entry.group) {
            pairs.insert(if b < a && !entries[b].is_earlier { (b, a) } else { (a, b) }, overlap);
        }
    }
    let mut closest_stranger = vec![0f32; entries.len()];
    for (&(a, b), overlap) in &pairs {
        for program in [a, b].into_iter().filter(|_| corpus.families[a] != corpus.families[b]) {
            closest_stranger[program] = closest_stranger[program].max(overlap.odds());
        }
    }
    let languages =
        BTreeSet::from_iter(entries.iter().filter(|it| !it.is_earlier).map(|it| it.language));
    let cohort = |language| (language, Cohort::new(corpus, language, &closest_stranger));
    let mut cohorts = BTreeMap::from_iter(languages.into_iter().map(cohort));
    let judge = |((a, b), overlap): ((usize, usize), Overlap)| {
        let (cohort, score) = (&cohorts[&entries[a].language], score(overlap.odds()));
        let is_flagged =
            cohort.can_flag() && score >= cohort.threshold && overlap.shared_source >= MIN_EVIDENCE;
        Match { a, b, score, is_flagged }
    };
    let mut matches = Vec::from_iter(pairs.into_iter().map(judge).filter(|it| it.score > 0.0));
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));

    let mut closest = vec![(0f64, false); entries.len()];
    for one in &matches {
        for program in [one.a, one.b] {
            let (score, is_flagged) = closest[program];
            closest[program] = (score.max(one.score), is_flagged || one.is_flagged);
        }
    }
    for (entry, (score, is_flagged)) in entries.iter().zip(closest) {
        if let Some(cohort) = cohorts.get_mut(&entry.language).filter(|_| !entry.is_earlier) {
            let bar =
                &mut cohort.spread[((score * SPREAD_BARS as f64) as usize).min(SPREAD_BARS - 1)];
            *bar = [bar[0] + 1, bar[1] + usize::from(is_flagged)];
        }
    }
    (matches, cohorts.into_values().collect())
}

impl Cohort {
    pub fn can_flag(&self) -> bool {
        matches!(self.reliability, Reliability::CanTell | Reliability::TaskTooSmall)
    }

    /// `closest` is by program: its best odds with a program that is no near copy of it.
    fn new(corpus: &Corpus, language: Language, closest: &[f32]) -> Cohort {
        let all = corpus.entries.iter().enumerate().filter(|(_, it)| it.language == language);
        let size = all.clone().count();
        let current = all.filter(|(_, it)| !it.is_earlier).map(|(program, _)| program);
        let own = |program| (program, corpus.weight_of(program, |it| !it.kind.is_behaviour()));
        let own = Vec::from_iter(current.map(own));
        // An untouched starter is like nothing, which says nothing about those who did the task.
        let mut odds = Vec::from_iter(own.iter().filter(|it| it.1 > 0.0).map(|it| closest[it.0]));
        odds.sort_by(f32::total_cmp);
        let usual = odds.get(odds.len() / 2).copied().unwrap_or(0.0);
        let threshold =
            STANDS_OUT * (size.max(MIN_PROGRAMS) as f32).ln() * usual.max(MIN_USUAL_ODDS);
        // An exact copy shares all of a program's weight, and has odds of that over `DOUBT`.
        let too_plain = own.iter().filter(|it| it.1 < MIN_EVIDENCE.max(threshold * DOUBT)).count();
        let reliability = if language.profile().grammar().is_none() {
            Reliability::SourceNotRead
        } else if size < MIN_PROGRAMS {
            Reliability::TooFewPrograms
        } else if 2 * too_plain > own.len() {
            Reliability::TaskTooSmall
        } else {
            Reliability::CanTell
        };
        Cohort {
            language,
            programs: own.len(),
            earlier: size - own.len(),
            reliability,
            usual: score(usual),
            threshold: score(threshold),
            too_plain,
            spread: vec![[0; 2]; SPREAD_BARS],
        }
    }
}

/// The sets of programs that flagged pairs join, in the order of their closest pairs.
pub fn clusters(matches: &[Match]) -> Vec<Vec<usize>> {
    let flagged = || matches.iter().filter(|it| it.is_flagged);
    let mut partners = BTreeMap::<usize, Vec<usize>>::new();
    for (one, other) in flagged().flat_map(|it| [(it.a, it.b), (it.b, it.a)]) {
        partners.entry(one).or_default().push(other);
    }
    let mut clusters = Vec::new();
    for first in flagged() {
        let (mut cluster, mut waiting) = (Vec::new(), vec![first.a]);
        while let Some(program) = waiting.pop() {
            if let Some(others) = partners.remove(&program) {
                cluster.push(program);
                waiting.extend(others);
            }
        }
        cluster.sort_unstable();
        clusters.extend((!cluster.is_empty()).then_some(cluster));
    }
    clusters
}
