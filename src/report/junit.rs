//! JUnit XML, as GitLab and most other CI services read it.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{github, terminal};
use crate::error::{Error, Result};
use crate::result::{Marks, Status};
use crate::text::printable;

/// `folder` holds the student's files.
pub fn render(marks: &Marks, folder: &str) -> Result<String> {
    let mut suite = TestSuite::new(printable(&marks.lab));
    let scores = [("score", marks.score), ("max_score", marks.max_score)];
    suite.add_properties(scores.map(|(name, points)| (name.to_string(), points.to_string())));
    for (index, check) in marks.checks.iter().enumerate() {
        let mut status = match check.verdict.status {
            Status::Passed => TestCaseStatus::success(),
            Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Status::Skipped | Status::Pending => TestCaseStatus::skipped(),
        };
        status.set_message(printable(&check.verdict.message));
        status.set_description(terminal::explain(check));
        let (exercise, id) = check.id.split_once('/').unwrap_or(("", &check.id));
        // GitLab drops a test whose name differs from another's only outside ASCII letters and digits.
        let folded =
            |id: &str| id.replace(|c: char| !c.is_ascii_alphanumeric(), "-").to_lowercase();
        let clashes =
            marks.checks[..index].iter().any(|other| folded(&other.id) == folded(&check.id));
        let name = if clashes { format!("{id} ({})", index + 1) } else { id.into() };
        let mut case = TestCase::new(printable(&name), status);
        case.set_classname(printable(exercise));
        case.set_system_out(format!("{} of {} points", check.score, check.max_score));
        if let Some((file, _)) = github::place(check, marks, folder) {
            case.extra.insert("file".into(), printable(&file).into());
        }
        suite.add_test_case(case);
    }
    let mut report = Report::new(printable(&marks.title));
    report.add_test_suite(suite).to_string().map_err(|error| Error::Internal(error.to_string()))
}
