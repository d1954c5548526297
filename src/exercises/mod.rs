//! The built-in exercises' referees and references. A lab picks them by name. The references are
//! left out of a student's build.
//!
//! The referees see and judge a run through the public [`Run`](crate::Run), as any author's does,
//! with one exception: Papaz Kaçtı also calls the private `Run::ended_between_choices`. What they
//! make of the output is their own code and is not exported: `driver` parses the replies that
//! `docs/drivers.md` defines, and `papaz` has a tolerant reader for that one game.

mod driver;
#[cfg(feature = "cli")]
mod falling_stars;
mod papaz;
#[cfg(feature = "cli")]
mod reference;
mod stack;
mod war;

#[cfg(feature = "cli")]
pub use reference::{REFERENCES, reference};

use crate::judge::Referee;
use crate::text;

const REFEREES: [&str; 3] = ["papaz-kacti", "stack", "war"];

/// The error is the lab author's: an unknown name, or settings that the referee cannot use.
pub fn referee(name: &str, settings: &toml::Table) -> Result<Box<dyn Referee>, String> {
    match name {
        "papaz-kacti" => {
            let words = settings.clone().try_into().map_err(|error| error.message().to_string())?;
            Ok(Box::new(papaz::PapazReferee::new(words)))
        }
        "stack" | "war" if !settings.is_empty() => Err(format!("`{name}` has no settings")),
        "stack" => Ok(Box::new(stack::StackReferee)),
        "war" => Ok(Box::new(war::WarReferee)),
        _ => Err(format!("no built-in referee is `{name}`{}", text::did_you_mean(name, REFEREES))),
    }
}

#[cfg(all(test, feature = "cli"))]
mod testing;
#[cfg(all(test, feature = "cli"))]
pub use papaz::reference::play as play_papaz;
