//! `lab.toml` as it is written. The doc comments here are the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::generate::Generate;
use super::unit_tests::OwnTests;
use super::{CheckSpec, ProgramSpec, RubricLine};
use crate::judge::compare::Compare;
use crate::judge::wording::Wording;
use crate::language::Language;
use crate::result::Points;

/// The version of `lab.toml` that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// One exercise, or an assignment that groups several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(title = "lab.toml"))]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The version of this file's format: 1.
    pub format: Option<u32>,
    /// Starts each check's id. The default is the folder's name.
    pub name: Option<String>,
    /// Shown at the top of reports.
    pub title: Option<String>,
    /// A Markdown file that tells students what to write.
    pub task: Option<String>,
    /// Decides every generated run, unless `--seed` is given. The default is 0.
    pub seed: Option<u64>,
    /// How many runs are generated, unless `--runs` is given. The default is 100.
    pub runs: Option<u32>,
    /// The seeds of the first generated runs. Where the task fixes what a seed does, list those
    /// that lead to its rare situations.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub first_seeds: Vec<u64>,
    /// Files that a starter gives students to fill in. Each is used for its own language.
    pub skeleton: Vec<String>,
    /// Set by `labcheck starter`: how many generated runs are recorded in `snapshots/generated`,
    /// to stand in for the reference.
    pub recorded: Option<usize>,
    /// The languages that students may use. The default is all of them.
    pub languages: Vec<Language>,
    /// A correct solution: a file, a folder, or `builtin:NAME`.
    pub reference: Option<String>,
    /// Makes this lab an assignment of these exercises: folders, or built-in names.
    pub exercises: Vec<String>,
    /// An exercise to start from. Keys given here replace its keys, and checks are added to its,
    /// each replacing any with the same id.
    pub extends: Option<String>,
    /// An exercise whose solution this one uses. If that fails `logic`, it is named as the likely
    /// cause of failures here.
    pub builds_on: Option<String>,
    /// The folder of snapshots. The default is `snapshots`.
    pub snapshots: Option<String>,
    /// The points of a case that gives none of its own. The default is 1.
    #[cfg_attr(feature = "cli", schemars(with = "Option<f64>"))]
    pub case_points: Option<Points>,
    pub program: ProgramSpec,
    /// Any other language, by a name of the lab's choice.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub language: BTreeMap<String, super::LanguageSpec>,
    /// For an exercise that is a class and not a program: the driver for each language.
    pub driver: BTreeMap<Language, Driver>,
    /// For `tests` checks, in Java and Rust: what the students' own tests are run on.
    pub tests: BTreeMap<Language, OwnTests>,
    pub limits: Limits,
    pub compare: Compare,
    /// With free wording: more about a result that `labcheck bless` lists, as `[results.average]`.
    pub results: BTreeMap<String, super::ResultSpec>,
    /// More about the case `cases/NAME.in`, or a case that has no input.
    pub cases: BTreeMap<String, CaseSpec>,
    pub generate: Option<Generate>,
    /// Marks every public function, constructor and method of the reference, by calling them. A
    /// table in it says more about one, such as `[calls.search]` or `[calls."Track.play"]`.
    pub calls: Option<super::calls::Calls>,
    pub referee: Option<RefereeSpec>,
    pub wording: Option<Wording>,
    pub check: Vec<CheckSpec>,
    pub rubric: Vec<RubricLine>,
    pub handin: Handin,
}

/// A program of the lab's that calls the student's class.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Driver {
    /// The driver's main file.
    pub main: String,
    /// The class or struct that the student writes.
    pub class: String,
    /// Files that the course supplies. They replace any copies that are handed in. One that is not
    /// source is data, and is put in the working folder.
    #[serde(default)]
    pub support: Vec<String>,
    /// More files of the driver's own, which students do not need.
    #[serde(default)]
    pub helpers: Vec<String>,
}

impl Driver {
    /// All that the lab supplies, with the main file first.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        [&self.main].into_iter().chain(&self.support).chain(&self.helpers)
    }

    /// The files that are compiled.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        self.files().filter(|name| Language::of_path(name).is_some())
    }

    /// The files that are not source, and are only read.
    pub fn data(&self) -> impl Iterator<Item = &String> {
        self.files().filter(|name| Language::of_path(name).is_none())
    }
}

/// What one run may use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub cpu_seconds: f64,
    /// The default is 3 seconds more than `cpu_seconds`.
    pub wall_seconds: Option<f64>,
    pub memory_mb: u32,
    pub output_kb: u32,
    /// Processes and threads together.
    pub processes: u32,
    /// The size of the folder that a run may write to.
    pub scratch_mb: u32,
    /// The stack of a program in C, C++ or Rust. The default is 8.
    pub stack_mb: Option<u32>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            cpu_seconds: 2.0,
            wall_seconds: None,
            memory_mb: 512,
            output_kb: 1024,
            processes: 64,
            scratch_mb: 16,
            stack_mb: None,
        }
    }
}

impl Limits {
    pub fn cpu_time(&self) -> Duration {
        Duration::from_secs_f64(self.cpu_seconds)
    }

    pub fn wall_time(&self) -> Duration {
        Duration::from_secs_f64(self.wall_seconds.unwrap_or(self.cpu_seconds + 3.0))
    }

    pub fn stack_mb(&self) -> u32 {
        self.stack_mb.unwrap_or(8)
    }

    pub fn output_bytes(&self) -> usize {
        self.output_kb as usize * 1024
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CaseSpec {
    pub title: Option<String>,
    #[cfg_attr(feature = "cli", schemars(with = "Option<f64>"))]
    pub points: Option<Points>,
    /// Shown when the case fails.
    pub hint: Option<String>,
    /// Students learn whether it passed, and nothing else.
    pub hidden: bool,
    /// The case is skipped unless these checks pass.
    pub needs: Vec<String>,
    /// Command-line arguments.
    #[serde(deserialize_with = "super::generate::texts_or_numbers")]
    #[cfg_attr(feature = "cli", schemars(with = "Vec<super::generate::Scalar>"))]
    pub args: Vec<String>,
    /// Files of the lab's that the program finds in its working folder.
    pub files: Vec<String>,
    /// Files that the program must write in its working folder.
    pub output_files: Vec<String>,
    /// The exit status that is expected.
    pub exit: i32,
    /// The run's seed, which the program also finds in `LABCHECK_SEED`.
    pub seed: u64,
    /// Replaces the lab's `[compare]` for this case.
    pub compare: Option<Compare>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RefereeSpec {
    /// A source file or an executable that speaks the referee protocol.
    pub program: Option<String>,
    /// In place of `program`: `papaz-kacti`, `stack` or `war`.
    pub builtin: Option<String>,
    /// Also dictate the program's random choices, to reach rare situations. The default is to do
    /// so when there is a `chance` check.
    pub steer: Option<bool>,
    /// Handed to the referee as it stands.
    #[cfg_attr(feature = "cli", schemars(with = "BTreeMap<String, serde_json::Value>"))]
    pub settings: toml::Table,
}

/// What is noted for the marker about the way the work was handed in, at no points.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Handin {
    /// The archive's name.
    pub archive: Option<String>,
    /// The files should not be in an archive.
    pub uncompressed: bool,
    /// What each source file besides the programs is, such as "the revision file". If given, more
    /// or fewer files are noted.
    pub other_files: Option<Vec<String>>,
}
