//! What `[calls]` costs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{compare, labcheck, output, peak_memory, seconds};

const STUDENTS: u32 = 20;
const FUNCTIONS: &str = "
def position(x: int, values: list[int]) -> int:
    return len([value for value in values if value < x])

def unique(values: list[int]) -> list[int]:
    return list(dict.fromkeys(values))

def vowels(text: str) -> int:
    return sum(letter in 'aeiou' for letter in text)

def spread(values: list[float]) -> float:
    return max(values, default=0) - min(values, default=0)
";

fn stack() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/stack")
}

/// How many calls each student gets, as `bless` says.
fn calls_of(lab: &Path) -> u32 {
    let report = output(labcheck(&["bless"]).arg(lab));
    report.split_whitespace().find_map(|word| word.replace(',', "").parse().ok()).unwrap()
}

pub fn java(folder: &Path) {
    let (lab, file) = (folder.join("lab"), stack().join("Stack.java"));
    fs::create_dir(&lab).unwrap();
    for (name, before) in [("lab.toml", "runs = 210\n"), ("Stack.java", ""), ("IStack211.java", "")]
    {
        let text = fs::read_to_string(stack().join(name)).unwrap();
        fs::write(lab.join(name), format!("{before}{text}")).unwrap();
    }
    let calls = calls_of(&lab);
    assert!(calls >= 10_000, "{calls}");
    let mut javac = Command::new("javac");
    javac.arg("-d").arg(folder).arg(&file).arg(lab.join("IStack211.java"));
    compare(
        &format!("check with {calls} calls of a Java class, against a cold javac"),
        || seconds(1, labcheck(&["check"]).arg(&lab).arg(&file)),
        || seconds(1, &mut javac),
    );
}

/// A lab with this reference, and a class of distinct copies of it.
fn python_class(folder: &Path, reference: &str) -> Command {
    for student in 0..STUDENTS {
        let work = folder.join(format!("class/student{student}"));
        fs::create_dir_all(&work).unwrap();
        fs::write(work.join("work.py"), format!("{reference}\nSTUDENT = {student}\n")).unwrap();
    }
    fs::write(folder.join("work.py"), reference).unwrap();
    output(labcheck(&["new", "lab", "--reference", "work.py"]).current_dir(folder));
    let mut grade = labcheck(&["grade", "./lab", "class", "--jobs", "1", "--out", "marks"]);
    grade.current_dir(folder);
    grade
}

pub fn python(folder: &Path) {
    let (functions, program) = (folder.join("functions"), folder.join("program"));
    let mut grades =
        [(&functions, FUNCTIONS), (&program, "print(int(input()) * 2)")].map(|(folder, text)| {
            let mut grade = python_class(folder, text);
            move || {
                let _ = fs::remove_dir_all(folder.join("marks"));
                seconds(1, &mut grade) / f64::from(STUDENTS)
            }
        });
    fs::write(program.join("lab/cases/one.in"), "21\n").unwrap();
    output(labcheck(&["bless"]).arg(program.join("lab")));
    let calls = calls_of(&functions.join("lab"));
    assert!(calls >= 1000, "{calls}");
    let [ours, theirs] = &mut grades;
    compare(
        &format!("a Python file with {calls} calls, against a program with one case"),
        ours,
        theirs,
    );
}

pub fn memory(_: &Path) {
    for runs in ["1000", "5000"] {
        let mut check = labcheck(&["check", "--runs", runs]);
        let peak = peak_memory(check.arg(stack()).arg(stack().join("Stack.java")));
        println!("labcheck's peak memory over {runs} sequences of calls: {peak}");
    }
}
