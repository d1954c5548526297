//! Java: one warm compiler for all, and for each submission one warm JVM or, the plain way, a new
//! JVM for each run.
//!
//! The classes in `labcheck/` are compiled on first use and cached. A student's classes are
//! patched to call them in place of the library's clock, generators and `System.exit`.

mod checkstyle;
mod class_file;
mod compiler;
mod fast;
mod host;
mod jdk;
mod junit;
mod library;
mod patch;
mod runtime;
mod service;
mod sources;
mod spares;
mod suite;
mod suite_jars;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub use checkstyle::Checkstyles;
pub use compiler::Compilers;
pub use jdk::find_jdk;
pub use junit::Junit;
pub use library::{Jars, Library};

pub use sources::in_package;
pub use spares::Spares;

use self::class_file::ClassFile;
use self::host::{Host, Warm};
use self::runtime::Runtime;
use self::sources::{Compiled, Javac};
use self::spares::{Order, Ordered, Spare};
use super::build::{Built, Job, Purpose, Unbuilt};
use super::sandbox::{Command, Confinement, Sandbox};
use crate::error::{Error, Result};
use crate::lab::Limits;
use crate::language::java::{needs_java_25, package_of};
use crate::result::Way;
use crate::submission::Scanned;
use crate::text;

/// Within the build's folder.
const CLASSES: &str = "labcheck-classes";
const LIBRARIES: &str = "labcheck-libraries";
const STARTUP_SECONDS: f64 = 0.5;

/// Identity hashes are otherwise a source of randomness that no seed decides, and a crash that has
/// happened often loses its message and its line.
const REPEATABLE_OPTIONS: [&str; 3] =
    ["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2", "-XX:-OmitStackTraceInFastThrow"];

/// A run may load its classes anew, so a class made to speed up reflection would never pay its way.
const REFLECTION_OPTIONS: [&str; 2] =
    ["-Dsun.reflect.inflationThreshold=2147483647", "-Djdk.reflect.useNativeAccessorOnly=true"];

pub fn build(mut job: Job) -> Result<Result<Built, Unbuilt>> {
    let runtime = Runtime::of(job.machine)?;
    let spare = order_spare(&job, &runtime);
    let (Compiled { main, classes }, jars) = match compile(&job, &runtime)? {
        Ok(_) if job.purpose == Purpose::Warnings => return job.done_without_program(),
        Ok(compiled) => compiled,
        // Only warnings count here. An error was found by the build for marking, which may have let
        // it stand because a suite's tests could still run.
        Err(unbuilt)
            if job.purpose == Purpose::Warnings && unbuilt.printed.contains("warning: ") =>
        {
            return Ok(Err(explained(unbuilt, &job, &runtime)));
        }
        Err(_) if job.purpose == Purpose::Warnings => return job.done_without_program(),
        Err(unbuilt) => {
            let unbuilt = explained(unbuilt, &job, &runtime);
            let Some(used) = suite::testable(&job, &unbuilt)? else { return Ok(Err(unbuilt)) };
            job.used = used;
            return job.done_without_program();
        }
    };
    let parsed = classes.iter().map(|class| ClassFile::parse(&class.bytes).ok_or_else(unreadable));
    let mut parsed: Vec<ClassFile> = parsed.collect::<Result<_>>()?;
    let sources: Vec<&str> = classes.iter().map(|class| class.source.as_str()).collect();
    job.used = used_files(&job, &main, &sources, &parsed);
    if !job.exercise.needs_program() {
        return job.done_without_program();
    }
    let of_main = || classes.iter().zip(&parsed).filter(|(class, _)| class.source == main);
    let starts = of_main().filter(|(_, file)| file.has_main(runtime.feature >= 25));
    let named_as_file = |name: &&String| name.rsplit('.').next() == Some(text::file_stem(&main));
    let Some(main_class) = starts.map(|(class, _)| &class.name).rev().max_by_key(named_as_file)
    else {
        let message = format!(
            "{main} has no `public static void main(String[] args)`, so there is nothing to run."
        );
        return Ok(Err(match of_main().any(|(_, file)| file.has_main(true)) {
            true => needs_later(Unbuilt::default(), "Java 25, for its `main`", &runtime),
            false => Unbuilt::because(message),
        }));
    };
    job.libraries.extend(jars.iter().filter_map(|jar| Some(jar.file_name()?.to_str()?.into())));
    let is_listed = jars.is_empty() && fast::is_right_for(&parsed);
    patch::pin(&mut parsed).ok_or_else(unreadable)?;

    let limits = job.exercise.spec.limits;
    let spare = spare.filter(|_| is_listed).and_then(Ordered::take);
    let spare = spare.map(|Spare { host, sandbox, folder }| {
        job.move_to(folder);
        (host, sandbox)
    });
    let files = parsed.iter().map(|file| (format!("{}.class", file.name()), file.bytes().into()));
    job.write_all(CLASSES, &files.collect::<Vec<_>>())?;
    if !is_listed {
        job.write_all(CLASSES, &resources(&job))?;
    }
    let (mut stage, host) = match spare {
        Some((host, sandbox)) => (job.stage_in(sandbox), host),
        None => {
            let stage = job.stage(&runtime.readable, with_jvm(limits))?;
            let host = host(&runtime, limits, &stage.sandbox);
            (stage, host)
        }
    };
    stage.announces_start = true;
    let class_path = [vec![runtime.jar.clone(), job.folder().join(CLASSES)], jars].concat();
    let options = options(limits, &stage.sandbox, !is_listed);
    let plain = runtime.plain(options, &class_path, "Plain").args([main_class]);
    let fast = is_listed.then(|| Warm::new(host, parsed, main_class).ok_or_else(unreadable));
    let fast = fast.transpose()?.map(|warm| Box::new(warm) as _);
    job.done(stage, fast, Command { startup_seconds: STARTUP_SECONDS, ..plain })
}

/// Orders a host for the fast way. It starts while the program compiles, unless a spare one has
/// been started already.
fn order_spare<'a>(job: &Job<'a>, runtime: &Runtime) -> Option<Ordered<'a>> {
    let (machine, limits) = (job.machine, job.exercise.spec.limits);
    let will_run = job.purpose == Purpose::Marking && job.exercise.needs_program();
    (will_run && job.way == Way::Fast && !machine.plain && !job.is_the_labs).then(|| {
        let policy = job.policy(&runtime.readable, with_jvm(limits));
        let order =
            Order { confinement: machine.confinement, policy, limits, runtime: runtime.clone() };
        machine.spares.order(&order, machine.expects_more)
    })
}

fn host(runtime: &Runtime, limits: Limits, sandbox: &Sandbox) -> Host {
    Host::new(runtime.java(options(limits, sandbox, false), "Host"))
}

/// `may_wait` is for a program that may have threads, or wait in ways that the pins do not see.
fn options(limits: Limits, sandbox: &Sandbox, may_wait: bool) -> Vec<String> {
    let options = [
        format!("-Xmx{}m", limits.memory_mb),
        format!("-Djava.io.tmpdir={}", sandbox.scratch.inside().display()),
        format!("-Dlabcheck.output={}", limits.output_bytes()),
        format!("-Dlabcheck.mayWait={may_wait}"),
        format!("-Dlabcheck.supervised={}", sandbox.confinement >= Confinement::Landlock),
    ];
    options
        .into_iter()
        .chain(REPEATABLE_OPTIONS.into_iter().chain(REFLECTION_OPTIONS).map(String::from))
        .collect()
}

/// Also gives the jars that were handed in, if it compiles only with them.
fn compile(job: &Job, runtime: &Runtime) -> Result<Result<(Compiled, Vec<PathBuf>), Unbuilt>> {
    let (source, unshared) = (job.source, Compilers::default());
    let compilers = if job.way == Way::Fast { &job.machine.compilers } else { &unshared };
    let javac = Javac { job, runtime, compilers, jars: &[] };
    let mut compiled = javac.compile(&source.files)?;
    // A class that is loaded by its name is mentioned only in a string.
    let loads =
        source.files.iter().any(|(_, it)| it.contains("forName") || it.contains("loadClass"));
    let needs_all =
        if compiled.is_ok() { loads && !source.others.is_empty() } else { job.way != Way::Fast };
    if needs_all {
        compiled = javac.compile_all()?.or(compiled);
    }
    let Err(unbuilt) = compiled else { return Ok(compiled.map(|it| (it, Vec::new()))) };
    let mut jars = source.all();
    jars.retain(|(path, _)| path.ends_with(".jar") && job.way != Way::Fast);
    if jars.is_empty() {
        return Ok(Err(unbuilt));
    }
    job.write_all(LIBRARIES, &jars)?;
    let jars: Vec<PathBuf> =
        jars.iter().map(|(path, _)| job.folder().join(LIBRARIES).join(path)).collect();
    let compiled = Javac { jars: &jars, ..javac }.compile_all()?;
    Ok(compiled.map(|compiled| (compiled, jars)).or(Err(unbuilt)))
}

/// A program for a later Java than this machine has is not one that does not compile.
fn explained(unbuilt: Unbuilt, job: &Job, runtime: &Runtime) -> Unbuilt {
    let mut files = job.source.files.iter().map(|(path, text)| Scanned::new(path, text.as_bytes()));
    if runtime.feature < 25 && files.any(|file| needs_java_25(&file)) {
        needs_later(unbuilt, "Java 25", runtime)
    } else if unbuilt.asks_person {
        needs_later(unbuilt, "a later Java", runtime)
    } else {
        let mut paths = job.source.files.iter().map(|(path, _)| path);
        let file = paths.find(|path| unbuilt.printed.starts_with(&format!("{path}:"))).cloned();
        Unbuilt { file, ..unbuilt }
    }
}

fn needs_later(unbuilt: Unbuilt, java: &str, runtime: &Runtime) -> Unbuilt {
    let message = format!("This needs {java}, and labcheck has Java {} here.", runtime.feature);
    Unbuilt { message, asks_person: true, ..unbuilt }
}

/// The files that the program seemed to use and that compiled, with any others that its classes
/// name. `sources` has the file of each class.
fn used_files(
    job: &Job,
    main: &str,
    sources: &[&str],
    classes: &[ClassFile],
) -> Vec<(String, String)> {
    let seen = job.source.files.iter().map(|(path, _)| path.as_str());
    let mut used: Vec<&str> = seen.chain([main]).filter(|path| sources.contains(path)).collect();
    let of = |source: &str| -> Vec<&ClassFile> {
        classes
            .iter()
            .zip(sources)
            .filter(|(_, of)| **of == source)
            .map(|(class, _)| class)
            .collect()
    };
    for next in 0.. {
        let Some(user) = used.get(next).filter(|_| !job.source.others.is_empty()) else { break };
        let named: HashSet<String> = of(user)
            .into_iter()
            .flat_map(ClassFile::texts)
            .map(|it| it.replace('.', "/"))
            .collect();
        for (class, source) in classes.iter().zip(sources) {
            used.extend(
                Some(source).filter(|it| named.contains(class.name()) && !used.contains(it)),
            );
        }
    }
    let all = job.source.files.iter().chain(&job.source.others);
    all.filter(|(path, _)| path == job.source.main() || used.contains(&&**path)).cloned().collect()
}

/// The data, at each place where `getResource` could look for it.
fn resources(job: &Job) -> Vec<(String, Arc<[u8]>)> {
    let package = package_of(&job.source.files[0].1).replace('.', "/");
    let places = |(path, bytes): (String, Arc<[u8]>)| {
        let inside = path.rsplit_once("resources/").map_or(&*path, |(_, inside)| inside);
        [inside.to_string(), format!("./{package}/{path}"), path.clone()]
            .map(|it| (it, bytes.clone()))
    };
    let labs = job.exercise.data.iter().map(|(name, bytes)| (name.clone(), bytes[..].into()));
    labs.chain(job.source.data()).flat_map(places).collect()
}

fn unreadable() -> Error {
    Error::Internal("javac wrote a class file that labcheck cannot read".into())
}

/// The lab's limits are for the program. The JVM needs room and threads of its own.
fn with_jvm(limits: Limits) -> Limits {
    Limits { memory_mb: limits.memory_mb + 384, processes: limits.processes + 24, ..limits }
}
