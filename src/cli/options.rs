//! Options that several commands share.

use std::path::Path;

use crate::error::Result;
use crate::grading::Settings;
use crate::lab::{Exercise, Lab, built_in_names};
use crate::runner::{Confinement, Machine, Options};

#[derive(clap::Args)]
pub struct MachineArgs {
    /// Run programs with time and output limits only
    #[arg(long)]
    pub unconfined: bool,
    /// Use no stronger confinement than this
    #[arg(long, value_name = "MODE", env = "LABCHECK_CONFINEMENT", hide_short_help = true)]
    confinement: Option<Confinement>,
    /// Run every program the plain way, in a new JVM or Python each time, which is much slower
    #[arg(long, alias = "cold", hide_short_help = true)]
    plain: bool,
}

impl MachineArgs {
    pub fn machine(&self) -> Result<Machine> {
        let confinement = if self.unconfined { Some(Confinement::None) } else { self.confinement };
        Machine::new(Options { confinement, plain: self.plain })
    }
}

#[derive(clap::Args)]
pub struct GradingArgs {
    /// Decides every generated run [default: the lab's own]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many generated runs each exercise gets [default: the lab's own]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    runs: Option<u32>,
    #[command(flatten)]
    pub machine: MachineArgs,
}

impl GradingArgs {
    pub fn settings(&self, lab: &Lab) -> Settings {
        Settings::new(self.seed.unwrap_or(lab.seed), self.runs)
    }
}

/// Opens a lab that is about to give marks.
pub fn open_for_marking(argument: &str) -> Result<Lab> {
    let lab = Lab::open(argument)?;
    lab.exercises.iter().try_for_each(Exercise::require_snapshots)?;
    if built_in_names().iter().any(|name| name == argument)
        && Path::new(argument).join("lab.toml").exists()
    {
        anstream::eprintln!(
            "warning: `{argument}` is the built-in lab. For the folder, write ./{argument}"
        );
    }
    Ok(lab)
}
