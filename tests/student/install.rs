//! labcheck away from its checkout: installed from a package, from git, and as a static binary.

use std::fs;
use std::path::Path;

use super::desk::*;

/// Marks a Java submission and writes a starter, as `binary` alone must be able to.
fn assert_works(binary: &Path) {
    let (away, binary) = (tempfile::tempdir().unwrap(), binary.to_str().unwrap());
    let solution =
        Path::new(ROOT).join("fixtures/solutions/papaz-kacti/correct/java/Lab05_Q2.java");
    fs::copy(solution, away.path().join("Lab05_Q2.java")).unwrap();
    let run = |args: &[&str]| {
        succeeds(
            tool(binary, away.path()).env("LABCHECK_CACHE", away.path().join("cache")).args(args),
        )
    };
    assert!(run(&["check", "papaz-kacti", "Lab05_Q2.java", "--runs", "30"]).contains("60 of 60"));
    run(&["starter", "ics211-h07", "hw", "--language", "rust", "--labcheck-source", ROOT]);
    assert!(away.path().join("hw/src/war.rs").is_file());
}

/// Unpacks `cargo package`'s file into the folder.
fn unpack_package(folder: &Path) {
    succeeds(tool("cargo", Path::new(ROOT)).args([
        "package",
        "--locked",
        "--allow-dirty",
        "--no-verify",
    ]));
    let name = format!("starters/package/labcheck-{}.crate", env!("CARGO_PKG_VERSION"));
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    succeeds(tool("tar", folder).args([
        "-xzmf".as_ref(),
        package.as_os_str(),
        "--strip-components=1".as_ref(),
    ]));
}

#[test]
#[ignore = "builds labcheck again"]
fn it_installs_from_its_package() {
    let _turn = take_turn();
    let (source, root) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    unpack_package(source.path());
    let install = format!(
        "{} --debug --root {}",
        blocks("install.md", "sh")[0].trim(),
        root.path().display()
    );
    succeeds(tool("sh", source.path()).args(["-c", &install]));
    drop(source);
    assert_works(&root.path().join("bin/labcheck"));
}

#[test]
#[ignore = "builds labcheck again"]
fn a_starters_workflow_installs_it_from_git_and_its_tests_build() {
    let _turn = take_turn();
    let (source, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    unpack_package(source.path());
    commit_all(source.path());
    let desk =
        Desk::with_source("falling-stars", "rust", &format!("file://{}", source.path().display()));
    desk.solve("falling-stars/correct/rust");

    // A Cargo home with the usual one's crates and settings, so that its checkout can be deleted.
    let usual =
        std::env::var("CARGO_HOME").unwrap_or(format!("{}/.cargo", std::env::var("HOME").unwrap()));
    for shared in ["registry", "config.toml", "config"] {
        let shared = Path::new(&usual).join(shared);
        if shared.exists() {
            std::os::unix::fs::symlink(&shared, home.path().join(shared.file_name().unwrap()))
                .unwrap();
        }
    }
    let shell = |script: &str| {
        succeeds(tool("bash", &desk.path("")).env("CARGO_HOME", home.path()).args(["-ec", script]))
    };
    let [github, _] = super::ci::scripts(&desk);
    shell(&format!("{} --debug", github[0].trim()));
    assert!(shell("cargo test").contains("falling-stars/grid"));
    drop(source);
    fs::remove_dir_all(home.path().join("git")).unwrap();
    assert!(
        shell(&format!("unset GITHUB_OUTPUT GITHUB_STEP_SUMMARY; {}", github[1]))
            .contains("26 of 26")
    );
    assert_works(&desk.path("target/labcheck/bin/labcheck"));
}

#[test]
#[ignore = "builds labcheck again"]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn the_static_binary_packs_itself_for_gradescope() {
    let _turn = take_turn();
    let build = blocks("install.md", "sh")[1].replace("--release", "--locked");
    succeeds(tool("sh", Path::new(ROOT)).args(["-ec", &build]));
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("starters/x86_64-unknown-linux-gnu/debug/labcheck");
    assert_works(&binary);

    let folder = tempfile::tempdir().unwrap();
    let command =
        blocks("ci.md", "sh").pop().unwrap().replacen("labcheck", binary.to_str().unwrap(), 1);
    assert!(!succeeds(tool("sh", folder.path()).args(["-ec", &command])).contains("not static"));
    let lab = double();
    let autograder = super::gradescope::Autograder::new(lab.path(), &binary);
    assert!(autograder.run("namespaces", "main.py", RIGHT).status.success());
    assert_eq!(autograder.results()["score"], 4.5);
}
