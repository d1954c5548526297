//! The trials of a whole program that the memory pass searches, and the shrinking of those with a
//! fault.

use super::probe::{Probe, Probed};
use super::{Example, Found, Pass, Search};
use crate::error::Result;
use crate::grading::charge::Failure;
use crate::grading::{Bench, DEFAULT_RUNS, Plan, shrink};
use crate::judge::exchange::Program;
use crate::judge::memory::{Diagnosis, MemoryFault};
use crate::judge::{Fault, Trial};
use crate::lab::Case;

/// Without a `memory` check, this many cases are searched: the shortest and the longest. It is also
/// the limit, with or without one, on the trials of failed checks.
const SAMPLED_CASES: usize = 8;
/// Without a `memory` check, this many of the longest generated inputs are searched, besides the
/// shortest and the first.
const SAMPLED_LONGEST_INPUTS: usize = 2;
/// How many trials are generated at most, without a referee and with one.
const MAX_GENERATED_TRIALS: usize = 100;
const MAX_REFEREED_TRIALS: usize = 20;
/// How many smaller trials are tried for a fault that costs points, and for one that does not.
const MAX_SHRINK_TRIALS_IF_CHARGED: usize = 80;
const MAX_SHRINK_TRIALS_IF_FREE: usize = 25;

pub fn search(
    pass: &Pass,
    program: &mut dyn Program,
    probe: &Probe,
    shown: &[Trial],
    search: &mut Search,
) -> Result<()> {
    let Pass { exercise, source, settings, machine } = *pass;
    let bench = crate::grading::bench(exercise, source.language, program, settings, machine)?;
    let mut plan = Plan::new(bench, settings.seed)?;
    for trial in shown.iter().take(SAMPLED_CASES) {
        let probed = run(&mut plan.bench, probe, trial, None)?;
        search.note_failure(trial, example(pass, trial, &probed), probed);
    }
    let trials = if search.is_done() { Vec::new() } else { trials(pass, &mut plan)? };
    for (index, trial) in trials {
        if search.is_done() {
            break;
        }
        let probed = run(&mut plan.bench, probe, &trial, None)?;
        for diagnosis in search.note(&probed) {
            search.found.push(shrunk(pass, &mut plan, probe, (index, &trial), &probed, diagnosis)?);
        }
    }
    Ok(())
}

fn run(
    bench: &mut Bench,
    probe: &Probe,
    trial: &Trial,
    only: Option<MemoryFault>,
) -> Result<Probed> {
    probe.run(&mut || bench.follow(trial).map(|(transcript, _)| transcript), only)
}

/// The trials to search, each with the index that it was generated from, or 0. Those that can be
/// shrunk come first, the shortest before the rest, and hidden cases last.
fn trials(pass: &Pass, plan: &mut Plan) -> Result<Vec<(usize, Trial)>> {
    let (exercise, has_memory_check) = (pass.exercise, pass.has_memory_check());
    let runs = pass.settings.runs.or(exercise.spec.runs).unwrap_or(DEFAULT_RUNS) as usize;
    let most =
        if plan.bench.referee.is_some() { MAX_REFEREED_TRIALS } else { MAX_GENERATED_TRIALS };
    let indexes = 0..if plan.generates() { runs.min(most) } else { 0 };
    let mut trials: Vec<_> =
        indexes.map(|index| Ok((index, plan.trial(index)?))).collect::<Result<_>>()?;
    let size = |lines: &[String]| {
        let words: usize = lines.iter().map(|line| line.split_whitespace().count()).sum();
        (words, lines.iter().map(String::len).sum::<usize>())
    };
    trials.sort_by_key(|(_, trial)| size(&trial.script));
    let mut cases: Vec<&Case> = exercise.cases.iter().collect();
    cases.sort_by_key(|case| size(&case.input));
    if has_memory_check {
        trials.extend(plan.boundaries().into_iter().map(|trial| (0, trial)));
    } else {
        let count = trials.len();
        let chosen = trials.into_iter().enumerate();
        let chosen = chosen.filter(|(at, (index, _))| {
            *at == 0 || *index == 0 || at + SAMPLED_LONGEST_INPUTS >= count
        });
        trials = chosen.map(|(_, trial)| trial).collect();
        if cases.len() > SAMPLED_CASES {
            cases.drain(SAMPLED_CASES / 2..cases.len() - SAMPLED_CASES / 2);
        }
    }
    cases.sort_by_key(|case| case.spec.hidden);
    Ok(trials.into_iter().chain(cases.into_iter().map(|case| (0, case.trial()))).collect())
}

fn shrunk(
    pass: &Pass,
    plan: &mut Plan,
    probe: &Probe,
    (index, trial): (usize, &Trial),
    probed: &Probed,
    diagnosis: Diagnosis,
) -> Result<Found> {
    let fault = Fault::new("", diagnosis.fault.cause(), "");
    let transcript = probed.transcript.clone();
    let failure =
        Failure { trial: trial.clone(), index, fault: fault.clone(), transcript, is_hidden: false };
    let mut best = Found { example: example(pass, trial, probed), diagnosis };
    let costs = pass.checks().any(|(_, leaks)| super::verdicts::costs(best.diagnosis.fault, leaks));
    let max_runs = if costs { MAX_SHRINK_TRIALS_IF_CHARGED } else { MAX_SHRINK_TRIALS_IF_FREE };
    shrink::shrink_by(plan, failure, max_runs, &mut |bench, trial| {
        let probed = run(bench, probe, trial, Some(best.diagnosis.fault))?;
        let same = probed.faults.iter().find(|it| it.is_like(&best.diagnosis)).cloned();
        let fault = same.as_ref().map(|_| fault.clone());
        if let Some(diagnosis) = same {
            best = Found { diagnosis, example: example(pass, trial, &probed) };
        }
        Ok((fault, probed.transcript))
    })?;
    Ok(best)
}

fn example(pass: &Pass, trial: &Trial, probed: &Probed) -> Option<Example> {
    let case = trial.case.as_ref().and_then(|name| pass.exercise.case(name));
    // What a referee types is not its script.
    let typed: Vec<&str> = probed.transcript.typed.iter().map(|it| it.text.as_str()).collect();
    let is_refereed = case.is_none() && pass.exercise.spec.referee.is_some();
    let input = if is_refereed {
        typed.join("\n")
    } else {
        case.map_or(&trial.script, |it| &it.input).join("\n")
    };
    let example = Example { token: trial.token(), input, case: trial.case.clone() };
    case.is_none_or(|case| !case.spec.hidden).then_some(example)
}
