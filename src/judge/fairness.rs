//! Tests that what should be random is random. `docs/marking.md` has the argument for the bound
//! on false alarms.

use std::collections::BTreeSet;

use crate::text::{count, thousands};

/// The factor by which each bet takes the event's odds to differ from those of fair play.
const BETS: [f64; 8] = [0.001, 0.1, 0.4, 0.7, 1.4, 2.5, 10.0, 1000.0];
/// A fair program fails one check less than once in this many gradings.
const FALSE_ALARM_ODDS: f64 = 1e7;

/// A sequential test of one event's frequency, by betting on it.
///
/// Each of the `BETS` starts with a wealth of 1. At each chance, that is multiplied by the
/// likelihood of the outcome under the bet, over its likelihood in fair play. For a six on a die
/// and the bet 0.1, a miss multiplies it by 1 / 0.85 and a hit by 0.1 / 0.85, so it grows only if
/// sixes are too rare.
///
/// In fair play the wealth is a martingale, so by Ville's inequality it ever reaches `x` with
/// probability at most `1/x`, however the draws depend on each other.
#[derive(Clone, Debug, Default)]
pub struct EventTally {
    chances: u64,
    hits: u64,
    expected: f64,
    log_wealth: [f64; BETS.len()],
    peak_log_wealth: f64,
}

impl EventTally {
    pub fn record(&mut self, happened: bool, probability: f64) {
        self.chances += 1;
        self.hits += u64::from(happened);
        self.expected += probability;
        for (wealth, bet) in self.log_wealth.iter_mut().zip(BETS) {
            let prize = if happened { bet } else { 1.0 };
            *wealth += (prize / (1.0 + (bet - 1.0) * probability)).ln();
            self.peak_log_wealth = self.peak_log_wealth.max(*wealth);
        }
    }

    /// How far the best bet's log wealth went past the alarm's threshold, if it reached it.
    /// `events` is the number of events in the check, which share its chance of a false alarm.
    pub fn alarm(&self, events: usize) -> Option<f64> {
        let excess = self.peak_log_wealth - (FALSE_ALARM_ODDS * (events * BETS.len()) as f64).ln();
        (excess >= 0.0).then_some(excess)
    }

    pub fn direction(&self) -> &'static str {
        if (self.hits as f64) < self.expected { "too seldom" } else { "too often" }
    }

    /// "the last card was drawn 0 times in 2,214 draws; about 610 were expected"
    pub fn describe(&self, event: &str, unit: &str) -> String {
        let (hits, chances) = (count(self.hits, "time"), count(self.chances, unit));
        let expected = thousands(self.expected.round() as u64);
        format!("{event} {hits} in {chances}; about {expected} were expected")
    }
}

/// Counts different values, up to the number that the check asks for.
#[derive(Clone, Debug, Default)]
pub struct Variety {
    samples: u64,
    seen: BTreeSet<String>,
}

impl Variety {
    pub fn record(&mut self, value: &str, wanted: usize) {
        self.samples += 1;
        if self.seen.len() < wanted {
            self.seen.insert(value.into());
        }
    }

    pub fn samples(&self) -> u64 {
        self.samples
    }

    pub fn distinct(&self) -> usize {
        self.seen.len()
    }

    /// Whether so few values would be too unlikely if each run had an even chance of a new one.
    pub fn too_few(&self, wanted: usize) -> bool {
        self.seen.len() < wanted && self.samples >= Self::samples_needed(wanted)
    }

    /// Hoeffding: fewer than `k` heads in `n` tosses has probability below `exp(-2 (n/2 - k)² / n)`.
    pub fn samples_needed(wanted: usize) -> u64 {
        let enough = |n: f64| 2.0 * (n / 2.0 - wanted as f64).powi(2) / n >= FALSE_ALARM_ODDS.ln();
        (2 * wanted as u64..).find(|&n| enough(n as f64)).unwrap_or(u64::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::dice::Dice;

    fn sixes(roll: impl Fn(&mut Dice) -> usize, rolls: usize) -> EventTally {
        let (mut dice, mut tally) = (Dice::new(1), EventTally::default());
        (0..rolls).for_each(|_| tally.record(roll(&mut dice) == 5, 1.0 / 6.0));
        tally
    }

    #[test]
    fn a_fair_die_raises_no_alarm_and_a_loaded_one_does() {
        assert_eq!(sixes(|dice| dice.below(6), 50_000).alarm(6), None);
        let never = sixes(|dice| dice.below(5), 200);
        assert!(never.alarm(6).is_some());
        assert_eq!(
            never.describe("a six was rolled", "roll"),
            "a six was rolled 0 times in 200 rolls; about 33 were expected"
        );
        let seldom = sixes(|dice| dice.below(11) / 2, 3000);
        assert_eq!((seldom.alarm(6).is_some(), seldom.direction()), (true, "too seldom"));
    }

    #[test]
    fn sameness_needs_enough_runs_to_be_a_fault() {
        let mut variety = Variety::default();
        (0..39).for_each(|_| variety.record("same", 2));
        assert!(!variety.too_few(2));
        variety.record("same", 2);
        assert!(variety.too_few(2));
    }
}
