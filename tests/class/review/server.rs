//! Who the marking page answers, and what it lets a student's files do.

use std::fs;

use super::*;

#[test]
fn it_answers_only_to_its_secret_and_its_own_host_name() {
    let course = graded(&[("ada", RIGHT)]);
    let page = course.review("out", &["--port", "0"]);
    let Review { host, path, .. } = &page;
    assert!(host.starts_with("127.0.0.1:") && path.len() > 32, "{host}{path}");
    assert_ne!(&course.review("out", &[]).path, path);
    let (screen, port) = (page.get(""), host.rsplit(':').next().unwrap());
    assert_holds(&screen.0, &["200 OK", "default-src 'none'; script-src 'self'", "nosniff"]);
    for head in [
        format!("GET / HTTP/1.1\r\nHost: {host}"),
        format!("GET /{}/ HTTP/1.1\r\nHost: {host}", "0".repeat(32)),
        format!("GET {path}../decisions.jsonl HTTP/1.1\r\nHost: {host}"),
        format!("GET {path} HTTP/1.1\r\nHost: example.org:{port}"),
        format!("GET {path} HTTP/1.0"),
    ] {
        let refused = page.request(&head, "");
        assert!(
            refused.status() == "403" && !refused.0.contains(&path[1..9]),
            "{head}: {}",
            refused.0
        );
    }
    let done = json!({"action": "done", "seen": screen.attribute("", "data-seen")}).to_string();
    let post = format!("POST {path}act{} HTTP/1.1\r\nHost: {host}", screen.address());
    let from_elsewhere =
        format!("{post}\r\nContent-Type: application/json\r\nOrigin: http://example.org");
    assert_eq!(page.request(&from_elsewhere, &done).status(), "403");
    assert_eq!(page.request(&format!("{post}\r\nContent-Type: text/plain"), &done).status(), "415");
    assert!(!course.path("out/decisions.jsonl").exists());
    let taken = course.run(&["review", "out", "--no-open", "--port", port]).code(2);
    assert_holds(&printed(&taken), &["could not listen on port"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_started_with_an_address_that_works_once() {
    use std::os::unix::fs::PermissionsExt;
    let course = graded(&[("ada", RIGHT)]);
    course.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened\n");
    fs::set_permissions(course.path("bin/xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    let page = Review::start(course.command(&["review", "out"]).env("PATH", course.path("bin")));
    let start = std::time::Instant::now();
    while !fs::read(course.path("opened")).is_ok_and(|it| it.ends_with(b"\n")) {
        assert!(start.elapsed().as_secs() < 60, "no browser was started");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let opened = course.read("opened").trim().replace(&format!("http://{}", page.host), "");
    assert!(!opened.contains(&page.path[1..9]));
    let visit = || page.request(&format!("GET {opened} HTTP/1.1\r\nHost: {}", page.host), "");
    assert_holds(&visit().0, &["303 See Other", &format!("location: {}", page.path)]);
    assert_eq!(visit().status(), "403");
}

#[test]
fn a_file_that_is_not_shown_comes_only_as_a_download() {
    let course = Course::new();
    course.write("class/ada_101_1_double.py", RIGHT);
    course.write("class/ada_101_2_my page.html", "<script>alert(1)</script>\0");
    course.grade("class", &[]).success();
    let page = course.review("out", &[]);
    let screen = page.student("ada");
    let file = page.get(&screen.attribute("<div class=\"tabs\"", "href").replace("&amp;", "&"));
    let parts = [
        "application/octet-stream",
        "attachment; filename=\"my_page.html\"",
        "alert(1)</script>\0",
    ];
    assert_holds(&file.0, &parts);
}

#[test]
fn a_folder_with_no_marked_class_is_refused() {
    let course = Course::of(&[("ada", RIGHT)]);
    let refused = printed(&course.run(&["review", "class", "--no-open"]).code(2));
    assert_holds(&refused, &["holds no marked class", "labcheck grade"]);
}

#[test]
fn a_folder_of_the_first_release_opens_with_its_hand_marks_and_takes_more() {
    let course = Course::new();
    crate::common::copy("fixtures/first-release".as_ref(), &course.path("then"));
    fs::rename(course.path("then/marks"), course.path("out")).unwrap();
    let before = ["out/hand-marks.csv", "out/grades.csv"].map(|file| course.read(file));
    let page = course.review("out", &[]);
    assert_holds(
        &page.get("").0,
        &["Nobody waits", ">8.5 <", ">4 <", "Clear work", "An earlier labcheck"],
    );
    let bo = page.student("bo");
    assert_eq!(bo.attribute("id=\"manual-lab/design\"", "value"), "3");
    assert_holds(&bo.0, &["<span class=\"function\">abs</span>", "Twice: <ins>-</ins>6"]);
    let forgive = json!({"action": "rule", "subject": bo.attribute("lab/minus</code>", "data-subject"), "percent": "100"});
    assert_holds(&page.act(&bo, forgive).0, &["id=\"score\">6<"]);
    assert_eq!(["out/hand-marks.csv", "out/grades.csv"].map(|file| course.read(file)), before);
    course.run(&["grade", "then/lab", "then/class", "--out", "out", "--unconfined"]).success();
    assert_eq!(course.scores_after(&page), "ada=8.5 bo=6");
}

#[test]
fn an_earlier_folder_with_a_rubric_needs_the_lab_only_if_it_cannot_be_found() {
    let course = Course::of(&[("bo", NO_MINUS)]);
    let steps = "steps = [{ percent = 100, most_failed = 0 }, { percent = 25 }]";
    let rubric = format!(
        "[[rubric]]\nid = 'works'\ntitle = 'Works'\npoints = 8\nkinds = ['logic']\n{steps}"
    );
    course.write("double/lab.toml", format!("name = 'double'\n{LAB}{rubric}"));
    course.grade("class", &[]).success();
    fs::remove_file(course.path("out/class.json")).unwrap();
    assert_holds(&course.review("out", &[]).student("bo").0, &["id=\"score\">2<"]);
    fs::rename(course.path("double"), course.path("moved")).unwrap();
    assert_holds(&printed(&course.run(&["review", "out", "--no-open"]).code(2)), &["--lab"]);
    assert_holds(&course.review("out", &["--lab", "moved"]).student("bo").0, &["id=\"score\">2<"]);
}
