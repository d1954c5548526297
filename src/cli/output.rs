//! Where one submission's marks go.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::error::{Doing, Result};
use crate::report::terminal;
use crate::result::Marks;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Also write the result as JSON. With `-` it goes to standard output, in place of the report
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl OutputArgs {
    pub fn write(&self, marks: &Marks) -> Result<ExitCode> {
        let json = || {
            serde_json::to_string_pretty(marks).map(|json| json + "\n").doing("write the result")
        };
        match &self.json {
            Some(path) if path.as_os_str() == "-" => print(&json()?)?,
            path => {
                if let Some(path) = path {
                    std::fs::write(path, json()?)
                        .doing(format_args!("write {}", path.display()))?;
                }
                print(&terminal::render(&marks.for_student()))?;
            }
        }
        Ok(ExitCode::from(u8::from(marks.any_failed())))
    }
}

/// A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.doing("write to standard output"),
    }
}

/// For text with a lab's names or a program's output in it.
pub fn print_lab_text(text: &str) -> Result<()> {
    print(&crate::text::inert(&crate::text::printable(text)))
}
