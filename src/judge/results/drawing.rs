//! Drawings: rows of stars or other marks, in which every space counts.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::scan::Row;

/// What the reference draws with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ink {
    /// Letters that it draws with, besides every mark that is no letter or digit.
    pub letters: BTreeSet<char>,
    /// Rows that only decorate.
    pub decoration: BTreeSet<String>,
}

impl Ink {
    pub fn draws(&self, row: &str) -> bool {
        !row.is_empty() && row.chars().all(|c| !c.is_alphanumeric() || self.letters.contains(&c))
    }

    /// Each stretch of drawn rows.
    pub fn blocks<'a>(&self, rows: &'a [Row]) -> Vec<Vec<&'a str>> {
        let is_gap = |row: &Row| !self.draws(&row.text) || self.decoration.contains(&row.text);
        let blocks = rows.split(is_gap).map(|rows| rows.iter().map(|it| &*it.text).collect());
        let is_underline =
            |block: &Vec<&str>| matches!(block[..], [only] if is_horizontal_rule(only));
        blocks.filter(|block: &Vec<&str>| !block.is_empty() && !is_underline(block)).collect()
    }
}

pub fn is_horizontal_rule(row: &str) -> bool {
    ['-', '=', '_', '~', '─', '═'].iter().any(|&mark| row.trim().chars().all(|c| c == mark))
}

pub fn indent(row: &str) -> usize {
    row.len() - row.trim_start_matches(' ').len()
}
