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
use crate::runner::build::{Built, Job, Unbuilt, Workshop};
use crate::runner::sandbox::{Command, Sandbox};
use crate::runner::stage::Starter;

/// A program that calls one of these needs its real process id, and not only a seed.
const NEED_REAL_ID: [&str; 5] = ["fork", "vfork", "kill", "getppid", "sigqueue"];

/// Most programs are never run the plain way, so that one is linked when it is first needed.
struct Plain {
    link: Option<(Workshop, Command)>,
    run: Command,
}

impl Starter for Plain {
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        folder: &str,
    ) -> Result<Box<dyn Session + '_>> {
        if let Some((mut workshop, command)) = self.link.take() {
            let failed =
                |why: Unbuilt| Error::Machine(format!("the linker failed:\n{}", why.printed));
            workshop.run(command)?.map_err(failed)?;
        }
        self.run.start(sandbox, launch, folder)
    }
}

pub fn build(mut job: Job) -> Result<Result<Built, Unbuilt>> {
    let compiler = job.machine.toolchain(job.source.language)?;
    let helper = |name, flags: &[&str]| super::helper(job.machine, PINS, name, flags);
    let pins = cfg!(unix).then(|| helper("pins.o", &["-c"])).transpose()?;
    let wrapped = cfg!(target_os = "linux").then(|| helper("wrapped.o", &["-c", "-DWRAPPED"]));
    let wrapped = wrapped.transpose()?;
    let readable = compiler.readable.iter().chain(&pins).chain(&wrapped).cloned();
    let mut workshop = job.workshop(&readable.collect::<Vec<_>>());
    job.write_source()?;
    let command = Command::new(&compiler.program).env("PATH", super::search_path(&[compiler]));
    let mut objects = match units::compile(&job, &mut workshop, &command)? {
        Ok(objects) => objects,
        Err(unbuilt) => return Ok(Err(unbuilt)),
    };

    let [fast, plain] = ["labcheck-fast", "labcheck-program"]
        .map(|name| job.folder().join(format!("{name}{}", std::env::consts::EXE_SUFFIX)));
    let mut is_fast = false;
    if let Some(wrapped) = wrapped.filter(|_| !job.machine.plain)
        && let Some(options) = static_options(&objects.symbols, &wrapped)?
    {
        // Not every system has the static libraries.
        is_fast =
            workshop.run(link(&command, &objects, Some(&wrapped), &fast).args(options))?.is_ok();
    }
    let link_plain = |objects: &Objects| link(&command, objects, pins.as_ref(), &plain);
    if !is_fast {
        let mut linked = workshop.run(link_plain(&objects))?;
        if linked.is_err() && !std::mem::take(&mut objects.uncalled).is_empty() {
            linked = workshop.run(link_plain(&objects))?;
        }
        if let Err(unbuilt) = linked {
            return Ok(Err(objects.broken.unwrap_or(unbuilt)));
        }
    }
    workshop.close();

    let all = job.source.files.iter().chain(&job.source.others);
    job.used = all.filter(|(path, _)| objects.paths.contains(path)).cloned().collect();
    let keeps_id = NEED_REAL_ID.iter().any(|call| objects.symbols.needed.contains(*call));
    let run = |program: &PathBuf, way| {
        let command = super::command(&job, program.clone(), way);
        if keeps_id { command } else { command.env("LABCHECK_PIN_PID", "1") }
    };
    let starter = Plain {
        link: is_fast.then(|| (workshop, link_plain(&objects))),
        run: run(&plain, Way::Plain),
    };
    let fast_starter = is_fast.then(|| Box::new(run(&fast, Way::Fast)) as _);
    let mut stage = job.stage(&compiler.readable, job.exercise.spec.limits)?;
    let lines = [fast, plain].map(|program| Lines::new(program, job.machine.confinement));
    stage.amend = Some(Box::new(move |errors, way| {
        lines[usize::from(way != Way::Fast)].replace_frames(errors)
    }));
    job.done(stage, fast_starter, starter)
}

fn link(compiler: &Command, objects: &Objects, pins: Option<&PathBuf>, program: &Path) -> Command {
    let mut command = compiler.clone().args(["-o"]).path(program);
    command = command.args(objects.names.iter().chain(&objects.uncalled));
    if let Some(pins) = pins {
        command = command.path(pins).args(["-pthread", "-ldl"]);
    }
    // Fixed addresses can be looked up in the file as they are.
    command.args(cfg!(target_os = "linux").then_some("-no-pie")).args(["-lm"])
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
