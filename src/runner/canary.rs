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

/// Fails unless the tools that `source` needs can build something now, with the lab's flags too.
pub fn require_working_tools(
    machine: &Machine,
    source: &Source,
    exercise: &Exercise,
) -> Result<()> {
    let language = source.language;
    if language.profile().canary(source).is_empty() {
        return Ok(());
    }
    scratch::require_room(BUILD_MB)?;
    if scratch::max_file_bytes() < u64::from(BUILD_MB) << 20 {
        return Err(Error::Machine(format!("`ulimit -f` allows no file of {BUILD_MB} MB")));
    }
    let (known, mut bare) = (self::source(source, exercise)?, bare(exercise));
    if let Err(unbuilt) = machine.try_build(&known, &bare)? {
        return Err(Error::Machine(format!(
            "the tools for {language} cannot build even a correct program:\n{}",
            unbuilt.printed.trim()
        )));
    }
    bare.spec.program.flags = exercise.spec.program.flags.clone();
    if !bare.spec.program.flags_for(language).is_empty()
        && let Err(unbuilt) = machine.try_build(&known, &bare)?
    {
        return Err(Error::Lab(format!(
            "with `flags.{}`, not even a correct program builds here:\n{}",
            language.key(),
            unbuilt.printed.trim()
        )));
    }
    Ok(())
}

fn bare(exercise: &Exercise) -> Exercise {
    Exercise { spec: Spec::default(), contract: None, ..exercise.clone() }
}

/// A correct program that needs the same tools as `like`.
pub fn source(like: &Source, exercise: &Exercise) -> Result<Source> {
    let mut known = Submission::default();
    let files = like.language.profile().canary(like);
    files.iter().for_each(|(path, text)| known.add(path, &mut text.as_bytes(), false));
    Ok(submission::find(&known, &bare(exercise), &[]).map_err(Error::Internal)?.remove(0))
}
