//! The memory pass of C and C++: a second build, a search of its runs, and what each fault means
//! for the marks.

mod calls;
mod probe;
mod programs;
mod verdicts;

use self::probe::{Probe, Probed};
use super::calls::BuiltWithDriver;
use super::tools::pending_without_tool;
use super::{DOES_NOT_STOP, Settings};
use crate::calls::is_of_calls;
use crate::error::{Error, Result};
use crate::judge::Trial;
use crate::judge::memory::{Diagnosis, MemoryFault, Variable};
use crate::lab::{Check, Decider, Exercise};
use crate::language::c::instrument;
use crate::result::{A_PERSON_WILL_MARK, ExerciseFindings, Status, Verdict};
use crate::runner::Machine;
use crate::runner::native::{Sanitized, build_sanitized};
use crate::submission::Source;

/// The steps (branches and comparisons) that one run may take, if no points depend on the pass or
/// the program is known to hang. It is a count, so that the machine's load changes nothing.
const DEFAULT_STEP_BUDGET: u64 = 30_000_000;
/// With a `memory` check, a run may take this many steps for each CPU second that the lab allows.
/// No program takes more steps than this in a second.
const STEPS_PER_CPU_SECOND: f64 = 2e9;
/// No more trials are run after this many that were cut off, or this many different faults.
const MAX_CUT_OFF_RUNS: usize = 3;
const MAX_FAULTS: usize = 4;

/// One pass over one program.
pub struct Pass<'a> {
    pub exercise: &'a Exercise,
    pub source: &'a Source,
    pub settings: &'a Settings,
    pub machine: &'a Machine,
}

/// A fault, with the smallest trial that was seen to have it.
struct Found {
    diagnosis: Diagnosis,
    /// `None` if the trial is of a hidden case or check, and so must not be shown.
    example: Option<Example>,
}

#[derive(Clone)]
struct Example {
    token: String,
    /// What is typed, or the calls as code.
    input: String,
    /// The lab's case, if it is one.
    case: Option<String>,
}

/// What all the runs showed.
#[derive(Default)]
struct Search {
    found: Vec<Found>,
    /// The faults in each run that a failed check shows, by its token. Other trials are searched
    /// too, since the same fault may show in a smaller one.
    in_failures: Vec<(String, Vec<Found>)>,
    cut_off_runs: usize,
    /// Some run came to its end, and printed or wrote something.
    has_whole_run: bool,
}

impl Search {
    /// Records how the run ended, and gives its faults that are not yet in `found`.
    fn note(&mut self, probed: &Probed) -> Vec<Diagnosis> {
        let run = &probed.transcript;
        self.has_whole_run |= probed.is_whole && !(run.output.is_empty() && run.files.is_empty());
        self.cut_off_runs += usize::from(!probed.is_whole && probed.faults.is_empty());
        let is_new = |it: &&Diagnosis| self.found.iter().all(|old| !old.diagnosis.is_like(it));
        probed.faults.iter().filter(is_new).cloned().collect()
    }

    fn note_failure(&mut self, trial: &Trial, example: Option<Example>, probed: Probed) {
        self.note(&probed);
        let found = probed
            .faults
            .into_iter()
            .map(|diagnosis| Found { diagnosis, example: example.clone() });
        self.in_failures.push((trial.token(), found.collect()));
    }

    fn is_done(&self) -> bool {
        let faults = self.found.iter().filter(|it| it.diagnosis.fault != MemoryFault::Arithmetic);
        self.cut_off_runs >= MAX_CUT_OFF_RUNS || faults.count() >= MAX_FAULTS
    }
}

impl<'a> Pass<'a> {
    /// The `memory` checks, each with whether a leak fails it.
    fn checks(&self) -> impl Iterator<Item = (&'a Check, bool)> + use<'a> {
        let language = self.source.language;
        self.exercise.checks.iter().filter_map(move |check| match check.decider {
            Decider::Memory { leaks } if check.applies_to(language) && check.withheld.is_none() => {
                Some((check, leaks))
            }
            _ => None,
        })
    }

    /// With a `memory` check points depend on the pass, so it searches more trials, for longer.
    fn has_memory_check(&self) -> bool {
        self.checks().next().is_some()
    }

    /// Decides the `memory` checks, explains failures, and notes the rest.
    pub fn judge(
        &self,
        driven: Option<&BuiltWithDriver>,
        findings: &mut ExerciseFindings,
    ) -> Result<()> {
        if !self.exercise.diagnoses_memory(self.source.language) {
            return Ok(());
        }
        let waits = match pending_without_tool(self.search(driven, findings))? {
            Ok(Some(search)) => {
                verdicts::write(self, &search, findings);
                return Ok(());
            }
            Ok(None) => {
                let why = "The program does not build with the tools that watch its memory.";
                findings.attention.extend(self.has_memory_check().then(|| why.into()));
                Verdict::new(Status::Pending, format!("{why} {A_PERSON_WILL_MARK}"))
            }
            Err(waits) => waits,
        };
        findings.verdicts.extend(self.checks().map(|(check, _)| (check.id.clone(), waits.clone())));
        Ok(())
    }

    /// The faults of one trial, for its replay.
    pub fn replay(
        &self,
        driven: Option<&BuiltWithDriver>,
        trial: &Trial,
    ) -> Result<Vec<(Option<&'a Check>, Diagnosis)>> {
        let mut search = Search { cut_off_runs: MAX_CUT_OFF_RUNS, ..Search::default() };
        if self.exercise.diagnoses_memory(self.source.language) {
            let budget =
                if self.has_memory_check() { self.full_step_budget() } else { DEFAULT_STEP_BUDGET };
            let _ = pending_without_tool(self.search_trials(
                &mut search,
                driven,
                std::slice::from_ref(trial),
                budget,
            ))?;
        }
        let payer = |fault| self.checks().find(|(_, leaks)| verdicts::costs(fault, *leaks));
        let faults = search.in_failures.into_iter().flat_map(|(_, faults)| faults);
        Ok(faults
            .map(|it| it.diagnosis)
            .map(|it| (payer(it.fault).map(|(check, _)| check), it))
            .collect())
    }

    fn full_step_budget(&self) -> u64 {
        (self.exercise.spec.limits.cpu_seconds * STEPS_PER_CPU_SECOND) as u64
    }

    fn search(
        &self,
        driven: Option<&BuiltWithDriver>,
        findings: &ExerciseFindings,
    ) -> Result<Option<Search>> {
        let failed = || findings.verdicts.values().filter(|it| it.status != Status::Passed);
        let hangs =
            failed().any(|it| it.cause.as_ref().is_some_and(|it| it.contains(DOES_NOT_STOP)));
        let budget = if self.has_memory_check() && !hangs {
            self.full_step_budget()
        } else {
            DEFAULT_STEP_BUDGET
        };
        let mut shown: Vec<Trial> = Vec::new();
        for trial in failed().filter_map(|it| Trial::from_token(it.trial.as_ref()?).ok()) {
            shown.extend(Some(trial).filter(|it| !shown.contains(it)));
        }
        let mut search = Search::default();
        Ok(self.search_trials(&mut search, driven, &shown, budget)?.then_some(search))
    }

    /// Searches the trials that failed checks have `shown`, and then others until
    /// `Search::is_done`. Gives false if a build fails.
    fn search_trials(
        &self,
        search: &mut Search,
        driven: Option<&BuiltWithDriver>,
        shown: &[Trial],
        budget: u64,
    ) -> Result<bool> {
        let (of_calls, of_program): (Vec<_>, Vec<_>) = shown.iter().cloned().partition(is_of_calls);
        let files = &self.source.files;
        if self.exercise.needs_program() && !(search.is_done() && of_program.is_empty()) {
            let Some((mut built, variables)) = self.build(self.source, self.exercise)? else {
                return Ok(false);
            };
            let probe = Probe { controls: &built.controls, variables: &variables, files, budget };
            programs::search(self, &mut *built.program, &probe, &of_program, search)?;
        }
        if let Some(driven) = driven.filter(|_| !(search.is_done() && of_calls.is_empty())) {
            let Some((mut built, variables)) =
                self.build(&driven.with_driver, &self.exercise.for_driver())?
            else {
                return Ok(false);
            };
            let probe = Probe { controls: &built.controls, variables: &variables, files, budget };
            calls::search(self, (driven, &mut *built.program), &probe, &of_calls, search)?;
        }
        Ok(true)
    }

    /// Builds the instrumented source with the sanitizers. If that fails, as when labcheck has
    /// misread the source, builds it unchanged, and its variables are then not watched.
    fn build(
        &self,
        source: &Source,
        exercise: &Exercise,
    ) -> Result<Option<(Sanitized, Vec<Variable>)>> {
        let mut changed = source.clone();
        let is_own =
            |file: &&mut (String, String)| self.source.files.iter().any(|own| own.0 == file.0);
        let mut own: Vec<_> = changed.files.iter_mut().filter(is_own).collect();
        let variables = instrument(source.language, &mut own)?;
        Ok(match build_sanitized(self.machine, &changed, exercise)? {
            Ok(built) => Some((built, variables)),
            Err(_) => {
                build_sanitized(self.machine, source, exercise)?.ok().map(|it| (it, Vec::new()))
            }
        })
    }
}

/// Fails if the reference would lose a `memory` check. Gives what else its author should know.
pub fn require_sound_reference(
    exercise: &Exercise,
    settings: &Settings,
    machine: &Machine,
) -> Result<Vec<String>> {
    let name = exercise.spec.reference.as_ref().filter(|name| !name.starts_with("builtin:"));
    let Some(name) = name else { return Ok(Vec::new()) };
    let source = &super::lab_source(exercise, "reference", name)?;
    let refusal =
        |why: String| Error::Lab(format!("the reference {name} would lose points. {why}"));
    if let Err(unbuilt) = machine.check_warnings(source, exercise)? {
        return Err(refusal(format!("{}\n{}", unbuilt.message, unbuilt.printed.trim())));
    }
    let contract =
        exercise.contract.as_deref().filter(|_| exercise.diagnoses_memory(source.language));
    let driven =
        contract.map(|it| super::calls::build(source, exercise, it, machine)).transpose()?;
    let mut findings = ExerciseFindings::new(&exercise.name, source.language);
    Pass { exercise, source, settings, machine }
        .judge(driven.and_then(Result::ok).as_ref(), &mut findings)?;
    let mut remarks: Vec<String> =
        findings.notes.iter().map(|it| format!("In the reference: {it}")).collect();
    for verdict in findings.verdicts.into_values() {
        match verdict.status {
            Status::Failed => {
                let input = verdict
                    .input
                    .map_or(String::new(), |input| format!("\nThe input is:\n{input}"));
                return Err(refusal(verdict.message + &input));
            }
            Status::Passed => {}
            _ => {
                remarks.push(format!("The reference's memory was not checked. {}", verdict.message))
            }
        }
    }
    Ok(remarks)
}
