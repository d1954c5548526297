//! Links C and C++ with the pins: statically for the fast way, since such a program starts a third
//! sooner, and as its student would for the plain way.

use std::path::{Path, PathBuf};

use super::PINS;
use super::frames::Lines;
use super::symbols::Symbols;
use super::units::{self, Objects};
use crate::error::{Error, Result};
use crate::judge::exchange::{Launch, Session};
use crate::result::Way;
use crate::runner::build::{BuildSandbox, Built, Job, Purpose, Unbuilt};
use crate::runner::sandbox::{Command, Sandbox};
use crate::runner::stage::Starter;

/// A program that calls one of these needs its real process id, and not only a seed.
const NEED_REAL_PID: [&str; 5] = ["fork", "vfork", "kill", "getppid", "sigqueue"];
/// A static link takes longer, and pays for itself only over more runs than this.
const FEW_RUNS: usize = 40;
pub const ZERO_VARIABLES_FLAG: &str = "-ftrivial-auto-var-init=zero";

/// Most programs are never run the plain way, so that one is linked when it is first needed.
struct Plain {
    link: Option<(BuildSandbox, Command)>,
    run: Command,
}

impl Starter for Plain {
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        folder: &str,
    ) -> Result<Box<dyn Session + '_>> {
        if let Some((mut build_sandbox, command)) = self.link.take() {
            let failed =
                |why: Unbuilt| Error::Machine(format!("the linker failed:\n{}", why.printed));
            build_sandbox.run(command)?.map_err(failed)?;
        }
        self.run.start(sandbox, launch, folder)
    }
}

pub fn build(mut job: Job) -> Result<Result<Built, Unbuilt>> {
    let compiler = job.machine.toolchain(job.source.language)?;
    let helper = |name, flags: &[&str]| super::helper(job.machine, PINS, name, flags);
    let pins = Vec::from_iter(cfg!(unix).then(|| helper("pins.o", &["-c"])).transpose()?);
    let may_be_fast = cfg!(target_os = "linux") && !job.machine.plain && !has_few_runs(&job);
    let wrapped = may_be_fast.then(|| helper("wrapped.o", &["-c", "-DWRAPPED"])).transpose()?;
    let readable = compiler.readable.iter().chain(&pins).chain(&wrapped).cloned();
    let mut build_sandbox = job.build_sandbox(&readable.collect::<Vec<_>>());
    job.write_source()?;
    if job.purpose == Purpose::Warnings {
        return match units::warn(&job, &mut build_sandbox)? {
            Ok(()) => job.done_without_program(),
            Err(unbuilt) => Ok(Err(unbuilt)),
        };
    }
    let zeroed =
        job.machine.can_fill_variables(job.source.language)?.then(|| ZERO_VARIABLES_FLAG.into());
    let mut objects = match units::compile(&job, &mut build_sandbox, Vec::from_iter(zeroed))? {
        Ok(objects) => objects,
        Err(unbuilt) => return Ok(Err(unbuilt)),
    };
    let [fast, plain] = ["labcheck-fast", "labcheck-program"]
        .map(|name| job.folder().join(format!("{name}{}", std::env::consts::EXE_SUFFIX)));
    let mut is_fast = false;
    if let Some(wrapped) = wrapped
        && let Some(options) = static_options(&objects.symbols, &wrapped)?
    {
        // Not every system has the static libraries.
        is_fast =
            build_sandbox.run(link(&job, &objects, &[wrapped], &fast)?.args(options))?.is_ok();
    }
    if !is_fast {
        let mut linked = build_sandbox.run(link(&job, &objects, &pins, &plain)?)?;
        if linked.is_err() && !std::mem::take(&mut objects.uncalled).is_empty() {
            linked = build_sandbox.run(link(&job, &objects, &pins, &plain)?)?;
        }
        if let Err(unbuilt) = linked {
            let code = objects.symbols.link_error(&unbuilt.printed).map(String::from);
            return Ok(Err(objects.blame(Unbuilt { code, ..unbuilt })));
        }
    }
    build_sandbox.close();
    let all = job.source.files.iter().chain(&job.source.others);
    job.used = all.filter(|(path, _)| objects.paths.contains(path)).cloned().collect();
    job.notes.extend(objects.note());

    let link_plain = link(&job, &objects, &pins, &plain)?;
    let starter = Plain {
        link: is_fast.then_some((build_sandbox, link_plain)),
        run: run(&job, &objects, &plain, Way::Plain),
    };
    let fast_starter = is_fast.then(|| Box::new(run(&job, &objects, &fast, Way::Fast)) as _);
    let mut stage = job.stage(&compiler.readable, job.exercise.spec.limits)?;
    let lines = [fast, plain].map(|program| Lines::new(program, job.machine.confinement));
    stage.rewrite_errors = Some(Box::new(move |errors, way| {
        lines[usize::from(way != Way::Fast)].replace_frames(errors)
    }));
    job.done(stage, fast_starter, starter)
}

/// An exercise with no cases, such as one of calls, has many runs.
fn has_few_runs(job: &Job) -> bool {
    let (spec, cases) = (&job.exercise.spec, job.exercise.cases.len());
    spec.generate.is_none() && spec.referee.is_none() && (1..=FEW_RUNS).contains(&cases)
}

pub fn link(job: &Job, objects: &Objects, helpers: &[PathBuf], program: &Path) -> Result<Command> {
    // `-fno-lto` saves loading the linker's plugin. A lab's own `-flto` comes later, and wins.
    let command = units::compiler(job)?.args(["-fno-lto", "-o"]).path(program);
    let command = command.args(objects.names.iter().chain(&objects.uncalled));
    let command = helpers.iter().fold(command, |command, helper| command.path(helper));
    let command = command.args(["-pthread", "-ldl"].into_iter().filter(|_| !helpers.is_empty()));
    // Fixed addresses can be looked up in the file as they are.
    let command = command.args(cfg!(target_os = "linux").then_some("-no-pie"));
    Ok(command.args(job.flags()).args(["-w", "-lm"]))
}

pub fn run(job: &Job, objects: &Objects, program: &Path, way: Way) -> Command {
    let command = super::command(job, program.into(), way);
    let keeps_id = NEED_REAL_PID.iter().any(|call| objects.symbols.needed.contains(*call));
    if keeps_id { command } else { command.env("LABCHECK_PIN_PID", "1") }
}

/// `None` unless the fast way is known to be right for the program.
fn static_options(program: &Symbols, wrapped: &Path) -> Result<Option<Vec<String>>> {
    let pins = Symbols::read(wrapped)?;
    let pinned: Vec<&str> =
        pins.defined.iter().filter_map(|it| it.strip_prefix("__wrap_")).collect();
    // Wrapping would also catch a call to the student's own `sleep`.
    let is_right =
        program.suit_the_fast_way() && !pinned.iter().any(|it| program.defined.contains(*it));
    let wraps = pinned.iter().map(|name| format!("-Wl,--wrap={name}"));
    Ok(is_right.then(|| wraps.chain(["-static".into()]).collect()))
}
