//! The toolchains of C and C++. `runner::native` builds and runs.

use super::Dialect;
use crate::error::Result;
use crate::language::{Building, Installer, Language, OwnTester};
use crate::runner::{
    Built, Job, Machine, SuiteJob, SuiteRuns, Testers, Toolchain, Unbuilt, native,
};
use crate::submission::Source;

/// What the compiler's `-x` option calls C or C++.
pub fn dialect_name(language: Language) -> &'static str {
    if language == Language::C { "c" } else { "c++" }
}

impl Building for Dialect {
    fn find_toolchain(&self) -> Option<Toolchain> {
        let names = match self {
            Self::C => ["cc", "gcc", "clang"],
            Self::Cpp => ["c++", "g++", "clang++"],
        };
        names.into_iter().find_map(native::find_compiler)
    }

    fn installer(&self) -> Installer {
        let (tool, debian) = match self {
            Self::C => ("A C compiler", "gcc"),
            Self::Cpp => ("A C++ compiler", "g++"),
        };
        Installer { tool, debian, homebrew: "gcc", winget: "BrechtSanders.WinLibs.POSIX.UCRT" }
    }

    fn uses_c_compiler(&self) -> bool {
        true
    }

    fn canary(&self, _: &Source) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::C => {
                &[("main.c", "#include <stdio.h>\nint main(void) { puts(\"\"); return 0; }\n")]
            }
            Self::Cpp => &[("main.cpp", "#include <new>\nint main() { delete new int; }\n")],
        }
    }

    fn build(&self, job: Job) -> Result<Result<Built, Unbuilt>> {
        native::build_c(job)
    }

    fn explain_mistake(&self, unbuilt: &Unbuilt, source: &Source) -> Option<String> {
        super::mistakes::explain(unbuilt, source)
    }

    fn may_plot(&self, _: &Source) -> bool {
        false
    }

    fn test_library(&self, _: &Machine) -> Option<(&'static str, String)> {
        None
    }

    fn run_suite(&self, _: &mut Testers, job: SuiteJob) -> Result<SuiteRuns> {
        Err(job.unsupported())
    }

    fn own_tester(&self) -> Option<&dyn OwnTester> {
        None
    }
}
