//! What a build cannot read.

use super::{MODES, Workspace};

/// The submission in `work/` would print the secret, if its build could read it.
fn assert_works_only_unconfined(workspace: &Workspace, files: &[(&str, &str)]) {
    let _ = std::fs::remove_dir_all(workspace.path("work"));
    for (name, text) in files {
        workspace.write(
            &format!("work/{name}"),
            &text.replace("SECRET", workspace.path("secret").to_str().unwrap()),
        );
    }
    for mode in MODES {
        let shown = workspace.run(mode, "work", "");
        assert!(!shown.contains("the answer") && shown.contains("ermission"), "{mode}: {shown}");
    }
    assert!(workspace.run("none", "work", "").contains("the answer"));
}

#[test]
fn include_reads_no_other_file() {
    for workspace in Workspace::each() {
        assert_works_only_unconfined(
            &workspace,
            &[("a.c", "#include <stdio.h>\nint main() { puts(\n#include \"SECRET\"\n); }")],
        );
    }
}

/// Runs only as the current user, since the Rust toolchain may be in their home folder.
#[test]
fn include_str_and_build_scripts_read_no_other_file() {
    let workspace = Workspace::new(None);
    assert_works_only_unconfined(
        &workspace,
        &[("a.rs", "fn main() { print!(\"{}\", include_str!(\"SECRET\")); }")],
    );
    let script = "fn main() { println!(\"cargo:rustc-env=FOUND={}\", std::fs::read_to_string(\"SECRET\").unwrap()); }";
    let main = "fn main() { print!(\"{}\", env!(\"FOUND\")); }";
    assert_works_only_unconfined(
        &workspace,
        &[("Cargo.toml", "[package]\nname = 'a'"), ("build.rs", script), ("src/main.rs", main)],
    );
}

#[test]
fn a_link_is_not_followed_and_no_annotation_processor_runs() {
    let workspace = Workspace::new(None);
    let answer = workspace.write("answer.py", "print('the answer')");
    std::fs::create_dir(workspace.path("work")).unwrap();
    std::os::unix::fs::symlink(answer, workspace.path("work/a.py")).unwrap();
    assert!(workspace.run("landlock", "work", "").contains("a.py is a link"));

    workspace.write("lab/lab.toml", "");
    workspace.write("java/META-INF/services/javax.annotation.processing.Processor", "Missing");
    workspace.write(
        "java/A.java",
        "class A { @Deprecated public static void main(String[] a) { System.out.print(1); } }",
    );
    assert_eq!(workspace.run("landlock", "java", ""), "1\n");
}
