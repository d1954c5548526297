//! `labcheck merge`: joins shards into the output of one whole run, or the work of several markers.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use super::last_run::Options;
use super::output::print;
use super::similarity::SimilarityArgs;
use crate::class::{self, Graded, Manifest, MarkBook, Store, this_build};
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::report::class::{ClassReport, Writer};
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck merge shard-1 shard-2 --out marks
  labcheck merge their-copy --out marks       add another marker's work")]
pub struct Args {
    /// The output folder of every `labcheck grade --shard`. Or other markers' copies of a marked
    /// class, or just their decisions.jsonl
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
    #[command(flatten)]
    similarity: SimilarityArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open(&args.out)?;
    let is_markers = |path: &PathBuf| {
        path.is_file()
            || (!Manifest::is_in(path)
                && [Graded::FILE, MarkBook::HAND_MARKS].iter().any(|it| path.join(it).exists()))
    };
    let of_markers = args.shards.iter().all(is_markers);
    // A folder keeps its own options if they started the shards, or if it is a marker's own.
    let own = Options::read(&args.out, &args.out).filter(|own| of_markers || own.has("slurm"));
    let theirs = || Some(Options::read(&args.shards[0], &args.out)?.without(&["shard", "reuse"]));
    let options = own.or_else(theirs).map(|options| with_typed(options, &args));
    let mut graded = match of_markers {
        true => join_markers(&args, &store)?,
        false => join_shards(&args, options.as_ref(), &store)?,
    };
    graded.class.hold_zeros |= args.hold_zeros;
    options.map_or(Ok(()), |options| options.write(&store))?;
    super::grade::finish(
        &ClassReport::write(&Arc::new(graded), Writer::Command, &store)?,
        &store,
        None,
    )
}

fn with_typed(mut options: Options, args: &Args) -> Options {
    let SimilarityArgs { earlier, no_similarity } = &args.similarity;
    let flags = [("hold-zeros", args.hold_zeros), ("no-similarity", *no_similarity)];
    flags.iter().filter(|(_, is_set)| *is_set).for_each(|(name, _)| options.set(name, Vec::new()));
    if !earlier.is_empty() {
        options.set("earlier", earlier.iter().map(|it| it.to_string_lossy().into()).collect());
    }
    options
}

fn join_markers(args: &Args, store: &Store) -> Result<Graded> {
    if args.similarity.no_similarity || !args.similarity.earlier.is_empty() {
        return Err(Error::Usage(
            "joining markers' work compares no submissions. Give --earlier or --no-similarity to `labcheck grade`.".into(),
        ));
    }
    let (graded, new) = class::join(&args.shards, store)?;
    print(&format!("Added {}.\n", text::count(new as u64, "decision")))?;
    Ok(graded)
}

fn join_shards(args: &Args, options: Option<&Options>, store: &Store) -> Result<Graded> {
    let mut whole = Manifest::gather(&args.shards, store)?;
    let lab = open_lab(args, &whole)?;
    if lab.verdict_key() != whole.verdict_key {
        let notice = "Another build of labcheck marked the shards, so this one cannot tell whether the lab has changed since.";
        whole.class.notices.push(notice.into());
    }
    let similarity = options.map_or(args.similarity.clone(), |options| SimilarityArgs {
        earlier: options.values("earlier").iter().map(PathBuf::from).collect(),
        no_similarity: options.has("no-similarity"),
    });
    let earlier = match similarity.earlier_years(&lab, &[&args.out]) {
        // The shards may have run on another machine, and the marks must not wait for its folders.
        Err(error) if args.similarity.earlier.is_empty() => {
            whole
                .class
                .notices
                .push(format!("No earlier class was compared with this one ({error})."));
            Vec::new()
        }
        years => years?,
    };
    let mut graded = Graded::new(lab.scheme(), whole.class, whole.outcomes);
    similarity.compare((&mut graded, &lab), &earlier, super::grade::jobs(None), store)?;
    Ok(graded)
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
