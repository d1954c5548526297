//! An exercise's list of checks: those that are written, and those that the lab implies.

use std::collections::BTreeSet;

use crate::lab::{BUILD, Case, Check, CheckSpec, Exercise, Judge, calls, learned, with_each_test};
use crate::result::{Kind, Points};

impl Exercise {
    /// Makes [`Exercise::checks`] from the exercise's other fields.
    pub fn make_checks(&mut self) {
        let written = with_each_test(&self.spec.check, &self.files);
        self.checks = needed_first(all_checks(self, &written));
    }
}

/// Moves each check after the checks that it needs, and otherwise keeps the order.
fn needed_first(checks: Vec<Check>) -> Vec<Check> {
    let mut waiting: BTreeSet<String> = checks.iter().map(|check| check.id.clone()).collect();
    let (mut checks, mut ordered) = (std::collections::VecDeque::from(checks), Vec::new());
    let is_ready =
        |check: &Check, waiting: &BTreeSet<_>| !check.needs.iter().any(|id| waiting.contains(id));
    while let Some(check) =
        checks.remove(checks.iter().position(|it| is_ready(it, &waiting)).unwrap_or(0))
    {
        waiting.remove(&check.id);
        ordered.push(check);
    }
    ordered
}

/// `written` are the checks of `lab.toml`, which follow those that it implies.
pub(super) fn all_checks(exercise: &Exercise, written: &[CheckSpec]) -> Vec<Check> {
    let Exercise { spec, cases, contract, results, .. } = exercise;
    let implied = |id: &str, title: &str| CheckSpec {
        id: id.into(),
        title: title.into(),
        ..CheckSpec::default()
    };
    let build = implied(BUILD, "There is a program, and it compiles");
    let build = CheckSpec { kind: Kind::Build, points: Points::ZERO, ..build };
    let mut checks = vec![Check::new(build, None)];
    let has = |judge| {
        spec.check.iter().any(|it| it.kind != Kind::Wording && it.judged_by.contains(&judge))
    };
    let is_check = |Case { spec: case, .. }: &&Case| match spec.has_results() {
        // Results are found in the output alone, and under the lab's own rules.
        true => case.compare.is_some() || !case.output_files.is_empty(),
        false => case.hidden || !has(Judge::Cases),
    };
    for Case { name, spec: case, .. } in cases.iter().filter(is_check) {
        let title =
            case.title.clone().unwrap_or(format!("The output is right for the case `{name}`"));
        let check = CheckSpec {
            points: case.points.or(spec.case_points).unwrap_or(Points::whole(1)),
            hint: case.hint.clone(),
            hidden: case.hidden,
            needs: case.needs.clone(),
            ..implied(name, &title)
        };
        checks.push(Check::new(check, Some(name.clone())));
    }
    if let Some(results) = results {
        let of_results =
            learned::checks_of(spec, &results.content, cases.iter().any(|it| !it.spec.hidden));
        checks
            .extend(of_results.into_iter().map(|(result, check)| Check::of_result(check, result)));
    }
    if spec.generate.is_some()
        && spec.referee.is_none()
        && !spec.has_results()
        && !has(Judge::Generated)
    {
        let generated = implied("generated", "The output is right for generated inputs");
        let generated = CheckSpec { judged_by: vec![Judge::Generated], ..generated };
        checks.push(Check::new(generated, None));
    }
    for (contract, calls) in contract.iter().zip(&spec.calls) {
        checks.extend(calls::checks_of(contract, calls));
    }
    checks.extend(written.iter().map(|check| Check::new(check.clone(), None)));
    checks
}
