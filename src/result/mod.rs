//! What grading produces, as stored in JSON. Nothing here touches a file or a process.
//!
//! [`Findings`] say what a submission did, and are worth keeping. [`Marks`] are worked out from
//! findings and the lab's points, so a change of points reruns nothing.

#[cfg(feature = "cli")]
mod behaviour;
mod evidence;
mod findings;
mod marks;
mod points;

#[cfg(feature = "cli")]
pub use behaviour::{Behaviour, WrongAnswer};
pub use evidence::{Evidence, Hand, ShownLine};
pub use findings::{
    Environment, ExerciseFindings, Findings, Kind, Plot, Status, Verdict, Way, Wording,
};
pub use marks::{CheckMark, ExerciseSummary, Marks, RubricMark};
pub use points::Points;

/// The version of every stored result.
pub const FORMAT: u32 = 1;
