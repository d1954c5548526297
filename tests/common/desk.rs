//! An instructor's folder, and the commands that they run in it.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

/// A folder to work in. The lab is `lab/`.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Desk {
        Desk(super::folder(files))
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The exit status, and both streams.
    pub fn run(&self, words: &str) -> (i32, String) {
        let done = super::labcheck().current_dir(&self.0).args(words.split(' ')).output().unwrap();
        (
            done.status.code().unwrap(),
            String::from_utf8([done.stdout, done.stderr].concat()).unwrap(),
        )
    }

    /// Runs a command, asserts its exit status and that it prints each of `parts`, and returns its
    /// output.
    #[track_caller]
    pub fn expect(&self, words: &str, status: i32, parts: &[&str]) -> String {
        let (given, printed) = self.run(words);
        assert_eq!(given, status, "{words}\n{printed}");
        for part in parts {
            assert!(printed.contains(part), "`{part}` is not in:\n{printed}");
        }
        printed
    }

    pub fn check(&self, name: &str, source: &str) -> Value {
        self.write(name, source);
        super::check(self.path("lab"), self.path(name), &[])
    }

    /// Marks this source, and asserts that exactly these checks fail. With none, nothing may fail.
    #[track_caller]
    pub fn fails(&self, name: &str, source: &str, checks: &[&str]) -> Value {
        let result = self.check(name, source);
        assert_eq!(super::ids(&result, "failed"), checks, "{name}: {result:#}");
        result
    }
}
