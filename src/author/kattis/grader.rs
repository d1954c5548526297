//! Scores by the legacy default grader, under which a group that is not accepted scores nothing.
//!
//! Say that `secret` has `always_accept` and two subtasks, each with `min` and an `accept_score` of
//! 50. A subtask is accepted only if all of its cases pass, so each is one award of 50. Unless
//! `on_reject` is `continue`, judging stops at the first rejected subtask, so the second award also
//! needs the first subtask's cases.

use super::data::{Group, Member, SAMPLE};
use super::score::{Award, Scoring, all_or_nothing, total};
use crate::error::Result;

/// A case or a group, as the legacy grader sees it.
pub struct Graded {
    pub awards: Vec<Award>,
    /// It is accepted when all of these cases pass. `None` if no such list exists, because it or a
    /// group in it has `accept_if_any_accepted`.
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
        let always_accepts = verdict.as_deref() == Some("always_accept");
        let needs_all_accepted = !always_accepts && !has("accept_if_any_accepted");
        let stops_on_reject = text("on_reject") != "continue";

        let (mut members, mut ignored_samples) = (Vec::new(), Vec::new());
        // The gate is the cases that must pass for the members so far to be accepted. It is
        // incomplete once a member has no `accepted_by`.
        let (mut gate, mut is_gate_complete) = (Vec::new(), true);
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
                ignored_samples
                    .extend(graded.accepted_by.into_iter().flatten().filter(|_| stops_on_reject));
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
            return Ok(self.graded_all_or_nothing(
                group,
                "has a custom grader",
                most.unwrap_or(best),
            ));
        } else if !needs_all_accepted
            && text("reject_score").parse().is_ok_and(|score: f64| score != 0.0)
        {
            return Ok(self.graded_all_or_nothing(group, "scores cases that fail", best));
        }
        let is_whole = |(member, cases): &(Graded, Vec<usize>)| match &member.awards[..] {
            [only] => only.cases == *cases,
            _ => false,
        };
        let members_need_all_cases =
            members.iter().all(|(it, cases)| it.accepted_by.as_ref() == Some(cases));
        let scorers = members.iter().filter(|(member, _)| total(&member.awards) > 0.0).count();
        let is_one_award = (needs_all_accepted && members_need_all_cases)
            || (mode == "min" && !needs_all_accepted && members.iter().all(is_whole));
        let mut awards = Vec::new();
        if is_one_award {
            gate = members.iter().flat_map(|(_, cases)| cases.clone()).collect();
            awards.push(Award { cases: gate.clone(), ..all_or_nothing(group, best) });
        } else if members.len() > 1 && (mode == "min" || (mode == "max" && scorers > 1)) {
            return Ok(self.graded_all_or_nothing(
                group,
                &format!("takes the `{mode}` of partial scores"),
                best,
            ));
        } else {
            for (mut member, _) in members {
                let has_points = total(&member.awards) > 0.0;
                // `needs` can ask that all of some cases pass, but not that any one does. So no
                // other member's points may depend on a member that has no `accepted_by`.
                let others = if needs_all_accepted { scorers - usize::from(has_points) } else { 0 };
                if (stops_on_reject && has_points && !is_gate_complete)
                    || (member.accepted_by.is_none() && others > 0)
                {
                    return Ok(self.graded_all_or_nothing(
                        group,
                        "asks that any one of several cases pass",
                        best,
                    ));
                }
                member
                    .awards
                    .iter_mut()
                    .filter(|_| mode == "avg")
                    .for_each(|it| it.points /= count);
                if stops_on_reject && !needs_all_accepted {
                    self.require(&member.awards, &gate);
                }
                is_gate_complete &= member.accepted_by.is_some();
                gate.extend(member.accepted_by.into_iter().flatten());
                awards.extend(member.awards);
            }
            if needs_all_accepted {
                awards = self.put_behind_gate(&gate, awards, group);
            }
        }
        self.require(&awards, &ignored_samples);
        let accepted_by = match needs_all_accepted {
            true => is_gate_complete.then_some(gate),
            false => always_accepts.then(Vec::new),
        };
        Ok(Graded { awards, accepted_by })
    }

    /// Makes every award need the gate's cases. The awards that have a case in the gate are merged
    /// into one, since they would otherwise need each other.
    fn put_behind_gate(&mut self, gate: &[usize], awards: Vec<Award>, group: &Group) -> Vec<Award> {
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

    fn graded_all_or_nothing(&mut self, group: &Group, why: &str, points: f64) -> Graded {
        Graded {
            awards: self.fall_back_to_all_or_nothing(group, why, points),
            accepted_by: Some(group.cases()),
        }
    }
}
