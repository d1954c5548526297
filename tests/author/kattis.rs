//! Kattis problem packages become labs. The package is `p/`.

use std::fs;
use std::io::Write;

use zip::write::{SimpleFileOptions, ZipWriter};

use super::Desk;
use crate::common::{check_each, named};

const NEW: &str = "new lab --kattis p";
const DOUBLE: &str = "print(2 * int(input()))";
const FORMAT_2025: &str = "problem_format_version: 2025-09\n";

/// Each case has a number, and its answer is twice that.
fn package(problem: &str, cases: &[(&str, u32)], files: &[(&str, &str)]) -> Desk {
    let desk = Desk::with(&[("p/problem.yaml", problem)]);
    for (name, number) in cases {
        desk.write(&format!("p/data/{name}.in"), &format!("{number}\n"));
        desk.write(&format!("p/data/{name}.ans"), &format!("{}\n", 2 * number));
    }
    files.iter().for_each(|(path, text)| desk.write(&format!("p/{path}"), text));
    desk
}

/// Warnings are wrapped, so a part may lie across lines.
#[track_caller]
fn assert_says(desk: &Desk, words: &str, status: i32, parts: &[&str]) {
    let printed = desk.expect(words, status, &[]).replace('\n', " ");
    for part in parts {
        assert!(printed.contains(part), "`{part}` is not in:\n{printed}");
    }
    assert!(status != 2 || !desk.path("lab").exists());
}

/// The scores of programs that are each wrong for these numbers alone.
fn scores(desk: &Desk, faults: &[&[u32]]) -> Vec<f64> {
    let program = |wrong| [("a.py", format!("n = int(input())\nprint(2 * n + (n in {wrong:?}))"))];
    let results = check_each(desk.path("lab"), faults.iter().map(program), &[]);
    results.iter().map(|result| result["score"].as_f64().unwrap()).collect()
}

#[test]
fn a_package_becomes_a_lab_that_its_submissions_verify() {
    let desk = package(
        "name: Twice \"over\"\nauthor: Ada\nlimits: {memory: 300, output: 2, code: 64}",
        &[("sample/1", 1), ("secret/big", 70)],
        &[
            (".timelimit", "3"),
            ("problem_statement/problem.en.md", "Double it."),
            ("data/secret/big.hint", "Try two digits.\n"),
            ("data/secret/big.desc", "Privileged\x1b\n[limits]"),
            ("data/secret/lone.in", "5\n"),
            ("input_validators/check.py", ""),
            ("submissions/accepted/a.py", &format!("sum(range(3 * 10**7))\n{DOUBLE}")),
            ("submissions/accepted/b.py", DOUBLE),
            ("submissions/accepted/c.c", "int main( {"),
            ("submissions/accepted/d.hs", "main = pure ()"),
            ("submissions/accepted/e.py", "#!/usr/bin/env python2\nprint 2 * input()"),
            ("submissions/wrong_answer/b.py", "print(2)"),
            ("submissions/run_time_error/b.py", "print(1 // 0)"),
        ],
    );
    let named_parts = [
        "The reference is submissions/accepted/b.py",
        "accepted/c.c is left out",
        "accepted/d.hs and accepted/e.py",
        "data/secret/lone.in",
        "Not carried over: input_validators/",
        "not carried over: code",
    ];
    assert_says(&desk, NEW, 0, &named_parts);
    desk.expect("verify lab --no-mutants", 0, &["3 of 3 get their verdict"]);
    assert!(!desk.expect("bless lab", 0, &["agrees with 2"]).contains("[generate]"));
    let spec: toml::Table = desk.read("lab/lab.toml").parse().unwrap();
    let limits = toml::toml! { cpu_seconds = 3.0 memory_mb = 300 output_kb = 2048 stack_mb = 256 };
    assert_eq!(spec["limits"].as_table(), Some(&limits));
    let task = desk.read("lab/task.md");
    assert!(task.contains("Double it.\n\n## Sample 1") && task.contains("By Ada"), "{task}");
    assert!(!task.contains("140"));

    let result = desk.fails("a.py", "print(2)", &["secret-big"]);
    assert_eq!((&result["title"], &result["score"]), (&"Twice \"over\"".into(), &0.into()));
    let big = named(&result, "secret-big");
    assert_eq!((&big["hint"], &big["hidden"]), (&"Try two digits.".into(), &true.into()));
    assert!(!result.to_string().contains("Privileged"));
    assert_eq!(scores(&desk, &[&[], &[1]]), [100.0, 0.0]);
}

#[test]
fn output_is_compared_as_the_default_validator_does() {
    let rows = [
        ("", "1 2\n3\n", "1\n\n  2\t3", true),
        ("", "Yes\n", "yES\n", true),
        ("", "1 2\n", "12\n", false),
        ("", "1 2\n", "1 2 3\n", false),
        ("", "1 2\n", "1\n", false),
        ("", "1\n", "1.0\n", false),
        ("", "3.33\n", "3.333\n", false),
        ("", "1000\n", "1,000\n", false),
        ("", "\n", "0\n", false),
        ("case_sensitive", "Yes\n", "yes\n", false),
        ("case_sensitive", "a B\n", "a\nB\n", true),
        ("space_change_sensitive", "a b\n", "a  b\n", false),
        ("space_change_sensitive", "a b\n", "a\nb\n", false),
        ("space_change_sensitive", "a b\n", "A b\n", true),
        ("float_tolerance 1e-3", "0 1000\n", "0.0009\n1.0009e3\n", true),
        ("float_tolerance 1e-3", "0.5\n", "0.502\n", false),
        ("float_absolute_tolerance 1e-3", "1000\n", "1000.5\n", false),
        ("float_relative_tolerance 1e-3", "1000\n", "1000.5\n", true),
        ("float_relative_tolerance 1e-3", "0\n", "0.0001\n", false),
    ];
    let desk = package("", &[], &[]);
    for (index, (flags, answer, printed, _)) in rows.iter().enumerate() {
        let group = format!("p/data/secret/{index:02}");
        desk.write(&format!("{group}/testdata.yaml"), &format!("output_validator_flags: {flags}"));
        desk.write(&format!("{group}/a.in"), &format!("{printed:?}\n"));
        desk.write(&format!("{group}/a.ans"), answer);
    }
    assert_says(&desk, NEW, 0, &["always forgives white space at the end of a line"]);
    let result = desk.check("a.py", "import json\nprint(json.loads(input()), end='')");
    for (index, row) in rows.iter().enumerate() {
        let status = &named(&result, &format!("secret-{index:02}-a"))["status"];
        assert_eq!(status == "passed", row.3, "{row:?}");
    }
}

const GROUPED: [(&str, u32); 7] = [
    ("sample/1", 1),
    ("secret/a/1", 2),
    ("secret/a/2", 3),
    ("secret/b/1", 4),
    ("secret/b/2", 5),
    ("secret/c/1", 6),
    ("secret/c/2", 7),
];

#[test]
fn legacy_groups_are_scored_as_the_default_grader_does() {
    let files = [
        ("data/sample/testdata.yaml", "accept_score: 0"),
        ("data/secret/testdata.yaml", "on_reject: continue\ngrader_flags: always_accept"),
        ("data/secret/a/testdata.yaml", "accept_score: 30\ngrader_flags: min"),
        ("data/secret/b/testdata.yaml", "accept_score: 10"),
        ("data/secret/c/testdata.yaml", "accept_score: 1\non_reject: break"),
    ];
    let desk = package("type: scoring", &GROUPED, &files);
    assert_says(&desk, NEW, 0, &["Points: 52"]);
    let faults: [&[u32]; 6] = [&[], &[1], &[3], &[4], &[6], &[7]];
    assert_eq!(scores(&desk, &faults), [52.0, 0.0, 22.0, 42.0, 50.0, 51.0]);

    let desk = package("type: scoring", &GROUPED, &files);
    desk.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
    desk.write("p/data/secret/b/testdata.yaml", "grading: custom\nrange: 0 8");
    assert_says(
        &desk,
        NEW,
        0,
        &["data/secret/b is not carried over, since it has a custom grader"],
    );
    assert_eq!(scores(&desk, &[&[1], &[4]]), [40.0, 32.0]);
}

#[test]
fn groups_in_the_2025_format_have_their_scores_and_wait_for_those_they_require() {
    let required = "max_score: 50\nscore_aggregation: sum\nrequire_pass: secret/a";
    let files = [
        ("data/secret/a/test_group.yaml", "max_score: 20"),
        ("data/secret/b/test_group.yaml", required),
        ("data/secret/c/test_group.yaml", "max_score: 30\nscore_aggregation: min"),
    ];
    let desk = package(&format!("{FORMAT_2025}type: scoring"), &GROUPED, &files);
    desk.expect(NEW, 0, &[]);
    assert_eq!(scores(&desk, &[&[1], &[3], &[5], &[7]]), [100.0, 30.0, 75.0, 70.0]);
}

#[test]
fn included_code_constants_arguments_and_files_reach_the_program() {
    let program = "import sys, tool\nprint(tool.K * int(input()) + len(sys.argv) - 3 + int(open('z').read()))";
    let desk = package(
        &format!("{FORMAT_2025}languages: [python3, kotlin]\nconstants: {{k: 2}}"),
        &[("secret/tidy/1", 4)],
        &[
            ("include/python3/tool.py", "K = {{k}}"),
            ("data/secret/test_group.yaml", "args: [a b, 7]"),
            ("data/secret/tidy/1.files/z", "0"),
            ("submissions/accepted/a.py", program),
        ],
    );
    assert_says(&desk, NEW, 0, &["also allows kotlin", "which passes every case"]);
    desk.fails("a.py", program, &[]);
    desk.fails("a.c", "#include <stdio.h>\nint main(void) { puts(\"8\"); }", &["build"]);
}

#[test]
fn c_is_optimised_as_the_time_limit_assumes() {
    let desk = package("", &[("secret/1", 1)], &[]);
    desk.expect(NEW, 0, &[]);
    desk.fails(
        "a.c",
        "#include <stdio.h>\nint main(void) { printf(\"%d\", 2 * __OPTIMIZE__); }",
        &[],
    );
}

#[test]
fn a_latex_statement_becomes_markdown_and_the_rest_is_named() {
    let latex = "\\problemname{Twice}\n% secret\nGive \\emph{all} 100\\% of \\(a_{1} \\le b\\).\n\
                 \\section*{Input}\n\\begin{itemize}\n  \\item \\texttt{n}\n\\end{itemize}\n\\illustration{x}";
    let desk = package("", &[("secret/1", 1)], &[("problem_statement/problem.tex", latex)]);
    assert_says(&desk, NEW, 0, &["still LaTeX: \\illustration."]);
    let task =
        "# Twice\n\nGive *all* 100% of $a_{1} \\le b$.\n\n## Input\n- `n`\n\n\\illustration{x}\n";
    assert_eq!(desk.read("lab/task.md"), task);
}

#[test]
fn a_custom_validator_is_never_replaced_in_silence() {
    let files = [("submissions/accepted/a.py", DOUBLE)];
    let desk = package("validation: custom\nvalidator_flags: own", &[("secret/1", 1)], &files);
    assert_says(&desk, NEW, 0, &["THIS LAB MAY FAIL RIGHT PROGRAMS"]);
    assert!(desk.read("lab/lab.toml").contains("# THIS LAB MAY FAIL RIGHT PROGRAMS"));

    let desk = package(FORMAT_2025, &[("secret/1", 1)], &files);
    desk.write("p/output_validator/even.py", "");
    desk.write("p/submissions/accepted/b.py", "print(0)");
    assert_says(&desk, NEW, 2, &["would fail right programs", "accepted/b.py"]);
}

#[test]
fn a_package_that_no_lab_can_represent_is_refused() {
    let aliases = (1..12).map(|n| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(9)));
    let aliases = format!("k0: &k0 x\n{}", String::from_iter(aliases));
    for (path, text, why) in [
        ("problem.yaml", "validation: custom interactive", "is interactive"),
        ("problem.yaml", "type: [scoring, multi-pass]", "is multi-pass"),
        ("problem.yaml", "validation: custom score", "its score"),
        ("problem.yaml", "problem_format_version: 2099-01", "2099-01"),
        ("problem.yaml", "validator_flags: float_tolerance", "need a number"),
        ("problem.yaml", "limits: {memory: lots}", "`memory` in problem.yaml"),
        ("problem.yaml", "name: [", "cannot be read"),
        ("problem.yaml", &aliases, "more than 1 MB"),
        ("problem.yaml", &"- ".repeat(50_000), "32 deep"),
        ("include/c/driver.c", "int main(void) { return 0; }", "a main program"),
    ] {
        assert_says(&package("", &[("secret/1", 1)], &[(path, text)]), NEW, 2, &[why]);
    }
    assert_says(&Desk::with(&[("p/1.in", "")]), NEW, 2, &["no problem.yaml"]);
}

fn inputs(desk: &Desk) -> Vec<String> {
    let names = fs::read_dir(desk.path("lab/cases")).unwrap();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names.filter(|name| name.ends_with(".in")));
    names.sort();
    names
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_inside_the_package() {
    for option in ["--kattis", "--cases"] {
        let desk = package("", &[("sample/1", 1), ("secret/a/1", 2)], &[]);
        desk.write("private.in", "7\n");
        for (link, target) in [
            ("2.in", "../sample/1.in".into()),
            ("2.ans", desk.path("p/data/sample/1.ans").canonicalize().unwrap()),
            ("b", "a".into()),
            ("a/up", "..".into()),
            ("3.in", "../../../private.in".into()),
            ("4.in", desk.path("private.in")),
            ("5.in", "5.in".into()),
        ] {
            std::os::unix::fs::symlink(target, desk.path("p/data/secret").join(link)).unwrap();
        }
        let outside = "outside the package: data/secret/3.in and data/secret/4.in";
        let advice = if option == "--cases" { "`--kattis` in place of" } else { "" };
        assert_says(
            &desk,
            &format!("new lab {option} p"),
            0,
            &[outside, "loop: data/secret/5.in", advice],
        );
        assert_eq!(inputs(&desk), ["sample-1.in", "secret-2.in", "secret-a-1.in", "secret-b-1.in"]);
        let result = desk.check("a.py", "print(2)");
        assert_eq!(crate::common::ids(&result, "failed"), ["secret-a-1", "secret-b-1"]);
    }
}

#[test]
fn a_zip_keeps_its_links_and_so_does_a_checkout_that_could_not_make_them() {
    let (desk, options) = (Desk::with(&[]), SimpleFileOptions::default());
    let mut zip = ZipWriter::new(fs::File::create(desk.path("p.kpp")).unwrap());
    for (path, text) in [
        ("problem.yaml", ""),
        ("data/sample/1.in", "1\n"),
        ("data/sample/1.ans", "2\n"),
        ("data/secret/1.in", "../sample/1.in"),
        ("data/secret/1.ans", "../sample/1.ans"),
    ] {
        zip.start_file(format!("twice/{path}"), options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.add_symlink("twice/data/secret/again", "../sample", options).unwrap();
    zip.finish().unwrap();
    desk.expect("new lab --kattis p.kpp", 0, &[]);
    assert_eq!(inputs(&desk), ["sample-1.in", "secret-1.in", "secret-again-1.in"]);
    desk.fails("a.py", DOUBLE, &[]);
}
