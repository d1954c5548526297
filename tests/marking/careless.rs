//! Floods, hangs and crashes each get a plain verdict, in each language's way of running.

use serde_json::Value;
use tempfile::TempDir;

use super::{STARS, check_files};
use crate::common::{folder, ids, named};

const PYTHON: &str = include_str!("../../fixtures/solutions/falling-stars/correct/python/stars.py");
const C: &str = include_str!("../../fixtures/solutions/falling-stars/correct/c/stars.c");

const LIMITS: &str = "[limits]\ncpu_seconds = 0.25\nmemory_mb = 64\noutput_kb = 64";

/// Falling Stars with short limits.
fn lab(wall_seconds: f64) -> TempDir {
    let spec = format!("extends = 'falling-stars'\n{LIMITS}\nwall_seconds = {wall_seconds}");
    folder(&[("lab.toml", &spec)])
}

/// Falling Stars' two logic checks on a single case, so that few runs have to reach a limit.
fn one_case(wall_seconds: f64) -> TempDir {
    let spec = format!(
        "compare.result_lines = '[ *]*\\*'\n{LIMITS}\nwall_seconds = {wall_seconds}\n\
         [[check]]\nid = 'grid'\njudged_by = ['cases']\n[[check]]\nid = 'ends'\njudged_by = ['ending']"
    );
    folder(&[("lab.toml", &spec), ("cases/a.in", "21"), ("cases/a.ans", "**\n*\n")])
}

/// The right program in each language, with one more statement after its answer.
fn after_the_answer(lab: TempDir, [java, python, c]: [&str; 3]) -> [Value; 3] {
    let java = format!(
        "{}\npublic static void main(String[] a) throws Exception {{ answer(a); {java} }} }}",
        STARS.replace("main", "answer").trim_end().trim_end_matches('}')
    );
    let c = format!(
        "#include <stdlib.h>\n#include <unistd.h>\n{}\nint main(void) {{ answer(); {c} }}",
        C.replace("main", "answer")
    );
    [("Lab05_Q1.java", java), ("a.py", format!("{PYTHON}\n{python}")), ("a.c", c)]
        .map(|(name, text)| check_files(lab.path().to_str().unwrap(), &[(name, &text)], &[]))
}

fn assert_costs_only_the_ending(results: [Value; 3], words: [&str; 3]) {
    for (result, words) in results.iter().zip(words) {
        assert_eq!(ids(result, "failed"), ["ends"], "{result:#}");
        assert_eq!(named(result, "grid")["status"], "passed");
        assert!(named(result, "ends")["message"].as_str().unwrap().contains(words), "{result:#}");
    }
}

#[test]
fn a_hang_after_the_answer() {
    assert_costs_only_the_ending(
        after_the_answer(lab(1.0), ["for (;;) {}", "while True: pass", "for (;;) {}"]),
        ["seconds of"; 3],
    );
}

#[test]
fn a_sleep_after_the_answer() {
    let sleeps = ["Thread.sleep(60000);", "import time; time.sleep(60)", "sleep(60);"];
    assert_costs_only_the_ending(
        after_the_answer(one_case(1.0), sleeps),
        ["seconds of wall time"; 3],
    );
}

#[test]
fn a_crash_after_the_answer_shows_the_students_line() {
    let results = after_the_answer(lab(1.0), ["a[0] = \"\";", "[][0]", "*(int *)0 = 1;"]);
    for (result, line) in
        results.iter().zip(["a[0]", "[][0]", "(int *)0"]).filter(|_| cfg!(target_os = "linux"))
    {
        assert!(
            named(result, "ends")["evidence"][0]["text"].as_str().unwrap().contains(line),
            "{result:#}"
        );
    }
    assert_costs_only_the_ending(
        results,
        ["ArrayIndexOutOfBoundsException", "IndexError", "segmentation fault"],
    );
}

#[test]
fn a_loop_at_the_end_of_input() {
    let loops = [
        "for (;;) new java.io.ByteArrayInputStream(new byte[0]).read();",
        "import sys\nwhile sys.stdin.readline() != 'q': pass",
        "while (getchar() != 'q') {}",
    ];
    assert_costs_only_the_ending(after_the_answer(one_case(1.0), loops), ["never ends"; 3]);
}

#[test]
fn a_flood_of_bytes_that_are_not_text() {
    let floods = [
        "for (;;) System.out.write(255);",
        "import sys; sys.stdout.flush()\nwhile True: sys.stdout.buffer.write(b'\\xff' * 99)",
        "for (;;) putchar(255);",
    ];
    assert_costs_only_the_ending(after_the_answer(lab(1.0), floods), ["64 KB of output"; 3]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_without_end() {
    let hogs = [
        "Object[] all = null; for (;;) all = new Object[] {all, new byte[1 << 20]};",
        "import sys; sys.stdout.flush(); kept = [b'x' * 2**20 + bytes(n) for n in range(200)]",
        "for (int n = 0; n < 50000; n++) *(char *)malloc(4096) = 1;",
    ];
    assert_costs_only_the_ending(after_the_answer(one_case(1.0), hogs), ["64 MB of memory"; 3]);
}

#[test]
fn a_hang_or_an_exit_before_the_answer_earns_nothing_for_logic() {
    // Unconfined, CPU time is counted in whole seconds, so a short wall limit ends the hang sooner.
    for (program, wall_seconds, failed) in [
        ("while True: pass", 0.1, "ends"),
        ("raise SystemExit(3)", 3.0, "ends"),
        ("input()", 3.0, "grid"),
    ] {
        for options in [&[][..], &["--unconfined"]] {
            let lab = one_case(wall_seconds);
            let result = check_files(lab.path().to_str().unwrap(), &[("a.py", program)], options);
            let found = (ids(&result, "failed")[0], &result["score"]);
            assert_eq!(found, (failed, &0.into()), "{program}");
        }
    }
}
