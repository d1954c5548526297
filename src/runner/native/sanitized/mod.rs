//! The second build of C and C++, with the sanitizers and `watch.c` in it. No output of it is marked.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::frames::Lines;
use super::{PINS, units};
use crate::error::{Error, Result};
use crate::judge::exchange::{Launch, Program, Session};
use crate::judge::memory::Place;
use crate::lab::{Exercise, Limits};
use crate::language::Language;
use crate::result::Way;
use crate::runner::build::{Job, Purpose, Unbuilt};
use crate::runner::machine::Machine;
use crate::runner::sandbox::{Command, Sandbox};
use crate::runner::stage::Starter;
use crate::runner::toolchain::ask;
use crate::submission::Source;

const HEADER: &str = "labcheck-watch.h";
/// After a bad index the run ends. After bad arithmetic it goes on, since that costs no point.
const SANITIZERS: [&str; 2] = [
    "-fsanitize=address,bounds,return,signed-integer-overflow,integer-divide-by-zero,shift,float-cast-overflow",
    "-fno-sanitize-recover=bounds",
];
const COMPILE_OPTIONS: [&str; 7] = [
    "-O0",
    "-fno-omit-frame-pointer",
    "-fsanitize-coverage=trace-pc,trace-cmp",
    "-U_FORTIFY_SOURCE",
    "-D_GLIBCXX_ASSERTIONS",
    "-include",
    HEADER,
];
const LINK_OPTIONS: &str = "-Wl,--wrap=main,--wrap=malloc,--wrap=realloc,--wrap=_Znwm,--wrap=_Znam,\
    --wrap=fopen,--wrap=fclose";
/// Deleting an object through its base class, with no virtual destructor, is no bad access.
const ASAN_OPTIONS: &str = "detect_leaks=0:symbolize=0:print_legend=0:handle_abort=1:\
    detect_stack_use_after_return=1:allocator_may_return_null=1:detect_odr_violation=0:\
    new_delete_type_mismatch=0:quarantine_size_mb=64";
const UBSAN_OPTIONS: &str = "symbolize=0:abort_on_error=1";
/// A sanitized run gets the lab's limits on time and memory, multiplied by these.
const TIME_FACTOR: f64 = 15.0;
const MEMORY_FACTOR: u32 = 4;

/// What `watch.c` is told before a run.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// The unset variables and allocators with numbers up to this start full of rubbish.
    pub fill_up_to: u64,
    /// The run is cut off after this many branches and comparisons.
    pub budget: u64,
}

/// Sets up a sanitized program's runs and reads their addresses, while a bench has the program.
pub struct Controls {
    setting: Arc<Mutex<Setting>>,
    lines: Lines,
}

impl Controls {
    pub fn set(&self, setting: Setting) {
        *self.setting.lock().unwrap_or_else(PoisonError::into_inner) = setting;
    }

    /// The file's name and the line of each address that is in the program's source.
    pub fn places(&self, addresses: &[u64]) -> Vec<Place> {
        self.lines.of(addresses)
    }
}

pub struct Sanitized {
    pub program: Box<dyn Program>,
    pub controls: Controls,
}

struct Controlled(Command, Arc<Mutex<Setting>>);

impl Starter for Controlled {
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        folder: &str,
    ) -> Result<Box<dyn Session + '_>> {
        let Setting { fill_up_to, budget } = *self.1.lock().unwrap_or_else(PoisonError::into_inner);
        // The values always have the same length, so that the stack has the same address in every
        // run.
        let command = self.0.clone().env("LABCHECK_FILL_UP_TO", format!("{fill_up_to:016x}"));
        let command = command.env("LABCHECK_BUDGET", format!("{budget:016x}"));
        crate::runner::stage::start_in(sandbox, command, launch, folder)
    }
}

/// Says where the sanitizers are, or else how to install them. It asks the compiler, and builds
/// nothing.
pub fn find_sanitizers(machine: &Machine, language: Language) -> Result<String> {
    let compiler = machine.toolchain(language)?;
    let found = |option: &&str| {
        let path = PathBuf::from(ask(&compiler.program, &[option])?.trim());
        (path.is_absolute() && path.exists()).then_some(path)
    };
    let options: &[&str] = match compiler.version.contains("clang") {
        true => &["-print-runtime-dir"],
        false => &["-print-file-name=libasan.so", "-print-file-name=libubsan.so"],
    };
    let paths: Option<Vec<PathBuf>> = options.iter().map(found).collect();
    match paths.filter(|_| cfg!(target_os = "linux") && which::which("addr2line").is_ok()) {
        Some(paths) => Ok(format!("from {}", paths[0].display())),
        None => Err(missing(&compiler.version)),
    }
}

fn missing(compiler: &str) -> Error {
    let packages = match compiler.contains("clang") {
        true => "libclang-rt-dev binutils",
        false => "gcc libasan8 libubsan1 binutils",
    };
    let system = if cfg!(target_os = "linux") { "" } else { ", on Linux" };
    let install = format!("sudo apt install {packages}{system}");
    Error::MissingTool { tool: "AddressSanitizer, with its tools,".into(), install }
}

/// The inner error is for a program that builds only without the sanitizers.
pub fn build(
    machine: &Machine,
    source: &Source,
    exercise: &Exercise,
) -> Result<Result<Sanitized, Unbuilt>> {
    machine.sanitizers(source.language)?;
    let source = &*source.with_support(exercise);
    // AddressSanitizer watches global arrays only under `-fno-common`. A program whose header
    // defines a variable links only under `-fcommon`.
    let unbuilt = match attempt(Job::new(machine, source, exercise)?, "-fno-common")? {
        Err(unbuilt) if unbuilt.printed.contains("multiple definition") => {
            return attempt(Job::new(machine, source, exercise)?, "-fcommon");
        }
        Err(unbuilt) => unbuilt,
        built => return Ok(built),
    };
    let known = crate::runner::canary::source(source, exercise)?;
    match attempt(Job::new(machine, &known, exercise)?, "-fno-common")? {
        Ok(_) => Ok(Err(unbuilt)),
        Err(_) => Err(missing(&machine.toolchain(source.language)?.version)),
    }
}

fn attempt(mut job: Job, common: &str) -> Result<Result<Sanitized, Unbuilt>> {
    (job.purpose, job.way) = (Purpose::Diagnosis, Way::Plain);
    let (machine, language) = (job.machine, job.source.language);
    let compiler = machine.toolchain(language)?;
    let keeps_frames = ["-c", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"];
    let helpers = [
        super::helper(machine, PINS, "sanitized-pins.o", &["-c", "-DSANITIZED"])?,
        super::helper(machine, include_str!("watch.c"), "watch.o", &keeps_frames)?,
    ];
    let mut build_sandbox = job.build_sandbox(&[&compiler.readable[..], &helpers].concat());
    job.write_source()?;
    job.write(HEADER, include_str!("watch.h"))?;
    // `watch.c` knows the members that a constructor has left alone by the compiler's pattern.
    let fill = if language == Language::Cpp { "pattern" } else { "zero" };
    let fill =
        machine.can_fill_variables(language)?.then(|| format!("-ftrivial-auto-var-init={fill}"));
    let options = SANITIZERS.into_iter().chain(COMPILE_OPTIONS).chain([common]).map(String::from);
    let objects = match units::compile(&job, &mut build_sandbox, options.chain(fill).collect())? {
        Ok(objects) => objects,
        Err(unbuilt) => return Ok(Err(unbuilt)),
    };
    let program = job.folder().join("labcheck-program");
    let link = super::c::link(&job, &objects, &helpers, &program)?;
    if let Err(unbuilt) = build_sandbox.run(link.args(SANITIZERS).args([LINK_OPTIONS]))? {
        return Ok(Err(unbuilt));
    }
    build_sandbox.close();

    let own = job.exercise.spec.limits;
    let limits = Limits {
        cpu_seconds: own.cpu_seconds * TIME_FACTOR,
        wall_seconds: Some(own.wall_time().as_secs_f64() + own.cpu_seconds * TIME_FACTOR),
        memory_mb: own.memory_mb * MEMORY_FACTOR + 256,
        stack_mb: Some(own.stack_mb() * MEMORY_FACTOR),
        ..own
    };
    let mut stage = job.stage(&compiler.readable, limits)?;
    stage.announces_start = true;
    let command = super::c::run(&job, &objects, &program, Way::Plain);
    let command = command.env("ASAN_OPTIONS", ASAN_OPTIONS).env("UBSAN_OPTIONS", UBSAN_OPTIONS);
    let frees_all = job.exercise.spec.check.iter().any(|check| check.free_all);
    let command = command.env("LABCHECK_FREE_ALL", u8::from(frees_all).to_string());
    let controls =
        Controls { setting: Arc::default(), lines: Lines::new(program, machine.confinement) };
    let built = job.done(stage, None, Controlled(command, controls.setting.clone()))?;
    Ok(built.map(|built| Sanitized { program: built.program, controls }))
}
