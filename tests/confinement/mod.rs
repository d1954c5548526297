//! Each promise of `docs/confinement.md`, in both modes, as this user and as an ordinary one.
//! Every attempt is aimed at something that the test made, and also shown to work unconfined.
#![cfg(target_os = "linux")]

mod builds;
mod listener;
mod runs;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::common;

/// An id that no account has.
const ORDINARY_UID: u32 = 1_999_999_001;
const MODES: [&str; 2] = ["namespaces", "landlock"];

/// `probe.c`, compiled once for its hundreds of runs.
static PROBE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = common::folder(&[("probe.c", include_str!("probe.c"))]);
    let mut cc = assert_cmd::Command::new("cc");
    cc.current_dir(folder.path()).args(["probe.c", "-o", "probe"]).assert().success();
    fs::read(folder.path().join("probe")).unwrap()
});

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// A folder that its user owns, with a lab, a secret, and a copy of labcheck that they can run.
struct Workspace {
    folder: tempfile::TempDir,
    user: Option<u32>,
}

impl Workspace {
    /// One for this user and, where that is root, one for an ordinary user.
    fn each() -> impl Iterator<Item = Workspace> {
        [None].into_iter().chain(is_root().then_some(Some(ORDINARY_UID))).map(Workspace::new)
    }

    fn new(user: Option<u32>) -> Workspace {
        let workspace = Workspace { folder: tempfile::tempdir().unwrap(), user };
        fs::set_permissions(workspace.folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        std::os::unix::fs::chown(workspace.folder.path(), user, user).unwrap();
        let limits = "[limits]\nwall_seconds = 30\nprocesses = 8\nmemory_mb = 48\nscratch_mb = 4";
        workspace.write("lab/lab.toml", limits);
        workspace.write("secret", "\"the answer\"");
        fs::write(workspace.path("probe"), &*PROBE).unwrap();
        fs::set_permissions(workspace.path("probe"), fs::Permissions::from_mode(0o755)).unwrap();
        let (binary, copy) = (env!("CARGO_BIN_EXE_labcheck"), workspace.path("labcheck"));
        // A process of its own copies it: a file that is open for writing in this one could be
        // inherited by another test's child, and would then refuse to run.
        assert!(
            fs::hard_link(binary, &copy).is_ok()
                || Command::new("cp").arg(binary).arg(copy).status().unwrap().success()
        );
        workspace
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> String {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        std::os::unix::fs::chown(&path, self.user, self.user).unwrap();
        path.to_str().unwrap().into()
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).env("GRADERS_TOKEN", "secret");
        match self.user {
            Some(user) => command
                .uid(user)
                .gid(user)
                .env("PATH", "/usr/bin:/bin")
                .env("HOME", self.folder.path()),
            None => command.env("LABCHECK_CACHE", common::cache()).env("PATH", common::path()),
        };
        command
    }

    fn start(&self, mode: &str, submission: &str, input: &str) -> Command {
        let mut command = self.command(self.path("labcheck"));
        command.args(["run", "lab", submission, "--confinement", mode, "--input", input]);
        command
    }

    /// All that one run shows.
    fn run(&self, mode: &str, submission: &str, input: &str) -> String {
        let done = self.start(mode, submission, input).output().unwrap();
        let shown = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
        assert_ne!(done.status.code(), Some(2), "{shown}");
        shown
    }
}

#[test]
fn each_result_says_what_was_enforced_and_grade_never_weakens_silently() {
    let stars = "fixtures/solutions/falling-stars/correct/c";
    let environment = |mode| {
        common::check("falling-stars", stars, &["--runs", "1", "--confinement", mode])["environment"].clone()
    };
    assert_eq!(environment("landlock")["confinement"], "landlock");
    assert!(environment("landlock")["enforced"].to_string().contains("seccomp"));
    let unconfined = ["time limits", "output limit", "fixed addresses in C and C++"];
    assert_eq!(environment("none")["enforced"], serde_json::json!(unconfined));
    let contains = predicates::str::contains;
    let weak = || {
        let mut command = common::labcheck();
        command.env("LABCHECK_CONFINEMENT", "none");
        command
    };
    weak()
        .args(["check", "falling-stars", stars, "--runs", "1"])
        .assert()
        .success()
        .stdout(contains("was not confined"));
    weak().arg("doctor").assert().stdout(contains("Confinement: none"));
    let out = tempfile::tempdir().unwrap();
    weak()
        .args(["grade", "falling-stars", "fixtures/demo-class", "--out"])
        .arg(out.path())
        .assert()
        .code(2)
        .stderr(contains("--unconfined"));
}
