//! The commands in the student's, the CI and the install pages.

use super::ci::CLASSROOM;
use super::desk::*;
use crate::common;

#[test]
fn the_students_commands_check_and_replay() {
    let desk = Desk::new("falling-stars", "java");
    desk.solve("falling-stars/correct/java");
    let shown = succeeds(tool("sh", &desk.path("")).args(["-ec", &blocks("student.md", "sh")[0]]));
    assert!(shown.contains("30 of 30 points") && shown.contains("Falling stars:"), "{shown}");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn the_students_cargo_commands_pass() {
    let _turn = take_turn();
    let desk = Desk::new("stack", "rust");
    desk.solve("stack/correct/rust");
    let shown = succeeds(tool("sh", &desk.path("")).args(["-ec", &blocks("student.md", "sh")[1]]));
    assert!(shown.contains("stack/pop"), "{shown}");
}

#[test]
fn the_instructors_starter_is_graded_by_classroom_50() {
    let folder = tempfile::tempdir().unwrap();
    let repository = common::folder(&[("file", "")]);
    commit_all(repository.path());
    let mut shell = tool("sh", folder.path());
    shell.env("URL", format!("file://{}", repository.path().display()));
    succeeds(shell.args(["-ec", &blocks("ci.md", "sh")[0]]));
    let starter = folder.path().join("lab5");
    let bundle = common::folder(&[("autograder.py", &blocks("ci.md", "python")[0])]);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_labcheck"), bundle.path().join("labcheck"))
        .unwrap();
    succeeds(tool("cp", &starter).args(["-r", ".labcheck"]).arg(bundle.path().join("lab")));
    let mut python = tool("python3", &starter);
    python.envs(CLASSROOM).env("CLASSROOM50_BUNDLE_DIR", bundle.path());
    succeeds(python.arg(bundle.path().join("autograder.py")));
    let result = json(starter.join("result.json"));
    assert_eq!([&result["score"], &result["max-score"]], [1000, 9000]);
}

#[test]
fn completions_load_in_bash() {
    let script = format!("{}\ncomplete -p labcheck", blocks("install.md", "sh")[2]);
    assert!(succeeds(tool("bash", ROOT.as_ref()).args(["-ec", &script])).contains("_labcheck"));
}
