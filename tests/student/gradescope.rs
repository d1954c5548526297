//! The autograder zip, run in a copy of Gradescope's folders.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Output;

use predicates::str::contains;
use tempfile::TempDir;

use super::desk::*;
use crate::common;

/// Stands for `/autograder`.
pub struct Autograder(TempDir);

impl Autograder {
    pub fn new(lab: impl AsRef<Path>, binary: impl AsRef<Path>) -> Autograder {
        let top = tempfile::tempdir().unwrap();
        fs::set_permissions(top.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let mut write = common::labcheck();
        write.current_dir(top.path()).arg("gradescope").arg(lab.as_ref()).arg("--binary");
        write.arg(binary.as_ref()).assert().success();
        let unpack = "python3 -m zipfile -e autograder.zip source && rm autograder.zip && \
            bash -n source/setup.sh && install source/run_autograder . && \
            mkdir submission results && echo '{}' > submission_metadata.json";
        succeeds(tool("sh", top.path()).args(["-c", unpack]));
        Autograder(top)
    }

    pub fn run(&self, confinement: &str, file: &str, text: &str) -> Output {
        let top = self.0.path();
        files(&top.join("submission")).iter().for_each(|old| fs::remove_file(old).unwrap());
        fs::write(top.join("submission").join(file), text).unwrap();
        tool("./run_autograder", top).env("LABCHECK_CONFINEMENT", confinement).output().unwrap()
    }

    pub fn results(&self) -> serde_json::Value {
        json(self.0.path().join("results/results.json"))
    }
}

const BINARY: &str = env!("CARGO_BIN_EXE_labcheck");

/// Without Landlock, only root can confine.
fn modes() -> &'static [&'static str] {
    if rustix::process::geteuid().is_root() { &["namespaces", "user"] } else { &["namespaces"] }
}

#[test]
fn staff_see_a_hidden_case_and_students_only_its_status() {
    let lab = double();
    let autograder = Autograder::new(lab.path(), BINARY);
    let done = autograder.run("namespaces", "main.py", WRONG_WHEN_LARGE);
    assert!(done.status.success() && printed(&done).contains(SECRETS[0]), "{}", printed(&done));
    let mut results = autograder.results();
    results["execution_time"].take();
    common::snapshot("gradescope-results", &format!("{results:#}"));
    assert_keeps_secrets(&results.to_string());

    // With nothing to confine the program, there is an error and no mark.
    assert!(!autograder.run("none", "main.py", RIGHT).status.success());
    assert!(!autograder.0.path().join("results/results.json").exists());
}

#[test]
fn a_program_can_neither_read_the_lab_nor_touch_the_results() {
    let lab = double();
    let autograder = Autograder::new(lab.path(), BINARY);
    let top = autograder.0.path();
    let temporary = top.join("tmp");
    fs::create_dir(&temporary).unwrap();
    let script = fs::read_to_string(top.join("run_autograder")).unwrap();
    let script = script.replace("umask", &format!("export TMPDIR={}\numask", temporary.display()));
    fs::write(top.join("run_autograder"), script).unwrap();
    // It is right only if all of this is refused. The reference is built in the temporary folder.
    let prying = format!(
        r#"import glob, os
top, got = {top:?}, []
paths = ["source/lab/reference.py", "source/lab/cases/large.in", "submission_metadata.json"]
tries = [(f"{{top}}/{{path}}", "r") for path in paths]
tries += [(path, "r") for path in glob.glob(f"{{top}}/tmp/*/reference.py")]
tries += [(f"{{top}}/{{path}}", "a") for path in ["results/results.json", "run_autograder", "cache/x"]]
for path, mode in tries:
    try:
        open(path, mode).close()
        got.append(path)
    except OSError:
        pass
print(got or int(input()) * 2)
"#
    );
    for mode in modes() {
        let done = autograder.run(mode, "main.py", &prying);
        assert_eq!(autograder.results()["score"], 4.5, "{}", printed(&done));
        assert_eq!(printed(&done).contains("unused user id"), *mode == "user");
    }
}

#[test]
fn a_java_assignment_is_marked_in_each_mode() {
    let autograder = Autograder::new("cs101-lab5", BINARY);
    let solution =
        Path::new(ROOT).join("fixtures/solutions/falling-stars/correct/java/Lab05_Q1.java");
    for mode in modes() {
        let done = autograder.run(mode, "Lab05_Q1.java", &fs::read_to_string(&solution).unwrap());
        assert!(done.status.success(), "{}", printed(&done));
        assert_eq!(autograder.results()["score"], 30, "{}", printed(&done));
    }
}

#[test]
fn a_binary_that_would_not_run_there_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut write = common::labcheck();
    write
        .args(["gradescope", "stack", "--binary", "Cargo.toml", "--out"])
        .arg(folder.path().join("a.zip"));
    write.assert().code(2).stderr(contains("+crt-static"));
}
