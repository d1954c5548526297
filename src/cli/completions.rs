//! `labcheck completions`: a shell's completion script.

use std::process::ExitCode;

use clap::CommandFactory;

use super::output::print;
use crate::error::Result;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck completions bash > ~/.local/share/bash-completion/completions/labcheck
  labcheck completions powershell >> $PROFILE")]
pub struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "labcheck", &mut script);
    print(&text::decode(&script)).map(|()| ExitCode::SUCCESS)
}
