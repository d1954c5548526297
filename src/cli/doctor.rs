//! `labcheck doctor`: what this machine can build and confine.

use std::process::ExitCode;

use super::options::MachineArgs;
use super::output::print;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::runner::{Library, python};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    machine: MachineArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let machine = args.machine.machine()?;
    let mut report = format!("labcheck {}\n\nLanguages\n", env!("CARGO_PKG_VERSION"));
    for language in Language::ALL.into_iter().filter(|language| language.has_source()) {
        report += &row(
            &language.to_string(),
            machine.toolchain(language).map(|toolchain| toolchain.version.clone()),
        )?;
    }
    if let Ok(can_fill) = machine.can_fill_variables(Language::C) {
        report += "\nMemory in C and C++\n";
        report += &row("Sanitizers", machine.sanitizers(Language::C))?;
        let zeros = if can_fill {
            "are zero"
        } else {
            "may hold anything; GCC 12 or Clang 16 makes them zero"
        };
        report += &row("Variables", Ok(format!("those with no value {zeros}")))?;
    }
    report += "\nTools for tests and style checks\n";
    for library in Library::ALL {
        let found = machine.library(library);
        let found = found.map(|jars| format!("{}, from {}", jars.version, jars.paths[0].display()));
        report += &row(library.name(), found)?;
    }
    report += &row("pytest", python::find_pytest(&machine))?;
    report += &format!("\nConfinement: {}\n", machine.confinement.name());
    report
        .extend(machine.enforced().iter().map(|mechanism| format!("  enforced    {mechanism}\n")));
    report.extend(
        machine.confinement_failures.iter().map(|shortfall| format!("  not here    {shortfall}\n")),
    );
    if !machine.confined() {
        report += "  Programs are not confined: they can use the network and reach files outside their \
                   folder.\n  `check` works all the same, and `grade` will ask for --unconfined.\n";
    }
    print(&report).map(|()| ExitCode::SUCCESS)
}

fn row(name: &str, version: Result<String>) -> Result<String> {
    match version {
        Ok(version) => Ok(format!("  {name:<12}{version}\n")),
        Err(Error::MissingTool { install, .. }) => {
            Ok(format!("  {name:<12}missing; install it with: {install}\n"))
        }
        Err(error) => Err(error),
    }
}
