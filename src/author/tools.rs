//! The tools that a lab needs besides its languages, for a machine that is set up by a script.

use crate::lab::{CHECKSTYLE, Lab};
use crate::language::Language;

pub fn needs_junit(lab: &Lab) -> bool {
    let mut checks = lab.checks().filter(|(_, check)| check.applies_to(Language::Java));
    checks.any(|(_, check)| check.runs_tests())
}

/// By their names in Debian and Ubuntu.
pub fn packages(lab: &Lab, language: Language) -> Vec<&'static str> {
    let mut styles = lab.checks().filter_map(|(_, check)| check.style());
    let mut packages = Vec::new();
    if language == Language::Java {
        packages.extend(["junit4", "junit5"].into_iter().filter(|_| needs_junit(lab)));
        packages.extend(styles.any(|style| style.linter == CHECKSTYLE).then_some(CHECKSTYLE));
    }
    packages
}
