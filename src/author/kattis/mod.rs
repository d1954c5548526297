//! Makes a lab from a Kattis problem package, and names all that it cannot carry over.

mod data;
mod grader;
mod latex;
mod package;
mod problem;
mod programs;
mod score;
mod settings;
mod spec;
mod statement;
mod trial;
mod validator;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

pub use package::{PROBLEM, Package};

use self::problem::Problem;
use self::programs::Solution;
use self::spec::Draft;
use self::trial::Outcome;
use super::import::ExactInput;
use super::new::{self, Files, Made, quoted};
use crate::error::{Error, Result};
use crate::lab::spec::Limits;
use crate::runner::Machine;
use crate::text;

/// The parts of a package that are read. Any other is listed in a note.
const CARRIED_PARTS: [&str; 8] = [
    PROBLEM,
    package::TIME_LIMIT,
    "domjudge-problem.ini",
    "data",
    "statement",
    "problem_statement",
    "submissions",
    "include",
];
/// Each accepted submission that is tried is built, and run on every case.
const MAX_SOLUTIONS_TRIED: usize = 16;
/// The limit while accepted submissions are timed, where the package gives none.
const TRIAL_SECONDS: f64 = 20.0;
const MAX_NAMES_LISTED: usize = 12;
const CUSTOM_VALIDATOR: &str = "THIS LAB MAY FAIL RIGHT PROGRAMS. The package judges output with a \
    validator of its own, which labcheck cannot run, so the lab compares output with the .ans files \
    instead. Read the validator before you use the lab. If it accepts any other output, or checks \
    more, set [compare] to match, or write a referee.";

/// Writes nothing unless the lab can be opened, and replaces no file.
pub fn make(folder: &Path, from: &Path, machine: &Machine) -> Result<Made> {
    new::require_no_lab(folder)?;
    let mut package = Package::read(from)?;
    let (mut files, mut notes) = (Files::new(), std::mem::take(&mut package.notes));
    let problem = Problem::read(&package, &mut notes)?;
    problem.fill_constants(&mut package)?;
    let (root, cases) = data::read(&package, &problem, &mut files, &mut notes)?;
    let scoring = score::score(&problem, &root)?;
    notes.extend(scoring.notes.iter().cloned());
    notes.extend(validator::differences(&cases, &files));
    let title = statement::add(&package, &problem, &cases, &mut files, &mut notes);
    let included = programs::add_included(&package, &mut files, &mut notes)?;
    let mut solutions = programs::solutions(&package, &problem, &mut notes)?;
    notes.extend(other_parts(&package));
    drop(package);

    let mut draft = Draft {
        problem: &problem,
        title: title.unwrap_or_else(|| new::title(folder)),
        has_task: files.contains_key(statement::TASK),
        reference: None,
        seconds: problem.seconds.unwrap_or(TRIAL_SECONDS).clamp(0.05, 3600.0),
        time_origin: "The time limit is the package's own.".into(),
        included,
        exact_input: ExactInput::for_bytes(&files).map(|it| it.applied_to(&mut files)),
        cases: &cases,
        scoring: &scoring,
    };
    files.insert("lab.toml".into(), draft.render(&[]).into());
    let tried = try_accepted(&mut solutions, &problem, &files, machine, &mut notes)?;
    if problem.seconds.is_none() {
        (draft.seconds, draft.time_origin) = time_limit(&problem, tried.as_ref());
    }
    let mut summary = Vec::new();
    if let Some(Tried { fastest, .. }) = tried {
        summary.push(format!("The reference is {}, which passes every case.", fastest.origin));
        let own = fastest.files_in("reference");
        draft.reference = Some(new::reference_key(&own));
        files.extend(own);
    } else {
        notes.push(
            "The lab has no reference, since no accepted submission was seen to pass.".into(),
        );
    }
    files.extend(solutions.iter().flat_map(|it| it.files_in(&it.folder)));
    summary.extend(describe(&draft, &solutions));
    // The warning of a custom validator stands first in lab.toml, and last in the terminal.
    let validator = Vec::from_iter(problem.has_validator.then(|| CUSTOM_VALIDATOR.to_string()));
    files.insert("lab.toml".into(), draft.render(&[&validator[..], &notes].concat()).into());
    notes.extend(validator);
    Ok(Made { files: new::write_new_files(folder, files)?, notes, summary })
}

struct Tried {
    fastest: Solution,
    /// The slowest run of any that passed.
    seconds: f64,
}

/// Runs the accepted solutions. It removes from `solutions` those that do not build, and the
/// fastest that passes, which it returns.
fn try_accepted(
    solutions: &mut Vec<Solution>,
    problem: &Problem,
    files: &Files,
    machine: &Machine,
    notes: &mut Vec<String>,
) -> Result<Option<Tried>> {
    let (_folder, lab) = new::open_in_temp_folder(files)?;
    let (mut passed, mut unbuilt, mut seconds) = (Vec::new(), Vec::new(), 0.0);
    for solution in solutions.iter().filter(|it| it.is_accepted).take(MAX_SOLUTIONS_TRIED) {
        let origin = &solution.origin;
        match trial::attempt(solution, lab.exercise(None)?, machine)? {
            Outcome::Passed { slowest, total } => {
                passed.push((total, origin.clone()));
                seconds = slowest.max(seconds);
            }
            Outcome::Differs(case) if problem.has_validator => {
                return Err(unusable(format!(
                    "no lab was made, since it would fail right programs: the package's own \
                     validator accepts {origin}, whose output for `{case}` is not the .ans \
                     file's.\nlabcheck cannot run a Kattis validator. A lab can have a referee in \
                     its place: see docs/referees.md."
                )));
            }
            Outcome::Differs(case) => {
                notes.push(format!("{origin} should pass, but its output for `{case}` is wrong."));
            }
            Outcome::Stops(why) => notes.push(format!("{origin} should pass, but fails {why}")),
            Outcome::Unbuilt(why) => {
                notes.push(format!("{origin} is left out, since labcheck cannot build it. {why}"));
                unbuilt.push(origin.clone());
            }
            Outcome::Untried(tool) => {
                notes.push(format!("{origin} was not tried, since {tool} was not found."));
            }
        }
    }
    solutions.retain(|it| !unbuilt.contains(&it.origin));
    let fastest = passed.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    let index = fastest.and_then(|(_, origin)| solutions.iter().position(|it| it.origin == origin));
    Ok(index.map(|index| Tried { fastest: solutions.remove(index), seconds }))
}

/// The seconds for a package that gives none, and where they come from.
fn time_limit(problem: &Problem, tried: Option<&Tried>) -> (f64, String) {
    let (least, times) = (Limits::default().cpu_seconds, problem.time_multiplier);
    let Some(&Tried { seconds, .. }) = tried else {
        return (least, "The package gives no time limit, so this is labcheck's default.".into());
    };
    let origin = format!(
        "The package gives no time limit. This is {times} times the slowest accepted run \
         ({seconds:.2} s), rounded up, and at least {least} s."
    );
    ((seconds * times).ceil().clamp(least, 3600.0), origin)
}

fn describe(draft: &Draft, solutions: &[Solution]) -> Vec<String> {
    let awards = &draft.scoring.awards;
    let points = (score::total(awards) * 100.0).round() / 100.0;
    let hidden = draft.cases.iter().filter(|case| case.is_hidden).count();
    let right = solutions.iter().filter(|it| it.is_accepted).count();
    vec![
        format!("Solutions for `verify`: {right} correct and {} wrong.", solutions.len() - right),
        format!("Cases: {} visible and {hidden} hidden.", draft.cases.len() - hidden),
        match &awards[..] {
            [only] if !only.is_shared => format!("Points: {points}, all or nothing."),
            _ => {
                format!("Points: {points}, in {}.", text::count(awards.len() as u64, "rubric line"))
            }
        },
        format!(
            "Limits: {} s and {} MB. {}",
            draft.seconds, draft.problem.memory_mb, draft.time_origin
        ),
    ]
    .into_iter()
    .chain(draft.exact_input.as_ref().map(ExactInput::report))
    .collect()
}

fn other_parts(package: &Package) -> Option<String> {
    let top = |path: &String| path.split_inclusive('/').next().unwrap_or_default().to_string();
    let mut parts: BTreeSet<String> = package.files.keys().map(top).collect();
    parts.retain(|part| !CARRIED_PARTS.contains(&part.trim_end_matches('/')));
    (!parts.is_empty()).then(|| format!("Not carried over: {}.", listed(parts)))
}

/// A usage error. Its message is made safe to print, since it may hold the package's own text.
fn unusable(message: impl AsRef<str>) -> Error {
    Error::Usage(text::defuse_ci_commands(&text::printable(message.as_ref())))
}

fn listed<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    let mut names: Vec<String> =
        names.into_iter().map(|it| text::clip(&it.to_string(), 100)).collect();
    if let more @ 2.. = names.len().saturating_sub(MAX_NAMES_LISTED) {
        names.truncate(MAX_NAMES_LISTED);
        names.push(format!("{more} more"));
    }
    text::list(names, "and")
}

/// Gives names that any file system can hold, and that differ by more than their capitals.
#[derive(Default)]
struct UniqueNames(BTreeSet<String>);

impl UniqueNames {
    fn claim(&mut self, wanted: &str) -> String {
        let plain = wanted.replace(|c: char| !c.is_alphanumeric() && !"_.".contains(c), "-");
        let plain = &plain[..plain.floor_char_boundary(150)];
        let mut names = [plain.into()].into_iter().chain((2..).map(|n| format!("{plain}-{n}")));
        names.find(|name: &String| self.0.insert(name.to_lowercase())).unwrap_or_default()
    }
}
