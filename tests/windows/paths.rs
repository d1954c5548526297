//! Spaces and Turkish letters. Under Wine, the user's own folder has both in every test.

use std::process::Stdio;

use serde_json::json;

use super::Home;
use crate::common::{Review, named};

const LAB: &str = "Ödev 5 ğüş";

fn home() -> Home {
    let home = Home::with(&[]);
    home.write(&format!("{LAB}/lab.toml"), "name = 'selam'");
    home.write(&format!("{LAB}/cases/a.in"), "Işık\r\n");
    home.write(&format!("{LAB}/cases/a.ans"), "Günaydın Işık\r\n");
    home
}

#[test]
#[ignore = "needs Wine"]
fn folders_files_input_and_output_may_be_turkish() {
    let java = "public class Çıkış { public static void main(String[] a) {
        System.out.println(\"Günaydın \" + new java.util.Scanner(System.in).nextLine()); } }";
    let rust = "fn main() { println!(\"Günaydın {}\", std::io::stdin().lines().next().unwrap().unwrap()); }";
    let python = "print('Günaydın', input())";
    let home = home();
    for (name, source) in [("Çıkış.java", java), ("ilk çıkış.py", python), ("ilk çıkış.rs", rust)]
    {
        let path = format!("İlk ödevim/{name}");
        home.write(&path, source);
        home.fails(&[LAB, &path], &[]);
        home.write(&path, &source.replace("Günaydın", "Günaydin"));
        home.fails(&[LAB, &path], &["a"]);
    }
}

#[test]
#[ignore = "needs Wine"]
fn a_crash_names_the_students_file_and_none_of_labchecks_folders() {
    let home = home();
    home.write("İlk ödevim/çıkış.py", "import şey\nşey.böl()");
    home.write("İlk ödevim/şey.py", "def böl():\n    return 1 / 0");
    let result = home.fails(&[LAB, "İlk ödevim"], &["a"]);
    let (said, place) = (named(&result, "a").to_string(), &named(&result, "a")["evidence"][0]);
    assert!(said.contains("ZeroDivisionError"), "{said}");
    assert!(place["file"] == "şey.py" && place["line"] == 2, "{said}");
    assert!(!said.contains("labcheck-"), "{said}");
}

#[test]
#[ignore = "needs Wine"]
fn a_class_is_marked_on_the_page_while_grade_runs_again() {
    let home = home();
    home.write("sınıf/Işık.py", "print('Günaydın', input())");
    home.expect(&["grade", LAB, "sınıf", "--out", "İlk notlar", "--unconfined"], 0);
    let page =
        Review::start(home.labcheck(&["review", "--no-open", "İlk notlar"]).stderr(Stdio::null()));
    let screen = page.get(&page.get("").attribute("data-search", "href"));
    let screen = page.act(&screen, json!({"action": "override", "points": "0.5"}));
    home.expect(&["grade", "--out", "İlk notlar"], 0);
    page.act(&screen, json!({"action": "comment", "text": "Güzel"}));
    page.wait_for_reports();
    let theirs = std::fs::read_to_string(home.path("İlk notlar/students/Işık.html")).unwrap();
    assert!(theirs.contains("0.5 / 1") && theirs.contains("Güzel"), "{theirs}");
}
