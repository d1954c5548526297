//! The four parts of a language's profile that exist only with the `cli` feature.
//!
//! No method has a default, so that a new language or a new method cannot be forgotten.

mod authoring;
mod building;
mod finding;
mod reading;

pub use authoring::{Authoring, Blank, Files, Packages, Project, Starter, identifier};
pub use building::{Building, Installer, OwnTester, TestFiles};
pub use finding::{Declared, Finding, Lexing, quoted_name};
pub use reading::{BareCalls, Naming, NodeKinds, Reading};
