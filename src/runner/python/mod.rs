//! Python: a fork of one started interpreter for each run, or the plain way, a new interpreter.

mod interpreter;
mod packages;
mod suite;

use std::path::{Path, PathBuf};

pub use interpreter::find_interpreter;
pub use packages::{may_plot, packages_of};
pub use suite::{find_pytest, pytest_version, run_suite};

use super::build::{Built, Job, Unbuilt};
use super::machine::Machine;
use super::sandbox::{Command, Confinement};
use super::stage::OwnCopy;
use super::toolchain::{Toolchain, run_trusted};
use crate::error::{Doing, Result};
use crate::language::Language;
use crate::submission::Source;

const FILES: [(&str, &str); 12] = [
    ("labcheck_mistakes.py", include_str!("labcheck_mistakes.py")),
    ("labcheck_notebook.py", include_str!("labcheck_notebook.py")),
    ("labcheck_packages.py", include_str!("labcheck_packages.py")),
    ("labcheck_plots.py", include_str!("labcheck_plots.py")),
    ("labcheck_commands.py", include_str!("labcheck_commands.py")),
    ("labcheck_top_level.py", include_str!("labcheck_top_level.py")),
    ("labcheck_modules.py", include_str!("labcheck_modules.py")),
    ("suite.py", include_str!("suite.py")),
    ("host.py", include_str!("host.py")),
    ("labcheck_pins.py", include_str!("labcheck_pins.py")),
    ("scan.py", include_str!("scan.py")),
    ("sitecustomize.py", include_str!("sitecustomize.py")),
];
const STARTUP_SECONDS: f64 = 0.1;

/// The interpreter, with labcheck's own modules.
struct Installed<'a> {
    python: &'a Toolchain,
    interpreter: Command,
    folder: PathBuf,
    readable: Vec<PathBuf>,
}

fn installed<'a>(machine: &'a Machine, source: &Source) -> Result<Installed<'a>> {
    let python = machine.toolchain(Language::Python)?;
    // In a folder of its own, so that a student's `random.py` cannot take the library's place.
    let key: Vec<&str> = FILES.iter().map(|(_, text)| *text).chain([&*python.version]).collect();
    let folder = machine.cache.folder("python", &key, |folder| install(python, folder))?;
    let interpreter = Command::new(&python.program).args(["-B", "-X", "utf8"]);
    let interpreter = match &python.user_packages {
        Some(base) => interpreter.env("PYTHONUSERBASE", base.to_string_lossy()),
        None => interpreter.args(["-s"]),
    };
    let (interpreter, more) =
        packages::prepare(machine, python, source, interpreter.env("PYTHONHASHSEED", "0"))?;
    let readable = [&python.readable[..], &more, std::slice::from_ref(&folder)].concat();
    Ok(Installed { python, interpreter, folder, readable })
}

pub fn build(job: Job) -> Result<Result<Built, Unbuilt>> {
    let Installed { python, interpreter, folder, readable } = installed(job.machine, job.source)?;
    job.write_source()?;
    let main = job.source.main_to_build();
    let scan = interpreter.clone().path(&folder.join("scan.py")).args([main]);
    let words = match job.compile(scan, &readable)? {
        Ok(words) => words,
        Err(unbuilt) => return Ok(Err(with_code(unbuilt))),
    };
    let needs = |word: &str| words.lines().any(|line| line == word);
    for module in words.lines().filter_map(|line| line.strip_prefix("lacks ")) {
        packages::require(module, python, job.exercise)?;
    }
    if !job.exercise.needs_program() {
        return job.done_without_program();
    }

    let mut stage = job.stage(&readable, job.exercise.spec.limits)?;
    let own_file = format!("  File \"{}", folder.display());
    stage.rewrite_errors = Some(Box::new(move |errors, _| drop_frames(errors, &own_file)));
    stage.announces_start = true;
    if needs("processes") && !can_have_processes(job.machine.confinement, &python.version) {
        stage.doubt =
            Some("It uses `multiprocessing`, which cannot work confined on this machine.".into());
    }
    let host = interpreter.clone().path(&folder.join("host.py")).path(&job.folder().join(main));
    let fast = if needs("plain") { None } else { warm::starter(&stage.sandbox, host) };
    let mut plain = interpreter.env("PYTHONPATH", folder.to_string_lossy());
    if needs("may-wait") {
        plain = plain.env("LABCHECK_MAY_WAIT", "1");
    }
    let interpreter = Command { startup_seconds: plain.startup_seconds + STARTUP_SECONDS, ..plain };
    let main = job.source.main().into();
    job.done(stage, fast, OwnCopy { interpreter, main })
}

/// Takes the code that `scan.py` gives a syntax error out of what it printed.
fn with_code(unbuilt: Unbuilt) -> Unbuilt {
    match unbuilt.printed.strip_prefix("mistake ").and_then(|rest| rest.split_once('\n')) {
        Some((code, printed)) => {
            Unbuilt { code: Some(code.trim().into()), printed: printed.into(), ..unbuilt }
        }
        None => unbuilt,
    }
}

fn install(python: &Toolchain, folder: &Path) -> Result<()> {
    for (name, text) in FILES {
        std::fs::write(folder.join(name), text).doing("write to the cache")?;
    }
    let mut compile = std::process::Command::new(&python.program);
    run_trusted(compile.args(["-I", "-m", "compileall", "-q"]).arg(folder)).map(drop)
}

/// `multiprocessing` needs a `/dev/shm` of its own, and from Python 3.14 a socket too.
fn can_have_processes(confinement: Confinement, version: &str) -> bool {
    let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    confinement < Confinement::Landlock
        || (confinement == Confinement::Namespaces && minor < Some(14))
}

/// Takes labcheck's own calls out of a traceback.
fn drop_frames(errors: &mut String, start: &str) {
    if errors.contains(start) {
        let mut ours = false;
        let theirs = errors.split_inclusive('\n').filter(|line| {
            ours = line.starts_with(start) || (ours && line.starts_with("    "));
            !ours
        });
        *errors = theirs.collect();
    }
}

#[cfg(target_os = "linux")]
mod warm {
    use std::sync::Arc;

    use crate::error::Result;
    use crate::judge::exchange::{Launch, Session};
    use crate::runner::linux::{ForkServer, Supervisor};
    use crate::runner::sandbox::{Backend, Command, Sandbox};
    use crate::runner::stage::{Starter, for_trial};

    struct Warm {
        supervisor: Arc<Supervisor>,
        command: Command,
        server: Option<ForkServer>,
    }

    /// A fork server needs a supervisor.
    pub fn starter(sandbox: &Sandbox, host: Command) -> Option<Box<dyn Starter>> {
        let Backend::Supervised(supervisor) = &sandbox.backend else { return None };
        let command = sandbox.complete(Command { host: true, ..host });
        Some(Box::new(Warm { supervisor: supervisor.clone(), command, server: None }))
    }

    impl Starter for Warm {
        fn start(
            &mut self,
            _: &Sandbox,
            launch: &Launch,
            _: &str,
        ) -> Result<Box<dyn Session + '_>> {
            let server = match self.server.take().filter(ForkServer::is_alive) {
                Some(server) => server,
                None => ForkServer::start(&self.supervisor, &self.command)?,
            };
            let request = for_trial(Command::default().args(launch.args), launch.trial);
            Ok(Box::new(self.server.insert(server).fork(&request)?))
        }

        fn stop(&mut self) {
            self.server = None;
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod warm {
    use crate::runner::sandbox::{Command, Sandbox};
    use crate::runner::stage::Starter;

    pub fn starter(_: &Sandbox, _: Command) -> Option<Box<dyn Starter>> {
        None
    }
}
