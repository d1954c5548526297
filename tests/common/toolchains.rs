//! Bare copies of the machine's toolchains, which start sooner. The tests start them thousands of
//! times. Where a copy cannot be made, the machine's own is used.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use assert_cmd::Command;

/// `PATH` with the copies first, and then Rust without rustup in front of it.
pub fn path() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        let rust = Path::new(env!("CARGO")).parent().unwrap().into();
        let first = [made_once("python", python), made_once("jdk", jdk), rust];
        let rest = std::env::var_os("PATH").unwrap();
        let folders = first.into_iter().chain(std::env::split_paths(&rest));
        std::env::join_paths(folders).unwrap().into_string().unwrap()
    });
    &PATH
}

/// An empty virtual environment, of the system's Python if there is one. A version manager, its
/// unoptimised builds and the start-up hooks of packages make each start several times slower.
fn python(home: &Path) -> bool {
    let makes =
        |python| Command::new(python).args(["-m", "venv", "--without-pip"]).arg(home).ok().is_ok();
    makes("/usr/bin/python3") || makes("python3")
}

/// `java.base`, the compiler, and what it reads jars with. Each JVM and each compilation reads every module that there is.
fn jdk(home: &Path) -> bool {
    let mut jlink = Command::new("jlink");
    jlink.args([
        "-J-XX:TieredStopAtLevel=1",
        "--add-modules",
        "jdk.compiler,jdk.zipfs",
        "--output",
    ]);
    jlink.arg(home).ok().is_ok()
        && Command::new(home.join("bin/java")).arg("-Xshare:dump").ok().is_ok()
}

/// Makes the toolchain `name` unless it exists, and returns its `bin` folder.
fn made_once(name: &str, make: fn(&Path) -> bool) -> PathBuf {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if !home.exists() {
        // Another process, as under nextest, may be making one too, so it is moved into place whole.
        let new = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        if make(&new.path().join(name)) {
            let _ = fs::rename(new.path().join(name), &home);
        }
    }
    home.join("bin")
}
