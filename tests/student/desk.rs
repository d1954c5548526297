//! A starter on a student's disk, and the labs and commands that these tests share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tempfile::TempDir;

use crate::common;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Desk(TempDir);

impl Desk {
    pub fn new(lab: impl AsRef<Path>, language: &str) -> Desk {
        Desk::with_source(lab, language, ROOT)
    }

    pub fn with_source(lab: impl AsRef<Path>, language: &str, source: &str) -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        let mut starter = common::labcheck();
        starter.arg("starter").arg(lab.as_ref()).arg(desk.path(""));
        starter.args(["--language", language, "--labcheck-source", source]).assert().success();
        desk
    }

    /// A starter that is stored in the project.
    pub fn copy_of(folder: &str) -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        common::copy(&Path::new(ROOT).join(folder), desk.0.path());
        desk
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::write(self.path(path), text).unwrap();
    }

    /// Puts each file of a folder in `fixtures/solutions` in place of the skeleton's.
    pub fn solve(&self, solution: &str) {
        let own = files(&self.path("src"));
        for file in files(&Path::new(ROOT).join("fixtures/solutions").join(solution)) {
            let exercise = solution.split('/').next().unwrap().replace('-', "_");
            let names =
                [file.file_name().unwrap().to_str().unwrap(), &format!("{exercise}.rs"), "main.rs"];
            let place = names.iter().find_map(|name| own.iter().find(|path| path.ends_with(name)));
            let place = place.cloned().unwrap_or(own[0].with_file_name(names[0]));
            fs::write(place, fs::read(&file).unwrap()).unwrap();
        }
    }

    pub fn labcheck(&self) -> assert_cmd::Command {
        let mut command = common::labcheck();
        command.current_dir(self.path(""));
        command
    }

    pub fn check(&self, options: &[&str]) -> Value {
        common::result_of(self.labcheck().arg("check").args(options))
    }

    pub fn cargo(&self, args: &[&str]) -> (bool, String) {
        let done = tool("cargo", &self.path("")).args(args).output().unwrap();
        (done.status.success(), printed(&done))
    }
}

/// A lock for tests that run Cargo. Starters share one target folder, where their programs have the
/// same names.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A command that finds labcheck on its path, and shares what Cargo builds.
pub fn tool(program: &str, folder: &Path) -> Command {
    let binary = Path::new(env!("CARGO_BIN_EXE_labcheck")).parent().unwrap();
    let mut command = Command::new(program);
    command.env("PATH", format!("{}:{}", binary.display(), crate::common::path()));
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("starters"));
    command.env("LABCHECK_CACHE", common::cache()).env("CARGO_TERM_COLOR", "never");
    command.env_remove("NEXTEST").env_remove("NEXTEST_RUN_ID").current_dir(folder);
    command
}

pub fn printed(done: &Output) -> String {
    String::from_utf8_lossy(&[&done.stdout[..], &done.stderr].concat()).into_owned()
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let done = command.output().unwrap();
    assert!(done.status.success(), "{command:?}\n{}", printed(&done));
    printed(&done)
}

/// Makes the folder a repository of one commit, and gives that commit.
pub fn commit_all(folder: &Path) -> String {
    let script = "git init -q && git add -A && \
        git -c user.name=Test -c user.email=test@example.invalid commit -qm Start && git rev-parse HEAD";
    succeeds(tool("sh", folder).args(["-c", script])).lines().last().unwrap().into()
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut all = Vec::from_iter(
        entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }),
    );
    all.sort();
    all
}

pub fn json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The hidden case's input and answer, and a word from the reference.
pub const SECRETS: [&str; 3] = ["987654", "1975308", "twice_over"];

pub const RIGHT: &str = "print(int(input()) * 2)\n";
/// Wrong only on the hidden case.
pub const WRONG_WHEN_LARGE: &str = "n = int(input())\nprint(n * 2 if n < 1000 else n)\n";

/// A lab with a reference in Python, a visible case, a hidden one and generated inputs.
pub fn double() -> TempDir {
    let spec = r#"
        name = "double"
        reference = "reference.py"
        runs = 12
        seed = 5
        [cases.large]
        hidden = true
        points = 2.5
        [generate]
        input = ["{n}"]
        values.n = { min = -99, max = 99 }
    "#;
    let lab = common::folder(&[
        ("lab.toml", spec),
        ("reference.py", "twice_over = int(input()) * 2\nprint(twice_over)\n"),
        ("cases/small.in", "4\n"),
        ("cases/large.in", "987654\n"),
    ]);
    common::labcheck().arg("bless").arg(lab.path()).assert().success();
    lab
}

#[track_caller]
pub fn assert_keeps_secrets(text: &str) {
    assert!(SECRETS.iter().all(|secret| !text.contains(secret)), "{text}");
}

/// A page's blocks in this language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs").join(page)).unwrap();
    let blocks = page.split("```").filter_map(|block| block.strip_prefix(&format!("{language}\n")));
    blocks.map(String::from).collect()
}
