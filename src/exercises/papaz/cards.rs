//! Cards without suits, and hands as multisets.

/// Each card's letter. `0` is not a card of the game. It is read as one so that a deck that holds
/// it is reported as a wrong deck.
const NAMES: &[u8; 14] = b"123456789TJQK0";
pub const KING: Card = 12;

/// A rank, as an index into `NAMES`.
pub type Card = u8;

/// The cards that a word spells, with `10` for `T` and `A` for `1`.
pub fn spelled(word: &str) -> impl Iterator<Item = Card> {
    let mut letters = word.bytes().map(|letter| letter.to_ascii_uppercase()).peekable();
    std::iter::from_fn(move || {
        Some(match letters.next()? {
            b'1' if letters.next_if_eq(&b'0').is_some() => 9,
            b'A' => 0,
            letter => NAMES.iter().position(|&name| name == letter)? as Card,
        })
    })
}

pub fn is_card_letter(letter: u8) -> bool {
    matches!(letter, b'0'..=b'9' | b'T' | b'J' | b'Q' | b'K' | b'A')
}

pub fn name(card: Card) -> char {
    NAMES[usize::from(card)] as char
}

/// Four of each rank, but only three Kings.
pub fn deck() -> Vec<Card> {
    (0..51).map(|index| index / 4).collect()
}

/// How many cards of each rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hand([u32; 14]);

impl Hand {
    pub fn of(cards: &[Card]) -> Hand {
        let mut hand = Hand::default();
        cards.iter().for_each(|&card| hand.0[usize::from(card)] += 1);
        hand
    }

    pub fn len(&self) -> usize {
        self.0.iter().sum::<u32>() as usize
    }

    pub fn has(&self, card: Card) -> bool {
        self.0[usize::from(card)] > 0
    }

    /// Lowest first.
    pub fn cards(self) -> impl Iterator<Item = Card> {
        (0..14).flat_map(move |card| std::iter::repeat_n(card, self.0[usize::from(card)] as usize))
    }

    pub fn with(mut self, card: Card) -> Hand {
        self.0[usize::from(card)] += 1;
        self
    }

    pub fn without(self, card: Card) -> Hand {
        self.minus(&Hand::of(&[card]))
    }

    pub fn minus(self, other: &Hand) -> Hand {
        Hand(std::array::from_fn(|rank| self.0[rank].saturating_sub(other.0[rank])))
    }

    pub fn without_pairs(self) -> Hand {
        Hand(self.0.map(|count| count % 2))
    }

    /// Whether this is `earlier` with none, some or all of its pairs removed.
    pub fn follows(&self, earlier: &Hand) -> bool {
        self.0.iter().zip(earlier.0).all(|(&now, then)| now <= then && (then - now) % 2 == 0)
    }
}

impl std::fmt::Display for Hand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.cards().take(60).map(name).collect::<String>())
    }
}
