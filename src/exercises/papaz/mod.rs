//! Papaz Kaçtı, an Old Maid for two. Output is first read into events, loosely and by the lab's
//! words; the rules are then applied to the events.

mod cards;
mod follow;
mod mentions;
mod read;
#[cfg(feature = "cli")]
pub mod reference;
mod tokens;

pub use tokens::Words;

use self::tokens::Vocabulary;
use crate::judge::{Referee, RefereeError, Run};

pub struct PapazReferee(Vocabulary);

impl PapazReferee {
    pub fn new(words: Words) -> PapazReferee {
        PapazReferee(Vocabulary::new(words))
    }
}

impl Referee for PapazReferee {
    fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError> {
        let game = read::read(&run.finish(), &self.0);
        follow::follow(game, run);
        Ok(())
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests;
