//! Runs one trial and observes it, in each of the ways that the lab asks for.

use super::case_files::{compare_files, evidence_of_setup};
use super::charge::{Charger, Comparison, Observed, Outcome};
use super::results::FreeWording;
use super::{Workers, ending};
use crate::error::{Error, Result};
use crate::judge::compare::{Compare, Comparer, Printout};
use crate::judge::exchange::{Exchange, Launch, Program};
use crate::judge::referee::Observations;
use crate::judge::transcript::{Ending, Transcript};
use crate::judge::wording::WordingJudge;
use crate::judge::{Referee, Run, Trial};
use crate::lab::{Case, Check, Exercise, Judge, Snapshot};
use crate::language::Language;
use crate::result::Way;
use crate::text;

/// Up to this many lines are typed one by one, as the program asks for them. The rest are sent at
/// once, since waiting for each would use up a correct program's time.
const MAX_TYPED_LINES: usize = 2000;

/// What the reference did on a generated input.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    pub output: Printout,
    pub exit: i32,
}

/// Says what a trial's run should have been, or `None` where the reference's output is not to be had.
pub type Oracle<'a> = Box<dyn FnMut(&Trial, &Transcript) -> Result<Option<Expected>> + 'a>;

/// A built program, with all that is needed to run a trial on it and judge that run.
pub struct Bench<'a> {
    pub exercise: &'a Exercise,
    pub language: Language,
    pub referee: Option<Box<dyn Referee + 'a>>,
    pub workers: Option<Workers>,
    pub(super) program: &'a mut dyn Program,
    oracle: Oracle<'a>,
    wording: Option<WordingJudge>,
    comparers: Vec<(&'a Compare, Comparer)>,
    pub(super) free_wording: FreeWording<'a>,
}

fn case_of<'a>(exercise: &'a Exercise, trial: &Trial) -> Result<Option<&'a Case>> {
    let gone = |name: &str| Error::Usage(format!("{} has no case `{name}`", exercise.name));
    trial.case.as_deref().map(|name| exercise.case(name).ok_or_else(|| gone(name))).transpose()
}

fn begin<'a>(
    program: &'a mut dyn Program,
    exercise: &Exercise,
    trial: &Trial,
) -> Result<Exchange<'a>> {
    let launch = match case_of(exercise, trial)? {
        Some(case) => Launch {
            trial,
            args: &case.spec.args,
            files: &case.files,
            data: &exercise.data,
            output_files: &case.spec.output_files,
        },
        None => Launch { data: &exercise.data, ..Launch::of(trial) },
    };
    Ok(Exchange::new(program.start(&launch)?, exercise.spec.limits.output_bytes()))
}

/// Types the trial's lines, or its case's, and judges nothing.
pub fn play(program: &mut dyn Program, exercise: &Exercise, trial: &Trial) -> Result<Transcript> {
    let mut exchange = begin(program, exercise, trial)?;
    let input = case_of(exercise, trial)?
        .map_or_else(|| exercise.input_bytes(&trial.script), Case::input_bytes);
    let mut typed = 0;
    for line in input.split_inclusive(|&byte| byte == b'\n').take(MAX_TYPED_LINES) {
        exchange.send_exactly(line)?;
        typed += line.len();
    }
    if typed < input.len() {
        exchange.send_exactly(&input[typed..])?;
    }
    exchange.await_last_prompt()?;
    exchange.finish()?;
    Ok(exchange.into_transcript())
}

impl<'a> Bench<'a> {
    pub fn new(
        exercise: &'a Exercise,
        language: Language,
        program: &'a mut dyn Program,
        referee: Option<Box<dyn Referee + 'a>>,
        oracle: Oracle<'a>,
    ) -> Result<Bench<'a>> {
        let oracle: Oracle = match &exercise.recorded {
            Some(runs) => Box::new(move |trial, _| {
                let run = runs.iter().find(|run| run.trial == *trial);
                Ok(run.map(|run| Expected { output: run.output.clone(), exit: run.exit }))
            }),
            None => oracle,
        };
        let wording = exercise
            .spec
            .wording
            .as_ref()
            .map(WordingJudge::new)
            .transpose()
            .map_err(Error::Lab)?;
        let (comparers, free_wording) = Default::default();
        let workers = None;
        Ok(Bench {
            exercise,
            language,
            referee,
            workers,
            program,
            oracle,
            wording,
            comparers,
            free_wording,
        })
    }

    pub fn charger(&self) -> Charger<'a> {
        Charger { exercise: self.exercise, language: self.language }
    }

    pub(super) fn starts_slowly(&self) -> bool {
        self.language.profile().abilities().starts_slowly && self.program.way() != Way::Fast
    }

    pub fn lab_error(&self, what: impl std::fmt::Display) -> Error {
        Error::Lab(format!(
            "the referee of {} failed, so no mark was given: {what}",
            self.exercise.name
        ))
    }

    pub fn run(&mut self, trial: &Trial) -> Result<Outcome> {
        self.observe(trial).map(|observed| self.charge(observed))
    }

    /// Runs the trial, and gives its transcript and what the referee said, if one followed it. The
    /// output is not compared with what is expected.
    pub(super) fn follow(&mut self, trial: &Trial) -> Result<(Transcript, Option<Observations>)> {
        let case = case_of(self.exercise, trial)?;
        Ok(match self.referee.as_mut().filter(|_| case.is_none()) {
            Some(referee) => {
                let mut run =
                    Run::new(begin(self.program, self.exercise, trial)?, trial, self.language);
                let judged = referee.judge(&mut run);
                let closed = run.close()?;
                judged.map_err(|error| {
                    self.lab_error(format!("{error}\nThe trial is {}", trial.token()))
                })?;
                self.validate_observations(&closed.1)?;
                (closed.0, Some(closed.1))
            }
            None => (play(self.program, self.exercise, trial)?, None),
        })
    }

    pub(super) fn observe(&mut self, trial: &Trial) -> Result<Observed<'a>> {
        let (case, (transcript, said)) = (case_of(self.exercise, trial)?, self.follow(trial)?);
        let mut observed =
            Observed { trial: trial.clone(), transcript, said, ..Observed::default() };
        self.compare(&mut observed, case)?;
        self.compare_results(&mut observed);
        Ok(observed)
    }

    pub(super) fn charge(&self, observed: Observed) -> Outcome {
        let case = observed.trial.case.as_ref().and_then(|name| self.exercise.case(name));
        let mut outcome = self.charger().charge(observed, self.wording.as_ref());
        for (_, fault) in &mut outcome.faults {
            fault.evidence.splice(..0, case.into_iter().flat_map(evidence_of_setup));
        }
        outcome
    }

    /// Fails if the referee names a check or an event that the lab lacks, or gives a probability
    /// that is out of range.
    fn validate_observations(&self, said: &Observations) -> Result<()> {
        let checks = &self.exercise.checks;
        let mut named = said
            .passed
            .iter()
            .chain(said.faults.iter().flat_map(|fault| fault.payer.iter().chain([&fault.check])))
            .chain(said.samples.iter().map(|sample| &sample.0));
        if let Some(id) = named.find(|id| !self.exercise.check(id).is_some_and(Check::is_of_runs)) {
            let hint = text::did_you_mean(id, checks.iter().map(|check| check.id.as_str()));
            return Err(self
                .lab_error(format!("lab.toml has no check `{id}` for a referee to judge{hint}")));
        }
        for (event, _, probability) in &said.chances {
            if !checks
                .iter()
                .filter_map(Check::chance)
                .any(|rules| rules.events.contains_key(event))
            {
                return Err(self
                    .lab_error(format!("no check in lab.toml has `{event}` among its `events`")));
            } else if !(*probability > 0.0 && *probability <= 1.0) {
                return Err(self.lab_error(format!(
                    "the probability of `{event}` is {probability}, not above 0 and at most 1"
                )));
            }
        }
        Ok(())
    }

    fn comparer(&mut self, rules: &'a Compare) -> Result<&Comparer> {
        let known = self.comparers.iter().position(|(known, _)| *known == rules);
        if known.is_none() {
            self.comparers.push((rules, Comparer::new(rules).map_err(Error::Lab)?));
        }
        Ok(&self.comparers[known.unwrap_or(self.comparers.len() - 1)].1)
    }

    /// Compares the run's ending and output with the case's, or with the reference's.
    fn compare(&mut self, observed: &mut Observed<'a>, case: Option<&'a Case>) -> Result<()> {
        let (exercise, language) = (self.exercise, self.language);
        let mut compared: Vec<&Check> = match case {
            Some(case) => exercise.checks_of(case).filter(|it| it.applies_to(language)).collect(),
            None => {
                let is_compared =
                    |it: &&Check| it.is_judged_by(Judge::Generated) || exercise.needs_reference(it);
                self.charger().checks().filter(is_compared).collect()
            }
        };
        let expected = match case {
            Some(case) => {
                let output = case.snapshots.get(&None).map(Snapshot::printout);
                Some(Expected { output: output.unwrap_or_default(), exit: case.spec.exit })
            }
            None if compared.iter().any(|check| exercise.needs_reference(check)) => {
                (self.oracle)(&observed.trial, &observed.transcript)?
            }
            None => Some(Expected::default()),
        };
        let run = &mut observed.transcript;
        // A starter has the reference's output on some inputs only. On others the ending can still
        // be judged, and so can patterns, which lets those failures shrink.
        let expected = expected.unwrap_or_else(|| {
            observed.uncompared =
                compared.extract_if(.., |it| exercise.needs_reference(it)).collect();
            let mut exits = exercise.recorded.iter().flatten().map(|it| it.exit);
            let exit = exits.find(|&exit| run.ending == Ending::Status(exit)).unwrap_or(0);
            Expected { exit, ..Expected::default() }
        });
        observed.bad_ending = ending::fault(run, expected.exit, &exercise.spec.limits);
        observed.expected =
            compared.iter().any(|it| it.result().is_some()).then(|| expected.output.text.clone());
        for check in compared.into_iter().filter(|it| it.result().is_none()) {
            let rules = exercise.compare(check, case);
            let comparer = self.comparer(rules)?;
            // With free wording, a case has a check of its own only for its files.
            let is_text = rules.wording.is_exact() || check.case().is_none();
            let mismatch = is_text.then(|| comparer.compare(&expected.output, run)).flatten();
            let mismatch = mismatch.or_else(|| compare_files(comparer, case?, run));
            let shows_result = comparer.shows_result(run);
            observed.comparisons.push(Comparison { check, mismatch, shows_result });
        }
        Ok(())
    }
}
