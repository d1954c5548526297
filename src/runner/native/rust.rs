//! Builds Rust: with rustc alone where that is enough, and otherwise as a Cargo project.

use std::path::PathBuf;

use super::cargo;
use crate::error::Result;
use crate::language::Language;
use crate::runner::build::{Job, Purpose, Unbuilt};
use crate::runner::machine::Machine;
use crate::runner::sandbox::Command;
use crate::text;

/// The compiler, with what it and its linker need.
pub struct Rustc {
    program: PathBuf,
    path: String,
    readable: Vec<PathBuf>,
}

impl Rustc {
    pub fn of(machine: &Machine) -> Result<Rustc> {
        let mut tools = vec![machine.toolchain(Language::Rust)?];
        if cfg!(unix) {
            tools.push(machine.toolchain(Language::C)?);
        }
        let readable = tools.iter().flat_map(|tool| tool.readable.clone()).collect();
        Ok(Rustc { program: tools[0].program.clone(), path: super::search_path(&tools), readable })
    }

    pub fn compile(
        &self,
        job: &Job,
        edition: &str,
        options: &[&str],
        main: &str,
    ) -> Result<Result<PathBuf, Unbuilt>> {
        let name = format!("labcheck-program{}", std::env::consts::EXE_SUFFIX);
        let command = Command::new(&self.program).env("PATH", &self.path).args(options.to_vec());
        let has_edition = job.flags().iter().any(|flag| flag.starts_with("--edition"));
        let command = command.args(["--edition", edition].into_iter().filter(|_| !has_edition));
        let command = command.args(["--crate-name", "program"]).args(job.flags());
        let command = command.args(
            match job.purpose {
                // Where nothing calls them, every function is unused.
                Purpose::Warnings if !job.exercise.needs_program() => {
                    &["--emit=mir", "--crate-type=lib", "-A", "dead_code"]
                }
                Purpose::Warnings => &["--emit=mir"][..],
                _ => &["--cap-lints", "allow"],
            }
            .to_vec(),
        );
        let compiled = job.compile(command.args(["-o", &name, "--", main]), &self.readable)?;
        Ok(compiled.map(|_| job.folder().join(name)))
    }
}

pub fn build(job: &Job) -> Result<Result<PathBuf, Unbuilt>> {
    let rustc = Rustc::of(job.machine)?;
    job.write_source()?;
    let main = add_driver(job)?;
    match cargo::Project::of(job, &main) {
        Err(unbuilt) => return Ok(Err(unbuilt)),
        Ok(Some(project)) => return project.build(job, &rustc.path, rustc.readable),
        Ok(None) => {}
    }
    // A lone file does not say which edition it is in.
    Ok(match rustc.compile(job, "2021", &[], &main)? {
        Err(unbuilt) => rustc.compile(job, "2024", &[], &main)?.or(Err(unbuilt)),
        compiled => compiled,
    })
}

/// Puts the lab's driver beside the student's module, if there is one, and gives the main file.
fn add_driver(job: &Job) -> Result<String> {
    let main = job.source.main_to_build();
    let Some(driver) = job.exercise.spec.driver.get(&Language::Rust) else {
        return Ok(main.into());
    };
    let beside = |name: &str| format!("{}{}", text::folder_of(main), text::file_name(name));
    // The driver knows the module by the name that was asked for.
    if let Some(asked) = job.exercise.spec.program.example_name(|name| name.ends_with(".rs")) {
        job.write(&beside(&asked), &job.source.files[0].1)?;
    }
    for name in [&driver.main].into_iter().chain(&driver.support).chain(&driver.helpers) {
        job.write(&beside(name), job.exercise.text(name))?;
    }
    Ok(beside(&driver.main))
}
