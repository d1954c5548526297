//! War's cards, as the protocol and the reports write them: `TS` is the ten of spades.

use std::fmt;
use std::str::FromStr;

use crate::judge::Fault;

const RANKS: &str = "23456789TJQKA";
const SUITS: &str = "CDHS";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    /// From 0, a two, to 12, an ace.
    pub rank: usize,
    pub suit: usize,
}

/// Player one's cards and player two's, each from the top.
pub type Stacks = [Vec<Card>; 2];

/// Suit by suit, each from two to ace.
pub fn deck() -> Vec<Card> {
    (0..52).map(|index| Card { rank: index % 13, suit: index / 13 }).collect()
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", &RANKS[self.rank..=self.rank], &SUITS[self.suit..=self.suit])
    }
}

impl FromStr for Card {
    type Err = String;

    fn from_str(name: &str) -> Result<Card, String> {
        let mut letters = name.chars();
        let mut next = |among: &str| among.find(letters.next()?);
        match (next(RANKS), next(SUITS), name.len()) {
            (Some(rank), Some(suit), 2) => Ok(Card { rank, suit }),
            _ => Err(format!("`{name}` is not a card such as 5C or TS")),
        }
    }
}

pub fn names(cards: &[Card]) -> Vec<String> {
    cards.iter().map(Card::to_string).collect()
}

pub fn parse(names: &str) -> Option<Vec<Card>> {
    names.split_whitespace().map(|name| name.parse().ok()).collect()
}

/// Reads `WORD | CARDS | CARDS`, where the second stack may be left out.
pub fn parse_reply(reply: &str) -> Option<(String, Stacks)> {
    let mut parts = reply.split('|');
    let word = parts.next()?.trim().to_string();
    Some((word, [parse(parts.next()?)?, parse(parts.next().unwrap_or(""))?]))
}

/// The cards of `before` that `after` lacks, counting copies.
pub fn missing(before: &[Vec<Card>], after: &[Vec<Card>]) -> Vec<Card> {
    let mut left = [[0usize; 4]; 13];
    after.iter().flatten().for_each(|card| left[card.rank][card.suit] += 1);
    let lacking = |card: &Card| {
        let count = &mut left[card.rank][card.suit];
        std::mem::replace(count, count.saturating_sub(1)) == 0
    };
    before.iter().flatten().copied().filter(lacking).collect()
}

pub fn show(fault: Fault, when: &str, stacks: &Stacks) -> Fault {
    fault
        .with_cards(&format!("{when}, player one"), names(&stacks[0]))
        .with_cards(&format!("{when}, player two"), names(&stacks[1]))
}
