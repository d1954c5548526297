//! What each save has mended or broken, for `labcheck watch`.

use std::collections::BTreeMap;

use super::terminal;
use crate::result::{Marks, Points, Status};

#[derive(Default)]
pub struct Progress {
    score: Option<Points>,
    /// Whether each check passed when it was last judged. A save that does not compile skips most
    /// checks, so the next save is compared with the last one that ran them.
    passed: BTreeMap<String, bool>,
}

impl Progress {
    /// The lines to show under these marks. There are none the first time.
    pub fn after(&mut self, marks: &Marks) -> String {
        let (mut mended, mut broken) = (Vec::new(), Vec::new());
        for check in &marks.checks {
            let passes = match check.verdict.status {
                Status::Passed => true,
                Status::Failed => false,
                Status::Skipped | Status::Pending => continue,
            };
            if self.passed.insert(check.id.clone(), passes) == Some(!passes) {
                if passes { &mut mended } else { &mut broken }.push(check.id.as_str());
            }
        }
        let before = self.score.replace(marks.score);
        before.map_or(String::new(), |before| terminal::changes(before, marks, &mended, &broken))
    }
}
