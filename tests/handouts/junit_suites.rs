//! A course's JUnit files, on classes that have no driver and no `main`.

use predicates::str::contains;
use serde_json::Value;
use tempfile::TempDir;

use super::{changed, check_with, said};
use crate::common::{folder, ids, labcheck_with_tools, named};

const BANK: &str = "public class Bank {
  private int cents;
  public void add(int more) { cents += more; }
  public int total() { return cents; }
  public int fee(Fee fee) { return fee.of(cents); }
}";
const FEE: &str = "public class Fee { public int of(int cents) { return cents / 10; } }";
const JUPITER: &str = r#"package course.tests;
import static org.junit.jupiter.api.Assertions.*;
import course.bank.Bank;
import course.bank.Fee;
import java.nio.file.*;
import java.util.stream.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class BankTest {
  Bank bank;
  Fee fee;
  @BeforeEach void open() {
    bank = new Bank();
    Fee made = new Fee();
    this.fee = made;
    fee.of(0);
  }
  int after(int cents) { bank.add(cents); return bank.total(); }
  static IntStream amounts() { return IntStream.of(1, 7, 250); }
  @Test void empty() { assertEquals(0, bank.total()); }
  @ParameterizedTest @MethodSource("amounts") void adds(int n) { assertEquals(n, after(n)); }
  @Test void reads() throws Exception {
    assertEquals(42, after(Amounts.in(Paths.get("amount.txt"))));
  }
  @Disabled @Test void later() { fail(); }
  @Nested class Fees {
    @Test void tenth() { assertEquals(3, fee.of(30)); }
  }
}"#;
const HELPER: &str = "package course.tests; class Amounts {
  static int in(java.nio.file.Path file) throws Exception {
    return Integer.parseInt(java.nio.file.Files.readString(file).trim());
  }
}";
const SPEC: &str = "reference = 'reference'
[program]
data = ['data/amount.txt']
[[check]]
id = 't'
suite = { file = 'BankTest.java', each = true, helpers = ['Amounts.java'] }";

fn lab(spec: &str, suite: &str) -> TempDir {
    folder(&[
        ("lab.toml", spec),
        ("BankTest.java", suite),
        ("Amounts.java", HELPER),
        ("data/amount.txt", "42\n"),
        ("reference/Bank.java", BANK),
        ("reference/Fee.java", FEE),
    ])
}

fn check(lab: &TempDir, files: &[(&str, &str)]) -> Value {
    check_with(&["junit"], lab.path(), files)
}

#[test]
#[ignore = "needs junit"]
fn packages_file_names_prints_and_stray_files_cost_nothing() {
    let bank = changed(BANK, "cents += more;", "System.out.println(more); cents += more;");
    let files = [
        ("src/mine/Homework3.java", &*format!("package mine;\nimport mine.parts.Fee;\n{bank}")),
        ("src/mine/parts/Fee.java", &format!("package mine.parts;\n{FEE}")),
        ("src/mine/Test.java", "package mine; class Test { void broken( }"),
        ("src/mine/BankTest.java", "package mine; class BankTest {}"),
        ("old/Bank.java", "class Bank {}"),
        ("amount.txt", "1"),
    ];
    let result = check(&lab(SPEC, JUPITER), &files);
    assert_eq!(ids(&result, "passed"), ["build", "t:empty", "t:adds", "t:reads", "t:tenth"]);
    assert_eq!((&result["score"], &result["max_score"]), (&4.into(), &4.into()));
}

#[test]
#[ignore = "needs junit"]
fn a_missing_name_fails_only_the_tests_that_need_it_and_the_terminal_says_it() {
    let lab = lab(SPEC, JUPITER);
    let without_fee = changed(BANK, "public int fee(Fee fee) { return fee.of(cents); }", "");
    let result = check(&lab, &[("Bank.java", &without_fee)]);
    assert_eq!(ids(&result, "failed"), ["t:tenth"]);
    assert!(said(&result, "t:tenth").contains("Your code has no class `Fee`"));

    let result = check(&lab, &[("Bank.java", &without_fee), ("Fee.java", "class Fee { int }")]);
    assert!(said(&result, "t:tenth").contains("Fee.java does not compile"), "{result}");

    let result = check(&lab, &[("Other.java", "class Other {}")]);
    assert_eq!(ids(&result, "failed").len(), 4);
    assert!(said(&result, "t:empty").contains("Your code has no class `Bank`"), "{result}");

    let work = folder(&[("Bank.java", &changed(BANK, "add(", "put(")), ("Fee.java", FEE)]);
    let done = labcheck_with_tools().arg("check").args([lab.path(), work.path()]).assert().code(1);
    let report = String::from_utf8_lossy(&done.get_output().stdout).into_owned();
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(report.contains("2 of 4 points"), "{report}");
    assert!(report.contains("adds cannot run. Your Bank has no method `add(int)`."), "{report}");
}

#[test]
#[ignore = "needs junit"]
fn hangs_exits_and_crashes_fail_only_their_own_tests() {
    let test = |n| format!("@Test public void t{n}() {{ new Bank().add({n}); }}\n");
    let tests: String = (0..8).map(test).collect();
    let timed = "@Test(timeout = 300) public void timed() { new Bank().add(1); }";
    let suite = format!("import org.junit.*; public class BankTest {{\n{tests}{timed}}}");
    let spec = format!(
        "{}\n[limits]\ncpu_seconds = 0.3",
        changed(SPEC, ", helpers = ['Amounts.java']", "")
    );
    let faults =
        "while (more >= 1 && more <= 4) {} if (more == 5) System.exit(0); cents = 1 / (more - 6);";
    let bank = changed(BANK, "cents += more;", faults);
    let result = check(&lab(&spec, &suite), &[("Bank.java", &bank), ("Fee.java", FEE)]);
    assert_eq!(ids(&result, "passed"), ["build", "t:t0", "t:t7"]);
    assert_eq!(ids(&result, "failed").len(), 7);
    assert!(said(&result, "t:t5").contains("your code ends the whole program"));
    assert!(said(&result, "t:t6").contains("ArithmeticException: / by zero (at Bank.java:3)"));
}

#[test]
#[ignore = "needs junit"]
fn a_hang_in_one_test_does_not_excuse_the_later_cases_of_another() {
    let suite = "import org.junit.*; import org.junit.runners.*;
    @org.junit.runner.RunWith(Parameterized.class) @FixMethodOrder(MethodSorters.NAME_ASCENDING)
    public class BankTest {
      @Parameterized.Parameters public static Object[] all() { return new Object[] {0, 50}; }
      @Parameterized.Parameter public int cents;
      @Test public void a() { Assert.assertEquals(cents / 10, new Fee().of(cents)); }
      @Test public void b() { new Bank().add(cents); }
    }";
    let lab = lab(&format!("{SPEC}\n[limits]\ncpu_seconds = 0.3"), suite);
    let bank = changed(BANK, "cents += more;", "while (more == 0) {}");
    let result = check(&lab, &[("Bank.java", &bank), ("Fee.java", &changed(FEE, "10", "5"))]);
    assert_eq!(ids(&result, "failed"), ["t:a", "t:b"]);
}

#[test]
#[ignore = "needs junit"]
fn a_failing_fixture_or_assumption_is_no_pass() {
    let suite = "import org.junit.jupiter.api.*; class BankTest {
      @Test void plain() {}
      @Test void assumes() { Assumptions.assumeTrue(new Bank().total() == 0); }
      static class Shared {
        @BeforeAll static void open() { new Bank().add(0); }
        @Test void first() {}
        @Test void second() {}
      }
    }";
    let bank = changed(&changed(BANK, "int cents;", "int cents = 1;"), "+= more", "/= more");
    let result = check(&lab(SPEC, suite), &[("Bank.java", &bank), ("Fee.java", FEE)]);
    assert_eq!(ids(&result, "failed"), ["t:assumes", "t:first", "t:second"]);
}

#[test]
#[ignore = "needs junit"]
fn a_suite_that_the_reference_fails_is_refused_and_marks_nobody() {
    let run =
        |command: &str, lab: &TempDir| labcheck_with_tools().arg(command).arg(lab.path()).assert();
    run("bless", &lab(SPEC, JUPITER)).success().stdout(contains("The reference passes 4 tests."));
    let wrong = lab(SPEC, &changed(JUPITER, "assertEquals(3,", "assertEquals(4,"));
    run("bless", &wrong).code(2).stderr(contains("Fees.tenth fails: expected: <4> but was: <3>"));
    run("verify", &wrong).code(1).stdout(contains("the reference fails 1 test of BankTest.java"));
    let misnamed = lab(&changed(SPEC, "each = true", "only = ['emtpy']"), JUPITER);
    run("bless", &misnamed).code(2).stderr(contains("no test `emtpy`; did you mean `empty`?"));

    let broken = lab(SPEC, &changed(JUPITER, "fee.of(30)", "fee.off(30)"));
    let mut check = labcheck_with_tools();
    check.arg("check").arg(broken.path()).arg(broken.path().join("reference"));
    check.assert().code(2).stderr(contains("The reference's Fee has no method `off(int)`"));
}

#[test]
#[ignore = "needs junit"]
fn a_file_that_does_not_compile_costs_only_the_tests_that_need_it() {
    let suite = "import org.junit.*; public class BankTest {
      @Test public void bank() { new Bank().add(1); }
      @Test public void fee() { new Fee().of(1); }
    }";
    let (lab, broken) = (lab(SPEC, suite), changed(BANK, "more;", "more"));
    let files = [("Bank.java", &*broken), ("Fee.java", FEE), ("old/Bank_old.java", BANK)];
    let result = check(&lab, &files);
    assert_eq!(ids(&result, "passed"), ["build", "t:fee"], "{result}");
    assert!(said(&result, "t:bank").contains("Bank.java does not compile: Bank.java:3"));

    // No test is left, since `Bank` uses `Fee`.
    let result = check(&lab, &[("Bank.java", BANK), ("Fee.java", &changed(FEE, "10;", "10"))]);
    assert_eq!(ids(&result, "failed"), ["build"], "{result}");
}

#[test]
#[ignore = "needs junit"]
fn run_disabled_runs_what_the_file_turns_off() {
    let suite = "public class BankTest {
      @org.junit.Ignore(\"Remove (when ready)\") @org.junit.Test
      public void later() { org.junit.Assert.assertEquals(3, new Fee().of(30)); }
    }";
    let lab = lab(&changed(SPEC, "each = true", "each = true, run_disabled = true"), suite);
    let result = check(&lab, &[("Bank.java", BANK), ("Fee.java", &changed(FEE, "10", "5"))]);
    assert!(said(&result, "t:later").contains("expected:<3> but was:<6>"), "{result}");
}

#[test]
#[ignore = "needs junit"]
fn a_test_that_longer_work_takes_longer_is_not_left_to_chance() {
    let suite = "public class BankTest {
      @org.junit.Test public void grows() {
        long before = 0;
        for (int size = 10; size < 10_000_000; size *= 10) {
          long start = System.nanoTime();
          for (int i = 0; i < size; i++) new Bank().add(i);
          long taken = System.nanoTime() - start;
          org.junit.Assert.assertTrue(before < taken);
          before = taken;
        }
      }
      @org.junit.Test public void tenth() { org.junit.Assert.assertEquals(3, new Fee().of(30)); }
    }";
    let files = [("Bank.java", BANK), ("Fee.java", &changed(FEE, "10", "5"))];
    assert_eq!(ids(&check(&lab(SPEC, suite), &files), "failed"), ["t:tenth"]);
}

#[test]
fn a_starter_has_the_signatures_that_the_tests_use_and_none_of_the_references_helpers() {
    let (lab, out) = (lab(SPEC, JUPITER), folder(&[]));
    let bank = changed(BANK, "private int cents;", "int cents; private void add(int a, int b) {}");
    std::fs::write(lab.path().join("reference/Bank.java"), bank).unwrap();
    let mut starter = crate::common::labcheck();
    starter.arg("starter").args([lab.path(), out.path()]).args(["--language", "java"]);
    starter.args(["--labcheck-source", env!("CARGO_MANIFEST_DIR")]).assert().success();
    let skeleton = std::fs::read_to_string(out.path().join("src/Bank.java")).unwrap();
    assert!(skeleton.contains("public void add(int more)"), "{skeleton}");
    assert!(!skeleton.contains("private") && !skeleton.contains("cents"), "{skeleton}");
    assert!(!out.path().join("src/Main.java").exists());
}

#[test]
fn without_junit_the_checks_wait_and_say_how_to_install_it() {
    let files = [("Bank.java", BANK), ("Fee.java", FEE)];
    let result = check_with(&[], lab(SPEC, JUPITER).path(), &files);
    assert_eq!((ids(&result, "passed"), ids(&result, "pending").len()), (vec!["build"], 4));
    assert!(said(&result, "t:empty").contains("JUnit was not found. Install it with"));
}

const DRIVEN: &str = "[driver.java]
main = 'Driver.java'
class = 'Bank'
support = ['amount.txt']
[[check]]
id = 'fee'
languages = ['java']
suite = { file = 'FeeTest.java' }";

fn driven() -> TempDir {
    let driver = "public class Driver { public static void main(String[] a) throws Exception {
      Bank bank = new Bank();
      bank.add(new java.util.Scanner(new java.io.File(\"amount.txt\")).nextInt());
      System.out.println(new Teller().count(bank));
    } }";
    let suite = "public class FeeTest {
      @org.junit.Test public void tenth() { org.junit.Assert.assertEquals(3, new Fee().of(30)); }
    }";
    folder(&[
        ("lab.toml", DRIVEN),
        ("Driver.java", driver),
        ("FeeTest.java", suite),
        ("amount.txt", "42\n"),
        ("cases/one.in", ""),
        ("cases/one.ans", "42\n"),
    ])
}

/// None of them names a later one, so only the lab's files lead to the last two.
const UNLINKED: [(&str, &str); 3] = [
    ("Bank.java", "class Bank { int cents; void add(int more) { cents += more; } }"),
    ("Teller.java", "class Teller { int count(Bank bank) { return bank.cents; } }"),
    ("Fee.java", FEE),
];

#[test]
fn a_driver_sees_a_second_class_and_reads_the_data_in_its_support() {
    let result = check_with(&[], driven().path(), &UNLINKED);
    assert_eq!(ids(&result, "passed"), ["build", "one"], "{result}");
}

#[test]
#[ignore = "needs junit"]
fn a_suite_sees_a_class_that_the_driver_does_not_use() {
    assert_eq!(named(&check(&driven(), &UNLINKED), "fee")["status"], "passed");
}

#[test]
fn a_class_of_another_name_is_told_the_name_that_the_driver_wants() {
    let result = check_with(&[], driven().path(), &[("Account.java", "class Account {}")]);
    assert!(said(&result, "build").contains("looked for a class named exactly `Bank`"));
}
