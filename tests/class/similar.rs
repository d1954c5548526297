//! Submissions that are alike, from the download to `similar.json` and the reports.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::course::*;

const INDEPENDENT: [&str; 6] = ["ada", "bo", "cy", "di", "ed", "flo"];

pub fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/similar/python");
    let name =
        if INDEPENDENT.contains(&name) { format!("independent/{name}") } else { name.into() };
    fs::read_to_string(folder.join(name + ".py")).unwrap()
}

/// The lab `double` is the task of `fixtures/similar` here. `entry` gives a student's file.
fn course_of(entry: impl Fn(&str) -> String) -> Course {
    let course = Course::new();
    for (case, marks, [lowest, highest, median, passes]) in [
        ("small", "70 50 95", ["50", "95", "70.0", "3"]),
        ("negative", "10 41 20 90", ["10", "90", "30.5", "1"]),
        ("secret", "50 50 3 62", ["3", "62", "50.0", "3"]),
    ] {
        let output =
            format!("Lowest {lowest}\nHighest {highest}\nMedian {median}\nPasses {passes}");
        course.write(&format!("double/cases/{case}.in"), format!("{marks}\n"));
        course.write(
            &format!("double/snapshots/{case}.snap"),
            format!("---\nsource: lab.toml\n---\n{output}\n"),
        );
    }
    INDEPENDENT.iter().for_each(|name| course.write(&entry(name), fixture(name)));
    course
}

fn honest_class() -> Course {
    course_of(|name| format!("class/{name}/double.py"))
}

/// Yusuf's program is Xenia's, disguised.
pub fn class_with_a_copy() -> Course {
    let course = honest_class();
    course.hand_in("xenia", &fixture("original"));
    course.hand_in("yusuf", &fixture("disguised"));
    course
}

fn pairs(course: &Course, out: &str) -> Vec<Value> {
    let file: Value = serde_json::from_str(&course.read(&format!("{out}/similar.json"))).unwrap();
    assert_eq!(file["format"], 1);
    let pairs = file["pairs"].as_array().unwrap().clone();
    assert!(pairs.is_sorted_by(|x, y| x["score"].as_f64() >= y["score"].as_f64()));
    pairs
}

fn names(pair: &Value) -> String {
    format!("{}+{}", pair["a"].as_str().unwrap(), pair["b"].as_str().unwrap())
}

fn flagged(course: &Course, out: &str) -> Vec<String> {
    pairs(course, out).iter().filter(|pair| pair["flagged"] == true).map(names).collect()
}

/// The page of the closest pair, which the class report links to first.
fn first_page(course: &Course, out: &str) -> String {
    let report = course.read(&format!("{out}/index.html"));
    let handle = &report.split_once("href=\"similar-pairs/").unwrap().1[..16];
    course.read(&format!("{out}/similar-pairs/{handle}.html"))
}

#[test]
fn a_copy_is_shown_to_the_instructor_and_changes_nothing_that_a_student_gets() {
    let course = class_with_a_copy();
    let summary = printed(&course.grade("class", &[]).success());
    assert_holds(&summary, &["Similar submissions", "xenia and yusuf"]);
    assert_eq!(flagged(&course, "out"), ["xenia+yusuf"]);
    assert_holds(&course.read("out/index.html"), &["1 pair stands out", "not proof"]);
    assert_holds(
        &first_page(&course, "out"),
        &["<mark>while spot &#62; 0", "<mark>while j&#62;0", "stands out"],
    );

    let for_students = ["grades.csv", "results.json", "hand-marks.csv", "students/yusuf.html"];
    let read = || for_students.map(|name| course.read(&format!("out/{name}")));
    let compared = read();
    course.run(&["grade", "--out", "out", "--no-similarity"]).success();
    assert_eq!(read(), compared);
    assert!(
        !course.path("out/similar.json").exists() && !course.path("out/similar-pairs").exists()
    );
    assert!(!course.read("out/index.html").contains("yusuf</bdi></a> ·"));
}

#[test]
fn a_regrade_drops_a_pair_that_is_no_longer_there() {
    let course = class_with_a_copy();
    course.grade("class", &[]).success();
    fs::remove_dir_all(course.path("class/yusuf")).unwrap();
    course.grade("class", &[]).success();
    assert_eq!(flagged(&course, "out"), [""; 0]);
    for page in fs::read_dir(course.path("out/similar-pairs")).unwrap() {
        assert!(!fs::read_to_string(page.unwrap().path()).unwrap().contains("yusuf"));
    }
}

#[test]
fn merged_shards_and_a_markers_copy_give_the_pairs_of_one_run() {
    let course = class_with_a_copy();
    course.grade("class", &[]).success();
    for (shard, out) in [("1/2", "a"), ("2/2", "b")] {
        let options = ["--unconfined", "--shard", shard, "--out", out, "--reuse", "out"];
        course.run(&[&["grade", "double", "class"], &options[..]].concat()).success();
        assert!(!course.path(out).join("similar.json").exists());
    }
    course.run(&["merge", "a", "b", "--out", "merged"]).success();
    course.run(&["merge", "merged", "--out", "copy"]).success();
    for out in ["merged", "copy"] {
        assert_eq!(pairs(&course, out), pairs(&course, "out"));
        assert_eq!(first_page(&course, out), first_page(&course, "out"));
    }
}

#[test]
fn an_earlier_year_is_its_download_or_its_output_folder() {
    let course = honest_class();
    course.hand_in("yusuf", &fixture("disguised"));
    let (original, own) = (fixture("original"), fixture("ada"));
    let files = [("xenia/double.py", original.as_bytes()), ("zoe/double.py", own.as_bytes())];
    course.write("2025.zip", zip(&files));
    course.run(&["grade", "double", "2025.zip", "--out", "marks-2025", "--unconfined"]).success();
    for (earlier, year) in [("2025.zip", "2025"), ("marks-2025", "marks-2025")] {
        course.grade("class", &["--earlier", earlier]).success();
        assert_eq!(flagged(&course, "out")[0], format!("yusuf+{year}/xenia"));
        assert_holds(&first_page(&course, "out"), &[&format!("xenia ({year})"), "insert_sorted"]);
        assert_eq!(course.grades().len(), 7);
    }
    course.run(&["grade", "--out", "out", "--no-similarity"]).success();
    course.run(&["grade", "--out", "out", "--earlier", "2025.zip"]).success();
    assert_eq!(flagged(&course, "out")[0], "yusuf+2025/xenia");
    course.grade("class", &["--shard", "1/1", "--earlier", "2025.zip"]).success();
    course.run(&["merge", "out", "--out", "merged"]).success();
    assert_eq!(flagged(&course, "merged")[0], "yusuf+2025/xenia");
    fs::remove_file(course.path("2025.zip")).unwrap();
    let summary = printed(&course.run(&["merge", "out", "--out", "merged"]).success());
    assert_holds(&summary, &["No earlier class was compared"]);

    course.write("essays/ada/essay.txt", "words");
    for (earlier, why) in
        [("2025.zip", "2025.zip"), ("class", "this class itself"), ("essays", "no program")]
    {
        let error = printed(&course.grade("class", &["--earlier", earlier]).code(2));
        assert_holds(&error, &["--earlier", why]);
    }
}

#[test]
fn members_of_one_group_are_not_compared_however_the_group_is_known() {
    let original = fixture("original");
    let moodle =
        |name: &str| format!("class/{name}_{}_assignsubmission_file/double.py", name.as_bytes()[0]);
    let course = course_of(moodle);
    course.write(&moodle("Red"), &original);
    course.write(&moodle("yusuf"), fixture("disguised"));
    course.write("roster.csv", "Name,ID,Group\nAnn,1,Red\nAl,2,Red\n");
    course.grade("class", &["--roster", "roster.csv"]).success();
    assert_eq!(flagged(&course, "out"), ["1+121", "2+121"]);

    let course = course_of(moodle);
    for (name, id) in [("Red-Ann Ek", 1), ("Red-Al Li", 2)] {
        course.write(&format!("class/{name}_{id}_assignsubmission_file/double.py"), &original);
    }
    course.grade("class", &[]).success();
    assert_eq!(flagged(&course, "out"), [""; 0]);

    let course = course_of(|name| format!("class/{name}/double.py"));
    course.write("class/team/double.py", &original);
    let record = |key: &str, names: &[&str]| {
        let submitters = String::from_iter(
            names.iter().map(|name| format!("  - :name: {name}\n    :sid: {name}\n")),
        );
        format!("{key}:\n  :submitters:\n{submitters}")
    };
    let alone = INDEPENDENT.map(|name| record(name, &[name])).concat();
    course.write("class/submission_metadata.yml", alone + &record("team", &["xenia", "yusuf"]));
    course.grade("class", &[]).success();
    assert_eq!((course.grades().len(), flagged(&course, "out").len()), (8, 0));

    let course = class_with_a_copy();
    course.write("roster.csv", "Name,Group\nxenia,Red\nyusuf,red\n");
    course.grade("class", &["--roster", "roster.csv"]).success();
    assert_eq!(flagged(&course, "out"), [""; 0]);
    assert_holds(&course.read("out/index.html"), &["not compared (1 group)"]);
    let section = String::from_iter(INDEPENDENT.map(|name| format!("{name},Red\n")));
    course.write("roster.csv", course.read("roster.csv") + &section);
    course.grade("class", &["--roster", "roster.csv"]).success();
    assert_eq!(flagged(&course, "out"), ["xenia+yusuf"]);
}

#[test]
fn a_skeleton_that_few_students_kept_counts_for_nothing() {
    let course = class_with_a_copy();
    course.write("double/start.py", fixture("original"));
    course.write("double/lab.toml", format!("skeleton = [\"start.py\"]\n{LAB}"));
    course.grade("class", &[]).success();
    assert!(pairs(&course, "out").iter().all(|pair| names(pair) != "xenia+yusuf"));
}

#[test]
fn the_same_wrong_answers_and_the_same_unusual_words_are_evidence() {
    let course = honest_class();
    course.grade("class", &[]).success();
    assert_ne!(names(&pairs(&course, "out")[0]), "cy+di");
    let change = |from: &str, to: &str| {
        ["cy", "di"].iter().for_each(|name| course.hand_in(name, &fixture(name).replace(from, to)));
        course.grade("class", &[]).success();
        assert_eq!(
            (names(&pairs(&course, "out")[0]), flagged(&course, "out").len()),
            ("cy+di".into(), 0)
        );
        first_page(&course, "out")
    };
    assert_holds(
        &change(">= 50", "> 50"),
        &["same wrong answers", "70 50 95", "Passes 2", "2 programs"],
    );
    assert_holds(&change("Highest", "Heigh\" \"est"), &["Both print", "<code>heighest</code>"]);
}

#[test]
fn wrong_answers_to_calls_are_evidence_and_an_untouched_starter_is_not() {
    let course = Course::new();
    course.write("double/lab.toml", "reference = \"tools.py\"\n[calls]\n");
    fs::remove_dir_all(course.path("double/cases")).unwrap();
    fs::remove_dir_all(course.path("double/snapshots")).unwrap();
    let function = |body: &str| format!("def size(n: int) -> int:\n    {body}\n");
    course.write("double/tools.py", function("return abs(n)"));
    let unwritten = "raise NotImplementedError";
    let begun = "n = 1\n    raise NotImplementedError";
    let bodies =
        ["return max(n, -n)", "return n", "return int(str(n))", unwritten, unwritten, begun];
    for (name, body) in INDEPENDENT.iter().zip(bodies) {
        course.write(&format!("class/{name}/tools.py"), function(body));
    }
    course.grade("class", &[]).success();
    assert_eq!(Vec::from_iter(pairs(&course, "out").iter().map(names)), ["bo+cy"]);
    assert_holds(&first_page(&course, "out"), &["same wrong answers", "size(-1)"]);
}

#[test]
fn the_report_says_when_a_task_is_too_small_to_tell() {
    let course =
        Course::of(&INDEPENDENT.map(|name| (name, if name < "c" { NO_MINUS } else { RIGHT })));
    assert_holds(&printed(&course.grade("class", &[]).success()), &["too small to tell"]);
    assert_holds(&course.read("out/index.html"), &["This task is too small to tell"]);
    assert_eq!(flagged(&course, "out"), [""; 0]);
}

#[test]
fn a_students_text_stays_text_on_a_pairs_page() {
    let course = honest_class();
    let source = fixture("original") + "print('</code><script>alert(1)</script>\u{202e}')\n";
    for student in ["x&amp;", "yusuf"] {
        course.hand_in(student, &source);
    }
    course.grade("class", &[]).success();
    let page = first_page(&course, "out");
    assert_holds(&page, &["The files are identical", "x&#38;amp;", "U+202E"]);
    assert!(!page.contains("<script") && !page.contains('\u{202e}'));
}

#[test]
fn a_class_too_small_for_flags_is_told_of_a_pair_that_is_very_alike() {
    let original = fixture("original");
    let course = Course::of(&[("ada", RIGHT), ("xenia", &original), ("yusuf", &original)]);
    let summary = printed(&course.grade("class", &[]).success());
    assert_holds(&summary, &["class is too small", "The closest are xenia and yusuf"]);
    assert_eq!(flagged(&course, "out"), [""; 0]);
}

#[test]
fn c_that_is_renamed_to_cpp_is_still_compared_with_c() {
    let (course, folder) =
        (Course::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/similar"));
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    course.write("class/xenia/main.c", read("c/original.c"));
    course.write("class/yusuf/main.cpp", read("c/disguised.c") + "// For class\n");
    course.write("class/zoe/main.cpp", read("cpp/original.cpp"));
    for number in 0..4 {
        course.write(
            &format!("class/{number}/main.c"),
            format!("int main(void) {{ return {number}; }}"),
        );
    }
    course.write("double/lab.toml", "[program]\ndiagnose_memory = false\n");
    course.grade("class", &[]).success();
    assert_eq!(flagged(&course, "out"), ["xenia+yusuf"]);
    assert_holds(&course.read("out/index.html"), &["6 programs in C,", "1 program in C++"]);
}
