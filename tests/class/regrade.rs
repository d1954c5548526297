//! Nothing is done twice, and nothing is lost.

use std::process::Stdio;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;

use super::course::*;

const GRADE: [&str; 8] =
    ["grade", "double", "class", "--out", "out", "--unconfined", "--jobs", "1"];

fn numbered_class(students: usize, source: &str) -> Course {
    let course = Course::new();
    for number in 0..students {
        course.hand_in(&format!("s{number}"), &format!("{source}# {number}\n"));
    }
    course
}

fn findings_count(course: &Course) -> usize {
    std::fs::read_dir(course.path("out/findings")).map_or(0, Iterator::count)
}

#[test]
fn only_what_could_change_a_verdict_runs_a_program_again() {
    let course = Course::of(&[("ada", RIGHT), ("bo", NO_MINUS)]);
    let grade = |options: &[&str]| printed(&course.grade("class", options).success());
    assert_holds(&grade(&[]), &["2 run"]);
    let again = grade(&[]);
    assert!(again.contains("0 run") && !again.contains("Marks that changed"), "{again}");

    course
        .write("double/lab.toml", LAB.replace("small = { points = 4 }", "small = { points = 5 }"));
    assert_holds(&grade(&[]), &["0 run", "bo: 6 of 10 -> 7 of 11, as the lab's points changed"]);

    course.hand_in("bo", &format!("{RIGHT}# mended\n"));
    assert_holds(
        &grade(&[]),
        &["1 run", "7 -> 11, as the work changed; now passed: double/negative"],
    );
    std::fs::rename(course.path("class/bo/double.py"), course.path("class/bo/two.py")).unwrap();
    assert_holds(&grade(&[]), &["1 run"]);

    course.write("double/snapshots/small.snap", "---\nsource: lab.toml\n---\n5\n");
    assert_holds(&grade(&[]), &["2 run", "ada: 11 -> 6, as the lab's checks changed"]);
    assert_holds(&course.read("out/index.html"), &["11 → 6"]);
    assert_holds(&grade(&["--seed", "9"]), &["2 run"]);
    assert_holds(&grade(&["--runs", "9"]), &["2 run"]);
}

#[test]
fn every_change_stays_in_the_report_with_its_checks() {
    let course = Course::of(&[("ada", NO_MINUS), ("bo", RIGHT)]);
    let only_c = "[[check]]\nid = 'c'\nkind = 'manual'\npoints = 2\nlanguages = ['c']\n";
    course.write("double/lab.toml", format!("{LAB}{only_c}"));
    course.grade("class", &[]).success();
    course.hand_in("ada", "n = int(input())\nprint(2 * n + (n == 2))\n");
    course.hand_in("cy", RIGHT);
    std::fs::remove_file(course.path("class/bo/double.py")).unwrap();
    let c = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }";
    course.write("class/bo/double.c", c);
    let same_total = "the work changed; now passed: double/negative; now failed: double/small";
    let changes = [
        &format!("ada: 6 -> 6, as {same_total}"),
        "bo: 10 of 10 -> 10 of 12, as the work changed -",
        "cy: no mark -> 10",
    ];
    assert_holds(&printed(&course.grade("class", &[]).success()), &changes);
    assert!(!printed(&course.grade("class", &[]).success()).contains("Marks that changed"));
    assert_holds(
        &course.read("out/index.html"),
        &[same_total, "10 of 10 → 10 of 12", "no mark → 10"],
    );
}

#[test]
fn with_no_lab_the_last_options_are_repeated_from_anywhere_and_after_a_move() {
    let course = Course::new();
    course.write("term/class/ada/double.py", "print(1)\n");
    course.write("term/roster.csv", "id,name\nada,Ada L\nbo,Bo Ek\n");
    std::fs::rename(course.path("double"), course.path("term/double")).unwrap();
    assert_holds(
        &printed(&course.run(&["grade", "--out", "out"]).code(2)),
        &["no options to repeat"],
    );
    let whole = [&GRADE[..], &["--roster", "roster.csv"]].concat();
    course.command(&whole).current_dir(course.path("term")).assert().success();
    std::fs::rename(course.path("term"), course.path("moved")).unwrap();
    course.write("moved/class/bo/double.py", RIGHT);
    let again = printed(&course.run(&["grade", "--out", "moved/out", "--hold-zeros"]).success());
    assert_holds(&again, &["As before: labcheck grade", "1 run, 1 unchanged"]);
    let add = |option: &[&str]| course.run(&[&["grade", "--out", "moved/out"], option].concat());
    assert_holds(&printed(&add(&["--penalty", "1"]).code(2)), &["--penalty needs --deadline"]);
    add(&["--deadline", "2026-09-14 23:59 UTC"]).success();
    assert_holds(&printed(&add(&["--penalty", "1"]).success()), &["--hold-zeros", "--deadline="]);
    assert_holds(
        &course.read("moved/out/grades.csv"),
        &["ada,Ada L,0,10,0,0,0,,,a zero to look at", "bo,Bo Ek,10"],
    );
}

#[test]
fn damaged_findings_are_found_again_and_a_student_who_left_leaves_no_page() {
    let course = Course::of(&[("ada", RIGHT), ("bo", NO_MINUS)]);
    course.grade("class", &[]).success();
    for file in std::fs::read_dir(course.path("out/findings")).unwrap() {
        std::fs::write(file.unwrap().path(), "{\"format\":1,").unwrap();
    }
    std::fs::remove_dir_all(course.path("class/bo")).unwrap();
    assert_holds(&printed(&course.grade("class", &[]).success()), &["1 run"]);
    assert_eq!(course.scores(), "ada=10");
    assert!(!course.path("out/students/bo.html").exists());
}

#[test]
fn a_second_run_is_turned_away_and_a_killed_one_goes_on_where_it_stopped() {
    let course = numbered_class(8, &format!("sum(range(3_000_000))\n{RIGHT}"));
    let mut first = course.command(&GRADE).stdout(Stdio::null()).spawn().unwrap();
    while findings_count(&course) == 0 {
        assert!(first.try_wait().unwrap().is_none(), "it ended with nothing kept");
        std::thread::sleep(Duration::from_millis(5));
    }
    let second = course.command(&GRADE).assert();
    first.kill().unwrap();
    first.wait().unwrap();
    assert_holds(&printed(&second.code(2)), &["another labcheck is using out"]);

    let done = findings_count(&course);
    let summary = printed(&course.run(&GRADE).success());
    assert_holds(&summary, &[&format!("{} run, {done} unchanged", 8 - done)]);
    assert!(course.grades().values().all(|row| row["score"] == "10"));
}

/// As on a full disk, a write past this many blocks fails.
#[cfg(unix)]
fn grade_with_file_limit(course: &Course, blocks: u32) -> assert_cmd::assert::Assert {
    let script = format!("trap '' XFSZ; ulimit -S -f {blocks}; exec \"$@\"");
    let mut limited = std::process::Command::new("sh");
    limited.current_dir(course.path("")).env("LABCHECK_CACHE", crate::common::cache());
    limited.env("PATH", crate::common::path());
    limited.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_labcheck")]).args(GRADE).assert()
}

#[cfg(unix)]
#[test]
fn a_compiler_that_cannot_write_costs_no_student_a_mark() {
    let course = Course::new();
    let c = r#"#include <stdio.h>
        char ballast[1 << 20] = {1};
        int main(void) { int n; scanf("%d", &n); printf("%d\n", 2 * n); }"#;
    course.write("class/ada.c", c);
    assert_holds(&printed(&grade_with_file_limit(&course, 512).code(2)), &["could not mark ada"]);
    course.run(&GRADE).success();
    assert_eq!(course.scores(), "ada=10");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_spoils_no_file_and_loses_no_findings() {
    let course = numbered_class(2, NO_MINUS);
    course.run(&GRADE).success();
    let before = course.read("out/results.json");
    for number in 2..200 {
        course.hand_in(&format!("s{number}"), &format!("{NO_MINUS}# {}\n", number % 4));
    }
    // Every file fits under the limit, except those that hold the whole class.
    let failed = grade_with_file_limit(&course, 128);
    assert_holds(&printed(&failed.code(2)), &["could not write out/results.json"]);
    assert_eq!(course.read("out/results.json"), before);

    assert_holds(&printed(&course.run(&GRADE).success()), &["0 run, 200 unchanged"]);
    assert!(course.grades().values().all(|row| row["score"] == "6"));
}
