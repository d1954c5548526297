//! Turns a program's addresses, such as those that the pins print at a crash, into source lines.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use crate::judge::memory::Place;
use crate::runner::build::BUILD_LIMITS;
use crate::runner::sandbox::{Command, Confinement, Policy, Sandbox};

const FRAMES: &str = "\nlabcheck-frames: ";
const MAX_FRAMES: usize = 24;

pub struct Lines {
    program: PathBuf,
    confinement: Confinement,
    known: RefCell<HashMap<Vec<u64>, Vec<Place>>>,
}

impl Lines {
    pub fn new(program: PathBuf, confinement: Confinement) -> Lines {
        Lines { program, confinement, known: RefCell::default() }
    }

    /// Leaves a line such as `  at main.c:12` for each frame.
    pub fn replace_frames(&self, errors: &mut String) {
        if let Some(at) = errors.rfind(FRAMES) {
            let frames = errors.split_off(at);
            let address = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
            let addresses: Vec<u64> = frames.split_whitespace().filter_map(address).collect();
            let places = self.of(&addresses).into_iter();
            errors.extend(places.map(|(file, line)| format!("  at {file}:{line}\n")));
        }
    }

    /// The source lines of the addresses that are in the program. There are none without addr2line.
    pub fn of(&self, addresses: &[u64]) -> Vec<Place> {
        // The program is linked at a fixed low address, and libraries are loaded above 4 GB.
        let in_program = addresses.iter().copied().filter(|address| *address < 1 << 32);
        let mut known = self.known.borrow_mut();
        let places = known.entry(in_program.take(MAX_FRAMES).collect());
        places.or_insert_with_key(|addresses| self.look_up(addresses).unwrap_or_default()).clone()
    }

    fn look_up(&self, addresses: &[u64]) -> Option<Vec<Place>> {
        addresses.first()?;
        let command = Command::new(which::which("addr2line").ok()?).args(["-s", "-e"]);
        let addresses = addresses.iter().map(|address| format!("{address:#x}"));
        let readable = vec![self.program.clone()];
        let policy = Policy { readable, limits: BUILD_LIMITS, ..Policy::default() };
        let sandbox = Sandbox::new(self.confinement, policy).ok()?;
        let printed = sandbox.run(command.path(&self.program).args(addresses)).ok()?.screen();
        let place = |line: &str| {
            let (file, line) = line.split(" (discriminator").next()?.rsplit_once(':')?;
            Some((file.to_string(), line.parse().ok().filter(|line| *line > 0)?))
        };
        Some(printed.lines().filter_map(place).collect())
    }
}
