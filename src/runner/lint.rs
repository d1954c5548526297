//! Runs a lab's linter, confined, on a copy of the student's files.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Mutex, PoisonError};

use super::machine::Machine;
use super::sandbox::{Command, Policy, Sandbox};
use super::scratch::private_folder;
use super::toolchain::{Toolchain, installed_under};
use super::{java::Library, native};
use crate::error::{Doing, Error, Result};
use crate::judge::style::{self, Linted};
use crate::judge::transcript::Ending;
use crate::lab::{CHECKSTYLE, Limits, Style};
use crate::language::Language;
use crate::language::notebook::{self, is_notebook};
use crate::text;

pub const LINT_LIMITS: Limits = Limits {
    cpu_seconds: 60.0,
    wall_seconds: Some(180.0),
    memory_mb: 1024,
    output_kb: 16_384,
    processes: 1024,
    scratch_mb: 256,
    stack_mb: None,
};

/// A student's `# noqa` would otherwise hide a finding.
const RUFF: [&str; 5] =
    ["check", "--quiet", "--no-cache", "--ignore-noqa", "--output-format=concise"];

/// The linters that have been looked for, by name.
#[derive(Default)]
pub struct Linters(Mutex<BTreeMap<String, Option<Toolchain>>>);

impl Machine {
    /// Each file is its path and its text. `config` holds the bytes of `style.config`.
    pub fn lint(
        &self,
        style: &Style,
        config: Option<&[u8]>,
        files: &[(String, String)],
    ) -> Result<Linted> {
        let config = style.config.as_deref().zip(config);
        if style.linter == CHECKSTYLE {
            return self.checkstyles.lint(self, config, files);
        }
        // A linter would take a notebook's code for a damaged notebook.
        let as_code = |(path, code): &(String, String)| {
            (format!("{path}{}", if is_notebook(path) { ".py" } else { "" }), code.clone())
        };
        let copies: Vec<_> = files.iter().map(as_code).collect();
        let mut linted = self.run_linter(style, config, &copies)?;
        for ((path, code), (copy, _)) in files.iter().zip(&copies).filter(|(a, b)| a.0 != b.0) {
            linted.findings.retain(|it| it.file != *copy || !notebook::excuses(code, it));
            let named = linted.findings.iter_mut().map(|it| &mut it.file).chain(&mut linted.unread);
            named.filter(|it| *it == copy).for_each(|it| it.clone_from(path));
        }
        Ok(linted)
    }

    fn run_linter(
        &self,
        style: &Style,
        config: Option<(&str, &[u8])>,
        files: &[(String, String)],
    ) -> Result<Linted> {
        let (linter, folder) = (self.linter(style)?, private_folder()?);
        let settings =
            config.map(|(name, bytes)| (format!(".lab/{}", text::file_name(name)), bytes));
        let copies = files.iter().map(|(path, text)| (path.clone(), text.as_bytes()));
        for (path, bytes) in copies.chain(settings.clone()) {
            let made = fs::create_dir_all(folder.path().join(text::folder_of(&path)));
            made.and_then(|()| fs::write(folder.path().join(&path), bytes))
                .doing(format_args!("write {path} for the linter"))?;
        }
        let settings = settings.map(|(path, _)| path);
        let command = Command::new(&linter.program).env("PATH", native::search_path(&[&linter]));
        let policy = Policy {
            readable: linter.readable,
            building: Some(folder.path().into()),
            limits: LINT_LIMITS,
            is_the_labs: false,
            ..Policy::default()
        };
        let command = command.args(arguments(style, settings.as_deref(), files));
        let run = Sandbox::new(self.confinement, policy)?.run(command)?;
        let printed = format!("{}\n{}", text::decode(&run.output), run.errors);
        let printed = printed.replace(&format!("{}/", folder.path().display()), "");
        let findings = style::read(&printed, files);
        match run.ending {
            Ending::Limit(_) => Ok(Linted::unread(files)),
            Ending::Normal => Ok(Linted { findings, unread: Vec::new() }),
            Ending::Status(_) if !findings.is_empty() => {
                Ok(Linted { findings, unread: Vec::new() })
            }
            _ => Err(Error::Lab(format!(
                "{} failed, and printed no line like `FILE:LINE: MESSAGE`:\n{}",
                style.linter,
                text::clip(printed.trim(), 2000)
            ))),
        }
    }

    /// A missing linter is an error that says how to install it.
    pub fn linter_version(&self, style: &Style) -> Result<String> {
        match style.linter.as_str() {
            CHECKSTYLE => Ok(self.library(Library::Checkstyle)?.version.clone()),
            _ => Ok(self.linter(style)?.version),
        }
    }

    fn linter(&self, style: &Style) -> Result<Toolchain> {
        let mut known = self.linters.0.lock().unwrap_or_else(PoisonError::into_inner);
        let name = &style.linter;
        known.entry(name.clone()).or_insert_with(|| self.find_linter(name)).clone().ok_or_else(
            || {
                let installer = if name == "ruff" { "pip" } else { "sudo apt" };
                let install =
                    style.install.clone().unwrap_or(format!("{installer} install {name}"));
                Error::MissingTool { tool: name.clone(), install }
            },
        )
    }

    /// The first program of that name that runs confined. A version manager's shim does not, so the
    /// toolchains' own folders are tried too.
    fn find_linter(&self, name: &str) -> Option<Toolchain> {
        let toolchains = Language::WITH_LINTERS.map(|l| self.toolchain(l).ok());
        let beside = toolchains.iter().flatten().map(|toolchain| toolchain.beside(name));
        let on_path = which::which_all(name).into_iter().flatten();
        on_path.chain(beside.filter(|program| program.is_file())).find_map(|program| {
            let prefix = program.canonicalize().ok()?.parent()?.parent()?.to_path_buf();
            let mut readable = installed_under(&prefix);
            readable.push(prefix.join("pyvenv.cfg"));
            readable.extend(toolchains.iter().flatten().flat_map(|each| each.readable.clone()));
            let sandbox = self.sandbox(readable.clone(), LINT_LIMITS).ok()?;
            let run = sandbox.run(Command::new(&program).args(["--version"])).ok()?;
            let printed = format!("{}{}", text::decode(&run.output), run.errors);
            let version = printed.lines().find(|line| line.contains(|c: char| c.is_ascii_digit()));
            let version = version.unwrap_or(name).trim().into();
            (run.ending == Ending::Normal).then_some(Toolchain::new(program, version, readable))
        })
    }
}

fn arguments(style: &Style, config: Option<&str>, files: &[(String, String)]) -> Vec<String> {
    let given = style.args.clone().unwrap_or_else(|| {
        let settings = if config.is_some() { "--config={config}" } else { "--isolated" };
        let ruff = RUFF.into_iter().chain([settings]).filter(|_| style.linter == "ruff");
        ruff.map(String::from).collect()
    });
    // A path that starts with `-` would be taken for an option.
    let paths: Vec<String> = files.iter().map(|(path, _)| format!("./{path}")).collect();
    let takes_one = given.iter().any(|arg| arg.contains("{main}"));
    let fill =
        |arg: &String| arg.replace("{config}", config.unwrap_or("")).replace("{main}", &paths[0]);
    given.iter().map(fill).chain(paths.iter().filter(|_| !takes_one).cloned()).collect()
}
