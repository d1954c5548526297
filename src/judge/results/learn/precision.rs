//! How closely each result must be matched, going by how the reference prints it.

use std::collections::HashSet;

use super::pieces::Piece;
use crate::judge::results::agree::{Precision, decimals};
use crate::judge::results::scan::Scan;

/// A reference that prints this many decimals has not rounded, unless every number has as many.
const MIN_UNROUNDED_DECIMALS: usize = 7;

pub fn precision(piece: &Piece, source: Option<&str>) -> Precision {
    let texts = piece.held.iter().flat_map(|run| run.values.iter().map(|&at| run.scan.text(at)));
    if !piece.is_text() {
        let widths: HashSet<usize> = texts.clone().map(str::len).collect();
        let is_padded = widths.len() == 1
            && texts.clone().any(|it| it.len() > 1 && it.starts_with('0') && !it.contains('.'));
        return Precision {
            is_padded,
            decimals: rounding(texts, source.unwrap_or_default()),
            ..Precision::default()
        };
    }
    let typed = piece.present().flat_map(|run| &run.typed.rows).map(|row| &*row.text);
    let cases = |texts: &mut dyn Iterator<Item = &str>| {
        texts
            .flat_map(str::chars)
            .filter(|c| c.is_alphabetic())
            .map(char::is_uppercase)
            .collect::<HashSet<_>>()
    };
    let is_fixed = piece.present().all(|run| run.typed.values.is_empty());
    let printed_gaps =
        gaps(piece.held.iter().flat_map(|run| run.values.iter().map(|&at| (run.scan, at))));
    let typed_gaps =
        gaps(piece.present().flat_map(|run| (0..run.typed.values.len()).map(|at| (run.typed, at))));
    let is_of_list = |gap: &&str| matches!(gap.trim_matches([' ', '\'', '"']), "" | ",");
    Precision {
        decimals: None,
        is_padded: false,
        is_text: true,
        // Where input and output are all of one case, the task is not about case.
        keeps_case: !is_fixed && cases(&mut texts.chain(typed)).len() > 1,
        keeps_punctuation: !is_fixed
            && (printed_gaps.len().max(typed_gaps.len()) > 1
                || !printed_gaps.iter().all(is_of_list)),
    }
}

/// What stands between two words of one series.
fn gaps<'a>(values: impl Iterator<Item = (&'a Scan, usize)>) -> HashSet<&'a str> {
    let is_inside = |&(scan, at): &(&Scan, usize)| {
        scan.values[at].number.is_none() && scan.series[scan.values[at].series].values.start < at
    };
    values.filter(is_inside).filter_map(|(scan, at)| scan.gap(at)).collect()
}

fn rounding<'a>(numbers: impl Iterator<Item = &'a str>, source: &str) -> Option<u8> {
    let all: Vec<usize> = numbers.filter(|it| !it.contains(['e', 'E'])).map(decimals).collect();
    let most = all.iter().copied().max()?;
    let full = all.iter().filter(|&&it| it == most).count();
    // `%f` and `cout` cut a number short, though the author chose no rounding.
    let is_default = (most == 6 && ["%f", "%lf"].iter().any(|it| source.contains(it)))
        || (most > 0
            && source.contains("cout")
            && !source.contains("precision")
            && !source.contains("round"));
    let is_rounded = match most {
        _ if is_default => false,
        0..=2 => true,
        3..MIN_UNROUNDED_DECIMALS => full * 10 >= all.len() * 6,
        _ => full == all.len() && full >= 10 && most <= 12,
    };
    is_rounded.then_some(most as u8)
}
