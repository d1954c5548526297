//! Rules about how a program is written, judged on its syntax tree.
//!
//! `syntax` parses a file, each language reads its tree into the same `facts`, and `verdict`
//! checks the facts against the [`Rules`]. Only the rules themselves exist without the `cli`
//! feature, so that a lab can always be loaded.

mod rules;

#[cfg(feature = "cli")]
pub mod facts;
#[cfg(feature = "cli")]
mod mistakes;
#[cfg(feature = "cli")]
mod names;
#[cfg(feature = "cli")]
mod query;
#[cfg(feature = "cli")]
mod reach;
#[cfg(feature = "cli")]
pub mod read;
#[cfg(feature = "cli")]
mod recursion;
#[cfg(feature = "cli")]
pub mod syntax;
#[cfg(all(test, feature = "cli"))]
mod tests;
#[cfg(feature = "cli")]
mod verdict;

pub use rules::{Construct, Rules};
#[cfg(feature = "cli")]
pub use verdict::judge;
