//! How unit tests ended, in JUnit or in Rust.

use crate::result::Evidence;
use crate::text;

/// After this many tests have hung, the others are not run. On a faulty version one is enough.
pub const MOST_HANGS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestEnding {
    Passed,
    /// The test itself found something wrong.
    Asserted,
    /// An exception or a panic that the test did not ask for.
    Crashed,
    /// Stopped at a limit. Which one comes first depends on the machine, so it is not said.
    Hung,
    Exited,
    /// It needs a method, a field or a library that this version of the class does not come with.
    Outside,
}

impl TestEnding {
    pub fn stops_the_rest(self) -> bool {
        matches!(self, TestEnding::Hung | TestEnding::Exited)
    }
}

#[derive(Clone, Debug)]
pub struct TestRun {
    pub name: String,
    pub ending: TestEnding,
    pub message: String,
    /// The test's file, and the line in it that failed, or 0.
    pub file: String,
    pub line: usize,
}

/// The same tests on each version of a class.
#[derive(Debug, Default)]
pub struct Tried {
    pub own: Vec<TestRun>,
    pub correct: Vec<TestRun>,
    /// In the lab's order. Empty if no test passes on the correct version.
    pub faulty: Vec<Vec<TestRun>>,
}

impl TestRun {
    pub fn new(name: &str, ending: TestEnding) -> TestRun {
        TestRun { name: name.into(), ending, message: String::new(), file: String::new(), line: 0 }
    }

    /// What went wrong, with the line of the test if that is known.
    pub fn evidence(&self, files: &[(String, String)]) -> Evidence {
        let message =
            text::clip(&self.message.split_whitespace().collect::<Vec<_>>().join(" "), 240);
        let what = match self.ending {
            TestEnding::Hung => "does not finish within the limits on time and memory".into(),
            TestEnding::Exited => "ends the whole program, which a test must not do".into(),
            TestEnding::Asserted if message.is_empty() => "fails this assertion".into(),
            TestEnding::Asserted => format!("fails: {message}"),
            _ => format!("stops with {message}"),
        };
        let file = files.iter().find(|(path, _)| *path == self.file);
        let note = format!("{} {what}", self.name);
        match file.and_then(|(_, text)| text.lines().nth(self.line.checked_sub(1)?)) {
            Some(line) => {
                let (file, text) = (self.file.clone(), text::clip(line, 400));
                Evidence::Source { file, line: self.line, column: 0, text, note }
            }
            None => Evidence::Text { caption: self.file.clone(), text: note },
        }
    }
}
