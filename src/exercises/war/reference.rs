//! The reference game of War, with the choices that `war-seeded` fixes, and its end of the driver
//! protocol.

use super::cards::{self, Card, names};
use crate::exercises::reference::Console;
use crate::exercises::stack::reference::Stack;
use crate::judge::Dice;

const MAX_ROUNDS: usize = 2000;

#[derive(Default)]
struct GameOfWar {
    stacks: [Stack<Card>; 2],
}

impl GameOfWar {
    fn initialize_game(&mut self, deck: &[Card]) {
        self.stacks = Default::default();
        for (index, &card) in deck.iter().enumerate() {
            self.stacks[index % 2].push(card);
        }
    }

    /// The winner's cards go under first, in the order played. A player who runs short in a war
    /// loses; if both do, player two loses.
    fn play_a_round(&mut self) -> bool {
        let mut played = [Vec::new(), Vec::new()];
        let mut due = 1;
        let winner = loop {
            for (stack, played) in self.stacks.iter_mut().zip(&mut played) {
                played.extend(std::iter::from_fn(|| stack.pop()).take(due - played.len()));
            }
            match played.each_ref().map(|cards| cards.get(due - 1).map(|card| card.rank)) {
                [Some(one), Some(two)] if one == two => due += 2,
                [one, two] => break usize::from(two > one),
            }
        };
        let held = self.cards(winner);
        self.stacks[winner] = stack_of(&[&held[..], &played[winner], &played[1 - winner]].concat());
        self.stacks.iter().any(Stack::empty)
    }

    fn cards(&mut self, player: usize) -> Vec<Card> {
        let cards: Vec<Card> = std::iter::from_fn(|| self.stacks[player].pop()).collect();
        self.stacks[player] = stack_of(&cards);
        cards
    }
}

fn stack_of(top_first: &[Card]) -> Stack<Card> {
    let mut stack = Stack::default();
    for &card in top_first.iter().rev() {
        stack.push(card);
    }
    stack
}

fn shuffled_deck(seed: u64) -> Vec<Card> {
    let mut deck = cards::deck();
    Dice::new(seed).shuffle(&mut deck);
    deck
}

pub struct Driver {
    game: GameOfWar,
    seed: u64,
}

impl Driver {
    pub fn new(seed: u64) -> Driver {
        Driver { game: GameOfWar::default(), seed }
    }

    fn state(&mut self, word: &str) -> String {
        let [one, two] = [0, 1].map(|player| names(&self.game.cards(player)).join(" "));
        format!("{word} | {one} | {two}")
    }

    fn whole_game(&mut self) -> String {
        self.game.initialize_game(&shuffled_deck(self.seed));
        let mut lines = String::new();
        for round in 1..=MAX_ROUNDS {
            let [one, two] = [0, 1].map(|player| self.game.cards(player)[0]);
            let over = self.game.play_a_round();
            let [ones, twos] = [0, 1].map(|player| self.game.cards(player).len());
            lines += &format!("Round {round}: {one} against {two}, then {ones} and {twos} cards\n");
            if over {
                return lines + if twos == 0 { "Player one wins" } else { "Player two wins" };
            }
        }
        lines + "No winner"
    }

    fn reply(&mut self, line: &str) -> Option<String> {
        Some(match line.split_once(' ').unwrap_or((line, "")) {
            ("new", _) => {
                self.game = GameOfWar::default();
                self.state("ok")
            }
            ("deal", deck) => {
                self.game.initialize_game(&cards::parse(deck)?);
                self.state("ok")
            }
            ("round", _) => {
                let over = self.game.play_a_round();
                self.state(&over.to_string())
            }
            ("combine", both) => {
                format!("ok | {}", names(&cards::parse(&both.replace('|', " "))?).join(" "))
            }
            ("game", _) => self.whole_game(),
            _ => return None,
        })
    }
}

impl Console for Driver {
    fn answer(&mut self, line: &str, out: &mut String) -> bool {
        *out += self.reply(line).as_deref().unwrap_or("threw UnknownRequest").trim_end();
        out.push('\n');
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::exercises::testing::{refereed, seeded};
    use crate::exercises::war::{WarReferee, scripts};
    use crate::judge::Trial;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn war_conserves_cards_after_every_round(seed: u64, pairs in 1..=26usize) {
            let deck = vec![shuffled_deck(seed)[..2 * pairs].to_vec()];
            let mut game = GameOfWar::default();
            game.initialize_game(&deck[0]);
            for _ in 0..100 {
                let over = game.play_a_round();
                let held = [game.cards(0), game.cards(1)];
                prop_assert_eq!((cards::missing(&deck, &held), held.concat().len()), (vec![], 2 * pairs));
                prop_assert_eq!(over, held.iter().any(Vec::is_empty));
                if over {
                    break;
                }
            }
        }

        #[test]
        fn the_referee_accepts_the_reference(seed: u64, index in 0..20usize) {
            let script = scripts::generate(index, &mut Dice::new(seed));
            let mut reference = crate::exercises::reference("war").unwrap();
            let (_, said) = refereed(&mut WarReferee, &mut *reference, &Trial { script, ..Trial::default() });
            prop_assert_eq!(said.faults, vec![]);
            prop_assert!(said.passed.len() > 1);
        }
    }
}
