//! A language's toolchain, its build and its tests. The processes are started in `runner`.

use crate::error::Result;
use crate::judge::unit_test::Tried;
use crate::lab::{Exercise, OwnTests};
use crate::runner::{Built, Job, Machine, SuiteJob, SuiteRuns, Testers, Toolchain, Unbuilt};
use crate::submission::{Source, Submission};

pub trait Building {
    fn find_toolchain(&self) -> Option<Toolchain>;

    fn installer(&self) -> Installer;

    /// Whether the C compiler links its programs, or builds their pins.
    fn uses_c_compiler(&self) -> bool;

    /// The files of a correct program that needs the same tools as `source`. If it does not build
    /// either, the machine is at fault. Empty if a failure of the tools cannot be mistaken for the
    /// student's.
    fn canary(&self, source: &Source) -> &'static [(&'static str, &'static str)];

    /// Builds the program, with the lab's driver if it has one.
    fn build(&self, job: Job) -> Result<Result<Built, Unbuilt>>;

    /// A sentence for a beginner on the first error. It never goes by the compiler's words, which
    /// change with its version and its language.
    fn explain_mistake(&self, unbuilt: &Unbuilt, source: &Source) -> Option<String>;

    /// Whether the program could draw plots, which are then kept for a person to look at.
    fn may_plot(&self, source: &Source) -> bool;

    /// The key and the version of the installed library that runs its tests.
    fn test_library(&self, machine: &Machine) -> Option<(&'static str, String)>;

    fn own_tester(&self) -> Option<&dyn OwnTester>;

    /// Runs a course's test file. It is not reached where `Abilities::suites` is `None`, since a
    /// lab with such a file is refused.
    fn run_suite(&self, testers: &mut Testers, job: SuiteJob) -> Result<SuiteRuns>;
}

/// A toolchain's name in a sentence, and its package on each system.
pub struct Installer {
    pub tool: &'static str,
    pub debian: &'static str,
    pub homebrew: &'static str,
    pub winget: &'static str,
}

/// Finds and runs the tests that a student wrote.
pub trait OwnTester {
    fn find(
        &self,
        submission: &Submission,
        source: &Source,
        exercise: &Exercise,
        spec: &OwnTests,
    ) -> TestFiles;

    /// What is written above each test.
    fn test_marker(&self) -> &'static str;

    /// Runs them on the student's class, and on the lab's `versions`, of which the first is correct.
    fn run_student_tests(
        &self,
        testers: &mut Testers,
        source: &Source,
        exercise: &Exercise,
        tests: &[(String, String)],
        versions: &[String],
    ) -> Result<Result<Tried, Unbuilt>>;
}

pub struct TestFiles {
    pub files: Vec<(String, String)>,
    /// The first file holds only tests, and is no part of the program.
    pub has_own_file: bool,
    /// What the student is told if there turns out to be no test to run.
    pub if_no_tests: String,
    /// What the student is told, if the tests do not have the name that the lab asks for.
    pub misnamed: Option<String>,
    /// What the student is told, if they test a library's class in place of their own.
    pub wrong_class: Option<String>,
}
