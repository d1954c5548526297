//! A program that is already built, or a script with a `#!` line. It has no source to find or read.

use super::{Abilities, CrashSigns, Drivers, Profile};

pub struct Executable;

impl Profile for Executable {
    fn name(&self) -> &'static str {
        "an executable"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            drivers: Drivers::Needless,
            own_tests: false,
            suites: None,
            own_linter: None,
            starts_slowly: false,
        }
    }

    fn calling(&'static self) -> Option<&'static dyn crate::calls::Calling> {
        None
    }

    fn crash_signs(&self) -> CrashSigns {
        CrashSigns::default()
    }
}

#[cfg(feature = "cli")]
mod tools {
    use std::sync::Arc;

    use super::Executable;
    use crate::error::Result;
    use crate::judge::source::Construct;
    use crate::judge::source::facts::Facts;
    use crate::judge::source::syntax::Syntax;
    use crate::lab::Lab;
    use crate::language::c::Dialect;
    use crate::language::interface::*;
    use crate::runner::{
        Built, Job, Machine, SuiteJob, SuiteRuns, Testers, Toolchain, Unbuilt, native,
    };
    use crate::submission::{Scanned, Source, Submission};

    impl Finding for Executable {
        fn lexing(&self) -> Lexing {
            Lexing { skipped: &[], strings_span_lines: false }
        }

        fn uses_headers(&self) -> bool {
            false
        }

        fn manifest(&self) -> Option<&'static str> {
            None
        }

        fn could_start(&self, _: &Scanned, _: &[Scanned]) -> bool {
            true
        }

        fn needs(&self, _: &Scanned, _: &Scanned, _: &[&Scanned], _: bool) -> bool {
            false
        }

        fn declared(&self, _: &Scanned) -> Declared {
            Declared::default()
        }

        fn package(&self, _: &Scanned) -> String {
            String::new()
        }

        fn root<'a>(&self, main: &'a Scanned, _: &Submission) -> &'a str {
            main.folder()
        }

        fn mention(&self, name: &str, _: &str) -> String {
            quoted_name(name)
        }

        fn fit_beside(&self, text: &str, _: &[(String, String)]) -> String {
            text.into()
        }

        fn bytes_to_build(&self, _: &str, original: &Arc<[u8]>) -> Arc<[u8]> {
            original.clone()
        }
    }

    impl Reading for Executable {
        fn grammar(&self) -> Option<tree_sitter::Language> {
            None
        }

        fn read_facts(&self, _: &Syntax, _: &mut Facts) {}

        fn naming(&self) -> Naming {
            Naming::default()
        }

        fn is_collection(&self, _: &str) -> bool {
            false
        }

        fn package_of<'a>(&self, _: &str, _: &mut Vec<&'a str>) -> Option<&'a str> {
            None
        }

        fn lacks(&self) -> &'static [Construct] {
            &[]
        }

        fn how_to_implement(&self, _: &str, _: &str) -> String {
            String::new()
        }

        fn no_op(&self, line_breaks: &str) -> String {
            line_breaks.into()
        }
    }

    impl Building for Executable {
        fn find_toolchain(&self) -> Option<Toolchain> {
            None
        }

        fn installer(&self) -> Installer {
            Dialect::C.installer()
        }

        fn uses_c_compiler(&self) -> bool {
            true
        }

        fn canary(&self, _: &Source) -> &'static [(&'static str, &'static str)] {
            &[]
        }

        fn build(&self, job: Job) -> Result<Result<Built, Unbuilt>> {
            native::build_executable(job)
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

    impl Authoring for Executable {
        fn packages(&self, lab: &Lab) -> Packages {
            Dialect::C.packages(lab)
        }

        fn blank(&self) -> Blank {
            Blank {
                extension: ".sh",
                stem: "main",
                program: "#!/bin/sh\necho 'The program is not written yet.' >&2\nexit 1\n",
                class: "",
                builds_driver: false,
                readme: "",
                check_command: "labcheck check",
            }
        }

        fn place(&self, name: &str, _: &str) -> String {
            name.into()
        }

        fn add_project(&self, _: &mut Starter, _: &Project) {}
    }
}
