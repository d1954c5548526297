//! Where one submission's marks go.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::error::{Doing, Error, Result};
use crate::report::{github, junit, platforms, terminal};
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
            // A CI runner takes `##[` in its log for a command. The escape leaves the JSON's value
            // the same.
            Some(path) if path.as_os_str() == "-" => print(&json()?.replace("##[", "#\\u0023["))?,
            path => {
                if let Some(path) = path {
                    save(path, &json()?)?;
                }
                print(&terminal::render(&marks.for_student()))?;
            }
        }
        Ok(ExitCode::from(u8::from(marks.any_failed())))
    }
}

/// Results for CI and for grading platforms. Students read them all.
#[derive(clap::Args)]
#[command(next_help_heading = "CI")]
pub struct CiArgs {
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// In GitHub Actions: annotate the source, write the job's summary, and set the step's output
    /// `result` for the Classroom reporter
    #[arg(long)]
    github: bool,
    /// Also write Classroom 50's result.json
    #[arg(long, value_name = "FILE")]
    classroom50: Option<PathBuf>,
    /// Also write Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
}

impl CiArgs {
    /// `marks` are the student's copy.
    pub fn write(&self, marks: &Marks, submission: &Path) -> Result<()> {
        let folder = if submission.is_dir() { Some(submission) } else { submission.parent() };
        let folder = folder.unwrap_or(submission).to_string_lossy().replace('\\', "/");
        if let Some(path) = &self.junit {
            save(path, &junit::render(marks, &folder)?)?;
        }
        if let Some(path) = &self.gradescope {
            save(path, &format!("{:#}\n", platforms::gradescope(marks)))?;
        }
        if let Some(path) = &self.classroom50 {
            let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
            let result = platforms::classroom50(marks, variable, jiff::Timestamp::now());
            let unset =
                |name| format!("--classroom50 needs ${name}, which Classroom 50's runner sets");
            save(path, &format!("{:#}\n", result.map_err(|name| Error::Usage(unset(name)))?))?;
        }
        if self.github {
            // The runner reads annotations from both streams, and standard output may hold JSON.
            anstream::eprint!("{}", github::annotations(marks, &folder));
            append("GITHUB_STEP_SUMMARY", &github::summary(marks))?;
            append("GITHUB_OUTPUT", &format!("result={}\n", platforms::classroom_reporter(marks)))?;
        }
        Ok(())
    }
}

fn save(path: &Path, text: &str) -> Result<()> {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.and_then(|()| std::fs::write(path, text)).doing(format_args!("write {}", path.display()))
}

/// Adds to the file that the variable names, if it is set.
fn append(variable: &str, text: &str) -> Result<()> {
    let Some(path) = std::env::var_os(variable) else { return Ok(()) };
    let file = std::fs::File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .doing(format_args!("write ${variable}"))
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
    print(&crate::text::defuse_ci_commands(&crate::text::printable(text)))
}
