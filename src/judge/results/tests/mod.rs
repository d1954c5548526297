//! Small labs, each with programs whose verdicts are known. A program here is a function from its
//! input to its output, with `^` wherever it reads a line.

mod commands;
mod dialogues;
mod drawings;
mod lists;
mod numbers;
mod property;
mod texts;
mod verdicts;

use super::learn::{Shown, learn};
use super::{Finder, Finding, Results, Sample};
use crate::judge::Dice;
use crate::judge::compare::Compare;
use crate::judge::transcript::{Transcript, Typed};

const RUNS: usize = 100;

struct Input(Vec<String>);

impl Input {
    fn all(&self) -> Vec<i64> {
        self.0.iter().flat_map(|it| it.split(' ')).filter_map(|it| it.parse().ok()).collect()
    }

    fn n(&self, nth: usize) -> i64 {
        self.all()[nth]
    }

    fn x(&self, nth: usize) -> f64 {
        self.n(nth) as f64
    }

    /// The numbers after the first, which is their count.
    fn list(&self) -> Vec<i64> {
        self.all()[1..].into()
    }
}

fn between(dice: &mut Dice, low: i64, high: i64) -> String {
    (low + dice.below((high - low + 1) as usize) as i64).to_string()
}

fn numbers(count: usize, low: i64, high: i64) -> impl Fn(&mut Dice) -> Vec<String> {
    move |dice| (0..count).map(|_| between(dice, low, high)).collect()
}

/// A count, and then that many numbers on one line.
fn counted(dice: &mut Dice) -> Vec<String> {
    let count = 1 + dice.below(8);
    vec![count.to_string(), numbers(count, -20, 60)(dice).join(" ")]
}

fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(separator)
}

fn pick<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

type Program<'a> = &'a dyn Fn(&Input) -> String;

fn run(program: Program, input: &Input, input_positions_known: bool) -> Transcript {
    let (mut run, printed) =
        (Transcript { input_positions_known, ..Transcript::default() }, program(input));
    let mut lines = input.0.iter();
    for (nth, piece) in printed.split('^').enumerate() {
        let at = pick(input_positions_known, run.output.len(), 0);
        run.typed.extend(
            (nth > 0).then(|| lines.next()).flatten().map(|it| Typed { at, text: it.clone() }),
        );
        run.output.extend(piece.bytes());
    }
    run
}

struct Lab {
    inputs: Vec<Input>,
    outputs: Vec<String>,
    results: Results,
}

/// The reference's source is its own text.
macro_rules! lab {
    ($inputs:expr, $kinds:expr, $reference:expr) => {
        Lab::new(&$inputs, $kinds, &$reference, stringify!($reference))
    };
}
use lab;

impl Lab {
    /// `kinds` are those of the results that must be learned.
    #[track_caller]
    fn new(
        input: &dyn Fn(&mut Dice) -> Vec<String>,
        kinds: &str,
        reference: Program,
        source: &str,
    ) -> Lab {
        let mut dice = Dice::new(7);
        let inputs: Vec<Input> = (0..3 * RUNS).map(|_| Input(input(&mut dice))).collect();
        let shown = |it: &Input| Shown {
            input: it.0.clone(),
            run: run(reference, it, true),
            is_hidden: false,
        };
        let results = learn(&inputs.iter().map(shown).collect::<Vec<_>>(), Some(source), "");
        let results: Results =
            serde_json::from_str(&serde_json::to_string(&results).unwrap()).unwrap();
        assert_eq!(join(results.results.iter().map(|it| it.kind()), " "), kinds, "{results:?}");
        // Students are marked on inputs that the results were not learned from.
        let inputs: Vec<Input> = (0..RUNS).map(|_| Input(input(&mut dice))).collect();
        let outputs = inputs.iter().map(|it| reference(it).replace('^', "")).collect();
        let lab = Lab { inputs, outputs, results };
        lab.right(reference);
        lab
    }

    /// For each result: `+` if it passes, `-` if it fails, `?` if a person is asked. Then the messages.
    fn mark(&self, program: Program, input_positions_known: bool) -> (String, String) {
        let runs: Vec<Transcript> =
            self.inputs.iter().map(|it| run(program, it, input_positions_known)).collect();
        let sample = |nth: usize| Sample {
            input: self.inputs[nth].0.clone(),
            expected: &self.outputs[nth],
            run: &runs[nth],
            is_hidden: false,
        };
        let (rules, samples) = (Compare::default(), (0..RUNS).map(sample).collect::<Vec<_>>());
        let (finder, findings) = Finder::new(&self.results, &rules, &samples);
        assert!(
            samples.iter().zip(&findings).take(10).all(|(it, found)| finder.judge(it) == *found)
        );
        let worst = |result: usize| {
            let graded = findings.iter().rev().map(|run| match &run[result] {
                Finding::Silent => (0, '.', ""),
                Finding::Right => (1, '+', ""),
                Finding::Unsure(it) => (2, '?', &*it.question),
                Finding::Wrong(it) => (3, '-', &*it.message),
            });
            graded.max_by_key(|it| it.0).unwrap()
        };
        let all: Vec<_> = (0..self.results.results.len()).map(worst).collect();
        (all.iter().map(|it| it.1).collect(), join(all.iter().map(|it| it.2), "\n"))
    }

    /// It gets these marks whether or not its reads can be seen. Gives the messages.
    #[track_caller]
    fn gets(&self, marks: &str, program: Program) -> String {
        let [unseen, seen] = [false, true].map(|it| self.mark(program, it));
        for (got, messages) in [&seen, &unseen] {
            assert_eq!(got, marks, "{messages}\n{}", program(&self.inputs[0]));
        }
        seen.1
    }

    #[track_caller]
    fn right(&self, program: Program) {
        self.gets(&"+".repeat(self.results.results.len()), program);
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}
