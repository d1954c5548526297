//! Decks that are rich in what a fair shuffle seldom brings: ties, double wars and short stacks.

use super::cards::{Card, deck};
use crate::judge::Dice;

pub fn generate(index: usize, dice: &mut Dice) -> Vec<String> {
    let mut dealer = Dealer { cards: deck(), lines: Vec::new(), dice };
    dealer.dice.shuffle(&mut dealer.cards);
    let size = 1 + dealer.dice.below(6);
    let last = match index % 10 {
        0 => {
            dealer.any(if index.is_multiple_of(20) { 26 } else { 4 * size });
            "play"
        }
        1 | 2 => {
            dealer.any(size);
            "play"
        }
        // One player wins every round, so the game ends, with or without a war at the end.
        3 => {
            let winner = dealer.dice.below(2);
            (0..size - 1).for_each(|_| dealer.won_by(winner));
            let wars = dealer.dice.below(3);
            dealer.wars(wars);
            dealer.won_by(winner);
            "play"
        }
        4..7 => {
            for _ in 0..size.min(3) {
                let wars = dealer.dice.pick(&[0, 1, 1, 2, 2, 3, 4]);
                dealer.wars(wars);
                dealer.any(2);
            }
            "play"
        }
        // The winner of the first rounds has cards to spare when the other runs short.
        7 => {
            let (winner, wars) = (dealer.dice.below(2), dealer.dice.below(2));
            (0..size - 1).for_each(|_| dealer.won_by(winner));
            dealer.wars(wars);
            dealer.tie();
            let left = dealer.dice.below(2);
            dealer.any(left);
            "play-short"
        }
        8 => {
            for place in ["top", "bottom"] {
                let count = dealer.dice.pick(&[0, 1, 2, 3, 5, 26]);
                let cards = dealer.cards.drain(..count);
                dealer.lines.extend(cards.map(|card| format!("{place} {card}")));
            }
            "combine"
        }
        _ => {
            dealer.any(size);
            dealer.lines.push(dealer.dice.pick(&["deal", "play"]).into());
            dealer.any(size + 1);
            "play"
        }
    };
    dealer.lines.push(last.into());
    dealer.lines
}

struct Dealer<'a> {
    cards: Vec<Card>,
    lines: Vec<String>,
    dice: &'a mut Dice,
}

impl Dealer<'_> {
    /// Gives the players the first two cards that fit, if the deck still has any.
    fn give(&mut self, fits: impl Fn([Card; 2]) -> bool) {
        let places = 0..self.cards.len();
        let mut pairs = places.clone().flat_map(|a| places.clone().map(move |b| [a, b]));
        if let Some(pair) = pairs.find(|&[a, b]| a != b && fits([self.cards[a], self.cards[b]])) {
            let [one, two] = pair.map(|place| self.cards[place]);
            self.lines.push(format!("cards {one} {two}"));
            self.cards.retain(|&card| card != one && card != two);
        }
    }

    fn any(&mut self, pairs: usize) {
        (0..pairs).for_each(|_| self.give(|_| true));
    }

    fn tie(&mut self) {
        self.give(|[one, two]| one.rank == two.rank);
    }

    fn won_by(&mut self, winner: usize) {
        self.give(|cards| cards[winner].rank > cards[1 - winner].rank);
    }

    /// For each war, a tie and then the pair of cards that goes face down.
    fn wars(&mut self, wars: usize) {
        for _ in 0..wars {
            self.tie();
            self.any(1);
        }
    }
}
