//! Builds Rust: with rustc alone where that is enough, and otherwise as a Cargo project.

use std::path::PathBuf;

use super::cargo;
use crate::error::Result;
use crate::language::Language;
use crate::runner::build::{Job, Unbuilt};
use crate::runner::sandbox::Command;
use crate::text;

pub fn build(job: &Job) -> Result<Result<PathBuf, Unbuilt>> {
    let rustc = job.machine.toolchain(Language::Rust)?;
    let mut tools = vec![rustc];
    if cfg!(unix) {
        tools.push(job.machine.toolchain(Language::C)?);
    }
    let readable: Vec<PathBuf> = tools.iter().flat_map(|tool| tool.readable.clone()).collect();
    let path = super::search_path(&tools);
    job.write_source()?;
    let main = add_driver(job)?;
    match cargo::Project::of(job, &main) {
        Err(unbuilt) => return Ok(Err(unbuilt)),
        Ok(Some(project)) => return project.build(job, &path, readable),
        Ok(None) => {}
    }
    let name = format!("labcheck-program{}", std::env::consts::EXE_SUFFIX);
    let compile = |edition: &str| {
        let command = Command::new(&rustc.program).env("PATH", &path);
        let command =
            command.args(["--edition", edition, "--crate-name", "program", "--cap-lints", "allow"]);
        job.compile(command.args(["-o", &name, "--", &main]), &readable)
    };
    // A lone file does not say which edition it is in.
    let compiled = match compile("2021")? {
        Err(unbuilt) => compile("2024")?.or(Err(unbuilt)),
        compiled => compiled,
    };
    Ok(compiled.map(|()| job.folder().join(name)))
}

/// Puts the lab's driver beside the student's module, if there is one, and gives the main file.
fn add_driver(job: &Job) -> Result<String> {
    let main = job.source.main_to_build();
    let Some(driver) = job.exercise.spec.driver.get(&Language::Rust) else {
        return Ok(main.into());
    };
    let beside = |name: &str| format!("{}{}", text::folder_of(main), text::file_name(name));
    // The driver knows the module by the name that was asked for.
    if let Some(asked) = job.exercise.spec.program.files.iter().find(|name| name.ends_with(".rs")) {
        job.write(&beside(asked), &job.source.files[0].1)?;
    }
    for name in [&driver.main].into_iter().chain(&driver.support).chain(&driver.helpers) {
        job.write(&beside(name), job.exercise.text(name))?;
    }
    Ok(beside(&driver.main))
}
