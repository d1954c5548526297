//! Takes remarks' points off the manual checks that they belong to.
//!
//! A remark's points always count one for one toward the lab's mark. With a rubric, a check's own
//! points are only its weight within its rubric line. In a line worth 10 whose checks weigh 3 and
//! 2, the first check is worth 6: a remark of -1 on it takes exactly 1 off the line, and its
//! remarks together can take no more than those 6.

use super::decided::Decided;
use crate::result::{Marks, Points};

/// `is_marked` says which checks have been given their points. Remarks on any other check do not
/// count yet.
pub fn apply(marks: &mut Marks, decided: &Decided, is_marked: impl Fn(&String) -> bool) {
    for at in 0..marks.checks.len() {
        let (check, offset) = (&marks.checks[at], decided.offset_of(&marks.checks[at].id));
        if offset.is_zero() || !is_marked(&check.id) {
            continue;
        }
        let line = marks.rubric.iter_mut().find(|line| line.checks.contains(&check.id));
        // The rubric line's points, and the total weight of its checks. With no line, the scale is
        // 1:1.
        let (points, weight) = line.as_ref().map_or((1, 1), |line| {
            let held = marks.checks.iter().filter(|it| line.checks.contains(&it.id));
            (line.max_score.hundredths(), held.map(|it| it.max_score).sum::<Points>().hundredths())
        });
        let before = check.score.share(points, weight);
        let after = offset.added_to(before, check.max_score.share(points, weight));
        marks.score = match line {
            Some(line) => {
                let others = marks.score - line.score;
                line.score = (line.score + after - before).min(line.max_score - line.pending_score);
                others + line.score
            }
            None => marks.score + after - before,
        };
        marks.checks[at].score = after.share(weight, points);
    }
}
