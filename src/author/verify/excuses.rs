//! Mutants that an author has found to be correct programs.
//!
//! They quote the solution, so they are kept out of `lab.toml`, which students get.

use serde::Deserialize;

use crate::author::mutants::Mutant;
use crate::error::{Error, Result};
use crate::lab::Exercise;
use crate::text;

pub const FILE: &str = "equivalent.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Excuses {
    #[serde(default)]
    mutant: Vec<Excuse>,
}

/// Names a line by its text, since its number changes when the solution is edited.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Excuse {
    pub from: String,
    pub to: String,
    why: String,
}

pub fn read(exercise: &Exercise) -> Result<Vec<Excuse>> {
    let Ok(bytes) = exercise.folder.read(FILE) else { return Ok(Vec::new()) };
    let mistake = |why: String| Error::Lab(format!("{}: {why}", exercise.folder.join(FILE)));
    let Excuses { mutant } =
        toml::from_str(&text::decode(&bytes)).map_err(|why| mistake(why.to_string()))?;
    match mutant.iter().find(|excuse| excuse.why.trim().is_empty()) {
        Some(excuse) => Err(mistake(format!("say `why` it is right to have `{}`", excuse.to))),
        None => Ok(mutant),
    }
}

impl Excuse {
    pub fn covers(&self, mutant: &Mutant) -> bool {
        self.from.trim() == mutant.original_line && self.to.trim() == mutant.changed_line
    }
}
