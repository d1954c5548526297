//! `labcheck list`: the built-in labs.

use std::process::ExitCode;

use super::output::print;
use crate::error::Result;
use crate::lab::{Lab, built_in_names};
use crate::text;

pub fn run() -> Result<ExitCode> {
    for name in built_in_names() {
        let lab = Lab::open(&name)?;
        let about = match &lab.exercises[..] {
            [only] => format!("in {}", text::list(only.languages(), "or")),
            several => text::list(several.iter().map(|exercise| &exercise.name), "and"),
        };
        print(&format!("{name:<20}{}\n{:<20}  {about}\n", lab.title, ""))?;
    }
    Ok(ExitCode::SUCCESS)
}
