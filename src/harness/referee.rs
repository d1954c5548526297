//! The referees that a `Checker` can use: built in, already built by Cargo, or a Python script.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Checker;
use crate::error::{Doing, Error, Result};
use crate::exercises;
use crate::judge::Referee;
use crate::judge::protocol::{Caller, Helper};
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
        let mut helper_folder = None;
        if let Some(script) = script {
            let folder = helper_folder.insert(folder_with_helper(&script)?);
            // Python looks beside the script first, so a lab's own helper wins.
            command = command.env("PYTHONPATH", folder.path().to_string_lossy());
            command = command.args(["-u", "-B", "-X", "utf8"]).path(&whole(&script)?);
        }
        let mut referee = runner::stage_prebuilt(command, Vec::new(), &self.lab, REFEREE_LIMITS)?;
        referee.stage.built_in = helper_folder;
        let process = RefereeProcess::new(Box::new(referee));
        Ok(Some(Box::new(Caller::new(process, spec.settings.clone()))))
    }
}

/// A temporary folder with the protocol helper that the script imports. The helper cannot go in the
/// lab's folder, which is part of the student's repository.
fn folder_with_helper(script: &Path) -> Result<TempDir> {
    let folder = tempfile::tempdir().doing("make a folder for the referee's helper")?;
    if let Some(helper) = Helper::of(&script.to_string_lossy()) {
        fs::write(folder.path().join(helper.file), helper.text)
            .doing("write the referee's helper")?;
    }
    Ok(folder)
}
