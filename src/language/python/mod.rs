//! Python.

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
mod ipython;
#[cfg(feature = "cli")]
mod mistakes;
#[cfg(feature = "cli")]
pub mod notebook;
#[cfg(feature = "cli")]
mod reading;
mod test_names;

use super::{Abilities, CrashSigns, Drivers, Profile};
use crate::calls::Calling;

pub struct Python;

impl Profile for Python {
    fn name(&self) -> &'static str {
        "Python"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["py", "ipynb"]
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            drivers: Drivers::Unsupported,
            own_tests: false,
            suites: Some(test_names::test_names),
            own_linter: None,
            starts_slowly: false,
            has_raw_memory: false,
            takes_flags: false,
        }
    }

    fn calling(&'static self) -> Option<&'static dyn Calling> {
        Some(self)
    }

    fn explain_crash(&self, name: &str, _: &str) -> Option<&'static str> {
        crashes::CRASHES.on(name)
    }

    fn crash_signs(&self) -> CrashSigns {
        const REPORT: &str =
            r"(?s:.*)\n  File .*\n(?: .*\n)*(?:\w+\.)*(?<name>\w+)(?:: (?<detail>.*))?";
        CrashSigns {
            reports: &[(REPORT, "")],
            out_of_memory: Some("\nMemoryError"),
            stack_overflow: Some("RecursionError"),
            missing_module: Some("ModuleNotFoundError"),
            cause: None,
            innermost_last: Some("\n  File \""),
        }
    }
}
