//! A point is lost only when the plain way loses it too, and a person is asked when that cannot tell.

use serde_json::Value;

use crate::common::{check, folder, ids, named};

const TWICE: [(&str, &str); 3] =
    [("lab.toml", "name = 'twice'"), ("cases/a.in", "2"), ("cases/a.ans", "4")];

fn mark(files: &[(&str, &str)], options: &[&str]) -> Value {
    check(folder(&TWICE).path(), folder(files).path(), options)
}

#[cfg(target_os = "linux")]
#[test]
fn a_failure_that_only_the_fast_way_has_costs_nothing() {
    let deep = "def twice(n, steps):\n    return twice(n, steps - 1) if steps else 2 * n\nprint(twice(int(input()), 997))";
    let unnamed = "print(int(input()) * int(open('fac' + 'tor').read()))";
    for files in [&[("a.py", deep)][..], &[("a.py", unnamed), ("factor", "2")]] {
        let result = mark(files, &[]);
        assert_eq!(
            (&result["score"], &result["exercises"][0]["way"]),
            (&1.into(), &"plain".into())
        );
    }
}

#[test]
fn a_program_that_disagrees_with_itself_goes_to_a_person() {
    // Unconfined, it can remember its first run.
    let memory = tempfile::tempdir().unwrap();
    let flag = memory.path().join("ran");
    let program =
        format!("import os\nprint(4 if os.path.exists({flag:?}) else 5)\nopen({flag:?}, 'w')");
    let result = mark(&[("a.py", &program)], &["--unconfined"]);
    assert_eq!((ids(&result, "pending"), &result["pending_score"]), (vec!["a"], &1.into()));
    assert!(result["attention"][0].as_str().unwrap().contains("tried again"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_confinement_hinders_goes_to_a_person() {
    let pool =
        "import multiprocessing\nprint(sum(multiprocessing.Pool(1).map(int, [input()] * 2)))";
    let result = mark(&[("a.py", pool)], &["--confinement", "landlock"]);
    assert_eq!(ids(&result, "pending"), ["a"]);
    assert!(result["attention"][0].as_str().unwrap().contains("multiprocessing"));
}

#[test]
fn java_that_is_newer_than_the_graders_goes_to_a_person() {
    let compact = "void main() { IO.println(2 * Integer.parseInt(IO.readln())); }";
    let result = mark(&[("A.java", compact)], &[]);
    let version = result["environment"]["tools"]["java"].as_str().unwrap();
    if version["Java ".len()..][..2].parse::<u32>().unwrap() >= 25 {
        return assert_eq!(result["score"], 1);
    }
    assert_eq!(ids(&result, "pending"), ["build", "a"]);
    assert!(result["attention"][0].as_str().unwrap().starts_with("This needs Java 25"));
}

#[test]
fn a_link_error_reads_the_same_each_time() {
    let files = folder(&[("a.c", "int twice(int);\nint main() { return twice(2); }")]);
    let lab = folder(&TWICE);
    let [one, two] = [(); 2].map(|()| check(lab.path(), files.path(), &[]));
    assert!(named(&one, "build")["evidence"][0]["text"].as_str().unwrap().contains("twice"));
    assert_eq!(one["checks"], two["checks"]);
}

#[test]
fn a_file_that_the_program_must_write_cannot_be_handed_in() {
    let lab = folder(&[
        ("lab.toml", "cases.a.output_files = ['out.txt']"),
        ("cases/a.ans", ""),
        ("snapshots/a@out.txt.snap", "---\nsource: lab.toml\n---\n4\n"),
    ]);
    for (program, failed) in
        [("# out.txt", &["a"][..]), ("print(4, file=open('out.txt', 'a'))", &[])]
    {
        let result =
            check(lab.path(), folder(&[("a.py", program), ("out.txt", "4\n")]).path(), &[]);
        assert_eq!(ids(&result, "failed"), failed, "{program}");
    }
}
