//! A rubric line's mark, from the marks of its checks.

use crate::lab::{RubricLine, RubricStep};
use crate::result::{CheckMark, Kind, Points, RubricMark, Status};
use crate::text;

pub fn mark(line: &RubricLine, all: &[CheckMark]) -> RubricMark {
    let held: Vec<&CheckMark> =
        all.iter().filter(|check| line.holds(&check.id, check.kind)).collect();
    let weighted: Vec<&CheckMark> =
        held.iter().copied().filter(|check| check.max_score > Points::ZERO).collect();
    let with =
        |status| weighted.iter().copied().filter(move |check| check.verdict.status == status);
    let weight = |checks: &mut dyn Iterator<Item = Points>| checks.sum::<Points>().hundredths();
    let whole = weight(&mut weighted.iter().map(|check| check.max_score));
    let builds: Vec<&CheckMark> = all.iter().filter(|check| check.kind == Kind::Build).collect();
    let unbuilt: Vec<&CheckMark> =
        builds.iter().copied().filter(|check| check.verdict.status == Status::Failed).collect();
    let ids = |checks: &mut dyn Iterator<Item = &CheckMark>| {
        text::list(checks.map(|check| &check.id), "and")
    };

    let (score, pending_score, mut message) = if whole == 0 && unbuilt.len() < builds.len() {
        (line.points, Points::ZERO, "None of its checks applies.".into())
    } else if line.steps.is_empty() {
        let earned = weight(&mut weighted.iter().map(|check| check.score));
        let waiting = weight(&mut with(Status::Pending).map(|check| check.max_score));
        let score = line.points.share(earned, whole);
        (score, line.points.share(earned + waiting, whole) - score, String::new())
    } else if unbuilt.len() == builds.len() {
        (Points::ZERO, Points::ZERO, "0%: there is no working program.".into())
    } else if with(Status::Pending).next().is_some() {
        (Points::ZERO, line.points, String::new())
    } else {
        let percent = line
            .steps
            .iter()
            .find(|step| is_reached(step, &weighted, unbuilt.len()))
            .map_or(0, |step| step.percent);
        let message = match ids(&mut unbuilt.iter().copied().chain(with(Status::Failed))) {
            failed if failed.is_empty() => format!("{percent}%"),
            failed => format!("{percent}%: {failed} failed."),
        };
        (line.points.share(percent.into(), 100), Points::ZERO, message)
    };
    if pending_score > Points::ZERO {
        let for_tools = ids(&mut with(Status::Pending).filter(|check| check.kind != Kind::Manual));
        message = if for_tools.is_empty() {
            "Waits for a person.".into()
        } else {
            format!("Waits for {for_tools}.")
        };
    }
    let checks = held.iter().map(|check| check.id.clone()).collect();
    RubricMark {
        id: line.id.clone(),
        title: line.title.clone(),
        score,
        max_score: line.points,
        pending_score,
        message,
        checks,
    }
}

fn is_reached(step: &RubricStep, checks: &[&CheckMark], unbuilt: usize) -> bool {
    let checks = checks.iter().filter(|check| step.of.is_none_or(|kind| kind == check.kind));
    let failed =
        unbuilt + checks.clone().filter(|check| check.verdict.status == Status::Failed).count();
    let (earned, whole) = checks.fold((0, 0), |(earned, whole), check| {
        (earned + check.score.hundredths(), whole + check.max_score.hundredths())
    });
    step.most_failed.is_none_or(|most| failed <= most)
        && step.least_earned.is_none_or(|least| earned * 100 >= whole * u64::from(least))
}
