//! What `cargo test` costs in a Rust starter: `cargo bench --bench cargo_test`.
//!
//! A cold build is measured against a project whose only dev-dependency is trycmd, with the crates
//! already downloaded.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each lab with its student's file, and a correct one in `fixtures/solutions`.
const LABS: [(&str, &str); 4] = [
    ("falling-stars", "main.rs"),
    ("stack", "stack.rs"),
    ("papaz-kacti", "main.rs"),
    ("papaz-kacti-seeded", "main.rs"),
];

const TRYCMD: [(&str, &str); 4] = [
    (
        "Cargo.toml",
        "package = { name = 'hello', edition = '2024' }\ndev-dependencies.trycmd = '*'\n[workspace]",
    ),
    ("src/main.rs", "fn main() { println!(\"hello\"); }"),
    ("tests/cli.rs", "#[test] fn cli() { trycmd::TestCases::new().case(\"tests/*.trycmd\"); }"),
    ("tests/hello.trycmd", "```\n$ hello\nhello\n\n```\n"),
];

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let (baseline, target) = (folder.path().join("trycmd"), folder.path().join("target"));
    for (path, text) in TRYCMD {
        fs::create_dir_all(baseline.join(path).parent().unwrap()).unwrap();
        fs::write(baseline.join(path), text).unwrap();
    }
    cargo(&baseline, &baseline.join("target"), "fetch");
    let with_trycmd = cargo(&baseline, &baseline.join("target"), "test");

    let (mut cold, mut slowest_rerun) = (None, 0f64);
    println!("lab                   rerun  after an edit");
    for (lab, file) in LABS {
        let starter = folder.path().join(lab);
        let mut write = Command::new(env!("CARGO_BIN_EXE_labcheck"));
        write.args(["starter", lab]).arg(&starter).args([
            "--language",
            "rust",
            "--labcheck-source",
            ROOT,
        ]);
        assert!(write.output().unwrap().status.success());
        let solution =
            fs::read(format!("{ROOT}/fixtures/solutions/{lab}/correct/rust/{file}")).unwrap();
        let save = || fs::write(starter.join("src").join(file), &solution).unwrap();
        save();
        cargo(&starter, &target, "fetch");
        let first = cargo(&starter, &target, "test");
        cold.get_or_insert(first);
        let rerun = cargo(&starter, &target, "test");
        save();
        println!("{lab:<20}{rerun:>6.2} s{:>13.2} s", cargo(&starter, &target, "test"));
        slowest_rerun = slowest_rerun.max(rerun);
    }
    let cold = cold.unwrap();
    let ratio = cold / with_trycmd;
    println!("\nCold: {cold:.1} s, which is {ratio:.2} times trycmd's {with_trycmd:.1} s.");
    let targets = [
        ("a cold build takes at most twice trycmd's", ratio <= 2.0),
        ("a rerun takes at most two seconds", slowest_rerun <= 2.0),
    ];
    for (target, is_met) in targets {
        println!("{}: {target}", if is_met { "met" } else { "MISSED" });
    }
    ExitCode::from(u8::from(targets.iter().any(|(_, is_met)| !is_met)))
}

/// Gives the seconds that it took.
fn cargo(project: &Path, target: &Path, command: &str) -> f64 {
    let (mut cargo, started) = (Command::new("cargo"), Instant::now());
    cargo.current_dir(project).env("CARGO_TARGET_DIR", target).arg(command);
    let done = cargo.output().unwrap();
    assert!(
        done.status.success(),
        "{}",
        String::from_utf8_lossy(&[done.stdout, done.stderr].concat())
    );
    started.elapsed().as_secs_f64()
}
