//! What a student sees: the report, the replay, and a starter.

use std::fs;

use predicates::str::contains;

use super::{FEW_RUNS, lab, message};
use crate::common::{self, folder, ids, labcheck, named};

const COUNTER: &str = "class Counter:
    def __init__(self, start: int):
        self.count = start

    def add(self, step: int) -> None:
        self.count += step

    def value(self) -> int:
        return self.count


def secret_sum(values: list[int]) -> int:
    return sum(values)  # the easy way
";
const SPEC: &str = "name = 'counter'\nreference = 'counter.py'\nruns = 20\n\
    [calls.secret_sum]\nhidden = true\npoints = 3\nexamples = ['secret_sum([424242])']\n";

fn counter() -> tempfile::TempDir {
    folder(&[("lab.toml", SPEC), ("counter.py", COUNTER)])
}

#[test]
fn a_failure_is_lines_to_paste_and_a_replay_shows_it_again() {
    let wrong = COUNTER.replace("+= step", "= step").replace("sum(values)", "1");
    let (lab, own) = (counter(), folder(&[("Lab 3 (final).py", &wrong)]));
    let report =
        labcheck().current_dir(own.path()).arg("check").arg(lab.path()).arg(".").output().unwrap();
    let report =
        String::from_utf8(report.stdout).unwrap().replace(lab.path().to_str().unwrap(), "LAB");
    common::snapshot("calls_report", &report);

    let result = common::check(lab.path(), own.path(), &[]);
    let add = named(&result, "Counter.add");
    let mut python = std::process::Command::new("python3");
    let pasted = python
        .env("PATH", common::path())
        .arg("-c")
        .arg(format!("{wrong}\n{}", add["input"].as_str().unwrap()));
    let printed = String::from_utf8(pasted.output().unwrap().stdout).unwrap();
    assert!(message(&result, "Counter.add").contains(&format!("returned {}, and", printed.trim())));
    let mut replay = labcheck();
    replay
        .arg("run")
        .arg(lab.path())
        .arg(own.path())
        .args(["--trial", add["trial"].as_str().unwrap()]);
    replay.assert().code(1).stdout(contains("^^^ counter/Counter.value: "));
}

#[test]
fn a_stub_earns_nothing_and_a_crash_on_loading_is_placed() {
    let stub = "class Counter:\n    def __init__(self, start): pass\n    def add(self, step): pass\n    def value(self): return 0\n";
    let crashes = format!("START = 1 / 0\n{}", COUNTER.replace("= start", "= start + START"));
    let results = common::check_each(
        counter().path(),
        [[("a.py", stub)], [("a.py", &crashes)], [("a.py", "def (")]],
        &[],
    );
    assert_eq!(ids(&results[0], "passed"), ["build", "names"], "{:#}", results[0]);
    assert!(message(&results[1], "build").contains("ZeroDivisionError"));
    assert_eq!(named(&results[1], "build")["evidence"][0]["line"], 1);
    assert!(message(&results[2], "build").starts_with("a.py does not compile"));
}

#[test]
fn a_starter_has_the_signatures_and_the_answers_but_no_secret() {
    let (lab, desk) = (counter(), folder(&[]));
    labcheck()
        .arg("starter")
        .arg(lab.path())
        .arg(desk.path())
        .args(["--language", "python", "--labcheck-source", env!("CARGO_MANIFEST_DIR")])
        .assert()
        .success();
    let read = |path: &str| fs::read_to_string(desk.path().join(path)).unwrap();
    common::snapshot("calls_skeleton", &read("counter.py"));
    let all =
        ["counter.py", ".labcheck/lab.toml", ".labcheck/snapshots/calls.json"].map(read).concat();
    assert!(
        ["easy way", "424242", "self.count", "\"secret_sum 0"].iter().all(|it| !all.contains(it))
    );

    let check = |text: &str| {
        fs::write(desk.path().join("counter.py"), text).unwrap();
        common::result_of(labcheck().current_dir(desk.path()).arg("check"))
    };
    let right = check(COUNTER);
    assert_eq!(
        (ids(&right, "pending"), &right["score"], &right["max_score"]),
        (vec!["secret_sum"], &4.into(), &7.into())
    );
    assert_eq!(ids(&check(&COUNTER.replace("+= step", "= step")), "failed"), ["Counter.add"]);
}

#[test]
#[ignore = "needs a minute"]
fn every_skeleton_builds_and_fails_and_the_reference_passes_on_the_recorded_answers() {
    for name in ["java-tools", "java-shapes", "python-tools", "c-tools", "cpp-tools", "rust-tools"]
    {
        let (desk, language) = (folder(&[]), name.split('-').next().unwrap());
        labcheck()
            .arg("starter")
            .arg(lab(name))
            .arg(desk.path())
            .args(["--language", language, "--labcheck-source", env!("CARGO_MANIFEST_DIR")])
            .assert()
            .success();
        let skeleton =
            common::result_of(labcheck().current_dir(desk.path()).arg("check").args(FEW_RUNS));
        let is_expected = |id: &&str| ["build", "names"].contains(id) || id.ends_with(".new");
        assert!(
            ids(&skeleton, "passed").contains(&"build")
                && ids(&skeleton, "passed").iter().all(is_expected),
            "{name}: {:?}\n{skeleton:#}",
            ids(&skeleton, "passed")
        );
        let solved =
            common::check(desk.path().join(".labcheck"), lab(name).join("reference"), &FEW_RUNS);
        assert_eq!(solved["score"], solved["max_score"], "{solved:#}");
    }
}

#[test]
fn recursion_that_is_too_deep_only_for_a_long_list_costs_nothing() {
    let bag = "class Bag:\n    def __init__(self): self.items = ()\n    \
        def add(self, item: int) -> None: self.items += (item,)\n    \
        def total(self) -> int: return sum(self.items)\n";
    let recursive = bag.replace("sum(", "add_up(")
        + "def add_up(it): return it[0] + add_up(it[1:]) if it else 0\n";
    let lab = folder(&[("lab.toml", "reference = 'bag.py'\nruns = 20\n[calls]"), ("bag.py", bag)]);
    let result = common::check(lab.path(), folder(&[("bag.py", &recursive)]).path(), &[]);
    assert_eq!(result["score"], result["max_score"], "{result:#}");
}

#[test]
fn the_class_report_groups_a_cause_under_its_name_as_it_is_spelt() {
    let wrong = COUNTER.replace("sum(values)", "0");
    let class = folder(&[("ada/counter.py", &wrong), ("bob/counter.py", &wrong)]);
    let (lab, out) = (counter(), folder(&[]));
    let mut grade = labcheck();
    grade.arg("grade").args([lab.path(), class.path()]).arg("--out").arg(out.path());
    grade.arg("--unconfined").assert().success();
    let page = fs::read_to_string(out.path().join("index.html")).unwrap();
    assert!(page.contains("<b>2 students</b>: <span><code>secret_sum</code> returns"), "{page}");
}
