//! The trials of one exercise, in their fixed order: cases, fair runs, steered runs.

use super::bench::{Bench, Outcome};
use super::steer::Search;
use super::tally::Tally;
use super::{Settings, verdicts};
use crate::error::{Error, Result};
use crate::judge::transcript::{Ending, Limit};
use crate::judge::{Dice, Trial};
use crate::lab::generate::Generator;
use crate::result::{ExerciseFindings, Kind};
use crate::text;

pub const DEFAULT_RUNS: u32 = 100;
/// Where a program's choices cannot be steered, rare situations must be met by luck.
const MORE_SEEDS: usize = 5;

/// Limits are costly to reach, so trials stop after a number of them. It is a count and not a
/// time, so that the same trials are run however busy the machine is.
#[derive(Default)]
struct Patience {
    spent: u32,
}

impl Patience {
    fn note(&mut self, ending: &Ending) {
        self.spent += match ending {
            Ending::Limit(Limit::WallTime) => 50,
            Ending::Limit(Limit::CpuTime) => 34,
            Ending::Limit(Limit::Memory) => 20,
            Ending::Limit(Limit::Processes | Limit::Scratch) => 10,
            Ending::Limit(Limit::Output) => 1,
            _ => 0,
        };
    }

    fn is_out(&self) -> bool {
        self.spent >= 100
    }
}

pub struct Plan<'a> {
    pub bench: Bench<'a>,
    pub(super) seed: u64,
    pub(super) generator: Option<Generator>,
    pub(super) tally: Tally,
    /// The same trial gave the same output twice.
    pub(super) repeats: bool,
    /// Trials were left out after too many limits.
    pub(super) cut_short: bool,
    pub(super) shrinks: bool,
    /// One fault is all that is wanted.
    is_hasty: bool,
    patience: Patience,
    has_retried: bool,
    notes: Vec<String>,
}

/// Decides every check that runs decide. `files` are the student's, for showing a line.
pub fn judge_runs(
    bench: Bench,
    settings: &Settings,
    files: &[(String, String)],
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let mut plan = Plan::new(bench, settings.seed)?;
    plan.run_all(settings.runs)?;
    findings.notes.append(&mut plan.notes);
    verdicts::decide(&mut plan, files, findings)
}

/// Whether any check of runs fails. It stops at the first fault, and shrinks nothing.
#[cfg(feature = "cli")]
pub fn fails_a_run(bench: Bench, settings: &Settings) -> Result<bool> {
    let mut findings = ExerciseFindings::new(&bench.exercise.name, bench.language);
    let mut plan = Plan { is_hasty: true, shrinks: false, ..Plan::new(bench, settings.seed)? };
    plan.run_all(settings.runs)?;
    verdicts::decide(&mut plan, &[], &mut findings)?;
    Ok(findings.verdicts.values().any(|verdict| verdict.status == crate::result::Status::Failed))
}

impl<'a> Plan<'a> {
    pub fn new(bench: Bench<'a>, seed: u64) -> Result<Plan<'a>> {
        let generator = bench.exercise.spec.generate.as_ref().map(Generator::new).transpose();
        Ok(Plan {
            generator: generator.map_err(|(_, mistake)| Error::Lab(mistake))?,
            bench,
            seed,
            tally: Tally::default(),
            repeats: true,
            cut_short: false,
            shrinks: true,
            is_hasty: false,
            patience: Patience::default(),
            has_retried: false,
            notes: Vec::new(),
        })
    }

    /// The seed of a generated trial, and the dice that make its script.
    pub(super) fn dice(&self, index: usize) -> (u64, Dice) {
        let mut dice = Dice::stream(self.seed, index as u64);
        // 48 bits are all that Java's generator has, and make a shorter token.
        (dice.next_u64() >> 16, dice)
    }

    /// Generated trial number `index`, from 0.
    pub fn trial(&mut self, index: usize) -> Result<Trial> {
        // Another version of proptest may generate other inputs, for which there is no output.
        if let Some(run) = self.bench.exercise.recorded.as_ref().and_then(|runs| runs.get(index)) {
            return Ok(run.trial.clone());
        }
        let (seed, mut dice) = self.dice(index);
        let of_referee = self
            .bench
            .referee
            .as_mut()
            .map(|referee| referee.script(index, &mut dice.clone()))
            .transpose();
        let script = match (
            of_referee.map_err(|error| self.bench.lab_error(error))?.flatten(),
            &self.generator,
        ) {
            (Some(script), _) => script,
            (None, Some(generator)) => generator.input(&mut dice).map_err(Error::Lab)?.lines(),
            (None, None) => Vec::new(),
        };
        Ok(Trial { script, ..Trial::seeded(seed) })
    }

    /// Whether the exercise is one whose programs make random choices.
    pub(super) fn steers(&self) -> bool {
        let has_chance = self.bench.checks().any(|check| check.kind == Kind::Chance);
        self.bench
            .exercise
            .spec
            .referee
            .as_ref()
            .is_some_and(|referee| referee.steer.unwrap_or(has_chance))
    }

    pub(super) fn judge(&mut self, trial: &Trial, index: usize) -> Result<Outcome> {
        let mut outcome = self.bench.run(trial)?;
        // A stalled machine looks like a sleeping program, but seldom twice.
        if outcome.transcript.ending == Ending::Limit(Limit::WallTime) && !self.has_retried {
            outcome = self.bench.run(trial)?;
            self.has_retried = outcome.transcript.ending == Ending::Limit(Limit::WallTime);
        }
        self.patience.note(&outcome.transcript.ending);
        self.tally.record(&self.bench, &outcome, index);
        Ok(outcome)
    }

    pub(super) fn may_go_on(&self) -> bool {
        !self.patience.is_out() && !self.has_seen_enough()
    }

    fn has_seen_enough(&self) -> bool {
        self.is_hasty && self.tally.checks.values().any(|tally| !tally.failures.is_empty())
    }

    fn run_all(&mut self, runs: Option<u32>) -> Result<()> {
        let exercise = self.bench.exercise;
        for case in &exercise.cases {
            if self.has_seen_enough() {
                return Ok(());
            }
            // A case with points of its own must get its run, whatever the others did.
            if self.may_go_on() || exercise.checks_of(case).any(|check| check.case.is_some()) {
                self.judge(&case.trial(), 0)?;
            }
        }
        if self.generator.is_none() && self.bench.referee.is_none() {
            return Ok(());
        }
        let total = runs.or(exercise.spec.runs).unwrap_or(DEFAULT_RUNS) as usize;
        let fair = if self.steers() { total - total * 3 / 10 } else { total };
        let mut search = Search::new(self.seed, total - fair);
        self.run_fair(0..fair, &mut search)?;
        if self.steers() && self.may_go_on() && !self.never_varies() {
            // Limits under steering cost nothing, so they end only the steering.
            let patience = std::mem::take(&mut self.patience);
            let is_steerable = self.repeats && search.run(self, fair)?;
            self.patience = patience;
            if !is_steerable && total > fair {
                let most = if runs.is_none() { total * MORE_SEEDS } else { total };
                self.run_fair(
                    fair..most
                        - (self.tally.runs - self.tally.fair_runs).min((total - fair) as u64)
                            as usize,
                    &mut search,
                )?;
                let seeds = text::count(self.tally.runs, "seed");
                self.notes.push(format!(
                    "The program's random choices cannot be steered, so {seeds} were tried instead."
                ));
            }
        }
        self.cut_short = !self.may_go_on();
        if self.cut_short {
            let runs = text::count(self.tally.runs, "run");
            self.notes.push(format!(
                "labcheck stopped after {runs}, because so many of them reached a limit."
            ));
        }
        Ok(())
    }

    fn run_fair(&mut self, indexes: std::ops::Range<usize>, search: &mut Search) -> Result<()> {
        for index in indexes {
            // The first is always run, so that a check on generated input has something to go on.
            if index > 0 && !self.may_go_on() {
                break;
            }
            let trial = self.trial(index)?;
            let outcome = self.judge(&trial, index)?;
            search.consider(&outcome, index);
            if index < 2 && self.repeats && !matches!(outcome.transcript.ending, Ending::Limit(_)) {
                self.repeats =
                    self.bench.run(&trial)?.transcript.output == outcome.transcript.output;
                self.notes.extend((!self.repeats).then(|| {
                    "The program's randomness does not come from anything that labcheck can pin, so \
                     its runs cannot be replayed. Each run was judged as it came."
                        .into()
                }));
            }
        }
        Ok(())
    }

    /// A program with a fixed seed plays one game only, and steering would make up others.
    fn never_varies(&self) -> bool {
        self.tally
            .checks
            .values()
            .any(|tally| tally.variety.samples() > 1 && tally.variety.distinct() == 1)
    }
}
