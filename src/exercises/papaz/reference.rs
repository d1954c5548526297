//! The reference game, with the choices that `papaz-kacti-seeded` fixes.

use super::cards::{self, Card, Hand};
use crate::exercises::reference::Console;
use crate::judge::Dice;

pub struct Game {
    pub seed: u64,
}

fn spell(cards: &[Card]) -> String {
    cards.iter().copied().map(cards::name).collect()
}

fn show(hands: &[Vec<Card>; 2], indent: &str, out: &mut String) {
    for (player, hand) in (1..).zip(hands) {
        *out += format!("{indent}Player-{player} hand: {}", spell(hand)).trim_end();
        out.push('\n');
    }
}

fn remove_pairs(hands: &mut [Vec<Card>; 2], out: &mut String) {
    *hands = hands.each_ref().map(|hand| Hand::of(hand).without_pairs().cards().collect());
    *out += "\nPairs are removed:\n";
    show(hands, "", out);
}

/// Prints a game, and gives the hands at its end. `draw` picks a position in a hand.
pub fn play(
    dice: &mut Dice,
    draw: impl Fn(&mut Dice, &[Card]) -> usize,
    out: &mut String,
) -> [Vec<Card>; 2] {
    let mut deck = cards::deck();
    *out += &format!("Starting the game with the following deck:\n{}\n", spell(&deck));
    dice.shuffle(&mut deck);
    let mut hands = [deck[..26].to_vec(), deck[26..].to_vec()];
    *out += "\nInitial cards are dealing...\n";
    show(&hands, "", out);
    remove_pairs(&mut hands, out);

    // Only a rigged `draw` can use up these turns.
    for (taker, giver) in [(1, 0), (0, 1)].into_iter().cycle().take(500) {
        if hands.iter().any(Vec::is_empty) {
            break;
        }
        let card = hands[giver].remove(draw(dice, &hands[giver]));
        hands[taker].push(card);
        let (taker, name, giver) = (taker + 1, cards::name(card), giver + 1);
        *out += "\nStart Drawing...\n";
        *out += &format!("Player-{taker} is drawing the card: {name} from Player-{giver}...\n");
        show(&hands, "\t", out);
        remove_pairs(&mut hands, out);
    }

    *out += &format!("\nGame Over!\nPlayer-{} Wins!\n", if hands[0].is_empty() { 1 } else { 2 });
    show(&hands, "\t", out);
    hands
}

pub fn fair_draw(dice: &mut Dice, hand: &[Card]) -> usize {
    dice.below(hand.len())
}

impl Console for Game {
    fn open(&mut self, out: &mut String) -> bool {
        play(&mut Dice::new(self.seed), fair_draw, out);
        false
    }
}
