//! Looks for an input that tells a surviving mutant from the solution that it came from.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Verifier;
use crate::author::mutants::Mutant;
use crate::error::{Error, Result};
use crate::grading::{self, Plan};
use crate::judge::compare::{Compare, Comparer, Printout};
use crate::judge::exchange::Program;
use crate::judge::transcript::{Ending, Transcript};
use crate::judge::{Dice, Trial};
use crate::lab::Case;
use crate::language::Language;
use crate::submission::Source;
use crate::text;

const EXTRA_TRIALS: usize = 200;
const MAX_VARIANTS: usize = 400;
/// A variant may be no legal input, and then the solution itself can run to its time limit.
const MAX_RUNS_AT_LIMIT: usize = 2;

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?\b[0-9]{1,15}(\.[0-9]+)?\b").expect("it is valid"));

impl Verifier<'_> {
    /// Advice on how to catch the mutant, if more trials or a variant of a case would.
    pub(super) fn search(
        &self,
        original: &Source,
        changed: &Source,
        mutant: &Mutant,
    ) -> Result<Option<String>> {
        let build = |source| -> Result<_> {
            Ok(self.machine.try_build(source, self.exercise())?.map(|built| built.program))
        };
        let Ok(mut program) = build(changed)? else { return Ok(None) };
        let mut starts = self.exercise().cases.clone();
        match self.more_trials(&mut *program, changed.language, &mut starts) {
            Ok(None) => {}
            Err(Error::Lab(why)) => return Ok(Some(format!("With more runs, {why}"))),
            found => return found,
        }
        // A referee's script is not what is typed, so only the referee can vary it.
        if self.exercise().spec.referee.is_some() {
            return Ok(None);
        }
        let Ok(mut solution) = build(original)? else { return Ok(None) };
        let numbers = boundary_numbers(&mutant.original_line, &original.files[0].1);
        self.try_variants(&mut *solution, &mut *program, variants(&starts, &numbers))
    }

    /// Whether a mutant that passes prints other text than its solution, which is free to differ.
    pub(super) fn changes_wording(&self, original: &Source, changed: &Source) -> Result<bool> {
        let exercise = self.exercise();
        if exercise.results.is_none() {
            return Ok(false);
        }
        let boundaries = exercise.boundaries.iter().flat_map(|it| &it.content.inputs);
        let boundaries =
            boundaries.map(|script| Trial { script: script.clone(), ..Trial::default() });
        let trials: Vec<Trial> =
            exercise.cases.iter().map(Case::trial).chain(boundaries).take(40).collect();
        let outputs = |source| -> Result<Vec<Vec<u8>>> {
            let Ok(mut built) = self.machine.try_build(source, exercise)? else {
                return Ok(Vec::new());
            };
            trials
                .iter()
                .map(|trial| Ok(grading::play(&mut *built.program, exercise, trial)?.output))
                .collect()
        };
        Ok(outputs(original)? != outputs(changed)?)
    }

    /// Generated trials beyond the lab's own. The first few are added to `starts`.
    fn more_trials(
        &self,
        program: &mut dyn Program,
        language: Language,
        starts: &mut Vec<Case>,
    ) -> Result<Option<String>> {
        let exercise = self.exercise();
        if exercise.spec.generate.is_none() && exercise.spec.referee.is_none() {
            return Ok(None);
        }
        let bench = grading::bench(exercise, language, program, &self.settings, self.machine)?;
        let mut plan = Plan::new(bench, !self.settings.seed)?;
        plan.find_results(self.settings.runs)?;
        let mut shortest: Option<Vec<String>> = None;
        for index in 0..EXTRA_TRIALS {
            let trial = plan.trial(index)?;
            let outcome = plan.bench.run(&trial)?;
            let size = |script: &Vec<String>| script.concat().len();
            if !outcome.faults.is_empty() {
                shortest = shortest.into_iter().chain([trial.script]).min_by_key(size);
            } else if index < 3 {
                starts.push(Case { input: trial.script, ..Case::default() });
            }
            if shortest.is_some() && matches!(outcome.transcript.ending, Ending::Limit(_)) {
                break;
            }
        }
        Ok(shortest.map(|script| match script.is_empty() {
            true => "More `runs` would catch it.".into(),
            false => {
                format!("More `runs` would catch it, as would this input:\n{}", shown(&script))
            }
        }))
    }

    /// How the lab would compare this input's output, if it became a case.
    fn comparers_of(&self, case: &Case) -> Result<Vec<Comparer>> {
        let exercise = self.exercise();
        let mut rules: Vec<&Compare> =
            exercise.checks_of(case).map(|check| exercise.compare(check, Some(case))).collect();
        rules.extend(rules.is_empty().then_some(&exercise.spec.compare));
        // Patterns are written for one input.
        let any_input =
            |rules: &Compare| Comparer::new(&Compare { patterns: Vec::new(), ..rules.clone() });
        rules.into_iter().map(|rules| any_input(rules).map_err(Error::Lab)).collect()
    }

    fn try_variants(
        &self,
        solution: &mut dyn Program,
        mutant: &mut dyn Program,
        variants: Vec<Case>,
    ) -> Result<Option<String>> {
        let (mut exercise, mut runs_at_limit) = (self.exercise().clone(), 0);
        for case in variants {
            let is_same = |known: &Case| {
                (&known.input, &known.spec.args, &known.files)
                    == (&case.input, &case.spec.args, &case.files)
            };
            if self.exercise().cases.iter().any(is_same) {
                continue;
            }
            let comparers = self.comparers_of(&case)?;
            let trial: Trial = case.trial();
            exercise.cases = vec![case];
            let case = &exercise.cases[0];
            let right = grading::play(solution, &exercise, &trial)?;
            runs_at_limit += usize::from(matches!(right.ending, Ending::Limit(_)));
            if runs_at_limit == MAX_RUNS_AT_LIMIT {
                break;
            } else if !seems_legal(&right, case) {
                continue;
            }
            let run = grading::play(mutant, &exercise, &trial)?;
            let expected = Printout::of_reference(&right);
            let differs = match &exercise.results {
                Some(results) => {
                    let values = |output: &Printout| {
                        results.content.values(&case.arguments_and_input(), &output.text)
                    };
                    values(&expected) != values(&Printout::of_reference(&run))
                }
                None => {
                    comparers.iter().any(|comparer| comparer.compare(&expected, &run).is_some())
                }
            };
            if differs || (&run.ending, &run.files) != (&right.ending, &right.files) {
                let mut found = "If the task allows it, this input would catch it:".to_string();
                if !case.spec.args.is_empty() || !case.spec.files.is_empty() {
                    found +=
                        &format!("\n  args = {:?}, files = {:?}", case.spec.args, case.spec.files);
                }
                return Ok(Some(format!("{found}\n{}", shown(&case.input)).trim_end().into()));
            }
        }
        Ok(None)
    }
}

/// The solution ended as the case expects, having read all of the input.
fn seems_legal(run: &Transcript, case: &Case) -> bool {
    let ending = if case.spec.exit == 0 { Ending::Normal } else { Ending::Status(case.spec.exit) };
    run.ending == ending && run.typed.len() == case.input.len()
}

fn shown(lines: &[String]) -> String {
    text::clip(&lines.iter().map(|line| format!("  | {line}")).collect::<Vec<_>>().join("\n"), 1500)
}

/// The numbers at which a comparison could change its answer: 0, 1 and the source's own, each with
/// its two neighbours. Those of the changed line come first.
fn boundary_numbers(line: &str, source: &str) -> Vec<String> {
    let mut numbers: Vec<String> = Vec::new();
    let written = [line, "0 1", source].into_iter().flat_map(|text| NUMBER.find_iter(text));
    for number in written.filter_map(|number| number.as_str().parse::<f64>().ok()).take(60) {
        for near in [number, number - 1.0, number + 1.0].map(|near| near.to_string()) {
            if !numbers.contains(&near) {
                numbers.push(near);
            }
        }
    }
    numbers
}

/// The cases with small changes, the likeliest first.
fn variants(starts: &[Case], numbers: &[String]) -> Vec<Case> {
    let is_small =
        |case: &&Case| case.input.iter().map(|line| line.len() + 1).sum::<usize>() < 2000;
    let mut starts: Vec<&Case> = starts.iter().filter(is_small).collect();
    starts.sort_by_key(|case| case.input.concat().len());
    let mut changes = Vec::new();
    // One number, or each number from some place on, since a sum or a mean needs them all.
    for number in numbers {
        for case in starts.iter().take(4) {
            let texts = case.input.iter().chain(&case.spec.args);
            let places = texts.map(|text| NUMBER.find_iter(text).count()).sum::<usize>();
            for place in 0..places.min(8) {
                changes.push((case, place..place + 1, number));
                changes.extend((place < 3 && place + 1 < places).then_some((
                    case,
                    place..places,
                    number,
                )));
            }
        }
    }
    let changes = changes.into_iter().take(MAX_VARIANTS * 3 / 4);
    let mut variants: Vec<Case> = changes
        .map(|(case, places, number)| {
            with_numbers(case, |at| places.contains(&at).then_some(number))
        })
        .collect();
    let mut dice = Dice::new(0);
    for case in starts.iter().cycle().take(MAX_VARIANTS - variants.len()) {
        let mut case = with_numbers(case, |_| {
            (dice.below(3) == 0).then(|| &numbers[dice.below(numbers.len())])
        });
        if let lines @ 1.. = case.input.len() {
            let (one, other) = (dice.below(lines), dice.below(lines));
            match dice.below(6) {
                0 => drop(case.input.remove(one)),
                1 => case.input[one] = case.input[other].clone(),
                2 => case.input.swap(one, other),
                3 => case.input[one] = case.input[one].to_uppercase(),
                _ => {}
            }
        }
        variants.push(case);
    }
    variants
}

/// `replacement` is asked about each number in turn, by its place from 0.
fn with_numbers<'a>(case: &Case, mut replacement: impl FnMut(usize) -> Option<&'a String>) -> Case {
    let (name, spec, files) = (case.name.clone(), case.spec.clone(), case.files.clone());
    let (mut case, mut places) =
        (Case { name, spec, files, input: case.input.clone(), ..Case::default() }, 0..);
    for text in case.input.iter_mut().chain(&mut case.spec.args) {
        let new = |old: &regex_lite::Captures| {
            places.next().and_then(&mut replacement).cloned().unwrap_or_else(|| old[0].into())
        };
        *text = NUMBER.replace_all(text, new).into_owned();
    }
    case
}
