//! Whether the reference draws, and with what.

use std::collections::{BTreeSet, HashSet};

use super::Shown;
use crate::judge::results::drawing::Ink;
use crate::judge::results::scan::Row;

/// A drawing that never changes has at least this many rows, or it is a border.
const MIN_FIXED_ROWS: usize = 3;

/// The letters of a row such as `XOXO` or `o o o`.
fn letters_of(row: &str) -> Option<BTreeSet<char>> {
    let letters: Vec<char> = row.chars().filter(|c| c.is_alphanumeric()).collect();
    let different: BTreeSet<char> = letters.iter().copied().collect();
    let repeats = different.len() <= 2 && letters.len() > 2 * different.len();
    (repeats && different.iter().all(|c| c.is_alphabetic())).then_some(different)
}

/// `None` if the reference draws nothing but decoration.
pub fn ink(runs: &[Shown], rows: &[Vec<Row>], is_fixed: bool) -> Option<Ink> {
    let mut ink = Ink::default();
    let drawn =
        |rows: &Vec<Row>| rows.iter().filter_map(|it| letters_of(&it.text)).collect::<Vec<_>>();
    // A word such as "aaa" or "III" comes now and then, and a drawing in row after row.
    let lettered: Vec<_> = rows.iter().map(drawn).filter(|it| it.len() > 1).collect();
    if lettered.len() * 4 > runs.len() {
        ink.letters = lettered.into_iter().flatten().flatten().collect();
    }
    let blocks: Vec<Vec<Vec<&str>>> = rows.iter().map(|it| ink.blocks(it)).collect();
    let mut constant = blocks.first()?.clone();
    constant.retain(|block| blocks.iter().all(|run| run.contains(block)));
    constant.retain(|block| !is_fixed || block.len() < MIN_FIXED_ROWS);
    let drawings: Vec<&Vec<&str>> =
        blocks.iter().flatten().filter(|it| !constant.contains(it)).collect();
    let used: HashSet<&str> = drawings.iter().copied().flatten().copied().collect();
    let decoration = constant.iter().flatten().filter(|row| !used.contains(*row));
    let decoration = decoration.map(|row| row.to_string()).collect();
    // Empty brackets are an empty list, and a line that comes with each turn of a menu is a border.
    let is_drawing = used.len() > 2 || drawings.iter().any(|it| it.len() >= MIN_FIXED_ROWS);
    is_drawing.then_some(Ink { decoration, ..ink })
}
