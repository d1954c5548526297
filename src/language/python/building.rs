//! Python's toolchain. `runner::python` builds and runs.

use super::Python;
use crate::error::Result;
use crate::language::{Building, Installer, Language, OwnTester};
use crate::runner::{
    Built, Job, Machine, SuiteJob, SuiteRuns, Testers, Toolchain, Unbuilt, python,
};
use crate::submission::Source;

impl Building for Python {
    fn find_toolchain(&self) -> Option<Toolchain> {
        ["python3", "python", "py"].into_iter().find_map(python::find_interpreter)
    }

    fn installer(&self) -> Installer {
        Installer {
            tool: "Python 3",
            debian: "python3",
            homebrew: "python",
            winget: "Python.Python.3.13",
        }
    }

    fn uses_c_compiler(&self) -> bool {
        false
    }

    fn canary(&self, _: &Source) -> &'static [(&'static str, &'static str)] {
        &[("main.py", "pass\n")]
    }

    fn build(&self, job: Job) -> Result<Result<Built, Unbuilt>> {
        python::build(job)
    }

    fn explain_mistake(&self, unbuilt: &Unbuilt, _: &Source) -> Option<String> {
        super::mistakes::MISTAKES.on(unbuilt.code.as_ref()?).map(String::from)
    }

    fn may_plot(&self, source: &Source) -> bool {
        python::may_plot(source)
    }

    fn test_library(&self, machine: &Machine) -> Option<(&'static str, String)> {
        Some(("pytest", python::pytest_version(machine.toolchain(Language::Python).ok()?)?))
    }

    fn run_suite(&self, testers: &mut Testers, job: SuiteJob) -> Result<SuiteRuns> {
        python::run_suite(testers.machine, job)
    }

    fn own_tester(&self) -> Option<&dyn OwnTester> {
        None
    }
}
