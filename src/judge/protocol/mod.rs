//! The line protocol between labcheck and a referee program. `docs/referees.md` defines it.
//!
//! It is plain lines and not JSON, because Java and C have no JSON in their libraries.

mod caller;
mod helpers;
mod server;

pub use caller::{Caller, Wire};
pub use helpers::Helper;
pub use server::serve;

/// A referee's first line. It may be followed by ` scripts`.
const GREETING: &str = "referee 1";

/// The state of the student's program, as the first word of a reply.
const RUNNING: &str = "running";
const ENDED: &str = "ended";
const CRASHED: &str = "crashed";
const STOPPED: &str = "stopped";

/// The first word, and all that follows one space.
fn split(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap_or((line, ""))
}

#[cfg(test)]
mod tests;
