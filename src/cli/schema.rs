//! `labcheck schema`: the JSON Schema of `lab.toml`, for editors.

use std::process::ExitCode;

use schemars::generate::SchemaSettings;

use super::output::print;
use crate::error::{Doing, Result};
use crate::lab::Spec;

pub fn run() -> Result<ExitCode> {
    // Draft 7 is the newest that TOML editors all read.
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Spec>();
    let json = serde_json::to_string_pretty(&schema).doing("write the schema")?;
    print(&(json + "\n")).map(|()| ExitCode::SUCCESS)
}
