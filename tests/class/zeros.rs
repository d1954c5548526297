//! No zero goes to the gradebook in silence, and none is given for how the work was packed.

use super::course::*;

const CRASHES: &str = "print(int(input()) / 0)\n";

fn canvas(files: &[(&str, &str)]) -> Course {
    let course = Course::new();
    files.iter().for_each(|(name, text)| course.write(&format!("class/{name}"), text));
    course
}

#[test]
fn zeros_are_named_by_cause_and_can_be_held_until_they_are_seen() {
    let course = canvas(&[
        ("ada_101_1_double.py", RIGHT),
        ("bo_102_2_double.py", CRASHES),
        ("cy_103_3_double.py", &format!("{CRASHES}# mine\n")),
        ("di_104_4_double.py", "print(1)\n"),
    ]);
    let zeros = "Earns nothing for logic - A crash with ZeroDivisionError: bo (102) and cy (103) \
                 - The output is not as expected: di (104)";
    assert_holds(&printed(&course.grade("class", &[]).success()), &[zeros]);
    assert_eq!(course.scores(), "101=10 102=0 103=0 104=0");
    let page = course.read("out/index.html");
    assert!(
        page.find("A crash with ZeroDivisionError").unwrap() < page.find("Needs a person").unwrap()
    );

    assert_holds(
        &printed(&course.grade("class", &["--hold-zeros"]).success()),
        &["0 run", "(1 student)"],
    );
    assert_eq!(course.scores(), "101=10 102=0! 103=0! 104=0!");
    course.write("out/hand-marks.csv", "student,reviewed,override\n102,yes,\n104,,3\n");
    let summary = printed(&course.grade("class", &["--hold-zeros"]).success());
    assert_holds(&summary, &["ZeroDivisionError: cy (103)", "(3 students)"]);
    assert_eq!(course.scores(), "101=10 102=0 103=0! 104=3");
}

#[test]
fn a_student_who_handed_in_nothing_is_no_zero_to_look_at() {
    let course = Course::of(&[("ada", RIGHT)]);
    std::fs::create_dir(course.path("class/bo")).unwrap();
    assert!(!printed(&course.grade("class", &[]).success()).contains("Earns nothing"));
}

#[test]
fn helpers_that_canvas_numbered_are_found() {
    let course = canvas(&[
        ("ada_101_1_main-1.py", "from helper import twice\nprint(twice(int(input())))\n"),
        ("ada_101_2_helper-1.py", "def twice(n):\n    return 2 * n\n"),
        (
            "bo_102_3_main.c",
            "#include \"twice.h\"\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", TWICE * n); }",
        ),
        ("bo_102_4_twice-2.h", "#include <stdio.h>\n#define TWICE 2\n"),
    ]);
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "101=10 102=10");
}

#[test]
fn odd_entries_in_a_zip_are_harmless_and_an_unknown_compression_is_named() {
    let (course, long) = (Course::new(), format!("{}.py", "x".repeat(281)));
    let right = ("double.py", RIGHT.as_bytes());
    course.write("class/long.zip", zip(&[(&long, RIGHT.as_bytes())]));
    course.write("class/clash.zip", zip(&[("a", b"x"), ("a/b.txt", b"y"), right]));
    course.write("class/top.zip", zip(&[("/", b""), right]));
    // The method is at these offsets of a local header and of the directory. 12 is bzip2.
    let mut bzip2 = zip(&[right]);
    let directory = bzip2.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    (bzip2[8], bzip2[directory + 10]) = (12, 12);
    course.write("class/packed.zip", bzip2);
    assert_holds(&printed(&course.grade("class", &[]).success()), &["is compressed with bzip2"]);
    assert_eq!(course.scores(), "clash=10 long=10 packed=0! top=10");
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_differ_only_in_bytes_that_are_not_text_are_two_students() {
    use std::os::unix::ffi::OsStrExt;
    let course = Course::of(&[("a", RIGHT), ("b", NO_MINUS)]);
    for (from, to) in [("class/a", b"G\xfcl"), ("class/b", b"G\xf6l")] {
        let to = course.path("class").join(std::ffi::OsStr::from_bytes(to));
        std::fs::rename(course.path(from), to).unwrap();
    }
    course.grade("class", &[]).success();
    assert_eq!(course.scores(), "G%f6l=6 G%fcl=10");
}

#[test]
fn an_edit_of_a_recorded_run_marks_the_class_again() {
    let course = Course::of(&[("ada", RIGHT)]);
    course.write("double/lab.toml", "recorded = 1\nruns = 1\ngenerate.input = ['7']");
    for (output, scores) in [(14, "ada=4"), (15, "ada=3")] {
        let header = "description: recorded from input t1.0.iNw, exit status 0";
        course
            .write("double/snapshots/generated/1.snap", format!("---\n{header}\n---\n{output}\n"));
        course.grade("class", &[]).success();
        assert_eq!(course.scores(), scores);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn checks_that_wait_for_one_reason_share_a_line() {
    let course = Course::of(&[("ada", "import multiprocessing\nmultiprocessing.Lock()")]);
    let options = ["grade", "double", "class", "--out", "out", "--confinement", "landlock"];
    let summary = printed(&course.run(&options).success());
    assert_eq!(summary.matches("1 student:").count(), 1, "{summary}");
    assert_eq!(course.scores(), "ada=0!");
    assert_holds(&summary, &["and 2 more checks"]);
}
