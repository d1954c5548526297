//! Referee programs.

mod helpers;

use std::path::Path;

use super::Desk;
use crate::common::{self, named};

const START: &str = "import sys
def hear():
    head = sys.stdin.readline().split() or sys.exit()
    return head[0], [input() for _ in range(int(head[1]))]
def ask(command):
    print(command, flush=True)
    return hear()
print('referee 1')
runs = 0
while hear():
    runs += 1
";

fn lab(checks: &str, judging: &str) -> Desk {
    let spec = format!("runs = 20\nreferee.program = 'referee.py'\n{checks}");
    let judging: String = judging.lines().map(|line| format!("    {line}\n")).collect();
    Desk::with(&[("lab/lab.toml", &spec), ("lab/referee.py", &format!("{START}{judging}"))])
}

#[test]
fn a_referees_own_failure_gives_no_mark() {
    for (judging, why) in [
        ("1 / 0", "ZeroDivisionError"),
        ("sys.exit()", "ended while it was still needed"),
        ("print('pass a')", "waits for input when it should speak"),
        ("print('pas a')", "did you mean `pass`?"),
        ("print('pass b\\ndone')", "no check `b`"),
        ("print('chance six perhaps 1')", "`yes` or `no`"),
        ("print('message hello')", "must follow a `fault`"),
        ("import time; time.sleep(60)", "more than 10 seconds"),
        ("(", "cannot be built"),
    ] {
        let desk = lab("[[check]]\nid = 'a'", judging);
        desk.write("a.py", "print(1)");
        assert!(!desk.expect("check lab a.py", 2, &["referee", why]).contains("points"));
    }
}

#[test]
fn one_process_serves_the_runs_and_no_output_can_confuse_it() {
    let desk = lab(
        "referee.settings.words = ['a b', 2]\n[[check]]\nid = 'a'",
        "assert ask('setting words') == ('setting', ['a b', '2'])
assert ask('read-line') == ('running', ['one␍done'])
assert ask('read') == ('running', ['two', 'Name: '])
ask('send  x ')
assert ask('finish') == ('ended', ['1 one␍done', '2 two', '3 Name:', \"4 ' x '\"])
print('fault a Many runs' if runs >= 20 else 'pass a')
print('done')",
    );
    let result =
        desk.fails("a.py", "print('one\\rdone\\r\\ntwo')\nprint(repr(input('Name: ')))", &["a"]);
    assert_eq!(named(&result, "a")["message"], "Many runs.");
}

#[test]
fn a_fault_after_a_rare_situation_costs_the_edge_check() {
    let desk = lab(
        "[[check]]\nid = 'a'\n[[check]]\nid = 'b'\nkind = 'edge'\nsituation = 'rare'",
        "print('pass a\\nsituation rare\\nfault a Broken\\nmessage it broke\\nin-source 1 a.py')
print('input x\\ninput y\\ncards Hand: K TS\\ndone')",
    );
    let result = desk.fails("a.py", "print(1)", &["b"]);
    let check = named(&result, "b");
    assert_eq!((&check["message"], &check["input"]), (&"It broke.".into(), &"x\ny".into()));
    assert_eq!(check["evidence"][0]["text"], "print(1)");
    assert_eq!(check["evidence"][1]["hands"][0]["cards"][1], "TS");
}

#[test]
fn a_referee_can_be_in_any_language() {
    let c = r#"#include <stdio.h>
#include <string.h>
int main(void) {
    char line[99];
    puts("referee 1");
    while (fgets(line, 99, stdin)) {
        puts("read-line");
        fgets(line, 99, stdin);
        fgets(line, 99, stdin);
        puts(strcmp(line, "hi\n") ? "fault a No greeting\ndone" : "pass a\ndone");
    }
}"#;
    let rust = r#"fn main() {
    let mut lines = std::io::stdin().lines();
    println!("referee 1");
    while lines.next().is_some() {
        println!("read-line");
        let is_right = lines.nth(1).unwrap().unwrap() == "hi";
        println!("{}\ndone", if is_right { "pass a" } else { "fault a No greeting" });
    }
}"#;
    for (name, source) in [("referee.c", c), ("referee.cpp", c), ("referee.rs", rust)] {
        let spec = format!("runs = 5\nreferee.program = '{name}'\n[[check]]\nid = 'a'");
        let desk = Desk::with(&[("lab/lab.toml", &spec), (&format!("lab/{name}"), source)]);
        desk.fails("a.py", "print('hi')", &[]);
        desk.fails("a.py", "print('ho')", &["a"]);
    }
}

#[test]
fn programs_that_never_flush_can_play_and_a_failing_script_shrinks() {
    let solutions = Path::new("examples/guess/solutions");
    for program in ["examples/guess/guess.py".into(), solutions.join("correct/never-flushes.c")] {
        let result = common::check("examples/guess", &program, &["--runs", "5"]);
        assert_eq!(result["score"], 5, "{result:#}");
    }
    let slow = solutions.join("few-guesses/counts-up.py");
    let result = common::check("examples/guess", slow, &["--runs", "20"]);
    assert_eq!(named(&result, "few-guesses")["message"], "It took 8 guesses to find 8.");
}

#[test]
fn the_referee_trait_makes_a_referee_program() {
    let spec = "runs = 150\nreferee = { program = 'one_die', steer = false }\n[[check]]\nid = 'roll'\n\
        [[check]]\nid = 'fair'\nkind = 'chance'\nevents.six = 'a six came'";
    let desk = Desk::with(&[("lab/lab.toml", spec)]);
    let name = format!("examples/one_die{}", std::env::consts::EXE_SUFFIX);
    let built = Path::new(env!("CARGO_BIN_EXE_labcheck")).with_file_name(name);
    std::fs::copy(built, desk.path("lab/one_die")).expect("`cargo build --examples` makes it");
    let roll = |range| format!("import random\nprint(input('Name: '), random.randint({range}))");
    desk.fails("a.py", &roll("1, 6"), &[]);
    desk.fails("a.py", &roll("1, 5"), &["fair"]);
    let result = desk.fails("a.py", &roll("7, 7"), &["roll"]);
    assert!(
        named(&result, "roll")["message"].as_str().unwrap().starts_with("Line 2 of the run: `A")
    );
}

#[test]
fn a_fault_with_no_line_shows_the_exchange_that_was_being_judged() {
    let judging = "for n in range(30):\n    ask(f'send {n}')\n    if ask('read')[1][0] != str(n):\n        print('fault a Wrong echo')\nprint('pass a\\ndone')";
    let program = "for n in range(30):\n    print(input().replace('15', 'oops'))";
    let result = lab("[[check]]\nid = 'a'", judging).fails("a.py", program, &["a"]);
    let lines = named(&result, "a")["evidence"][0]["lines"].as_array().unwrap();
    let [.., typed, printed] = &lines[..] else { panic!("{result:#}") };
    assert_eq!(
        (&typed["text"], &typed["typed_from"], &printed["text"]),
        (&"15".into(), &0.into(), &"oops".into())
    );
}
