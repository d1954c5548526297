//! Tries first what failed last time, so that a student who is still stuck hears it at once.
//!
//! It changes no verdict: the whole marking follows.

use super::charge::Failure;
use super::examine::{bench, does_not_compile, judge_source};
use super::{Settings, explain};
use crate::error::Result;
use crate::judge::Trial;
use crate::judge::exchange::Program;
use crate::lab::{BUILD, Exercise};
use crate::result::{CheckMark, ExerciseFindings, Status, Verdict};
use crate::runner::Machine;
use crate::submission::{self, Source, Submission};

pub struct Retry {
    /// The checks that failed, in the report's order.
    pub failed: Vec<CheckMark>,
    /// Is called, for each exercise, with the first of those checks that still fails.
    pub tell: fn(&CheckMark),
}

impl Retry {
    /// The failed checks of this exercise, each with its id less the exercise's name.
    fn of<'a>(&'a self, exercise: &'a Exercise) -> impl Iterator<Item = (&'a str, &'a CheckMark)> {
        self.failed.iter().filter_map(|check| {
            Some((check.id.strip_prefix(&exercise.name)?.strip_prefix('/')?, check))
        })
    }

    fn still_fails(&self, check: &CheckMark, verdict: Verdict) {
        (self.tell)(&CheckMark { verdict, replay: None, ..check.clone() });
    }

    /// Reports a `build` check that still fails. It is tried only in a language whose compiler is
    /// kept warm, where it answers well before the whole marking, which also asks a new compiler.
    pub(super) fn build(
        &self,
        (exercise, siblings): (&Exercise, &[Exercise]),
        submission: &Submission,
        machine: &Machine,
    ) -> Result<()> {
        if let Some((_, check)) = self.of(exercise).find(|(id, _)| *id == BUILD)
            && let Ok([source]) = submission::find(submission, exercise, siblings).as_deref()
            && source.language.profile().abilities().starts_slowly
            && source.others.is_empty()
            && exercise.needs_program()
            && let Err(unbuilt) = machine.try_build(source, exercise)?
            && !unbuilt.asks_person
        {
            self.still_fails(check, does_not_compile(unbuilt, source, exercise));
        }
        Ok(())
    }

    /// Reports the first failed check that still fails, among those that one run or the source
    /// decides.
    pub(super) fn checks(
        &self,
        (exercise, source): (&Exercise, &Source),
        program: &mut dyn Program,
        settings: &Settings,
        machine: &Machine,
    ) -> Result<()> {
        if self.of(exercise).next().is_none() {
            return Ok(());
        }
        let mut read = ExerciseFindings::new(&exercise.name, source.language);
        judge_source(exercise, source, &mut read)?;
        let mut bench = bench(exercise, source.language, program, settings, machine)?;
        let mut tried = Vec::new();
        for (id, check) in self.of(exercise) {
            let mut verdict = read.verdicts.remove(id).filter(|it| it.status == Status::Failed);
            let is_of_runs = exercise.check(id).is_some_and(|it| it.is_of_runs());
            let token = check.verdict.trial.as_ref().filter(|_| is_of_runs);
            if let Some(trial) = token.and_then(|token| Trial::from_token(token).ok()) {
                if tried.iter().all(|it: &super::Outcome| it.trial != trial) {
                    tried.push(bench.run(&trial)?);
                }
                let outcome = tried.iter().find(|it| it.trial == trial);
                verdict = outcome.and_then(|outcome| {
                    let (_, fault) = outcome.faults.iter().find(|(payer, _)| payer == id)?;
                    let (fault, transcript) = (fault.clone(), outcome.transcript.clone());
                    let failure = Failure { trial, index: 0, fault, transcript, is_hidden: false };
                    Some(explain::verdict(&failure, &source.files))
                });
            }
            if let Some(verdict) = verdict {
                self.still_fails(check, verdict);
                break;
            }
        }
        Ok(())
    }
}
