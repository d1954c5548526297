//! Runs one trial and judges it, in each of the ways that the lab asks for.

use super::ending;
use crate::error::{Error, Result};
use crate::judge::compare::{Compare, Comparer, Mismatch, Printout};
use crate::judge::exchange::{Exchange, Launch, Program};
use crate::judge::referee::Observations;
use crate::judge::transcript::{Ending, Transcript};
use crate::judge::wording::WordingJudge;
use crate::judge::{Fault, Referee, Run, Trial};
use crate::lab::{Case, Check, Exercise, Judge, Snapshot};
use crate::language::Language;
use crate::result::{Evidence, Kind};
use crate::text;

/// Any run of choices can really happen, but a longer one would blame a sensible retry loop.
pub const MOST_TRUSTED_CALLS: u32 = 64;

/// Later lines are sent at once, or waiting for each would use up a correct program's time.
const MOST_TYPED_LINES: usize = 2000;

/// What the reference did on a generated input.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    pub output: Printout,
    pub exit: i32,
}

/// Gives `None` where the reference's output is not to be had.
pub type Oracle<'a> = Box<dyn FnMut(&Trial) -> Result<Option<Expected>> + 'a>;

/// One judged run.
#[derive(Clone)]
pub struct Outcome {
    pub trial: Trial,
    pub transcript: Transcript,
    pub said: Observations,
    /// Each with the check that pays for it, which is an `edge` check after a rare situation.
    pub faults: Vec<(String, Fault)>,
    /// It printed something that could be a result.
    pub shows_result: bool,
}

pub struct Bench<'a> {
    pub exercise: &'a Exercise,
    pub language: Language,
    pub referee: Option<Box<dyn Referee + 'a>>,
    program: &'a mut dyn Program,
    oracle: Oracle<'a>,
    wording: Option<WordingJudge>,
    comparers: Vec<(&'a Compare, Comparer)>,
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
            output_files: &case.spec.output_files,
        },
        None => Launch::of(trial),
    };
    Ok(Exchange::new(program.start(&launch)?, exercise.spec.limits.output_bytes()))
}

/// Types the trial's lines, or its case's, and judges nothing.
pub fn play(program: &mut dyn Program, exercise: &Exercise, trial: &Trial) -> Result<Transcript> {
    let mut exchange = begin(program, exercise, trial)?;
    let lines = case_of(exercise, trial)?.map_or(&trial.script, |case| &case.input);
    let (typed, pasted) = lines.split_at(lines.len().min(MOST_TYPED_LINES));
    for line in typed {
        exchange.send(line)?;
    }
    if !pasted.is_empty() {
        exchange.send(&pasted.join("\n"))?;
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
            Some(runs) => Box::new(move |trial| {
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
        Ok(Bench { exercise, language, referee, program, oracle, wording, comparers: Vec::new() })
    }

    /// The checks that runs decide, in this language.
    pub fn checks(&self) -> impl Iterator<Item = &'a Check> + use<'a> {
        let language = self.language;
        self.exercise
            .checks
            .iter()
            .filter(move |check| check.is_of_runs() && check.applies_to(language))
    }

    pub fn lab_error(&self, what: impl std::fmt::Display) -> Error {
        Error::Lab(format!(
            "the referee of {} failed, so no mark was given: {what}",
            self.exercise.name
        ))
    }

    pub fn run(&mut self, trial: &Trial) -> Result<Outcome> {
        let case = case_of(self.exercise, trial)?;
        let (transcript, said) = match self.referee.as_mut().filter(|_| case.is_none()) {
            Some(referee) => {
                let mut run =
                    Run::new(begin(self.program, self.exercise, trial)?, trial, self.language);
                let judged = referee.judge(&mut run);
                let closed = run.close()?;
                judged.map_err(|error| {
                    self.lab_error(format!("{error}\nThe trial is {}", trial.token()))
                })?;
                self.check_names(&closed.1)?;
                closed
            }
            None => (play(self.program, self.exercise, trial)?, Observations::default()),
        };
        let mut outcome = Outcome {
            trial: trial.clone(),
            transcript,
            said,
            faults: Vec::new(),
            shows_result: false,
        };
        self.compare_and_end(&mut outcome, case)?;
        for fault in &mut outcome.said.faults {
            fault.evidence.splice(..0, case.into_iter().flat_map(given_to));
        }
        self.charge(&mut outcome, case);
        Ok(outcome)
    }

    fn check_names(&self, said: &Observations) -> Result<()> {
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
            if !checks.iter().any(|check| check.events.contains_key(event)) {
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

    fn compare_and_end(&mut self, outcome: &mut Outcome, case: Option<&'a Case>) -> Result<()> {
        let (exercise, language) = (self.exercise, self.language);
        let mut compared: Vec<&Check> = match case {
            Some(case) => {
                exercise.checks_of(case).filter(|check| check.applies_to(language)).collect()
            }
            None => self.checks().filter(|check| check.is_judged_by(Judge::Generated)).collect(),
        };
        let expected = match case {
            Some(case) => {
                let output = case.snapshots.get(&None).map(Snapshot::printout);
                Some(Expected { output: output.unwrap_or_default(), exit: case.spec.exit })
            }
            None if compared
                .iter()
                .any(|check| exercise.compare(check, None).patterns.is_empty()) =>
            {
                (self.oracle)(&outcome.trial)?
            }
            None => Some(Expected::default()),
        };
        compared.retain(|_| expected.is_some());
        let expected = expected.unwrap_or_default();
        let Outcome { transcript, said, .. } = outcome;
        let ended_badly = ending::fault(transcript, expected.exit, &exercise.spec.limits)
            .filter(|_| !said.ending_explained);

        // A hidden case keeps its own crashes, since any other check would show its input.
        let for_endings = self.checks().find(|check| check.is_judged_by(Judge::Ending));
        let for_endings = for_endings.filter(|_| !case.is_some_and(|case| case.spec.hidden));
        let payers: Vec<&Check> = match for_endings {
            Some(check) => vec![check],
            None if !compared.is_empty() => {
                compared.iter().copied().filter(|check| check.kind != Kind::Wording).collect()
            }
            None => self
                .checks()
                .filter(|check| check.kind == Kind::Logic && check.case.is_none())
                .take(1)
                .collect(),
        };
        for check in payers {
            match &ended_badly {
                Some(fault) => said.fault(Fault { check: check.id.clone(), ..fault.clone() }),
                None if for_endings.is_some() && !said.ending_explained => said.pass(&check.id),
                None => {}
            }
        }
        for check in compared {
            let comparer = self.comparer(exercise.compare(check, case))?;
            let shows_result = comparer.shows_result(transcript);
            // Some tasks' whole result is a file, or an exit status.
            let has_status = expected.exit != 0 && ended_badly.is_none();
            outcome.shows_result |= shows_result || has_status || !transcript.files.is_empty();
            let mismatch = comparer.compare(&expected.output, transcript);
            let mismatch = mismatch
                .or_else(|| case.and_then(|case| compare_files(comparer, case, transcript)));
            // Output that is short or overlong because of a crash or a flood is that one fault.
            let is_effect = |mismatch: &Mismatch| {
                mismatch.only_short || matches!(transcript.ending, Ending::Limit(_))
            };
            match mismatch {
                None if shows_result || !transcript.cut_off() => said.pass(&check.id),
                Some(mismatch) if !(transcript.cut_off() && is_effect(&mismatch)) => {
                    let fault = Fault::new(&check.id, mismatch.cause, mismatch.message);
                    said.fault(Fault {
                        line: mismatch.line,
                        evidence: mismatch.evidence.into_iter().collect(),
                        ..fault
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Judges the wording, and decides which check pays for each fault.
    fn charge(&self, outcome: &mut Outcome, case: Option<&Case>) {
        let Outcome { trial, transcript, said, faults, .. } = outcome;
        let edge_after = |situations: &[String]| {
            situations
                .iter()
                .rev()
                .find_map(|name| self.checks().find(|check| check.situation.as_ref() == Some(name)))
        };
        // A handout does not show what to print in a rare situation.
        let is_rare = edge_after(&said.situations).is_some();
        let is_hidden = case.is_some_and(|case| case.spec.hidden);
        if let Some(wording) = self.wording.as_ref().filter(|_| !is_rare && !is_hidden) {
            let unfinished = transcript.cut_off() || !said.faults.is_empty();
            wording.judge(transcript, unfinished, said);
        }
        let (steered, hit_limit) =
            (trial.steered_calls(), matches!(transcript.ending, Ending::Limit(_)));
        for fault in std::mem::take(&mut said.faults) {
            let Some(check) = self.checks().find(|check| check.id == fault.check) else { continue };
            let counts = steered == 0
                || (steered <= MOST_TRUSTED_CALLS && !hit_limit && check.kind != Kind::Chance);
            match edge_after(&said.situations[..fault.after_situations]) {
                Some(edge) if check.kind != Kind::Chance => faults.push((edge.id.clone(), fault)),
                _ if counts => {
                    faults.push((fault.payer.clone().unwrap_or(check.id.clone()), fault))
                }
                _ => {}
            }
        }
    }
}

/// What a case gives its run besides typed input, which a student needs to repeat it.
fn given_to(case: &Case) -> Vec<Evidence> {
    let args: Vec<String> = case.spec.args.iter().map(|arg| text::shell_word(arg)).collect();
    let args = (!args.is_empty()).then(|| ("Arguments".to_string(), args.join(" ")));
    let files = case.files.iter().take(3).map(|(name, bytes)| {
        let content = text::decode(&bytes[..bytes.len().min(4096)]);
        let mut lines: Vec<_> = content.lines().take(11).map(|it| text::clip(it, 200)).collect();
        lines.iter_mut().skip(10).for_each(|line| *line = "...".into());
        (format!("The file {name}"), lines.join("\n"))
    });
    args.into_iter().chain(files).map(|(caption, text)| Evidence::Text { caption, text }).collect()
}

fn compare_files(comparer: &Comparer, case: &Case, run: &Transcript) -> Option<Mismatch> {
    case.spec.output_files.iter().find_map(|name| {
        let expected = &case.snapshots.get(&Some(name.clone()))?.body;
        let Some(bytes) = run.files.get(name) else {
            let message = format!("the program did not write the file {name}");
            return Some(Mismatch {
                cause: "An output file is missing",
                message,
                line: None,
                evidence: None,
                only_short: true,
            });
        };
        let mismatch = comparer.compare_file(
            expected,
            &Transcript { output: bytes.clone(), ..Transcript::default() },
        )?;
        let place = mismatch.line.map_or(String::new(), |line| format!(", line {line}"));
        Some(Mismatch {
            message: format!("in the file {name}{place}, {}", mismatch.message),
            line: None,
            ..mismatch
        })
    })
}
