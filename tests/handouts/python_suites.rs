//! A course's pytest and unittest files, and the data that runs and tests are given.

use predicates::str::contains;
use serde_json::Value;
use tempfile::TempDir;

use super::{changed, said};
use crate::common::{check, folder, ids, labcheck, labcheck_with_tools, result_of};

const SHAPES: &str = "def area(side):\n    return side * side\n\n\
                      def half(n):\n    if n % 2:\n        raise ValueError(n)\n    return n // 2\n";
const UNITTEST: &str = "import unittest
from shapes import area, half

class Shapes(unittest.TestCase):
    def test_area(self):
        for side in (0, 3):
            with self.subTest(side=side):
                self.assertEqual(area(side), side ** 2)

    def test_odd(self):
        self.assertRaises(Exception, half, 3)

    def test_read(self):
        with open('side.txt') as file:
            self.assertEqual(area(int(file.read())), 49)
";
const PYTEST: &str = "import pytest
from shapes import *

@pytest.mark.parametrize('side', [0, 3])
def test_area(side):
    assert area(side) == side ** 2

class TestHalf:
    def test_odd(self):
        with pytest.raises(Exception):
            half(3)

def test_read(side, capsys, tmp_path):
    assert area(side) == 49

@pytest.mark.skip
def test_later():
    assert False
";
const CONFTEST: &str =
    "import pytest\n@pytest.fixture\ndef side():\n    return int(open('side.txt').read())\n";
const SPEC: &str = "reference = 'reference/shapes.py'
[program]
data = ['data/side.txt']
[limits]
cpu_seconds = 0.5
[[check]]
id = 't'
suite = { file = 'test_shapes.py', each = true }";

fn lab(spec: &str, suite: &str) -> TempDir {
    folder(&[
        ("lab.toml", spec),
        ("test_shapes.py", suite),
        ("conftest.py", CONFTEST),
        ("data/side.txt", "7\n"),
        ("reference/shapes.py", SHAPES),
    ])
}

fn pytest_lab() -> TempDir {
    let spec = changed(SPEC, "each = true", "each = true, helpers = ['conftest.py']");
    lab(&spec, PYTEST)
}

fn check_files(lab: &TempDir, files: &[(&str, &str)]) -> Value {
    check(lab.path(), folder(files).path(), &[])
}

fn with_pytest(lab: &TempDir, files: &[(&str, &str)]) -> Value {
    let work = folder(files);
    result_of(labcheck_with_tools().arg("check").args([lab.path(), work.path()]))
}

const ALL: [&str; 4] = ["build", "t:test_area", "t:test_odd", "t:test_read"];

/// Right functions among all that students put around them.
fn untidy() -> String {
    format!(
        "n = int(input('Side: '))\nprint(area(n))\n{SHAPES}\ndef test_mine():\n    assert False\n\
         while True:\n    try:\n        input()\n        break\n    except:\n        pass\nexit()\n"
    )
}

#[test]
fn top_level_code_another_file_name_and_own_data_cost_nothing() {
    let files = [("hw/lab 3.py", &*untidy()), ("hw/side.txt", "1"), ("hw/test_shapes.py", "")];
    let result = check_files(&lab(SPEC, UNITTEST), &files);
    assert_eq!(ids(&result, "passed"), ALL, "{result}");
}

#[test]
fn a_missing_function_fails_only_its_own_test_though_that_expects_any_exception() {
    let result =
        check_files(&lab(SPEC, UNITTEST), &[("shapes.py", &changed(SHAPES, "half", "halve"))]);
    assert_eq!(ids(&result, "failed"), ["t:test_odd"]);
    assert!(said(&result, "t:test_odd").contains("shapes.py has no `half`"));
}

#[test]
fn a_name_that_a_top_level_crash_kept_from_being_made_is_explained() {
    let shapes = format!("{}half = 1 // 0\n", changed(SHAPES, "half", "halve"));
    let result = check_files(&lab(SPEC, UNITTEST), &[("shapes.py", &shapes)]);
    let why = "has no `half`, since line 8 of shapes.py stopped with ZeroDivisionError";
    assert!(said(&result, "t:test_odd").contains(why), "{result}");
}

#[test]
fn a_hang_or_an_exit_fails_only_its_own_test() {
    let faults =
        "while side == 3: pass\n    if side == 7: __import__('os')._exit(0)\n    return side";
    let result = check_files(
        &lab(SPEC, UNITTEST),
        &[("shapes.py", &changed(SHAPES, "return side", faults))],
    );
    assert_eq!(ids(&result, "passed"), ["build", "t:test_odd"]);
    assert!(said(&result, "t:test_area").contains("does not finish"));
    assert!(said(&result, "t:test_read").contains("your code ends the whole program"));
}

#[test]
fn a_failing_subtest_fails_its_test_and_is_named() {
    let shapes = changed(SHAPES, "side * side", "side * side or 1");
    let result = check_files(&lab(SPEC, UNITTEST), &[("shapes.py", &shapes)]);
    assert_eq!(ids(&result, "failed"), ["t:test_area"]);
    assert!(said(&result, "t:test_area").contains("1 != 0 (for side=0)"));
}

#[test]
fn two_files_that_could_be_meant_go_to_a_person() {
    let other = changed(SHAPES, "side * side", "side ** 2");
    let result =
        check_files(&lab(SPEC, UNITTEST), &[("a/shapes.py", SHAPES), ("b/shapes.py", &other)]);
    assert_eq!(
        result["attention"][0],
        "a/shapes.py was marked, but b/shapes.py could equally be meant."
    );
}

#[test]
fn a_library_that_the_machine_lacks_is_never_the_students_fault() {
    let suite =
        changed(UNITTEST, "import unittest", "import unittest\nfrom not_installed import odd");
    let suite = changed(&suite, "half, 3", "half, odd()");
    for spec in [SPEC, &changed(SPEC, "reference = 'reference/shapes.py'", "")] {
        let result = check_files(&lab(spec, &suite), &[("shapes.py", SHAPES)]);
        assert_eq!(ids(&result, "pending"), ["t:test_odd"]);
        assert!(said(&result, "t:test_odd").contains("`not_installed`"));
    }
}

#[test]
fn an_import_that_is_relative_or_tried_only_to_reword_its_error_costs_only_its_own_tests() {
    let tried = "try:\n    from .shapes import area, half\n\
                 except ImportError:\n    raise ImportError('Write them all') from None";
    let lab = lab(SPEC, &changed(UNITTEST, "from shapes import area, half", tried));
    let result = check_files(&lab, &[("shapes.py", &changed(SHAPES, "half", "halve"))]);
    assert_eq!(ids(&result, "failed"), ["t:test_odd"], "{result}");
}

#[test]
fn data_is_found_by_its_path_from_the_test_file() {
    let suite = changed(UNITTEST, "'side.txt'", "'../data/side.txt'");
    let lab = folder(&[
        ("lab.toml", &changed(SPEC, "'test_shapes.py'", "'tests/test_shapes.py'")),
        ("tests/test_shapes.py", &suite),
        ("data/side.txt", "7"),
        ("reference/shapes.py", SHAPES),
    ]);
    for path in ["shapes.py", "hw/src/shapes.py"] {
        let result = check_files(&lab, &[(path, SHAPES), ("hw/data/side.txt", "1")]);
        assert_eq!(ids(&result, "passed"), ALL, "{result}");
    }
}

const PREPARED: &str = "import unittest
from shapes import area, half
HALVES = []
for n in (2, 4):
    HALVES.append(half(n))
LAST = HALVES[-1]
def last():
    return LAST
class Shapes(unittest.TestCase):
    def test_area(self):
        self.assertEqual(area(3), 9)
    def test_first(self):
        self.assertEqual(HALVES[0], 1)
    def test_last(self):
        self.assertIsNotNone(last())
";

#[test]
fn a_crash_or_a_hang_at_the_test_files_top_level_fails_the_tests_that_need_its_values() {
    let lab = lab(SPEC, PREPARED);
    for (fault, why) in [
        ("1 // (n - 4)", "stops with ZeroDivisionError"),
        ("while n == 4: pass", "your code does not come back from it"),
    ] {
        let shapes = changed(SHAPES, "return n", &format!("{fault}\n    return n"));
        let result = check_files(&lab, &[("shapes.py", &shapes)]);
        assert_eq!(ids(&result, "failed"), ["t:test_first", "t:test_last"], "{result}");
        let said = said(&result, "t:test_last");
        assert!(said.contains("It needs line 4 of test_shapes.py") && said.contains(why), "{said}");
    }
}

#[test]
fn an_assertion_at_the_test_files_top_level_fails_every_test() {
    let lab = lab(SPEC, &changed(PREPARED, "HALVES = []", "assert half(8) == 4\nHALVES = []"));
    let result = check_files(&lab, &[("shapes.py", &changed(SHAPES, "n // 2", "n // 2 % 4"))]);
    assert_eq!(ids(&result, "passed"), ["build"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_whose_cases_cannot_be_made_fails_alone_though_there_is_no_reference() {
    let suite = "import pytest\nfrom shapes import area, half\nCASES = list(range(half(4)))\n\
        class TestAll:\n    @pytest.mark.parametrize('n', CASES)\n    def test_cases(self, n): pass\n    \
        def test_area(self): assert area(3) == 9\n\
        def test_text(): assert str(area(2)).startswith('5')\n";
    let lab = lab(&changed(SPEC, "reference = 'reference/shapes.py'", ""), suite);
    for shapes in [changed(SHAPES, "n // 2", "n // 0"), changed(SHAPES, "half", "halve")] {
        let result = with_pytest(&lab, &[("shapes.py", &shapes)]);
        assert_eq!(ids(&result, "failed"), ["t:test_cases", "t:test_text"], "{result}");
        assert!(said(&result, "t:test_text").contains("assert '4'.startswith('5')"), "{result}");
    }
}

#[test]
#[cfg(unix)]
fn a_test_can_start_the_students_file_as_a_command_whatever_its_name() {
    let suite = "import subprocess, unittest\nclass Runs(unittest.TestCase):\n    \
        def test_run(self): self.assertEqual(subprocess.getoutput('./shapes.py'), '9')\n";
    let lab = lab(&changed(SPEC, "cpu_seconds = 0.5", ""), suite);
    for name in ["shapes.py", "week3.py"] {
        let program = "#!/usr/bin/env python3\nprint(9)\n";
        assert_eq!(ids(&with_pytest(&lab, &[(name, program)]), "passed"), ["build", "t:test_run"]);
    }
}

#[test]
fn without_pytest_the_checks_wait_and_say_how_to_install_it() {
    let result = check_files(&pytest_lab(), &[("shapes.py", SHAPES)]);
    assert_eq!(ids(&result, "pending"), ALL[1..]);
    assert!(said(&result, "t:test_odd").contains("pytest was not found. Install it with"));
}

#[test]
#[ignore = "needs pytest"]
fn pytest_runs_with_the_labs_fixtures_and_none_of_the_students_settings() {
    let hook = "def pytest_collection_modifyitems(items):\n    items.clear()\n";
    let files = [
        ("shapes.py", &*untidy()),
        ("conftest.py", hook),
        ("pytest.ini", "[pytest]\naddopts = --bad"),
    ];
    let result = with_pytest(&pytest_lab(), &files);
    assert_eq!(ids(&result, "passed"), ALL, "{result}");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_names_the_failing_case_and_the_name_that_a_star_did_not_bring() {
    let shapes = changed(&changed(SHAPES, "half", "halve"), "side * side", "side * side or 1");
    let result = with_pytest(&pytest_lab(), &[("shapes.py", &shapes)]);
    assert_eq!(ids(&result, "failed"), ["t:test_area", "t:test_odd"]);
    assert!(said(&result, "t:test_area").contains("assert 1 == (0 ** 2) (for 0)"), "{result}");
    assert!(said(&result, "t:test_odd").contains("Your code has no `half`"));
}

#[test]
fn a_rubric_and_needs_name_all_of_a_checks_tests_by_its_id() {
    let more = "\n[[check]]\nid = 'more'\nneeds = ['t']\nsuite = { file = 'test_shapes.py', only = ['Shapes.test_area'] }\n\
                [[rubric]]\nid = 'all'\ntitle = 'All'\npoints = 8\nchecks = ['t', 'more']";
    let lab = lab(&format!("{SPEC}{more}"), UNITTEST);
    let result = check_files(&lab, &[("shapes.py", &changed(SHAPES, "raise", "return"))]);
    assert_eq!((ids(&result, "skipped"), &result["score"]), (vec!["more"], &4.into()));
}

#[test]
fn a_starter_carries_the_data_and_the_visible_tests_and_needs_no_main() {
    let hidden =
        "\n[[check]]\nid = 'h'\nhidden = true\nsuite = { file = 'test_more.py', each = true }";
    let (lab, out) = (lab(&format!("{SPEC}{hidden}"), UNITTEST), folder(&[]));
    std::fs::write(lab.path().join("test_more.py"), UNITTEST).unwrap();
    let mut starter = labcheck();
    starter.arg("starter").args([lab.path(), out.path()]).args(["--language", "python"]);
    starter.args(["--labcheck-source", env!("CARGO_MANIFEST_DIR")]).assert().success();
    assert!(out.path().join("side.txt").is_file());
    assert!(!out.path().join(".labcheck/test_more.py").exists());
    let skeleton = std::fs::read_to_string(out.path().join("shapes.py")).unwrap();
    assert!(skeleton.contains("def half(n):") && !skeleton.contains("return"), "{skeleton}");
    assert!(!out.path().join("main.py").exists());
    std::fs::write(out.path().join("shapes.py"), SHAPES).unwrap();
    let result = check(out.path().join(".labcheck"), out.path(), &[]);
    assert_eq!((ids(&result, "passed"), ids(&result, "pending").len()), (ALL.into(), 3));
}

#[test]
fn data_is_in_every_run_and_a_change_to_it_outdates_the_snapshots() {
    let program = "print(int(input()) * int(open('side.txt').read()))\n";
    let spec = "reference = 'times.py'\n[program]\ndata = ['data/side.txt']\n\
                [generate]\ninput = ['{n}']\nvalues.n = { min = 1, max = 9 }";
    let files =
        [("lab.toml", spec), ("times.py", program), ("data/side.txt", "7"), ("cases/a.in", "2")];
    let (lab, work) = (folder(&files), folder(&[("mine.py", program), ("side.txt", "1")]));
    labcheck().arg("bless").arg(lab.path()).assert().success().stdout(contains("14"));
    assert_eq!(
        ids(&check(lab.path(), work.path(), &["--runs", "3"]), "passed"),
        ["build", "a", "generated"]
    );
    std::fs::write(lab.path().join("data/side.txt"), "8").unwrap();
    labcheck()
        .arg("check")
        .args([lab.path(), work.path()])
        .assert()
        .code(2)
        .stderr(contains("not up to date"));
}
