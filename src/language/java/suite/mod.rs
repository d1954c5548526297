//! Fits a course's JUnit file to one student's classes. It only rewrites text, and every line keeps
//! its number.

mod errors;
mod imports;
mod packages;
mod prune;

pub use errors::CompileError;
pub use imports::Packages;
pub use packages::bring_together;
pub use prune::Pruned;
