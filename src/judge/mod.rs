//! Decides whether a program did the right thing. Nothing here touches a file or a process.

pub mod compare;
mod dice;
pub mod exchange;
pub mod fairness;
#[cfg(feature = "cli")]
pub mod memory;
pub mod protocol;
pub mod referee;
pub mod results;
pub mod source;
#[cfg(feature = "cli")]
pub mod style;
pub mod transcript;
pub mod trial;
#[cfg(feature = "cli")]
pub mod unit_test;
pub mod wording;

pub use dice::Dice;
pub use referee::{Fault, Referee, RefereeError, Run};
pub use transcript::Line;
pub use trial::Trial;
