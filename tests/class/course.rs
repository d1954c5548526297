//! A scratch folder with a tiny lab in it, and the means to hand in work and read the marks.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::PathBuf;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::Value;
use tempfile::TempDir;

/// Earns 10.
pub const RIGHT: &str = "print(2 * int(input()))\n";
/// Earns 6: it fails `negative`.
pub const NO_MINUS: &str = "print(2 * abs(int(input())))\n";
/// Earns 4: it passes `small` alone.
pub const SQUARES: &str = "print(int(input()) ** 2)\n";
pub const PDF: &str = "%PDF-1.7\n";

pub const LAB: &str = r#"
title = "Double"
[program]
files = ["double.py"]
[cases]
small = { points = 4 }
negative = { points = 4 }
secret = { points = 2, hidden = true }
"#;

pub const MANUAL_LINE: &str = r#"
[[check]]
id = "design"
kind = "manual"
title = "The design is clear"
points = 5
"#;

pub struct Course {
    folder: TempDir,
}

impl Course {
    pub fn new() -> Course {
        let course = Course { folder: tempfile::tempdir().unwrap() };
        course.write("double/lab.toml", LAB);
        for (case, number) in [("small", 2), ("negative", -3), ("secret", 43_217)] {
            course.write(&format!("double/cases/{case}.in"), format!("{number}\n"));
            let snapshot = format!("---\nsource: lab.toml\n---\n{}\n", 2 * number);
            course.write(&format!("double/snapshots/{case}.snap"), snapshot);
        }
        course
    }

    /// A plain class in `class/`, whose students each hand in one `double.py`.
    pub fn of(students: &[(&str, &str)]) -> Course {
        let course = Course::new();
        for (student, source) in students {
            course.hand_in(student, source);
        }
        course
    }

    pub fn hand_in(&self, student: &str, source: &str) {
        self.write(&format!("class/{student}/double.py"), source);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_labcheck"));
        command.env("PATH", crate::common::path());
        command.current_dir(self.path("")).args(arguments);
        command.env("LABCHECK_CACHE", crate::common::cache()).env("NO_COLOR", "1");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Assert {
        self.command(arguments).assert()
    }

    /// Marks `class` into `out`.
    pub fn grade(&self, class: &str, options: &[&str]) -> Assert {
        self.run(&[&["grade", "double", class, "--out", "out", "--unconfined"], options].concat())
    }

    /// The rows of `grades.csv`, by student and then by heading.
    pub fn grades(&self) -> BTreeMap<String, BTreeMap<String, String>> {
        let reader = csv::Reader::from_path(self.path("out/grades.csv")).unwrap();
        let rows = reader.into_deserialize::<BTreeMap<String, String>>().map(Result::unwrap);
        rows.map(|row| (row["student"].clone(), row)).collect()
    }

    /// Each student as `id=score`, with `!` if the mark is held back.
    pub fn scores(&self) -> String {
        let shown = self.grades().into_iter().map(|(student, row)| {
            format!("{student}={}{}", row["score"], if row["status"] == "ready" { "" } else { "!" })
        });
        shown.collect::<Vec<_>>().join(" ")
    }

    pub fn results(&self, out: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{out}/results.json"))).unwrap()
    }

    /// Each student's id, mark and checks: all that must not depend on how a class was run.
    pub fn marks(&self, out: &str) -> Vec<[Value; 3]> {
        let kept = |student: &Value| ["student", "score", "checks"].map(|key| student[key].clone());
        self.results(out)["students"].as_array().unwrap().iter().map(kept).collect()
    }

    pub fn unzip(&self, name: &str) -> BTreeMap<String, String> {
        let mut zip = zip::ZipArchive::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        let count = zip.len();
        let file = |index| {
            let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            (file.name().unwrap().to_string(), String::from_utf8_lossy(&bytes).into_owned())
        };
        (0..count).map(file).collect()
    }
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn zipped(source: &str) -> Vec<u8> {
    zip(&[("hw/double.py", source.as_bytes()), ("__MACOSX/hw/._double.py", b"\0\x05")])
}

pub fn cut_off_zip() -> Vec<u8> {
    zipped(RIGHT)[..60].to_vec()
}

/// What a command printed, with its line breaks undone.
pub fn printed(ended: &Assert) -> String {
    let output = ended.get_output();
    let both = [&output.stdout[..], &output.stderr].concat();
    String::from_utf8_lossy(&both).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
