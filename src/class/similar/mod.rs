//! Compares a class's submissions with each other, and with those of earlier years.
//!
//! It reads what marking kept, and no mark reads what it finds.

mod given;
mod works;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::works::EarlierYear;
use self::works::Work;
use super::Graded;
use super::examine::{digest, panicked};
use crate::error::Result;
use crate::lab::Lab;
use crate::language::Language;
use crate::similarity::{self, Cohort, Corpus, Entry, Match, Program, Shared};

/// So many of an exercise's closest pairs are shown side by side. Further down the list, a flagged
/// pair is shown only if it is the closest of one of its two programs.
const SHOWN_PAIRS: usize = 30;

/// What the class report and the marking page show. `class.json` holds it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Similar {
    pub exercises: Vec<Compared>,
    /// How many groups' members were not compared with each other.
    pub groups: usize,
}

/// One exercise.
#[derive(Clone, Serialize, Deserialize)]
pub struct Compared {
    pub title: String,
    pub cohorts: Vec<Cohort>,
    pub clusters: Vec<Vec<Author>>,
    /// How many pairs are flagged, shown or not.
    pub flagged: usize,
    /// Those that are shown side by side, the most alike first.
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// Their places in the class. There are several if a group handed the work in.
    Students(Vec<usize>),
    Earlier {
        year: String,
        id: String,
        name: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pair {
    /// Names its files and its screen, without saying whose it is.
    pub handle: String,
    pub authors: [Author; 2],
    pub language: Language,
    pub score: f64,
    pub is_flagged: bool,
    /// What the two share besides source, in a few words.
    pub signs: Vec<String>,
}

/// Is told of every pair that has a score.
pub trait Listener {
    fn pair(&mut self, exercise: &str, authors: [&Author; 2], found: &Match);
    /// A pair that is to be shown side by side.
    fn shown(&mut self, exercise: &Compared, pair: &Pair, shared: &Shared) -> Result<()>;
}

pub struct Comparison<'a> {
    pub graded: &'a Graded,
    /// The output folder.
    pub root: &'a Path,
    pub lab: &'a Lab,
    /// The source files of the lab's starter in a language.
    pub starter: &'a dyn Fn(Language) -> Vec<(String, String)>,
    pub earlier: &'a [EarlierYear],
    pub jobs: usize,
}

impl Comparison<'_> {
    pub fn run(&self, listener: &mut dyn Listener) -> Result<Similar> {
        let (mut works, groups) = works::of_class(self.graded, self.root);
        works.extend(self.earlier.iter().flat_map(EarlierYear::works));
        let entries = self.entries(&works)?;
        let compare = |(exercise, mut entries): (usize, Vec<(usize, Entry)>)| {
            self.join_the_larger_cohort(exercise, &mut entries, &works);
            let languages = entries.iter().map(|(_, entry)| entry.language).collect();
            let given = self.given(&self.lab.exercises[exercise], languages);
            let (works, entries): (Vec<&Work>, _) =
                entries.into_iter().map(|(work, entry)| (&works[work], entry)).unzip();
            self.compare(exercise, &works, &Corpus::new(entries, &given), listener)
        };
        let exercises = entries.into_iter().enumerate().map(compare).collect::<Result<_>>()?;
        Ok(Similar { exercises, groups })
    }

    /// For each exercise, the programs that there are, each with the place of its work.
    fn entries(&self, works: &[Work]) -> Result<Vec<Vec<(usize, Entry)>>> {
        let lab = self.lab;
        let of_work = |place: usize| {
            let work = &works[place];
            let entry = move |(exercise, program): (usize, Option<Program>)| {
                let (program, is_earlier) = (program?, work.is_earlier());
                let features = program.features();
                // An empty file is no program, and must not make the class seem larger.
                if features.is_empty() && program.language.profile().grammar().is_some() {
                    return None;
                }
                let entry = Entry {
                    language: program.language,
                    features,
                    group: work.group.unwrap_or(place),
                    is_earlier,
                    was_run: !is_earlier || program.behaviour != Default::default(),
                };
                Some((exercise, place, entry))
            };
            work.programs(lab).into_iter().enumerate().filter_map(entry)
        };
        let mut entries = Vec::from_iter(lab.exercises.iter().map(|_| Vec::new()));
        let (count, each) = (works.len(), works.len() / self.jobs + 1);
        std::thread::scope(|scope| {
            let spawn = |first: usize| {
                scope.spawn(move || Vec::from_iter((first..count).take(each).flat_map(of_work)))
            };
            let workers = Vec::from_iter((0..count).step_by(each).map(spawn));
            let parts = Vec::from_iter(workers.into_iter().map(|worker| worker.join()));
            for part in parts {
                for (exercise, place, entry) in part.map_err(|_| panicked())? {
                    entries[exercise].push((place, entry));
                }
            }
            Ok(entries)
        })
    }

    /// A C program that is renamed to `.cpp` is compared as C, if that is what more of the class wrote.
    fn join_the_larger_cohort(
        &self,
        exercise: usize,
        entries: &mut [(usize, Entry)],
        works: &[Work],
    ) {
        let mut counts = HashMap::<Language, usize>::new();
        entries.iter().for_each(|(_, entry)| *counts.entry(entry.language).or_default() += 1);
        for (work, entry) in entries {
            let subset = entry.language.profile().naming().subset;
            if let Some((language, words)) =
                subset.filter(|it| counts.get(&it.0) >= counts.get(&entry.language))
                && let Some(program) = works[*work].programs(self.lab).swap_remove(exercise)
                && !program.has_in_its_code(words)
            {
                (entry.language, entry.features) =
                    (language, Program { language, ..program }.features());
            }
        }
    }

    /// `works` has the work of each of the corpus's programs.
    fn compare(
        &self,
        place: usize,
        works: &[&Work],
        corpus: &Corpus,
        listener: &mut dyn Listener,
    ) -> Result<Compared> {
        let (exercise, (matches, cohorts)) = (&self.lab.exercises[place], similarity::rank(corpus));
        let authors =
            |all: Vec<usize>| all.into_iter().map(|it| works[it].author.clone()).collect();
        let mut compared = Compared {
            title: exercise.title().into(),
            cohorts,
            clusters: similarity::clusters(&matches).into_iter().map(authors).collect(),
            flagged: matches.iter().filter(|it| it.is_flagged).count(),
            pairs: Vec::new(),
        };
        let mut in_flagged_pair = HashSet::new();
        for (rank, found) in matches.iter().enumerate() {
            let both = [works[found.a], works[found.b]];
            listener.pair(&exercise.name, both.map(|it| &it.author), found);
            let is_closest = found.is_flagged
                && [found.a, found.b].map(|it| in_flagged_pair.insert(it)).contains(&true);
            if rank >= SHOWN_PAIRS && !is_closest {
                continue;
            }
            let program = |at: usize| {
                let program = works[at].programs(self.lab).swap_remove(place)?;
                Some(Program { language: corpus.language(at), ..program })
            };
            let [Some(a), Some(b)] = [found.a, found.b].map(program) else { continue };
            let shared = Shared::of(corpus, [(found.a, &a), (found.b, &b)]);
            let ids = both.map(|it| it.author.ids(&self.graded.class));
            let pair = Pair {
                handle: digest(&format!("{:?}", (&exercise.name, ids)))[..16].into(),
                authors: both.map(|it| it.author.clone()),
                language: a.language,
                score: found.score,
                is_flagged: found.is_flagged,
                signs: shared.signs(),
            };
            listener.shown(&compared, &pair, &shared)?;
            compared.pairs.push(pair);
        }
        Ok(compared)
    }
}

impl Author {
    /// As `similar.json` has them. One of an earlier year is `YEAR/ID`.
    pub fn ids(&self, class: &super::Class) -> Vec<String> {
        match self {
            Author::Students(places) => {
                places.iter().map(|it| class.students[*it].id.clone()).collect()
            }
            Author::Earlier { year, id, .. } => vec![format!("{year}/{id}")],
        }
    }
}

impl Similar {
    pub const FILE: &str = "similar.json";
    /// The folder that has two files for each pair that is shown: its page, and what it shares.
    pub const PAIRS: &str = "similar-pairs";

    pub fn pairs(&self) -> impl Iterator<Item = (&Compared, &Pair)> {
        self.exercises.iter().flat_map(|it| it.pairs.iter().map(move |pair| (it, pair)))
    }

    pub fn flagged(&self) -> usize {
        self.exercises.iter().map(|it| it.flagged).sum()
    }

    /// All that comparing has written in the output folder.
    pub fn files(&self) -> impl Iterator<Item = String> {
        let of_pairs = self.pairs().flat_map(|(_, pair)| [pair.page(), pair.shared_file()]);
        of_pairs.chain([Similar::FILE.into()])
    }
}

impl Compared {
    pub fn can_flag(&self) -> bool {
        self.cohorts.iter().any(Cohort::can_flag)
    }

    pub fn cohort_of(&self, pair: &Pair) -> Option<&Cohort> {
        self.cohorts.iter().find(|it| it.language == pair.language)
    }
}

impl Pair {
    pub fn page(&self) -> String {
        format!("{}/{}.html", Similar::PAIRS, self.handle)
    }

    pub fn shared_file(&self) -> String {
        format!("{}/{}.json", Similar::PAIRS, self.handle)
    }
}
