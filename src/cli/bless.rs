//! `labcheck bless`: records snapshots from the reference.

use std::path::Path;
use std::process::ExitCode;

use super::options::MachineArgs;
use super::output::print_lab_text;
use crate::author::bless::{self, Record};
use crate::author::pending;
use crate::error::{Error, Result};
use crate::lab::{Exercise, Lab};
use crate::runner::Machine;
use crate::text;

/// How much of a new snapshot, and of a changed snapshot's diff, is printed.
const MAX_NEW_LINES_SHOWN: usize = 8;
const MAX_DIFF_LINES_SHOWN: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck bless average
  labcheck bless average --review")]
pub struct Args {
    /// A folder that holds a lab.toml
    lab: String,
    /// Write nothing, and exit with status 1 if a snapshot would change
    #[arg(long)]
    check: bool,
    /// Leave each change as a .snap.new file, for `cargo insta review`
    #[arg(long, conflicts_with = "check")]
    review: bool,
    #[command(flatten)]
    machine: MachineArgs,
}

/// What becomes of a snapshot that is not up to date.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Record,
    Check,
    Review,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mode = match (args.check, args.review) {
        (true, _) => Mode::Check,
        (_, true) => Mode::Review,
        _ => Mode::Record,
    };
    let folder = Path::new(args.lab.strip_suffix("/lab.toml").unwrap_or(&args.lab));
    let changed = bless(folder, &Lab::open(&args.lab)?, mode, &args.machine.machine()?)?;
    Ok(ExitCode::from(u8::from(args.check && changed)))
}

/// Says whether any snapshot was not up to date.
pub fn bless(folder: &Path, lab: &Lab, mode: Mode, machine: &Machine) -> Result<bool> {
    let only_check = mode == Mode::Check;
    let can_bless = |exercise: &&Exercise| only_check || exercise.folder.path().is_some();
    let exercises: Vec<&Exercise> = lab.exercises.iter().filter(can_bless).collect();
    let name = &lab.name;
    if exercises.is_empty() {
        return Err(Error::Usage(format!(
            "{name} is built in, so it cannot be changed. For a folder of that name, write ./{name}"
        )));
    }
    let blessings = exercises.iter().map(|exercise| bless::record(exercise, lab.seed, machine));
    let blessings: Vec<_> = blessings.collect::<Result<_>>()?;
    let warnings = blessings.iter().flat_map(|blessing| &blessing.warnings);
    let warning = |words| format!("{}\n", textwrap::fill(&format!("warning: {words}"), 80));
    let surveys = blessings.iter().map(|blessing| blessing.survey.clone());
    let mut report: String = surveys.chain(warnings.map(warning)).collect();
    let passed = blessings.iter().map(|blessing| blessing.tests_passed).sum();
    if passed > 0 {
        report += &format!("The reference passes {}.\n", text::count(passed, "test"));
    }
    if !only_check {
        pending::clear(folder, &exercises)?;
    }
    let records = blessings.iter().flat_map(|blessing| &blessing.records);
    let (changes, same): (Vec<&Record>, Vec<&Record>) = records.partition(|it| it.is_change());
    let learned: Vec<_> = blessings.iter().flat_map(|blessing| &blessing.learned).collect();
    if mode == Mode::Review && !changes.is_empty() {
        // The learned files decide marks, and come from output that the author may yet reject. So
        // they are not written until the snapshots are accepted.
        let held = learned.iter().map(|(path, _)| path.as_path());
        report += &leave_for_review(folder, &changes, same.len(), &Vec::from_iter(held))?;
        return print_lab_text(&report).map(|()| true);
    }
    for (path, text) in &learned {
        report +=
            &format!("{} {}\n", if only_check { "Would write" } else { "Wrote" }, path.display());
        if !only_check {
            bless::write(path, text)?;
        }
    }
    if exercises.iter().all(|it| it.contract.is_some() && !it.needs_program()) {
        return print_lab_text(&report).map(|()| false);
    } else if exercises.iter().all(|it| it.cases.is_empty() && it.spec.has_boundaries()) {
        return print_lab_text(&report).map(|()| !learned.is_empty());
    } else if exercises.iter().all(|exercise| exercise.cases.is_empty()) {
        report += "There are no cases to record.";
        if let Some(exercise) = exercises.iter().find(|exercise| exercise.needs_program()) {
            report += &format!(" Put each input in {}", exercise.folder.join("cases/NAME.in"));
        }
        return print_lab_text(&(report + "\n")).map(|()| !learned.is_empty());
    }
    for record in &changes {
        print_lab_text(&difference(record))?;
        if !only_check {
            record.write()?;
        }
    }
    let agreed = blessings.iter().map(|blessing| blessing.answers_agreed).sum();
    if agreed > 0 {
        report += &format!("The reference agrees with {}.\n", text::count(agreed, "answer file"));
    }
    if agreed == 0 || changes.len() + same.len() > 0 {
        let verb = if only_check { "would change" } else { "recorded" };
        let changed = text::count(changes.len() as u64, "snapshot");
        report += &format!("{changed} {verb}, {} unchanged.\n", same.len());
    }
    for (exercise, blessing) in exercises.iter().zip(&blessings).filter(|_| !only_check) {
        if let Some(table) = &blessing.proposal {
            let words =
                bless::PROPOSAL.replace("lab.toml", &exercise.folder.join("lab.toml").to_string());
            report += &format!("\n{}\n\n{table}", textwrap::fill(&words, 80));
        }
    }
    print_lab_text(&report).map(|()| !changes.is_empty() || !learned.is_empty())
}

/// Writes each change as a pending snapshot, and returns the text that tells the author what to do
/// next. `held` are the learned files that wait until the snapshots are accepted.
fn leave_for_review(
    folder: &Path,
    changes: &[&Record],
    unchanged: usize,
    held: &[&Path],
) -> Result<String> {
    let word = |path: &Path| text::shell_word(&path.to_string_lossy());
    let (manifest, lab) = (word(&pending::leave(folder, changes)?), word(folder));
    let mut report: String =
        changes.iter().map(|record| format!("Wrote {}.new\n", record.path.display())).collect();
    report += &format!(
        "{} to review, {unchanged} unchanged. With cargo-insta installed, run:\n    \
         cargo insta review --manifest-path {manifest}\n",
        text::count(changes.len() as u64, "snapshot")
    );
    if !held.is_empty() {
        let held = text::list(held.iter().map(|path| path.display()), "and");
        let words = format!("When all are accepted, write {held} with:");
        report += &format!("{}\n    labcheck bless {lab} --review\n", textwrap::fill(&words, 80));
    }
    Ok(report)
}

fn difference(Record { path, old, new, .. }: &Record) -> String {
    let (word, shown, most) = match old {
        None => ("New", new.body.clone(), MAX_NEW_LINES_SHOWN),
        Some(old) if old.body == new.body => ("Same output, new header:", String::new(), 0),
        Some(old) => {
            let (old, new) = (format!("{}\n", old.body), format!("{}\n", new.body));
            let mut config = similar::TextDiff::configure();
            let lines = config.timeout(std::time::Duration::from_secs(2)).diff_lines(&old, &new);
            ("Changed", lines.unified_diff().context_radius(2).to_string(), MAX_DIFF_LINES_SHOWN)
        }
    };
    let mut report = format!("{word} {}\n", path.display());
    report.extend(shown.lines().take(most).map(|line| format!("    {}\n", text::clip(line, 240))));
    if let more @ 1.. = shown.lines().skip(most).count() {
        report += &format!("    (and {})\n", text::count(more as u64, "more line"));
    }
    report
}
