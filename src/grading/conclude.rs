//! From an exercise's trials to its verdicts, with each failure shrunk and explained.

use super::bench::Bench;
use super::charge::Decision;
use super::plan::Plan;
use super::{Settings, explain, shrink};
use crate::error::Result;
use crate::judge::Trial;
use crate::result::ExerciseFindings;
use crate::text::{self, count};

/// Decides every check that runs decide. `files` are the student's, for showing a line.
pub fn judge_runs(
    bench: Bench,
    settings: &Settings,
    files: &[(String, String)],
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let mut plan = Plan::new(bench, settings.seed)?;
    plan.run_all(settings.runs)?;
    conclude(&mut plan, files, findings)
}

/// Whether any check of runs fails. It stops at the first fault, and shrinks nothing.
#[cfg(feature = "cli")]
pub fn fails_a_run(bench: Bench, settings: &Settings) -> Result<bool> {
    let mut findings = ExerciseFindings::new(&bench.exercise.name, bench.language);
    let mut plan = Plan::new(bench, settings.seed)?;
    (plan.is_hasty, plan.shrinks) = (true, false);
    plan.run_all(settings.runs)?;
    conclude(&mut plan, &[], &mut findings)?;
    Ok(findings.verdicts.values().any(|verdict| verdict.status == crate::result::Status::Failed))
}

pub(super) fn conclude(
    plan: &mut Plan,
    files: &[(String, String)],
    findings: &mut ExerciseFindings,
) -> Result<()> {
    let (tally, charger) = (std::mem::take(&mut plan.tally), plan.bench.charger());
    for (check, decision) in charger.decide(&tally) {
        let verdict = match decision {
            Decision::Verdict(verdict) => verdict,
            Decision::Failure(failure) => {
                let failure = shrink::shrink(plan, &check.id, *failure)?;
                let mut verdict = explain::verdict(&failure, files);
                let failed = tally.checks[&check.id].failed_fair_runs;
                verdict.message += &rarity(plan, &failure.trial, failed, tally.fair_runs);
                verdict
            }
        };
        findings.verdicts.insert(check.id.clone(), verdict);
    }
    findings.notes.append(&mut plan.notes);
    findings.attention.extend(charger.attention(&tally));
    (findings.runs, findings.situations) = (tally.runs, tally.situations);
    Ok(())
}

fn rarity(plan: &Plan, trial: &Trial, failed: u64, fair: u64) -> String {
    let runs = count(fair, "fair run");
    let mut words = match failed {
        _ if !plan.steers() || trial.case.is_some() || failed >= fair => String::new(),
        0 => format!(
            " This is rare: none of {runs} showed it, so labcheck steered the random choices to get there."
        ),
        _ => format!(" The check failed in {} of {runs}.", text::thousands(failed)),
    };
    if !plan.repeats {
        words += " This run cannot be replayed exactly.";
    }
    words
}
