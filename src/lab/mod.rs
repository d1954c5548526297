//! A lab: `lab.toml`, its cases and its snapshots, read and checked for its author's mistakes.

mod calls;
mod case;
mod check;
mod check_spec;
#[cfg(feature = "cli")]
mod copy;
mod folder;
pub mod generate;
mod language;
mod learned;
mod load;
mod mistakes;
mod program;
mod recorded;
mod rubric;
mod scheme;
mod snapshot;
pub mod spec;
mod style;
mod suite;
mod unit_tests;
mod validate;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use calls::{CallSpec, NAMES, WORDING};
pub use case::{ANSWER_ENDINGS, Case, input_lines, typed_bytes};
pub use check::{BUILD, ChanceRules, Check, Decider};
pub use check_spec::{CheckSpec, Judge};
pub use folder::{Folder, built_in_names};
pub use language::LanguageSpec;
#[cfg(feature = "cli")]
pub use learned::Content;
pub use learned::{Boundaries, ResultSpec, Stored};
pub use program::{ProgramSpec, loose_name};
pub use recorded::Recorded;
pub use rubric::{RubricLine, RubricStep};
pub use scheme::{Scheme, SchemeCheck};
pub use snapshot::Snapshot;
pub use spec::{Driver, Limits, Spec};
pub use style::{CHECKSTYLE, Style};
pub use suite::{Suite, with_each_test};
pub use unit_tests::{Demand, OwnTests};

use crate::calls::Contract;
use crate::error::{Error, Result};
use crate::judge::compare::Compare;
use crate::judge::results::Results;
use crate::language::{Drivers, Language};
use crate::result::Kind;
use crate::text;

/// The folder in which a starter keeps its copy of the lab.
pub const STARTER_FOLDER: &str = ".labcheck";

#[derive(Clone, Debug)]
pub struct Lab {
    pub name: String,
    pub title: String,
    pub seed: u64,
    /// The LAB argument that opens it again.
    pub argument: String,
    /// The lab's own `lab.toml`: the assignment's, or the one exercise's.
    pub spec: Spec,
    pub exercises: Vec<Exercise>,
    /// An assignment's checks that belong to no one exercise.
    pub own_checks: Vec<Check>,
    /// The files that an assignment's own `lab.toml` names.
    pub files: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct Exercise {
    pub name: String,
    pub folder: Folder,
    pub spec: Spec,
    /// The checks that are written, and those that `build`, the cases and `[generate]` imply.
    pub checks: Vec<Check>,
    pub cases: Vec<Case>,
    /// Every file that `lab.toml` names, by that name. A folder's files stand under `name/`.
    pub files: BTreeMap<String, Vec<u8>>,
    /// What every run and test finds in its working folder, by the names that it has there.
    pub data: Vec<(String, Vec<u8>)>,
    /// What `[calls]` asks for.
    pub contract: Option<Arc<Contract>>,
    /// The exercise that `builds_on` names.
    pub base: Option<Box<Exercise>>,
    /// The tasks of the exercises that this one extends, the furthest first.
    pub inherited_tasks: Vec<String>,
    /// In a starter, where the reference cannot be run: the first generated runs, with its output.
    pub recorded: Option<Vec<Recorded>>,
    /// With free wording: the reference's results, once `bless` has learned them.
    pub results: Option<Arc<Stored<Results>>>,
    pub boundaries: Option<Stored<Boundaries>>,
}

impl Lab {
    /// Opens a built-in lab by its name, or a folder that holds a `lab.toml`.
    pub fn open(argument: &str) -> Result<Lab> {
        load::lab(argument)
    }

    /// Every check, with its full id, whatever the language.
    pub fn checks(&self) -> impl Iterator<Item = (String, &Check)> {
        let groups = self.exercises.iter().map(|exercise| (&exercise.name, &exercise.checks));
        let groups = groups.chain([(&self.name, &self.own_checks)]);
        groups
            .flat_map(|(name, checks)| checks.iter().map(move |c| (format!("{name}/{}", c.id), c)))
    }

    /// The names of the files that students are asked to hand in.
    pub fn expected_files(&self) -> Vec<String> {
        let programs = self.exercises.iter().flat_map(|exercise| &exercise.spec.program.files);
        programs.chain(&self.spec.handin.archive).cloned().collect()
    }

    /// The exercise with this name. The name may be left out if there is only one.
    pub fn exercise(&self, name: Option<&str>) -> Result<&Exercise> {
        let found = match (name, &self.exercises[..]) {
            (None, [only]) => Some(only),
            (name, all) => all.iter().find(|exercise| Some(exercise.name.as_str()) == name),
        };
        found.ok_or_else(|| {
            let names = self.exercises.iter().map(|each| format!("--exercise {}", each.name));
            Error::Usage(format!(
                "choose an exercise of {}: {}",
                self.name,
                text::list(names, "or")
            ))
        })
    }

    /// A hash of the parts that decide verdicts. Points, titles, hints and the rubric are not in it.
    #[cfg(feature = "cli")]
    pub fn verdict_key(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        let mut add = |name: &str, spec: &Spec, checks: &[Check], files: &BTreeMap<_, Vec<u8>>| {
            let bare = |check: &Check| Check {
                title: String::new(),
                points: crate::result::Points::ZERO,
                hint: None,
                ..check.clone()
            };
            let is_judged = |check: &&Check| check.kind != Kind::Manual;
            let checks: Vec<Check> = checks.iter().filter(is_judged).map(bare).collect();
            let mut spec = Spec { title: None, case_points: None, ..spec.clone() };
            (spec.check, spec.cases, spec.rubric) = Default::default();
            for call in spec.calls.iter_mut().flat_map(|calls| calls.values_mut()) {
                (call.title, call.points, call.hint) = Default::default();
            }
            spec.calls.iter_mut().for_each(|calls| calls.retain(|_, it| it.has_settings()));
            for result in spec.results.values_mut() {
                (result.title, result.points, result.hint) = Default::default();
            }
            spec.results.retain(|_, it| *it != ResultSpec::default());
            hasher.update(format!("{name:?}{spec:?}{checks:?}").as_bytes());
            for (name, bytes) in files.iter().filter(|(name, _)| Some(*name) != spec.task.as_ref())
            {
                hasher.update(format!("{name:?}{}", blake3::hash(bytes)).as_bytes());
            }
        };
        add(&self.name, &self.spec, &self.own_checks, &self.files);
        let bases = self.exercises.iter().filter_map(|exercise| exercise.base.as_deref());
        let exercises: Vec<&Exercise> = self.exercises.iter().chain(bases).collect();
        for exercise in &exercises {
            add(&exercise.name, &exercise.spec, &exercise.checks, &exercise.files);
        }
        for run in exercises.iter().flat_map(|exercise| exercise.recorded.iter().flatten()) {
            hasher.update(format!("{run:?}").as_bytes());
        }
        for exercise in &exercises {
            hasher.update(format!("{:?}{:?}", exercise.results, exercise.boundaries).as_bytes());
        }
        for recording in exercises.iter().filter_map(|it| it.contract.as_ref()?.recording.as_ref())
        {
            hasher.update(recording.to_file().as_bytes());
        }
        for case in exercises.iter().flat_map(|exercise| &exercise.cases) {
            let spec =
                spec::CaseSpec { title: None, points: None, hint: None, ..case.spec.clone() };
            hasher.update(
                format!(
                    "{:?}",
                    (&case.name, spec, case.input_bytes(), &case.files, &case.snapshots)
                )
                .as_bytes(),
            );
        }
        hasher.finalize().to_hex().to_string()
    }
}

impl Exercise {
    pub fn title(&self) -> &str {
        self.spec.title.as_deref().unwrap_or(&self.name)
    }

    /// The languages that students may use. The first is assumed when no program is found.
    pub fn languages(&self) -> Vec<Language> {
        if let Some(contract) = &self.contract {
            return vec![contract.language];
        }
        let has_driver = |language: &Language| {
            self.spec.driver.is_empty()
                || self.spec.driver.contains_key(language)
                || language.profile().abilities().drivers == Drivers::Needless
        };
        // A suite that is not kept to some of the lab's languages says which the lab is in.
        let binds = |check: &&CheckSpec| check.languages.is_empty() || !self.needs_program();
        let suites = self.spec.check.iter().filter(binds).flat_map(|check| &check.suite);
        let of_suites: BTreeSet<Language> = suites.filter_map(Suite::language).collect();
        let named = match &self.spec.languages[..] {
            [] if of_suites.is_empty() => {
                Language::ALL.into_iter().chain(self.spec.other_languages()).collect()
            }
            [] => Vec::from_iter(of_suites),
            named => named.into(),
        };
        named.into_iter().filter(has_driver).collect()
    }

    /// False when nothing runs the student's `main`, or a driver's, and so they need have none.
    pub fn needs_program(&self) -> bool {
        let spec = &self.spec;
        let is_run = !self.cases.is_empty()
            || spec.generate.is_some()
            || spec.referee.is_some()
            || !spec.driver.is_empty();
        is_run || (spec.calls.is_none() && spec.check.iter().all(|check| check.suite.is_none()))
    }

    /// The exercise as one whose program is the driver of its calls.
    pub fn for_driver(&self) -> Exercise {
        let limits = self.spec.limits;
        let spec = Spec { limits, program: self.spec.program.for_driver(), ..Spec::default() };
        let (results, boundaries) = (None, None);
        Exercise {
            spec,
            cases: Vec::new(),
            contract: None,
            base: None,
            results,
            boundaries,
            ..self.clone()
        }
    }

    /// Whether programs in this language get the second build, which finds memory faults.
    pub fn diagnoses_memory(&self, language: Language) -> bool {
        let is_asked =
            self.checks.iter().any(|it| it.kind == Kind::Memory && it.applies_to(language));
        language.profile().abilities().has_raw_memory
            && (is_asked || self.spec.program.diagnose_memory != Some(false))
    }

    /// Whether any run can be sent input.
    pub fn has_input(&self) -> bool {
        let spec = &self.spec;
        let is_program = |referee: &spec::RefereeSpec| referee.program.is_some();
        spec.generate.is_some()
            || !spec.driver.is_empty()
            || spec.referee.as_ref().is_some_and(is_program)
            || self.cases.iter().any(|case| !case.input.is_empty())
    }

    /// What the program is sent for lines that are no case's. They end as all of the visible cases do.
    pub fn input_bytes(&self, lines: &[String]) -> Vec<u8> {
        let mut bytes = typed_bytes(lines);
        let mut shown = self.cases.iter().filter(|it| !it.spec.hidden && !it.input.is_empty());
        if shown.clone().next().is_some() && shown.all(Case::lacks_last_line_break) {
            bytes.pop();
        }
        bytes
    }

    /// The text of a file that `lab.toml` names.
    pub fn text(&self, name: &str) -> String {
        self.files.get(name).map(|bytes| text::decode(bytes).into_owned()).unwrap_or_default()
    }

    /// All that students are told to do, in Markdown.
    pub fn tasks(&self) -> Vec<String> {
        let own = self.spec.task.iter().map(|name| self.text(name));
        self.inherited_tasks.iter().cloned().chain(own).collect()
    }

    pub fn check(&self, id: &str) -> Option<&Check> {
        self.checks.iter().find(|check| check.id == id)
    }

    pub fn case(&self, name: &str) -> Option<&Case> {
        self.cases.iter().find(|case| case.name == name)
    }

    pub fn snapshot_folder(&self) -> &str {
        self.spec.snapshots.as_deref().unwrap_or("snapshots")
    }

    /// How output is compared for this check, on this case.
    pub fn compare<'a>(&'a self, check: &'a Check, case: Option<&'a Case>) -> &'a Compare {
        let of_case = case.and_then(|case| case.spec.compare.as_ref());
        let of_check = check.runs().and_then(|rules| rules.compare.as_ref());
        of_check.or(of_case).unwrap_or(&self.spec.compare)
    }

    /// Whether the check compares generated runs with the reference's output.
    pub fn needs_reference(&self, check: &Check) -> bool {
        let is_generated = check.is_judged_by(Judge::Generated)
            || (check.result().is_some() && self.spec.generate.is_some());
        is_generated && self.compare(check, None).patterns.is_empty()
    }

    /// The checks that compare this case's output.
    pub fn checks_of<'a>(&'a self, case: &'a Case) -> impl Iterator<Item = &'a Check> {
        self.checks.iter().filter(|check| match check.case() {
            Some(name) => *name == case.name,
            None if check.result().is_some() => case.spec.compare.is_none(),
            None => check.is_judged_by(Judge::Cases) && !case.spec.hidden,
        })
    }

    /// Fails if a case has no snapshot, or has changed since its snapshot was recorded.
    pub fn require_snapshots(&self) -> Result<()> {
        let mut problems = Vec::new();
        for case in &self.cases {
            let compares = |check| self.compare(check, Some(case)).patterns.is_empty();
            let compared = self.checks_of(case).any(compares);
            for output in case.outputs().filter(|output| compared || output.is_some()) {
                let problem = match case.snapshots.get(&output).map(|found| &found.fingerprint) {
                    None => "is missing",
                    Some(Some(print)) if *print != case.fingerprint() => "is from another input",
                    Some(_) => continue,
                };
                let name = case.snapshot_name(&output);
                problems.push(format!("  {}/{name} {problem}\n", self.snapshot_folder()));
            }
        }
        let folder = text::shell_word(&self.folder.to_string());
        for (file, problem) in self.outdated() {
            problems.push(format!("  {}/{file} {problem}\n", self.snapshot_folder()));
        }
        if self.checks.len() == 1 && self.cases.is_empty() && self.spec.generate.is_none() {
            return Err(Error::Lab(format!(
                "{} has nothing to check yet. Put an input in cases/NAME.in, then run:\n    \
                 labcheck bless {folder}",
                self.name
            )));
        }
        match problems.concat() {
            problems if problems.is_empty() => Ok(()),
            problems => Err(Error::Lab(format!(
                "the snapshots of {} are not up to date:\n{problems}Record them with:\n    \
                 labcheck bless {folder}",
                self.name
            ))),
        }
    }
}
