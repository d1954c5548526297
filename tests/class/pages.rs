//! The class report and the students' pages, as files and in a browser.

use assert_cmd::assert::OutputAssertExt;

use super::course::*;

pub const MARKUP: &str =
    "</pre><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>";

/// One student's name, source and output are all markup, and another's name is a formula.
pub fn marked_class() -> Course {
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

#[test]
fn a_page_tells_namesakes_apart_and_leaves_a_persian_name_as_it_was_typed() {
    let course = Course::of(&[("s1", RIGHT), ("s2", RIGHT), ("s3", RIGHT)]);
    course.write("roster.csv", "id,name\ns1,Sam Lee\ns2,Sam Lee\ns3,علی\u{200c}رضا\n");
    course.write("out/hand-marks.csv", "student,comment\ns3,👩\u{200d}💻\n");
    course.grade("class", &["--roster", "roster.csv"]).success();
    assert_holds(&course.read("out/students/s2.html"), &["<bdi>Sam Lee</bdi>", "<bdi>s2</bdi>"]);
    assert_holds(&course.read("out/students/s3.html"), &["علی\u{200c}رضا", "👩\u{200d}💻"]);
}

#[test]
fn all_that_was_handed_in_can_be_read_or_is_named() {
    let course = Course::new();
    course.write("class/ada_101_1_double.py", RIGHT);
    (2..9).for_each(|n| {
        course.write(&format!("class/ada_101_{n}_part{n}.py"), format!("# part {n}\n"))
    });
    course.write("class/ada_101_10_answers.txt", "Because it doubles.");
    course.write("class/ada_101_11_essay.pdf", PDF);
    course.write("class/bo_102_text.html", "<pre>if a &lt; b:</pre><script>x</script>");
    course.grade("class", &[]).success();
    let ada = ["# part 2", "# part 8", "Because it doubles.", "too large to show: essay.pdf"];
    assert_holds(&course.read("out/students/101.html"), &ada);
    assert_holds(&course.read("out/students/102.html"), &["(typed answer)", ">if a &#60; b:<"]);
}

#[test]
fn a_compilers_first_error_stands_under_its_line() {
    let course = Course::new();
    course.write("class/c/src/a.c", "int main(void) {\n  int unused;\n  return missing;\n}\n");
    course.write("class/python/a.py", "n = 1\n\nif n\n");
    course.write("class/rust/a.rs", "fn main() {\n  let unused = 1;\n  missing();\n}\n");
    course.grade("class", &[]).success();
    for student in ["c", "python", "rust"] {
        let page = course.read(&format!("out/students/{student}.html"));
        assert_holds(
            &page,
            &["<div data-n=\"3\" class=\"faulty\">", "class=\"note\">The program does not compile"],
        );
    }
}

#[test]
fn a_pages_replay_commands_work_in_the_starter() {
    let course = Course::of(&[("bo", NO_MINUS)]);
    course.write("double/double.py", RIGHT);
    let generate = "[generate]\ninput = ['{n}']\nvalues.n = { min = -9000, max = 9000 }\n";
    course.write("double/lab.toml", format!("reference = 'double.py'\nruns = 9\n{LAB}{generate}"));
    let lab = course.path("double").display().to_string();
    course.run(&["grade", &lab, "class", "--out", "out", "--unconfined"]).success();
    let source = ["--labcheck-source", env!("CARGO_MANIFEST_DIR"), "--unconfined"];
    course
        .run(&[&["starter", "double", "mine", "--language", "python"], &source[..]].concat())
        .success();
    course.write("mine/double.py", NO_MINUS);
    let page = course.read("out/students/bo.html");
    assert!(!page.contains(&lab));
    let replay = |rest: &str| {
        let words =
            Vec::from_iter(rest.split('<').next().unwrap().split(' ').chain(["--unconfined"]));
        printed(&course.command(&words).current_dir(course.path("mine")).assert())
    };
    let shown = Vec::from_iter(page.split("\">labcheck ").skip(1).map(replay));
    assert_holds(&shown[0], &["-3 6 ^^^ double/negative"]);
    assert_holds(&shown[1], &["-1 2", "the output was not judged"]);
}

#[cfg(unix)]
mod in_a_browser {
    use serde_json::json;

    use super::super::browser::Browser;
    use super::*;

    const SHOWN: &str = "[...document.querySelectorAll('#table tbody tr:not([hidden])')]\
                         .map((row) => row.dataset.id).join(' ')";

    fn open(course: &Course, page: &str) -> Browser {
        let mut browser = Browser::start(&course.path("profile"));
        browser.open(&format!("file://{}", course.path(page).display()));
        browser
    }

    /// The students whom the table lists once this has been clicked.
    fn click(browser: &mut Browser, element: &str) -> serde_json::Value {
        browser.value(&format!("{element}.click(); {SHOWN}"))
    }

    fn search(browser: &mut Browser, typed: &str) -> serde_json::Value {
        let event = "new Event('input', {bubbles: true})";
        browser.value(&format!("search.value = {typed:?}; search.dispatchEvent({event}); {SHOWN}"))
    }

    #[test]
    #[ignore = "needs chromium"]
    fn the_table_sorts_and_filters_and_is_the_same_after_back() {
        let course = marked_class();
        let (mut browser, mark) =
            (open(&course, "out/index.html"), "document.querySelectorAll('#table th button')[2]");
        assert_eq!(click(&mut browser, mark), "di cy bo ada");
        assert_eq!(click(&mut browser, mark), "ada bo cy di");
        assert_eq!(search(&mut browser, "ADÀ"), "ada");
        assert_eq!(click(&mut browser, "document.querySelector('a[data-cause]')"), "bo cy di");
        assert_eq!(click(&mut browser, mark), "di cy bo");
        click(&mut browser, "document.querySelector('#table tbody tr:not([hidden]) a')");
        browser.until("location.pathname.endsWith('di.html')");
        browser.value("history.back()");
        browser.until(&format!("{SHOWN} === 'di cy bo'"));
    }

    #[test]
    #[ignore = "needs chromium"]
    fn a_search_finds_names_as_sheets_do_and_a_count_lists_its_own_students() {
        let course = Course::of(&[("a", RIGHT), ("b", RIGHT), ("c", RIGHT), ("d", RIGHT)]);
        course.write("double/lab.toml", format!("{LAB}{MANUAL_LINE}"));
        course.write(
            "roster.csv",
            "id,name\na,Cem Yılmaz\nb,Eli Strauß\nc,Dara O’Connor\nd,Łukasz Øst\n",
        );
        course.write("class/e/double.py", "import not_handed_in\n");
        course.write("out/hand-marks.csv", "student,double/design\na,5\nb,5\nc,5\n");
        course.grade("class", &["--roster", "roster.csv"]).success();
        let mut browser = open(&course, "out/index.html");
        let typed = ["yilmaz", "STRAUSS", "o'connor", "Yılmaz, Cem", "lukasz ost"];
        assert_eq!(
            json!(typed.map(|it| search(&mut browser, it))),
            json!(["a", "b", "c", "a", "d"])
        );
        // The status of `e` is "needs a look", and its mark waits too.
        assert_eq!(click(&mut browser, "document.querySelector('#person a[data-cause]')"), "e d");
    }

    #[test]
    #[ignore = "needs chromium"]
    fn pages_fit_a_phone_and_a_laptop_and_run_nothing_of_a_students() {
        let course = marked_class();
        let probe = r#"{
            for (const details of document.querySelectorAll("details")) details.open = true;
            const page = document.documentElement;
            ({
                overflows: page.scrollWidth > page.clientWidth,
                ran: document.title === "ran" || document.images.length > 0,
                shown: document.body.innerText.includes("onerror"),
            })
        }"#;
        for page in ["out/index.html", "out/students/di.html"] {
            let mut browser = open(&course, page);
            for width in [360, 1280] {
                browser.resize(width, 800, false);
                let seen = browser.value(probe);
                assert_eq!(
                    seen,
                    json!({"overflows": false, "ran": false, "shown": true}),
                    "{page} {width}"
                );
            }
        }
    }
}
