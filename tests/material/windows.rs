//! C and C++ as they are written on Windows.

use super::{assert_full_marks, assert_says, doubling, mark_each};
use crate::common::{Desk, ids, named};

const HABITS: &str = r#"#include <stdio.h>
    #include <conio.h>
    #include <Windows.h>
    int main(void) {
        int n;
        char word[4];
        system("cls");
        getch();
        scanf_s("%3s", word, sizeof word);
        n = atoi(word);
        Sleep(5000);
        printf("%d\n", 2 * n);
        system("PAUSE");
    }"#;

#[test]
fn windows_habits_work_with_a_note_unless_the_lab_refuses_them() {
    let desk = doubling("[[check]]\nid = 'memory'\nkind = 'memory'");
    for name in ["main.c", "main.cpp"] {
        let result = desk.check(name, HABITS);
        assert_full_marks(&result);
        assert_says(&result["notes"], &["not portable", "conio.h", "scanf_s", "Sleep", "pause"]);
    }
    let refused = doubling("program.allow_windows = false").fails("main.c", HABITS, &["build"]);
    assert_says(named(&refused, "build"), &["`getch`", "portable"]);
}

#[test]
fn a_key_is_read_and_what_is_portable_gets_no_note() {
    let programs = [
        "#include <conio.h>\nint main(void) { int n = getch() - '0'; printf(\"%d\", 20 * n + 2 * (_getch() - '0')); }",
        "#ifdef _WIN32\n#include <conio.h>\n#endif\nint getch(void) { return 42; }\nint main(void) { printf(\"%d\", getch()); }",
        "#include <windows.h>\nint main(void) { HWND window = GetConsoleWindow(); puts(\"42\"); }",
    ];
    let results = mark_each(
        &doubling(""),
        "main.c",
        programs.map(|it| format!("#include <stdio.h>\n{it}\n")),
    );
    results[..2].iter().for_each(assert_full_marks);
    assert!(!results[1].to_string().contains("portable"), "{:#}", results[1]);
    assert!(ids(&results[2], "pending").contains(&"build"), "{:#}", results[2]);
}

#[test]
fn visual_studios_ways_to_start_a_program_work() {
    let programs = [
        "#include \"stdafx.h\"\nint _tmain(int argc, _TCHAR *argv[]) { puts(\"42\"); }",
        "#include <cstdio>\nvoid main() { unsigned __int64 n = 42; printf(\"%llu\", n); return; }",
    ];
    for result in mark_each(&doubling(""), "Source.cpp", programs.map(String::from)) {
        assert_full_marks(&result);
        assert_says(&result["notes"], &["not portable"]);
    }
}

#[test]
fn functions_that_are_only_called_get_the_note_too() {
    let desk = Desk::with(&[
        ("lab/lab.toml", "reference = 'half.c'\nruns = 5\n[calls]"),
        ("lab/half.c", "int half(int n) { return n / 2; }"),
    ]);
    let result =
        desk.check("half.c", "#include <windows.h>\nint half(int n) { Sleep(1); return n / 2; }");
    assert_full_marks(&result);
    assert_says(&result["notes"], &["not portable"]);
}
