//! A drawing must be the reference's, row for row. It may stand anywhere, and be indented as a
//! whole.

use std::collections::HashSet;
use std::ops::Range;

use super::{Finding, Run, quoted};
use crate::judge::results::drawing::{Ink, indent, is_horizontal_rule};
use crate::judge::results::scan::Row;
use crate::result::Evidence;
use crate::text;

const WRONG_DRAWING: &str = "The drawing is wrong";
/// A row that every run has is a border from this length on. A shorter one is part of the drawing.
const MIN_BORDER_LENGTH: usize = 5;
const MAX_SHOWN_ROWS: usize = 25;

pub struct DrawingFit {
    /// The rows that every run has.
    constant: HashSet<String>,
}

/// The first row of `block` that `rows` do not have, once the two are lined up. The first of `rows`
/// may start with a prompt.
fn first_difference(block: &[&str], rows: &[Row], ink: &Ink) -> Option<usize> {
    let lined_up = block.iter().zip(rows).filter(|(_, row)| ink.draws(&row.text));
    let mut shifts: Vec<isize> =
        lined_up.map(|(want, row)| indent(&row.text) as isize - indent(want) as isize).collect();
    shifts.sort();
    let shift = shifts.get(shifts.len() / 2).copied().unwrap_or(0);
    let agrees = |(want, row): &(&&str, &Row)| {
        let Some(before) = row.text.strip_suffix(want.trim_start_matches(' ')) else {
            return false;
        };
        let spaces = (before.len() - before.trim_end_matches(' ').len()) as isize;
        match before.trim_end_matches(' ') {
            "" => spaces == indent(want) as isize + shift,
            prompt => {
                let is_over = !prompt.ends_with(|c| want.contains(c));
                is_over
                    && !ink.draws(prompt)
                    && (0..=2).contains(&(spaces - indent(want) as isize - shift))
            }
        }
    };
    let right = block.iter().zip(rows).take_while(agrees).count();
    (right < block.len().max(rows.len())).then_some(right)
}

impl DrawingFit {
    pub fn of(runs: &[Run]) -> DrawingFit {
        let mut constant: HashSet<&str> =
            runs.iter().take(1).flat_map(|it| &it.scan.rows).map(|it| &*it.text).collect();
        for run in runs {
            let rows: HashSet<&str> = run.scan.rows.iter().map(|it| &*it.text).collect();
            constant.retain(|row| rows.contains(row));
        }
        DrawingFit { constant: constant.into_iter().map(String::from).collect() }
    }

    /// The rows that may be the drawing: a stretch of drawn rows as it is, with the row above it,
    /// or without its borders.
    fn possible_extents(&self, stretch: &Range<usize>, rows: &[Row]) -> Vec<Range<usize>> {
        let is_border = |&at: &usize| {
            let row = &rows[at].text;
            is_horizontal_rule(row)
                || (row.trim().len() >= MIN_BORDER_LENGTH && self.constant.contains(row))
        };
        let above = stretch.clone().take(2).take_while(is_border).count();
        let below = stretch.clone().rev().take(2).take_while(is_border).count();
        let starts = (stretch.start..=stretch.start + above).chain(stretch.start.checked_sub(1));
        let possible_extents =
            starts.flat_map(|start| (0..=below).map(move |cut| start..stretch.end - cut));
        possible_extents.filter(|it| !it.is_empty()).collect()
    }

    pub fn judge(&self, ink: &Ink, run: &Run) -> Finding {
        let (blocks, rows) = (ink.blocks(&run.expected.scan.rows), &run.scan.rows);
        let used: HashSet<char> =
            blocks.iter().flatten().flat_map(|row| row.trim().chars()).collect();
        let (mut stretches, mut start) = (Vec::new(), 0);
        for same in rows.chunk_by(|a, b| ink.draws(&a.text) == ink.draws(&b.text)) {
            // A drawing of one row may be all on its prompt's line.
            let glued = (start + 1..=start + same.len())
                .filter(|&end| rows[end - 1].text.ends_with(|c| used.contains(&c)));
            match ink.draws(&same[0].text) {
                true => stretches.push(start..start + same.len()),
                false => stretches.extend(glued.map(|end| end..end)),
            }
            start += same.len();
        }
        let is_drawing = |stretch: &Range<usize>| {
            rows[stretch.clone()]
                .iter()
                .any(|it| !self.constant.contains(&it.text) && !is_horizontal_rule(&it.text))
        };
        let (mut next, mut spare) = (0, Vec::new());
        for block in &blocks {
            let fits =
                |it: &Range<usize>| first_difference(block, &rows[it.clone()], ink).is_none();
            let Some(found) = stretches[next..]
                .iter()
                .position(|it| self.possible_extents(it, rows).iter().any(fits))
            else {
                let nearest = stretches[next..].iter().max_by_key(|it| (is_drawing(it), it.len()));
                return self.wrong(block, nearest.filter(|it| !it.is_empty()), ink, run);
            };
            spare.extend(&stretches[next..next + found]);
            next += found + 1;
        }
        spare.extend(&stretches[next..]);
        match spare.into_iter().find(|it| is_drawing(it)) {
            Some(_) if blocks.is_empty() && run.expected.is_uncertain => Finding::Silent,
            Some(extra) => {
                let row = &rows[extra.start];
                let message = format!(
                    "{}your program also draws {}, which is no part of the drawing",
                    run.message_prefix(),
                    quoted(&row.text)
                );
                Finding::wrong(WRONG_DRAWING, message, row.line)
            }
            None if blocks.is_empty() => Finding::Silent,
            None => Finding::Right,
        }
    }

    fn wrong(
        &self,
        block: &[&str],
        nearest: Option<&Range<usize>>,
        ink: &Ink,
        run: &Run,
    ) -> Finding {
        let mut shown: Vec<String> =
            block.iter().take(MAX_SHOWN_ROWS).map(|it| text::clip(it, 200)).collect();
        shown.extend((block.len() > MAX_SHOWN_ROWS).then(|| "...".into()));
        let evidence = Evidence::Text { caption: "It should be".into(), text: shown.join("\n") };
        let (given, rows) = (run.message_prefix(), &run.scan.rows);
        let Some(nearest) = nearest else {
            return Finding::missing(format!("{given}your program draws nothing"))
                .with_evidence(evidence);
        };
        let tries = self.possible_extents(nearest, rows).into_iter().rev();
        let best = tries
            .map(|it| (first_difference(block, &rows[it.clone()], ink).unwrap_or(0), &rows[it]));
        let (right, drawn) = best.max_by_key(|(right, _)| *right).unwrap_or((0, &[]));
        let (nth, size) = (right + 1, text::count(block.len() as u64, "row"));
        let finding = match (block.get(right), drawn.get(right)) {
            (Some(want), Some(got)) if want.trim_start() == got.text.trim_start() => {
                let message =
                    format!("{given}your drawing has the wrong number of spaces before row {nth}");
                Finding::wrong(WRONG_DRAWING, message, got.line)
            }
            (Some(want), Some(got)) => {
                let message = format!(
                    "{given}your drawing has {} in row {nth}, where {} should be",
                    quoted(&got.text),
                    quoted(want)
                );
                Finding::wrong(WRONG_DRAWING, message, got.line)
            }
            (None, Some(got)) => Finding::wrong(
                WRONG_DRAWING,
                format!("{given}your drawing has more than {size}"),
                got.line,
            ),
            (_, None) => {
                Finding::missing(format!("{given}your drawing stops after {right} of its {size}"))
            }
        };
        finding.with_evidence(evidence)
    }
}
