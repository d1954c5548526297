//! Runs the reference to learn a lab's results and boundaries, and shows its author what was learned.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::boundaries::{self, Outcome};
use crate::error::{Error, Result};
use crate::grading::{Answers, DEFAULT_RUNS, expected_from, generated_input, lab_source, play};
use crate::judge::Trial;
use crate::judge::compare::Printout;
use crate::judge::exchange::Program;
use crate::judge::results::learn::{Shown, learn};
use crate::judge::results::{Finder, Finding, Results, Sample};
use crate::judge::transcript::Transcript;
use crate::lab::generate::Generator;
use crate::lab::{Boundaries, Exercise, Stored};
use crate::runner::Machine;
use crate::text;

/// Beyond the lab's own runs, so that another `--seed` meets no wording that was not seen.
const MORE_RUNS: usize = 200;
const MOST_RUNS: usize = 1000;
const MOST_BYTES: usize = 8 << 20;
/// How many inputs the search for boundaries starts from.
const STARTS: usize = 40;
/// A number with no more values than this is a kind of verdict, as a fee is.
const FEW_VALUES: usize = 12;
/// With fewer cases and nothing generated, wording may look like a result by chance.
const ENOUGH_CASES: usize = 5;
/// The reference may fail on this many inputs of the search, each of which may cost its time limit.
const MOST_FAILURES: usize = 5;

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
    (answers, machine): (&Answers, &Machine),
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

    /// Gives the boundaries.
    fn run_generated(
        &mut self,
        seed: u64,
        warnings: &mut BTreeSet<String>,
    ) -> Result<Vec<Vec<String>>> {
        let spec = &self.exercise.spec;
        let Some(generate) = &spec.generate else { return Ok(Vec::new()) };
        let generator = Generator::new(generate).map_err(|(_, mistake)| Error::Lab(mistake))?;
        let (mut drafts, mut seen, mut bytes) = (Vec::new(), HashSet::new(), 0);
        for index in 0..MOST_RUNS.min(spec.runs.unwrap_or(DEFAULT_RUNS) as usize + MORE_RUNS) {
            let (seed, input) = generated_input(&generator, seed, index)?;
            if bytes < MOST_BYTES && seen.insert(input.lines()) {
                let shown = self.run(Trial { script: input.lines(), ..Trial::seeded(seed) })?;
                bytes += shown.run.output.len();
                self.runs.push(shown);
                drafts.extend((drafts.len() < STARTS).then(|| input.draft()));
            }
        }
        if !spec.has_boundaries() {
            return Ok(Vec::new());
        }
        let outcomes = Outcomes::new(learn(self.runs, self.source, ""), self.runs);
        let (mut failures, mut probes, source) = (Vec::new(), HashMap::new(), self.source);
        let inputs = boundaries::find(drafts, source.unwrap_or_default(), &mut |input| {
            let trial = Trial { script: input.into(), ..Trial::default() };
            match (failures.len() < MOST_FAILURES).then(|| self.run(trial)) {
                Some(Ok(shown)) => {
                    let outcome = outcomes.of(&shown);
                    bytes += shown.run.output.len();
                    probes.extend((bytes < 4 * MOST_BYTES).then(|| (input.to_vec(), shown)));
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

/// Picks out of a run what has boundaries.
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
            values.len() <= FEW_VALUES && values.len() * 3 < runs.len()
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

/// A result keeps its id when the reference's words for it change, so that no mark drifts.
fn keep_ids(old: &Results, new: &mut Results, runs: &[Shown]) {
    let is_known = |results: &Results, id: &String| results.results.iter().any(|it| it.id == *id);
    let values = |results: &Results| {
        runs.iter().take(20).map(|it| results.values(&it.input, &output(it))).collect::<Vec<_>>()
    };
    let (before, after) = (values(old), values(new));
    for index in 0..new.results.len() {
        let has_its_values =
            |at: &usize| before.iter().zip(&after).all(|(a, b)| a[*at] == b[index]);
        let is_in_its_place = |at: &usize| {
            *at == index
                && old.results.len() == new.results.len()
                && old.results[*at].kind() == new.results[index].kind()
        };
        let mut gone = (0..old.results.len()).filter(|&at| !is_known(new, &old.results[at].id));
        let same = gone.clone().find(has_its_values).or_else(|| gone.find(is_in_its_place));
        if let Some(at) = same.filter(|_| !is_known(old, &new.results[index].id)) {
            new.results[index].id = old.results[at].id.clone();
        }
    }
}

fn require_enough(
    exercise: &Exercise,
    results: &Results,
    runs: &[Shown],
    warnings: &mut BTreeSet<String>,
) -> Result<()> {
    let (name, is_generated) = (&exercise.name, exercise.spec.generate.is_some());
    let takes_input = runs.iter().any(|it| it.input.iter().any(|line| !line.trim().is_empty()));
    let outputs: HashSet<&Vec<u8>> = runs.iter().map(|it| &it.run.output).collect();
    let more = match is_generated {
        true => "Widen the values under [generate], or add a case for each kind of answer",
        false => {
            "Add a [generate] table, or cases whose answers differ: two or more for each kind of answer"
        }
    };
    if takes_input && outputs.len() == 1 {
        return Err(Error::Lab(format!(
            "the cases of {name} are too few to tell its results from its wording, since a result is \
             what changes from one input to another, and nothing does.\n{more}."
        )));
    } else if results.results.is_empty() {
        return Err(Error::Lab(format!(
            "no result was found in what the reference of {name} prints.\n{more}, or leave `wording` out."
        )));
    } else if is_generated || !takes_input {
        return Ok(());
    }
    if runs.len() < ENOUGH_CASES {
        let cases = text::count(runs.len() as u64, "case");
        warnings.insert(format!(
            "{cases} are too few to be sure of telling results from wording: what stays the same by \
             chance is not marked. {more}."
        ));
    }
    let values: Vec<Outcome> =
        runs.iter().map(|it| results.values(&it.input, &output(it))).collect();
    for (at, _) in results.results.iter().enumerate().filter(|(_, it)| it.is_verdict()) {
        let all: Vec<&String> = values.iter().flat_map(|it| &it[at]).collect();
        let once = all.iter().filter(|it| all.iter().filter(|other| other == it).count() == 1);
        let once = text::list(once.map(|it| format!("`{it}`")), "and");
        warnings.extend(
            (!once.is_empty()).then(|| format!("Too few cases show {once}. Add another for each.")),
        );
    }
    Ok(())
}

/// The reference must pass as a student, or no student could.
fn require_found(exercise: &Exercise, results: &Results, runs: &[Shown]) -> Result<()> {
    let outputs: Vec<String> = runs.iter().map(output).collect();
    let samples = runs.iter().zip(&outputs).map(|(it, expected)| Sample {
        input: it.input.clone(),
        expected,
        run: &it.run,
        is_hidden: it.is_hidden,
    });
    let (_, findings) = Finder::new(results, &exercise.spec.compare, &samples.collect::<Vec<_>>());
    for (at, result) in results.results.iter().enumerate() {
        let why = findings.iter().find_map(|run| match &run[at] {
            Finding::Wrong(it) => Some(&it.message),
            Finding::Unsure(it) => Some(&it.question),
            _ => None,
        });
        if let Some(why) =
            why.filter(|_| !exercise.spec.results.get(&result.id).is_some_and(|it| it.skip))
        {
            return Err(Error::Lab(format!(
                "the result `{id}` of {} cannot be told from the rest of the output. Marked as a \
                 student, the reference itself is told: {why}.\nGive it a label of its own in the \
                 reference, or put `skip = true` under [results.{id}].",
                exercise.name,
                id = result.id
            )));
        }
    }
    Ok(())
}

/// A line for each result, and one for the boundaries.
pub fn survey(exercise: &Exercise) -> String {
    let mut rows = Vec::new();
    for (at, result) in exercise.results.iter().flat_map(|it| &it.content.results).enumerate() {
        let points = match exercise.checks.iter().find(|it| it.result() == Some(at)) {
            Some(check) if check.id == result.id => format!("{} point", check.points),
            Some(check) => format!("as {}, {} point", check.id, check.points),
            None => "skipped".into(),
        };
        let plural =
            if points.ends_with("point") && !points.ends_with(" 1 point") && points != "1 point" {
                "s"
            } else {
                ""
            };
        rows.push([
            result.id.clone(),
            result.kind().into(),
            points + plural,
            text::clip(&result.sample, 70),
        ]);
    }
    let width = |column: usize| rows.iter().map(|it| it[column].chars().count()).max().unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(width);
    let mut survey: String = rows
        .iter()
        .map(|[id, kind, points, sample]| format!("  {id:a$}  {kind:b$}  {points:c$}  {sample}\n"))
        .collect();
    if !rows.is_empty() {
        survey.insert_str(
            0,
            &format!("The results of {}, which students may word as they like:\n", exercise.name),
        );
    }
    if let Some(boundaries) =
        exercise.boundaries.as_ref().filter(|it| !it.content.inputs.is_empty())
    {
        let inputs = &boundaries.content.inputs;
        let some = inputs.iter().take(2).map(|it| format!("`{}`", text::clip(&it.join(" / "), 24)));
        let count = text::count(inputs.len() as u64, "input");
        survey += &format!("Boundaries: {count}, such as {}.\n", text::list(some, "and"));
    }
    survey
}
