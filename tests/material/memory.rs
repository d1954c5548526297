//! The two builds of C and C++: the one that is marked, and the one that finds memory faults.

use std::os::unix::fs::PermissionsExt;

use super::{assert_full_marks, assert_says, doubling, mark_each};
use crate::common::{self, Desk, ids, named};

const CHECKED: &str = "[[check]]\nid = 'memory'\nkind = 'memory'\n";

/// A program that prints the right answer. `work` is its line 7.
fn c(work: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint main(void) {{\n\
         int n = 0;\nscanf(\"%d\", &n);\n{work}\nprintf(\"%d\\n\", 2 * n);\n}}\n"
    )
}

fn cpp(work: &str) -> String {
    format!(
        "#include <iostream>\n#include <memory>\n#include <vector>\nint main() {{\n\
         int n = 0;\nstd::cin >> n;\n{work}\nstd::cout << 2 * n << std::endl;\n}}\n"
    )
}

fn assert_each_is_named(name: &str, program: fn(&str) -> String, faults: &[(&str, &[&str])]) {
    let results = mark_each(&doubling(CHECKED), name, faults.iter().map(|(work, _)| program(work)));
    for (result, (work, words)) in results.iter().zip(faults) {
        assert_eq!(ids(result, "failed"), ["memory"], "{work}\n{result:#}");
        let check = named(result, "memory");
        assert_says(&check["message"], &[&[name, "line 7"], *words].concat());
        assert_eq!(check["input"], "21");
    }
}

#[test]
fn each_fault_in_c_costs_the_memory_check_alone_and_names_its_line_and_variable() {
    assert_each_is_named(
        "main.c",
        c,
        &[
            (
                "int marks[3] = {0}; volatile int last = marks[n / 7];",
                &["index 3 in `marks`", "0 to 2"],
            ),
            ("int *row = malloc(4 * n); row[n] = 1; free(row);", &["writes past the end", "`row`"]),
            (
                "int *cell = malloc(4); free(cell); volatile int old = *cell;",
                &["has freed it", "`cell`"],
            ),
            (
                "int *two = malloc(2); sscanf(\"1\", \"%d\", two); free(two);",
                &["`two`", "Check the size"],
            ),
            ("int first = 0, total; total += n; n = total + first;", &["`total`", "unset"]),
            ("int *sums = malloc(8); n += sums[1]; free(sums);", &["`sums`", "unset"]),
            ("char word[8]; word[0] = 'a'; n *= strlen(word);", &["`word`", "not terminated"]),
            ("char *copy = malloc(n); copy[0] = 0;", &["`copy`", "leak"]),
        ],
    );
}

#[test]
fn each_fault_in_cpp_is_named_too() {
    assert_each_is_named(
        "main.cpp",
        cpp,
        &[
            ("std::vector<int> marks(n); volatile int last = marks[n];", &["outside `marks`"]),
            ("int *row = new int[n]; delete row;", &["`new[]` with `delete[]`"]),
            (
                "struct Bag { int *a = new int; ~Bag() { delete a; } }; Bag one; [](Bag) {}(one); volatile int old = *one.a; one.a = nullptr;",
                &["copy constructor"],
            ),
            ("int *cell = new int(n);", &["`cell`", "`delete`"]),
            ("struct Sum { int all; Sum() {} } sum; n += sum.all;", &["`sum`", "unset"]),
        ],
    );
}

#[test]
fn sound_programs_keep_every_point_and_get_no_note() {
    let sound = [
        "int spare, wide[50]; wide[0] = n; n = wide[0];",
        "struct Pair { char c; int v; } a, b; a.v = n; b = a; n = b.v;",
        "static int *kept; kept = malloc(n);",
        "int *all = NULL; for (int i = 0; i < n; i++) (all = realloc(all, 4 * i + 4))[i] = i; free(all);",
        "char *open = malloc(9); printf(\"42\\n\"); exit(open == NULL);",
    ];
    let desk = doubling(CHECKED);
    let mut results = mark_each(&desk, "main.c", sound.map(c));
    let owned = "auto all = std::make_unique<std::vector<int>>(3, n); n = all->back();";
    results.push(desk.check("main.cpp", &cpp(owned)));
    for result in results {
        assert_full_marks(&result);
        assert_eq!(result["notes"].as_array().map_or(0, Vec::len), 0, "{result:#}");
    }
}

#[test]
fn with_no_memory_check_a_fault_is_a_note_or_the_explanation_of_a_failure() {
    let programs = [
        "int total; total += n; n = total;",
        "int *cell = malloc(4); free(cell); free(cell);",
        "volatile int large = n * 2000000000;",
    ];
    let results = mark_each(&doubling(""), "main.c", programs.map(c));
    assert_full_marks(&results[0]);
    assert_says(&results[0]["notes"], &["`total`", "No points were taken"]);
    assert_says(&named(&results[1], "a")["message"], &["line 7 frees `cell` a second time"]);
    assert_says(&results[2]["notes"], &["line 7 overflows"]);

    let silent = doubling("program.diagnose_memory = false").check("main.c", &c(programs[0]));
    assert_full_marks(&silent);
    assert!(!silent.to_string().contains("total"), "{silent:#}");
}

#[test]
fn a_lab_can_allow_leaks_and_an_empty_program_earns_nothing() {
    let programs = [c("char *copy = malloc(n);"), "int main(void) {}".into()];
    let results = mark_each(&doubling(&format!("{CHECKED}leaks = false")), "main.c", programs);
    assert_full_marks(&results[0]);
    assert_eq!(ids(&results[1], "skipped"), ["memory"], "{:#}", results[1]);
}

#[test]
fn a_lab_can_ask_that_all_is_freed_and_closed() {
    let programs = [
        "static int *kept; kept = malloc(n); FILE *log = fopen(\"log\", \"w\"); fclose(log); free(kept);",
        "static int *kept; kept = malloc(n);",
        "FILE *log = fopen(\"log\", \"w\"); fputs(\"a\", log);",
        "FILE *none = fopen(\"none\", \"r\"); fscanf(none, \"%d\", &n);",
    ];
    let results =
        mark_each(&doubling(&format!("{CHECKED}free_all = true")), "main.c", programs.map(c));
    assert_full_marks(&results[0]);
    for (result, words) in results[1..].iter().zip(["`kept`", "`fclose`", "`fopen` gives NULL"]) {
        assert_says(named(result, "memory"), &["failed", words]);
    }
}

#[test]
fn a_fault_comes_with_the_smallest_input_and_a_replay() {
    let spec =
        "reference = 'main.c'\n[generate]\ninput = ['{n}']\nvalues.n = { min = 0, max = 900 }";
    let desk =
        Desk::with(&[("lab/lab.toml", &format!("{spec}\n{CHECKED}")), ("lab/main.c", &c(""))]);
    let result =
        desk.fails("main.c", &c("static char seen[50]; volatile char was = seen[n];"), &["memory"]);
    let check = named(&result, "memory");
    assert_eq!(check["input"], "50");
    let replay = check["replay"].as_str().unwrap().strip_prefix("labcheck ").unwrap();
    assert!(desk.run(replay).1.contains("the index 50 in `seen`"), "{replay}");

    desk.write("lab/main.c", &c("char *copy = malloc(n + 1);"));
    desk.expect("bless lab", 2, &["would lose points", "leak"]);
}

#[test]
fn a_functions_fault_is_found_through_its_calls() {
    let sum = |start: &str| {
        format!(
            "int triangle(int n) {{\nint sum{start};\nfor (int i = 0; i < n % 50; i++) sum += i;\nreturn sum;\n}}\n"
        )
    };
    let spec = format!("reference = 'sum.c'\n[calls]\n{CHECKED}");
    let desk = Desk::with(&[("lab/lab.toml", &spec), ("lab/sum.c", &sum(" = 0"))]);
    let results = mark_each(&desk, "sum.c", [sum(" = 0"), sum("")]);
    assert_full_marks(&results[0]);
    assert_eq!(ids(&results[1], "failed"), ["memory"], "{:#}", results[1]);
    assert_says(named(&results[1], "memory"), &["`sum`", "triangle("]);
}

#[test]
fn unset_memory_is_zero_and_addresses_repeat_in_every_mode() {
    let program = r#"#include <stdio.h>
        #include <stdlib.h>
        void soil(void) { volatile int a[64]; for (int i = 0; i < 64; i++) a[i] = -1; }
        int unset(void) { int a[64]; return a[32]; }
        int main(void) {
            int *old = malloc(64);
            old[8] = 7, free(old), soil();
            int stack = unset(), *new = malloc(64);
            printf("%d %d %p %p\n", stack, new[8], (void *)new, (void *)&old);
        }"#;
    let desk = doubling("");
    desk.write("main.c", program);
    for mode in ["namespaces", "landlock", "none"] {
        let run = || {
            desk.expect(&format!("run lab main.c --input 1 --confinement {mode}"), 0, &["0 0 0x"])
        };
        assert_eq!(run(), run(), "{mode}");
    }
}

#[test]
fn without_the_sanitizers_the_check_waits_and_says_how_to_install_them() {
    let desk = doubling(CHECKED);
    let script = "#!/bin/sh\ncase \"$*\" in *-fsanitize*) exit 1;; *libasan*) echo libasan.so; exit;; esac\n\
        exec /usr/bin/cc \"$@\"\n";
    desk.write("bin/cc", script);
    std::fs::set_permissions(desk.path("bin/cc"), PermissionsExt::from_mode(0o755)).unwrap();
    desk.write("main.c", &c(""));
    let mut check = common::labcheck();
    check.env("PATH", format!("{}:/usr/bin:/bin", desk.path("bin").display()));
    let result =
        common::result_of(check.arg("check").args([desk.path("lab"), desk.path("main.c")]));
    assert_eq!(
        (ids(&result, "passed"), ids(&result, "pending")),
        (vec!["build", "a"], vec!["memory"])
    );
    assert_says(named(&result, "memory"), &["sudo apt install"]);
}
