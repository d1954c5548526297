//! The layout that a lab's cases share: a head and a tail of fixed lines, around a body that is one
//! list or one menu's steps.
//!
//! Every small head and tail is tried. The cases `2 / 5 / 8` and `3 / 1 / 4 / 9` (with `/` for a
//! line break) fit a head of one line and no tail, since that line counts the lines of the body.
//! They give `input = ["{n}", "{number}"]`, where `number` is a list of `n` lines.

use std::collections::BTreeMap;

use super::lines::{Builder, CaseLines, Line, MAX_SEPARATE_NUMBERS, Proposal};
use super::value::{is_quoted_in, number};
use crate::lab::generate::{Count, Value};

const MAX_HEAD_OR_TAIL_LINES: usize = 4;
const MAX_LINES_PER_ITEM: usize = 4;
const MAX_COMMANDS: usize = 10;

/// A proposal for each layout that fits the cases, the likeliest first.
pub fn proposals(cases: &[CaseLines], source: &str) -> Vec<Proposal> {
    let Some(shortest) = cases.iter().map(|it| it.0.len()).min() else { return Vec::new() };
    let mut all = Vec::new();
    let mut add = |build: &dyn Fn(&mut Builder) -> Option<()>| {
        let mut builder = Builder { proposal: Proposal::default(), source };
        all.extend(build(&mut builder).map(|()| builder.finish()));
    };
    let around = (0..=MAX_HEAD_OR_TAIL_LINES.min(shortest)).flat_map(|head| {
        (0..=MAX_HEAD_OR_TAIL_LINES.min(shortest - head)).map(move |tail| (head, tail))
    });
    for (head, tail) in around.clone() {
        add(&|it| {
            it.build_layout(cases, (head, tail), &|it, bodies| it.counted_list(cases, head, bodies))
        });
    }
    // A few cases may stop early, as on input that is refused, or have two lines typed as one.
    let with =
        |lines: usize| cases.iter().filter(|it| it.0.len() == lines).cloned().collect::<Vec<_>>();
    let usual = cases
        .iter()
        .map(|it| it.0.len())
        .max_by_key(|&it| with(it).len())
        .map(with)
        .unwrap_or_default();
    let fixed =
        |it: &mut Builder| it.build_layout(&usual, (usual[0].0.len(), 0), &|_, _| Some(None));
    if usual.len() == cases.len() && !has_loop(cases) {
        add(&fixed);
    }
    for (head, tail) in around {
        add(&|it| {
            it.build_layout(cases, (head, tail), &|it, bodies| {
                it.uncounted_list(cases, tail, bodies)
            })
        });
    }
    if usual.len() * 2 > cases.len() && !has_loop(cases) {
        add(&fixed);
    }
    all
}

/// Whether the cases look like a loop that ends on a sentinel: all have the same last line, and in
/// some case that line's prompt also comes earlier.
fn has_loop(cases: &[CaseLines]) -> bool {
    let last = &cases[0].0[cases[0].0.len() - 1];
    let is_like = |case: &CaseLines| case.0.last().is_some_and(|it| it.text == last.text);
    let asks_again =
        |case: &CaseLines| case.0.iter().filter(|it| it.prompt == last.prompt).count() > 1;
    cases.len() > 1
        && !last.prompt.is_empty()
        && cases.iter().all(is_like)
        && cases.iter().any(asks_again)
}

/// Reads every case's body as a list. It gives `None` if they do not fit, and `Some(None)` for a
/// layout with no list.
type ReadBody<'a> = dyn Fn(&mut Builder, &[&[Line]]) -> Option<Option<List>> + 'a;

/// The lines between the head and the tail.
struct List {
    /// The `{name}` that stands for it in `input`.
    hole: String,
    /// The line and word of the head that give its length, and the name of that value.
    count: Option<((usize, usize), String)>,
}

impl Builder<'_> {
    fn build_layout(
        &mut self,
        cases: &[CaseLines],
        (head, tail): (usize, usize),
        body: &ReadBody,
    ) -> Option<()> {
        let bodies: Vec<&[Line]> = cases.iter().map(|it| &it.0[head..it.0.len() - tail]).collect();
        let list = body(self, &bodies)?;
        let mut at = 0;
        while at < head {
            let count =
                list.as_ref().and_then(|it| it.count.as_ref()).filter(|((line, _), _)| *line == at);
            // Many lines in a row that one prompt asks for are a list of a fixed length.
            let first = &cases[0].0[at];
            let is_like = |it: &&Line| {
                it.prompt == first.prompt
                    && it.words().len() == first.words().len()
                    && it.words().iter().all(|it| number(it).is_some())
            };
            let repeats = cases[0].0[at..head].iter().take_while(is_like).count();
            let repeats =
                if repeats > MAX_SEPARATE_NUMBERS && list.is_none() { repeats } else { 1 };
            let lines: Vec<&Line> = cases.iter().flat_map(|it| &it.0[at..at + repeats]).collect();
            let line = match repeats {
                1 => self.line(&lines, count.map(|((_, word), name)| (*word, name.as_str()))),
                _ => self.items(
                    &lines.iter().map(|it| std::slice::from_ref(*it)).collect::<Vec<_>>(),
                    Count::Fixed(repeats as u32),
                ),
            };
            self.proposal.generate.input.push(line);
            at += repeats;
        }
        self.proposal.generate.input.extend(list.map(|it| it.hole));
        for at in (1..=tail).rev() {
            let lines: Vec<&Line> = cases.iter().map(|it| &it.0[it.0.len() - at]).collect();
            let is_fixed = lines.len() > 1 && lines.iter().all(|it| it.text == lines[0].text)
                || (at == 1 && lines.len() == 1);
            let line = if is_fixed { lines[0].text.clone() } else { self.line(&lines, None) };
            self.proposal.generate.input.push(line);
        }
        Some(())
    }

    /// Adds a list with a line, or several, for each item, and gives its `{name}`.
    fn items(&mut self, items: &[&[Line]], count: Count) -> String {
        if items.iter().all(|it| it.len() == 1 && it[0].words().len() == 1) {
            let texts: Vec<&str> = items.iter().map(|it| &*it[0].text).collect();
            return self.value(&items[0][0].prompt, &texts, Some((count, "\n")));
        }
        let (name, text) = (self.claim_name("", "items"), Some(self.item(items)));
        self.add(&name, vec![Value { text, ..Value::default() }], Some((count, "\n")))
    }

    fn item(&mut self, items: &[&[Line]]) -> String {
        let line = |at: usize| self.line(&items.iter().map(|it| &it[at]).collect::<Vec<_>>(), None);
        (0..items[0].len()).map(line).collect::<Vec<_>>().join("\n")
    }

    /// A list whose length is typed before it.
    fn counted_list(
        &mut self,
        cases: &[CaseLines],
        head: usize,
        bodies: &[&[Line]],
    ) -> Option<Option<List>> {
        let counts = |(line, word): (usize, usize)| -> Option<Vec<usize>> {
            cases.iter().map(|it| it.0[line].words().get(word)?.parse().ok()).collect()
        };
        let places = (0..head)
            .rev()
            .flat_map(|line| (0..MAX_SEPARATE_NUMBERS).map(move |word| (line, word)));
        for (place, counts) in places.filter_map(|it| Some((it, counts(it)?))) {
            let has = |size: &dyn Fn(&[Line]) -> usize, each: usize| {
                bodies.iter().zip(&counts).all(|(body, count)| size(body) == count * each)
            };
            // A count of 1 or 2 fits too many layouts.
            if counts.iter().all(|&it| it <= 1)
                || (counts.iter().all(|&it| it == counts[0]) && counts[0] < 3)
            {
                continue;
            }
            let lines = (1..=MAX_LINES_PER_ITEM).find(|&each| has(&<[Line]>::len, each));
            let is_one_line = bodies.iter().all(|it| it.len() <= 1)
                && has(&|body| body.iter().map(|it| it.words().len()).sum(), 1);
            if lines.is_none() && !is_one_line {
                continue;
            }
            let name = self.length(counts.iter().copied());
            let hole = match lines.filter(|_| !is_one_line) {
                Some(each) => self.items(
                    &bodies.iter().flat_map(|it| it.chunks(each)).collect::<Vec<_>>(),
                    Count::Named(name.clone()),
                ),
                None => {
                    let lines: Vec<&Line> = bodies.iter().copied().flatten().collect();
                    let texts: Vec<&str> = lines.iter().flat_map(|it| it.words()).collect();
                    self.value(&lines[0].prompt, &texts, Some((Count::Named(name.clone()), " ")))
                }
            };
            return Some(Some(List { hole, count: Some((place, name)) }));
        }
        None
    }

    /// Commands or items, up to a last line that is always the same, or up to the end of the input.
    fn uncounted_list(
        &mut self,
        cases: &[CaseLines],
        tail: usize,
        bodies: &[&[Line]],
    ) -> Option<Option<List>> {
        let ends: Vec<Option<&Line>> = cases.iter().map(|it| it.0.get(it.0.len() - tail)).collect();
        let is_same =
            |of: &dyn Fn(&Line) -> &String| ends.iter().all(|it| it.map(of) == ends[0].map(of));
        let has_sentinel = |case: &CaseLines| {
            case.0.last().map(|it| &it.text) == cases[0].0.last().map(|it| &it.text)
        };
        let first = bodies.iter().find_map(|it| it.first())?;
        let prompt = ends[0].map_or(&first.prompt, |it| &it.prompt);
        if !is_same(&|it| &it.text)
            || (tail == 0 && cases.len() > 1 && cases.iter().all(has_sentinel))
        {
            return None;
        }
        let is_command = |line: &Line| line.words().first().is_some_and(|it| number(it).is_none());
        let has_commands = bodies.iter().filter_map(|it| it.first()).all(is_command);
        let starts = |line: &Line| {
            line.prompt == *prompt && (!prompt.is_empty() || !has_commands || is_command(line))
        };
        if !bodies.iter().filter_map(|it| it.first()).all(starts) {
            return None;
        }
        let each: Vec<Vec<&[Line]>> =
            bodies.iter().map(|it| it.chunk_by(|_, next| !starts(next)).collect()).collect();
        let count = Count::Named(self.length(each.iter().map(Vec::len)));
        let steps = each.concat();
        let mut kinds = BTreeMap::<&str, Vec<&[Line]>>::new();
        steps.iter().for_each(|step| {
            kinds
                .entry(step[0].words().first().copied().unwrap_or_default())
                .or_default()
                .push(step)
        });
        let size = |step: &[Line]| (step.len(), step[0].words().len());
        let is_known = |word: &&str| is_quoted_in(self.source, word);
        let is_uniform = steps.iter().all(|it| size(it) == size(steps[0]));
        let is_menu = kinds.len() <= MAX_COMMANDS
            && (kinds.keys().all(is_known)
                || kinds.len() * 2 < steps.len()
                || (!is_uniform && tail > 0));
        if !is_menu {
            return is_uniform.then(|| Some(List { hole: self.items(&steps, count), count: None }));
        }
        let name = self.claim_name("", "steps");
        let mut choices = Vec::new();
        for (command, steps) in kinds {
            // The longest is the command carried out in full.
            let most = steps.iter().map(|it| size(it)).max()?;
            let steps: Vec<&[Line]> = steps.into_iter().filter(|it| size(it) == most).collect();
            let argument = |at: usize| {
                self.value(
                    command,
                    &steps.iter().map(|it| it[0].words()[at]).collect::<Vec<_>>(),
                    None,
                )
            };
            let words: Vec<String> =
                [command.to_string()].into_iter().chain((1..most.1).map(argument)).collect();
            let rest = (most.0 > 1)
                .then(|| self.item(&steps.iter().map(|it| &it[1..]).collect::<Vec<_>>()));
            choices.push([words.join(" ")].into_iter().chain(rest).collect::<Vec<_>>().join("\n"));
        }
        choices.sort_by_key(String::len);
        let hole =
            self.add(&name, vec![Value { choices, ..Value::default() }], Some((count, "\n")));
        Some(Some(List { hole, count: None }))
    }
}
