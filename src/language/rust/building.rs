//! Rust's toolchain. `runner::native` builds and runs.

use super::Rust;
use crate::error::Result;
use crate::language::{Building, Installer, OwnTester};
use crate::runner::{
    Built, Job, Machine, SuiteJob, SuiteRuns, Testers, Toolchain, Unbuilt, native,
};
use crate::submission::Source;

impl Building for Rust {
    fn find_toolchain(&self) -> Option<Toolchain> {
        native::find_rustc()
    }

    fn installer(&self) -> Installer {
        Installer {
            tool: "Rust (rustc and cargo)",
            debian: "cargo",
            homebrew: "rust",
            winget: "Rustlang.Rustup",
        }
    }

    fn uses_c_compiler(&self) -> bool {
        true
    }

    fn canary(&self, source: &Source) -> &'static [(&'static str, &'static str)] {
        match source.beside("Cargo.toml") {
            None => &[("main.rs", "fn main() {}")],
            Some(_) => &[("src/main.rs", "fn main() {}"), ("Cargo.toml", "[package]")],
        }
    }

    fn build(&self, job: Job) -> Result<Result<Built, Unbuilt>> {
        native::build_rust(job)
    }

    fn explain_mistake(&self, unbuilt: &Unbuilt, source: &Source) -> Option<String> {
        super::mistakes::explain(&unbuilt.printed, source).map(String::from)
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
        Some(self)
    }
}
