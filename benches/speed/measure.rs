//! Timing two things against each other.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const ROUNDS: usize = 5;

pub fn labcheck(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_labcheck"));
    command.args(args);
    command
}

/// The one file of a solution in `fixtures/solutions`.
pub fn solution(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/solutions").join(name);
    folder.read_dir().unwrap().next().unwrap().unwrap().path()
}

/// What a command prints. It must succeed.
pub fn output(command: &mut Command) -> String {
    let done = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().unwrap();
    let printed = String::from_utf8_lossy(&done.stdout).into_owned();
    assert!(done.status.success(), "{command:?}\n{printed}");
    printed
}

/// The mean time of a command over this many starts, in seconds.
pub fn seconds(starts: u32, command: &mut Command) -> f64 {
    let started = Instant::now();
    (0..starts).for_each(|_| drop(output(command)));
    started.elapsed().as_secs_f64() / f64::from(starts)
}

/// Takes turns between the two, after a first turn that fills caches, and prints their medians.
pub fn compare(name: &str, mut ours: impl FnMut() -> f64, mut theirs: impl FnMut() -> f64) {
    let rounds: Vec<[f64; 2]> = (0..=ROUNDS).map(|_| [ours(), theirs()]).skip(1).collect();
    let median = |of: &dyn Fn(&[f64; 2]) -> f64| {
        let mut values: Vec<f64> = rounds.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[ROUNDS / 2]
    };
    let (ours, theirs, ratio) =
        (median(&|r| r[0] * 1e3), median(&|r| r[1] * 1e3), median(&|r| r[0] / r[1]));
    println!(
        "{name}: {ours:.2} ms against {theirs:.2} ms, {ratio:.2} times as long ({:.2} times faster)",
        1.0 / ratio
    );
}

/// The most memory that the command's own process has held, as Linux writes it.
pub fn peak_memory(command: &mut Command) -> String {
    let (mut child, mut peak) = (command.stdout(Stdio::null()).spawn().unwrap(), String::new());
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
        let line = status.iter().flat_map(|it| it.lines()).find_map(|it| it.strip_prefix("VmHWM:"));
        peak = line.map_or(peak, |kb| kb.trim().into());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    peak
}
