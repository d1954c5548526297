//! Works out which draw was made, from the hands that are shown and from what the text claims.

use super::{Draw, Follower, Hands, after_draw, player, with_hands};
use crate::exercises::papaz::cards::{self, Hand};
use crate::exercises::papaz::read::{Claim, Event, Show};
use crate::judge::Fault;

enum Step {
    /// No card moved, though pairs may have gone.
    NoDraw,
    Draw(Draw),
}

impl Claim {
    pub(super) fn allows(&self, draw: Draw) -> bool {
        self.taker.is_none_or(|taker| taker == draw.taker)
            && self.giver.is_none_or(|giver| giver != draw.taker)
            && (self.cards.is_empty() || self.cards.contains(&draw.card))
    }

    /// The draw, if the claim names the taker and exactly one card.
    fn as_draw(&self) -> Option<Draw> {
        let [card] = self.cards[..] else { return None };
        Some(Draw { card, taker: self.taker? })
    }
}

impl Follower<'_, '_> {
    /// Who the text, or else the order of turns, says is drawing.
    fn likely_taker(&self) -> usize {
        let named =
            |(_, claim): &(usize, Claim)| claim.taker.or(claim.giver.map(|giver| 1 - giver));
        self.claims.iter().rev().find_map(named).or(self.turn).unwrap_or(0)
    }

    /// The draw that turns `base` into the hands shown. Once a drawn pair is gone, the hands no
    /// longer tell who drew, so the likely taker is tried first.
    fn infer_draw(&self, base: &Hands, shown: &[Option<Hand>; 2]) -> Option<Draw> {
        let likely = self.likely_taker();
        [likely, 1 - likely].into_iter().find_map(|taker| {
            base[1 - taker].cards().map(|card| Draw { card, taker }).find(|&draw| {
                let moved = after_draw(base, draw);
                (0..2).all(|index| shown[index].is_none_or(|hand| hand.follows(&moved[index])))
            })
        })
    }

    /// Whether what looks like a draw is really the two hands changing owners.
    ///
    /// Without their pairs the hands differ only by the odd King, so swapping `58K` and `58` looks
    /// like a draw of the King. It is taken for a swap if it happens in the step that removes
    /// pairs, the text names no such draw, and either the text names other draws or the game is
    /// already over.
    fn is_swap(&self, draw: Draw, show: &Show, next: Option<&Event>) -> bool {
        let [one, two] = self.without_pairs();
        let shown = show.hands.each_ref().map(|cards| cards.as_deref().map(Hand::of));
        let is_named = !self.claims.is_empty()
            || matches!(next, Some(Event::Claim(claim)) if claim.allows(draw));
        show.certain
            && shown == [Some(two), Some(one)]
            && self.hands != [one, two]
            && !is_named
            && (self.names_draws || self.is_over())
    }

    /// Works out what happened between the hands last shown and these.
    pub(super) fn show(&mut self, line: usize, show: Show, next: Option<&Event>) {
        let shown = show.hands.each_ref().map(|cards| cards.as_deref().map(Hand::of));
        let no_card_moved =
            (0..2).all(|at| shown[at].is_none_or(|hand| hand.follows(&self.hands[at])));
        let step = match no_card_moved {
            true => Some(Step::NoDraw),
            false => self.infer_draw(&self.without_pairs(), &shown).map(Step::Draw),
        };
        let before = self.hands;
        match step {
            Some(Step::NoDraw) => {}
            // A lone King with no label could be read as moving to the empty hand.
            Some(Step::Draw(_)) if !show.certain && self.is_over() => return,
            Some(Step::Draw(draw)) if self.is_swap(draw, &show, next) => {
                self.wrong_hands(line, &shown)
            }
            Some(Step::Draw(draw)) => self.draw(line, draw),
            None if show.certain => self.wrong_hands(line, &shown),
            None => return,
        }
        for (index, cards) in show.hands.into_iter().enumerate() {
            if let Some(cards) = cards {
                (self.hands[index], self.orders[index]) = (Hand::of(&cards), cards);
            }
        }
        let has_pairs = self.hands != self.without_pairs();
        let again = self.hands == before && show.certain && shown.iter().all(Option::is_some);
        self.pairs_left_at = (has_pairs && again).then_some(line);
        if no_card_moved && !has_pairs && self.hands != before {
            self.keep("pairs");
        }
    }

    /// Charges hands that no legal step gives, to the rule that was most likely broken.
    fn wrong_hands(&mut self, line: usize, shown: &[Option<Hand>; 2]) {
        let now = std::array::from_fn(|index| shown[index].unwrap_or(self.hands[index]));
        let has_pairs = self.hands != self.without_pairs();
        let announced = self.claims.iter().any(|(_, claim)| !claim.cards.is_empty());
        let is_swap = [self.hands, self.without_pairs()].contains(&[now[1], now[0]]);
        let (check, cause, message) = if is_swap {
            ("draws", "The hands change owners", "each player now has the other's hand")
        } else if has_pairs && self.infer_draw(&self.hands, shown).is_some() {
            ("pairs", "Pairs are left in a hand", "a card was drawn while a hand still held a pair")
        } else if has_pairs && !announced {
            let message =
                "these are not the hands without their pairs; of three of a kind, one stays";
            ("pairs", "Pairs are removed wrongly", message)
        } else if announced
            || self.last_draw.is_none()
            || now.iter().map(Hand::len).sum::<usize>() >= self.hands.iter().map(Hand::len).sum()
        {
            let message =
                "a draw should move one card from one hand to the other, and change no other";
            ("draws", "A draw changes the hands wrongly", message)
        } else {
            ("pairs", "Pairs are removed wrongly", "cards that were not a pair have left the hands")
        };
        let fault =
            with_hands(Fault::new(check, cause, message).at_line(line), "before", &self.hands);
        self.charge(check, with_hands(fault, "after", &now));
        self.astray = true;
        if !self.claims.is_empty() {
            let taker = self.likely_taker();
            self.take_turn(line, taker);
            self.claims.clear();
        } else if check == "draws" {
            // Nothing says who drew, if anyone did.
            self.turn = None;
        }
    }

    pub(super) fn claim(&mut self, line: usize, claim: Claim) {
        // Some programs show the hands first and name the draw afterwards.
        if let Some((last, named @ false)) = &mut self.last_draw
            && self.claims.is_empty()
            && claim.allows(*last)
        {
            *named = !claim.cards.is_empty();
            return;
        }
        let taker = claim.as_draw().map(|draw| draw.taker);
        if taker.is_some() && self.named_draw().is_some_and(|(_, draw)| Some(draw.taker) != taker) {
            self.play_named_draw();
        }
        self.claims.push((line, claim));
    }

    fn named_draw(&self) -> Option<(usize, Draw)> {
        self.claims.iter().rev().find_map(|(line, claim)| Some((*line, claim.as_draw()?)))
    }

    /// Plays a draw that the text named in full but no hands showed.
    pub(super) fn play_named_draw(&mut self) {
        let Some((line, draw)) = self.named_draw() else { return };
        if self.without_pairs()[1 - draw.taker].has(draw.card) {
            self.draw(line, draw);
        } else {
            let (giver, card) = (player(1 - draw.taker), cards::name(draw.card));
            let message = format!("{giver} has no {card} to be drawn");
            self.fault("draws", line, "The drawn card is not in the hand", message);
            self.astray = true;
            self.claims.clear();
        }
    }
}
