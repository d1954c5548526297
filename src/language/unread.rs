//! Programs that labcheck runs and does not read: those that are already built, scripts with a `#!`
//! line, and those in a language that the lab describes.

use super::{Abilities, CrashSigns, Drivers, Profile};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unread {
    Executable,
    Other,
}

impl Profile for Unread {
    fn name(&self) -> &'static str {
        match self {
            Self::Executable => "an executable",
            Self::Other => "another language",
        }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            drivers: if *self == Self::Other { Drivers::Unsupported } else { Drivers::Needless },
            own_tests: false,
            suites: None,
            own_linter: None,
            starts_slowly: false,
            has_raw_memory: false,
            takes_flags: false,
        }
    }

    fn calling(&'static self) -> Option<&'static dyn crate::calls::Calling> {
        None
    }

    fn explain_crash(&self, _: &str, _: &str) -> Option<&'static str> {
        None
    }

    fn crash_signs(&self) -> CrashSigns {
        CrashSigns::default()
    }
}

#[cfg(feature = "cli")]
mod tools {
    use std::sync::Arc;

    use super::Unread;
    use crate::error::Result;
    use crate::judge::source::Construct;
    use crate::judge::source::facts::Facts;
    use crate::judge::source::syntax::Syntax;
    use crate::lab::Lab;
    use crate::language::c::Dialect;
    use crate::language::interface::*;
    use crate::runner::{
        Built, Job, Machine, SuiteJob, SuiteRuns, Testers, Toolchain, Unbuilt, native, other,
    };
    use crate::submission::{Scanned, Source, Submission};

    /// Whether `user` mentions the stem of `file`, as `require("./cards")` and `use Cards;` do. The
    /// stem `main` does not count, since many programs have that word for a function of their own.
    fn refers_to(user: &Scanned, file: &Scanned) -> bool {
        let stem = crate::text::file_stem(&file.path);
        let is_word = stem.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_named =
            if is_word { user.mentions.contains(stem) } else { user.text.contains(stem) };
        user.path != file.path && !stem.eq_ignore_ascii_case("main") && is_named
    }

    impl Finding for Unread {
        fn lexing(&self) -> Lexing {
            Lexing { skipped: &[], strings_span_lines: false }
        }

        fn uses_headers(&self) -> bool {
            false
        }

        fn manifest(&self) -> Option<&'static str> {
            None
        }

        /// A file that another names, and that does not name that one, is taken for its helper.
        fn could_start(&self, file: &Scanned, all: &[Scanned]) -> bool {
            !all.iter().any(|user| {
                user.language == file.language && refers_to(user, file) && !refers_to(file, user)
            })
        }

        fn needs(&self, user: &Scanned, other: &Scanned, files: &[&Scanned], _: bool) -> bool {
            other.path.starts_with(files[0].folder()) && refers_to(user, other)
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

    impl Reading for Unread {
        fn grammar(&self) -> Option<tree_sitter::Language> {
            None
        }

        fn read_facts(&self, _: &Syntax, _: &mut Facts) {}

        fn naming(&self) -> Naming {
            Naming::default()
        }

        fn node_kinds(&self) -> crate::language::NodeKinds {
            Default::default()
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

    impl Building for Unread {
        fn find_toolchain(&self) -> Option<Toolchain> {
            None
        }

        fn installer(&self) -> Installer {
            Dialect::C.installer()
        }

        fn uses_c_compiler(&self) -> bool {
            *self == Self::Executable
        }

        fn canary(&self, _: &Source) -> &'static [(&'static str, &'static str)] {
            &[]
        }

        fn build(&self, job: Job) -> Result<Result<Built, Unbuilt>> {
            match self {
                Self::Executable => native::build_executable(job),
                Self::Other => other::build(job),
            }
        }

        fn explain_mistake(&self, _: &Unbuilt, _: &Source) -> Option<String> {
            None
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

    impl Authoring for Unread {
        fn packages(&self, lab: &Lab) -> Packages {
            if *self == Self::Other { Packages::default() } else { Dialect::C.packages(lab) }
        }

        fn blank(&self) -> Blank {
            Blank {
                extension: ".sh",
                stem: "main",
                program: match self {
                    Self::Executable => {
                        "#!/bin/sh\necho 'The program is not written yet.' >&2\nexit 1\n"
                    }
                    Self::Other => "",
                },
                class: "",
                main_marker: None,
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
