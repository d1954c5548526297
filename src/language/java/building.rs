//! Java's toolchain. `runner::java` builds and runs.

use super::Java;
use crate::error::Result;
use crate::language::{Building, Installer, OwnTester};
use crate::runner::{
    Built, Job, Library, Machine, SuiteJob, SuiteRuns, Testers, Toolchain, Unbuilt, java,
};
use crate::submission::Source;

impl Building for Java {
    fn find_toolchain(&self) -> Option<Toolchain> {
        java::find_jdk()
    }

    fn installer(&self) -> Installer {
        Installer {
            tool: "A JDK (javac)",
            debian: "default-jdk",
            homebrew: "openjdk",
            winget: "EclipseAdoptium.Temurin.21.JDK",
        }
    }

    fn uses_c_compiler(&self) -> bool {
        false
    }

    fn canary(&self, _: &Source) -> &'static [(&'static str, &'static str)] {
        // javac runs in memory, and its own failures are already reported as the machine's.
        &[]
    }

    fn build(&self, job: Job) -> Result<Result<Built, Unbuilt>> {
        java::build(job)
    }

    fn explain_mistake(&self, unbuilt: &Unbuilt, _: &Source) -> Option<String> {
        super::mistakes::explain(unbuilt.code.as_ref()?).map(String::from)
    }

    fn may_plot(&self, _: &Source) -> bool {
        false
    }

    fn test_library(&self, machine: &Machine) -> Option<(&'static str, String)> {
        Some(("junit", machine.library(Library::Junit).ok()?.version.clone()))
    }

    fn run_suite(&self, testers: &mut Testers, job: SuiteJob) -> Result<SuiteRuns> {
        testers.junit.run_suite(job)
    }

    fn own_tester(&self) -> Option<&dyn OwnTester> {
        Some(self)
    }
}
