//! Values that look like results and are none: constants, counters, and echoes of the input.

use super::scan::Scan;

/// An echo may leave out this many of the first values typed, or of the last.
const MAX_SKIPPED_VALUES: usize = 24;

/// What a slot holds in one run.
pub struct SlotValues<'a> {
    pub typed: &'a Scan,
    pub scan: &'a Scan,
    pub values: Vec<usize>,
}

impl SlotValues<'_> {
    /// Whether its `nth` value equals the value `at` of another scan.
    pub fn is_same(&self, nth: usize, (scan, at): (&Scan, usize)) -> bool {
        let own = self.values[nth];
        match (self.scan.values[own].number, scan.values[at].number) {
            (Some(own), Some(other)) => own == other,
            _ => self.scan.text(own) == scan.text(at),
        }
    }

    /// Whether its values repeat the typed values, starting with the one at index `start`.
    pub fn echoes_from(&self, start: usize) -> bool {
        start + self.values.len() <= self.typed.values.len()
            && (0..self.values.len()).all(|nth| self.is_same(nth, (self.typed, start + nth)))
    }

    /// Whether its values count up by one from `first`.
    fn counts(&self, first: f64) -> bool {
        let mut next = first;
        self.values.iter().all(|&at| {
            // A menu may list its items many times, each time from the start.
            let row = self.scan.row_of(at);
            let is_new_reply =
                row > 0 && self.scan.rows[row - 1].prompts < self.scan.rows[row].prompts;
            let number = self.scan.values[at].number;
            if is_new_reply && number == Some(first) {
                next = first;
            }
            next += 1.0;
            number == Some(next - 1.0)
        })
    }
}

fn present<'a, 'b>(runs: &'a [SlotValues<'b>]) -> impl Iterator<Item = &'a SlotValues<'b>> {
    runs.iter().filter(|run| !run.values.is_empty())
}

/// One value again and again, or the same values in each run that has any.
pub fn is_constant(runs: &[SlotValues]) -> bool {
    let Some(first) = present(runs).next() else { return true };
    let is_like = |run: &SlotValues, at: &dyn Fn(usize) -> usize| {
        (0..run.values.len()).all(|nth| run.is_same(nth, (first.scan, first.values[at(nth)])))
    };
    present(runs).all(|run| is_like(run, &|_| 0))
        || present(runs).all(|run| run.values.len() == first.values.len() && is_like(run, &|at| at))
}

/// The same stretch of the input in every run, counted from its start or from its end, or one
/// value of it again and again.
pub fn is_echo(runs: &[SlotValues]) -> bool {
    let from_end = |run: &SlotValues, skipped: usize| {
        let start = run.typed.values.len().checked_sub(run.values.len() + skipped);
        start.is_some_and(|start| run.echoes_from(start))
    };
    let repeats = |run: &SlotValues, at: usize| {
        at < run.typed.values.len()
            && (0..run.values.len()).all(|nth| run.is_same(nth, (run.typed, at)))
    };
    (0..MAX_SKIPPED_VALUES).any(|skipped| {
        present(runs).all(|run| run.echoes_from(skipped))
            || present(runs).all(|run| repeats(run, skipped))
            || present(runs).all(|run| from_end(run, skipped))
    })
}

/// 1, 2, 3 and so on, or the same from 0.
pub fn is_counter(runs: &[SlotValues]) -> bool {
    runs.iter().any(|run| run.values.len() > 1)
        && [0.0, 1.0].into_iter().any(|first| runs.iter().all(|run| run.counts(first)))
}
