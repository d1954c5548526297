//! First-year labs, each answered rightly and wrongly in every language.

use super::Desk;
use crate::common::{check_each, ids, named};

/// A till: `add` asks for a price, and the end of input prints the total. Each prompts in its own way.
const TILLS: [(&str, &str); 5] = [
    (
        "till.py",
        "total = 0.0
try:
    while True:
        if input('Command> ') == 'add':
            total += float(input('Price '))
        else:
            print('Unknown')
except EOFError:
    print(f'Total: {total:.2f}')",
    ),
    (
        "Till.java",
        r#"import java.util.Scanner;
public class Till { public static void main(String[] args) {
    double total = 0;
    while (true) {
        System.out.println("Command>");
        Scanner in = new Scanner(System.in);
        if (!in.hasNextLine()) break;
        if (!in.nextLine().equals("add")) { System.out.println("Unknown"); continue; }
        System.out.println("Price");
        total += new Scanner(System.in).nextDouble();
    }
    System.out.println("Total: " + total);
} }"#,
    ),
    (
        "till.c",
        r#"#include <stdio.h>
#include <string.h>
int main(void) {
    char word[20]; double total = 0, price;
    while (printf("Command> "), scanf("%19s", word) == 1) {
        if (strcmp(word, "add")) { puts("Unknown"); continue; }
        printf("Price "); scanf("%lf", &price); total += price;
    }
    printf("\nTotal: %f\n", total);
}"#,
    ),
    (
        "till.cpp",
        r#"#include <iostream>
int main() {
    std::string word; double total = 0, price;
    while (std::cout << "Command>" && std::cin >> word) {
        if (word != "add") { std::cout << "Unknown\n"; continue; }
        std::cout << "Price" << std::endl; std::cin >> price; total += price;
    }
    std::cout << "Total: " << total;
}"#,
    ),
    (
        "till.rs",
        r#"fn main() {
    let (mut total, mut lines) = (0.0, std::io::stdin().lines());
    loop {
        print!("Command> ");
        std::io::Write::flush(&mut std::io::stdout()).unwrap();
        let Some(word) = lines.next() else { break };
        if word.unwrap() != "add" { println!("Unknown"); continue; }
        print!("Price ");
        std::io::Write::flush(&mut std::io::stdout()).unwrap();
        total += lines.next().unwrap().unwrap().parse::<f64>().unwrap();
    }
    println!("Total: {total}");
}"#,
    ),
];

const TILL: &str = r#"
runs = 8
compare.tolerance = 0.005
[generate]
input = ["{moves}"]
values.n = { min = 1, max = 6 }
values.moves = { choices = ["help", "add\n{price}"], count = "n", separator = "\n" }
values.price = { min = 1, max = 99, decimals = 2 }
"#;

#[test]
fn a_menu_is_marked_alike_whatever_the_language_of_the_reference() {
    for (index, (name, source)) in TILLS.into_iter().enumerate() {
        let desk = Desk::with(&[(name, source), ("lab/cases/two.in", "add\n1.5\nx\nadd\n2")]);
        desk.expect(&format!("new lab --reference {name}"), 0, &[]);
        desk.write("lab/lab.toml", &(desk.read("lab/lab.toml") + TILL));
        desk.expect("bless lab", 0, &[]);
        let right = [1, 2].map(|step| TILLS[(index + step) % TILLS.len()]);
        let wrong = source.replace("total +=", "total =");
        let programs = [[right[0]], [right[1]], [(name, &wrong)]];
        let results = check_each(desk.path("lab"), programs, &[]);
        let failed = Vec::from_iter(results.iter().map(|result| ids(result, "failed").join(" ")));
        assert_eq!(failed, ["", "", "two generated"], "{name}");
        assert_eq!(named(&results[2], "generated")["input"], "add\n1.00\nadd\n1.00", "{name}");
    }
}

/// Copies the file that the argument names to `out.txt` in capitals, or exits with status 3.
const SHOUTS: [(&str, &str); 5] = [
    (
        "shout.py",
        "import os, sys
if not os.path.exists(sys.argv[1]):
    print('No such file'); sys.exit(3)
open('out.txt', 'w').write(open(sys.argv[1]).read().upper())",
    ),
    (
        "Shout.java",
        r#"import java.nio.file.*;
public class Shout { public static void main(String[] args) throws Exception {
    if (!new java.io.File(args[0]).exists()) { System.out.println("No such file"); System.exit(3); }
    Files.writeString(Path.of("out.txt"), Files.readString(Path.of(args[0])).toUpperCase());
} }"#,
    ),
    (
        "shout.c",
        r#"#include <ctype.h>
#include <stdio.h>
int main(int count, char **args) {
    FILE *in = fopen(args[1], "r"), *out = fopen("out.txt", "w");
    if (!in) { puts("No such file"); return 3; }
    for (int c; (c = getc(in)) != EOF;) putc(toupper(c), out);
}"#,
    ),
    (
        "shout.cpp",
        r#"#include <fstream>
#include <iostream>
int main(int count, char **args) {
    std::ifstream in(args[1]); std::ofstream out("out.txt");
    if (!in) { std::cout << "No such file"; return 3; }
    for (char c; in.get(c);) out.put(toupper(c));
}"#,
    ),
    (
        "shout.rs",
        r#"fn main() {
    let Ok(text) = std::fs::read_to_string(std::env::args().nth(1).unwrap()) else {
        println!("No such file"); std::process::exit(3)
    };
    std::fs::write("out.txt", text.to_uppercase()).unwrap();
}"#,
    ),
];

const SHOUT: &str = r#"
reference = "shout.py"
[cases.copy]
args = ["my poem.txt"]
files = ["data/my poem.txt"]
output_files = ["out.txt"]
[cases.again]
args = ["other.txt", ""]
files = ["data/other.txt"]
output_files = ["out.txt"]
hidden = true
needs = ["copy"]
[cases.missing]
args = ["my poem.txt"]
exit = 3
"#;

#[test]
fn arguments_files_and_exit_status_work_in_every_language() {
    let desk = Desk::with(&[
        ("lab/lab.toml", SHOUT),
        ("lab/shout.py", SHOUTS[0].1),
        ("lab/data/my poem.txt", "roses\r\nare red\r\n"),
        ("lab/data/other.txt", "violets"),
    ]);
    desk.expect("bless lab", 0, &["copy@out.txt.snap"]);
    for (name, source) in SHOUTS {
        desk.fails(name, source, &[]);
        let wrong = source.replace('3', "0").replace("out.txt", "other-out.txt");
        assert_eq!(ids(&desk.fails(name, &wrong, &["copy", "missing"]), "skipped"), ["again"]);
    }
    // It prints nothing, and still earns the cases whose files are right.
    let silent = desk.fails("shout.py", &SHOUTS[0].1.replace("'No such file'", "''"), &["missing"]);
    assert_eq!(silent["score"], 2);
    desk.write("shout.py", &SHOUTS[0].1.replace("upper", "title"));
    let shown = ["'my poem.txt'", "are red", "out.txt, line 1", "ROSES"];
    assert!(!desk.expect("check lab shout.py", 1, &shown).contains("violets"));
}

#[test]
fn a_result_is_marked_apart_from_its_prompts() {
    let desk = Desk::with(&[
        ("lab/lab.toml", "reference = 'a.py'\ncompare.result_lines = '(not )?even'"),
        ("lab/a.py", "print('not even' if int(input('Number: ')) % 2 else 'even')"),
        ("lab/cases/2.in", "2"),
        ("lab/cases/3.in", "3"),
    ]);
    desk.expect("bless lab", 0, &[]);
    desk.fails(
        "b.py",
        "print('Hi!')\nprint('not ' * (int(input('Your pick ')) % 2) + 'even')",
        &[],
    );
    desk.fails("b.py", "input('Number: ')\nprint('not even')", &["2"]);
    desk.fails("b.py", "input('Number: ')", &["2", "3"]);
}

#[test]
fn a_long_input_does_not_use_up_a_correct_programs_time() {
    let input = "7\n".repeat(200_000);
    let desk = Desk::with(&[
        ("lab/lab.toml", ""),
        ("lab/cases/a.in", &input),
        ("lab/cases/a.ans", "1400000"),
    ]);
    desk.fails("a.py", "print(sum(int(input()) for _ in range(200_000)))", &[]);
    let java = "public class A { public static void main(String[] args) throws Exception {
        var in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
        System.out.println(in.lines().mapToInt(Integer::parseInt).sum());
    } }";
    desk.fails("A.java", java, &[]);
}

#[test]
fn a_check_that_the_reference_never_exercises_gives_no_marks_anywhere() {
    let generated = "[generate]\ninput = ['{n}']\nvalues.n = { min = 1, max = 9 }\n[compare]\nresult_values = 'total ([0-9]+)'";
    let wording = "wording.lines = [{ text = 'Sum {input}', check = 'sum' }]\n\
                   check = [{ id = 'sum', kind = 'wording' }]\n\
                   [generate]\ninput = ['{n}']\nvalues.n = { min = 1, max = 9 }";
    let desk = Desk::with(&[("lab/a.py", "print('Sum', input())"), ("class/ada/a.py", "print(0)")]);
    desk.write("lab/lab.toml", &format!("reference = 'a.py'\nruns = 5\n{generated}"));
    for command in ["bless lab", "check lab class/ada", "grade lab class --out out --unconfined"] {
        desk.expect(
            command,
            2,
            &["never exercises", "`generated`: `total ([0-9]+)` finds nothing"],
        );
    }
    let unused = wording.replace("}]\ncheck = [", "}, { repeat = [{ text = 'Bye', check = 'bye' }] }]\ncheck = [{ id = 'bye', kind = 'wording' }, ");
    desk.write("lab/lab.toml", &format!("reference = 'a.py'\nruns = 5\n{unused}"));
    desk.expect("check lab lab/a.py", 2, &["1 check", "`bye`: no run passes it"]);
    desk.write("lab/lab.toml", &format!("reference = 'a.py'\nruns = 5\n{wording}"));
    desk.expect("check lab lab/a.py", 0, &["2 of 2"]);
}

#[test]
fn a_lab_can_turn_off_what_it_extends_and_its_own_folder_comes_before_a_built_in_lab() {
    let desk = Desk::with(&[
        ("lab/stack/lab.toml", "compare.ignore_case = true"),
        ("lab/stack/cases/a.ans", "Sum"),
        ("lab/stack/cases/a.in", ""),
        ("lab/lab.toml", "extends = 'stack'"),
    ]);
    desk.fails("a.py", "print('SUM')", &[]);
    desk.write("lab/lab.toml", "extends = 'stack'\ncompare.ignore_case = false");
    desk.fails("a.py", "print('SUM')", &["a"]);
}

#[test]
fn the_file_that_is_named_as_the_reference_is_chosen() {
    let desk = Desk::with(&[
        ("work/Lab01_Q1.py", "print(1)"),
        ("work/Lab01_Q2.py", "print(2)"),
        ("lab/cases/a.in", ""),
    ]);
    desk.expect("new lab --reference work/Lab01_Q2.py", 0, &[]);
    desk.expect("bless lab", 0, &[]);
    desk.expect("check lab work", 0, &["Lab01_Q2.py: 1 run"]);
}

#[test]
fn a_driver_in_a_language_that_has_none_is_refused() {
    let desk = Desk::with(&[
        ("lab/lab.toml", "driver.python = { main = 'd.py', class = 'A' }"),
        ("lab/d.py", ""),
    ]);
    desk.expect("check lab lab/d.py", 2, &["only for Java and Rust"]);
}

const COUNT_BYTES: &str = "import sys\nprint(len(sys.stdin.buffer.read()))";

#[test]
fn inputs_are_sent_as_they_are_where_their_answers_may_depend_on_it() {
    let cases = [("old/1.in", "ab"), ("old/1.out", "2"), ("old/2.in", "a\r\n"), ("old/2.out", "2")];
    for (command, folder) in [("--cases old", "old"), ("--kattis p", "p/data/secret")] {
        let desk = Desk::with(&[("p/problem.yaml", "")]);
        for (path, text) in cases {
            desk.write(&path.replace("old", folder).replace(".out", ".ans"), text);
        }
        desk.expect(&format!("new lab {command}"), 0, &["sets `exact_input`", "CRLF"]);
        assert!(desk.read("lab/lab.toml").contains("1.in has no last line break"));
        desk.fails("a.py", COUNT_BYTES, &[]);
    }

    let desk = Desk::with(&[("old/1.out", "4")]);
    std::fs::write(desk.path("old/1.in"), b"\xff\0\r\n").unwrap();
    desk.expect("new lab --cases old", 0, &["1.in is not UTF-8"]);
    desk.fails("a.py", COUNT_BYTES, &[]);
}

#[test]
fn with_no_answers_the_reference_decides_whether_inputs_are_exact() {
    let needs_a_break = "import sys\nassert sys.stdin.read().endswith('\\n')\nprint(1)";
    for (reference, is_exact) in
        [(COUNT_BYTES, true), ("print(input())", false), (needs_a_break, false)]
    {
        let desk = Desk::with(&[("a.py", reference), ("old/1.in", "ab"), ("old/2.in", "c\r\n")]);
        let printed = desk.expect("new lab --cases old --reference a.py", 0, &[]);
        assert_eq!(printed.contains("sets `exact_input`"), is_exact, "{printed}");
        assert_eq!(desk.read("lab/lab.toml").contains("exact_input = true"), is_exact);
        assert_eq!(desk.read("lab/cases/2.in"), if is_exact { "c\n" } else { "c\r\n" });
        desk.fails("a.py", reference, &[]);
    }
}
