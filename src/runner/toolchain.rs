//! Finds each language's compiler or interpreter, its version, and the folders that it reads.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::error::{Error, Result};
use crate::language::Language;
use crate::text;

#[derive(Clone, Debug)]
pub struct Toolchain {
    /// `java`, `python3`, `cc`, `c++` or `rustc` itself, and not a version manager's stand-in.
    pub program: PathBuf,
    pub version: String,
    pub readable: Vec<PathBuf>,
    /// What has been installed for it to import, with versions.
    pub packages: String,
}

impl Toolchain {
    pub fn new(program: PathBuf, version: String, readable: Vec<PathBuf>) -> Toolchain {
        Toolchain { program, version, readable, packages: String::new() }
    }

    pub fn find(language: Language) -> Option<Toolchain> {
        match language {
            Language::Java => java(),
            Language::Python => ["python3", "python", "py"].into_iter().find_map(python),
            Language::C => ["cc", "gcc", "clang"].into_iter().find_map(compiler),
            Language::Cpp => ["c++", "g++", "clang++"].into_iter().find_map(compiler),
            Language::Rust => rust(),
            Language::Executable => None,
        }
    }

    /// Another program of the same toolchain, such as `javac` or `cargo`.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.program.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX))
    }
}

pub fn missing(language: Language) -> Error {
    let (tool, debian, homebrew, windows) = match language {
        Language::Java => {
            ("A JDK (javac)", "default-jdk", "openjdk", "EclipseAdoptium.Temurin.21.JDK")
        }
        Language::Python => ("Python 3", "python3", "python", "Python.Python.3.13"),
        Language::C | Language::Executable => {
            ("A C compiler", "gcc", "gcc", "BrechtSanders.WinLibs.POSIX.UCRT")
        }
        Language::Cpp => ("A C++ compiler", "g++", "gcc", "BrechtSanders.WinLibs.POSIX.UCRT"),
        Language::Rust => ("Rust (rustc and cargo)", "cargo", "rust", "Rustlang.Rustup"),
    };
    let install = match std::env::consts::OS {
        "macos" => format!("brew install {homebrew}"),
        "windows" => format!("winget install {windows}"),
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

fn ask(program: impl AsRef<OsStr>, args: &[&str]) -> Option<String> {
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

fn java() -> Option<Toolchain> {
    let is_jdk = |home: &PathBuf| {
        which::which(home.join("bin/javac")).is_ok() && home.join("release").is_file()
    };
    let javac = which::which("javac").ok();
    let of_javac = javac
        .as_ref()
        .and_then(|javac| Some(javac.canonicalize().ok()?.parent()?.parent()?.into()));
    // macOS and version managers put a stand-in on the path, which has to be asked.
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
        .or_else(|| named().filter(is_jdk))?;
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

fn python(name: &str) -> Option<Toolchain> {
    let script = "import os, site, sys; assert sys.version_info >= (3, 9); \
                  print(sys.version.split()[0], sys.executable, sys.prefix, sys.base_prefix, \
                  [sorted(os.listdir(at)) for at in site.getsitepackages() if os.path.isdir(at)], sep='\\n')";
    let answer = ask(name, &["-I", "-c", script])?;
    let [version, program, prefix, base, packages, ..] = answer.lines().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let mut readable = [prefix, base].map(|prefix| installed_under(prefix.as_ref())).concat();
    readable.push(Path::new(prefix).join("pyvenv.cfg"));
    Some(Toolchain {
        program: program.into(),
        version: format!("Python {version}"),
        readable,
        packages: packages.into(),
    })
}

fn compiler(name: &str) -> Option<Toolchain> {
    // ccache stands in for compilers, and would need a folder of its own to write to.
    let is_real = |path: &PathBuf| path.canonicalize().is_ok_and(|real| !real.ends_with("ccache"));
    let program = which::which_all(name).ok()?.find(is_real)?;
    let version = ask(&program, &["--version"])?.lines().next()?.into();
    let readable = installed_under(program.canonicalize().ok()?.parent()?.parent()?);
    Some(Toolchain::new(program, version, readable))
}

fn rust() -> Option<Toolchain> {
    let root = PathBuf::from(ask("rustc", &["--print", "sysroot"])?.lines().next()?);
    let program = which::which(root.join("bin/rustc")).ok()?;
    let version = ask(&program, &["--version"])?.trim().into();
    Some(Toolchain::new(program, version, installed_under(&root)))
}
