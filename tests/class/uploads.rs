//! Each upload gives the right people the right marks and reports, as its LMS reads it.

use super::course::*;
use super::importers::{self, Given};

fn download(files: &[(&str, &str)]) -> Course {
    let course = Course::new();
    files.iter().for_each(|(name, text)| course.write(&format!("class/{name}"), text));
    course
}

fn grade_with(course: &Course, roster: &str) -> String {
    course.write("roster.csv", roster);
    printed(&course.grade("class", &["--roster", "roster.csv"]).success())
}

/// Exactly these users were given something, and it holds these words.
#[track_caller]
fn assert_given(given: &Given, expected: &[(&str, &str)]) {
    assert_eq!(Vec::from_iter(given.keys()), Vec::from_iter(expected.iter().map(|it| it.0)));
    expected.iter().for_each(|(user, words)| assert_holds(&given[*user], &[words]));
}

#[track_caller]
fn assert_marks(given: Given, expected: &str) {
    assert_eq!(
        Vec::from_iter(given.iter().map(|(user, mark)| format!("{user}={mark}"))).join(" "),
        expected
    );
}

#[test]
fn canvas_with_small_ids_and_split_names() {
    let course = download(&[
        ("ekbo_42_900_101_double.py", RIGHT),
        ("ekbo_42_901_essay.pdf", PDF),
        ("lisam_LATE_43_902_double-1.py", NO_MINUS),
        ("ozcy_45_904_double.pdf", PDF),
    ]);
    course.write("class/wual_44_903_hw.zip", zipped(SQUARES));
    course.write("out/hand-marks.csv", "student,comment\n43,Mind the sign\n");
    let gradebook = "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Double (77)\n    Points Possible,,,,,,100.00\n\
        Ek,Bo,42,,,A,\nLi,Sam,43,,,A,\nWu,Al,44,,,A,\nOz,Cy,45,,,A,\nStudent,Test,99,,,A,\n";
    grade_with(&course, gradebook);
    assert_eq!(course.scores(), "42=10 43=6 44=4 45=0!");
    assert_marks(
        importers::canvas_gradebook(&course.read("out/upload/canvas.csv"), "Double (77)"),
        "42=100 43=60 44=40",
    );
    let attachments = [
        ["42", "900", "101_double.py"],
        ["42", "901", "essay.pdf"],
        ["43", "902", "double-1.py"],
        ["44", "903", "hw.zip"],
        ["45", "904", "double.pdf"],
    ];
    let zip = course.unzip("out/upload/canvas-feedback.zip");
    assert!(zip.contains_key("lisam_LATE_43_902_labcheck-report.txt"));
    let given = importers::canvas_reupload(&zip, &attachments, &[]);
    assert_given(
        &given,
        &[("42", "101_double.py: \u{feff}Feedback"), ("43", "Mind the sign"), ("44", "hw.zip: PK")],
    );
    assert_holds(&given["43"], &["6 / 10", "FAILED  double/negative"]);
    assert!(!given["43"].contains("<html") && !given["43"].contains("43217"));
}

#[test]
fn canvas_groups_and_anonymous_marking() {
    let course = download(&[
        ("team_7_51234_900123_double.py", RIGHT),
        ("wudi_51237_900124_double.py", NO_MINUS),
    ]);
    let roster = "name,canvas_user_id,group_name\nAnn Ek,51234,Team_7\nBo Li,51235,Team_7\nCy Oz,51236,Blue\nDi Wu,51237,Blue\n";
    assert_holds(&grade_with(&course, roster), &["One member's files were marked for all of Blue"]);
    let marks = importers::canvas_gradebook(&course.read("out/upload/canvas.csv"), "Double");
    assert_marks(marks, "51234=10 51235=10 51236=6 51237=6");
    let (zip, files) = (
        course.unzip("out/upload/canvas-feedback.zip"),
        [["51234", "900123", ""], ["51237", "900124", ""]],
    );
    assert_eq!(zip.len(), 2);
    assert_given(
        &importers::canvas_reupload(&zip, &files, &["team_7"]),
        &[("51234", "10 / 10"), ("51237", "6 / 10")],
    );

    let course = download(&[("LATE_anon_x7Kq2_900125_double.py", RIGHT)]);
    course.grade("class", &[]).success();
    let zip = course.unzip("out/upload/canvas-feedback.zip");
    assert_given(
        &importers::canvas_reupload(&zip, &[["x7Kq2", "900125", ""]], &[]),
        &[("x7Kq2", "10 / 10")],
    );
}

const WORKSHEET: &str =
    "Identifier,Full name,Group,Grade,Maximum grade,Last modified (grade),Feedback comments\n";

#[test]
fn moodle_for_individuals() {
    let course = download(&[("Ann Ek_8_assignsubmission_file/double.py", NO_MINUS)]);
    course.write("out/hand-marks.csv", "student,override\n9,0\n");
    grade_with(
        &course,
        &format!("{WORKSHEET}Participant 8,Ann Ek,,,20,-,\nParticipant 9,Bo_Li,,,20,-,\n"),
    );
    let marks = importers::moodle_worksheet(&course.read("out/upload/moodle-worksheet.csv"));
    assert_given(&marks, &[("8", "12 Marked by labcheck: 6 / 10"), ("9", "0 Marked")]);
    let pages = importers::moodle_feedback(
        &course.unzip("out/upload/moodle-feedback.zip"),
        &[("8", "ann"), ("9", "bo")],
    );
    assert_given(&pages, &[("ann", "Ann Ek"), ("bo", "Bo_Li")]);
}

#[test]
fn moodle_for_groups_whose_numbers_are_also_participants() {
    let course = download(&[
        ("Red_7_assignsubmission_file/double.py", RIGHT),
        ("Blue_8_assignsubmission_file/double.py", NO_MINUS),
    ]);
    let rows = "Participant 8,Ann Ek,Red,,10,-,\nParticipant 31,Al Wu,Red,,10,-,\nParticipant 32,Bo Li,Blue,,10,-,\nParticipant 7,Cy Oz,Green,,10,-,\n";
    let groups = [("7", "ann"), ("7", "al"), ("8", "bo"), ("9", "cy")];
    let pages =
        || importers::moodle_feedback(&course.unzip("out/upload/moodle-feedback.zip"), &groups);
    course.write("out/hand-marks.csv", "student,override\nCy Oz,0\n");
    grade_with(&course, &format!("{WORKSHEET}{rows}"));
    let marks = importers::moodle_worksheet(&course.read("out/upload/moodle-worksheet.csv"));
    assert_given(
        &marks,
        &[("31", "10 Marked"), ("32", "6 Marked"), ("7", "0 Marked"), ("8", "10 Marked")],
    );
    assert_given(&pages(), &[("al", "<bdi>Red</bdi>"), ("ann", "10 / 10"), ("bo", "6 / 10")]);

    course.write("out/hand-marks.csv", "student,comment\nAl Wu,You did none of it\n");
    assert_holds(
        &grade_with(&course, &format!("{WORKSHEET}{rows}")),
        &["members of Red have different marks"],
    );
    assert_given(&pages(), &[("bo", "6 / 10")]);
}

#[test]
fn sakai_with_semicolons_and_anonymous_ids() {
    let [one, two] =
        ["6", "7"].map(|it| format!("{it}f1c2a9e-1111-4222-8333-444455556666 anonymous"));
    let rows = [&one, &two]
        .map(|id| format!("\"{id}\";\"{id}\";\"anonymous\";\"anonymous\";\"\"\n"))
        .concat();
    let course = download(&[
        (
            "On comments/grades.csv",
            &format!(
                "\"HW\";\"X\"\n\"\"\n\"Display ID\";\"ID\";\"Last Name\";\"First Name\";\"grade\"\n{rows}"
            ),
        ),
        (&format!("On comments/{one}/Submission attachment(s)/double.py"), RIGHT),
        (&format!("On comments/{two}_Submission attachment(s)_double.py"), NO_MINUS),
    ]);
    course.write("out/hand-marks.csv", format!("student,comment\n{},Neat\n", &one[..36]));
    course.grade("class", &[]).success();
    let [grades, comments, pages] =
        importers::sakai(&course.unzip("out/upload/sakai.zip"), b';', false);
    assert_marks(grades, &format!("{one}=10 {two}=6"));
    assert_given(&comments, &[(&one, "10 / 10.\nNeat"), (&two, "Marked by labcheck: 6")]);
    assert_given(&pages, &[(&one, "<html"), (&two, "6 / 10")]);
}

#[test]
fn sakai_for_groups() {
    let course = download(&[("HW/Red (g-1)/Submission attachment(s)/double.py", NO_MINUS)]);
    for roster in ["id,name\nx,Nobody\n", "id,name,group\nae,Ann Ek,Red\nbl,Bo Li,Red\n"] {
        grade_with(&course, roster);
        let [grades, _, pages] =
            importers::sakai(&course.unzip("out/upload/sakai.zip"), b',', true);
        assert_marks(grades, "g-1=6");
        assert_given(&pages, &[("g-1", "<bdi>Red</bdi>")]);
    }
}

#[test]
fn brightspace() {
    let folders = ["101-5 - Ann Ek - Sep 14, 2026 958 PM", "102-5 - Bo Li - Sep 14, 2026 900 AM"];
    let course = download(&[
        ("101-5 - Ann Ek - Sep 13, 2026 958 PM/double.py", SQUARES),
        (&format!("{}/double.py", folders[0]), RIGHT),
        (&format!("{} - double.py", folders[1]), NO_MINUS),
    ]);
    grade_with(
        &course,
        "Username,Last Name,First Name,Double Points Grade <Numeric MaxPoints:5>,End-of-Line Indicator\n#ae,Ek,Ann,,#\n#bl,Li,Bo,,#\n",
    );
    assert_marks(
        importers::brightspace_grades(&course.read("out/upload/brightspace.csv"), "Double"),
        "ae=5 bl=3",
    );
    let pages = importers::brightspace_feedback(
        &course.unzip("out/upload/brightspace-feedback.zip"),
        &folders,
    );
    assert_given(&pages, &[("101", "10 / 10"), ("102", "6 / 10")]);
}
