//! Builds C and C++ with the pins linked in, and turns a crash's addresses into source lines.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use regex_lite::Regex;

use crate::error::Result;
use crate::judge::transcript::Ending;
use crate::language::Language;
use crate::runner::build::{BUILD_LIMITS, Built, Job, Unbuilt};
use crate::runner::sandbox::{Command, Confinement, Policy, Sandbox};
use crate::runner::stage::Cold;
use crate::text;

const FRAMES: &str = "\nlabcheck-frames: ";

pub fn build(job: Job) -> Result<Result<Built, Unbuilt>> {
    let compiler = job.machine.toolchain(job.source.language)?;
    job.write_source()?;
    let name = format!("labcheck-program{}", std::env::consts::EXE_SUFFIX);
    // Unoptimised, as students build, so that a slip such as a missing return acts as it did for them.
    let mut command = Command::new(&compiler.program).args(["-O0", "-g1", "-w", "-o", &name]);
    command = command.env("PATH", super::search_path(&[compiler]));
    let units = job.source.units().map(|path| format!("./{path}"));
    let headers = job.source.files.iter().map(|(path, _)| text::folder_of(path));
    command =
        command.args(headers.collect::<BTreeSet<_>>().iter().map(|folder| format!("-I./{folder}")));
    // A file named `Main.C` is C to its author, and C++ to the compiler.
    let dialect = if job.source.language == Language::C { "c" } else { "c++" };
    command = command.args(["-x", dialect]).args(units).args(["-x", "none"]);
    let mentions = |pattern: &str| {
        let pattern = Regex::new(pattern).expect("a valid pattern");
        job.source.files.iter().any(|(_, text)| pattern.is_match(text))
    };
    // A static program starts a third sooner. Wrapping would also catch a call from one of the
    // student's files to another, and older C libraries lose threads when they are linked so.
    let may_be_static =
        cfg!(target_os = "linux") && job.source.units().count() == 1 && !mentions("thread|future");
    let mut compiled = compile(&job, command.clone(), may_be_static)?;
    // Not every system has the static libraries.
    if may_be_static && compiled.as_ref().is_err_and(|unbuilt| unbuilt.printed.contains("ld: ")) {
        compiled = compile(&job, command, false)?;
    }
    if let Err(unbuilt) = compiled {
        return Ok(Err(unbuilt));
    }

    let program = job.folder().join(name);
    let mut command = super::command(&job, program.clone());
    if !mentions(r"\b(v?fork|kill|getppid)\s*\(") {
        command = command.env("LABCHECK_PIN_PID", "1");
    }
    // Its exit status is whatever was left in a register.
    let has_status = !mentions(r"\bvoid\s+main\s*\(");
    let lines = Lines { program, confinement: job.machine.confinement, known: RefCell::default() };
    let mut stage = job.stage(&compiler.readable, job.exercise.spec.limits)?;
    stage.amend = Some(Box::new(move |ending, errors| {
        if !has_status && matches!(ending, Ending::Status(_)) {
            *ending = Ending::Normal;
        }
        if let Some(at) = errors.rfind(FRAMES) {
            let places = lines.of(&errors.split_off(at)[FRAMES.len()..]);
            errors.push_str(&places);
        }
    }));
    job.done(Cold { stage, command })
}

/// Adds the pins and the libraries to the command, and runs it.
fn compile(job: &Job, mut command: Command, is_static: bool) -> Result<Result<(), Unbuilt>> {
    let mut readable = job.machine.toolchain(job.source.language)?.readable.clone();
    if cfg!(unix) {
        let pins = match is_static {
            true => super::pins(job.machine, "wrapped.o", &["-c", "-DWRAPPED"])?,
            false => super::pins(job.machine, "pins.o", &["-c"])?,
        };
        command = command.path(&pins).args(["-pthread", "-ldl"]);
        readable.push(pins);
    }
    if is_static {
        let pinned = super::PINS.split(" PIN(").filter_map(|rest| Some(rest.split_once(")(")?.0));
        let pinned = pinned.filter(|name| !name.contains(' '));
        command = command.args(["-static"]).args(pinned.map(|name| format!("-Wl,--wrap={name}")));
    }
    if cfg!(target_os = "linux") {
        // Fixed addresses can be looked up in the file as they are.
        command = command.args(["-no-pie"]);
    }
    command = command.args(["-lm"]);
    let compiled = job.compile(command.clone(), &readable)?;
    if compiled.is_err() && job.source.language == Language::Cpp {
        return Ok(job.compile(command.args(["-std=gnu++20"]), &readable)?.or(compiled));
    }
    Ok(compiled)
}

struct Lines {
    program: PathBuf,
    confinement: Confinement,
    known: RefCell<HashMap<Vec<String>, String>>,
}

impl Lines {
    /// A line such as `  at main.c:12` for each frame, or nothing without addr2line.
    fn of(&self, frames: &str) -> String {
        // Libraries are loaded high up, and somewhere else each time.
        let in_program = |frame: &&str| frame.starts_with("0x") && frame.len() <= 10;
        let frames =
            frames.split_whitespace().filter(in_program).take(16).map(String::from).collect();
        let mut known = self.known.borrow_mut();
        known
            .entry(frames)
            .or_insert_with_key(|frames| self.look_up(frames).unwrap_or_default())
            .clone()
    }

    fn look_up(&self, frames: &[String]) -> Option<String> {
        let command = Command::new(which::which("addr2line").ok()?).args(["-s", "-e"]);
        let policy = Policy {
            readable: vec![self.program.clone()],
            limits: BUILD_LIMITS,
            ..Policy::default()
        };
        let run = Sandbox::new(self.confinement, policy)
            .ok()?
            .run(command.path(&self.program).args(frames))
            .ok()?;
        let places = run.screen();
        let places = places.lines().filter(|place| !place.contains('?'));
        Some(
            places
                .map(|place| format!("  at {}\n", place.split(" (").next().unwrap_or(place)))
                .collect(),
        )
    }
}
