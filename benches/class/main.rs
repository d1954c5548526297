//! How marking a class scales: `cargo bench --bench class`.
//!
//! Numbers after `--` replace the class sizes, so `-- 300` measures only the regrade, in a tenth
//! of the time. The marking page is then measured on the largest class, and on one of 30.
//!
//! Each class is a zipped Canvas download of distinct shell scripts, a third of them wrong, for a
//! lab of 40 cases. A run is far cheaper than in any real lab, so labcheck's own costs stand out.

mod marking_page;
mod review;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

const CASES: i32 = 40;
const SIZES: [usize; 2] = [300, 3000];
const SMALL_CLASS: usize = 30;

const LAB: &str = r#"
[[check]]
id = "doubles"
title = "The number is doubled"
judged_by = ["cases"]
"#;

struct Measured {
    seconds: f64,
    /// labcheck's own peak, without the programs that it starts. Known only on Linux.
    megabytes: Option<f64>,
}

struct Class {
    students: usize,
    /// The first run's seconds, and the median of three regrades'.
    first: f64,
    again: f64,
    megabytes: Option<f64>,
    /// In milliseconds.
    opens_in: Option<f64>,
}

fn main() -> ExitCode {
    let mut sizes: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = SIZES.into();
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_lab(&folder.join("double"));
    println!("students  first run  regrade  ratio  peak memory  index.html  opens in");
    let classes: Vec<Class> = sizes.iter().map(|students| measure(folder, *students)).collect();
    let mut targets = vec![(
        "a regrade is 20 times faster",
        classes.iter().all(|one| one.first >= 20.0 * one.again),
    )];
    if let [small, .., large] = &classes[..] {
        let (more, longer) =
            (large.students as f64 / small.students as f64, large.first / small.first);
        println!("\n{more:.0} times the students take {longer:.1} times as long.");
        targets.push(("time grows at most a tenth faster than the class", longer <= 1.1 * more));
    }
    let most =
        |figure: fn(&Class) -> Option<f64>| classes.iter().filter_map(figure).reduce(f64::max);
    targets
        .extend(most(|one| one.megabytes).map(|peak| ("memory stays under 300 MB", peak < 300.0)));
    targets
        .extend(most(|one| one.opens_in).map(|ms| ("the report opens in a second", ms < 1000.0)));
    write_class(&folder.join(format!("{SMALL_CLASS}.zip")), SMALL_CLASS);
    let slowdown = review::measure(folder, [SMALL_CLASS, *sizes.last().unwrap()]);
    targets.push(("the marking page is at most twice as slow in the large class", slowdown <= 2.0));
    for (target, met) in &targets {
        println!("{}: {target}", if *met { "met" } else { "MISSED" });
    }
    ExitCode::from(u8::from(targets.iter().any(|(_, met)| !met)))
}

fn measure(folder: &Path, students: usize) -> Class {
    write_class(&folder.join(format!("{students}.zip")), students);
    let Measured { seconds: first, megabytes } = grade(folder, students);
    let mut again = [(); 3].map(|()| grade(folder, students).seconds);
    again.sort_by(f64::total_cmp);
    let report = folder.join(format!("{students}/index.html"));
    let opens_in = opening_time(folder, &report);
    println!(
        "{students:>8}  {first:>7.2} s  {:>5.2} s  {:>5.0}  {:>8.0} MB  {:>7} kB  {:>5.0} ms",
        again[1],
        first / again[1],
        megabytes.unwrap_or(f64::NAN),
        fs::metadata(&report).unwrap().len() / 1000,
        opens_in.unwrap_or(f64::NAN),
    );
    Class { students, first, again: again[1], megabytes, opens_in }
}

fn write_lab(lab: &Path) {
    for part in ["cases", "snapshots"] {
        fs::create_dir_all(lab.join(part)).unwrap();
    }
    fs::write(lab.join("lab.toml"), LAB).unwrap();
    for case in 1..=CASES {
        let snapshot = format!("---\nsource: lab.toml\n---\n{}\n", 2 * case);
        fs::write(lab.join(format!("cases/n{case}.in")), format!("{case}\n")).unwrap();
        fs::write(lab.join(format!("snapshots/n{case}.snap")), snapshot).unwrap();
    }
}

fn write_class(path: &Path, students: usize) {
    let mut zip = zip::ZipWriter::new(File::create(path).unwrap());
    for student in 1000..1000 + students {
        let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
        zip.start_file(format!("student{student}_{student}_9{student}_double"), options).unwrap();
        let sum = if student % 3 == 0 { format!("2 * n % {}", 2 * CASES) } else { "2 * n".into() };
        write!(zip, "#!/bin/sh\n# {student}\nread n\necho $(({sum}))\n").unwrap();
    }
    zip.finish().unwrap();
}

fn grade(folder: &Path, students: usize) -> Measured {
    let start = Instant::now();
    let mut labcheck = Command::new(env!("CARGO_BIN_EXE_labcheck"))
        .args(["grade", "double", &format!("{students}.zip"), "--out", &students.to_string()])
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut megabytes = None;
    let status = loop {
        megabytes = peak_megabytes(labcheck.id()).or(megabytes);
        match labcheck.try_wait().unwrap() {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    let seconds = start.elapsed().as_secs_f64();
    assert!(status.success());
    let grades = fs::read_to_string(folder.join(format!("{students}/grades.csv"))).unwrap();
    let right = grades.lines().filter(|row| row.split(',').nth(2) == Some("1")).count();
    assert_eq!(right, students - students / 3);
    Measured { seconds, megabytes }
}

fn peak_megabytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kilobytes.parse::<f64>().ok()? / 1024.0)
}

/// Milliseconds from navigation until the page is loaded and laid out, if Chromium is installed.
fn opening_time(folder: &Path, report: &Path) -> Option<f64> {
    let probe = "<script>onload = () => { document.body.offsetHeight; \
                 document.body.textContent = '@@' + performance.now() + '@@' }</script>";
    let timed = folder.join("timed.html");
    fs::write(&timed, fs::read_to_string(report).ok()? + probe).ok()?;
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--dump-dom", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    #[cfg(unix)]
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    let dom = chromium.arg(timed).output().ok()?.stdout;
    String::from_utf8_lossy(&dom).split("@@").nth(1)?.parse().ok()
}
