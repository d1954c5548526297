//! Marks functions and classes: makes the calls, finds whose fault each failure is, and explains
//! it.
//!
//! [`judge_calls`] needs only a program with a driver in it, and an [`Oracle`]. With the `cli`
//! feature, [`build`] makes such a program, and the oracle can be the reference itself.

mod blame;
#[cfg(feature = "cli")]
mod build;
mod exam;
mod explain;
#[cfg(feature = "cli")]
mod explore;
#[cfg(feature = "cli")]
mod learn;
#[cfg(feature = "cli")]
mod mend;
mod minimise;
mod oracle;
#[cfg(feature = "cli")]
mod reference;
#[cfg(feature = "cli")]
mod replay;
#[cfg(feature = "cli")]
mod rounding;
mod run;
mod verdicts;

#[cfg(feature = "cli")]
pub use build::{BuiltWithDriver, build, build_reference};
pub use exam::{Candidate, Exam};
#[cfg(feature = "cli")]
pub use mend::judge_driven;
pub use oracle::Oracle;
#[cfg(feature = "cli")]
pub use reference::{References, oracle_of};
#[cfg(feature = "cli")]
pub use replay::replay;
#[cfg(feature = "cli")]
pub use run::run;
#[cfg(feature = "cli")]
pub use verdicts::UNWRITTEN;
pub use verdicts::judge_calls;
