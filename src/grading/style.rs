//! The `style` checks of a whole submission.
//!
//! Checks with the same settings share one run of their linter, across an assignment's exercises. A
//! file counts only in the first of those checks that has it, and the percentage that is earned
//! comes from the findings of them all.

use crate::error::Result;
use crate::judge::style::{self, Finding, Linted};
use crate::lab::{CHECKSTYLE, Check, Lab, Style};
use crate::result::{A_PERSON_WILL_MARK, ExerciseFindings, Points, Status, Verdict};
use crate::runner::Machine;
use crate::text;

type Files = Vec<(String, String)>;

struct Group<'a> {
    style: &'a Style,
    config: Option<&'a [u8]>,
    /// Each check, with its exercise's place in the lab and its files.
    checks: Vec<(&'a Check, usize, Files)>,
}

/// `written` has the student's own files for each exercise, and none if it does not build.
pub fn judge(
    lab: &Lab,
    written: &[Files],
    machine: &Machine,
    findings: &mut [ExerciseFindings],
) -> Result<()> {
    for Group { style, config, checks } in groups(lab, written, findings) {
        let all: Files = checks.iter().flat_map(|(_, _, files)| files.clone()).collect();
        let linted = super::tools::pending_without_tool(machine.lint(style, config, &all))?;
        for (check, index, files) in checks {
            let verdict = match &linted {
                Ok(linted) => verdict(check, style, linted, &files),
                Err(pending) => pending.clone(),
            };
            findings[index].verdicts.insert(check.id.clone(), verdict);
        }
    }
    Ok(())
}

fn groups<'a>(lab: &'a Lab, written: &[Files], findings: &[ExerciseFindings]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, exercise) in lab.exercises.iter().enumerate() {
        let applies = |check: &&Check| check.applies_to(findings[index].language);
        for check in exercise.checks.iter().filter(applies).filter(|_| !written[index].is_empty()) {
            let Some(style) = check.style() else { continue };
            let config = style.config.as_ref().map(|name| exercise.files[name].as_slice());
            let is_same = |group: &&mut Group| {
                let settings = |style: &Style| Style { config: None, ..style.clone() };
                (settings(group.style), group.config) == (settings(style), config)
                    && group.checks.iter().all(|(_, other, _)| *other != index)
            };
            let mut files = written[index].clone();
            match groups.iter_mut().find(is_same) {
                Some(group) => {
                    files.retain(|file| group.checks.iter().all(|(_, _, its)| !its.contains(file)));
                    group.checks.push((check, index, files));
                }
                None => groups.push(Group { style, config, checks: vec![(check, index, files)] }),
            }
        }
    }
    groups
}

fn verdict(check: &Check, style: &Style, linted: &Linted, files: &Files) -> Verdict {
    let linter = if style.linter == CHECKSTYLE { "Checkstyle" } else { &style.linter };
    let unread = files.iter().map(|(path, _)| path).filter(|path| linted.unread.contains(path));
    let unread = text::list(unread, "and");
    if !unread.is_empty() {
        let message = format!("{linter} cannot read {unread}, though it compiles.");
        return Verdict::new(Status::Pending, message + " " + A_PERSON_WILL_MARK);
    }
    let mut verdict = style::judge(linter, &linted.findings, files);
    let rules = style::by_rule(linted.findings.iter()).len();
    if let Some(percent) = style.percent(rules).filter(|_| verdict.status == Status::Failed) {
        let verb = if check.points == Points::ZERO { "suggests" } else { "earns" };
        let is_here = |finding: &&Finding| files.iter().any(|(path, _)| *path == finding.file);
        verdict.message += &match style::by_rule(linted.findings.iter().filter(is_here)).len() {
            here if here == rules => format!(" That {verb} {percent}%."),
            _ => format!(" With your other files it is {rules} rules, which {verb} {percent}%."),
        };
        verdict.percent = Some(percent);
    }
    verdict
}
