//! What the journeys through the real binary share.

mod desk;
#[path = "../../benches/class/marking_page.rs"]
mod marking_page;
mod toolchains;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
pub use desk::Desk;
pub use marking_page::{Review, Screen};
use serde_json::Value;
use tempfile::TempDir;
pub use toolchains::path;

/// The binary, run from the project's root, with a cache that all tests share. It finds neither
/// JUnit nor Checkstyle, so that a result is quick, and the same whether they are installed or not.
pub fn labcheck() -> Command {
    let mut command = labcheck_with_tools();
    command.env("LABCHECK_JUNIT", "").env("LABCHECK_CHECKSTYLE", "").env("PATH", path());
    command
}

/// The binary with JUnit and Checkstyle. It uses the machine's own toolchains, since those two need
/// a whole JDK.
pub fn labcheck_with_tools() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_labcheck"));
    command
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("LABCHECK_CACHE", cache())
        .env("NO_COLOR", "1");
    command
}

pub fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

/// A new folder with these files in it.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Copies a file, or a folder's files over those that are there.
pub fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for name in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().file_name()) {
            copy(&from.join(&name), &to.join(name));
        }
    } else {
        fs::copy(from, to).unwrap();
        // Windows and macOS keep the old time, and Cargo would then see no edit.
        let copied = fs::File::options().write(true).open(to).unwrap();
        copied.set_modified(std::time::SystemTime::now()).unwrap();
    }
}

/// The JSON result of a `check` or `judge` command, whose exit status must agree with it.
pub fn result_of(command: &mut Command) -> Value {
    let done = command.args(["--json", "-"]).output().unwrap();
    let errors = String::from_utf8_lossy(&done.stderr);
    let result =
        serde_json::from_slice(&done.stdout).unwrap_or_else(|_| panic!("no result: {errors}"));
    assert_eq!(done.status.code(), Some(i32::from(!ids(&result, "failed").is_empty())));
    result
}

pub fn check(lab: impl AsRef<Path>, submission: impl AsRef<Path>, options: &[&str]) -> Value {
    result_of(labcheck().arg("check").arg(lab.as_ref()).arg(submission.as_ref()).args(options))
}

/// Grades a class, and returns each result by its student. It uses one job: other tests keep the
/// other cores busy, and each job would warm a compiler of its own.
pub fn grade(lab: impl AsRef<Path>, class: &Path, options: &[&str]) -> BTreeMap<String, Value> {
    let (out, mut grade) = (tempfile::tempdir().unwrap(), labcheck());
    grade.arg("grade").args([lab.as_ref(), class]).arg("--out").arg(out.path()).args(options);
    grade.args(["--jobs", "1"]);
    let must_ask = !cfg!(target_os = "linux") && !options.contains(&"--unconfined");
    grade.args(must_ask.then_some("--unconfined")).assert().success();
    let results = fs::read(out.path().join("results.json")).unwrap();
    let results: Value = serde_json::from_slice(&results).unwrap();
    let named = |result: &Value| (result["student"].as_str().unwrap().into(), result.clone());
    results["students"].as_array().unwrap().iter().map(named).collect()
}

/// The result for each list of files. As one class, they share a compiler and the reference.
pub fn check_each<'a, Text: AsRef<str>>(
    lab: impl AsRef<Path>,
    submissions: impl IntoIterator<Item = impl IntoIterator<Item = (&'a str, Text)>>,
    options: &[&str],
) -> Vec<Value> {
    let class = folder(&[]);
    for (index, files) in submissions.into_iter().enumerate() {
        let own = class.path().join(format!("student{index:02}"));
        fs::create_dir(&own).unwrap();
        files
            .into_iter()
            .for_each(|(name, text)| fs::write(own.join(name), text.as_ref()).unwrap());
    }
    grade(lab, class.path(), options).into_values().collect()
}

/// The ids of the checks with this status, without their exercise's name.
pub fn ids<'a>(result: &'a Value, status: &str) -> Vec<&'a str> {
    let checks =
        result["checks"].as_array().unwrap().iter().filter(|check| check["status"] == status);
    checks.map(|check| check["id"].as_str().unwrap().split_once('/').unwrap().1).collect()
}

/// The check whose id is `id`, with or without its exercise's name.
pub fn named<'a>(result: &'a Value, id: &str) -> &'a Value {
    let is_it =
        |check: &&Value| format!("/{}", check["id"].as_str().unwrap()).ends_with(&format!("/{id}"));
    result["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_it)
        .unwrap_or_else(|| panic!("no check {id}"))
}

/// Pins text in the top-level `snapshots/` folder.
pub fn snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
