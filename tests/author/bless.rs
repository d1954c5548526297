//! `new` and `bless`.

use super::Desk;
use crate::common;

const DOUBLE: &str = "print(2 * int(input('Number: ')))\n";

fn lab(reference: &str) -> Desk {
    let desk = Desk::with(&[("a.py", reference), ("lab/cases/one.in", "4")]);
    desk.expect("new lab --reference a.py", 0, &["labcheck bless lab"]);
    desk
}

#[test]
fn a_snapshot_is_instas_and_only_bless_replaces_it() {
    let desk = lab(DOUBLE);
    desk.expect("check lab a.py", 2, &["one.snap is missing", "labcheck bless lab"]);
    desk.expect("bless lab", 0, &["1 snapshot recorded"]);
    let path = "lab/snapshots/one.snap";
    let by_insta = insta::Snapshot::from_file(&desk.path(path)).unwrap();
    assert_eq!(by_insta.as_text().unwrap().to_string(), "Number: 8");

    let checked_out = desk.read(path).replace('\n', "\r\n");
    desk.write(path, &checked_out);
    desk.write("lab/cases/one.in", "\u{feff}4\r\n");
    desk.fails("a.py", DOUBLE, &[]);
    desk.expect("bless lab --check", 0, &["1 unchanged"]);

    desk.write("lab/reference/a.py", &DOUBLE.replace('2', "3"));
    let mut check = common::labcheck();
    check.envs([("INSTA_UPDATE", "always"), ("INSTA_FORCE_PASS", "1")]).current_dir(desk.path(""));
    check.args(["check", "lab", "lab/reference/a.py"]).assert().code(1);
    desk.expect("bless lab --check", 1, &["-Number: 8\n    +Number: 12"]);
    assert_eq!(desk.read(path), checked_out);
    desk.expect("bless lab", 0, &["-Number: 8\n    +Number: 12"]);
    desk.fails("a.py", DOUBLE, &["one"]);

    desk.write("lab/cases/one.in", "5");
    desk.expect("check lab a.py", 2, &["is from another input"]);
}

#[test]
fn a_reference_that_is_unfit_records_nothing() {
    let desk = lab(DOUBLE);
    desk.write("lab/cases/fine.in", "1");
    for (fault, why) in [
        ("1 / 0", "crashed with ZeroDivisionError"),
        ("exit(3)", "`exit = 3` under [cases.one]"),
        ("import random; print(random.random() < 0.5)", "depends on random numbers or the clock"),
        ("import time; print(time.time())", "depends on random numbers or the clock"),
        ("print(open('/dev/urandom', 'rb').read(9))", "two runs gave different output"),
    ] {
        desk.write("lab/reference/a.py", &format!("print(1)\nif input() == '4':\n    {fault}"));
        desk.expect("bless lab", 2, &["case `one`", why]);
        assert!(!desk.path("lab/snapshots").exists());
    }
}

#[test]
fn what_would_cost_a_correct_program_points_is_warned_of() {
    let desk = lab("import random\nrandom.seed(1)\nprint(random.random())");
    desk.expect(
        "bless lab",
        0,
        &["random numbers or the clock", "many decimals", "without reading"],
    );
    desk.write(
        "lab/reference/a.py",
        "import random\nprint(random.random())\nprint('Sum', input())",
    );
    desk.write("lab/lab.toml", "reference = 'reference'\ncompare.result_lines = 'Sum .*'");
    desk.expect("bless lab", 0, &["1 snapshot recorded"]);
    desk.write("lab/lab.toml", "reference = 'reference'\ncompare.result_lines = 'Sum'");
    desk.expect("bless lab", 2, &["never exercises 1 check", "`Sum` finds nothing"]);
    desk.write("lab/cases/silent.in", "x");
    desk.write("lab/lab.toml", "reference = 'reference'\ncompare.result_lines = 'Sum [0-9]+'");
    desk.expect("bless lab", 0, &["`silent` has no output to compare"]);
}

#[test]
fn new_replaces_nothing_and_leaves_nothing_when_it_fails() {
    let desk = lab(DOUBLE);
    desk.expect("new lab --reference a.py", 2, &["is a lab already"]);
    desk.write("bad.c", "int main( {");
    desk.expect("new other --reference bad.c", 2, &["cannot be built", "bad.c:1"]);
    assert!(!desk.path("other").exists());
    desk.write("other/reference/a.py", "print('mine')");
    desk.expect("new other --reference a.py", 2, &["is in the way"]);
    desk.expect("bless falling-stars", 2, &["is built in"]);
    desk.expect("bless falling-stars --check", 0, &["0 snapshots would change"]);
}

#[test]
fn cases_with_answers_become_a_lab_with_or_without_a_reference() {
    let desk = Desk::with(&[
        ("old/data/sample/1.in", "1\r\n"),
        ("old/data/sample/1.ans", "2\r\n"),
        ("old/data/secret/1.IN", "21"),
        ("old/data/secret/1.OUT", "42"),
        ("old/data/stray.ans", ""),
        ("right.py", "print(2 * int(input()))"),
        ("wrong.py", "print(1 + int(input()))"),
    ]);
    desk.expect("new lab --cases old", 0, &["2 cases", "no .in file: data/stray.ans"]);
    desk.expect("check lab right.py", 0, &["2 of 2"]);
    let report = desk.expect("check lab wrong.py", 1, &["FAILED  lab/secret-1", "hidden"]);
    assert!(!report.contains("42") && !report.contains("21"), "{report}");
    desk.expect(
        "new b --cases old --reference wrong.py",
        2,
        &["disagrees with cases/secret-1.out"],
    );
    desk.write("old/data/sample/2.in", "5");
    desk.expect("new c --cases old --reference right.py", 0, &["agrees with 2", "sample-2.snap"]);
}

#[test]
fn every_mistake_is_reported_at_once_with_its_line() {
    let spec = "titel = 'x'\nreference = 'a.py'\n[compare]\ntolerance = 'small'\n\
        [cases.onne]\npoints = 2\n[cases.one]\nneeds = ['two']\n[cases.two]\nneeds = ['one']\n\
        [generate]\ninput = ['{nn}']\nvalues.n = { min = 1, max = 2 }\n\
        [[check]]\nid = 'a'\nkind = 'logik'\n";
    let files = [("lab/lab.toml", spec), ("lab/cases/one.in", ""), ("lab/cases/two.in", "")];
    Desk::with(&files).expect(
        "bless lab",
        2,
        &[
            ":1: unknown key `titel`; did you mean `title`?",
            ":2: `a.py` cannot be read",
            ":4: ",
            ":5: there is no cases/onne.in; did you mean `one`?",
            ":8: `one` needs `two`, which leads back",
            ":12: there is no value `nn`",
            ":16: unknown value `logik`; did you mean `logic`?",
        ],
    );
}
