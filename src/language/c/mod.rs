//! C and C++, which share their headers, their compiler and most of their grammar.

#[cfg(feature = "cli")]
mod authoring;
#[cfg(feature = "cli")]
mod building;
mod calls;
mod crashes;
#[cfg(feature = "cli")]
mod facts;
#[cfg(feature = "cli")]
mod finding;
#[cfg(feature = "cli")]
mod instrument;
#[cfg(feature = "cli")]
mod mistakes;
#[cfg(feature = "cli")]
mod reading;

#[cfg(feature = "cli")]
pub use building::dialect_name;
#[cfg(feature = "cli")]
pub use instrument::instrument;

use super::{Abilities, CrashSigns, Drivers, Profile};
use crate::calls::Calling;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cpp,
}

impl Profile for Dialect {
    fn name(&self) -> &'static str {
        match self {
            Self::C => "C",
            Self::Cpp => "C++",
        }
    }

    fn extensions(&self) -> &'static [&'static str] {
        match self {
            Self::C => &["c"],
            Self::Cpp => &["cpp", "cc", "cxx"],
        }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            drivers: Drivers::Unsupported,
            own_tests: false,
            suites: None,
            own_linter: None,
            starts_slowly: false,
            has_raw_memory: true,
            takes_flags: true,
        }
    }

    fn calling(&'static self) -> Option<&'static dyn Calling> {
        Some(self)
    }

    fn explain_crash(&self, name: &str, _: &str) -> Option<&'static str> {
        crashes::explain(name)
    }

    fn crash_signs(&self) -> CrashSigns {
        const THROWN: &str =
            r"throwing an instance of '(?<name>.*)'(?:\n +what\(\): +(?<detail>.*))?";
        match self {
            Self::C => CrashSigns::default(),
            Self::Cpp => CrashSigns {
                reports: &[(THROWN, "")],
                out_of_memory: Some("bad_alloc"),
                ..CrashSigns::default()
            },
        }
    }
}
