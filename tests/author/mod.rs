//! An instructor makes labs and tests them, through the real binary.

mod bless;
mod docs;
mod kattis;
mod labs;
mod referees;
mod verify;
mod wording;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::common;

/// A folder to work in. The lab is `lab/`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Desk {
        Desk(common::folder(files))
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The exit status, and both streams.
    fn run(&self, words: &str) -> (i32, String) {
        let done = common::labcheck().current_dir(&self.0).args(words.split(' ')).output().unwrap();
        (
            done.status.code().unwrap(),
            String::from_utf8([done.stdout, done.stderr].concat()).unwrap(),
        )
    }

    #[track_caller]
    fn expect(&self, words: &str, status: i32, parts: &[&str]) -> String {
        let (given, printed) = self.run(words);
        assert_eq!(given, status, "{words}\n{printed}");
        for part in parts {
            assert!(printed.contains(part), "`{part}` is not in:\n{printed}");
        }
        printed
    }

    fn check(&self, name: &str, source: &str) -> Value {
        self.write(name, source);
        common::check(self.path("lab"), self.path(name), &[])
    }

    #[track_caller]
    fn fails(&self, name: &str, source: &str, checks: &[&str]) -> Value {
        let result = self.check(name, source);
        assert_eq!(common::ids(&result, "failed"), checks, "{name}: {result:#}");
        result
    }
}
