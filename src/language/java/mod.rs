//! Java.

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
mod suite;
mod test_names;

#[cfg(feature = "cli")]
pub use finding::{needs_java_25, package_of};
#[cfg(feature = "cli")]
pub use suite::{CompileError, Packages, Pruned, bring_together};

use super::{Abilities, CrashSigns, Drivers, Profile};
use crate::calls::Calling;
use crate::lab::CHECKSTYLE;

pub struct Java;

impl Profile for Java {
    fn name(&self) -> &'static str {
        "Java"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            drivers: Drivers::Supported,
            own_tests: true,
            suites: Some(test_names::test_names),
            own_linter: Some(CHECKSTYLE),
            starts_slowly: true,
            has_raw_memory: false,
            takes_flags: true,
        }
    }

    fn calling(&'static self) -> Option<&'static dyn Calling> {
        Some(self)
    }

    fn explain_crash(&self, name: &str, _: &str) -> Option<&'static str> {
        crashes::CRASHES.on(name)
    }

    fn crash_signs(&self) -> CrashSigns {
        const REPORT: &str = r#"(?s:.*)(?:Exception in thread "main"|Caused by:) (?:[\w$]+\.)*(?<name>[\w$]+)(?:: (?<detail>.*))?"#;
        CrashSigns {
            reports: &[(REPORT, "")],
            out_of_memory: Some("OutOfMemoryError"),
            stack_overflow: Some("StackOverflowError"),
            missing_module: None,
            cause: Some("Caused by:"),
            innermost_last: None,
        }
    }
}
