//! `labcheck run`: shows one run.

use std::path::PathBuf;
use std::process::ExitCode;

use super::options::MachineArgs;
use super::output::print;
use super::run_calls;
use crate::calls;
use crate::error::Result;
use crate::grading::memory::Pass;
use crate::grading::{self, Outcome, Plan, Settings};
use crate::judge::Trial;
use crate::judge::exchange::Recording;
use crate::lab::{Exercise, Lab, input_lines};
use crate::result::{Evidence, Way};
use crate::submission::Submission;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck run falling-stars --input 2416
  labcheck run papaz-kacti Lab05_Q2.java --seed 7
  labcheck run papaz-kacti Lab05_Q2.java --trial t3.2a.r0-0-26")]
pub struct Args {
    /// A built-in lab's name, or a folder that holds a lab.toml
    lab: String,
    /// A folder, a source file, an archive or an executable [default: the lab's reference]
    submission: Option<PathBuf>,
    /// Which of an assignment's exercises [default: each in turn]
    #[arg(long, value_name = "NAME")]
    exercise: Option<String>,
    /// The run's seed [default: the lab's own]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// What to type, a referee's script, or a call. Repeat it for more lines [default: generated]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    input: Vec<String>,
    /// Replay the run of a failed check, with its faults marked
    #[arg(long, value_name = "TOKEN", value_parser = Trial::from_token, conflicts_with_all = ["seed", "input"])]
    trial: Option<Trial>,
    #[command(flatten)]
    machine: MachineArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (lab, machine) = (Lab::open(&args.lab)?, args.machine.machine()?);
    let wants_one_exercise =
        args.exercise.is_some() || args.trial.is_some() || !args.input.is_empty();
    let exercises = if wants_one_exercise {
        std::slice::from_ref(lab.exercise(args.exercise.as_deref())?)
    } else {
        &lab.exercises
    };
    let submission = args.submission.as_deref().map(Submission::read).transpose()?;
    let seed = args.seed.unwrap_or(lab.seed);
    let (settings, mut failed) = (Settings::new(seed, None), false);
    for exercise in exercises {
        if exercises.len() > 1 {
            print(&format!("== {} ==\n", exercise.name))?;
        }
        let is_of_calls = args.trial.as_ref().map_or(!exercise.needs_program(), calls::is_of_calls);
        let (contract, mut driven) = (exercise.contract.as_deref().filter(|_| is_of_calls), None);
        let mut memory_faults = String::new();
        let (mut program, language) = match &submission {
            None if contract.is_some() => {
                (Box::new(Recording(Vec::new())) as _, exercise.languages()[0])
            }
            None => (grading::build_reference(exercise, &machine)?, exercise.languages()[0]),
            Some(submission) => {
                let prepared = grading::prepare(exercise, &lab.exercises, submission, &machine)?;
                driven = prepared.driven;
                if let (Some(trial), Some(source), Ok(_)) =
                    (&args.trial, &prepared.source, &prepared.program)
                {
                    let pass = Pass { exercise, source, settings: &settings, machine: &machine };
                    for (check, fault) in pass.replay(driven.as_ref(), trial)? {
                        let payer = check
                            .map_or("note".into(), |it| format!("{}/{}", exercise.name, it.id));
                        memory_faults += &format!("^^^ {payer}: {}\n", fault.message);
                        failed |= check.is_some();
                    }
                }
                match prepared.program {
                    Ok(program) => (
                        program,
                        prepared.source.map_or(exercise.languages()[0], |source| source.language),
                    ),
                    Err(verdict) => {
                        let printed = verdict.evidence.iter().map(|evidence| {
                            if let Evidence::Text { text, .. } = evidence { &**text } else { "" }
                        });
                        show(&format!("{}\n{}\n", verdict.message, printed.collect::<String>()))?;
                        failed = true;
                        continue;
                    }
                }
            }
        };
        if let Some(contract) = contract {
            let asked = (args.trial.as_ref(), &args.input[..]);
            let (screen, has_fault) = run_calls::replay_and_render(
                (exercise, contract),
                driven,
                asked,
                &settings,
                &machine,
            )?;
            failed |= has_fault && args.trial.is_some();
            show(&(screen + &memory_faults))?;
            continue;
        }
        // The plain way is how the student would run it, and how any failure was confirmed.
        program.switch(Way::Plain);
        let mut plan = Plan::new(
            grading::bench(exercise, language, &mut *program, &settings, &machine)?,
            seed,
        )?;
        let is_generated = exercise.spec.generate.is_some() || exercise.spec.referee.is_some();
        let trial = match (&args.trial, exercise.cases.iter().find(|case| !case.spec.hidden)) {
            (Some(trial), _) => trial.clone(),
            _ if !args.input.is_empty() => {
                let script = input_lines(
                    format!("{}\n", args.input.join("\n").trim_end_matches('\n')).as_bytes(),
                );
                Trial { script, ..Trial::seeded(seed) }
            }
            // A case shows a whole run, where a referee's script shows only what it tries.
            (None, Some(case)) if exercise.spec.referee.is_some() || !is_generated => {
                Trial { seed: args.seed.unwrap_or(case.spec.seed), ..case.trial() }
            }
            _ => Trial { seed, ..plan.trial(0)? },
        };
        if args.trial.is_some() {
            plan.find_results(None)?;
        }
        let outcome = plan.bench.run(&trial)?;
        failed |= args.trial.is_some() && !outcome.faults.is_empty();
        show(
            &(transcript_with_faults(&outcome, &exercise.name, args.trial.is_some())
                + &memory_faults),
        )?;
        anstream::eprint!(
            "{}",
            text::defuse_ci_commands(&text::printable(&outcome.transcript.errors))
        );
        if args.trial.is_some() && outcome.faults.is_empty() && lacks_answer(exercise, &trial) {
            anstream::eprintln!(
                "A starter has no answer for this input, so the output was not judged. Compare it \
                 with what your report expects."
            );
        }
        if let Some(ending) =
            grading::describe_ending(&outcome.transcript, exercise).filter(|_| args.trial.is_none())
        {
            anstream::eprintln!("{}", text::defuse_ci_commands(&text::printable(&ending)));
        }
    }
    Ok(ExitCode::from(u8::from(failed)))
}

/// Whether this is a starter with no recorded answer for the trial's input. The instructor's lab
/// has the reference, so its reports can name inputs that the starter never recorded.
fn lacks_answer(exercise: &Exercise, trial: &Trial) -> bool {
    let is_recorded = exercise
        .recorded
        .as_ref()
        .map(|runs| runs.iter().any(|it| it.trial.script == trial.script));
    trial.case.is_none() && is_recorded == Some(false)
}

/// Text that a CI runner would take for a command is defused only in CI. Elsewhere it is left
/// alone, since the transcript may be saved and given to `labcheck judge`.
fn show(screen: &str) -> Result<()> {
    let screen = text::printable(&screen.replace("\r\n", "\n"));
    print(&if std::env::var_os("CI").is_some() {
        text::defuse_ci_commands(&screen)
    } else {
        screen
    })
}

/// The transcript, with each fault under its line or at the end.
fn transcript_with_faults(outcome: &Outcome, exercise: &str, with_faults: bool) -> String {
    let screen = outcome.transcript.screen();
    let lines: Vec<&str> = screen.lines().collect();
    let mut shown: Vec<String> =
        lines.iter().map(|line| format!("{line}\n")).chain([String::new()]).collect();
    for (check, fault) in outcome.faults.iter().filter(|_| with_faults) {
        let at = fault.line.map_or(lines.len(), |line| line.saturating_sub(1)).min(lines.len());
        let place =
            fault.place.as_ref().map_or(String::new(), |(file, line)| format!(" ({file}:{line})"));
        shown[at] += &format!("^^^ {exercise}/{check}: {}{place}\n", fault.message);
    }
    shown.concat()
}
