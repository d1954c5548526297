//! A rubric line's mark, from the marks of its checks.

use std::collections::BTreeSet;

use crate::lab::{RubricLine, RubricStep};
use crate::result::{CheckMark, Kind, Points, RubricMark, Status};
use crate::text;

pub fn mark(line: &RubricLine, all: &[CheckMark]) -> RubricMark {
    let of_line = only(all, |check| line.holds(&check.id, check.kind));
    let weighted = only(of_line.clone(), |check| check.max_score > Points::ZERO);
    let pending = having(&weighted, Status::Pending);
    let builds = only(all, |check| check.kind == Kind::Build);
    let unbuilt = having(&builds, Status::Failed);
    let whole = weight(&weighted, |check| check.max_score);

    let (score, pending_score, mut message) = if whole == 0 && unbuilt.len() < builds.len() {
        (line.points, Points::ZERO, "None of its checks applies.".into())
    } else if line.steps.is_empty() {
        // Style is judged over the whole submission, so a style check whose own files are clean
        // earns no more than the lowest percentage among the others.
        let step = weighted.iter().filter_map(|check| check.verdict.percent).min();
        let earned = weight(&weighted, |check| match step.filter(|_| check.kind == Kind::Style) {
            Some(percent) => check.score.min(check.max_score.share(percent.into(), 100)),
            None => check.score,
        });
        let waiting = weight(&pending, |check| check.max_score);
        let score = line.points.share(earned, whole);
        (score, line.points.share(earned + waiting, whole) - score, String::new())
    } else if unbuilt.len() == builds.len() {
        (Points::ZERO, Points::ZERO, "0%: there is no working program.".into())
    } else if !pending.is_empty() {
        (Points::ZERO, line.points, String::new())
    } else {
        let reached = line.steps.iter().find(|step| is_reached(step, &weighted, unbuilt.len()));
        let percent = reached.map_or(0, |step| step.percent);
        let message = match ids(&[unbuilt, having(&weighted, Status::Failed)].concat()) {
            failed if failed.is_empty() => format!("{percent}%"),
            failed => format!("{percent}%: {failed} failed."),
        };
        (line.points.share(percent.into(), 100), Points::ZERO, message)
    };
    if pending_score > Points::ZERO {
        message = match ids(&only(pending, |check| check.kind != Kind::Manual)) {
            for_tools if for_tools.is_empty() => {
                format!("Waits for a person.{}", suggestion(&of_line))
            }
            for_tools => format!("Waits for {for_tools}."),
        };
    }
    RubricMark {
        id: line.id.clone(),
        title: line.title.clone(),
        checks: of_line.iter().map(|check| check.id.clone()).collect(),
        max_score: line.points,
        score,
        pending_score,
        message,
    }
}

fn only<'a>(
    checks: impl IntoIterator<Item = &'a CheckMark>,
    keep: impl Fn(&CheckMark) -> bool,
) -> Vec<&'a CheckMark> {
    checks.into_iter().filter(|check| keep(check)).collect()
}

fn having<'a>(checks: &[&'a CheckMark], status: Status) -> Vec<&'a CheckMark> {
    only(checks.to_vec(), |check| check.verdict.status == status)
}

fn weight(checks: &[&CheckMark], of: impl Fn(&CheckMark) -> Points) -> u64 {
    checks.iter().map(|check| of(check).hundredths()).sum()
}

fn ids(checks: &[&CheckMark]) -> String {
    text::list(checks.iter().map(|check| &check.id), "and")
}

fn is_reached(step: &RubricStep, checks: &[&CheckMark], unbuilt: usize) -> bool {
    let checks = only(checks.to_vec(), |check| step.of.is_none_or(|kind| kind == check.kind));
    // Skipped checks add nothing to the count of faults, but make it at least 1, since the failure
    // that caused them may be in another line.
    let skipped = usize::from(!having(&checks, Status::Skipped).is_empty());
    let failed = skipped.max(unbuilt + count_faults(&having(&checks, Status::Failed)));
    let (earned, whole) = (weight(&checks, |c| c.score), weight(&checks, |c| c.max_score));
    step.most_failed.is_none_or(|most| failed <= most)
        && step.least_earned.is_none_or(|least| earned * 100 >= whole * u64::from(least))
}

/// Counts distinct faults. One wrong package fails the same `source` check in every exercise, and
/// is still one fault.
fn count_faults(failed: &[&CheckMark]) -> usize {
    let faults = failed.iter().map(|check| match (check.kind, check.id.split_once('/')) {
        (Kind::Source, Some((_, id))) => (id, &check.verdict.cause),
        _ => (check.id.as_str(), &None),
    });
    faults.collect::<BTreeSet<_>>().len()
}

/// A sentence on the step that the line's `style` checks without points suggest, or nothing.
fn suggestion(of_line: &[&CheckMark]) -> String {
    let judged = only(of_line.to_vec(), |check| {
        check.kind == Kind::Style
            && check.max_score == Points::ZERO
            && check.verdict.status != Status::Skipped
    });
    let steps = judged.iter().map(|check| match check.verdict.status {
        Status::Passed => Some(100),
        _ => check.verdict.percent,
    });
    // `None` is the least, so a check that has no step leaves no suggestion.
    steps.min().flatten().map_or(String::new(), |step| format!(" The linter suggests {step}%."))
}
