//! A referee program's process, which serves run after run.

use std::time::{Duration, Instant};

use self_cell::{MutBorrow, self_cell};

use crate::error::Result;
use crate::judge::exchange::{Exchange, Launch, Program};
use crate::judge::protocol::Wire;
use crate::judge::transcript::{Ending, Limit};
use crate::judge::{RefereeError, Trial};
use crate::lab::Limits;
use crate::text;

/// These limits hold for the whole life of a referee's process. So the process is replaced between
/// two runs once it has used a little of them, which leaves each run nearly all.
pub const REFEREE_LIMITS: Limits = Limits {
    cpu_seconds: 12.0,
    wall_seconds: Some(12.0),
    memory_mb: 1024,
    output_kb: 65_536,
    processes: 64,
    scratch_mb: 64,
    stack_mb: None,
};
const RESTART_AFTER_TIME: Duration = Duration::from_secs(2);
const RESTART_AFTER_BYTES: usize = 8 << 20;

self_cell!(
    struct Process {
        owner: MutBorrow<Box<dyn Program>>,
        #[not_covariant]
        dependent: Exchange,
    }
);

pub struct RefereeProcess {
    /// The program, while it is not running.
    idle: Option<Box<dyn Program>>,
    process: Option<Process>,
    time: Duration,
    bytes: usize,
}

impl RefereeProcess {
    /// The program must have been built with [`REFEREE_LIMITS`].
    pub fn new(program: Box<dyn Program>) -> RefereeProcess {
        RefereeProcess { idle: Some(program), process: None, time: Duration::ZERO, bytes: 0 }
    }

    fn with<T>(
        &mut self,
        step: impl FnOnce(&mut Exchange) -> Result<T>,
    ) -> Result<T, RefereeError> {
        let (process, started) =
            (self.process.as_mut().ok_or("it is not running")?, Instant::now());
        let outcome = process.with_dependent_mut(|_, exchange| step(exchange));
        self.time += started.elapsed();
        Ok(outcome?)
    }
}

impl Wire for RefereeProcess {
    fn open(&mut self) -> Result<bool, RefereeError> {
        let worn = self
            .process
            .take_if(|_| self.time > RESTART_AFTER_TIME || self.bytes > RESTART_AFTER_BYTES);
        let worn = worn.map(|process| process.into_owner().into_inner());
        let Some(program) = worn.or(self.idle.take()) else { return Ok(false) };
        (self.time, self.bytes) = (Duration::ZERO, 0);
        self.process = Some(Process::try_new(MutBorrow::new(program), |program| {
            let session = program.borrow_mut().start(&Launch::of(&Trial::default()));
            session.map(|session| Exchange::new(session, REFEREE_LIMITS.output_bytes()))
        })?);
        Ok(true)
    }

    fn say(&mut self, lines: &str) -> Result<(), RefereeError> {
        self.bytes += lines.len();
        self.with(|exchange| exchange.send(lines))
    }

    fn hear(&mut self) -> Result<String, RefereeError> {
        let heard = self.with(|exchange| match exchange.read_whole_line()? {
            Some(line) => Ok(Ok(line)),
            None => explain_silence(exchange).map(Err),
        })??;
        self.bytes += heard.len() + 1;
        Ok(heard)
    }
}

/// Why no line came.
fn explain_silence(exchange: &mut Exchange) -> Result<String> {
    if !exchange.ended() {
        return Ok("it waits for input when it should speak. A referee starts with `referee 1`, \
                   ends each line with a line break, and ends each job with `done`"
            .into());
    }
    exchange.finish()?;
    let run = exchange.transcript();
    let why = match &run.ending {
        Ending::Normal => "it ended while it was still needed".into(),
        Ending::Status(status) => format!("it ended with exit status {status}"),
        Ending::Crash(crash) => format!("it crashed with {}", crash.name),
        Ending::Limit(Limit::CpuTime | Limit::WallTime) => {
            "it spent more than 10 seconds on one run".into()
        }
        Ending::Limit(_) => "it used too much memory, output, disk or processes".into(),
    };
    let errors: Vec<&str> = run.errors.trim().lines().collect();
    let last = errors[errors.len().saturating_sub(20)..].join("\n");
    Ok(format!("{why}\n{}", text::clip(&last, 3000)).trim_end().into())
}
