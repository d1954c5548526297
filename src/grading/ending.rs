//! A crash, a limit or an exit status, in words that a first-year student can act on.

use crate::judge::Fault;
use crate::judge::transcript::{Crash, Ending, Limit, Transcript};
use crate::lab::Limits;
use crate::result::Evidence;
use crate::text;

/// The cause of a run that reached a time limit.
pub const DOES_NOT_STOP: &str = "The program does not stop";

/// How many lines are shown from each end of standard error.
const ERROR_LINES: usize = 4;

/// The fault in how a run ended, for the caller to give to a check. If the run ended with the
/// expected `exit` status, its ending is changed to `Ending::Normal`.
pub fn fault(run: &mut Transcript, exit: i32, limits: &Limits) -> Option<Fault> {
    let status = |status: i32| {
        let fault =
            format!("the program ended with exit status {status}, and should end with {exit}");
        Fault::new("", "The exit status is wrong", fault)
    };
    let mut fault = match &run.ending {
        Ending::Normal if exit == 0 => return None,
        Ending::Status(given) if *given == exit => {
            (run.ending, run.ended_with_status) = (Ending::Normal, true);
            return None;
        }
        Ending::Normal => status(0),
        Ending::Status(given) => status(*given),
        Ending::Crash(crash) => crashed(crash),
        // What a stopped program had written to standard error depends on the machine's speed.
        Ending::Limit(limit) => return Some(stopped(*limit, limits)),
    };
    let mut lines: Vec<&str> = run.errors.trim().lines().collect();
    // Some languages say what went wrong before their trace, some after it, and Node in between.
    if lines.len() > 2 * ERROR_LINES + 1 {
        let middle = ERROR_LINES..lines.len() - ERROR_LINES;
        let named = lines[middle.clone()].iter().copied().find(|line| line.contains("Error"));
        lines.splice(middle, named.into_iter().chain(["..."]));
    }
    let shown: Vec<String> = lines.iter().map(|line| text::clip(line, 200)).collect();
    if !shown.is_empty() && fault.place.is_none() {
        fault
            .evidence
            .push(Evidence::Text { caption: "Standard error".into(), text: shown.join("\n") });
    }
    Some(fault)
}

fn crashed(Crash { name, detail, place, advice }: &Crash) -> Fault {
    let advice = advice.map_or(String::new(), |it| format!(". {}", it.trim_end_matches('.')));
    let detail = if detail.is_empty() {
        String::new()
    } else {
        format!(": {}", detail.trim_end_matches('.'))
    };
    let message = format!("the program crashed with {name}{detail}{advice}");
    Fault { place: place.clone(), ..Fault::new("", format!("A crash with {name}"), message) }
}

fn stopped(limit: Limit, limits: &Limits) -> Fault {
    let (cause, reached, advice) = match limit {
        Limit::CpuTime => (
            DOES_NOT_STOP,
            format!("{} seconds of CPU time", limits.cpu_seconds),
            "a loop that never ends",
        ),
        Limit::WallTime => (
            DOES_NOT_STOP,
            format!("{} seconds of wall time", limits.wall_time().as_secs_f64()),
            "a loop or a wait that never ends",
        ),
        Limit::Output => (
            "The program prints without end",
            format!("{} KB of output", limits.output_kb),
            "a loop that prints and never ends",
        ),
        Limit::Memory => (
            "The program uses too much memory",
            format!("{} MB of memory", limits.memory_mb),
            "something that grows without end",
        ),
        Limit::Processes => (
            "The program starts too many processes",
            format!("{} processes and threads", limits.processes),
            "a loop that starts them",
        ),
        Limit::Scratch => (
            "The program writes too much to files",
            format!("{} MB of files", limits.scratch_mb),
            "a loop that writes and never ends",
        ),
    };
    Fault::new(
        "",
        cause,
        format!("the program was stopped at the limit of {reached}. Look for {advice}"),
    )
}

/// How a run ended, as a sentence, unless it ended normally.
#[cfg(feature = "cli")]
pub fn describe_ending(run: &Transcript, exercise: &crate::lab::Exercise) -> Option<String> {
    fault(&mut run.clone(), 0, &exercise.spec.limits).map(|fault| text::sentence(&fault.message))
}
