//! `labcheck starter`: writes a repository for students to start from.

use std::path::PathBuf;
use std::process::ExitCode;

use super::options::MachineArgs;
use super::output::print;
use crate::author::starter::{self, Origin};
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::language::Language;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck starter stack hw7 --language rust --labcheck-source ../labcheck
  labcheck starter my-lab hw1 --language java --labcheck-source https://example.edu/labcheck.git")]
pub struct Args {
    /// A built-in lab's name, or a folder that holds a lab.toml
    lab: String,
    /// A new or empty folder
    dir: PathBuf,
    /// What students will write in: java, python, c, cpp, rust, executable, or the lab's own language
    #[arg(long, value_name = "NAME")]
    language: Language,
    /// Where the starter gets labcheck: a folder with its source, or a git URL. `URL#REF` names a
    /// tag, branch or commit [default REF: this version's tag, or else HEAD]
    #[arg(long, value_name = "PATH_OR_GIT_URL", env = "LABCHECK_SOURCE")]
    labcheck_source: Option<String>,
    #[command(flatten)]
    machine: MachineArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let lab = Lab::open(&args.lab)?;
    let source = args.labcheck_source.ok_or_else(|| {
        Error::Usage(
            "labcheck is on no registry, so a starter must be told where to get it. Pass one of:\n    \
             --labcheck-source URL     a git repository of labcheck that students can read\n    \
             --labcheck-source PATH    a folder with labcheck's source, on their machines too"
                .into(),
        )
    })?;
    let (origin, machine) = (Origin::find(&source)?, args.machine.machine()?);
    let notes = starter::write(&lab, args.language, &origin, &args.dir, &machine)?;
    let mut said = format!(
        "Wrote a starter in {}. Try it as a student would:\n    cd {}\n    {}\n",
        args.language,
        text::shell_word(&args.dir.to_string_lossy()),
        args.language.profile().blank().check_command,
    );
    said.extend(notes.iter().map(|note| textwrap::fill(&format!("Note: {note}\n"), 80)));
    print(&text::printable(&said)).map(|()| ExitCode::SUCCESS)
}
