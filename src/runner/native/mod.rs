//! C, C++, Rust and ready-made executables: each run is a process of its own.

mod c;
mod cargo;
mod rust;
mod rust_tests;

use std::path::PathBuf;

use super::build::{Built, Job, Unbuilt};
use super::machine::Machine;
use super::sandbox::Command;
use super::stage::Cold;
use super::{scratch, toolchain};
use crate::error::{Doing, Result};
use crate::language::Language;

const PINS: &str = include_str!("pins.c");

pub fn build(job: Job) -> Result<Result<Built, Unbuilt>> {
    let program = match job.source.language {
        Language::C | Language::Cpp => return c::build(job),
        Language::Rust => match rust::build(&job)? {
            Ok(program) => program,
            Err(unbuilt) => return Ok(Err(unbuilt)),
        },
        _ => {
            job.write_source()?;
            job.folder().join(job.source.main_to_build())
        }
    };
    let program = runnable(&job, program)?;
    job.done(program)
}

fn runnable(job: &Job, program: PathBuf) -> Result<Cold> {
    let (mut command, mut readable) = (command(job, program), Vec::new());
    // Without the pins a program still runs, and is reported as one that cannot be replayed.
    if cfg!(target_os = "linux") && job.machine.toolchain(Language::C).is_ok() {
        let library = pins(job.machine, "pins.so", &["-shared", "-DPRELOADED", "-ldl"])?;
        command = command.env("LD_PRELOAD", library.to_string_lossy());
        readable.push(library);
    }
    let stage = job.stage(&readable, job.exercise.spec.limits)?;
    Ok(Cold { stage, command })
}

fn command(job: &Job, program: PathBuf) -> Command {
    scratch::open_up(&program);
    let command = Command::new(program);
    // Flushing each line is slow, so it is done only where a prompt could be waiting.
    if job.exercise.has_input() { command.env("LABCHECK_TYPED", "1") } else { command }
}

/// `pins.c`, compiled with these flags.
fn pins(machine: &Machine, name: &str, flags: &[&str]) -> Result<PathBuf> {
    let compiler = machine.toolchain(Language::C)?;
    let folder = machine.cache.folder("pins", &[PINS, name, &compiler.version], |folder| {
        std::fs::write(folder.join("pins.c"), PINS).doing("write pins.c")?;
        let mut command = std::process::Command::new(&compiler.program);
        command.current_dir(folder).args(["-O2", "-fPIC", "-o", name, "pins.c"]).args(flags);
        toolchain::run_trusted(&mut command).map(drop)
    })?;
    Ok(folder.join(name))
}

/// The search path for a compiler, which starts its own assembler and linker.
pub fn search_path(compilers: &[&toolchain::Toolchain]) -> String {
    let own = compilers.iter().filter_map(|compiler| compiler.program.parent()).map(PathBuf::from);
    let inherited =
        std::env::var_os("PATH").filter(|_| cfg!(windows)).unwrap_or("/usr/bin:/bin".into());
    let joined = std::env::join_paths(own.chain(std::env::split_paths(&inherited)));
    joined.unwrap_or_default().to_string_lossy().into_owned()
}
