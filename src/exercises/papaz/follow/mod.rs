//! Follows a game's events through the rules.
//!
//! Each step is judged from the hands that the program itself showed before it, so one fault does
//! not spoil the checks on other rules. `infer` works out what each step was, and this file holds
//! the rules of the deal, of a draw and of the ending.

mod infer;

use super::cards::{self, Card, Hand, KING};
use super::read::{Claim, Event, Game, Show};
use crate::judge::{Fault, Run};

/// A fair game this long is rarer than one in 10^15: every second draw has an even chance, at
/// worst, of removing one of at most 12 pairs.
const ENDLESS_DRAWS: usize = 250;

/// Advice for a program that goes on to draw when the deal has already decided the game.
const LOOK_FIRST: &str = "A loop that tests at its end, as do-while does, always runs once: look for an empty hand before the first draw";

type Hands = [Hand; 2];

#[derive(Clone, Copy)]
struct Draw {
    card: Card,
    taker: usize,
}

struct Follower<'a, 'b> {
    run: &'a mut Run<'b>,
    /// The output describes at least one draw in words, besides showing hands.
    names_draws: bool,
    hands: Hands,
    /// Each hand in the order last shown.
    orders: [Vec<Card>; 2],
    dealt: Hands,
    /// Who should draw next. `None` after a fault that leaves it open, such as two equal hands.
    turn: Option<usize>,
    draws: usize,
    /// The last draw, and whether the text has named its card yet.
    last_draw: Option<(Draw, bool)>,
    /// What the text has said of the next draw, with line numbers.
    claims: Vec<(usize, Claim)>,
    /// The line that showed the same hands a second time with their pairs still in them.
    pairs_left_at: Option<usize>,
    /// The line that names the winner, and the player.
    winner: Option<(usize, usize)>,
    /// The checks whose rules some step kept. Each passes unless it is in `broken` too.
    kept: Vec<&'static str>,
    broken: Vec<&'static str>,
    /// The hands are no longer those of a legal game, so later faults may only be its effects.
    astray: bool,
}

pub fn follow(game: Game, run: &mut Run) {
    let names_draws = game.events.iter().any(|(_, event)| matches!(event, Event::Claim(_)));
    let mut events = game.events.into_iter().peekable();
    let Some((line, Event::Show(Show { hands: [Some(one), Some(two)], .. }))) = events.next()
    else {
        if !run.cut_off() {
            let message = "the dealt hands could not be found. labcheck looked for two lines \
                           such as `Player-1 hand: 25689T` and `Player-2 hand: 25689TK`";
            run.fault(Fault::new("deal", "The output cannot be followed", message));
            run.unreadable();
        }
        return;
    };
    let all = Hand::of(&[&one[..], &two].concat());
    let deck = Hand::of(&cards::deck());
    if deck.minus(&all).len() + all.minus(&deck).len() > deck.len() / 2 {
        let message = format!(
            "these hands hold {} and {} cards, and are nothing like the 51-card deck, so the game cannot be followed",
            one.len(),
            two.len()
        );
        run.fault(Fault::new("deal", "The dealt hands are not the deck", message).at_line(line));
        return run.unreadable();
    }
    let mut follower = Follower {
        run,
        names_draws,
        hands: [Hand::of(&one), Hand::of(&two)],
        dealt: [Hand::of(&one), Hand::of(&two)],
        turn: (one.len() != two.len()).then_some(usize::from(two.len() < one.len())),
        orders: [one, two],
        draws: 0,
        last_draw: None,
        claims: Vec::new(),
        pairs_left_at: None,
        winner: None,
        kept: Vec::new(),
        broken: Vec::new(),
        astray: false,
    };
    follower.deal(line, game.deck);
    while let Some((line, event)) = events.next() {
        match event {
            Event::Show(show) => follower.show(line, show, events.peek().map(|(_, next)| next)),
            Event::Claim(claim) => follower.claim(line, claim),
            Event::Win(player) => follower.win(line, player),
        }
    }
    follower.end();
}

fn player(index: usize) -> &'static str {
    ["Player-1", "Player-2"][index]
}

fn with_hands(fault: Fault, when: &str, hands: &Hands) -> Fault {
    (0..2).fold(fault, |fault, index| {
        let cards = hands[index].cards().map(|card| cards::name(card).to_string());
        fault.with_cards(&format!("{when}, {}", player(index)), cards)
    })
}

/// The missing and extra cards, in words. `None` if these are exactly the 51-card deck.
fn difference_from_deck(cards: &Hand) -> Option<String> {
    let deck = Hand::of(&cards::deck());
    let sides = [("missing", deck.minus(cards)), ("too many", cards.minus(&deck))];
    let wrong = sides.iter().filter(|(_, cards)| cards.len() > 0);
    let wrong: Vec<String> = wrong.map(|(side, cards)| format!("{side}: {cards}")).collect();
    (!wrong.is_empty()).then(|| wrong.join("; "))
}

fn after_draw(hands: &Hands, Draw { card, taker }: Draw) -> Hands {
    let mut moved = *hands;
    moved[taker] = hands[taker].with(card);
    moved[1 - taker] = hands[1 - taker].without(card);
    moved
}

impl Follower<'_, '_> {
    fn keep(&mut self, check: &'static str) {
        if !self.kept.contains(&check) {
            self.kept.push(check);
        }
    }

    fn fault(&mut self, check: &'static str, line: usize, cause: &str, message: String) {
        self.charge(check, Fault::new(check, cause, message).at_line(line));
    }

    fn charge(&mut self, check: &'static str, fault: Fault) {
        self.broken.push(check);
        if !self.astray {
            self.run.fault(fault);
        }
    }

    fn without_pairs(&self) -> Hands {
        self.hands.map(Hand::without_pairs)
    }

    fn is_over(&self) -> bool {
        self.without_pairs().iter().any(|hand| hand.len() == 0)
    }

    fn deal(&mut self, line: usize, deck: Option<(usize, Vec<Card>)>) {
        let all = Hand::of(&self.orders.concat());
        let shown = deck.map(|(line, cards)| (line, Hand::of(&cards)));
        match shown.and_then(|(line, deck)| Some((line, difference_from_deck(&deck)?))) {
            Some((line, wrong)) => {
                let message = format!("this is not four of each card and three Kings ({wrong})");
                self.fault("deck", line, "The deck is not the 51 cards", message);
            }
            None if shown.is_some() || difference_from_deck(&all).is_none() => self.keep("deck"),
            None => {}
        }
        let [one, two] = self.dealt.map(|hand| hand.len());
        match difference_from_deck(&all) {
            // Dealing a wrong deck faithfully is not a second fault.
            Some(wrong) if shown.is_none_or(|(_, deck)| deck != all) => {
                let message = format!("the two hands together are not the deck ({wrong})");
                self.fault("deal", line, "The dealt hands are not the deck", message);
            }
            _ if one.abs_diff(two) > 1 => {
                let message =
                    format!("the players were dealt {one} and {two} cards, not 26 and 25");
                let fault = Fault::new("deal", "The hands are not of 26 and 25 cards", message);
                self.charge("deal", with_hands(fault.at_line(line), "as dealt", &self.hands));
            }
            _ => self.keep("deal"),
        }
        self.astray = difference_from_deck(&all).is_some();
        self.run.sample("varied-deals", self.hands[0].to_string());
        if self.broken.is_empty() && self.is_over() {
            self.run.situation("empty-start");
        }
    }

    fn take_turn(&mut self, line: usize, taker: usize) {
        let line = self.claims.last().map_or(line, |(line, _)| *line);
        let (name, other) = (player(taker), player(1 - taker));
        if self.turn.is_none_or(|turn| turn == taker) {
            self.turn.inspect(|_| self.keep("turns"));
        } else if self.draws == 0 {
            let fewer = self.dealt[1 - taker].len();
            let message = format!("{name} drew first, but {other} was dealt fewer cards ({fewer})");
            let fault = Fault::new("turns", "The wrong player draws first", message).at_line(line);
            self.charge("turns", with_hands(fault, "as dealt", &self.dealt));
        } else {
            let message = format!("{name} drew twice in a row; it was {other}'s turn");
            self.fault("turns", line, "A player draws twice in a row", message);
        }
        self.turn = Some(1 - taker);
        self.draws += 1;
    }

    fn draw(&mut self, line: usize, draw: Draw) {
        if let Some(line) = self.pairs_left_at.take() {
            let message = "a hand still holds a pair here".to_string();
            self.fault("pairs", line, "Pairs are left in a hand", message);
        }
        if self.is_over() {
            let mut message = "a card was drawn although a hand was already empty".to_string();
            message.extend((self.draws == 0).then(|| format!(". {LOOK_FIRST}")));
            self.fault("game-over", line, "The game goes on after a hand is empty", message);
            self.astray = true;
        }
        if let Some((line, _)) = self.winner.take() {
            let message = "a winner is named, but the game goes on".to_string();
            self.fault("winner", line, "A winner is named too early", message);
        }
        self.take_turn(line, draw.taker);
        let claims = std::mem::take(&mut self.claims);
        if let Some((line, _)) = claims.iter().find(|(_, claim)| !claim.allows(draw)) {
            let (taker, card, giver) =
                (player(draw.taker), cards::name(draw.card), player(1 - draw.taker));
            let message = format!(
                "this line disagrees with the hands, in which {taker} took {card} from {giver}"
            );
            self.fault("draws", *line, "The text names another card or player", message);
        }
        self.keep("draws");
        let moved = after_draw(&self.without_pairs(), draw);
        if self.broken.is_empty() {
            self.report_chances(draw);
        }
        self.last_draw = Some((draw, claims.iter().any(|(_, claim)| !claim.cards.is_empty())));
        self.hands = moved;
    }

    /// Tells the fairness test the drawn card's position in the hand, and whether it was the King.
    fn report_chances(&mut self, draw: Draw) {
        let hand = self.without_pairs()[1 - draw.taker];
        let (size, order) = (hand.len(), &self.orders[1 - draw.taker]);
        let mut events = Vec::with_capacity(6);
        if size >= 2 && Hand::of(order) == hand {
            events.extend([("first", order[0]), ("last", order[size - 1])]);
            if size >= 3 {
                let is_outer = [order[0], order[size - 1]].contains(&draw.card);
                self.run.chance("outer", is_outer, 2.0 / size as f64);
            }
            events.extend((size >= 3).then(|| ("second", order[1])));
            events.extend((size >= 5).then(|| ("middle", order[size / 2])));
        }
        if size >= 2 && hand.has(KING) {
            events.push(("king", KING));
            // A hand that is printed sorted hides where a card really is. A bias towards the card
            // added last still shows, as the King that has just arrived being drawn straight back.
            events.extend(
                self.last_draw.filter(|(last, _)| last.card == KING).map(|_| ("new-king", KING)),
            );
        }
        for (event, card) in events {
            self.run.chance(event, draw.card == card, 1.0 / size as f64);
        }
    }

    fn win(&mut self, line: usize, winner: usize) {
        self.play_named_draw();
        if self.winner.is_some_and(|(_, named)| named != winner) {
            let message = "both players are named as the winner".to_string();
            self.fault("winner", line, "Both players are named as the winner", message);
        }
        self.winner = Some((line, winner));
    }

    fn end(mut self) {
        let hands = self.without_pairs();
        if self.is_over() && self.draws == 0 && self.winner.is_none() {
            self.run.advise_on_ending(LOOK_FIRST);
        }
        if self.is_over() || self.turn.is_some_and(|taker| hands[1 - taker].len() < 2) {
            self.run.ended_between_choices();
        }
        if self.astray && self.draws == 0 && !self.kept.contains(&"pairs") {
            // No step of a game was seen, so how it ends shows nothing.
            self.broken.extend(["game-over", "winner"]);
        }
        if self.run.hit_limit() && self.draws >= ENDLESS_DRAWS {
            // After an illegal move, endless play is that move's effect.
            self.run.explain_ending();
            if self.broken.is_empty() {
                let message = format!(
                    "every move is legal, but the game was still going after {ENDLESS_DRAWS} draws. \
                     A fair game takes about 10, so the card that is drawn is not picked at random"
                );
                self.run.fault(Fault::new("fair-draws", "The game never ends", message));
            }
        } else if self.is_over() {
            self.keep("game-over");
            match self.winner {
                Some((_, winner)) if hands[winner].len() == 0 => self.keep("winner"),
                Some((line, winner)) => {
                    let (named, other) = (player(winner), player(1 - winner));
                    let message =
                        format!("{named} is named, but {other} has the empty hand and wins");
                    let cause = "The wrong player is named as the winner";
                    let fault = Fault::new("winner", cause, message).at_line(line);
                    self.charge("winner", with_hands(fault, "at the end", &hands));
                }
                None if self.run.cut_off() => {}
                None => {
                    let message =
                        "no winner is named. labcheck looked for a line such as `Player-1 Wins!`";
                    self.charge("winner", Fault::new("winner", "No winner is named", message));
                }
            }
        } else if !self.run.cut_off() {
            let draws = crate::text::count(self.draws as u64, "draw");
            let message =
                format!("the game ended after {draws}, while both players still had cards");
            let mut fault = Fault::new("game-over", "The game ends too early", message);
            fault.line = self.winner.map(|(line, _)| line);
            self.charge("game-over", with_hands(fault, "at the end", &self.hands));
        }
        if self.kept.contains(&"draws") {
            // A program that shows the hands once per round never shows pairs being removed. Its
            // draws could be followed only because it does remove them.
            self.keep("pairs");
        }
        for check in self.kept.iter().filter(|check| !self.broken.contains(check)) {
            self.run.pass(check);
        }
    }
}
