//! The library, as a Rust author uses it in a test of their own.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use labcheck::Checker;
use predicates::prelude::*;

use super::desk::*;

fn script(folder: &Path, name: &str, answer: &str) -> PathBuf {
    let path = folder.join(name);
    // By another process, since a file that this one has open for writing cannot be run.
    let text = format!("#!/bin/sh\nread n\necho $(({answer}))");
    succeeds(tool("sh", folder).args(["-c", "printf '%s\\n' \"$0\" > \"$1\"", &text, name]));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn a_checker_gives_a_python_referee_the_helper_unless_the_lab_has_its_own() {
    let spec = "name = 'a'\nruns = 2\nreferee.program = 'referee.py'\ncheck = [{ id = 'doubles' }]";
    let referee = "from labcheck_referee import serve
def judge(run):
    run.send(21)
    run.passed('doubles') if run.read_line() == '42' else run.fault('doubles', 'Not 42')
serve(judge)";
    let lab = crate::common::folder(&[("lab.toml", spec), ("referee.py", referee)]);
    let check =
        |name, answer| Checker::new(lab.path()).program(script(lab.path(), name, answer)).check();
    assert_eq!(check("right", "n * 2").unwrap().passed(), ["a/build", "a/doubles"]);
    assert_eq!(check("wrong", "n * 3").unwrap().failed(), ["a/doubles"]);

    fs::write(lab.path().join("labcheck_referee.py"), "raise SystemExit('the own helper')")
        .unwrap();
    assert!(check("right", "n * 2").unwrap_err().to_string().contains("the own helper"));
}

#[test]
fn a_checker_marks_a_built_program_and_hides_what_is_hidden() {
    let lab = double();
    let (right, wrong) =
        (script(lab.path(), "right", "n * 2"), script(lab.path(), "wrong", "n * 3"));
    let checker = Checker::new(lab.path()).runs(5).seed(1);

    let report = checker.clone().program(&right).check().unwrap();
    assert_eq!((report.assert_passed().score(), report.max_score()), (3.5, 4.5));
    assert!(report.explanation("double/generated").unwrap().contains("needs the lab's reference"));

    let report = checker.clone().program(wrong).reference(right).check().unwrap();
    assert_eq!(report.failed(), ["double/large", "double/small", "double/generated"]);
    assert_eq!(report.passed(), ["double/build"]);
    assert!(
        predicate::str::contains("printed   12").eval(&report.explanation("double/small").unwrap())
    );
    assert_keeps_secrets(&report.to_string());
    assert!(std::panic::catch_unwind(|| report.assert_passed().score()).is_err());

    let error = checker.program(lab.path().join("missing")).check().unwrap_err();
    assert!(error.to_string().contains("could not start"), "{error}");
}
