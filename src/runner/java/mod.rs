//! Java: one warm compiler for all, and one warm JVM for each submission.
//!
//! The classes in `labcheck/` are compiled on first use and cached. A student's classes are
//! patched to call them in place of the library's clock, generators and `System.exit`.

mod checkstyle;
mod class_file;
mod compiler;
mod host;
mod junit;
mod library;
mod patch;
mod runtime;
mod service;

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub use checkstyle::Checkstyles;
pub use compiler::Compilers;
pub use junit::Junit;
pub use library::{Jars, Library};
use regex_lite::Regex;

use self::class_file::ClassFile;
use self::compiler::Class;
use self::runtime::Runtime;
use super::build::{Built, Job, Unbuilt};
use super::sandbox::Command;
use super::stage::Cold;
use crate::error::{Error, Result};
use crate::lab::Limits;
use crate::language::Language;
use crate::submission::java_package;
use crate::text;

/// Identity hashes are otherwise a source of randomness that no seed decides, and a crash that has
/// happened often loses its message and its line.
const REPEATABLE: [&str; 3] =
    ["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2", "-XX:-OmitStackTraceInFastThrow"];

pub fn build(job: Job) -> Result<Result<Built, Unbuilt>> {
    let runtime = Runtime::of(job.machine)?;
    let (main_file, classes) = match compile(&job, &runtime, &[], &[])? {
        Ok(compiled) => compiled,
        Err(unbuilt) => return Ok(Err(unbuilt)),
    };
    let parsed = classes.iter().map(|class| ClassFile::parse(&class.bytes).ok_or_else(unreadable));
    let mut parsed: Vec<ClassFile> = parsed.collect::<Result<_>>()?;

    let starts = |(class, file): &(&Class, &ClassFile)| {
        class.source == main_file && file.has_main(runtime.feature >= 25)
    };
    let mains = classes.iter().zip(&parsed).filter(starts).map(|(class, _)| &class.name);
    let named_as_file =
        |name: &&String| name.rsplit('.').next() == Some(text::file_stem(&main_file));
    let Some(main) = mains.rev().max_by_key(named_as_file) else {
        let message = format!(
            "{main_file} has no `public static void main(String[] args)`, so there is nothing to run."
        );
        return Ok(Err(Unbuilt::because(message)));
    };
    let cold = job.machine.cold || parsed.iter().any(patch::needs_own_jvm);
    patch::pin(&mut parsed).ok_or_else(unreadable)?;
    let lines = classes
        .iter()
        .zip(&parsed)
        .map(|(class, file)| format!("{} {}\n", class.name, STANDARD.encode(file.bytes())));
    let class_list = job.write("classes", lines.collect::<String>())?;

    let limits = job.exercise.spec.limits;
    let stage = job.stage(&runtime.readable, with_jvm(limits))?;
    let scratch = stage.sandbox.scratch.inside().display();
    let options = [
        format!("-Xmx{}m", limits.memory_mb),
        format!("-Dlabcheck.output={}", limits.output_bytes()),
        format!("-Djava.io.tmpdir={scratch}"),
    ];
    let options = options.into_iter().chain(REPEATABLE.map(String::from));
    let command = runtime.java(options, "Host").path(&class_list).args([main]);
    if cold {
        return job.done(Cold { stage, command: command.args(["once"]) });
    }
    job.done(host::Warm::new(stage, Command { host: true, ..command }))
}

fn unreadable() -> Error {
    Error::Internal("javac wrote a class file that labcheck cannot read".into())
}

/// The lab's limits are for the program. The JVM needs room and threads of its own.
fn with_jvm(limits: Limits) -> Limits {
    Limits { memory_mb: limits.memory_mb + 384, processes: limits.processes + 24, ..limits }
}

/// Gives the name of the file to start, and the classes, with those of `tests`.
fn compile(
    job: &Job,
    runtime: &Runtime,
    jars: &[PathBuf],
    tests: &[(String, String)],
) -> Result<Result<(String, Vec<Class>), Unbuilt>> {
    let compile = |files: &[(String, String)]| {
        job.machine.compilers.compile(job.machine, runtime, jars, &[files, tests].concat())
    };
    let (main, main_text) = &job.source.files[0];
    let Some(driver) = job.exercise.spec.driver.get(&Language::Java) else {
        return Ok(compile(&job.source.files)?.map(|classes| (main.clone(), classes)));
    };
    let package = java_package(main_text);
    let supplied = [&driver.main].into_iter().chain(&driver.support).chain(&driver.helpers);
    let supplied = supplied
        .map(|name| (text::file_name(name).into(), in_package(&job.exercise.text(name), &package)));
    let mut files: Vec<(String, String)> =
        job.source.files.iter().cloned().chain(supplied).collect();
    let mut compiled = compile(&files)?;

    // An interface holds no behaviour, so a student who added a method to theirs may keep it.
    let interfaces = job.source.beside.iter().map(|(name, bytes)| (name, text::decode(bytes)));
    let interfaces: Vec<_> = interfaces
        .filter(|(name, text)| text.contains(&format!("interface {}", text::file_stem(name))))
        .collect();
    if compiled.is_err() && !interfaces.is_empty() {
        for (name, own) in interfaces {
            files
                .iter_mut()
                .filter(|file| file.0 == *name)
                .for_each(|file| file.1 = in_package(&own, &package));
        }
        compiled = compile(&files)?.or(compiled);
    }
    Ok(compiled.map(|classes| (text::file_name(&driver.main).into(), classes)))
}

/// The lab's files follow the student's package, so that a wrong one costs only its own check.
fn in_package(text: &str, package: &str) -> String {
    let declaration =
        if package.is_empty() { String::new() } else { format!("package {package};") };
    let written = Regex::new(r"(?m)^[ \t]*package\s+[\w.]+\s*;").expect("a valid pattern");
    format!("{declaration}{}", written.replace(text, ""))
}
