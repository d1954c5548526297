//! `labcheck new`: makes a lab.

use std::path::PathBuf;
use std::process::ExitCode;

use super::bless;
use super::options::MachineArgs;
use super::output::print_lab_text;
use crate::author;
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::result::Kind;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  labcheck new average --reference Average.java
  labcheck new tracks --reference Track.java
  labcheck new average --cases old-tests/")]
pub struct Args {
    /// The lab's folder, whose name becomes the lab's name
    dir: PathBuf,
    /// A correct solution: a source file, or a folder if it has several
    #[arg(long, value_name = "FILE", required_unless_present = "cases")]
    reference: Option<PathBuf>,
    /// A folder or archive of NAME.in files, beside NAME.ans or NAME.out files
    #[arg(long, value_name = "FOLDER")]
    cases: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineArgs,
}

pub fn run(Args { dir, reference, cases, machine }: Args) -> Result<ExitCode> {
    let machine = machine.machine()?;
    let made = author::new::make(&dir, reference.as_deref(), cases.as_deref(), &machine)?;
    let others = made.files.iter().filter(|path| !path.starts_with(dir.join("cases")));
    let mut report: String = others.map(|path| format!("Wrote {}\n", path.display())).collect();
    // A bare name could be a built-in lab's.
    let mut argument = dir.to_string_lossy().into_owned();
    if crate::lab::built_in_names().contains(&argument) || argument.starts_with('-') {
        argument.insert_str(0, "./");
    }
    let (word, folder) = (text::shell_word(&argument), dir.join("cases"));
    let lab = Lab::open(&argument)?;
    if let Some(contract) = &lab.exercise(None)?.contract {
        let checks =
            lab.checks().filter(|(_, check)| check.is_of_calls() && check.kind == Kind::Logic);
        let found = text::list(checks.map(|(_, check)| check.id.clone()), "and");
        let found = format!(
            "The reference has no program, so the lab calls its {} code: {found}.",
            contract.language
        );
        print_lab_text(&format!("{report}\n{}\n\n", textwrap::fill(&found, 80)))?;
        let next = match bless::bless(&lab, false, &machine) {
            Err(Error::Lab(why)) => {
                format!("{}\nThen run:\n    labcheck bless {word}", text::sentence(&why))
            }
            blessed => blessed
                .map(|_| format!("\nMark a submission with:\n    labcheck check {word} FILE"))?,
        };
        return print_lab_text(&(next + "\n")).map(|()| ExitCode::SUCCESS);
    } else if cases.is_none() {
        let input = folder.join("NAME.in");
        report += &format!("\nPut each input in {}, then run:\n", input.display());
        return print_lab_text(&format!("{report}    labcheck bless {word}\n"))
            .map(|()| ExitCode::SUCCESS);
    }
    let count = text::count(lab.exercise(None)?.cases.len() as u64, "case");
    report += &format!("Copied {count} to {}\n", folder.display());
    if made.is_generated {
        report += "lab.toml has a [generate] table for more inputs like them. Check its ranges.\n";
    }
    report.extend(made.notes.iter().map(|note| format!("warning: {note}\n")));
    print_lab_text(&report)?;
    if reference.is_some() {
        bless::bless(&lab, false, &machine)?;
    }
    print_lab_text(&format!("\nMark a program with:\n    labcheck check {word} FILE\n"))?;
    Ok(ExitCode::SUCCESS)
}
