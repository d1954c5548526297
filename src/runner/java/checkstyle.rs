//! Warm Checkstyles, which a whole class shares. `tools/Style.java` has the protocol.

use std::sync::{Mutex, PoisonError};

use super::library::Library;
use super::service::Tool;
use crate::error::{Error, Result};
use crate::judge::style::{Finding, Linted};
use crate::judge::transcript::Ending;
use crate::runner::lint::LINT_LIMITS;
use crate::runner::machine::Machine;
use crate::runner::service::{self, Service};

const TOOL: Tool =
    Tool { library: Library::Checkstyle, class: "Style", source: include_str!("tools/Style.java") };
const FIRST_YEAR: &[u8] = include_bytes!("tools/first-year.xml");

/// The Checkstyle JVMs that no worker is using now.
#[derive(Default)]
pub struct Checkstyles(Mutex<Vec<Service>>);

impl Checkstyles {
    /// `config` is the instructor's file, by its name and bytes.
    pub fn lint(
        &self,
        machine: &Machine,
        config: Option<(&str, &[u8])>,
        files: &[(String, String)],
    ) -> Result<Linted> {
        let pool = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let sample = || Ok(service::request([FIRST_YEAR, b"Style.java", TOOL.source.as_bytes()]));
        let idle = pool().pop();
        let mut checkstyle =
            idle.map_or_else(|| Service::start(machine, &TOOL, LINT_LIMITS, sample), Ok)?;
        let (name, rules) = config.unwrap_or(("labcheck's configuration", FIRST_YEAR));
        let texts = files.iter().flat_map(|(path, text)| [path.as_bytes(), text.as_bytes()]);
        checkstyle.ask(&service::request([rules].into_iter().chain(texts)))?;
        let mut linted = Linted::default();
        loop {
            let words = match checkstyle.reply()? {
                Ok(words) => words,
                Err(Ending::Limit(_)) => return Ok(Linted::unread(files)),
                Err(ending) => return Err(checkstyle.failure(TOOL.library.name(), &ending)),
            };
            match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["found", file, line, column, rule, message] => linted.findings.push(Finding {
                    file: file.into(),
                    line: line.parse().unwrap_or(0),
                    column: column.parse().unwrap_or(0),
                    rule: rule.into(),
                    message: message.into(),
                }),
                ["unread", file] => linted.unread.push(file.into()),
                ["refused", why] => {
                    let version = &machine.library(TOOL.library)?.version;
                    return Err(Error::Lab(format!("{version} cannot use {name}: {why}")));
                }
                _ => {
                    pool().push(checkstyle);
                    return Ok(linted);
                }
            }
        }
    }
}
