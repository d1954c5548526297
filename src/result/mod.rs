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

/// Tells a student that a check waits for a person. It is taken out of a stored message once the
/// check is marked, so findings that were kept depend on these words.
pub const A_PERSON_WILL_MARK: &str = "A person will mark this.";

/// The version of every stored result.
pub const FORMAT: u32 = 1;
