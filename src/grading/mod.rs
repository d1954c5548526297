//! Marks one submission: plans trials, judges each run, shrinks what fails, and gives points.
//!
//! [`examine`] finds and builds the program and hands it to [`judge_runs`], which needs only
//! something that runs. [`mark`] turns the findings into marks.

mod assignment;
mod bench;
pub mod calls;
mod case_files;
#[cfg(feature = "cli")]
mod cells;
mod charge;
mod conclude;
mod confirm;
#[cfg(all(test, feature = "cli"))]
mod differential;
mod ending;
#[cfg(feature = "cli")]
mod examine;
mod exercised;
mod explain;
#[cfg(feature = "cli")]
mod handin;
mod marks;
#[cfg(feature = "cli")]
pub mod memory;
#[cfg(feature = "cli")]
mod own_tests;
mod plan;
#[cfg(feature = "cli")]
mod plots;
#[cfg(feature = "cli")]
mod reference;
mod results;
#[cfg(feature = "cli")]
mod retry;
mod rubric;
#[cfg(feature = "cli")]
mod saved;
mod schedule;
mod shrink;
#[cfg(all(test, feature = "cli"))]
mod simulation;
mod steer;
#[cfg(feature = "cli")]
mod style;
#[cfg(feature = "cli")]
mod suite;
#[cfg(feature = "cli")]
mod tools;
mod workers;

pub use assignment::each_exercise;
pub use bench::{Bench, Expected, Oracle, play};
pub use charge::{Outcome, settle};
#[cfg(feature = "cli")]
pub use conclude::fails_a_run;
pub use conclude::judge_runs;
pub use ending::DOES_NOT_STOP;
#[cfg(feature = "cli")]
pub use ending::describe_ending;
#[cfg(feature = "cli")]
pub use examine::{bench, examine, judge_source, prepare};
#[cfg(feature = "cli")]
pub use exercised::require_exercised;
pub use exercised::require_exercised_by_snapshots;
pub use marks::{mark, mark_with_hand};
#[cfg(feature = "cli")]
pub use plan::generated_input;
pub use plan::{DEFAULT_RUNS, Plan};
#[cfg(feature = "cli")]
pub use reference::{ReferenceCache, build_reference, expected_from, lab_source};
#[cfg(feature = "cli")]
pub use retry::Retry;
#[cfg(feature = "cli")]
pub use saved::judge_saved;
pub use schedule::NOT_PINNED;
#[cfg(feature = "cli")]
pub use suite::{judge as judge_suites, require_passed};
pub use workers::Workers;

/// What a user may change about a grading.
pub struct Settings {
    pub seed: u64,
    /// Overrides the lab's number of generated runs.
    pub runs: Option<u32>,
    /// Set in a student's `cargo test`. A program whose runs do not repeat then gets the usual
    /// number of runs, without the extra seeds that would replace steering.
    pub skips_extra_seeds: bool,
    /// The checks that failed last time, which `watch` tries first.
    #[cfg(feature = "cli")]
    pub retry: Option<Retry>,
    /// Shared by every submission that is marked with these settings.
    #[cfg(feature = "cli")]
    pub answers: ReferenceCache,
    #[cfg(feature = "cli")]
    references: calls::References,
    #[cfg(feature = "cli")]
    pub suites: suite::ReferenceRuns,
}

impl Settings {
    pub fn new(seed: u64, runs: Option<u32>) -> Settings {
        Settings {
            seed,
            runs,
            skips_extra_seeds: false,
            #[cfg(feature = "cli")]
            retry: None,
            #[cfg(feature = "cli")]
            answers: ReferenceCache::default(),
            #[cfg(feature = "cli")]
            references: calls::References::default(),
            #[cfg(feature = "cli")]
            suites: Default::default(),
        }
    }
}
