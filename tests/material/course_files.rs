//! `[program]`: the course's source, data and flags, exact input, and binary output.

use super::{assert_full_marks, assert_says, doubling, mark_each};
use crate::common::{self, Desk, check_each, ids, named};

/// It writes the number that it reads, times the course's factor, as text and as four bytes.
const SCALE: &str = r#"#include <stdio.h>
#include "course.h"
int main(void) {
    int n = get_int(), factor = 0;
    FILE *file = fopen("factor.txt", "r");
    fscanf(file, "%d", &factor);
    fclose(file);
    n *= factor;
    printf("%d %s\n", n, getchar() == EOF ? "end" : "more");
    file = fopen("n.bin", "wb");
    fwrite(&n, sizeof n, 1, file);
    return fclose(file);
}
"#;

fn scale() -> Desk {
    let spec = r#"
        reference = "reference.c"
        runs = 5
        cases.a.output_files = ["n.bin"]
        generate = { input = ["{n}"], values.n = { min = 1, max = 99 } }
        [program]
        files = ["Lab03_*_Q?.c"]
        support = ["lib/course.h", "lib/course.c"]
        data = ["data/factor.txt"]
        flags.c = ["-std=c11", "-Wall", "-Werror"]
        exact_input = true
    "#;
    let desk = Desk::with(&[
        ("lab/lab.toml", spec),
        ("lab/reference.c", SCALE),
        ("lab/lib/course.h", "int get_int(void);\n"),
        (
            "lab/lib/course.c",
            "#include <stdio.h>\nint get_int(void) { int n = 0; scanf(\"%d\", &n); return n; }\n",
        ),
        ("lab/data/factor.txt", "3\n"),
        ("lab/cases/a.in", "14"),
    ]);
    desk.expect("bless lab", 0, &[]);
    desk
}

#[test]
fn the_courses_files_replace_copies_and_its_flags_and_bytes_are_kept_to() {
    let desk = scale();
    assert!(desk.read("lab/snapshots/a.snap").contains("42 end"));
    let name = "Lab03_Şen_Q1.c";
    let with_copies = vec![
        (name, SCALE.to_string()),
        ("other.c", "int main(void) { return 1; }".into()),
        ("course.c", "int get_int(void) { return 0; }".into()),
        ("factor.txt", "9".into()),
    ];
    let changed = |old, new| vec![(name, SCALE.replace(old, new))];
    let work = [with_copies, changed("factor = 0", "factor = 0, spare"), changed("sizeof n", "2")];
    let results = check_each(desk.path("lab"), work, &[]);
    assert_full_marks(&results[0]);
    assert_says(named(&results[1], "build"), &["failed", "-Werror", "spare"]);
    assert_eq!(ids(&results[2], "failed"), ["a"]);
    assert_says(named(&results[2], "a"), &["n.bin", "offset 2", "2 bytes"]);
}

#[test]
fn a_starter_carries_the_courses_files_and_flags() {
    let desk = scale();
    let source = env!("CARGO_MANIFEST_DIR");
    desk.expect(&format!("starter lab own --language c --labcheck-source {source}"), 0, &[]);
    assert!(desk.read("own/README.md").contains("`-std=c11 -Wall -Werror`"));
    assert_eq!(
        (&*desk.read("own/factor.txt"), &*desk.read("own/course.h")),
        ("3\n", "int get_int(void);\n")
    );
    let check = |program: &str| {
        desk.write("own/Lab03_Name_Q1.c", program);
        common::result_of(common::labcheck().current_dir(desk.path("own")).arg("check"))
    };
    assert_full_marks(&check(SCALE));
    assert_eq!(ids(&check(&SCALE.replace("sizeof n", "2")), "failed"), ["a"]);
    assert_eq!(ids(&check(&SCALE.replace("factor = 0", "factor = 0, spare")), "failed"), ["build"]);
}

#[test]
fn flags_reach_java_and_rust_and_labcheck_adds_no_warning() {
    let desk = doubling(
        "[program.flags]\njava = ['-Xlint:all', '-Werror']\nrust = ['-Dwarnings']\ncpp = ['-Wall', '-Werror']",
    );
    for (name, program, warned) in [
        (
            "Main.java",
            "public class Main { public static void main(String[] a) { WORK System.out.println(42); } }",
            "java.util.List all = null;",
        ),
        ("main.rs", "fn main() { WORK println!(\"42\"); }", "let spare = 1;"),
        ("main.cpp", "#include <cstdio>\nint main() { WORK std::puts(\"42\"); }", "int spare;"),
    ] {
        let results =
            mark_each(&desk, name, ["", warned].map(|work| program.replace("WORK", work)));
        assert_full_marks(&results[0]);
        assert_says(named(&results[1], "build"), &["failed", "the lab's flags"]);
    }
}

#[test]
fn a_flag_that_cannot_work_is_the_authors_mistake() {
    let spec = "[program.flags]\nc = ['-fsanitize=address', '-Wall -Werror']\npython = ['-O']";
    doubling(spec).expect("bless lab", 2, &["kind `memory`", "its own quotes", "flags only for"]);
}

#[test]
fn a_programs_own_name_is_the_same_in_every_run() {
    let desk = Desk::with(&[
        ("lab/lab.toml", "program.files = ['speller.c']"),
        ("lab/cases/usage.in", ""),
        ("lab/cases/usage.ans", "./speller"),
    ]);
    desk.write("a.c", "#include <stdio.h>\nint main(int n, char **words) { puts(words[0]); }");
    desk.write("a.py", "import sys\nprint(sys.argv[0])");
    for mode in ["namespaces", "none"] {
        desk.expect(&format!("check lab a.c --confinement {mode}"), 0, &[]);
        assert_eq!(
            desk.expect(&format!("run lab a.py --confinement {mode}"), 0, &[]).lines().next(),
            Some("a.py")
        );
    }
}
