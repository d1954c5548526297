//! A language's compiler or interpreter, its version, and the folders that it reads.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::error::{Error, Result};
use crate::language::{Installer, Language};
use crate::text;

#[derive(Clone, Debug)]
pub struct Toolchain {
    /// `java`, `python3`, `cc`, `c++` or `rustc` itself, and not a version manager's shim.
    pub program: PathBuf,
    pub version: String,
    pub readable: Vec<PathBuf>,
    /// What has been installed for it to import, with versions.
    pub packages: String,
    /// Where `pip install --user` has put some of those.
    pub user_packages: Option<PathBuf>,
}

impl Toolchain {
    pub fn new(program: PathBuf, version: String, readable: Vec<PathBuf>) -> Toolchain {
        Toolchain { program, version, readable, packages: String::new(), user_packages: None }
    }

    /// Another program of the same toolchain, such as `javac` or `cargo`.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.program.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX))
    }
}

pub fn missing(language: Language) -> Error {
    let Installer { tool, debian, homebrew, winget } = language.profile().installer();
    let install = match std::env::consts::OS {
        "macos" => format!("brew install {homebrew}"),
        "windows" => format!("winget install {winget}"),
        _ => format!("sudo apt install {debian}"),
    };
    Error::MissingTool { tool: tool.into(), install }
}

/// Runs a tool on labcheck's own files, so with no confinement, and gives all that it printed.
/// It runs away from the current folder, where a student's file could choose the toolchain.
pub fn run_trusted(command: &mut std::process::Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    for variable in
        ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS", "_JAVA_OPTIONS"]
    {
        command.env_remove(variable);
    }
    if command.get_current_dir().is_none() {
        command.current_dir(std::path::MAIN_SEPARATOR_STR);
    }
    let done = command.env("LC_ALL", "C.UTF-8").stdin(Stdio::null()).output();
    let done = done.map_err(|source| Error::Io { doing: format!("start {name}"), source })?;
    let printed = text::decode(&[done.stdout, done.stderr].concat()).into_owned();
    if done.status.success() {
        Ok(printed)
    } else {
        Err(Error::Internal(format!("{name} failed:\n{printed}")))
    }
}

/// What a trusted tool prints, or `None` if it is missing or fails.
pub fn ask(program: impl AsRef<OsStr>, args: &[&str]) -> Option<String> {
    run_trusted(std::process::Command::new(which::which(program).ok()?).args(args)).ok()
}

/// What `git ls-remote` says of these refs: a commit, a tab and a ref on each line.
pub fn remote_refs(url: &str, refs: &[&str]) -> Result<String> {
    let mut git = std::process::Command::new("git");
    run_trusted(git.env("GIT_TERMINAL_PROMPT", "0").args(["ls-remote", "--", url]).args(refs))
}

/// The parts of an installation that hold no one's own files, even if it is the home folder.
pub fn installed_under(prefix: &Path) -> Vec<PathBuf> {
    let target = format!("{}-conda-linux-gnu", std::env::consts::ARCH);
    ["bin", "lib", "lib64", "libexec", "include", &target].map(|part| prefix.join(part)).into()
}
