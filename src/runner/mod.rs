//! The only code that starts processes.
//!
//! A [`Machine`] builds a program in a [`sandbox::Sandbox`], and gives it a [`stage::Stage`] to run
//! on. Without the `cli` feature only the portable runner is left, for a student's `cargo test`.

#[cfg(feature = "cli")]
mod build;
#[cfg(feature = "cli")]
mod cache;
#[cfg(feature = "cli")]
mod canary;
mod crash;
#[cfg(feature = "cli")]
pub mod java;
#[cfg(windows)]
mod job_object;
#[cfg(feature = "cli")]
mod lint;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod linux;
#[cfg(feature = "cli")]
mod machine;
#[cfg(feature = "cli")]
pub mod native;
#[cfg(feature = "cli")]
pub mod other;
mod pipes;
mod portable;
#[cfg(feature = "cli")]
pub mod python;
mod referee;
mod sandbox;
mod scratch;
#[cfg(feature = "cli")]
mod service;
#[cfg(feature = "cli")]
pub mod slurm;
mod stage;
#[cfg(feature = "cli")]
mod suite;
#[cfg(feature = "cli")]
mod testers;
mod tool_path;
#[cfg(feature = "cli")]
mod toolchain;

#[cfg(feature = "cli")]
pub use build::{Built, Job, Unbuilt};
#[cfg(feature = "cli")]
pub use java::Library;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub use linux::{SUPERVISE, supervise};
#[cfg(feature = "cli")]
pub use machine::{Machine, Options};
pub use portable::installed_python;
pub use referee::{REFEREE_LIMITS, RefereeProcess};
pub use sandbox::{Command, Confinement};
pub use scratch::{is_bad_path_error, walk};
pub use stage::stage_prebuilt;
#[cfg(feature = "cli")]
pub use suite::{SuiteJob, SuiteRuns};
#[cfg(feature = "cli")]
pub use testers::Testers;
#[cfg(feature = "cli")]
pub use toolchain::{Toolchain, remote_refs};
