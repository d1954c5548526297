//! Records what the reference prints for each case, if that is fit to mark students against.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::propose::propose;
use super::study::{self, study};
use crate::error::{Doing, Error, Result};
use crate::grading::memory::require_sound_reference;
use crate::grading::{
    ReferenceCache, Settings, describe_ending, lab_source, play, require_exercised, require_passed,
};
use crate::judge::Trial;
use crate::judge::compare::{Compare, Comparer, Mismatch, Printout};
use crate::judge::exchange::Program;
use crate::judge::transcript::{Ending, Transcript};
use crate::lab::{Case, Content, Exercise, Folder, Lab, Snapshot, Stored};
use crate::language::Language;
use crate::result::Evidence;
use crate::runner::{Machine, Testers};
use crate::text;

/// Recording stops here, since each refused case may cost a whole time limit.
const MAX_REFUSED_CASES: usize = 5;

pub const PROPOSAL: &str = "The reference runs well on inputs like the cases. To try students on 100 of them, \
                            check the ranges, and add this to lab.toml:";

/// A snapshot that the reference has just given, beside the one that is on disk.
pub struct Record {
    case: String,
    /// The output file's name, or `None` for the printed output.
    output: Option<String>,
    pub path: PathBuf,
    pub old: Option<Snapshot>,
    pub new: Snapshot,
}

#[derive(Default)]
pub struct Blessing {
    pub records: Vec<Record>,
    /// How many `.ans` and `.out` files the reference agrees with.
    pub answers_agreed: u64,
    /// How many of the course's own tests it passes.
    pub tests_passed: u64,
    /// What was learned from the reference: its results, and how each check of `[calls]` is tried.
    pub survey: String,
    /// The path and new text of each file of results or boundaries that is missing or outdated.
    pub learned: Vec<(PathBuf, String)>,
    /// A `[generate]` table, for a lab that has none.
    pub proposal: Option<String>,
    pub warnings: BTreeSet<String>,
}

impl Record {
    pub fn is_change(&self) -> bool {
        let Record { old, new, .. } = self;
        // Not every machine can see where a program waits, so a lack of prompts is no change.
        old.as_ref().is_none_or(|old| {
            (&old.body, &old.fingerprint) != (&new.body, &new.fingerprint)
                || (old.prompts != new.prompts && !new.prompts.is_empty())
        })
    }

    pub fn write(&self) -> Result<()> {
        write(&self.path, &self.new.to_file())
    }
}

/// Runs the reference on every case, and writes nothing. One unfit case refuses them all, and so
/// does a check that the reference never exercises, or a test that it fails.
pub fn record(exercise: &Exercise, seed: u64, machine: &Machine) -> Result<Blessing> {
    let answers = ReferenceCache::default();
    let (mut blessing, mut blessed) =
        (record_cases(exercise, &answers, machine)?, exercise.clone());
    for Record { case, output, new, .. } in &blessing.records {
        let case = blessed.cases.iter_mut().rfind(|it| it.name == *case);
        case.map(|case| case.snapshots.insert(output.clone(), new.clone()));
    }
    if exercise.spec.has_results() || exercise.spec.has_boundaries() {
        let learned = study(&mut blessed, seed, (&answers, machine), &mut blessing.warnings);
        // Learning often fails for too few cases, so the error offers a `[generate]` table.
        match (learned, proposal(exercise, &answers, machine)?) {
            (Err(Error::Lab(why)), Some(table)) => {
                return Err(Error::Lab(format!("{why}\n\n{PROPOSAL}\n\n{}", table.trim_end())));
            }
            (learned, table) => blessing.proposal = learned.map(|()| table)?,
        }
        blessing.survey = study::survey(&blessed);
        blessing.learned.extend(changed_file(exercise, blessed.results.as_deref()));
        blessing.learned.extend(changed_file(exercise, blessed.boundaries.as_ref()));
    } else if blessing.records.iter().any(Record::is_change) {
        blessing.proposal = proposal(exercise, &answers, machine)?;
    }
    if blessed.checks.len() > 1 {
        require_exercised(&blessed, seed, &answers, machine)?;
    }
    let settings = Settings::new(seed, None);
    blessing.warnings.extend(require_sound_reference(&blessed, &settings, machine)?);
    if let Some(contract) = &exercise.contract {
        let (survey, warnings) = super::calls::survey(exercise, contract, seed, machine)?;
        blessing.survey += &survey;
        blessing.warnings.extend(warnings);
    }
    match require_passed(exercise, &mut Testers::new(machine)) {
        Err(Error::MissingTool { tool, install }) => {
            let warning = format!(
                "The tests were not tried, since {tool} was not found. Install it with: {install}"
            );
            blessing.warnings.insert(warning);
        }
        passed => blessing.tests_passed = passed?,
    }
    Ok(blessing)
}

/// The path and text of the file for `stored`, unless the file already holds that text.
fn changed_file<T: Content>(
    exercise: &Exercise,
    stored: Option<&Stored<T>>,
) -> Option<(PathBuf, String)> {
    let (path, new) = (format!("{}/{}", exercise.snapshot_folder(), T::FILE), stored?.to_file());
    let old = exercise.folder.read(&path).ok().map(|it| text::decode(&it).replace("\r\n", "\n"));
    (old.as_ref() != Some(&new)).then(|| (exercise.folder.join(&path).to_string().into(), new))
}

/// A `[generate]` table to suggest, for a lab that has only cases and could use one.
pub(super) fn proposal(
    exercise: &Exercise,
    answers: &ReferenceCache,
    machine: &Machine,
) -> Result<Option<String>> {
    let spec = &exercise.spec;
    let has_only_cases =
        spec.generate.is_none() && spec.referee.is_none() && spec.driver.is_empty();
    if !has_only_cases
        || spec.reference.is_none()
        || !exercise.has_input()
        || !spec.compare.patterns.is_empty()
    {
        return Ok(None);
    }
    let source = study::source_of(exercise).unwrap_or_default();
    answers.with_reference(exercise, machine, |reference| propose(exercise, reference, &source))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, text)).doing(format_args!("write {}", path.display()))
}

fn record_cases(
    exercise: &Exercise,
    answers: &ReferenceCache,
    machine: &Machine,
) -> Result<Blessing> {
    let mut blessing = Blessing::default();
    let cases = own_cases(exercise)?;
    let is_given = |case: &&Case| case.answer_file.is_some() && case.spec.output_files.is_empty();
    if exercise.cases.is_empty()
        || (exercise.spec.reference.is_none() && cases.iter().all(is_given))
    {
        return Ok(blessing);
    }
    let has_chance = warn_of_chance_or_clock(exercise, &mut blessing);
    answers.with_reference(exercise, machine, |reference| {
        Recorder { exercise, reference, has_chance, blessing }.record_all(cases)
    })
}

/// The snapshots of inherited cases belong to the lab that is extended.
fn own_cases(exercise: &Exercise) -> Result<Vec<&Case>> {
    let parent = exercise.spec.extends.as_ref().map(|name| Folder::named(name, &exercise.folder));
    let parent = parent.map(|folder| Lab::open(&folder.to_string())).transpose()?;
    let inherited = parent.map_or(0, |parent| parent.exercises[0].cases.len());
    Ok(exercise.cases.iter().skip(inherited).collect())
}

/// Returns whether the reference seems to use either. A lab with a referee gets no warning.
fn warn_of_chance_or_clock(exercise: &Exercise, blessing: &mut Blessing) -> bool {
    let name = exercise.spec.reference.as_deref().unwrap_or_default();
    let files = lab_source(exercise, "reference", name).map_or(Vec::new(), |source| source.files);
    // Every language's names are tried, since a script may be written in any.
    let names = Language::ALL.map(|it| it.profile().naming().chance_or_clock).concat();
    let pattern = Regex::new(&format!(r"\b({})", names.join("|"))).expect("it is valid");
    let found = files.iter().find_map(|(_, text)| pattern.find(text));
    if let Some(found) = found.filter(|_| exercise.spec.referee.is_none()) {
        blessing.warnings.insert(format!(
            "The reference seems to use random numbers or the clock (`{}`). If they reach the \
             output, even from a fixed seed, a correct program that uses them in another way will \
             not match a snapshot.",
            found.as_str()
        ));
    }
    found.is_some()
}

struct Recorder<'a> {
    exercise: &'a Exercise,
    reference: &'a mut dyn Program,
    has_chance: bool,
    blessing: Blessing,
}

impl Recorder<'_> {
    fn record_all(mut self, cases: Vec<&Case>) -> Result<Blessing> {
        let mut refusals = Vec::new();
        for case in cases {
            if let Err(why) = self.record_case(case)? {
                refusals.push(format!("case `{}`: {why}", case.name));
            }
            if refusals.len() == MAX_REFUSED_CASES {
                break;
            }
        }
        if !refusals.is_empty() {
            let (name, refusals) = (&self.exercise.name, refusals.join("\n\n"));
            return Err(Error::Lab(format!("no snapshot of {name} was recorded.\n\n{refusals}")));
        }
        Ok(self.blessing)
    }

    fn play(&mut self, case: &Case, seed: u64) -> Result<Transcript> {
        play(&mut *self.reference, self.exercise, &Trial { seed, ..case.trial() })
    }

    fn warn(&mut self, warning: String) {
        self.blessing.warnings.insert(warning);
    }

    /// The inner error says why the case cannot be recorded.
    fn record_case(&mut self, case: &Case) -> Result<Result<(), String>> {
        let exercise = self.exercise;
        let run = self.play(case, case.spec.seed)?;
        if let Some(why) = bad_ending(&run, case, exercise) {
            return Ok(Err(why));
        }
        let again = self.play(case, case.spec.seed)?;
        if (&again.output, &again.files, &again.ending) != (&run.output, &run.files, &run.ending) {
            return Ok(Err(
                "the reference does not repeat: two runs gave different output, so no \
                           snapshot could be right."
                    .into(),
            ));
        }
        let mut rules: Vec<&Compare> =
            exercise.checks_of(case).map(|check| exercise.compare(check, Some(case))).collect();
        // Results have no checks until they are learned.
        rules.extend(
            (rules.is_empty() && exercise.spec.has_results()).then_some(&exercise.spec.compare),
        );
        let comparers = rules.iter().map(|rules| Comparer::new(rules).map_err(Error::Lab));
        let comparers: Vec<Comparer> = comparers.collect::<Result<_>>()?;
        let mismatch = |expected: &Printout, run: &Transcript| {
            comparers.iter().find_map(|comparer| comparer.compare(expected, run))
        };
        let printout = Printout::of_reference(&run);
        let given = case.snapshots.get(&None).filter(|_| case.answer_file.is_some());
        if let Some(fault) = mismatch(&given.map_or(printout.clone(), Snapshot::printout), &run) {
            let standard = case.answer_file.as_deref().unwrap_or("the lab's patterns");
            return Ok(Err(format!(
                "the reference disagrees with {standard}: {}",
                describe(fault)
            )));
        }
        self.blessing.answers_agreed += u64::from(given.is_some());

        // Other seeds must give the same output, unless the case has a seed of its own: its task
        // then fixes the generator, and the output is meant to depend on the seed.
        let other_seeds = if case.spec.seed != 0 {
            0
        } else if self.has_chance {
            12
        } else {
            2
        };
        for seed in 1..=other_seeds {
            let other = self.play(case, seed)?;
            if mismatch(&printout, &other).is_some() || other.files != run.files {
                return Ok(Err(format!(
                    "the reference does not repeat: its output depends on random numbers or the \
                     clock, so correct programs would not match a snapshot of it.\n\
                     Judge such a lab with a [referee], or compare only what never changes, with \
                     `result_lines` or `patterns` under [compare]. If the task fixes the generator \
                     and seeds it from LABCHECK_SEED, give [cases.{}] a `seed`.",
                    case.name
                )));
            }
        }
        if rules
            .iter()
            .zip(&comparers)
            .any(|(rules, comparer)| rules.patterns.is_empty() && !comparer.finds_result(&printout))
            && case.spec.output_files.is_empty()
            && case.spec.exit == 0
            && !exercise.spec.has_results()
            && exercise.checks_of(case).any(|check| check.case().is_some())
        {
            let name = &case.name;
            self.warn(format!(
                "Case `{name}` has no output to compare, so a program that prints nothing passes it."
            ));
        }
        self.note_hazards(case, &run, &rules);

        let fingerprint = Some(case.fingerprint());
        for output in case.outputs().filter(|output| output.is_some() || given.is_none()) {
            let new = match output.as_ref().map(|name| (name, run.files.get(name))) {
                None => Snapshot::of(&printout, fingerprint.clone()),
                Some((name, None)) => {
                    return Ok(Err(format!("the reference does not write {name}.")));
                }
                Some((_, Some(bytes))) => Snapshot::of_file(bytes, fingerprint.clone()),
            };
            let folder = exercise.folder.join(exercise.snapshot_folder());
            let path = folder.join(&case.snapshot_name(&output)).to_string().into();
            self.blessing.records.push(Record {
                path,
                old: case.snapshots.get(&output).cloned(),
                case: case.name.clone(),
                output,
                new,
            });
        }
        Ok(Ok(()))
    }

    fn note_hazards(&mut self, case: &Case, run: &Transcript, rules: &[&Compare]) {
        let read: usize = run.typed.iter().map(|typed| typed.text.split('\n').count()).sum();
        let (name, unread) = (&case.name, &case.input[read.min(case.input.len())..]);
        if unread.iter().any(|line| !line.trim().is_empty()) {
            let line = read + 1;
            self.warn(format!("The reference ends without reading line {line} of case `{name}`."));
        }
        if !run.errors.trim().is_empty() && case.spec.exit == 0 {
            self.warn("The reference writes to standard error, which is never marked.".into());
        }
        let is_exact = |rules: &&Compare| {
            rules.wording.is_exact()
                && rules.patterns.is_empty()
                && rules.tolerance.or(rules.relative_tolerance).is_none()
        };
        let unrounded = Regex::new(r"[0-9]\.[0-9]{9}").expect("it is valid");
        if rules.iter().any(is_exact) && unrounded.is_match(&text::decode(&run.output)) {
            self.warn(
                "The reference prints numbers with many decimals, whose last digits depend on the \
                 language and the order of the arithmetic. Set `tolerance` under [compare]."
                    .into(),
            );
        }
    }
}

fn bad_ending(run: &Transcript, case: &Case, exercise: &Exercise) -> Option<String> {
    let (name, wanted) = (&case.name, case.spec.exit);
    let why = match run.ending {
        Ending::Normal if wanted == 0 => return None,
        Ending::Status(status) if status == wanted => return None,
        Ending::Normal => format!("the reference ends with exit status 0, not {wanted}."),
        Ending::Status(status) => format!(
            "the reference ends with exit status {status}, not {wanted}. If that is right, put \
             `exit = {status}` under [cases.{name}] in lab.toml."
        ),
        _ => format!("the reference fails. {}", describe_ending(run, exercise)?),
    };
    Some(format!("{why}\n{}", text::clip(run.errors.trim(), 1000)).trim_end().into())
}

/// A mismatch in one or three lines.
pub(super) fn describe(Mismatch { message, evidence, .. }: Mismatch) -> String {
    let Some(Evidence::Difference { expected, printed }) = evidence else { return message };
    let shown = |line: Option<String>| text::clip(line.as_deref().unwrap_or("(nothing)"), 200);
    format!("{message}\n  expected: {}\n  printed:  {}", shown(expected), shown(printed))
}
