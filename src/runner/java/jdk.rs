//! Finds the JDK.

use std::fs;
use std::path::PathBuf;

use crate::runner::tool_path::for_tools;
use crate::runner::toolchain::{Toolchain, ask, installed_under};

pub fn find_jdk() -> Option<Toolchain> {
    let is_jdk = |home: &PathBuf| {
        which::which(home.join("bin/javac")).is_ok() && home.join("release").is_file()
    };
    let javac = which::which("javac").ok();
    let of_javac = javac
        .as_ref()
        .and_then(|javac| Some(javac.canonicalize().ok()?.parent()?.parent()?.into()));
    // macOS and version managers put a shim on the path, so `java` is asked where its home is.
    let asked = || {
        let settings = ask(
            javac.as_ref()?.with_file_name("java"),
            &["-XshowSettings:properties", "-version"],
        )?;
        settings
            .lines()
            .find_map(|line| line.trim().strip_prefix("java.home = "))
            .map(PathBuf::from)
    };
    let named = || std::env::var_os("JAVA_HOME").map(PathBuf::from);
    let home = of_javac
        .filter(is_jdk)
        .or_else(|| asked().filter(is_jdk))
        .or_else(|| named().filter(is_jdk))
        .map(for_tools)?;
    let release = fs::read_to_string(home.join("release")).ok()?;
    let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
    // Distributions link a JDK's settings to a folder of its own in /etc.
    let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = settings.filter(|entry| entry.file_name().to_string_lossy().starts_with("java"));
    let mut readable = installed_under(&home);
    readable.extend(
        settings.map(|entry| entry.path()).chain([home.join("conf"), home.join("release")]),
    );
    let program = which::which(home.join("bin/java")).ok()?;
    Some(Toolchain::new(program, format!("Java {}", version.trim_matches('"')), readable))
}
