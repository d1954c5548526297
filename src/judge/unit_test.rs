//! How unit tests ended, a student's own or a course's.

use crate::result::Evidence;
use crate::text;

/// After this many tests have hung, the rest are not run. On one of the lab's faulty versions they
/// stop at the first hang.
pub const MAX_HANGS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestEnding {
    Passed,
    /// The test itself found something wrong.
    Asserted,
    /// An exception or a panic that the test did not ask for.
    Crashed,
    /// Stopped at a limit. Which limit it reaches first depends on the machine, so none is named.
    Hung,
    Exited,
    /// It needs a method, a field or a library that this version of the class does not come with.
    Outside,
    /// A course's test names something that the student lacks, or does not compile with their code.
    Missing,
    /// Like `Missing`, but it may well be the lab or the machine that lacks the thing.
    Unsure,
    /// It skipped itself as it ran, which may depend on the student's code.
    Skipped,
    /// It is turned off in its file.
    Disabled,
}

impl TestEnding {
    /// From the word that a test runner prints.
    pub fn named(word: &str) -> TestEnding {
        match word {
            "passed" => TestEnding::Passed,
            "asserted" => TestEnding::Asserted,
            "hung" => TestEnding::Hung,
            "exited" => TestEnding::Exited,
            "outside" => TestEnding::Outside,
            "missing" => TestEnding::Missing,
            "unsure" => TestEnding::Unsure,
            "skipped" => TestEnding::Skipped,
            "disabled" => TestEnding::Disabled,
            _ => TestEnding::Crashed,
        }
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, TestEnding::Passed | TestEnding::Skipped | TestEnding::Disabled)
    }

    /// Whether the lab or the machine, and not the student, may be the cause.
    pub fn may_be_the_labs(self) -> bool {
        matches!(self, TestEnding::Missing | TestEnding::Unsure | TestEnding::Skipped)
    }

    /// A test that runs several times takes the first ending of the greatest weight. From the
    /// greatest down: any failure, skipped, passed, disabled.
    pub fn weight(self) -> (bool, bool, bool) {
        (self.is_failure(), self == TestEnding::Skipped, self == TestEnding::Passed)
    }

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
    /// The package or module that the test imports, if neither the lab nor the student has it.
    pub library: String,
}

/// How a student's tests ended on their own class, and on the lab's correct and faulty versions.
#[derive(Debug, Default)]
pub struct Tried {
    pub own: Vec<TestRun>,
    pub correct: Vec<TestRun>,
    /// In the lab's order. Empty if no test passes on the correct version.
    pub faulty: Vec<Vec<TestRun>>,
}

impl TestRun {
    pub fn new(name: &str, ending: TestEnding) -> TestRun {
        let [message, file, library] = Default::default();
        TestRun { name: name.into(), ending, message, file, line: 0, library }
    }

    fn what_happened(&self) -> String {
        let message =
            text::clip(&self.message.split_whitespace().collect::<Vec<_>>().join(" "), 240);
        match self.ending {
            TestEnding::Hung => "does not finish within the limits on time and memory".into(),
            TestEnding::Exited => "ends the whole program, which a test must not do".into(),
            TestEnding::Asserted if message.is_empty() => "fails this assertion".into(),
            TestEnding::Asserted => format!("fails: {message}"),
            TestEnding::Missing | TestEnding::Unsure => format!("cannot run. {message}."),
            TestEnding::Skipped => format!("gives up on your code: {message}"),
            _ => format!("stops with {message}"),
        }
    }

    /// What went wrong, with the line of the test if that is known.
    pub fn evidence(&self, files: &[(String, String)]) -> Evidence {
        self.shown(files, &self.what_happened())
    }

    /// Like [`Self::evidence`], for a course's test, where an exit is the student's code's doing.
    pub fn evidence_of_suite(&self, files: &[(String, String)]) -> Evidence {
        match self.ending {
            TestEnding::Exited => self.shown(files, "is cut off: your code ends the whole program"),
            _ => self.shown(files, &self.what_happened()),
        }
    }

    /// The reference's failure, in one line.
    pub fn for_author(&self) -> String {
        let place = if self.line > 0 { format!("line {}: ", self.line) } else { String::new() };
        let what = self.what_happened().replace("Your code", "The reference");
        format!("{place}{} {}", self.subject(), what.replace("Your ", "The reference's "))
    }

    fn subject(&self) -> &str {
        if self.name.is_empty() { "Loading the tests" } else { &self.name }
    }

    fn shown(&self, files: &[(String, String)], what: &str) -> Evidence {
        let file = files.iter().find(|(path, _)| *path == self.file);
        let note = format!("{} {what}", self.subject());
        match file.and_then(|(_, text)| text.lines().nth(self.line.checked_sub(1)?)) {
            Some(line) => {
                let (file, text) = (self.file.clone(), text::clip(line, 400));
                Evidence::Source { file, line: self.line, column: 0, text, note }
            }
            None => Evidence::Text { caption: self.file.clone(), text: note },
        }
    }
}
