//! Turns the rules by which groups are scored into rubric lines and `needs`.
//!
//! Each group gives awards: points that a set of cases earns only together. A sum keeps its members'
//! awards apart, and a minimum joins them. So `secret` as the sum of two subtasks, each the minimum
//! of its cases at 50 points, is two awards of 50.

use std::collections::{BTreeMap, BTreeSet};

use super::data::{Group, SECRET};
use super::problem::Problem;
use crate::error::Result;

/// The points of a pass-fail problem, and of a `secret` group that gives no score of its own.
const FULL_SCORE: f64 = 100.0;

pub struct Award {
    /// The path of the group that gives it.
    pub group: String,
    pub cases: Vec<usize>,
    pub points: f64,
    /// Each case earns an equal share by itself.
    pub is_shared: bool,
}

#[derive(Default)]
pub struct Scoring {
    pub awards: Vec<Award>,
    /// For each case, the cases that must pass for it to earn anything. All are by index.
    pub needs: BTreeMap<usize, BTreeSet<usize>>,
    pub notes: Vec<String>,
}

pub fn score(problem: &Problem, root: &Group) -> Result<Scoring> {
    let mut scoring = Scoring::default();
    let awards = if !problem.is_scoring {
        vec![all_or_nothing(root, FULL_SCORE)]
    } else if problem.is_legacy || has_legacy_keys(root) {
        scoring.graded(root)?.awards
    } else {
        let secret = root.groups().find(|group| group.path == SECRET);
        secret.map_or(Ok(Vec::new()), |it| scoring.aggregated(it, root, FULL_SCORE))?
    };
    // Neighbouring one-case awards of equal points in one group are merged into a shared award.
    for award in awards.into_iter().filter(|award| award.points > 0.0) {
        let is_like = |last: &&mut Award| {
            let each = last.points / last.cases.len() as f64;
            (last.is_shared || last.cases.len() == 1)
                && (award.cases.len(), &award.group) == (1, &last.group)
                && (each - award.points).abs() < 1e-9
        };
        match scoring.awards.last_mut().filter(is_like) {
            Some(last) => {
                last.cases.extend(award.cases);
                last.points += award.points;
                last.is_shared = true;
            }
            None => scoring.awards.push(award),
        }
    }
    if scoring.awards.is_empty() {
        scoring.awards = scoring.fall_back_to_all_or_nothing(root, "gives no points", FULL_SCORE);
    }
    scoring.drop_implied_needs();
    Ok(scoring)
}

/// Packages that name a later version may still be scored by the legacy grader.
pub fn has_legacy_keys(group: &Group) -> bool {
    let keys = ["grader_flags", "accept_score", "on_reject", "range"];
    keys.iter().any(|key| group.inherited(key).has(key)) || group.groups().any(has_legacy_keys)
}

pub fn all_or_nothing(group: &Group, points: f64) -> Award {
    Award { group: group.path.clone(), cases: group.cases(), points, is_shared: false }
}

pub fn total(awards: &[Award]) -> f64 {
    awards.iter().map(|award| award.points).sum()
}

impl Scoring {
    /// For a rule that a rubric cannot state. A right program still gets every point, and a wrong
    /// one never does.
    pub fn fall_back_to_all_or_nothing(
        &mut self,
        group: &Group,
        why: &str,
        points: f64,
    ) -> Vec<Award> {
        self.notes.push(format!(
            "The scoring of {} is not carried over, since it {why}. It gives {points} points if \
             all of its cases pass, and otherwise none.",
            group.path
        ));
        vec![all_or_nothing(group, points)]
    }

    /// Makes the awards depend on the `needed` cases. Only the first case of an all-or-nothing
    /// award gets the `needs`, since skipping it withholds the whole award.
    pub fn require(&mut self, awards: &[Award], needed: &[usize]) {
        for award in awards.iter().filter(|award| award.points > 0.0) {
            let gated = award.cases.iter().take(if award.is_shared { usize::MAX } else { 1 });
            let own: BTreeSet<&usize> = award.cases.iter().collect();
            for case in gated {
                self.needs
                    .entry(*case)
                    .or_default()
                    .extend(needed.iter().filter(|it| !own.contains(it)));
            }
        }
    }

    /// In a row of cases that stops at the first failure, each need only name the one before it.
    fn drop_implied_needs(&mut self) {
        let all = self.needs.clone();
        for needed in self.needs.values_mut() {
            let implied = needed.last().and_then(|last| all.get(last));
            needed.retain(|case| implied.is_none_or(|implied| !implied.contains(case)));
        }
    }

    /// A group's awards by the rules since 2023-07, whose drafts kept the same settings under
    /// `scoring`. `default` is its points if it gives none.
    fn aggregated(&mut self, group: &Group, root: &Group, default: f64) -> Result<Vec<Award>> {
        let (own, draft) = (group.own(), group.own().part("scoring"));
        let points = max_score(group)?.unwrap_or(default);
        let usual = if group.path == SECRET { "sum" } else { "pass-fail" };
        let mode = own.text("score_aggregation").or(draft.text("aggregation"));
        let scores: Vec<_> = group.groups().map(max_score).collect::<Result<_>>()?;
        let unscored = scores.iter().filter(|score| score.is_none()).count();
        let share =
            (points - scores.iter().flatten().sum::<f64>()).max(0.0) / unscored.max(1) as f64;
        let awards = match mode.as_deref().unwrap_or(usual) {
            "pass-fail" => vec![all_or_nothing(group, points)],
            "min" | "sum" if !scores.is_empty() => {
                if scores.len() < group.members.len() {
                    let why = "has both cases and groups";
                    return Ok(self.fall_back_to_all_or_nothing(group, why, points));
                } else if unscored > 0 {
                    self.notes.push(format!(
                        "Groups in {} that have no `max_score` share what is left of its {points} points.",
                        group.path
                    ));
                }
                let inner = group.groups().map(|inner| self.aggregated(inner, root, share));
                let inner: Vec<Vec<Award>> = inner.collect::<Result<_>>()?;
                let least = inner.iter().map(|it| total(it)).fold(f64::INFINITY, f64::min);
                let awards: Vec<Award> = inner.into_iter().flatten().collect();
                match (mode.as_deref() == Some("min"), awards.iter().any(|it| it.is_shared)) {
                    (false, _) => awards,
                    (true, false) => vec![all_or_nothing(group, least)],
                    (true, true) => self.fall_back_to_all_or_nothing(
                        group,
                        "takes the `min` of partial scores",
                        least,
                    ),
                }
            }
            "min" => vec![all_or_nothing(group, points)],
            "sum" => vec![Award { is_shared: true, ..all_or_nothing(group, points) }],
            _ => return Err(own.mistake("score_aggregation", "must be pass-fail, sum or min")),
        };
        for name in [own.texts("require_pass"), draft.texts("require_pass")].concat() {
            let mut known = root.groups().flat_map(|top| top.groups().chain([top]));
            let needed = known.find(|it| it.path == format!("data/{name}")).map(Group::cases);
            let is_earlier = |cases: &Vec<usize>| cases.last() < group.cases().first();
            match needed.filter(is_earlier) {
                Some(cases) => self.require(&awards, &cases),
                None if name == "sample" => {}
                None => {
                    return Err(own.mistake(
                        "require_pass",
                        &format!("has `{name}`, which is no earlier group"),
                    ));
                }
            }
        }
        Ok(awards)
    }
}

fn max_score(group: &Group) -> Result<Option<f64>> {
    let (own, draft) = (group.own(), group.own().part("scoring"));
    for (settings, key) in [(own, "max_score"), (&draft, "max_score"), (&draft, "score")] {
        if settings.text(key).as_deref() == Some("unbounded") {
            return Err(settings.mistake(key, "is unbounded, and a lab must have a full score"));
        } else if settings.has(key) {
            return settings.number(key);
        }
    }
    Ok(None)
}
