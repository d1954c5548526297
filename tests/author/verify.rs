//! `verify`.

use super::Desk;
use crate::common;

const ADULT: &str = "age = int(input('Age: '))\nprint('adult' if age >= 18 else 'minor')\n";

fn lab(spec: &str) -> Desk {
    let desk = Desk::with(&[
        ("lab/lab.toml", &format!("reference = 'a.py'\n{spec}")),
        ("lab/a.py", ADULT),
        ("lab/cases/old.in", "40"),
        ("lab/cases/young.in", "3"),
    ]);
    desk.expect("bless lab", 0, &[]);
    desk
}

#[test]
fn a_surviving_mutant_comes_with_an_input_that_catches_it() {
    let desk = lab("");
    let survivor = "to:   print('adult' if age > 18 else 'minor')
      If the task allows it, this input would catch it:
        | 18\n";
    desk.expect("verify lab", 1, &["a.py:2 survived", survivor, "| 17\n", "3 faults"]);
    desk.write("lab/cases/18.in", "18");
    desk.write("lab/cases/17.in", "17");
    desk.expect("bless lab", 0, &[]);
    desk.expect("verify lab", 0, &["mutants: 6 of 6 caught"]);
}

#[test]
fn an_equivalent_mutant_can_be_excused_and_one_that_does_not_compile_is_not_counted() {
    let source = "#include <stdio.h>\nlong gap(char *a, char *b) { return a - b; }\nint main() {\n\
        puts(\"hi\");\nfflush(stdout);\n}";
    let spec = "reference = 'a.c'";
    let desk = Desk::with(&[("lab/lab.toml", spec), ("lab/a.c", source), ("lab/cases/a.in", "")]);
    desk.expect("bless lab", 0, &[]);
    desk.expect("verify lab", 1, &["1 of 2 caught", "No input was found", "equivalent.toml"]);
    let excuse = |from| format!("[[mutant]]\nfrom = '{from}'\nto = '{{}}'\nwhy = 'exit flushes'\n");
    desk.write("lab/equivalent.toml", &(excuse("fflush(stdout);") + &excuse("gone();")));
    desk.expect("verify lab", 0, &["1 of 1 caught, and 1 more excused", "need not excuse"]);
}

#[test]
fn misfiled_solutions_and_wrong_samples_are_faults() {
    let desk = lab("");
    desk.write("lab/solutions/correct/a.py", ADULT);
    desk.write("lab/solutions/young/a.py", "input('Age: ')\nprint('adult')");
    desk.write("lab/solutions/build/a.py", "(");
    desk.write("lab/samples/a.txt", "Age: 20\r\nadult\r\n");
    desk.expect("verify lab --no-mutants", 0, &["3 of 3 get", "1 of 1 agree"]);
    desk.write("lab/solutions/correct/b.py", "print('adult')");
    desk.write("lab/solutions/wrong/c.py", &ADULT.replace("18", "21"));
    desk.write("lab/samples/b.txt", "Age: 17\nadult\n");
    let faults = ["b.py is filed as `correct`, but fails", "passes every check", "b.txt is not"];
    desk.expect("verify lab --no-mutants", 1, &faults);
    desk.write("lab/solutions/corect/a.py", ADULT);
    desk.expect("verify lab", 2, &["did you mean `correct`?"]);
}

#[test]
fn a_lab_that_would_mark_wrongly_is_at_fault() {
    let blind = lab("");
    blind.write("lab/lab.toml", "reference = 'a.py'\ncompare.result_lines = 'Adult'");
    blind.expect("verify lab --no-mutants", 1, &["does nothing passes lab/old and lab/young"]);

    let desk = lab("runs = 20\n[generate]\ninput = ['{n}']\nvalues.n = { min = 0, max = 9 }");
    desk.write("lab/a.py", &ADULT.replace("minor", "child"));
    desk.expect("verify lab", 1, &["With seed 0 it fails lab/young", "must pass first"]);
    desk.write("lab/a.py", &format!("{ADULT}1 / age"));
    desk.expect("verify lab", 1, &["fails on a generated input"]);
    desk.write(
        "lab/a.py",
        &format!("{ADULT}import random\nif age != 3 and age < 10: print(random.random())"),
    );
    desk.expect("verify lab", 1, &["depends on random numbers"]);
}

#[test]
fn a_built_in_lab_is_verified_with_what_the_binary_holds() {
    let parts = ["full marks", "earns nothing", "2 of 2 agree", "no source to mutate"];
    Desk::with(&[]).expect("verify cs101-lab5 --runs 20", 0, &parts);
}

#[test]
#[ignore = "needs a minute"]
fn the_example_labs_pass() {
    for lab in ["spread", "guess", "doubles"] {
        let verified = common::labcheck().arg("verify").arg(format!("examples/{lab}")).assert();
        assert!(
            !String::from_utf8_lossy(&verified.success().get_output().stdout).contains("skipped")
        );
    }
    assert!(include_str!("../../examples/spread/lab.toml").lines().count() <= 20);
}

#[test]
fn a_reference_that_names_its_encoding_is_mutated_too() {
    let desk = lab("");
    let source =
        [b"# -*- coding: latin-1 -*-\n", &b"print('\xe2ge', int(input()) + 1)\n"[..]].concat();
    std::fs::write(desk.path("lab/a.py"), source).unwrap();
    desk.expect("bless lab", 0, &["âge 41"]);
    desk.expect("verify lab", 0, &["4 of 4 caught"]);
}

#[test]
fn a_survivor_is_not_said_to_be_caught_by_an_input_that_the_lab_would_pass() {
    let desk =
        lab("[[check]]\nid = 'word'\njudged_by = ['cases']\ncompare.result_lines = 'adult|minor'");
    desk.write("lab/a.py", &format!("{ADULT}print('Thanks')\n"));
    let printed = desk.expect("verify lab", 1, &["from: print('Thanks')"]);
    let survivor = printed.split("from: print('Thanks')").nth(1).unwrap();
    assert!(survivor.contains("No input was found"), "{printed}");
}
