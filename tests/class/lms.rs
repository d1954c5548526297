//! A messy download of each kind, zipped and unpacked, and the upload that goes back.

use serde_json::json;

use super::course::*;

const RIGHT_FILE: &[u8] = RIGHT.as_bytes();
const NO_MINUS_FILE: &[u8] = NO_MINUS.as_bytes();
const SQUARES_FILE: &[u8] = SQUARES.as_bytes();
const DEADLINE: [&str; 4] =
    ["--deadline", "2026-09-14 23:59 Pacific/Honolulu", "--penalty", "10%/day"];

/// Marks the download unpacked into a folder and then zipped, and returns what the second printed.
fn grade_both_ways(course: &Course, files: &[(&str, &[u8])], options: &[&str]) -> String {
    for (name, bytes) in files {
        course.write(&format!("unpacked/download/{name}"), bytes);
    }
    course.grade("unpacked", options).success();
    let unpacked = course.read("out/grades.csv");
    course.write("download.zip", zip(files));
    let summary = printed(&course.grade("download.zip", options).success());
    assert_eq!(course.read("out/grades.csv"), unpacked);
    assert_holds(&summary, &[": 0 run"]);
    summary
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().collect()
}

#[test]
fn canvas() {
    let course = Course::new();
    let files = [
        ("kahaleleilani_51234_9900123_double.py", RIGHT_FILE),
        ("núñezjosé_LATE_51240_9900188_double-2.py", NO_MINUS_FILE),
        ("leesam_51241_9900190_double-0e7c9a52-1b7d-4c6e-9a41-5d2f8b3c7e10.py", SQUARES_FILE),
        ("leesam_51242_9900191_hw-1.zip", &zipped(RIGHT)),
        ("team_7_51243_9900192_2026_01_double.py", RIGHT_FILE),
        ("okaforchidi_51251_text.html", b"<p>print(4)</p>"),
        ("ekbo_51252_9900200_hw.zip", &cut_off_zip()),
        ("ozcy_51253_9900201_double.pdf", PDF.as_bytes()),
        ("LATE_anon_x7Kq2_9900202_double.py", RIGHT_FILE),
        ("my notes.txt", b""),
    ];
    let summary = grade_both_ways(&course, &files, &["--item", "Lab 1"]);
    assert_eq!(
        course.scores(),
        "51234=10 51240=6 51241=4 51242=10 51243=10 51251=0! 51252=0! 51253=0! anon_x7Kq2=10"
    );
    assert_holds(&summary, &["(Canvas)", "my notes.txt", "no id in the gradebook: anon_x7Kq2"]);
    assert_eq!(course.grades()["51240"]["late"], "yes");
    assert_holds(&course.read("out/students/51251.html"), &["typed answer"]);
    assert!(!course.read("out/students/51240.html").contains("double-2.py"));
    assert_eq!(
        lines(&course.read("out/upload/canvas.csv")),
        [
            "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1",
            "    Points Possible,,,,,10",
            "kahaleleilani,51234,,,,10",
            "leesam,51241,,,,4",
            "leesam,51242,,,,10",
            "núñezjosé,51240,,,,6",
            "team_7,51243,,,,10",
        ]
    );
}

#[test]
fn a_canvas_gradebook_gives_names_the_absent_the_column_and_the_scale() {
    let course = Course::new();
    course.write("class/núñezjosé_51240_9900188_double.py", NO_MINUS);
    course.write("class/ekbo_LATE_51241_9900189_double.py", RIGHT);
    course.write(
        "gradebook.csv",
        "\u{feff}Student,ID,SIS Login ID,Section,Quiz (5),Double (77812),Current Score\n\
         ,,,,,Manual Posting,\n    Points Possible,,,,5.00,25.00,(read only)\n\
         \"Núñez, José\",51240.00,jn,A,4,,80\n\"Ek, Bo\",51241,be,A,,,\n\"Oz, Cy\",51299,co,A,,,\n",
    );
    let ended = course.grade("class", &[&["--roster", "gradebook.csv"], &DEADLINE[..]].concat());
    assert_holds(&printed(&ended.success()), &["scaled from 10 to 25", "late but gives no time"]);
    assert_eq!(course.scores(), "51240=6 51241=10! 51299=0!");
    assert_eq!(
        lines(&course.read("out/upload/canvas.csv")),
        [
            "Student,ID,SIS User ID,SIS Login ID,Section,Double (77812)",
            "    Points Possible,,,,,25",
            "\"Núñez, José\",51240,,,,15",
        ]
    );
}

#[test]
fn a_replay_command_works_for_a_student_who_exists_only_in_a_zip() {
    let course = Course::new();
    course.write("download.zip", zip(&[("ekbo_101_7_it's mine.zip", &zipped(NO_MINUS))]));
    course.grade("download.zip", &[]).success();
    let results = course.results("out");
    let checks = results["students"][0]["checks"].as_array().unwrap();
    let replay = checks.iter().find_map(|check| check["replay"].as_str()).unwrap();
    let words: Vec<&str> = replay.split(' ').skip(1).collect();
    assert_holds(&printed(&course.run(&words)), &["-3 6"]);
}

#[test]
fn moodle() {
    let course = Course::new();
    let files = [
        ("Leilani Kahale_40217_assignsubmission_file/src/double.py", RIGHT_FILE),
        ("Иван Петров_40218_assignsubmission_file_/double.py", NO_MINUS_FILE),
        ("Sam Lee_40219_assignsubmission_file_my_double.py", SQUARES_FILE),
        ("Sam Lee_40220_assignsubmission_file_hw.zip", &zipped(RIGHT)),
        ("Bo Ek_40221_assignsubmission_onlinetext/onlinetext.html", b"<p>sorry</p>"),
        ("Default group_assignsubmission_file/double.py", RIGHT_FILE),
    ];
    let summary = grade_both_ways(&course, &files, &[]);
    assert_holds(&summary, &["(Moodle)", "Default group_assignsubmission_file", "--roster"]);
    assert!(!course.path("out/upload/moodle-worksheet.csv").exists());

    let header = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments";
    let names = ["Leilani Kahale", "Иван Петров", "Sam Lee", "Sam Lee", "Bo Ek", "Cy Oz"];
    let row = |(id, name)| {
        let comment = if id == 40217 { "Well done." } else { "" };
        format!("\"Participant {id}\",{name},,20.00,-,{comment}\n")
    };
    let rows: String = (40217..).zip(names).map(row).collect();
    course.write("worksheet.csv", format!("\u{feff}{header}\n{rows}"));
    course.grade("download.zip", &["--roster", "worksheet.csv"]).success();
    assert_eq!(course.scores(), "40217=10 40218=6 40219=4 40220=10 40221=0! 40222=0!");
    let worksheet = course.read("out/upload/moodle-worksheet.csv");
    assert_eq!(lines(&worksheet)[0], format!("\u{feff}{header}"));
    assert_eq!(lines(&worksheet).len(), 5);
    assert_holds(
        &worksheet,
        &[
            "Participant 40217,Leilani Kahale,20,20.00,-,Well done. Marked by labcheck: 10 / 10.",
            "Participant 40218,Иван Петров,12,20.00,-,Marked by labcheck: 6 / 10.<br>1 check failed",
        ],
    );
    let feedback = course.unzip("out/upload/moodle-feedback.zip");
    assert_eq!(
        Vec::from_iter(feedback.keys()),
        [
            "Leilani Kahale_40217_assignsubmission_file/labcheck-report.html",
            "Sam Lee_40219_assignsubmission_file/labcheck-report.html",
            "Sam Lee_40220_assignsubmission_file/labcheck-report.html",
            "Иван Петров_40218_assignsubmission_file_/labcheck-report.html",
        ]
    );
    assert_eq!(feedback.values().nth(1), Some(&course.read("out/students/40219.html")));
}

#[test]
fn sakai() {
    let course = Course::new();
    let grades = "\u{feff}\"Homework 3\",\"SCORE_GRADE_TYPE\"\n\"\"\n\
        \"Display ID\",\"ID\",\"Last Name\",\"First Name\",\"grade\",\"Submission date\"\n\
        \"jn\",\"jn\",\"Núñez\",\"José\",\"\",\"\"\n\"flat\",\"flat\",\"Li\",\"Di\",\"\",\"2026-09-17T00:00:00Z\"\n\
        \"gone\",\"gone\",\"Oz\",\"Cy\",\"\",\"\"\n";
    let files: [(&str, &[u8]); 12] = [
        ("Homework 3/grades.csv", grades.as_bytes()),
        ("Homework 3/Kahale, Leilani (Lei)(lk)/timestamp.txt", b"2026-09-15T09:59:41.5Z"),
        ("Homework 3/Kahale, Leilani (Lei)(lk)/Submission attachment(s)/hw.zip", &zipped(RIGHT)),
        ("Homework 3/Kahale, Leilani (Lei)(lk)/Feedback Attachment(s)/double.py", SQUARES_FILE),
        ("Homework 3/Nunez, Jose(jn)/timestamp.txt", b"2026-09-15T10:00:00Z"),
        ("Homework 3/Nunez, Jose(jn)/Submission attachment(s)/double.py", NO_MINUS_FILE),
        ("Homework 3/Ek, Bo(be)/timestamp.txt", b"20260914095841000"),
        ("Homework 3/Ek, Bo(be)/Submission attachment(s)/double.py", SQUARES_FILE),
        ("Homework 3/Ek, Bo(be)/Submission attachment(s)/double+1.py", RIGHT_FILE),
        ("Homework 3/Li, Di(flat)_Submission attachment(s)_double.py", RIGHT_FILE),
        ("Homework 3/Wu, Al(aw)/Wu, Al(aw)_submissionText.html", b"<p>4</p>"),
        ("Homework 3/Ng, Ed(en)/comments.txt", b""),
    ];
    grade_both_ways(&course, &files, &DEADLINE);
    assert_eq!(course.scores(), "aw=0! be=10! en=0! flat=8 gone=0! jn=5 lk=10");
    let late = &course.grades()["jn"];
    assert_eq!(
        [&late["name"], &late["score_before_penalty"], &late["late"]],
        ["Núñez, José", "6", "1 minute"]
    );

    course.write("out/hand-marks.csv", "student,comment\njn,<b>É</b> & more\n");
    course.grade("download.zip", &DEADLINE).success();
    let upload = course.unzip("out/upload/sakai.zip");
    assert_eq!(
        lines(&upload["Homework 3/grades.csv"]),
        [
            "Homework 3,SCORE_GRADE_TYPE",
            "\"\"",
            "Display ID,ID,Last Name,First Name,grade",
            "lk,lk,Kahale,Leilani (Lei),10",
            "flat,flat,Li,Di,8",
            "jn,jn,Núñez,José,5",
        ]
    );
    let comment = &upload["Homework 3/Nunez, Jose(jn)/comments.txt"];
    assert_holds(comment, &["6 before the penalty", "&#60;b&#62;&#201;&#60;/b&#62; &#38; more"]);
    assert!(
        upload
            .contains_key("Homework 3/Nunez, Jose(jn)/Feedback Attachment(s)/labcheck-report.html")
    );
    assert_eq!(upload.len(), 7);
}

#[test]
fn brightspace() {
    let course = Course::new();
    let files = [
        ("101-58812 - Leilani Kahale - Sep 14, 2026 958 PM/double.py", SQUARES_FILE),
        ("101-58812 - Leilani Kahale - Sep 14, 2026 1035 PM/double.py", RIGHT_FILE),
        ("102-58812 - José Núñez - Sep 16, 2026 1205 AM - hw - final.zip", &zipped(RIGHT)),
        ("103-58812 - Sam Lee - Sep 14, 2026 900 AM - double.py", NO_MINUS_FILE),
        ("104-58812 - Sam Lee - Sep 14, 2026 901 AM - double.py", SQUARES_FILE),
        ("105-58812 - be Bo Ek - Sep 17, 2026 900 AM - double.py", RIGHT_FILE),
        ("index.html", b"<html>"),
    ];
    let summary = grade_both_ways(&course, &files, &DEADLINE);
    assert_eq!(course.scores(), "101=10 102=8 103=6 104=4 105=7");
    assert_holds(&summary, &["(Brightspace)", "--roster"]);
    assert_eq!(course.results("out")["strays"], json!([]));

    let roster = |id_of_sl2: &str| {
        format!(
            "OrgDefinedId,Username,Last Name,First Name,Double Points Grade <Numeric MaxPoints:20>,\
             End-of-Line Indicator,Download ID\n#1,#lk,Kahale,Leilani,,#\n#2,#jn,Nunez,Jose,,#\n\
             #3,#sl1,Lee,Sam,,#\n#4,#sl2,Lee,Sam,,#,{id_of_sl2}\n#5,#be,Ek,Bo,,#\n"
        )
    };
    course.write("extensions.csv", "Username;Days\nbe;3\n");
    let options =
        [&["--roster", "roster.csv", "--extensions", "extensions.csv"], &DEADLINE[..]].concat();
    course.write("roster.csv", roster(""));
    assert_holds(&printed(&course.grade("download.zip", &options).success()), &["row 4 or 5"]);
    assert_eq!(course.scores(), "101=10 102=8 103=6! 104=4! 105=10 sl1=0! sl2=0!");
    course.write("roster.csv", roster("103"));
    course.grade("download.zip", &options).success();
    assert_eq!(
        lines(&course.read("out/upload/brightspace.csv")),
        [
            "OrgDefinedId,Username,Double Points Grade,End-of-Line Indicator",
            "#5,#be,20,#",
            "#2,#jn,16,#",
            "#1,#lk,20,#",
            "#4,#sl2,12,#",
            "#3,#sl1,8,#",
        ]
    );
}

#[test]
fn blackboard() {
    let course = Course::new();
    let receipt = "Name: Leilani Kahale (l_kahale)\nAssignment: HW_3\n\nFiles:\n\
        \tOriginal filename: double.py\n\tFilename: HW_3_l_kahale_attempt_2026-09-14-21-58-41_d1.py\n";
    let files: [(&str, &[u8]); 8] = [
        ("HW_3_l_kahale_attempt_2026-09-13-10-00-00_double.py", SQUARES_FILE),
        ("HW_3_l_kahale_attempt_2026-09-14-21-58-41.txt", receipt.as_bytes()),
        ("HW_3_l_kahale_attempt_2026-09-14-21-58-41_d1.py", RIGHT_FILE),
        ("HW_3_l_kahale_attempt_2026-09-14-21-58-41_scratch.py", SQUARES_FILE),
        ("HW_3_l_ek_attempt_2026-09-15-00-00-01_hw.zip", &zipped(NO_MINUS)),
        (
            "HW_3_l_oz_attempt_2026-09-14-08-00-00.txt",
            b"Name: Cy Oz (l_oz)\nSubmission Field:\n4\n",
        ),
        ("HW_3_l_wu_attempt_2026-09-13-08-00-00_double.py", RIGHT_FILE),
        ("HW_3_l_wu_attempt_2026-09-14-08-00-00_other.py", SQUARES_FILE),
    ];
    let summary = grade_both_ways(&course, &files, &DEADLINE);
    assert_eq!(course.scores(), "l_ek=5 l_kahale=10 l_oz=0! l_wu=4!");
    assert_eq!(course.grades()["l_kahale"]["name"], "Leilani Kahale");
    assert_holds(&summary, &["(Blackboard)", "only an earlier one has double.py"]);
}

#[test]
fn a_blackboard_attempt_with_no_file_and_no_text_is_absent() {
    let course = Course::new();
    let receipt = b"Name: Cy Oz (oz)\nSubmission Field:\n\
        There is no student submission text data for this assignment.\n\nComments:\n";
    let files: [(&str, &[u8]); 2] = [
        ("HW_ek_attempt_2026-09-14-08-00-00_double.py", RIGHT_FILE),
        ("HW_oz_attempt_2026-09-14-08-00-00.txt", receipt),
    ];
    grade_both_ways(&course, &files, &[]);
    assert_holds(&course.read("out/results.json"), &["Nothing was handed in."]);
}

#[test]
fn gradescope() {
    let course = Course::new();
    let metadata = "---
submission_1:
  :submitters:
  - :name: Leilani Kahale
    :sid: '007'
    :email: lk@example.edu
  - :name: \"Jos\\xE9 N\\xFA\\xF1ez\"
    :email: jn@example.edu
  :created_at: 2026-09-14 21:58:41.297916000 Z
  :results:
    output: |-
      :submitters:
  :history:
  - :created_at: 2026-09-20 00:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Bo Ek
    :sid: '8'
  :created_at: 2026-09-15 03:00:01.000000000 -07:00
3.pdf:
  :submitters:
  - :name: Cy Oz
    :sid: '9'
  :created_at: 2026-09-14 00:00:00.000000000 Z
";
    let files = [
        ("assignment_5_export/submission_metadata.yml", metadata.as_bytes()),
        ("assignment_5_export/submission_1/hw/double.py", RIGHT_FILE),
        ("assignment_5_export/submission_2/double.py", NO_MINUS_FILE),
        ("assignment_5_export/3.pdf", PDF.as_bytes()),
        ("assignment_5_export/submission_4/double.py", RIGHT_FILE),
    ];
    grade_both_ways(&course, &files, &DEADLINE);
    assert_eq!(course.scores(), "007=10 8=5 9=0! jn@example.edu=10");
    assert_eq!(course.grades()["jn@example.edu"]["name"], "José Núñez");
    assert_eq!(course.results("out")["strays"], json!(["submission_4"]));
}

#[test]
fn cloned_repositories_go_to_the_lms_that_the_roster_came_from() {
    let course = Course::of(&[("lab-1-ada-l", RIGHT), ("lab-1-bo", NO_MINUS)]);
    for repository in ["lab-1-ada-l", "lab-1-bo"] {
        course.write(&format!("class/{repository}/.git/double.py"), SQUARES);
    }
    course.write(
        "roster.csv",
        "Student,ID,SIS Login ID,Section\n\"L, Ada\",1,ada-l,A\n\"Ek, Bo\",2,BO,A\n\"Oz, Cy\",3,cy,A\n",
    );
    let summary = printed(&course.grade("class", &["--roster", "roster.csv"]).success());
    assert_holds(&summary, &["(cloned repositories)"]);
    assert_eq!(course.scores(), "3=0! lab-1-ada-l=10 lab-1-bo=6");
    let upload = course.read("out/upload/canvas.csv");
    assert_eq!(lines(&upload)[2..], ["\"Ek, Bo\",2,,,,6", "\"L, Ada\",1,,,,10"]);
}
