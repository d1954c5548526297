//! Measures a run against its limits, in a way that does not depend on the machine's load.

use std::time::Duration;

use super::waits::{Thread, Wait, Watch};
use crate::judge::transcript::Limit;
use crate::lab::Limits;

/// A program whose calls cannot be seen is taken to want input after it has slept for this long.
const ASSUME_INPUT_AFTER: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Meter {
    /// The CPU time at the last look. A host's earlier runs are in it, so only its growth counts.
    seen: Option<Duration>,
    cpu: Duration,
    /// Wall time, without the time spent in the queue for a busy processor.
    pub wall: Duration,
    /// The time since the program last ran, printed or was sent something.
    pub asleep: Duration,
}

/// What one look at a run found.
pub struct Look {
    pub over: Option<Limit>,
    pub threads: Vec<Thread>,
}

impl Meter {
    /// `elapsed` is the time since the last look.
    pub fn look(&mut self, watch: Watch, limits: Limits, elapsed: Duration) -> Look {
        let (usage, threads) = (watch.members.usage(), watch.threads());
        let worked = usage.cpu.saturating_sub(self.seen.replace(usage.cpu).unwrap_or(usage.cpu));
        let is_asleep = worked.is_zero() && threads.iter().all(|it| it.wait != Wait::None);
        self.cpu += worked;
        self.wall += if is_asleep { elapsed } else { worked.min(elapsed) };
        self.asleep = if is_asleep { self.asleep + elapsed } else { Duration::ZERO };
        let max_bytes = u64::from(limits.memory_mb) << 20;
        let is_too_large = usage.memory_bytes > max_bytes
            && (usage.processes == 1 || watch.members.distinct_memory_bytes() > max_bytes);
        let limits = [
            (is_too_large, Limit::Memory),
            (self.cpu > limits.cpu_time(), Limit::CpuTime),
            (self.wall > limits.wall_time(), Limit::WallTime),
        ];
        Look { over: limits.into_iter().find_map(|(over, limit)| over.then_some(limit)), threads }
    }

    /// Whether it waits in a way that could be for input, though not in a `read` that shows it.
    pub fn may_want_input(&self, threads: &[Thread]) -> bool {
        self.asleep >= ASSUME_INPUT_AFTER && threads.iter().any(|it| it.wait != Wait::Long)
    }
}
