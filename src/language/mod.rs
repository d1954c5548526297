//! The languages that a submission can be written in, and all that labcheck knows of each.
//!
//! A language is a folder here that implements [`Profile`]. Other code asks
//! [`Language::profile`], and never which language it has.

mod advice;
pub mod c;
#[cfg(feature = "cli")]
mod interface;
pub mod java;
mod name;
mod python;
pub mod rust;
#[cfg(feature = "cli")]
mod spot;
mod unread;

use std::fmt;

#[cfg(feature = "cli")]
pub use interface::*;
#[cfg(feature = "cli")]
pub use python::notebook;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Java,
    Python,
    C,
    Cpp,
    Rust,
    /// A program that is already built, or a script with a `#!` line.
    Executable,
    /// One that the lab describes, by the name that it gives it.
    Other(&'static str),
}

/// All that is known of one language. Its own methods are what a student's `cargo test` needs.
pub trait Profile: Tools + Sync {
    /// The language's name, as it is written in a sentence.
    fn name(&self) -> &'static str;

    /// The extensions of its source files, in lower case and with the usual one first.
    fn extensions(&self) -> &'static [&'static str];

    fn abilities(&self) -> Abilities;

    /// `None` if its functions cannot be called.
    fn calling(&'static self) -> Option<&'static dyn crate::calls::Calling>;

    fn crash_signs(&self) -> CrashSigns;

    /// A sentence for a beginner. `name` is an exception's class, a signal or a panic.
    fn explain_crash(&self, name: &str, detail: &str) -> Option<&'static str>;
}

/// The parts of a [`Profile`] that exist only with the `cli` feature.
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
    /// Reads the tests' names from a course's test file. `None` if such files cannot be run.
    pub suites: Option<fn(&str) -> Vec<String>>,
    /// A linter that reads this language alone.
    pub own_linter: Option<&'static str>,
    /// A plain run starts a virtual machine, and so costs a hundred fast ones.
    pub starts_slowly: bool,
    /// Its programs can read memory that is unset or not theirs, and go on.
    pub has_raw_memory: bool,
    /// It has a compiler that a lab can give flags.
    pub takes_flags: bool,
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
    /// Patterns for a crash report, which may have the groups `name` and `detail`. Beside each is
    /// the crash's name, for a pattern with no `name` group.
    pub reports: &'static [(&'static str, &'static str)],
    pub out_of_memory: Option<&'static str>,
    /// The name of the crash or exception for a recursion that went too deep.
    pub stack_overflow: Option<&'static str>,
    /// The name of the crash for an import of a module that is not there.
    pub missing_module: Option<&'static str>,
    /// What comes before the trace of the crash that caused another.
    pub cause: Option<&'static str>,
    /// What marks a trace that lists the innermost call last, and not first.
    pub innermost_last: Option<&'static str>,
}

impl CrashSigns {
    /// Those of every language, since an executable may be written in any.
    pub fn all() -> impl Iterator<Item = CrashSigns> {
        Language::ALL.into_iter().map(|language| language.profile().crash_signs())
    }
}

impl Language {
    /// The built-in languages.
    pub const ALL: [Language; 6] =
        [Self::Java, Self::Python, Self::C, Self::Cpp, Self::Rust, Self::Executable];

    /// What a header is read as, since it belongs to no one language.
    pub const OF_HEADERS: Language = Self::C;

    /// What Cargo may have built for a student's `cargo test`, the likelier first.
    pub const OF_CARGO: [Language; 2] = [Self::Rust, Self::Executable];

    /// The languages whose package managers install linters beside the toolchain.
    pub const WITH_LINTERS: [Language; 2] = [Self::Python, Self::Rust];

    pub fn profile(self) -> &'static dyn Profile {
        match self {
            Self::Java => &java::Java,
            Self::Python => &python::Python,
            Self::C => &c::Dialect::C,
            Self::Cpp => &c::Dialect::Cpp,
            Self::Rust => &rust::Rust,
            Self::Executable => &unread::Unread::Executable,
            Self::Other(_) => &unread::Unread::Other,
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

    /// Whether its programs come as source code that labcheck can read.
    pub fn has_source(self) -> bool {
        !self.profile().extensions().is_empty()
    }

    /// The code in a file, which for a notebook is not its text. The error says why it has none.
    #[cfg(feature = "cli")]
    pub fn code_in(path: &str, bytes: &[u8]) -> Result<String, String> {
        let text = crate::text::decode(bytes);
        if notebook::is_notebook(path) { notebook::code(&text) } else { Ok(text.into_owned()) }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if let Self::Other(name) = self { name } else { self.profile().name() })
    }
}
