//! The class report and the students' pages, as files and in a browser.

use std::process::Command;

use serde_json::{Value, json};

use super::course::*;

const MARKUP: &str =
    "</pre><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>";

/// One student's name, source and output are all markup, and another's name is a formula.
fn marked_class() -> Course {
    let loud = format!("# {MARKUP}\nprint('''{MARKUP}\\x1b[2J\\u202e''' + 'wide' * 200)\n");
    let course = Course::of(&[("ada", RIGHT), ("bo", NO_MINUS), ("cy", SQUARES), ("di", &loud)]);
    let name = MARKUP.replace('"', "\"\"");
    course.write("roster.csv", format!("id,name\nada,Adá\nbo,=1+1\ncy,Cy Oz\ndi,\"{name}\"\n"));
    course.grade("class", &["--roster", "roster.csv"]).success();
    course
}

#[test]
fn a_students_page_holds_nobody_else_and_no_hidden_case() {
    let course = marked_class();
    let page = course.read("out/students/cy.html");
    assert_holds(
        &page,
        &["4 / 10", "<ins>-6</ins>", "<del>9</del>", "** 2", "This check is hidden"],
    );
    for secret in ["43217", "86434", "Adá", "abs(", "class/cy", "://"] {
        assert!(!page.contains(secret), "{secret}");
    }
    assert_holds(&course.read("out/index.html"), &["43217"]);
}

#[test]
fn students_text_stays_text_in_pages_and_sheets() {
    let course = marked_class();
    for page in ["out/index.html", "out/students/di.html"].map(|name| course.read(name)) {
        assert!(!page.contains("<img") && !page.contains(['\x1b', '\u{202e}']));
    }
    for sheet in ["out/grades.csv", "out/hand-marks.csv"] {
        assert_holds(&course.read(sheet), &["bo,'=1+1,"]);
    }
}

#[test]
fn failures_are_grouped_and_a_check_that_everyone_fails_is_suspect() {
    let course = Course::of(&["a", "b", "c", "d", "e"].map(|student| (student, NO_MINUS)));
    course.grade("class", &[]).success();
    let page = course.read("out/index.html");
    assert_holds(&page, &["<b>5 students</b>", "5 of 5 fail <code>double/negative</code>"]);
    assert_eq!(page.matches("likely a fault of the lab").count(), 1);
    assert_eq!(page.matches("smallest example").count(), 1);
}

/// What `probe`, a function of the page's window, returns with the page in a frame this wide.
fn in_chromium(course: &Course, page: &str, width: u32, probe: &str) -> Value {
    let frame = format!(
        "<iframe src='{page}' style='width:{width}px;height:800px'></iframe><script>\
         onload = () => document.body.textContent = '@@' + JSON.stringify(({probe})(frames[0])) + '@@'\
         </script>"
    );
    course.write("frame.html", format!("<meta charset=utf-8>{frame}"));
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-sync",
        "--dump-dom",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"]);
    #[cfg(unix)]
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", course.path("profile").display()));
    let output = chromium.arg(course.path("frame.html")).output().expect("chromium on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    serde_json::from_str(dom.split("@@").nth(1).unwrap_or_default())
        .unwrap_or_else(|_| panic!("{dom}"))
}

#[test]
#[ignore = "needs chromium"]
fn the_table_sorts_and_filters_in_a_browser() {
    let probe = r##"({ document }) => {
        const ids = () => [...document.querySelectorAll("#table tbody tr:not([hidden])")]
            .map((row) => row.dataset.id).join(" ");
        const after = (action) => (action(), ids());
        const mark = document.querySelectorAll("#table th button")[2];
        const search = document.getElementById("search");
        return [
            after(() => mark.click()),
            after(() => mark.click()),
            after(() => { search.value = "ADÀ"; search.dispatchEvent(new Event("input")); }),
            after(() => document.querySelector("a[data-cause]").click()),
        ];
    }"##;
    let seen = in_chromium(&marked_class(), "out/index.html", 1280, probe);
    assert_eq!(seen, json!(["di cy bo ada", "ada bo cy di", "ada", "bo cy di"]));
}

#[test]
#[ignore = "needs chromium"]
fn pages_fit_a_phone_and_a_laptop_and_run_nothing_of_a_students() {
    let course = marked_class();
    let probe = r#"({ document }) => {
        for (const details of document.querySelectorAll("details")) details.open = true;
        const page = document.documentElement;
        return {
            overflows: page.scrollWidth > page.clientWidth,
            ran: document.title === "ran" || document.images.length > 0,
            shown: document.body.innerText.includes("onerror"),
        };
    }"#;
    for page in ["out/index.html", "out/students/di.html"] {
        for width in [360, 1280] {
            let seen = in_chromium(&course, page, width, probe);
            assert_eq!(
                seen,
                json!({"overflows": false, "ran": false, "shown": true}),
                "{page} {width}"
            );
        }
    }
}
