//! What a sandbox's processes are using, read from `/proc`.

use std::fs;
use std::time::Duration;

/// The processes in a supervisor's session, which none of them can leave.
#[derive(Clone, Copy)]
pub struct Members {
    pub supervisor: u32,
    pub namespaces: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub cpu: Duration,
    /// A page that processes share counts for each of them.
    pub memory_bytes: u64,
    pub processes: u64,
    /// Processes and threads.
    pub tasks: u64,
}

impl Members {
    /// `None` unless the task is in this sandbox.
    pub fn usage_of(self, task: u32) -> Option<Usage> {
        let stat = fs::read(format!("/proc/{task}/stat")).ok()?;
        // The name comes first, in brackets, and the program chooses it.
        let after_name = stat.iter().rposition(|&byte| byte == b')')? + 1;
        let fields: Vec<&str> =
            str::from_utf8(&stat[after_name..]).ok()?.split_whitespace().collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| {
            fields.get(number - 3).and_then(|field| field.parse().ok()).unwrap_or(0u64)
        };
        let (group, session) = (field(5), field(6));
        let ticks = field(14) + field(15) + field(16) + field(17);
        // The supervisor's own processes are the ones in its process group.
        (session == u64::from(self.supervisor) && group != session).then(|| Usage {
            cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
            memory_bytes: field(24) * rustix::param::page_size() as u64,
            processes: 1,
            tasks: field(20),
        })
    }

    pub fn processes(self) -> impl Iterator<Item = (u32, Usage)> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        // Asking for a session is far cheaper than reading a file, and most are other people's.
        // SAFETY: `getsid` takes a number and touches no memory.
        let is_member = move |id: &u32| unsafe { libc::getsid(*id as _) } as u32 == self.supervisor;
        ids.filter(is_member).filter_map(move |id| Some((id, self.usage_of(id)?)))
    }

    pub fn usage(self) -> Usage {
        self.processes().fold(Usage::default(), |sum, (_, one)| Usage {
            cpu: sum.cpu + one.cpu,
            memory_bytes: sum.memory_bytes + one.memory_bytes,
            processes: sum.processes + one.processes,
            tasks: sum.tasks + one.tasks,
        })
    }

    /// The memory in use, with a page that processes share counted once. It is slow to work out.
    pub fn distinct_memory_bytes(self) -> u64 {
        let share = |id| {
            let totals = fs::read_to_string(format!("/proc/{id}/smaps_rollup")).ok()?;
            let line = totals.lines().find_map(|line| line.strip_prefix("Pss:"))?;
            Some(line.split_whitespace().next()?.parse::<u64>().ok()? << 10)
        };
        // One that has ended meanwhile uses nothing.
        let whole = |id| self.usage_of(id).unwrap_or_default().memory_bytes;
        self.processes().map(|(id, _)| share(id).unwrap_or_else(|| whole(id))).sum()
    }
}
