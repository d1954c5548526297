//! What an author sees: `new`, `bless`, `run` and `verify`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::common::{self, folder, ids, labcheck};

fn blessed(spec: &str, reference: &str) -> assert_cmd::assert::Assert {
    let lab = folder(&[
        ("lab.toml", &format!("reference = 'a.py'\nruns = 20\n{spec}")),
        ("a.py", reference),
    ]);
    labcheck().arg("bless").arg(lab.path()).assert()
}

#[test]
fn new_makes_a_lab_of_calls_from_a_reference_with_no_program() {
    let own = folder(&[
        ("a.c", "int larger(int a, int b) { return a > b ? a : b; }\n"),
        ("b.py", "def half(n):\n    return n / 2\n"),
    ]);
    let run = |args: &[&str]| labcheck().current_dir(own.path()).args(args).assert();
    run(&["new", "larger", "--reference", "a.c"])
        .success()
        .stdout(contains("calls its C code: larger."));
    run(&["check", "larger", "a.c"]).success().stdout(contains("2 of 2"));
    run(&["run", "larger", "--input", "larger(-4, 9)"])
        .success()
        .stdout("larger(-4, 9);\n    returns 9\n");
    run(&["new", "half", "--reference", "b.py"])
        .success()
        .stdout(contains("examples = [\"half(n)\"]` under [calls.half]"));
    run(&["check", "half", "b.py"]).code(2);
}

#[test]
fn a_lab_that_could_not_be_marked_fairly_is_refused() {
    let roll =
        "import random\ndef roll(sides: int) -> int:\n    return random.randint(1, 6) + sides\n";
    blessed("[calls]", roll)
        .code(2)
        .stderr(contains("`roll` uses chance").and(contains("[referee]")));
    let asks = "def ask() -> str:\n    return input()\ndef idle(n: int) -> None:\n    pass\n";
    blessed("[calls]", asks).code(2).stderr(
        contains("`ask`: every call").and(contains("`idle` returns, prints and changes nothing")),
    );
    let first = "def first(items):\n    return items[0]\n";
    blessed("[calls.first]\nexamples = ['first([1])', 'first([])']", first)
        .code(2)
        .stderr(contains("`first([])` is outside the task"));
}

#[test]
fn mistakes_in_the_table_are_all_named() {
    let spec = "[calls.frist]\n[calls.first]\nexamples = ['first(1, 2)']\nvalues.item = { min = 0, max = 1 }";
    let refused = blessed(spec, "def first(items):\n    return items[0]\n").code(2);
    refused.stderr(
        contains("did you mean `first`?")
            .and(contains("not a call of `def first(items)`"))
            .and(contains("did you mean `items`?")),
    );
}

#[test]
fn values_and_valid_bound_what_students_are_given() {
    let spec = "reference = 'a.c'\n[calls.last]\nvalid = 'a[0] != 7'\nvalues.a = { min = 5, max = 9 }\nvalues.n = { min = 2, max = 4 }";
    let lab =
        folder(&[("lab.toml", spec), ("a.c", "int last(int *a, int n) { return a[n - 1]; }")]);
    let within = "int last(int *a, int n) { return n < 2 || n > 4 || a[0] == 7 || a[1] < 5 || a[1] > 9 ? 0 : a[n - 1]; }";
    let results = common::check_each(
        lab.path(),
        [[("a.c", within)], [("a.c", &within.replace("> 9", "> 8"))]],
        &[],
    );
    assert_eq!([ids(&results[0], "failed"), ids(&results[1], "failed")], [vec![], vec!["last"]]);
}

#[test]
fn valid_may_name_a_rust_parameter_that_has_self_in_its_name() {
    let spec = "reference = 'a.rs'\nruns = 20\n[calls.edges]\nvalid = 'self_loops > 0'";
    let reference = "pub fn edges(self_loops: i32) -> i32 { self_loops + 1 }";
    let lab = folder(&[("lab.toml", spec), ("a.rs", reference)]);
    labcheck().arg("bless").arg(lab.path()).assert().success();
}

#[test]
fn verify_catches_mutants_of_what_is_called_and_of_nothing_else() {
    let reference = "def is_teen(age: int) -> bool:\n    return 13 <= age and age < 20\n\ndef _unused(n):\n    return n + 1\n";
    let verify = |more: &str| {
        let lab = folder(&[
            ("lab.toml", &format!("reference = 'a.py'\n[calls.is_teen]\n{more}")),
            ("a.py", reference),
        ]);
        labcheck().arg("verify").arg(lab.path()).assert()
    };
    verify("").success().stdout(contains("caught"));
    verify("valid = 'age > 15'").code(1).stdout(contains("a.py:2 survived"));
}

#[test]
fn a_class_of_the_courses_is_supplied_and_has_no_check() {
    let card = "class Card:\n    def __init__(self, rank: int):\n        self._rank = rank\n    def rank(self) -> int:\n        return self._rank\n";
    let best = "from card import Card\ndef best(a: Card, b: Card) -> Card:\n    return a if a.rank() > b.rank() else b\n";
    let spec = "reference = 'best.py'\nruns = 20\nprogram.support = ['card.py']\n[calls]";
    let lab = folder(&[("lab.toml", spec), ("card.py", card), ("best.py", best)]);
    let wrong = best.replace(" > ", " < ");
    let results = common::check_each(
        lab.path(),
        [[("best.py", best), ("card.py", "broken(")], [("best.py", &wrong), ("card.py", card)]],
        &[],
    );
    assert_eq!(ids(&results[0], "passed"), ["build", "best", "names"]);
    assert_eq!(ids(&results[1], "failed"), ["best"]);
}
