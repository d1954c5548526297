//! The rules of one round, and which of them a wrong round broke.

use super::cards::{Stacks, missing, names, show};
use crate::judge::Fault;

const PLAYERS: [&str; 2] = ["player one", "player two"];

/// What should happen in the next round.
pub struct Battle {
    /// How many cards each player puts on the table, as far as both can.
    pub cards: usize,
    /// `None` if a player runs short in a war.
    pub winner: Option<usize>,
}

/// The check, the cause and the message.
type BrokenRule = (&'static str, &'static str, String);

impl Battle {
    /// `None` when the game is over.
    pub fn of(stacks: &Stacks) -> Option<Battle> {
        let shortest = stacks[0].len().min(stacks[1].len());
        let last = shortest.checked_sub(1)?;
        let decided = (0..shortest).step_by(2).find(|&up| stacks[0][up].rank != stacks[1][up].rank);
        Some(match decided {
            Some(up) => Battle {
                cards: up + 1,
                winner: Some(usize::from(stacks[1][up].rank > stacks[0][up].rank)),
            },
            None => Battle { cards: last / 2 * 2 + 1, winner: None },
        })
    }

    pub fn situations(&self) -> impl Iterator<Item = &'static str> {
        let named = [
            (self.cards >= 3, "war"),
            (self.cards >= 5, "double-war"),
            (self.cards >= 7, "triple-war"),
            (self.winner.is_none(), "short-war"),
        ];
        named.into_iter().filter(|(reached, _)| *reached).map(|(_, name)| name)
    }

    /// Whether, in a war, the player who should lose gave up exactly the cards that they played.
    /// The winner's stack is not looked at.
    pub fn has_right_loser(&self, before: &Stacks, after: &Stacks) -> bool {
        let is_right = |winner: usize| after[1 - winner] == before[1 - winner][self.cards..];
        self.cards > 1 && self.winner.is_some_and(is_right)
    }

    /// The checks that the round kept, or the first that it broke.
    pub fn judge(
        &self,
        before: &Stacks,
        after: &Stacks,
        returned: &str,
    ) -> Result<&'static [&'static str], Box<Fault>> {
        let short = |player: usize| before[player].len() < self.cards + 2;
        if self.winner.is_none() && short(0) && short(1) {
            return Ok(&[]);
        }
        let (lost, gained) = (missing(before, after), missing(after, before));
        let over = after.iter().any(Vec::is_empty);
        let broken = if !lost.is_empty() {
            Some(("conserved", "Cards go missing in a round", "cards left the game".into()))
        } else if !gained.is_empty() {
            Some(("conserved", "Cards appear in a round", "cards were copied or made".into()))
        } else {
            match self.winner {
                Some(winner) => self.wrong_transfer(before, after, [self.cards; 2], winner),
                None => self.wrong_short_war(before, after, usize::from(short(1))),
            }
        };
        let wrong_answer = || {
            let state = if over { "a stack is now empty" } else { "both players still have cards" };
            let message = format!("playARound() returned {returned}, but {state}");
            (returned != over.to_string()).then_some((
                "game-over",
                "playARound() returns the wrong value",
                message,
            ))
        };
        let Some((check, cause, message)) = broken.or_else(wrong_answer) else {
            let kept = &["conserved", "bottom", "game-over", "higher-card", "war"];
            return Ok(&kept[..if self.cards > 1 { 5 } else { 4 }]);
        };
        let message = format!("{message} (each stack is shown from its top card)");
        let mut fault =
            show(show(Fault::new(check, cause, message), "before", before), "after", after);
        // A war that turns up the wrong cards looks like a fault of `higher-card` or `bottom`.
        if self.cards > 1 && ["higher-card", "bottom"].contains(&check) {
            fault = fault.or_charge("war");
        }
        for (label, cards) in [("missing", lost), ("extra", gained)] {
            if !cards.is_empty() {
                fault = fault.with_cards(label, names(&cards));
            }
        }
        Err(fault.into())
    }

    /// What is wrong, if `winner` should have taken the cards that the players `played`.
    fn wrong_transfer(
        &self,
        before: &Stacks,
        after: &Stacks,
        played: [usize; 2],
        winner: usize,
    ) -> Option<BrokenRule> {
        let kept = |player: usize| &before[player][played[player]..];
        // Cards are conserved, so what the loser holds settles what the winner holds.
        let holds_kept = |player: usize| {
            after[player].len() == kept(player).len()
                && kept(player).iter().all(|card| after[player].contains(card))
        };
        let up = |player: usize| before[player][played[player] - 1];
        let won = format!("{}'s {} beats {}", PLAYERS[winner], up(winner), up(1 - winner));
        let table = played[0] + played[1];
        if holds_kept(1 - winner) {
            let in_order = (0..2).all(|player| after[player].starts_with(kept(player)));
            (!in_order).then(|| {
                let message = format!(
                    "{won}, so the {table} cards on the table go under the winner's stack, \
                     and all the other cards keep their order"
                );
                ("bottom", "The won cards are not put at the bottom", message)
            })
        } else if holds_kept(winner) {
            let message = format!("{won}, but {} took the cards", PLAYERS[1 - winner]);
            Some(("higher-card", "The lower card wins", message))
        } else if self.cards == 1 {
            let message = format!("{won}, so exactly these two cards should go to the winner");
            Some(("higher-card", "The wrong cards change hands", message))
        } else {
            let message = format!(
                "the top cards tie, so each player puts one card down and turns one up, until \
                 the ranks differ; then {won}, and should take all {table} cards in this round"
            );
            Some(("war", "A war is fought wrongly", message))
        }
    }

    /// What is wrong with a war in which player `short` ran out of cards. Both usual rules are
    /// accepted: that player loses, or turns their last card up.
    fn wrong_short_war(&self, before: &Stacks, after: &Stacks, short: usize) -> Option<BrokenRule> {
        if after[short].is_empty() {
            return None;
        }
        let mut nearest = None;
        // The other player may put a card down first, or turn one up at once.
        for theirs in [self.cards + 2, self.cards + 1] {
            let mut played = [theirs; 2];
            played[short] = self.cards + 1;
            let Some(last) = before[short].get(self.cards) else { break };
            let winner = match last.rank.cmp(&before[1 - short][theirs - 1].rank) {
                std::cmp::Ordering::Greater => short,
                _ => 1 - short,
            };
            let broken = self.wrong_transfer(before, after, played, winner)?;
            nearest = nearest.or((broken.0 == "bottom").then_some(broken));
        }
        nearest.or_else(|| {
            let message = format!(
                "{} has too few cards for the war, and should either lose all of them to the \
                 other player, or turn the last one up",
                PLAYERS[short]
            );
            Some(("war", "A short war ends wrongly", message))
        })
    }
}
