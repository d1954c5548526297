//! A student's commands on Windows. On Linux they go to the Windows binary under Wine, which
//! `.ci/wine` must have built. On any other system they go to that system's own binary.

mod labs;
#[cfg(not(target_os = "macos"))]
mod limits;
mod paths;
mod starters;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{self, ids};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const IS_WINE: bool = cfg!(target_os = "linux");

/// One of the wrapper commands that `.ci/wine` writes to `target/wine`.
fn from_ci(name: &str) -> Command {
    let path = Path::new(ROOT).join("target/wine").join(name);
    assert!(path.exists(), "run .ci/wine first");
    Command::new(path)
}

/// A student's folder. Paths in commands are relative to it, so that both systems read them alike.
struct Home {
    folder: TempDir,
    /// Unconfined runs are timed by the clock, so these tests do not slow each other down.
    _turn: MutexGuard<'static, ()>,
}

impl Home {
    fn with(files: &[(&str, &str)]) -> Home {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Home { folder: common::folder(files), _turn }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        self.write(path, &fs::read_to_string(self.path(path)).unwrap().replace(old, new));
    }

    /// Copies the files of a folder in `fixtures`.
    fn copy(&self, fixture: &str, to: &str) {
        common::copy(&Path::new(ROOT).join("fixtures").join(fixture), &self.path(to));
    }

    fn labcheck(&self, args: &[&str]) -> Command {
        let mut command = match IS_WINE {
            true => from_ci("wine"),
            false => Command::new(env!("CARGO_BIN_EXE_labcheck")),
        };
        let built = format!("{ROOT}/target/wine/x86_64-pc-windows-gnu/debug/labcheck.exe");
        command.args(IS_WINE.then_some(built)).args(args);
        command.current_dir(&self.folder).env("NO_COLOR", "1");
        command
    }

    /// What a command prints, if it ends with this status.
    #[track_caller]
    fn expect(&self, args: &[&str], status: i32) -> String {
        let (given, printed) = finish(&mut self.labcheck(args));
        assert_eq!(given, status, "{args:?}\n{printed}");
        printed
    }

    /// The result of `check`, which must fail just these checks.
    #[track_caller]
    fn fails(&self, args: &[&str], checks: &[&str]) -> Value {
        let args = [&["check"], args, &["--json", "result.json"]].concat();
        let printed = self.expect(&args, i32::from(!checks.is_empty()));
        let result = serde_json::from_slice(&fs::read(self.path("result.json")).unwrap()).unwrap();
        fs::remove_file(self.path("result.json")).unwrap();
        assert_eq!(ids(&result, "failed"), checks, "{args:?}\n{printed}");
        assert!(!checks.is_empty() || ids(&result, "skipped").is_empty(), "{printed}");
        result
    }
}

/// The exit status, and both streams. They go through a file, since Wine's own services inherit
/// them, and would keep a pipe open.
fn finish(command: &mut Command) -> (i32, String) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let stream = || log.as_file().try_clone().unwrap();
    let status = command.stdin(Stdio::null()).stdout(stream()).stderr(stream()).status().unwrap();
    (status.code().unwrap(), String::from_utf8_lossy(&fs::read(&log).unwrap()).into())
}

#[test]
#[ignore = "needs Wine"]
fn doctor_finds_the_toolchains_and_says_what_is_enforced() {
    let report = Home::with(&[]).expect(&["doctor"], 0);
    for part in
        ["Java        Java ", "Python      Python 3", "Rust        rustc ", "Confinement: none"]
    {
        assert!(report.contains(part), "`{part}` is not in:\n{report}");
    }
    for part in ["enforced    memory limit", "enforced    a job object"] {
        assert_eq!(report.contains(part), !cfg!(target_os = "macos"), "{report}");
    }
}
