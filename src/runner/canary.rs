//! Tells a program that does not compile from a compiler that does not work.
//!
//! What a compiler prints cannot say which, since it quotes the student's text. So it is given a
//! program that is known to be right.

use super::machine::Machine;
use super::scratch;
use crate::error::{Error, Result};
use crate::lab::{Exercise, Spec};
use crate::submission::{self, Source, Submission};

/// More than the build of a first-year program writes.
const BUILD_MB: u32 = 32;

/// Fails unless the tools that `source` needs can build something now.
pub fn require_working_tools(
    machine: &Machine,
    source: &Source,
    exercise: &Exercise,
) -> Result<()> {
    let files = source.language.profile().canary(source);
    if files.is_empty() {
        return Ok(());
    }
    scratch::require_room(BUILD_MB)?;
    if scratch::largest_file() < u64::from(BUILD_MB) << 20 {
        return Err(Error::Machine(format!("`ulimit -f` allows no file of {BUILD_MB} MB")));
    }
    let exercise = Exercise { spec: Spec::default(), ..exercise.clone() };
    let mut known = Submission::default();
    files.iter().for_each(|(path, text)| known.add(path, &mut text.as_bytes(), false));
    let known = submission::find(&known, &exercise, &[]).map_err(Error::Internal)?;
    machine.try_build(&known[0], &exercise)?.map(drop).map_err(|unbuilt| {
        let (language, printed) = (source.language, unbuilt.printed.trim());
        Error::Machine(format!(
            "the tools for {language} cannot build even a correct program:\n{printed}"
        ))
    })
}
