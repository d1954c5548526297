//! The languages that a submission can be written in, and all that labcheck knows of each.
//!
//! A language is a folder here that implements [`Profile`]. Other code asks
//! [`Language::profile`], and never which language it has.

mod c;
mod executable;
#[cfg(feature = "cli")]
mod interface;
pub mod java;
mod python;
mod rust;

use std::fmt;

#[cfg(feature = "cli")]
pub use interface::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Java,
    Python,
    C,
    Cpp,
    Rust,
    /// A program that is already built, or a script with a `#!` line.
    Executable,
}

/// All that is known of one language. Its own methods are what a student's `cargo test` needs.
pub trait Profile: Tools + Sync {
    /// As it is written in a sentence.
    fn name(&self) -> &'static str;

    /// Those of its source files, in lower case and with the usual one first.
    fn extensions(&self) -> &'static [&'static str];

    fn abilities(&self) -> Abilities;

    /// `None` if its functions cannot be called.
    fn calling(&'static self) -> Option<&'static dyn crate::calls::Calling>;

    fn crash_signs(&self) -> CrashSigns;
}

/// The parts of a [`Profile`] that only the command has.
#[cfg(feature = "cli")]
pub trait Tools: Finding + Reading + Building + Authoring {}
#[cfg(feature = "cli")]
impl<T: Finding + Reading + Building + Authoring> Tools for T {}

#[cfg(not(feature = "cli"))]
pub trait Tools {}
#[cfg(not(feature = "cli"))]
impl<T> Tools for T {}

/// What a lab may ask of a language.
pub struct Abilities {
    pub drivers: Drivers,
    /// Students' own tests can be run.
    pub own_tests: bool,
    /// Where a course's test files can be run, what reads the tests' names from one.
    pub suites: Option<fn(&str) -> Vec<String>>,
    /// A linter that reads this language alone.
    pub own_linter: Option<&'static str>,
    /// A plain run starts a virtual machine, and so costs a hundred fast ones.
    pub starts_slowly: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drivers {
    Supported,
    Unsupported,
    /// The program speaks the protocol itself.
    Needless,
}

/// What a language's runtime prints when a program crashes.
#[derive(Default)]
pub struct CrashSigns {
    /// Each a pattern with the groups `name` and `detail`, and the name if it has no such group.
    pub reports: &'static [(&'static str, &'static str)],
    pub out_of_memory: Option<&'static str>,
    /// What comes before the trace of the crash that caused another.
    pub cause: Option<&'static str>,
    /// What marks a trace that lists the innermost call last, and not first.
    pub innermost_last: Option<&'static str>,
}

impl Language {
    pub const ALL: [Language; 6] =
        [Self::Java, Self::Python, Self::C, Self::Cpp, Self::Rust, Self::Executable];

    /// What a header is read as, since it belongs to no one language.
    pub const OF_HEADERS: Language = Self::C;

    /// What Cargo may have built for a student's `cargo test`, the likelier first.
    pub const OF_CARGO: [Language; 2] = [Self::Rust, Self::Executable];

    /// Those whose package managers put linters beside the toolchain.
    pub const WITH_LINTERS: [Language; 2] = [Self::Python, Self::Rust];

    pub fn profile(self) -> &'static dyn Profile {
        match self {
            Self::Java => &java::Java,
            Self::Python => &python::Python,
            Self::C => &c::Dialect::C,
            Self::Cpp => &c::Dialect::Cpp,
            Self::Rust => &rust::Rust,
            Self::Executable => &executable::Executable,
        }
    }

    /// The language of a source file, from its extension. Headers belong to none.
    pub fn of_path(path: &str) -> Option<Language> {
        let extension = path.rsplit_once('.')?.1;
        Self::all_that(|it| it.extensions().iter().any(|own| own.eq_ignore_ascii_case(extension)))
            .next()
    }

    pub fn is_header(path: &str) -> bool {
        [".h", ".hpp", ".hh"].iter().any(|end| path.to_ascii_lowercase().ends_with(end))
    }

    pub fn is_source(path: &str) -> bool {
        Self::of_path(path).is_some() || Self::is_header(path)
    }

    pub fn all_that(fits: impl Fn(&dyn Profile) -> bool) -> impl Iterator<Item = Language> {
        Self::ALL.into_iter().filter(move |language| fits(language.profile()))
    }

    /// Whether its programs come as source code.
    pub fn has_source(self) -> bool {
        !self.profile().extensions().is_empty()
    }

    /// Its name in `lab.toml` and in JSON.
    pub fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.profile().name())
    }
}
