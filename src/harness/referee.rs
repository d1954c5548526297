//! The referees that can be had with nothing but what Cargo has built, and perhaps Python.

use std::path::{Path, PathBuf};

use super::Checker;
use crate::error::{Doing, Error, Result};
use crate::exercises;
use crate::judge::Referee;
use crate::judge::protocol::Caller;
use crate::lab::Exercise;
use crate::runner::{self, REFEREE_LIMITS, RefereeProcess};

impl Checker {
    /// The program that an exercise's referee program runs as, and the script to give it.
    pub(super) fn referee_command(&self, exercise: &Exercise) -> Option<(&Path, Option<PathBuf>)> {
        if let Some(built) = self.referees.get(&exercise.name) {
            return Some((built, None));
        }
        let name = exercise.spec.referee.as_ref()?.program.as_ref()?;
        let script = exercise.folder.path()?.join(name);
        (name.ends_with(".py") && script.is_file()).then_some(())?;
        Some((runner::installed_python()?, Some(script)))
    }

    pub(super) fn referee(&self, exercise: &Exercise) -> Result<Option<Box<dyn Referee>>> {
        let Some(spec) = &exercise.spec.referee else { return Ok(None) };
        if let Some(name) = &spec.builtin {
            return exercises::referee(name, &spec.settings).map(Some).map_err(Error::Lab);
        }
        let Some((program, script)) = self.referee_command(exercise) else { return Ok(None) };
        let whole = |path: &Path| std::path::absolute(path).doing("find the referee");
        let mut command = runner::Command::new(whole(program)?);
        if let Some(script) = script {
            command = command.args(["-u", "-B", "-X", "utf8"]).path(&whole(&script)?);
        }
        let referee = runner::ready_made(command, Vec::new(), &self.lab, REFEREE_LIMITS)?;
        let process = RefereeProcess::new(Box::new(referee));
        Ok(Some(Box::new(Caller::new(process, spec.settings.clone()))))
    }
}
