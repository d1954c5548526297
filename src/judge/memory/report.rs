//! What a sanitized run wrote to standard error: the sanitizers' reports, and the lines of `watch.c`.
//!
//! AddressSanitizer's report has a heading, and then paragraphs that each end in a stack:
//!
//! ```text
//! ==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 ...
//! READ of size 4 at 0x602000000010 thread T0
//!     #0 0x401216  (labcheck-program+0x401216)
//!
//! 0x602000000010 is located 0 bytes inside of 4-byte region [0x602000000010,0x602000000014)
//! freed by thread T0 here:
//!     #0 ...
//! ```

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::Place;

#[derive(Debug, Default)]
pub struct Report {
    /// `None` if the run was killed, or closed or redirected its standard error.
    pub summary: Option<Summary>,
    /// The bad access, or other error, at which AddressSanitizer ended the run.
    pub access: Option<Access>,
    /// What UndefinedBehaviorSanitizer said, in order.
    pub undefined: Vec<Undefined>,
    /// The C++ library's own check of an index failed, on this condition.
    pub assertion: Option<String>,
    /// The addresses of the calls to an allocator.
    pub allocators: Vec<u64>,
    /// The addresses of the comparisons that saw a value like the rubbish in unset memory.
    pub uses: Vec<u64>,
    /// For each block that is lost, the calls that made it, the innermost first.
    pub leaks: Vec<Vec<u64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The run reached its end: neither its budget of steps nor a sanitizer stopped it.
    pub is_whole: bool,
    /// How many branches and comparisons there were.
    pub steps: u64,
    /// A hash of those branches and comparisons, which is the same if two runs took the same path.
    pub digest: u64,
    pub had_threads: bool,
}

#[derive(Debug, Default)]
pub struct Access {
    /// AddressSanitizer's word, such as `heap-use-after-free` or `SEGV`.
    pub kind: String,
    pub heading: String,
    pub is_write: bool,
    pub is_before_start: bool,
    pub address: Option<u64>,
    /// The variable that the address is in or beside.
    pub variable: Option<String>,
    /// The call stacks of the access, the `free` and the allocation, each with its innermost first.
    pub frames: Vec<u64>,
    pub freed: Vec<u64>,
    pub allocated: Vec<u64>,
}

#[derive(Debug)]
pub struct Undefined {
    pub place: Place,
    pub column: usize,
    pub words: String,
}

macro_rules! pattern {
    ($name:ident, $pattern:expr) => {
        static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("it is valid"));
    };
}
pattern!(HEADING, r"==ERROR: AddressSanitizer:? (?:attempting )?([\w-]+).*");
pattern!(ADDRESS, r"address 0x([0-9a-f]+)");
pattern!(FRAME, r"(?m)^ +#[0-9]+ 0x([0-9a-f]+)");
pattern!(VARIABLE, r"'([^'\n]+)'[^'\n]* <== Memory access|global variable '([^'\n]+)'");
pattern!(UNDEFINED, r"(?m)([^\n]*):([0-9]+):([0-9]+): runtime error: (.*)");
pattern!(ASSERTION, r"/c\+\+/.*: Assertion '(.*)' failed");

fn hex(word: &str) -> Option<u64> {
    u64::from_str_radix(word, 16).ok()
}

impl Report {
    pub fn read(errors: &str) -> Report {
        let lists = |name: &str| -> Vec<Vec<u64>> {
            let start = format!("labcheck-{name}:");
            let lines = errors.lines().filter_map(|line| line.strip_prefix(&start));
            lines.map(|line| line.split(' ').filter_map(hex).collect()).collect()
        };
        let undefined = |found: Captures| {
            let place = (crate::text::file_name(&found[1]).into(), found[2].parse().ok()?);
            Some(Undefined { place, column: found[3].parse().ok()?, words: found[4].into() })
        };
        let mut summaries =
            errors.lines().filter_map(|line| line.strip_prefix("labcheck-summary: "));
        Report {
            summary: summaries.next_back().and_then(Summary::read),
            access: Access::read(errors),
            undefined: UNDEFINED.captures_iter(errors).filter_map(undefined).collect(),
            assertion: ASSERTION.captures(errors).map(|found| found[1].into()),
            allocators: lists("allocators").pop().unwrap_or_default(),
            uses: lists("uses").pop().unwrap_or_default(),
            leaks: lists("leak"),
        }
    }
}

impl Summary {
    fn read(line: &str) -> Option<Summary> {
        let [ending, steps, digest, threads] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (is_whole, had_threads) = (ending == "ended", threads == "1");
        Some(Summary { is_whole, steps: hex(steps)?, digest: hex(digest)?, had_threads })
    }
}

impl Access {
    fn read(errors: &str) -> Option<Access> {
        let heading = HEADING.captures(errors)?;
        let report = &errors[heading.get(0)?.start()..];
        let stack_after = |words: &str| -> Vec<u64> {
            let paragraph =
                report.split_once(words).and_then(|(_, rest)| rest.split("\n\n").next());
            FRAME
                .captures_iter(paragraph.unwrap_or_default())
                .filter_map(|it| hex(&it[1]))
                .collect()
        };
        let variable = VARIABLE.captures(report).and_then(|it| it.get(1).or(it.get(2)));
        let before = ["to the left of", "bytes before", "underflows this"];
        Some(Access {
            kind: heading[1].into(),
            heading: heading[0].into(),
            is_write: report.contains("WRITE of size") || report.contains("caused by a WRITE"),
            // Between two variables, the report names first the one that the access is past.
            is_before_start: report
                .lines()
                .find(|line| {
                    line.contains("is located") && !line.contains("in stack")
                        || line.contains("<==")
                })
                .is_some_and(|line| before.iter().any(|words| line.contains(words))),
            address: ADDRESS.captures(&heading[0]).and_then(|it| hex(&it[1])),
            variable: variable
                .map(|it| it.as_str().to_string())
                .filter(|it| !it.contains(['<', '*', '.'])),
            frames: stack_after("ERROR"),
            freed: stack_after("freed by thread"),
            allocated: stack_after("allocated by thread"),
        })
    }
}
