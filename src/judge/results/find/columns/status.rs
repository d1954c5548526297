//! A dialogue that has every right answer, and gives one kind of answer unasked as well, as the
//! balance after each deposit.

use crate::judge::results::Form;
use crate::judge::results::find::Run;
use crate::judge::results::find::search::{Place, Target, rough_key};
use crate::judge::results::slot::{Slot, values_of};

/// How many answers that were asked for must match the unasked ones, for those to be trusted.
const MIN_CONFIRMATIONS: usize = 5;

pub struct StatusLine {
    pub slot: Slot,
    /// Whenever it is then asked for, the answer is the same.
    pub is_confirmed: bool,
}

/// The values of `status` that were not asked for, if the others are just the right answers.
fn unasked(target: Target, run: &Run, got: &[usize], status: &Slot) -> Option<Vec<usize>> {
    let (own, mut unasked) = (status.values(&run.scan), Vec::new());
    let mut wanted = target.wanted(run).into_iter().peekable();
    for (nth, &value) in got.iter().enumerate() {
        if wanted.next_if(|&want| target.agree(run, want, value)).is_some() {
            continue;
        } else if own.binary_search(&value).is_ok() {
            unasked.push(value);
        } else if !target.is_repeat(run, got, nth) {
            return None;
        }
    }
    // More than one for each line that is typed would be guesses.
    (wanted.peek().is_none() && own.len() <= run.expected.typed.rows.len()).then_some(unasked)
}

impl StatusLine {
    /// `slots` hold the other answers, and may hold these too.
    pub fn of(
        target: Target,
        slots: &[Slot],
        places: &[Place],
        runs: &[Run],
    ) -> Option<StatusLine> {
        let status = |slot: &Slot| {
            let mut asked_again = Vec::new();
            for run in runs.iter().filter(|run| !run.expected.is_uncertain) {
                let unasked =
                    unasked(target, run, &values_of(slots.iter().chain([slot]), &run.scan), slot)?;
                let own = slot.values(&run.scan);
                let is_asked = |&nth: &usize| unasked.binary_search(&own[nth]).is_err();
                let is_twice = |nth: usize| {
                    let value = |nth: usize| own.get(nth).map(|&it| rough_key(&run.scan, it));
                    value(nth) == value(nth - 1) || value(nth) == value(nth + 1)
                };
                let later =
                    (1..own.len()).filter(|&nth| unasked.first().is_some_and(|&it| it < own[nth]));
                asked_again.extend(later.filter(is_asked).map(is_twice));
            }
            let is_confirmed =
                asked_again.len() >= MIN_CONFIRMATIONS && !asked_again.contains(&false);
            Some(StatusLine { slot: slot.clone(), is_confirmed })
        };
        let places = places.iter().filter(|_| target.form == Form::Dialogue);
        places.map(|it| Slot::whole(&it.name)).find_map(|it| status(&it))
    }

    /// The first value that was not asked for, if this run has nothing else amiss.
    pub fn first(&self, target: Target, run: &Run, got: &[usize]) -> Option<usize> {
        unasked(target, run, got, &self.slot)?.first().copied()
    }
}
