//! Builds and runs a language that the lab describes, with the lab's own commands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::{Built, Job, Unbuilt};
use super::sandbox::{Command, SEARCH_PATH, Sandbox};
use super::stage::{Stage, Starter, start_in};
use super::toolchain::installed_under;
use super::{scratch, walk};
use crate::error::{Doing, Error, Result};
use crate::judge::exchange::{Launch, Session};
use crate::lab::{LanguageSpec, Spec};
use crate::result::Way;
use crate::text;

/// An interpreter's own start does not count toward the lab's limit.
const STARTUP_SECONDS: f64 = 1.0;
/// What a shell or the loader ends with when it cannot start a program.
const CANNOT_START: [i32; 2] = [126, 127];

const SETTINGS_FOLDER: &str = "/etc";
const READABLE_HINT: &str = "If it must read a file, name that in the language's `readable`.";

/// The program that a command starts, unless the build makes it.
fn tool(language: &LanguageSpec, command: &[String]) -> Result<Option<PathBuf>> {
    let is_made = |name: &&String| name.starts_with("./") || name.contains('{');
    let Some(name) = command.first().filter(|name| !is_made(name)) else { return Ok(None) };
    which::which(name).map(Some).map_err(|_| Error::MissingTool {
        tool: format!("`{}`, which the lab's language needs,", text::clip(name, 80)),
        install: match language.packages.is_empty() {
            true => "your system's package manager".into(),
            false => format!("sudo apt install {}", language.packages.join(" ")),
        },
    })
}

/// Changes when a tool of one of the lab's languages is installed, removed or replaced.
pub fn tools_stamp(spec: &Spec) -> String {
    let tools = spec.language.values().flat_map(|it| [tool(it, &it.build), tool(it, &it.run)]);
    let files = tools.map(|tool| std::fs::metadata(tool.ok()??).ok());
    format!("{:?}", Vec::from_iter(files.map(|it| it.map(|it| (it.len(), it.modified().ok())))))
}

/// What `/etc` holds for tools of these names: `R` for `Rscript`, or `fpc.cfg` for `fpc`. Many
/// languages run on Java.
fn settings<'a>(names: impl Iterator<Item = &'a str>) -> Vec<PathBuf> {
    let word = |name: &str| {
        let first = name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        first.to_lowercase().trim_end_matches("script").to_string()
    };
    let words: Vec<String> = names.chain(["java"]).map(word).filter(|it| !it.is_empty()).collect();
    let entries = std::fs::read_dir(SETTINGS_FOLDER).into_iter().flatten().flatten();
    let own = entries.filter(|it| words.contains(&word(&it.file_name().to_string_lossy())));
    own.map(|it| it.path()).collect()
}

struct Tools {
    build: Option<PathBuf>,
    run: Option<PathBuf>,
    readable: Vec<PathBuf>,
    search_path: String,
}

impl Tools {
    fn of(name: &str, language: &LanguageSpec) -> Result<Tools> {
        let (build, run) = (tool(language, &language.build)?, tool(language, &language.run)?);
        let found = || build.iter().chain(&run);
        let files: Vec<PathBuf> =
            found().cloned().chain(found().filter_map(|it| it.canonicalize().ok())).collect();
        let prefixes =
            files.iter().filter_map(|it| it.parent().filter(|it| it.ends_with("bin"))?.parent());
        // In a home folder, `share` holds its owner's own files.
        let is_home = |prefix: &Path| {
            prefix.ends_with(".local") || dirs::home_dir().is_some_and(|it| it == prefix)
        };
        let shared = prefixes.clone().filter(|it| !is_home(it)).map(|prefix| prefix.join("share"));
        let names = found().filter_map(|it| it.file_name()?.to_str()).chain([name]);
        let named = language.readable.iter().map(PathBuf::from).chain(settings(names));
        let readable =
            prefixes.flat_map(installed_under).chain(shared).chain(named).chain(files.clone());
        let folders = found().filter_map(|it| it.parent()).map(PathBuf::from);
        let search_path = std::env::join_paths(folders.chain(std::env::split_paths(SEARCH_PATH)));
        let search_path = search_path.unwrap_or_default().to_string_lossy().into_owned();
        Ok(Tools { readable: readable.collect(), build, run, search_path })
    }

    /// `files` are by their paths from the main file's folder, with the main one first.
    fn command(&self, tool: &Option<PathBuf>, words: &[String], files: &[String]) -> Command {
        // A name that starts with `-` would be taken for an option.
        let safe =
            |name: &String| if name.starts_with('-') { format!("./{name}") } else { name.clone() };
        let files: Vec<String> = files.iter().map(safe).collect();
        let stem = files[0].rsplit_once('.').map_or(&*files[0], |(stem, _)| stem);
        let mut words = words.iter().flat_map(|word| match &**word {
            "{files}" => files.clone(),
            word => vec![text::fill(word, &[("main", &files[0]), ("stem", stem)])],
        });
        let first = words.next().unwrap_or_default();
        Command::new(tool.clone().unwrap_or(first.into()))
            .args(words)
            .env("PATH", &self.search_path)
    }
}

/// Starts the command in the run's own copy of the files.
struct InCopy(Command);

impl Starter for InCopy {
    fn start(
        &mut self,
        sandbox: &Sandbox,
        launch: &Launch,
        folder: &str,
    ) -> Result<Box<dyn Session + '_>> {
        sandbox.scratch.let_files_run();
        // `join` leaves an absolute path as it is.
        let program = sandbox.scratch.inside().join(folder).join(&self.0.program);
        start_in(sandbox, Command { program, ..self.0.clone() }, launch, folder)
    }
}

pub fn build(job: Job) -> Result<Result<Built, Unbuilt>> {
    let name = job.source.language.key();
    let language = &job.exercise.spec.language[&name];
    let tools = Tools::of(&name, language)?;
    job.write_source()?;
    // The second attempt at a build has the files that the main one does not name, too.
    let others = job
        .source
        .others
        .iter()
        .filter(|(path, _)| job.way != Way::Fast && path.starts_with(&job.source.root));
    let files = job.source.files.iter().chain(others);
    let files: Vec<String> = files.map(|(path, _)| job.source.under_root(path).into()).collect();
    let extension = language.extensions().next().unwrap_or_default();
    let mut made = Vec::new();
    if !language.build.is_empty() {
        let mut build_sandbox = job.build_sandbox(&tools.readable);
        build_sandbox.is_mistake = |status| !CANNOT_START.contains(&status);
        let command = tools.command(&tools.build, &language.build, &files);
        if let Err(unbuilt) = build_sandbox.run(command.clone())? {
            // A compiler that says the same of an empty file has not read the student's.
            let is_unread =
                !job.source.files[0].1.trim().is_empty() && !unbuilt.printed.contains(&files[0]);
            job.write(&files[0], "")?;
            if is_unread
                && build_sandbox.run(command)?.is_err_and(|empty| empty.printed == unbuilt.printed)
            {
                let said = text::clip(unbuilt.printed.trim(), 300);
                let message = format!(
                    "The build of {name} fails here even for an empty file, with: {said}\n{READABLE_HINT}"
                );
                return Ok(Err(Unbuilt { message, asks_person: true, ..unbuilt }));
            }
            return Ok(Err(unbuilt));
        }
        made = products(&job)?;
    }
    let mut limits = job.exercise.spec.limits;
    limits.scratch_mb += scratch::megabytes(made.iter().map(|(_, bytes)| bytes.len()));
    let mut stage = job.stage(&tools.readable, limits)?;
    stage.add_sources(made);
    if language.build.is_empty() && tools.run.is_some() {
        let empty = [format!("labcheck-empty.{extension}")];
        let try_in = |stage: &mut Stage| {
            stage.try_empty_program(tools.command(&tools.run, &language.run, &empty), &empty[0])
        };
        let (output, errors) = try_in(&mut stage)?;
        // Anything that the interpreter prints for an empty file would be taken for a student's
        // output. If that changes once it can read all of `/etc`, the confinement is the cause. No
        // student's code runs with that wider access.
        let freer = [&tools.readable[..], &[SETTINGS_FOLDER.into()]].concat();
        if !output.is_empty() && try_in(&mut job.stage(&freer, limits)?)?.0 != output {
            let said = text::clip(text::decode(&output).trim(), 300);
            return Err(Error::Lab(format!(
                "{name} does not run confined. It says: {said}\n{READABLE_HINT}"
            )));
        }
        stage.rewrite_errors = Some(Box::new(move |own, _| {
            own.drain(..if own.starts_with(&errors) { errors.len() } else { 0 });
        }));
    }
    let run = tools.command(&tools.run, &language.run, &files);
    job.done(stage, None, InCopy(Command { startup_seconds: STARTUP_SECONDS, ..run }))
}

/// What the build has left in its folder, without the hidden folders in which tools keep caches.
fn products(job: &Job) -> Result<Vec<(String, Arc<[u8]>)>> {
    let mut paths = Vec::new();
    walk(job.folder(), &mut |path, found| {
        let inside =
            path.strip_prefix(job.folder()).unwrap_or(path).to_string_lossy().replace('\\', "/");
        paths.extend((found.is_file() && !inside.starts_with('.')).then_some(inside));
        true
    });
    let given = job.source.to_build();
    let read = |path: String| {
        let bytes = std::fs::read(job.folder().join(&path)).doing("read what the build made")?;
        let is_given = given.iter().any(|(own, old)| *own == path && **old == bytes);
        Ok((!is_given).then(|| (format!("{}{path}", job.source.root), bytes.into())))
    };
    paths.into_iter().map(read).filter_map(Result::transpose).collect()
}
