//! A starter's workflows, and the results that CI services read.

use std::fs;
use std::path::Path;

use base64::Engine;
use serde_json::{Value, json};
use yaml_rust2::YamlLoader;

use super::desk::*;
use crate::common;

pub const CLASSROOM: [(&str, &str); 5] = [
    ("CLASSROOM", "cs1"),
    ("ASSIGNMENT", "hw1"),
    ("SUBMISSION_TAG", "submit/1"),
    ("COMMIT_URL", "commit"),
    ("RELEASE_URL", "release"),
];

/// Checks with every output, which is written to `out`, and gives the log.
fn check_in_ci(lab: impl AsRef<Path>, work: &Path, out: &Path) -> String {
    let mut check = common::labcheck();
    check.current_dir(work).arg("check").arg(lab.as_ref()).args([".", "--runs", "12", "--github"]);
    for name in ["junit", "classroom50", "gradescope"] {
        check.arg(format!("--{name}")).arg(out.join(name));
    }
    check.env("GITHUB_STEP_SUMMARY", out.join("summary")).env("GITHUB_OUTPUT", out.join("output"));
    printed(check.envs(CLASSROOM).assert().code(1).get_output())
}

fn reporter_result(out: &Path) -> Value {
    let line = fs::read_to_string(out.join("output")).unwrap();
    let decoded =
        base64::prelude::BASE64_STANDARD.decode(line.trim().strip_prefix("result=").unwrap());
    serde_json::from_slice(&decoded.unwrap()).unwrap()
}

fn sum(result: &Value, key: &str) -> f64 {
    result["tests"].as_array().unwrap().iter().map(|test| test[key].as_f64().unwrap()).sum()
}

/// Each test case's name with its children's tags, as another XML parser reads them.
fn junit_cases(file: &Path) -> String {
    let script = "import sys, xml.etree.ElementTree as x\n\
        for c in x.parse(sys.argv[1]).iter('testcase'): print(c.get('name'), *[k.tag for k in c])";
    succeeds(tool("python3", Path::new("/")).args(["-c", script]).arg(file))
}

#[test]
fn every_output_has_the_score_and_none_has_a_hidden_cases_details() {
    let (lab, out) = (double(), tempfile::tempdir().unwrap());
    let (work, out) = (common::folder(&[("main.py", WRONG_WHEN_LARGE)]), out.path());
    let log = check_in_ci(lab.path(), work.path(), out);
    assert!(log.contains("::error file=main.py,line=1,title=double/large::"), "{log}");
    let reporter = reporter_result(out);
    assert_keeps_secrets(&format!("{log}{reporter}"));
    files(out).iter().for_each(|file| assert_keeps_secrets(&fs::read_to_string(file).unwrap()));

    let cases =
        "build system-out\nlarge failure system-out\nsmall system-out\ngenerated system-out\n";
    assert_eq!(junit_cases(&out.join("junit")), cases);
    assert_eq!(
        (&reporter["status"], &reporter["max_score"], sum(&reporter, "score")),
        (&json!("fail"), &json!(4.5), 2.0)
    );
    let classroom = json(out.join("classroom50"));
    assert_eq!([&classroom["score"], &classroom["max-score"]], [200, 450]);
    assert_eq!([sum(&classroom, "score"), sum(&classroom, "max-score")], [200.0, 450.0]);
    assert_eq!(classroom["review"], "commit");
    assert_eq!(classroom["datetime"].as_str().unwrap().len(), "2026-01-01T00:00:00Z".len());
    common::snapshot(
        "job-summary",
        fs::read_to_string(out.join("summary")).unwrap().split("main.py:").next().unwrap(),
    );
}

#[test]
fn a_rubric_gives_the_score_and_a_compile_error_is_annotated_on_its_line() {
    let (desk, out) = (Desk::new("ics211-h07", "java"), tempfile::tempdir().unwrap());
    desk.solve("stack/correct/java");
    let war = "src/edu/ics211/h07/GameOfWar.java";
    desk.write(war, &desk.read(war).replace("(Deck d)", "(Dek d)"));
    let log = check_in_ci("ics211-h07", &desk.path(""), out.path());
    assert!(log.contains(&format!("::error file={war},line=6,title=war/build::")), "{log}");
    let gradescope = json(out.path().join("gradescope"));
    assert_eq!(sum(&gradescope, "score"), gradescope["score"].as_f64().unwrap());
    assert!(sum(&gradescope, "score") > 0.0 && sum(&gradescope, "max_score") <= 6.0);
}

#[test]
fn nothing_of_a_students_becomes_a_workflow_command_or_markup() {
    let hostile = r#"import sys
text = "::error::a\r::add-mask::b\n  ::stop-commands::c ##[error]d %0A::warning::e \x00\x1b[2J\n```\n<img src=x>]]>"
print(text)
sys.exit(text)"#;
    for files in [[("main.py", hostile)], [("::notice::f,line=9.py", "def (")]] {
        let (lab, work, out) = (double(), common::folder(&files), tempfile::tempdir().unwrap());
        let log = check_in_ci(lab.path(), work.path(), out.path());
        let reporter = reporter_result(out.path());
        let messages = reporter["tests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|test| test["message"].as_str().unwrap());
        for line in messages.chain([&*log]).flat_map(|text| text.split(['\n', '\r'])) {
            let properties =
                line.strip_prefix("::error file=").and_then(|rest| rest.split_once("::"));
            let is_ours = properties.is_some_and(|(all, _)| {
                all.split(',').count() == 3 && all.contains(",title=double/")
            });
            assert!(is_ours || !line.trim_start().starts_with("::"), "{line}");
            assert!(!line.contains("##["), "{line}");
        }
        let summary = fs::read_to_string(out.path().join("summary")).unwrap();
        let (_, report) = summary.split_once("### Report\n\n").unwrap();
        assert!(report.lines().all(|line| line.starts_with("    ")), "{report}");
        assert!(junit_cases(&out.path().join("junit")).contains("failure"));
    }
}

/// The shell commands of a starter's two workflows.
pub fn scripts(desk: &Desk) -> [Vec<String>; 2] {
    let load = |path| YamlLoader::load_from_str(&desk.read(path)).unwrap().remove(0);
    let (github, gitlab) = (load(".github/workflows/labcheck.yml"), load(".gitlab-ci.yml"));
    let steps = github["jobs"]["check"]["steps"].as_vec().unwrap().iter().map(|step| &step["run"]);
    let lines = gitlab["labcheck"]["script"].as_vec().unwrap().iter();
    [Vec::from_iter(steps), Vec::from_iter(lines)].map(|scripts| {
        scripts.iter().filter_map(|script| script.as_str().map(String::from)).collect()
    })
}

#[test]
fn each_workflow_marks_a_clone_with_the_cached_labcheck() {
    let desk = Desk::new("falling-stars", "python");
    commit_all(&desk.path(""));
    let [github, gitlab] = scripts(&desk);
    // GitHub leaves out the step that installs when the cache has labcheck.
    for script in [github.last().unwrap().clone(), gitlab.join("\n")] {
        let clone = tempfile::tempdir().unwrap();
        succeeds(tool("git", clone.path()).args(["clone", "-q"]).arg(desk.path("")).arg("."));
        let cached = clone.path().join("target/labcheck/bin");
        fs::create_dir_all(&cached).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_labcheck"), cached.join("labcheck"))
            .unwrap();
        let mut shell = tool("bash", clone.path());
        shell.env_remove("GITHUB_STEP_SUMMARY").env_remove("GITHUB_OUTPUT");
        let done = shell.args(["-ec", &script]).output().unwrap();
        assert_eq!(done.status.code(), Some(1), "{}", printed(&done));
        assert!(!printed(&done).contains("edited"));
        assert!(junit_cases(&clone.path().join("target/labcheck.xml")).contains("ends failure"));
    }
}

#[test]
#[ignore = "needs actionlint"]
fn every_workflow_is_valid() {
    let desks = [Desk::new("ics211-h07", "java"), Desk::new("stack", "rust")];
    let workflow = ".github/workflows/labcheck.yml";
    let reporter = blocks("ci.md", "yaml")[0]
        .lines()
        .map(|line| format!("      {line}\n"))
        .collect::<String>();
    desks[1].write(workflow, &(desks[1].read(workflow) + &reporter));
    let ours = files(&Path::new(ROOT).join(".github/workflows"));
    succeeds(
        tool("actionlint", Path::new(ROOT))
            .args(desks.each_ref().map(|desk| desk.path(workflow)))
            .args(ours),
    );
}
