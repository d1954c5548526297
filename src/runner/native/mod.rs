//! C, C++, Rust and ready-made executables: each run is a process of its own.

mod c;
mod cargo;
mod compilers;
mod frames;
mod rust;
mod rust_tests;
mod sanitized;
mod script;
mod symbols;
mod units;
mod windows;

use std::path::PathBuf;

pub use c::build as build_c;
pub use compilers::{can_fill_variables, find_compiler, find_rustc};
pub use sanitized::{Controls, Sanitized, Setting, build as build_sanitized, find_sanitizers};
pub use script::interpreter_stamp;

use super::build::{Built, Job, Purpose, Unbuilt};
use super::machine::Machine;
use super::sandbox::Command;
use super::stage::{OwnCopy, Stage};
use super::{scratch, toolchain};
use crate::error::{Doing, Result};
use crate::language::Language;
use crate::result::Way;

const PINS: &str = concat!(include_str!("pins.c"), include_str!("waits.c"));

pub fn build_rust(job: Job) -> Result<Result<Built, Unbuilt>> {
    match rust::build(&job)? {
        Ok(_) if job.purpose == Purpose::Warnings => job.done_without_program(),
        Ok(program) => ready(job, program, None),
        Err(unbuilt) => Ok(Err(unbuilt)),
    }
}

/// A program that is already built, or a script.
pub fn build_executable(job: Job) -> Result<Result<Built, Unbuilt>> {
    let main = job.source.main_to_build();
    job.write_source()?;
    let interpreter = script::interpreter_command(job.source.beside(main).unwrap_or_default())?;
    let program = job.folder().join(main);
    ready(job, program, interpreter)
}

fn ready(
    job: Job,
    program: PathBuf,
    interpreter: Option<Command>,
) -> Result<Result<Built, Unbuilt>> {
    let (stage, fast) = preloaded(&job, program)?;
    let plain = fast.clone().env("LABCHECK_TYPED", "1");
    let Some(Command { program, args, .. }) = interpreter else {
        return job.done(stage, Some(Box::new(fast)), plain);
    };
    let (interpreter, main) = (Command { program, args, ..plain }, job.source.main().into());
    job.done(stage, Some(Box::new(fast)), OwnCopy { interpreter, main })
}

/// For a program that labcheck cannot link the pins into.
fn preloaded(job: &Job, program: PathBuf) -> Result<(Stage, Command)> {
    let (mut command, mut readable) = (command(job, program, Way::Fast), Vec::new());
    // Without the pins a program still runs, and is reported as one that cannot be replayed.
    if cfg!(target_os = "linux") && job.machine.toolchain(Language::C).is_ok() {
        let library = helper(job.machine, PINS, "pins.so", &["-shared", "-DPRELOADED", "-ldl"])?;
        command = command.env("LD_PRELOAD", library.to_string_lossy());
        readable.push(library);
    }
    Ok((job.stage(&readable, job.exercise.spec.limits)?, command))
}

fn command(job: &Job, program: PathBuf, way: Way) -> Command {
    scratch::give_owner_access(&program);
    // A ready-made program may choose what it does by its name.
    let name = job.source.language.has_source().then(|| job.exercise.command_name());
    let command = Command { name, ..Command::new(program) };
    // Flushing each line is slow, so the fast way does it only where a prompt could be waiting.
    let flushes = way != Way::Fast || job.exercise.has_input();
    if flushes { command.env("LABCHECK_TYPED", "1") } else { command }
}

/// C of labcheck's own, compiled with these flags into a file of this name.
fn helper(machine: &Machine, source: &str, name: &str, flags: &[&str]) -> Result<PathBuf> {
    let compiler = machine.toolchain(Language::C)?;
    let folder = machine.cache.folder("pins", &[source, name, &compiler.version], |folder| {
        std::fs::write(folder.join("helper.c"), source).doing("write to the cache")?;
        let mut command = std::process::Command::new(&compiler.program);
        command.current_dir(folder).args(["-O2", "-fPIC", "-o", name, "helper.c"]).args(flags);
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
