//! Beginners' errors, through the real compilers.
//!
//! In a file of `fixtures/mistakes`, `== WORDS` starts a program whose report must have those words,
//! and `-- WORDS` the body of its `main`. `## NAME` starts another of its files. The words `nothing`
//! mark an error that has no sentence, and must not be given another's.

use std::fs;

use serde_json::Value;

use crate::common::{Desk, labcheck, named, path};

const JAVA: &str = "public class Main {\npublic static void main(String[] args) {\nBODY}\n}\n";
const C: &str = "#include <stdio.h>\nint main(void) {\nBODY}\n";
const RUST: &str = "fn main() {\nBODY}\n";

fn desk(settings: &str) -> Desk {
    let spec = format!("[program]\ndiagnose_memory = false\n{settings}");
    Desk::with(&[("lab/lab.toml", &spec), ("lab/cases/one.in", "a"), ("lab/cases/one.ans", "1")])
}

/// Marks the programs of a list as one class, with the tools on this `PATH`.
fn assert_explained(desk: &Desk, list: &str, (main, around): (&str, &str), path: &str) {
    let list = format!("{}/fixtures/mistakes/{list}.txt", env!("CARGO_MANIFEST_DIR"));
    let mut programs: Vec<(&str, String)> = Vec::new();
    let list = fs::read_to_string(list).unwrap();
    for line in list.lines() {
        match line.starts_with("== ") || line.starts_with("-- ") {
            true => programs.push((line, String::new())),
            false => programs.last_mut().unwrap().1 += &format!("{line}\n"),
        }
    }
    for (index, (heading, text)) in programs.iter().enumerate() {
        let text =
            if heading.starts_with("--") { around.replace("BODY", text) } else { text.clone() };
        for file in format!("{main}\n{text}").split("## ") {
            let (name, text) = file.split_once('\n').unwrap();
            desk.write(&format!("class/s{index:02}/{name}"), text);
        }
    }
    let mut grade = labcheck();
    grade.current_dir(desk.path("")).env("PATH", path);
    grade.args(["grade", "lab", "class", "--out", "out", "--jobs", "1"]);
    grade.args((!cfg!(target_os = "linux")).then_some("--unconfined")).assert().success();
    let results: Value = serde_json::from_str(&desk.read("out/results.json")).unwrap();
    let results = results["students"].as_array().unwrap();
    assert_eq!(results.len(), programs.len());
    let mut wrong = String::new();
    for ((heading, text), result) in programs.iter().zip(results) {
        let checks = result["checks"].as_array().unwrap();
        let failed = checks.iter().find(|it| it["status"] == "failed").unwrap_or(&checks[0]);
        let message = failed["message"].as_str().unwrap_or_default();
        let is_right = match &heading[3..] {
            "nothing" => message.contains("does not compile. Mend the first"),
            words => message.contains(words),
        };
        if !is_right {
            let shown = failed["evidence"][0]["text"].as_str().unwrap_or_default();
            wrong += &format!(
                "{heading}\n{text}{message}\n{}\n\n",
                &shown.lines().take(6).collect::<Vec<_>>().join("\n")
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn java_errors_are_explained() {
    assert_explained(&desk(""), "java", ("Main.java", JAVA), path());
}

#[test]
fn python_errors_are_explained() {
    assert_explained(&desk(""), "python", ("main.py", "BODY"), path());
}

#[test]
fn c_errors_are_explained() {
    assert_explained(&desk(""), "c", ("main.c", C), path());
    assert_explained(&desk("flags.c = ['-Wall', '-Werror']"), "warnings", ("main.c", C), path());
}

#[test]
#[ignore = "takes long"]
fn cpp_errors_are_explained() {
    assert_explained(&desk(""), "cpp", ("main.cpp", ""), path());
}

#[test]
#[ignore = "takes long"]
fn rust_errors_are_explained() {
    assert_explained(&desk(""), "rust", ("main.rs", RUST), path());
}

/// labcheck gives its tools a locale of its own, which GCC ignores on Windows.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs GCC's translations"]
fn a_compiler_that_speaks_german_gets_the_same_sentences() {
    use std::os::unix::fs::PermissionsExt;
    let tools = Desk::with(&[("bin/cc", "#!/bin/sh\nLANGUAGE=de exec /usr/bin/gcc \"$@\"\n")]);
    fs::set_permissions(tools.path("bin/cc"), fs::Permissions::from_mode(0o755)).unwrap();
    let (desk, path) = (desk(""), format!("{}:{}", tools.path("bin").display(), path()));
    assert_explained(&desk, "c", ("main.c", C), &path);
    assert!(desk.read("out/results.json").contains("Fehler: "));
}

#[test]
fn the_sentence_is_in_every_report() {
    let (desk, sentence) = (desk(""), "Python has no");
    desk.write("class/ada/main.py", "x++\n");
    desk.expect("check lab class/ada --json r.json --junit r.xml", 1, &[sentence]);
    desk.expect("grade lab class --out out --unconfined", 0, &[]);
    let mut github = labcheck();
    github.current_dir(desk.path("")).args(["check", "lab", "class/ada", "--github"]);
    github.env("GITHUB_STEP_SUMMARY", desk.path("summary.md")).assert().code(1);
    for report in ["r.json", "r.xml", "summary.md", "out/students/ada.html"] {
        assert!(desk.read(report).contains(sentence), "{report}");
    }
}

#[test]
fn a_crash_in_a_call_or_a_courses_test_is_explained_too() {
    let suite = "import unittest\nfrom a import first\nclass T(unittest.TestCase):\n    \
                 def test_one(self):\n        self.assertEqual(first(1), 1)\n";
    let spec = "reference = 'a.py'\n[calls]\n[[check]]\nid = 'course'\nsuite.file = 'test_a.py'";
    let reference = "def first(n: int) -> int:\n    return n\n";
    let desk =
        Desk::with(&[("lab/lab.toml", spec), ("lab/a.py", reference), ("lab/test_a.py", suite)]);
    let explains =
        |result: &Value, id| named(result, id)["message"].to_string().contains("from 0 to");
    let slip = desk.check("a.py", "def first(n):\n    return [][n]\n");
    assert!(explains(&slip, "first") && explains(&slip, "course"), "{slip:#}");
    let meant = desk.fails("a.py", "def first(n):\n    raise IndexError()\n", &["first", "course"]);
    assert!(!explains(&meant, "first"), "{meant:#}");
}
