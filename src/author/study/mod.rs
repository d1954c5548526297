//! Runs the reference to learn a lab's results and boundaries.

mod review;
mod survey;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use survey::survey;

use self::review::{keep_ids, require_enough, require_found};
use super::boundaries::{self, Outcome};
use crate::error::{Error, Result};
use crate::grading::{
    DEFAULT_RUNS, ReferenceCache, expected_from, generated_input, lab_source, play,
};
use crate::judge::Trial;
use crate::judge::compare::Printout;
use crate::judge::exchange::Program;
use crate::judge::results::Results;
use crate::judge::results::learn::{Shown, learn};
use crate::judge::transcript::Transcript;
use crate::lab::generate::Generator;
use crate::lab::{Boundaries, Exercise, Stored};
use crate::runner::Machine;

/// Runs beyond the lab's own, so that another `--seed` is unlikely to meet unseen wording.
const EXTRA_RUNS: usize = 200;
const MAX_RUNS: usize = 1000;
const MAX_OUTPUT_BYTES: usize = 3 << 20;
/// How many inputs the search for boundaries starts from.
const MAX_STARTING_INPUTS: usize = 40;
/// A numeric result with no more values than this, such as a fee, is treated like a verdict.
const MAX_DISCRETE_VALUES: usize = 12;
/// The reference may fail on this many inputs of the search, each of which may cost its time limit.
const MAX_FAILURES: usize = 5;

pub fn source_of(exercise: &Exercise) -> Option<String> {
    let source = lab_source(exercise, "reference", exercise.spec.reference.as_deref()?).ok()?;
    source
        .language
        .has_source()
        .then(|| source.files.into_iter().map(|(_, text)| text + "\n").collect())
}

fn output(run: &Shown) -> String {
    Printout::of_reference(&run.run).text
}

/// Gives the exercise its results and boundaries, as far as it asks for them. The snapshots of its
/// cases must be in place.
pub fn study(
    exercise: &mut Exercise,
    seed: u64,
    (answers, machine): (&ReferenceCache, &Machine),
    warnings: &mut BTreeSet<String>,
) -> Result<()> {
    let source = source_of(exercise);
    let mut runs = Vec::new();
    let mut inputs = Vec::new();
    if exercise.spec.reference.is_some() {
        inputs = answers.with_reference(exercise, machine, |reference| {
            let mut study =
                Study { exercise, reference, source: source.as_deref(), runs: &mut runs };
            study.run_cases()?;
            study.run_generated(seed, warnings)
        })?;
    } else {
        runs.extend(exercise.cases.iter().map(|case| Shown {
            input: case.arguments_and_input(),
            run: Transcript::of_text(case.snapshots.get(&None).map_or("", |it| &it.body)),
            is_hidden: case.spec.hidden,
        }));
    }
    if exercise.spec.has_results() && !runs.is_empty() {
        let mut results = learn(&runs, source.as_deref(), exercise.title());
        if let Some(old) = &exercise.results {
            keep_ids(&old.content, &mut results, &runs);
        }
        require_enough(exercise, &results, &runs, warnings)?;
        require_found(exercise, &results, &runs)?;
        exercise.results = Some(Stored::new(results, exercise).into());
    }
    exercise.boundaries =
        exercise.spec.has_boundaries().then(|| Stored::new(Boundaries { inputs }, exercise));
    exercise.make_checks();
    Ok(())
}

struct Study<'a> {
    exercise: &'a Exercise,
    reference: &'a mut dyn Program,
    source: Option<&'a str>,
    runs: &'a mut Vec<Shown>,
}

impl Study<'_> {
    fn run_cases(&mut self) -> Result<()> {
        for case in self.exercise.cases.iter().filter(|it| it.spec.compare.is_none()) {
            let run = play(self.reference, self.exercise, &case.trial())?;
            self.runs.push(Shown {
                input: case.arguments_and_input(),
                run,
                is_hidden: case.spec.hidden,
            });
        }
        Ok(())
    }

    /// It is an error if the reference fails.
    fn run(&mut self, trial: Trial) -> Result<Shown> {
        let run = play(self.reference, self.exercise, &trial)?;
        expected_from(self.exercise, &trial, run.clone())?;
        Ok(Shown { input: trial.script, run, is_hidden: false })
    }

    /// Runs the generated inputs, and returns the boundary inputs if the lab asks for them.
    fn run_generated(
        &mut self,
        seed: u64,
        warnings: &mut BTreeSet<String>,
    ) -> Result<Vec<Vec<String>>> {
        let spec = &self.exercise.spec;
        let Some(generate) = &spec.generate else { return Ok(Vec::new()) };
        let generator = Generator::new(generate).map_err(|(_, mistake)| Error::Lab(mistake))?;
        let (mut drafts, mut seen, mut bytes) = (Vec::new(), HashSet::new(), 0);
        for index in 0..MAX_RUNS.min(spec.runs.unwrap_or(DEFAULT_RUNS) as usize + EXTRA_RUNS) {
            let (seed, input) = generated_input(&generator, seed, index)?;
            if bytes < MAX_OUTPUT_BYTES && seen.insert(input.lines()) {
                let shown = self.run(Trial { script: input.lines(), ..Trial::seeded(seed) })?;
                bytes += shown.run.output.len();
                self.runs.push(shown);
                drafts.extend((drafts.len() < MAX_STARTING_INPUTS).then(|| input.draft()));
            }
        }
        if !spec.has_boundaries() {
            return Ok(Vec::new());
        }
        let outcomes = Outcomes::new(learn(self.runs, self.source, ""), self.runs);
        let (mut failures, mut probes, source) = (Vec::new(), HashMap::new(), self.source);
        let inputs = boundaries::find(drafts, source.unwrap_or_default(), &mut |input| {
            let trial = Trial { script: input.into(), ..Trial::default() };
            match (failures.len() < MAX_FAILURES).then(|| self.run(trial)) {
                Some(Ok(shown)) => {
                    let outcome = outcomes.of(&shown);
                    bytes += shown.run.output.len();
                    probes.extend((bytes < 4 * MAX_OUTPUT_BYTES).then(|| (input.to_vec(), shown)));
                    return Ok(Some(outcome));
                }
                Some(Err(Error::Lab(why))) => failures.push(why),
                Some(Err(error)) => return Err(error),
                None => {}
            }
            Ok(None)
        })?;
        warnings.extend(failures.first().map(|why| format!("In the search for boundaries, {why}")));
        let new = inputs.iter().filter(|it| !seen.contains(*it));
        self.runs.extend(new.filter_map(|input| probes.remove(input)));
        Ok(inputs)
    }
}

/// Reduces a run to its [`Outcome`], in which the search for boundaries looks for changes.
struct Outcomes {
    results: Results,
    /// For each result, whether its values count, and not only whether it is printed.
    is_discrete: Vec<bool>,
}

impl Outcomes {
    fn new(results: Results, runs: &[Shown]) -> Outcomes {
        let all: Vec<Outcome> =
            runs.iter().map(|run| results.values(&run.input, &output(run))).collect();
        let has_few = |at: usize| {
            let values: HashSet<&Vec<String>> = all.iter().map(|it| &it[at]).collect();
            values.len() <= MAX_DISCRETE_VALUES && values.len() * 3 < runs.len()
        };
        let is_discrete =
            results.results.iter().enumerate().map(|(at, it)| it.is_verdict() || has_few(at));
        Outcomes { is_discrete: is_discrete.collect(), results }
    }

    fn of(&self, run: &Shown) -> Outcome {
        let output = output(run);
        let mut outcome = self.results.values(&run.input, &output);
        for (values, _) in outcome.iter_mut().zip(&self.is_discrete).filter(|(_, it)| !**it) {
            *values = values.iter().take(1).map(|_| String::new()).collect();
        }
        outcome.extend([
            self.results.new_phrases(&run.input, &output),
            vec![format!("{:?}", run.run.ending)],
        ]);
        outcome
    }
}
