//! Marks each mutant of a correct solution. One that passes shows a gap in the lab.

use super::excuses::{self, Excuse};
use super::solutions::{CORRECT, Solution};
use super::{Step, Verifier};
use crate::author::mutants::{Mutant, mutants};
use crate::error::{Error, Result};
use crate::grading;
use crate::result::{ExerciseFindings, Status};
use crate::runner::Testers;
use crate::submission::{self, Source, Submission};
use crate::text;

enum Fate {
    Unbuilt,
    Caught,
    Excused,
    /// It changes only what students may word as they like.
    Reworded,
    /// With what would catch it, if a search found that.
    Survived(Option<String>),
    BrokeLab(String),
}

impl Verifier<'_> {
    /// The reference, or else the first correct solution, and one in Java before any other.
    fn source_to_mutate(&self, solutions: &[Solution]) -> Result<Option<Source>> {
        let mut sources: Vec<Source> = self.reference_source()?.into_iter().collect();
        sources.retain(|source| source.language.has_source());
        if sources.is_empty() {
            for solution in solutions.iter().filter(|solution| solution.verdict == CORRECT) {
                let found =
                    submission::find(&Submission::read(&solution.path)?, self.exercise(), &[]);
                sources.extend(found.into_iter().flatten().take(1));
            }
        }
        let source = sources.into_iter().min_by_key(|source| source.language);
        Ok(source.filter(|source| source.language.has_source()))
    }

    pub(super) fn mutants(&self, solutions: &[Solution], excuses: &[Excuse]) -> Result<Step> {
        let Some(mut original) = self.source_to_mutate(solutions)? else {
            return Ok(Step::skipped(
                "there is no source to mutate; give one in solutions/correct/",
            ));
        };
        // Only a build can say which files the program really uses.
        if self.has_own_build()
            && let Ok(built) = self.machine.build(&original, self.exercise())?
        {
            original.keep_only(built.files);
        }
        if self.is_caught(&original)? != Some(false) {
            return Ok(Step::skipped(format!("{} must pass first", original.main())));
        }
        // With `builds_on`, only the main file is mutated: the others are the base exercise's.
        let files = if self.exercise().base.is_some() { 1 } else { original.files.len() };
        let mut all: Vec<(usize, Mutant)> = Vec::new();
        for (file, (_, text)) in original.files.iter().enumerate().take(files) {
            all.extend(mutants(original.language, text)?.into_iter().map(|mutant| (file, mutant)));
        }
        all.retain(|(file, mutant)| self.is_called(&original.files[*file], mutant.line));
        let more = self.with_more_runs();
        let fates = self.in_parallel(&all, |(file, mutant)| {
            let mut source = original.clone();
            source.files[*file].1 = mutant.source.clone();
            Ok(match self.is_caught(&source) {
                Ok(None) => Fate::Unbuilt,
                Ok(Some(true)) => Fate::Caught,
                Ok(_) if excuses.iter().any(|excuse| excuse.covers(mutant)) => Fate::Excused,
                Ok(_) if !self.exercise().needs_program() => {
                    Fate::Survived(self.search_calls(&source, &more)?)
                }
                Ok(_) => match self.search(&original, &source, mutant)? {
                    None if self.changes_wording(&original, &source)? => Fate::Reworded,
                    catch => Fate::Survived(catch),
                },
                Err(Error::Lab(why)) => Fate::BrokeLab(why),
                Err(error) => return Err(error),
            })
        })?;

        let (mut step, mut unused) = (Step::default(), Vec::from_iter(excuses));
        let (mut caught, mut excused, mut needs_advice) = (0, 0, false);
        for ((file, mutant), fate) in all.iter().zip(fates) {
            let Mutant { line, original_line, changed_line, .. } = mutant;
            let change = format!("{}:{line}", original.files[*file].0);
            let lines = format!("  from: {original_line}\n  to:   {changed_line}");
            match fate {
                Fate::Unbuilt => {}
                Fate::Caught => caught += 1,
                Fate::Excused => {
                    excused += 1;
                    unused.retain(|excuse| !excuse.covers(mutant));
                }
                Fate::Reworded => step
                    .notes
                    .push(format!("{change} changes only the wording, which is free:\n{lines}")),
                Fate::Survived(catch) => {
                    needs_advice |= catch.is_none();
                    let catch = catch.unwrap_or_else(|| match self.exercise().needs_program() {
                        true => "No input was found that would catch it.".into(),
                        false if self.has_own_build() => "No test catches it.".into(),
                        false => "No call was found that would catch it.".into(),
                    });
                    let catch = textwrap::indent(&catch, "  ");
                    step.faults.push(format!("{change} survived:\n{lines}\n{catch}"));
                }
                Fate::BrokeLab(why) => {
                    step.faults.push(format!("{change}\n{lines}\nOn this, {why}"))
                }
            }
        }
        step.summary = format!("{caught} of {} caught", caught + step.faults.len());
        step.summary.extend((excused > 0).then(|| format!(", and {excused} more excused")));
        let file = self.exercise().folder.join(excuses::FILE);
        step.notes.extend(needs_advice.then(|| {
            format!(
                "If a mutant is still a correct program, excuse it in {file}:\n  [[mutant]]\n  \
                 from = 'the line'\n  to = 'the changed line'\n  why = 'the reason'"
            )
        }));
        step.notes.extend(unused.iter().map(|excuse| {
            format!(
                "{file} need not excuse `{}`: no such mutant survives.",
                text::clip(&excuse.to, 100)
            )
        }));
        Ok(step)
    }

    /// Whether the source is built as it stands, and not only with the driver of `[calls]`.
    fn has_own_build(&self) -> bool {
        self.exercise().needs_program() || self.exercise().contract.is_none()
    }

    /// Whether the source fails a call, a run or a suite. `None` if it does not build.
    fn is_caught(&self, source: &Source) -> Result<Option<bool>> {
        let (exercise, settings) = (self.exercise(), &self.settings);
        match self.fails_a_call(source)? {
            Some(false) => {}
            caught => return Ok(caught),
        }
        if self.has_own_build() {
            let Ok(mut built) = self.machine.try_build(source, exercise)? else { return Ok(None) };
            let bench = grading::bench(
                exercise,
                source.language,
                &mut *built.program,
                settings,
                self.machine,
            )?;
            if grading::fails_a_run(bench, settings)? {
                return Ok(Some(true));
            }
        }
        let mut found = ExerciseFindings::new(&exercise.name, source.language);
        let mut testers = Testers::new(self.machine);
        grading::judge_suites(source, exercise, &mut testers, &settings.suites, &mut found)?;
        Ok(Some(found.verdicts.values().any(|verdict| verdict.status == Status::Failed)))
    }
}
