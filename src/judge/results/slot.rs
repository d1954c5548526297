//! Where a result stands in a program's output, in a form that holds for all of its runs.

use serde::{Deserialize, Serialize};

use super::scan::Scan;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Slot {
    /// See [`Scan::place`].
    pub place: String,
    /// Which of the series in that place.
    #[serde(skip_serializing_if = "Pick::is_all")]
    pub series: Pick,
    /// Which values of each.
    #[serde(skip_serializing_if = "Pick::is_all")]
    pub column: Pick,
    /// How many values are left out at the start and at the end.
    #[serde(skip)]
    pub trim: (usize, usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pick {
    #[default]
    All,
    /// Counted from 0.
    Nth(usize),
    NthLast(usize),
    /// One stretch of series in neighbouring rows.
    #[serde(skip)]
    Block(usize),
    /// The first stretch of series whose rows start with this phrase. See [`Scan::opener`].
    #[serde(skip)]
    Opener(u64),
}

impl Pick {
    pub fn is_all(&self) -> bool {
        *self == Pick::All
    }

    fn of(self, length: usize) -> std::ops::Range<usize> {
        match self {
            Pick::All | Pick::Block(_) | Pick::Opener(_) => 0..length,
            Pick::Nth(nth) if nth < length => nth..nth + 1,
            Pick::NthLast(nth) if nth < length => length - nth - 1..length - nth,
            _ => 0..0,
        }
    }
}

impl Slot {
    pub fn whole(place: &str) -> Slot {
        Slot { place: place.into(), ..Slot::default() }
    }

    pub fn is_whole(&self) -> bool {
        self.series.is_all() && self.column.is_all() && self.trim == (0, 0)
    }

    pub fn series<'a>(&self, scan: &'a Scan) -> &'a [usize] {
        let all = scan.places.get(&text::hash(self.place.bytes())).map_or(&[][..], |it| it);
        let are_close = |&a: &usize, &b: &usize| scan.series[b].row <= scan.series[a].row + 1;
        match self.series {
            Pick::Block(nth) => all.chunk_by(are_close).nth(nth).unwrap_or_default(),
            Pick::Opener(hash) => {
                let mut stretches = all.chunk_by(|&a, &b| scan.opener(a) == scan.opener(b));
                stretches.find(|it| scan.opener(it[0]) == Some(hash)).unwrap_or_default()
            }
            pick => &all[pick.of(all.len())],
        }
    }

    /// The values that it holds in one run.
    pub fn values(&self, scan: &Scan) -> Vec<usize> {
        let mut values = Vec::new();
        for &series in self.series(scan) {
            let all = &scan.series[series].values;
            values.extend(self.column.of(all.len()).map(|at| all.start + at));
        }
        values.truncate(values.len().saturating_sub(self.trim.1));
        values.drain(..self.trim.0.min(values.len()));
        values
    }
}

/// The values of several slots, in the order in which they were printed.
pub fn values_of<'a>(slots: impl IntoIterator<Item = &'a Slot>, scan: &Scan) -> Vec<usize> {
    let mut values: Vec<usize> = slots.into_iter().flat_map(|slot| slot.values(scan)).collect();
    values.sort();
    values.dedup();
    values
}
