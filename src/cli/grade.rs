//! `labcheck grade`: marks a class.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};

use super::last_run::Options;
use super::options::{GradingArgs, open_for_marking};
use super::output::print;
use super::similarity::SimilarityArgs;
use crate::class::{
    Class, Deadline, Download, Examiner, GradebookColumn, Graded, Manifest, MarkBook, Outcomes,
    Penalty, Roster, Shard, Share, Store, sheet, this_build,
};
use crate::error::{Doing, Error, Result};
use crate::grading;
use crate::lab::Lab;
use crate::report::class::{ClassReport, Writer, similar};
use crate::result::{FORMAT, Points};
use crate::runner::slurm::Batch;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck grade cs101-lab5 submissions.zip --out marks
  labcheck grade ics211-h07 download.zip --out marks --roster gradebook.csv
  labcheck grade --out marks        again, with the options of the last run")]
pub struct Args {
    /// A built-in lab's name, or a folder that holds a lab.toml [default: the last run's, with its options]
    #[arg(requires = "class")]
    lab: Option<String>,
    /// An LMS download, zipped or not, or a folder with one entry per student
    class: Option<PathBuf>,
    /// The folder for marks and reports. Run again with the same one to resume or regrade
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    grading: GradingArgs,
    /// How many submissions to mark at once [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// A gradebook export or class list, for those who handed in nothing and for upload ids
    #[arg(long, value_name = "CSV", help_heading = "Gradebook")]
    roster: Option<PathBuf>,
    /// The assignment's title in the gradebook [default: the download's, or the lab's]
    #[arg(long, value_name = "TITLE", help_heading = "Gradebook")]
    item: Option<String>,
    /// Scale uploaded marks to this full mark [default: the roster's, or the lab's]
    #[arg(long, value_name = "POINTS", value_parser = full_mark, help_heading = "Gradebook")]
    out_of: Option<Points>,
    /// Keep work that earns nothing for logic out of the upload until a person has seen it
    #[arg(long, help_heading = "Gradebook")]
    hold_zeros: bool,

    /// With its time zone, as in "2026-09-14 23:59 Europe/Istanbul"
    #[arg(long, value_name = "TIME", help_heading = "Lateness")]
    deadline: Option<Deadline>,
    /// Points or a share of the full mark, once or for each day or hour begun: 10%/day, 2/hour, 5
    #[arg(long, value_name = "RULE", help_heading = "Lateness")]
    penalty: Option<Penalty>,
    /// The most that lateness can cost, as in 50%
    #[arg(long, value_name = "SHARE", help_heading = "Lateness")]
    penalty_cap: Option<Share>,
    /// A sheet with a `student` column, and an `until`, `days` or `hours` column
    #[arg(long, value_name = "CSV", help_heading = "Lateness")]
    extensions: Option<PathBuf>,

    #[command(flatten)]
    similarity: SimilarityArgs,

    /// Mark part I of N, counting from 1, for `labcheck merge` to join
    #[arg(long, value_name = "I/N", help_heading = "Several machines")]
    shard: Option<Shard>,
    /// Take findings from this output folder too, in place of running the same work again
    #[arg(long, value_name = "DIR", conflicts_with = "slurm", help_heading = "Several machines")]
    reuse: Option<PathBuf>,
    /// Submit N shards as a Slurm job array, with a merge job after it
    #[arg(long, value_name = "N", conflicts_with = "shard", help_heading = "Several machines")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=Shard::MAX_COUNT as i64))]
    slurm: Option<u16>,
    /// An option for sbatch, as in --sbatch=--partition=short. May be repeated
    #[arg(long, value_name = "OPTION", help_heading = "Several machines")]
    #[arg(allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

const OPTIONS_THAT_NEED_ANOTHER: [(&str, &str); 4] = [
    ("penalty", "deadline"),
    ("penalty-cap", "penalty"),
    ("extensions", "deadline"),
    ("sbatch", "slurm"),
];

fn full_mark(text: &str) -> Result<Points, &'static str> {
    sheet::points(text).filter(|points| *points > Points::ZERO).ok_or("give a number above 0")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let typed = Options::typed(&args.out)?;
    if args.lab.is_some() {
        return grade(args, typed);
    }
    let options = Options::read(&args.out, &args.out).ok_or_else(|| {
        Error::Usage(format!(
            "{0} holds no options to repeat. Give the whole command once:\n    labcheck grade LAB CLASS --out {0}",
            args.out.display()
        ))
    })?;
    let options = options.with(typed);
    let words = Vec::from_iter(options.words().iter().map(|word| text::shell_word(word)));
    print(&text::defuse_ci_commands(&text::printable(&format!(
        "As before: labcheck {}\n",
        words.join(" ")
    ))))?;
    grade(Args { out: args.out.clone(), ..options.to_args(&args.out)? }, options)
}

fn grade(args: Args, options: Options) -> Result<ExitCode> {
    // Not left to clap, since the option that is needed may be one of the last run's.
    if let Some((option, needed)) = OPTIONS_THAT_NEED_ANOTHER
        .iter()
        .find(|(it, needed)| options.has(it) && !options.has(needed))
    {
        return Err(Error::Usage(format!("--{option} needs --{needed}")));
    }
    let lab = open_for_marking(args.lab.as_deref().unwrap_or_default())?;
    let (download, class) = read_class(&args, &lab)?;
    // Now, so that a mistyped path shows before a long run. A shard leaves comparing to `merge`.
    let earlier = match args.shard {
        Some(_) => Vec::new(),
        None => args
            .similarity
            .earlier_years(&lab, &Vec::from_iter(args.class.iter().chain([&args.out])))?,
    };
    if let Some(shards) = args.slurm {
        return submit(&args, &options, (&lab, &class), shards.into());
    }
    let mut machine = args.grading.machine.machine()?;
    machine.expects_more = true;
    if !machine.confined() && !args.grading.machine.unconfined {
        return Err(Error::Usage(
            "this machine cannot confine students' programs, so they could read each other's work \
             and change the marks. `labcheck doctor` says what is missing. To go on all the \
             same, add --unconfined."
                .into(),
        ));
    }
    let settings = args.grading.settings(&lab);
    for exercise in &lab.exercises {
        grading::require_exercised(exercise, lab.seed, &settings.answers, &machine)?;
    }
    let store = open_store(&args, &options, (&lab, &class))?;
    Manifest::withdraw(&store)?;
    let examiner = Examiner {
        download: &download,
        store: &store,
        reuse: args.reuse.clone(),
        lab: lab.verdict_key(),
        seed: settings.seed,
        runs: settings.runs,
        fingerprint: &|submission| machine.fingerprint(&lab, submission),
        examine: &|submission| grading::examine(&lab, submission, &settings, &machine),
    };
    let outcomes = examine(&examiner, &class, &args)?;
    let ran = outcomes.values().flatten().filter(|examined| examined.fresh).count();
    let mut graded = Graded::new(lab.scheme(), class, outcomes);
    match args.shard {
        Some(_) => similar::remove(&store)?,
        None => args.similarity.compare((&mut graded, &lab), &earlier, jobs(args.jobs), &store)?,
    }
    let graded = Arc::new(graded);
    let report =
        ClassReport::write(&graded, args.shard.map_or(Writer::Command, Writer::Shard), &store)?;
    let ending = finish(&report, &store, Some(ran));
    if let Some(shard) = args.shard {
        let folder = Path::new(&lab.argument).canonicalize().ok();
        let manifest = Manifest {
            format: FORMAT,
            labcheck: this_build()?.into(),
            shard,
            lab: lab.argument.clone(),
            lab_folder: folder.map(|folder| folder.to_string_lossy().into_owned()),
            lab_name: lab.name.clone(),
            verdict_key: lab.verdict_key(),
            seed: settings.seed,
            runs: settings.runs,
            class: graded.class.clone(),
            outcomes: graded.outcomes.clone(),
        };
        manifest.write(&store)?;
    }
    ending
}

/// Prints the summary. Students whom labcheck failed to mark make the command fail.
pub(super) fn finish(report: &ClassReport, store: &Store, ran: Option<usize>) -> Result<ExitCode> {
    print(&report.summary(store, ran))?;
    report.failures().map_or(Ok(ExitCode::SUCCESS), |failures| Err(Error::Usage(failures)))
}

fn read_class(args: &Args, lab: &Lab) -> Result<(Download, Class)> {
    let ours =
        [Some(&args.out), args.roster.as_ref(), args.extensions.as_ref(), args.reuse.as_ref()];
    let ours: Vec<&Path> =
        ours.into_iter().flatten().chain(&args.similarity.earlier).map(PathBuf::as_path).collect();
    let ours = [&ours[..], &[Path::new(&lab.argument)]].concat();
    let path = args.class.clone().unwrap_or_default();
    let (download, mut class) = Download::open(&path, &lab.expected_files(), &ours)?;
    if let Some(roster) = &args.roster {
        class.apply_roster(Roster::read(roster)?)?;
    }
    class.settle();
    class.column = GradebookColumn { item: args.item.clone(), out_of: args.out_of };
    class.hold_zeros = args.hold_zeros;
    class.penalty = args.penalty.map(|penalty| penalty.capped(args.penalty_cap));
    if let Some(deadline) = &args.deadline {
        class.apply_deadline(deadline, args.extensions.as_deref())?;
    }
    Ok((download, class))
}

/// Also reads the hand marks, so that a slip in them shows before a long run and not after it.
fn open_store(args: &Args, options: &Options, (lab, class): (&Lab, &Class)) -> Result<Store> {
    if args.out.canonicalize().ok() == args.class.as_ref().and_then(|it| it.canonicalize().ok()) {
        return Err(Error::Usage("--out is the class itself; give it a folder of its own".into()));
    }
    let store = Store::open(&args.out)?;
    MarkBook::open(Graded::new(lab.scheme(), class.clone(), Outcomes::new()).into(), store.root())?;
    options.write(&store)?;
    Ok(store)
}

pub(super) fn jobs(asked: Option<NonZeroUsize>) -> usize {
    asked.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
}

fn examine(examiner: &Examiner, class: &Class, args: &Args) -> Result<Outcomes> {
    let students = args.shard.unwrap_or(Shard::WHOLE).of(class);
    let style = ProgressStyle::with_template("Marking {wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(students.len() as u64).with_style(style.expect("a valid template"));
    bar.tick();
    let outcomes = examiner.run(&students, jobs(args.jobs), &|| bar.inc(1));
    bar.finish_and_clear();
    outcomes
}

fn submit(
    args: &Args,
    options: &Options,
    marked: (&Lab, &Class),
    shards: usize,
) -> Result<ExitCode> {
    let store = open_store(args, options, marked)?;
    let folder = store.path("shards");
    // A task that never starts must leave a gap, not an earlier submission's shard.
    for index in 1..=shards {
        Manifest::withdraw(&Store::open(&folder.join(index.to_string()))?)?;
    }
    drop(store);
    let batch = Batch {
        program: std::env::current_exe().doing("find labcheck's own program")?,
        grade: options.clone().without(&["slurm", "sbatch"]).words(),
        out: &args.out,
        folder: &folder,
        shards,
        cores: args.jobs.map_or(1, NonZeroUsize::get),
        options: &args.sbatch,
    };
    let (array, merge) = batch.submit()?;
    print(&format!(
        "Submitted job array {array} ({shards} shards), and job {merge} to merge them.\n\
         When that ends, the class report is {} and the summary is in {}.\n",
        args.out.join("index.html").display(),
        folder.join("merge.log").display()
    ))?;
    Ok(ExitCode::SUCCESS)
}
