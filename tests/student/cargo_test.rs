//! `cargo test` and `cargo nextest` in a Rust starter.

use std::collections::BTreeMap;

use serde_json::Value;

use super::desk::*;
use super::starters::LABS;
use crate::common::{ids, named};

pub const LAB_TESTS: [&str; 3] = ["test", "--test", "labcheck"];

/// Each test's name, with `ok`, `FAILED` or `ignored`.
fn outcomes(printed: &str) -> BTreeMap<String, String> {
    let outcome = |line: &str| {
        let (name, outcome) = line.strip_prefix("test ")?.split_once(" ... ")?;
        Some((name.trim().into(), outcome.split(' ').next()?.into()))
    };
    printed.lines().filter_map(outcome).collect()
}

/// Runs `cargo test` and `labcheck check`, and asserts that they agree on each check. Returns the
/// result of `check`, and what Cargo printed.
pub fn assert_both_agree(desk: &Desk) -> (Value, String) {
    let ((passed, printed), result) = (desk.cargo(&LAB_TESTS), desk.check(&[]));
    let (outcomes, checks) = (outcomes(&printed), result["checks"].as_array().unwrap());
    assert_eq!(outcomes.len(), checks.len(), "{printed}");
    let mut any_failed = false;
    for check in checks {
        let expected = match check["status"].as_str().unwrap() {
            _ if ["tests", "source", "style"].contains(&check["kind"].as_str().unwrap()) => {
                "ignored"
            }
            "passed" => "ok",
            "failed" => "FAILED",
            _ => "ignored",
        };
        any_failed |= expected == "FAILED";
        assert_eq!(outcomes[check["id"].as_str().unwrap()], expected, "{check:#}\n{printed}");
    }
    assert_eq!(passed, !any_failed, "{printed}");
    (result, printed)
}

#[test]
#[ignore = "builds a starter's crates"]
fn every_rust_skeleton_fails_and_a_solution_passes_as_on_the_command_line() {
    let _turn = take_turn();
    for (lab, solutions) in LABS.into_iter().filter(|(lab, _)| *lab != "cs101-lab5") {
        let desk = Desk::new(lab, "rust");
        let (skeleton, printed) = assert_both_agree(&desk);
        assert!(
            ids(&skeleton, "passed").contains(&"build") && printed.contains("FAILED"),
            "{printed}"
        );
        solutions.iter().for_each(|name| desk.solve(&format!("{name}/correct/rust")));
        let (solved, _) = assert_both_agree(&desk);
        assert_eq!([ids(&solved, "failed"), ids(&solved, "skipped")], [[""; 0]; 2], "{solved:#}");
        let (passed, printed) = desk.cargo(&["test"]);
        assert!(passed, "{printed}");
    }
}

#[test]
#[ignore = "builds a starter's crates"]
fn a_failure_is_explained_as_on_the_command_line() {
    let _turn = take_turn();
    let desk = Desk::new("stack", "rust");
    desk.solve("stack/logic/rust-pop-drops-the-rest");
    let (_, by_cargo) = assert_both_agree(&desk);
    let report = printed(&desk.labcheck().arg("check").output().unwrap());
    let (_, failure) = report.split_once("FAILED  stack/").unwrap();
    let explanation = failure.split_once('\n').unwrap().1.split("\n\n").next().unwrap();
    assert!(
        explanation.contains("See this run again") && by_cargo.contains(explanation),
        "{by_cargo}\n{report}"
    );
}

#[test]
#[ignore = "builds a starter's crates"]
fn filters_work_and_what_cannot_run_says_why() {
    let _turn = take_turn();
    let lab = double();
    let desk = Desk::new(lab.path(), "rust");
    desk.write("src/main.rs", &doubler("n.abs() * 2"));
    let (result, printed) = assert_both_agree(&desk);
    assert_eq!(ids(&result, "failed"), ["generated"]);
    assert!(printed.contains(named(&result, "large")["message"].as_str().unwrap()), "{printed}");
    let (passed, printed) = desk.cargo(&["test", "small"]);
    assert!(passed && outcomes(&printed).into_keys().eq(["double/small"]), "{printed}");
}

#[test]
#[ignore = "builds a starter's crates"]
fn a_recorded_input_shrinks_where_the_fault_needs_no_reference() {
    let _turn = take_turn();
    let lab = double();
    let desk = Desk::new(lab.path(), "rust");
    desk.write("src/main.rs", &doubler("{ assert!(!(17..90).contains(&n.abs())); n * 2 }"));
    let (result, printed) = assert_both_agree(&desk);
    assert_eq!(named(&result, "generated")["input"], "17");
    assert!(printed.contains(named(&result, "generated")["trial"].as_str().unwrap()), "{printed}");
}

#[test]
#[ignore = "builds a starter's crates"]
fn a_starter_of_the_first_release_passes_with_this_library() {
    let _turn = take_turn();
    let desk = Desk::copy_of("fixtures/first-release/starter");
    desk.write("Cargo.toml", &desk.read("Cargo.toml").replace("CHECKOUT", ROOT));
    assert!(!desk.cargo(&LAB_TESTS).0);
    desk.solve("falling-stars/correct/rust");
    desk.solve("papaz-kacti/correct/rust-shuffles");
    let (result, printed) = assert_both_agree(&desk);
    assert_eq!([ids(&result, "failed"), ids(&result, "skipped")], [[""; 0]; 2], "{printed}");
}

#[test]
#[ignore = "builds a starter's crates"]
fn free_wording_and_its_boundaries_are_marked_as_the_instructor_marks_them() {
    let _turn = take_turn();
    let lab = crate::common::folder(&[
        (
            "lab.toml",
            "name = 'fee'\nreference = 'a.py'\ncompare.wording = 'free'\n[generate]\ninput = ['{n}']\n\
                      values.n = { min = 1, max = 90000 }\n[results.square]\nhidden = true\n",
        ),
        (
            "a.py",
            "n = int(input('n: '))\nprint('Fee:', n * 3)\nprint('Square:', n * n)\nprint('High' if n > 4321 else 'Low')\n",
        ),
    ]);
    crate::common::labcheck().arg("bless").arg(lab.path()).assert().success();
    let desk = Desk::new(lab.path(), "rust");
    for (sign, failed) in [(">", &[][..]), (">=", &["high-or-low"])] {
        let main = format!(
            "fn main() {{ print!(\"Enter 1 number: \"); \
             let n: i64 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap(); \
             println!(\"{{n}} is {{}}, and costs {{}}.00\", if n {sign} 4321 {{ \"high\" }} else {{ \"low\" }}, n * 3); }}"
        );
        desk.write("src/main.rs", &main);
        let (result, _) = assert_both_agree(&desk);
        assert_eq!([ids(&result, "failed"), ids(&result, "pending")], [failed, &["square"]]);
    }
}

#[test]
#[ignore = "needs cargo-nextest"]
fn under_nextest_the_program_is_marked_once() {
    let _turn = take_turn();
    let lab = double();
    let desk = Desk::new(lab.path(), "rust");
    let counts = format!(
        "{{ std::io::Write::write_all(&mut std::fs::File::options().create(true).append(true).open({:?}).unwrap(), b\".\").unwrap(); n * 2 }}",
        desk.path("runs")
    );
    desk.write("src/main.rs", &doubler(&counts));
    let (passed, printed) = desk.cargo(&["nextest", "run"]);
    assert!(passed && printed.contains("3 passed, 1 skipped"), "{printed}");
    // A case, 12 generated runs, and two repeats to see whether runs can be replayed.
    assert_eq!(desk.read("runs").len(), 15);

    desk.write("src/main.rs", &doubler("n * 3"));
    let (passed, printed) = desk.cargo(&["nextest", "run", "--no-fail-fast"]);
    assert!(
        !passed && printed.contains("2 failed") && printed.contains("expected  8"),
        "{printed}"
    );
}

#[test]
#[ignore = "builds a starter's crates"]
fn a_referee_in_rust_or_python_judges_the_program() {
    let _turn = take_turn();
    let rust = r#"fn main() {
        println!("referee 1");
        let mut lines = std::io::stdin().lines().map(Result::unwrap);
        while lines.any(|line| line.starts_with("judge ")) {
            println!("send 21\nread-line");
            let is_right = lines.nth(2).unwrap() == "42";
            println!("{}\ndone", if is_right { "pass doubles" } else { "fault doubles Not 42" });
        }
    }"#;
    let python = r#"import sys
print("referee 1", flush=True)
for line in sys.stdin:
    if line.startswith("judge "):
        print("send 21\nread-line", flush=True)
        is_right = [next(sys.stdin) for _ in range(3)][2].strip() == "42"
        print("pass doubles" if is_right else "fault doubles Not 42", "done", sep="\n", flush=True)
"#;
    let helped = r#"from labcheck_referee import serve
def judge(run):
    run.send(21)
    run.passed("doubles") if run.read_line() == "42" else run.fault("doubles", "Not 42")
serve(judge)
"#;
    for (name, referee) in [("referee.rs", rust), ("referee.py", python), ("helped.py", helped)] {
        let spec = format!(
            "name = 'twice'\nruns = 2\nreferee.program = '{name}'\ncheck = [{{ id = 'doubles' }}]"
        );
        let lab = crate::common::folder(&[("lab.toml", &spec), (name, referee)]);
        let desk = Desk::new(lab.path(), "rust");
        for (answer, status) in [("n * 2", "passed"), ("n * 3", "failed")] {
            desk.write("src/main.rs", &doubler(answer));
            assert_eq!(named(&assert_both_agree(&desk).0, "doubles")["status"], status);
        }
    }
}

fn doubler(answer: &str) -> String {
    let read = "let n: i64 = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();";
    format!("fn main() {{ {read} println!(\"{{}}\", {answer}); }}")
}

#[test]
#[ignore = "builds a starter's crates"]
fn calls_are_judged_by_cargo_test_as_on_the_command_line() {
    let (_turn, lab) = (take_turn(), format!("{ROOT}/fixtures/calls/rust-tools"));
    let desk = Desk::new(&lab, "rust");
    assert!(ids(&assert_both_agree(&desk).0, "failed").contains(&"divide"));
    let reference = std::fs::read_to_string(format!("{lab}/reference/tools.rs")).unwrap();
    desk.write("src/tools.rs", &reference);
    assert_eq!(ids(&assert_both_agree(&desk).0, "failed"), [""; 0]);
    desk.write("src/tools.rs", &reference.replace("self.items.last()", "self.items.first()"));
    let (result, printed) = assert_both_agree(&desk);
    assert_eq!(ids(&result, "failed"), ["Pile.top"]);
    assert!(printed.contains("println!(\"{:?}\", pile.top());"), "{printed}");
}

#[test]
#[ignore = "builds a starter's crates"]
fn a_panic_is_explained_for_a_beginner() {
    let _turn = take_turn();
    let desk = Desk::new("falling-stars", "rust");
    desk.write("src/main.rs", "fn main() { println!(\"{}\", String::new().len() - 1); }");
    let (_, printed) = assert_both_agree(&desk);
    let words = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("an unsigned number such as `len()` went below 0."), "{printed}");
}
