//! Turns the addresses that the pins print at a crash into source lines.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use crate::runner::build::BUILD_LIMITS;
use crate::runner::sandbox::{Command, Confinement, Policy, Sandbox};

const FRAMES: &str = "\nlabcheck-frames: ";

pub struct Lines {
    program: PathBuf,
    confinement: Confinement,
    known: RefCell<HashMap<Vec<String>, String>>,
}

impl Lines {
    pub fn new(program: PathBuf, confinement: Confinement) -> Lines {
        Lines { program, confinement, known: RefCell::default() }
    }

    pub fn replace_frames(&self, errors: &mut String) {
        if let Some(at) = errors.rfind(FRAMES) {
            let places = self.of(&errors.split_off(at)[FRAMES.len()..]);
            errors.push_str(&places);
        }
    }

    /// A line such as `  at main.c:12` for each frame, or nothing without addr2line.
    fn of(&self, frames: &str) -> String {
        // Libraries are loaded high up, and somewhere else each time.
        let in_program = |frame: &&str| frame.starts_with("0x") && frame.len() <= 10;
        let frames =
            frames.split_whitespace().filter(in_program).take(16).map(String::from).collect();
        let mut known = self.known.borrow_mut();
        known
            .entry(frames)
            .or_insert_with_key(|frames| self.look_up(frames).unwrap_or_default())
            .clone()
    }

    fn look_up(&self, frames: &[String]) -> Option<String> {
        let command = Command::new(which::which("addr2line").ok()?).args(["-s", "-e"]);
        let policy = Policy {
            readable: vec![self.program.clone()],
            limits: BUILD_LIMITS,
            ..Policy::default()
        };
        let run = Sandbox::new(self.confinement, policy)
            .ok()?
            .run(command.path(&self.program).args(frames))
            .ok()?;
        let places = run.screen();
        let places = places.lines().filter(|place| !place.contains('?'));
        Some(
            places
                .map(|place| format!("  at {}\n", place.split(" (").next().unwrap_or(place)))
                .collect(),
        )
    }
}
