//! From an exam to a verdict on each check of `[calls]`.

use super::blame::{Blame, Charge, Mend};
use super::exam::{Failure, MIN_DISTINCT_ANSWERS};
use super::{Candidate, Exam, Oracle};
use crate::calls::{Agreement, Contract, Outcome};
use crate::error::{Error, Result};
use crate::grading::ending;
use crate::lab::{BUILD, Exercise, NAMES, WORDING};
use crate::result::{
    A_PERSON_WILL_MARK, Evidence, ExerciseFindings, Status, Verdict, Way, Wording,
};
use crate::text;

/// A body that mentions one of these is still the skeleton's.
pub const UNWRITTEN: [&str; 4] =
    ["UnsupportedOperationException", "NotImplementedError", "abort", "todo"];

pub fn judge_calls(
    (exercise, contract): (&Exercise, &Contract),
    oracle: &dyn Oracle,
    candidate: &mut Candidate,
    mend: Mend,
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let mut exam = Exam::new(exercise, contract, oracle, candidate);
    let mut way = exam.candidate.program.way();
    let (mut blame, mut unsteady) = exam.take_and_blame(mend)?;
    if exam.is_unloadable
        && let Some(verdict) = exam.fails_to_load()?
    {
        findings.verdicts.insert(BUILD.into(), verdict);
        return Ok(());
    }
    if exam.is_unloadable || (way == Way::Fast && !unsteady.is_empty()) {
        exam = Exam::new(exercise, contract, oracle, candidate);
        (way, (blame, unsteady)) = (Way::Plain, exam.take_and_blame(mend)?);
    }
    if exam.is_unloadable {
        return Err(Error::Machine("a program could be loaded only some of the time".into()));
    }
    if !blame.charges.is_empty()
        && let Some(doubt) = exam.candidate.program.machine_caveat()?
    {
        findings.attention.push(doubt);
    }
    (findings.runs, findings.way) = (findings.runs + exam.runs, way);
    for (index, callable) in
        contract.interface.callables.iter().enumerate().filter(|(_, it)| !it.is_supplied)
    {
        let verdict = match exam.charge_of(index, &blame) {
            Some(charge) if unsteady.contains(&charge.callable) => waiting(
                exam.explain(charge.callable, &charge.failure),
                " It does not do so every time.",
            ),
            Some(charge) => exam.charged(charge, &blame),
            None => exam.uncharged(index, &blame, &mut findings.notes)?,
        };
        // Overloads share a check, and the worst of them decides it.
        let rank = |it: &Verdict| {
            [Status::Passed, Status::Pending, Status::Skipped, Status::Failed]
                .iter()
                .position(|own| *own == it.status)
        };
        if findings.verdicts.get(&callable.id).is_none_or(|earlier| rank(earlier) < rank(&verdict))
        {
            findings.wordings.remove(&callable.id);
            findings.wordings.extend(wording(&verdict).map(|it| (callable.id.clone(), it)));
            findings.verdicts.insert(callable.id.clone(), verdict);
        }
    }
    let is_waiting = |id: &&String| findings.verdicts[*id].status == Status::Pending;
    let waits = exercise.checks.iter().filter(|it| {
        it.is_of_calls() && it.withheld.is_none() && findings.verdicts.contains_key(&it.id)
    });
    let waits =
        text::list(waits.map(|it| &it.id).filter(is_waiting).map(|id| format!("`{id}`")), "or");
    findings.attention.extend(
        (!waits.is_empty()).then(|| format!("labcheck cannot tell whether {waits} is right.")),
    );
    findings.verdicts.insert(NAMES.into(), exam.names());
    if exercise.check(WORDING).is_some_and(|it| it.is_of_calls()) {
        findings.verdicts.insert(WORDING.into(), exam.wording(&blame)?);
    }
    Ok(())
}

const UNREAD_WORDS: &str = " labcheck cannot tell whether these words mean the same.";

/// All that a marker is shown of a verdict that waits for its words to be read.
fn wording(verdict: &Verdict) -> Option<Wording> {
    let said = verdict.message.split_once(UNREAD_WORDS)?.0;
    let texts = verdict.evidence.iter().filter_map(|evidence| match evidence {
        Evidence::Difference { expected: Some(expected), printed: Some(printed) } => {
            Some(format!("your program says `{printed}` where the reference says `{expected}`"))
        }
        _ => None,
    });
    Some(Wording::new(&texts.chain([said.to_string()]).collect()))
}

fn waiting(verdict: Verdict, why: &str) -> Verdict {
    Verdict {
        status: Status::Pending,
        cause: None,
        message: verdict.message + why + " " + A_PERSON_WILL_MARK,
        ..verdict
    }
}

impl Exam<'_, '_> {
    /// A program whose top level crashes has no function that can be called.
    fn fails_to_load(&mut self) -> Result<Option<Verdict>> {
        self.candidate.program.switch(Way::Plain);
        let Some(mut run) = self.run(&[])?.unloaded else { return Ok(None) };
        self.candidate.program.machine_caveat()?;
        let lacks_a_module = run.lacks_a_module();
        let fault = ending::fault(&mut run, 0, &self.exercise.spec.limits);
        let what = fault.map_or("the program ended".into(), |it| it.message);
        let verdict = Verdict::failed(
            "The code cannot be loaded",
            format!("Before any function could be called, {what}."),
        );
        let verdict = verdict.with(self.place_of(&Outcome::Ended(run.ending)));
        Ok(Some(if lacks_a_module {
            waiting(verdict, " That module is not installed here.")
        } else {
            verdict
        }))
    }

    /// Gives every trial, and then each failure once more as its student would try it. Also gives
    /// the charged callables whose failure did not come again. It leaves the program the plain way
    /// if there were any.
    fn take_and_blame(&mut self, mend: Mend) -> Result<(Blame, Vec<usize>)> {
        self.give_trials(|_| false)?;
        let (mut blame, way) = (self.blame(mend)?, self.candidate.program.way());
        let distrusted = std::mem::take(&mut self.distrusted);
        for charge in &mut blame.charges {
            charge.failure = self.with_simplest_arguments(charge.failure.clone())?;
        }
        let mut unsteady = Vec::new();
        for Charge { callable, failure, .. } in
            blame.charges.iter().filter(|it| it.failure.got.outcome != Outcome::Missing)
        {
            self.candidate.program.switch(Way::Plain);
            unsteady.extend(
                self.attempt(&failure.trial.steps, failure)?.is_none().then_some(*callable),
            );
        }
        self.candidate.program.switch(if unsteady.is_empty() { way } else { Way::Plain });
        self.distrusted = distrusted;
        Ok((blame, unsteady))
    }

    fn charged(&self, charge: &Charge, blame: &Blame) -> Verdict {
        let mut verdict = self.explain(charge.callable, &charge.failure);
        let callee = blame.charges.iter().find(|it| self.calls(charge.callable, it.callable));
        verdict.message.extend(callee.map(|it| {
            format!(
                " It calls `{}`, which fails too: mend that first.",
                self.callable(it.callable).id
            )
        }));
        verdict
    }

    fn uncharged(
        &mut self,
        index: usize,
        blame: &Blame,
        notes: &mut Vec<String>,
    ) -> Result<Verdict> {
        let (tally, callable) = (self.tallies[index].clone(), self.callable(index));
        let own =
            self.candidate.declared.and_then(|(_, binding)| binding.callables[index].as_ref());
        let obstacle = blame.excused.get(&index).or(blame.charges.first().map(|it| &it.callable));
        let written = own.map(|it| &it.definition).filter(|it| !it.body.is_empty());
        let is_stub = written.is_none_or(|it| {
            it.mentions.is_empty() || UNWRITTEN.iter().any(|word| it.mentions.contains(*word))
        });
        // Another callable's fault may have kept this one from being tried, and untried is not passed.
        let is_untested = match written {
            _ if self.is_stateless(index) => false,
            _ if tally.given.is_empty() => !tally.expected.is_empty(),
            Some(_) if !callable.gives_answer() => is_stub && !callable.parameters.is_empty(),
            Some(own) if own.is_plain_getter && !is_stub => false,
            _ => tally.given.len() < tally.expected.len().min(MIN_DISTINCT_ANSWERS),
        };
        if let Some(&other) = obstacle.filter(|_| is_untested) {
            let message =
                format!("It cannot be judged while the check `{}` fails.", self.callable(other).id);
            return Ok(match is_stub {
                true => Verdict::new(Status::Skipped, message),
                false => Verdict::new(Status::Pending, message + " " + A_PERSON_WILL_MARK),
            });
        } else if let Some(unsure) = tally.worded.filter(|it| it.agreement == Agreement::Unsure) {
            let failure = self.shrunk(unsure)?;
            return Ok(waiting(self.explain(index, &failure), UNREAD_WORDS));
        } else if let Some(slow) = &tally.slow {
            let is_recursive = self.candidate.declared.zip(own).is_some_and(|((all, _), own)| {
                let reached = all.reach(own);
                all.callables.iter().any(|it| {
                    reached.contains(&*it.name) && it.definition.mentions.contains(&it.name)
                })
            });
            if !is_recursive {
                return Ok(waiting(
                    self.explain(index, slow),
                    " It is right for small arguments, and may only be slow.",
                ));
            }
            let call = text::clip(&self.listing().call(slow.step()).call, 100);
            notes.push(format!(
                "`{call}` takes too long, as plain recursion does. That costs nothing."
            ));
        }
        Ok(match blame.excused.get(&index) {
            Some(&other) => Verdict::new(
                Status::Passed,
                format!("It fails only through the fault in `{}`.", self.callable(other).id),
            ),
            None => Verdict::passed(),
        })
    }

    fn shrunk(&mut self, failure: Failure) -> Result<Failure> {
        let failure = self.with_fewest_steps(failure)?;
        self.with_simplest_arguments(failure)
    }

    fn names(&self) -> Verdict {
        let Some((_, binding)) = self.candidate.declared else { return Verdict::passed() };
        if self.tallies.iter().all(|it| it.given.is_empty()) {
            return Verdict::new(Status::Skipped, "Nothing that was asked for could be called.");
        } else if binding.near_misses.is_empty() {
            return Verdict::passed();
        }
        let renames =
            binding.near_misses.iter().map(|(written, asked)| format!("`{written}` to `{asked}`"));
        let message = format!(
            "Rename {}. Code that uses the name that was asked for would not find yours.",
            text::list(renames, "and")
        );
        let (written, asked) = &binding.near_misses[0];
        let place = self.candidate.files.iter().find_map(|(_, (file, source))| {
            let is_word = |line: &str| {
                line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == written)
            };
            let (at, line) = source.lines().enumerate().find(|(_, line)| is_word(line))?;
            let column = line[..line.find(written.as_str())?].chars().count() + 1;
            Some(Evidence::Source {
                file: file.clone(),
                line: at + 1,
                column,
                text: text::clip(line, 240),
                note: format!("should be `{asked}`"),
            })
        });
        Verdict::failed(format!("`{asked}` has another name"), message).with(place)
    }

    fn wording(&mut self, blame: &Blame) -> Result<Verdict> {
        let is_shown = |index: &usize| {
            self.exercise.check(&self.callable(*index).id).is_some_and(|it| !it.hidden)
        };
        let is_sound = |index: &usize| self.tallies[*index].failures.is_empty();
        let mut worded: Vec<usize> = (0..self.tallies.len())
            .filter(is_sound)
            .filter(|&it| self.tallies[it].worded.is_some())
            .collect();
        worded.sort_by_key(|it| !is_shown(it));
        if let Some(&index) = worded.first() {
            let (id, is_shown) = (&self.callable(index).id, is_shown(&index));
            let cause = format!("`{id}` is in other words");
            let Some(failure) = self.tallies[index].worded.clone().filter(|_| is_shown) else {
                return Ok(Verdict::failed(
                    cause,
                    format!("The text of `{id}` is not worded as was asked for."),
                ));
            };
            let failure = self.shrunk(failure)?;
            let mut verdict = Verdict { cause: Some(cause), ..self.explain(index, &failure) };
            verdict.message += if failure.agreement == Agreement::Reworded {
                " Its values are right, and only its words differ."
            } else {
                ""
            };
            return Ok(verdict);
        }
        let has_texts = self.oracle.learned().phrasing.iter().any(|it| it.has_text());
        Ok(
            match blame
                .charges
                .first()
                .filter(|_| has_texts && !self.tallies.iter().any(|it| it.has_right_text))
            {
                Some(charge) => {
                    let is_of_text = |it: &&Charge| {
                        self.callable(it.callable).describes || self.callable(it.callable).prints
                    };
                    let id = &self
                        .callable(blame.charges.iter().find(is_of_text).unwrap_or(charge).callable)
                        .id;
                    Verdict::new(
                        Status::Skipped,
                        format!("It cannot be judged while the check `{id}` fails."),
                    )
                }
                None => Verdict::passed(),
            },
        )
    }
}
