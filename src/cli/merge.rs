//! `labcheck merge`: joins shards into the output of one whole run.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::class::{Manifest, Store, this_build};
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::report::class::ClassReport;

#[derive(clap::Args)]
pub struct Args {
    /// The output folder of every `labcheck grade --shard`
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the whole class's marks and reports
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The lab, if it is no longer where the shards found it
    #[arg(long)]
    lab: Option<String>,
    /// Keep work that earns nothing for logic out of the upload until a person has seen it
    #[arg(long)]
    hold_zeros: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open(&args.out)?;
    let mut whole = Manifest::gather(&args.shards, &store)?;
    whole.class.hold_zeros |= args.hold_zeros;
    let lab = open_lab(&args, &whole)?;
    if lab.verdict_key() != whole.verdict_key {
        let notice = "Another build of labcheck marked the shards, so this one cannot tell whether the lab has changed since.";
        whole.class.notices.push(notice.into());
    }
    let report = ClassReport::write(&lab, &whole.class, None, &whole.outcomes, &store)?;
    super::grade::finish(&report, &store, None)
}

/// Points and hand marks are applied now, so the lab is needed, though no program is run.
fn open_lab(args: &Args, whole: &Manifest) -> Result<Lab> {
    let open = |name: &String| match Lab::open(name)? {
        lab if lab.verdict_key() == whole.verdict_key => Ok(lab),
        // A key can be compared only with one that the same build has worked out.
        lab if lab.name == whole.lab_name && whole.labcheck != this_build()? => Ok(lab),
        _ => Err(Error::Usage(format!("{name} has other checks than the shards were marked with"))),
    };
    match &args.lab {
        Some(name) => open(name),
        None => open(&whole.lab)
            .or_else(|error| whole.lab_folder.as_ref().map_or(Err(error), open))
            .map_err(|error| Error::Usage(format!("{error}\nGive the shards' lab with --lab."))),
    }
}
