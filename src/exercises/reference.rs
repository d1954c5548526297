//! Runs a built-in reference as if it were a program, without starting a process.

use super::{falling_stars, papaz, stack, war};
use crate::error::Result;
use crate::judge::exchange::{Event, Launch, Program, Remains, Session};
use crate::judge::transcript::Ending;

pub const REFERENCES: [&str; 4] = ["falling-stars", "papaz-kacti", "stack", "war"];

/// A program that answers each line of input.
pub(super) trait Console {
    /// Prints what comes before any input. Both methods say whether they want another line.
    fn open(&mut self, _out: &mut String) -> bool {
        true
    }

    fn answer(&mut self, _line: &str, _out: &mut String) -> bool {
        false
    }
}

pub fn reference(name: &str) -> Option<Box<dyn Program>> {
    Some(Box::new(Reference(match name {
        "falling-stars" => |_| Box::new(falling_stars::FallingStars),
        "papaz-kacti" => |seed| Box::new(papaz::reference::Game { seed }),
        "stack" => |_| Box::<stack::reference::Driver>::default(),
        "war" => |seed| Box::new(war::reference::Driver::new(seed)),
        _ => return None,
    })))
}

struct Reference(fn(u64) -> Box<dyn Console>);

impl Program for Reference {
    fn start(&mut self, launch: &Launch) -> Result<Box<dyn Session + '_>> {
        let (mut console, mut printed) = ((self.0)(launch.trial.seed), String::new());
        let reading = console.open(&mut printed);
        Ok(Box::new(Running { console, printed, reading }))
    }
}

struct Running {
    console: Box<dyn Console>,
    printed: String,
    reading: bool,
}

impl Session for Running {
    fn next(&mut self, output: &mut Vec<u8>, _: bool) -> Result<Event> {
        output.extend(std::mem::take(&mut self.printed).bytes());
        Ok(if self.reading { Event::Waiting } else { Event::Ended(Ending::Normal) })
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        for line in crate::text::decode(bytes).lines() {
            self.reading = self.reading && self.console.answer(line, &mut self.printed);
        }
        Ok(())
    }

    fn close_input(&mut self) -> Result<()> {
        self.reading = false;
        Ok(())
    }

    fn remains(&mut self) -> Result<Remains> {
        Ok(Remains::default())
    }
}
