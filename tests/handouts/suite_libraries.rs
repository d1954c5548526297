//! Suites that need a library, which the lab has or lacks.

use std::path::Path;

use predicates::str::contains;
use tempfile::TempDir;

use super::{changed, check_with, said};
use crate::common::{check, folder, ids, labcheck, labcheck_with_tools};

const SPEC: &str = "reference = 'reference'
[[check]]
id = 't'
suite = { file = 'FILE', each = true, helpers = ['lib'] }";
const FEE: &str = "public class Fee { public static int of(int cents) { return cents / 10; } }";
const CHECKS: &str = "package org.fluent; public class Checks {
  public static void same(int a, int b) { if (a != b) throw new AssertionError(a + \" is not \" + b); }
  public static void exists(String name) throws Exception { Class.forName(name); }
}";
const FEE_TEST: &str = "import static org.fluent.Checks.*;
public class FeeTest {
  @org.junit.Test public void tenth() { same(Fee.of(30), 3); }
  @org.junit.Test public void found() throws Exception { exists(\"Fee\"); }
  @org.junit.Test public void plain() { org.junit.Assert.assertEquals(0, Fee.of(0)); }
}";

fn java_lab(spec: &str) -> TempDir {
    let spec = changed(spec, "FILE", "FeeTest.java");
    folder(&[
        ("lab.toml", &spec),
        ("FeeTest.java", FEE_TEST),
        ("reference/Fee.java", FEE),
        ("lib/org/fluent/Checks.java", CHECKS),
    ])
}

fn run(folder: &Path, words: &str) {
    let words: Vec<&str> = words.split(' ').collect();
    assert_cmd::Command::new(words[0]).args(&words[1..]).current_dir(folder).assert().success();
}

#[test]
#[ignore = "needs junit"]
fn a_jar_serves_the_tests_and_the_student_but_must_not_hold_the_solution() {
    let lab = java_lab(&changed(SPEC, "'lib'", "'fluent.jar'"));
    run(lab.path(), "javac -d classes lib/org/fluent/Checks.java reference/Fee.java");
    run(lab.path(), "jar cf fluent.jar -C classes org");
    let wrong = changed(FEE, "return cents / 10", "org.fluent.Checks.same(1, 1); return cents");
    let result = check_with(&["junit"], lab.path(), &[("Fee.java", &wrong)]);
    assert_eq!(ids(&result, "passed"), ["build", "t:found", "t:plain"], "{result}");
    assert!(said(&result, "t:tenth").contains("30 is not 3"));

    run(lab.path(), "jar cf fluent.jar -C classes .");
    let blessed = labcheck_with_tools().arg("bless").arg(lab.path()).assert();
    blessed.code(2).stderr(contains("has Fee.class, which is the reference's"));
}

#[test]
#[ignore = "needs junit"]
fn a_folder_of_java_sources_is_a_library() {
    let result = check_with(&["junit"], java_lab(SPEC).path(), &[("Fee.java", FEE)]);
    assert_eq!(ids(&result, "passed").len(), 4, "{result}");
}

#[test]
#[ignore = "needs junit"]
fn without_its_jar_a_test_waits_and_the_author_is_told_the_package() {
    let spec = changed(SPEC, "'lib'", "");
    let files = [("Fee.java", FEE)];
    for spec in [&spec, &changed(&spec, "reference = 'reference'", "")] {
        let result = check_with(&["junit"], java_lab(spec).path(), &files);
        assert_eq!(ids(&result, "pending"), ["t:tenth", "t:found"], "{result}");
        assert!(result["attention"][0].to_string().contains("`org.fluent`"));
    }
    let lab = java_lab(&spec);
    let blessed = labcheck_with_tools().arg("bless").arg(lab.path()).assert();
    blessed.code(2).stderr(contains("FeeTest.java needs `org.fluent`"));
}

const HALF: &str = "def half(n):\n    return n // 2\n";
const TEST_HALF: &str = "import unittest
from lib.marks import weight, Base
from utils import half

class Halves(unittest.TestCase):
    @weight(2)
    def test_marked(self):
        self.assertEqual(half(4), 2)

    def test_plain(self):
        self.assertEqual(half(0), 0)

class More(Base):
    def test_inherits(self):
        self.assertEqual(half(6), 3)
";

fn python_lab(spec: &str) -> TempDir {
    folder(&[
        ("lab.toml", &changed(spec, "FILE", "test_half.py")),
        ("test_half.py", TEST_HALF),
        ("reference/utils.py", HALF),
        ("lib/__init__.py", ""),
        ("lib/marks.py", "from unittest import TestCase as Base\nfrom .utils import weight\n"),
        ("lib/utils.py", "def weight(points):\n    return lambda test: test\n"),
    ])
}

#[test]
fn a_package_is_a_library_as_a_folder_or_a_wheel_and_hides_no_module_of_the_students() {
    let (plain, packed) = (python_lab(SPEC), python_lab(&changed(SPEC, "'lib'", "'lib-1.whl'")));
    run(packed.path(), "python3 -m zipfile -c lib-1.whl lib");
    for lab in [plain, packed] {
        let result = check(lab.path(), folder(&[("utils.py", HALF)]).path(), &[]);
        assert_eq!(ids(&result, "passed").len(), 4, "{result}");
    }
}

#[test]
fn tests_that_a_missing_package_decorates_or_is_the_base_of_wait_and_do_not_vanish() {
    let (spec, work) = (changed(SPEC, "'lib'", ""), folder(&[("utils.py", HALF)]));
    for spec in [&spec, &changed(&spec, "reference = 'reference'", "")] {
        let result = check(python_lab(spec).path(), work.path(), &[]);
        assert_eq!(ids(&result, "pending"), ["t:test_marked", "t:test_inherits"], "{result}");
    }
    let lab = python_lab(&spec);
    labcheck().arg("bless").arg(lab.path()).assert().code(2).stderr(contains("needs `lib`"));
}

#[test]
fn doctor_says_how_to_install_pytest() {
    labcheck().arg("doctor").assert().stdout(contains("pytest      missing; install it with"));
}
