//! Checkstyle and other linters.

use predicates::str::contains;
use tempfile::TempDir;

use super::docs::example;
use super::{STACK, WAR, changed, check_with, said};
use crate::common::{folder, ids, labcheck, labcheck_with_tools, named, result_of};

const COURSE: &str = r#"<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "c.dtd">
<module name="Checker"><property name="severity" value="warning"/>
<module name="TreeWalker"><module name="FinalParameters"/></module></module>"#;

/// A lab that checks nothing but style, with this `[[check]]`.
fn lab_with(check: &str, more: &[(&str, &str)]) -> TempDir {
    folder(&[&[("lab.toml", &*format!("format = 1\n{check}"))], more].concat())
}

#[test]
#[ignore = "needs checkstyle"]
fn a_habit_is_one_error_and_a_file_counts_once_in_an_assignment() {
    let stack = changed(&changed(STACK, "top = ", "top="), "Node below", "Node Below")
        .replace("= below", "= Below")
        .replace(".below", ".Below");
    let war = changed(WAR, "int lead = ", ";;\nint lead = ");
    let files = [("Stack.java", &*stack), ("GameOfWar.java", WAR)];
    let result = check_with(&["checkstyle"], "ics211-h07", &files);
    assert!(
        said(&result, "stack/style").contains("3 rules broken, in 6 places"),
        "{}",
        said(&result, "stack/style")
    );
    assert!(said(&result, "stack/style").contains("(WhitespaceAround, 4 places)"));
    assert_eq!(named(&result, "war/style")["status"], "passed");
    assert_eq!(result["rubric"][3]["message"], "Waits for a person. The linter suggests 75%.");

    let result = check_with(&["checkstyle"], "ics211-h07", &[files[0], ("GameOfWar.java", &war)]);
    assert_eq!(result["rubric"][3]["message"], "Waits for a person. The linter suggests 50%.");
    assert_eq!(result["rubric"][3]["pending_score"], 2);
}

#[test]
#[ignore = "needs checkstyle"]
fn the_courses_own_file_gives_points_and_a_broken_one_is_the_labs_fault() {
    let spec = example("course.xml");
    let lab = folder(&[("lab.toml", &spec), ("course.xml", COURSE)]);
    let result = check_with(&["checkstyle"], lab.path(), &[("Stack.java", STACK)]);
    assert_eq!(
        (&named(&result, "style")["score"], &named(&result, "style")["max_score"]),
        (&1.5.into(), &2.into())
    );
    assert!(said(&result, "style").contains("FinalParameters"));

    let lab = folder(&[("lab.toml", &spec), ("course.xml", &changed(COURSE, "FinalP", "NoSuchP"))]);
    let work = folder(&[("Stack.java", STACK)]);
    let mut command = labcheck_with_tools();
    command.args(["check", "--runs", "1"]).args([lab.path(), work.path()]);
    command.assert().code(2).stdout("").stderr(contains("cannot use course.xml"));
}

#[test]
#[ignore = "needs checkstyle"]
fn checkstyle_is_found_where_the_user_says_and_where_homebrew_puts_it() {
    let doctor = |name: &str, value: &std::path::Path| {
        let mut command = labcheck_with_tools();
        command.arg("doctor").env("PATH", "").env_remove("CONDA_PREFIX").env(name, value);
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    let report =
        String::from_utf8(labcheck_with_tools().arg("doctor").output().unwrap().stdout).unwrap();
    let row = report.lines().find(|line| line.starts_with("  Checkstyle")).unwrap();
    let (version, jar) = row.split_once(", from ").unwrap();
    let cellar = folder(&[("opt/checkstyle/libexec/README", "")]);
    let copy =
        cellar.path().canonicalize().unwrap().join("opt/checkstyle/libexec/checkstyle-1-all.jar");
    std::fs::copy(jar, &copy).unwrap();
    let found = format!("{version}, from {}", copy.display());
    assert!(doctor("HOMEBREW_PREFIX", cellar.path()).contains(&found));
    assert!(doctor("LABCHECK_CHECKSTYLE", &copy).contains(&found));
    assert!(
        doctor("LABCHECK_CHECKSTYLE", cellar.path()).contains("Checkstyle  missing; install it")
    );
}

#[test]
#[ignore = "needs Debian's checkstyle"]
fn debians_checkstyle_gives_the_same_findings() {
    let work = folder(&[("Stack.java", &changed(STACK, "top = ", "top="))]);
    let mut command = labcheck_with_tools();
    command.env("LABCHECK_JUNIT", "");
    command.env("LABCHECK_CHECKSTYLE", "/usr/share/java").args(["check", "stack", "--runs", "1"]);
    let words = said(&result_of(command.arg(work.path())), "style");
    assert!(words.contains("1 rule broken, in 4 places"), "{words}");
}

#[test]
#[ignore = "needs ruff"]
fn ruff_is_named_in_the_same_way_and_a_student_cannot_silence_it() {
    let lab = lab_with(&example("\"ruff\""), &[]);
    let files = [("a.py", "import os  # noqa\nimport sys\n"), ("ruff.toml", "lint.select = []")];
    let result = check_with(&[], lab.path(), &files);
    assert!(said(&result, "style").contains("(F401, 2 places)"), "{}", said(&result, "style"));
    assert!(result["environment"]["tools"]["ruff"].as_str().unwrap().starts_with("ruff "));
    assert_eq!(check_with(&[], lab.path(), &[("a.py", "print(1)\n")])["score"], 1);
}

#[test]
fn any_program_that_prints_places_is_a_linter() {
    let lab = lab_with(&example("\"cc\""), &[]);
    let result =
        check_with(&[], lab.path(), &[("my work/a.c", "int main(void) {\n  int a, b;\n}\n")]);
    assert!(said(&result, "style").contains("(-Wunused-variable, 2 places)"));
    assert_eq!(check_with(&[], lab.path(), &[("a.c", "int main(void) {}\n")])["score"], 1);
}

#[test]
fn a_missing_linter_waits_and_a_failing_one_is_the_labs_fault() {
    let (check, work) = (example("\"cc\""), folder(&[("a.c", "int main(void) {}\n")]));
    let lab = lab_with(&changed(&check, "\"cc\"", "\"no-such-linter\""), &[]);
    let result = result_of(labcheck().arg("check").args([lab.path(), work.path()]));
    assert_eq!((ids(&result, "pending"), &result["pending_score"]), (vec!["style"], &1.into()));
    assert!(said(&result, "style").contains("sudo apt install gcc"));

    let lab = lab_with(&changed(&check, "-Wall", "--no-such-option"), &[]);
    labcheck()
        .arg("check")
        .args([lab.path(), work.path()])
        .assert()
        .code(2)
        .stderr(contains("cc failed"));
}

#[test]
fn an_authors_mistakes_are_named() {
    for (check, words) in [
        ("kind = 'style'", "needs `style`"),
        ("kind = 'style'\nstyle = { linter = 'checkstyle' }", "reads only Java"),
        ("kind = 'style'\nstyle = { linter = 'cc', args = ['{config}'] }", "both `config`"),
        ("kind = 'style'\nstyle = { linter = 'ruff', config = 'gone.toml' }", "cannot be read"),
        ("kind = 'tests'\ntests = 'exist'", "needs `[tests.LANGUAGE]`"),
        ("suite = { file = 'lab.toml' }", "a test file in Java or Python"),
        (
            "kind = 'manual'\n[tests.java]\ncorrect = 'lab.toml'\nfaulty = [{ fault = 'x', replace = 'a' }]",
            "times, not once",
        ),
    ] {
        let lab = lab_with(&format!("[[check]]\nid = 'a'\n{check}"), &[]);
        labcheck()
            .arg("check")
            .args([lab.path(), lab.path()])
            .assert()
            .code(2)
            .stderr(contains(words));
    }
}
