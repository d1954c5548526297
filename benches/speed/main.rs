//! The figures of `docs/performance.md`. `cargo bench --bench speed -- NAME...` measures only those.

mod c_class;
mod calls;
mod measure;
mod similarity;
mod watch;
mod wording;

use std::fs;
use std::path::Path;
use std::process::Command;

use measure::{compare, labcheck, output, peak_memory, seconds, solution};

const JAVA: &str = "papaz-kacti/correct/java";
const C: &str = "papaz-kacti/correct/c";

type Benchmark = fn(&Path);

fn main() {
    let all: [(&str, Benchmark); 16] = [
        ("java-class", java_class),
        ("c-game", c_game),
        ("c-class", c_class::against_a_shell_loop),
        ("python-game", python_game),
        ("java-check", java_check),
        ("watch", watch::against_javac),
        ("jobs", jobs),
        ("check50", check50),
        ("memory", memory),
        ("steering", steering),
        ("java-calls", calls::java),
        ("python-calls", calls::python),
        ("calls-memory", calls::memory),
        ("free-wording", wording::against_exact),
        ("free-wording-growth", wording::growth),
        ("similarity", similarity::cost_and_growth),
    ];
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    println!("{}", output(&mut labcheck(&["doctor"])));
    for (_, benchmark) in
        all.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|one| one == name))
    {
        benchmark(tempfile::tempdir().unwrap().path());
    }
}

fn check(lab: &str, name: &str, runs: u32) -> Command {
    let mut command = labcheck(&["check", lab, "--runs", &runs.to_string()]);
    command.arg(solution(name));
    command
}

/// Times `grade` on a class whose files all differ, so that no findings are shared.
fn grade(folder: &Path, name: &str, students: u32, options: &[&str]) -> f64 {
    let (file, out) = (solution(name), tempfile::tempdir().unwrap());
    for student in 0..students {
        let work = folder.join(format!("class/student{student}"));
        fs::create_dir_all(&work).unwrap();
        let text = fs::read_to_string(&file).unwrap();
        let own = if name == JAVA {
            format!("class Student{student} {{}}")
        } else {
            format!("int student{student};")
        };
        fs::write(work.join(file.file_name().unwrap()), text + &own).unwrap();
    }
    seconds(
        1,
        labcheck(&["grade", "papaz-kacti"])
            .arg(folder.join("class"))
            .arg("--out")
            .arg(out.path())
            .args(options),
    )
}

fn javac(folder: &Path) -> Command {
    let mut javac = Command::new("javac");
    javac.arg("-d").arg(folder).arg(solution(JAVA));
    javac
}

fn java_class(folder: &Path) {
    output(&mut javac(folder));
    let ours = || grade(folder, JAVA, 40, &["--runs", "200", "--jobs", "1"]) / 8000.0;
    compare("a game in a Java class, against a cold java", ours, || {
        seconds(20, Command::new("java").arg("-cp").arg(folder).arg("Lab05_Q2"))
    });
}

fn java_check(folder: &Path) {
    let ours = || seconds(1, labcheck(&["check", "papaz-kacti"]).arg(solution(JAVA)));
    compare("check on a Java file, against a cold javac", ours, || seconds(1, &mut javac(folder)));
}

/// Keeps this process and its children on one core, where the system can.
fn on_one_core(work: impl FnOnce()) {
    #[cfg(target_os = "linux")]
    let all = {
        let (all, mut one) =
            (rustix::thread::sched_getaffinity(None).unwrap(), rustix::thread::CpuSet::new());
        one.set(rustix::thread::sched_getcpu());
        rustix::thread::sched_setaffinity(None, &one).unwrap();
        all
    };
    work();
    #[cfg(target_os = "linux")]
    rustix::thread::sched_setaffinity(None, &all).unwrap();
}

fn c_game(folder: &Path) {
    let game = folder.join("game");
    output(Command::new("cc").arg("-o").arg(&game).arg(solution(C)));
    // Cargo's search path for libraries would slow the bare program's start.
    let bare = || seconds(3000, Command::new(&game).env_clear());
    let ours = || seconds(1, &mut check("papaz-kacti", C, 3000)) / 3000.0;
    on_one_core(|| compare("a judged C game, build included, against a bare spawn", ours, bare));
}

fn python_game(_: &Path) {
    let name = "papaz-kacti/correct/python";
    // The interpreter itself, and not a version manager's slower stand-in.
    let python =
        output(Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]));
    let ours = || seconds(1, &mut check("papaz-kacti", name, 1000)) / 1000.0;
    compare("a judged Python game, against a cold python3", ours, || {
        seconds(100, Command::new(&python).arg(solution(name)))
    });
}

fn jobs(folder: &Path) {
    let with = |jobs| move || grade(folder, C, 12, &["--jobs", jobs]);
    compare("a C class on two jobs, against one", with("2"), with("1"));
}

fn check50(folder: &Path) {
    if Command::new("check50").arg("--version").output().is_err() {
        return println!("check50 is not on the path; `pip install check50` adds this comparison");
    }
    let (file, lab) = (solution("falling-stars/correct/java"), folder.join("lab"));
    output(labcheck(&["new"]).arg(&lab).arg("--reference").arg(&file));
    for case in 1..=42u64 {
        fs::write(lab.join(format!("cases/{case}.in")), case.pow(7).to_string()).unwrap();
    }
    output(labcheck(&["bless"]).arg(&lab));
    let mut check50 = Command::new("check50");
    check50.args([
        "--dev",
        concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/checks"),
        "-o",
        "ansi",
        "--log-level",
        "error",
    ]);
    check50
        .current_dir(file.parent().unwrap())
        .env("BENCH_LAB", &lab)
        .env("PYTHONDONTWRITEBYTECODE", "1");
    assert_eq!(output(&mut check50).matches(":)").count(), 43);
    compare(
        "42 Java runs, against check50",
        || seconds(1, labcheck(&["check"]).arg(&lab).arg(&file)),
        || seconds(1, &mut check50),
    );
}

fn memory(_: &Path) {
    for runs in [1000, 30_000] {
        let peak = peak_memory(&mut check("papaz-kacti", C, runs));
        println!("labcheck's peak memory over {runs} runs: {peak}");
    }
}

/// Runs until the crash on an empty first hand shows, with steering and without.
fn steering(folder: &Path) {
    let result = |lab: &str, name: &str, runs: u32, seed: u32| -> serde_json::Value {
        let done = check(lab, name, runs)
            .args(["--seed", &seed.to_string(), "--json", "-"])
            .output()
            .unwrap();
        serde_json::from_slice(&done.stdout).unwrap()
    };
    let reached = |result: &serde_json::Value| {
        result["exercises"][0]["situations"]["empty-start"].as_u64().unwrap_or(0)
    };
    let names = [
        "c-deals-one-hand-first",
        "java-deals-in-turn",
        "java-draws-before-looking",
        "python-shuffles",
        "rust-draws-before-looking",
        "cpp-draws-before-looking",
    ];
    for name in names.map(|name| format!("papaz-kacti/edge/{name}")) {
        let fewest = |seed| {
            (1..)
                .map(|steered: u32| (steered * 10).div_ceil(3))
                .find(|&runs| reached(&result("papaz-kacti", &name, runs, seed)) > 0)
        };
        println!(
            "{name}: found with --runs {:?} under seeds 0 to 4",
            (0..5).filter_map(fewest).collect::<Vec<_>>()
        );
    }
    let lab = fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/fixtures/labs/papaz-kacti/lab.toml"
    ))
    .unwrap();
    fs::write(
        folder.join("lab.toml"),
        lab.replace("[referee]", "[referee]\nsteer = false").replace("task = ", "# "),
    )
    .unwrap();
    let fair = reached(&result(
        folder.to_str().unwrap(),
        "papaz-kacti/edge/java-draws-before-looking",
        200_000,
        0,
    ));
    println!("without steering: {fair} times in 200000 runs, or once in {}", 200_000 / fair.max(1));
}
