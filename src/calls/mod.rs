//! `[calls]`: functions and classes, compared with the reference's. Nothing here touches a file or
//! a process, or knows one language from another except through a [`Calling`].
//!
//! A [`Step`] is one call, and a trial is a list of them. A driver in the student's language reads
//! the steps and writes an [`Answer`] to each, in the notation of [`Value`].

mod agree;
mod calling;
mod contract;
pub mod corners;
mod draw;
pub mod example;
pub mod expression;
mod interface;
mod learned;
pub mod names;
mod probe;
#[cfg(feature = "cli")]
pub mod reading;
mod script;
mod sequence;
pub mod shape;
pub mod show;
pub mod shrink;
mod sizes;
mod topic;
mod value;
mod wording;

pub use agree::{Agreement, Comparer, Difference, Tolerance};
pub use calling::{Calling, Driving, FUNCTIONS, Function, Local};
pub use contract::{Contract, Guide, table_of};
pub use draw::{MAX_FAST_INT, MAX_FAST_LENGTH};
pub use interface::{
    Callable, Class, Definition, Inexact, Interface, Parameter, Passing, Role, Throw, Type,
};
pub use learned::{Learned, Recording};
pub use probe::probes;
pub use script::{Answer, Answered, Outcome, Replies, Step, Thrown, is_of_calls, request};
pub use script::{steps_of, trial_of};
pub use sequence::Planner;
pub use sizes::Assumption;
pub use topic::{CALLS_PER_RUN, Topic, stateful};
pub use value::{Shape, Value};
pub use wording::Phrasing;
