//! Finds the cheapest way to read printed lines as the handout's, so that one missing or extra
//! line does not make all the later ones wrong.

use std::ops::Range;

use super::template::Template;

/// What became of a printed line, or of the template with this index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Same(usize),
    Different(usize),
    Missing(usize),
    Extra,
}

impl Step {
    pub fn template(self) -> Option<usize> {
        match self {
            Step::Same(index) | Step::Different(index) | Step::Missing(index) => Some(index),
            Step::Extra => None,
        }
    }
}

/// The cost of a missing or an extra line. A different line costs less than both together, and
/// one with some likeness less than either, so that a reworded round is not taken for extra text.
const GAP_COST: u32 = 50;

/// Templates in order. A place is the index of the template that comes next.
#[derive(Default)]
pub struct Outline {
    templates: Vec<Template>,
    /// The groups of templates that may come any number of times.
    repeats: Vec<Range<usize>>,
}

/// The cheapest known way to reach one place with some number of lines read.
#[derive(Clone, Copy)]
struct Cell {
    cost: u32,
    from: usize,
    step: Option<Step>,
}

impl Outline {
    pub fn push(&mut self, templates: Vec<Template>, repeats: bool) {
        let start = self.templates.len();
        self.templates.extend(templates);
        self.repeats.extend(repeats.then_some(start..self.templates.len()));
    }

    pub fn templates(&self) -> &[Template] {
        &self.templates
    }

    pub fn align(&self, lines: &[&str], input: &str, unfinished: bool) -> Vec<Step> {
        self.exact(lines, input, unfinished)
            .unwrap_or_else(|| self.cheapest(lines, input, unfinished))
    }

    /// The quick way, which is enough for a program with the right wording.
    fn exact(&self, lines: &[&str], input: &str, unfinished: bool) -> Option<Vec<Step>> {
        let skip = |place| self.repeats.iter().find(|r| r.start == place).map(|r| r.end);
        let mut place = 0;
        let mut steps = Vec::with_capacity(lines.len());
        for line in lines {
            let again = self.repeats.iter().find(|r| r.end == place).map(|r| r.start);
            let fits = |&at: &usize| self.templates.get(at).is_some_and(|t| t.matches(line, input));
            place = [again, Some(place), skip(place)].into_iter().flatten().find(fits)? + 1;
            steps.push(Step::Same(place - 1));
        }
        (unfinished || skip(place).unwrap_or(place) == self.templates.len()).then_some(steps)
    }

    /// An edit distance, in a table with a row for each number of lines read and a column for each
    /// place. Moving between the two ends of a repeat is free, which skips it or starts it again.
    /// Against the templates A, B, C, the lines A, C give `Same(0)`, `Missing(1)`, `Same(2)`.
    fn cheapest(&self, lines: &[&str], input: &str, unfinished: bool) -> Vec<Step> {
        let width = self.templates.len() + 1;
        let unreached = Cell { cost: u32::MAX / 2, from: 0, step: None };
        let mut cells = vec![unreached; (lines.len() + 1) * width];
        cells[0].cost = 0;
        let mut offer = |from: usize, to: usize, cost: u32, step: Option<Step>| {
            let cost = cells[from].cost + cost;
            if cost < cells[to].cost {
                cells[to] = Cell { cost, from, step };
            }
        };
        for row in 0..=lines.len() {
            let base = row * width;
            // Twice, because going round a repeat again leads back to earlier places.
            for place in (0..width).chain(0..width) {
                for repeat in self.repeats.iter().filter(|r| r.start == place || r.end == place) {
                    offer(base + place, base + repeat.start + repeat.end - place, 0, None);
                }
                if place + 1 < width {
                    offer(base + place, base + place + 1, GAP_COST, Some(Step::Missing(place)));
                }
            }
            let Some(line) = lines.get(row) else { break };
            let is_exact = self.templates.iter().any(|template| template.matches(line, input));
            for (place, template) in self.templates.iter().enumerate() {
                let (cost, step) = if template.matches(line, input) {
                    (0, Step::Same(place))
                } else if is_exact || template.check.is_none() {
                    (2 * GAP_COST - 1, Step::Different(place))
                } else {
                    (
                        GAP_COST + 8 - (48.0 * template.likeness(line, input)) as u32,
                        Step::Different(place),
                    )
                };
                offer(base + place, base + width + place + 1, cost, Some(step));
            }
            // A line that matches some template is more likely in its place, after a missing line,
            // than extra.
            let extra = if is_exact { GAP_COST + 10 } else { GAP_COST };
            (base..base + width).for_each(|at| offer(at, at + width, extra, Some(Step::Extra)));
        }
        let last = cells.len() - 1;
        let ends = if unfinished { last + 1 - width..=last } else { last..=last };
        let mut at = ends.min_by_key(|&at| cells[at].cost).unwrap_or(last);
        let mut steps = Vec::new();
        while at != 0 {
            steps.extend(cells[at].step);
            at = cells[at].from;
        }
        steps.reverse();
        steps
    }
}
