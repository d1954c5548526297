//! Python: a fork of one started interpreter for each run, or else a new interpreter.

use super::build::{Built, Job, Unbuilt};
use super::sandbox::Command;
use super::stage::Cold;
use crate::error::{Doing, Result};
use crate::language::Language;

const HOST: &str = include_str!("host.py");

pub fn build(job: Job) -> Result<Result<Built, Unbuilt>> {
    let python = job.machine.toolchain(Language::Python)?;
    // In a folder of its own, so that a student's `random.py` cannot take the library's place.
    let folder = job.machine.cache.folder("python", &[HOST], |folder| {
        std::fs::write(folder.join("host.py"), HOST).doing("write to the cache")
    })?;
    let host = |mode: &str| {
        let command = Command::new(&python.program).args(["-s", "-B", "-X", "utf8"]);
        command.env("PYTHONHASHSEED", "0").path(&folder.join("host.py")).args([mode])
    };
    let readable = [&python.readable[..], std::slice::from_ref(&folder)].concat();
    job.write_source()?;
    if let Err(unbuilt) = job.compile(host("check").args(job.source.units()), &readable)? {
        return Ok(Err(unbuilt));
    }

    let main = job.folder().join(job.source.main_to_build());
    let mut stage = job.stage(&readable, job.exercise.spec.limits)?;
    let host_file = format!("  File \"{}", folder.display());
    stage.amend = Some(Box::new(move |_, errors| drop_frames(errors, &host_file)));
    #[cfg(target_os = "linux")]
    if let super::sandbox::Backend::Supervised(supervisor) = &stage.sandbox.backend
        && !job.machine.cold
    {
        let command = stage.sandbox.complete(Command { host: true, ..host("serve").path(&main) });
        return job.done(warm::Warm {
            supervisor: supervisor.clone(),
            stage,
            command,
            server: None,
        });
    }
    job.done(Cold { stage, command: host("once").path(&main) })
}

/// Takes the host's own calls out of a traceback.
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
    use crate::judge::exchange::{Launch, Program, Session};
    use crate::runner::linux::{ForkServer, Supervisor};
    use crate::runner::sandbox::Command;
    use crate::runner::stage::{Stage, for_trial};

    pub struct Warm {
        pub stage: Stage,
        pub supervisor: Arc<Supervisor>,
        pub command: Command,
        pub server: Option<ForkServer>,
    }

    impl Program for Warm {
        fn start(&mut self, launch: &Launch) -> Result<Box<dyn Session + '_>> {
            let server = match self.server.take().filter(ForkServer::is_alive) {
                Some(server) => server,
                None => ForkServer::start(&self.supervisor, &self.command)?,
            };
            let server = self.server.insert(server);
            let request = for_trial(Command::default().args(launch.args), launch.trial);
            self.stage.run(launch, |_| Ok(Box::new(server.fork(&request)?)))
        }
    }
}
