//! War: each round is judged from the stacks that the student's own game held before it.
//!
//! A script is a list of steps. `cards 5C KH` gives each player one more card, below those that
//! they have; `deal` deals the cards given so far; `play` deals them and plays up to any short
//! war, and `play-short` through it. `top 5C`, `bottom KH` and `combine` try `combineStacks`.
//! A short war is one in which a player has too few cards to go on.

mod cards;
#[cfg(feature = "cli")]
pub mod reference;
mod round;
mod scripts;

use self::cards::{Card, Stacks, names};
use self::round::Battle;
use super::driver::Reply;
use crate::judge::{Dice, Fault, Referee, RefereeError, Run};

pub struct WarReferee;

/// A correct game need not end, so reaching this is no fault.
const MAX_ROUNDS: usize = 60;

impl Referee for WarReferee {
    fn script(
        &mut self,
        index: usize,
        dice: &mut Dice,
    ) -> Result<Option<Vec<String>>, RefereeError> {
        Ok(Some(scripts::generate(index, dice)))
    }

    fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError> {
        let mut table = Table { run, deals: 0, calls: Vec::new(), faultless: true };
        let mut given = Stacks::default();
        let mut following = table.construct();
        for line in table.run.script() {
            let words: Vec<&str> = line.split_whitespace().collect();
            match words[..] {
                _ if following.is_none() => break,
                ["cards", one, two] => {
                    given[0].push(one.parse()?);
                    given[1].push(two.parse()?);
                }
                ["top", card] => given[0].push(card.parse()?),
                ["bottom", card] => given[1].push(card.parse()?),
                ["combine"] => following = table.combine(std::mem::take(&mut given)),
                ["deal" | "play" | "play-short"] if given[0].len() == given[1].len() => {
                    following = table.game(std::mem::take(&mut given), words[0]);
                }
                _ => return Err(format!("`{line}` is not a step of a War script").into()),
            }
        }
        Ok(())
    }
}

/// Each method gives `None` once the game can no longer be followed.
struct Table<'a, 'b> {
    run: &'a mut Run<'b>,
    deals: usize,
    /// What has been done so far, in the handout's terms.
    calls: Vec<String>,
    faultless: bool,
}

impl Table<'_, '_> {
    fn fault(&mut self, fault: Fault) {
        self.faultless = false;
        self.run.fault(fault.with_input(self.calls.join("\n")));
    }

    /// Sends a request, and reads the reply as a word and two stacks.
    fn ask(&mut self, request: &str, call: &str, check: &str) -> Option<(String, Stacks)> {
        self.run.send(request);
        let reply = Reply::read(self.run);
        if let Reply::Value(value) = &reply
            && let Some(answer) = cards::parse_reply(value)
        {
            return Some(answer);
        }
        let fault = match reply {
            Reply::Value(value) if value.contains("null") => Some(Fault::new(
                check,
                format!("A stack or a card is null after {call}"),
                format!("after {call}, a stack or one of its cards is null"),
            )),
            Reply::Value(_) => reply.fault(self.run, check, call, "leave two stacks of cards"),
            _ => reply.fault(self.run, "ends", call, "return normally"),
        };
        self.fault(fault?);
        None
    }

    fn construct(&mut self) -> Option<()> {
        self.calls.push("new GameOfWar()".into());
        self.run.send("new");
        match Reply::read(self.run) {
            Reply::Value(value) if value.replace(' ', "") == "ok||" => self.run.pass("start"),
            // The deal may still set things right, so the game goes on.
            Reply::Value(value) => {
                let state = if value.contains("null") { "null" } else { "not empty" };
                let message = format!(
                    "before any deal, a player's stack is {state}; \
                     the constructor should make two empty stacks"
                );
                self.fault(Fault::new(
                    "start",
                    format!("A stack is {state} at the start"),
                    message,
                ));
                self.faultless = true;
            }
            reply => {
                let fault = reply.fault(self.run, "start", "the constructor", "make two stacks");
                self.fault(fault?);
                return None;
            }
        }
        Some(())
    }

    fn combine(&mut self, [top, bottom]: Stacks) -> Option<()> {
        let (above, below) = (names(&top).join(" "), names(&bottom).join(" "));
        self.calls
            .push(format!("combineStacks([{above}], [{below}]), each with its top card first"));
        let (_, [combined, _]) =
            self.ask(&format!("combine {above} | {below}"), "combineStacks()", "combine")?;
        let expected = [top, bottom].concat();
        if combined == expected {
            self.run.pass("combine");
        } else {
            let message = "combineStacks() should give the cards of `top`, in their order, \
                           above the cards of `bottom`, in theirs";
            let fault = Fault::new("combine", "combineStacks() gives the wrong stack", message);
            self.fault(
                fault.with_cards("expected", names(&expected)).with_cards("got", names(&combined)),
            );
        }
        Some(())
    }

    fn game(&mut self, wanted: Stacks, step: &str) -> Option<()> {
        if wanted[0].is_empty() {
            return Some(());
        }
        let mut stacks = self.deal(&wanted)?;
        let calls = self.calls.len();
        for number in 1..=MAX_ROUNDS {
            let Some(battle) = Battle::of(&stacks).filter(|_| step != "deal") else { break };
            // An earlier fault would be charged again to the short war.
            if battle.winner.is_none() && (step != "play-short" || !self.faultless) {
                break;
            }
            battle.situations().for_each(|name| self.run.situation(name));
            self.calls.truncate(calls);
            self.calls.push(format!("playARound(), {}", crate::text::count(number as u64, "time")));
            let (returned, after) = self.ask("round", "playARound()", "conserved")?;
            match battle.judge(&stacks, &after, &returned) {
                Ok(kept) => kept.iter().for_each(|check| self.run.pass(check)),
                Err(fault) => {
                    if battle.has_right_loser(&stacks, &after) {
                        self.run.pass("war");
                    }
                    let lost_track = fault.check == "conserved";
                    self.fault(*fault);
                    (!lost_track).then_some(())?;
                }
            }
            // What follows a short war depends on a rule that the handout leaves open.
            battle.winner?;
            stacks = after;
        }
        Some(())
    }

    fn deal(&mut self, wanted: &Stacks) -> Option<Stacks> {
        self.deals += 1;
        if self.deals > 1 {
            self.faultless.then_some(())?;
            self.run.situation("second-deal");
        }
        // The last card dealt is played first.
        let pairs = wanted[0].iter().zip(&wanted[1]).rev();
        let deck =
            names(&pairs.flat_map(|(&one, &two)| [one, two]).collect::<Vec<Card>>()).join(" ");
        self.calls.push(format!("initializeGame() with the deck {deck}"));
        let (_, dealt) = self.ask(&format!("deal {deck}"), "initializeGame()", "deal")?;
        if dealt == *wanted {
            self.run.pass("deal");
            return Some(dealt);
        }
        let (cause, message) = if self.deals > 1 {
            ("A second deal keeps old cards", "initializeGame() must start from two empty stacks")
        } else {
            (
                "The cards are dealt wrongly",
                "initializeGame() should deal one card at a time, to player one first, \
                 without shuffling, so that the last card dealt is on top",
            )
        };
        let fault = cards::show(Fault::new("deal", cause, message), "expected", wanted);
        self.fault(cards::show(fault, "got", &dealt));
        // Rounds can be judged from any stacks, so a wrong deal costs only this check.
        (self.deals == 1 && cards::missing(&dealt, wanted).is_empty()).then_some(dealt)
    }
}
