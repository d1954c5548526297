//! A class split into shards and merged.

use super::course::*;

fn class() -> Course {
    Course::of(&[("ada", RIGHT), ("bo", NO_MINUS), ("cy", SQUARES), ("di", "print(")])
}

fn shard(course: &Course, lab: &str, shard: &str, out: &str, options: &[&str]) -> String {
    let grade = ["grade", lab, "class", "--unconfined", "--shard", shard, "--out", out];
    printed(&course.run(&[&grade, options].concat()).success())
}

#[test]
fn merged_shards_give_the_marks_of_one_run() {
    let course = class();
    course.grade("class", &[]).success();
    for (index, out) in [("1/3", "a"), ("2/3", "b"), ("3/3", "c")] {
        shard(&course, "double", index, out, &[]);
    }
    assert_eq!(course.marks("a").len(), 2);
    course.run(&["merge", "c", "a", "b", "--out", "merged"]).success();
    assert_eq!(course.marks("merged"), course.marks("out"));
    for file in ["grades.csv", "hand-marks.csv", "index.html", "students/bo.html"] {
        assert_eq!(course.read(&format!("merged/{file}")), course.read(&format!("out/{file}")));
    }
    assert_holds(&shard(&course, "double", "1/2", "d", &["--reuse", "merged"]), &["0 run"]);
    let again = printed(&course.run(&["grade", "--out", "merged"]).success());
    assert_holds(&again, &["Marked 4 students", "0 run"]);
    assert_holds(&printed(&course.run(&["review", "a"]).code(2)), &["holds one shard"]);
}

#[test]
fn a_merge_needs_no_download_and_takes_in_hand_marks() {
    let course = Course::new();
    course.write("class/ada_101_1_double.py", RIGHT);
    course.write("class/bo_102_2_double.py", NO_MINUS);
    for (index, out) in [("1/3", "a"), ("2/3", "b"), ("3/3", "c")] {
        shard(&course, "double", index, out, &[]);
    }
    std::fs::remove_dir_all(course.path("class")).unwrap();
    std::fs::create_dir(course.path("moved")).unwrap();
    std::fs::rename(course.path("double"), course.path("moved/double")).unwrap();
    course.write("out/hand-marks.csv", "student,double/negative\n102,1\n");
    let merge = ["merge", "a", "b", "c", "--out", "out", "--lab", "moved/double"];
    assert_holds(&printed(&course.run(&merge[..6]).code(2)), &["--lab"]);
    course.run(&merge).success();
    assert_holds(&course.read("out/upload/canvas.csv"), &["ada,101,,,,10", "bo,102,,,,7"]);
    assert_eq!(std::fs::read_dir(course.path("out/work")).unwrap().count(), 2);
}

#[test]
fn shards_that_do_not_make_one_class_are_refused() {
    let course = class();
    let refusal = |folders: &[&str]| {
        printed(&course.run(&[&["merge", "--out", "out"], folders].concat()).code(2))
    };
    shard(&course, "double", "1/2", "a", &[]);
    assert_holds(&refusal(&["a"]), &["missing shard 2/2"]);
    assert_holds(&refusal(&["a", "a"]), &["both shard 1/2"]);
    assert_holds(&refusal(&["a", "b"]), &["b holds no finished shard"]);
    shard(&course, "double", "2/2", "b", &["--seed", "5"]);
    assert_holds(&refusal(&["a", "b"]), &["different seeds"]);
    course.hand_in("ed", RIGHT);
    shard(&course, "double", "2/2", "b", &[]);
    assert_holds(&refusal(&["a", "b"]), &["different downloads"]);
    course.write("double/snapshots/small.snap", "---\nsource: lab.toml\n---\n5\n");
    shard(&course, "double", "2/2", "b", &[]);
    assert_holds(&refusal(&["a", "b"]), &["different labs"]);
    assert!(!course.path("out/grades.csv").exists());
}
