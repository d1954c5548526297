//! Rust.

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
mod mistakes;
#[cfg(feature = "cli")]
mod own_tests;
#[cfg(feature = "cli")]
mod reading;
#[cfg(feature = "cli")]
pub mod stand_in;
#[cfg(feature = "cli")]
mod test_code;

#[cfg(feature = "cli")]
pub use test_code::RustTests;

use super::{Abilities, CrashSigns, Drivers, Profile};
use crate::calls::Calling;

pub struct Rust;

impl Profile for Rust {
    fn name(&self) -> &'static str {
        "Rust"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["rs"]
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            drivers: Drivers::Supported,
            own_tests: true,
            suites: None,
            own_linter: None,
            starts_slowly: false,
            has_raw_memory: false,
            takes_flags: true,
        }
    }

    fn calling(&'static self) -> Option<&'static dyn Calling> {
        Some(self)
    }

    fn explain_crash(&self, name: &str, detail: &str) -> Option<&'static str> {
        crashes::explain(name, detail)
    }

    fn crash_signs(&self) -> CrashSigns {
        const STACK_OVERFLOW: &str = "a stack overflow";
        CrashSigns {
            reports: &[
                (r"panicked at .*:\n(?<detail>.*)", "a panic"),
                (r"has overflowed its stack", STACK_OVERFLOW),
            ],
            out_of_memory: Some("memory allocation of"),
            stack_overflow: Some(STACK_OVERFLOW),
            ..CrashSigns::default()
        }
    }
}
