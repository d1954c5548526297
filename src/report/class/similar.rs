//! Writes `similar.json`, and two files for each pair that is shown side by side.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::class::similar::{Author, Compared, Comparison, Listener, Pair, Similar};
use crate::class::{Graded, Store};
use crate::error::{Doing, Result};
use crate::report::html;
use crate::result::FORMAT;
use crate::similarity::{Match, Shared};

/// Besides the flagged ones, which are all listed.
const MAX_PAIRS: usize = 2000;

#[derive(Serialize)]
struct File {
    format: u32,
    pairs: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    a: String,
    b: String,
    score: f64,
    flagged: bool,
    /// The one in which they are most alike, of those in which they are flagged if there are any.
    exercise: String,
}

struct Writer<'a> {
    graded: &'a Graded,
    store: &'a Store,
    /// By the two students' ids.
    rows: HashMap<(String, String), Row>,
    /// By exercise, how many of its pairs have been listed.
    listed: HashMap<String, usize>,
}

pub fn write(comparison: &Comparison, store: &Store) -> Result<Similar> {
    let (rows, listed) = Default::default();
    let mut writer = Writer { graded: comparison.graded, store, rows, listed };
    let similar = comparison.run(&mut writer)?;
    let mut pairs = Vec::from_iter(writer.rows.into_values());
    pairs.sort_by(|x, y| y.score.total_cmp(&x.score).then_with(|| (&x.a, &x.b).cmp(&(&y.a, &y.b))));
    let mut ranks = 0..;
    pairs.retain(|row| ranks.next() < Some(MAX_PAIRS) || row.flagged);
    let json = serde_json::to_vec_pretty(&File { format: FORMAT, pairs });
    store.write(Similar::FILE, &json.doing(store.writing(Similar::FILE))?)?;
    store.prune(Similar::PAIRS, &HashSet::from_iter(similar.files()))?;
    Ok(similar)
}

/// What an earlier run wrote would no longer be true of the class.
pub fn remove(store: &Store) -> Result<()> {
    store.remove(Similar::FILE).and_then(|()| store.remove(Similar::PAIRS))
}

impl Listener for Writer<'_> {
    fn pair(&mut self, exercise: &str, authors: [&Author; 2], found: &Match) {
        let listed = self.listed.entry(exercise.into()).or_default();
        *listed += 1;
        if *listed > MAX_PAIRS && !found.is_flagged {
            return;
        }
        let [left, right] = authors.map(|author| author.ids(&self.graded.class));
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a.clone(), b.clone()))) {
            let (key, Match { score, is_flagged: flagged, .. }) = ((a.clone(), b.clone()), *found);
            if self.rows.get(&key).is_none_or(|it| (it.flagged, it.score) < (flagged, score)) {
                self.rows.insert(key, Row { a, b, score, flagged, exercise: exercise.into() });
            }
        }
    }

    fn shown(&mut self, exercise: &Compared, pair: &Pair, shared: &Shared) -> Result<()> {
        let page = html::similar::pair_page(self.graded, (exercise, pair), shared)?;
        self.store.write(&pair.page(), page.as_bytes())?;
        self.store.write_json(&pair.shared_file(), shared)
    }
}
