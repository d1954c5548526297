//! From an exercise's trials to its verdicts: each failure is shrunk, confirmed and explained.

use super::bench::Bench;
use super::charge::{Decision, Decisions, Tally};
use super::plan::Plan;
use super::results::Doubts;
use super::{Settings, confirm, explain, shrink};
use crate::error::Result;
use crate::judge::Trial;
use crate::result::{A_PERSON_WILL_MARK, ExerciseFindings, Status, Verdict, Way};
use crate::text::{self, count};

const UNSTEADY: &str = "The program failed once, and did not when the same run was tried again. \
                        Look for threads that race, or a variable that is used before it is set.";

/// What all of an exercise's trials showed, in one way of running the program.
pub(super) struct Conclusion<'a> {
    way: Way,
    tally: Tally,
    decisions: Decisions<'a>,
    notes: Vec<String>,
    doubts: Doubts<'a>,
    /// Whether the lab steers, and whether the program's runs repeat.
    steers: bool,
    repeats: bool,
}

/// Decides every check that runs decide. `files` are the student's, for showing a line.
pub fn judge_runs(
    bench: Bench,
    settings: &Settings,
    files: &[(String, String)],
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let mut plan = Plan::new(bench, settings.seed)?;
    plan.skips_extra_seeds = settings.skips_extra_seeds;
    let mark =
        |plan: &mut _| Plan::run_all(plan, settings.runs).and_then(|()| Conclusion::of(plan));
    let mut found = mark(&mut plan)?;
    if found.way == Way::Fast
        && found.lost() > 0
        && !confirm::plain_way_agrees(&mut plan, &found.decisions)?
    {
        found = mark(&mut plan)?;
    }
    if confirm::data_is_at_fault(&mut plan, &found.decisions)? {
        let without = mark(&mut plan)?;
        found = if without.lost() < found.lost() { without } else { found };
    }
    let (mut waiting, mut why) = (Vec::new(), UNSTEADY.to_string());
    if found.lost() > 0 {
        if let Some(doubt) = plan.bench.program.machine_caveat()? {
            waiting.extend(found.not_passed());
            why = doubt;
        } else if found.way != Way::Fast && plan.bench.program.switch(found.way) {
            waiting = confirm::unsteady(&mut plan, &found.decisions)?;
        }
    }
    found.write(&plan, files, findings);
    for id in &waiting {
        let shown = findings.verdicts.remove(*id).unwrap_or_default();
        let message = format!("{why} {A_PERSON_WILL_MARK} {}", shown.message);
        let pending = Verdict {
            status: Status::Pending,
            message: message.trim().into(),
            cause: None,
            ..shown
        };
        findings.verdicts.insert(id.to_string(), pending);
    }
    findings.attention.extend((!waiting.is_empty()).then_some(why));
    Ok(())
}

/// Whether any check of runs fails. It stops at the first fault, and shrinks and confirms nothing.
#[cfg(feature = "cli")]
pub fn fails_a_run(bench: Bench, settings: &Settings) -> Result<bool> {
    let mut plan = Plan::new(bench, settings.seed)?;
    (plan.goal, plan.shrinks) = (super::plan::Goal::OneFault, false);
    plan.run_all(settings.runs)?;
    let decisions = Conclusion::of(&mut plan)?.decisions;
    Ok(decisions.iter().any(|(_, decision)| decision.status() == Status::Failed))
}

impl<'a> Conclusion<'a> {
    /// Decides each check from the trials that the plan has run, and shrinks each failure.
    pub(super) fn of(plan: &mut Plan<'a>) -> Result<Conclusion<'a>> {
        let (tally, notes) = (std::mem::take(&mut plan.tally), std::mem::take(&mut plan.notes));
        let doubts = plan.bench.take_doubts();
        let mut decisions = plan.bench.charger().decide(&tally);
        for (check, decision) in &mut decisions {
            if let Decision::Failure(failure) = decision {
                **failure = shrink::shrink(plan, &check.id, (**failure).clone())?;
            }
        }
        let (way, steers, repeats) = (plan.bench.program.way(), plan.steers(), plan.repeats);
        Ok(Conclusion { way, tally, decisions, notes, doubts, steers, repeats })
    }

    fn not_passed(&self) -> impl Iterator<Item = &'a str> {
        let lost = self.decisions.iter().filter(|(_, it)| it.status() != Status::Passed);
        lost.map(|(check, _)| check.id.as_str())
    }

    /// How many checks did not pass.
    fn lost(&self) -> usize {
        self.not_passed().count()
    }

    pub(super) fn write(
        self,
        plan: &Plan,
        files: &[(String, String)],
        findings: &mut ExerciseFindings,
    ) {
        for (check, decision) in &self.decisions {
            let verdict = match decision {
                Decision::Verdict(verdict) => verdict.clone(),
                Decision::Failure(failure) if failure.is_hidden && check.case().is_none() => {
                    Verdict::failed(
                        &failure.fault.cause,
                        "It is wrong on a hidden case, and on no other input that was tried.",
                    )
                }
                Decision::Failure(failure) => {
                    let mut verdict = explain::verdict(failure, files);
                    verdict.message += &self.rarity(&failure.trial, &check.id);
                    verdict
                }
            };
            findings.verdicts.insert(check.id.clone(), verdict);
        }
        findings.attention.extend(plan.bench.charger().attention(&self.tally, &self.decisions));
        Bench::leave_doubts_to_person(self.doubts, findings);
        findings.notes.extend(self.notes);
        if self.way == Way::PlainWithoutData {
            let note = "It was marked without the data files that were handed in, since they change \
                        its output. They may be left over from earlier runs.";
            findings.notes.push(note.into());
        }
        (findings.runs, findings.situations) = (self.tally.runs, self.tally.situations);
        (findings.way, findings.samples) = (self.way, self.tally.samples);
        #[cfg(feature = "cli")]
        findings.behaviour.clone_from(&self.tally.behaviour);
    }

    /// Sentences to add to a failure's message: how often fair runs showed it, and whether it can
    /// be replayed.
    fn rarity(&self, trial: &Trial, check: &str) -> String {
        let (failed, fair) = (self.tally.checks[check].failed_fair_runs, self.tally.fair_runs);
        let runs = count(fair, "fair run");
        let mut words = match failed {
            _ if !self.steers || trial.case.is_some() || failed >= fair => String::new(),
            0 => format!(
                " This is rare: none of {runs} showed it, so labcheck steered the random choices to get there."
            ),
            _ => format!(" The check failed in {} of {runs}.", text::thousands(failed)),
        };
        if !self.repeats {
            words += " This run cannot be replayed exactly.";
        }
        words
    }
}
