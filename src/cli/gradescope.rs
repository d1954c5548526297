//! `labcheck gradescope`: writes an autograder zip.

use std::path::PathBuf;
use std::process::ExitCode;

use super::output::print;
use crate::author::gradescope::{self, Binary};
use crate::error::{Doing, Error, Result};
use crate::lab::Lab;
use crate::language::Language;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck gradescope cs101-lab5 --language java
  labcheck gradescope my-lab --out hw1.zip --binary labcheck-x86_64-unknown-linux-musl")]
pub struct Args {
    /// A built-in lab's name, or a folder that holds a lab.toml
    lab: String,
    /// The zip to write
    #[arg(long, value_name = "FILE", default_value = "autograder.zip")]
    out: PathBuf,
    /// Install this language's tools. Repeat it for more [default: all that the lab allows]
    #[arg(long, value_name = "NAME")]
    language: Vec<Language>,
    /// A static labcheck for x86-64 Linux [default: this one, if it is such]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

const HOW_TO_BUILD: &str = "Take the Linux binary of a release, or build one on x86-64 Linux:\n    \
    RUSTFLAGS='-C target-feature=+crt-static' cargo build --release --target x86_64-unknown-linux-gnu";

pub fn run(args: Args) -> Result<ExitCode> {
    let lab = Lab::open(&args.lab)?;
    let path = args.binary.clone().map_or_else(std::env::current_exe, Ok).doing("find labcheck")?;
    let binary = std::fs::read(&path).doing(format_args!("read {}", path.display()))?;
    let note = match (Binary::of(&binary), &args.binary) {
        (Binary::Static, _) => String::new(),
        (Binary::Dynamic, Some(_)) => format!(
            "Note: {} is not static, so it runs only if Gradescope's base image is as new as the \
             system that built it.\n",
            path.display()
        ),
        _ => {
            return Err(Error::Usage(format!(
                "Gradescope needs a static labcheck for x86-64 Linux, and {} is not one. Name one \
                 with --binary.\n{HOW_TO_BUILD}",
                path.display()
            )));
        }
    };
    gradescope::write(&lab, &args.language, &binary, &args.out)?;
    let said = format!(
        "Wrote {}. Upload it under Configure Autograder, and keep it from students: it holds the \
         whole lab.\n{note}",
        args.out.display()
    );
    print(&textwrap::fill(&text::printable(&said), 80)).map(|()| ExitCode::SUCCESS)
}
