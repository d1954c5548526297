//! Scores by the legacy default grader, under which a group that is not accepted scores nothing.

use super::data::{Group, Member, SAMPLE};
use super::score::{Award, Scoring, total, whole};
use crate::error::Result;

/// A case or a group, as the legacy grader sees it.
pub struct Graded {
    pub awards: Vec<Award>,
    /// It is accepted when these cases pass. `None` where any one of its members is enough.
    accepted_by: Option<Vec<usize>>,
}

impl Scoring {
    pub fn graded(&mut self, group: &Group) -> Result<Graded> {
        let flags = group.inherited("grader_flags").words("grader_flags");
        let text = |key| group.inherited(key).text(key).unwrap_or_default();
        let has = |flag: &str| flags.iter().any(|it| it == flag);
        let last_of =
            |modes: &[&str]| flags.iter().rfind(|it| modes.contains(&it.as_str())).cloned();
        let mode = last_of(&["sum", "avg", "min", "max"]).unwrap_or("sum".into());
        let verdict = last_of(&["worst_error", "first_error", "always_accept"]);
        let is_always = verdict.as_deref() == Some("always_accept");
        let is_strict = !is_always && !has("accept_if_any_accepted");
        let stops = text("on_reject") != "continue";

        let (mut members, mut before) = (Vec::new(), Vec::new());
        // What must pass for the group to be accepted, and whether that is all there is to say.
        let (mut gate, mut is_known) = (Vec::new(), true);
        for member in &group.members {
            let graded = match member {
                Member::Group(inner) => self.graded(inner)?,
                Member::Case(index) => {
                    let points = group.inherited("accept_score").number("accept_score")?;
                    let (cases, points) = (vec![*index], points.unwrap_or(1.0));
                    let award =
                        Award { group: group.path.clone(), cases, points, is_shared: false };
                    Graded { awards: vec![award], accepted_by: Some(vec![*index]) }
                }
            };
            let is_ignored = has("ignore_sample")
                && matches!(member, Member::Group(inner) if inner.path == SAMPLE);
            if is_ignored {
                // A failure still stops the judging before the secret cases.
                before.extend(graded.accepted_by.into_iter().flatten().filter(|_| stops));
            } else {
                members.push((graded, member.cases()));
            }
        }
        let totals = members.iter().map(|(member, _)| total(&member.awards));
        let count = members.len() as f64;
        let best = match mode.as_str() {
            "min" => totals.reduce(f64::min).unwrap_or(0.0),
            "max" => totals.fold(0.0, f64::max),
            "avg" => totals.sum::<f64>() / count.max(1.0),
            _ => totals.sum(),
        };
        if text("grading") == "custom" {
            let range = group.inherited("range").words("range");
            let most = range.last().and_then(|it| it.parse().ok());
            let most = most.filter(|most| (0.0..=1e6).contains(most));
            return Ok(self.joined(group, "has a custom grader", most.unwrap_or(best)));
        } else if !is_strict && text("reject_score").parse().is_ok_and(|score: f64| score != 0.0) {
            return Ok(self.joined(group, "scores cases that fail", best));
        }
        let is_whole = |(member, cases): &(Graded, Vec<usize>)| match &member.awards[..] {
            [only] => only.cases == *cases,
            _ => false,
        };
        let are_strict = members.iter().all(|(it, cases)| it.accepted_by.as_ref() == Some(cases));
        let scorers = members.iter().filter(|(member, _)| total(&member.awards) > 0.0).count();
        let is_one = (is_strict && are_strict)
            || (mode == "min" && !is_strict && members.iter().all(is_whole));
        let mut awards = Vec::new();
        if is_one {
            gate = members.iter().flat_map(|(_, cases)| cases.clone()).collect();
            awards.push(Award { cases: gate.clone(), ..whole(group, best) });
        } else if members.len() > 1 && (mode == "min" || (mode == "max" && scorers > 1)) {
            return Ok(self.joined(group, &format!("takes the `{mode}` of partial scores"), best));
        } else {
            for (mut member, _) in members {
                let is_paid = total(&member.awards) > 0.0;
                // Points elsewhere would hang on any one of this member's cases.
                let others = if is_strict { scorers - usize::from(is_paid) } else { 0 };
                if (stops && is_paid && !is_known) || (member.accepted_by.is_none() && others > 0) {
                    return Ok(self.joined(group, "asks that any one of several cases pass", best));
                }
                member
                    .awards
                    .iter_mut()
                    .filter(|_| mode == "avg")
                    .for_each(|it| it.points /= count);
                if stops && !is_strict {
                    self.require(&member.awards, &gate);
                }
                is_known &= member.accepted_by.is_some();
                gate.extend(member.accepted_by.into_iter().flatten());
                awards.extend(member.awards);
            }
            if is_strict {
                awards = self.behind(&gate, awards, group);
            }
        }
        self.require(&awards, &before);
        let accepted_by = match is_strict {
            true => is_known.then_some(gate),
            false => is_always.then(Vec::new),
        };
        Ok(Graded { awards, accepted_by })
    }

    /// Makes every award wait for the gate's cases. Those of the gate itself become one, since they
    /// cannot wait for each other.
    fn behind(&mut self, gate: &[usize], awards: Vec<Award>, group: &Group) -> Vec<Award> {
        let (inside, mut outside): (Vec<Award>, Vec<Award>) =
            awards.into_iter().partition(|award| award.cases.iter().any(|it| gate.contains(it)));
        self.require(&outside, gate);
        if let Some(first) = inside.first() {
            let named = if inside.len() == 1 { &first.group } else { &group.path };
            let (group, points) = (named.clone(), total(&inside));
            outside.insert(0, Award { group, cases: gate.into(), points, is_shared: false });
        }
        outside
    }

    fn joined(&mut self, group: &Group, why: &str, points: f64) -> Graded {
        Graded { awards: self.join(group, why, points), accepted_by: Some(group.cases()) }
    }
}
