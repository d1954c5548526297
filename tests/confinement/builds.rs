//! What a build cannot read.

use super::{MODES, Place};

/// The submission in `work/` would print the secret, if its build could read it.
fn assert_only_unconfined(place: &Place, files: &[(&str, &str)]) {
    let _ = std::fs::remove_dir_all(place.path("work"));
    for (name, text) in files {
        place.write(
            &format!("work/{name}"),
            &text.replace("SECRET", place.path("secret").to_str().unwrap()),
        );
    }
    for mode in MODES {
        let shown = place.run(mode, "work", "");
        assert!(!shown.contains("the answer") && shown.contains("ermission"), "{mode}: {shown}");
    }
    assert!(place.run("none", "work", "").contains("the answer"));
}

#[test]
fn include_reads_no_other_file() {
    for place in Place::each() {
        assert_only_unconfined(
            &place,
            &[("a.c", "#include <stdio.h>\nint main() { puts(\n#include \"SECRET\"\n); }")],
        );
    }
}

/// Only as this user, whose home may hold the toolchain.
#[test]
fn include_str_and_build_scripts_read_no_other_file() {
    let place = Place::new(None);
    assert_only_unconfined(
        &place,
        &[("a.rs", "fn main() { print!(\"{}\", include_str!(\"SECRET\")); }")],
    );
    let script = "fn main() { println!(\"cargo:rustc-env=FOUND={}\", std::fs::read_to_string(\"SECRET\").unwrap()); }";
    let main = "fn main() { print!(\"{}\", env!(\"FOUND\")); }";
    assert_only_unconfined(
        &place,
        &[("Cargo.toml", "[package]\nname = 'a'"), ("build.rs", script), ("src/main.rs", main)],
    );
}

#[test]
fn a_link_is_not_followed_and_no_annotation_processor_runs() {
    let place = Place::new(None);
    let answer = place.write("answer.py", "print('the answer')");
    std::fs::create_dir(place.path("work")).unwrap();
    std::os::unix::fs::symlink(answer, place.path("work/a.py")).unwrap();
    assert!(place.run("landlock", "work", "").contains("a.py is a link"));

    place.write("lab/lab.toml", "");
    place.write("java/META-INF/services/javax.annotation.processing.Processor", "Missing");
    place.write(
        "java/A.java",
        "class A { @Deprecated public static void main(String[] a) { System.out.print(1); } }",
    );
    assert_eq!(place.run("landlock", "java", ""), "1\n");
}
